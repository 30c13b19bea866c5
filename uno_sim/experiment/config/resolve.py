"""Writes an experiment back as a mapping that reads as the same experiment.

Every default is filled in, but for one that would then override a factor: a rule key that a varied
preset supplies, or a player's trait that a factor sets for everyone.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from uno_sim.experiment.config.expand import own_keys, rule_params, traits_of
from uno_sim.experiment.config.factors import SECTIONS, Factor
from uno_sim.experiment.config.keys import PLAYERS, SEATS, Assignments, Key, select
from uno_sim.experiment.config.players import PlayerEntry
from uno_sim.experiment.model import Experiment
from uno_sim.loading.classes import HOUSE_RULE
from uno_sim.loading.references import Named
from uno_sim.options import fill
from uno_sim.rules import OPTIONS, PRESETS, TRAITS, Traits


@dataclass(frozen=True)
class Resolver:
    base: Assignments
    factors: Sequence[Factor]
    players_key: str

    def resolved(self, experiment: Experiment) -> dict[str, Any]:
        found: dict[str, Any] = {"rules": self._rules()}
        found |= vars(fill(Traits(), select(self.base, TRAITS)))
        if PLAYERS in self.base:
            found[self.players_key] = self._value(self.base[PLAYERS].value)
        if seats := self._seats(experiment):
            found["seats"] = seats
        for section in SECTIONS:
            found[section] = {f.name: self._factor(f) for f in self.factors if f.section == section}
        return found

    def _varied(self, head: str) -> bool:
        return any(k.head == head and not k.player for f in self.factors for k in f.keys)

    def _seats(self, experiment: Experiment) -> int | None:
        if SEATS in self.base:
            return self.base[SEATS].value
        sizes = {setting.seats for setting in experiment.settings}
        unsettled = len(sizes) > 1 or self._varied("seats") or experiment.seats_follow_entrants
        return None if unsettled else sizes.pop()

    def _rules(self) -> dict[str, Any]:
        given = {key: self._value(value) for key, value in select(self.base, OPTIONS).items()}
        # Unchecked, as a factor may supply what it lacks, such as a rank's `copies`.
        own = {key: value for key, value in given.items() if key != "preset"}
        filled = dict(vars(fill(PRESETS[given.get("preset", "baratov")], own)))
        filled["house_rules"] = list(filled["house_rules"])
        if not self._varied("preset"):
            return {"preset": given.get("preset", "baratov"), **filled}
        presets = [vars(preset) for preset in PRESETS.values()]
        shared = {k: v for k, v in filled.items() if all(p[k] == presets[0][k] for p in presets)}
        return shared | dict(sorted(given.items()))

    def _factor(self, factor: Factor) -> object:
        if factor.labelled:
            return {
                level.label: {self._name(k): self._value(n.value) for k, n in level.sets.items()}
                for level in factor.levels
            }
        return [self._value(node.value) for level in factor.levels for node in level.sets.values()]

    def _name(self, key: Key) -> str:
        return self.players_key if key == PLAYERS else str(key)

    def _value(self, value: Any) -> Any:
        if isinstance(value, tuple):
            return [self._entry(entry) for entry in value]
        return value.reference if isinstance(value, Named) else value

    def _entry(self, entry: PlayerEntry) -> dict[str, Any]:
        if entry.kind == HOUSE_RULE:
            return self._named(entry, rule_params(entry, self.base))
        own, params = own_keys(entry, self.base)
        traits = {k: v for k, v in vars(traits_of(own, self.base)).items() if k != "slips"}
        traits = {k: v for k, v in traits.items() if k in own or not self._varied(k)}
        # Slips for everyone stay at the top, as a factor can take the player's own away.
        traits["slips"] = fill(Traits(), own).slips
        return self._named(entry, params) | traits

    def _named(self, entry: PlayerEntry, params: dict[str, Any]) -> dict[str, Any]:
        compiled = {} if entry.compiled is None else {"compiled": entry.compiled}
        params = {name: self._value(value) for name, value in params.items()}
        return {"strategy": entry.reference, "name": entry.name, "params": params} | compiled
