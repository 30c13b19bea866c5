"""The engine's records as plain memory."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from uno_sim.machine.records import Record

_SomeRecord = TypeVar("_SomeRecord", bound=Record)


def read_as(kind: type[_SomeRecord], memory: Any) -> _SomeRecord:
    """A new record with a copy of those bytes."""
    record_class: Any = kind
    return record_class.from_buffer_copy(memory)


def as_array(row: Any, dtype: DTypeLike = np.uint8) -> NDArray[Any]:
    """Over the same memory."""
    return np.frombuffer(row, dtype)
