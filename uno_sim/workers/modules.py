"""Tells users' own modules, which they may be editing, from the libraries that they installed."""

import site
import sys
import sysconfig
from functools import cache, lru_cache
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from types import ModuleType

PRIVATE = "_strategy_"  # starts the name of the package in which a strategy's file is run

# The entries that strategies' files have added to `sys.path`, each with the files that added it.
added_to_path: dict[str, set[Path]] = {}


def is_library(module: str) -> bool:
    """Whether it is Python's or pip's, and so is the same on a worker and not being edited."""
    top, file = module.partition(".")[0], _file_of(sys.modules.get(module))
    if top == "uno_sim":
        return False
    return top in sys.builtin_module_names or (bool(file) and is_installed(top, file))


@cache
def is_installed(package: str, file: str) -> bool:
    """An overlay or PYTHONPATH may have put its folder anywhere, but pip leaves a record there."""
    if file.startswith(_library_folders()):
        return True
    path = Path(file).resolve()
    if not {"site-packages", "dist-packages"}.isdisjoint(path.parts):
        return True
    tops = (each for each in (path, *path.parents) if each.name.partition(".")[0] == package)
    return any(top.name in _recorded_in(top.parent) for top in tops)


def users_modules() -> list[ModuleType]:
    """Those that are loaded. A package with machine code in it can't be copied or loaded again."""
    loaded = tuple(item for item in sys.modules.copy().items() if type(item[1]) is ModuleType)
    return _users_among(loaded)


@lru_cache(maxsize=1)
def _users_among(loaded: tuple[tuple[str, ModuleType], ...]) -> list[ModuleType]:
    files = {name: (each, _file_of(each)) for name, each in loaded if each.__name__ == name}
    native = tuple(EXTENSION_SUFFIXES)
    fixed = {name.partition(".")[0] for name, (_, file) in files.items() if file.endswith(native)}
    fixed.add("uno_sim")
    return [
        module
        for name, (module, file) in files.items()
        if file.endswith(".py") and name.partition(".")[0] not in fixed and not is_library(name)
    ]


def _file_of(module: ModuleType | None) -> str:
    return str(getattr(module, "__dict__", {}).get("__file__") or "")


@cache
def _library_folders() -> tuple[str, ...]:
    paths = sysconfig.get_paths()
    return paths["stdlib"], paths["platstdlib"], site.getusersitepackages(), *site.getsitepackages()


@cache
def _recorded_in(folder: Path) -> frozenset[str]:
    """The files and folders that pip has put into this one."""
    records = (each.read_text("utf-8", "replace") for each in folder.glob("*.dist-info/RECORD"))
    lines = (line for record in records for line in record.splitlines())
    return frozenset(line.partition(",")[0].partition("/")[0] for line in lines)
