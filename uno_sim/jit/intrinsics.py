"""Operations that compile to a few instructions. Each has its twin in `backend/instructions.py`."""

import ctypes
from collections.abc import Callable
from typing import Any, TypeVar

from uno_sim.jit import thread_local
from uno_sim.jit.structs import Array, Code, ConstTable, Struct

Value = TypeVar("Value")
SomeStruct = TypeVar("SomeStruct", bound=Struct)

_WORD = 2**64 - 1
_SIGN = 2**63
ENTRY = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_int64)

# With the compiler off, entry points stay Python functions, under made-up addresses.
interpreted_entries: dict[int, Callable[[int, int], int]] = {}


def wrap(number: int) -> int:
    """The number as a signed 64-bit word."""
    return ((number + _SIGN) & _WORD) - _SIGN


def high_product(left: int, right: int) -> int:
    """The upper word of the product of two unsigned words."""
    return wrap((left & _WORD) * (right & _WORD) >> 64)


def bit(place: int) -> int:
    """The bitset of that one place, from 0 to 127. Compiled, `1 << place` is only a word.

    Bitsets have `&`, `|`, `^`, `~`, `==` and a truth, and mix with words. What follows takes both.
    """
    return 1 << place


def has_bit(bits: int, place: int) -> bool:
    return bits >> place & 1 != 0


def without_lowest(bits: int) -> int:
    return bits & (bits - 1)


def low_word(bits: int) -> int:
    return wrap(bits)


def never_inline() -> None:
    """Keeps the function that calls this apart from its callers, as machine code of its own.

    LLVM's time grows faster than a function's length, so a long one compiles sooner in parts.
    """


def count_bits(bits: int) -> int:
    return (bits & _WORD if bits < 0 else bits).bit_count()


def lowest_bit(bits: int) -> int:
    """The place of the lowest bit set; 64 or more if there is none."""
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


def sum_at(counts: Array[int] | ConstTable, bits: int, *less: Array[int]) -> int:
    """The sum of the byte-sized counts whose bit is set, in one vector for each word.

    The counts in `less` are first taken from them, and must leave none negative.
    """
    total = -sum([sum_at(each, bits) for each in less]) if less else 0
    while bits:
        lowest = bits & -bits
        total += counts[lowest.bit_length() - 1]
        bits ^= lowest
    return total


def dot(counts: Any, weights: Any) -> int:
    """A byte-sized count for each place of a bitset, times as many two-byte weights."""
    return sum(map(int.__mul__, bytes(counts).rstrip(b"\0"), weights))


def lanes_equal(numbers: Array[int], value: int) -> int:
    """A bit for each of 64 two-byte numbers that is the value, from one vector comparison."""
    return wrap(sum(1 << lane for lane in range(64) if numbers[lane] == value))


def lanes_above(numbers: Array[int], value: int) -> int:
    return wrap(sum(1 << lane for lane in range(64) if numbers[lane] > value))


def at(struct: type[SomeStruct], address: int) -> SomeStruct:
    return struct.from_address(address)


def thread_address() -> int:
    """The address in `thread_local`, which must not change while an entry point runs."""
    return thread_local.get_address()


def is_code(value: Any) -> bool:
    """Compiled, the value's type settles this, and the other case is left out."""
    return isinstance(value, Code)


def is_code_of(value: Any, number: int) -> bool:
    """Whether a value of any type is a code with this number."""
    return isinstance(value, Code) and value == number


def address_of(struct: Any) -> int:
    return ctypes.addressof(struct)


def size_of(struct: Any) -> int:
    return ctypes.sizeof(struct)


def clear(struct: Any) -> None:
    """Zeroes a struct or an array."""
    ctypes.memset(ctypes.addressof(struct), 0, ctypes.sizeof(struct))


def copy_bytes(target: Any, source: Any, size: int) -> None:
    ctypes.memmove(ctypes.addressof(target), ctypes.addressof(source), size)


def swap_bytes(left: Any, right: Any) -> None:
    """Of two structs or arrays of one type."""
    spare = type(left).from_buffer_copy(left)
    copy_bytes(left, right, size_of(left))
    copy_bytes(right, spare, size_of(left))


def call(address: int, first: int, second: int) -> int:
    """Calls an entry point. Other threads run meanwhile."""
    entry = interpreted_entries.get(address) or ENTRY(address)
    return entry(first, second)
