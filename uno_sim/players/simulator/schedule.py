"""What goes into a batch of games, and what comes out."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uno_sim.engine.enums import NOBODY
from uno_sim.players.api.base import BaseStrategy
from uno_sim.rules.options import Traits

Timings = dict[str, tuple[int, float]]  # for each player, its decisions and their seconds


@dataclass(frozen=True)
class Player:
    """A strategy with its parameters set, and the traits of the person who plays it."""

    name: str
    strategy: BaseStrategy | None  # None: its decisions are made outside, through `Slots.answer`
    traits: Traits = field(default_factory=Traits)
    compiled: bool | None = None  # None leaves it to the strategy's own `compiled`
    stands_for: str = ""  # the player that house rules take it for, if not the one of its name


@dataclass(frozen=True)
class Schedule:
    """Episodes to play: each is a lone game or a whole match, and depends on no other.

    The deal follows from the seed and the block; all other luck from the rotation too.
    """

    seed: int  # 0 to 2**63 - 1
    block: NDArray[np.int64]  # [episode]
    rotation: NDArray[np.int64]  # [episode]
    seating: NDArray[np.int16]  # [episode, seat]: an index into the players
    matches: bool = False

    def of_episodes(self, episodes: Any) -> "Schedule":
        """Only those that a slice or a list of their places picks."""
        picked = self.block[episodes], self.rotation[episodes], self.seating[episodes]
        return Schedule(self.seed, *picked, self.matches)


@dataclass(frozen=True)
class Games:
    """Played games, in the order of their episodes and then of play."""

    episode: NDArray[np.int32]  # [game]: an index into the schedule
    number: NDArray[np.int32]  # [game]: its place in its match, from 0
    winner: NDArray[np.int32]  # [game]: a seat, or NOBODY
    figures: dict[str, NDArray[np.int32]]  # [game] for each of COUNTED, then any optional ones
    points: NDArray[np.int32]  # [seat, game]
    episode_winner: NDArray[np.int32]  # [episode]: the seat that won the match or the lone game
    sides: tuple[int, ...] = ()  # each seat's, if partners share one
    played_places: NDArray[np.int32] | None = None  # see `place`
    rule_acts: dict[str, int] = field(default_factory=dict)  # by house rule, in all these games

    @property
    def place(self) -> NDArray[np.int32]:
        """[seat, game]: from 1, or 0 if the game is unfinished. Without `play_on`, 1 or 2."""
        if self.played_places is not None:
            return self.played_places
        return (2 - self.won.astype(np.int32)) * (self.winner != NOBODY)

    @property
    def won(self) -> NDArray[np.bool_]:
        """[seat, game]: whether the seat's side won."""
        return self._on_the_side_of(self.winner)

    @property
    def episode_won(self) -> NDArray[np.bool_]:
        """[seat, episode]: the same for the match or the lone game."""
        return self._on_the_side_of(self.episode_winner)

    def are_same(self, other: "Games") -> bool:
        """By their winners, points and figures."""
        pairs = [(self.winner, other.winner), (self.points, other.points)]
        pairs += [(values, other.figures[name]) for name, values in self.figures.items()]
        return all(np.array_equal(*pair) for pair in pairs)

    def _on_the_side_of(self, winner: NDArray[np.int32]) -> NDArray[np.bool_]:
        if not self.sides:
            return np.arange(len(self.points), dtype=np.int32)[:, None] == winner
        return np.array(self.sides)[:, None] == np.array([*self.sides, NOBODY])[winner]
