"""Version 1 of the observations and actions, as first released. Nothing here may change."""

from uno_sim.cards import ALL_CARDS
from uno_sim.envs.encoding import (
    COLOURS,
    SEATS,
    Constants,
    Encoding,
    Version,
    action_to_lay,
    laid_out,
    percent_of_target,
    rule_features,
    rule_sizes,
    see_question,
    see_seat,
    see_table,
)
from uno_sim.jit.intrinsics import at, clear, copy_bytes
from uno_sim.jit.structs import Array, Struct, array, i8, u8
from uno_sim.rules import Rules
from uno_sim.strategy_api.view import View

OBSERVATION_VERSION = 1
_SIZE, _KINDS = 535, 54

DECISIONS = ("lay", "lay_drawn", "answer_draw", "double", "jump_in", "name_colour", "swap")
_RANKS = (*"0123456789", "skip", "reverse", "draw_two")
CARDS = (
    *((rank, colour) for colour in COLOURS for rank in _RANKS),
    ("wild", ""),
    ("wild_draw_four", ""),
)
ACTION_NAMES = (
    *(action_to_lay(rank, colour) for rank, colour in CARDS),
    "draw or pass",
    "challenge",
    *(f"name {colour}" for colour in COLOURS),
    *(f"swap with seat {seat}" for seat in range(1, SEATS)),
)
OPTIONS = {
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
_PLAYED_BUT_NOT_SHOWN = ("penalties", "target", "max_turns")


class _Seen(Struct):
    """The features that change in play. Seats are counted as in the view."""

    decision: Array[int] = array(u8, 7)
    hand: Array[int] = array(u8, 54)
    playable: Array[int] = array(u8, 54)
    top: Array[int] = array(u8, 54)
    discards: Array[int] = array(u8, 54)
    colour: Array[int] = array(u8, 4)
    colour_before: Array[int] = array(u8, 4)
    owed: int = u8
    pile_size: int = u8
    turns: int = u8
    hand_sizes: Array[int] = array(u8, 10)
    mover: Array[int] = array(u8, 10)
    dealer: Array[int] = array(u8, 10)
    totals: Array[int] = array(u8, 10)
    named: Array[int] = array(u8, 10 * 4)
    drew_on: Array[int] = array(u8, 10 * 4)
    could_hold: Array[int] = array(u8, 10 * 4)
    laid: Array[int] = array(u8, 10 * 5)
    shown: Array[int] = array(u8, 10 * 5)


class _Mask(Struct):
    legal: Array[int] = array(i8, 69)


FEATURES = laid_out(_Seen, {"seats": 10, "in_match": 1, **rule_sizes(OPTIONS)})


def _see(encoding: Encoding, view: View, observation: int, mask_address: int) -> None:
    seen, mask = at(_Seen, observation), at(_Mask, mask_address)
    copy_bytes(seen, at(_Seen, encoding.blank), _SIZE)
    clear(mask)
    see_question(encoding, view._game, seen, mask.legal)
    see_table(view, seen)
    seen.mover[view.mover] = seen.dealer[view.dealer] = 1
    for seat in range(view.seats):
        see_seat(view, seen, seat)
        if view.in_match:
            seen.totals[seat] = percent_of_target(view, view.totals[seat])
        if view.shown(seat, ALL_CARDS):
            for colour in range(5):
                seen.shown[seat * 5 + colour] = view.shown(seat, ALL_CARDS.of_colour(colour))
    # A classic card has one number in the engine, in the features and among the actions. So these
    # are `view.count`, `view.discarded` and `view.playable` of every card at once.
    copy_bytes(seen.hand, view._hand.counts, _KINDS)
    copy_bytes(seen.discards, view._game.discards, _KINDS)
    copy_bytes(seen.playable, mask.legal, _KINDS)
    seen.top[view.top] = 1


def _constants(rules: Rules, seats: int, matches: bool) -> Constants:
    return {"seats": [1] * seats, "in_match": [matches], **rule_features(OPTIONS, rules)}


def _lacks(rules: Rules) -> list[str]:
    """A later option's default is how things were before it existed."""

    def is_known(key: str, value: object, default: object) -> bool:
        if values := OPTIONS.get(key):
            return value in values.split()
        return key in OPTIONS or key in _PLAYED_BUT_NOT_SHOWN or value == default

    defaults = vars(Rules())
    return [key for key, value in vars(rules).items() if not is_known(key, value, defaults[key])]


VERSION_1 = Version(1, FEATURES, ACTION_NAMES, DECISIONS, CARDS, _see, _constants, _lacks)
