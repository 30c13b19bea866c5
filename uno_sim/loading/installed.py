"""Built-in strategies, and those that other packages offer through an entry point."""

import importlib
import inspect
import pkgutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, cast

from uno_sim.errors import InputError, RunError
from uno_sim.loading.bundle import Bundle
from uno_sim.loading.classes import check_class, is_strategy, pick
from uno_sim.loading.importer import with_imports
from uno_sim.loading.source import Source, StrategyClass

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

BUILT_INS = ENTRY_POINT_GROUP = "uno_sim.strategies"


@dataclass(frozen=True, kw_only=True)
class Installed(Source):
    """A built-in or a plug-in, which every worker has for itself."""

    module: str
    attribute: str

    @property
    def installed(self) -> bool:
        return True

    def load(self) -> StrategyClass:

        try:
            strategy = getattr(importlib.import_module(self.module), self.attribute)
        except (ImportError, AttributeError) as error:
            raise RunError(f"{self.name} is not installed on a worker: {error}.") from None
        if fingerprint_of(strategy) != self.fingerprint:
            raise RunError(
                f"A worker has another version of {self.name}. Install the same one everywhere,"
                " and restart Python and the workers."
            )
        return strategy


@cache
def built_in_names() -> tuple[str, ...]:
    modules = pkgutil.iter_modules(importlib.import_module(BUILT_INS).__path__)
    return tuple(sorted(module.name for module in modules if not module.name.startswith("_")))


def plug_ins() -> dict[str, "EntryPoint"]:
    """A built-in keeps its name, whatever is installed."""
    from importlib.metadata import entry_points

    offered = entry_points(group=ENTRY_POINT_GROUP)
    return {each.name: each for each in offered if each.name not in built_in_names()}


def built_in(name: str) -> Installed:
    module = importlib.import_module(f"{BUILT_INS}.{name}")
    return _installed(name, getattr(module, pick(module, None, name)))


def plug_in(entry: "EntryPoint") -> Installed:
    try:
        strategy = entry.load()
    except Exception as error:
        raise InputError(f"the plug-in {entry.name} fails to load: {error!r}.") from None
    if not is_strategy(strategy):
        raise InputError(f"the plug-in {entry.name} ({entry.value}) is not a strategy class.")
    check_class(strategy)
    return _installed(entry.name, strategy)


def _installed(name: str, strategy: StrategyClass) -> Installed:
    return Installed(
        name=name,
        reference=name,
        fingerprint=fingerprint_of(strategy),
        module=strategy.__module__,
        attribute=strategy.__name__,
    )


def fingerprint_of(strategy: StrategyClass) -> str:
    """Python imports a module once, so its data is read anew and its source is not."""
    code, here = _code_of(cast(type, strategy))
    return code.plus(str(here / name) for name in strategy.data_files).digest


@cache
def _code_of(strategy: type) -> tuple[Bundle, Path]:
    """Its module with what that imports from the same package, and its place in the package."""
    module, file = strategy.__module__, Path(inspect.getfile(strategy))
    package = BUILT_INS if module.startswith(f"{BUILT_INS}.") else module.partition(".")[0]
    depth = module.count(".") - package.count(".") + (file.name == "__init__.py")
    root = file.parents[max(depth - 1, 0)]
    inside = file.relative_to(root)
    return with_imports(root, inside.as_posix(), package), inside.parent
