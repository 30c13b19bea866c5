"""From an experiment whose keys are read to its variants: every combination of the factors' values.

Its values still know their lines, so that a mistake which only one variant shows can be traced.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from uno_sim.errors import RulesError
from uno_sim.experiment import figures, limits
from uno_sim.experiment.config import lint
from uno_sim.experiment.config.entries import LineUps, ListEntry
from uno_sim.experiment.config.factors import SECTIONS, Factor
from uno_sim.experiment.config.keys import (
    HOUSE_RULES,
    PLAYERS,
    SEATS,
    Assignments,
    Key,
    listed_in,
    overlaid,
    params_head,
    select,
)
from uno_sim.experiment.config.nodes import ErrorCollector, Node
from uno_sim.experiment.model import (
    COUNTS,
    RUN_KEYS,
    Experiment,
    PlayerSpec,
    Setting,
    Variant,
)
from uno_sim.rules.declaring import fill
from uno_sim.rules.options import (
    MAX_SEATS,
    MIN_SEATS,
    OPTIONS,
    PRESETS,
    TRAITS,
    Rules,
    Traits,
    build_rules,
    check_table,
)
from uno_sim.workers.loading.classes import HOUSE_RULE
from uno_sim.workers.loading.house_rules import HouseRuleSpec
from uno_sim.workers.loading.references import Named

TOURNAMENT_SEATS = 4
_are_named = ContextVar("are_named", default=True)
_REFUSED = Rules()  # stands in for rules that cannot be played


@dataclass(frozen=True)
class Outline:
    """`run` expands all of it. `design` expands a few combinations of `vary` at a time."""

    root: Node
    top: Mapping[str, Node]  # the top-level keys, for the lines of errors
    run: Mapping[str, Any]  # the run keys, and the count
    given: Assignments  # what holds in every variant
    factors: Sequence[Factor]  # those of `across`, then those of `vary`
    line_ups: LineUps
    errors: ErrorCollector
    warnings: Sequence[str]

    @property
    def unit(self) -> str:
        return "matches" if "matches" in self.run else "games"

    def expand(self) -> Experiment:
        """Every variant, or an `InputError` that lists every mistake."""
        self._check_size()
        experiment = self.unchecked()
        factors, warnings = self.factors, [*self.warnings, *self.check(experiment)]
        warnings += lint.idle_factors(experiment, factors)
        warnings += lint.kept_traits(factors, self.given, self.line_ups.entries)
        if experiment.goal:
            warnings.append(f"{self.top['goal'].place}: only `uno-sim design` searches for a goal.")
        resolved = self.resolved(experiment)
        return replace(experiment, resolved=resolved, warnings=tuple(dict.fromkeys(warnings)))

    def resolved(self, experiment: Experiment) -> dict[str, Any]:
        """The file with every default filled in. `experiment` has some or all of its variants."""
        resolver = _Resolver(self.given, self.factors, self.line_ups.key)
        return _as_typed(self.run) | resolver.resolved(experiment)

    def check(self, experiment: Experiment) -> list[str]:
        """Raises every mistake, with those that only the variants show. Returns their warnings."""
        layers = [self.given, *(level.sets for factor in self.factors for level in factor.levels)]
        warnings: list[str] = []
        if experiment.settings and not self.errors.concern("penalties"):
            warnings += lint.check_slips(layers, experiment, self.errors)
        if not self.errors:
            self._check_figures(experiment)
        self.errors.raise_any()
        return [*warnings, *lint.endless_games(experiment)]

    def unchecked(self) -> Experiment:
        """The variants alone. Whatever the rules refuse is added to `errors`."""
        factors, line_ups = self.factors, self.line_ups
        expansion = _Expansion(self.given, factors, line_ups.tournament, self.errors)
        names = {s: tuple(f.name for f in factors if f.section == s) for s in SECTIONS}
        seats_given = SEATS in self.given or any(SEATS in factor.keys for factor in factors)
        return Experiment(
            **{key: value for key, value in self.run.items() if key not in COUNTS},
            count=self.run[self.unit],
            matches=self.unit == "matches",
            tournament=line_ups.tournament,
            across=names["across"],
            vary=names["vary"],
            settings=expansion.settings() if all(factor.levels for factor in factors) else (),
            disqualified={entry.name: entry.failure for entry in line_ups.entries if entry.failure},
            seats_follow_entrants=line_ups.forgiving and not seats_given,
            resolved={},
            warnings=(),
        )

    def _check_size(self) -> None:
        variants = math.prod(len(factor.levels) for factor in self.factors)
        players = max(self.line_ups.largest, 1)
        if variants > (most := min(limits.VARIANTS, limits.PLAYERS_IN_ALL_VARIANTS // players)):
            fix = "List fewer values, or split the experiment."
            if self.run["goal"]:
                fix = "Search them with `uno-sim design`."
            raise self.root.error(
                f"vary and across make {variants:,} variants, and the limit is {most:,}. {fix}"
            )
        total = variants * self.run[self.unit]
        # With `precision`, the count is only the most to play.
        if total > limits.GAMES and not self.run["precision"]:
            self.errors.add(
                self.top[self.unit],
                f"{variants:,} variants make {total:,} {self.unit}, "
                f"and the limit is {limits.GAMES:,}.",
            )

    def _check_figures(self, experiment: Experiment) -> None:
        if experiment.seconds:
            with self.errors.at(self.top["seconds"]):
                figures.check_seconds(experiment)
        if experiment.precision:
            with self.errors.at(self.top["precision"]):
                figures.check_precision(experiment)
        for name in experiment.headline:
            with self.errors.at(self.top["headline"]):
                figures.check_figure(name, experiment)


@dataclass(frozen=True)
class _Resolver:
    """Writes an experiment back as a mapping that reads as the same experiment.

    Every default is filled in, but for one that would then override a factor: a rule key that a
    varied preset supplies, or a player's trait that a factor sets for everyone.
    """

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

    def _entry(self, entry: ListEntry) -> dict[str, Any]:
        params = {k: self._value(v) for k, v in _params_of(entry, self.base).items()}
        found: dict[str, Any] = {"strategy": entry.reference, "name": entry.name, "params": params}
        if entry.compiled is not None:
            found["compiled"] = entry.compiled
        if entry.role == HOUSE_RULE:
            return found
        own = _own_traits(entry, self.base)
        traits = {k: v for k, v in vars(_traits_of(own, self.base)).items() if k != "slips"}
        traits = {k: v for k, v in traits.items() if k in own or not self._varied(k)}
        # Slips for everyone stay at the top, as a factor can take the player's own away.
        traits["slips"] = fill(Traits(), own).slips
        return found | traits


def _as_typed(run: Mapping[str, Any]) -> dict[str, Any]:
    """What `read_run_keys` gave, as a file would have it."""
    return {
        key: RUN_KEYS[key].as_typed(value) if key in RUN_KEYS else value
        for key, value in run.items()
        if value or key not in RUN_KEYS or not RUN_KEYS[key].optional
    }


@contextmanager
def without_names() -> Iterator[None]:
    """The house rules of experiments that are read meanwhile find no names at the table."""
    token = _are_named.set(False)
    try:
        yield
    finally:
        _are_named.reset(token)


def _own_traits(entry: ListEntry, given: Assignments) -> dict[str, Any]:
    """After the keys that name this player."""
    listed = {Key(name, entry.name): Node(value) for name, value in entry.traits.items()}
    return select(overlaid(listed, given), TRAITS, entry.name)


def _params_of(entry: ListEntry, given: Assignments) -> dict[str, Any]:
    """After the keys that name this player or house rule."""
    params = select(given, [params_head(entry)], entry.name)
    return {**entry.params, **{key.partition(".")[2]: value for key, value in params.items()}}


def _traits_of(own: dict[str, Any], given: Assignments) -> Traits:
    """A player's own traits override those for every player, one kind of slip at a time."""
    common = fill(Traits(), select(given, TRAITS))
    slips = {**common.slips, **own.get("slips", {})}
    return fill(common, own | {"slips": slips}) if own else common


@dataclass
class _Expansion:
    base: Assignments
    factors: Sequence[Factor]
    tournament: bool
    errors: ErrorCollector

    def __post_init__(self) -> None:
        self._reported: set[tuple[str, str]] = set()
        # A key that could not be read is left at its default, which may then look wrong too.
        self._misread = {key for key in (*OPTIONS, *TRAITS) if self.errors.concern(key)}
        givens = [self.base, *(level.sets for each in self.factors for level in each.levels)]
        entries = (entry for given in givens for entry in listed_in(given, PLAYERS))
        self._names = tuple(dict.fromkeys(e.name for e in entries)) if _are_named.get() else ()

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
        players = tuple(
            PlayerSpec(
                e.name, e.source, params, _traits_of(_own_traits(e, given), given), e.compiled
            )
            for e, params in self._with_params(PLAYERS, given)
        )
        labels = _labels(self.factors, across + own)
        return Variant(labels, own, self._rules(given, labels), players)

    def _rules(self, given: Assignments, labels: Mapping[str, Any]) -> Rules:
        house_rules = tuple(
            HouseRuleSpec(entry.name, entry.source, params, entry.compiled, self._names)
            for entry, params in self._with_params(HOUSE_RULES, given)
        )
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

    def _with_params(self, key: Key, given: Assignments) -> Iterator[tuple[Any, dict[str, Any]]]:
        """The entries of a list that have loaded, each with its parameters in this variant."""
        for entry in (each for each in listed_in(given, key) if each.source):
            params = _params_of(entry, given)
            for name in params.keys() - entry.parameters.keys():
                node = given[Key(f"{params_head(entry)}.{name}", entry.name)]
                self.errors.add(node, f"{entry.name} lacks this parameter in one of the lists.")
            yield entry, params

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
    yield from (e.trait_nodes[name] for e in listed_in(given, PLAYERS) if e.traits.get(name))


def _combinations(factors: Sequence[Factor]) -> list[tuple[int, ...]]:
    return list(product(*(range(len(factor.levels)) for factor in factors)))


def _labels(factors: Sequence[Factor], levels: tuple[int, ...]) -> dict[str, Any]:
    return {f.name: f.levels[level].label for f, level in zip(factors, levels, strict=True)}
