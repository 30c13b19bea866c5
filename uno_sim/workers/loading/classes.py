"""Picks the strategy or the house rule out of a module, and checks that it can be used."""

from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from uno_sim import parse
from uno_sim.engine.enums import Decision
from uno_sim.errors import InputError
from uno_sim.players.api.answers import makes
from uno_sim.players.api.base import BaseStrategy, Configurable
from uno_sim.players.api.batch import BatchStrategy
from uno_sim.players.api.house_rule import HouseRule, callers_of
from uno_sim.workers.loading.source import StrategyClass


class Role(NamedTuple):
    """Strategy or house rule. Both are found, hashed and sent to workers alike."""

    base: type[Configurable]
    noun: str
    plural: str
    parent: str  # the class that users derive from
    listed_under: str
    entry_points: str  # the group through which other packages offer them


STRATEGY = Role(
    BaseStrategy, "strategy", "strategies", "uno_sim.Strategy", "players", "uno_sim.strategies"
)
HOUSE_RULE = Role(
    HouseRule,
    "house rule",
    "house rules",
    "uno_sim.HouseRule",
    "house_rules",
    "uno_sim.house_rules",
)


class WrongRole(InputError):
    """A house rule was given where a strategy is needed, or the other way round."""


class SeveralStrategies(InputError):
    """A file was named where one strategy is needed. `names` are its classes."""

    def __init__(self, message: str, names: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.names = names


def is_strategy(value: Any) -> bool:
    return has_role(value, STRATEGY)


def has_role(value: Any, role: Role) -> bool:
    return isinstance(value, type) and issubclass(value, role.base)


def wrong_role(what: str, wanted: Role) -> WrongRole:
    """`what` is the start of the sentence, such as "kind.py defines"."""
    other = _other(wanted)
    return WrongRole(
        f"{what} a {other.noun}, and not a {wanted.noun}. List it under {other.listed_under}."
    )


def classes_in(module: ModuleType, role: Role) -> dict[str, StrategyClass]:
    """Those that it defines, or failing that those that it imports from beside it."""
    found = {name: each for name, each in vars(module).items() if has_role(each, role)}
    top = module.__name__.partition(".")[0]
    own = {name: each for name, each in found.items() if each.__module__ == module.__name__}
    local = {name: each for name, each in found.items() if each.__module__.startswith(f"{top}.")}
    return own or local


def pick(module: ModuleType, attribute: str | None, file: str, role: Role = STRATEGY) -> str:
    """The name of the class meant. One that only serves as another's base is not."""
    found, others = classes_in(module, role), classes_in(module, _other(role))
    if attribute:
        if attribute in others:
            raise wrong_role(f"{file}:{attribute} is", role)
        if not has_role(vars(module).get(attribute), role):
            fix = parse.suggestion(attribute, found) if found else ""
            raise InputError(f"{file} has no {role.noun} {attribute}. {fix}".strip())
        return attribute
    bases = {base for each in found.values() for base in each.__mro__[1:]}
    names = list({each: name for name, each in found.items() if each not in bases}.values())
    if not names and others:
        raise wrong_role(f"{file} defines", role)
    if not names:
        raise InputError(f"{file} defines no {role.noun}: a subclass of {role.parent}.")
    if len(names) > 1:
        raise SeveralStrategies(
            f"{file} defines {len(names)} {role.plural} ({', '.join(names)}). "
            f"Choose one, as in {Path(file).name}:{names[0]}.",
            names,
        )
    return names[0]


def _other(role: Role) -> Role:
    return HOUSE_RULE if role == STRATEGY else STRATEGY


def check_class(strategy: StrategyClass) -> None:
    name = strategy.__name__
    strategy._finish_class()
    if issubclass(strategy, BatchStrategy):
        strategy._refuse_init()
    if issubclass(strategy, HouseRule):
        if not callers_of(strategy):
            raise InputError(
                f"{name} defines none of `allows`, `also_playable`, `cards_to_take`, `before_turn`"
                " and `after_lay`, so it would change nothing."
            )
    elif not makes(strategy, Decision.LAY):
        raise InputError(f"{name} defines neither `score` nor `lay`, so it has no way to play.")
    files = strategy.data_files
    if not isinstance(files, tuple | list) or not all(isinstance(each, str) for each in files):
        raise InputError(f'{name}.data_files must be a tuple of names, such as ("weights.npy",).')
    if absolute := [each for each in files if Path(each).anchor]:
        raise InputError(f"{name}.data_files must be relative to its source, unlike {absolute[0]}.")
