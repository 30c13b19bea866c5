"""A table at which each slot keeps its finished game until it is told to start another."""

import copy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uno_sim.engine.enums import Step
from uno_sim.jit.intrinsics import address_of
from uno_sim.rules import Rules
from uno_sim.simulator.schedule import Player, Schedule
from uno_sim.simulator.simulator import Simulator
from uno_sim.strategy_api.gathering import Words


class EndlessSimulator(Simulator):
    """Its schedule has an episode for each slot, and is rewritten in place."""

    def __init__(self, rules: Rules, players: Sequence[Player], schedule: Schedule) -> None:
        super().__init__(
            rules, players, schedule, width=len(schedule.block), keep=("knowledge", "shown")
        )
        self._numbers = self.slots.column("number")
        self._dealers = self.slots.column("dealer")
        self._totals = self.slots.column("totals")
        slots = self.slots.column("episode")[:] = np.arange(self.batch.width)
        self.batch.run.next_episode = self.batch.episodes
        self.restart_slots(slots, schedule.block, schedule.seating)

    def restart_slots(self, slots: Words, blocks: Words, seating: Any) -> None:
        """Starts new episodes in slots whose own are over."""
        self.schedule.block[slots], self.schedule.seating[slots] = blocks, seating
        self._numbers[slots], self._totals[slots] = 0, 0
        self._dealers[slots] = self.batch.book.seats - 1
        self.slots.send(slots, Step.DEAL)
        self.batch.run.rows = 0  # nothing reads the rows, which would grow without end

    @property
    def over(self) -> NDArray[np.bool_]:
        return self.slots.waiting_for[: self.batch.width] == Step.IDLE

    @property
    def winners(self) -> NDArray[np.int32]:
        """For each slot whose episode is over, the seat that won it."""
        return self.episode_winner

    def look_from(self, slots: Words, seats: Words) -> None:
        """Turns the views of finished games to these seats, with no question."""
        self.slots.ask_nothing(slots, seats)

    @contextmanager
    def onlooker(self, slot: int, seat: int) -> Iterator[Words]:
        """The address of a copy of the game, turned to a seat that is not being asked."""
        game = copy.copy(self.slots.games[slot])
        game.asked, game.legal = seat, 0
        yield np.array([address_of(game)])
