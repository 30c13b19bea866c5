"""A game in play. It holds no pointer, so a copy of its bytes is a copy of the position.

The order of the fields is for the processor's cache: most steps touch only the game's first two
lines of 64 bytes, and the first line of one hand.
"""

from typing import Any

from uno_sim.cards.deck import CLASSIC_KINDS, CODES
from uno_sim.cards.editions import MAX_CARDS, NO_COLOUR
from uno_sim.cards.pairing import CARDS, PAIRS
from uno_sim.engine.rng import Stream
from uno_sim.jit.intrinsics import address_of, prefetch, size_of
from uno_sim.jit.structs import (
    CACHE_LINE,
    Array,
    PadTo,
    Struct,
    array,
    bitset,
    flag,
    i8,
    i16,
    i32,
    i64,
    inline,
    struct_of,
    u8,
)
from uno_sim.rules.metrics import COUNTED, FUN_COUNTED
from uno_sim.rules.options import MAX_DECKS, MAX_HOUSE_RULES, MAX_SEATS

HISTORY = 256  # a power of two


class Hand(Struct):
    """The cards, and what the table knows of them. Both travel together when hands are passed."""

    kinds: int = bitset  # a bit for each card whose count is not 0
    size: int = i16
    counts: Array[int] = array(u8, CODES)

    received: int = i32
    # For each colour, the cards received that cannot be in the hand with that colour any more:
    # all up to the last draw on it, and one for each of it laid since.
    ruled_out: Array[int] = array(i32, NO_COLOUR + 1)
    watchers: int = i16  # a bit for each seat that has been shown some of this hand
    dealt_to: int = i16
    kinds_high: int = i64


class ClassicHand(Struct):
    """The start of a `Hand`, which is all that holds classic cards: one line of the cache."""

    fields: Array[int] = array(u8, vars(Hand)["counts"].offset + CLASSIC_KINDS)


class Seat(Struct):
    hand: Hand = inline(Hand)
    last_laid: int = i8
    last_named: int = i8
    laid: Array[int] = array(i32, NO_COLOUR + 1)  # by colour
    drew_on: Array[int] = array(i32, NO_COLOUR + 1)  # by colour
    _to_a_power_of_two = PadTo(256)


class EventRecord(Struct):
    event: int = u8
    seat: int = i8
    value: int = i16


# A field for each counted figure of `metrics`, in its order.
Counters: Any = struct_of(Struct, "Counters", dict.fromkeys(COUNTED, i32))


class FunCounters(Struct):
    """See `fun`."""

    figures: Any = inline(struct_of(Struct, "FunFigures", dict.fromkeys(FUN_COUNTED, i32)))
    leader: int = i16  # the last seat that alone held the fewest cards
    was_far_behind: int = i16  # a bit for each seat
    moves: int = i32  # turns and jump-ins
    moved_at: Array[int] = array(i32, MAX_SEATS)


class HeldPairs(Struct):
    pairs: int = bitset
    repeats: Array[int] = array(u8, PAIRS)  # copies beyond the first, which only more decks give


class Discard(Struct):
    pair: int = u8
    laid_on: int = u8  # the side, which every seat has seen
    unseen_by: int = i16  # a bit for each seat that has not seen the other


class SeenToDo(Struct):
    """A `Seat`'s records that go by colour."""

    last_named: int = i8
    laid: Array[int] = array(i32, NO_COLOUR + 1)
    drew_on: Array[int] = array(i32, NO_COLOUR + 1)


class TwoSided(Struct):
    """The cards themselves, in Flip: see `pairs`."""

    laid: int = u8  # the front of the last card laid, which after a Flip is not on top
    drawn: int = u8  # the last pair that came from the pile
    discard_count: int = i16
    held: Array[HeldPairs] = array(HeldPairs, MAX_SEATS)  # by `hand.dealt_to`
    discards: Array[Discard] = array(Discard, CARDS * MAX_DECKS)  # from the bottom
    on_other_side: Array[SeenToDo] = array(SeenToDo, MAX_SEATS)


class Game(Struct):
    # The decision at hand. `legal` has a bit for each choice.
    legal: int = bitset
    decision: int = u8
    asked: int = u8
    choice: int = u8

    top: int = u8
    colour: int = u8
    mover: int = u8  # the seat that play goes on from
    layer: int = u8  # the seat that laid the top card
    direction: int = i8  # 1 is clockwise
    pile_rng: Stream = inline(Stream)
    pending_effects: int = i32  # a bit for each step that the top card has yet to bring about
    pile_size: int = i16
    in_game: int = i16  # a bit for each seat that has not left
    owed: int = i32
    events: int = i32
    counters: Any = inline(Counters)

    colour_before: int = u8  # the last wild's
    draw_card: int = u8  # the last that was laid, by which a reply is judged
    challengeable: bool = flag
    honest: bool = flag
    over: bool = flag  # and not merely out of turns
    winner: int = i8
    dealer: int = i8
    side: int = u8  # LIGHT, or in Flip DARK
    players: Array[int] = array(i16, MAX_SEATS)
    rngs: Array[Stream] = array(Stream, MAX_SEATS)  # each seat's strategy's

    trait_rng: Stream = inline(Stream)
    racers: int = i16  # a bit for each seat yet to be asked
    in_time: int = i16
    number: int = i32  # of the game in its match

    legal_high: int = i64
    answer: int = bitset  # from outside the engine, or one that was not legal
    episode: int = i64
    serial: int = i64  # differs for each game of a batch, so that strategies' memory can be reset
    knocked_out: int = i16  # a bit for each seat
    kept_in_view: int = i16  # while a house rule acts, `in_game` as it was when the call began
    target: int = i16  # the seat that the last targeted card was aimed at
    extra_skips: int = i32  # that house rules have added to the top card
    places: Array[int] = array(i8, MAX_SEATS)  # from 1, for the seats that have left
    totals: Array[int] = array(i32, MAX_SEATS)  # with partners, both seats have their pair's
    rule_rngs: Array[Stream] = array(Stream, MAX_HOUSE_RULES)

    fun: FunCounters = inline(FunCounters)

    _to_the_discards = PadTo(CACHE_LINE)
    discards: Array[int] = array(u8, CODES)  # counts, with the top card
    pile: Array[int] = array(u8, MAX_CARDS)  # in no order, but for Flip's: see `pairs`
    _to_the_seats = PadTo(CACHE_LINE)
    seats: Array[Seat] = array(Seat, MAX_SEATS)
    history: Array[EventRecord] = array(EventRecord, HISTORY)  # a ring of the latest public events
    flip: TwoSided = inline(TwoSided)
    # [hand.dealt_to][watcher][card]: copies that the watcher has seen there and not seen laid.
    shown: Array[Array[Array[int]]] = array(array(array(u8, CODES), MAX_SEATS), MAX_SEATS)
    _to_a_line = PadTo(CACHE_LINE)


def _lines_to(struct: type[Struct], field: str) -> int:
    """The cache lines that hold all that comes before a field."""
    return -(-vars(struct)[field].offset // CACHE_LINE)


_BUSY_LINES = _lines_to(Game, "legal_high")


def stride_for(seats: int, whole: bool, with_history: bool = False, flips: bool = False) -> int:
    """The bytes to give each game of a batch. Unless `whole`, they end with the last part that it
    uses: its last seat, its history or Flip's cards.

    Games that lie close together need fewer pages, of which a processor keeps only some 64 at hand.
    Either way it is an odd number of lines, which spreads them over the cache.
    """
    size = vars(Game)["seats"].offset + seats * size_of(Seat)
    if whole:
        size = size_of(Game)
    elif flips or with_history:
        size = vars(Game)["shown" if flips else "flip"].offset
    return (size // CACHE_LINE | 1) * CACHE_LINE


def fetch_ahead(game: Game, seats: int) -> None:
    """Starts to load what a move touches, for batches that are too wide for the cache."""
    for line in range(_BUSY_LINES):
        prefetch(address_of(game) + line * CACHE_LINE)
    prefetch(address_of(game.discards))
    prefetch(address_of(game.pile))
    prefetch(address_of(game.pile) + CACHE_LINE)
    for number in range(seats):
        seat = game.seats[number]
        prefetch(address_of(seat))
        prefetch(address_of(seat.hand.ruled_out))
        prefetch(address_of(seat.drew_on))
