"""A tournament's findings: who leads, who cannot be told apart, and what ratings hide."""

import math
from itertools import groupby, pairwise, permutations

from uno_sim.report.formatting import counted, listing, number, percent, plus_minus, shorten
from uno_sim.report.model import Estimate, ReportData, estimate
from uno_sim.report.variants import Row, Variant
from uno_sim.report.verdicts import enough_games

MOST_SENTENCES = 4
MOST_NAMES = 5
NEGLIGIBLE_ELO = 3.5  # half a percentage point of a pair's wins


def tournament_findings(data: ReportData) -> list[str]:
    first = data.variants[0]
    found = [_leader(data, first)] if len(data.settings) == 1 else [_leaders(data)]
    if len(data.settings) == 1:
        found += _ties(data, first)
    if len(data.changes) <= MOST_SENTENCES:
        found += [_reordering(data, variants) for variants in data.changes]
    else:
        found.append(_reordering(data, [each for each in data.variants if each.changed]))
    return found + _cycles(data)


def games_to_separate(data: ReportData) -> list[str]:
    """About how many games would settle the highest place that is open, in any setting."""
    for variant in data.baselines:
        ratings = data.rows("ratings", variant)
        for first, second in pairwise(ratings):
            if not first["clear_of_next"]:
                gap = first["rating"] - second["rating"]
                margin = math.hypot(*(estimate(row, "rating").margin for row in (first, second)))
                apart = Estimate(gap, gap - margin, gap + margin)
                needed = enough_games(data, apart, NEGLIGIBLE_ELO, len(ratings) - 1)
                if needed is None or apart.high <= NEGLIGIBLE_ELO:
                    return []
                pair = f"{_name(first)} from {_name(second)}"
                return [f"About {needed:,} {data.units} would tell {pair}, or show them level."]
    return []


def disqualifications(data: ReportData) -> list[tuple[str, str]]:
    """Each entrant left out, and why."""
    rows = data.tables.disqualified.to_dict("records")
    return [(row["player"], row["reason"]) for row in rows]


def tiers(data: ReportData, variant: Variant) -> list[list[Row]]:
    """The ranking, cut wherever an entrant is clear of the next."""
    found: list[list[Row]] = [[]]
    for row in data.rows("ratings", variant):
        found[-1].append(row)
        if row["clear_of_next"]:
            found.append([])
    return found


def _name(row: Row) -> str:
    return shorten(row["player"])


def _leader(data: ReportData, variant: Variant) -> str:
    first, second, *_ = data.rows("ratings", variant)
    rating = number(first["rating"], 0, signed=True)
    rating += plus_minus(estimate(first, "rating").margin, 0)
    record = (
        f"rated {rating} and winning {percent(first['win_rate'])} of its "
        f"{'matches' if data.matches else 'games'} where a fair share is "
        f"{percent(data.fair_share(variant))}"
    )
    opening = f"With {data.named(variant.vary)}, the" if data.changes else "The"
    if first["clear_of_next"]:
        return f"{opening} strongest is {_name(first)}, {record}; {_name(second)} comes next."
    return f"{opening} first place is not settled: {_name(first)} is ahead so far, {record}."


def _leaders(data: ReportData) -> str:
    places: dict[str, list[str]] = {}
    for variant in data.baselines:
        first = data.rows("ratings", variant)[0]
        name = _name(first) if first["clear_of_next"] else "not settled"
        places.setdefault(name, []).append(data.setting_name(variant))
    opening = f"With {data.named(data.variants[0].vary)}, the" if data.changes else "The"
    if len(places) == 1:
        return f"{opening} strongest is {next(iter(places))} in every setting."
    parts = (f"{name} at {listing(settings, MOST_NAMES)}" for name, settings in places.items())
    return f"{opening} strongest is {'; '.join(parts)}."


def _ties(data: ReportData, variant: Variant) -> list[str]:
    tied = [tier for tier in tiers(data, variant) if len(tier) > 1]
    if not tied:
        return ["Every entrant is clearly stronger than the next in the ranking."]
    groups = [
        listing(map(_name, tier))
        if len(tier) <= 3
        else f"places {tier[0]['rank']} to {tier[-1]['rank']}"
        for tier in tied
    ]
    more = f"; and {len(groups) - MOST_NAMES} more" if len(groups) > MOST_NAMES else ""
    return [f"Neighbours that cannot be told apart: {'; '.join(groups[:MOST_NAMES])}{more}."]


def _reordering(data: ReportData, variants: list[Variant]) -> str:
    """How the ranking differs from the baseline's. A reversal counts if both orders are clear."""
    one_change = len(variants) <= len(data.settings)
    opening = f"With {data.change_name(variants[0])}" if one_change else "Over the other variants"
    reversals = [
        f"{shorten(winner)} overtakes {shorten(loser)}"
        + (f" ({data.variant_name(variant)})" if len(variants) > 1 else "")
        for variant in variants
        for winner, loser in _reversals(data, variant)
    ]
    if reversals:
        return f"{opening}, {listing(reversals, MOST_NAMES)}."
    rows = (row for variant in variants for row in data.rows("ratings", variant))
    if moved := len({row["player"] for row in rows if abs(row["rank_change"]) > 0}):
        return f"{opening}, {counted(moved, 'entrant')} change places, but no reversal is clear."
    return f"{opening}, the ranking stays the same."


def _reversals(data: ReportData, variant: Variant) -> list[tuple[str, str]]:
    baseline = next(each for each in data.baselines if each.across == variant.across)
    before, after = (
        {row["player"]: place for place, tier in enumerate(tiers(data, each)) for row in tier}
        for each in (baseline, variant)
    )
    pairs = permutations([name for name in after if name in before], 2)
    return [(a, b) for a, b in pairs if after[a] < after[b] and before[a] > before[b]]


def _cycles(data: ReportData) -> list[str]:
    rings = [
        listing(f"{_name(step)} beats {shorten(step['beats'])}" for step in steps)
        + (f" ({data.variant_name(variant)})" if len(data.variants) > 1 else "")
        for variant in data.variants
        for _, steps in groupby(data.rows("cycles", variant), lambda step: step["cycle"])
    ]
    if not rings:
        return []
    others = f" All {len(rings)} cycles are in cycles.csv." if len(rings) > 1 else ""
    return [f"The ratings hide a cycle: {rings[0]}.{others}"]
