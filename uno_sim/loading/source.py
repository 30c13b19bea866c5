"""Where a strategy comes from, in a form that any worker can turn into the same class."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from uno_sim.strategy_api.base import BaseStrategy

StrategyClass = type[BaseStrategy]


@dataclass(frozen=True, kw_only=True)
class Source:
    name: str  # the default for a player
    reference: str  # finds it again, from any folder
    fingerprint: str  # of its source, local imports and data
    params: Mapping[str, Any] = field(default_factory=dict, hash=False)  # those of an instance

    def load(self) -> StrategyClass:
        raise NotImplementedError

    def without_params(self) -> "Source":
        """An instance's may hold a class, which would not travel as a `Source` does."""
        return replace(self, params={}) if self.params else self
