"""One variant's games, summed by block."""

from functools import cached_property, reduce

import numpy as np
from numpy.typing import NDArray

from uno_sim.aggregate.ratios import EPISODES, FINISHED_GAMES, GAMES, series_name, ticks
from uno_sim.engine.enums import NOBODY
from uno_sim.experiment.figures import counters_of
from uno_sim.experiment.model import Plan, SettingPlan, VariantPlan
from uno_sim.experiment.seating import block_size
from uno_sim.simulator.schedule import Games, Schedule
from uno_sim.stats.exact import Whole

Counts = NDArray[np.integer | np.bool_]


class BlockTotals:
    """Every series that `ratios_of` names but `EPISODES`, for games that fill whole blocks.

    `series` has a total for each block, and `per_game` has the table's counts for each game.
    """

    def __init__(
        self,
        plan: Plan,
        setting: SettingPlan,
        variant: VariantPlan,
        schedule: Schedule,
        games: Games,
    ) -> None:
        self._schedule = schedule
        self._names = list(variant.names)
        self._seats, self._size = setting.seats, block_size(plan, setting)
        self._blocks = len(schedule.block) // self._size
        self._tournament = plan.tournament
        self._first_games = np.flatnonzero(games.number == 0) if plan.matches else None

        self.per_game = _per_game(plan, games)
        self.series = {name: self._by_block(each) for name, each in self.per_game.items()}
        self._count_outcome("wins", games.episode_won, of_episodes=True)
        self._count_outcome("points", games.points)
        self._count_seated(EPISODES, np.broadcast_to(1, len(schedule.block)))
        if plan.matches:
            self._count_outcome("game_wins", games.won)
            self._count_seated(GAMES, self.by_episode(self.per_game[GAMES]))
        if variant.play_on:
            self._count_places(games)

    def by_episode(self, values: Counts) -> Whole:
        """From a value for each game."""
        if self._first_games is None:
            return values.astype(np.int64)
        return np.add.reduceat(values, self._first_games, dtype=np.int64)

    def _by_block(self, values: Counts) -> Whole:
        """From a value for each game."""
        if self._first_games is not None:
            return np.add.reduceat(values, self._first_games[:: self._size], dtype=np.int64)
        return self._episodes_by_block(values)

    def _episodes_by_block(self, values: Counts) -> Whole:
        """NumPy sums short rows slowly, and strided columns fast."""
        totals = values[:: self._size].astype(np.int64)
        for rotation in range(1, self._size):
            totals += values[rotation :: self._size]
        return totals

    def _count_places(self, games: Games) -> None:
        finished, place = games.winner != NOBODY, games.place
        self.series[FINISHED_GAMES] = self._by_block(finished)
        self._count_seated(FINISHED_GAMES, self.by_episode(finished))
        self._count_outcome("place", place)
        self._count_outcome("last_places", place == self._seats)

    def _count_outcome(self, counter: str, values: Counts, of_episodes: bool = False) -> None:
        """The series of each seat and each player, from values by [seat, game or episode]."""
        by_seat = list(map(self._episodes_by_block if of_episodes else self._by_block, values))
        self.series |= {series_name(counter, seat): row for seat, row in enumerate(by_seat)}
        if len(self._names) == 1:
            self.series[series_name(counter, self._names[0])] = reduce(np.add, by_seat)
        else:
            self._credit_players(
                counter, list(values if of_episodes else map(self.by_episode, values))
            )

    def _count_seated(self, counter: str, by_episode: Whole) -> None:
        """A tournament's entrants miss some episodes, so each has its own denominators."""
        if self._tournament:
            self._credit_players(counter, [by_episode] * self._seats)

    def _credit_players(self, counter: str, by_seat: list[Counts]) -> None:
        """Gives each seat's value in each episode to whoever sat there."""
        totals = np.zeros((len(self._names), self._blocks), np.int64)
        for cells, values in zip(self._cells, by_seat, strict=True):
            np.add.at(totals.reshape(-1), cells, values.astype(np.int64, copy=False))
        for name, row in zip(self._names, totals, strict=True):
            self.series[series_name(counter, name)] = row

    @cached_property
    def _cells(self) -> list[Whole]:
        """For each seat and episode, where its player and block lie in a flat array of them."""
        block = np.arange(self._blocks).repeat(self._size)
        return [player * np.int64(self._blocks) + block for player in self._schedule.seating.T]


def _per_game(plan: Plan, games: Games) -> dict[str, Whole]:
    counts: dict[str, Whole] = {name: games.figures[name] for name in counters_of(plan)}
    if plan.matches or plan.seconds:
        counts[GAMES] = np.ones_like(games.number)
    if plan.seconds:
        each, _ = ticks(plan.seconds)
        counts["minutes"] = reduce(np.add, (counts[n].astype(np.int64) * each[n] for n in each))
    return counts
