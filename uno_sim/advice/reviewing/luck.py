"""A player's win rate with the luck taken out.

Take a *model* of each seat, a strategy with no memory, and let V be a seat's chance of winning if
the models play on from the real cards. A game's result is V at its start, plus what each choice
changed V by, plus what each random event did. The last part is the luck, and its mean is exactly 0,
whoever really played and however poor the models are. Roll-outs measure the other two without bias.
A seat that really is its model changes V by nothing on average, so its choices are left out.

The luck is then taken off the wins, as a control variate. Its weight is fitted, so that poor models
do no harm. Each block's weight comes from the other blocks, which keeps the estimate unbiased.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from uno_sim.players.api.base import BaseStrategy
from uno_sim.position.endings import Endings
from uno_sim.position.position import Position, _next_seed
from uno_sim.results.stats.intervals import Estimate, estimate_from_blocks

MODEL = "heuristic"  # of a player that cannot be its own
_FOR_THE_START, _FOR_A_CHOICE = 1024, 256  # roll-outs
_PRIOR = 1.0  # as much as a few blocks would say, in favour of taking all the luck off


def wins_without_luck(
    start: Position,
    choices: Iterable[tuple[Position, int]],
    models: Sequence[BaseStrategy],
    seats: Sequence[int],
) -> float:
    """Of these seats in one game. `choices` are those of every seat that is not its own model."""

    def wins(position: Position, openings: list[int], games: int) -> NDArray[np.float64]:
        seed = _next_seed(position._seed, 2)
        played = position._play(position._whole, None, models, games, openings, seed, False)
        won = Endings._of(played, position._context.sides, by_choice=True).won
        return np.asarray(won[..., seats].sum(axis=2).mean(axis=1))

    (total,) = wins(start, [start._game.legal], _FOR_THE_START)
    for position, code in choices:
        made, by_the_model = wins(position, [1 << code, position._game.legal], _FOR_A_CHOICE)
        total += made - by_the_model
    return float(total)


def rate_without_luck(
    wins: NDArray[np.float64], luck: NDArray[np.float64], games: NDArray[np.float64]
) -> Estimate:
    """Each array has a block's total."""

    def of_the_others(own: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray(own.sum() - own)

    rate = of_the_others(wins) / np.maximum(of_the_others(games), 1)
    shared = of_the_others(wins * luck) - rate * of_the_others(games * luck)
    weight = np.clip((shared + _PRIOR) / (of_the_others(luck**2) + _PRIOR), 0, 1)
    return estimate_from_blocks([(1, wins - weight * luck, games)])
