"""Makes a plain function, and all that it calls, known to Numba: nobody needs a decorator."""

from enum import Enum
from types import CellType, FunctionType, ModuleType
from typing import Any

from numba.core.registry import cpu_target
from numba.extending import overload

from uno_sim.jit import intrinsics, vectors
from uno_sim.jit.backend import vectors as _twins  # noqa: F401 (registers them)
from uno_sim.jit.backend.values import AS_WRITTEN, teach
from uno_sim.jit.hashing import function_of, is_core, is_known_to_numba, members_of, names_in
from uno_sim.jit.structs import Code, ConstTable, Handle, Struct

_HAVE_TWINS = (intrinsics.__name__, vectors.__name__)
_taught: set[type] = set()


class Translator:
    """Works on copies, so that the functions stay as they are and no stale one is reused.

    `tag` goes into the copies' names: the linker takes two functions of one name to be the same.
    """

    def __init__(self, tag: str) -> None:
        self._tag = tag
        self._copies: dict[FunctionType, FunctionType] = {}

    def translate(self, value: Any, names: tuple[str, ...] = ()) -> Any:
        """`names` are the attributes that may be taken from a module or a class."""
        if isinstance(value, FunctionType):
            native = is_known_to_numba(value) or value.__module__ in _HAVE_TWINS
            return value if native else self._copy(vars(value).get("compiled_form") or value)
        if isinstance(value, Handle | Code):
            self._teach(type(value))
        elif isinstance(value, Enum) and isinstance(value, int):
            return int(value)
        elif isinstance(value, tuple) and not isinstance(value, ConstTable):
            for item in value:
                self.translate(item)
        elif isinstance(value, type) and issubclass(value, Handle | Code):
            self._teach(value)
        elif isinstance(value, type | ModuleType) and not is_known_to_numba(value):
            as_it_is = isinstance(value, type) and issubclass(value, Struct | tuple | BaseException)
            return value if as_it_is else self._namespace(value, names)
        return value

    def _copy(self, function: FunctionType) -> FunctionType:
        if self is not _core and is_core(function):
            return _core._copy(function)
        if function in self._copies:
            return self._copies[function]
        cells = tuple(CellType() for _ in function.__closure__ or ())
        scope = {"__name__": "uno_sim.jit", "__builtins__": __builtins__}
        copy = FunctionType(function.__code__, scope, None, function.__defaults__, cells)
        copy.__kwdefaults__ = function.__kwdefaults__
        copy.__qualname__ += self._tag
        vars(copy)["is_dialect"] = True
        self._copies[function] = copy
        overload(copy, **AS_WRITTEN)(lambda *args, **kwargs: copy)

        names = tuple(names_in(function))
        for name in set(names) & function.__globals__.keys():
            scope[name] = self.translate(function.__globals__[name], names)
        for cell, original in zip(cells, function.__closure__ or (), strict=True):
            cell.cell_contents = self.translate(original.cell_contents, names)
        return copy

    def _teach(self, cls: Any) -> None:
        if self is not _core and is_core(cls):
            _core._teach(cls)
        elif cls not in _taught:
            _taught.add(cls)
            teach(cls, self._copy)
            parts = getattr(cls, "parts", {}).values()
            for other in (*parts, getattr(cls, "widens_to", None), *getattr(cls, "needs", ())):
                self.translate(other)

    def _namespace(self, owner: Any, names: tuple[str, ...]) -> ModuleType:
        """A stand-in for `utils` in `utils.helper(...)`, or for a class in `Parent.lay(...)`."""
        stand_in = ModuleType(f"{owner.__name__}{self._tag}")
        members = members_of(owner) if isinstance(owner, type) else dir(owner)
        for name in set(names).intersection(getattr(owner, "__members__", members)):
            member = function_of(getattr(owner, name))
            rest = tuple(other for other in names if other != name)
            setattr(stand_in, name, self.translate(member, rest))
        return stand_in


_core = Translator("")


def translate(function: Any, tag: str) -> Any:
    """For use in a compilation that has begun, which would not see what is registered after."""
    copy = Translator(tag).translate(function)
    cpu_target.typing_context.refresh()
    cpu_target.target_context.refresh()
    return copy
