"""Who sits next to whom, and what happens when a seat leaves the game."""

from uno_sim.engine.batch import Batch
from uno_sim.engine.enums import NOBODY, Event, Step
from uno_sim.engine.events import announce
from uno_sim.engine.fun import count_leaving
from uno_sim.engine.knowledge import note_discarded_hand
from uno_sim.engine.pairs import bury_hand
from uno_sim.engine.rulebook import NO_LIMIT, Rulebook
from uno_sim.engine.state import Game
from uno_sim.jit.intrinsics import clear, count_bits, lowest_bit, select, unlikely
from uno_sim.jit.structs import ConstTable
from uno_sim.rules.options import MAX_SEATS

# What a card does not do once its player has left.
_NEEDS_ITS_PLAYER = sum(
    1 << step for step in (Step.ASK_SWAP, Step.PASS_HANDS, Step.SHUFFLE_HANDS, Step.AGAIN)
)
_HIGHEST = ConstTable(seats.bit_length() - 1 for seats in range(1 << MAX_SEATS))  # of each set


def seat_after(book: Rulebook, seat: int, places: int) -> int:
    """The seat so many places clockwise, or anticlockwise if negative, in the game or not."""
    return book.seat_at[MAX_SEATS + seat + places]


def is_in_game(book: Rulebook, game: Game, seat: int) -> bool:
    return not unlikely(book.seats_leave) or game.in_game >> seat & 1 != 0


def seats_in_game(book: Rulebook, game: Game) -> int:
    return count_bits(game.in_game) if unlikely(book.seats_leave) else book.seats


def seat_in_play(book: Rulebook, game: Game, seat: int, places: int) -> int:
    """The seat so many places on in the direction of play, among those in the game."""
    return seat_among(book, game, game.in_game, seat, places)


def seat_among(book: Rulebook, game: Game, seats: int, seat: int, places: int) -> int:
    """The same among `seats`, which has a bit for each."""
    if not unlikely(book.seats_leave):
        return seat_after(book, seat, places * game.direction)
    for _ in range(places):
        above, below = seats & -2 << seat, seats & (1 << seat) - 1
        clockwise = lowest_bit(select(above, above, seats))
        seat = select(game.direction > 0, clockwise, _HIGHEST[select(below, below, seats)])
    return seat


def next_seat(batch: Batch, game: Game) -> int:
    return seat_in_play(batch.book, game, game.mover, 1)


def give_turn_to(batch: Batch, game: Game, seat: int) -> int:
    """The next turn is that seat's, or if it has left, the next one's."""
    game.mover = seat_after(batch.book, seat, -game.direction)
    return Step.NEXT_TURN


def is_stopped(batch: Batch, game: Game) -> bool:
    """Whether the game is out of turns, or has ended by a knock-out."""
    out_of_turns = game.counters.turns >= batch.book.options.max_turns
    return unlikely(out_of_turns) or (unlikely(batch.book.seats_leave) and game.over)


def is_at_limit(book: Rulebook, game: Game, seat: int) -> bool:
    return room_in_hand(book, game, seat) <= 0


def room_in_hand(book: Rulebook, game: Game, seat: int) -> int:
    """Under `mercy`, which does not apply to what is taken for the card that ended the game."""
    if not unlikely(book.seats_leave) or game.over:
        return NO_LIMIT
    return book.hand_limit - game.seats[seat].hand.size


def knock_out(batch: Batch, game: Game, seat: int) -> None:
    """Its cards join the discards, which are all the cards that are nowhere else."""
    hand = game.seats[seat].hand
    cards = hand.size
    note_discarded_hand(batch, game, hand)
    if batch.book.flips:
        bury_hand(game, hand)
    clear(hand.counts)
    hand.kinds = hand.size = 0
    game.places[seat] = batch.book.seats - game.counters.knock_outs
    game.knocked_out |= 1 << seat
    game.counters.knock_outs += 1
    count_leaving(batch, game, seat)
    announce(batch, game, Event.KNOCKED_OUT, seat, cards)
    _leave(batch.book, game, seat)


def finish_hand(batch: Batch, game: Game, seat: int) -> None:
    """The seat has no card left, which ends the game unless the others play on."""
    game.winner = select(game.winner == NOBODY, seat, game.winner)
    if unlikely(batch.book.seats_leave) and batch.book.options.play_on:
        leave_with_no_cards(batch, game, seat)
    else:
        game.over = True


def leave_with_no_cards(batch: Batch, game: Game, seat: int) -> None:
    place = game.places[seat] = (
        batch.book.seats + 1 - count_bits(game.in_game) - game.counters.knock_outs
    )
    count_leaving(batch, game, seat)
    announce(batch, game, Event.WENT_OUT, seat, place)
    _leave(batch.book, game, seat)


def _leave(book: Rulebook, game: Game, seat: int) -> None:
    game.in_game &= ~(1 << seat)
    if seat == game.layer:
        game.pending_effects &= ~_NEEDS_ITS_PLAYER
        game.challengeable = False
    first = lowest_bit(game.in_game)
    if not game.in_game & ~book.side_of[first]:
        game.over = True
        game.places[first] = book.seats - game.counters.knock_outs
        if game.winner == NOBODY:
            game.winner = first
