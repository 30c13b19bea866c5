"""What strategies and house rules share: parameters, memory, data files and their own methods."""

import copy
import inspect
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, Self

from uno_sim.deck import in_play
from uno_sim.errors import InputError
from uno_sim.rules import Rules
from uno_sim.strategy_api.method_names import is_ours, sort_out_methods
from uno_sim.strategy_api.parameters import TYPES, Memory, Parameter, anchored


class Configurable:
    """An attribute annotated `int`, `float`, `bool` or `str` is a parameter, with its default."""

    # Files that it reads, relative to its source. Their content is part of what it is.
    data_files: ClassVar[tuple[str, ...]] = ()

    _parameters: ClassVar[dict[str, Parameter]] = {}
    _memories: ClassVar[dict[str, Any]] = {}
    _data_folder: ClassVar[Path | None] = None  # where a worker has its copies
    _helpers: ClassVar[frozenset[str]] = frozenset()  # named like our methods, but the user's own
    _warnings: ClassVar[tuple[str, ...]] = ()  # of code that can never do what it seems to
    _frozen = False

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
        if not is_ours(cls):
            sort_out_methods(cls)

    @classmethod
    def _declare(cls, name: str, annotation: Any) -> None:
        if name not in vars(cls) or name in ("compiled", "data_files") or name.startswith("__"):
            return
        value = vars(cls)[name]
        kind = TYPES.get(getattr(annotation, "__name__", annotation))
        if isinstance(value, Memory):
            cls._memories[name] = float(value.start) if kind is float else value.start
            setattr(cls, name, cls._memories[name])
        elif kind or isinstance(value, Parameter) or name in cls._parameters:
            if not isinstance(value, Parameter):
                value = replace(cls._parameters.get(name, Parameter(value)), default=value)
            kind = kind or value.type or TYPES.get(type(value.default).__name__)
            if kind is None or name in ("params", "parameters"):
                raise InputError(f"{cls.__name__}.{name} cannot be a parameter.")
            default = anchored(value.default, _folder_of(cls)) if value.strategy else value.default
            default = replace(value, type=kind).read(name, default)
            cls._parameters[name] = replace(value, type=kind, default=default)
            setattr(cls, name, default)

    def __init__(self, **params: Any) -> None:
        for name in params.keys() - self._parameters.keys():
            known = ", ".join(self._parameters) or "none"
            raise InputError(f"{type(self).__name__} has no parameter {name!r}; it has {known}.")
        for name, declared in self._parameters.items():
            vars(self)[name] = declared.read(name, params.get(name, declared.default))
        with in_play(None):  # what it sets up must suit any deck
            self.prepare()
        self._frozen = True

    def prepare(self) -> None:
        """Runs once, when the parameters are set: the place to read data or work out tables.

        The attributes that it sets are read-only afterwards. Compiled code can use those that are
        numbers, cards or NumPy arrays.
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
        return {name: getattr(self, name) for name in self._parameters}

    def __setattr__(self, name: str, value: Any) -> None:
        if self._frozen and name not in self._memories:
            raise AttributeError(
                f"{type(self).__name__}.{name} cannot change during play. To remember something "
                f"for the length of a game, declare it in the class: `{name} = memory(...)`."
            )
        vars(self)[name] = value

    def __repr__(self) -> str:
        params = ", ".join(f"{name}={value!r}" for name, value in self.params.items())
        return f"{type(self).__name__}({params})"

    def _with_memory(self, memories: dict[str, Any] | None = None) -> Self:
        """A copy that has this memory, or else that of a new game."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), **(memories or copy.deepcopy(self._memories)))
        return twin

    @classmethod
    def _defines(cls, method: str) -> bool:
        """Whether the class has its own version of one of our methods."""
        own = getattr(cls, method, None)
        return own is not None and not is_ours(own) and method not in cls._helpers


class BaseStrategy(Configurable):
    """What `Strategy` and `BatchStrategy` share."""

    def cannot_play(self, rules: Rules) -> str | None:
        """Why it cannot play these rules, if it cannot. A run then stops before its first game."""
        return None


def _folder_of(strategy: type) -> Path:
    """That of its source; in a notebook, the current one."""
    file = getattr(sys.modules.get(strategy.__module__), "__file__", None)
    return Path(file).absolute().parent if file else Path.cwd()
