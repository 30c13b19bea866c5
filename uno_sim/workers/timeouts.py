"""The watchdog: it holds users' code to `time_limit`, as it loads, prepares and plays.

Games are played in a second thread. The calling thread looks at the simulator ten times a second,
which also leaves it free to hear Ctrl-C, and names a strategy that has been stuck on one decision
for too long. Loading stays in the calling thread, as a file may install signal handlers, so there
the second thread is the one that watches.

Python can interrupt a thread only between two lines of Python, and cannot even look while another
thread holds the GIL. So in a worker each look is also a heartbeat, and `local` kills a worker whose
heartbeat has stopped.
"""

import ctypes
import os
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from types import FrameType
from typing import Any, Self

from uno_sim.errors import HouseRuleError, StrategyError
from uno_sim.jit.cache import is_compiling
from uno_sim.players.simulator.house_rules import SeatedRule
from uno_sim.players.simulator.play import finish
from uno_sim.players.simulator.schedule import Games, Player
from uno_sim.players.simulator.simulator import Simulator
from uno_sim.workers.blame import (
    Activity,
    Interrupted,
    Status,
    causes_of,
    reporting,
    reraise_unless_users,
)
from uno_sim.workers.isolation import OwnDirectory

LOOK_EVERY = 0.1  # seconds

_LONGEST_SLEEP = 2 * LOOK_EVERY  # after a longer gap, the watcher itself was held up
_IDLE_SHARE = 0.02  # of a core: about what the watcher uses
_LEAST_LOAD_SECONDS = 10.0  # imports may take far longer than any decision
_STOPPING_SECONDS = 2.0  # longer than the command line waits after Ctrl-C, before it ends outright


class Stopwatch:
    """The time that a process computes or sleeps, without that in which it waits for a core.

    If it could run, it is charged the processor time that it has used since the last look. If all
    its threads but the caller are asleep, it is charged the time by the clock. A process that is
    suspended is neither, and is charged nothing.
    """

    def __init__(self, pid: int | None = None) -> None:
        self._pid, self._seconds = pid or os.getpid(), 0.0
        self._last: tuple[float, float] | None = None

    def look(self, excused: bool = False) -> float:
        """The seconds charged since the first look. Call it about every `LOOK_EVERY` seconds."""
        import psutil

        with suppress(psutil.Error):  # it has just died
            process = psutil.Process(self._pid)
            now, used = time.monotonic(), sum(process.cpu_times()[:2])
            if self._last and not excused:
                passed, computed = now - self._last[0], used - self._last[1]
                if states := self._thread_states():
                    is_asleep = states.isdisjoint("RTt")
                else:
                    is_idle = computed < _IDLE_SHARE * passed
                    is_asleep = is_idle and process.status() != psutil.STATUS_STOPPED
                slept = min(passed, _LONGEST_SLEEP) if is_asleep else 0
                self._seconds += max(min(computed, passed), slept)
            self._last = now, used
        return self._seconds

    def _thread_states(self) -> set[str]:
        """Only Linux gives them."""
        states = set()
        with suppress(OSError):
            for thread in Path(f"/proc/{self._pid}/task").iterdir():
                if thread.name != str(threading.get_native_id()):
                    with suppress(OSError, IndexError):  # it has just ended
                        states.add(chr((thread / "stat").read_bytes().rpartition(b") ")[2][0]))
        return states


def load_seconds(time_limit: float) -> float:
    """How long a file may take to load, and a strategy to prepare."""
    return max(time_limit, _LEAST_LOAD_SECONDS)


@contextmanager
def load_timeout(activity: Activity) -> Iterator[None]:
    """Raises the error that names the activity's owner, once the block has taken too long."""
    over, thread, stopwatch = threading.Event(), threading.get_ident(), Stopwatch()

    def watch() -> None:
        while not over.wait(LOOK_EVERY):
            if stopwatch.look(_is_excused(thread)) >= activity.seconds:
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
        raise activity.hung() from None


def watched_finish(simulator: Simulator, time_limit: float) -> Games:
    """Plays all the simulator's games.

    Raises:
        StrategyError: if a strategy fails, or takes over `time_limit` seconds over one decision.
        HouseRuleError: the same for a house rule, even within a strategy's own trial games.
        InternalError: if what failed in a strategy's call was uno-sim itself.
    """
    if simulator.is_all_our_machine_code:  # which cannot hang, and returns often enough for Ctrl-C
        return finish(simulator)
    with reporting() as status, _Playing(simulator, time_limit, status) as playing:
        allowed = time_limit
        for stuck in playing.looks(status):
            if not stuck:
                allowed = time_limit
            elif stuck >= allowed:
                if allowed > time_limit or len(simulator.slots_in_call()) < 2:
                    raise playing.hang()
                # A batch should need no longer than its games do one at a time, with room to spare.
                allowed += 2 * playing.time_one_by_one() + time_limit
    return playing.games()


class _Playing(threading.Thread):
    """Plays for the length of a `with` block."""

    def __init__(self, simulator: Simulator, time_limit: float, status: Status) -> None:
        super().__init__(name="uno-sim play", daemon=True)
        self._simulator, self._time_limit, self._status = simulator, time_limit, status
        self._over, self._is_wanted = threading.Event(), True
        self._outcome: Games | BaseException = Interrupted()
        self._stopwatch, self._pulse = Stopwatch(), simulator.pulse()
        everyone: list[Player | SeatedRule] = [*simulator.players, *simulator.house_rules]
        self._calls = {}
        for who in everyone:
            directory = OwnDirectory(type(owner_of(who)), who.name)
            self._calls[type(who), who.name] = self._activity_of(who), directory
        self._call: tuple[Activity, OwnDirectory] | None = None
        simulator.on_call = self._on_call

    def __enter__(self) -> Self:
        try:
            self.start()
        except KeyboardInterrupt:
            self.__exit__(KeyboardInterrupt)
            raise
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        """Python code stops at once. Compiled code that never returns ends with its process.

        Ctrl-C waits for the engine to return, as Python frees the games' memory when it exits.
        """
        self._is_wanted = False
        if self.ident and not self._over.is_set():
            self._status.spoilt = True
            _interrupt(self.ident)
            if error and not issubclass(error, Exception):
                self._over.wait(_STOPPING_SECONDS)
        if call := self._call:
            call[1].__exit__()

    def run(self) -> None:
        try:
            if self._is_wanted:
                self._outcome = finish(self._simulator)
        except Exception as error:
            self._outcome = error
        except BaseException as error:  # Ctrl-C goes to the main thread, so this is not the user's
            deed = f"raised {type(error).__name__}."
            self._outcome = self._call[0].blamed_for(deed) if self._call else error
        self._over.set()

    def games(self) -> Games:
        """Once it is over. Raises whatever stopped it, with the blame where it belongs."""
        if not isinstance(error := self._outcome, BaseException):
            return error
        reraise_unless_users(error)
        names = [rule.name for rule in self._simulator.house_rules]
        if isinstance(error, StrategyError):
            for cause in causes_of(error.__cause__):
                if isinstance(cause, HouseRuleError) and cause.player in names:
                    message = f"In a game that {error.player} was trying out:\n{cause}"
                    where = error.block, error.rotation, error.number
                    raise HouseRuleError(message, cause.player, *where) from cause.__cause__
        raise error

    def looks(self, status: Status) -> Iterator[float]:
        """How long it has been stuck, at each look until it is over."""
        while not self._over.wait(min(LOOK_EVERY, self._time_limit / 4)):
            if self._simulator.pulse()[0] is not None:  # this watchdog has it in hand
                status.heartbeat += 1
            yield self._seconds_stuck()

    def hang(self) -> StrategyError:
        """The error for the call in which it is stuck."""
        simulator, slot = self._simulator, self._pulse[0]
        assert slot is not None
        error = self._activity_of(self._rule_on_stack() or simulator.running_in(slot)).hung()
        game = simulator.slots.games[slot]
        error.block = int(simulator.schedule.block[game.episode])
        error.rotation = int(simulator.schedule.rotation[game.episode])
        error.number = int(game.number)
        return error

    def time_one_by_one(self) -> float:
        """A batch may be slow only because it is large. So its games are played again beside it.

        Each call then holds one game, so one that overruns has hung, and that is raised. It returns
        the seconds that they took, and returns early if the batch comes back after all.
        """
        simulator, start = self._simulator, time.monotonic()
        episodes = [simulator.slots.games[slot].episode for slot in simulator.slots_in_call()]
        rules = replace(simulator.rules, house_rules=tuple(simulator.house_rules))
        some = simulator.schedule.of_episodes(episodes)
        again = Simulator(rules, simulator.players, some, most_at_once=1)
        with _Playing(again, self._time_limit, Status()) as alone:
            for stuck in alone.looks(self._status):
                if not self._seconds_stuck():
                    break
                if stuck >= self._time_limit:
                    raise alone.hang()
        return time.monotonic() - start

    def _seconds_stuck(self) -> float:
        pulse = self._simulator.pulse()
        if pulse != self._pulse or pulse[0] is None:
            self._pulse, self._stopwatch = pulse, Stopwatch()
            return 0.0
        return self._stopwatch.look(_is_excused(self.ident))

    def _rule_on_stack(self) -> SeatedRule | None:
        """A strategy that plays trial games runs the house rules within its own decision."""
        rules = {type(each.rule): each for each in self._simulator.house_rules}
        owners = (type(frame.f_locals.get("self")) for frame in _frames(self.ident) if rules)
        return next((rules[owner] for owner in owners if owner in rules), None)

    def _activity_of(self, who: Player | SeatedRule) -> Activity:
        return Activity(who.name, "play", self._time_limit, isinstance(who, SeatedRule))

    def _on_call(self, who: Player | SeatedRule | None) -> None:
        """The simulator is about to run this one's Python, or with None has just done so."""
        if self._call:
            self._call[1].__exit__()
        call = self._call = None if who is None else self._calls[type(who), who.name]
        self._status.begin(call[0] if call else None)
        if call:
            call[1].__enter__()


def owner_of(who: Player | SeatedRule) -> Any:
    return who.rule if isinstance(who, SeatedRule) else who.strategy


def _interrupt(thread: int) -> None:
    arguments = ctypes.c_ulong(thread), ctypes.py_object(Interrupted)
    ctypes.pythonapi.PyThreadState_SetAsyncExc(*arguments)


def _frames(thread: int | None) -> list[FrameType]:
    frame = sys._current_frames().get(thread or 0)
    return [each for each, _ in traceback.walk_stack(frame)] if frame else []


def _is_excused(thread: int | None) -> bool:
    """Whether it waits for our compiler, or for a person at a debugger."""
    modules = {frame.f_globals.get("__name__", "") for frame in _frames(thread)}
    return is_compiling() or any(name in ("bdb", "pdb") or "pydevd" in name for name in modules)
