"""Refuses the comparisons in a user's function that would compile, and never mean what they say.

Compiled, a card, a rank and a colour are all numbers, and no number equals any text. So
`card == WILD` would ask for the yellow 0, and `card.colour == "red"` would always be false. This
runs once the types are known. Ranks and colours have no type, so they are known by where they come
from: a constant, or an attribute such as `card.rank`.
"""

import operator
from typing import Any

from numba.core import errors, ir, types

from uno_sim.jit.backend.idioms import _Function, _is, _value
from uno_sim.jit.hashing import is_core

_COMPARISONS = (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge)
_BY_NAME = dict.fromkeys(("colour", "color", "colour_before", "color_before"), "colour") | {
    "rank": "rank"
}
_ASK_A_SET = "or ask a set, as in `card in WILDS`."
_SLIPS = {
    ("card", "rank"): f"Compare its rank, as in `card.rank == WILD`, {_ASK_A_SET}",
    ("card", "colour"): f"Compare its colour, as in `card.colour == RED`, {_ASK_A_SET}",
    ("card", "text"): 'Make the card, as in `card == Card("red 5")`.',
    ("colour", "text"): "Write RED, YELLOW, GREEN, BLUE or NO_COLOUR, which `uno_sim` exports.",
    ("rank", "text"): "Write a number, or SKIP, REVERSE, DRAW_TWO, WILD or DRAW_FOUR.",
    ("number", "text"): (
        "Write the constant that `uno_sim` exports, such as RED, SKIP or Stacking.SAME."
    ),
}
_NO_SUCH_COLOUR = "A wild's colour is NO_COLOUR, and `card in WILDS` asks the same."


def refuse_slips(state: Any) -> None:
    function = _Function(state.func_ir)
    for value in map(_value, function.statements()):
        if not _is(value, "binop"):
            continue
        if value.fn is operator.contains:
            sides = (
                _kinds(function, state.typemap, value.rhs),
                _items(function, state.typemap, value.lhs),
            )
        elif value.fn in _COMPARISONS:
            sides = (
                _kinds(function, state.typemap, value.lhs),
                _kinds(function, state.typemap, value.rhs),
            )
        else:
            continue
        for left, right in (sides, sides[::-1]):
            for (one, other), fix in _SLIPS.items():
                if one in left and other in right:
                    what = other if other == "text" else f"a {other}"
                    raise errors.TypingError(f"a {one} is compared with {what}. {fix}", value.loc)
            if "colour" in left and "wild rank" in right:
                reason = f"a colour is compared with a rank. {_NO_SUCH_COLOUR}"
                raise errors.TypingError(reason, value.loc)


def _kinds(function: _Function, typemap: Any, variable: Any) -> set[str]:
    """What a variable is known to be."""
    origin = function.origin(variable)
    found = _kinds_of_type(typemap.get(variable.name))
    found |= _kinds_of_constant(_constant(function, typemap, variable))
    if _is(origin, "getattr") and origin.attr in _BY_NAME:
        owner = typemap.get(origin.value.name)
        if (cls := getattr(getattr(owner, "type", owner), "cls", None)) and is_core(cls):
            found.add(_BY_NAME[origin.attr])
    elif isinstance(origin, ir.Arg) and _BY_NAME.get(origin.name) == "colour":
        found |= {"colour"} if "number" in found else set()
    elif _is(origin, "pair_first"):  # the variable of a loop
        step = function.origin(origin.value)
        loop: Any = function.origin(step.value) if _is(step, "iternext") else None
        found |= _items(function, typemap, loop.value) if _is(loop, "getiter") else set()
    return found


def _items(function: _Function, typemap: Any, variable: Any) -> set[str]:
    """What the items of a tuple, a list or a set are known to be."""
    origin, constant = function.origin(variable), _constant(function, typemap, variable)
    if _is(origin, "build_tuple", "build_list", "build_set"):
        return {kind for item in origin.items for kind in _kinds(function, typemap, item)}
    constant = getattr(constant, "items", constant)  # of a `ConstDict`
    if isinstance(constant, tuple | list | dict):
        return {kind for item in constant for kind in _kinds_of_constant(item)}
    own = typemap.get(variable.name)
    return _kinds_of_type(getattr(own, "dtype", None))


def _constant(function: _Function, typemap: Any, variable: Any) -> Any:
    """A global or a literal, or a constant in the body of the user's class."""
    origin = function.origin(variable)
    if _is(origin, "getattr") and (cls := getattr(typemap.get(origin.value.name), "cls", None)):
        return getattr(getattr(getattr(cls, origin.attr, None), "fget", None), "constant", None)
    return function.constant(variable)


def _kinds_of_type(kind: Any) -> set[str]:
    kind = kind.type if isinstance(kind, types.Optional) else kind
    if isinstance(kind, types.UnicodeType | types.StringLiteral):
        return {"text"}
    if getattr(getattr(kind, "cls", None), "widens_to", None):
        return {"card"}
    return {"number"} if isinstance(kind, types.Integer) else set()


def _kinds_of_constant(value: Any) -> set[str]:
    name = "text" if isinstance(value, str) else type(value).__name__.lower()
    if name == "rank" and value in ("wild", "wild_draw_four"):
        return {name, "wild rank"}
    return {name} & {"text", "card", "rank", "colour"}
