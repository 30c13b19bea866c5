"""What the versions of the observations and actions share.

A version is written out in its own module, and takes no size or order from the engine, so that a
new option, card or decision changes no released one. `Encoding` ties it to one table's deck.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any

from uno_sim.deck import CODES, Deck
from uno_sim.engine.enums import DECISIONS
from uno_sim.engine.state import Game
from uno_sim.jit.intrinsics import lowest_bit, without_lowest
from uno_sim.jit.structs import Array, Frozen, Struct, array, i64, u8
from uno_sim.rules import Rules
from uno_sim.strategy_api.view import View

LARGEST = 255  # a larger number reads as this
MOST_ACTIONS = 256
PASS = 54
COLOURS = ("red", "yellow", "green", "blue")
SEATS = 10

Constants = Mapping[str, Sequence[int]]
# The order of the features of cards: a rank and its colour ("" for a wild), or None for any kind.
CardPlaces = tuple[tuple[str, str] | None, ...]


class Encoding(Frozen):
    """Between the engine's numbers and a version's, at one table."""

    blank: int = i64  # the address of an observation that has only what never changes
    place_of_decision: Array[int] = array(u8, DECISIONS)
    place_of_card: Array[int] = array(u8, CODES)
    action_of: Array[Array[int]] = array(array(u8, CODES), DECISIONS)  # [decision][choice]
    choice_of: Array[Array[int]] = array(array(u8, MOST_ACTIONS), DECISIONS)  # or NOT_A_CHOICE


@dataclass(frozen=True, eq=False)
class Version:
    """One layout of the observations and the actions."""

    number: int
    features: dict[str, slice]
    action_names: tuple[str, ...]
    decisions: tuple[str, ...]  # in the order of the feature `decision`
    cards: CardPlaces
    # Compiled: writes a view's observation and its mask to two addresses.
    see: Callable[[Encoding, View, int, int], None]
    constants: Callable[[Rules, int, bool], Constants]  # by the rules, the seats and `matches`
    lacks: Callable[[Rules], list[str]]  # the rule keys that it cannot express

    @cached_property
    def size(self) -> int:
        return max(place.stop for place in self.features.values())


def places_in(cards: CardPlaces, deck: Deck) -> dict[int, int]:
    """By code. Other kinds take the free places, and then those of kinds that the deck lacks."""
    known = {card: place for place, card in enumerate(cards) if card}
    places = {
        code: known.get((kind.type.name, "" if kind.type.wild else COLOURS[kind.colour]))
        for code, kind in deck.kinds.items()
        if kind.type.copies
    }
    unused = set(range(len(cards))) - set(places.values())
    spare = iter(sorted(unused, key=lambda place: (cards[place] is not None, place)))
    return {code: next(spare) if place is None else place for code, place in places.items()}


def action_to_lay(rank: str, colour: str) -> str:
    return " ".join(f"lay {colour} {rank.removeprefix('coloured_')}".replace("_", " ").split())


def laid_out(in_play: type[Struct], constants: Mapping[str, int]) -> dict[str, slice]:
    """The struct's fields, which are all bytes, and then features of these sizes."""
    sizes = {name: getattr(in_play, name).size for name, *_ in in_play._fields_} | dict(constants)
    ends = accumulate(sizes.values())
    return {name: slice(end - sizes[name], end) for name, end in zip(sizes, ends, strict=True)}


def rule_sizes(options: Mapping[str, str]) -> dict[str, int]:
    """`options` gives the values of each rule key that has named ones, and "" for a number."""
    return {f"rules.{key}": len(values.split()) or 1 for key, values in options.items()}


def rule_features(options: Mapping[str, str], rules: Rules) -> dict[str, list[int]]:
    return {
        f"rules.{key}": [each == value for each in values.split()] or [value]
        for key, values in options.items()
        for value in [getattr(rules, key)]
    }


def see_question(encoding: Encoding, game: Game, seen: Any, legal: Array[int]) -> None:
    """A strategy learns this from which of its methods is called."""
    choices = game.legal
    if choices:
        seen.decision[encoding.place_of_decision[game.decision]] = 1
    else:
        legal[PASS] = 1
    while choices:
        legal[encoding.action_of[game.decision][lowest_bit(choices)]] = 1
        choices = without_lowest(choices)


def see_table(view: View, seen: Any) -> None:
    for colour in range(4):
        seen.colour[colour] = view.colour == colour
        seen.colour_before[colour] = view.colour_before == colour
    seen.owed = min(view.owed, LARGEST)
    seen.pile_size = min(view.pile_size, LARGEST)
    seen.turns = min(view.turns, LARGEST)


def see_seat(view: View, seen: Any, seat: int) -> None:
    """The size of its hand, and what it has been seen to do."""
    seen.hand_sizes[seat] = min(view.hand_sizes[seat], LARGEST)
    for colour in range(4):
        seen.named[seat * 4 + colour] = view.named(seat) == colour
        seen.drew_on[seat * 4 + colour] = min(view.drew_on(seat, colour), LARGEST)
        seen.could_hold[seat * 4 + colour] = min(view.could_hold(seat, colour), LARGEST)
    for colour in range(5):
        seen.laid[seat * 5 + colour] = min(view.laid(seat, colour), LARGEST)


def percent_of_target(view: View, total: int) -> int:
    return min(100 * total // view.rules.target, LARGEST)
