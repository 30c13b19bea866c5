"""The rounds of a training.

In a round, every worker starts from the same networks, plays its own games and learns from them.
The networks are then averaged. A twentieth of the training is a *stage*. It ends by measuring the
policy for the learning curve, and by adding it to the pool of earlier selves that self-play meets.
"""

from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np

from uno_sim.optimise.training.config import TrainConfig
from uno_sim.optimise.training.features import FULL
from uno_sim.optimise.training.networks import mean_state
from uno_sim.optimise.training.ppo import ActorCritic, Hyperparameters, playing_weights
from uno_sim.optimise.training.worker import (
    EvaluationTask,
    LearningTask,
    collect_and_learn,
    evaluate,
)
from uno_sim.strategies._policy.network import Weights
from uno_sim.workers.pool import Workers

STAGES = 20
POOL = 8
BATCH, SMALLEST_BATCH = 4096, 1024  # decisions to a step: of all workers, and of one
STEPS = 48  # to a round
RATE = 0.012
FIRST_TEMPERATURE, LAST_TEMPERATURE = 0.004, 0.0004
_FINE_TUNING_SHARE, _LONGEST_FINE_STEP = 0.1, 0.3  # of the rate, for the small set and the full
_LONG = 25_000_000  # decisions
_FIRST_GAMES = 64  # of a worker, before it is known how long a game is
_FEWEST_MEASURED, _MOST_MEASURED = 2000, 200_000  # games at a table, at the end


@dataclass
class TrainState:
    """All that a training needs to go on."""

    model: ActorCritic
    games: int = 0
    decisions_per_game: float = 0
    pool: list[Weights] = field(default_factory=list)
    curve: list[dict[str, Any]] = field(default_factory=list)


def stage_end(done: int, total: int) -> int:
    return -(-total * (done * STAGES // total + 1) // STAGES)


def play_round(config: TrainConfig, progress: TrainState, workers: Workers) -> None:
    total, done, count = config.games, progress.games, max(workers.count, 1)
    hyper = _hyperparameters(done / total, total * progress.decisions_per_game, count)
    if config.start and config.features is FULL:
        hyper = _for_fine_tuning(hyper, done / total, total * progress.decisions_per_game)
    elif config.start:
        # Long steps would undo what it knows, and more so while the critic knows nothing.
        hyper = replace(hyper, policy_share=_FINE_TUNING_SHARE if done * STAGES >= total else 0)
    each = STEPS * hyper.batch / progress.decisions_per_game if done else _FIRST_GAMES
    left = stage_end(done, total) - done
    games = -(-left // max(round(left / (each * count)), 1))
    edges = np.linspace(done, done + games, min(count, games) + 1).round().astype(int).tolist()
    rng = np.random.default_rng([config.experiment.seed, done, 1])
    tasks = [
        LearningTask(config, progress.model, _any_of(progress.pool, rng), range(*span), hyper)
        for span in pairwise(edges)
    ]
    models, decisions = zip(*workers.map(collect_and_learn, tasks), strict=True)
    progress.model = ActorCritic(*map(mean_state, zip(*models, strict=True)))
    progress.games, progress.decisions_per_game = done + games, max(sum(decisions) / games, 1)


def end_stage(config: TrainConfig, progress: TrainState, workers: Workers) -> None:
    weights = playing_weights(config.features, progress.model)
    is_last = progress.games == config.games
    tasks = [
        EvaluationTask(config, weights, at, _to_measure(config, table.experiment.count, is_last))
        for at, table in enumerate(config.tables)
    ]
    points = list(workers.map(evaluate, tasks))
    progress.curve += [{"trained_on": progress.games, **point} for point in points]
    if config.self_play and progress.games:
        progress.pool = [*progress.pool, weights][-POOL:]


def _to_measure(config: TrainConfig, count: int, is_last: bool) -> int:
    games = min(max(count // 10, min(count, _FEWEST_MEASURED)), _MOST_MEASURED)
    return (config.measured_on or games) if is_last else games // 10


def _hyperparameters(part_done: float, decisions: float, workers: int) -> Hyperparameters:
    """Steps shrink and exploration cools as it goes. `decisions` are those of the whole training.

    A step is mostly noise. So a long training takes shorter ones, and averaged ones can be longer.
    """
    scale = min(workers, 4) / max(decisions / _LONG, 1)
    return Hyperparameters(
        batch=max(BATCH // workers, SMALLEST_BATCH),
        rate=RATE * scale**0.5 * (1.02 - part_done),
        temperature=FIRST_TEMPERATURE * (LAST_TEMPERATURE / FIRST_TEMPERATURE) ** part_done,
    )


def _for_fine_tuning(hyper: Hyperparameters, part_done: float, decisions: float) -> Hyperparameters:
    """From a policy that came with its critics. Only a long training has time to explore anew."""
    share = _LONGEST_FINE_STEP * min(decisions / _LONG, 1) ** 0.5
    temperature = LAST_TEMPERATURE + share * FIRST_TEMPERATURE * (1 - part_done)
    return replace(hyper, policy_share=share, temperature=temperature)


def _any_of(pool: list[Weights], rng: np.random.Generator) -> Weights | None:
    return pool[rng.integers(len(pool))] if pool else None
