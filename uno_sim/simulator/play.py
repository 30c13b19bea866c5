"""Playing a schedule from start to end."""

from collections.abc import Sequence

import numpy as np

from uno_sim.rules import Rules
from uno_sim.simulator.diagnostics import explain
from uno_sim.simulator.schedule import Games, Player, Schedule
from uno_sim.simulator.simulator import Fault, Simulator


def play(
    rules: Rules, players: Sequence[Player], schedule: Schedule, *, width: int | None = None
) -> Games:
    return finish(Simulator(rules, players, schedule, width=width))


def finish(simulator: Simulator) -> Games:
    """Plays a table at which every player has a strategy."""
    try:
        simulator.advance()
    except Fault as fault:
        error = explain(simulator, fault)
        raise error from error.__cause__
    return simulator.games()


def prepare(players: Sequence[Player]) -> None:
    """Compiles what the players need and the cache lacks, so that workers need not each do it."""
    nothing = np.zeros(0, np.int64)
    Simulator(Rules(), players, Schedule(0, nothing, nothing, np.zeros((0, 2), np.int16)))
