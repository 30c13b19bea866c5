"""What a worker does: play some games and learn from them, or measure a policy."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from uno_sim.experiment import seating
from uno_sim.experiment.model import Experiment, Setting, Variant
from uno_sim.runner.players import seat_players
from uno_sim.simulator.play import play, prepare
from uno_sim.simulator.schedule import Player, Schedule
from uno_sim.stats.estimates import estimate_from_blocks
from uno_sim.strategies._policy.network import Weights
from uno_sim.training.experience import Experience, Pupil, joined
from uno_sim.training.learning import Mind, Pace, learn, playing_weights

AGAINST_EARLIER = 0.25  # the share of self-play's games in which the others are an earlier self

_own = threading.local()  # a Dask worker runs tasks in several threads


@dataclass(frozen=True)
class Course:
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
class Practice:
    course: Course
    mind: Mind
    earlier: Weights | None
    games: range  # their numbers in the whole training, which give their luck and their tables
    pace: Pace


@dataclass(frozen=True)
class Test:
    course: Course
    weights: Weights
    table: int
    games: int


class _Room:
    """What a thread keeps from task to task."""

    def __init__(self) -> None:
        self.pupil, self.earlier = Pupil(), Pupil()
        self.libraries = ThreadpoolController()

    def players(self, variant: Variant) -> list[Player]:
        learner, *others = variant.players
        return [Player(learner.name, self.pupil.strategy, learner.traits), *seat_players(others)]


def _room() -> _Room:
    if not hasattr(_own, "room"):
        _own.room = _Room()
    return _own.room


def compile_players(course: Course) -> None:
    for _, variant in course.tables:
        prepare(_room().players(variant))


def practise(task: Practice) -> tuple[Mind, int]:
    """The mind after these games, and the number of decisions that it made in them."""
    room = _room()
    luck = np.random.default_rng([task.course.experiment.seed, task.games.start])
    room.pupil.play_by(playing_weights(task.mind), explores=True)
    if task.earlier:
        room.earlier.play_by(task.earlier, explores=True)
    seen = joined(list(_experiences(task, room, luck)))
    with room.libraries.limit(limits=1):
        return learn(task.mind, seen, task.pace, luck), len(seen)


def _experiences(task: Practice, room: _Room, luck: np.random.Generator) -> Iterator[Experience]:
    course, tables = task.course, task.course.tables
    for at, (setting, variant) in enumerate(tables):
        games = len(task.games[(at - task.games.start) % len(tables) :: len(tables)])
        players, places = room.players(variant), _places(course, setting, variant, games, luck)
        if course.self_play:
            players = [players[0], replace(players[0], strategy=room.earlier.strategy)]
            mixed = luck.random((games, 1)) < (AGAINST_EARLIER if task.earlier else 0)
            places = ((places > 0) & mixed).astype(np.int16)
        # A seed of 63 random bits, so that none which a person would test with is ever trained on.
        seed, blocks = int(luck.integers(2**63)), np.arange(games)
        schedule = Schedule(seed, blocks, 0 * blocks, places, course.experiment.matches)
        yield room.pupil.record(partial(play, variant.rules, players, schedule))


def _places(
    course: Course, setting: Setting, variant: Variant, games: int, luck: np.random.Generator
) -> Any:
    """[game, seat]: a player, seated as an experiment would. Each game has a deal of its own."""
    size = seating.block_size(course.experiment, setting)
    first = int(luck.integers(2**30))
    blocks = range(first, first + games // size + 2)
    places = seating.schedule(course.experiment, setting, variant, blocks).seating
    return places[first % size :][:games]


def measure(test: Test) -> dict[str, float]:
    """The learner's win rate when it always makes its best move, as a policy file does."""
    experiment, room = test.course.experiment, _room()
    setting, variant = test.course.tables[test.table]
    room.pupil.play_by(test.weights, explores=False)
    size = seating.block_size(experiment, setting)
    blocks = max(-(-test.games // size), 2)
    schedule = seating.schedule(experiment, setting, variant, range(blocks))
    winner = play(variant.rules, room.players(variant), schedule).episode_winner
    won = (winner >= 0) & (schedule.seating[np.arange(len(winner)), winner] == 0)
    rate = estimate_from_blocks([(1, won.reshape(blocks, size).sum(axis=1), [size] * blocks)])
    low, high = rate.rate_interval(len(won))
    counts = {"measured_on": len(won), "unfinished": int((winner < 0).sum())}
    return {**counts, "win_rate": rate.value, "low": low, "high": high}
