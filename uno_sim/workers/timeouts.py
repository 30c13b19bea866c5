"""Plays in a second thread, so that this one can name a strategy that hangs, and hear Ctrl-C."""

import ctypes
import sys
import threading
import traceback
from collections.abc import Sequence
from types import FrameType

from uno_sim.errors import StrategyError
from uno_sim.rules import Rules
from uno_sim.simulator.play import finish
from uno_sim.simulator.recorders.fun import FunSimulator
from uno_sim.simulator.schedule import Games, Player, Schedule, Timings
from uno_sim.simulator.simulator import Simulator
from uno_sim.workers import crashes

_LOOK_EVERY = 0.1  # seconds


class _Abandoned(BaseException):
    """Raised inside a playing thread that nobody waits for any more."""


class _Playing(threading.Thread):
    def __init__(self, simulator: Simulator) -> None:
        super().__init__(name="uno-sim play", daemon=True)
        self.simulator = simulator
        self.over = threading.Event()
        self.outcome: Games | BaseException = _Abandoned()

    def run(self) -> None:
        try:
            self.outcome = finish(self.simulator)
        except BaseException as error:
            self.outcome = error
        self.over.set()

    def abandon(self) -> None:
        """Python code stops at once. Compiled code that never returns ends with its process."""
        if self.ident and not self.over.is_set():
            thread, error = ctypes.c_ulong(self.ident), ctypes.py_object(_Abandoned)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, error)

    def is_being_debugged(self) -> bool:
        frame: FrameType | None = sys._current_frames().get(self.ident or 0)
        frames = traceback.walk_stack(frame) if frame else ()
        modules = {each.f_globals.get("__name__", "") for each, _ in frames}
        return any(name in ("bdb", "pdb") or "pydevd" in name for name in modules)


def watched_play(
    rules: Rules,
    players: Sequence[Player],
    schedule: Schedule,
    *,
    time_limit: float,
    fun_figures: bool = False,
    timed: bool = False,
) -> tuple[Games, Timings]:
    """As `play`, but raises `StrategyError` if one decision takes over `time_limit` seconds."""
    simulator = (FunSimulator if fun_figures else Simulator)(rules, players, schedule, timed=timed)
    games = watched_finish(simulator, time_limit)
    spent = zip(players, simulator.decisions, simulator.seconds, strict=True) if timed else ()
    return games, {player.name: (count, seconds) for player, count, seconds in spent}


def watched_finish(simulator: Simulator, time_limit: float) -> Games:
    """The same for a table that is set already."""
    playing = _Playing(simulator)
    try:
        with crashes.guarding(simulator.players, time_limit) as still_awake:
            playing.start()
            _watch(playing, time_limit, still_awake)
    finally:
        playing.abandon()
    if isinstance(playing.outcome, BaseException):
        raise playing.outcome
    return playing.outcome


def _watch(playing: _Playing, time_limit: float, still_awake: crashes.Signal) -> None:
    """Counts its waits and not the clock, so a suspended process is not taken for a hung one."""
    wait, last, stuck = min(_LOOK_EVERY, time_limit / 2), None, 0.0
    while not playing.over.wait(wait):
        still_awake()
        slot, _ = pulse = playing.simulator.pulse()
        stuck = stuck + wait if pulse == last and slot is not None else 0.0
        last = pulse
        if slot is not None and stuck >= time_limit and not playing.is_being_debugged():
            raise _hung(playing.simulator, slot, time_limit)


def _hung(simulator: Simulator, slot: int, time_limit: float) -> StrategyError:
    name, game = simulator.players[simulator.player_in(slot)].name, simulator.slots.games[slot]
    block, rotation = (
        simulator.schedule.block[game.episode],
        simulator.schedule.rotation[game.episode],
    )
    message = crashes.too_slow(name, time_limit)
    return StrategyError(message, name, int(block), int(rotation), int(game.number))
