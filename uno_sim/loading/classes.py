"""Picks the strategy out of a module, and checks that it can be seated."""

from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from uno_sim import parse
from uno_sim.engine.enums import Decision
from uno_sim.errors import InputError
from uno_sim.loading.source import StrategyClass
from uno_sim.strategy_api.answers import makes
from uno_sim.strategy_api.base import BaseStrategy


class SeveralStrategies(InputError):
    """A file was named where one strategy is needed. `names` are its classes."""

    def __init__(self, message: str, names: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.names = names


def is_strategy(value: Any) -> bool:
    return isinstance(value, type) and issubclass(value, BaseStrategy)


def strategies_in(module: ModuleType) -> dict[str, StrategyClass]:
    """Those that it defines, or failing that those that it imports from beside it."""
    found = {name: each for name, each in vars(module).items() if is_strategy(each)}
    top = module.__name__.partition(".")[0]
    own = {name: each for name, each in found.items() if each.__module__ == module.__name__}
    local = {name: each for name, each in found.items() if each.__module__.startswith(f"{top}.")}
    return own or local


def pick(module: ModuleType, attribute: str | None, file: str) -> str:
    """The name of the strategy meant. A class that only serves as another's base is not."""
    found = strategies_in(module)
    if attribute:
        if not is_strategy(vars(module).get(attribute)):
            fix = parse.suggestion(attribute, found) if found else ""
            raise InputError(f"{file} has no strategy {attribute}. {fix}".strip())
        return attribute
    bases = {base for each in found.values() for base in each.__mro__[1:]}
    names = list({each: name for name, each in found.items() if each not in bases}.values())
    if not names:
        raise InputError(f"{file} defines no strategy: a subclass of uno_sim.Strategy.")
    if len(names) > 1:
        raise SeveralStrategies(
            f"{file} defines {len(names)} strategies ({', '.join(names)}). "
            f"Choose one, as in {Path(file).name}:{names[0]}.",
            names,
        )
    return names[0]


def check_class(strategy: StrategyClass) -> None:
    name = strategy.__name__
    if strategy.__init__ is not BaseStrategy.__init__:
        raise InputError(
            f"{name} must not define __init__. Declare parameters in the class, as in "
            "`danger: int = 2`, and work out anything else in `prepare`."
        )
    if not makes(strategy, Decision.LAY):
        raise InputError(f"{name} defines neither `score` nor `lay`, so it has no way to play.")
    files = strategy.data_files
    if not isinstance(files, tuple | list) or not all(isinstance(each, str) for each in files):
        raise InputError(f'{name}.data_files must be a tuple of names, such as ("weights.npy",).')
    if absolute := [each for each in files if Path(each).anchor]:
        raise InputError(f"{name}.data_files must be relative to its source, unlike {absolute[0]}.")
