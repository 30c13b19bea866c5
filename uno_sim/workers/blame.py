"""Whose code a worker is running, and whose fault it is if that worker dies.

A strategy that ends its process, or never lets go of the GIL, leaves the worker no chance to say
so. The worker therefore writes down beforehand whose code it is about to run, in memory that its
parent shares. That costs about a microsecond.

A worker may also be killed from outside, by a person or for want of memory, and somebody's code is
usually running when that happens. So a strategy is blamed only if the process ended from within,
and only if that happens again when the task is run a second time.
"""

import ctypes
import json
import mmap
import signal
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import astuple, dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from uno_sim.errors import HouseRuleError, InternalError, StrategyError

Stage = Literal["load", "prepare", "play"]

_DEATHS_FORGIVEN = 2
_RUNAWAY_BYTES = 2**30
_FAULTS = ("SIGSEGV", "SIGABRT", "SIGBUS", "SIGFPE", "SIGILL", "SIGTRAP")


class Interrupted(BaseException):
    """Raised inside code that took too long. It is no `Exception`, so handlers let it through."""


@dataclass(frozen=True)
class Activity:
    """A stretch of a user's code."""

    name: str
    stage: Stage
    seconds: float  # how long it may take; in play, for one decision
    is_house_rule: bool = False

    @cached_property
    def encoded(self) -> bytes:
        return json.dumps(astuple(self)).encode()

    def failure(self, predicate: str) -> StrategyError:
        """An error whose sentence starts with the owner's name."""
        if self.is_house_rule:
            return HouseRuleError(f"The house rule {self.name} {predicate}", self.name)
        return StrategyError(f"{self.name} {predicate}", self.name)

    def blamed_for(self, deed: str) -> StrategyError:
        """The same, and it also says at which stage."""
        stage = {"load": "failed to load: it ", "prepare": "failed in prepare: it ", "play": ""}
        return self.failure(stage[self.stage] + deed)

    def hung(self) -> StrategyError:
        took = f"{self.seconds:g} seconds"
        if self.stage == "play":
            took += " over one call" if self.is_house_rule else " over one decision"
        advice = "If it is only slow, raise `time_limit`."
        return self.blamed_for(f"hung: it took more than {took}. {advice}")


class Status(ctypes.Structure):
    """What a worker tells its parent."""

    _fields_ = (
        ("heartbeat", ctypes.c_uint64),  # changes whenever the worker shows that it is not stuck
        ("calls", ctypes.c_uint64),  # counts the activities
        ("active", ctypes.c_bool),
        ("compiling", ctypes.c_bool),  # our compiler is at work, even if a user's code asked for it
        ("signalled_itself", ctypes.c_bool),
        ("spoilt", ctypes.c_bool),  # it has left a hung thread behind, and must not be used again
        ("_activity", ctypes.c_char * 8192),
    )

    @classmethod
    def in_file(cls, path: Path) -> "Status":
        """One that every process shares which maps the same file."""
        with path.open("r+b") as file:
            return cls.from_buffer(mmap.mmap(file.fileno(), ctypes.sizeof(cls)))

    def begin(self, activity: Activity | None) -> None:
        """With None, what runs from now on is uno-sim's own code."""
        self.active = self.compiling = False
        self.heartbeat += 1
        if activity:
            self.calls += 1
            self._activity = activity.encoded
            self.active = True

    @property
    def activity(self) -> Activity | None:
        try:
            return Activity(*json.loads(self._activity)) if self.active else None
        except (ValueError, TypeError):  # read while it was being written
            return None


_shared: Status | None = None
_in_use = threading.Lock()

on_cluster = ContextVar("on_cluster", default=False)  # true within a task on a Dask worker


def share(status: Status) -> None:
    """Makes this process a worker, which reports to that status."""
    global _shared
    _shared = status


def in_worker() -> bool:
    return _shared is not None


@contextmanager
def reporting(activity: Activity | None = None) -> Iterator[Status]:
    """The status to write to during the block, which starts with this activity.

    It is one that nobody reads if this is no worker, or if the block lies within another: whatever
    a user's code plays by itself is still that user's code.
    """
    if _shared is None or not _in_use.acquire(blocking=False):
        yield Status()
        return
    try:
        _shared.begin(activity)
        yield _shared
    finally:
        _shared.begin(None)
        _in_use.release()


class Deaths:
    """The workers that have died over one task."""

    def __init__(self) -> None:
        self._suspects: Counter[str | None] = Counter()

    def add(self, status: Status, exit_code: int, growth: int) -> StrategyError | None:
        """The failure of whoever is to blame, or None if the task should be run again.

        `growth` is the memory, in bytes, that the worker had taken up during its last activity.

        Raises:
            InternalError: if workers keep dying and nobody is to blame.
        """
        signals = {-number: number.name for number in signal.Signals}
        ending, deed = signals.get(exit_code, f"exit status {exit_code}"), None
        if ending in _FAULTS:
            deed = f"crashed the Python process ({ending})."
        elif exit_code >= 0 or status.signalled_itself:
            deed = f"ended the Python process ({ending})."
        elif growth > _RUNAWAY_BYTES:
            deed = "took up so much memory that the Python process was killed."
        if deed and not status.compiling and (activity := status.activity):
            self._suspects[activity.name] += 1
            return activity.blamed_for(deed) if self._suspects[activity.name] > 1 else None
        self._suspects[None] += 1
        if self._suspects[None] > _DEATHS_FORGIVEN:
            raise InternalError(
                f"A worker process died {self._suspects[None]} times over the same work, last with"
                f" {ending}. The machine may be out of memory: try fewer jobs."
            )
        return None


def causes_of(error: BaseException | None) -> list[BaseException]:
    """The error, and all that it was raised from."""
    found: list[BaseException] = []
    while error is not None and error not in found:
        found.append(error)
        error = error.__cause__
    return found


def reraise_unless_users(error: BaseException) -> None:
    """Raises what came out of a user's code but is not its doing: Ctrl-C, or a failure of ours."""
    is_ctrl_c = isinstance(error, KeyboardInterrupt) and not in_worker()  # a worker ignores it
    if is_ctrl_c or isinstance(error, Interrupted):
        raise error
    for cause in causes_of(error):
        if isinstance(cause, InternalError):
            raise cause
