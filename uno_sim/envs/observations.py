"""A seat's view as a row of bytes, with a mask of its legal actions."""

from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uno_sim.cards import ALL_CARDS
from uno_sim.deck import CLASSIC_KINDS as KINDS
from uno_sim.deck import in_play
from uno_sim.editions import COLOURS
from uno_sim.engine.rulebook import Rulebook
from uno_sim.engine.state import Game, fetch_ahead
from uno_sim.envs.actions import ACTION_COUNT, OFFSET_OF, PASS
from uno_sim.jit.cache import entry_point
from uno_sim.jit.intrinsics import address_of, at, call, copy_bytes, low_word, lowest_bit
from uno_sim.jit.structs import Array, Frozen, Struct, array, i8, i64, point_to, pointer, u8
from uno_sim.rules import MAX_SEATS, Rules
from uno_sim.strategy_api.gathering import Words
from uno_sim.strategy_api.view import View

# Raise this whenever a feature or an action changes its place or its meaning.
OBSERVATION_VERSION = 1
LARGEST = 255  # a larger number reads as this

Observation = dict[str, NDArray[Any]]

_LOOK_AHEAD = 8  # games
_COLOURS = len(COLOURS)
_COLOURS_AND_WILDS = _COLOURS + 1
_COUNTED_RULES = (
    "decks",
    "hand_size",
    "doubles",
    "voluntary_draw",
    "seven_zero",
    "last_card_effect",
    "uno_penalty",
)
# How many values each had.
_CHOICES = {
    "opening": 3,
    "stacking": 5,
    "jump_in": 3,
    "draw": 2,
    "play_drawn": 3,
    "draw_four": 3,
    "two_player_reverse": 2,
    "scoring": 2,
}


def beyond_version_1(rules: Rules) -> str | None:
    """What version 1 of the observations cannot express of the rules, if anything."""
    known = {*_COUNTED_RULES, *_CHOICES, "penalties", "target", "max_turns"}
    others = [
        key
        for key, usual in vars(Rules()).items()
        if key not in known and vars(rules)[key] != usual
    ]
    others += ["opening"] * (rules.opening == "first_number")
    return f"version 1 of the observations cannot express {', '.join(others)}." if others else None


class _Seen(Struct):
    """The features that change in play. Seats are counted as in the view."""

    decision: Array[int] = array(u8, 7)
    hand: Array[int] = array(u8, KINDS)
    playable: Array[int] = array(u8, KINDS)
    top: Array[int] = array(u8, KINDS)
    discards: Array[int] = array(u8, KINDS)
    colour: Array[int] = array(u8, _COLOURS)
    colour_before: Array[int] = array(u8, _COLOURS)
    owed: int = u8
    pile_size: int = u8
    turns: int = u8
    hand_sizes: Array[int] = array(u8, MAX_SEATS)
    mover: Array[int] = array(u8, MAX_SEATS)
    dealer: Array[int] = array(u8, MAX_SEATS)
    totals: Array[int] = array(u8, MAX_SEATS)
    named: Array[int] = array(u8, MAX_SEATS * _COLOURS)
    drew_on: Array[int] = array(u8, MAX_SEATS * _COLOURS)
    could_hold: Array[int] = array(u8, MAX_SEATS * _COLOURS)
    laid: Array[int] = array(u8, MAX_SEATS * _COLOURS_AND_WILDS)
    shown: Array[int] = array(u8, MAX_SEATS * _COLOURS_AND_WILDS)


class _Mask(Struct):
    legal: Array[int] = array(i8, ACTION_COUNT)


class _Job(Frozen):
    rows: int = i64
    games: Array[int] = pointer(i64)
    blank: int = i64  # an address, as are the next two
    features: int = i64
    masks: int = i64


def _places() -> dict[str, slice]:
    sizes = {name: getattr(_Seen, name).size for name, *_ in _Seen._fields_}
    sizes |= {"seats": MAX_SEATS, "in_match": 1}
    sizes |= {f"rules.{key}": 1 for key in _COUNTED_RULES}
    sizes |= {f"rules.{key}": values for key, values in _CHOICES.items()}
    ends = accumulate(sizes.values())
    return {name: slice(end - sizes[name], end) for name, end in zip(sizes, ends, strict=True)}


FEATURES = _places()
FEATURE_COUNT = max(place.stop for place in FEATURES.values())


class Observer:
    """Observes games that are played by one rulebook, each from the seat that is being asked."""

    def __init__(self, book: Rulebook) -> None:
        self._book, self._blank = book, _blank(View(book, Game()))

    def __call__(self, games: Words) -> Observation:
        """Takes their addresses. A game that asks nothing allows only `PASS`."""
        features = np.empty((len(games), FEATURE_COUNT), np.uint8)
        masks = np.zeros((len(games), ACTION_COUNT), np.int8)
        addresses = (array.ctypes.data for array in (self._blank, features, masks))
        job = _Job(len(games), point_to(games), *addresses)
        with in_play(self._book.source.deck):
            raised = call(_entry(), address_of(job), address_of(self._book))
        if raised:
            raise RuntimeError("observing raised an error; run it with NUMBA_DISABLE_JIT=1")
        return {"observation": features, "action_mask": masks}


def _blank(view: View) -> NDArray[np.uint8]:
    """The features that are the same in every game."""
    features = np.zeros(FEATURE_COUNT, np.uint8)
    features[FEATURES["seats"]][: view.seats] = 1
    features[FEATURES["in_match"]] = view.in_match
    for key in _COUNTED_RULES:
        features[FEATURES[f"rules.{key}"]] = min(getattr(view.rules, key), LARGEST)
    for key in _CHOICES:
        features[FEATURES[f"rules.{key}"]][getattr(view.rules, key)] = 1
    return features


@cache
def _entry() -> int:
    return entry_point(_observe_all, "the environments")


def _observe_all(job_address: int, book: int) -> int:
    job = at(_Job, job_address)
    for place in range(job.rows):
        soon = job.games[min(place + _LOOK_AHEAD, job.rows - 1)]
        fetch_ahead(at(Game, soon), at(Rulebook, book).seats)
        game = at(Game, job.games[place])
        view, seen = View(at(Rulebook, book), game), at(_Seen, job.features + place * FEATURE_COUNT)
        copy_bytes(seen, at(_Seen, job.blank), FEATURE_COUNT)
        mask = at(_Mask, job.masks + place * ACTION_COUNT)
        _see_question(game, seen, mask)
        _see_table(view, seen)
        for seat in range(view.seats):
            _see_seat(view, seen, seat)
        _see_cards(view, seen, mask)
    return 0


def _see_question(game: Game, seen: _Seen, mask: _Mask) -> None:
    """A strategy learns this from which of its methods is called."""
    choices = low_word(game.legal)
    if choices:
        seen.decision[game.decision] = 1
    else:
        mask.legal[PASS] = 1
    while choices:
        mask.legal[OFFSET_OF[game.decision] + lowest_bit(choices)] = 1
        choices &= choices - 1


def _see_cards(view: View, seen: _Seen, mask: _Mask) -> None:
    """The first two copies are `view.count` and `view.discarded` of every card at once."""
    copy_bytes(seen.hand, view._hand.counts, KINDS)
    copy_bytes(seen.discards, view._game.discards, KINDS)
    copy_bytes(seen.playable, mask.legal, KINDS)  # the first actions are the cards
    seen.top[view.top] = 1


def _see_table(view: View, seen: _Seen) -> None:
    for colour in range(_COLOURS):
        seen.colour[colour] = view.colour == colour
        seen.colour_before[colour] = view.colour_before == colour
    seen.owed = min(view.owed, LARGEST)
    seen.pile_size = min(view.pile_size, LARGEST)
    seen.turns = min(view.turns, LARGEST)
    seen.mover[view.mover] = 1
    seen.dealer[view.dealer] = 1


def _see_seat(view: View, seen: _Seen, seat: int) -> None:
    seen.hand_sizes[seat] = min(view.hand_sizes[seat], LARGEST)
    if view.in_match:
        seen.totals[seat] = min(100 * view.totals[seat] // view.rules.target, LARGEST)
    for colour in range(_COLOURS):
        place = seat * _COLOURS + colour
        seen.named[place] = view.named(seat) == colour
        seen.drew_on[place] = min(view.drew_on(seat, colour), LARGEST)
        seen.could_hold[place] = min(view.could_hold(seat, colour), LARGEST)
    for colour in range(_COLOURS_AND_WILDS):
        seen.laid[seat * _COLOURS_AND_WILDS + colour] = min(view.laid(seat, colour), LARGEST)
    if view.shown(seat, ALL_CARDS):
        for colour in range(_COLOURS_AND_WILDS):
            shown = view.shown(seat, ALL_CARDS.of_colour(colour))
            seen.shown[seat * _COLOURS_AND_WILDS + colour] = shown
