"""The machine twins of `intrinsics.py`, in portable LLVM: it picks what the processor offers."""

import ctypes
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from uno_sim.jit import intrinsics
from uno_sim.jit.backend.memory import ADDRESS, BYTE, WORD, StructPlace

BIT = ir.IntType(1)
LANES = 64
int64 = types.int64


def twin_of(primitive: Any, typer: Callable[..., Any]) -> Callable[[Any], Any]:
    """Registers `emit(context, builder, signature, *args)`; `typer` gives the signature."""

    def register(emit: Any) -> Any:
        class Template(AbstractTemplate):
            key = primitive

            def generic(self, args: Any, _: Any) -> Any:
                return typer(*map(types.unliteral, args))

        infer_global(primitive, types.Function(Template))
        lower_builtin(primitive, types.VarArg(types.Any))(
            lambda context, builder, sig, args: emit(context, builder, sig, *args)
        )
        return emit

    return register


def _words(*args: Any) -> Any:
    return int64(*[int64] * len(args))


def llvm_call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


@twin_of(intrinsics.wrap, _words)
def _wrap(context: Any, builder: Any, sig: Any, number: Any) -> Any:
    return number


@twin_of(intrinsics.high_product, _words)
def _high_product(context: Any, builder: Any, sig: Any, left: Any, right: Any) -> Any:
    wide = ir.IntType(128)
    product = builder.mul(builder.zext(left, wide), builder.zext(right, wide))
    return builder.trunc(builder.lshr(product, wide(64)), WORD)


@twin_of(intrinsics.count_bits, _words)
def _count_bits(context: Any, builder: Any, sig: Any, bits: Any) -> Any:
    return builder.ctpop(bits)


@twin_of(intrinsics.lowest_bit, _words)
def _lowest_bit(context: Any, builder: Any, sig: Any, bits: Any) -> Any:
    return builder.cttz(bits, BIT(0))


@twin_of(intrinsics.nth_of, _words)
def _nth_of(context: Any, builder: Any, sig: Any, bits: Any, n: Any) -> Any:
    _, processor, features = context.codegen().magic_tuple()
    # The first two Zen generations have PDEP, but take hundreds of cycles over it.
    if "+bmi2" in features.split(",") and processor not in ("znver1", "znver2"):
        return llvm_call(builder, "llvm.x86.bmi.pdep.64", WORD, builder.shl(WORD(1), n), bits)
    left = cgutils.alloca_once_value(builder, bits)
    with cgutils.for_range(builder, n):
        now = builder.load(left)
        builder.store(builder.and_(now, builder.sub(now, WORD(1))), left)
    rest = builder.load(left)
    return builder.and_(rest, builder.neg(rest))


def _either(condition: Any, if_true: Any, if_false: Any) -> Any:
    result = if_true if if_true == if_false else int64
    return result(types.boolean, result, result)


@twin_of(intrinsics.opaque, _words)
def _opaque(context: Any, builder: Any, sig: Any, value: Any) -> Any:
    copy = builder.asm(ir.FunctionType(WORD, [WORD]), "", "=r,0", [value], side_effect=False)
    for promise in ("readnone", "nounwind"):
        copy.attributes.add(promise)
    return copy


@twin_of(intrinsics.select, _either)
def _select(context: Any, builder: Any, sig: Any, condition: Any, *options: Any) -> Any:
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


def _vector_at(builder: Any, address: Any) -> Any:
    narrow = ir.VectorType(BYTE, LANES)
    return builder.load(builder.bitcast(address, narrow.as_pointer()), align=1, typ=narrow)


def _widened(builder: Any, vector: Any) -> Any:
    return builder.zext(vector, ir.VectorType(ir.IntType(16), LANES))


def _total(builder: Any, vector: Any) -> Any:
    total = llvm_call(builder, f"llvm.vector.reduce.add.v{LANES}i16", ir.IntType(16), vector)
    return builder.zext(total, WORD)


@twin_of(intrinsics.sum_at, lambda counts, _: int64(counts, int64))
def _sum_at(context: Any, builder: Any, sig: Any, counts: Any, bits: Any) -> Any:
    vector = _vector_at(builder, counts)
    mask = builder.bitcast(bits, ir.VectorType(BIT, LANES))
    return _total(builder, _widened(builder, builder.select(mask, vector, vector.type(None))))


@twin_of(intrinsics.dot, int64)
def _dot(context: Any, builder: Any, sig: Any, *rows: Any) -> Any:
    left, right = (_widened(builder, _vector_at(builder, row)) for row in rows)
    return _total(builder, builder.mul(left, right))


def _comparison(sign: str) -> Any:
    def emit(context: Any, builder: Any, sig: Any, numbers: Any, value: Any) -> Any:
        wide = ir.VectorType(ir.IntType(16), LANES)
        vector = builder.load(builder.bitcast(numbers, wide.as_pointer()), align=2, typ=wide)
        first = builder.insert_element(wide(None), builder.trunc(value, wide.element), WORD(0))
        each = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))
        return builder.bitcast(builder.icmp_signed(sign, vector, each), WORD)

    return emit


for _primitive, _sign in ((intrinsics.lanes_equal, "=="), (intrinsics.lanes_above, ">")):
    twin_of(_primitive, lambda numbers, _: int64(numbers, int64))(_comparison(_sign))


@twin_of(intrinsics.at, lambda name, _: StructPlace(name.record)(name, int64))
def _at(context: Any, builder: Any, sig: Any, name: Any, address: Any) -> Any:
    return builder.inttoptr(address, ADDRESS)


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
