"""Where a strategy comes from, in a form that any worker can turn into the same class."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from uno_sim.players.api.base import BaseStrategy
from uno_sim.players.api.batch import BatchStrategy
from uno_sim.players.api.parameters import Parameter
from uno_sim.workers.kept import Kept, for_a_new_run

StrategyClass = type[Any]  # a subclass of `Configurable`: a strategy or a house rule


@dataclass(frozen=True)
class Summary:
    """What planning a run needs to know of a class."""

    parameters: Mapping[str, Parameter]
    compiled: bool
    in_batches: bool
    prepares: bool  # whether it has a `prepare` of its own
    may_refuse: bool  # and a `cannot_play`
    description: str


def summarise(strategy: StrategyClass) -> Summary:
    return Summary(
        parameters=strategy.parameters(),
        compiled=bool(getattr(strategy, "compiled", False)),
        in_batches=issubclass(strategy, BatchStrategy),
        prepares=strategy._defines("prepare"),
        may_refuse=issubclass(strategy, BaseStrategy) and strategy._defines("cannot_play"),
        description=description_of(strategy),
    )


def description_of(cls: type) -> str:
    """The first line of its own docstring, unless `dataclass` has made that up."""
    first = (cls.__doc__ or "").strip().partition("\n")[0].strip()
    return "" if first.startswith(f"{cls.__name__}(") else first


@dataclass(frozen=True, kw_only=True)
class Source:
    """Each way of naming a strategy has a subclass, which can be pickled and sent to a worker."""

    name: str  # the default for a player
    reference: str  # finds it again, from any folder
    fingerprint: str  # of its source, local imports and data
    params: Mapping[str, Any] = field(default_factory=dict, hash=False)  # those of an instance
    kept: Kept = field(default_factory=for_a_new_run, compare=False, repr=False)

    def load(self) -> StrategyClass:
        """The class. This may run a user's file, so planning a run reads `summary` instead."""
        raise NotImplementedError

    def create(self, params: Mapping[str, Any]) -> Any:
        """An instance with these parameters. This runs its `prepare`."""
        return self.load()(**params)

    @property
    def summary(self) -> Summary:
        return summarise(self.load())

    @property
    def installed(self) -> bool:
        """Whether it comes with an installed package, and so is not a user's work in progress."""
        return False

    @property
    def isolated(self) -> bool:
        """Whether its file was run in a worker, and is to be kept out of this process."""
        return False

    def without_params(self) -> "Source":
        """An instance's may hold a class, which would not travel as a `Source` does."""
        return replace(self, params={}) if self.params else self


def is_same_code(stored: list[str], now: list[str]) -> bool:
    """Whether two lists of fingerprints agree. A stored one may lack the part after the `+`."""
    return len(stored) == len(now) and all(
        then in (each, each.partition("+")[0]) for then, each in zip(stored, now, strict=True)
    )


def printable(text: str) -> str:
    """Text that any table can hold. A byte of a file's name that is not UTF-8 becomes `\\xe9`."""
    return re.sub("[\ud800-\udfff]", lambda found: _escaped(ord(found[0])), text)


def _escaped(surrogate: int) -> str:
    return f"\\x{surrogate & 0xFF:02x}" if 0xDC80 <= surrogate <= 0xDCFF else f"\\u{surrogate:04x}"
