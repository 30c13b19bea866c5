"""Keeps play from changing what all seats and games share: what `prepare` and the class hold.

An instance gets read-only copies of the standard containers, and read-only views of arrays. They
are subclasses that replace only the methods which write, so reading runs no Python. The class
itself is left as it is, since its author may edit it between runs. Code that goes to the class
directly, as `Mine.count += 1` does, is caught by comparing the class before and after play.
"""

import copy
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import Any, NoReturn

import numpy as np

FIX = (
    "To remember something for the length of a game, set it in `__init__`, or declare it with"
    " `memory(...)`. For a cache, use `functools.cache`."
)
ARRAY_FIX = f"An array that `prepare` or the class holds is shared by all seats and games. {FIX}"

_MAPPINGS = (dict, Counter, defaultdict, OrderedDict)
_CONTAINERS = (list, set, deque, bytearray, *_MAPPINGS)
WRITERS = """
    __setitem__ __delitem__ __iadd__ __isub__ __imul__ __iand__ __ior__ __ixor__
    add append appendleft clear difference_update discard extend extendleft insert
    intersection_update move_to_end pop popitem popleft remove reverse rotate setdefault sort
    subtract symmetric_difference_update update
""".split()  # noqa: SIM905


def cannot_change(name: str) -> str:
    return f"{name} cannot change during play, as all seats and games share it. {FIX}"


def _read_only_type(plain: Any) -> Any:
    def refuse(self: Any, *_: Any, **__: Any) -> NoReturn:
        raise TypeError(cannot_change(self._name))

    def default(self: Any, key: Any) -> Any:
        if self.default_factory is None:
            raise KeyError(key)
        return read_only(self.default_factory(), self._name)

    body: dict[str, Any] = {name: refuse for name in WRITERS if hasattr(plain, name)}
    # A copy, however it is made, is an ordinary container again.
    body["__new__"] = lambda _, *arguments, **keywords: plain(*arguments, **keywords)
    body["__reduce_ex__"] = lambda self, _: (copy.copy, (self.copy(),))
    if plain is defaultdict:
        body["__missing__"] = default
    if plain is set:  # a copy may have another order, which could change a seed's games
        body["__iter__"] = lambda self: iter(self._original)
    return type(plain.__name__, (plain,), body)


_READ_ONLY = {plain: _read_only_type(plain) for plain in _CONTAINERS}
_HOLDERS = frozenset((*_CONTAINERS, *_READ_ONLY.values()))


def is_container(value: Any) -> bool:
    """Whether it is an array or a standard container that can be changed, or a read-only one."""
    return type(value) in _HOLDERS or isinstance(value, np.ndarray)


def read_only(value: Any, name: str, within: tuple[int, ...] = ()) -> Any:
    """The value with every container in it read-only. Other objects are left alone."""
    kind: Any = type(value)
    if isinstance(value, np.ndarray):
        view = value.view()
        view.flags.writeable = False
        return view
    if not (kind in _READ_ONLY or kind is tuple or hasattr(kind, "_make")) or id(value) in within:
        return value
    items = value.values() if kind in _MAPPINGS else value
    if kind is not set and _may_nest(items):
        items = [read_only(item, name, (*within, id(value))) for item in items]
    if isinstance(value, tuple):
        return value if items is value else getattr(kind, "_make", tuple)(items)
    made = kind.__new__(_READ_ONLY[kind])
    if kind is OrderedDict:
        for key, item in zip(value, items, strict=True):
            OrderedDict.__setitem__(made, key, item)
    elif kind in _MAPPINGS:
        dict.update(made, zip(value, items, strict=True))
    elif kind is deque:
        deque.__init__(made, items, value.maxlen)
    else:
        kind.__init__(made, items)
    if kind is defaultdict:
        made.default_factory = value.default_factory
    made._name, made._original = name, value
    return made


class SharedProperty(cached_property):
    """What a `cached_property` becomes where one instance plays every seat and game."""

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        value = super().__get__(instance, owner)
        own = getattr(instance, "__dict__", {})
        if "_shared_by_seats" in own and not instance._is_copied_for_each_game():
            value = read_only(value, f"{type(instance).__name__}.{self.attrname}")
            own[self.attrname] = value
        return value


def _may_nest(items: Iterable[Any]) -> bool:
    """Asked of all the items at once, so that a large flat table costs little."""
    return any(issubclass(kind, (*_CONTAINERS, tuple, np.ndarray)) for kind in {*map(type, items)})


def contents(value: Any, within: tuple[int, ...] = ()) -> Iterator[Any]:
    """All that a value holds, in a flat form that is equal later only if nothing has changed."""
    if isinstance(value, np.ndarray):
        yield value.dtype, value.shape, value.tobytes()
    elif isinstance(value, set):
        yield frozenset(value)
    elif (is_container(value) or isinstance(value, tuple)) and id(value) not in within:
        yield len(value)
        for item in chain.from_iterable(value.items()) if isinstance(value, dict) else value:
            yield from contents(item, (*within, id(value)))
    elif value is None or isinstance(value, int | float | str | bytes | np.generic):
        yield repr(value)
    else:
        yield id(value)
