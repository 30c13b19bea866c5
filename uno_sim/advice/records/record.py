"""A record once it has been read, and the table that it describes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from numpy.typing import NDArray

from uno_sim import parse
from uno_sim.engine.state import Game
from uno_sim.position.context import Context
from uno_sim.position.position import Position
from uno_sim.report.formatting import plain
from uno_sim.rules.options import Rules

OF_THE_TABLE = ("top", "backs", "pile")  # in Flip, a line may start with one of these


def numbered(names: Sequence[str]) -> list[str]:
    """A record's names must differ, so any that is repeated gets its seat's number."""
    words = [*map(parse.word, names), *OF_THE_TABLE]
    is_repeated = [words.count(word) > 1 for word in words]
    return [f"{name} ({seat})" if is_repeated[seat] else name for seat, name in enumerate(names)]


def without_number(name: str) -> str:
    """As a house rule knows the player."""
    return re.sub(r" \(\d\)$", "", name)


@dataclass(frozen=True)
class Seating:
    """Who sits where, and whose side the record is told from."""

    context: Context
    names: Sequence[str]
    seat: int

    @cached_property
    def in_sight(self) -> set[int]:
        """The seats whose cards the record must name: its own, and any under `open_hands`."""
        everybody = Game(asked=self.seat, direction=1, in_game=(1 << len(self.names)) - 1)
        return set(range(len(self.names))).difference(self.context.hidden_seats(everybody))

    def who(self, seat: int, *, first: bool = False) -> str:
        """For a message. `first` if it opens a sentence."""
        if seat == self.seat:
            return "You" if first else "you"
        return plain(self.names[seat])

    def whose(self, seat: int) -> str:
        return "your" if seat == self.seat else f"{self.who(seat)}'s"

    def line(self, seat: int, move: str) -> str:
        """A line that a message asks for."""
        return f"`{plain(self.names[seat])}: {move}`"


class Made(NamedTuple):
    """One decision of the record's seat."""

    position: Position  # with only what the seat knew
    choice: int  # its code
    line: int  # 0 in a mapping
    at: int  # how many of the log's entries there were when the seat was asked


@dataclass(frozen=True, eq=False)
class Record:
    """A game from one seat's side.

    `entries` is the log of a game that fits the record. Cards that the record does not name are
    stand-ins there, and must not be shown.
    """

    name: str
    rules: Rules = field(repr=False)
    names: Sequence[str]
    seat: int
    is_over: bool  # False if the record stops early
    winner: int | None
    decisions: Sequence[Made] = field(repr=False)  # also those with only one choice
    entries: NDArray[Any] = field(repr=False)
