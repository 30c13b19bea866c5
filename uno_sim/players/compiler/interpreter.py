"""Walks a function's bytecode with a stack of typed values, and writes what each step does.

A call walks the callee in its place. A generator is walked wherever its next item is asked for, and
keeps its variables on the machine's stack meanwhile, as does a variable that a lambda captures.
Each of those has a serial number, so that one that has been made anew is never taken for the old.
"""

import builtins
import inspect
import operator
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from types import CellType, CodeType, FunctionType
from typing import Any

from uno_sim.players.compiler import containers, functions, operations, prelude
from uno_sim.players.compiler.builder import (
    Block,
    Builder,
    Condition,
    Edge,
    Primitive,
    Unreachable,
    joined,
)
from uno_sim.players.compiler.bytecode import ABOVE_A_LOOP, Flow, Step, flow_of
from uno_sim.players.compiler.kinds import (
    INT,
    NONE,
    Const,
    Home,
    Kind,
    Site,
    Value,
    const,
    is_const,
    is_record,
    of,
    parts_of,
    record,
)

_NULL, _UNBOUND = const(object()), const(object())
_MOST_STEPS, _DEEPEST = 200_000, 40  # in all walks; calls within calls
_DONE = -1  # the state of a generator that has returned
_DEFAULTS, _KEYWORD_DEFAULTS, _CELLS = 1, 2, 8  # what a new function is given
_STATEMENTS = {
    **dict.fromkeys(("BEFORE_WITH", "LOAD_SPECIAL"), "`with` does not compile"),
    "STORE_GLOBAL": "it changes a global. Keep what changes in `__init__` or a `memory`",
    "IMPORT_NAME": "an import within a function does not compile. Import at the top of the file",
    **dict.fromkeys(
        ("FORMAT_VALUE", "FORMAT_SIMPLE", "FORMAT_WITH_SPEC", "CONVERT_VALUE", "BUILD_STRING"),
        "making text does not compile. Go by `card.rank` and `card.colour`",
    ),
}
_State = tuple[Block, dict[int, Value], list[Value]]


@dataclass(frozen=True)
class Call:
    """One place where a function is inlined."""

    function: FunctionType
    path: int  # stands for the calls that lead here
    typed_path: int  # and for the types of their arguments too


@dataclass
class _Frame:
    call: Call
    flow: Flow
    is_users: bool
    at: int = 0
    variables: dict[int, Value] = field(default_factory=dict)
    stack: list[Value] = field(default_factory=list)
    keywords: tuple[str, ...] = ()
    waiting: dict[int, list[_State]] = field(default_factory=dict)  # by the step that they lead to
    loops: dict[int, Edge] = field(default_factory=dict)
    returns: list[Edge] = field(default_factory=list)
    yields: list[Edge] = field(default_factory=list)
    resumptions: dict[int, Block] = field(default_factory=dict)


def is_users(function: FunctionType) -> bool:
    """The built-in strategies count, as a user's may inherit from them."""
    module = str(function.__globals__.get("__name__"))
    return not module.startswith("uno_sim.") or module.startswith("uno_sim.strategies")


class Translator(Builder):
    """Writes one entry point of a `Program`."""

    def __init__(self, program: Any) -> None:
        super().__init__(program.inferred)
        self.program = program
        self.changes_memory = False
        self.after_actions: list[Block] = []  # where the code goes on after each of a rule's
        self.library: dict[str, None] = {}  # the operations that it calls
        self.constant_cards: dict[str, Callable[[], Any]] = {}  # by the word that has the code
        self.lookups: list[tuple[Site, Kind, tuple[str, int]]] = []  # of keys, with their lines
        self._frames: list[_Frame] = []

    # For the other modules.

    def here(self) -> int:
        frame = self._frames[-1]
        return self.inferred.number((frame.call.path, frame.at))

    def extent_of(self, home: Home) -> tuple[str, str]:
        """The address of how much of a home is used, and how much it has."""
        if home is Home.MEMORY:
            self.program.grows = True
            return "%memory_used", "%memory_size"
        return self.variable("scratch used"), "%scratch_size"

    def constant(self, value: Any) -> Value:
        return self.program.data.constant(self, value)

    def truth(self, value: Value) -> Condition:
        flag = self.cases(lambda each: self.flag(operations.truth(self, each)), value)
        return self.test("ne", flag.word, 0)

    def run(self, function: Any, *arguments: Value, **keywords: Value) -> Value:
        return self.call(const(function), list(arguments), keywords)

    def call(self, callee: Value, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        return self.cases(lambda each: self._call(each, arguments, keywords), callee)

    def resume(self, generator: Value, ended: list[Block]) -> Value:
        """Its next item. The blocks in which it has none are added to `ended`."""
        _, call, first, depth = generator.kind.cls
        is_latest = self.test("eq", self.read(self.variable(call, "serial")), generator.word)
        self.require(is_latest, "a generator is used after the same line has made another")
        state, start = self.read(self.variable(call, "state")), self.block
        frame = _Frame(call, flow_of(call.function.__code__), is_users(call.function))
        self._pick_up(frame, first, depth)
        self._walk(frame)
        for block, _ in frame.returns:
            self.block = block
            self.write(self.variable(call, "state"), _DONE)
            ended.append(block)
        ended.append(self.new_block())
        table = " ".join(f"i64 {at}, label %{b.label}" for at, b in frame.resumptions.items())
        start.lines.append(f"switch i64 {state}, label %{ended[-1].label} [{table}]")
        return self.merge(frame.yields)[0]

    # Calls.

    def _call(self, callee: Value, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        kind = callee.kind
        what, *details = kind.cls if isinstance(kind.cls, tuple) else (None,)
        if what == "method":
            return self._call(of(details[0]), [*parts_of(callee), *arguments], keywords)
        if what == "closure":
            cells, defaults = map(parts_of, parts_of(callee))
            return self._inline(details[0], cells, defaults, arguments, keywords)
        if not isinstance(kind, Const) or kind.value is None:
            self.misfit("a call", callee)
        function = functions.compiled_form(self, kind.value)
        if isinstance(function, Primitive):
            return self._primitive(function, arguments, keywords)
        cells = [const(cell) for cell in function.__closure__ or ()]
        defaults = [self.constant(each) for each in function.__defaults__ or ()]
        return self._inline(function, cells, defaults, arguments, keywords)

    def _primitive(
        self, primitive: Primitive, arguments: list[Value], keywords: dict[str, Value]
    ) -> Value:
        code, count = primitive.write.__code__, len(arguments)
        if keywords or code.co_argcount != 1 + count:
            self.bind(inspect.signature(primitive.write), [self, *arguments], keywords)

        def write(*values: Value) -> Value:
            named = dict(zip(keywords, values[count:], strict=True))
            return primitive.write(self, *values[:count], **named)

        values = *arguments, *keywords.values()
        return write(*values) if primitive.takes_any else self.cases(write, *values)

    def bind(self, signature: Any, arguments: list[Any], keywords: dict[str, Value]) -> Any:
        try:
            return signature.bind(*arguments, **keywords)
        except TypeError as error:
            self.refuse(f"a call with these arguments does not compile: {error}")

    def _arguments(
        self,
        function: FunctionType,
        defaults: list[Value],
        given: list[Value],
        keywords: dict[str, Value],
    ) -> list[Value]:
        """In the order of the function's variables."""
        code, keywords = function.__code__, dict(keywords)
        count, names = code.co_argcount, code.co_varnames
        has_rest = code.co_flags & inspect.CO_VARARGS
        fallbacks = dict(zip(reversed(names[:count]), reversed(defaults), strict=False))
        fallbacks |= {k: self.constant(v) for k, v in (function.__kwdefaults__ or {}).items()}
        values: list[Any] = given[:count]
        for place in range(len(values), count + code.co_kwonlyargcount):
            named = keywords.pop(names[place], None) if place >= code.co_posonlyargcount else None
            values.append(named or fallbacks.get(names[place]))
        is_wrong = keywords or None in values or (len(given) > count and not has_rest)
        if is_wrong or code.co_flags & inspect.CO_VARKEYWORDS:
            self.refuse(f"`{function.__name__.strip('_')}` does not compile with these arguments")
        return [*values, record(tuple, *given[count:])] if has_rest else values

    def _inline(
        self,
        function: FunctionType,
        cells: list[Value],
        defaults: list[Value],
        arguments: list[Value],
        keywords: dict[str, Value],
    ) -> Value:
        code, own = function.__code__, is_users(function)
        is_under_way = any(each.call.function.__code__ is code for each in self._frames)
        if (own and is_under_way) or len(self._frames) > _DEEPEST:
            self.refuse("a function that calls itself does not compile. Write a loop")
        values = self._arguments(function, defaults, arguments, keywords)
        first_free = len({*code.co_varnames, *code.co_cellvars})
        variables = dict(enumerate(values)) | dict(enumerate(cells, first_free))
        outer = self._frames[-1] if self._frames else None
        paths = (outer.call.path, outer.call.typed_path) if outer else (self.program.entry,) * 2
        step, types = (outer and outer.at, function), tuple(v.type for v in variables.values())
        path, typed_path = (paths[0], step), (paths[1], step, types)
        call = Call(function, self.inferred.number(path), self.inferred.number(typed_path))
        frame = _Frame(call, flow_of(code), own, variables=variables)
        if code.co_flags & (inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR):
            self.refuse("`async` does not compile")
        # Any exception is a trap, so only Python runs an `except`. But it also runs a generator's
        # handlers when that is dropped unfinished, which is no trap.
        for each in frame.flow.steps if code.co_flags & inspect.CO_GENERATOR else ():
            if each.name == "PUSH_EXC_INFO":
                self.place = code.co_filename, each.line
                self.refuse("`try` does not compile in a generator")
        self._go(frame, self.block, 0)
        self._walk(frame)
        return self.merge(frame.returns)[0]

    def _serial(self) -> Value:
        counter = self.variable("serial")
        serial = self.op("add", self.read(counter), 1)
        self.write(counter, serial)
        return of(INT, serial)

    def _put_down(self, frame: _Frame, at: int) -> None:
        """Keeps a generator's variables, to go on from that step."""
        self.write(self.variable(frame.call, "state"), at)
        for place, value in enumerate(_live(frame.flow, at, frame.variables, frame.stack)):
            self.put((frame.call, at, place), value)

    def _pick_up(self, frame: _Frame, at: int, depth: int) -> None:
        self.block = frame.resumptions[at] = self.new_block()
        live = sorted(frame.flow.live[at])
        values = [self.fetch((frame.call, at, place)) for place in range(len(live) + depth)]
        state = self.block, dict(zip(live, values, strict=False)), values[len(live) :]
        frame.waiting.setdefault(at, []).append(state)

    # The walk.

    def _go(self, frame: _Frame, block: Block | None, at: int, *pushed: Value) -> None:
        if block:
            state = block, dict(frame.variables), [*frame.stack, *pushed]
            frame.waiting.setdefault(at, []).append(state)

    def _walk(self, frame: _Frame) -> None:
        self._frames.append(frame)
        while frame.waiting:
            frame.at = at = min(frame.waiting)
            edges = [(b, _live(frame.flow, at, *state)) for b, *state in frame.waiting.pop(at)]
            try:
                values = self._loop(frame, edges) if at in frame.flow.loops else self.merge(edges)
                live = sorted(frame.flow.live[at])
                frame.variables = dict(zip(live, values, strict=False))
                frame.stack = values[len(live) :]
                self._run_straight(frame)
            except Unreachable:
                continue
        self._frames.pop()

    def _loop(self, frame: _Frame, edges: list[Edge]) -> list[Value]:
        """The head of a loop is written once. If its types turn out too narrow, so is the walk."""
        columns = enumerate(zip(*(values for _, values in edges), strict=True))
        key = frame.call.typed_path, frame.at
        types = [self.inferred.type_of((*key, place), joined(each)) for place, each in columns]
        is_new = frame.at not in frame.loops
        if is_new:
            frame.loops[frame.at] = self.meeting(types)
        head, there = frame.loops[frame.at]
        for block, values in edges if types == [each.type for each in there] else ():
            self.arrive(block, values, head, there)
        if not is_new:
            raise Unreachable
        self.block = head
        return there

    def _run_straight(self, frame: _Frame) -> None:
        flow, file = frame.flow, frame.call.function.__code__.co_filename
        if raising := flow.only_raises(frame.at):
            self.place = (file, raising.line) if frame.is_users else self.place
            self.trap("Python raises here")
        while True:
            step = flow.steps[frame.at]
            self.place = (file, step.line) if frame.is_users else self.place
            self.program.steps += 1
            if self.program.steps > _MOST_STEPS:
                self.refuse("it is too large, once each function is put in the place of its call")
            if (handle := getattr(self, f"_{step.name.lower()}_step", None)) is None:
                self.refuse(_STATEMENTS.get(step.name, "this kind of statement does not compile"))
            if (result := handle(frame, step)) is not None:
                frame.stack.append(result)
            frame.at += 1
            if frame.at in flow.meetings:
                self._go(frame, self.block, frame.at)
                return

    # Steps that move values about. What a step returns is pushed.

    def _pop_top_step(self, frame: _Frame, step: Step) -> None:
        frame.stack.pop()

    def _push_null_step(self, frame: _Frame, step: Step) -> Value:
        return _NULL

    def _copy_step(self, frame: _Frame, step: Step) -> Value:
        return frame.stack[-step.argument]

    def _swap_step(self, frame: _Frame, step: Step) -> None:
        stack, other = frame.stack, -step.argument
        stack[-1], stack[other] = stack[other], stack[-1]

    def _load_const_step(self, frame: _Frame, step: Step) -> Value:
        is_code = isinstance(step.argument, CodeType)
        return const(step.argument) if is_code else self.constant(step.argument)

    def _load_global_step(self, frame: _Frame, step: Step) -> Value:
        function, name = frame.call.function, step.argument
        scope = function.__globals__ if name in function.__globals__ else vars(builtins)
        if name not in scope:
            self.refuse(f"the name `{name}` is not defined")
        if frame.is_users and name in self.program.changed_in(function.__globals__):
            self.refuse(f"it reads `{name}`, a global that changes")
        return self.constant(scope[name])

    def _load_fast_step(self, frame: _Frame, step: Step) -> Value:
        value = frame.variables.get(step.argument, _UNBOUND)
        if _UNBOUND.kind not in value.type:
            return value
        is_unbound = self.has_kind(value, _UNBOUND.kind)
        self.require(self.negated(is_unbound), "a variable has no value yet")
        kinds = tuple(each for each in value.type if each != _UNBOUND.kind)
        return Value(kinds, value.words, value.tag if len(kinds) > 1 else None)

    def _load_fast_and_clear_step(self, frame: _Frame, step: Step) -> Value:
        return frame.variables.pop(step.argument, _UNBOUND)

    def _store_fast_step(self, frame: _Frame, step: Step) -> None:
        frame.variables[step.argument] = frame.stack.pop()

    def _delete_fast_step(self, frame: _Frame, step: Step) -> None:
        self._load_fast_step(frame, step)
        del frame.variables[step.argument]

    def _make_cell_step(self, frame: _Frame, step: Step) -> None:
        value = frame.variables.get(step.argument, _UNBOUND)
        cell = record(("cell", frame.call.typed_path, frame.at), self._serial())
        frame.variables[step.argument] = cell
        if value != _UNBOUND:
            self._fill(cell, value)

    def _fill(self, cell: Value, value: Value) -> Value:
        if isinstance(cell.kind, Const):
            self.refuse("it changes a variable that outlives the call")
        self.put(cell.kind.cls, value)
        self.write(self.variable(cell.kind.cls, "serial"), cell.word)
        return NONE

    def _store_deref_step(self, frame: _Frame, step: Step) -> None:
        value = frame.stack.pop()
        self.cases(lambda cell: self._fill(cell, value), frame.variables[step.argument])

    def _load_deref_step(self, frame: _Frame, step: Step) -> Value:
        def content(cell: Value) -> Value:
            if isinstance(cell.kind, Const):
                try:
                    return self.constant(cell.kind.value.cell_contents)
                except ValueError:
                    self.trap("a variable has no value yet")
            serial = self.read(self.variable(cell.kind.cls, "serial"))
            reason = "a captured variable has no value yet, or is that of an earlier call"
            self.require(self.test("eq", serial, cell.word), reason)
            return self.fetch(cell.kind.cls)

        return self.cases(content, frame.variables[step.argument])

    # Jumps.

    def _jump_step(self, frame: _Frame, step: Any) -> None:
        self._go(frame, self.block, step.target)
        raise Unreachable

    def _branch(self, frame: _Frame, step: Any, jumps: Condition, *kept: Value) -> None:
        there, on = self.fork(jumps)
        self._go(frame, there, step.target, *kept)
        self._go(frame, on, frame.at + 1)
        raise Unreachable

    def _pop_jump_if_true_step(self, frame: _Frame, step: Step) -> None:
        self._branch(frame, step, self.truth(frame.stack.pop()))

    def _pop_jump_if_false_step(self, frame: _Frame, step: Step) -> None:
        self._branch(frame, step, self.negated(self.truth(frame.stack.pop())))

    def _pop_jump_if_none_step(self, frame: _Frame, step: Step) -> None:
        self._branch(frame, step, self._is_none(frame.stack.pop()))

    def _pop_jump_if_not_none_step(self, frame: _Frame, step: Step) -> None:
        self._branch(frame, step, self.negated(self._is_none(frame.stack.pop())))

    def _is_none(self, value: Value) -> Condition:
        return NONE.kind in value.type and self.has_kind(value, NONE.kind)

    def _jump_if_true_or_pop_step(self, frame: _Frame, step: Step) -> None:
        value = frame.stack.pop()
        self._branch(frame, step, self.truth(value), value)

    def _jump_if_false_or_pop_step(self, frame: _Frame, step: Step) -> None:
        value = frame.stack.pop()
        self._branch(frame, step, self.negated(self.truth(value)), value)

    def _return_value_step(self, frame: _Frame, step: Step) -> None:
        frame.returns.append((self.block, [frame.stack.pop()]))
        raise Unreachable

    def _raise_varargs_step(self, frame: _Frame, step: Step) -> None:
        self.trap("Python raises here")

    def _get_iter_step(self, frame: _Frame, step: Step) -> Value:
        return self.run(operations.start_loop, frame.stack.pop())

    def _for_iter_step(self, frame: _Frame, step: Any) -> None:
        (loop, *above), ended = _popped(frame, 1 + ABOVE_A_LOOP), list[Block]()
        with suppress(Unreachable):
            pair = self.cases(lambda each: operations.advance(self, each, ended), loop)
            loop, item = parts_of(pair)
            self._go(frame, self.block, frame.at + 1, loop, *above, item)
        left = [_NULL, *above, _NULL] if sys.version_info >= (3, 12) else []  # for the end to pop
        for block in ended:
            self._go(frame, block, step.target, *left)
        raise Unreachable

    def _return_generator_step(self, frame: _Frame, step: Step) -> None:
        serial, following = self._serial(), frame.at + 1
        self.write(self.variable(frame.call, "serial"), serial.word)
        frame.stack.append(NONE)
        self._put_down(frame, following)
        generator = record(("generator", frame.call, following, len(frame.stack)), serial)
        frame.returns.append((self.block, [generator]))
        raise Unreachable

    def _yield_value_step(self, frame: _Frame, step: Step) -> None:
        item, following = frame.stack.pop(), frame.at + 1
        frame.stack.append(NONE)
        self._put_down(frame, following)
        frame.yields.append((self.block, [item]))
        if following not in frame.resumptions:
            self._pick_up(frame, following, len(frame.stack))
        raise Unreachable

    # Calls and functions.

    def _kw_names_step(self, frame: _Frame, step: Step) -> None:
        frame.keywords = step.argument

    def _call_kw_step(self, frame: _Frame, step: Step) -> Value:
        frame.keywords = tuple(each.kind.value for each in parts_of(frame.stack.pop()))
        return self._call_step(frame, step)

    def _call_step(self, frame: _Frame, step: Step) -> Value:
        callee, *arguments = (each for each in _popped(frame, step.argument + 2) if each != _NULL)
        names, frame.keywords = frame.keywords, ()
        count = len(arguments) - len(names)
        if callee == const(super) and not arguments:
            function = frame.call.function
            cells = dict(
                zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
            )
            if "__class__" not in cells:
                self.refuse("`super()` compiles only directly within a method")
            arguments, count = [const(cells["__class__"].cell_contents), operations.SELF], 2
        return self.call(
            callee, arguments[:count], dict(zip(names, arguments[count:], strict=True))
        )

    def _call_function_ex_step(self, frame: _Frame, step: Step) -> Value:
        count = 4 if sys.version_info >= (3, 14) else 3 + (step.argument & 1)
        callee, *rest = (each for each in _popped(frame, count) if each != _NULL)
        if callee in (const(max), const(min)) and len(rest) == 1:
            return self.run(prelude.of_several, callee, *rest)
        if len(rest) > 1 or not is_record(rest[0].kind, tuple):
            self.refuse("`*` and `**` in a call compile only for a tuple of a fixed length")
        return self.call(callee, parts_of(rest[0]), {})

    def _load_super_attr_step(self, frame: _Frame, step: Step) -> Value:
        parent, *arguments = _popped(frame, 3)
        return operations.attribute(self, self.call(parent, arguments, {}), step.argument)

    def _make_function_step(self, frame: _Frame, step: Step) -> Value:
        code, scope = frame.stack.pop().kind.value, frame.call.function.__globals__
        cells = tuple(CellType() for _ in code.co_freevars)
        made = FunctionType(code, scope, None, None, cells)
        function = const(self.program.local_functions.setdefault((id(code), id(scope)), made))
        for part in (_CELLS, 4, _KEYWORD_DEFAULTS, _DEFAULTS):
            if step.argument & part:
                function = self._given(function, part, frame.stack.pop())
        return function

    def _set_function_attribute_step(self, frame: _Frame, step: Step) -> Value:
        value, function = _popped(frame, 2)
        return self._given(function, step.argument, value)

    def _given(self, function: Value, part: int, value: Value) -> Value:
        if part == _KEYWORD_DEFAULTS:
            self.refuse("a local function with keyword-only defaults does not compile")
        if part not in (_CELLS, _DEFAULTS):
            return function
        if is_const(function):
            function = record(("closure", function.kind.value), record(tuple), record(tuple))
        cells, defaults = parts_of(function)
        return record(function.kind.cls, *((value, defaults) if part == _CELLS else (cells, value)))

    # Operators.

    def _binary_op_step(self, frame: _Frame, step: Step) -> Value:
        return self.run(operations.BY_SIGN[step.argument], *_popped(frame, 2))

    _compare_op_step = _binary_op_step

    def _contains_op_step(self, frame: _Frame, step: Step) -> Value:
        item, items = _popped(frame, 2)
        found = self.truth(self.run(operator.contains, items, item))
        return self.flag(self.negated(found) if step.argument else found)

    def _is_op_step(self, frame: _Frame, step: Step) -> Value:
        same = self.truth(self.run(operator.is_, *_popped(frame, 2)))
        return self.flag(self.negated(same) if step.argument else same)

    def _to_bool_step(self, frame: _Frame, step: Step) -> Value:
        return self.flag(self.truth(frame.stack.pop()))

    def _unary_not_step(self, frame: _Frame, step: Step) -> Value:
        return self.flag(self.negated(self.truth(frame.stack.pop())))

    def _load_attr_step(self, frame: _Frame, step: Step) -> Value:
        owner, name = frame.stack.pop(), step.argument
        is_view = owner in (operations.VIEW, operations.TABLE)
        if is_view and name in operations.BY_SEAT and frame.flow.is_indexed_at_once(frame.at):
            return record(("by seat", name))
        return self.cases(lambda each: operations.attribute(self, each, name), owner)

    def _store_attr_step(self, frame: _Frame, step: Step) -> None:
        value, owner = _popped(frame, 2)
        if owner != operations.SELF:
            self.refuse(f"setting `{step.argument}` of anything but `self` does not compile")
        self.program.data.remember(self, step.argument, value)

    def _store_subscr_step(self, frame: _Frame, step: Step) -> None:
        value, owner, index = _popped(frame, 3)
        self.run(operator.setitem, owner, index, value)

    def _delete_subscr_step(self, frame: _Frame, step: Step) -> None:
        self.run(operator.delitem, *_popped(frame, 2))

    # Containers.

    def _build_tuple_step(self, frame: _Frame, step: Step) -> Value:
        return record(tuple, *_popped(frame, step.argument))

    def _build_slice_step(self, frame: _Frame, step: Step) -> Value:
        return record(slice, *[*_popped(frame, step.argument), NONE][:3])

    def _build_list_step(self, frame: _Frame, step: Step) -> Value:
        row = containers.new_row(self, list)
        for item in _popped(frame, step.argument):
            containers.append(self, row, item)
        return row

    def _build_set_step(self, frame: _Frame, step: Step) -> Value:
        made = containers.new_keyed(self, set)
        self.run(prelude.Set.update, made, record(tuple, *_popped(frame, step.argument)))
        return made

    def _build_map_step(self, frame: _Frame, step: Step) -> Value:
        items = _popped(frame, 2 * step.argument)
        return self._dict(items[::2], items[1::2])

    def _build_const_key_map_step(self, frame: _Frame, step: Step) -> Value:
        *values, keys = _popped(frame, step.argument + 1)
        return self._dict(parts_of(keys), values)

    def _dict(self, keys: list[Value], values: list[Value]) -> Value:
        made = containers.new_keyed(self, dict)
        if keys:
            self.run(prelude.put_all, made, record(tuple, *keys), record(tuple, *values))
        return made

    def _unpack_sequence_step(self, frame: _Frame, step: Step) -> None:
        count = step.argument

        def as_tuple(items: Value) -> Value:
            if is_record(items.kind, tuple) and len(items.kind.parts) == count:
                return items
            row = self.run(prelude.exactly, items, of(INT, count))
            return record(tuple, *(containers.read_item(self, row, n) for n in range(count)))

        frame.stack += reversed(parts_of(self.cases(as_tuple, frame.stack.pop())))

    def _unpack_ex_step(self, frame: _Frame, step: Step) -> None:
        after, before = divmod(step.argument, 256)
        counts = of(INT, before), of(INT, after)
        row, middle = parts_of(self.run(prelude.around, frame.stack.pop(), *counts))
        ends = [self.run(operator.getitem, row, of(INT, n)) for n in range(-after, before)]
        frame.stack += reversed([*ends[after:], middle, *ends[:after]])


def _of_the_top(count: int, function: Any) -> Callable[..., Value]:
    return lambda t, frame, step: t.run(function, *_popped(frame, count))


def _adding(count: int, function: Any) -> Callable[..., None]:
    """A step of a comprehension, whose container lies further down the stack."""

    def add(t: Translator, frame: _Frame, step: Step) -> None:
        items = _popped(frame, count)
        t.run(function, frame.stack[-step.argument], *items)

    return add


for _name, _handler in {
    "unary_negative": _of_the_top(1, operator.neg),
    "unary_positive": _of_the_top(1, operator.pos),
    "unary_invert": _of_the_top(1, operator.invert),
    "list_to_tuple": _of_the_top(1, tuple),
    "binary_subscr": _of_the_top(2, operator.getitem),
    "list_append": _adding(1, containers.push),
    "list_extend": _adding(1, prelude.List.extend),
    "set_add": _adding(1, prelude.Set.add),
    "set_update": _adding(1, prelude.Set.update),
    "map_add": _adding(2, prelude.put),
    "dict_update": _adding(1, prelude.Dict.update),
}.items():
    setattr(Translator, f"_{_name}_step", _handler)


def _popped(frame: _Frame, count: int) -> list[Value]:
    rest = len(frame.stack) - count
    values, frame.stack[rest:] = frame.stack[rest:], []
    return values


def _live(flow: Flow, at: int, variables: Any, stack: Any) -> list[Value]:
    return [*(variables.get(each, _UNBOUND) for each in sorted(flow.live[at])), *stack]
