"""Turns the games that an explorer plays into arrays that it can learn from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uno_sim.jit.intrinsics import address_of, size_of
from uno_sim.jit.structs import allocate, column
from uno_sim.optimise.training.config import Features
from uno_sim.players.simulator.schedule import Games
from uno_sim.rules.options import MAX_SEATS
from uno_sim.strategies._policy.network import ONE, Weights


@dataclass(frozen=True)
class Trajectories:
    """Decisions in the order in which one seat made them in an episode, then the next seat's."""

    positions: NDArray[np.int16]  # [decision, feature]: the situation, then the privileged features
    is_last: NDArray[np.bool_]  # [decision]: of its seat in its episode
    ends_game: NDArray[np.bool_]  # [decision]: the same in its game
    reward: NDArray[np.float32]  # [decision]: that seat's for the episode, from 0 to 1
    # [decision]: a game of a match moves the chance of winning about so many times less than a
    # lone game does.
    scale: NDArray[np.float32]
    first: NDArray[np.int64]  # [decision]: where its options start
    count: NDArray[np.int32]  # [decision]: of its options
    chosen: NDArray[np.int32]  # [decision]: among its options
    chance: NDArray[np.float32]  # [decision]: that it had of choosing so
    moves: NDArray[np.int16]  # [option, feature]

    def __len__(self) -> int:
        return len(self.reward)


def joined(parts: Sequence[Trajectories]) -> Trajectories:
    whole = {
        f.name: np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(Trajectories)
    }
    starts = np.cumsum([0, *(len(part.moves) for part in parts[:-1])])
    whole["first"] += starts.repeat([len(part) for part in parts])
    return Trajectories(**whole)


class Collector:
    """An explorer with its buffer."""

    def __init__(self, features: Features) -> None:
        self._features, self._explorer = features, features.explorer
        self._buffer = allocate(self._explorer.Buffer, 1)[0]
        self.strategy = self._explorer(buffer=address_of(self._buffer))
        self._make_room(1, 1)

    def play_by(self, weights: Weights, *, explores: bool) -> None:
        self._explorer.fill(self._buffer.network, weights)
        self._buffer.explores = explores

    def record(self, play: Callable[[], Games], *, matches: bool = False) -> Trajectories:
        """Its decisions in these games. If they overflow the buffer, they are played again."""
        buffer = self._buffer
        while True:
            buffer.decision_count = buffer.option_count = 0
            buffer.records = True
            games = play()
            buffer.records = False
            decisions, options = buffer.decision_count, buffer.option_count
            if decisions <= len(self._decisions) and options < len(self._options):
                return self._read(decisions, options, games, matches)
            self._make_room(
                max(2 * decisions, len(self._decisions)), max(2 * options + 1, len(self._options))
            )

    def _make_room(self, decisions: int, options: int) -> None:
        self._decisions = self._buffer.decisions = allocate(
            self._explorer.DecisionRecord, decisions
        )
        self._options = self._buffer.options = allocate(self._explorer.OptionRecord, options)
        self._buffer.last_decision, self._buffer.last_option = decisions - 1, options - 1

    def _read(self, decisions: int, options: int, games: Games, matches: bool) -> Trajectories:
        episode, game, seat, count, chosen = (
            column(self._decisions, name)[:decisions].copy()
            for name in ("episode", "game", "seat", "options", "chosen")
        )
        first = np.cumsum(count) - count
        chances = softmax(column(self._options, "score")[:options] / np.float32(ONE), first, count)
        trajectory = episode * MAX_SEATS + seat
        order = np.argsort(trajectory, kind="stable")
        is_last, features = np.diff(trajectory[order], append=-1) != 0, self._features
        if not features.match_columns:
            game[:] = 0  # a match is one long game
        games_each = len(games.episode) / max(len(games.episode_winner), 1)
        return Trajectories(
            positions=_features(self._decisions)[order, : features.position],
            is_last=is_last,
            ends_game=is_last | (np.diff(game[order], append=-1) != 0),
            reward=_rewards(games, by_place=not matches)[seat, episode][order],
            scale=np.full(decisions, games_each**0.5 if features.match_columns else 1, np.float32),
            first=first[order],
            count=count[order],
            chosen=chosen[order],
            chance=chances[first + chosen][order],
            moves=_features(self._options)[:options, : features.move].copy(),
        )


def _rewards(games: Games, *, by_place: bool) -> NDArray[np.float32]:
    """[seat, episode]: as `scores_in`, or where all have places, the share that it outplayed."""
    places = games.played_places
    if places is None or not by_place:
        return scores_in(games)
    outplayed = (len(places) - places) / (len(places) - 1)
    return np.where(places > 0, outplayed, 0.5).astype(np.float32)


def scores_in(games: Games) -> NDArray[np.float32]:
    """[seat, episode]: 1 for the winning side. If it was unfinished, each side has a fair share."""
    won = games.episode_won
    fair_share = 1 / (len(set(games.sides)) or len(won))
    return np.where(games.episode_winner < 0, fair_share, won).astype(np.float32)


def softmax(scores: NDArray[Any], first: NDArray[Any], count: NDArray[Any]) -> NDArray[np.float32]:
    """Each option's chance within its decision."""
    odds = np.exp(scores - np.maximum.reduceat(scores, first).repeat(count))
    return odds / np.add.reduceat(odds, first).repeat(count)


def _features(records: Any) -> NDArray[np.int16]:
    return np.frombuffer(records, np.int16).reshape(len(records), size_of(records._type_) // 2)
