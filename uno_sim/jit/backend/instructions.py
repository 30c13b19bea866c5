"""The machine twins of `intrinsics.py`, in portable LLVM: it picks what the processor offers."""

import ctypes
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from uno_sim.jit import intrinsics, thread_local
from uno_sim.jit.backend import bitsets
from uno_sim.jit.backend.bitsets import bitset, high_part, pair, words
from uno_sim.jit.backend.memory import ADDRESS, BYTE, WORD, StructPlace

BIT = ir.IntType(1)
LANES = 64
int64 = types.int64


def twin_of(intrinsic: Any, typer: Callable[..., Any]) -> Callable[[Any], Any]:
    """Registers `emit(context, builder, signature, *args)`; `typer` gives the signature."""

    def register(emit: Any) -> Any:
        class Template(AbstractTemplate):
            key = intrinsic

            def generic(self, args: Any, _: Any) -> Any:
                return typer(*map(types.unliteral, args))

        infer_global(intrinsic, types.Function(Template))
        lower_builtin(intrinsic, types.VarArg(types.Any))(
            lambda context, builder, sig, args: emit(context, builder, sig, *args)
        )
        return emit

    return register


def _words(*args: Any) -> Any:
    return int64(*[int64] * len(args))


def has(context: Any, feature: str) -> bool:
    """Whether the processor that is compiled for has it."""
    return feature in context.codegen().magic_tuple()[2].split(",")


def llvm_call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


@twin_of(intrinsics.wrap, _words)
def _wrap(context: Any, builder: Any, sig: Any, number: Any) -> Any:
    """Numba tells LLVM that signed arithmetic never overflows, and the linker takes that back."""
    return number


@twin_of(intrinsics.high_product, _words)
def _high_product(context: Any, builder: Any, sig: Any, left: Any, right: Any) -> Any:
    wide = ir.IntType(128)
    product = builder.mul(builder.zext(left, wide), builder.zext(right, wide))
    return builder.trunc(builder.lshr(product, wide(64)), WORD)


def _of_bits(result: Any, *rest: Any) -> Callable[..., Any]:
    """The typer of what takes a word or a bitset first. With no `result`, it returns the same."""

    def typer(bits: Any, *_: Any) -> Any:
        kind = bitset if bits == bitset else int64
        return (result or kind)(kind, *rest)

    return typer


def _is_zero(builder: Any, word: Any) -> Any:
    return builder.icmp_signed("==", word, WORD(0))


def _is_high(builder: Any, place: Any) -> Any:
    return high_part(builder, builder.icmp_signed(">=", place, WORD(LANES)))


def _in_either_word(builder: Any, is_high: Any, word: Any) -> Any:
    low, high = builder.select(is_high, WORD(0), word), builder.select(is_high, word, WORD(0))
    return pair(builder, low, high)


@twin_of(intrinsics.bit, lambda _: bitset(int64))
def emit_bit(context: Any, builder: Any, sig: Any, place: Any) -> Any:
    word = builder.shl(WORD(1), builder.and_(place, WORD(LANES - 1)))
    return _in_either_word(builder, _is_high(builder, place), word)


@twin_of(intrinsics.has_bit, lambda *_: types.boolean(bitset, int64))
def _has_bit(context: Any, builder: Any, sig: Any, bits: Any, place: Any) -> Any:
    low, high = words(builder, bits)
    word = builder.select(_is_high(builder, place), high, low)
    return builder.trunc(builder.lshr(word, builder.and_(place, WORD(LANES - 1))), BIT)


@twin_of(intrinsics.without_lowest, lambda _: bitset(bitset))
def _without_lowest(context: Any, builder: Any, sig: Any, bits: Any) -> Any:
    low, high = words(builder, bits)
    borrowed = builder.zext(_is_zero(builder, low), WORD)
    parts = ((low, WORD(1)), (high, borrowed))
    return pair(builder, *(builder.and_(word, builder.sub(word, less)) for word, less in parts))


@twin_of(intrinsics.low_word, lambda _: int64(bitset))
def _low_word(context: Any, builder: Any, sig: Any, bits: Any) -> Any:
    return words(builder, bits)[0]


@twin_of(intrinsics.never_inline, types.none)
def _never_inline(context: Any, builder: Any, sig: Any) -> Any:
    builder.function.attributes.discard("alwaysinline")
    builder.function.attributes.add("noinline")
    return context.get_dummy_value()


@twin_of(intrinsics.count_bits, _of_bits(int64))
def _count_bits(context: Any, builder: Any, sig: Any, bits: Any) -> Any:
    if sig.args[0] == bitset:
        return builder.add(*map(builder.ctpop, words(builder, bits)))
    return builder.ctpop(bits)


@twin_of(intrinsics.lowest_bit, _of_bits(int64))
def _lowest_bit(context: Any, builder: Any, sig: Any, bits: Any) -> Any:
    if sig.args[0] != bitset:
        return builder.cttz(bits, BIT(0))
    low, high = words(builder, bits)
    beyond = builder.select(_is_zero(builder, low), builder.cttz(high, BIT(0)), WORD(0))
    return builder.add(builder.cttz(low, BIT(0)), high_part(builder, beyond))


@twin_of(intrinsics.nth_of, _of_bits(None, int64))
def _nth_of(context: Any, builder: Any, sig: Any, bits: Any, n: Any) -> Any:
    if sig.args[0] != bitset:
        return _nth_in_word(context, builder, bits, n)
    low, high = words(builder, bits)
    beyond = builder.sub(n, builder.ctpop(low))
    is_high = high_part(builder, builder.icmp_signed(">=", beyond, WORD(0)))
    word, n = builder.select(is_high, high, low), builder.select(is_high, beyond, n)
    return _in_either_word(builder, is_high, _nth_in_word(context, builder, word, n))


def _nth_in_word(context: Any, builder: Any, bits: Any, n: Any) -> Any:
    processor = context.codegen().magic_tuple()[1]
    # The first two Zen generations have PDEP, but take hundreds of cycles over it.
    if has(context, "+bmi2") and processor not in ("znver1", "znver2"):
        return llvm_call(builder, "llvm.x86.bmi.pdep.64", WORD, builder.shl(WORD(1), n), bits)
    left = cgutils.alloca_once_value(builder, bits)
    with cgutils.for_range(builder, n):
        now = builder.load(left)
        builder.store(builder.and_(now, builder.sub(now, WORD(1))), left)
    rest = builder.load(left)
    return builder.and_(rest, builder.neg(rest))


def _either(condition: Any, if_true: Any, if_false: Any) -> Any:
    mixed = bitset if bitset in (if_true, if_false) else int64
    result = if_true if if_true == if_false else mixed
    return result(types.boolean, result, result)


@twin_of(intrinsics.opaque, _words)
def emit_opaque(context: Any, builder: Any, sig: Any, value: Any) -> Any:
    copy = builder.asm(ir.FunctionType(WORD, [WORD]), "", "=r,0", [value], side_effect=False)
    for promise in ("readnone", "nounwind"):
        copy.attributes.add(promise)
    return copy


@twin_of(intrinsics.select, _either)
def _select(context: Any, builder: Any, sig: Any, condition: Any, *options: Any) -> Any:
    if sig.return_type == bitset:
        columns = zip(*(words(builder, each) for each in options), strict=True)
        return pair(builder, *(_branchless(builder, condition, *column) for column in columns))
    return _branchless(builder, condition, *options)


def _branchless(builder: Any, condition: Any, *options: Any) -> Any:
    chosen = builder.select(condition, *options)
    chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
    return chosen


@twin_of(intrinsics.unlikely, lambda _: types.boolean(types.boolean))
def _rarely(context: Any, builder: Any, sig: Any, condition: Any) -> Any:
    return llvm_call(builder, "llvm.expect.i1", BIT, condition, BIT(0))


@twin_of(intrinsics.assume, lambda _: types.none(types.boolean))
def _assume(context: Any, builder: Any, sig: Any, condition: Any) -> Any:
    builder.assume(condition)
    return context.get_dummy_value()


@twin_of(intrinsics.prefetch, lambda _: types.none(int64))
def _prefetch(context: Any, builder: Any, sig: Any, address: Any) -> Any:
    to_read, keep_close, as_data = map(ir.IntType(32), (0, 3, 1))
    line = builder.inttoptr(address, ADDRESS)
    llvm_call(builder, "llvm.prefetch.p0", ir.VoidType(), line, to_read, keep_close, as_data)
    return context.get_dummy_value()


def _vector_at(builder: Any, address: Any, word: int, item: Any = BYTE) -> Any:
    """The items that stand for one word of a bitset."""
    kind = ir.VectorType(item, LANES)
    start = builder.gep(address, [WORD(word * LANES * item.width // 8)], source_etype=BYTE)
    return builder.load(builder.bitcast(start, kind.as_pointer()), align=1, typ=kind)


def _total(builder: Any, vector: Any) -> Any:
    item = vector.type.element
    total = llvm_call(builder, f"llvm.vector.reduce.add.v{LANES}i{item.width}", item, vector)
    return builder.zext(total, WORD)


def _sum_of_bytes(context: Any, builder: Any, vector: Any) -> Any:
    """LLVM finds PSADBW by itself, but only after it has widened the bytes and cut them down."""
    if not has(context, "+avx2"):
        return _total(builder, builder.zext(vector, ir.VectorType(ir.IntType(16), LANES)))

    def sums_from(first: int) -> Any:
        places = ir.VectorType(ir.IntType(32), 32)(list(range(first, first + 32)))
        half, sums = builder.shuffle_vector(vector, vector, places), ir.VectorType(WORD, 4)
        return llvm_call(builder, "llvm.x86.avx2.psad.bw", sums, half, half.type(None))

    both = builder.add(sums_from(0), sums_from(32))
    return llvm_call(builder, "llvm.vector.reduce.add.v4i64", WORD, both)


def _sum_of_words(builder: Any, low: Any, high: Any) -> Any:
    return builder.add(low, high_part(builder, high))


@twin_of(intrinsics.sum_at, lambda counts, _, *less: int64(counts, bitset, *less))
def _sum_at(context: Any, builder: Any, sig: Any, counts: Any, bits: Any, *less: Any) -> Any:
    def total(index: int, word: Any) -> Any:
        vector = _vector_at(builder, counts, index)
        for each in less:
            vector = builder.sub(vector, _vector_at(builder, each, index))
        mask = builder.bitcast(word, ir.VectorType(BIT, LANES))
        return _sum_of_bytes(context, builder, builder.select(mask, vector, vector.type(None)))

    return _sum_of_words(builder, *map(total, (0, 1), words(builder, bits)))


@twin_of(intrinsics.dot, int64)
def _dot(context: Any, builder: Any, sig: Any, counts: Any, weights: Any) -> Any:
    def total(index: int) -> Any:
        wide = ir.VectorType(ir.IntType(32), LANES)
        left = builder.zext(_vector_at(builder, counts, index), wide)
        right = builder.sext(_vector_at(builder, weights, index, ir.IntType(16)), wide)
        return _total(builder, builder.mul(left, right))

    return _sum_of_words(builder, total(0), total(1))


def _comparison(sign: str) -> Any:
    def emit(context: Any, builder: Any, sig: Any, numbers: Any, value: Any) -> Any:
        wide = ir.VectorType(ir.IntType(16), LANES)
        vector = builder.load(builder.bitcast(numbers, wide.as_pointer()), align=2, typ=wide)
        first = builder.insert_element(wide(None), builder.trunc(value, wide.element), WORD(0))
        each = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))
        return builder.bitcast(builder.icmp_signed(sign, vector, each), WORD)

    return emit


for _intrinsic, _sign in ((intrinsics.lanes_equal, "=="), (intrinsics.lanes_above, ">")):
    twin_of(_intrinsic, lambda numbers, _: int64(numbers, int64))(_comparison(_sign))


@twin_of(intrinsics.at, lambda name, _: StructPlace(name.struct)(name, int64))
def _at(context: Any, builder: Any, sig: Any, name: Any, address: Any) -> Any:
    return builder.inttoptr(address, ADDRESS)


@twin_of(intrinsics.thread_address, int64)
def _thread_address(context: Any, builder: Any, sig: Any) -> Any:
    kind = ir.FunctionType(WORD, [WORD])
    getter = cgutils.get_or_insert_function(builder.module, kind, thread_local.GETTER)
    # So that one call, outside every loop, serves a whole entry point. llvmlite's own `add` knows
    # only some of these.
    set.update(getter.attributes, ("readnone", "nounwind", "willreturn", "speculatable"))
    own = builder.call(getter, [bitsets.state_word(builder, thread_local.KEY)])
    default = bitsets.state_word(builder, thread_local.DEFAULT)
    return builder.select(_is_zero(builder, own), default, own)


def _is_a_code(kind: Any) -> bool:
    return isinstance(kind, types.Integer) and not bitsets.is_word(kind)


@twin_of(intrinsics.is_code, types.boolean)
def _is_code(context: Any, builder: Any, sig: Any, value: Any) -> Any:
    return BIT(int(_is_a_code(sig.args[0])))


@twin_of(intrinsics.is_code_of, lambda value, _: types.boolean(value, int64))
def _is_code_of(context: Any, builder: Any, sig: Any, value: Any, number: Any) -> Any:
    return builder.icmp_signed("==", value, number) if _is_a_code(sig.args[0]) else BIT(0)


@twin_of(intrinsics.address_of, int64)
def _address_of(context: Any, builder: Any, sig: Any, place: Any) -> Any:
    return builder.ptrtoint(place, WORD)


@twin_of(intrinsics.size_of, int64)
def _size_of(context: Any, builder: Any, sig: Any, place: Any) -> Any:
    return WORD(ctypes.sizeof(sig.args[0].ctype))


@twin_of(intrinsics.clear, types.none)
def _clear(context: Any, builder: Any, sig: Any, place: Any) -> Any:
    cgutils.memset(builder, place, _size_of(context, builder, sig, place), 0)
    return context.get_dummy_value()


@twin_of(intrinsics.copy_bytes, lambda target, source, _: types.none(target, source, int64))
def _copy_bytes(context: Any, builder: Any, sig: Any, target: Any, source: Any, size: Any) -> Any:
    cgutils.raw_memcpy(builder, target, source, size, 1)
    return context.get_dummy_value()


@twin_of(intrinsics.swap_bytes, types.none)
def _swap_bytes(context: Any, builder: Any, sig: Any, left: Any, right: Any) -> Any:
    size = _size_of(context, builder, sig, left)
    spare = cgutils.alloca_once(builder, BYTE, size=size.constant)
    for target, source in ((spare, left), (left, right), (right, spare)):
        cgutils.raw_memcpy(builder, target, source, size, 1)
    return context.get_dummy_value()


@twin_of(intrinsics.call, _words)
def _call(context: Any, builder: Any, sig: Any, address: Any, *args: Any) -> Any:
    entry = builder.inttoptr(address, ir.FunctionType(WORD, [WORD, WORD]).as_pointer())
    return builder.call(entry, args)
