"""Keeps what one user's code does to its process from everybody else's code there."""

import os
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np

from uno_sim.cards.card import Card, Cards
from uno_sim.errors import InputError
from uno_sim.log import warn
from uno_sim.players.api.batch import BatchStrategy
from uno_sim.players.api.house_rule import HouseRule
from uno_sim.players.api.strategy import Strategy
from uno_sim.players.api.view import View
from uno_sim.workers.blame import in_worker

_SHARED_CLASSES = (Strategy, BatchStrategy, HouseRule, View, Card, Cards)

_streams: list[Any] = []  # standard output as it was, for each file that is running now
_streams_lock = threading.Lock()
# After `sys.stdout = TextIOWrapper(sys.stdout.buffer)`, dropping that would close our own stream.
_wrappers: dict[int, Any] = {}
_chosen: WeakKeyDictionary[type, str] = WeakKeyDictionary()  # the folder that each has moved to


class OwnDirectory:
    """A block in which the code of `owner` runs. While a file loads, `owner` is set afterwards.

    A file may move to its own folder, to read its data by a relative path. It then gets that folder
    in each such block, and the process gets its own back. With a `name`, it warns the first time.
    """

    def __init__(self, owner: type | None, name: str = "") -> None:
        self.owner, self._name = owner, name
        self._home: str | None = None

    def __enter__(self) -> Self:
        self._home = _current()
        if self.owner and self.owner in _chosen and self._home:
            with suppress(OSError):
                os.chdir(_chosen[self.owner])
        return self

    def __exit__(self, *_: object) -> None:
        home, self._home = self._home, None
        if home is None or (now := _current()) == home:
            return
        with suppress(OSError):
            os.chdir(home)
        if self._name and self.owner not in _chosen:
            warn(
                f"{self._name} changes the current folder. That holds only while its own"
                " code runs. To read a file, declare it in `data_files`."
            )
        if self.owner and now:
            _chosen[self.owner] = now


def _current() -> str | None:
    try:
        return os.getcwd()  # noqa: PTH109 (a Path costs several times as much, at every call)
    except OSError:  # it has been deleted
        return None


@contextmanager
def running_a_file() -> Iterator[None]:
    """A worker goes on to run other people's code. The user's own process is theirs to set up."""
    with _printing_aside(), _no_stricter() if in_worker() else nullcontext():
        yield


@contextmanager
def _printing_aside() -> Iterator[None]:
    """Standard output is for results. Unlike `redirect_stdout`, threads may leave in any order."""
    with _streams_lock:
        _streams.append(sys.stdout)
        sys.stdout = ours = sys.stderr
    try:
        yield
    finally:
        with _streams_lock:
            left = (sys.stdout, sys.stderr)
            _wrappers.update({id(each): each for each in left if each is not ours})
            sys.stdout = _streams.pop()


@contextmanager
def _no_stricter() -> Iterator[None]:
    """Undoes the settings by which other people's sound code would raise an error."""
    depth, filters = sys.getrecursionlimit(), list(warnings.filters)
    arithmetic: Any = np.geterr()
    try:
        yield
    finally:
        sys.setrecursionlimit(max(depth, sys.getrecursionlimit()))
        np.seterr(**{name: arithmetic[name] for name, now in np.geterr().items() if now == "raise"})
        kept = [each for each in warnings.filters if each[0] != "error" or each in filters]
        warnings.filters[:] = kept  # type: ignore[index]


@contextmanager
def classes_unchanged(file: str) -> Iterator[None]:
    """Undoes and refuses an assignment such as `Strategy.compiled = True`, which is everyone's."""
    before = [(cls, name, each) for cls in _SHARED_CLASSES for name, each in vars(cls).items()]
    try:
        yield
    finally:
        changed = [entry for entry in before if vars(entry[0]).get(entry[1]) is not entry[2]]
        for cls, name, member in changed:
            setattr(cls, name, member)
    for cls, name, _ in changed:
        raise InputError(
            f"{file} changes {cls.__name__}.{name}, which everybody shares."
            " Define it in a class of your own."
        )
