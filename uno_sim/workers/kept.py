"""Keeps users' classes and instances for the length of one run, in each process that plays it.

No hash sees all that a strategy depends on, so nothing of one run may serve the next. Each time
that a strategy is found it gets a new `Kept`, which holds its class and its instances. A `Kept`
travels as its token alone, so all the tasks of a run meet the same one in a worker.
"""

import threading
import uuid
from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from uno_sim.cards.deck import playing
from uno_sim.workers.blame import in_worker

Value = TypeVar("Value")

_MOST = 2000  # twice the entrants that a tournament can have
_lock = threading.RLock()
_by_token: "WeakValueDictionary[str, Kept]" = WeakValueDictionary()
_between_tasks: dict[str, "Kept"] = {}  # a worker has nothing else that would keep them alive


class Kept:
    def __init__(self, token: str | None = None) -> None:
        self.token = token or uuid.uuid4().hex
        self._made: dict[Hashable, Any] = {}
        _by_token[self.token] = self

    def get(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """What `make` gave the first time."""
        if (value := self._made.get(key)) is None:
            value = make()
            _add(self._made, key, value)
        return value

    def clear(self) -> None:
        self._made.clear()

    def __reduce__(self) -> tuple[Any, ...]:
        if in_worker():  # it has loaded a file for its parent, and will be asked to play it
            _add(_between_tasks, self.token, self)
        return _arrived, (self.token,)


BUILT_IN = Kept("built in")  # what no user can edit lasts as long as the process
IN_PLAY = Kept("in play")  # the classes that strategies hand to positions as they decide


def for_a_new_run() -> Kept:
    if playing.deck is None:
        IN_PLAY.clear()
    return Kept()


def forget(tokens: Iterable[str]) -> None:
    """Lets go of all that a run has kept in this process."""
    IN_PLAY.clear()
    for token in tokens:
        if (kept := _by_token.get(token)) and kept is not BUILT_IN:
            kept.clear()
            _between_tasks.pop(token, None)


def _arrived(token: str) -> Kept:
    with _lock:
        if (kept := _by_token.get(token)) is None:
            IN_PLAY.clear()
            _add(_between_tasks, token, kept := Kept(token))
        return kept


def _add(table: dict[Any, Any], key: Hashable, value: Any) -> None:
    with _lock:
        table[key] = value
        if len(table) > _MOST:
            del table[next(iter(table))]
