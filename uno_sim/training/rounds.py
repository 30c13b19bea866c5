"""The rounds of a training: every worker practises from the same mind, and they are averaged."""

from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np

from uno_sim.strategies._policy.network import Weights
from uno_sim.training.learning import Mind, Pace, playing_weights
from uno_sim.training.networks import mean_state
from uno_sim.training.practice import Course, Practice, Test, measure, practise
from uno_sim.workers.pool import Workers

STAGES = 20  # each ends with a point of the curve, and a self for the pool
POOL = 8
BATCH, SMALLEST_BATCH = 4096, 1024  # decisions to a step: of all workers, and of one
STEPS = 48  # to a round
RATE = 0.012
WARMEST, COOLEST = 0.004, 0.0004
_GENTLY = 0.1
_LONG = 25_000_000  # decisions
_FIRST_GAMES = 64  # of a worker, before it is known how long a game is
_FEWEST_MEASURED, _MOST_MEASURED = 2000, 200_000  # games at a table, at the end


@dataclass
class Progress:
    """All that a training needs to go on."""

    mind: Mind
    games: int = 0
    decisions_a_game: float = 0
    pool: list[Weights] = field(default_factory=list)
    curve: list[dict[str, Any]] = field(default_factory=list)


def stage_end(done: int, total: int) -> int:
    return -(-total * (done * STAGES // total + 1) // STAGES)


def play_round(course: Course, progress: Progress, workers: Workers) -> None:
    total, done, count = course.games, progress.games, max(workers.count, 1)
    pace = _pace(done / total, total * progress.decisions_a_game, count)
    if course.starts_trained:
        # Long steps would undo what it knows, and more so while the critic knows nothing.
        pace = replace(pace, policy_share=_GENTLY if done * STAGES >= total else 0)
    each = STEPS * pace.batch / progress.decisions_a_game if done else _FIRST_GAMES
    left = stage_end(done, total) - done
    games = -(-left // max(round(left / (each * count)), 1))
    edges = np.linspace(done, done + games, min(count, games) + 1).round().astype(int).tolist()
    luck = np.random.default_rng([course.experiment.seed, done, 1])
    tasks = [
        Practice(course, progress.mind, _any_of(progress.pool, luck), range(*span), pace)
        for span in pairwise(edges)
    ]
    minds, decisions = zip(*workers.map(practise, tasks), strict=True)
    progress.mind = Mind(*map(mean_state, zip(*minds, strict=True)))
    progress.games, progress.decisions_a_game = done + games, max(sum(decisions) / games, 1)


def end_stage(course: Course, progress: Progress, workers: Workers) -> None:
    weights = playing_weights(progress.mind)
    count = course.experiment.count
    games = min(max(count // 10, min(count, _FEWEST_MEASURED)), _MOST_MEASURED)
    games //= 1 if progress.games == course.games else 10
    tests = [Test(course, weights, table, games) for table in range(len(course.tables))]
    points = list(workers.map(measure, tests))
    progress.curve += [{"trained_on": progress.games, **point} for point in points]
    if course.self_play and progress.games:
        progress.pool = [*progress.pool, weights][-POOL:]


def _pace(part_done: float, decisions: float, workers: int) -> Pace:
    """Steps shrink and exploration cools as it goes. `decisions` are those of the whole training.

    A step is mostly noise. So a long training takes shorter ones, and averaged ones can be longer.
    """
    boldness = min(workers, 4) / max(decisions / _LONG, 1)
    return Pace(
        batch=max(BATCH // workers, SMALLEST_BATCH),
        rate=RATE * boldness**0.5 * (1.02 - part_done),
        temperature=WARMEST * (COOLEST / WARMEST) ** part_done,
    )


def _any_of(pool: list[Weights], luck: np.random.Generator) -> Weights | None:
    return pool[luck.integers(len(pool))] if pool else None
