"""What a function reaches through its globals and closure, and a hash of all of it."""

import hashlib
import os
import pickle
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

# The modules whose source is hashed as a whole, since all compiled code is built from them.
_CORE = ("jit", "engine", "cards", "players/api")
_CORE_MODULES = tuple(f"uno_sim.{name.replace('/', '.')}" for name in _CORE)
# Numba has its own versions of these libraries' functions.
_KNOWN_TO_NUMBA = {"builtins", "cmath", "llvmlite", "math", "numba", "numpy", "operator", "random"}
_WRAPPERS = (MethodType, classmethod)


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
    names = {name for code in codes_in(function.__code__) for name in code.co_names}
    return sorted(filter(str.isidentifier, names))  # pytest's rewritten asserts bring others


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
    for part in (*_CORE, "rules/options.py", "rules/metrics.py"):
        for file in sorted((package / part).rglob("*.py")) or [package / part]:
            digest.update(file.read_bytes())
    return digest.hexdigest()[:16]


def hash_of(
    *values: Any,
    is_fixed: Callable[[str], bool] = lambda _: False,
    stand_in: Callable[[Any], Any] = lambda value: value,
) -> str:
    """Changes whenever the machine code made from these functions, classes and constants could.

    Code from a module that `is_fixed` counts by its name alone. Each value that is reached counts
    as its `stand_in`. What lies behind objects and aliases is hashed apart, and follows a `+`,
    since the hashes in some results folders cover only the part before that.
    """
    walk = _Walk(is_fixed, stand_in)
    direct = _digest(fact for value in values for fact in _facts(value, (), walk))
    behind = list(_facts_behind(walk))
    return f"{direct}+{_digest(behind)}" if behind else direct


@dataclass
class _Walk:
    is_fixed: Callable[[str], bool] = lambda _: False
    stand_in: Callable[[Any], Any] = lambda value: value
    seen: set[Any] = field(default_factory=set)
    strides: list[Any] = field(default_factory=list)  # of the arrays
    namesakes: dict[str, list[int]] = field(default_factory=dict)  # ids, as they were first met
    behind: list[tuple[Any, tuple[str, ...]]] = field(default_factory=list)  # to be walked last


def _digest(facts: Iterable[Any]) -> str:
    digest = hashlib.sha256()
    for fact in facts:
        digest.update(repr(fact).encode() + b"\0")
    return digest.hexdigest()[:24]


def _all_facts(value: Any, walk: _Walk) -> Iterator[Any]:
    yield from _facts(value, (), walk)
    yield from _facts_behind(walk)


def _facts_behind(walk: _Walk) -> Iterator[Any]:
    for value, names in walk.behind:  # which grows meanwhile
        yield from _facts(value, names, walk)


def hash_of_code(value: Any) -> str:
    """A hash of all that machine code is compiled from, which is the same in every process."""
    walk = _Walk(is_standard)
    code = _digest(_all_facts(value, walk))
    return _digest([code, walk.strides])


def is_standard(module: str) -> bool:
    """Python's own library, whose caches differ between processes. Any enum leads there."""
    if module.partition(".")[0] not in sys.stdlib_module_names or module not in sys.modules:
        return False
    file = getattr(sys.modules[module], "__file__", None)  # a user's file may have such a name
    return file is None or Path(file).is_relative_to(Path(os.__file__).parent)


def names_mentioned(value: Any) -> set[str]:
    """The global and attribute names in all the code that `hash_of` covers."""
    facts = _all_facts(value, _Walk(is_standard))
    return {name for fact in facts if isinstance(fact, _Code) for name in fact.names}


class _Code(NamedTuple):
    instructions: bytes
    names: tuple[str, ...]
    variables: tuple[str, ...]
    handlers: bytes


def _facts(value: Any, names: tuple[str, ...], walk: _Walk) -> Iterator[Any]:
    """`names` are the attributes that may be taken from a module or a class."""
    jitted = type(value).__module__.startswith("numba.")
    value = walk.stand_in(function_of(getattr(value, "py_func", value) if jitted else value))
    if isinstance(value, FunctionType | type | ModuleType):
        yield getattr(value, "__qualname__", "")
        if is_core(value) or is_known_to_numba(value):
            yield home_of(value)
        elif walk.is_fixed(home_of(value)):
            yield home_of(value)
            yield from _facts(getattr(value, "__dict__", {}).get("__wrapped__"), names, walk)
        else:
            _tell_from_namesakes(value, walk)
            if (visit := (id(value), isinstance(value, ModuleType) and names)) not in walk.seen:
                walk.seen.add(visit)
                yield from _inner_facts(value, names, walk)
        return
    if type(value).__module__ not in ("builtins", "numpy") or isinstance(value, _WRAPPERS):
        _look_behind(value, names, walk)
    if isinstance(value, tuple | list):
        yield type(value).__name__, getattr(value, "_fields", None), len(value)
        for item in value:
            yield from _facts(item, names, walk)
    elif isinstance(value, np.ndarray):
        walk.strides.append(value.strides)
        yield value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest()
    elif isinstance(value, dict):
        yield from _facts(list(value.items()), names, walk)
    elif isinstance(value, set | frozenset):
        yield sorted(map(repr, value))
    else:
        yield type(value).__name__, _plain(value)


def _tell_from_namesakes(value: Any, walk: _Walk) -> None:
    """Code that is met again counts by its name, which two lambdas or closures may share."""
    met = walk.namesakes.setdefault(getattr(value, "__qualname__", ""), [])
    if id(value) not in met:
        met.append(id(value))
    elif len(met) > 1:
        walk.behind.append((met.index(id(value)), ()))


def _look_behind(value: Any, names: tuple[str, ...], walk: _Walk) -> None:
    """A pickle has only the names of the classes and functions that an object is made of."""
    kind, home = type(value), home_of(type(value))
    if isinstance(value, partial):
        parts: Any = value.func, value.args, value.keywords
    elif isinstance(value, _WRAPPERS):
        parts = value.__func__, getattr(value, "__self__", None)
    elif hasattr(kind, "cache_clear"):
        parts = value.__wrapped__
    elif kind is SimpleNamespace:
        parts = vars(value)
    elif home.partition(".")[0] == "uno_sim" or is_known_to_numba(kind) or walk.is_fixed(home):
        return
    else:
        parts = kind, getattr(value, "__dict__", None)
    if id(value) not in walk.seen:
        walk.seen.add(id(value))
        walk.behind.append((parts, names))


def _inner_facts(value: Any, names: tuple[str, ...], walk: _Walk) -> Iterator[Any]:
    if isinstance(value, FunctionType):
        names = tuple(names_in(value))
        for code in codes_in(value.__code__):
            yield _Code(code.co_code, code.co_names, code.co_varnames, code.co_exceptiontable)
            constants = [item for item in code.co_consts if not isinstance(item, CodeType)]
            yield from _facts(constants, names, walk)
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        yield from _facts([cells, value.__defaults__, value.__kwdefaults__], names, walk)
        if attributes := {name: each for name, each in vars(value).items() if name[0] != "_"}:
            walk.behind.append((attributes, names))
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
    yield from _facts(inner, names, walk)


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, int | float | str | bytes | np.generic):
        return value
    try:
        return pickle.dumps(value)
    except Exception:
        return None  # what cannot be pickled cannot be a compiled constant either
