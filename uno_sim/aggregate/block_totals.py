"""One variant's games, summed by block."""

from functools import cached_property, reduce

import numpy as np
from numpy.typing import NDArray

from uno_sim.aggregate.measures import Series
from uno_sim.experiment.model import Experiment, Setting, Variant
from uno_sim.experiment.seating import block_size
from uno_sim.simulator.schedule import Games, Schedule
from uno_sim.stats.exact import Whole

Indexes = NDArray[np.integer | np.bool_]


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
        self._tournament = experiment.tournament
        self._first_games = np.flatnonzero(games.number == 0) if experiment.matches else None

        self.series = {Series(name): self._by_block(each) for name, each in games.figures.items()}
        self._count_wins("wins", games.episode_winner)
        self._count_points()
        if experiment.tournament:
            self._count_seated("episodes", np.ones(len(schedule.block), np.int64))
        if experiment.matches:
            self._count_games()

    def by_episode(self, values: Indexes) -> Whole:
        if self._first_games is None:
            return values.astype(np.int64)
        return np.add.reduceat(values, self._first_games, dtype=np.int64)

    def _by_block(self, values: Indexes) -> Whole:
        if self._first_games is not None:
            return np.add.reduceat(values, self._first_games[:: self._size], dtype=np.int64)
        return self._by_rotation(values)

    def _by_rotation(self, values: Indexes) -> Whole:
        """From a value for each episode. NumPy sums short rows slowly, and strided columns fast."""
        totals = values[:: self._size].astype(np.int64)
        for rotation in range(1, self._size):
            totals += values[rotation :: self._size]
        return totals

    def _count_games(self) -> None:
        each = np.ones_like(self._games.number)
        self.series[Series("games")] = self._by_block(each)
        self._count_wins("game_wins", self._games.winner, self._games.episode)
        if self._tournament:
            self._count_seated("games", self.by_episode(each))

    def _count_wins(self, name: str, winner: Indexes, episode: Indexes | None = None) -> None:
        """The winners are of episodes, unless each has its `episode`."""
        add_up = self._by_rotation if episode is None else self._by_block
        won = [winner == seat for seat in range(self._seats)]
        self._count_by_seat(name, list(map(add_up, won)))
        if len(self._names) > 1:
            self._credit_players(name, won if episode is None else list(map(self.by_episode, won)))

    def _count_points(self) -> None:
        self._count_by_seat("points", list(map(self._by_block, self._games.points)))
        if len(self._names) > 1:
            self._credit_players("points", list(map(self.by_episode, self._games.points)))

    def _count_by_seat(self, name: str, by_seat: list[Whole]) -> None:
        """A lone player has them all."""
        self.series |= {Series(name, seat): row for seat, row in enumerate(by_seat)}
        if len(self._names) == 1:
            self.series[Series(name, self._names[0])] = reduce(np.add, by_seat)

    def _count_seated(self, name: str, by_episode: Whole) -> None:
        self._credit_players(name, [by_episode] * self._seats)

    def _credit_players(self, name: str, by_seat: list[Whole]) -> None:
        """Gives each seat's value in each episode to whoever sat there."""
        totals = np.zeros((len(self._names), self._blocks), np.int64)
        for cells, values in zip(self._cells, by_seat, strict=True):
            np.add.at(totals.reshape(-1), cells, values.astype(np.int64, copy=False))
        self.series |= {Series(name, n): row for n, row in zip(self._names, totals, strict=True)}

    @cached_property
    def _cells(self) -> list[Whole]:
        """For each seat and episode, where its player and block lie in a flat table of them."""
        block = np.arange(self._blocks).repeat(self._size)
        return [player * np.int64(self._blocks) + block for player in self._schedule.seating.T]
