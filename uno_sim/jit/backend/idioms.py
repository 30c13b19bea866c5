"""Rewrites the everyday Python that Numba refuses, in its first form of a user's function.

Numba cannot pass on a function that captures variables, nor make one that yields. So each lambda,
local function, comprehension and generator expression is *lifted*: it is compiled by itself, and
gets what it captures together with its first argument, as `(first, captured)`. The captured values
are read at the call that uses it, so it sees what Python's would. A lifted generator expression
runs the `fold` of `builtins`, with a step in place of each yield, so it makes no list, and stops
early where Python does. Working on this form needs no source, which a notebook's classes lack.
"""

import dis
import functools
import inspect
import operator
from collections.abc import Callable, Iterator
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from numba.core import errors, ir
from numba.core.ir_utils import build_definitions, compute_cfg_from_blocks
from numba.extending import is_jitted

from uno_sim.jit.backend import builtins
from uno_sim.jit.backend.dicts import ConstDict
from uno_sim.jit.hashing import codes_in
from uno_sim.jit.structs import Code, Handle

# A strategy's methods that may answer with a list of cards in one place and a card in another.
_ANSWER_WITH_SETS = ("lay", "answer_draw", "extend_set")
_READS_OF_A_DICT = ("get", "keys", "values", "items")
_UNKNOWN = object()


def rewrite(state: Any) -> None:
    """Changes the function in the state of Numba's pipeline."""
    function = _Function(state.func_ir, state.typingctx, state.targetctx)
    if getattr(state.func_id.func, "is_lifted", False):
        _unpack_first_argument(function)
    _skip_inlined_builtins(function)
    _fold_constants(function)
    _rewrite_calls(function)
    if state.func_id.func.__name__ in _ANSWER_WITH_SETS:
        _widen_answers(function)
    function.drop_unused()


class _Function:
    """Numba's form of a function, with ways to read and to add to it."""

    def __init__(self, form: Any, *contexts: Any) -> None:
        self.form, self.contexts = form, contexts
        self.block: Any = None
        self.statement: Any = None
        self.reindex()

    def reindex(self) -> None:
        self.form._definitions = build_definitions(self.form.blocks)

    def statements(self) -> list[Any]:
        return [each for block in self.form.blocks.values() for each in block.body]

    def walk(self) -> Iterator[Any]:
        """Each statement in turn. Meanwhile, `add` puts new ones before it."""
        for block in list(self.form.blocks.values()):
            for statement in list(block.body):
                self.block, self.statement = block, statement
                yield statement
        self.reindex()

    def add(self, value: Any) -> Any:
        """A new variable that holds the value."""
        variable = self.block.scope.make_temp(self.statement.loc)
        self.assign(variable, value)
        return variable

    def assign(self, variable: Any, value: Any) -> None:
        at = next(n for n, each in enumerate(self.block.body) if each is self.statement)
        self.block.body.insert(at, ir.Assign(value, variable, self.statement.loc))
        self.form._definitions[variable.name].append(value)

    def named(self, value: Any) -> Any:
        name = getattr(value, "__name__", "constant")
        return self.add(ir.Global(name, value, self.statement.loc))

    def call(self, function: Any, *args: Any) -> Any:
        return self.add(ir.Expr.call(function, list(args), (), self.statement.loc))

    def pack(self, *items: Any) -> Any:
        return self.add(ir.Expr.build_tuple(list(items), self.statement.loc))

    def item(self, row: Any, index: int) -> Any:
        number = self.add(ir.Const(index, self.statement.loc))
        return self.add(ir.Expr.static_getitem(row, index, number, self.statement.loc))

    def origin(self, variable: Any) -> Any:
        """The one expression that a variable stands for, through any copies; else None."""
        origins, seen, waiting = [], set(), [variable]
        while waiting:
            value = waiting.pop()
            if not isinstance(value, ir.Var):
                origins.append(value)
            elif value.name not in seen:
                seen.add(value.name)
                waiting += self.form._definitions[value.name]
        return origins[0] if len(origins) == 1 else None

    def constant(self, variable: Any) -> Any:
        origin = self.origin(variable)
        if isinstance(origin, ir.Const | ir.Global | ir.FreeVar):
            return origin.value
        if _is(origin, "getattr") and isinstance(owner := self.constant(origin.value), ModuleType):
            return getattr(owner, origin.attr, _UNKNOWN)
        return _UNKNOWN

    def drop_unused(self) -> None:
        """What has been replaced must go, since Numba refuses it even if nothing reads it."""
        dropped = True
        while dropped:
            used = {each.name for statement in self.statements() for each in _reads(statement)}
            dropped = False
            for block in self.form.blocks.values():
                kept = [
                    each
                    for each in block.body
                    if not isinstance(each, ir.Assign)
                    or each.target.name in used
                    or not self._only_makes(each.value)
                ]
                dropped |= len(kept) < len(block.body)
                block.body = kept
        self.reindex()

    def _only_makes(self, value: Any) -> bool:
        simple = isinstance(value, ir.Var | ir.Const | ir.Global | ir.FreeVar)
        return simple or _is(value, "make_function", "build_tuple") or _is_generator(self, value)


def _is(value: Any, *operations: str) -> bool:
    return isinstance(value, ir.Expr) and value.op in operations


def _value(statement: Any) -> Any:
    return statement.value if isinstance(statement, ir.Assign) else None


def _reads(statement: Any) -> list[Any]:
    value = statement.value if isinstance(statement, ir.Assign) else statement
    if isinstance(value, ir.Var):
        return [value]
    return value.list_vars() if isinstance(value, ir.Inst) else []


def _skip_inlined_builtins(function: _Function) -> None:
    """From Python 3.14, `any(generator)` is a loop, and a call only if `any` is redefined."""
    blocks = function.form.blocks
    for block in blocks.values():
        branch = block.terminator
        truth: Any = function.origin(branch.cond) if isinstance(branch, ir.Branch) else None
        test: Any = function.origin(truth.args[0]) if _is(truth, "call") and truth.args else None
        if _is(test, "binop") and test.fn is operator.is_ and "$common_constant" in test.rhs.name:
            asking = id(truth), id(test)
            block.body = [each for each in block.body[:-1] if id(_value(each)) not in asking]
            block.append(ir.Jump(branch.falsebr, branch.loc))
    for label in compute_cfg_from_blocks(blocks).dead_nodes():
        del blocks[label]
    function.reindex()


# Constants.


def _fold_constants(function: _Function) -> None:
    """Makes `Card("red 5")`, `{SKIP, REVERSE}` and `{SKIP: 3}` once, while compiling."""
    for statement in function.walk():
        value = _value(statement)
        made: Any = _UNKNOWN
        if isinstance(value, ir.Const) and isinstance(value.value, frozenset):
            if _is_only_read(function, value):
                made = ConstDict(dict.fromkeys(value.value, True))
        elif _is(value, "build_map") and value.items:
            pairs = [tuple(map(function.constant, pair)) for pair in value.items]
            if all(_UNKNOWN is not each for pair in pairs for each in pair) and (
                _is_only_read(function, value)
            ):
                made = ConstDict(dict(pairs))
        elif _is(value, "call") and len(value.args) == 1:
            cls, text = function.constant(value.func), function.constant(value.args[0])
            if _is_class_of(cls, Code | Handle) and isinstance(text, str):
                try:
                    made = cls(text)
                except Exception as error:
                    raise errors.TypingError(str(error), statement.loc) from None
        if made is not _UNKNOWN:
            statement.value = ir.Global("constant", made, statement.loc)
            function.reindex()


def _is_class_of(value: Any, kinds: Any) -> bool:
    return isinstance(value, type) and issubclass(value, kinds)


def _is_only_read(function: _Function, table: Any) -> bool:
    for statement in function.statements():
        if not any(function.origin(each) is table for each in _reads(statement)):
            continue
        value = _value(statement)
        reads = (
            (isinstance(value, ir.Var) and function.origin(statement.target) is table)
            or _is(value, "getitem", "static_getitem", "getiter")
            or (_is(value, "getattr") and value.attr in _READS_OF_A_DICT)
            or (_is(value, "binop") and value.fn is operator.contains)
            or (_is(value, "build_tuple") and _is_only_captured(function, value))
        )
        if not reads:
            return False
    return True


def _is_only_captured(function: _Function, cells: Any) -> bool:
    """Whether the tuple is what a local function captures, which sets no item of anything."""
    for statement in function.statements():
        made = _value(statement)
        if _is(made, "make_function") and made.closure and function.origin(made.closure) is cells:
            names = {each.opname for each in _instructions(made.code)}
            return names.isdisjoint({"STORE_SUBSCR", "DELETE_SUBSCR"})
    return False


# Calls.


def _rewrite_calls(function: _Function) -> None:
    for statement in function.walk():
        call = _value(statement)
        if not _is(call, "call") or call.vararg or _is_generator(function, call):
            continue
        callee = function.constant(call.func)
        if is_jitted(callee) or callee is functools.reduce:
            continue  # these take only Numba's own kind of function
        _use_our_builtin(function, call, callee)
        if not call.kws:
            call.func = _lifted(function, call.func)
        call.args = [_lifted(function, each) for each in call.args]
        call.kws = [(name, _lifted(function, each)) for name, each in call.kws]


def _use_our_builtin(function: _Function, call: Any, callee: Any) -> None:
    args, options, method = list(call.args), dict(call.kws), function.origin(call.func)
    generated = bool(args) and _is_generator(function, function.origin(args[0]))
    ours = None
    if _is(method, "getattr") and method.attr == "sort" and "key" in options:
        ours, args = builtins.sort, [method.value]
    elif not args:
        return
    elif callee is any or callee is all or callee is reversed:
        ours = {any: builtins.any_of, all: builtins.all_of, reversed: builtins.reversed_of}[callee]
    elif (callee is max or callee is min) and (generated or options):
        ours = builtins.EXTREMES[callee]["default" in options]
        args = args if len(args) == 1 else [function.pack(*args)]
    elif callee is sorted and (generated or "key" in options):
        ours = builtins.sorted_of
    elif generated and (callee is sum or callee is list):
        ours = builtins.sum_of if callee is sum else builtins.list_of
    elif generated and callee is next:
        ours = builtins.first_of if len(args) == 1 else builtins.first_or
    elif len(args) == 1 and (_is_class_of(callee, Handle) or (generated and callee is set)):
        if generated:
            args[0] = function.call(function.named(builtins.list_of), _generator(function, args[0]))
        if callee is not set:
            args[0] = function.call(function.named(builtins.as_set), args[0])
        call.args = args
    if ours is None:
        return
    takes_a_key = "key" in inspect.signature(ours).parameters
    if takes_a_key and ("key" not in options or function.constant(options["key"]) is None):
        options["key"] = function.named(builtins.NO_KEY)
    if generated:
        args[0] = _generator(function, args[0])
    call.func, call.args, call.kws = function.named(ours), args, list(options.items())


# Answers.


def _widen_answers(function: _Function) -> None:
    """Turns a list of cards into a set of them wherever it is about to be returned."""
    for label, block in function.form.blocks.items():
        for cast in [each for each in block.body if _is(_value(each), "cast")]:
            _widen_before_merging(function, cast.value.value, label)
            function.block, function.statement = block, cast
            cast.value.value = function.call(function.named(builtins.as_set), cast.value.value)
    function.reindex()


def _widen_before_merging(function: _Function, merged: Any, label: int) -> None:
    """In `found or DRAW`, a list and a card would meet in a variable of Numba's, and not fit it.

    Numba may set that variable before the list is filled, so the list is widened at the last
    moment: at the end of the last block that only it reaches.
    """
    blocks = function.form.blocks
    settings = {
        at: each
        for at, block in blocks.items()
        for each in block.find_insts(ir.Assign)
        if each.target.name == merged.name
    }
    if not merged.name.startswith("$phi") or len(settings) < 2:
        return
    graph = compute_cfg_from_blocks(blocks)

    def before(start: int, is_far_enough: Callable[[int], bool]) -> set[int]:
        found, seen, waiting = set(), set(), [start]
        while waiting:
            at = waiting.pop()
            if is_far_enough(at):
                found.add(at)
            elif at not in seen:
                seen.add(at)
                waiting += [earlier for earlier, _ in graph.predecessors(at)]
        return found

    def reaching(at: int) -> set[int]:
        return before(at, settings.__contains__)

    for at, setting in settings.items():
        setting.target = blocks[at].scope.make_temp(setting.loc)
        if isinstance(setting.value, ir.Var):
            _widen_before_merging(function, setting.value, at)
    for at in before(label, lambda at: len(reaching(at)) == 1):
        function.block, function.statement = blocks[at], blocks[at].terminator
        value = settings[reaching(at).pop()].target
        function.assign(merged, function.call(function.named(builtins.as_set), value))


# Lifting: the side of the function that makes the closure.


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    return (each for inner in codes_in(code) for each in dis.get_instructions(inner))


def _can_lift(made: Any) -> bool:
    if not _is(made, "make_function") or made.defaults or not made.code.co_argcount:
        return False
    code = made.code
    assigned = {each.argval for each in _instructions(code) if each.opname == "STORE_DEREF"}
    return assigned.isdisjoint(code.co_freevars) and not code.co_flags & inspect.CO_VARARGS


def _is_generator(function: _Function, value: Any) -> bool:
    made: Any = function.origin(value.func) if _is(value, "call") else None
    return _can_lift(made) and made.code.co_name == "<genexpr>"


def _lifted(function: _Function, variable: Any, within: tuple[Any, ...] = ()) -> Any:
    """The variable, or if it stands for a local function, a closure to use in its place."""
    made = function.origin(variable)
    if not _can_lift(made) or made.code.co_flags & inspect.CO_GENERATOR:
        return variable
    if any(made is outer for outer in within):
        raise errors.UnsupportedError("a local function cannot call itself", made.loc)
    return _closure(function, made, [], (*within, made))


def _generator(function: _Function, variable: Any) -> Any:
    call = function.origin(variable)
    return _closure(function, function.origin(call.func), call.args, ())


def _closure(function: _Function, made: Any, extra: list[Any], within: tuple[Any, ...]) -> Any:
    cells = tuple(CellType(None) for _ in made.code.co_freevars)
    lifted: Any = FunctionType(made.code, function.form.func_id.func.__globals__, None, None, cells)
    lifted.is_users = lifted.is_lifted = True
    builtins.known(lifted)
    for context in function.contexts:
        context.refresh()
    captured = function.origin(made.closure).items if made.closure else []
    captured = [_lifted(function, each, within) for each in captured]
    pair = function.pack(function.named(lifted), function.pack(*captured, *extra))
    return function.add(ir.Expr.getattr(pair, "call_closure", function.statement.loc))


# Lifting: the side of the function that is lifted.


def _unpack_first_argument(function: _Function) -> None:
    form, captured, folding = function.form, None, None
    for statement in function.walk():
        value = _value(statement)
        if isinstance(value, ir.Arg) and value.index == 0:
            pair = function.add(value)
            statement.value, captured = function.item(pair, 0), function.item(pair, 1)
            if form.is_generator:
                folding = [function.item(statement.value, index) for index in range(3)]
                statement.value = function.item(captured, len(form.func_id.code.co_freevars))
        elif isinstance(value, ir.FreeVar):
            statement.value = function.item(captured, value.index)
    if folding:
        _fold_in_place_of_yielding(function, *folding)


def _fold_in_place_of_yielding(function: _Function, step: Any, start: Any, key: Any) -> None:
    form = function.form
    form.is_generator = form.func_id.is_generator = False
    state = start.scope.redefine("state", start.loc)
    yields = []
    for statement in function.walk():
        value = _value(statement)
        if isinstance(statement, ir.Assign) and statement.target is key:
            function.assign(state, start)
        elif isinstance(value, ir.Yield):
            outcome = function.call(step, state, value.value, key)
            function.assign(state, function.item(outcome, 1))
            statement.value = function.item(outcome, 0)
            yields.append((function.block, statement))
        elif _is(value, "cast"):
            value.value = state
    for block, stop in yields:
        at = next(n for n, each in enumerate(block.body) if each is stop) + 1
        leave, go_on = ir.Block(block.scope, stop.loc), ir.Block(block.scope, stop.loc)
        result = block.scope.make_temp(stop.loc)
        leave.append(ir.Assign(ir.Expr.cast(state, stop.loc), result, stop.loc))
        leave.append(ir.Return(result, stop.loc))
        label = max(form.blocks) + 1
        form.blocks[label], form.blocks[label + 1] = leave, go_on
        go_on.body = block.body[at:]
        block.body[at:] = [ir.Branch(stop.target, label, label + 1, stop.loc)]
    function.reindex()
