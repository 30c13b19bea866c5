"""Plays the rounds of a search on the workers, or recalls them from its folder."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from uno_sim.experiment.model import Experiment, derived_seed
from uno_sim.optimise.designing.objective import Measured, Objective
from uno_sim.optimise.designing.space import Candidate, Space
from uno_sim.results.aggregate.estimates import Estimates
from uno_sim.results.aggregate.totals import Chunk, ChunkResult, Totals, episodes_in
from uno_sim.results.storage.search import Rounds
from uno_sim.runner.chunking import missing_chunks, total_games
from uno_sim.runner.chunks import play_chunk
from uno_sim.runner.switch import Switch
from uno_sim.workers.pool import Workers

# A round has few games for each candidate, so it is shared out by candidates as well as by deals.
_CANDIDATES_A_TASK = 8


class RoundPlayer:
    """`played` counts the games or matches so far, recalled ones too. `bar` shows them."""

    def __init__(
        self, space: Space, workers: Workers, stored: Rounds, bar: Any, switch: Switch
    ) -> None:
        self._space, self._workers, self._stored, self._bar = space, workers, stored, bar
        self._switch, self._number = switch, 0
        self.played = 0

    def measure(
        self, objective: Objective, candidates: Sequence[Candidate], count: int
    ) -> Measured:
        """One round, on deals of its own."""
        self._number += 1
        seed = derived_seed(self._space.outline.run["seed"], self._number)

        def play() -> list[Any]:
            parts = [objective.measure(each) for each in self._play(candidates, count, seed)]
            return [np.concatenate(part).tolist() for part in zip(*parts, strict=True)]

        value, se = map(np.array, self._stored.next([candidates, count, objective.figures], play))
        self.played += count * value.shape[0] * value.shape[1]
        self._bar.update(self.played - self._bar.n)
        return Measured(value, se)

    def _play(
        self, candidates: Sequence[Candidate], count: int, seed: int
    ) -> list[list[Estimates]]:
        starts = range(0, len(candidates), _CANDIDATES_A_TASK)
        groups = [candidates[start : start + _CANDIDATES_A_TASK] for start in starts]
        rounds = (self._space.round_of(each, count=count, seed=seed) for each in groups)
        totals = [Totals(self._switch.applied_to(each)) for each in rounds]
        owners = [(each, chunk) for each in totals for chunk in missing_chunks(each.experiment)]
        tasks = ((each.experiment, chunk) for each, chunk in owners)
        for (each, chunk), result in zip(owners, self._workers.map(_play, tasks), strict=True):
            if result.failure:
                result.failure.game = None  # no folder has that game
                raise result.failure
            each.add(result)
            self._bar.update(episodes_in(each.experiment, chunk))
            self._switch.advance(total_games(each.experiment, [chunk]))
        return list(map(estimates_of, totals))


def _play(task: tuple[Experiment, Chunk]) -> ChunkResult:
    return play_chunk(task[0], False, task[1])


def estimates_of(totals: Totals) -> list[Estimates]:
    """For each setting."""
    experiment = totals.experiment
    return [Estimates(experiment, s, totals.sums[at]) for at, s in enumerate(experiment.settings)]
