"""What strategies and house rules share: parameters, memory, data files and their own methods."""

import copy
import dataclasses
import dis
import inspect
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from types import FunctionType
from typing import Any, ClassVar, Self

from uno_sim.cards.deck import in_play
from uno_sim.errors import HouseRuleError, InputError, StrategyError
from uno_sim.jit.hashing import codes_in, function_of, members_of, names_in
from uno_sim.players.api import init
from uno_sim.players.api.method_names import is_ours, sort_out_methods
from uno_sim.players.api.parameters import TYPES, Memory, Parameter, anchored
from uno_sim.players.api.shared import (
    SharedProperty,
    cannot_change,
    contents,
    is_container,
    read_only,
)
from uno_sim.rules.options import Rules


class Configurable:
    """An attribute annotated `int`, `float`, `bool` or `str` is a parameter, with its default.

    What `prepare` sets is shared and read-only. What `__init__` sets is memory, which starts afresh
    in every game.
    """

    # Files that it reads, relative to its source. Their content is part of what it is.
    data_files: ClassVar[tuple[str, ...]] = ()

    _parameters: ClassVar[dict[str, Parameter]] = {}
    _memories: ClassVar[dict[str, Any]] = {}  # their starts; an instance adds those of `__init__`
    _data_folder: ClassVar[Path | None] = None  # where a worker has its copies
    _helpers: ClassVar[frozenset[str]] = frozenset()  # named like our methods, but the user's own
    _warnings: ClassVar[tuple[str, ...]] = ()  # of code that can never do what it seems to

    _parameter_values: dict[str, Any]
    _as_prepared: dict[str, Any]  # its parameters and what `prepare` set, before that was read-only
    _watched_classes: tuple[list[type], set[str]]  # see `_reached_directly`

    def __init_subclass__(cls) -> None:
        annotations = inspect.get_annotations(cls)
        parameters: dict[str, Parameter] = {}
        memories: dict[str, Any] = {}
        for base in reversed(cls.__bases__):
            parameters |= getattr(base, "_parameters", {})
            memories |= getattr(base, "_memories", {})
        cls._parameters, cls._memories = parameters, memories
        for name in {**annotations, **vars(cls)}:
            cls._declare(name, annotations.get(name))
        if cls._takes_over_init():
            cls._declare_arguments()
        if not is_ours(cls):
            sort_out_methods(cls)

    @classmethod
    def _declare(cls, name: str, annotation: Any) -> None:
        if name not in vars(cls) or name in ("compiled", "data_files") or name.startswith("__"):
            return
        value = vars(cls)[name]
        kind = TYPES.get(getattr(annotation, "__name__", annotation))
        if isinstance(value, dataclasses.Field):
            if not kind or value.default is dataclasses.MISSING or not value.init:
                return
            value = value.default
        if isinstance(value, Memory):
            cls._memories[name] = float(value.start) if kind is float else value.start
            setattr(cls, name, cls._memories[name])
        elif kind or isinstance(value, Parameter) or name in cls._parameters:
            setattr(cls, name, cls._add_parameter(name, kind, value))

    @classmethod
    def _add_parameter(cls, name: str, kind: Any, value: Any) -> Any:
        """Returns its default."""
        if not isinstance(value, Parameter):
            value = replace(cls._parameters.get(name, Parameter(value)), default=value)
        kind = kind or value.type or TYPES.get(type(value.default).__name__)
        if kind is None or name in ("params", "parameters"):
            raise InputError(f"{cls.__name__}.{name} cannot be a parameter.")
        default = anchored(value.default, _folder_of(cls)) if value.strategy else value.default
        default = replace(value, type=kind).read(name, default)
        cls._parameters[name] = replace(value, type=kind, default=default)
        return default

    @classmethod
    def _declare_arguments(cls) -> None:
        """Those of `__init__` are parameters too. A base's stay so only if they can reach it."""
        if not any(each.kind is each.VAR_KEYWORD for each in init.arguments_of(cls.__init__)):
            cls._parameters = {k: v for k, v in cls._parameters.items() if hasattr(cls, k)}
        for name, (kind, default) in init.declared_by(cls.__init__).items():
            if name not in cls._parameters or not hasattr(cls, name):
                cls._add_parameter(name, kind, default)

    @classmethod
    def _takes_over_init(cls) -> bool:
        """Whether it has an `__init__` of the user's, which is then no longer called directly."""
        member = inspect.getattr_static(cls, "__init__")
        if isinstance(member, FunctionType) and not is_ours(member):
            member = cls.__init__ = init.OwnInit(member)  # type: ignore[method-assign]
        return isinstance(member, init.OwnInit)

    @classmethod
    def _finish_class(cls) -> None:
        """`@dataclass` adds an `__init__` and takes the hash away after the class has been made."""
        cls._takes_over_init()
        if cls.__hash__ is None or dataclasses.is_dataclass(cls):
            cls.__hash__ = object.__hash__

    def __new__(cls, *_: Any, **__: Any) -> Self:
        cls._finish_class()
        return super().__new__(cls)

    def __init__(self, **params: Any) -> None:
        if "_parameter_values" not in vars(self):
            self._construct(**params)
            return
        for name, value in params.items():  # from a user's `super().__init__(...)`
            if name not in self._parameter_values or self._parameter_values[name] != value:
                raise InputError(
                    f"{type(self).__name__}.__init__ runs after the parameters are set, so it"
                    f" cannot set {name}. Give the default in the class: `{name} = {value!r}`."
                )

    def _construct(self, /, *values: Any, **params: Any) -> None:
        cls, own = type(self), vars(self)
        has_init = cls._takes_over_init()
        if values:
            given = inspect.signature(cls.__init__).bind_partial(self, *values).arguments
            params |= dict(list(given.items())[1:])
        for name in params.keys() - cls._parameters.keys():
            known = ", ".join(cls._parameters) or "none"
            message = f"{cls.__name__} has no parameter {name!r}; it has {known}."
            if has_init and name in inspect.signature(cls.__init__).parameters:
                message += f" {init.ONLY_PLAIN}"
            raise InputError(message)
        params = {k: v.read(k, params.get(k, v.default)) for k, v in cls._parameters.items()}
        own.update(params, _parameter_values=params)
        with in_play(None):  # what it sets up must suit any deck
            if cls._defines("prepare"):
                self.prepare()
        prepared = {name: value for name, value in own.items() if name != "_parameter_values"}
        for name, value in (_held_by(cls) | prepared).items():
            if type(value) is cached_property:
                value.__class__ = SharedProperty
            guarded = read_only(value, f"{cls.__name__}.{name}")
            if guarded is not value:
                own[name] = guarded
        own["_watched_classes"] = _reached_directly(cls)
        if has_init:
            self._try_init(init.keywords_for(cls, params))
        own["_as_prepared"] = {k: v for k, v in prepared.items() if k not in self._memories}
        own["_shared_by_seats"] = dict(own)
        self._start_memory()

    def _try_init(self, keywords: dict[str, Any]) -> None:
        cls = type(self)

        def blank() -> Configurable:
            twin = object.__new__(cls)
            vars(twin).update(vars(self), **copy.deepcopy(cls._memories))
            return twin

        vars(self)["_memory_start"] = start = init.tried_out(cls, blank, keywords)
        vars(self)["_memories"] = cls._memories | start.values

    def prepare(self) -> None:
        """Runs once, when the parameters are set: the place to read data or work out tables.

        The attributes that it sets are read-only afterwards, with the lists, dicts, sets and arrays
        in them. Other objects, such as a model or a pipe, are left alone.
        """

    @classmethod
    def data_path(cls, name: str) -> Path:
        """Where to read one of `data_files`, on this machine or on a worker."""
        if name not in cls.data_files:
            raise InputError(f"Declare the file in the class: `data_files = ({name!r},)`.")
        return (cls._data_folder or cls._source_folder()) / name

    @classmethod
    def _source_folder(cls) -> Path:
        """That of the class which declares `data_files`."""
        return _folder_of(next(base for base in cls.__mro__ if "data_files" in vars(base)))

    @classmethod
    def parameters(cls) -> dict[str, Parameter]:
        return dict(cls._parameters)

    @property
    def params(self) -> dict[str, Any]:
        return dict(self._parameter_values)

    def __setattr__(self, name: str, value: Any) -> None:
        own = vars(self)
        if name not in self._memories:
            if "_assigned_by_init" in own:  # while `__init__` runs
                own["_assigned_by_init"].add(name)
            elif "_as_prepared" in own:
                raise AttributeError(cannot_change(f"{type(self).__name__}.{name}"))
        own[name] = value

    def __repr__(self) -> str:
        params = ", ".join(f"{name}={value!r}" for name, value in self.params.items())
        return f"{type(self).__name__}({params})"

    def _with_memory(self, memories: dict[str, Any] | None = None) -> Self:
        """A copy that has this memory, or else that of a new game."""
        twin = object.__new__(type(self))
        vars(twin).update(
            vars(self)["_shared_by_seats"], _shared_by_seats=vars(self)["_shared_by_seats"]
        )
        if memories:
            vars(twin).update(memories)
        else:
            twin._start_memory()
        return twin

    def _is_copied_for_each_game(self) -> bool:
        return bool(self._memories)

    def _start_memory(self) -> None:
        own = vars(self)
        if declared := type(self)._memories:
            own.update(copy.deepcopy(declared))
        if "_memory_start" in own:
            own["_memory_start"].apply(self)

    @classmethod
    def _defines(cls, method: str) -> bool:
        """Whether the class has its own version of one of our methods."""
        own = getattr(cls, method, None)
        is_data = method in cls._parameters or method in cls._memories or not callable(own)
        return not is_data and not is_ours(own) and method not in cls._helpers


class BaseStrategy(Configurable):
    """What `Strategy` and `BatchStrategy` share."""

    def cannot_play(self, rules: Rules) -> str | None:
        """Why it cannot play these rules, if it cannot. A run then stops before its first game."""
        return None


def _folder_of(strategy: type) -> Path:
    """That of its source; in a notebook, the current one."""
    file = getattr(sys.modules.get(strategy.__module__), "__file__", None)
    return Path(file).absolute().parent if file else Path.cwd()


@contextmanager
def classes_kept(named: Iterable[tuple[str, Configurable | None]]) -> Iterator[None]:
    """Raises, afterwards, if one of these players or house rules has changed what it shares."""
    before = [(name, owner, _unguarded(owner)) for name, owner in named if owner]
    yield
    for name, owner, then in before:
        now = _unguarded(owner)
        if changed := [each for each in then | now if then.get(each) != now.get(each)]:
            if isinstance(owner, BaseStrategy):
                raise StrategyError(f"{name} failed: {cannot_change(changed[0])}", name)
            raise HouseRuleError(f"The house rule {name} failed: {cannot_change(changed[0])}", name)


def _unguarded(owner: Configurable) -> dict[str, Any]:
    """What it could change in spite of its read-only copies: its classes, and lists by `heapq`."""
    found: dict[str, Any] = {
        f"{type(owner).__name__}.{name}": len(value)
        for name, value in vars(owner)["_shared_by_seats"].items()
        if isinstance(value, list) and hasattr(value, "_original")
    }
    classes, names = owner._watched_classes
    for cls in classes:
        for name, value in vars(cls).items():
            if not is_bookkeeping(name):
                is_read = name in names or not is_container(value)
                state = list(contents(value)) if is_read else id(value)
                found[f"{cls.__name__}.{name}"] = state, found.get(f"{cls.__name__}.{name}")
    return found


def is_bookkeeping(name: str) -> bool:
    """Whether Python or our base class puts this attribute on each class."""
    return name.startswith("__") or (name.startswith("_") and name in vars(Configurable))


def _held_by(cls: type[Configurable]) -> dict[str, Any]:
    return {
        name: value
        for name, value in members_of(cls).items()
        if not is_bookkeeping(name) and name not in cls._memories and name != "data_files"
    }


def _reached_directly(cls: type) -> tuple[list[type], set[str]]:
    """The user's classes among its bases, if their code can get at a class and not only `self`.

    With them come the attributes that the code takes from anything but `self`.
    """
    own = [base for base in cls.__mro__[:-1] if not base.__module__.startswith("uno_sim.")]
    members = [member for base in own for member in vars(base).values()]
    methods = [each for each in map(function_of, members) if isinstance(each, FunctionType)]
    called = [method.__globals__.get(name) for method in methods for name in names_in(method)]
    functions = methods + [each for each in called if isinstance(each, FunctionType)]
    names = {name for each in functions for name in (*names_in(each), *each.__code__.co_freevars)}
    routes = {"type", "__class__", *(base.__name__ for base in own)}
    has_class_method = any(isinstance(member, classmethod) for member in members)
    if not has_class_method and not names & routes:
        return [], set()
    codes = (code for each in functions for code in codes_in(each.__code__))
    steps = (pair for code in codes for pair in pairwise(dis.get_instructions(code)))
    return own, {
        step.argval for last, step in steps if "_ATTR" in step.opname and last.argval != "self"
    }
