"""The entries of `house_rules`, which are read as those of `players` are."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from uno_sim import parse
from uno_sim.errors import InputError
from uno_sim.experiment.config.nodes import ErrorCollector, Node, from_python
from uno_sim.experiment.config.players import LineUps, PlayerEntry, file_of
from uno_sim.players.api.house_rule import HouseRule
from uno_sim.players.simulator.house_rules import SeatedRule
from uno_sim.rules.options import OPTIONS, Rules
from uno_sim.workers.loading.classes import HOUSE_RULE
from uno_sim.workers.loading.house_rules import HouseRuleSpec

_ENTRY_KEYS = ("rule", "name", "params", "compiled")


class HouseRuleLists(LineUps):
    """Reads each list of house rules once, and remembers every rule that appears in any."""

    kind = HOUSE_RULE

    @classmethod
    def beside(cls, players: LineUps) -> "HouseRuleLists":
        """A rule that fails to load is a mistake even where an entrant would be disqualified."""
        base, errors = players.base, players.errors
        return cls(base, errors, time_limit=players.time_limit, isolated=players.isolated)

    def _entries(self, node: Node) -> list[tuple[PlayerEntry, Path | None]]:
        items = [] if node.value is None or node.value == "none" else node.listed()
        if self.errors.read(node.holding(items), OPTIONS["house_rules"].read) is None:
            return []  # there are too many
        for item in (each for each in items if isinstance(each.value, list)):
            self.errors.add(item, "this is a list of lists. To try several, put it under vary.")
            return []
        found = []
        for keys in map(self._keys, items):
            for rule in self._strategies(keys["strategy"]) if "strategy" in keys else ():
                found.append((self._entry(rule, keys), None if "name" in keys else file_of(rule)))
        return found

    def _key(self, typed: str) -> str:
        if (key := parse.word(typed)) in ("rule", "house_rule", "strategy"):
            return "strategy"
        if key in _ENTRY_KEYS:
            return key
        if nearest := parse.nearest(typed, _ENTRY_KEYS):
            raise InputError(f"unknown key. Did you mean {nearest!r}?")
        raise InputError(
            "unknown key. A house rule is written {rule: kind.py, name: gentle, params:"
            " {limit: 5}}, with its parameters under params."
        )

    def _lacks_a_class(self) -> str:
        return "an entry needs a rule, as in {rule: kind.py}."


def with_house_rules(rules: Rules) -> Rules:
    """The rules with each house rule loaded and prepared in this process.

    A house rule may be a file (from the current folder), a class, an instance, a mapping as in an
    experiment file, or one from an experiment's variant.

    Raises:
        InputError: if one cannot be found, or its parameters are wrong.
    """
    if all(isinstance(each, SeatedRule) for each in rules.house_rules):
        return rules
    try:
        return replace(rules, house_rules=tuple(map(_seated, rules.house_rules)))
    except InputError as error:
        raise InputError(f"house_rules: {error}") from None


def _seated(given: Any) -> SeatedRule:
    if isinstance(given, SeatedRule):
        return given
    if isinstance(given, HouseRule):  # it has been prepared already
        return SeatedRule(type(given).__name__, given)
    spec = given if isinstance(given, HouseRuleSpec) else _spec(given)
    return SeatedRule(spec.name, spec.source.create(spec.params), spec.compiled)


def _spec(given: Any) -> HouseRuleSpec:
    if isinstance(given, Mapping):
        given = {key: value for key, value in given.items() if value is not None}
    errors = ErrorCollector()
    entries = HouseRuleLists(Path().absolute(), errors).read(from_python(Node([given]), errors))
    errors.raise_any()
    (entry,) = entries
    assert entry.source
    return HouseRuleSpec(entry.name, entry.source, entry.params, entry.compiled)
