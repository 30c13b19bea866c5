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

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import reduce
from itertools import islice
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
    series_names,
    stored_products,
    stored_series,
    ticks,
)
from uno_sim.results.stats import exact
from uno_sim.results.stats.exact import Whole

Sums = dict[str, Any]
Counts = NDArray[np.integer | np.bool_]

_VARIANTS_A_TURN = 64


def sum_games(plan: Plan, setting: SettingPlan, played: Iterable[tuple[Schedule, Games]]) -> Sums:
    """The sums of the same whole blocks, played in each of the setting's variants in turn."""
    ratios = ratios_of(plan, setting)
    distinct = {id(own): own for own in ratios}  # most variants share theirs
    stored = {key: stored_series(own) for key, own in distinct.items()}
    variants, series, wide = [], [], []
    for variant, own, (schedule, games) in zip(
        setting.variants, ratios, _read_ahead(played), strict=True
    ):
        totals = BlockTotals(plan, setting, variant, schedule, games)
        names = stored[id(own)]
        rows = np.array([totals.series[name] for name in names])
        series.append(dict(zip(names, rows, strict=True)))
        wide.append(dict(zip(names, exact.widened(rows), strict=True)))
        counts = _sum_single_games(plan, games, totals)
        counts["totals"] = dict(zip(names, rows.sum(axis=1).tolist(), strict=True))
        if games.rule_acts:
            counts["house_rules"] = {"games": len(games.winner), "acts": games.rule_acts}
        if plan.tournament:
            counts["matchups"] = sum_matchups(len(variant.names), schedule, games, variant.partners)
        variants.append(counts)
    blocks = schedule.block[:: block_size(plan, setting)]
    sums = {"blocks": len(blocks), "variants": variants}
    sums["products"] = _products(setting, ratios, wide)
    levels = sum_levels(setting, ratios, series, blocks)
    return sums | {"levels": levels} if levels else sums


def _read_ahead(played: Iterable[tuple[Schedule, Games]]) -> Iterator[tuple[Schedule, Games]]:
    """Playing and summing push each other out of the processor's caches, so each has long turns."""
    rest = iter(played)
    while some := list(islice(rest, _VARIANTS_A_TURN)):
        yield from some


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
    needed: dict[object, list[tuple[str, str, str]]] = {}
    found = {}
    for i, j in compared_pairs([variant.levels for variant in setting.variants]):
        if (kind := (id(ratios[i]), id(ratios[j]), i == j)) not in needed:
            pairs = stored_products(ratios[i], ratios[j], same_variant=i == j)
            needed[kind] = [(product_name(x, y), x, y) for x, y in pairs]
        a, b = series[i], series[j]
        found[f"{i},{j}"] = {name: int(a[x].dot(b[y])) for name, x, y in needed[kind]}
    return found


def _sum_single_games(plan: Plan, games: Games, totals: "BlockTotals") -> dict[str, Any]:
    """What describes single games and matches, and not blocks."""
    singles = {"game": exact.sums_of_squares(totals.per_game)}
    if plan.matches:
        singles["episode"] = exact.sums_of_squares(totals.per_episode)
    squares = {
        metric.key: singles[metric.per][totals.counters.index(metric.counter)]
        for metric in figures_of(plan)
        if metric.group != "outcome" and metric.per in singles
    }
    return {
        "unfinished": int(np.count_nonzero(games.winner == NOBODY)),
        "unfinished_episodes": int(np.count_nonzero(games.episode_winner == NOBODY)),
        "squares": squares,
        "lengths": exact.histogram(games.figures["turns"]),
    }


class BlockTotals:
    """Every series that `ratios_of` names but `EPISODES`, for games that fill whole blocks.

    `series` has a total for each block. `per_game` and `per_episode` have a row for each of the
    table's `counters`.
    """

    def __init__(
        self,
        plan: Plan,
        setting: SettingPlan,
        variant: VariantPlan,
        schedule: Schedule,
        games: Games,
    ) -> None:
        self._names, self._size = variant.names, block_size(plan, setting)
        self._first_games = np.flatnonzero(games.number == 0) if plan.matches else None
        self._tournament = plan.tournament
        # A player's position is its seat in the block's first rotation.
        players = schedule.seating[:: self._size].T.astype(np.int64, order="C")
        self._seats, self._blocks = players.shape
        self._cells = players * self._blocks + np.arange(self._blocks)  # [position, block]

        counts = _per_game(plan, games)
        self.counters, self.per_game = list(counts), np.array(list(counts.values()), np.int64)
        self.per_episode = self._by_episode(self.per_game)
        self.series = dict(zip(counts, self._by_block(self.per_episode), strict=True))
        self._count_outcome("wins", games.episode_won)
        self._count_outcome("points", self._by_episode(games.points))
        self._count_seated(EPISODES, self._size)
        if plan.matches:
            self._count_outcome("game_wins", self._by_episode(games.won))
            self._count_seated(GAMES, self.series[GAMES])
        if variant.play_on:
            self._count_places(games)

    def _by_episode(self, values: Any) -> Any:
        """From [row, game] to [row, episode]."""
        if self._first_games is None:
            return values
        return np.add.reduceat(values, self._first_games, axis=1, dtype=np.int64)

    def _by_block(self, values: Counts) -> Whole:
        """From [row, episode] to [row, block]. NumPy sums short rows slowly, and strides fast."""
        totals = values[:, :: self._size].astype(np.int64)
        for rotation in range(1, self._size):
            totals += values[:, rotation :: self._size]
        return totals

    def _count_places(self, games: Games) -> None:
        finished = self._by_episode(games.winner[None] != NOBODY)
        self.series[FINISHED_GAMES] = self._by_block(finished)[0]
        self._count_seated(FINISHED_GAMES, self.series[FINISHED_GAMES])
        self._count_outcome("place", self._by_episode(games.place))
        self._count_outcome("last_places", self._by_episode(games.place == self._seats))

    def _count_outcome(self, counter: str, values: Counts) -> None:
        """The series of each seat and each player, from values by [seat, episode]."""
        by_seat = values[:, :: self._size].astype(np.int64)
        by_position = by_seat.copy()
        for rotation in range(1, self._size):  # everyone has moved so many seats clockwise
            own = values[:, rotation :: self._size].astype(np.int64)
            by_seat += own
            by_position[:-rotation] += own[rotation:]
            by_position[-rotation:] += own[:rotation]
        self.series |= zip(series_names(counter, range(self._seats)), by_seat, strict=True)
        self._credit_players(counter, by_position)

    def _count_seated(self, counter: str, by_block: Whole | int) -> None:
        """A tournament's entrants miss some episodes, so each has its own denominators."""
        if self._tournament:
            self._credit_players(counter, np.broadcast_to(by_block, self._cells.shape))

    def _credit_players(self, counter: str, by_position: Whole) -> None:
        """Gives each position's total in each block to whoever had it."""
        totals = np.zeros((len(self._names), self._blocks), np.int64)
        np.add.at(totals.ravel(), self._cells.ravel(), by_position.ravel())
        self.series |= zip(series_names(counter, self._names), totals, strict=True)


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
