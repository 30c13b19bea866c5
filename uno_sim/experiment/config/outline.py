"""An experiment whose keys are read, and whose factors are not yet combined."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from uno_sim.experiment import limits
from uno_sim.experiment.config import lint, schema
from uno_sim.experiment.config.expand import Planner, count_variants
from uno_sim.experiment.config.factors import SECTIONS, Factor
from uno_sim.experiment.config.keys import SEATS, Assignments
from uno_sim.experiment.config.nodes import ErrorCollector, Node
from uno_sim.experiment.config.players import LineUps
from uno_sim.experiment.config.resolve import Resolver
from uno_sim.experiment.model import COUNTS, Experiment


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
        factors, warnings = self.factors, list(self.warnings)
        layers = [self.given, *(level.sets for factor in factors for level in factor.levels)]
        if experiment.settings and not self.errors.concern("penalties"):
            warnings += lint.check_slips(layers, experiment, self.errors)
        self.errors.raise_any()
        warnings += lint.idle_factors(experiment, factors)
        warnings += lint.kept_traits(factors, self.given, self.line_ups.entries)
        if experiment.goal:
            warnings.append(f"{self.top['goal'].place}: only `uno-sim design` searches for a goal.")
        resolver = Resolver(self.given, factors, self.line_ups.key)
        resolved = schema.as_typed(self.run) | resolver.resolved(experiment)
        return replace(experiment, resolved=resolved, warnings=tuple(dict.fromkeys(warnings)))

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
            unloadable={entry.name: entry.failure for entry in line_ups.entries if entry.failure},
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
