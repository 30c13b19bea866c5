"""The engine's records as plain memory, and this package's functions as machine code."""

from functools import cache, lru_cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from uno_sim.jit.cache import Entry, entry_point
from uno_sim.jit.structs import Struct

_SomeStruct = TypeVar("_SomeStruct", bound=Struct)


def read_as(kind: type[_SomeStruct], memory: Any) -> _SomeStruct:
    """A new record with a copy of those bytes."""
    record_class: Any = kind
    return record_class.from_buffer_copy(memory)


def as_array(row: Any, dtype: DTypeLike = np.uint8) -> NDArray[Any]:
    """It shares the row's memory."""
    return np.frombuffer(row, dtype)


def write(row: Any, data: bytes | bytearray) -> None:
    """Overwrites the start of an array of bytes."""
    memoryview(row).cast("B")[: len(data)] = data


@lru_cache(maxsize=4096)
def bits_in(bits: int) -> tuple[int, ...]:
    """The numbers of the bits that are set, from the lowest."""
    return tuple(place for place in range(bits.bit_length()) if bits >> place & 1)


@cache
def compiled(function: Entry) -> int:
    """The address to `call`."""
    return entry_point(function, "the roll-outs")
