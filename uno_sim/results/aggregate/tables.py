"""The tables of a run or a tournament."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import combinations, pairwise, permutations
from typing import Any

import numpy as np
import pandas as pd

from uno_sim.experiment.figures import figures_of
from uno_sim.experiment.model import Plan
from uno_sim.experiment.seating import fair_share
from uno_sim.experiment.variants import labelled
from uno_sim.results.aggregate.effects import (
    effect_rows,
    effects_table,
    has_main_effects,
    main_effect_rows,
)
from uno_sim.results.aggregate.estimates import Estimates, minutes_scale
from uno_sim.results.aggregate.matchups import MatchupStats, read_matchups
from uno_sim.results.aggregate.precision import precision_rows
from uno_sim.results.aggregate.ratios import EPISODES, Figure, games_series
from uno_sim.results.aggregate.sums import Sums
from uno_sim.results.stats.exact import quantile
from uno_sim.results.stats.intervals import ALPHA, confidence_sequence, holm
from uno_sim.results.stats.ratings import cycles, share

Row = dict[str, Any]
Duels = dict[tuple[int, int], Row]

_RATING = ["player", "rating", "low", "high", "win_rate", "games", "rank", "p_next"]
TOURNAMENT_COLUMNS = {
    "ratings": [*_RATING, "clear_of_next"],
    "head_to_head": ["player", "opponent", "games", "share", "low", "high", "p_holm"],
    "cycles": ["cycle", "player", "beats", "share"],
}


def _table(name: str) -> Any:
    return cached_property(lambda self: self._makers.get(name, pd.DataFrame)())


class Tables:
    """A manifest and its tables, each made when it is first read. One that it lacks has no columns.

    docs/reference/results.md lists the columns. A table of variants starts with a column for each
    factor, and runs in the order of the variants, each setting's baseline first.
    """

    summary: pd.DataFrame = _table("summary")
    players: pd.DataFrame = _table("players")
    seats: pd.DataFrame = _table("seats")
    effects: pd.DataFrame = _table("effects")
    lengths: pd.DataFrame = _table("lengths")
    skill: pd.DataFrame = _table("skill")
    ratings: pd.DataFrame = _table("ratings")
    head_to_head: pd.DataFrame = _table("head_to_head")
    cycles: pd.DataFrame = _table("cycles")
    lead: pd.DataFrame = _table("lead")
    timings: pd.DataFrame = _table("timings")
    disqualified: pd.DataFrame = _table("disqualified")
    main_effects: pd.DataFrame = _table("main_effects")
    precision: pd.DataFrame = _table("precision")

    def __init__(
        self, manifest: dict[str, Any], makers: Mapping[str, Callable[[], Any]] | None = None
    ) -> None:
        self.manifest, self._makers = manifest, makers or {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | self.frames() | {"_makers": {}}

    @cached_property
    def plan(self) -> Plan:
        """What was played, as plain data."""
        return Plan.from_json(self.manifest)

    def frames(self) -> dict[str, pd.DataFrame]:
        """The tables that this run has, by name."""
        tables = {name: getattr(self, name) for name in TABLE_NAMES}
        return {name: table for name, table in tables.items() if len(table.columns)}


TABLE_NAMES = tuple(Tables.__annotations__)


# In `players` and `seats`, the columns of the figures that show no interval or have a bare one.
_OUTCOME_COLUMNS = {
    "win_rate": ("win_rate", "low", "high"),
    "game_win_rate": ("game_win_rate",),
    "points": ("points_mean",),
}


def build_tables(plan: Plan, sums: Sequence[Sums], manifest: dict[str, Any]) -> Tables:
    """The tables from each setting's sums. A setting whose sums are empty is left out."""
    scale = minutes_scale(plan, dict(enumerate(sums)))
    if plan.seconds and plan.seconds.scale_to_minutes and math.isfinite(scale):
        manifest = manifest | {"minutes_scale": scale}
    pairs = zip(plan.settings, sums, strict=True)
    settings = [Estimates(plan, setting, own, scale) for setting, own in pairs if own]
    if idle := _idle_house_rules(settings):
        manifest = manifest | {"idle_house_rules": idle}
    factors = list(plan.factors)

    def table(rows_of: Callable[[Estimates, int], Iterable[Row]]) -> pd.DataFrame:
        rows = [
            labelled(variant.labels, row)
            for each in settings
            for index, variant in enumerate(each.setting.variants)
            for row in rows_of(each, index)
        ]
        return pd.DataFrame(rows)

    def effects() -> pd.DataFrame:
        return effects_table((row for each in settings for row in effect_rows(each)), factors)

    def main_effects() -> pd.DataFrame:
        if not (settings and all(map(has_main_effects, settings))):
            return pd.DataFrame()
        pooled = (row for each in settings for row in main_effect_rows(each))
        return effects_table(pooled, plan.across, ("factor", "level"))

    makers = {
        "summary": lambda: table(_summary),
        "players": lambda: table(_players),
        "seats": lambda: table(_seats),
        "effects": effects,
        "lengths": lambda: _lengths(settings),
        "skill": lambda: table(_skill),
        "precision": lambda: _precision(settings),
        "main_effects": main_effects,
    }
    tables = Tables(manifest, makers)
    if plan.tournament:
        found = [tournament_rows(each) for each in settings]
        for name, columns in TOURNAMENT_COLUMNS.items():
            rows = [row for each in found for row in each[name]]
            setattr(tables, name, pd.DataFrame(rows, columns=None if rows else factors + columns))
        tables.lead = table(_lead)
        reasons = list(plan.disqualified.items())
        tables.disqualified = pd.DataFrame(reasons, columns=["player", "reason"])
    return tables


def _idle_house_rules(settings: list[Estimates]) -> dict[str, list[Row]]:
    """By rule, the labels of the variants in which it never acted; none if it acted nowhere.

    Version 0.1.0 did not count a rule's acts, so nothing is said of a variant with its games.
    """
    idle: dict[str, list[Row]] = {}
    active = set()
    for found in settings:
        for index, variant in enumerate(found.setting.variants):
            counted = found.counts[index].get("house_rules", {})
            is_whole = counted.get("games") == found.total(index, games_series(found.plan))
            for name, acts in counted.get("acts", {}).items():
                if is_whole and not acts:
                    idle.setdefault(name, []).append(dict(variant.labels))
                else:
                    active.add(name)
    return {name: labels if name in active else [] for name, labels in idle.items()}


def _summary(found: Estimates, variant: int) -> Iterator[Row]:
    counts = found.counts[variant]
    row: Row = {"games": found.total(variant, games_series(found.plan))}
    row["unfinished"] = counts["unfinished"]
    if found.plan.matches:
        row["matches"] = found.total(variant, EPISODES)
        row["unfinished_matches"] = counts["unfinished_episodes"]
    for figure in found.ratios[variant]:
        if figure == Figure(figure.name):
            values = *found.with_interval(variant, figure), found.spread(variant, figure)
            names = (f"{figure.name}_{part}" for part in ("mean", "low", "high", "sd"))
            row |= zip(names, values, strict=True)
    lengths = _length_counts(found, variant)
    yield row | {"turns_median": quantile(lengths, 0.5), "turns_p95": quantile(lengths, 0.95)}


def _players(found: Estimates, variant: int) -> Iterator[Row]:
    for player in found.setting.variants[variant].names:
        held = found.ratios[variant][Figure("win_rate", player)].divisor
        yield {"player": player, "seats_held": held} | _outcomes(found, variant, player)


def _seats(found: Estimates, variant: int) -> Iterator[Row]:
    for seat in range(found.setting.seats):
        yield {"seat": seat} | _outcomes(found, variant, None, seat)


def _outcomes(found: Estimates, variant: int, player: str | None, seat: int | None = None) -> Row:
    """A figure that only other variants have, such as a place, is NaN."""
    metrics = [metric for metric in figures_of(found.plan) if metric.group == "outcome"]
    row: Row = {}
    for metric in sorted(metrics, key=lambda metric: not metric.key.endswith("win_rate")):
        key, figure = metric.key, Figure(metric.key, player, seat)
        usual = key if metric.rate else f"{key}_mean", f"{key}_low", f"{key}_high"
        known = figure in found.ratios[variant]
        values = found.with_interval(variant, figure) if known else (math.nan,) * 3
        row |= zip(_OUTCOME_COLUMNS.get(key, usual), values, strict=False)
    return row


def _lengths(settings: list[Estimates]) -> pd.DataFrame:
    """It has a row for each length in each variant, so it is built a column at a time."""
    variants = [(each, at, v) for each in settings for at, v in enumerate(each.setting.variants)]
    if not variants:
        return pd.DataFrame()
    counts = [np.array(sorted(_length_counts(each, at).items())) for each, at, _ in variants]
    owner = np.arange(len(counts)).repeat(list(map(len, counts)))
    played = np.array([each.total(at, games_series(each.plan)) for each, at, _ in variants])
    turns, games = np.concatenate(counts).T
    labels = pd.DataFrame([v.labels for *_, v in variants]).take(owner).reset_index(drop=True)
    own = {"turns": turns, "games": games, "share": games / played[owner]}
    return pd.DataFrame(labelled({str(name): labels[name] for name in labels}, own))


def _length_counts(found: Estimates, variant: int) -> dict[int, int]:
    return {int(turns): games for turns, games in found.counts[variant]["lengths"].items()}


def _skill(found: Estimates, variant: int) -> Iterator[Row]:
    own, matches = found.setting.variants[variant], found.plan.matches
    fair = fair_share(found.setting, own)
    units = {"game": "game_win_rate", "match": "win_rate"} if matches else {"game": "win_rate"}
    for player in own.names:
        for unit, name in units.items():
            rate, low, high = found.with_interval(variant, Figure(name, player))
            row: Row = {"player": player, "unit": unit, "fair_share": fair, "win_rate": rate}
            yield row | {"edge": rate - fair, "low": low - fair, "high": high - fair}


def _precision(settings: list[Estimates]) -> pd.DataFrame:
    rows = [labelled(each.setting.labels, row) for each in settings for row in precision_rows(each)]
    return pd.DataFrame(rows).astype({"games_needed": "Int64"}) if rows else pd.DataFrame()


def _lead(found: Estimates, variant: int) -> Iterator[Row]:
    names = found.setting.variants[variant].names
    if len(names) == 2:
        lead = found.lead(variant)
        low, high = confidence_sequence(lead)
        yield {
            "player": names[0],
            "opponent": names[1],
            "lead": lead.value,
            "low": low,
            "high": high,
        }


def tournament_rows(found: Estimates) -> dict[str, list[Row]]:
    """One setting's rows of each table in `TOURNAMENT_COLUMNS`."""
    tables: dict[str, list[Row]] = {name: [] for name in TOURNAMENT_COLUMNS}
    baseline: dict[str, Row] = {}
    for index, variant in enumerate(found.setting.variants):
        names = list(variant.names)
        sums, seats = found.counts[index]["matchups"], found.setting.seats
        met = read_matchups(sums, len(names), seats, found.plan.seed, variant.partners)
        rates = [found.mean(index, Figure("win_rate", name)).value for name in names]
        ratings, duels = list(_ratings(met, names, rates)), _head_to_head(met, names)
        baseline = baseline or {row["player"]: row for row in ratings}
        if found.plan.vary:
            ratings = [row | _movement(row, baseline.get(row["player"])) for row in ratings]
        for rows, new in zip(
            tables.values(), (ratings, duels.values(), _cycles(duels)), strict=True
        ):
            rows += [labelled(variant.labels, row) for row in new]
    return tables


def _ratings(met: MatchupStats, names: list[str], win_rates: list[float]) -> Iterator[Row]:
    order = np.argsort(-met.ratings.values, kind="stable").tolist()
    gaps = [*holm([met.ratings.gap(a, b).p for a, b in pairwise(order)]).tolist(), math.nan]
    for rank, (a, p) in enumerate(zip(order, gaps, strict=True), start=1):
        rating, games = met.ratings.of(a), int(met.shared[a, a])
        values = (names[a], rating.value, *rating.interval, win_rates[a], games, rank, p, p < ALPHA)
        yield dict(zip(TOURNAMENT_COLUMNS["ratings"], values, strict=True))


def _movement(row: Row, before: Row | None) -> Row:
    before = before or {"rating": math.nan, "rank": math.nan}
    return {
        "rating_change": row["rating"] - before["rating"],
        "rank_change": before["rank"] - row["rank"],
    }


def _head_to_head(met: MatchupStats, names: list[str]) -> Duels:
    entrants = range(len(names))
    shares = {
        pair: share(met.duels, *pair) for pair in permutations(entrants, 2) if met.shared[pair]
    }
    pairs = [pair for pair in combinations(entrants, 2) if pair in shares]
    p_values = [shares[pair].rate_p(0.5, _decided(met, *pair)) for pair in pairs]
    adjusted = dict(zip(pairs, holm(p_values), strict=True))
    rows = {}
    for (a, b), own in shares.items():
        bounds, p = own.rate_interval(_decided(met, a, b)), adjusted[min(a, b), max(a, b)]
        values = (names[a], names[b], int(met.shared[a, b]), own.value, *bounds, float(p))
        rows[a, b] = dict(zip(TOURNAMENT_COLUMNS["head_to_head"], values, strict=True))
    return rows


def _decided(met: MatchupStats, a: int, b: int) -> int:
    return int(met.duels[0, a, b] + met.duels[0, b, a])


def _cycles(duels: Duels) -> Iterator[Row]:
    beats = defaultdict(list)
    for (a, b), row in duels.items():
        if row["share"] > 0.5 and row["p_holm"] < ALPHA:
            beats[a].append(b)
    for number, ring in enumerate(cycles(beats), start=1):
        for step in pairwise((*ring, ring[0])):
            values = (number, *(duels[step][key] for key in ("player", "opponent", "share")))
            yield dict(zip(TOURNAMENT_COLUMNS["cycles"], values, strict=True))
