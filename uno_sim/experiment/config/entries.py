"""The entries of `players`, `entrants` and `house_rules`: each a class with its parameters."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from uno_sim import parse
from uno_sim.errors import InputError
from uno_sim.experiment import limits, naming
from uno_sim.experiment.config.nodes import ErrorCollector, Node, from_python
from uno_sim.players.api.house_rule import HouseRule
from uno_sim.players.api.parameters import FILE, Parameter
from uno_sim.players.simulator.house_rules import SeatedRule
from uno_sim.rules.declaring import find_option
from uno_sim.rules.options import OPTIONS, TRAITS, Rules
from uno_sim.workers.loading.classes import HOUSE_RULE, STRATEGY, Role
from uno_sim.workers.loading.find import find, find_in_time
from uno_sim.workers.loading.house_rules import HouseRuleSpec
from uno_sim.workers.loading.references import named, params_of
from uno_sim.workers.loading.source import Source, printable
from uno_sim.workers.loading.submissions import expand


@dataclass(frozen=True, eq=False)
class ListEntry:
    """A player or a house rule as listed, before any factor changes it."""

    name: str
    reference: str
    node: Node
    source: Source | None = None  # None if it failed to load
    failure: str = ""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    params: Mapping[str, Any] = field(default_factory=dict)
    traits: Mapping[str, Any] = field(default_factory=dict)  # only its own
    trait_nodes: Mapping[str, Node] = field(default_factory=dict)  # where those were typed
    compiled: bool | None = None
    role: Role = STRATEGY

    def parameter_named(self, typed: str) -> str | None:
        if typed in self.parameters:
            return typed
        for spelling in (parse.word, parse.key):
            if name := {spelling(each): each for each in self.parameters}.get(spelling(typed)):
                return name
        return None


LineUp = tuple[ListEntry, ...]


class LineUps:
    """Reads each list of players once, and remembers everyone who appears in any."""

    role = STRATEGY
    entry_keys: tuple[str, ...] = ("strategy", "name", "params", "compiled", *TRAITS)
    example = "{strategy: high_first, name: bold, params: {challenge: 0.5}, reflex: 0.6}"

    def __init__(
        self,
        base: Path,
        errors: ErrorCollector,
        *,
        time_limit: float | None = None,
        tournament: bool = False,
        forgiving: bool = False,
        isolated: bool = False,
    ) -> None:
        self.base, self.errors, self.time_limit = base, errors, time_limit
        self.tournament, self.forgiving = tournament, forgiving
        self.isolated = isolated  # whether files are run in a worker process
        self.by_name: dict[str, list[ListEntry]] = {}
        self._read: dict[Node, LineUp] = {}
        self._sources: dict[tuple[str, Role], Source | InputError] = {}

    @property
    def key(self) -> str:
        return "entrants" if self.tournament else "players"

    @property
    def entries(self) -> list[ListEntry]:
        return [entry for line_up in self._read.values() for entry in line_up]

    @property
    def largest(self) -> int:
        return max(map(len, self._read.values()), default=0)

    def read(self, node: Node) -> LineUp:
        if node not in self._read:
            self._read[node] = self._named(self._entries(node))
            for entry in self._read[node]:
                self.by_name.setdefault(entry.name, []).append(entry)
        return self._read[node]

    def read_param(self, parameter: Parameter, value: Any) -> Any:
        """A strategy that it names is found as a player is."""
        if parameter.strategy:
            return named(_as_strategy(value), self._find)
        return read_param(parameter, value)

    def _entries(self, node: Node) -> list[tuple[ListEntry, Path | None]]:
        """Each entry, with the file that it is to be named after if names clash."""
        found: list[tuple[ListEntry, Path | None]] = []
        for item in self._items(node):
            keys = self._keys(item)
            strategies = self._strategies(keys["strategy"]) if "strategy" in keys else []
            if len(found) + len(strategies) > limits.PLAYERS:
                raise node.error(f"there are more than {limits.PLAYERS:,}, which is the limit.")
            unnamed = (self.tournament or self.role == HOUSE_RULE) and "name" not in keys
            found += [(self._entry(s, keys), file_of(s) if unnamed else None) for s in strategies]
        return found

    def _items(self, node: Node) -> list[Node]:
        if node.value in (None, []):
            self.errors.add(node, "list at least one strategy, such as [heuristic, random].")
            return []
        return node.listed()

    def _named(self, found: list[tuple[ListEntry, Path | None]]) -> LineUp:
        files = [file and self.base / file for _, file in found]
        told_apart = naming.told_apart([entry.name for entry, _ in found], files)
        names = naming.numbered(list(map(printable, told_apart)))
        return tuple(replace(e, name=name) for (e, _), name in zip(found, names, strict=True))

    def _keys(self, item: Node) -> dict[str, Node]:
        if not isinstance(item.value, dict):
            return {"strategy": item}
        keys: dict[str, Node] = {}
        before = len(self.errors)
        for typed, node in item.value.items():
            with self.errors.at(node):
                self.errors.put(keys, self._key(typed), node)
        if "strategy" not in keys and len(self.errors) == before:
            self.errors.add(item, f"an entry needs a {self.entry_keys[0]}, as in {self.example}.")
        return keys

    def _key(self, typed: str) -> str:
        if self.role == STRATEGY and (trait := find_option(typed, TRAITS)):
            return trait[0]
        if (key := parse.word(typed)) in self.entry_keys:
            return key
        if nearest := parse.nearest(typed, self.entry_keys):
            raise InputError(f"unknown key. Did you mean {nearest!r}?")
        raise InputError(f"unknown key. Write {self.example}, with its parameters under params.")

    def _strategies(self, node: Node) -> list[Any]:
        with self.errors.at(node):
            strategy = _as_strategy(node.value, self.role)
            return list(expand(strategy, self.base)) if self.tournament else [strategy]
        return []

    def _entry(self, strategy: Any, keys: dict[str, Node]) -> ListEntry:
        entry = self._loaded(strategy, keys["strategy"])
        traits = {
            key: self.errors.read_by_part(node, found[1])
            for key, node in keys.items()
            if (found := find_option(key, TRAITS))
        }
        return replace(
            entry,
            role=self.role,
            name=self.errors.read(keys.get("name"), parse.name, entry.name),
            compiled=self.errors.read(keys.get("compiled"), parse.flag),
            traits={key: value for key, value in traits.items() if value is not None},
            trait_nodes={key: keys[key] for key in traits},
            params={**entry.params, **self._params(entry, keys.get("params"))},
        )

    def _loaded(self, strategy: Any, node: Node) -> ListEntry:
        try:
            source = self._find(strategy, self.role)
            parameters, params = source.summary.parameters, params_of(source, self._find)
        except InputError as error:
            if not self.forgiving:
                self.errors.add(node, f"{error}{parse.list_hint(strategy)}")
            return self._unloaded(strategy, node, printable(str(error)))
        source = source.without_params()
        return ListEntry(source.name, source.reference, node, source, "", parameters, params)

    def _find(self, strategy: Any, role: Role = STRATEGY) -> Source:
        if self.time_limit is None or not isinstance(strategy, str | os.PathLike):
            return find(strategy, self.base, role)
        if (key := (os.fspath(strategy), role)) not in self._sources:
            try:
                self._sources[key] = find_in_time(
                    key[0], self.base, self.time_limit, self.isolated, role
                )
            except InputError as error:  # kept, since a file that hangs is slow to fail
                self._sources[key] = error
        if isinstance(found := self._sources[key], InputError):
            raise found
        return found

    def _unloaded(self, strategy: Any, node: Node, failure: str) -> ListEntry:
        if file := file_of(strategy):
            return ListEntry(file.stem, str(self.base / strategy), node, failure=failure)
        name = getattr(strategy, "__name__", str(strategy))
        return ListEntry(name, name, node, failure=failure)

    def _params(self, entry: ListEntry, section: Node | None) -> dict[str, Any]:
        found: dict[str, Node] = {}
        for typed, node in self.errors.entries(section).items() if entry.source else ():
            with self.errors.at(node):
                if not (name := entry.parameter_named(typed)):
                    fix = parse.suggestion(typed, entry.parameters)
                    raise InputError(f"this is not a parameter of {entry.name}. {fix}")
                value = self.read_param(entry.parameters[name], node.plain())
                self.errors.put(found, name, node.holding(value))
        return {name: node.value for name, node in found.items()}


def read_param(parameter: Any, value: Any) -> Any:
    if parameter.type in (int, float):
        reader = parse.whole if parameter.type is int else parse.number
        return reader(value, parameter.low, parameter.high)
    return parse.flag(value) if parameter.type is bool else parse.text(value)


def _as_strategy(value: Any, role: Role = STRATEGY) -> Any:
    if isinstance(value, list | dict | int | float | None):
        raise InputError(f"a {role.noun} is a name or a file, not {parse.shown(value)}.")
    if not isinstance(value, str):
        return value
    parse.text(printable(value))  # a file's name need not be UTF-8
    return value.strip()


def file_of(strategy: Any) -> Path | None:
    match = FILE.fullmatch(str(strategy)) if isinstance(strategy, str | Path) else None
    return Path(match[1]) if match else None


class HouseRuleLists(LineUps):
    """Reads each list of house rules once, and remembers every rule that appears in any."""

    role = HOUSE_RULE
    entry_keys = ("rule", "name", "params", "compiled")
    example = "{rule: kind.py, name: gentle, params: {limit: 5}}"

    @classmethod
    def beside(cls, players: LineUps) -> "HouseRuleLists":
        """A rule that fails to load is a mistake even where an entrant would be disqualified."""
        base, errors = players.base, players.errors
        return cls(base, errors, time_limit=players.time_limit, isolated=players.isolated)

    def _items(self, node: Node) -> list[Node]:
        items = [] if node.value in (None, "none") else node.listed()
        if any(isinstance(item.value, list) for item in items):
            self.errors.add(node, "this is a list of lists. To try several, put it under vary.")
            return []
        are_too_many = self.errors.read(node.holding(items), OPTIONS["house_rules"].read) is None
        return [] if are_too_many else items

    def _key(self, typed: str) -> str:
        names_the_class = parse.word(typed) in ("rule", "house_rule", "strategy")
        return "strategy" if names_the_class else super()._key(typed)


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
