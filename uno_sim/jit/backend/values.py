"""Handles and codes as Numba types. Their methods are compiled from the Python source."""

import inspect
import operator
from collections.abc import Callable
from functools import cache, cached_property
from itertools import chain
from types import FunctionType
from typing import Any

from numba.core import cgutils, types
from numba.core.imputils import RefType, iternext_impl, lower_constant
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    lower_builtin,
    lower_cast,
    lower_getattr,
    lower_setattr,
    models,
    overload,
    overload_attribute,
    overload_method,
    register_model,
    typeof_impl,
)

from uno_sim.jit import structs
from uno_sim.jit.backend import bitsets
from uno_sim.jit.backend.instructions import emit_bit, twin_of
from uno_sim.jit.backend.memory import WORD, Place, read_field, value_type, write_field
from uno_sim.jit.backend.pipeline import HelperCompiler
from uno_sim.jit.hashing import function_of, members_of
from uno_sim.jit.structs import Code, Handle

# Out of range, Python raises, and so must compiled code.
OPTIONS = {
    "forceinline": True,
    "boundscheck": True,
    "no_cfunc_wrapper": True,
    "pipeline_class": HelperCompiler,
}
AS_WRITTEN = {"jit_options": OPTIONS, "strict": False}

_OPERATORS = {
    "__and__": (operator.and_, operator.iand),
    "__or__": (operator.or_, operator.ior),
    "__sub__": (operator.sub, operator.isub),
    "__eq__": (operator.eq,),
    "__ne__": (operator.ne,),
    "__contains__": (operator.contains,),
    "__len__": (len,),
    "__bool__": (operator.truth,),
}

_WHOLE = (types.Integer, types.Boolean, types.Optional)
# By operation and the type of its first argument: from the types, the function that does it.
_forms: dict[tuple[Any, Any], Callable[..., Any]] = {}
Rewrite = Callable[[FunctionType], FunctionType]


class HandleType(types.IterableType):
    def __init__(self, cls: type[Handle]) -> None:
        self.cls = cls
        self.parts = {name: _part_type(name, part) for name, part in cls.parts.items()}
        super().__init__(cls.__name__)

    @property
    def key(self) -> Any:
        return self.cls

    @property
    def iterator_type(self) -> Any:
        return Cursor(self)


class CodeType(types.Integer):
    def __init__(self, cls: type[Code]) -> None:
        self.cls = cls
        super().__init__(cls.__name__, bitwidth=64, signed=True)

    def __str__(self) -> str:
        return "int64"  # Numba makes NumPy's type from this

    def can_convert_to(self, context: Any, other: Any) -> Any:
        if isinstance(other, HandleType) and other.cls is self.cls.widens_to:
            return Conversion.safe
        conversion = context.can_convert(types.int64, other)
        return conversion and max(conversion, Conversion.promote)

    def unify(self, context: Any, other: Any) -> Any:
        if isinstance(other, HandleType):
            return other if other.cls is self.cls.widens_to else None
        if isinstance(other, types.NoneType | types.Optional):
            return other.unify(context, self)  # `best = None`, and then a card
        return context.unify_pairs(types.int64, other)


class Cursor(types.SimpleIteratorType):
    def __init__(self, handle: HandleType) -> None:
        self.handle = handle
        item = handle.cls._first.__annotations__["return"]  # type: ignore[attr-defined]
        super().__init__(f"iter({handle})", _part_type("", item))


def _part_type(name: str, part: Any) -> Any:
    if part is int:
        return types.int64
    if part is structs.bitset:
        return bitsets.bitset
    return numba_type(part) if issubclass(part, Handle | Code) else value_type(Place(part, name))


@cache
def numba_type(cls: Any) -> Any:
    """Each class gets a type class of its own, because Numba looks methods up by that."""
    kind = type(f"{cls.__name__}Type", (CodeType if issubclass(cls, Code) else HandleType,), {})
    register_model(kind)(models.IntegerModel if issubclass(cls, Code) else _HandleModel)
    return kind(cls)


class _HandleModel(models.TupleModel):
    def __init__(self, manager: Any, handle: HandleType) -> None:
        members = [(f"part{index}", part) for index, part in enumerate(handle.parts.values())]
        models.StructModel.__init__(self, manager, handle, members)


@register_model(Cursor)
class _CursorModel(models.StructModel):
    def __init__(self, manager: Any, cursor: Cursor) -> None:
        super().__init__(manager, cursor, [("rest", types.EphemeralPointer(cursor.handle))])


def teach(cls: Any, rewrite: Rewrite) -> None:
    """Makes the class, its methods, its properties and its operators usable in compiled code."""
    value = numba_type(cls)
    if isinstance(value, HandleType):
        _teach_parts(value)
    else:
        _teach_number(value)
    for name, member in members_of(cls).items():
        function = getattr(function_of(member), "compiled_form", function_of(member))
        if not isinstance(function, FunctionType):
            continue
        source = _source(value, function, rewrite)
        if isinstance(member, property | cached_property):
            overload_attribute(type(value), name, **AS_WRITTEN)(source)
        elif not name.startswith("__") or name == "__bool__":
            overload_method(type(value), name, **AS_WRITTEN)(source)
        for operation in _OPERATORS.get(name, ()):
            _forms[operation, value] = source
    if hasattr(cls, "__bool__") and isinstance(value, HandleType):
        _forms[operator.not_, value] = lambda *_: _is_false
    if hasattr(cls, "_item"):
        _forms[sum, value] = lambda _, *start: None if start else _sum
        _forms[operator.contains, value] = lambda *_: _has
        _forms[operator.getitem, value] = _indexing


def _dispatch(operation: Any) -> None:
    """One overload for every class. A class may be taught while a function is being typed, which
    would not see an overload that was added then."""

    @overload(operation, **AS_WRITTEN)
    def form_for(*args: Any) -> Any:
        source = _forms.get((operation, args[0]))
        return source and source(*args)


for _operation in {*chain(*_OPERATORS.values()), operator.not_, operator.getitem, sum}:
    _dispatch(_operation)


def _source(value: Any, function: Any, rewrite: Rewrite) -> Any:
    def source(*args: Any, **_: Any) -> Any:
        return rewrite(function) if args[0] == value else None

    source.__signature__ = inspect.signature(function)  # type: ignore[attr-defined]
    return source


def _is_false(handle: Any) -> bool:
    return not bool(handle)


def _sum(sequence: Any) -> int:
    total = 0
    for item in sequence:
        total += item
    return total


def _has(sequence: Any, wanted: Any) -> bool:
    found = False
    for item in sequence:
        found |= item == wanted
    return found


def _indexing(sequence: Any, index: Any) -> Any:
    return _by_slice if isinstance(index, types.SliceType) else _by_number


def _by_slice(sequence: Any, index: slice) -> Any:
    return sequence._slice(index)


def _by_number(sequence: Any, index: int) -> Any:
    return sequence._item(index)


def _teach_number(code: CodeType) -> None:
    @twin_of(code.cls, lambda given: code(types.int64) if isinstance(given, _WHOLE) else None)
    def construct(context: Any, builder: Any, sig: Any, number: Any) -> Any:
        if hasattr(code.cls, "_checked"):
            _call_method(context, builder, code, number, "_checked")
        return number


def _teach_parts(handle: HandleType) -> None:
    """A part whose name ends in `_fields` is a struct whose fields read as the handle's own."""
    attributes = dict(handle.parts)
    for index, (name, part) in enumerate(handle.parts.items()):
        lower_getattr(type(handle), name)(
            lambda context, builder, _, value, index=index: builder.extract_value(value, index)
        )
        for field in part.fields if name.endswith("_fields") else ():
            attributes[field] = _forward(handle, index, part, field)
    template = {"key": type(handle), "generic_resolve": lambda _, __, name: attributes.get(name)}
    infer_getattr(type("Parts", (AttributeTemplate,), template))

    def signature(*given: Any) -> Any:
        if len(given) == 1 and isinstance(given[0], CodeType | HandleType):
            return handle(handle)
        if any(isinstance(each, types.IterableType | types.StringLiteral) for each in given):
            return None  # for an overload, or an error that has the user's line
        return handle(*list(handle.parts.values())[: len(given)])

    @twin_of(handle.cls, signature)
    def construct(context: Any, builder: Any, sig: Any, *parts: Any) -> Any:
        if sig.args == (handle,):
            return parts[0]
        return cgutils.make_anonymous_struct(builder, parts or [bitsets.constant(builder, 0)])


def _forward(handle: HandleType, index: int, struct: Any, field: str) -> Any:
    """A field may stand for a code or a one-part handle, which `holds` then names."""
    holds = getattr(struct.fields[field], "holds", None)
    stored = struct.type_of(field)
    shown = numba_type(holds) if holds else stored

    @lower_getattr(type(handle), field)
    def read(context: Any, builder: Any, _: Any, value: Any) -> Any:
        word = read_field(context, builder, struct, builder.extract_value(value, index), field)
        boxed = isinstance(shown, HandleType)
        return cgutils.make_anonymous_struct(builder, [word]) if boxed else word

    @lower_setattr(type(handle), field)
    def write(context: Any, builder: Any, sig: Any, args: Any) -> None:
        value, given = args[1], sig.args[1]
        if isinstance(shown, HandleType):
            value, given = (
                builder.extract_value(context.cast(builder, value, given, shown), 0),
                stored,
            )
        address = builder.extract_value(args[0], index)
        write_field(context, builder, types.none(struct, given), (address, value), field)

    return shown


@typeof_impl.register(Handle)
@typeof_impl.register(Code)
def _type_of(value: Any, _: Any) -> Any:
    return numba_type(value.__class__)


@lower_constant(HandleType)
def _constant_handle(context: Any, builder: Any, handle: HandleType, value: Any) -> Any:
    bits, method, *words = value._as_constant()
    stored = cgutils.make_anonymous_struct(builder, [bitsets.constant(builder, bits)])
    return _call_method(context, builder, handle, stored, method, *words) if method else stored


@lower_constant(CodeType)
def _constant_code(context: Any, builder: Any, code: CodeType, value: Any) -> Any:
    number, method = value._as_constant()
    return _call_method(context, builder, code, WORD(number), method) if method else WORD(number)


@lower_cast(CodeType, HandleType)
def _widen(context: Any, builder: Any, code: CodeType, handle: HandleType, value: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, [emit_bit(context, builder, None, value)])


@lower_builtin("getiter", HandleType)
def _start_loop(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, [cgutils.alloca_once_value(builder, args[0])])


@lower_builtin("iternext", Cursor)
@iternext_impl(RefType.UNTRACKED)
def _next_in_loop(context: Any, builder: Any, sig: Any, args: Any, result: Any) -> None:
    handle, slot = sig.args[0].handle, builder.extract_value(args[0], 0)
    rest = builder.load(slot)

    more = _call_method(context, builder, handle, rest, "__bool__")
    result.set_valid(more)
    with builder.if_then(more):
        result.yield_(_call_method(context, builder, handle, rest, "_first"))
        builder.store(_call_method(context, builder, handle, rest, "_rest"), slot)


@lower_builtin(bool, HandleType)
def _truth(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    return _call_method(context, builder, sig.args[0], args[0], "__bool__")


def _call_method(
    context: Any, builder: Any, handle: Any, value: Any, name: str, *words: int
) -> Any:
    method = context.typing_context.resolve_getattr(handle, name)
    signature = method.get_call_type(context.typing_context, (types.int64,) * len(words), {})
    return context.get_function(method, signature)(builder, [value, *map(WORD, words)])
