"""The few operations on lists, dicts, sets and arrays that `prelude` builds the others from.

A list is four words: its length, its room, where its items are, and how often it has lost one. An
item is a value of its site's type. Nothing is ever freed: the scratch space starts afresh in each
call, and the memory in each game.
"""

import math
import operator
from collections import defaultdict, deque
from typing import Any

import numpy as np

from uno_sim.cards.card import Card
from uno_sim.players.compiler import numbers
from uno_sim.players.compiler.builder import Condition, Primitive, for_any_kinds
from uno_sim.players.compiler.kinds import (
    BOOL,
    CARD,
    FLOAT,
    INT,
    NONE,
    Array,
    Const,
    Home,
    Keyed,
    Number,
    Record,
    Row,
    Site,
    Value,
    Word,
    is_const,
    of,
    packed,
    parts_of,
    unpacked,
    width_of,
)

Translator = Any  # of `interpreter`, which imports this module
LENGTH, ROOM, ITEMS, LOSSES = range(0, 32, 8)
LIST_SIZE = 32
NO_ROOM = "it needs more room than machine code has"
_FIRST_ROOM = 8
_LONGEST = 2**24  # of an array


def load(t: Translator, home: Home, offset: Word, past: int = 0, stored: str = "i64") -> str:
    address = t.address(t.address(home.value, offset), past)
    return str(t.get(f"load {stored}, ptr {address}, !tbaa !2"))


def store(
    t: Translator, home: Home, offset: Word, past: int, word: Word, stored: str = "i64"
) -> None:
    if home is Home.CONSTANTS:
        t.refuse("it changes what all seats and games share. Keep that in `__init__` or a `memory`")
    t.changes_memory |= home is Home.MEMORY
    t.do(f"store {stored} {word}, ptr {t.address(t.address(home.value, offset), past)}, !tbaa !2")


def _allocate(t: Translator, home: Home, size: Word) -> Word:
    used, limit = t.extent_of(home)
    start = t.read(used)
    end = t.op("add", start, size)
    t.require(t.test("sle", end, limit), NO_ROOM)
    t.write(used, end)
    return str(start)


def _new_list(t: Translator, site: Site) -> Word:
    start = _allocate(t, site.home, LIST_SIZE)
    for field in (LENGTH, ROOM, ITEMS, LOSSES):
        store(t, site.home, start, field, 0)
    return start


def new_row(t: Translator, cls: Any, limit: int | None = None) -> Value:
    site = t.inferred.site(t.here())
    return of(Row(cls, site, limit), _new_list(t, site))


def new_keyed(t: Translator, cls: Any, factory: Const | None = None) -> Value:
    keys, values = (t.inferred.site((t.here(), part)) for part in ("keys", "values"))
    return of(Keyed(cls, keys, values, factory), _new_list(t, keys), _new_list(t, values), 0)


def field_of(t: Translator, row: Value, field: int) -> str:
    return load(t, row.kind.site.home, row.word, field)


def stamp_of(t: Translator, row: Value) -> Word:
    """Changes whenever the list gains or loses an item."""
    losses = t.op("shl", field_of(t, row, LOSSES), 32)
    return str(t.op("add", losses, field_of(t, row, LENGTH)))


def _item_at(t: Translator, row: Value, index: Word) -> Word:
    size = 8 * width_of(row.kind.site.items)
    return str(t.op("add", field_of(t, row, ITEMS), t.op("mul", index, size)))


def read_item(t: Translator, row: Value, index: Word) -> Value:
    site = row.kind.site
    kinds = t.inferred.type_of(site) or t.trap("an index is out of range")
    start = _item_at(t, row, index)
    return unpacked(kinds, [load(t, site.home, start, 8 * n) for n in range(width_of(kinds))])


def write_item(t: Translator, row: Value, index: Word, value: Value) -> None:
    site = row.kind.site
    value = t.widened(value, t.inferred.type_of(site, value.type))
    start = _item_at(t, row, index)
    for place, word in enumerate(packed(value) or [0] * (site.home is Home.CONSTANTS)):
        store(t, site.home, start, 8 * place, word)


def append(t: Translator, row: Value, value: Value) -> Value:
    site = row.kind.site
    length = field_of(t, row, LENGTH)
    store(t, site.home, row.word, LENGTH, t.op("add", length, 1))
    size = 8 * width_of(t.inferred.type_of(site, value.type))

    def grow() -> Value:
        room = t.op("add", t.op("shl", length, 1), _FIRST_ROOM)
        items = _allocate(t, site.home, t.op("mul", room, size))
        ends = (t.address(site.home.value, each) for each in (items, field_of(t, row, ITEMS)))
        arguments = *(f"ptr {each}" for each in ends), f"i64 {t.op('mul', length, size)}", "i1 0"
        t.outside("void", "llvm.memcpy.p0.p0.i64", *arguments)
        store(t, site.home, row.word, ROOM, room)
        store(t, site.home, row.word, ITEMS, items)
        return NONE

    t.either(t.test("eq", length, field_of(t, row, ROOM)), grow, lambda: NONE)
    write_item(t, row, length, value)
    return NONE


def position(t: Translator, index: Value, length: Word) -> Word:
    """An index from the start, which is in range."""
    word = numbers.index.write(t, index).word
    word = t.select(t.test("slt", word, 0), t.op("add", word, length), word)
    t.require(t.test("ult", word, length), "an index is out of range")
    return word


@for_any_kinds
def push(t: Translator, row: Value, value: Value) -> Value:
    return t.cases(lambda row: append(t, row, value), row)


@Primitive
def cut(t: Translator, row: Value, length: Value) -> Value:
    """Keeps only the first so many items."""
    site = row.kind.site
    t.inferred.is_settled &= site.shrinks or (site, "order") not in t.inferred.relied_on
    site.shrinks = True
    store(t, site.home, row.word, LENGTH, length.word)
    store(t, site.home, row.word, LOSSES, t.op("add", field_of(t, row, LOSSES), 1))
    return NONE


@Primitive
def empty_like(t: Translator, other: Value) -> Value:
    kind = other.kind
    if isinstance(kind, Keyed):
        return new_keyed(t, kind.cls, kind.factory)
    return new_row(t, kind.cls, kind.limit) if isinstance(kind, Row) else new_row(t, tuple)


@Primitive
def empty(t: Translator, cls: Value, detail: Value = NONE) -> Value:
    """`detail` is a defaultdict's factory, or a deque's limit."""
    made = cls.kind.value
    if made is defaultdict and not is_const(detail):
        t.refuse("a defaultdict's factory must be a class or a function that uses no variable")
    if made is deque and detail != NONE:
        if detail.kind != INT or not isinstance(detail.word, int) or detail.word < 0:
            t.refuse("a deque's `maxlen` must be a fixed number")
        return new_row(t, deque, int(detail.word))
    if made in (tuple, deque):
        return new_row(t, made)
    return new_keyed(t, made, None if detail == NONE else detail.kind)


@Primitive
def keys_of(t: Translator, keyed: Value) -> Value:
    return of(Row(list, keyed.kind.keys), keyed.words[0])


@Primitive
def values_of(t: Translator, keyed: Value) -> Value:
    return of(Row(list, keyed.kind.values), keyed.words[1])


@Primitive
def index_of(t: Translator, keyed: Value) -> Value:
    """A large constant's digests in order, each followed by the place of its key. Else None."""
    if not keyed.kind.is_sorted:
        return NONE
    site = t.inferred.site("index", Home.CONSTANTS)
    length = field_of(t, keys_of.write(t, keyed), LENGTH)
    return of(Array(np.int64, site, (2,)), keyed.words[2], length)


DIGEST_FACTOR = 1_000_003


@Primitive
def digest(t: Translator, key: Value) -> Value:
    """A word that is the same for equal keys, as `data` works it out."""
    kind = key.kind
    if isinstance(kind, Record):
        word: Word = 0
        for part in parts_of(key):
            own = t.cases(lambda each: digest.write(t, each), part).word
            word = t.op("add", t.op("mul", word, DIGEST_FACTOR), own)
        return of(INT, word)
    if not isinstance(kind, Number):
        return of(INT, t.tag_of(key))
    return of(INT, key.words[1] if kind == CARD else numbers.to_int.write(t, key).word)


@Primitive
def as_key(t: Translator, keyed: Value, key: Value) -> Value:
    """Refuses what is hashed in a way that `same_key` does not know."""
    t.lookups.append((keyed.kind.keys, key.kind, t.place))
    return _hashable(t, key)


def _hashable(t: Translator, key: Value) -> Value:
    if isinstance(key.kind, Record) and key.kind.cls is tuple:
        for part in parts_of(key):
            t.cases(lambda each: _hashable(t, each), part)
    elif not isinstance(key.kind, Number | Const):
        t.refuse(f"a {key.kind} as a key of a dict or a set does not compile")
    return NONE


@for_any_kinds
def same_key(t: Translator, left: Value, right: Value) -> Value:
    """Whether a dict takes the two for one key. Some are equal, and yet are hashed apart."""
    if all(isinstance(kind, Const) for kind in (*left.type, *right.type)):
        return t.flag(t.test("eq", t.tag_of(left), t.tag_of(right)))
    return t.cases(lambda *pair: t.flag(_same_key(t, *pair)), left, right)


def _same_key(t: Translator, left: Value, right: Value) -> Condition:
    kinds = left.kind, right.kind
    classes = [kind.cls for kind in kinds]
    if all(isinstance(kind, Record) for kind in kinds):
        same: Condition = len(left.kind.parts) == len(right.kind.parts)
        for pair in zip(parts_of(left), parts_of(right), strict=True) if same else ():
            same = t.both(same, t.test("ne", same_key.write(t, *pair).word, 0))
        return same
    if all(isinstance(kind, Number) for kind in kinds):
        if classes.count(Card) == 1:
            t.refuse("a card is looked up among numbers. Look up `card.rank` or `card.colour`")
        # A 32-bit float equals any double that rounds to it, but hashes as its exact value.
        exact = (of(FLOAT, each.word) if each.kind.is_float else each for each in (left, right))
        return t.test("ne", numbers.compare(t, operator.eq, *exact).word, 0)
    return bool(left.kind == right.kind)


@Primitive
def unordered(t: Translator, items: Value) -> Value:
    """What to loop over where the order cannot matter."""
    is_set = isinstance(items.kind, Keyed) and items.kind.cls in (set, frozenset)
    return keys_of.write(t, items) if is_set else items


@Primitive
def require(t: Translator, condition: Value, reason: Value) -> Value:
    t.require(t.truth(condition), reason.kind.value)
    return NONE


@Primitive
def refuse(t: Translator, reason: Value) -> Value:
    return t.refuse(reason.kind.value)


# NumPy's arrays.


def _stored_as(item: Any) -> str:
    size = np.dtype(item).itemsize
    return {4: "float", 8: "double"}[size] if Number(item).is_float else f"i{8 * size}"


def _step_of(kind: Array) -> int:
    return int(np.dtype(kind.item).itemsize * math.prod(kind.inner))


def read_element(t: Translator, array: Value, index: Word) -> Value:
    """A number, or a row that shares the array's items."""
    kind = array.kind
    start = t.op("add", array.word, t.op("mul", index, _step_of(kind)))
    if kind.inner:
        return of(Array(kind.item, kind.site, kind.inner[1:]), start, kind.inner[0])
    stored = _stored_as(kind.item)
    word = load(t, kind.site.home, start, 0, stored)
    if stored == "float":
        word = t.get(f"fpext float {word} to double")
    if Number(kind.item).is_float:
        word = t.bits(word)
    elif stored != "i64":
        widen = "sext" if issubclass(kind.item, np.signedinteger) else "zext"
        word = t.get(f"{widen} {stored} {word} to i64")
    return of(Number(kind.item), word)


def write_element(t: Translator, array: Value, index: Word, value: Value) -> None:
    kind, stored = array.kind, _stored_as(array.kind.item)
    word = t.cases(lambda each: numbers.converted(t, each, kind.item), value).word
    if Number(kind.item).is_float:
        word = t.double(word)
    if stored == "float":
        word = t.get(f"fptrunc double {word} to float")
    elif stored not in ("i64", "double"):
        word = t.get(f"trunc i64 {word} to {stored}")
    start = t.op("add", array.word, t.op("mul", index, _step_of(kind)))
    store(t, kind.site.home, start, 0, word, stored)


@Primitive
def part_of(t: Translator, array: Value, start: Value, length: Value) -> Value:
    first = t.op("add", array.word, t.op("mul", start.word, _step_of(array.kind)))
    return of(array.kind, first, length.word)


@Primitive
def flat(t: Translator, array: Value) -> Value:
    kind = array.kind
    length = t.op("mul", array.words[1], math.prod(kind.inner))
    return of(Array(kind.item, kind.site), array.word, length)


@Primitive
def zeros(t: Translator, shape: Value, dtype: Value) -> Value:
    first, *inner = parts_of(shape) if isinstance(shape.kind, Record) else [shape]
    known = [each.word for each in inner if each.kind == INT and isinstance(each.word, int)]
    item = np.dtype(dtype.kind.value).type if is_const(dtype) else None
    if item not in numbers.NUMPY_NUMBERS or len(known) < len(inner) or min([1, *known]) < 1:
        t.refuse("an array needs a common dtype, and fixed numbers for all but its first length")
    if first.kind == BOOL:
        t.misfit("an array's length", first)
    length = t.cases(lambda each: numbers.index.write(t, each), first).word
    t.require(t.test("ule", length, _LONGEST), NO_ROOM)
    kind = Array(item, t.inferred.site(t.here()), tuple(known))
    size = t.op("and", t.op("add", t.op("mul", length, _step_of(kind)), 7), -8)
    start = _allocate(t, kind.site.home, size)
    address = t.address(kind.site.home.value, start)
    t.outside("void", "llvm.memset.p0.i64", f"ptr {address}", "i8 0", f"i64 {size}", "i1 0")
    return of(kind, start, length)


@Primitive
def dtype_of(t: Translator, items: Value) -> Value:
    """An array's, or the one that NumPy gives to an array of this list's numbers."""
    if isinstance(items.kind, Array):
        return of(Const(items.kind.item))
    kinds = t.inferred.type_of(items.kind.site) or t.trap("an array is made of nothing")
    if not all(isinstance(kind, Number) for kind in kinds):
        t.refuse("`np.array` compiles only for a flat list of numbers")
    classes = [k.cls if k.is_numpy or k.cls in (bool, float) else int for k in kinds]
    found = {np.dtype(cls).type for cls in classes}
    if found == {np.int64, np.float64}:  # `prelude.array` makes sure that one is a float
        return of(Const(np.float64))
    if len(found) > 1:
        t.refuse("an array is made of numbers of several types. Give it a `dtype`")
    return of(Const(found.pop()))
