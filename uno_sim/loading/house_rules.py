"""House rules, from however a user lists them to the form that the simulator takes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from uno_sim import parse
from uno_sim.errors import InputError
from uno_sim.loading.classes import HOUSE_RULE
from uno_sim.loading.find import find
from uno_sim.loading.references import fingerprint_with
from uno_sim.loading.source import Source
from uno_sim.rules import Rules
from uno_sim.simulator.house_rules import SeatedRule
from uno_sim.strategy_api.house_rule import HouseRule

_ENTRY_KEYS = ("rule", "name", "params", "compiled")


@dataclass(frozen=True, eq=False, repr=False)
class HouseRuleSpec:
    """An entry of `house_rules`, in a form that can be sent to a worker."""

    name: str
    source: Source
    params: Mapping[str, Any] = field(default_factory=dict)
    compiled: bool | None = None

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


def entry_key(typed: object) -> str:
    """The clean spelling of a key of a house rule's mapping. `strategy` is read as `rule`."""
    key = parse.word(typed)
    if key in ("strategy", "house_rule"):
        return "rule"
    if key not in _ENTRY_KEYS:
        nearest = parse.nearest(typed, _ENTRY_KEYS)
        raise InputError(
            f"unknown key. Did you mean {nearest!r}?"
            if nearest
            else "unknown key. A house rule is written {rule: kind.py, name: gentle, params:"
            " {limit: 5}}, with its parameters under params."
        )
    return key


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
    typed = given if isinstance(given, Mapping) else {"rule": given}
    keys = {parse.argument(str(key), entry_key, key): value for key, value in typed.items()}
    if "rule" not in keys:
        raise InputError("an entry needs a rule, as in {rule: kind.py}.")
    source, params = find(keys["rule"], kind=HOUSE_RULE), keys.get("params") or {}
    if not isinstance(params, Mapping):
        raise InputError(f"params takes a mapping, not {parse.shown(params)}.")
    compiled = keys.get("compiled")
    return HouseRuleSpec(
        parse.argument("name", parse.name, keys.get("name", source.name)),
        source,
        {**source.params, **params},
        None if compiled is None else parse.argument("compiled", parse.flag, compiled),
    )
