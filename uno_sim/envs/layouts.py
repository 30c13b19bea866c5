"""The layouts of the observations and actions: what each version holds, and in which order.

A released layout never changes. So each is written out here, and takes no size or order from the
engine. Version 2 has room for any deck and any way to leave the game. It plays a later option
without showing it, so only a later kind of decision needs another version. What only Flip has to
show is a row of its own, beside version 2's.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uno_sim import parse
from uno_sim.cards.deck import Deck
from uno_sim.engine.rulebook import decisions_under
from uno_sim.errors import InputError
from uno_sim.rules.options import Rules

LARGEST = 255  # a larger number reads as this
PASS = 54  # the action
COLOURS = ("red", "yellow", "green", "blue")
SEATS = 10

# Numbers that a byte would seldom hold, and the unit that each is counted in.
_UNITS = {"knock_out_points": 10, "target": 10, "max_turns": 100}
_PLAYED_BY_EVERY_VERSION = ("penalties", "target", "max_turns")
_OF_EACH_KIND = ("copies", "colour", "points", "draw", "skip", "effects")
_EFFECTS = ("again", "roulette", "reverse", "swap", "pass_", "shuffle", "shed")  # from bit 0


@dataclass(frozen=True, eq=False)
class ObservationLayout:
    """One version of the observations and the actions."""

    version: int
    sizes: dict[str, int]  # of the features in order, in bytes
    action_names: tuple[str, ...]
    decisions: tuple[str, ...]  # in the order of the feature `decision`
    # The order of a feature of cards: a rank and its colour ("" for a wild), or None for any kind.
    cards: tuple[tuple[str, str] | None, ...]
    options: dict[str, str]  # the rule keys that it shows, with their named values, or ""
    only_classic: bool = False  # it refuses rules that it does not show, other decks among them

    @cached_property
    def features(self) -> dict[str, slice]:
        return _slices(self.sizes)

    @cached_property
    def size(self) -> int:
        return sum(self.sizes.values())

    def lacks(self, rules: Rules) -> list[str]:
        """What it cannot express of the rules."""
        if not self.only_classic:
            asked = (decision.name.lower() for decision in decisions_under(rules))
            return [f"the decision {name}" for name in asked if name not in self.decisions]
        defaults = vars(Rules())

        def is_known(key: str, value: object) -> bool:
            if values := self.options.get(key):
                return value in values.split()
            return key in self.options or key in _PLAYED_BY_EVERY_VERSION or value == defaults[key]

        return [key for key, value in vars(rules).items() if not is_known(key, value)]

    def refusal(self, rules: Rules) -> str | None:
        """Why it will not do for these rules, if it will not."""
        if not (lacking := self.lacks(rules)):
            return None
        why = f"version {self.version} of the observations cannot express {', '.join(lacking)}."
        able = [version for version, each in LAYOUTS.items() if not each.lacks(rules)]
        return f"{why} That takes observation_version={able[0]}." if able else why

    def places_in(self, deck: Deck) -> dict[int, int]:
        """By code. Other kinds take the free places, then those of kinds that the deck lacks."""
        cards = self.cards
        known = {card: place for place, card in enumerate(cards) if card}
        places = {
            code: None if card.is_dark else known.get((card.name, (*COLOURS, "")[colour]))
            for code, (card, colour, _) in deck.kinds.items()
            if card.copies
        }
        unused = set(range(len(cards))) - set(places.values())
        spare = iter(sorted(unused, key=lambda place: (cards[place] is not None, place)))
        return {code: next(spare) if place is None else place for code, place in places.items()}

    def blank(self, rules: Rules, seats: int, matches: bool) -> NDArray[np.uint8]:
        """An observation with only the features that never change at one table."""
        known: dict[str, Any] = {
            "seats": [1] * seats,
            "in_match": [matches],
            "rules.penalties": list(rules.penalties.values()),
            "rules.house_rules": [len(rules.house_rules)],
            **{f"rules.{key}": [-(-getattr(rules, key) // unit)] for key, unit in _UNITS.items()},
            **self._deck_features(rules.deck),
        }
        for key, names in self.options.items():
            value = getattr(rules, key)
            known[f"rules.{key}"] = [name == value for name in names.split()] or [value]
        row = np.zeros(self.size, np.uint8)
        for name in known.keys() & self.features.keys():
            values = known[name][: self.sizes[name]]
            row[self.features[name]][: len(values)] = np.minimum(values, LARGEST)
        return row

    def _deck_features(self, deck: Deck) -> dict[str, list[int]]:
        columns = {f"deck.{name}": [0] * len(self.cards) for name in _OF_EACH_KIND}
        for code, place in self.places_in(deck).items():
            card, colour, _ = deck.kinds[code]
            effects = sum(getattr(card, effect) << at for at, effect in enumerate(_EFFECTS))
            facts = card.copies, colour + 1, card.points, card.draw, card.skip, effects
            for column, fact in zip(columns.values(), facts, strict=True):
                column[place] = fact
        return columns


def choose_layout(version: Any, rules: Iterable[Rules]) -> ObservationLayout:
    """That of the version. With None, it is the first that can express all these rules."""
    every = list(rules)
    if version is None:
        able = (each for each in LAYOUTS.values() if not any(map(each.lacks, every)))
        layout = next(able, LAYOUTS[len(LAYOUTS)])
    else:
        layout = LAYOUTS[
            parse.argument("observation_version", parse.whole, version, 1, len(LAYOUTS))
        ]
    for why in filter(None, map(layout.refusal, every)):
        raise InputError(f"rules: {why}")
    return layout


def _slices(sizes: Mapping[str, int]) -> dict[str, slice]:
    sized = zip(sizes.items(), accumulate(sizes.values()), strict=True)
    return {name: slice(end - size, end) for (name, size), end in sized}


def _sized(size: int, names: str) -> dict[str, int]:
    return dict.fromkeys(names.split(), size)


def _rule_sizes(options: Mapping[str, str]) -> dict[str, int]:
    return {f"rules.{key}": len(values.split()) or 1 for key, values in options.items()}


def _actions_to_lay(cards: Iterable[tuple[str, str]]) -> list[str]:
    names = (f"lay {colour} {rank.removeprefix('coloured_')}" for rank, colour in cards)
    return [" ".join(name.replace("_", " ").split()) for name in names]


_DECISIONS = ("lay", "lay_drawn", "answer_draw", "double", "jump_in", "name_colour", "swap")
_RANKS = (*"0123456789", "skip", "reverse", "draw_two")
_CLASSIC_CARDS = (
    *((rank, colour) for colour in COLOURS for rank in _RANKS),
    ("wild", ""),
    ("wild_draw_four", ""),
)
_OPTIONS = {
    "decks": "",
    "hand_size": "",
    "doubles": "",
    "voluntary_draw": "",
    "seven_zero": "",
    "last_card_effect": "",
    "uno_penalty": "",
    "opening": "dealer_plays official number",
    "stacking": "none draw_two same up any",
    "jump_in": "none numbers all",
    "draw": "one until_playable",
    "play_drawn": "may must never",
    "draw_four": "free restricted challenge",
    "two_player_reverse": "plain skip",
    "scoring": "own_hand winner_takes",
}
_VERSION_1 = ObservationLayout(
    version=1,
    sizes={
        "decision": 7,
        **_sized(54, "hand playable top discards"),
        **_sized(4, "colour colour_before"),
        **_sized(1, "owed pile_size turns"),
        **_sized(10, "hand_sizes mover dealer totals"),
        **_sized(10 * 4, "named drew_on could_hold"),
        **_sized(10 * 5, "laid shown"),
        "seats": 10,
        "in_match": 1,
        **_rule_sizes(_OPTIONS),
    },
    action_names=(
        *_actions_to_lay(_CLASSIC_CARDS),
        "draw or pass",
        "challenge",
        *(f"name {colour}" for colour in COLOURS),
        *(f"swap with seat {seat}" for seat in range(1, SEATS)),
    ),
    decisions=_DECISIONS,
    cards=_CLASSIC_CARDS,
    options=_OPTIONS,
    only_classic=True,
)

_COLOURED = ("coloured_draw_four", "skip_everyone", "discard_all")
_WILD = (
    "wild_reverse_draw_four",
    "wild_draw_six",
    "wild_draw_ten",
    "colour_roulette",
    "blank",
    "swap_hands",
    "shuffle_hands",
)
_OTHER_CARDS = (
    *((rank, colour) for rank in _COLOURED for colour in COLOURS),
    *((rank, "") for rank in _WILD),
)
_OWN_KINDS = 47
_OPTIONS_2 = _OPTIONS | {
    "opening": "dealer_plays official number first_number",
    "edition": "classic swap_hands shuffle_hands no_mercy",
    "deflect": "none matching any",
    "deflect_with": "both skip reverse",
    "stack_must_match": "",
    "jump_in_stack": "replace add clear",
    "draw_skips": "",
    "sets": "",
    "finish_on": "any coloured number",
    "mercy": "",
    "play_on": "",
    "partners": "",
    "open_hands": "none partner all",
}
_VERSION_2 = ObservationLayout(
    version=2,
    sizes={
        "decision": 9,
        **_sized(120, "hand playable top discards"),
        **_sized(4, "colour colour_before"),
        **_sized(1, "owed last_draw pile_size turns game_number"),
        **_sized(10, "hand_sizes mover dealer partner in_game knocked_out place totals"),
        **_sized(10 * 4, "named drew_on could_hold"),
        "laid": 10 * 5,
        "shown": 9 * 120,
        "seats": 10,
        "in_match": 1,
        **_rule_sizes(_OPTIONS_2 | dict.fromkeys(_UNITS, "")),
        "rules.penalties": 16,
        "rules.house_rules": 1,
        **{f"deck.{name}": 120 for name in _OF_EACH_KIND},
    },
    action_names=(
        *_VERSION_1.action_names,
        *_actions_to_lay(_OTHER_CARDS),
        *(f"lay own card {number}" for number in range(1, _OWN_KINDS + 1)),
    ),
    decisions=(*_DECISIONS, "extend_set", "name_roulette"),
    cards=(*_CLASSIC_CARDS, *_OTHER_CARDS, *[None] * _OWN_KINDS),
    options=_OPTIONS_2,
)

LAYOUTS = {1: _VERSION_1, 2: _VERSION_2}
OBSERVATION_VERSION = 1
FEATURES, ACTION_NAMES = _VERSION_1.features, _VERSION_1.action_names
FEATURES_V2, ACTION_NAMES_V2 = _VERSION_2.features, _VERSION_2.action_names
FEATURES_FLIP = _slices({"dark": 1, "pile_back": 120, "backs": 9 * 120})
FLIP_SIZE = FEATURES_FLIP["backs"].stop
