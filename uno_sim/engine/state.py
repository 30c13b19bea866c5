"""A game in play. It holds no pointer, so a copy of its bytes is a copy of the position.

The order of the fields is for the processor's cache: most steps touch only the game's first two
lines of 64 bytes, and the first line of one hand.
"""

from uno_sim.cards import CODES, DECK_SIZE, KINDS, NO_COLOUR
from uno_sim.engine.enums import WAYS_TO_LAY
from uno_sim.engine.rng import Stream
from uno_sim.jit.intrinsics import address_of, prefetch, size_of
from uno_sim.jit.structs import (
    CACHE_LINE,
    Array,
    Struct,
    array,
    flag,
    i8,
    i16,
    i32,
    i64,
    inline,
    padding,
    u8,
)
from uno_sim.rules import MAX_DECKS, MAX_SEATS

MAX_CARDS = MAX_DECKS * DECK_SIZE
HISTORY = 256  # a power of two


class Hand(Struct):
    """The cards, and what the table knows of them. Both travel together under `seven_zero`."""

    counts: Array[int] = array(u8, KINDS)
    size: int = i16
    kinds: int = i64  # a bit for each card whose count is not 0

    received: int = i32
    # For each colour, the cards received that cannot be in the hand with that colour any more:
    # all up to the last draw on it, and one for each of it laid since.
    ruled_out: Array[int] = array(i32, NO_COLOUR + 1)
    watchers: int = i16  # a bit for each seat that has been shown this hand
    dealt_to: int = i16


class Seat(Struct):
    hand: Hand = inline(Hand)
    last_laid: int = i8
    last_named: int = i8
    laid: Array[int] = array(i32, NO_COLOUR + 1)  # by colour
    drew_on: Array[int] = array(i32, NO_COLOUR + 1)  # by colour
    _to_a_power_of_two = padding(112)


class EventRecord(Struct):
    event: int = u8
    seat: int = i8
    value: int = i16


class Tallies(Struct):
    turns: int = i32
    cards_drawn: int = i32
    laid_by: Array[int] = array(i32, WAYS_TO_LAY)  # by decision
    events: int = i32


class Game(Struct):
    # The question at hand, as sets with a bit for each choice.
    legal: int = i64
    answer: int = i64
    decision: int = u8
    asked: int = u8
    choice: int = u8

    top: int = u8
    colour: int = u8
    mover: int = u8  # the seat that play goes on from
    direction: int = i8  # 1 is clockwise
    colour_before: int = u8  # the last wild's
    pile_rng: Stream = inline(Stream)
    pending_effects: int = i16  # a bit for each step that the top card has yet to set off
    pile_size: int = i16
    tallies: Tallies = inline(Tallies)

    owed: int = i32
    challengeable: bool = flag
    honest: bool = flag
    winner: int = i8
    dealer: int = i8
    players: Array[int] = array(i16, MAX_SEATS)
    rngs: Array[Stream] = array(Stream, MAX_SEATS)  # each seat's strategy's

    trait_rng: Stream = inline(Stream)
    racers: int = i16  # a bit for each seat yet to be asked
    in_time: int = i16
    number: int = i32  # of the game in its match

    discards: Array[int] = array(u8, CODES)  # counts, with the top card
    pile: Array[int] = array(u8, MAX_CARDS)  # in no order: each draw picks at random
    episode: int = i64
    serial: int = i64  # differs for each game at a table, so that strategies' memory can be reset
    totals: Array[int] = array(i32, MAX_SEATS)
    _to_a_line = padding(40)
    seats: Array[Seat] = array(Seat, MAX_SEATS)
    history: Array[EventRecord] = array(EventRecord, HISTORY)  # a ring of the latest public events
    # [hand.dealt_to][watcher][card]: copies that the watcher has seen there and not seen laid.
    shown: Array[Array[Array[int]]] = array(array(array(u8, KINDS), MAX_SEATS), MAX_SEATS)
    _to_an_odd_line = padding(104)


def stride_for(seats: int, whole: bool) -> int:
    """The bytes to give each game of a batch. Unless `whole`, they end with its last seat.

    Games that lie close together need fewer pages, of which a processor keeps only some 64 at hand.
    Either way it is an odd number of lines, which spreads them over the cache.
    """
    return size_of(Game) if whole else vars(Game)["seats"].offset + seats * size_of(Seat)


def fetch_ahead(game: Game, seats: int) -> None:
    """Starts to load what a move touches, for batches that are too wide for the cache."""
    for line in range(6):  # as far as the end of one deck's pile
        prefetch(address_of(game) + line * CACHE_LINE)
    for seat in range(seats):
        for line in range(3):  # the fourth is padding
            prefetch(address_of(game.seats[seat]) + line * CACHE_LINE)
