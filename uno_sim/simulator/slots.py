"""The games in flight, as Python sees them."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uno_sim.engine.batch import LANES, LaneGroup
from uno_sim.engine.enums import Step
from uno_sim.engine.rulebook import Rulebook
from uno_sim.engine.state import Game, stride_for
from uno_sim.jit.intrinsics import address_of
from uno_sim.jit.structs import allocate, column
from uno_sim.strategy_api.gathering import Words
from uno_sim.strategy_api.view import View


class Slots:
    """A slot holds one game after another. The arrays are live: they show the games' own memory."""

    def __init__(self, book: Rulebook, width: int, whole: bool = True) -> None:
        self.book, self.width, self.stride = book, width, stride_for(book.seats, whole)
        self._room = allocate(Game, width)
        self.addresses = address_of(self._room) + self.stride * np.arange(width)
        self.groups = allocate(LaneGroup, -(-width // LANES))
        # What each slot's game waits for.
        self.waiting_for = np.frombuffer(self.groups, np.int16)
        self.waiting_for[:] = Step.IDLE
        self.legal, self.answer = self.column("legal"), self.column("answer")
        self.asked, self.serial = self.column("asked"), self.column("serial")

    def send(self, slots: Words, step: Step) -> None:
        self.waiting_for[slots] = step

    def column(self, field: str) -> NDArray[Any]:
        return column(self._room, field, self.stride)

    @cached_property
    def games(self) -> list[Game]:
        return [Game.from_buffer(self._room, slot * self.stride) for slot in range(self.width)]

    @cached_property
    def views(self) -> list[View]:
        return [View(self.book, game) for game in self.games]

    def at(self, addresses: Words) -> Words:
        return (addresses - self.addresses[0]) // self.stride
