"""The games in flight, as Python sees them."""

import ctypes
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from uno_sim.contract.gathering import Words
from uno_sim.contract.view import View
from uno_sim.engine.hall import LANES, Bay
from uno_sim.engine.names import Step
from uno_sim.engine.rulebook import Rulebook
from uno_sim.engine.state import Game
from uno_sim.machine.records import allocate, column


class Slots:
    """A slot holds one game after another. The arrays are live: they show the games' own memory."""

    def __init__(self, book: Rulebook, width: int) -> None:
        self.book, self.width = book, width
        self.games = allocate(Game, width)
        self.addresses = ctypes.addressof(self.games) + ctypes.sizeof(Game) * np.arange(width)
        firsts = range(0, width, LANES)
        self.bays = allocate(Bay, len(firsts))
        for bay, first in zip(self.bays, firsts, strict=True):
            bay.games = ctypes.pointer(self.games[first])
        self._waiting_for = column(self.bays, "waiting_for")
        self._waiting_for[:] = Step.IDLE
        self.legal, self.answer = column(self.games, "legal"), column(self.games, "answer")
        self.asked, self.serial = column(self.games, "asked"), column(self.games, "serial")

    def waiting_for(self) -> NDArray[np.int16]:
        return self._waiting_for.flatten()

    def send(self, slots: Words, step: Step) -> None:
        self._waiting_for[slots // LANES, slots % LANES] = step

    @cached_property
    def views(self) -> list[View]:
        return [View(self.book, game) for game in self.games]

    def at(self, addresses: Words) -> Words:
        return (addresses - self.addresses[0]) // ctypes.sizeof(Game)
