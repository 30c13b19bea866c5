"""An experiment whose keys are read, and whose factors are not yet combined.

Its values still know their lines, so that a mistake which only one variant shows can be traced.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from uno_sim import parse
from uno_sim.errors import InputError
from uno_sim.experiment import figures, limits
from uno_sim.experiment.config import lint, schema
from uno_sim.experiment.config.expand import (
    Expansion,
    count_variants,
    own_keys,
    rule_params,
    traits_of,
)
from uno_sim.experiment.config.factors import SECTIONS, Factor
from uno_sim.experiment.config.keys import PLAYERS, SEATS, Assignments, Key, select
from uno_sim.experiment.config.nodes import ErrorCollector, Node
from uno_sim.experiment.config.players import LineUps, PlayerEntry
from uno_sim.experiment.model import COUNTS, Experiment, specs_of
from uno_sim.rules.declaring import fill
from uno_sim.rules.metrics import BY_KEY, as_typed
from uno_sim.rules.options import OPTIONS, PRESETS, TRAITS, Traits
from uno_sim.workers.loading.classes import HOUSE_RULE
from uno_sim.workers.loading.references import Named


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
        return schema.as_typed(self.run) | resolver.resolved(experiment)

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
        expansion = Expansion(self.given, factors, line_ups.tournament, self.errors)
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
        fix = "Search them with `uno-sim design`." if self.run["goal"] else ""
        variants = count_variants(self.factors, self.line_ups.largest, self.root, fix)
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
                check_figure(name, experiment)


def check_figure(typed: str, experiment: Experiment, more: Sequence[str] = ()) -> None:
    """Refuses a `FIGURE` or `PLAYER.FIGURE` that this run lacks. It also has those in `more`."""
    player, _, name = typed.rpartition(".")
    metrics = {metric.key: metric for metric in figures.figures_of(experiment)}
    known = [*metrics, *more]
    key = name if name in known else name.removesuffix("_mean")
    if key in BY_KEY and key not in known:
        raise InputError(f"this run has no {name}, which needs {as_typed(BY_KEY[key].needs)}.")
    if key not in known:
        raise InputError(f"there is no figure {name!r}. {parse.suggestion(name, known)}")
    players = dict.fromkeys(spec.name for spec in specs_of(*experiment.settings))
    if player and player not in players and player not in experiment.disqualified:
        raise InputError(f"there is no player {player!r}. {parse.suggestion(player, players)}")
    if player and (key not in metrics or metrics[key].group != "outcome"):
        raise InputError(f"{name} is the whole table's, not a player's. Write {name} alone.")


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
