"""Refuses the comparisons in a user's function that would compile, and never mean what they say.

Compiled, a card, a rank and a colour are all numbers, and no number equals any text. So
`card == WILD` would ask for the yellow 0, and `card.colour == "red"` would always be false. This
runs once the types are known. Ranks and colours have no type, so they are known by where they come
from: a constant, or an attribute such as `card.rank`. A function is typed before its callers, and
is kept, so that each caller can look through it again with what it knows of the arguments.
"""

import inspect
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from numba.core import errors, ir, types

from uno_sim.jit.backend.dicts import ConstDict
from uno_sim.jit.backend.idioms import _READS_OF_A_DICT, _Function, _is, _value
from uno_sim.jit.hashing import function_of, is_core

_COMPARISONS = (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge)
_BY_NAME = dict.fromkeys(("colour", "color", "colour_before", "color_before"), "colour") | {
    "rank": "rank"
}
_ASK_A_SET = "or ask a set, as in `card in WILDS`."
_SLIPS = {
    ("card", "rank"): f"Compare its rank, as in `card.rank == WILD`, {_ASK_A_SET}",
    ("card", "colour"): f"Compare its colour, as in `card.colour == RED`, {_ASK_A_SET}",
    ("card", "set"): "Ask `card in WILDS`, and join sets with `|`.",
    ("card", "text"): 'Make the card, as in `card == Card("red 5")`.',
    ("colour", "text"): "Write RED, YELLOW, GREEN, BLUE or NO_COLOUR, which `uno_sim` exports.",
    ("rank", "text"): "Write a number, or SKIP, REVERSE, DRAW_TWO, WILD or DRAW_FOUR.",
    ("number", "text"): (
        "Write the constant that `uno_sim` exports, such as RED, SKIP or Stacking.SAME."
    ),
}
_YES_OR_NO = ("lay_drawn", "double", "jump_in", "allows")
_NO_SUCH_COLOUR = "A wild's colour is NO_COLOUR, and `card in WILDS` asks the same."

# A path leads to a part of a value. Each step is an index, or one of these.
_EACH, _ANY = object(), object()  # the items of a loop or of `in`; the one at an unknown index
_Path = tuple[Any, ...]
_Known = Callable[[_Path], set[str]]  # what each part of a value is known to be


class _Typed(NamedTuple):
    source: FunctionType
    function: _Function
    typemap: Any
    argument_types: list[Any]


_typed: dict[CodeType, list[_Typed]] = defaultdict(list)


def refuse_slips(state: Any) -> None:
    source, given = state.func_id.func, list(map(types.unliteral, state.args))
    typed = _Typed(source, _Function(state.func_ir.copy()), dict(state.typemap), given)
    _Call(typed, ()).refuse_slips()
    is_method = bool(given) and hasattr(getattr(given[0], "cls", None), source.__name__)
    answer = _kinds_of_type(state.return_type, ())
    if is_method and source.__name__ in _YES_OR_NO and answer == {"text"}:
        reason = f"`{source.__name__}` must return True or False, and any text counts as true."
        raise errors.TypingError(reason, state.func_ir.loc)
    _typed[source.__code__].append(typed)


class _Call:
    """A function, with what one caller knows of its arguments."""

    def __init__(self, typed: _Typed, arguments: Sequence[_Known]) -> None:
        self.function, self.typemap, self.arguments = typed.function, typed.typemap, arguments
        self._found: dict[tuple[str, _Path], set[str]] = {}
        self._open: set[str] = set()

    def refuse_slips(self) -> None:
        values = list(map(_value, self.function.statements()))
        compared = [(value, *pair) for value in values for pair in self._sides(value)]
        # A helper may take a rank or a card, and tell which by another argument.
        excused = [
            self.function.origin(variable)
            for _, variable, left, right in compared
            if self.arguments and left & right & {"rank", "colour"}
        ]
        for value, variable, left, right in compared:
            if not any(self.function.origin(variable) is each for each in excused):
                _refuse(right, left, value.loc)
        for callee in filter(None, map(self._callee, values)):
            callee.refuse_slips()

    def kinds(self, variable: Any, path: _Path = ()) -> set[str]:
        """What a variable, or a part of it, is known to be."""
        if (key := (variable.name, path)) not in self._found:
            self._open.add(variable.name)
            self._found[key] = _kinds_of_type(self.typemap.get(variable.name), path)
            self._found[key] |= self._whichever(self._origins(variable), path)
            self._open.remove(variable.name)
        return self._found[key]

    def _sides(self, value: Any) -> Iterator[tuple[Any, set[str], set[str]]]:
        """For each side of a comparison: its variable, its kinds, and those of the other."""
        if _is(value, "binop") and value.fn in (operator.contains, *_COMPARISONS):
            left = self.kinds(value.lhs, (_EACH,) * (value.fn is operator.contains))
            right = self.kinds(value.rhs)
            yield from ((value.lhs, left, right), (value.rhs, right, left))

    def _origins(self, variable: Any) -> list[Any]:
        """The expressions that it may stand for, through copies and branches."""
        origins, seen, waiting = [], set(), [variable]
        while waiting:
            value = waiting.pop()
            if _is(value, "phi"):
                waiting += [each for each in value.incoming_values if isinstance(each, ir.Var)]
            elif not isinstance(value, ir.Var):
                origins.append(value)
            elif value.name not in seen:
                seen.add(value.name)
                waiting += self.function.form._definitions[value.name]
        return origins

    def _whichever(self, origins: list[Any], path: _Path) -> set[str]:
        """A literal among others, such as None or -1, only stands for "none yet"."""
        telling = [each for each in origins if not isinstance(each, ir.Const)] or origins
        return _in_all(self._kinds_of(each, path) for each in telling)

    def _part(self, variable: Any, *path: Any) -> set[str]:
        """In a loop, a variable may be made from a part of itself."""
        return set() if variable.name in self._open else self.kinds(variable, path)

    def _kinds_of(self, origin: Any, path: _Path) -> set[str]:
        if isinstance(origin, ir.Arg):
            found = self.arguments[origin.index](path) if self.arguments else set()
            is_number = _kinds_of_type(self.typemap.get(f"arg.{origin.name}"), path) == {"number"}
            is_colour = not self.arguments and is_number and _BY_NAME.get(origin.name) == "colour"
            return {"colour"} if is_colour and not path else found
        if (constant := self._constant(origin)) is not None:
            return _kinds_of_constant(constant, path)
        if _is(origin, "build_tuple", "build_list", "build_set") and path:
            return _of_items([partial(self._at, item) for item in origin.items], path)
        if _is(origin, "getiter", "exhaust_iter", "cast"):
            return self._part(origin.value, *path)
        if _is(origin, "pair_first"):  # the variable of a loop
            step: Any = self.function.origin(origin.value)
            return self._part(step.value, _EACH, *path) if _is(step, "iternext") else set()
        if _is(origin, "static_getitem", "getitem"):
            index = origin.index if isinstance(origin.index, int) else _ANY
            is_slice = isinstance(origin.index, slice) or isinstance(
                self.typemap.get(getattr(origin.index, "name", "")), types.SliceType
            )
            return set() if is_slice else self._part(origin.value, index, *path)
        if _is(origin, "getattr") and (cls := self._class_of(origin.value)) and is_core(cls):
            return {_BY_NAME[origin.attr]} if origin.attr in _BY_NAME and not path else set()
        callee = self._callee(origin)
        return callee._returned(path) if callee else set()

    def _at(self, variable: Any, path: _Path) -> set[str]:
        return self._part(variable, *path)

    def _returned(self, path: _Path) -> set[str]:
        ends = (each for each in self.function.statements() if isinstance(each, ir.Return))
        casts = [cast for end in ends for cast in self._origins(end.value) if _is(cast, "cast")]
        return self._whichever([each for cast in casts for each in self._origins(cast.value)], path)

    def _class_of(self, variable: Any) -> Any:
        kind = self.typemap.get(variable.name)
        return getattr(getattr(kind, "type", kind), "cls", None)

    def _member(self, origin: Any) -> Any:
        """What `self.NAME` is in the body of the user's class."""
        cls = self._class_of(origin.value) if _is(origin, "getattr") else None
        return getattr(cls, origin.attr, None) if cls and not is_core(cls) else None

    def _constant(self, origin: Any) -> Any:
        """A global, a literal or a constant of the user's class, or a dict's items; else None."""
        if isinstance(origin, ir.Const | ir.Global | ir.FreeVar):
            return origin.value.items if isinstance(origin.value, ConstDict) else origin.value
        if _is(origin, "getattr"):
            owner = self._constant(self.function.origin(origin.value))
            if inspect.ismodule(owner):
                return self._constant(ir.Const(getattr(owner, origin.attr, None), origin.loc))
            return getattr(function_of(self._member(origin)), "constant", None)
        method: Any = self.function.origin(origin.func) if _is(origin, "call") else None
        if _is(method, "getattr") and method.attr in _READS_OF_A_DICT and not origin.args:
            table = self._constant(self.function.origin(method.value))
            return list(getattr(table, method.attr)()) if isinstance(table, dict) else None
        return None

    def _callee(self, value: Any) -> "_Call | None":
        """The user's function that an expression calls: a property or a closure too."""
        if _is(value, "getattr") and value.attr == "call_closure":
            return self._closure(value.value, [])  # which one of our built-ins may call
        if isinstance(member := self._member(value), property):
            return self._called(member.fget, [value.value], {})
        if not _is(value, "call") or value.vararg:
            return None
        origin: Any = self.function.origin(value.func)
        if _is(origin, "getattr") and origin.attr == "call_closure":
            return self._closure(origin.value, value.args)
        if not isinstance(method := self._member(origin), FunctionType):
            return self._called(self._constant(origin), value.args, dict(value.kws))
        if method.__code__.co_freevars == ("function",):  # this wraps a static method
            (static,) = inspect.getclosurevars(method).nonlocals.values()
            return self._called(static, value.args, dict(value.kws))
        return self._called(method, [origin.value, *value.args], dict(value.kws))

    def _called(self, source: Any, args: list[Any], keywords: dict[str, Any]) -> "_Call | None":
        if not isinstance(source, FunctionType) or source.__code__ not in _typed:
            return None
        bound = inspect.signature(source).bind(*args, **keywords)
        bound.apply_defaults()
        given = list(bound.arguments.values())
        for typed in reversed(_typed[source.__code__]):
            # A method is known here as it was written, and was compiled from a copy.
            is_the_one = typed.source is source or not hasattr(source, "is_users")
            if is_the_one and self._fit(given, typed.argument_types):
                return _Call(typed, list(map(self._argument, given)))
        return None

    def _closure(self, pair: Any, args: list[Any]) -> "_Call | None":
        """See `idioms`: its first argument is `(first, captured)`."""
        made: Any = self.function.origin(pair)
        source = self.function.constant(made.items[0])
        first, *others = args + [None] * (source.__code__.co_argcount - len(args))
        both = partial(_of_items, [self._argument(first), self._argument(made.items[1])])
        for typed in reversed(_typed[source.__code__]):
            ours, *theirs = typed.argument_types
            if typed.source is source and self._fit([first, *others], [ours[0], *theirs]):
                return _Call(typed, [both, *map(self._argument, others)])
        return None

    def _fit(self, given: list[Any], wanted: list[Any]) -> bool:
        """A function is typed anew for each set of types that it is called with."""
        return all(
            types.unliteral(self.typemap.get(each.name)) == types.unliteral(kind)
            for each, kind in zip(given, wanted, strict=False)
            if isinstance(each, ir.Var)
        )

    def _argument(self, given: Any) -> _Known:
        return partial(self._at if isinstance(given, ir.Var) else _kinds_of_constant, given)


def _refuse(left: set[str], right: set[str], place: Any) -> None:
    for (one, other), fix in _SLIPS.items():
        if one in left and other in right:
            what = other if other == "text" else f"a {other}"
            raise errors.TypingError(f"a {one} is compared with {what}. {fix}", place)
    if "colour" in left and "wild rank" in right:
        raise errors.TypingError(f"a colour is compared with a rank. {_NO_SUCH_COLOUR}", place)


def _in_all(kinds: Iterable[set[str]]) -> set[str]:
    found = list(kinds)
    return set.intersection(*found) if found else set()


def _of_items(items: Sequence[_Known], path: _Path) -> set[str]:
    step, rest = path[0] if path else None, path[1:]
    if step is _EACH:
        return {kind for item in items for kind in item(rest)}
    if step is _ANY:
        return _in_all(item(rest) for item in items)
    return items[step](rest) if step is not None and -len(items) <= step < len(items) else set()


def _kinds_of_type(kind: Any, path: _Path) -> set[str]:
    kind = kind.type if isinstance(kind, types.Optional) else kind
    if path:
        return _kinds_of_type(getattr(kind, "dtype", None), path[1:])
    if isinstance(kind, types.UnicodeType | types.StringLiteral):
        return {"text"}
    if getattr(getattr(kind, "cls", None), "widens_to", None):
        return {"card"}
    return {"number"} if isinstance(kind, types.Integer) else set()


def _kinds_of_constant(value: Any, path: _Path) -> set[str]:
    if path and isinstance(value, dict) and path[0] is not _EACH:
        value, path = list(value.values()), (_ANY, *path[1:])
    if path:
        items = value if isinstance(value, tuple | list | dict | set | frozenset) else ()
        return _of_items([partial(_kinds_of_constant, item) for item in items], path)
    name = "text" if isinstance(value, str) else type(value).__name__.lower()
    if name == "rank" and value in ("wild", "wild_draw_four"):
        return {name, "wild rank"}
    if name == "cards" and len(value) > 1:
        return {"set"}
    return {name} & {"text", "card", "rank", "colour"}
