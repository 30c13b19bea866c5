"""Memory that Python and compiled code read alike.

Whatever its width in memory, every integer reads as a Python `int`, or compiled as an `int64`.
"""

import ctypes
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from _ctypes import _PyCStructType as _StructureClass
else:
    _StructureClass = type(ctypes.Structure)

i8: Any = ctypes.c_int8
u8: Any = ctypes.c_uint8
i16: Any = ctypes.c_int16
i32: Any = ctypes.c_int32
i64: Any = ctypes.c_int64
f32: Any = ctypes.c_float
f64: Any = ctypes.c_double
flag: Any = ctypes.c_bool

CACHE_LINE = 64
Item = TypeVar("Item")


class Array(Protocol[Item]):
    """A field that holds, or points to, several items. Compiled, its index is not checked."""

    def __getitem__(self, index: int, /) -> Item: ...
    def __setitem__(self, index: int, item: Item, /) -> None: ...


def array(item: Any, length: int) -> Any:
    return item * length


def padding(size: int) -> Any:
    return u8 * size


def pointer(item: Any) -> Any:
    return ctypes.POINTER(item)


def inline(record: type["Struct"]) -> Any:
    return record


def ndarray_like(example: NDArray[Any], *, writable: bool) -> Any:
    """A field that compiled code sees as a NumPy array of the example's type and shape."""
    item = np.ctypeslib.as_ctypes_type(example.dtype)
    layout = {"dtype": example.dtype, "shape": example.shape, "writable": writable}
    return made_class(ctypes.Array, "NdArray", _type_=item, _length_=example.size, **layout)


def word_holding(cls: type) -> Any:
    """A field that compiled code sees as a code, or as a handle with one `int` part."""
    return made_class(ctypes.c_int64, "Word", holds=cls)


def made_class(base: type, name: str, /, **body: Any) -> Any:
    """A class made at run time. It is in no source file, so it is hashed by what is in it."""
    return type(base)(name, (base,), {**body, "__module__": "uno_sim"})


class StructClass(_StructureClass):
    """Lets a record list its fields as `size: int = i16`."""

    def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> Any:
        fields = [(key, body.pop(key)) for key in list(body) if _is_ctype(body[key])]
        return super().__new__(cls, name, bases, {**body, "_fields_": fields})


def _is_ctype(value: Any) -> bool:
    kinds = (ctypes._SimpleCData, ctypes.Array, ctypes.Structure, ctypes._Pointer)
    return isinstance(value, type) and issubclass(value, kinds)


class Struct(ctypes.Structure, metaclass=StructClass):
    """A C struct. Compiled, it is passed as its address."""


class Frozen(Struct):
    """A record that cannot change while compiled code runs, so that its fields are read once."""


class Handle:
    """A small immutable value whose methods and properties also compile.

    `parts` names its attributes in the order that `__init__` takes them: each is `int`, a record
    class or `pointer(...)`. One that has `_first`, `_rest` and `__bool__` can be looped over.
    """

    __slots__ = ()
    parts: ClassVar[dict[str, Any]]


class Code(int):
    """A whole number whose methods and properties also compile."""

    # The handle, with one `int` part, that stands in where a variable is either: a set of codes.
    widens_to: ClassVar[type[Handle]]


class ConstTable(tuple[int, ...]):
    """A constant table of whole numbers. Compiled, its index is not checked."""

    def __new__(cls, values: Any) -> Self:
        return super().__new__(cls, map(int, values))


def allocate(record: type[Struct], count: int) -> Any:
    """Zeroed records in a row that starts on a cache line."""
    memory = np.zeros(ctypes.sizeof(record) * count + CACHE_LINE, np.uint8)
    return array(record, count).from_buffer(memory, -memory.ctypes.data % CACHE_LINE)


def column(records: Any, field: str, stride: int = 0) -> NDArray[Any]:
    """One field of every record in a row, as an array over the same memory.

    `stride` is for records that overlap, and so lie closer together than their size.
    """
    record = records._type_
    dtype = np.dtype(dict(record._fields_)[field])
    offset, stride = getattr(record, field).offset, stride or ctypes.sizeof(record)
    return np.ndarray(len(records), dtype, memoryview(records).cast("B"), offset, (stride,))


def point_to(array: NDArray[Any]) -> Any:
    """A value for a `pointer` field. The caller has to keep the array alive."""
    return array.ctypes.data_as(_pointer_to(array.dtype))


@cache
def _pointer_to(dtype: np.dtype[Any]) -> Any:
    return pointer(np.ctypeslib.as_ctypes_type(dtype))
