"""Turns the games that an explorer plays into arrays that it can learn from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uno_sim.jit.intrinsics import address_of, size_of
from uno_sim.jit.structs import allocate, column
from uno_sim.optimise.training.config import Features
from uno_sim.players.simulator.schedule import Games
from uno_sim.rules.options import MAX_SEATS
from uno_sim.strategies._policy.network import ONE, Weights

_SHARED = ("positions", "moves")


@dataclass(frozen=True)
class Trajectories:
    """Decisions in the order in which one seat made them in an episode, then the next seat's.

    `positions` and `moves` are the explorer's own records, as they are too large to copy. Their
    last columns are no features.
    """

    positions: NDArray[np.int16]  # [row, feature]: the situation, then the privileged features
    moves: NDArray[np.int16]  # [option, feature]
    row: NDArray[np.int64]  # [decision]: of its position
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

    def __len__(self) -> int:
        return len(self.reward)


def joined(parts: Sequence[Trajectories]) -> Trajectories:
    """Those that one collector has recorded in turn, so that the last has all their features."""
    by_decision = [each.name for each in fields(Trajectories) if each.name not in _SHARED]
    whole = {name: np.concatenate([getattr(part, name) for part in parts]) for name in by_decision}
    return replace(parts[-1], **whole)


class Collector:
    """An explorer with its buffer. What it records stays there until it is given new weights."""

    def __init__(self, features: Features) -> None:
        self._features, self._explorer = features, features.explorer
        self._buffer = allocate(self._explorer.Buffer, 1)[0]
        self.strategy = self._explorer(buffer=address_of(self._buffer))
        self._decisions = self._buffer.decisions = allocate(self._explorer.DecisionRecord, 1)
        self._options = self._buffer.options = allocate(self._explorer.OptionRecord, 1)

    def play_by(self, weights: Weights, *, explores: bool) -> None:
        buffer = self._buffer
        self._explorer.fill(buffer.network, weights)
        buffer.explores, buffer.decision_count, buffer.option_count = explores, 0, 0

    def record(self, play: Callable[[], Games], *, matches: bool = False) -> Trajectories:
        """Its decisions in these games. If they overflow the buffer, they are played again."""
        buffer = self._buffer
        starts = buffer.decision_count, buffer.option_count
        while True:
            buffer.records = True
            games = play()
            buffer.records = False
            if buffer.decision_count <= buffer.last_decision and (
                buffer.option_count <= buffer.last_option
            ):
                return self._read(*starts, games, matches)
            self._decisions = buffer.decisions = _grown(self._decisions, buffer.decision_count)
            self._options = buffer.options = _grown(self._options, buffer.option_count)
            buffer.last_decision, buffer.last_option = (
                len(self._decisions) - 1,
                len(self._options) - 1,
            )
            buffer.decision_count, buffer.option_count = starts

    def _read(self, start: int, first_option: int, games: Games, matches: bool) -> Trajectories:
        end, last_option = self._buffer.decision_count, self._buffer.option_count
        episode, game, seat, count, chosen = (
            column(self._decisions, name)[start:end].copy()
            for name in ("episode", "game", "seat", "options", "chosen")
        )
        first = np.cumsum(count) - count
        scores = column(self._options, "score")[first_option:last_option] / np.float32(ONE)
        trajectory = episode * MAX_SEATS + seat
        order = np.argsort(trajectory, kind="stable")
        is_last, features = np.diff(trajectory[order], append=-1) != 0, self._features
        if not features.match_columns:
            game[:] = 0  # a match is one long game
        games_each = len(games.episode) / max(len(games.episode_winner), 1)
        return Trajectories(
            positions=_features(self._decisions)[:end],
            moves=_features(self._options)[:last_option],
            row=start + order,
            is_last=is_last,
            ends_game=is_last | (np.diff(game[order], append=-1) != 0),
            reward=_rewards(games, by_place=not matches)[seat, episode][order],
            scale=np.full(len(order), games_each**0.5 if features.match_columns else 1, np.float32),
            first=first_option + first[order],
            count=count[order],
            chosen=chosen[order],
            chance=softmax(scores, first, count)[first + chosen][order],
        )


def _grown(records: Any, needed: int) -> Any:
    if needed < len(records):
        return records
    more = allocate(records._type_, 2 * needed)
    _features(more)[: len(records)] = _features(records)
    return more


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
