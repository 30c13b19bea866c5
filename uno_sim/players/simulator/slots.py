"""The games in flight, as Python sees them."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uno_sim.engine.batch import LANES, LaneGroup
from uno_sim.engine.enums import Step
from uno_sim.engine.rulebook import Rulebook
from uno_sim.engine.state import Game, stride_for
from uno_sim.jit.intrinsics import address_of, size_of
from uno_sim.jit.structs import allocate, strided_column, u8
from uno_sim.players.api.gathering import Sets, Words
from uno_sim.players.api.view import View


class Slots:
    """A slot holds one game after another. The arrays are live: they show the games' own memory."""

    def __init__(
        self, book: Rulebook, width: int, whole: bool = True, with_history: bool = False
    ) -> None:
        self.book, self.width = book, width
        self.stride = stride_for(book.seats, whole, with_history, book.flips)
        self._room = allocate(u8, width * self.stride + size_of(Game))
        self.addresses = address_of(self._room) + self.stride * np.arange(width)
        self.groups = allocate(LaneGroup, -(-width // LANES))
        # What each slot's game waits for.
        self.waiting_for = np.frombuffer(self.groups, np.int16)
        self.waiting_for[:] = Step.IDLE
        self._words = 1 if book.source.deck.fits_one_word else 2

    # A table of compiled players needs none of these columns.

    @cached_property
    def asked(self) -> NDArray[Any]:
        return self.column("asked")

    @cached_property
    def serial(self) -> NDArray[Any]:
        return self.column("serial")

    @cached_property
    def _answer(self) -> tuple[NDArray[Any], ...]:
        return self.column("answer_low"), self.column("answer_high")

    def send(self, slots: Words, step: Step) -> None:
        self.waiting_for[slots] = step

    def answer(self, slots: Words, choices: Sets) -> None:
        """Gives each waiting game a set of legal choices."""
        for word in range(self._words):
            self._answer[word][slots] = choices[:, word]
        self.send(slots, Step.ACCEPT_ANSWER)

    def column(self, field: str) -> NDArray[Any]:
        return strided_column(Game, field, self._room, self.width, self.stride)

    @cached_property
    def games(self) -> list[Game]:
        return [Game.from_buffer(self._room, slot * self.stride) for slot in range(self.width)]

    def view(self, slot: int) -> View:
        return View(self.book, self.games[slot])

    def at(self, address: int) -> int:
        """The slot of the game at that address."""
        return (address - int(self.addresses[0])) // self.stride
