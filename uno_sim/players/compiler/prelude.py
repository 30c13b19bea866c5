"""Python's built-ins and their methods, as Python that is compiled like a user's own.

Each does what CPython does, down to which of two equal items it gives. None of it is ever run, so a
`raise` is a trap, and a test of a type or of a default is settled while compiling.
"""

# mypy: ignore-errors

import math
import operator
from collections import Counter, defaultdict, deque

import numpy as np

from uno_sim.cards.card import ALL_CARDS, DRAW, Card, Cards
from uno_sim.players.api.view import View
from uno_sim.players.compiler import game
from uno_sim.players.compiler.builder import Primitive
from uno_sim.players.compiler.containers import (
    as_key,
    cut,
    digest,
    dtype_of,
    empty,
    empty_like,
    flat,
    index_of,
    keys_of,
    part_of,
    push,
    refuse,
    require,
    same_key,
    unordered,
    values_of,
    zeros,
)
from uno_sim.players.compiler.game import as_colour, asking, choose, is_draw, set_of, to_card
from uno_sim.players.compiler.kinds import Row, record
from uno_sim.players.compiler.numbers import (
    as_score,
    c_function,
    index,
    is_finite,
    round_to,
    to_float,
    to_int,
    to_whole,
)


class _Missing:
    """The default of an argument that may be None."""


_make = Primitive(lambda t, name, *parts: record(name.kind.value, *parts))
_range = Primitive(lambda t, *parts: record(range, *parts))
_limit_of = Primitive(lambda t, row: t.constant(row.kind.limit))
_is_number = Primitive(lambda t, value, cls: t.flag(value.kind.cls is cls.kind.value))
_of_history = Primitive(lambda t, whole, *ends: game.ask_history(t, "slice", whole, *ends))
_round, _log = to_whole("rint", round), c_function("log")
_any_of, _accept_cards, _accept_number = map(asking, ("any of", "accept cards", "accept number"))
_bar, _allow, _name_of_player = asking("bar"), asking("allow"), game.name_of_player

# Loops.


def range_(start, stop=_Missing, step=1, /):
    if stop is _Missing:
        return _range(0, index(start), 1)
    require(index(step) != 0, "a range has a step of 0")
    return _range(index(start), index(stop), index(step))


def length_of_range(start, stop, step):
    return max(0, -((start - stop) // step))


def range_has(number, start, stop, step):
    is_within = start <= number < stop if step > 0 else stop < number <= start
    return is_within and (number - start) % step == 0


def iter_(items, /):
    return (item for item in items)


def next_(items, default=_Missing, /):
    for item in _generator(items):
        return item
    require(default is not _Missing, "there is no next item")
    return _given(default)


@Primitive
def _generator(t, value):
    if not isinstance(value.kind.cls, tuple) or value.kind.cls[0] != "generator":
        t.trap("`next` needs an iterator")
    return value


@Primitive
def _given(t, value):
    """Keeps the stand-in for no argument out of a result's type."""
    return (
        t.trap("an argument is missing") if getattr(value.kind, "value", 0) is _Missing else value
    )


def enumerate_(iterable, start=0):
    number = index(start) - 1
    return ((number := number + 1, item) for item in iterable)


def zip_(first, second, third=_Missing, /, *, strict=False):
    if third is _Missing:
        return _pairs(iter(first), iter(second), strict)
    return (
        (x, y, z) for (x, y), z in zip_(zip_(first, second, strict=strict), third, strict=strict)
    )


def _pairs(first, second, strict):
    for left in first:
        for right in second:
            yield left, right
            break
        else:
            require(not strict, "`zip` is given rows of two lengths")
            return
    if strict:
        for _ in second:
            raise ValueError


def reversed_(items, /):
    if not _is_sequence(items):
        refuse("`reversed` compiles for a list, a tuple, a range, an array or a history")
    return (items[place] for place in range(len(items) - 1, -1, -1))


@Primitive
def _is_sequence(t, items):
    return t.flag(items.kind.cls in (list, tuple, range, np.ndarray, deque, game.HISTORY))


def map_(function, items, /):
    return (function(item) for item in items)


def filter_(function, items, /):
    return (item for item in items if (item if function is None else function(item)))


def chain(first, second, third=(), /):
    return (item for items in (first, second, third) for item in items)


def combinations(iterable, r):
    row = list(iterable)
    if r != 2:
        refuse("`combinations` compiles only for pairs")
    return ((row[n], other) for n in range(len(row)) for other in row[n + 1 :])


def product(first, second, /):
    lefts, rights = list(first), list(second)
    return ((left, right) for left in lefts for right in rights)


def pairwise(items, /):
    return _neighbours(iter(items))


def _neighbours(items):
    for before in items:
        for item in items:
            yield before, item
            before = item


def any_(items, /):
    for item in unordered(items):  # noqa: SIM110
        if item:
            return True
    return False


def all_(items, /):
    for item in unordered(items):  # noqa: SIM110
        if not item:
            return False
    return True


# From Python 3.12, `sum` keeps track of what its floats lose. From 3.14, it does so for ints too.
_COMPENSATES = sum([1e100, 1.0, -1e100]) == 1.0
_COMPENSATES_INTS = sum([1e100, 1, -1e100]) == 1.0
_OF_INTS, _OF_FLOATS, _OF_ANY = range(3)


def _plain_sum(items, /, start=0):
    for item in items:
        start = start + item
    return start


def _compensated_sum(items, /, start=0):
    total, lost = start, 0.0
    stage = _OF_INTS if _is_number(start, int) else _stage_after_ints(start)
    for item in items:
        if stage == _OF_FLOATS and _is_number(total, float):
            total, lost, stage = _add_to_float(float(total), lost, item)
        else:
            total = total + item
            if stage == _OF_INTS and not (_is_number(item, int) or _is_number(item, bool)):
                stage = _stage_after_ints(total)
    return _settled(total, lost)


def _stage_after_ints(total):
    return _OF_FLOATS if _is_number(total, float) else _OF_ANY


@Primitive
def _add_to_float(t, total, lost, item):
    return t.run(_add_one_kind, total, lost, item)


def _add_one_kind(total, lost, item):
    if _is_number(item, float) or (_COMPENSATES_INTS and isinstance(item, int)):
        item = float(item)
        more = total + item
        lost += (total - more) + item if abs(total) >= abs(item) else (item - more) + total
        return more, lost, _OF_FLOATS
    if isinstance(item, int):
        return total + item, lost, _OF_FLOATS
    return (total + lost if lost else total) + item, 0.0, _OF_ANY


@Primitive
def _settled(t, total, lost):
    if total.kind.cls is not float:
        return total
    return t.either(t.truth(lost), lambda: t.run(operator.add, total, lost), lambda: total)


sum_ = _compensated_sum if _COMPENSATES else _plain_sum


def max_(*given, key=None, default=_Missing):
    return _extreme(operator.gt, given, key, default)


def min_(*given, key=None, default=_Missing):
    return _extreme(operator.lt, given, key, default)


def of_several(extreme, items):
    """`max(*items)`, which with one item would look inside it."""
    row = list(items)
    require(len(row) > 1, "`*` gives fewer than two arguments")
    return extreme(row)


def _extreme(is_better, given, key, default):
    if len(given) == 2 and key is None and default is _Missing:
        return given[1] if is_better(given[1], given[0]) else given[0]
    require(len(given) == 1 or default is _Missing, "`default` goes with one argument")
    items, is_first = given[0] if len(given) == 1 else given, True
    for item in unordered(items) if key is None else items:
        score = item if key is None else key(item)
        if is_first or is_better(score, best_score):  # noqa: F821
            best, best_score, is_first = item, score, False  # noqa: F841
    return _given(default) if is_first else best


def sorted_(items, /, *, key=None, reverse=False):
    row = list(unordered(items) if key is None else items)
    _sort(row, row if key is None else [key(item) for item in row], key is not None, reverse)
    return row


def _sort(row, keys, has_keys, reverse):
    """Stable. By insertion, since a hand is short."""
    reverse = index(reverse)
    for end in range(1, len(row)):
        item, key, place = row[end], keys[end], end
        if isinstance(key, set | frozenset):
            refuse("sets have no full order to be sorted by")
        while place and (keys[place - 1] < key if reverse else key < keys[place - 1]):
            row[place] = row[place - 1]
            if has_keys:
                keys[place] = keys[place - 1]
            place -= 1
        row[place], keys[place] = item, key


# Numbers.


def bool_(value=False, /):
    return True if value else False  # noqa: SIM210


def int_(value=0, /):
    return to_int(value)


def float_(value=0.0, /):
    return to_float(value)


def round_(number, ndigits=None):
    return _round(number) if ndigits is None else round_to(number, index(ndigits))


def divmod_(left, right, /):
    return left // right, left % right


def log(number, base=_Missing, /):
    return _log(number) if base is _Missing else _log(number) / _log(base)


def fabs(number, /):
    return abs(as_score(number))


def is_infinite(number, /):
    return not is_finite(number)


def is_nan(number, /):
    return as_score(number) != as_score(number)


def prod(items, /, *, start=1):
    for item in items:
        start = start * item
    return start


def comb(count, chosen, /):
    count, chosen, ways = index(count), index(chosen), 1
    require(count >= 0 and chosen >= 0, "`comb` is given a negative number")
    for step in range(min(chosen, count - chosen)):
        ways = ways * (count - step) // (step + 1)
    return ways if chosen <= count else 0


def mean(data):
    total = count = 0
    for item in data:
        if not _is_number(item, int):
            refuse("`statistics.mean` compiles only for whole numbers. Write `sum(x) / len(x)`")
        total, count = total + item, count + 1
    return total / count if total % count else total // count


def gcd(left, right, /):
    left, right = abs(index(left)), abs(index(right))
    while right:
        left, right = right, left % right
    return left


def factorial(number, /):
    require(index(number) >= 0, "`factorial` is given a negative number")
    return prod(range(2, number + 1))


def attrgetter(name, /):
    return lambda owner: getattr(owner, name)


def itemgetter(place, /):
    return lambda items: items[place]


# Lists, tuples and deques.


def list_(items=(), /):
    return [item for item in items]  # noqa: C416


def _filled(row, items):
    for item in items:
        push(row, item)
    return row


def tuple_(items=(), /):
    return _filled(empty(tuple), items)


def deque_(iterable=(), maxlen=None):
    row = empty(deque, maxlen)
    Deque.extend(row, iterable)
    return row


def exactly(items, count):
    row = list(items)
    require(len(row) == count, "there are too many values to unpack, or too few")
    return row


def around(items, before, after):
    """For `first, *middle, last = items`: all the items, and a list of those in the middle."""
    row = list(items)
    require(len(row) >= before + after, "there are too few values to unpack")
    return row, row[before : len(row) - after]


def joined(left, right):
    return _filled(_filled(empty_like(left), left), right)


def repeated(row, times):
    made = empty_like(row)
    for _ in range(times):
        _filled(made, row)
    return made


def has_item(items, wanted):
    for item in items:  # noqa: SIM110
        if item == wanted:
            return True
    return False


def compare_rows(compare, left, right):
    for place in range(min(len(left), len(right))):
        if not left[place] == right[place]:  # noqa: SIM201
            if compare is operator.eq or compare is operator.ne:
                return compare is operator.ne
            return compare(left[place], right[place])
    return compare(len(left), len(right))


def _places(length, start, stop, step):
    step = 1 if step is None else index(step)
    low, high = (0, length) if step > 0 else (-1, length - 1)
    first, last = (low, high) if step > 0 else (high, low)
    return _within(start, first, low, high, length), _within(stop, last, low, high, length), step


def _within(place, default, low, high, length):
    if place is None:
        return default
    place = index(place)
    return max(place + length, low) if place < 0 else min(place, high)


def slice_of(row, start, stop, step):
    made = empty_like(row)
    for place in range(*_places(len(row), start, stop, step)):
        push(made, row[place])
    return made


class Tuple:
    def count(row, wanted, /):
        found = 0
        for item in row:
            if item == wanted:
                found += 1
        return found

    def index(row, wanted, /):
        for place in range(len(row)):
            if row[place] == wanted:
                return place
        raise ValueError


class List(Tuple):
    append = push

    def extend(row, items, /):
        _filled(row, _steady(items))

    def insert(row, place, item, /):
        place = _within(index(place), 0, 0, len(row), len(row))
        push(row, item)
        for later in range(len(row) - 1, place, -1):
            row[later] = row[later - 1]
        row[place] = item

    def pop(row, place=-1, /):
        item, place = row[place], index(place)
        for later in range(place + len(row) if place < 0 else place, len(row) - 1):
            row[later] = row[later + 1]
        cut(row, len(row) - 1)
        return item

    def remove(row, item, /):
        List.pop(row, Tuple.index(row, item))

    def clear(row, /):
        cut(row, 0)

    def copy(row, /):
        return _filled(empty_like(row), row)

    def reverse(row, /):
        for place in range(len(row) // 2):
            row[place], row[-1 - place] = row[-1 - place], row[place]

    def sort(row, /, *, key=None, reverse=False):
        items = list(row)
        cut(row, 0)  # as the key would find it
        items = sorted(items, key=key, reverse=reverse)
        require(not row, "a list changes while it is sorted")
        _filled(row, items)


@Primitive
def _steady(t, items):
    """A list may be extended by itself."""
    return t.run(list_, items) if isinstance(items.kind, Row) else items


class Deque(Tuple):
    remove, clear, copy = List.remove, List.clear, List.copy

    def append(row, item, /):
        push(row, item)
        if _limit_of(row) is not None and len(row) > _limit_of(row):
            List.pop(row, 0)

    def appendleft(row, item, /):
        List.insert(row, 0, item)
        if _limit_of(row) is not None and len(row) > _limit_of(row):
            List.pop(row)

    def extend(row, items, /):
        for item in _steady(items):
            Deque.append(row, item)

    def pop(row, /):
        return List.pop(row)

    def popleft(row, /):
        return List.pop(row, 0)


# Dicts and sets.


def _find(keyed, key):
    """The key's place, or -1."""
    as_key(keyed, key)
    keys, sorted_keys = keys_of(keyed), index_of(keyed)
    if sorted_keys is None:
        for place in range(len(keys)):
            if same_key(keys[place], key):
                return place
        return -1
    low, high, wanted = 0, len(keys), digest(key)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if sorted_keys[middle, 0] < wanted else (low, middle)
    while low < len(keys) and sorted_keys[low, 0] == wanted:
        if same_key(keys[sorted_keys[low, 1]], key):
            return int(sorted_keys[low, 1])
        low += 1
    return -1


def has_key(keyed, key):
    return _find(keyed, key) >= 0


def get(table, key):
    place = _find(table, key)
    require(place >= 0, "a dict lacks a key")
    return values_of(table)[place]


def count_of(counts, key):
    return Dict.get(counts, key, 0)


def get_or_make(table, key, factory):
    place = _find(table, key)
    if place >= 0:
        return values_of(table)[place]
    value = factory()
    put(table, key, value)
    return value


def put(table, key, value):
    place = _find(table, key)
    if place >= 0:
        values_of(table)[place] = value
    else:
        push(keys_of(table), key)
        push(values_of(table), value)


def put_all(table, keys, values):
    for place in range(len(keys)):
        put(table, keys[place], values[place])


def dict_(items=(), /):
    table = empty(dict)
    Dict.update(table, items)
    return table


def defaultdict_(factory=None, items=(), /):
    table = empty(defaultdict, factory)
    Dict.update(table, items)
    return table


def counter(items=(), /):
    counts = empty(Counter)
    Counts.update(counts, items)
    return counts


def from_keys(keys, value=None, /):
    return {key: value for key in keys}  # noqa: C420


@Primitive
def _pairs_in(t, items):
    return record("items", items) if items.kind.cls in (dict, Counter, defaultdict) else items


class Dict:
    def keys(table, /):
        return _make("keys", table)

    def values(table, /):
        return _make("values", table)

    def items(table, /):
        return _make("items", table)

    def get(table, key, default=None, /):
        place = _find(table, key)
        return default if place < 0 else values_of(table)[place]

    def setdefault(table, key, default=None, /):
        if key not in table:
            put(table, key, default)
        return get(table, key)

    def pop(table, key, default=_Missing, /):
        place = _find(table, key)
        if place < 0:
            return _given(default)
        List.pop(keys_of(table), place)
        return List.pop(values_of(table), place)

    def update(table, items, /):
        for key, value in _pairs_in(items):
            put(table, key, value)

    def clear(table, /):
        cut(keys_of(table), 0)
        cut(values_of(table), 0)

    def copy(table, /):
        made = empty_like(table)
        Dict.update(made, table)
        return made


class Counts(Dict):
    def update(counts, items, /):
        if not isinstance(items, dict):
            for item in items:
                put(counts, item, count_of(counts, item) + 1)
        elif counts:
            for key, count in Dict.items(items):
                put(counts, key, count + count_of(counts, key))
        else:
            Dict.update(counts, items)

    def subtract(counts, items, /):
        if isinstance(items, dict):
            for key, count in Dict.items(items):
                put(counts, key, count_of(counts, key) - count)
        else:
            for item in items:
                put(counts, item, count_of(counts, item) - 1)

    def total(counts, /):
        return sum(values_of(counts))

    def most_common(counts, n=None):
        ranked = sorted(Dict.items(counts), key=lambda pair: pair[1], reverse=True)
        return ranked if n is None else ranked[: max(index(n), 0)]


def set_(items=(), /):
    made = empty(set)
    Set.update(made, items)
    return made


def frozenset_(items=(), /):
    made = empty(frozenset)
    Set.update(made, items)
    return made


def in_hash_order(keys):
    """A set has at least 8 places, and each number below 8 lies in its own."""
    for key in keys:
        require(0 <= key < 8, "it depends on the order of a set. Use `sorted` or a list")
    return _while_steady(sorted(keys), keys)


def _while_steady(ordered, keys):
    for key in ordered:
        yield key
        require(len(keys) == len(ordered), "a set changes while it is looped over")


def _is_within(left, right):
    return all_([key in right for key in keys_of(left)])


def compare_sets(compare, left, right):
    if compare is operator.ne:
        return not (len(left) == len(right) and _is_within(left, right))
    if compare is operator.gt or compare is operator.ge:
        return compare(len(left), len(right)) and _is_within(right, left)
    return compare(len(left), len(right)) and _is_within(left, right)


class FrozenSet:
    def copy(members, /):
        made = empty_like(members)
        Set.update(made, members)
        return made

    def union(members, others, /):
        made = FrozenSet.copy(members)
        Set.update(made, others)
        return made

    def intersection(members, others, /):
        if isinstance(others, set | frozenset):
            return _intersection(members, others)
        made = empty_like(members)
        Set.update(made, [key for key in others if key in members])
        return made

    def issubset(members, others, /):
        return _is_within(members, set(others))

    def isdisjoint(members, others, /):
        return not any_([key in members for key in unordered(others)])

    def difference(members, others, /):
        made = FrozenSet.copy(members)
        Set.difference_update(made, others)
        return made


def _intersection(left, right):
    made, is_left_smaller = empty_like(left), len(right) > len(left)
    for key in keys_of(left) if is_left_smaller else keys_of(right):
        if key in (right if is_left_smaller else left):
            Set.add(made, key)
    return made


class Set(FrozenSet):
    def add(members, key, /):
        if _find(members, key) < 0:
            push(keys_of(members), key)

    def update(members, keys, /):
        for key in unordered(keys):
            Set.add(members, key)

    def discard(members, key, /):
        place = _find(members, key)
        if place >= 0:
            List.pop(keys_of(members), place)

    def remove(members, key, /):
        require(key in members, "a set lacks an item")
        Set.discard(members, key)

    def difference_update(members, keys, /):
        for key in list(unordered(keys)):
            Set.discard(members, key)

    def clear(members, /):
        cut(keys_of(members), 0)


OF_SETS = {operator.or_: Set.union, operator.sub: Set.difference, operator.and_: _intersection}

# NumPy's arrays.


def zeros_(shape, dtype=float):
    return zeros(shape, dtype)


def ones(shape, dtype=float):
    return full(shape, 1, dtype)


def full(shape, fill_value, dtype=None):
    made = zeros(shape, dtype_of(array([fill_value])) if dtype is None else dtype)
    Array.fill(made, fill_value)
    return made


def array(items, dtype=None):
    if not isinstance(items, list | tuple | range | np.ndarray):
        refuse("`np.array` compiles only for a flat list of numbers")
    row = list(items)
    require(row or dtype is not None, "an array is made of nothing")
    made = zeros(len(row), dtype_of(row) if dtype is None else dtype)
    if dtype is None and dtype_of(made) is np.float64:
        require(any_([isinstance(item, float) for item in row]), "an array's dtype varies")
    for place in range(len(row)):
        made[place] = row[place]
    return made


def _as_array(items):
    return flat(items if isinstance(items, np.ndarray) else array(items))


def _element(operand, place):
    return operand[place] if isinstance(operand, np.ndarray) else operand


def elementwise(operation, left, right):
    length = len(left if isinstance(left, np.ndarray) else right)
    if isinstance(right, np.ndarray):
        require(len(right) == length, "two arrays have different lengths")
    return array([operation(_element(left, n), _element(right, n)) for n in range(length)])


def each_element(operation, items):
    return array([operation(item) for item in items])


def overwrite(target, source):
    require(len(target) == len(source), "two arrays have different lengths")
    if dtype_of(target) is not dtype_of(source):
        refuse("an operation in place that changes an array's dtype does not compile")
    for place in range(len(target)):
        target[place] = source[place]


def slice_of_array(items, start, stop, step):
    start, stop, step = _places(len(items), start, stop, step)
    require(step == 1, "a slice of an array has a step")
    return part_of(items, start, max(stop - start, 0))


def sqrt(numbers, /):
    if isinstance(numbers, np.ndarray):
        return each_element(sqrt, numbers)
    if not (isinstance(numbers, float | np.int64) or _is_number(numbers, int)):
        refuse("`np.sqrt` compiles only for 64-bit numbers")
    return full(1, math.sqrt(numbers))[0]


def absolute(numbers, /):
    return abs(numbers if isinstance(numbers, np.ndarray) else full(1, numbers)[0])


def _sum_in_pairs(items):
    """NumPy adds floats in eight columns."""
    require(len(items) <= 128, "NumPy adds up so many floats in an order of its own")
    total, whole = zeros(1, dtype_of(items))[0], len(items) - len(items) % 8
    if whole:
        sums = Array.copy(items[:8])
        for place in range(8, whole):
            sums[place % 8] += items[place]
        low = (sums[0] + sums[1]) + (sums[2] + sums[3])
        total = total + (low + ((sums[4] + sums[5]) + (sums[6] + sums[7])))
    for item in items[whole:]:
        total = total + item
    return total


class Array:
    def fill(items, value, /):
        items = flat(items)
        for place in range(len(items)):
            items[place] = value

    def copy(items, /):
        made = zeros(items.shape, dtype_of(items))
        overwrite(flat(made), flat(items))
        return made

    def sum(items, /):
        items = _as_array(items)
        if issubclass(dtype_of(items), np.floating):
            return _sum_in_pairs(items)
        if issubclass(dtype_of(items), np.unsignedinteger):
            refuse("the sum of unsigned numbers does not compile")
        return _plain_sum(items, zeros(1, np.int64)[0])

    def mean(items, /):
        items = _as_array(items)
        if dtype_of(items) is np.float32:
            refuse("the mean of 32-bit floats does not compile")
        return _sum_in_pairs(array(items, float)) / len(items)

    def max(items, /):
        return _as_array(items)[Array.argmax(items)]

    def min(items, /):
        return _as_array(items)[Array.argmin(items)]

    def argmax(items, /):
        items = _as_array(items)
        return full(1, max(range(len(items)), key=lambda place: items[place]), np.int64)[0]

    def argmin(items, /):
        items = _as_array(items)
        return full(1, min(range(len(items)), key=lambda place: items[place]), np.int64)[0]


# Cards, the view and answers.


@Primitive
def as_cards(t, given):
    is_one = given.kind.cls in (Card, Cards, str, type(None)) or hasattr(given.kind, "is_float")
    return set_of.write(t, given) if is_one else t.run(_union_of, given)


def _union_of(cards):
    together = _no_cards()
    for card in unordered(cards):
        require(isinstance(card, Card | str), "something else is used as a card")
        together |= to_card(card)
    return together


_no_cards = Primitive(lambda t: game.NO_SET)


def cards_(cards=_Missing):
    if cards is _Missing:
        return _no_cards()
    if isinstance(cards, int) and not isinstance(cards, Card):
        refuse("`Cards` of a number does not compile")
    return as_cards(cards)


def _keep_best(highest, chosen, score, cards):
    kept = choose(score > highest, _no_cards(), chosen) | choose(
        score >= highest, cards, _no_cards()
    )
    return choose(score > highest, score, highest), kept


class SetOfCards:
    of_colour, of_rank = game.of_colour, game.of_rank

    def of_color(cards, color):
        return cards.of_colour(color)

    def best(cards, key):
        highest, chosen, is_first = -math.inf, _no_cards(), True
        for card in cards:
            score = key(card)
            if not isinstance(score, tuple):
                highest, chosen = _keep_best(highest, chosen, as_score(score), set_of(card))
            elif is_first or score > best_score:  # noqa: F821
                best_score, chosen, is_first = score, set_of(card), False
            elif score == best_score:
                chosen |= card
        require(is_first or highest == -math.inf, "some keys are tuples and some are not")
        return chosen


def best_scored(strategy, view, cards):
    cards = as_cards(cards)
    if len(cards) < 2:
        return cards
    highest, chosen = -math.inf, _no_cards()
    for card in cards:
        score = as_score(strategy.score(view, card))
        highest, chosen = _keep_best(highest, chosen, score, set_of(card))
    return chosen


def keep_best(highest, chosen, score, bits):
    score = as_score(score)
    kept = choose(score > highest, 0, chosen) | choose(score >= highest, bits, 0)
    return choose(score > highest, score, highest), kept


def any_of(view, bits):
    return _any_of(bits)


def by_seat(view, figure):
    row = empty(tuple)
    for seat in range(view.seats):
        push(row, figure[seat])
    return row


def slice_of_history(history, start, stop, step):
    start, stop, step = _places(len(history), start, stop, step)
    require(step == 1, "a slice of a view takes no step")
    return _of_history(history, start, max(start, stop))


def card_in_question(view):
    return next(iter(view.playable))


def yes_or_no(view, yes):
    return view.playable if not is_draw(yes) and yes else set_of(DRAW)


def extend_set(strategy, view):
    return as_cards(strategy.extend_set(view)) or set_of(DRAW)


def only(number):
    require(0 <= number < 16, "the choice is out of range")
    return 1 << number


class OfView:
    """What gives a container, and what `players.api` asks of a view in private."""

    def backs(view, seat):
        row = empty(tuple)
        for card in view._back_kinds(seat):
            for _ in range(view._count_backs(seat, card)):
                push(row, card)
        return row

    def give(table, seat, other, card=None):
        table._give(seat, other, ALL_CARDS if card is None else card)

    def is_player(table, seat, name):
        return table._is_player(seat, _name_of_player(name))

    def _bits_of(view, cards):
        return as_cards(cards)

    def _colour(view, colour):
        return as_colour(colour)

    def _colour_chosen(view, colour):
        return index(as_colour(colour))

    def _seat_chosen(view, seat):
        return index(seat)


def answer(answerer, strategy, view):
    choices = answerer(strategy, view)
    return _accept_cards(choices) if isinstance(choices, Cards) else _accept_number(choices)


def bar_cards(rule, table):
    _bar(table.playable - _approved(rule.allows, table, table.playable))


def allow_cards(rule, table):
    _allow(_approved(rule.also_playable, table, table._offered))


def _approved(method, table, cards):
    approved = _no_cards()
    for card in cards:
        answer = method(table, card)
        require(answer is not None and not isinstance(answer, str), "it is not True or False")
        approved |= choose(bool(answer), set_of(card), _no_cards())
    return approved


_METHODS = {
    **{tuple: Tuple, list: List, deque: Deque, set: Set, frozenset: FrozenSet},
    **{dict: Dict, defaultdict: Dict, Counter: Counts},
    **{np.ndarray: Array, Cards: SetOfCards, View: OfView},
}


def method_of(cls, name):
    owner = _METHODS.get(cls)
    return owner and not name.startswith("__") and getattr(owner, name, None)
