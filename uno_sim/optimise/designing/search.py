"""The search: it explores a large space, and then races the best that it has found.

The candidates of a round play the same deals, and each round has new ones. After each, a
`Surrogate` pools all that has been measured.

- Exploring: the first round is a random sample. Each later one takes, from many small changes to
  the best so far, those that the surrogate expects most of.
- Racing (successive halving): each round drops the worse half, and the rest get twice the games.

A space that the budget can cover is only raced.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from uno_sim.experiment.model import Experiment, derived_seed
from uno_sim.optimise.designing.objective import Measured, Objective, metric_of
from uno_sim.optimise.designing.space import Candidate, Space
from uno_sim.optimise.designing.surrogate import Surrogate
from uno_sim.results.aggregate.estimates import Estimates
from uno_sim.results.aggregate.sums import Chunk, ChunkResult, Totals, episodes_in
from uno_sim.results.storage.checkpoints import Rounds
from uno_sim.runner.chunking import missing_chunks, total_games
from uno_sim.runner.play import play_chunk
from uno_sim.runner.switch import Switch
from uno_sim.workers.pool import Workers

Play = Callable[[Sequence[Candidate], int], Measured]  # with the count for each, in each setting

FINALISTS = 8
_FEWEST_FINALISTS = 4
# The final run alone puts the finalists in order, so a small budget is shared among fewer of them.
_FOR_A_FINALIST = 200  # times `Budget.fewest`
MOST_TRIED = 600  # fitting the surrogate takes the cube of this
FINAL_SHARE = 0.25  # of the budget
_EXPLORING_SHARE = 0.6  # of the rest
_EXPLORING_ROUNDS = 8
_FIRST_SHARE = 0.3  # of the candidates explored, in the random sample
_MOST_RACED = 64  # after exploring
_PARENTS, _CHILDREN = 16, 2000
_DARING = 0.5  # standard errors of noise on a prediction, so that a round's candidates differ
_SLACK = 1.5  # standard errors by which a candidate may seem over a limit, and stay in the race
# A round has few games for each candidate, so it is shared out by candidates as well as by deals.
_CANDIDATES_A_TASK = 8


@dataclass(frozen=True)
class Budget:
    """Counts of games or matches in each setting. None of the shares is ever overspent."""

    total: int
    block: int  # every count is a multiple of this
    fewest: int  # that it is worth giving a candidate

    def each(self, share: float, candidates: int) -> int:
        """For each of so many candidates, from this share of the total."""
        return int(self.total * share / candidates) // self.block * self.block

    def affords(self, share: float) -> int:
        """How many candidates this share of the total can try."""
        return int(self.total * share) // self.fewest

    @property
    def finalists(self) -> int:
        afforded = self.affords(FINAL_SHARE)
        wanted = min(max(afforded // _FOR_A_FINALIST, _FEWEST_FINALISTS), FINALISTS)
        return max(2, min(wanted, afforded))

    def for_finalist(self, finalists: int, searched: bool) -> int:
        return self.each(FINAL_SHARE if searched else 1, finalists)


class RuleSearch:
    """`tried` and `measured` are every candidate played, with all its rounds pooled."""

    _surrogate: Surrogate  # fitted after each round

    def __init__(
        self, space: Space, objective: Objective, budget: Budget, rng: np.random.Generator
    ) -> None:
        self._space, self._objective, self._budget, self._rng = space, objective, budget, rng
        self._rounds: dict[Candidate, list[tuple[int, Measured]]] = {}
        self._pooled: dict[Candidate, Measured] = {}
        self._repeats: set[Candidate] = set()
        self._logged = np.array([not metric_of(each.name).rate for each in objective.figures])

    @property
    def tried(self) -> list[Candidate]:
        return list(self._rounds)

    @property
    def measured(self) -> Measured:
        return Measured(*map(np.array, zip(*self._pooled.values(), strict=True)))

    def estimates(self) -> Measured:
        """Of the tried candidates, with the surrogate's help: far less noisy than `measured`."""
        return self._surrogate.predict(self.tried)

    def finalists(self, sample: list[Candidate], play: Play) -> list[Candidate]:
        """The best first. `sample` is the whole space, or more than `MOST_TRIED` at random."""
        budget, share = self._budget, 1 - FINAL_SHARE
        if len(sample) <= FINALISTS:
            return sample
        rounds = _halvings(len(sample), budget.finalists)
        if len(sample) <= min(MOST_TRIED, budget.affords(share / rounds)):
            return self._race(sample, share, play)
        self._explore(sample, share * _EXPLORING_SHARE, play)
        share *= 1 - _EXPLORING_SHARE
        raced = max(min(_MOST_RACED, budget.affords(share / 4)), budget.finalists + 1)
        return self._race(self._best(self.tried, _SLACK)[:raced], share, play)

    def _explore(self, sample: list[Candidate], share: float, play: Play) -> None:
        left = min(MOST_TRIED, self._budget.affords(share), len(sample))
        count = self._budget.each(share, left)
        candidates = sample[: math.ceil(left * _FIRST_SHARE)]
        for rounds_left in reversed(range(_EXPLORING_ROUNDS)):
            self._play(candidates, count, play)
            if not (left := left - len(candidates)):
                return
            if not (candidates := self._promising(math.ceil(left / max(rounds_left, 1)), sample)):
                return

    def _promising(self, count: int, sample: list[Candidate]) -> list[Candidate]:
        """Untried candidates. The sample's stand in where the best have few untried neighbours."""
        parents = np.array(self._best(self.tried, _SLACK)[:_PARENTS])
        offered = dict.fromkeys([*self._children(parents), *sample])
        if not (fresh := [each for each in offered if each not in self._rounds]):
            return []
        value, se = self._surrogate.predict(fresh)
        hoped = Measured(value + _DARING * se * self._rng.normal(size=se.shape), se)
        ranked = (fresh[at] for at in self._objective.ranking(hoped))
        return list(islice(filter(self._space.allows, ranked), count))

    def _children(self, parents: np.ndarray) -> list[Candidate]:
        """Each is a parent with a few values from another parent, and a few chosen at random."""
        rng, sizes = self._rng, self._space.sizes
        shape = _CHILDREN, len(sizes)
        first, second = (parents[rng.integers(len(parents), size=_CHILDREN)] for _ in range(2))
        crossed = np.where(rng.random(shape) < rng.random((_CHILDREN, 1)) / 2, second, first)
        changed = rng.random(shape) < 1.5 / len(sizes)
        return list(
            map(tuple, np.where(changed, rng.integers(sizes, size=shape), crossed).tolist())
        )

    def _race(self, candidates: list[Candidate], share: float, play: Play) -> list[Candidate]:
        finalists = self._budget.finalists
        rounds = _halvings(len(candidates), finalists)
        for rounds_left in reversed(range(rounds)):
            self._play(candidates, self._budget.each(share / rounds, len(candidates)), play)
            ranked = self._best(candidates, _SLACK if rounds_left else 0)
            candidates = ranked[: math.ceil(len(ranked) / 2) if rounds_left else finalists]
        return candidates

    def _play(self, candidates: Sequence[Candidate], count: int, play: Play) -> None:
        measured, outcomes = play(candidates, count), set()
        # Of those that played the very same games, the one nearest the first values is no repeat.
        for at in sorted(range(len(candidates)), key=lambda at: np.count_nonzero(candidates[at])):
            own = Measured(measured.value[at], measured.se[at])
            self._rounds.setdefault(candidates[at], []).append((count, own))
            self._pooled[candidates[at]] = _pooled(self._rounds[candidates[at]])
            outcome = own.value.tobytes(), own.se.tobytes()
            (self._repeats.add if outcome in outcomes else self._repeats.discard)(candidates[at])
            outcomes.add(outcome)
        self._surrogate = Surrogate(self._space.factors, self.tried, self.measured, self._logged)

    def _best(self, among: list[Candidate], slack: float) -> list[Candidate]:
        """Tried candidates in order. Repeats go last, or they would crowd out real rivals."""
        ranking = self._objective.ranking(self._surrogate.predict(among), slack)
        return sorted((among[at] for at in ranking), key=self._repeats.__contains__)


def _halvings(candidates: int, finalists: int) -> int:
    return max(1, math.ceil(math.log2(candidates / finalists)))


def _pooled(rounds: list[tuple[int, Measured]]) -> Measured:
    total = sum(count for count, _ in rounds)
    value = sum(count * own.value for count, own in rounds)
    variance = sum((count * own.se) ** 2 for count, own in rounds)
    return Measured(np.divide(value, total), np.sqrt(variance) / total)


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
        for (each, chunk), result in zip(
            owners, self._workers.map(_play_chunk, tasks), strict=True
        ):
            if result.failure:
                result.failure.game = None  # no folder has that game
                raise result.failure
            each.add(result)
            self._bar.update(episodes_in(each.experiment, chunk))
            self._switch.advance(total_games(each.experiment, [chunk]))
        return list(map(estimates_of, totals))


def _play_chunk(task: tuple[Experiment, Chunk]) -> ChunkResult:
    return play_chunk(task[0], False, task[1])


def estimates_of(totals: Totals) -> list[Estimates]:
    """For each setting."""
    experiment = totals.experiment
    return [Estimates(experiment, s, totals.sums[at]) for at, s in enumerate(experiment.settings)]
