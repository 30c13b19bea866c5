"""The rows of a tournament's own tables: ratings, head-to-head records and cycles."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, pairwise, permutations
from typing import Any

import numpy as np

from uno_sim.experiment.variants import labelled
from uno_sim.results.aggregate.estimates import Estimates
from uno_sim.results.aggregate.matchups import MatchupStats, read_matchups
from uno_sim.results.aggregate.ratios import Figure
from uno_sim.results.stats.duels import cycles, share
from uno_sim.results.stats.intervals import ALPHA, holm

Row = dict[str, Any]
Duels = dict[tuple[int, int], Row]

_RATING = ["player", "rating", "low", "high", "win_rate", "games", "rank", "p_next"]
TOURNAMENT_COLUMNS = {
    "ratings": [*_RATING, "clear_of_next"],
    "head_to_head": ["player", "opponent", "games", "share", "low", "high", "p_holm"],
    "cycles": ["cycle", "player", "beats", "share"],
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
