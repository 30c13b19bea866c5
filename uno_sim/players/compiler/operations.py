"""Operators, attributes, indexes and loops, by the kinds that they are given."""

import enum
import operator
from collections import Counter, defaultdict, deque
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from uno_sim.cards.card import Card, Cards
from uno_sim.cards.editions import Attribute
from uno_sim.players.api.house_rule import Table
from uno_sim.players.api.view import View
from uno_sim.players.compiler import containers, game, library, numbers, prelude
from uno_sim.players.compiler.builder import Block, Condition, Primitive, for_any_kinds, joined
from uno_sim.players.compiler.containers import LENGTH, Translator, field_of, keys_of
from uno_sim.players.compiler.data import fields_of
from uno_sim.players.compiler.game import ENTRY, HISTORY
from uno_sim.players.compiler.kinds import (
    BOOL,
    CARD,
    COLOUR,
    INT,
    NONE,
    RANK,
    Array,
    CardSet,
    Const,
    Home,
    Keyed,
    Number,
    Record,
    Row,
    Value,
    const,
    is_const,
    is_record,
    of,
    packed,
    parts_of,
    record,
    unpacked,
)
from uno_sim.rules.declaring import OptionValue

SELF, VIEW, TABLE = record("self"), record("view"), record("table")
BY_SEAT = ("hand_sizes", "totals")
_SIGNS = {
    **{"+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod"},
    **{"**": "pow", "&": "and", "|": "or", "^": "xor", "<<": "lshift", ">>": "rshift"},
    "@": "matmul",
}
_ARITHMETIC = {sign: getattr(operator, f"__{name}__") for sign, name in _SIGNS.items()}
_IN_PLACE = {f"{sign}=": getattr(operator, f"__i{name}__") for sign, name in _SIGNS.items()}
_COMPARING = dict(zip(("==", "!=", "<", "<=", ">", ">="), numbers.COMPARISONS, strict=True))
BY_SIGN = _ARITHMETIC | _IN_PLACE | _COMPARING
_SIGN_OF = {operation: sign for sign, operation in BY_SIGN.items()}
_GIVE_TEXT, _TEST_TEXT = ("lower", "upper", "strip"), ("startswith", "endswith", "isdigit")
_SETS = (set, frozenset)
_OF_A_DICT = ("keys", "values", "items")


def _is_tuple(value: Value) -> bool:
    return value.kind.cls is tuple


def _is_row(value: Value) -> bool:
    return isinstance(value.kind, Row) or _is_tuple(value)


def _role(value: Value) -> Any:
    """The first part of the name of a record that has details."""
    return value.kind.cls[0] if isinstance(value.kind.cls, tuple) else value.kind.cls


def truth(t: Translator, value: Value) -> Condition:
    kind = value.kind
    if isinstance(kind, Number):
        return numbers.truth(t, value)
    if isinstance(kind, Const):
        return bool(kind.value)
    if isinstance(kind, CardSet):
        return game.has_any(t, value)
    if isinstance(kind, Array):
        t.misfit("being true or false", value)
    if _role(value) in ("self", "view", "table", "method", "closure", "generator", ENTRY):
        return True
    return t.test("ne", length.write(t, value).word, 0)


@Primitive
def length(t: Translator, value: Value) -> Value:
    kind = value.kind
    if isinstance(kind, Row | Keyed):
        row = keys_of.write(t, value) if isinstance(kind, Keyed) else value
        return of(INT, field_of(t, row, LENGTH))
    if isinstance(kind, CardSet):
        return game.count_of(t, value)
    if isinstance(kind, Array):
        return of(INT, value.words[1])
    if is_const(value, str) or _is_tuple(value):
        return of(INT, len(kind.value if isinstance(kind, Const) else kind.parts))
    if kind.cls == HISTORY:
        return game.ask_history(t, "length", value)
    if kind.cls in _OF_A_DICT:
        return t.run(len, *parts_of(value))
    if kind.cls is range:
        return t.run(prelude.length_of_range, *parts_of(value))
    return t.misfit("`len`", value)


# Operators.


def _arithmetic(t: Translator, operation: Any, left: Value, right: Value) -> Any:
    kinds, classes = (left.kind, right.kind), (left.kind.cls, right.kind.cls)
    if operation is operator.matmul:
        t.refuse("`@` does not compile, as NumPy adds up in an order of its own")
    if all(isinstance(kind, Number) for kind in kinds):
        return numbers.binary(t, operation, left, right)
    if isinstance(left.kind, CardSet) and operation in (operator.and_, operator.or_, operator.sub):
        return game.combined(t, operation, left, t.run(prelude.as_cards, right))
    if _are_elementwise(left, right) and operation is not operator.pow:
        return t.run(prelude.elementwise, const(operation), left, right)
    if operation is operator.add and classes in ((list, list), (tuple, tuple)):
        return t.run(prelude.joined, left, right)
    if operation is operator.mul:
        for row, times in ((left, right), (right, left)):
            if (
                row.kind.cls in (list, tuple)
                and numbers.is_whole(times)
                and not times.kind.is_numpy
            ):
                return t.run(prelude.repeated, row, times)
    if classes[0] in _SETS and classes[1] in _SETS and operation in prelude.OF_SETS:
        return t.run(prelude.OF_SETS[operation], left, right)
    are_classes = is_const(right, type) and (is_const(left, type) or left.kind.cls == "union")
    if operation is operator.or_ and are_classes:
        return record("union", left, right)  # for `isinstance`
    return t.misfit(f"`{_SIGN_OF[operation]}`", left, right)


def _are_elementwise(*values: Value) -> bool:
    arrays = [each.kind for each in values if isinstance(each.kind, Array)]
    fit = all(isinstance(each.kind, Array | Number) for each in values)
    return fit and bool(arrays) and not any(kind.inner for kind in arrays)


def _in_place(t: Translator, operation: Any, left: Value, right: Value) -> Any:
    plain, cls = BY_SIGN[_SIGN_OF[operation][:-1]], left.kind.cls
    if not isinstance(left.kind, Row | Keyed | Array) or cls in (tuple, frozenset):
        return _arithmetic(t, plain, left, right)
    if cls is list and plain is operator.add and not isinstance(right.kind, Array | Number):
        t.run(prelude.List.extend, left, right)
    elif cls is set and right.kind.cls in _SETS and plain in (operator.or_, operator.sub):
        change = prelude.Set.update if plain is operator.or_ else prelude.Set.difference_update
        t.run(change, left, right)
    elif isinstance(left.kind, Array):
        t.run(prelude.overwrite, left, _arithmetic(t, plain, left, right))
    else:
        t.misfit(f"`{_SIGN_OF[operation]}`", left, right)
    return left


def _compare(t: Translator, operation: Any, left: Value, right: Value) -> Any:
    if isinstance(left.kind, Number) and isinstance(right.kind, Number):
        return numbers.compare(t, operation, left, right)
    if _are_elementwise(left, right):
        return t.run(prelude.elementwise, const(operation), left, right)
    if is_const(left, str) and is_const(right, str):
        return t.flag(operation(left.kind.value, right.kind.value))
    if is_record(left.kind, tuple) and is_record(right.kind, tuple):
        return _compare_parts(t, operation, parts_of(left), parts_of(right))
    are_alike = left.kind.cls is right.kind.cls
    if are_alike and _is_row(left):
        return t.run(prelude.compare_rows, const(operation), left, right)
    if left.kind.cls in _SETS and right.kind.cls in _SETS:
        return t.run(prelude.compare_sets, const(operation), left, right)
    if operation not in (operator.eq, operator.ne):
        t.misfit(f"`{_SIGN_OF[operation]}`", left, right)
    is_equal = _equal(t, left, right)
    return t.flag(is_equal if operation is operator.eq else t.negated(is_equal))


def _compare_parts(t: Translator, operation: Any, left: list[Value], right: list[Value]) -> Any:
    if not left or not right:
        return t.flag(operation(len(left), len(right)))

    def by_the_first() -> Any:
        if operation in (operator.eq, operator.ne):
            return t.flag(operation is operator.ne)
        return t.run(operation, left[0], right[0])

    are_equal = t.truth(t.run(operator.eq, left[0], right[0]))
    return t.either(
        are_equal, lambda: _compare_parts(t, operation, left[1:], right[1:]), by_the_first
    )


def _equal(t: Translator, left: Value, right: Value) -> Any:
    """For two kinds that have no order between them."""
    for one, other in ((left, right), (right, left)):
        kind = one.kind
        if isinstance(kind, Array) or (isinstance(kind, Number) and kind.is_numpy):
            t.refuse(f"comparing NumPy's {kind} with a {other.kind} does not compile")
        if isinstance(kind, CardSet) and other != NONE:
            if kind.may_be_named and isinstance(other.kind, Number):
                t.trap("a set such as WILDS is compared with one card, a rank or a colour")
            if other.kind != CARD and not isinstance(other.kind, CardSet):
                t.misfit("`==`", left, right)
            difference = game.combined(t, operator.xor, one, game.set_of.write(t, other))
            return t.negated(game.has_any(t, difference))
        if _role(one) == "text" and is_const(other, str):
            return t.truth(_of_text(t, one, operator.eq, other.kind.value))
        if kind == CARD and is_const(other, str):
            return t.test("eq", one.words[1], game.to_card.write(t, other).words[1])
        if isinstance(kind, Number) and is_const(other, str):
            has_names = issubclass(kind.cls, Attribute | OptionValue)
            return has_names and t.truth(
                t.program.data.holds(t, one, (operator.eq, other.kind.value))
            )
    plain = [isinstance(each.kind, Const | Number) or _is_row(each) for each in (left, right)]
    if not all(plain) and NONE not in (left, right):
        t.misfit("`==`", left, right)
    return left.kind == right.kind


def _unary(t: Translator, operation: Any, value: Value) -> Any:
    if _are_elementwise(value):
        return t.run(prelude.each_element, const(operation), value)
    if not isinstance(value.kind, Number):
        t.misfit(f"`{operation.__name__}`", value)
    return numbers.unary(t, operation, value)


@Primitive
def _is(t: Translator, left: Value, right: Value) -> Any:
    kinds = left.kind, right.kind
    if all(isinstance(kind, Number) for kind in kinds) and left.kind == right.kind:
        is_known_rank = left.kind == RANK and any(isinstance(v.word, int) for v in (left, right))
        if left.kind in (BOOL, COLOUR) or is_known_rank or issubclass(left.kind.cls, enum.Enum):
            return t.flag(t.test("eq", left.word, right.word))
        if left.kind == CARD:
            if not any(each.word in game.NO_CARDS for each in (left, right)):
                t.program.tells_cards_apart = t.place
            return t.flag(t.test("eq", left.words[1], right.words[1]))
    elif left.kind.cls != right.kind.cls and (
        "text" not in map(_role, (left, right)) or NONE in (left, right)
    ):
        return t.flag(False)
    elif all(isinstance(kind, Const) for kind in kinds) and left.kind.cls is not str:
        return t.flag(left.kind == right.kind)
    elif isinstance(left.kind, Row | Keyed) and left.kind.cls not in (tuple, frozenset):
        return t.flag(left.kind == right.kind and t.test("eq", left.word, right.word))
    return t.refuse(f"`is` does not compile for a {left.kind}. Write `==`")


@for_any_kinds
def _contains(t: Translator, items: Value, item: Value) -> Any:
    def within(items: Value) -> Any:
        if isinstance(items.kind, CardSet):
            wanted = t.run(prelude.as_cards, item)
            return t.flag(game.has_any(t, game.combined(t, operator.and_, items, wanted)))
        if isinstance(items.kind, Keyed) or items.kind.cls == "keys":
            keyed = items if isinstance(items.kind, Keyed) else parts_of(items)[0]
            return t.run(prelude.has_key, keyed, item)
        if is_const(items, str) and all(kind.cls is str for kind in item.type):
            return t.cases(lambda each: t.flag(each.kind.value in items.kind.value), item)
        if _role(items) == "text" and all(kind.cls is str for kind in item.type):
            return t.cases(lambda x: _of_text(t, items, operator.contains, x.kind.value), item)
        if is_record(items.kind, tuple):
            return among(parts_of(items))
        if items.kind.cls is range and item.kind in (INT, BOOL):
            return t.run(prelude.range_has, item, *parts_of(items))
        if isinstance(items.kind, Array) or items.kind.cls == "items":
            t.misfit("`in`", items)
        return t.run(prelude.has_item, items, item)

    def among(parts: list[Value]) -> Any:
        if not parts:
            return t.flag(False)
        is_first = t.truth(t.run(operator.eq, parts[0], item))
        return t.either(is_first, lambda: t.flag(True), lambda: among(parts[1:]))

    return t.cases(within, items)


# Indexes.


def _part(t: Translator, parts: list[Value], index: Value) -> Value:
    if isinstance(index.word, int) and numbers.is_whole(index):
        if not -len(parts) <= index.word < len(parts):
            t.trap("an index is out of range")
        return parts[index.word]
    place, kinds = containers.position(t, index, len(parts)), joined(parts)
    if not parts:
        t.trap("an index is out of range")
    words = packed(t.widened(parts[0], kinds))
    for number, part in enumerate(parts[1:], 1):
        is_it = t.test("eq", place, number)
        pairs = zip(packed(t.widened(part, kinds)), words, strict=True)
        words = [t.select(is_it, *pair) for pair in pairs]
    return unpacked(kinds, words)


def _place(t: Translator, items: Value, index: Value) -> Any:
    is_mask = isinstance(items.kind, Array) and index.kind == BOOL
    if not isinstance(index.kind, Number) or is_mask:
        t.misfit("an index", items, index)
    return containers.position(t, index, length.write(t, items).word)


def _item(t: Translator, items: Value, index: Value) -> Any:
    kind = items.kind
    if _role(items) == "by seat":
        if not numbers.is_whole(index):
            t.misfit("an index", index)
        return game.ask(t, kind.cls[1], index.word)
    if is_record(index.kind, slice):
        if kind.cls == HISTORY:
            return t.run(prelude.slice_of_history, items, *parts_of(index))
        if isinstance(kind, Array):
            return t.run(prelude.slice_of_array, items, *parts_of(index))
        if kind.cls in (list, tuple):
            return t.run(prelude.slice_of, items, *parts_of(index))
    elif isinstance(kind, Row):
        return containers.read_item(t, items, _place(t, items, index))
    elif isinstance(kind, Array) and is_record(index.kind, tuple):
        for each in _whole_parts(t, index):
            items = t.run(operator.getitem, items, each)
        return items
    elif isinstance(kind, Array):
        return containers.read_element(t, items, _place(t, items, index))
    elif _is_tuple(items) and isinstance(index.kind, Number):
        return _part(t, parts_of(items), index)
    elif kind.cls == HISTORY:
        return game.ask_history(t, "item", items, of(INT, _place(t, items, index)))
    elif kind.cls is range:
        start, _, step = (each.word for each in parts_of(items))
        return of(INT, t.op("add", start, t.op("mul", step, _place(t, items, index))))
    if isinstance(kind, CardSet):
        t.trap("a set of cards has no order")
    return t.misfit("an index", items, index)


def _whole_parts(t: Translator, index: Value) -> list[Value]:
    if not index.kind.parts or any(isinstance(k, Record) for p in index.kind.parts for k in p):
        t.refuse("a slice across an array's rows does not compile")
    return parts_of(index)


@for_any_kinds
def _get_item(t: Translator, items: Value, index: Value) -> Any:
    def read(items: Value) -> Any:
        if isinstance(items.kind, Keyed) and items.kind.cls not in _SETS:
            if items.kind.factory:
                return t.run(prelude.get_or_make, items, index, of(items.kind.factory))
            return t.run(
                prelude.count_of if items.kind.cls is Counter else prelude.get, items, index
            )
        return t.cases(lambda each: _item(t, items, each), index)

    return t.cases(read, items)


@for_any_kinds
def _set_item(t: Translator, items: Value, index: Value, value: Value) -> Any:
    def write(items: Value, index: Value) -> Value:
        kind = items.kind
        if isinstance(kind, Keyed) and kind.cls not in _SETS:
            t.run(prelude.put, items, index, value)
        elif kind.cls in (list, deque):
            containers.write_item(t, items, _place(t, items, index), value)
        elif isinstance(kind, Array) and is_record(index.kind, tuple):
            *rows, last = _whole_parts(t, index)
            row = _item(t, items, record(tuple, *rows)) if rows else items
            t.run(operator.setitem, row, last, value)
        elif isinstance(kind, Array) and (kind.inner or is_record(index.kind, slice)):
            t.run(prelude.Array.fill, _item(t, items, index), value)
        elif isinstance(kind, Array):
            containers.write_element(t, items, _place(t, items, index), value)
        else:
            t.misfit("setting an item", items)
        return NONE

    return t.cases(write, items, index)


@Primitive
def _delete_item(t: Translator, items: Value, index: Value) -> Any:
    if items.kind.cls in (list, deque):
        return t.run(prelude.List.pop, items, of(INT, _place(t, items, index)))
    if items.kind.cls is Counter:
        return t.run(prelude.Dict.pop, items, index, NONE)
    if items.kind.cls in (dict, defaultdict):
        return t.run(prelude.Dict.pop, items, index)
    return t.misfit("`del`", items)


def _taking(write: Any, operation: Any) -> Primitive:
    if write is _unary:
        return Primitive(lambda t, value: write(t, operation, value))
    return Primitive(lambda t, left, right: write(t, operation, left, right))


OPERATORS = {
    **{each: _taking(_arithmetic, each) for each in _ARITHMETIC.values()},
    **{each: _taking(_in_place, each) for each in _IN_PLACE.values()},
    **{each: _taking(_compare, each) for each in _COMPARING.values()},
    **{each: _taking(_unary, each) for each in (operator.neg, operator.pos, operator.invert)},
    **dict.fromkeys((abs, operator.abs), _taking(_unary, operator.abs)),
    len: length,
    operator.is_: _is,
    operator.contains: _contains,
    operator.getitem: _get_item,
    operator.setitem: _set_item,
    operator.delitem: _delete_item,
}


# Loops. A place in one is a record of what is looped over, an index, and a stamp of its length.


@Primitive
def start_loop(t: Translator, items: Value) -> Any:
    kind, role = items.kind, _role(items)
    if role in ("loop", "generator"):
        return items
    if isinstance(kind, Keyed) or role in _OF_A_DICT:
        keyed = items if isinstance(kind, Keyed) else parts_of(items)[0]
        return t.cases(lambda each: _start_keyed(t, each, role), keyed)
    if role is range:
        return record(("loop", range), *parts_of(items))
    if is_const(items, str):
        items = record(tuple, *map(const, kind.value))
    elif not (isinstance(kind, Row | Array | CardSet) or role in (tuple, HISTORY)):
        if isinstance(kind, Number):
            t.trap("a number cannot be looped over")
        t.misfit("a loop", items)
    stamp = containers.stamp_of(t, items) if role is deque else 0
    return record(("loop", items.kind.family), items, of(INT, 0), of(INT, stamp))


def _start_keyed(t: Translator, keyed: Value, role: Any) -> Any:
    keys = keys_of.write(t, keyed)
    if keyed.kind.cls in _SETS and keyed.kind.keys.home is not Home.CONSTANTS:
        kinds = t.inferred.type_of(keyed.kind.keys)
        t.inferred.relied_on.add((keyed.kind.keys, "order"))
        if keyed.kind.keys.shrinks or not {*kinds} <= {INT, BOOL, COLOUR, RANK}:
            t.refuse("it depends on the order of a set. Use `sorted`, a list or `Cards`")
        return t.run(prelude.in_hash_order, keys)
    name = "loop", role if role in _OF_A_DICT else "keys", keyed.kind
    return record(name, keyed, of(INT, 0), of(INT, containers.stamp_of(t, keys)))


def advance(t: Translator, loop: Value, ended: list[Block]) -> Value:
    """The next place and the item. The blocks in which there is none are added to `ended`."""
    if _role(loop) == "generator":
        return record(tuple, loop, t.resume(loop, ended))
    name, (items, index, stamp) = loop.kind.cls, parts_of(loop)
    kind = items.kind
    if name[1] is range:
        start, stop, step = items.word, index.word, stamp.word
        ahead = (t.flag(t.test(how, start, stop)).word for how in ("slt", "sgt"))
        has_more = t.test("ne", t.select(t.test("sgt", step, 0), *ahead), 0)
    elif isinstance(kind, CardSet):
        has_more = game.has_any(t, items)
    elif kind.cls == HISTORY:
        has_more = t.truth(game.ask_history(t, "has_any", items))
    else:
        if isinstance(kind, Keyed) or kind.cls is deque:
            now = containers.stamp_of(
                t, keys_of.write(t, items) if kind.cls is not deque else items
            )
            t.require(t.test("eq", now, stamp.word), "a container changes while it is looped over")
        is_empty = is_record(kind, tuple) and not kind.parts
        has_more = not is_empty and t.test("slt", index.word, length.write(t, items).word)
    more, done = t.fork(has_more)
    ended += [done] if done else []
    t.merge([(more, [])] if more else [])
    if name[1] is range:
        following = of(INT, numbers.checked(t, operator.add, start, step))
        return record(tuple, record(name, following, index, stamp), items)
    if isinstance(kind, CardSet):
        item, items = game.first_and_rest(t, items)
    elif kind.cls == HISTORY:
        item, items = (game.ask_history(t, part, items) for part in ("first", "rest"))
    elif isinstance(kind, Keyed):
        rows = {"keys": [keys_of], "values": [containers.values_of]}
        wanted = rows.get(name[1], [keys_of, containers.values_of])
        found = [containers.read_item(t, each.write(t, items), index.word) for each in wanted]
        item = record(tuple, *found) if name[1] == "items" else found[0]
    else:
        item = _item(t, items, index)
    return record(tuple, record(name, items, of(INT, t.op("add", index.word, 1)), stamp), item)


# Attributes.


def method(function: Any, owner: Value) -> Value:
    return record(("method", Const(function)), owner)


def attribute(t: Translator, owner: Value, name: str) -> Any:
    kind, role = owner.kind, _role(owner)
    if role in ("self", "super"):
        return _own_attribute(t, name, kind.cls[1] if role == "super" else None)
    if role in ("view", "table"):
        return _view_attribute(t, owner, name)
    if role == "object" and name in fields_of(kind.cls[1].value):
        return t.program.data.field(t, kind.cls[1].value, name)
    if role == "object" and isinstance(
        own := vars(type(kind.cls[1].value)).get(name), FunctionType
    ):
        return method(own, owner)
    if role == "options":
        return game.option(t, kind.cls[1], name)
    if role == "rulebook" and name == "in_force":
        return record(("options", name))
    if kind == CARD and f"card.{name}" in library.OPERATIONS:
        return game.fact_of(t, owner, name)
    if role == ENTRY and name in ("event", "seat", "value"):
        return parts_of(owner)[("event", "seat", "value").index(name)]
    if role == ENTRY and name == "card":
        return game.ask(t, "entry.card", *owner.words)
    if isinstance(kind, Array) and name in ("shape", "size"):
        shape = record(tuple, length.write(t, owner), *(of(INT, each) for each in kind.inner))
        return shape if name == "shape" else length.write(t, containers.flat.write(t, owner))
    if found := prelude.method_of(kind.cls, name):
        return method(found, owner)
    if (is_const(owner, str) or role == "text") and name in (*_GIVE_TEXT, *_TEST_TEXT):
        return method(_text_method, record(tuple, owner, const(name)))
    if is_const(owner, ModuleType | type | enum.Enum) and hasattr(kind.value, name):
        if name in t.program.changed_in(vars(kind.value)):
            t.refuse(f"it reads `{name}`, a global that changes")
        return t.constant(getattr(kind.value, name))
    if owner == NONE:
        t.trap(f"None has no `{name}`")
    return t.refuse(f"`{name}` of a {kind} does not compile")


@Primitive
def to_text(t: Translator, value: Value) -> Any:
    """The text of a card, a colour or a rank is never made. What is asked of it is looked up."""
    if value.kind not in (CARD, COLOUR, RANK):
        return value if is_const(value, str) else t.misfit("`str`", value)
    return record(("text", (str,)), value)


def _of_text(t: Translator, text: Value, *step: Any) -> Any:
    return t.program.data.holds(t, *parts_of(text), *text.kind.cls[1:], step)


@Primitive
def _text_method(t: Translator, bound: Value, *arguments: Value) -> Any:
    text, name = parts_of(bound)[0], parts_of(bound)[1].kind.value
    if len(arguments) != name.endswith("with") or not all(is_const(v, str) for v in arguments):
        t.misfit(f"`{name}`", *arguments)
    function, given = getattr(str, name), [each.kind.value for each in arguments]
    if is_const(text):
        return t.constant(function(text.kind.value, *given))
    if name in _TEST_TEXT:
        return _of_text(t, text, function, *given)
    return record((*text.kind.cls, (function,)), *parts_of(text))


def _own_attribute(t: Translator, name: str, after: type | None) -> Any:
    owner = t.program.owner
    if not after and name in owner._memories:
        return t.program.data.recall(t, name)
    if not after and name in vars(owner):
        return t.program.data.field(t, owner, name)
    classes = type(owner).__mro__
    classes = classes[classes.index(after) + 1 :] if after else classes
    for member in (vars(cls)[name] for cls in classes if name in vars(cls)):
        if isinstance(member, FunctionType):
            return method(member, SELF)
        if type(member) is property:
            return t.run(member.fget, SELF)
        if type(member) is classmethod:
            return method(member.__func__, const(type(owner)))
        if type(member) is staticmethod:
            return const(member.__func__)
        if not hasattr(member, "__get__"):
            return t.constant(member)
        break
    return t.refuse(f"`self.{name}` does not compile")


@Primitive
def has_attribute(t: Translator, owner: Value, name: Value) -> Any:
    classes = {"view": View, "table": Table, "self": t.program.owner}
    known = classes.get(_role(owner), owner.kind.cls)
    is_ours = _role(owner) in classes or known in (Card, Cards, type(None))
    if not is_ours or not is_const(name, str) or name.kind.value.startswith("_"):
        t.misfit("`hasattr`", owner)
    return t.flag(name.kind.value in dir(known))


@for_any_kinds
def get_attribute(t: Translator, owner: Value, name: Value, *default: Value) -> Any:
    def read(owner: Value, name: Value) -> Any:
        if not is_const(name, str):
            t.misfit("`getattr`", name)
        if default and not has_attribute.write(t, owner, name).word:
            return default[0]
        return attribute(t, owner, name.kind.value)

    return t.cases(read, owner, name)


@Primitive
def parent(t: Translator, cls: Value, owner: Value) -> Any:
    if owner != SELF or not is_const(cls) or cls.kind.value not in type(t.program.owner).__mro__:
        t.misfit("`super`", cls, owner)
    return record(("super", cls.kind.value))


def _view_attribute(t: Translator, view: Value, name: str) -> Any:
    member = getattr(Table if view == TABLE else View, name, None)
    if name == "rules":
        return record(("options", "options"))
    if name == "_book":
        return record("rulebook")
    if name in BY_SEAT:
        return t.run(prelude.by_seat, view, record(("by seat", name)))
    if found := prelude.method_of(View, name):
        return method(found, view)
    if member is None or name not in library.OPERATIONS:
        t.refuse(f"`{view.kind}.{name}` does not compile")
    return game.ask(t, name) if isinstance(member, property) else method(member, view)


def class_of(value: Value) -> Any:
    """None for what only stands for something of Python's."""
    return value.kind.cls if isinstance(value.kind.cls, type) else None


@Primitive
def is_instance(t: Translator, value: Value, classes: Value) -> Any:
    if classes.kind.cls in (tuple, "union") and isinstance(classes.kind, Record):
        answers = [t.truth(t.run(isinstance, value, each)) for each in parts_of(classes)]
        return t.flag(any(answers))
    cls: Any = classes.kind.value if is_const(classes, type) else None
    is_plain = cls in (Card, Cards, str, int, dict, list, tuple, range, np.ndarray)
    if cls is None or (
        class_of(value) is None and (not is_plain or _role(value) in ("object", "text"))
    ):
        t.misfit("`isinstance`", value, classes)
    return t.flag(issubclass(class_of(value) or object, cls))
