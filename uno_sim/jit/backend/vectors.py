"""The machine twins of `vectors.py`."""

import ctypes
from functools import reduce
from math import gcd
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types

from uno_sim.jit import vectors
from uno_sim.jit.backend.instructions import emit_opaque, has, llvm_call, twin_of
from uno_sim.jit.backend.memory import BYTE, WORD, StructPlace

SHORT, INT = ir.IntType(16), ir.IntType(32)
_SUMS_IN_FLIGHT = 12  # registers
# By the sums that a register holds: the processor's feature, and its multiply-and-add.
_INSTRUCTIONS = {
    16: ("+avx512bw", "llvm.x86.avx512.pmaddw.d.512"),
    8: ("+avx2", "llvm.x86.avx2.pmadd.wd"),
}


def _has_instruction(context: Any, lanes: int) -> bool:
    return lanes in _INSTRUCTIONS and has(context, _INSTRUCTIONS[lanes][0])


def _on_stack(builder: Any, struct: StructPlace) -> Any:
    address = cgutils.alloca_once(builder, BYTE, size=ctypes.sizeof(struct.ctype))
    address.align = 32
    return address


@twin_of(vectors.blank, lambda name: StructPlace(name.struct)(name))
def _blank(context: Any, builder: Any, sig: Any, name: Any) -> Any:
    address = _on_stack(builder, sig.return_type)
    cgutils.memset(builder, address, WORD(ctypes.sizeof(sig.return_type.ctype)), 0)
    return address


@twin_of(
    vectors.layer, lambda start, inputs, weights, _: start(start, inputs, weights, types.int32)
)
def _layer(context: Any, builder: Any, sig: Any, *args: Any) -> Any:
    start, inputs, weights, floor = args
    width, depth = (ctypes.sizeof(struct.ctype) // 2 for struct in sig.args[:2])
    lanes = gcd(width, 16 if _has_instruction(context, 16) else 8)
    # LLVM would pick each pair out of the last layer's registers, where a load spreads it for free.
    address = emit_opaque(context, builder, sig, builder.ptrtoint(inputs, WORD))
    inputs = builder.inttoptr(address, inputs.type)
    matrix = context.make_array(sig.args[2])(context, builder, weights).data
    zero = ir.VectorType(INT, lanes)(None)
    # A multiply-and-add takes several cycles, so an output has several sums side by side.
    columns = range(0, width, lanes)
    ways = min(max(_SUMS_IN_FLIGHT // len(columns), 1), 4)
    sums = [{at: cgutils.alloca_once_value(builder, zero) for at in columns} for _ in range(ways)]

    def add_pair(index: Any, totals: dict[int, Any]) -> None:
        pair = builder.load(_item(builder, inputs, INT, index), align=2, typ=INT)
        row = _item(builder, matrix, INT, builder.mul(index, WORD(width)))
        pairs = builder.bitcast(_spread(builder, pair, lanes), ir.VectorType(SHORT, 2 * lanes))
        for at, total in totals.items():
            products = _multiply(context, builder, pairs, _shorts(builder, row, 2 * at, 2 * lanes))
            builder.store(builder.add(builder.load(total), products), total)

    rounds, left = divmod(depth // 2, ways)
    with cgutils.for_range(builder, WORD(rounds)) as loop:
        for way, totals in enumerate(sums):
            add_pair(builder.add(builder.mul(loop.index, WORD(ways)), WORD(way)), totals)
    for way in range(left):
        add_pair(WORD(rounds * ways + way), sums[way])
    outputs = _on_stack(builder, sig.return_type)
    for at in columns:
        total = reduce(builder.add, (builder.load(totals[at]) for totals in sums))
        value = _finish(builder, total, _shorts(builder, start, at, lanes), floor)
        target = _item(builder, outputs, SHORT, WORD(at))
        builder.store(value, builder.bitcast(target, value.type.as_pointer()), align=2)
    return outputs


def _multiply(context: Any, builder: Any, left: Any, right: Any) -> Any:
    """The products of two vectors of shorts, with each two neighbours added."""
    count = left.type.count
    if _has_instruction(context, lanes := count // 2):
        return llvm_call(builder, _INSTRUCTIONS[lanes][1], ir.VectorType(INT, lanes), left, right)
    wide = ir.VectorType(INT, count)
    products = builder.mul(builder.sext(left, wide), builder.sext(right, wide))
    halves = (ir.VectorType(INT, lanes)(list(range(first, count, 2))) for first in (0, 1))
    return builder.add(*(builder.shuffle_vector(products, products, half) for half in halves))


def _finish(builder: Any, sums: Any, start: Any, floor: Any) -> Any:
    lanes = sums.type.count
    value = builder.ashr(sums, _spread(builder, INT(vectors.WEIGHT_BITS), lanes))
    value = builder.add(value, builder.sext(start, sums.type))
    for name, limit in (("smin", INT(vectors.HIGHEST)), ("smax", floor)):
        limits = _spread(builder, limit, lanes)
        value = llvm_call(builder, f"llvm.{name}.v{lanes}i32", sums.type, value, limits)
    return builder.trunc(value, start.type)


def _item(builder: Any, address: Any, item: Any, index: Any) -> Any:
    return builder.gep(builder.bitcast(address, item.as_pointer()), [index], source_etype=item)


def _shorts(builder: Any, address: Any, first: int, count: int) -> Any:
    vector = ir.VectorType(SHORT, count)
    place = builder.bitcast(_item(builder, address, SHORT, WORD(first)), vector.as_pointer())
    return builder.load(place, align=2, typ=vector)


def _spread(builder: Any, value: Any, lanes: int) -> Any:
    zero = ir.VectorType(INT, lanes)(None)
    return builder.shuffle_vector(builder.insert_element(zero, value, INT(0)), zero, zero)
