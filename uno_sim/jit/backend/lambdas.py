"""Lets a built-in strategy pass on a lambda that uses `view` or `self`, which Numba refuses.

The lambda is *lifted*: it is compiled by itself, and gets what it captures together with its first
argument, as `(first, captured)`. This rewrites Numba's first form of both functions.
"""

from collections.abc import Iterator
from types import CellType, FunctionType
from typing import Any

from numba.core import ir, types
from numba.core.ir_utils import build_definitions, get_definition, guard
from numba.extending import overload, overload_method

from uno_sim.jit.backend.values import AS_WRITTEN


@overload_method(types.BaseTuple, "call_lifted", **AS_WRITTEN)
def _call_lifted(pair: Any, first: Any) -> Any:
    """What is passed on is this method of `(function, captured)`."""
    return lambda pair, first: pair[0]((first, pair[1]))


class _Assignment:
    """A statement of Numba's, with ways to work out new values just before it."""

    def __init__(self, block: Any, statement: Any) -> None:
        self._block, self.statement, self.place = block, statement, statement.loc

    def add(self, value: Any) -> Any:
        variable = self._block.scope.make_temp(self.place)
        at = next(n for n, each in enumerate(self._block.body) if each is self.statement)
        self._block.body.insert(at, ir.Assign(value, variable, self.place))
        return variable

    def pack(self, *items: Any) -> Any:
        return self.add(ir.Expr.build_tuple(list(items), self.place))

    def item(self, row: Any, index: int) -> Any:
        number = self.add(ir.Const(index, self.place))
        return self.add(ir.Expr.static_getitem(row, index, number, self.place))


def lift(state: Any) -> None:
    """Changes the function in the state of Numba's pipeline."""
    form = state.func_ir
    if getattr(state.func_id.func, "is_lifted", False):
        _unpack_first_argument(form)
    form._definitions = build_definitions(form.blocks)
    for each in _assignments(form):
        made = each.statement.value
        if isinstance(made, ir.Expr) and made.op == "make_function":
            cells = tuple(CellType(None) for _ in made.code.co_freevars)
            lifted = _known(FunctionType(made.code, state.func_id.func.__globals__, closure=cells))
            state.typingctx.refresh()
            state.targetctx.refresh()
            captured = guard(get_definition, form, made.closure).items if made.closure else []
            function = each.add(ir.Global("lifted", lifted, each.place))
            pair = each.pack(function, each.pack(*captured))
            each.statement.value = ir.Expr.getattr(pair, "call_lifted", each.place)
    form._definitions = build_definitions(form.blocks)


def _known(function: Any) -> Any:
    function.is_lifted = True
    overload(function, **AS_WRITTEN)(lambda *args, **kwargs: function)
    return function


def _assignments(form: Any) -> Iterator[_Assignment]:
    for block in form.blocks.values():
        yield from (_Assignment(block, each) for each in list(block.find_insts(ir.Assign)))


def _unpack_first_argument(form: Any) -> None:
    captured = None
    for each in _assignments(form):
        value = each.statement.value
        if isinstance(value, ir.Arg) and value.index == 0:
            pair = each.add(value)
            each.statement.value, captured = each.item(pair, 0), each.item(pair, 1)
        elif isinstance(value, ir.FreeVar):
            each.statement.value = each.item(captured, value.index)
