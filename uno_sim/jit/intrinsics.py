"""Operations that compile to a few instructions. Each has its twin in `bridge/instructions.py`."""

import ctypes
from collections.abc import Callable
from typing import Any, TypeVar

from uno_sim.jit.structs import Array, ConstTable, Struct

Value = TypeVar("Value")
SomeStruct = TypeVar("SomeStruct", bound=Struct)

_WORD = 2**64 - 1
_SIGN = 2**63
_ENTRY = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_int64)

# With the compiler off, entry points stay Python functions, under made-up addresses.
interpreted_entries: dict[int, Callable[[int, int], int]] = {}


def wrap(number: int) -> int:
    """The number as a signed 64-bit word."""
    return ((number + _SIGN) & _WORD) - _SIGN


def high_product(left: int, right: int) -> int:
    """The upper word of the product of two unsigned words."""
    return wrap((left & _WORD) * (right & _WORD) >> 64)


def count_bits(bits: int) -> int:
    return (bits & _WORD).bit_count()


def lowest_bit(bits: int) -> int:
    """The place of the lowest bit set; 64 if there is none."""
    return (bits & -bits).bit_length() - 1 if bits else 64


def nth_of(bits: int, n: int) -> int:
    """The set bit that has `n` set bits below it."""
    for _ in range(n):
        bits &= bits - 1
    return bits & -bits


def select(condition: Any, if_true: Value, if_false: Value) -> Value:
    """A choice without a branch, for conditions that the processor could not predict."""
    return if_true if condition else if_false


def opaque(number: int) -> int:
    """The number, in a register from here on.

    LLVM would otherwise put off working it out, turn a `select` of it back into a branch, or make
    vectors of a loop that is too short for them.
    """
    return number


def unlikely(condition: Any) -> bool:
    """Keeps what the condition guards out of the hot path."""
    return bool(condition)


def prefetch(address: int) -> None:
    """Starts to bring that line into the cache. Any address will do, as nothing is read."""


def assume(condition: bool) -> None:
    """Tells the compiler something that it could not know."""
    assert condition


def sum_at(counts: Array[int] | ConstTable, bits: int) -> int:
    """The sum of those of 64 byte-sized counts whose bit is set, in one vector."""
    total = 0
    while bits:
        lowest = bits & -bits
        total += counts[lowest.bit_length() - 1]
        bits ^= lowest
    return total


def dot(counts: Any, weights: Any) -> int:
    """64 byte-sized counts times as many weights, in one vector. The sum must fit in 16 bits."""
    return sum(map(int.__mul__, bytes(counts), weights))


def lanes_equal(numbers: Array[int], value: int) -> int:
    """A bit for each of 64 two-byte numbers that is the value, from one vector comparison."""
    return wrap(sum(1 << lane for lane in range(64) if numbers[lane] == value))


def lanes_above(numbers: Array[int], value: int) -> int:
    return wrap(sum(1 << lane for lane in range(64) if numbers[lane] > value))


def at(record: type[SomeStruct], address: int) -> SomeStruct:
    return record.from_address(address)


def address_of(record: Any) -> int:
    return ctypes.addressof(record)


def size_of(record: Any) -> int:
    return ctypes.sizeof(record)


def clear(record: Any) -> None:
    """Zeroes a record or a row."""
    ctypes.memset(ctypes.addressof(record), 0, ctypes.sizeof(record))


def copy_bytes(target: Any, source: Any, size: int) -> None:
    ctypes.memmove(ctypes.addressof(target), ctypes.addressof(source), size)


def swap_bytes(left: SomeStruct, right: SomeStruct) -> None:
    spare = type(left).from_buffer_copy(left)
    copy_bytes(left, right, size_of(left))
    copy_bytes(right, spare, size_of(left))


def call(address: int, first: int, second: int) -> int:
    """Calls an entry point. Other threads run meanwhile."""
    entry = interpreted_entries.get(address) or _ENTRY(address)
    return entry(first, second)
