"""Games or matches that wait for outside agents. Every environment is a face on this."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uno_sim import parse
from uno_sim.engine.enums import NOBODY
from uno_sim.envs.acting import Actor
from uno_sim.envs.actions import read_actions
from uno_sim.envs.endless import EndlessSimulator
from uno_sim.envs.observations import Observation, Observer, beyond_version_1
from uno_sim.errors import InputError
from uno_sim.experiment.config.read import read_experiment
from uno_sim.rules import MIN_SEATS, Rules, read_traits
from uno_sim.runner.players import seat_players
from uno_sim.simulator.diagnostics import describe, explain
from uno_sim.simulator.schedule import Player, Schedule
from uno_sim.simulator.simulator import Fault
from uno_sim.strategy_api.gathering import Words

Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class SetUp:
    rules: Rules
    players: list[Player]  # the agent, then those who sit clockwise from it
    seats: int
    seat: int | None  # the agent's; None draws one for each episode
    matches: bool

    @property
    def self_play(self) -> bool:
        return len(self.players) == 1


def read_set_up(
    opponents: Any,
    seats: int | None,
    seat: int | None,
    rules: Any,
    traits: Mapping[str, Any] | None,
    matches: bool,
) -> SetUp:
    """The arguments go through an experiment's checks. With no opponents, agents fill the table."""
    listed = list(opponents) if isinstance(opponents, list | tuple) else [opponents]
    players = [{"strategy": "random", "name": "agent"}, *([] if opponents is None else listed)]
    keys = {"rules": rules, "seats": max(len(players), MIN_SEATS) if seats is None else seats}
    experiment = read_experiment({"players": players, **keys, **vars(read_traits(traits))})
    if experiment.across or not listed:
        raise InputError("An environment takes one number of seats, and at least one opponent.")
    for warning in experiment.warnings:
        warnings.warn(warning, stacklevel=3)
    [setting] = experiment.settings
    [variant] = setting.variants
    if why := beyond_version_1(variant.rules):
        raise InputError(f"rules: {why}")
    agent, *others = seat_players(variant.players)
    seat = None if seat is None else _whole("seat", seat, 0, setting.seats - 1)
    seated = [replace(agent, strategy=None), *others]
    return SetUp(variant.rules, seated, setting.seats, seat, bool(matches))


def _whole(name: str, given: Any, low: int, high: int) -> int:
    try:
        return parse.whole(given, low, high)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


@dataclass(frozen=True)
class Outcome:
    """What a step came to, for each game."""

    winner: Words  # a seat where the step ended the episode with one, and otherwise NOBODY
    truncated: Flags
    illegal: Flags

    @property
    def terminated(self) -> Flags:
        return self.winner != NOBODY


class Episodes:
    """Each of `count` games always waits for one action.

    The step after an episode's last ignores its action, and starts another. An episode in which no
    agent has a choice still takes one step: leaving it out would bias the win rate.
    """

    MOST = 2**18

    def __init__(self, set_up: SetUp, count: int) -> None:
        self.set_up, self.count = set_up, _whole("num_envs", count, 1, self.MOST)
        self._line_up = np.minimum(np.arange(set_up.seats), len(set_up.players) - 1)
        self._homes = np.zeros(self.count, np.int64)  # the agent's seats
        self._ended = np.zeros(self.count, np.bool_)
        self._current: EndlessSimulator | None = None

    def reset(self, rng: np.random.Generator) -> None:
        self._luck, everyone = rng, np.arange(self.count)
        blocks, seating = self._new_episodes(everyone)
        if self._current and self._current.over.all():
            self._current.restart_slots(everyone, blocks, seating)
        else:
            schedule = Schedule(0, blocks, np.zeros_like(blocks), seating, self.set_up.matches)
            self._current = EndlessSimulator(self.set_up.rules, self.set_up.players, schedule)
            self._observer = Observer(self._current.batch.book)
            self._actor = Actor(self._current.batch)
        self._ended = np.zeros(self.count, np.bool_)
        self._advance()

    def step(self, actions: Any) -> Outcome:
        table = self._table
        illegal = self._answer(read_actions(actions, self.count))
        if len(again := self._ended.nonzero()[0]):
            table.restart_slots(again, *self._new_episodes(again))
        self._ended = self._advance() & ~self._ended
        winner = np.where(self._ended, table.winners, NOBODY)
        return Outcome(winner, self._ended & (winner == NOBODY), illegal)

    @property
    def seats(self) -> Words:
        """The seat that each game is observed from."""
        return self._table.slots.asked.astype(np.int64)

    def observe(self) -> Observation:
        return self._observer(self._table.slots.addresses)

    def observe_first(self, seat: int | None = None) -> Observation:
        """The first game alone, by default from the seat that is being asked."""
        if seat is None or seat == self.seats[0]:
            rows = self._observer(self._table.slots.addresses[:1])
        else:
            with self._table.onlooker(0, seat) as game:
                rows = self._observer(game)
        return {name: array[0] for name, array in rows.items()}

    def describe_first(self) -> str:
        return "\n".join([f"seat {self.seats[0]}", *describe(self._table.slots.view(0))])

    @property
    def _table(self) -> EndlessSimulator:
        if self._current is None:
            raise InputError("Call reset first.")
        return self._current

    def _new_episodes(self, slots: Words) -> tuple[Words, Any]:
        """Blocks are so many that none is likely to be met twice, or in an experiment."""
        seats, seat = self.set_up.seats, self.set_up.seat
        blocks = self._luck.integers(2**62, size=len(slots))
        homes = self._homes[slots] = blocks % seats if seat is None else np.full(len(slots), seat)
        return blocks, self._line_up[(np.arange(seats) - homes[:, None]) % seats].astype(np.int16)

    def _answer(self, actions: Words) -> Flags:
        illegal = self._actor(actions)
        if illegal.any():
            message = "An illegal action was replaced by a random legal one. Use the action_mask."
            warnings.warn(message, stacklevel=4)
        return illegal

    def _advance(self) -> Flags:
        """Plays on to the agents' next questions, and returns which games are over."""
        table = self._table
        self._current = None  # a table that stops half way cannot go on
        try:
            table.advance()
        except Fault as fault:
            error = explain(table, fault)
            raise error from error.__cause__
        self._current, over = table, table.over
        if len(slots := over.nonzero()[0]):
            seats = table.slots.asked if self.set_up.self_play else self._homes
            table.look_from(slots, seats[slots])
        return over
