"""Works out every combination of the factors' values."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from uno_sim.errors import RulesError
from uno_sim.experiment import limits
from uno_sim.experiment.config.factors import SECTIONS, Factor
from uno_sim.experiment.config.keys import (
    HOUSE_RULES,
    PLAYERS,
    RULE_PARAMS,
    SEATS,
    Assignments,
    Key,
    overlaid,
    select,
)
from uno_sim.experiment.config.nodes import ErrorCollector, Node
from uno_sim.experiment.config.players import PlayerEntry
from uno_sim.experiment.model import PlayerSpec, Setting, Variant
from uno_sim.rules.declaring import fill
from uno_sim.rules.options import (
    MAX_SEATS,
    MIN_SEATS,
    OPTIONS,
    TRAITS,
    Rules,
    Traits,
    build_rules,
    check_table,
)
from uno_sim.workers.loading.house_rules import HouseRuleSpec

TOURNAMENT_SEATS = 4
_REFUSED = Rules()  # stands in for rules that cannot be played


def count_variants(factors: Sequence[Factor], players: int, root: Node, fix: str = "") -> int:
    """How many variants there are, if that is within the limits."""
    count = math.prod(len(factor.levels) for factor in factors)
    if count > limits.VARIANTS or count * players > limits.PLAYERS_IN_ALL_VARIANTS:
        most = min(limits.VARIANTS, limits.PLAYERS_IN_ALL_VARIANTS // max(players, 1))
        raise root.error(
            f"vary and across make {count:,} variants, and the limit is {most:,}. "
            + (fix or "List fewer values, or split the experiment.")
        )
    return count


def own_keys(entry: PlayerEntry, given: Assignments) -> tuple[dict[str, Any], dict[str, Any]]:
    """A player's own traits and its parameters, after the keys that name it."""
    listed = {Key(name, entry.name): Node(value) for name, value in entry.traits.items()}
    traits = select(overlaid(listed, given), TRAITS, entry.name)
    params = select(given, ["params"], entry.name)
    return traits, {**entry.params, **{k.removeprefix("params."): v for k, v in params.items()}}


def rule_params(entry: PlayerEntry, given: Assignments) -> dict[str, Any]:
    """A house rule's parameters, after the keys that name it."""
    params = select(given, [RULE_PARAMS], entry.name)
    return {**entry.params, **{key.partition(".")[2]: value for key, value in params.items()}}


def traits_of(own: dict[str, Any], given: Assignments) -> Traits:
    """A player's own traits override those for every player, one kind of slip at a time."""
    common = fill(Traits(), select(given, TRAITS))
    slips = {**common.slips, **own.get("slips", {})}
    return fill(common, own | {"slips": slips})


@dataclass
class Expansion:
    base: Assignments
    factors: Sequence[Factor]
    tournament: bool
    errors: ErrorCollector

    def __post_init__(self) -> None:
        self._reported: set[tuple[str, str]] = set()
        # A key that could not be read is left at its default, which may then look wrong too.
        self._misread = {key for key in (*OPTIONS, *TRAITS) if self.errors.concern(key)}

    def settings(self) -> tuple[Setting, ...]:
        across = [factor for factor in self.factors if factor.section == "across"]
        return tuple(self._setting(across, levels) for levels in _combinations(across))

    def _setting(self, across: Sequence[Factor], levels: tuple[int, ...]) -> Setting:
        vary = self.factors[len(across) :]
        givens = {own: self._given(levels + own) for own in _combinations(vary)}
        variants = tuple(self._variant(levels, own, given) for own, given in givens.items())
        seats = self._seats(next(iter(givens.values())), variants)
        for variant, given in zip(variants, givens.values(), strict=True):
            self._check(variant, given, seats)
        return Setting(_labels(across, levels), seats, variants)

    def _given(self, levels: tuple[int, ...]) -> Assignments:
        chosen = zip(self.factors, levels, strict=True)
        return overlaid(self.base, *(factor.levels[level].sets for factor, level in chosen))

    def _variant(
        self, across: tuple[int, ...], own: tuple[int, ...], given: Assignments
    ) -> Variant:
        entries = given[PLAYERS].value if PLAYERS in given else ()
        players = tuple(self._player(entry, given) for entry in entries if entry.source)
        labels = _labels(self.factors, across + own)
        return Variant(labels, own, self._rules(given, labels), players)

    def _rules(self, given: Assignments, labels: Mapping[str, Any]) -> Rules:
        entries = given[HOUSE_RULES].value if HOUSE_RULES in given else ()
        house_rules = tuple(self._house_rule(entry, given) for entry in entries if entry.source)
        try:
            return build_rules(select(given, OPTIONS) | {HOUSE_RULES.name: house_rules})
        except RulesError as error:
            self._refuse(error, given, labels)
            return _REFUSED

    def _refuse(self, error: RulesError, given: Assignments, labels: Mapping[str, Any]) -> None:
        """Reports it once, at the key at fault and with the first variant that it spoils."""
        if self._misread and any(key.partition(".")[0] in self._misread for key in error.keys):
            return
        nodes = [node for key in (*error.keys, "preset", "players") for node in _nodes(key, given)]
        # A value that a factor or an override brings in is the likelier cause.
        brought = (n for n in nodes if n.is_override or n.path.lower().startswith(SECTIONS))
        node = next(brought, nodes[0]) if nodes else Node(None)
        if (node.place, str(error)) not in self._reported:
            self._reported.add((node.place, str(error)))
            named = ", ".join(f"{name}: {label}" for name, label in labels.items() if label != "")
            where = f" This is in the variant with {named}." if len(labels) > 1 and named else ""
            self.errors.add(node, f"{error}{where}")

    def _player(self, entry: PlayerEntry, given: Assignments) -> PlayerSpec:
        assert entry.source
        traits, params = own_keys(entry, given)
        for name in params.keys() - entry.parameters.keys():
            node = given[Key(f"params.{name}", entry.name)]
            self.errors.add(node, f"{entry.name} lacks this parameter in one of the line-ups.")
        return PlayerSpec(
            entry.name, entry.source, params, traits_of(traits, given), entry.compiled
        )

    def _house_rule(self, entry: PlayerEntry, given: Assignments) -> HouseRuleSpec:
        assert entry.source
        params = rule_params(entry, given)
        for name in params.keys() - entry.parameters.keys():
            node = given[Key(f"{RULE_PARAMS}.{name}", entry.name)]
            self.errors.add(node, f"{entry.name} lacks this parameter in one of the lists.")
        return HouseRuleSpec(entry.name, entry.source, params, entry.compiled)

    def _seats(self, given: Assignments, variants: Sequence[Variant]) -> int:
        if SEATS in given:
            return given[SEATS].value
        if self.tournament and any(variant.rules.partners for variant in variants):
            return TOURNAMENT_SEATS  # two pairs, even if some entrants have to sit twice
        sizes = [len(variant.players) for variant in variants]
        return min(TOURNAMENT_SEATS, *sizes) if self.tournament else max(sizes)

    def _check(self, variant: Variant, given: Assignments, seats: int) -> None:
        """Checks a table, unless an earlier mistake may be all that is wrong with it."""
        if PLAYERS not in given or self.errors.concern("seats", "players", "entrants"):
            return
        if problem := self._seating_problem(variant, given, seats):
            self.errors.add(given[PLAYERS], problem)
        elif variant.rules is not _REFUSED:
            try:
                for extra_cards in self._extra_cards(variant, seats):
                    check_table(variant.rules, seats, extra_cards)
            except RulesError as error:
                self._refuse(error, given, variant.labels)

    def _extra_cards(self, variant: Variant, seats: int) -> list[list[int]]:
        """Each seat's. A tournament may seat those with the most together, or those with fewest."""
        extra = [player.traits.extra_cards for player in variant.players]
        if not self.tournament:
            return [extra + extra[-1:] * (seats - len(extra))]
        everyone = sorted(extra * -(-seats // len(extra)))
        return [everyone[:seats], everyone[-seats:]]

    def _seating_problem(self, variant: Variant, given: Assignments, seats: int) -> str:
        count = len(variant.players)
        if self.tournament:
            failures = "".join(
                f"\n{e.name}: {e.failure}" for e in given[PLAYERS].value if e.failure
            )
            return "" if count >= 2 else f"a tournament needs two entrants that load.{failures}"
        if count > MAX_SEATS:
            return f"a table seats {MAX_SEATS} players, not {count}. A tournament takes more."
        if count > seats:
            return f"{count} players don't fit in {seats} seats. Raise seats, or list fewer."
        if seats < MIN_SEATS:
            return "one player is not a table. Add another, or set seats for it to fill."
        return ""


def _nodes(name: str, given: Assignments) -> Iterator[Node]:
    """Where a key is given: itself, in parts, within its mapping, or for one player."""
    wanted = Key(name)
    for key, node in reversed(given.items()):
        if key.name == name or wanted in Key(key.name).wholes:
            yield node
        elif key in wanted.wholes:
            yield node.part(name.split(".")[key.name.count(".") + 1 :])
    entries = given[PLAYERS].value if PLAYERS in given else ()
    yield from (entry.trait_nodes[name] for entry in entries if entry.traits.get(name))


def _combinations(factors: Sequence[Factor]) -> list[tuple[int, ...]]:
    return list(product(*(range(len(factor.levels)) for factor in factors)))


def _labels(factors: Sequence[Factor], levels: tuple[int, ...]) -> dict[str, Any]:
    return {f.name: f.levels[level].label for f, level in zip(factors, levels, strict=True)}
