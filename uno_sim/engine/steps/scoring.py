"""The end of a game, and of a match."""

from uno_sim.cards import POINTS_OF
from uno_sim.engine.batch import Batch
from uno_sim.engine.decisions import observe
from uno_sim.engine.enums import NOBODY, WAYS_TO_LAY, Decision, Event, Step
from uno_sim.engine.rulebook import Rulebook, seat_after
from uno_sim.engine.state import Game, Hand
from uno_sim.jit.intrinsics import dot
from uno_sim.rules import Scoring

MAX_GAMES_IN_MATCH = 1000
COUNTED = ("turns", "cards_played", "cards_drawn", "jump_ins", "stacks")
# The columns of `batch.results`. Each seat's points follow them.
COLUMNS = ("episode", "number", "winner", *COUNTED)
_FIRST_POINTS = len(COLUMNS)


def score(batch: Batch, game: Game) -> int:
    book = batch.book
    observe(batch, game, Event.ENDED, game.winner, 0)
    _write_row(batch, game)
    champion = game.winner
    if book.matches:
        _add_to_totals(book, game)
        champion = _match_winner(book, game)
        if champion == NOBODY and game.number + 1 < MAX_GAMES_IN_MATCH:
            game.number += 1
            game.dealer = seat_after(book, game.dealer, 1)
            return Step.DEAL
    batch.episode_winner[game.episode] = champion
    return Step.START_EPISODE


def points_in(hand: Hand) -> int:
    return dot(hand.counts, POINTS_OF)


def row_for(batch: Batch, game: Game) -> int:
    """Where the game that is ending goes. Nobody knows beforehand how many a match will have."""
    return batch.run.rows if batch.book.matches else game.episode


def _write_row(batch: Batch, game: Game) -> None:
    row, tallies = row_for(batch, game), game.tallies
    batch.run.rows += 1
    cards_played = 0
    for decision in range(WAYS_TO_LAY):
        cards_played += tallies.laid_by[decision]
    figures = (
        game.episode,
        game.number,
        game.winner,
        tallies.turns,
        cards_played,
        tallies.cards_drawn,
        tallies.laid_by[Decision.JUMP_IN],
        tallies.laid_by[Decision.ANSWER_DRAW],
    )
    for column in range(_FIRST_POINTS):
        batch.results[column * batch.capacity + row] = figures[column]
    for seat in range(batch.book.seats):
        column = _FIRST_POINTS + seat
        batch.results[column * batch.capacity + row] = points_in(game.seats[seat].hand)


def _add_to_totals(book: Rulebook, game: Game) -> None:
    for seat in range(book.seats):
        scorer = seat if book.options.scoring == Scoring.OWN_HAND else game.winner
        if scorer != NOBODY:
            game.totals[scorer] += points_in(game.seats[seat].hand)


def _match_winner(book: Rulebook, game: Game) -> int:
    """NOBODY while the match goes on."""
    highest, lowest, lowest_seat = game.totals[0], game.totals[0], 0
    for seat in range(1, book.seats):
        total = game.totals[seat]
        if total <= lowest:
            lowest_seat = seat if total < lowest else NOBODY
        highest, lowest = max(highest, total), min(lowest, total)
    if highest < book.options.target:
        return NOBODY
    return lowest_seat if book.options.scoring == Scoring.OWN_HAND else game.winner
