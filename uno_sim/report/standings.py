"""A tournament's findings: who leads, who cannot be told apart, and what ratings hide."""

from itertools import groupby, permutations

from uno_sim.report.study import Row, Study, Variant, estimate
from uno_sim.report.words import counted, listing, number, percent, plus_minus, shorten

MOST_SENTENCES = 4
MOST_NAMES = 5


def tournament_findings(study: Study) -> list[str]:
    first = study.variants[0]
    found = [_leader(study, first)] if len(study.settings) == 1 else [_leaders(study)]
    if len(study.settings) == 1:
        found += _ties(study, first)
    if len(study.changes) <= MOST_SENTENCES:
        found += [_reordering(study, variants) for variants in study.changes]
    else:
        found.append(_reordering(study, [each for each in study.variants if each.changed]))
    return found + _cycles(study)


def disqualifications(study: Study) -> list[tuple[str, str]]:
    """Each entrant left out, and why."""
    rows = study.tables.disqualified.to_dict("records")
    return [(row["player"], row["reason"]) for row in rows]


def tiers(study: Study, variant: Variant) -> list[list[Row]]:
    """The ranking, cut wherever an entrant is clear of the next."""
    found: list[list[Row]] = [[]]
    for row in study.rows("ratings", variant):
        found[-1].append(row)
        if row["clear_of_next"]:
            found.append([])
    return found


def _name(row: Row) -> str:
    return shorten(row["player"])


def _leader(study: Study, variant: Variant) -> str:
    first, second, *_ = study.rows("ratings", variant)
    rating = number(first["rating"], 0, signed=True)
    rating += plus_minus(estimate(first, "rating").margin, 0)
    record = (
        f"rated {rating} and winning {percent(first['win_rate'])} of its "
        f"{'matches' if study.matches else 'games'} where a fair share is "
        f"{percent(1 / study.seats(variant))}"
    )
    opening = f"With {study.named(variant.vary)}, the" if study.changes else "The"
    if first["clear_of_next"]:
        return f"{opening} strongest is {_name(first)}, {record}; {_name(second)} comes next."
    return f"{opening} first place is not settled: {_name(first)} is ahead so far, {record}."


def _leaders(study: Study) -> str:
    places: dict[str, list[str]] = {}
    for variant in study.baselines:
        first = study.rows("ratings", variant)[0]
        name = _name(first) if first["clear_of_next"] else "not settled"
        places.setdefault(name, []).append(study.setting_name(variant))
    opening = f"With {study.named(study.variants[0].vary)}, the" if study.changes else "The"
    if len(places) == 1:
        return f"{opening} strongest is {next(iter(places))} in every setting."
    parts = (f"{name} at {listing(settings, MOST_NAMES)}" for name, settings in places.items())
    return f"{opening} strongest is {'; '.join(parts)}."


def _ties(study: Study, variant: Variant) -> list[str]:
    tied = [tier for tier in tiers(study, variant) if len(tier) > 1]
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


def _reordering(study: Study, variants: list[Variant]) -> str:
    """How the ranking differs from the baseline's. A reversal counts if both orders are clear."""
    one_change = len(variants) <= len(study.settings)
    opening = f"With {study.change_name(variants[0])}" if one_change else "Over the other variants"
    reversals = [
        f"{shorten(winner)} overtakes {shorten(loser)}"
        + (f" ({study.variant_name(variant)})" if len(variants) > 1 else "")
        for variant in variants
        for winner, loser in _reversals(study, variant)
    ]
    if reversals:
        return f"{opening}, {listing(reversals, MOST_NAMES)}."
    rows = (row for variant in variants for row in study.rows("ratings", variant))
    if moved := len({row["player"] for row in rows if abs(row["rank_change"]) > 0}):
        return f"{opening}, {counted(moved, 'entrant')} change places, but no reversal is clear."
    return f"{opening}, the ranking stays the same."


def _reversals(study: Study, variant: Variant) -> list[tuple[str, str]]:
    baseline = next(each for each in study.baselines if each.across == variant.across)
    before, after = (
        {row["player"]: place for place, tier in enumerate(tiers(study, each)) for row in tier}
        for each in (baseline, variant)
    )
    pairs = permutations([name for name in after if name in before], 2)
    return [(a, b) for a, b in pairs if after[a] < after[b] and before[a] > before[b]]


def _cycles(study: Study) -> list[str]:
    rings = [
        listing(f"{_name(step)} beats {shorten(step['beats'])}" for step in steps)
        + (f" ({study.variant_name(variant)})" if len(study.variants) > 1 else "")
        for variant in study.variants
        for _, steps in groupby(study.rows("cycles", variant), lambda step: step["cycle"])
    ]
    if not rings:
        return []
    others = f" All {len(rings)} cycles are in cycles.csv." if len(rings) > 1 else ""
    return [f"The ratings hide a cycle: {rings[0]}.{others}"]
