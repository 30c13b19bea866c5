"""A function's instructions, in the same few words for every version of Python."""

import dis
import sys
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType
from typing import Any, NamedTuple

_OTHER_NAMES = {
    "LOAD_FAST_CHECK": "LOAD_FAST",
    "LOAD_FAST_BORROW": "LOAD_FAST",
    "LOAD_CLOSURE": "LOAD_FAST",
    "LOAD_SMALL_INT": "LOAD_CONST",
    "LOAD_ASSERTION_ERROR": "RAISE_VARARGS",
    "JUMP_FORWARD": "JUMP",
    "JUMP_BACKWARD": "JUMP",
    "JUMP_BACKWARD_NO_INTERRUPT": "JUMP",
}
_IDLE = {"RESUME", "NOP", "CACHE", "EXTENDED_ARG", "PRECALL", "NOT_TAKEN", "COPY_FREE_VARS"}
_ENDS = {"JUMP", "RETURN_VALUE", "RAISE_VARARGS", "RERAISE"}
_READS = {"LOAD_FAST", "LOAD_FAST_AND_CLEAR", "LOAD_DEREF", "STORE_DEREF", "MAKE_CELL"}
_BY_NUMBER = {*_READS, "STORE_FAST", "DELETE_FAST"}  # as two variables may share a name
# From Python 3.15, a loop keeps an index on the stack, above what it loops over.
ABOVE_A_LOOP = int(sys.version_info >= (3, 15))
_JUMPS = {*dis.hasjrel, *dis.hasjabs}


class Step(NamedTuple):
    name: str
    argument: Any
    line: int
    target: int | None = None  # the index of the step that it may jump to


class Flow:
    """The steps, where paths meet among them, and which variables are still needed there."""

    def __init__(self, code: CodeType) -> None:
        self.steps: list[Step] = []
        index_at, line = {}, code.co_firstlineno
        for each in dis.get_instructions(code):
            index_at[each.offset] = len(self.steps)
            line = (each.positions and each.positions.lineno) or line
            target = each.argval if each.opcode in _JUMPS else None
            self.steps += [Step(*pair, line, target) for pair in _plainly(each, code)]
        self.steps = [
            each if each.target is None else each._replace(target=index_at[each.target])
            for each in self.steps
        ]
        jumps = [(at, each.target) for at, each in enumerate(self.steps) if each.target is not None]
        self.meetings = {target for _, target in jumps}
        self.loops = {target for at, target in jumps if target <= at}
        self.live = self._liveness()

    def only_raises(self, start: int) -> Step | None:
        """The `raise` that this path runs straight into, if it does."""
        for step in self.steps[start:]:
            if step.name == "RAISE_VARARGS":
                return step
            if step.target is not None or step.name in (*_ENDS, "YIELD_VALUE", "RETURN_GENERATOR"):
                break
        return None

    def is_indexed_at_once(self, at: int) -> bool:
        """Whether what this step pushes is next given a simple index, as in `sizes[seat + 1]`."""
        effects = {"LOAD_FAST": 1, "LOAD_DEREF": 1, "LOAD_CONST": 1, "BINARY_OP": -1}
        depth = 0
        for step in self.steps[at + 1 :]:
            if step.name not in effects or isinstance(step.argument, slice):
                return step.name == "BINARY_SUBSCR" and depth == 1
            depth += effects[step.name]
            if depth < 1:
                break
        return False

    def _liveness(self) -> list[frozenset[int]]:
        live, has_grown = [frozenset[int]()] * (len(self.steps) + 1), True
        while has_grown:
            has_grown = False
            for at, step in reversed(list(enumerate(self.steps))):
                needed = frozenset() if step.name in _ENDS else live[at + 1]
                if step.target is not None:
                    needed |= live[step.target]
                if step.name == "STORE_FAST":
                    needed -= {step.argument}
                elif step.name in _BY_NUMBER:
                    needed |= {step.argument}
                has_grown |= needed != live[at]
                live[at] = needed
        return live


def flow_of(code: CodeType) -> Flow:
    return _flow_of(code, id(code))


@lru_cache(maxsize=1024)
def _flow_of(code: CodeType, _: int) -> Flow:
    """Two functions with other lines or files may have equal code, so its identity counts too."""
    return Flow(code)


def _plainly(instruction: dis.Instruction, code: CodeType) -> Iterator[tuple[str, Any]]:
    name, value = instruction.opname, instruction.argval
    number = instruction.arg or 0
    name = _OTHER_NAMES.get(name, name).replace("_FORWARD", "").replace("_BACKWARD", "")
    if name.count("_FAST") == 2:
        yield f"{name.partition('_')[0]}_FAST", number >> 4
        yield "STORE_FAST" if name.endswith("STORE_FAST") else "LOAD_FAST", number & 15
    elif name in _BY_NUMBER:
        yield name, number
    elif name == "RETURN_CONST":
        yield from (("LOAD_CONST", value), ("RETURN_VALUE", None))
    elif name == "LOAD_COMMON_CONSTANT":
        yield "LOAD_CONST", vars(dis)["_common_constants"][number]
    elif name == "KW_NAMES":
        yield name, code.co_consts[number]
    elif name == "LOAD_GLOBAL" and number & 1:
        steps = [("PUSH_NULL", None), (name, value)]
        yield from reversed(steps) if sys.version_info >= (3, 13) else steps
    elif name in ("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR"):
        yield "LOAD_ATTR" if name == "LOAD_METHOD" else name, value
        if name == "LOAD_METHOD" or (sys.version_info >= (3, 12) and number & 1):
            yield "PUSH_NULL", None  # a call takes it on either side of the function
    elif name == "BINARY_OP":
        yield (
            ("BINARY_SUBSCR", None) if instruction.argrepr == "[]" else (name, instruction.argrepr)
        )
    elif name == "BINARY_SLICE":
        yield from (("BUILD_SLICE", 2), ("BINARY_SUBSCR", None))
    elif name == "STORE_SLICE":
        yield from (("BUILD_SLICE", 2), ("STORE_SUBSCR", None))
    elif name == "CALL_INTRINSIC_1":
        yield instruction.argrepr.removeprefix("INTRINSIC_"), None
    elif name == "GET_ITER":
        yield from [(name, None), *[("PUSH_NULL", None)] * ABOVE_A_LOOP]
    elif name in ("END_FOR", "POP_ITER"):
        yield from [("POP_TOP", None)] * -dis.stack_effect(instruction.opcode)
    elif name not in _IDLE:
        yield name, value if name in ("LOAD_CONST", "COMPARE_OP") or type(value) is str else number
