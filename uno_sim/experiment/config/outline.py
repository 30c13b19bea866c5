"""An experiment whose keys are read, and whose factors are not yet combined."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from uno_sim import parse
from uno_sim.errors import InputError
from uno_sim.experiment import figures, limits
from uno_sim.experiment.config import lint, schema
from uno_sim.experiment.config.expand import Planner, count_variants
from uno_sim.experiment.config.factors import SECTIONS, Factor
from uno_sim.experiment.config.keys import SEATS, Assignments
from uno_sim.experiment.config.nodes import ErrorCollector, Node
from uno_sim.experiment.config.players import LineUps
from uno_sim.experiment.config.resolve import Resolver
from uno_sim.experiment.model import COUNTS, Experiment, specs_of
from uno_sim.metrics import BY_KEY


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
        resolver = Resolver(self.given, factors, self.line_ups.key)
        resolved = schema.as_typed(self.run) | resolver.resolved(experiment)
        return replace(experiment, resolved=resolved, warnings=tuple(dict.fromkeys(warnings)))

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
        planner = Planner(self.given, factors, line_ups.tournament, self.errors)
        names = {s: tuple(f.name for f in factors if f.section == s) for s in SECTIONS}
        seats_given = SEATS in self.given or any(SEATS in factor.keys for factor in factors)
        return Experiment(
            **{key: value for key, value in self.run.items() if key not in COUNTS},
            count=self.run[self.unit],
            matches=self.unit == "matches",
            tournament=line_ups.tournament,
            across=names["across"],
            vary=names["vary"],
            settings=planner.settings() if all(factor.levels for factor in factors) else (),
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
        raise InputError(f"this run has no {name}, which needs {' and '.join(BY_KEY[key].needs)}.")
    if key not in known:
        raise InputError(f"there is no figure {name!r}. {parse.suggestion(name, known)}")
    players = dict.fromkeys(spec.name for spec in specs_of(*experiment.settings))
    if player and player not in players and player not in experiment.disqualified:
        raise InputError(f"there is no player {player!r}. {parse.suggestion(player, players)}")
    if player and (key not in metrics or metrics[key].group != "outcome"):
        raise InputError(f"{name} is the whole table's, not a player's. Write {name} alone.")
