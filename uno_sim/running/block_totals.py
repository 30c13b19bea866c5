"""One variant's games, summed by block."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from uno_sim.analysis.sums import Whole
from uno_sim.experiment.model import Experiment, Setting, Variant
from uno_sim.playing.schedule import Games, Schedule
from uno_sim.running.measures import Series
from uno_sim.running.seating import block_size

Indexes = NDArray[np.integer]


class BlockTotals:
    """Every series that `measures` names, for games that fill whole blocks."""

    def __init__(
        self,
        experiment: Experiment,
        setting: Setting,
        variant: Variant,
        schedule: Schedule,
        games: Games,
    ) -> None:
        self._schedule, self._games = schedule, games
        self._names = [player.name for player in variant.players]
        self._seats, self._size = setting.seats, block_size(experiment, setting)
        self._blocks = len(schedule.block) // self._size
        self._block = np.arange(self._blocks).repeat(self._size)  # by sitting
        self._tournament = experiment.tournament
        self._first_games = np.flatnonzero(games.number == 0) if experiment.matches else None

        self.series = {Series(name): self._by_block(each) for name, each in games.figures.items()}
        self._count_wins("wins", np.arange(len(self._block)), games.sitting_winner)
        self._count_points()
        if experiment.tournament:
            self._count_seated("sittings", np.ones(len(self._block), np.int64))
        if experiment.matches:
            self._count_games()

    def by_sitting(self, values: Indexes) -> Whole:
        if self._first_games is None:
            return values.astype(np.int64)
        return np.add.reduceat(values, self._first_games, dtype=np.int64)

    def _by_block(self, values: Indexes) -> Whole:
        if self._first_games is not None:
            return np.add.reduceat(values, self._first_games[:: self._size], dtype=np.int64)
        # NumPy sums short rows slowly, and strided columns fast.
        totals = values[:: self._size].astype(np.int64)
        for rotation in range(1, self._size):
            totals += values[rotation :: self._size]
        return totals

    def _count_games(self) -> None:
        each = np.ones_like(self._games.number)
        self.series[Series("games")] = self._by_block(each)
        self._count_wins("game_wins", self._games.sitting, self._games.winner)
        if self._tournament:
            self._count_seated("games", self.by_sitting(each))

    def _count_wins(self, name: str, sitting: Indexes, winner: Indexes) -> None:
        if winner.min() < 0:
            sitting, winner = sitting[winner >= 0], winner[winner >= 0]
        block = self._block.take(sitting)
        player = self._schedule.seating.take(sitting * self._seats + winner)
        kinds: list[tuple[Sequence[str | int], Indexes]]
        kinds = [(range(self._seats), winner), (self._names, player)]
        for owners, owner in kinds:
            cells = owner * np.int64(self._blocks) + block
            wins = np.bincount(cells, minlength=len(owners) * self._blocks)
            for each, row in zip(owners, wins.reshape(len(owners), -1), strict=True):
                self.series[Series(name, each)] = row

    def _count_points(self) -> None:
        by_seat = [self._by_block(points) for points in self._games.points]
        self.series |= {Series("points", seat): row for seat, row in enumerate(by_seat)}
        if len(self._names) == 1:
            self.series[Series("points", self._names[0])] = np.sum(by_seat, axis=0)
        else:
            self._credit_players("points", [self.by_sitting(row) for row in self._games.points])

    def _count_seated(self, name: str, by_sitting: Whole) -> None:
        self._credit_players(name, [by_sitting] * self._seats)

    def _credit_players(self, name: str, by_seat: list[Whole]) -> None:
        """Gives each seat's value in each sitting to whoever sat there."""
        totals = np.zeros((len(self._names), self._blocks), np.int64)
        for player, values in zip(self._schedule.seating.T, by_seat, strict=True):
            np.add.at(totals.reshape(-1), player * np.int64(self._blocks) + self._block, values)
        self.series |= {Series(name, n): row for n, row in zip(self._names, totals, strict=True)}
