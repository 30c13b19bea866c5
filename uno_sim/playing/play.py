"""Playing a schedule from start to end."""

from collections.abc import Sequence

import numpy as np

from uno_sim.playing.faults import explain
from uno_sim.playing.schedule import Games, Player, Schedule
from uno_sim.playing.table import Fault, Table
from uno_sim.rules import Rules


def play(
    rules: Rules, players: Sequence[Player], schedule: Schedule, *, width: int | None = None
) -> Games:
    return finish(Table(rules, players, schedule, width=width))


def finish(table: Table) -> Games:
    """Plays a table at which every player has a strategy."""
    try:
        table.advance()
    except Fault as fault:
        error = explain(table, fault)
        raise error from error.__cause__
    return table.games()


def prepare(players: Sequence[Player]) -> None:
    """Compiles what the players need and the cache lacks, so that workers need not each do it."""
    nothing = np.zeros(0, np.int64)
    Table(Rules(), players, Schedule(0, nothing, nothing, np.zeros((0, 2), np.int16)))
