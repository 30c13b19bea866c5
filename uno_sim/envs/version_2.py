"""Version 2 of the observations and actions, which has room for any deck and any way to leave.

It has one layout at every table. Nothing here may change once it is released: a later option is
played without being shown, and only a later kind of decision needs another version.
"""

from uno_sim.cards import ALL_CARDS
from uno_sim.editions import CardType
from uno_sim.engine.rulebook import decisions_under
from uno_sim.engine.seats import seat_after
from uno_sim.envs import version_1
from uno_sim.envs.encoding import (
    COLOURS,
    LARGEST,
    Constants,
    Encoding,
    Version,
    action_to_lay,
    laid_out,
    percent_of_target,
    places_in,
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

_KINDS = 120

_DECISIONS = (*version_1.DECISIONS, "extend_set", "name_roulette")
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
_OWN_KINDS = _KINDS - len(version_1.CARDS) - len(_OTHER_CARDS)
_CARDS = (*version_1.CARDS, *_OTHER_CARDS, *[None] * _OWN_KINDS)
ACTION_NAMES_V2 = (
    *version_1.ACTION_NAMES,
    *(action_to_lay(rank, colour) for rank, colour in _OTHER_CARDS),
    *(f"lay own card {number}" for number in range(1, _OWN_KINDS + 1)),
)

_OPTIONS = version_1.OPTIONS | {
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
# Numbers that a byte would seldom hold, and the unit that each is counted in.
_UNITS = {"knock_out_points": 10, "target": 10, "max_turns": 100}
_OF_EACH_KIND = ("copies", "colour", "points", "draw", "skip", "effects")
_EFFECTS = ("again", "roulette", "reverse", "swap", "pass_", "shuffle", "shed")  # from bit 0


class _Seen(Struct):
    """The features that change in play.

    Seats are counted as in the view, and those that have left the game follow the others.
    """

    decision: Array[int] = array(u8, 9)
    hand: Array[int] = array(u8, 120)
    playable: Array[int] = array(u8, 120)
    top: Array[int] = array(u8, 120)
    discards: Array[int] = array(u8, 120)
    colour: Array[int] = array(u8, 4)
    colour_before: Array[int] = array(u8, 4)
    owed: int = u8
    last_draw: int = u8
    pile_size: int = u8
    turns: int = u8
    game_number: int = u8
    hand_sizes: Array[int] = array(u8, 10)
    mover: Array[int] = array(u8, 10)
    dealer: Array[int] = array(u8, 10)
    partner: Array[int] = array(u8, 10)
    in_game: Array[int] = array(u8, 10)
    knocked_out: Array[int] = array(u8, 10)
    place: Array[int] = array(u8, 10)
    totals: Array[int] = array(u8, 10)
    named: Array[int] = array(u8, 10 * 4)
    drew_on: Array[int] = array(u8, 10 * 4)
    could_hold: Array[int] = array(u8, 10 * 4)
    laid: Array[int] = array(u8, 10 * 5)
    shown: Array[int] = array(u8, 9 * 120)


class _Mask(Struct):
    legal: Array[int] = array(i8, 135)


FEATURES_V2 = laid_out(
    _Seen,
    {
        "seats": 10,
        "in_match": 1,
        **rule_sizes(_OPTIONS | dict.fromkeys(_UNITS, "")),
        "rules.penalties": 16,
        "rules.house_rules": 1,
        **{f"deck.{name}": _KINDS for name in _OF_EACH_KIND},
    },
)
_SIZE = FEATURES_V2["deck.effects"].stop


def _see(encoding: Encoding, view: View, observation: int, mask_address: int) -> None:
    seen, mask, game = at(_Seen, observation), at(_Mask, mask_address), view._game
    copy_bytes(seen, at(_Seen, encoding.blank), _SIZE)
    clear(mask)
    see_question(encoding, game, seen, mask.legal)
    see_table(view, seen)
    seen.game_number = min(view.game_number, LARGEST)
    if view.owed:
        seen.last_draw = min(view._book.deck.draws[game.draw_card], LARGEST)
    _see_cards(encoding, view, seen)
    for seat in range(view.seats):
        see_seat(view, seen, seat)
        if seat and view.shown(seat, ALL_CARDS):
            for card in ALL_CARDS:
                place = (seat - 1) * _KINDS + encoding.place_of_card[card]
                seen.shown[place] = view.shown(seat, card)
    _see_chairs(view, seen)


def _see_cards(encoding: Encoding, view: View, seen: _Seen) -> None:
    for card in ALL_CARDS:  # as `view.discarded`, which sums over a set
        seen.discards[encoding.place_of_card[card]] = view._game.discards[card]
    for card in view.hand:
        seen.hand[encoding.place_of_card[card]] = view._hand.counts[card]
    for card in view.playable:
        seen.playable[encoding.place_of_card[card]] = 1
    seen.top[encoding.place_of_card[view.top]] = 1


def _see_chairs(view: View, seen: _Seen) -> None:
    """What the whole table knows of each seat, whether or not it is still in the game."""
    book, game = view._book, view._game
    next_in, next_left = 0, view.seats
    for step in range(view.chairs):
        chair = seat_after(book, game.asked, step * game.direction)
        is_counted = step == 0 or not view.has_left(chair)
        seat = next_in if is_counted else next_left
        next_in, next_left = next_in + is_counted, next_left + (not is_counted)
        seen.mover[seat], seen.dealer[seat] = chair == game.mover, chair == game.dealer
        seen.partner[seat] = step > 0 and book.side_of[game.asked] >> chair & 1 != 0
        seen.in_game[seat] = not view.has_left(chair)
        seen.knocked_out[seat] = game.knocked_out >> chair & 1
        seen.place[seat] = game.places[chair] if view.rules.play_on else 0
        seen.totals[seat] = percent_of_target(view, game.totals[chair]) if view.in_match else 0


def _constants(rules: Rules, seats: int, matches: bool) -> Constants:
    of_each_kind = {f"deck.{name}": [0] * _KINDS for name in _OF_EACH_KIND}
    for code, place in places_in(_CARDS, rules.deck).items():
        card, colour, _ = rules.deck.kinds[code]
        facts = card.copies, colour + 1, card.points, card.draw, card.skip, _effects_of(card)
        for column, fact in zip(of_each_kind.values(), facts, strict=True):
            column[place] = fact
    return {
        "seats": [1] * seats,
        "in_match": [matches],
        **rule_features(_OPTIONS, rules),
        **{f"rules.{key}": [-(-getattr(rules, key) // unit)] for key, unit in _UNITS.items()},
        "rules.penalties": list(rules.penalties.values())[:16],
        "rules.house_rules": [len(rules.house_rules)],
        **of_each_kind,
    }


def _effects_of(card: CardType) -> int:
    return sum(getattr(card, effect) << place for place, effect in enumerate(_EFFECTS))


def _lacks(rules: Rules) -> list[str]:
    asked = (decision.name.lower() for decision in decisions_under(rules))
    return [f"the decision {name}" for name in asked if name not in _DECISIONS]


VERSION_2 = Version(2, FEATURES_V2, ACTION_NAMES_V2, _DECISIONS, _CARDS, _see, _constants, _lacks)
