"""From the games that an apprentice plays to arrays that it can learn from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uno_sim.jit.intrinsics import address_of, size_of
from uno_sim.jit.structs import allocate, column
from uno_sim.rules import MAX_SEATS
from uno_sim.simulator.schedule import Games
from uno_sim.strategies._policy.moves_v1 import Move
from uno_sim.strategies._policy.network import Weights, for_playing, width_of
from uno_sim.strategies._policy.situation_v1 import ONE, Situation
from uno_sim.training.apprentice import Apprentice, Journal, Moment, Option, Secrets

SITUATION, MOVE = width_of(Situation), width_of(Move)
POSITION = SITUATION + 3 * width_of(Secrets)


@dataclass(frozen=True)
class Experience:
    """Decisions in the order in which one seat made them in an episode, then the next seat's."""

    positions: NDArray[np.int16]  # [decision, feature]: the situation, then the secrets
    is_last: NDArray[np.bool_]  # [decision]: of its seat in its episode
    won: NDArray[np.bool_]  # [decision]: that seat, in the end
    first: NDArray[np.int64]  # [decision]: where its options start
    count: NDArray[np.int32]  # [decision]: of its options
    chosen: NDArray[np.int32]  # [decision]: among its options
    chance: NDArray[np.float32]  # [decision]: that it had of choosing so
    moves: NDArray[np.int16]  # [option, feature]

    def __len__(self) -> int:
        return len(self.won)


def joined(parts: Sequence[Experience]) -> Experience:
    whole = {
        f.name: np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(Experience)
    }
    starts = np.cumsum([0, *(len(part.moves) for part in parts[:-1])])
    whole["first"] += starts.repeat([len(part) for part in parts])
    return Experience(**whole)


class Pupil:
    """An apprentice with its journal. Until it is asked to `record`, it overwrites one entry."""

    def __init__(self) -> None:
        self._journal = allocate(Journal, 1)[0]
        self.strategy = Apprentice(journal=address_of(self._journal))
        self._make_room(1, 1)

    def play_by(self, weights: Weights, *, explores: bool) -> None:
        for name, matrix in for_playing(weights).items():
            np.frombuffer(getattr(self._journal, name), np.int16)[:] = matrix.ravel()
        self._journal.explores = explores

    def record(self, play: Callable[[], Games]) -> Experience:
        """Its decisions in these games. If they overflow the journal, they are played again."""
        journal = self._journal
        while True:
            journal.moment_count = journal.option_count = 0
            games = play()
            moments, options = journal.moment_count, journal.option_count
            if moments <= len(self._moments) and options <= len(self._options):
                return self._read(moments, options, games)
            self._make_room(
                max(2 * moments, len(self._moments)), max(2 * options, len(self._options))
            )

    def _make_room(self, moments: int, options: int) -> None:
        self._moments = self._journal.moments = allocate(Moment, moments)
        self._options = self._journal.options = allocate(Option, options)
        self._journal.last_moment, self._journal.last_option = moments - 1, options - 1

    def _read(self, moments: int, options: int, games: Games) -> Experience:
        episode, seat, count, chosen = (
            column(self._moments, name)[:moments].copy()
            for name in ("episode", "seat", "options", "chosen")
        )
        first = np.cumsum(count) - count
        chances = softmax(column(self._options, "score")[:options] / np.float32(ONE), first, count)
        episode = episode * MAX_SEATS + seat
        order = np.argsort(episode, kind="stable")
        return Experience(
            positions=_features(self._moments)[order, :POSITION],
            is_last=np.diff(episode[order], append=-1) != 0,
            won=(games.episode_winner[episode] == seat)[order],
            first=first[order],
            count=count[order],
            chosen=chosen[order],
            chance=chances[first + chosen][order],
            moves=_features(self._options)[:options, :MOVE].copy(),
        )


def softmax(scores: NDArray[Any], first: NDArray[Any], count: NDArray[Any]) -> NDArray[np.float32]:
    """Each option's chance within its decision."""
    odds = np.exp(scores - np.maximum.reduceat(scores, first).repeat(count))
    return odds / np.add.reduceat(odds, first).repeat(count)


def _features(records: Any) -> NDArray[np.int16]:
    return np.frombuffer(records, np.int16).reshape(len(records), size_of(records._type_) // 2)
