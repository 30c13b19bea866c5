"""The watchdog: it holds users' code to `time_limit`, as it loads, prepares and plays.

Games are played in a second thread. The calling thread looks at the simulator ten times a second,
which also leaves it free to hear Ctrl-C, and names a strategy that has been stuck on one decision
for too long. A batch strategy gets calls small enough to take a fraction of the limit. Loading
stays in the calling thread, as a file may install signal handlers, so there the second thread is
the one that watches.

Python can interrupt a thread only between two lines of Python. In a worker process, the parent
deals with whatever is stuck deeper than that: see `status`.
"""

import ctypes
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from types import FrameType
from typing import Any, Self

from uno_sim.errors import HouseRuleError, InternalError, StrategyError
from uno_sim.jit.cache import is_compiling
from uno_sim.players.simulator.house_rules import SeatedRule
from uno_sim.players.simulator.play import finish
from uno_sim.players.simulator.schedule import Games, Player
from uno_sim.players.simulator.simulator import Simulator
from uno_sim.workers import crashes
from uno_sim.workers.directory import OwnDirectory
from uno_sim.workers.status import Activity, Status, reporting
from uno_sim.workers.stopwatch import LOOK_EVERY, Stopwatch

_LEAST_LOAD_SECONDS = 10.0  # imports may take far longer than any decision
_STOPPING_SECONDS = 2.0  # longer than the command line waits after Ctrl-C, before it ends outright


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


def call_seconds(time_limit: float) -> float:
    """How long one call of a batch strategy should take, so that a hang is seen in good time."""
    return time_limit / 4


def watched_finish(simulator: Simulator, time_limit: float) -> Games:
    """Plays all the simulator's games.

    Raises:
        StrategyError: if a strategy fails, or takes over `time_limit` seconds over one decision.
        HouseRuleError: the same for a house rule, even within a strategy's own trial games.
        InternalError: if what failed in a strategy's call was uno-sim itself.
    """
    with reporting() as status, _Playing(simulator, time_limit, status) as playing:
        _watch(playing, status)
    return playing.games()


def our_failure_in(error: BaseException) -> InternalError | None:
    """The failure of uno-sim's own that lies behind an error, if there is one."""
    return next((each for each in _causes(error) if isinstance(each, InternalError)), None)


def _causes(error: BaseException | None) -> list[BaseException]:
    found: list[BaseException] = []
    while error is not None and not any(error is each for each in found):
        found.append(error)
        error = error.__cause__
    return found


class _Playing(threading.Thread):
    """Plays for the length of a `with` block."""

    def __init__(self, simulator: Simulator, time_limit: float, status: Status) -> None:
        super().__init__(name="uno-sim play", daemon=True)
        self.simulator, self.time_limit, self._status = simulator, time_limit, status
        self.over, self._is_wanted = threading.Event(), True
        self._outcome: Games | BaseException = Interrupted()
        self._stopwatch, self._pulse = Stopwatch(), simulator.pulse()
        everyone: list[Player | SeatedRule] = [*simulator.players, *simulator.house_rules]
        self._calls = {
            (type(who), who.name): (self._activity_of(who), OwnDirectory(_class_of(who), who.name))
            for who in everyone
        }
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
        if self.ident and not self.over.is_set():
            self._status.spoilt = True
            _interrupt(self.ident)
            if error and not issubclass(error, Exception):
                self.over.wait(_STOPPING_SECONDS)
        if call := self._call:
            call[1].__exit__()

    def run(self) -> None:
        try:
            if self._is_wanted:
                self._outcome = finish(self.simulator)
        except Exception as error:
            self._outcome = error
        except BaseException as error:  # Ctrl-C goes to the main thread, so this is not the user's
            deed = f"raised {type(error).__name__}."
            self._outcome = crashes.blame(self._call[0], deed) if self._call else error
        self.over.set()

    def games(self) -> Games:
        """Once it is over. Raises whatever stopped it, with the blame where it belongs."""
        if not isinstance(error := self._outcome, BaseException):
            return error
        if ours := our_failure_in(error):
            raise ours
        names = [rule.name for rule in self.simulator.house_rules]
        for cause in _causes(error.__cause__) if isinstance(error, StrategyError) else ():
            if isinstance(cause, HouseRuleError) and cause.player in names:
                assert isinstance(error, StrategyError)
                message = f"In a game that {error.player} was trying out:\n{cause}"
                where = error.block, error.rotation, error.number
                raise HouseRuleError(message, cause.player, *where) from cause.__cause__
        raise error

    def look(self) -> float:
        """The seconds for which it has been stuck in one call of a user's code."""
        pulse = self.simulator.pulse()
        if pulse != self._pulse or pulse[0] is None:
            self._pulse = pulse
            self._stopwatch.reset()
            return 0.0
        if is_compiling() or _is_being_debugged(self.ident):
            self._stopwatch.pause()
        return self._stopwatch.look()

    def hang(self) -> StrategyError:
        """The error for the call in which it is stuck."""
        simulator, slot = self.simulator, self._pulse[0]
        assert slot is not None
        error = crashes.hung(self._activity_of(self._rule_on_stack() or simulator.running_in(slot)))
        game = simulator.slots.games[slot]
        error.block = int(simulator.schedule.block[game.episode])
        error.rotation = int(simulator.schedule.rotation[game.episode])
        error.number = int(game.number)
        return error

    def _rule_on_stack(self) -> SeatedRule | None:
        """A strategy that plays trial games runs the house rules within its own decision."""
        rules = {type(each.rule): each for each in self.simulator.house_rules}
        owners = (type(frame.f_locals.get("self")) for frame in _frames(self.ident) if rules)
        return next((rules[owner] for owner in owners if owner in rules), None)

    def _activity_of(self, who: Player | SeatedRule) -> Activity:
        return Activity(who.name, "play", self.time_limit, isinstance(who, SeatedRule))

    def _on_call(self, who: Player | SeatedRule | None) -> None:
        """The simulator is about to run this one's Python, or with None has just done so."""
        if self._call:
            self._call[1].__exit__()
        call = self._call = None if who is None else self._calls[type(who), who.name]
        self._status.begin(call[0] if call else None)
        if call:
            call[1].__enter__()


def _class_of(who: Player | SeatedRule) -> type:
    return type(who.rule if isinstance(who, SeatedRule) else who.strategy)


def _looks(playing: _Playing, status: Status) -> Iterator[float]:
    """How long it has been stuck, at each look until it is over."""
    while not playing.over.wait(min(LOOK_EVERY, playing.time_limit / 4)):
        if playing.simulator.pulse()[0] is not None:  # this watchdog has it in hand
            status.heartbeat += 1
        yield playing.look()


def _watch(playing: _Playing, status: Status) -> None:
    allowed = playing.time_limit
    for stuck in _looks(playing, status):
        if not stuck:
            allowed = playing.time_limit
        elif stuck >= allowed:
            slots = playing.simulator.slots_in_call()
            if len(slots) < 2 or allowed > playing.time_limit:
                raise playing.hang()
            # The call should need no longer than its games do one at a time, with room to spare.
            allowed += 2 * _time_one_by_one(playing, slots, status) + playing.time_limit


def _time_one_by_one(playing: _Playing, slots: Any, status: Status) -> float:
    """A batch may be slow only because it is large. So its games are played again beside it.

    Each call then holds one game, so one that overruns has hung, and that is raised. It returns
    the seconds that they took, and returns early if the batch comes back after all.
    """
    simulator, start = playing.simulator, time.monotonic()
    some = simulator.schedule.of_episodes([simulator.slots.games[s].episode for s in slots])
    rules = replace(simulator.rules, house_rules=tuple(simulator.house_rules))
    again = Simulator(rules, simulator.players, some, most_at_once=1)
    with _Playing(again, playing.time_limit, Status()) as alone:
        for stuck in _looks(alone, status):
            if not playing.look():
                break
            if stuck >= playing.time_limit:
                raise alone.hang()
    return time.monotonic() - start


def _interrupt(thread: int) -> None:
    arguments = ctypes.c_ulong(thread), ctypes.py_object(Interrupted)
    ctypes.pythonapi.PyThreadState_SetAsyncExc(*arguments)


def _frames(thread: int | None) -> list[FrameType]:
    frame = sys._current_frames().get(thread or 0)
    return [each for each, _ in traceback.walk_stack(frame)] if frame else []


def _is_being_debugged(thread: int | None) -> bool:
    modules = {frame.f_globals.get("__name__", "") for frame in _frames(thread)}
    return any(name in ("bdb", "pdb") or "pydevd" in name for name in modules)
