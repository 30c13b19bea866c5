"""The end of a game, and of a match."""

from uno_sim.engine.batch import Batch
from uno_sim.engine.enums import NOBODY, Event, Step
from uno_sim.engine.events import observe
from uno_sim.engine.fun import finish_counting
from uno_sim.engine.rulebook import Rulebook
from uno_sim.engine.seats import seat_after
from uno_sim.engine.state import Game, Hand
from uno_sim.jit.intrinsics import clear, copy_bytes, dot, lowest_bit, select, size_of, unlikely
from uno_sim.jit.structs import Array, Struct, array, i32
from uno_sim.jit.vectors import blank
from uno_sim.rules.metrics import COUNTED, FUN_COUNTED
from uno_sim.rules.options import Scoring

MAX_GAMES_IN_MATCH = 1000
# The columns of `batch.results`. Each seat's points follow them, under `play_on` each one's
# place, and last any fun figures.
COLUMNS = ("episode", "number", "winner", *COUNTED)
_FIRST_COUNTER, _FIRST_POINTS = COLUMNS.index(COUNTED[0]), len(COLUMNS)
_FUN_COLUMNS = len(FUN_COUNTED)


class _CountersInOrder(Struct):
    values: Array[int] = array(i32, len(COUNTED))


class _FunInOrder(Struct):
    values: Array[int] = array(i32, _FUN_COLUMNS)


def score(batch: Batch, game: Game) -> int:
    book = batch.book
    if unlikely(not game.over):
        game.winner = NOBODY  # under `play_on`, some may have gone out
        clear(game.places)
    observe(batch, game, Event.ENDED, game.winner, 0)
    _write_row(batch, game)
    winner = game.winner
    if book.matches:
        _add_to_totals(book, game)
        winner = match_winner(book, game)
        if winner == NOBODY and game.number + 1 < MAX_GAMES_IN_MATCH:
            game.number += 1
            game.dealer = seat_after(book, game.dealer, 1)
            return Step.DEAL
    batch.episode_winner[game.episode] = winner
    return Step.START_EPISODE


def points_in(book: Rulebook, hand: Hand) -> int:
    return dot(hand.counts, book.deck.points)


def points_of(book: Rulebook, game: Game, seat: int) -> int:
    """What the seat counts as holding."""
    if unlikely(book.seats_leave) and game.knocked_out >> seat & 1:
        return book.options.knock_out_points
    return points_in(book, game.seats[seat].hand)


def _row_for(batch: Batch, game: Game) -> int:
    """Where the game that is ending goes. Nobody knows beforehand how many a match will have."""
    return batch.run.rows if batch.book.matches else game.episode


def _write_row(batch: Batch, game: Game) -> None:
    book, results, row, rows = batch.book, batch.results, _row_for(batch, game), batch.capacity
    batch.run.rows += 1
    results[row], results[rows + row] = game.episode, game.number
    results[2 * rows + row] = game.winner
    counters = blank(_CountersInOrder).values
    copy_bytes(counters, game.counters, size_of(counters))
    for column in range(_FIRST_COUNTER, _FIRST_POINTS):
        results[column * rows + row] = counters[column - _FIRST_COUNTER]
    for seat in range(book.seats):
        results[(_FIRST_POINTS + seat) * rows + row] = points_of(book, game, seat)
        if unlikely(book.seats_leave) and book.options.play_on:
            results[(_FIRST_POINTS + book.seats + seat) * rows + row] = game.places[seat]
    if batch.counts_fun:
        finish_counting(batch, game)
        figures, first = blank(_FunInOrder).values, _FIRST_POINTS + book.seats
        copy_bytes(figures, game.fun.figures, size_of(figures))
        first += book.seats * book.options.play_on
        for column in range(_FUN_COLUMNS):
            results[(first + column) * rows + row] = figures[column]


def _add_to_totals(book: Rulebook, game: Game) -> None:
    for seat in range(book.seats):
        scorers = book.side_of[seat]
        if book.options.scoring == Scoring.WINNER_TAKES:
            winners = 0 if game.winner == NOBODY else book.side_of[game.winner]
            scorers = select(winners == scorers, 0, winners)
        while scorers:
            game.totals[lowest_bit(scorers)] += points_of(book, game, seat)
            scorers &= scorers - 1


def match_winner(book: Rulebook, game: Game) -> int:
    """A seat of the side that has won: the last game's winner, if it can be. Otherwise NOBODY."""
    highest, lowest, lowest_seats = game.totals[0], game.totals[0], 0
    for seat in range(book.seats):
        total = game.totals[seat]
        lowest_seats = select(total < lowest, 0, lowest_seats) | (total <= lowest) << seat
        highest, lowest = max(highest, total), min(lowest, total)
    if highest < book.options.target:
        return NOBODY
    if book.options.scoring == Scoring.WINNER_TAKES:
        return game.winner
    if lowest_seats != book.side_of[lowest_bit(lowest_seats)]:
        return NOBODY
    won_last = game.winner != NOBODY and lowest_seats >> game.winner & 1 != 0
    return game.winner if won_last else lowest_bit(lowest_seats)
