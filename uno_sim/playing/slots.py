"""The games in flight, as Python sees them."""

from functools import cached_property

import numpy as np

from uno_sim.contract.gathering import Words
from uno_sim.contract.view import View
from uno_sim.engine.hall import LANES, Bay
from uno_sim.engine.names import Step
from uno_sim.engine.rulebook import Rulebook
from uno_sim.engine.state import GAME_SIZE, Game
from uno_sim.machine.primitives import address_of
from uno_sim.machine.records import allocate, column


class Slots:
    """A slot holds one game after another. The arrays are live: they show the games' own memory."""

    def __init__(self, book: Rulebook, width: int) -> None:
        self.book, self.width = book, width
        self.games = allocate(Game, width)
        self.addresses = address_of(self.games) + GAME_SIZE * np.arange(width)
        self.bays = allocate(Bay, -(-width // LANES))
        # What each slot's game waits for.
        self.waiting_for = np.frombuffer(self.bays, np.int16)
        self.waiting_for[:] = Step.IDLE
        self.legal, self.answer = column(self.games, "legal"), column(self.games, "answer")
        self.asked, self.serial = column(self.games, "asked"), column(self.games, "serial")

    def send(self, slots: Words, step: Step) -> None:
        self.waiting_for[slots] = step

    @cached_property
    def views(self) -> list[View]:
        return [View(self.book, game) for game in self.games]

    def at(self, addresses: Words) -> Words:
        return (addresses - self.addresses[0]) // GAME_SIZE
