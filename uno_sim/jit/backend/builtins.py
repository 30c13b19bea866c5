"""Python's built-ins that Numba lacks, or has without `key`. `idioms` swaps them into users' code.

Each runs through its items with `fold`, which takes a generator expression as well as anything
that can be looped over. A step is `step(state, item, key)`, and returns `(stop, state)`.
"""

from typing import Any

from numba.core import types
from numba.core.imputils import impl_ret_borrowed
from numba.extending import intrinsic, overload, overload_method

from uno_sim.jit.backend.values import AS_WRITTEN
from uno_sim.jit.structs import Code


def known(function: Any) -> Any:
    """Lets compiled code call the function, and pass it around."""
    overload(function, **AS_WRITTEN)(lambda *args, **kwargs: function)
    return function


@overload_method(types.BaseTuple, "call_closure", **AS_WRITTEN)
def _call_closure(closure: Any, first: Any, *others: Any) -> Any:
    """A closure is this method of `(function, captured)`."""
    return lambda closure, first, *others: closure[0]((first, closure[1]), *others)


@intrinsic
def _surely(_: Any, value: Any) -> Any:
    """A value that might have been None, once it is known not to be."""
    sure = value.type if isinstance(value, types.Optional) else value
    return sure(sure), lambda context, builder, _, args: impl_ret_borrowed(
        context, builder, sure, *args
    )


def fold(items: Any, step: Any, state: Any, key: Any) -> Any:
    for item in items:
        stop, state = step(state, item, key)
        if stop:
            break
    return state


@overload(fold, **AS_WRITTEN)
def _fold(items: Any, step: Any, state: Any, key: Any) -> Any:
    if isinstance(items, types.BoundFunction):  # a generator expression, which has the loop in it
        return lambda items, step, state, key: items((step, state, key))
    return fold


@known
def _itself(item: Any) -> Any:
    return item


@known
def _until_true(state: bool, item: Any, key: None) -> Any:
    return bool(item), bool(item)


@known
def _until_false(state: bool, item: Any, key: None) -> Any:
    return not item, bool(item)


@known
def _add(total: Any, item: Any, key: None) -> Any:
    return False, total + item


@known
def _take_first(found: Any, item: Any, key: None) -> Any:
    return True, (item,)


@known
def _keep_highest(best: Any, item: Any, key: Any) -> Any:
    score = key(item)
    if best is None:
        return False, (item, score)
    return False, (item, score) if score > _surely(best)[1] else _surely(best)


@known
def _keep_lowest(best: Any, item: Any, key: Any) -> Any:
    score = key(item)
    if best is None:
        return False, (item, score)
    return False, (item, score) if score < _surely(best)[1] else _surely(best)


@known
def _append(found: Any, item: Any, key: None) -> Any:
    if found is None:  # an empty list would have no type yet
        return False, ([item],)
    _surely(found)[0].append(item)
    return False, _surely(found)


@known
def any_of(items: Any) -> bool:
    return fold(items, _until_true, False, None)


@known
def all_of(items: Any) -> bool:
    return fold(items, _until_false, True, None)


@known
def sum_of(items: Any, start: Any = 0) -> Any:
    return fold(items, _add, start, None)


@known
def _found(found: Any) -> Any:
    if found is None:
        raise ValueError("there is nothing to choose from")
    return _surely(found)[0]


@known
def first_of(items: Any) -> Any:
    return _found(fold(items, _take_first, None, None))


@known
def first_or(items: Any, default: Any) -> Any:
    found = fold(items, _take_first, None, None)
    return default if found is None else _surely(found)[0]


def _extremes(step: Any) -> tuple[Any, Any]:
    def extreme(items: Any, key: Any) -> Any:
        return _found(fold(items, step, None, key))

    def extreme_or(items: Any, key: Any, default: Any) -> Any:
        best = fold(items, step, None, key)
        return default if best is None else _surely(best)[0]

    return known(extreme), known(extreme_or)


# Each without a default, and with one.
EXTREMES = {max: _extremes(_keep_highest), min: _extremes(_keep_lowest)}
NO_KEY = _itself


@known
def list_of(items: Any) -> Any:
    found, listed = fold(items, _append, None, None), []
    if found is not None:
        for item in _surely(found)[0]:
            listed.append(item)
    return listed


@known
def reversed_of(items: Any) -> Any:
    return list_of(items)[::-1]


@known
def sort(items: Any, key: Any, reverse: bool = False) -> None:
    """Stable, as Python's is and Numba's is not. By insertion, since a hand is short."""
    keys = [key(item) for item in items]
    for end in range(1, len(items)):
        item, score, at = items[end], keys[end], end
        while at and (keys[at - 1] < score if reverse else score < keys[at - 1]):
            items[at], keys[at] = items[at - 1], keys[at - 1]
            at -= 1
        items[at], keys[at] = item, score


@known
def sorted_of(items: Any, key: Any, reverse: bool = False) -> Any:
    listed = list_of(items)
    sort(listed, key, reverse)
    return listed


def as_set(codes: Any) -> Any:
    """A list, tuple or set of codes as the handle that holds them all; anything else as it is."""


@overload(as_set, **AS_WRITTEN)
def _as_set(codes: Any) -> Any:
    item = codes.dtype if isinstance(codes, types.List | types.Set | types.UniTuple) else None
    cls: Any = getattr(item, "cls", object)
    if not issubclass(cls, Code) or not (handle := getattr(cls, "widens_to", None)):
        return lambda codes: codes

    def union(codes: Any) -> Any:
        together = handle()
        for code in codes:
            together = together | code
        return together

    return union
