"""Keeps what a user's file does at its top level from harming others in the same process."""

import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from uno_sim.cards import Card, Cards
from uno_sim.errors import InputError
from uno_sim.strategy_api.batch import BatchStrategy
from uno_sim.strategy_api.house_rule import HouseRule
from uno_sim.strategy_api.strategy import Strategy
from uno_sim.strategy_api.view import View

_SHARED_CLASSES = (Strategy, BatchStrategy, HouseRule, View, Card, Cards)

_streams: list[Any] = []  # standard output as it was, for each file that is running now
_streams_lock = threading.Lock()
# After `sys.stdout = TextIOWrapper(sys.stdout.buffer)`, dropping that would close our own stream.
_wrappers: dict[int, Any] = {}


@contextmanager
def printing_aside() -> Iterator[None]:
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
def no_stricter() -> Iterator[None]:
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
