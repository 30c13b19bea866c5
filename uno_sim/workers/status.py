"""Whose code a worker is running, kept in memory that its parent shares.

A strategy that ends its process, or never lets go of the GIL, leaves the worker no chance to say
so. The worker therefore writes down beforehand whose code it is about to run, which costs about a
microsecond, and the parent reads that if the worker dies or falls silent.
"""

import ctypes
import json
import mmap
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

Stage = Literal["load", "prepare", "play"]


@dataclass(frozen=True)
class Activity:
    """A stretch of a user's code."""

    name: str
    stage: Stage
    seconds: float  # how long it may take; in play, for one decision
    is_house_rule: bool = False

    @property
    def subject(self) -> str:
        """Its owner, at the start of a sentence."""
        return f"The house rule {self.name}" if self.is_house_rule else self.name

    @cached_property
    def encoded(self) -> bytes:
        return json.dumps([self.name, self.stage, self.seconds, self.is_house_rule]).encode()


class Status(ctypes.Structure):
    _fields_ = (
        ("heartbeat", ctypes.c_uint64),  # changes whenever the worker shows that it is not stuck
        ("calls", ctypes.c_uint64),  # counts the activities
        ("active", ctypes.c_bool),
        ("compiling", ctypes.c_bool),  # our compiler is at work, even if a user's code asked for it
        ("compiler_ticks", ctypes.c_uint64),  # rises while it is, unless the worker is stuck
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
