"""Games boiled down to exact sums, from which every table is built.

The sums of some blocks of one setting are a nest of dicts, lists and ints that JSON can hold. They
do not grow with the games, and they add up to the same in any order and however the run was cut:

    blocks          how many they cover
    variants        for each, `totals` by series, `squares` by figure, the `lengths` of its games,
                    the counts of unfinished ones, in a tournament `matchups`, and under
                    `house_rules` each rule's `acts` in so many `games`
    products        for each pair "i,j" of variants that are compared, the sums over blocks of one
                    series times another, by `product_name`
    levels          in a grid of several factors, what its main effects need: see `factorial`

Everything goes by name, so a new figure moves nothing that is stored.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Any, Generic, NamedTuple

import numpy as np
from numpy.typing import NDArray

from uno_sim.engine.enums import NOBODY
from uno_sim.errors import StrategyError
from uno_sim.experiment.figures import counters_of, figures_of
from uno_sim.experiment.model import Plan, SettingPlan, VariantPlan
from uno_sim.experiment.seating import block_size
from uno_sim.experiment.variants import Planned
from uno_sim.players.simulator.recorders.choices import Choices
from uno_sim.players.simulator.schedule import Games, Schedule, Timings
from uno_sim.results.aggregate.factorial import compared_pairs, sum_levels
from uno_sim.results.aggregate.matchups import sum_matchups
from uno_sim.results.aggregate.ratios import (
    EPISODES,
    FINISHED_GAMES,
    GAMES,
    Ratios,
    product_name,
    ratios_of,
    series_name,
    stored_products,
    stored_series,
    ticks,
)
from uno_sim.results.stats import exact
from uno_sim.results.stats.exact import Whole

Sums = dict[str, Any]
Counts = NDArray[np.integer | np.bool_]


def sum_games(plan: Plan, setting: SettingPlan, played: Iterable[tuple[Schedule, Games]]) -> Sums:
    """The sums of the same whole blocks, played in each of the setting's variants in turn."""
    ratios = ratios_of(plan, setting)
    variants, series = [], []
    for variant, own, (schedule, games) in zip(setting.variants, ratios, played, strict=True):
        totals = BlockTotals(plan, setting, variant, schedule, games)
        series.append({name: totals.series[name] for name in stored_series(own)})
        counts = _sum_single_games(plan, games, totals)
        counts["totals"] = {name: int(values.sum()) for name, values in series[-1].items()}
        if games.rule_acts:
            counts["house_rules"] = {"games": len(games.winner), "acts": games.rule_acts}
        if plan.tournament:
            counts["matchups"] = sum_matchups(len(variant.names), schedule, games, variant.partners)
        variants.append(counts)
    blocks = schedule.block[:: block_size(plan, setting)]
    sums = {"blocks": len(blocks), "variants": variants}
    sums["products"] = _products(setting, ratios, series)
    levels = sum_levels(setting, ratios, series, blocks)
    return sums | {"levels": levels} if levels else sums


def merge(a: Sums, b: Sums) -> Sums:
    """The sums of both's blocks. `{}` covers no blocks."""
    if not a or not b:
        return a or b
    merged: Sums = exact.add(a, b)
    if ("levels" in a) != ("levels" in b):  # they would cover only some of the blocks
        del merged["levels"]
    return merged


def _products(
    setting: SettingPlan, ratios: list[Ratios], series: list[dict[str, Whole]]
) -> dict[str, dict[str, int]]:
    peaks = [{name: exact.peak(values) for name, values in own.items()} for own in series]
    needed: dict[object, list[tuple[str, str, str]]] = {}
    found = {}
    for i, j in compared_pairs([variant.levels for variant in setting.variants]):
        kind = id(ratios[i]), id(ratios[j]), i == j  # most variants share their ratios
        if kind not in needed:
            pairs = stored_products(ratios[i], ratios[j], same_variant=i == j)
            needed[kind] = [(product_name(x, y), x, y) for x, y in pairs]
        found[f"{i},{j}"] = {
            name: exact.dot(series[i][x], series[j][y], peaks[i][x] * peaks[j][y])
            for name, x, y in needed[kind]
        }
    return found


def _sum_single_games(plan: Plan, games: Games, totals: "BlockTotals") -> dict[str, Any]:
    """What describes single games and matches, and not blocks."""
    squares = {}
    for metric in figures_of(plan):
        if metric.group != "outcome" and metric.per in ("game", "episode"):
            values = totals.per_game[metric.counter]
            singles = totals.by_episode(values) if metric.per == "episode" else values
            squares[metric.key] = exact.sum_of_squares(singles)
    return {
        "unfinished": int(np.count_nonzero(games.winner == NOBODY)),
        "unfinished_episodes": int(np.count_nonzero(games.episode_winner == NOBODY)),
        "squares": squares,
        "lengths": exact.histogram(games.figures["turns"]),
    }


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


class Chunk(NamedTuple):
    """Some blocks of one setting, to be played in each of its variants."""

    setting: int
    start: int
    stop: int

    @property
    def blocks(self) -> range:
        return range(self.start, self.stop)


def episodes_in(plan: Plan, chunk: Chunk) -> int:
    """The lone games or whole matches of a chunk, over all its variants."""
    setting = plan.settings[chunk.setting]
    return len(chunk.blocks) * block_size(plan, setting) * len(setting.variants)


@dataclass
class ChunkResult:
    """What a chunk came to, or the failure that stopped it."""

    chunk: Chunk
    sums: Sums = field(default_factory=dict)
    timings: Timings = field(default_factory=dict)
    games: list[Games] = field(default_factory=list)  # one for each variant
    parquet: bytes = b""  # the same, for a results folder
    choices: list[Choices | None] = field(default_factory=list)  # for each variant, if any has some
    failure: StrategyError | None = None


def add_timings(a: Timings, b: Timings) -> Timings:
    total = dict(a)
    for name, (decisions, seconds) in b.items():
        decisions_before, seconds_before = total.get(name, (0, 0.0))
        total[name] = (decisions_before + decisions, seconds_before + seconds)
    return total


@dataclass
class Totals(Generic[Planned]):
    """What the chunks so far come to."""

    experiment: Planned
    chunks: set[Chunk] = field(default_factory=set)
    sums: dict[int, Sums] = field(default_factory=dict)  # by setting
    timings: Timings = field(default_factory=dict)
    episodes: int = 0

    def add(self, played: ChunkResult) -> None:
        setting = played.chunk.setting
        self.chunks.add(played.chunk)
        self.sums[setting] = merge(self.sums.get(setting, {}), played.sums)
        self.timings = add_timings(self.timings, played.timings)
        self.episodes += episodes_in(self.experiment, played.chunk)

    def blocks(self) -> list[int]:
        """How many each setting has."""
        return [self.sums.get(i, {}).get("blocks", 0) for i in range(len(self.experiment.settings))]
