"""The rule options in the form that the steps read, with what follows from them worked out once."""

from dataclasses import fields

from uno_sim.cards import (
    ALL_CARDS,
    CODES,
    COPIES_OF,
    DRAW_FOURS,
    DRAW_TWOS,
    NUMBERS,
    REVERSES,
    SKIPS,
    WILDS,
    Cards,
)
from uno_sim.engine.enums import DECLINE, Step
from uno_sim.engine.state import MAX_CARDS
from uno_sim.jit.structs import Array, Frozen, array, flag, i16, i32, i64, inline, u8
from uno_sim.rules import CHOICES, MAX_PENALTIES, MAX_SEATS, Rules, Stacking

_NOTHING = Cards()
_REPLIES = {  # on a Draw Two, and on a Wild Draw Four
    Stacking.NONE: (_NOTHING, _NOTHING),
    Stacking.DRAW_TWO: (DRAW_TWOS, _NOTHING),
    Stacking.SAME: (DRAW_TWOS, DRAW_FOURS),
    Stacking.UP: (DRAW_TWOS | DRAW_FOURS, DRAW_FOURS),
    Stacking.ANY: (DRAW_TWOS | DRAW_FOURS, DRAW_TWOS | DRAW_FOURS),
}


class Options(Frozen):
    """`Rules` as numbers. Strategies read it as `view.rules`."""

    decks: int = i32
    hand_size: int = i32
    opening: int = u8
    stacking: int = u8
    jump_in: int = u8
    doubles: bool = flag
    draw: int = u8
    play_drawn: int = u8
    voluntary_draw: bool = flag
    draw_four: int = u8
    two_player_reverse: int = u8
    seven_zero: bool = flag
    last_card_effect: bool = flag
    scoring: int = u8
    uno_penalty: int = i32
    target: int = i32
    max_turns: int = i32


class Rulebook(Frozen):
    options: Options = inline(Options)
    seats: int = i32
    matches: bool = flag
    seat_at: Array[int] = array(u8, 3 * MAX_SEATS)  # [MAX_SEATS + n] is n modulo the seats
    effects_of: Array[int] = array(i16, CODES)  # for each card, a bit for each step
    doubled: int = i64  # the cards that may be
    free_draw: int = i64  # DECLINE, if a seat that could lay a card may choose that
    replies: Array[int] = array(i64, 2)
    penalty_count: int = i32
    penalties: Array[int] = array(i32, MAX_PENALTIES)
    deck_size: int = i32
    deck: Array[int] = array(u8, MAX_CARDS)


def write_rulebook(rules: Rules, seats: int, matches: bool = False) -> Rulebook:
    book = Rulebook(seats=seats, matches=matches, penalty_count=len(rules.penalties))
    for name in (field.name for field in fields(rules) if field.name != "penalties"):
        value = getattr(rules, name)
        setattr(book.options, name, CHOICES[name][value.upper()] if name in CHOICES else value)
    deck = [card for card in ALL_CARDS for _ in range(COPIES_OF[card] * rules.decks)]
    book.deck_size = len(deck)
    book.doubled = NUMBERS.bits if rules.doubles else 0
    book.free_draw = DECLINE if rules.voluntary_draw else 0
    for target, values in (
        (book.deck, deck),
        (book.penalties, list(rules.penalties.values())),
        (book.replies, [cards.bits for cards in _REPLIES[Stacking(book.options.stacking)]]),
        (book.seat_at, [place % seats for place in range(-MAX_SEATS, 2 * MAX_SEATS)]),
    ):
        for index, value in enumerate(values):
            target[index] = value
    for step, cards in _triggers(rules, seats).items():
        for card in cards:
            book.effects_of[card] |= 1 << step
    return book


def _triggers(rules: Rules, seats: int) -> dict[Step, Cards]:
    """The cards that set off each step, whoever lays them."""
    reverse_skips = seats == 2 and rules.two_player_reverse == "skip"
    return {
        Step.ADD_TO_STACK: DRAW_TWOS | DRAW_FOURS,
        Step.ASK_COLOUR: WILDS,
        Step.REVERSE: REVERSES,
        Step.ASK_SWAP: NUMBERS.of_rank(7) if rules.seven_zero else _NOTHING,
        Step.PASS_HANDS: NUMBERS.of_rank(0) if rules.seven_zero else _NOTHING,
        Step.OPEN_RACE: {"none": _NOTHING, "numbers": NUMBERS, "all": ALL_CARDS}[rules.jump_in],
        Step.SKIP: SKIPS | REVERSES if reverse_skips else SKIPS,
        Step.FACE_DRAW: DRAW_TWOS | DRAW_FOURS,
        Step.NEXT_TURN: ALL_CARDS,
    }


def seat_after(book: Rulebook, seat: int, places: int) -> int:
    """The seat so many places clockwise, or anticlockwise if negative."""
    return book.seat_at[MAX_SEATS + seat + places]
