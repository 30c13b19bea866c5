"""The fun figures. No rule reads them, so they are counted only in a batch that asks for them."""

from uno_sim.cards.editions import MAX_CARDS
from uno_sim.engine.batch import Batch
from uno_sim.engine.enums import ANY_CARD, NOBODY
from uno_sim.engine.state import FunCounters, Game
from uno_sim.jit.intrinsics import clear, opaque, select, unlikely, without_lowest

COMEBACK = 5  # cards behind the smallest hand: more than a Wild Draw Four gives


def start_counting(batch: Batch, game: Game) -> None:
    if batch.counts_fun:
        clear(game.fun)
        game.fun.leader = NOBODY


def count_turn(batch: Batch, game: Game, choices: int) -> None:
    """The seat to move begins an ordinary turn."""
    if batch.counts_fun:
        count_choice(batch, game, choices)
        _look_at_hands(batch, game)


def count_choice(batch: Batch, game: Game, choices: int) -> None:
    """The seat to move has a turn of either kind."""
    if batch.counts_fun:
        game.fun.figures.real_choices += without_lowest(choices & ANY_CARD) != 0
        count_move(batch, game, game.mover)


def count_move(batch: Batch, game: Game, seat: int) -> None:
    if batch.counts_fun:
        fun = game.fun
        _end_wait(fun, seat)
        fun.moves += 1
        fun.moved_at[seat] = fun.moves


def count_draw(batch: Batch, game: Game, cards: int) -> None:
    if batch.counts_fun:
        game.fun.figures.largest_draw = max(game.fun.figures.largest_draw, cards)


def count_leaving(batch: Batch, game: Game, seat: int) -> None:
    if batch.counts_fun:
        _end_wait(game.fun, seat)


def finish_counting(batch: Batch, game: Game) -> None:
    _look_at_hands(batch, game)
    for seat in range(batch.book.seats):
        if game.in_game >> seat & 1:
            _end_wait(game.fun, seat)
    if game.winner != NOBODY:
        game.fun.figures.comeback = game.fun.was_far_behind >> game.winner & 1


def _end_wait(fun: FunCounters, seat: int) -> None:
    fun.figures.longest_wait = max(fun.figures.longest_wait, fun.moves - fun.moved_at[seat])


def _look_at_hands(batch: Batch, game: Game) -> None:
    """A seat that has gone out holds the fewest cards, and one that is knocked out is left out."""
    fun, fewest, next_fewest, holder = game.fun, MAX_CARDS, MAX_CARDS, NOBODY
    for seat in range(batch.book.seats):
        size = opaque(game.seats[seat].hand.size)
        if unlikely(batch.book.seats_leave) and game.knocked_out >> seat & 1:
            size = MAX_CARDS
        holder = select(size < fewest, seat, holder)
        fewest, next_fewest = min(fewest, size), min(next_fewest, max(fewest, size))
    leader = select(fewest < next_fewest, holder, fun.leader)
    fun.figures.lead_changes += (fun.leader != NOBODY) & (leader != fun.leader)
    fun.leader, far_behind = leader, 0
    for seat in range(batch.book.seats):
        far_behind |= (opaque(game.seats[seat].hand.size) >= fewest + COMEBACK) << seat
    fun.was_far_behind |= far_behind
