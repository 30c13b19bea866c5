"""A house rule as an experiment holds it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from uno_sim.players.simulator.house_rules import SeatedRule
from uno_sim.workers.loading.references import fingerprint_with
from uno_sim.workers.loading.source import Source


@dataclass(frozen=True, eq=False, repr=False)
class HouseRuleSpec:
    """An entry of `house_rules`, in a form that can be sent to a worker."""

    name: str
    source: Source
    params: Mapping[str, Any] = field(default_factory=dict)
    compiled: bool | None = None
    player_names: tuple[str, ...] = ()  # in any of the experiment's line-ups

    @property
    def fingerprint(self) -> str:
        return fingerprint_with(self.source, self.params)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, HouseRuleSpec) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __repr__(self) -> str:
        params = ", ".join(f"{name}={value!r}" for name, value in self.params.items())
        return f"{self.name}({params})"

    def _identity(self) -> tuple[object, ...]:
        return repr(self), self.source.reference, self.fingerprint, self.compiled


def hash_key(name: str) -> str:
    """What a manifest lists a house rule's hash under, as a player may have the same name."""
    return f"the house rule {name}"


def as_listed(rule: HouseRuleSpec | SeatedRule) -> dict[str, Any]:
    """The entry that a user would write for it, so that a variant's rules can be given again."""
    compiled = {} if rule.compiled is None else {"compiled": rule.compiled}
    if isinstance(rule, SeatedRule):
        return {"rule": rule.rule, "name": rule.name} | compiled
    return {"rule": rule.source, "name": rule.name, "params": dict(rule.params)} | compiled
