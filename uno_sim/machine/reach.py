"""What a function reaches through its globals and closure, and a hash of all of it."""

import hashlib
import pickle
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

# The modules whose source is hashed as a whole, since all compiled code is built from them.
_CORE = ("machine", "engine", "contract", "cards.py")
_CORE_MODULES = tuple(f"uno_sim.{name.removesuffix('.py')}" for name in _CORE)
# Numba has its own versions of these libraries' functions.
_KNOWN_TO_NUMBA = {"builtins", "cmath", "llvmlite", "math", "numba", "numpy", "operator", "random"}


def home_of(value: Any) -> str:
    return (value.__name__ if isinstance(value, ModuleType) else value.__module__) or ""


def is_core(value: Any) -> bool:
    return home_of(value).startswith(_CORE_MODULES) and "<locals>" not in getattr(
        value, "__qualname__", ""
    )


def is_known_to_numba(value: Any) -> bool:
    return home_of(value).partition(".")[0] in _KNOWN_TO_NUMBA


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


def names_in(function: FunctionType) -> list[str]:
    """The global and attribute names that a function, or a lambda in it, mentions."""
    return sorted({name for code in codes_in(function.__code__) for name in code.co_names})


def function_of(member: Any) -> Any:
    """The function behind a property or a static method; anything else as it is."""
    if isinstance(member, property):
        return member.fget
    if isinstance(member, cached_property):
        return member.func
    return member.__func__ if isinstance(member, staticmethod) else member


def members_of(cls: type) -> dict[str, Any]:
    """A class's attributes with those it inherits, as they were written."""
    return {
        name: value for base in reversed(cls.__mro__[:-1]) for name, value in vars(base).items()
    }


def names_reached(functions: Iterable[FunctionType], methods: Mapping[str, Any]) -> set[str]:
    """The names mentioned by these functions, by the helpers they call and by those `methods`."""
    names: set[str] = set()
    seen: set[FunctionType] = set()
    waiting: list[Any] = list(functions)
    while waiting:
        function = function_of(waiting.pop())
        if (
            not isinstance(function, FunctionType)
            or function in seen
            or is_known_to_numba(function)
        ):
            continue
        seen.add(function)
        own = names_in(function)
        names.update(own)
        found = [function.__globals__.get(name) for name in own]
        owners = [owner for owner in found if isinstance(owner, type | ModuleType)]
        waiting += found + [methods.get(name) for name in own]
        waiting += [vars(owner).get(name) for owner in owners for name in own]
    return names


@cache
def core_hash() -> str:
    package = Path(__file__).parent.parent
    digest = hashlib.sha256()
    for part in (*_CORE, "rules.py"):
        for file in sorted((package / part).rglob("*.py")) or [package / part]:
            digest.update(file.read_bytes())
    return digest.hexdigest()[:16]


def hash_of(*values: Any) -> str:
    """Changes whenever the machine code made from these functions, classes and constants could."""
    digest = hashlib.sha256()
    seen: set[Any] = set()
    for value in values:
        for fact in _facts(value, (), seen):
            digest.update(repr(fact).encode() + b"\0")
    return digest.hexdigest()[:24]


def names_mentioned(value: Any) -> set[str]:
    """The global and attribute names in all the code that `hash_of` covers."""
    facts = _facts(value, (), set())
    return {name for fact in facts if isinstance(fact, _Code) for name in fact.names}


class _Code(NamedTuple):
    instructions: bytes
    names: tuple[str, ...]
    variables: tuple[str, ...]
    handlers: bytes


def _facts(value: Any, names: tuple[str, ...], seen: set[Any]) -> Iterator[Any]:
    """`names` are the attributes that may be taken from a module or a class."""
    value = function_of(getattr(value, "py_func", value))
    if isinstance(value, FunctionType | type | ModuleType):
        yield getattr(value, "__qualname__", "")
        if is_core(value) or is_known_to_numba(value):
            yield home_of(value)
        elif (visit := (id(value), isinstance(value, ModuleType) and names)) not in seen:
            seen.add(visit)
            yield from _inner_facts(value, names, seen)
    elif isinstance(value, tuple | list):
        yield type(value).__name__, getattr(value, "_fields", None), len(value)
        for item in value:
            yield from _facts(item, names, seen)
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest()
    elif isinstance(value, dict):
        yield from _facts(list(value.items()), names, seen)
    elif isinstance(value, set | frozenset):
        yield sorted(map(repr, value))
    else:
        yield type(value).__name__, _plain(value)


def _inner_facts(value: Any, names: tuple[str, ...], seen: set[Any]) -> Iterator[Any]:
    if isinstance(value, FunctionType):
        names = tuple(names_in(value))
        for code in codes_in(value.__code__):
            yield _Code(code.co_code, code.co_names, code.co_varnames, code.co_exceptiontable)
            constants = [item for item in code.co_consts if not isinstance(item, CodeType)]
            yield from _facts(constants, names, seen)
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        yield from _facts([cells, value.__defaults__, value.__kwdefaults__], names, seen)
        inner = {name: value.__globals__[name] for name in names if name in value.__globals__}
    elif isinstance(value, type):
        members = members_of(value).items()
        inner = {
            name: member
            for name, member in members
            if not name.startswith("__") or isinstance(member, FunctionType)
        }
    else:
        inner = {name: getattr(value, name) for name in names if hasattr(value, name)}
    yield from _facts(inner, names, seen)


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, int | float | str | bytes | np.generic):
        return value
    try:
        return pickle.dumps(value)
    except Exception:
        return None  # what cannot be pickled cannot be a compiled constant either
