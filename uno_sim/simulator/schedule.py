"""What goes into a batch of games, and what comes out."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from uno_sim.engine.enums import NOBODY
from uno_sim.engine.steps.scoring import COUNTED
from uno_sim.rules import Traits
from uno_sim.strategy_api.base import BaseStrategy

__all__ = ["COUNTED", "NOBODY", "Games", "Player", "Schedule"]


Timings = dict[str, tuple[int, float]]  # for each player, its decisions and their seconds


@dataclass(frozen=True)
class Player:
    """A strategy with its parameters set, and the traits of the person who plays it."""

    name: str
    strategy: BaseStrategy | None  # None: its decisions are made outside, through `Table.answer`
    traits: Traits = field(default_factory=Traits)
    compiled: bool | None = None  # None leaves it to the strategy's own `compiled`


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


@dataclass(frozen=True)
class Games:
    """Played games, in the order of their episodes and then of play."""

    episode: NDArray[np.int32]  # [game]: an index into the schedule
    number: NDArray[np.int32]  # [game]: its place in its match, from 0
    winner: NDArray[np.int32]  # [game]: a seat, or NOBODY
    figures: dict[str, NDArray[np.int32]]  # [game] for each of COUNTED, then any optional ones
    points: NDArray[np.int32]  # [seat, game]
    episode_winner: NDArray[np.int32]  # [episode]: the seat that won the match or the lone game
