"""Sets of up to 128 bits: one source, and one word of machine code wherever that is enough.

A bitset is a pair of words. Whatever reads, makes or tests one chooses between the two-word answer
and the one-word answer by `one_word`, a flag that is false at run time. For an entry point that
knows ONE_WORD, the linker makes it true, so LLVM drops every instruction for the high words.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, lower_cast, models, register_model

from uno_sim.jit import thread_local
from uno_sim.jit.known import KNOWABLE, ONE_WORD

WORD = ir.IntType(64)
thread_local.export_symbols()


class BitsetType(types.Type):
    def __init__(self) -> None:
        super().__init__("bitset")

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if is_word(other) else None

    def unify(self, context: Any, other: Any) -> Any:
        return self if is_word(other) else None


bitset = BitsetType()


@register_model(BitsetType)
class _Model(models.StructModel):
    def __init__(self, manager: Any, kind: BitsetType) -> None:
        super().__init__(manager, kind, [("low", types.int64), ("high", types.int64)])


def is_word(kind: Any) -> bool:
    """A plain whole number, and not a code such as a card."""
    return isinstance(kind, types.Integer) and not hasattr(kind, "cls")


def state_word(builder: Any, index: int, name: str = "") -> Any:
    """A word of `thread_local`'s state, which never changes while compiled code runs."""
    module = builder.module
    state = module.globals.get(thread_local.STATE)
    if state is None:
        state = ir.GlobalVariable(module, ir.ArrayType(WORD, 3), thread_local.STATE)
        state.global_constant = True
    return builder.load(cgutils.gep_inbounds(builder, state, 0, index), name)


def one_word(builder: Any) -> Any:
    """It is read once, at the start of the function."""
    function = builder.function
    if "one_word" not in vars(function):
        start = ir.IRBuilder()
        start.position_at_start(function.entry_basic_block)
        zero = state_word(start, thread_local.ZERO, f"{KNOWABLE}{ONE_WORD}")
        function.one_word = start.icmp_signed("!=", zero, WORD(0))
        if builder.block is function.entry_basic_block:
            builder.position_at_end(builder.block)
    return function.one_word


def high_part(builder: Any, value: Any) -> Any:
    """Something that follows from a high word: so 0 where there are none."""
    return builder.select(one_word(builder), value.type(None), value)


def pair(builder: Any, low: Any, high: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, [low, high])


def words(builder: Any, bits: Any) -> tuple[Any, Any]:
    return builder.extract_value(bits, 0), high_part(builder, builder.extract_value(bits, 1))


def constant(builder: Any, bits: int) -> Any:
    return pair(builder, WORD(bits & 2**64 - 1), WORD(bits >> 64))


def is_empty(builder: Any, bits: Any) -> Any:
    return builder.icmp_signed("==", builder.or_(*words(builder, bits)), WORD(0))


@lower_cast(types.Integer, BitsetType)
def _from_word(context: Any, builder: Any, given: Any, _: Any, value: Any) -> Any:
    """The sign fills the high word, so that `bits & ~FLAG` keeps it, as in Python."""
    low = context.cast(builder, value, given, types.int64)
    return pair(builder, low, builder.ashr(low, WORD(63)))


def _define(operations: list[Any], arity: int, result: Any, emit: Callable[..., Any]) -> None:
    class Template(AbstractTemplate):
        def generic(self, args: Any, _: Any) -> Any:
            fits = bitset in args and all(each == bitset or is_word(each) for each in args)
            return result(*[bitset] * arity) if fits and len(args) == arity else None

    for operation in operations:
        infer_global(operation)(Template)
        lower_builtin(operation, *[BitsetType] * arity)(
            lambda context, builder, sig, args: emit(builder, *args)
        )


def _by_word(instruction: str) -> Callable[..., Any]:
    def emit(builder: Any, *sets: Any) -> Any:
        columns = ([builder.extract_value(each, index) for each in sets] for index in (0, 1))
        return pair(builder, *(getattr(builder, instruction)(*column) for column in columns))

    return emit


def _are_equal(builder: Any, left: Any, right: Any) -> Any:
    return is_empty(builder, _by_word("xor")(builder, left, right))


def _negated(test: Callable[..., Any]) -> Callable[..., Any]:
    return lambda builder, *sets: builder.not_(test(builder, *sets))


_define([operator.and_, operator.iand], 2, bitset, _by_word("and_"))
_define([operator.or_, operator.ior], 2, bitset, _by_word("or_"))
_define([operator.xor, operator.ixor], 2, bitset, _by_word("xor"))
_define([operator.invert], 1, bitset, _by_word("not_"))
_define([operator.eq], 2, types.boolean, _are_equal)
_define([operator.ne], 2, types.boolean, _negated(_are_equal))
_define([operator.not_], 1, types.boolean, is_empty)
_define([operator.truth, bool], 1, types.boolean, _negated(is_empty))
