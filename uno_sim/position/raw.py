"""The engine's records as plain memory."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from uno_sim.jit.structs import Struct

_SomeStruct = TypeVar("_SomeStruct", bound=Struct)


def read_as(kind: type[_SomeStruct], memory: Any) -> _SomeStruct:
    """A new record with a copy of those bytes."""
    record_class: Any = kind
    return record_class.from_buffer_copy(memory)


def as_array(row: Any, dtype: DTypeLike = np.uint8) -> NDArray[Any]:
    """Over the same memory."""
    return np.frombuffer(row, dtype)
