"""What a worker does: play some games and learn from them, or evaluate a policy."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from uno_sim.experiment import seating
from uno_sim.experiment.model import Experiment, Setting, Variant
from uno_sim.runner.play import play_variant
from uno_sim.runner.players import seat_players
from uno_sim.simulator.play import prepare
from uno_sim.simulator.schedule import Games, Player, Schedule
from uno_sim.stats.intervals import estimate_from_blocks
from uno_sim.strategies._policy.network import Weights
from uno_sim.training.ppo import ActorCritic, Hyperparameters, learn, playing_weights
from uno_sim.training.trajectories import Collector, Trajectories, joined

AGAINST_EARLIER = 0.25  # the share of self-play's games in which the others are an earlier self

_local = threading.local()  # a Dask worker runs tasks in several threads


@dataclass(frozen=True)
class TrainConfig:
    """What is to be learned. At each table of the experiment, the first player is the learner.

    In self-play, the other players only measure it.
    """

    experiment: Experiment
    self_play: bool
    starts_trained: bool

    @property
    def tables(self) -> list[tuple[Setting, Variant]]:
        return [(each, variant) for each in self.experiment.settings for variant in each.variants]

    @property
    def games(self) -> int:
        """Or matches, at all the tables together."""
        return self.experiment.count * len(self.tables)


@dataclass(frozen=True)
class LearningTask:
    config: TrainConfig
    model: ActorCritic
    earlier: Weights | None
    games: range  # their numbers in the whole training, which give their seeds and their tables
    hyper: Hyperparameters


@dataclass(frozen=True)
class EvaluationTask:
    config: TrainConfig
    weights: Weights
    table: int
    games: int


class _ThreadState:
    """What a thread keeps from task to task."""

    def __init__(self) -> None:
        self.collector, self.earlier = Collector(), Collector()
        self.libraries = ThreadpoolController()

    def players(self, variant: Variant) -> list[Player]:
        learner, *others = variant.players
        return [
            Player(learner.name, self.collector.strategy, learner.traits),
            *seat_players(others),
        ]


def _thread_state() -> _ThreadState:
    if not hasattr(_local, "state"):
        _local.state = _ThreadState()
    return _local.state


def compile_players(config: TrainConfig) -> None:
    for _, variant in config.tables:
        prepare(_thread_state().players(variant))


def collect_and_learn(task: LearningTask) -> tuple[ActorCritic, int]:
    """The networks after these games, and the number of decisions that it made in them."""
    state = _thread_state()
    rng = np.random.default_rng([task.config.experiment.seed, task.games.start])
    state.collector.play_by(playing_weights(task.model), explores=True)
    if task.earlier:
        state.earlier.play_by(task.earlier, explores=True)
    data = joined(list(_trajectories(task, state, rng)))
    with state.libraries.limit(limits=1):
        return learn(task.model, data, task.hyper, rng), len(data)


def _trajectories(
    task: LearningTask, state: _ThreadState, rng: np.random.Generator
) -> Iterator[Trajectories]:
    config, tables = task.config, task.config.tables
    for at, (setting, variant) in enumerate(tables):
        games = len(task.games[(at - task.games.start) % len(tables) :: len(tables)])
        players, places = state.players(variant), _places(config, setting, variant, games, rng)
        if config.self_play:
            players = [players[0], replace(players[0], strategy=state.earlier.strategy)]
            mixed = rng.random((games, 1)) < (AGAINST_EARLIER if task.earlier else 0)
            places = ((places > 0) & mixed).astype(np.int16)
        # A seed of 63 random bits, so that none which a person would test with is ever trained on.
        seed, blocks = int(rng.integers(2**63)), np.arange(games)
        schedule = Schedule(seed, blocks, 0 * blocks, places, config.experiment.matches)
        yield state.collector.record(partial(_play, config, variant, players, schedule))


def _play(
    config: TrainConfig, variant: Variant, players: list[Player], schedule: Schedule
) -> Games:
    return play_variant(config.experiment, variant, schedule, players=players).games


def _places(
    config: TrainConfig, setting: Setting, variant: Variant, games: int, rng: np.random.Generator
) -> Any:
    """[game, seat]: a player, seated as an experiment would. Each game has a deal of its own."""
    size = seating.block_size(config.experiment, setting)
    first = int(rng.integers(2**30))
    blocks = range(first, first + games // size + 2)
    places = seating.schedule(config.experiment, setting, variant, blocks).seating
    return places[first % size :][:games]


def evaluate(task: EvaluationTask) -> dict[str, float]:
    """The learner's win rate when it always makes its best move, as a policy file does."""
    experiment, state = task.config.experiment, _thread_state()
    setting, variant = task.config.tables[task.table]
    state.collector.play_by(task.weights, explores=False)
    size = seating.block_size(experiment, setting)
    blocks = max(-(-task.games // size), 2)
    schedule = seating.schedule(experiment, setting, variant, range(blocks))
    winner = _play(task.config, variant, state.players(variant), schedule).episode_winner
    won = (winner >= 0) & (schedule.seating[np.arange(len(winner)), winner] == 0)
    rate = estimate_from_blocks([(1, won.reshape(blocks, size).sum(axis=1), [size] * blocks)])
    low, high = rate.rate_interval(len(won))
    counts = {"measured_on": len(won), "unfinished": int((winner < 0).sum())}
    return {**counts, "win_rate": rate.value, "low": low, "high": high}
