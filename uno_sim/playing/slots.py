"""The games in flight, as Python sees them."""

import ctypes
from functools import cached_property

import numpy as np

from uno_sim.contract.gathering import Words
from uno_sim.contract.view import View
from uno_sim.engine.rulebook import Rulebook
from uno_sim.engine.state import Game
from uno_sim.machine.records import allocate, column


class Slots:
    """A slot holds one game after another. The arrays are live: they show the games' own memory."""

    def __init__(self, book: Rulebook, width: int) -> None:
        self.book, self.width = book, width
        self.games = allocate(Game, width)
        self.addresses = ctypes.addressof(self.games) + ctypes.sizeof(Game) * np.arange(width)
        self.legal, self.answer = column(self.games, "legal"), column(self.games, "answer")
        self.asked, self.serial = column(self.games, "asked"), column(self.games, "serial")

    @cached_property
    def views(self) -> list[View]:
        return [View(self.book, game) for game in self.games]

    def at(self, addresses: Words) -> Words:
        return (addresses - self.addresses[0]) // ctypes.sizeof(Game)
