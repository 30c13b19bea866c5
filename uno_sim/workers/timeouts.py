"""The watchdog: it holds users' code to `time_limit`, as it loads, prepares and plays.

Games are played in a second thread. The calling thread looks at the simulator ten times a second,
which also leaves it free to hear Ctrl-C, and names a strategy that has been stuck on one decision
for too long. Loading stays in the calling thread, as a file may install signal handlers, so there
the second thread is the one that watches.

Python can interrupt a thread only between two lines of Python. In a worker process, the parent
deals with whatever is stuck deeper than that: see `status`.
"""

import ctypes
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from uno_sim.errors import InternalError, RunError
from uno_sim.jit.cache import is_compiling
from uno_sim.simulator.play import finish
from uno_sim.simulator.schedule import Games
from uno_sim.simulator.simulator import Simulator
from uno_sim.workers import crashes
from uno_sim.workers.directory import OwnDirectory
from uno_sim.workers.status import Activity, Status, reporting
from uno_sim.workers.stopwatch import LOOK_EVERY, Stopwatch

_LEAST_LOAD_SECONDS = 10.0  # imports may take far longer than any decision


class Interrupted(BaseException):
    """Raised inside code that took too long. It is no `Exception`, so handlers let it through."""


def load_seconds(time_limit: float) -> float:
    """How long a file may take to load, and a strategy to prepare."""
    return max(time_limit, _LEAST_LOAD_SECONDS)


@contextmanager
def load_timeout(activity: Activity) -> Iterator[None]:
    """Raises the error that names the activity's owner, once the block has taken too long."""
    over, thread = threading.Event(), threading.get_ident()

    def watch() -> None:
        stopwatch = Stopwatch()
        while not over.wait(LOOK_EVERY):
            if is_compiling():
                stopwatch.pause()
            if stopwatch.look() >= activity.seconds and not _is_being_debugged(thread):
                _interrupt(thread)
                return

    watcher = threading.Thread(target=watch, name="uno-sim watchdog", daemon=True)
    try:
        with reporting(activity):
            watcher.start()
            try:
                yield
            finally:
                over.set()
                watcher.join()
    except Interrupted:
        raise crashes.hung(activity) from None


def watched_finish(simulator: Simulator, time_limit: float) -> Games:
    """Plays all the simulator's games.

    Raises:
        StrategyError: if a strategy fails, or takes over `time_limit` seconds over one decision.
        InternalError: if what failed in a strategy's call was uno-sim itself.
    """
    with reporting() as status:
        playing = _Playing(simulator, time_limit, status)
        try:
            playing.start()
            _watch(playing, time_limit, status)
        finally:
            playing.abandon()
    if isinstance(playing.outcome, BaseException):
        raise our_failure_in(playing.outcome) or playing.outcome
    return playing.outcome


def our_failure_in(error: BaseException | None) -> InternalError | None:
    """The failure of uno-sim's own that lies behind an error, if there is one."""
    seen = set()
    while error and id(error) not in seen and not isinstance(error, InternalError):
        seen.add(id(error))
        error = error.__cause__
    return error if isinstance(error, InternalError) else None


class _Playing(threading.Thread):
    def __init__(self, simulator: Simulator, time_limit: float, status: Status) -> None:
        super().__init__(name="uno-sim play", daemon=True)
        self.simulator, self._time_limit, self._status = simulator, time_limit, status
        self.over = threading.Event()
        self.outcome: Games | BaseException = Interrupted()
        self._activity: Activity | None = None
        self._directory = OwnDirectory(None)
        simulator.on_call = self._on_call

    def run(self) -> None:
        try:
            self.outcome = finish(self.simulator)
        except Exception as error:
            self.outcome = error
        except BaseException as error:  # Ctrl-C goes to the main thread, so this is not the user's
            deed = f"raised {type(error).__name__}."
            self.outcome = crashes.blame(self._activity, deed) if self._activity else error
        self.over.set()

    def abandon(self) -> None:
        """Python code stops at once. Compiled code that never returns ends with its process."""
        if self.ident and not self.over.is_set():
            self._status.spoilt = True
            _interrupt(self.ident)
        self._directory.__exit__()

    def _on_call(self, player: Any) -> None:
        """The simulator is about to run this player's Python, or with None has just done so."""
        self._directory.__exit__()
        self._activity = Activity(player.name, "play", self._time_limit) if player else None
        self._status.begin(self._activity)
        if player:
            self._directory = OwnDirectory(
                type(getattr(player, "strategy", None) or player.rule), player.name
            ).__enter__()


def _watch(playing: _Playing, time_limit: float, status: Status) -> None:
    stopwatch, last = Stopwatch(), None
    while not playing.over.wait(min(LOOK_EVERY, time_limit / 4)):
        slot, _ = pulse = playing.simulator.pulse()
        if slot is not None:
            status.heartbeat += 1
        if pulse != last or slot is None:
            last = pulse
            stopwatch.reset()
            continue
        if is_compiling():
            stopwatch.pause()
        if stopwatch.look() >= time_limit and not _is_being_debugged(playing.ident):
            raise _hung(playing.simulator, slot, time_limit)


def _hung(simulator: Simulator, slot: int, time_limit: float) -> RunError:
    name, game = simulator.running_in(slot).name, simulator.slots.games[slot]
    error = crashes.hung(Activity(name, "play", time_limit))
    error.block = int(simulator.schedule.block[game.episode])
    error.rotation = int(simulator.schedule.rotation[game.episode])
    error.number = int(game.number)
    return error


def _interrupt(thread: int) -> None:
    arguments = ctypes.c_ulong(thread), ctypes.py_object(Interrupted)
    ctypes.pythonapi.PyThreadState_SetAsyncExc(*arguments)


def _is_being_debugged(thread: int | None) -> bool:
    frame: FrameType | None = sys._current_frames().get(thread or 0)
    frames = traceback.walk_stack(frame) if frame else ()
    modules = {each.f_globals.get("__name__", "") for each, _ in frames}
    return any(name in ("bdb", "pdb") or "pydevd" in name for name in modules)
