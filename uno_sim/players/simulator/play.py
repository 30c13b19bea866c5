"""Playing a schedule from start to end."""

from collections.abc import Sequence

import numpy as np

from uno_sim.players.simulator.diagnostics import explain
from uno_sim.players.simulator.schedule import Games, Player, Schedule
from uno_sim.players.simulator.simulator import Fault, Recorder, Simulator
from uno_sim.rules.options import Rules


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


def prepare(
    players: Sequence[Player],
    rules: Rules | None = None,
    recorder: Recorder | None = None,
    *,
    fun_figures: bool = False,
    timed: bool = False,
    seats: int = 4,
    matches: bool = False,
) -> None:
    """Compiles what these players need under these rules, if the cache lacks it."""
    nothing = np.zeros(0, np.int64)
    schedule = Schedule(0, nothing, nothing, np.zeros((0, seats), np.int16), matches)
    rules = rules or Rules()
    Simulator(rules, players, schedule, recorder=recorder, fun_figures=fun_figures, timed=timed)
