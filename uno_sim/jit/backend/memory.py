"""Structs and arrays as bare pointers: a field is one load or store, with no reference counting."""

import ctypes
import operator
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils, errors, types
from numba.core.imputils import lower_constant
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_global, signature
from numba.extending import (
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    typeof_impl,
)
from numba.np.arrayobj import populate_array

from uno_sim.jit.backend.bitsets import bitset, one_word, pair, words
from uno_sim.jit.known import KNOWABLE
from uno_sim.jit.structs import ConstTable, Frozen, Struct, StructClass, i64, u8

WORD = ir.IntType(64)
BYTE = ir.IntType(8)
ADDRESS = BYTE.as_pointer()
_WORDS = ("_low", "_high")  # of a bitset field


class Place(types.Type):
    """The address of a ctypes value. `field` is the field that it lies in or hangs from."""

    def __init__(self, ctype: Any, field: str = "", frozen: bool = False) -> None:
        self.ctype, self.field, self.frozen = ctype, field, frozen
        super().__init__(f"{ctype.__name__}{field and ' in '}{field}")

    @property
    def key(self) -> Any:
        return self.ctype, self.field


class StructPlace(Place):
    def __init__(self, struct: Any) -> None:
        super().__init__(struct, frozen=issubclass(struct, Frozen))
        self.fields = dict(struct._fields_) | struct._bitsets_

    def type_of(self, name: str) -> Any:
        """The type that compiled code gets by reading a field."""
        return bitset if name in self.ctype._bitsets_ else value_type(self.member(name))

    def member(self, name: str) -> Place:
        return Place(self.fields[name], f"{self.ctype.__name__}.{name}", self.frozen)


class ArrayPlace(Place):
    @property
    def item(self) -> Place:
        return Place(self.ctype._type_, f"{self.field}[]", self.frozen)


class StructName(types.Dummy):
    """A struct class, passed to `at`."""

    def __init__(self, struct: Any) -> None:
        self.struct = struct
        super().__init__(f"class {struct.__name__} {id(struct)}")


for _type in (StructPlace, ArrayPlace, StructName):
    register_model(_type)(models.OpaqueModel)


def value_type(place: Place) -> Any:
    """The type that compiled code gets by reading a place."""
    ctype = place.ctype
    if issubclass(ctype, Struct):
        return StructPlace(ctype)
    if hasattr(ctype, "shape"):
        item = numba.from_dtype(ctype.dtype)
        return types.Array(item, len(ctype.shape), "C", readonly=not ctype.writable)
    if issubclass(ctype, ctypes.Array):
        return ArrayPlace(ctype, place.field, place.frozen)
    if issubclass(ctype, ctypes._Pointer):
        return ArrayPlace(ctype, place.field)
    return {"?": types.boolean, "f": types.float32, "d": types.float64}.get(
        ctype._type_, types.int64
    )


def _stored_type(ctype: Any) -> ir.Type:
    if issubclass(ctype, ctypes._Pointer):
        return ADDRESS
    floats = {"f": ir.FloatType(), "d": ir.DoubleType()}
    return floats.get(ctype._type_) or ir.IntType(8 * ctypes.sizeof(ctype))


def _label(builder: Any, instruction: Any, place: Place) -> None:
    """Tells LLVM that two different fields never overlap, so that it can keep them in registers."""
    module = builder.module
    kind = module.add_metadata([place.field, module.add_metadata(["uno_sim"]), WORD(0)])
    instruction.set_metadata("tbaa", module.add_metadata([kind, kind, WORD(0)]))


def load(context: Any, builder: Any, place: Place, address: Any) -> Any:
    ctype, result = place.ctype, value_type(place)
    if isinstance(result, types.Array):
        return _array_at(context, builder, result, ctype, address)
    if issubclass(ctype, Struct | ctypes.Array):
        return address
    stored = _stored_type(ctype)
    name = f"{KNOWABLE}{place.field}" if place.frozen else ""
    value = builder.load(builder.bitcast(address, stored.as_pointer()), name, typ=stored)
    _label(builder, value, place)
    if place.frozen:
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
    if result == types.boolean:
        return builder.icmp_unsigned("!=", value, BYTE(0))
    if result == types.int64:
        return builder.zext(value, WORD) if ctype is u8 else builder.sext(value, WORD)
    return value


def store(context: Any, builder: Any, place: Place, address: Any, value: Any, given: Any) -> None:
    wanted, stored = value_type(place), _stored_type(place.ctype)
    if place.frozen or (isinstance(given, types.Float) and not isinstance(wanted, types.Float)):
        raise errors.TypingError(f"a {given} cannot be stored in {place.field}")
    value = context.cast(builder, value, given, wanted)
    if isinstance(stored, ir.IntType):
        value = (
            builder.zext(value, stored) if wanted == types.boolean else builder.trunc(value, stored)
        )
    _label(builder, builder.store(value, builder.bitcast(address, stored.as_pointer())), place)


def _array_at(context: Any, builder: Any, array_type: Any, ctype: Any, address: Any) -> Any:
    array = context.make_array(array_type)(context, builder)
    strides = [ctype.dtype.itemsize]
    for length in reversed(ctype.shape[1:]):
        strides.insert(0, strides[0] * length)
    data = builder.bitcast(address, array.data.type)
    shape, steps = [WORD(n) for n in ctype.shape], [WORD(n) for n in strides]
    populate_array(array, data, shape, steps, steps[-1], meminfo=None)
    return array._getvalue()


def _past(builder: Any, address: Any, offset: Any) -> Any:
    return builder.gep(address, [offset], inbounds=True, source_etype=BYTE)


@infer_getattr
class _Fields(AttributeTemplate):
    key = StructPlace

    def generic_resolve(self, struct: StructPlace, name: str) -> Any:
        return struct.type_of(name) if name in struct.fields else None


@lower_getattr_generic(StructPlace)
def read_field(context: Any, builder: Any, struct: StructPlace, address: Any, name: str) -> Any:
    if name in struct.ctype._bitsets_:
        low, high = (read_field(context, builder, struct, address, name + end) for end in _WORDS)
        return pair(builder, *words(builder, pair(builder, low, high)))
    field = _past(builder, address, WORD(getattr(struct.ctype, name).offset))
    return load(context, builder, struct.member(name), field)


@lower_setattr_generic(StructPlace)
def write_field(context: Any, builder: Any, sig: Any, args: Any, name: str) -> None:
    struct, given = sig.args
    if name in struct.ctype._bitsets_:
        low, high = words(builder, context.cast(builder, args[1], given, bitset))
        as_word = types.none(struct, types.int64)
        write_field(context, builder, as_word, (args[0], low), name + _WORDS[0])
        with builder.if_then(builder.not_(one_word(builder))):
            write_field(context, builder, as_word, (args[0], high), name + _WORDS[1])
        return
    field = _past(builder, args[0], WORD(getattr(struct.ctype, name).offset))
    store(context, builder, struct.member(name), field, args[1], given)


@infer_global(operator.getitem)
class _GetItem(AbstractTemplate):
    def generic(self, args: Any, _: Any) -> Any:
        if isinstance(args[0], ArrayPlace) and isinstance(args[1], types.Integer):
            return signature(value_type(args[0].item), args[0], types.int64)
        return None


@infer_global(operator.setitem)
class _SetItem(AbstractTemplate):
    def generic(self, args: Any, _: Any) -> Any:
        if isinstance(args[0], ArrayPlace) and isinstance(args[1], types.Integer):
            return signature(types.none, args[0], types.int64, args[2])
        return None


def _item_address(builder: Any, row: ArrayPlace, args: Any) -> Any:
    return _past(builder, args[0], builder.mul(args[1], WORD(ctypes.sizeof(row.ctype._type_))))


@lower_builtin(operator.getitem, ArrayPlace, types.Integer)
def _read_item(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return load(context, builder, sig.args[0].item, _item_address(builder, sig.args[0], args))


@lower_builtin(operator.setitem, ArrayPlace, types.Integer, types.Any)
def _write_item(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    row, _, given = sig.args
    store(context, builder, row.item, _item_address(builder, row, args), args[2], given)
    return context.get_dummy_value()


@typeof_impl.register(StructClass)
def _type_of_record_class(struct: Any, _: Any) -> Any:
    return StructName(struct)


@lower_constant(StructName)
def _record_class(context: Any, *_: Any) -> Any:
    return context.get_dummy_value()


@typeof_impl.register(ConstTable)
def _type_of_lookup(lookup: ConstTable, _: Any) -> Any:
    item = u8 if all(0 <= value < 256 for value in lookup) else i64
    return ArrayPlace(item * len(lookup), "ConstTable", frozen=True)


@lower_constant(ArrayPlace)
def _lookup(context: Any, builder: Any, row: ArrayPlace, lookup: ConstTable) -> Any:
    values = ir.ArrayType(_stored_type(row.ctype._type_), len(lookup))(list(lookup))
    table = cgutils.global_constant(
        builder.module, builder.module.get_unique_name("lookup"), values
    )
    table.unnamed_addr = True
    return builder.bitcast(table, ADDRESS)
