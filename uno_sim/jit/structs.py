"""Memory that Python and compiled code read alike.

Whatever its width in memory, every integer reads as a Python `int`, or compiled as an `int64`.
"""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol, Self, TypeVar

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
# A set of up to 128 bits, which Python reads as an `int`. It is stored as two words: NAME_low, and
# NAME_high, which follows it unless the struct gives it a place away from the busy fields.
bitset: Any = type("bitset", (ctypes.c_int64,), {})

CACHE_LINE = 64
Item = TypeVar("Item")
Method = TypeVar("Method", bound=Callable[..., Any])


class Array(Protocol[Item]):
    """A field that holds, or points to, several items. Compiled, its index is not checked."""

    def __getitem__(self, index: int, /) -> Item: ...
    def __setitem__(self, index: int, item: Item, /) -> None: ...


def array(item: Any, length: int) -> Any:
    return item * length


class PadTo(NamedTuple):
    """In a struct's body: unused bytes up to the next multiple of `size`."""

    size: int


def pointer(item: Any) -> Any:
    return ctypes.POINTER(item)


def inline(struct: type["Struct"]) -> Any:
    return struct


def ndarray_like(example: NDArray[Any], *, writable: bool) -> Any:
    """A field that compiled code sees as a NumPy array of the example's type and shape."""
    item = np.ctypeslib.as_ctypes_type(example.dtype)
    layout = {"dtype": example.dtype, "shape": example.shape, "writable": writable}
    return made_class(ctypes.Array, "NdArray", _type_=item, _length_=example.size, **layout)


def holding(cls: type) -> Any:
    """A field that compiled code sees as a code, or as a handle whose one part is a bitset."""
    return made_class(ctypes.c_int64 if issubclass(cls, Code) else bitset, "Word", holds=cls)


def made_class(base: type, name: str, /, **body: Any) -> Any:
    """A class made at run time. It is in no source file, so it is hashed by what is in it."""
    return type(base)(name, (base,), {**body, "__module__": "uno_sim"})


class StructClass(_StructureClass):
    """Lets a struct list its fields as `size: int = i16`."""

    def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> Any:
        fields: list[tuple[str, Any]] = []
        bitsets = {}
        for key, value in list(body.items()):
            if isinstance(value, PadTo):
                fields.append((key, u8 * (-_end_of(fields) % body.pop(key).size)))
            elif _is_ctype(value) and issubclass(value, bitset):
                bitsets[key], body[key] = value, _both_words(f"{key}_low", f"{key}_high")
                fields.append((f"{key}_low", i64))
                if f"{key}_high" not in body:
                    fields.append((f"{key}_high", i64))
            elif _is_ctype(value):
                fields.append((key, body.pop(key)))
        return super().__new__(cls, name, bases, {**body, "_fields_": fields, "_bitsets_": bitsets})


def struct_of(base: type, name: str, fields: dict[str, Any]) -> Any:
    """A struct whose fields follow from declarations elsewhere."""
    return StructClass(name, (base,), dict(fields))


def _end_of(fields: list[tuple[str, Any]]) -> int:
    so_far = type("SoFar", (ctypes.Structure,), {"_fields_": [*fields, ("end", u8)]})
    return int(vars(so_far)["end"].offset)


def _both_words(low: str, high: str) -> property:
    """Bit 63 is in no set, so the low word is never negative."""

    def read(struct: Any) -> int:
        upper = getattr(struct, high)
        return getattr(struct, low) | (upper % 2**64) << 64 if upper else getattr(struct, low)

    def write(struct: Any, bits: int) -> None:
        setattr(struct, low, bits)  # ctypes keeps what fits
        setattr(struct, high, bits >> 64)

    return property(read, write)


def _is_ctype(value: Any) -> bool:
    kinds = (ctypes._SimpleCData, ctypes.Array, ctypes.Structure, ctypes._Pointer)
    return isinstance(value, type) and issubclass(value, kinds)


class Struct(ctypes.Structure, metaclass=StructClass):
    """A C struct. Compiled, it is passed as its address."""


class Frozen(Struct):
    """A struct that cannot change while compiled code runs, so that its fields are read once."""


class Handle:
    """A small immutable value whose methods and properties also compile.

    `parts` names its attributes in the order that `__init__` takes them: each is `int`, `bitset`, a
    struct's class or `pointer(...)`. One that has `_first`, `_rest` and `__bool__` can be looped
    over. A constant of a handle or a code that has `_as_constant` is worked out at run time: that
    method gives its stored value, and the method that finishes it, if one does, with its words.
    """

    __slots__ = ()
    parts: ClassVar[dict[str, Any]]


class Code(int):
    """A whole number whose methods and properties also compile.

    If it has a method `_checked`, compiled code calls that on each one that it makes.
    """

    # The handle, with one bitset part, that stands in where a variable is either: a set of codes.
    widens_to: ClassVar[type[Handle]]


def compiles_as(compiled_form: Callable[..., Any] | None) -> Callable[[Method], Method]:
    """Gives a function or a method another source in compiled code, or with None, none."""

    def mark(method: Method) -> Method:
        vars(method)["compiled_form"] = compiled_form
        return method

    return mark


class ConstTable(tuple[int, ...]):
    """A constant table of whole numbers. Compiled, its index is not checked."""

    def __new__(cls, values: Any) -> Self:
        return super().__new__(cls, map(int, values))


def allocate(struct: Any, count: int) -> Any:
    """Zeroed structs in an array that starts on a cache line."""
    memory = np.zeros(ctypes.sizeof(struct) * count + CACHE_LINE, np.uint8)
    return array(struct, count).from_buffer(memory, -memory.ctypes.data % CACHE_LINE)


def column(structs: Any, field: str) -> NDArray[Any]:
    """One field of every struct in an array, over the same memory."""
    struct = structs._type_
    return strided_column(struct, field, structs, len(structs), ctypes.sizeof(struct))


def strided_column(struct: Any, field: str, memory: Any, count: int, stride: int) -> NDArray[Any]:
    """The same for structs that lie `stride` bytes apart, and may overlap."""
    dtype, offset = np.dtype(dict(struct._fields_)[field]), getattr(struct, field).offset
    return np.ndarray(count, dtype, memoryview(memory).cast("B"), offset, (stride,))


def point_to(array: NDArray[Any]) -> Any:
    """A value for a `pointer` field. The caller has to keep the array alive."""
    return array.ctypes.data_as(_pointer_to(array.dtype))


@cache
def _pointer_to(dtype: np.dtype[Any]) -> Any:
    return pointer(np.ctypeslib.as_ctypes_type(dtype))
