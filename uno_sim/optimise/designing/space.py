"""The combinations of a file's `vary`, and the experiments that play some of them."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice, product
from typing import Any

import numpy as np

from uno_sim.errors import InputError
from uno_sim.experiment import naming
from uno_sim.experiment.config import lint
from uno_sim.experiment.config.factors import Factor, Level
from uno_sim.experiment.config.keys import PLAYERS, SEATS, Assignments, overlaid
from uno_sim.experiment.config.nodes import ErrorCollector
from uno_sim.experiment.config.outline import Outline
from uno_sim.experiment.model import Experiment, Label

Candidate = tuple[int, ...]  # for each `vary` factor, the index of its value

_LISTED_IN_FULL = 5_000  # combinations; a larger space is sampled
_DRAWS = 20_000  # from a larger space, before giving up on finding more that the rules allow


class Space:
    """It never lists its candidates, as there may be billions."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self._across = [factor for factor in outline.factors if factor.section == "across"]
        self.factors = [factor for factor in outline.factors if factor.section == "vary"]
        self.sizes = [len(factor.levels) for factor in self.factors]
        self.size = math.prod(self.sizes)
        # The name of the one factor that the candidates of a run make.
        self.column = naming.numbered([*(each.name for each in self._across), "candidate"])[-1]
        self._refusals: dict[Candidate, str] = {}
        seats_given = SEATS in outline.given or any(SEATS in each.keys for each in self._across)
        for factor in self.factors:
            if PLAYERS in factor.keys and not seats_given:
                raise factor.node.error("to search among line-ups, give `seats` too.")

    def labels(self, candidate: Candidate) -> dict[str, Label]:
        chosen = zip(self.factors, candidate, strict=True)
        return {factor.name: factor.levels[level].label for factor, level in chosen}

    def allows(self, candidate: Candidate) -> bool:
        """Whether the rules accept this combination in every setting."""
        if candidate not in self._refusals:
            alone = self._with({"": candidate})
            try:
                alone.unchecked()
                alone.errors.raise_any()
                self._refusals[candidate] = ""
            except InputError as error:
                self._refusals[candidate] = str(error)
        return not self._refusals[candidate]

    @property
    def refusals(self) -> list[str]:
        """Why each combination that was passed over is refused."""
        return [reason for reason in self._refusals.values() if reason]

    def sample(self, count: int, rng: np.random.Generator) -> list[Candidate]:
        """That many allowed candidates, or all that there are. The first values come first."""
        found = list(islice(filter(self.allows, self._in_random_order(rng)), count))
        if not found:
            raise InputError(
                f"The rules refuse all {len(self._refusals):,} combinations that were tried. "
                f"For the first:\n{self.refusals[0]}"
            )
        return found

    def _in_random_order(self, rng: np.random.Generator) -> Iterator[Candidate]:
        drawn: Iterable[Any]
        if self.size <= _LISTED_IN_FULL:
            drawn = rng.permutation(list(product(*map(range, self.sizes)))).tolist()
        else:
            drawn = rng.integers(self.sizes, size=(_DRAWS, len(self.sizes))).tolist()
        return iter(dict.fromkeys([(0,) * len(self.sizes), *map(tuple, drawn)]))

    def round_of(self, candidates: Iterable[Candidate], **run: Any) -> Experiment:
        """For the search, which stores nothing. `run` replaces run keys and the count."""
        labelled = {str(at): candidate for at, candidate in enumerate(candidates)}
        return self._with(labelled, keep_games=False, **run).unchecked()

    def experiment(self, labelled: Mapping[str, Candidate], **run: Any) -> Experiment:
        """An ordinary experiment with these candidates for its variants, as a folder stores it."""
        return replace(self._with(labelled, **run).expand(), warnings=())

    def alone(self, candidate: Candidate, **run: Any) -> Experiment:
        """The experiment that has this candidate's values, and varies nothing."""
        given = overlaid(self.outline.given, self._sets(candidate))
        return replace(self._with({}, **run), given=given, factors=self._across).expand()

    def warnings(self, sample: Experiment) -> list[str]:
        outline = self.outline
        return [
            *outline.warnings,
            *lint.endless_games(sample),
            *lint.idle_keys(sample, self.factors),
            *lint.kept_traits(outline.factors, outline.given, outline.line_ups.entries),
        ]

    def _sets(self, candidate: Candidate) -> Assignments:
        chosen = zip(self.factors, candidate, strict=True)
        return overlaid(*(factor.levels[level].sets for factor, level in chosen))

    def _with(self, labelled: Mapping[str, Candidate], **run: Any) -> Outline:
        levels = tuple(Level(label, self._sets(each)) for label, each in labelled.items())
        factor = Factor(self.column, "vary", self.outline.top["goal"], levels, labelled=True)
        if "count" in run:
            run[self.outline.unit] = run.pop("count")
        return replace(
            self.outline,
            run={**self.outline.run, "goal": None, **run},
            factors=[*self._across, factor],
            errors=ErrorCollector(),
        )
