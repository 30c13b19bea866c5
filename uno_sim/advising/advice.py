"""`advise`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from uno_sim import parse
from uno_sim.advising.moves import Move, moves_in
from uno_sim.advising.wording import lines_for
from uno_sim.engine.enums import NOBODY
from uno_sim.errors import InputError
from uno_sim.position.description import about
from uno_sim.position.position import Position
from uno_sim.stats.intervals import ALPHA, estimate_from_blocks, holm

MAX_GAMES = 1_000_000


@dataclass(frozen=True, repr=False)
class Advice:
    """`moves` has a row for each move, best first: `move`, `win_rate`, `low`, `high`; how far it is
    `behind` the first, with `behind_low` and `behind_high`; whether it is clearly `worse`; and the
    share of its games that were `unfinished`."""

    moves: pd.DataFrame
    _text: str

    def __repr__(self) -> str:
        return self._text


def advise(
    position: Position, strategy: Any = "heuristic", games: int = 100_000, *, seed: int = 0
) -> Advice:
    """Ranks the deciding seat's moves by its chance of winning the game.

    Each move is played out `games` times, with `strategy` in every seat, or a list of them by seat.
    What the seat cannot see is dealt anew for each game, and alike for every move.
    """
    if not isinstance(position, Position):
        raise InputError(f"advise takes a uno_sim.Position, not {parse.shown(position)}.")
    if not position.decision:
        raise InputError("the game is over.")
    with about("games"):
        games = parse.whole(games, 2, MAX_GAMES)
    moves = moves_in(position)
    winners = [
        move.position.roll_out(strategy, games, choices=[move.choice], seed=seed).winner[0]
        for move in moves
    ]
    table = _ranked(moves, np.array(winners), position.seat)
    return Advice(table, "\n".join(lines_for(position, table, strategy, games)))


def _ranked(moves: Sequence[Move], winners: np.ndarray, seat: int | None) -> pd.DataFrame:
    wins, once = winners == seat, np.ones(winners.shape[1])
    order = np.argsort(-wins.sum(axis=1), kind="stable")
    rows, gaps = [], []
    for index in order:
        rate = estimate_from_blocks([(1, wins[index], once)])
        gap = estimate_from_blocks([(1, wins[order[0]], once), (-1, wins[index], once)])
        figures = rate.value, *rate.rate_interval(len(once)), gap.value, *gap.interval
        rows.append((moves[index].name, *figures, np.mean(winners[index] == NOBODY)))
        gaps.append(gap.p)
    columns = "move win_rate low high behind behind_low behind_high unfinished"
    table = pd.DataFrame(rows, columns=columns.split())
    # The first was picked for being first, so the family is every pair that it could have been in.
    others = np.ones((len(moves) - 1) * (len(moves) - 2) // 2)
    is_worse = holm([*gaps[1:], *others])[: len(moves) - 1] < ALPHA
    table.insert(columns.split().index("unfinished"), "worse", [False, *is_worse])
    return table
