"""The rounds of a training.

In a round, every worker starts from the same networks, plays its own games and learns from them.
The networks are then averaged. A twentieth of the training is a *stage*. It ends by measuring the
policy for the learning curve, and by adding it to the pool of earlier selves that self-play meets.
"""

import threading
import zlib
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from uno_sim.experiment import seating
from uno_sim.experiment.model import Variant
from uno_sim.optimise.training.config import FULL, Features, TrainConfig, TrainingTable
from uno_sim.optimise.training.networks import mean_state
from uno_sim.optimise.training.ppo import ActorCritic, Hyperparameters, learn, playing_weights
from uno_sim.optimise.training.privileged import OPPONENT_CODE
from uno_sim.optimise.training.trajectories import Collector, Trajectories, joined, scores_in
from uno_sim.players.simulator.play import prepare
from uno_sim.players.simulator.schedule import Games, Player, Schedule
from uno_sim.results.stats.intervals import estimate_from_blocks
from uno_sim.runner.play import play_variant
from uno_sim.runner.players import seat_players, seat_rules
from uno_sim.strategies._policy.network import ONE, Weights
from uno_sim.strategies._policy.patience import PATIENCE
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
_MOST_TURNS = 2000  # in a game that is learned from, as two policies can stall for ever

_local = threading.local()  # a Dask worker runs tasks in several threads


@dataclass
class TrainState:
    """All that a training needs to go on."""

    model: ActorCritic
    games: int = 0
    decisions_per_game: float = 0
    pool: list[Weights] = field(default_factory=list)
    curve: list[dict[str, Any]] = field(default_factory=list)
    patience: NDArray[np.int16] = field(default_factory=PATIENCE.copy)
    # In a league: the attackers so far, how each did, and the one that is being trained.
    attackers: list[Weights] = field(default_factory=list)
    attacks: list[dict[str, Any]] = field(default_factory=list)
    attack: "TrainState | None" = None


class Rival(NamedTuple):
    """A fixed policy, which takes the other seats in a share of the games of self-play."""

    weights: Weights
    share: float
    explores: bool


def weights_now(config: TrainConfig, progress: TrainState) -> Weights:
    return playing_weights(config.features, progress.model) | {"patience": progress.patience}


def stage_end(done: int, total: int) -> int:
    return -(-total * (done * STAGES // total + 1) // STAGES)


def play_round(
    config: TrainConfig, progress: TrainState, rival: Rival | None, end: int, workers: Workers
) -> None:
    """It stops at the game numbered `end` at the latest."""
    total, done, count = config.games, progress.games, max(workers.count, 1)
    hyper = _hyperparameters(done / total, total * progress.decisions_per_game, count)
    if config.start and config.features is FULL:
        hyper = _for_fine_tuning(hyper, done / total, total * progress.decisions_per_game)
    elif config.start:
        # Long steps would undo what it knows, and more so while the critic knows nothing.
        hyper = replace(hyper, policy_share=_FINE_TUNING_SHARE if done * STAGES >= total else 0)
    each = STEPS * hyper.batch / progress.decisions_per_game if done else _FIRST_GAMES
    left = end - done
    games = -(-left // max(round(left / (each * count)), 1))
    edges = np.linspace(done, done + games, min(count, games) + 1).round().astype(int).tolist()
    weights = weights_now(config, progress)
    tasks = [
        LearningTask(config, progress.model, weights, rival, range(*span), hyper)
        for span in pairwise(edges)
    ]
    models, decisions = zip(*workers.map(collect_and_learn, tasks), strict=True)
    progress.model = ActorCritic(*map(mean_state, zip(*models, strict=True)))
    progress.games, progress.decisions_per_game = done + games, max(sum(decisions) / games, 1)


def end_stage(config: TrainConfig, progress: TrainState, workers: Workers) -> None:
    weights = weights_now(config, progress)
    points = measure(config, weights, workers, is_last=progress.games == config.games)
    progress.curve += [{"trained_on": progress.games, **point} for point in points]
    if config.self_play and progress.games:
        progress.pool = [*progress.pool, weights][-POOL:]


def measure(
    config: TrainConfig,
    weights: Weights,
    workers: Workers,
    *,
    is_last: bool,
    rival: Rival | None = None,
) -> list[dict[str, float]]:
    """At each table, against its opponents or else the rival."""
    counts = (_to_measure(config, table.experiment.count, is_last) for table in config.tables)
    tasks = [EvaluationTask(config, weights, rival, *each) for each in enumerate(counts)]
    return list(workers.map(evaluate, tasks))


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


@dataclass(frozen=True)
class LearningTask:
    config: TrainConfig
    model: ActorCritic
    weights: Weights  # the model's, to play by
    rival: Rival | None
    games: range  # their numbers in the whole training, which give their seeds and their tables
    hyper: Hyperparameters


@dataclass(frozen=True)
class EvaluationTask:
    config: TrainConfig
    weights: Weights
    rival: Rival | None
    table: int
    games: int


class _ThreadState:
    """What a thread keeps from task to task."""

    def __init__(self, features: Features) -> None:
        self.collector, self.rival = Collector(features), Collector(features)
        self.libraries = ThreadpoolController()

    def players(self, variant: Variant) -> list[Player]:
        learner, *others = variant.players
        return [
            Player(learner.name, self.collector.strategy, learner.traits),
            *seat_players(others),
        ]

    def with_rival(self, variant: Variant) -> list[Player]:
        """The learner, and the rival with the same traits."""
        name, traits = variant.players[0].name, variant.players[0].traits
        return [Player(name, each.strategy, traits) for each in (self.collector, self.rival)]

    def play_by(self, weights: Weights, rival: Rival | None, *, explores: bool) -> None:
        self.collector.play_by(weights, explores=explores)
        if rival:
            self.rival.play_by(rival.weights, explores=rival.explores)


def _thread_state(config: TrainConfig) -> _ThreadState:
    states = vars(_local)
    if (key := config.features.name) not in states:
        states[key] = _ThreadState(config.features)
    return states[key]


def compile_players(config: TrainConfig) -> None:
    for table in config.tables:
        prepare(_thread_state(config).players(table.variant), seat_rules(table.variant.rules))


def collect_and_learn(task: LearningTask) -> tuple[ActorCritic, int]:
    """The networks after these games, and the number of decisions that it made in them."""
    state, features = _thread_state(task.config), task.config.features
    rng = np.random.default_rng([task.config.experiment.seed, task.games.start])
    state.play_by(task.weights, task.rival, explores=True)
    tables = zip(task.config.tables, task.config.share_out(task.games), strict=True)
    data = joined([_trajectories(task, state, table, games, rng) for table, games in tables])
    with state.libraries.limit(limits=1):
        return learn(features, task.model, data, task.hyper, rng), len(data)


def _trajectories(
    task: LearningTask,
    state: _ThreadState,
    table: TrainingTable,
    games: int,
    rng: np.random.Generator,
) -> Trajectories:
    players, places = state.players(table.variant), _places(table, games, rng)
    share, matches = task.config.self_play, table.experiment.matches
    # A round takes one or the other at a table, as each call of the engine has a cost.
    if self_play := share == 1 or (share > 0 and rng.random() < share):
        players = state.with_rival(table.variant)
        mixed = rng.random((games, 1)) < (task.rival.share if task.rival else 0)
        places = ((places > 0) & mixed).astype(np.int16)
    # A seed of 63 random bits, so that none which a person would test with is ever trained on.
    seed, blocks = int(rng.integers(2**63)), np.arange(games)
    schedule = Schedule(seed, blocks, 0 * blocks, places, matches)
    rules = table.variant.rules
    rules = replace(rules, max_turns=min(rules.max_turns, _MOST_TURNS))
    short = table._replace(variant=replace(table.variant, rules=rules))
    data = state.collector.record(partial(_play, short, players, schedule), matches=matches)
    if (features := task.config.features).match_columns and not self_play:
        data.positions[data.row, features.position - OPPONENT_CODE : features.position] = _code_for(
            table.variant
        )
    return data


def _code_for(variant: Variant) -> list[int]:
    """Arbitrary features, by which the critics can learn how hard these opponents are."""
    code = zlib.crc32(repr([spec.name for spec in variant.players[1:]]).encode())
    return [ONE // 2 if code >> place & 1 else -ONE // 2 for place in range(OPPONENT_CODE)]


def _play(table: TrainingTable, players: list[Player], schedule: Schedule) -> Games:
    return play_variant(table.experiment, table.variant, schedule, players=players).games


def _places(table: TrainingTable, games: int, rng: np.random.Generator) -> Any:
    """[game, seat]: a player, seated as an experiment would. Each game has a deal of its own."""
    size = seating.block_size(table.experiment, table.setting)
    first = int(rng.integers(2**30))
    blocks = range(first, first + games // size + 2)
    return seating.schedule(*table, blocks).seating[first % size :][:games]


def evaluate(task: EvaluationTask) -> dict[str, float]:
    """The learner's win rate when it always makes its best move, as a policy file does.

    An unfinished game counts as a fair share of a win.
    """
    table, state = task.config.tables[task.table], _thread_state(task.config)
    state.play_by(task.weights, task.rival, explores=False)
    size = seating.block_size(table.experiment, table.setting)
    blocks = max(-(-task.games // size), 2)
    schedule = seating.schedule(*table, range(blocks))
    players = state.with_rival(table.variant) if task.rival else state.players(table.variant)
    if task.rival:
        schedule = replace(schedule, seating=(schedule.seating > 0).astype(np.int16))
    games = _play(table, players, schedule)
    won = (scores_in(games).T * (schedule.seating == 0)).max(axis=1).astype(float)
    rate = estimate_from_blocks([(1, won.reshape(blocks, size).sum(axis=1), [size] * blocks)])
    low, high = rate.rate_interval(len(won))
    counts = {"measured_on": len(won), "unfinished": int((games.episode_winner < 0).sum())}
    return {**counts, "win_rate": rate.value, "low": low, "high": high}
