"""Dicts and sets that never change, as compiled code reads them.

Each has a Numba type of its own, which holds the keys and values, so at run time it is nothing.
A lookup searches the keys, and takes the value from a constant row.
"""

import operator
from numbers import Integral, Real
from typing import Any

import numba
import numpy as np
from numba.core import errors, types
from numba.core.imputils import lower_constant
from numba.extending import (
    intrinsic,
    lower_builtin,
    models,
    overload,
    overload_method,
    register_model,
    typeof_impl,
)

from uno_sim.jit.backend.builtins import known
from uno_sim.jit.backend.values import AS_WRITTEN

_LONGEST_TUPLE = 1000  # that Numba takes


class ConstDict:
    def __init__(self, items: dict[Any, Any]) -> None:
        self.items = items


class _DictType(types.IterableType, types.Dummy):
    def __init__(self, constant: ConstDict) -> None:
        self.items = constant.items
        super().__init__(f"constant dict {id(constant):x}")
        self.constant = constant  # so that no other takes its id

    @property
    def keys(self) -> Any:
        return _row(list(self.items), "keys")

    @property
    def values(self) -> Any:
        return _row(list(self.items.values()), "values")

    @property
    def iterator_type(self) -> Any:
        return numba.typeof(self.keys).iterator_type


register_model(_DictType)(models.OpaqueModel)
typeof_impl.register(ConstDict)(lambda constant, _: _DictType(constant))
lower_constant(_DictType)(lambda context, *_: context.get_dummy_value())


def _is_number(value: Any) -> bool:
    """A card whose number depends on the deck is none, and so it does not hash as its number."""
    return _is_whole(value) if isinstance(value, Integral) else isinstance(value, Real)


def _is_whole(value: Any) -> bool:
    return isinstance(value, Integral) and hash(value) == hash(int(value))


def _row(items: list[Any], what: str) -> Any:
    """Something that compiled code can index and loop over."""
    alike = len({numba.typeof(item) for item in items}) == 1
    plain = {type(item) for item in items} <= {int, float}
    if alike and not plain and len(items) <= _LONGEST_TUPLE:
        return tuple(items)
    if all(map(_is_number, items)):
        whole = all(isinstance(item, Integral) for item in items)
        return np.array(items, np.int64 if whole else np.float64)
    raise errors.TypingError(
        f"the {what} of a constant dict must be all numbers, or up to {_LONGEST_TUPLE} of one type"
    )


def _finder(table: _DictType, key: Any) -> Any:
    """A function from a key to its place in the dict, or to -1."""
    if getattr(getattr(key, "cls", None), "widens_to", None):  # a card
        for each in table.items:
            if isinstance(each, int) and type(each) not in (int, bool, key.cls):
                what = type(each).__name__.lower()
                raise errors.TypingError(f"a card is looked up, but the keys are each a {what}")
    if isinstance(key, types.Integer) and {type(each) for each in table.items} == {str}:
        raise errors.TypingError("a number is looked up, but the keys are each text")
    if (rows := _as_numbers(list(table.items), key)) is not None:
        return _bisection(rows, isinstance(key, types.BaseTuple))
    keys = table.keys

    def scan(key: Any) -> int:
        for index in range(len(keys)):
            if keys[index] == key:
                return index
        return -1

    return known(scan)


def _as_numbers(keys: list[Any], key: Any) -> Any:
    """A row for each key, if all are whole numbers, or tuples of them, as the one sought is."""
    parts = list(key) if isinstance(key, types.BaseTuple) else [key]
    rows = [each if isinstance(each, tuple) else (each,) for each in keys]
    fits = all(isinstance(part, types.Integer | types.Boolean) for part in parts)
    fits &= all(isinstance(each, tuple) == isinstance(key, types.BaseTuple) for each in keys)
    fits &= all(len(row) == len(parts) and all(map(_is_whole, row)) for row in rows)
    return np.array(rows, np.int64).reshape(-1, len(parts)) if fits else None


@intrinsic
def _plain_numbers(_: Any, parts: Any) -> Any:
    plain = types.UniTuple(types.int64, len(parts))
    return plain(parts), lambda context, builder, _, args: context.cast(
        builder, *args, parts, plain
    )


def _bisection(rows: Any, of_tuples: bool) -> Any:
    order = np.lexsort(rows.T[::-1])
    ordered = np.ascontiguousarray(rows[order])
    as_tuple = known((lambda key: key) if of_tuples else (lambda key: (key,)))

    def bisect(key: Any) -> int:
        low, high, parts = 0, len(order), _plain_numbers(as_tuple(key))
        while low < high:
            middle, sign = (low + high) // 2, 0
            for column, part in enumerate(parts):
                if sign == 0 and part != ordered[middle, column]:
                    sign = 1 if part > ordered[middle, column] else -1
            if sign == 0:
                return order[middle]
            low, high = (middle + 1, high) if sign > 0 else (low, middle)
        return -1

    return known(bisect)


@overload(operator.getitem, prefer_literal=True, **AS_WRITTEN)
def _getitem(table: Any, key: Any) -> Any:
    if not isinstance(table, _DictType):
        return None
    if isinstance(key, types.Literal) and key.literal_value in table.items:
        value = table.items[key.literal_value]  # so these may differ in type
        return lambda table, key: value
    find, values = _finder(table, key), table.values

    def getitem(table: Any, key: Any) -> Any:
        index = find(key)
        if index < 0:
            raise KeyError
        return values[index]

    return getitem


@overload_method(_DictType, "get", **AS_WRITTEN)
def _get(table: Any, key: Any, default: Any = None) -> Any:
    find, values = _finder(table, key), table.values

    def get(table: Any, key: Any, default: Any = None) -> Any:
        index = find(key)
        return default if index < 0 else values[index]

    return get


@overload(operator.contains, **AS_WRITTEN)
def _contains(table: Any, key: Any) -> Any:
    if not isinstance(table, _DictType):
        return None
    find = _finder(table, key)
    return lambda table, key: find(key) >= 0


@overload(len, **AS_WRITTEN)
def _len(table: Any) -> Any:
    if not isinstance(table, _DictType):
        return None
    size = len(table.items)
    return lambda table: size


@overload_method(_DictType, "keys", **AS_WRITTEN)
def _keys(table: Any) -> Any:
    return lambda table: table


@overload_method(_DictType, "values", **AS_WRITTEN)
def _values(table: Any) -> Any:
    values = table.values
    return lambda table: values


@overload_method(_DictType, "items", **AS_WRITTEN)
def _items(table: Any) -> Any:
    keys, values = table.keys, table.values
    return lambda table: [(keys[index], values[index]) for index in range(len(keys))]


@lower_builtin("getiter", _DictType)
def _start_loop(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    keys = sig.args[0].keys
    row = numba.typeof(keys)
    start = context.get_function("getiter", sig.return_type(row))
    return start(builder, [context.get_constant_generic(builder, row, keys)])
