"""The charts of estimates: effects, means, win rates, skill and ratings."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from uno_sim.report.charts.canvas import Chart
from uno_sim.report.charts.dots import Dot, Dots
from uno_sim.report.formatting import shorten
from uno_sim.report.measures import Measure
from uno_sim.report.model import Estimate, ReportData, Variant, estimate
from uno_sim.report.text.findings import best_player

MOST_VARIANTS_IN_ROWS = 24
_ABOVE_FAIR = "win rate above a fair share\n(percentage points)"


def effects(data: ReportData, variants: Sequence[Variant], measure: Measure) -> Chart:
    found = data.effects(measure, variants)
    relative = measure.rate or not any(math.isnan(each.size) for each in found)
    dots = [
        Dot(each.variant, _scaled(each.change, each.per_cent if relative else 1), clear=each.clear)
        for each in found
    ]
    unit = "percentage points" if measure.rate else "%" if relative else measure.noun
    causes = {data.change_name(each.variant) for each in found}
    cause = f" of {causes.pop()}" if len(causes) == 1 else ""
    title = f"Effect{cause} on {measure.noun if measure.player else measure.name}"
    plot = Dots(data, dots, title, f"change from the baseline\n({unit})")
    if any(len(data.values(factor)) > 2 for factor in data.vary):
        # A sweep's curve passes through its baseline.
        zeros = [Dot(each, Estimate(0)) for each in variants if not each.changed]
        if curves := replace(plot, dots=[*zeros, *dots]).curves(data.vary):
            return curves
    return plot.chart()


def means(data: ReportData, variants: Sequence[Variant], measure: Measure) -> Chart:
    levels = ((each, data.level(each, measure)) for each in variants)
    dots = [Dot(each, _scaled(level, measure.scale)) for each, level in levels if level]
    return Dots(data, dots, f"Mean {measure.name}", measure.heading, None).chart()


def players(data: ReportData, variants: Sequence[Variant]) -> Chart:
    def dots(variant: Variant) -> list[Dot]:
        rows = (row for row in data.rows("skill", variant) if row["unit"] == data.unit)
        return [Dot(variant, _points(row, "edge"), shorten(row["player"])) for row in rows]

    title = f"Who wins a {data.unit}"
    if data.players and any(len(data.values(factor)) > 2 for factor in data.vary):
        # Over a sweep, one player's curves say more than everybody's baseline.
        plot = Dots(data, [dot for each in variants for dot in dots(each)], title, _ABOVE_FAIR)
        name = shorten(data.players[0].player)
        own = [dot for dot in plot.dots if dot.whose == name]
        alone = replace(plot, dots=own, title=f"How often {name} wins a {data.unit}")
        mirrored = len(data.players) == 2
        if curves := (None if mirrored else plot.curves()) or alone.curves(data.vary):
            return curves
    return _thinned(data, variants, dots, title, _ABOVE_FAIR)


def skill(data: ReportData, variants: Sequence[Variant]) -> Chart:
    def dots(variant: Variant) -> list[Dot]:
        return [
            Dot(variant, _points(best_player(data, variant, unit), "edge"), f"in a {unit}")
            for unit in dict.fromkeys(["game", data.unit])
        ]

    return _thinned(data, variants, dots, "How far the best player beats luck", _ABOVE_FAIR)


def ratings(data: ReportData, variants: Sequence[Variant]) -> Chart:
    """Entrants run down the page, best first, in up to five variants."""
    shown = variants[:5]
    dots = [
        Dot(variant, estimate(row, "rating"), shorten(row["player"], 34))
        for variant in shown
        for row in data.rows("ratings", variant)
    ]
    title = "Ratings" + f" (the first 5 of {len(variants)} variants)" * (len(variants) > 5)
    plot = Dots(data, dots, title, "rating (Elo scale)")
    return plot.rows(lambda dot: data.variant_name(dot.variant), lambda dot: dot.whose)


def seats(data: ReportData, variants: Sequence[Variant]) -> Chart:
    """Every variant if they can be told apart; else the baselines, or the first of those."""
    baselines = [each for each in variants if not each.changed] or variants
    for shown in (variants if len(variants) <= 4 else baselines, baselines[:1]):
        dots = [
            Dot(each, _scaled(estimate(row, "win_rate"), 100, 1 / data.seats(each)), str(at))
            for each in shown
            for at, row in enumerate(data.rows("seats", each))
        ]
        title = f"Which seat wins a {data.unit}{_part(data, shown, variants)}"
        name = f"seat (the last deals{' first' * data.matches})"
        chart = Dots(data, dots, title, _ABOVE_FAIR).curves_over(name, lambda dot: int(dot.whose))
        if chart:
            return chart
    raise AssertionError("one variant is one curve")


def unfinished(data: ReportData, variants: Sequence[Variant]) -> Chart:
    dots = [
        Dot(each, Estimate(100 * each.summary["unfinished"] / each.summary["games"]))
        for each in variants
    ]
    return Dots(data, dots, "Games that hit the turn limit", "unfinished games (%)").chart()


def _thinned(
    data: ReportData,
    variants: Sequence[Variant],
    dots_of: Callable[[Variant], list[Dot]],
    title: str,
    quantity: str,
) -> Chart:
    """Every variant, or only the baselines where there would be too many to read."""
    plot = Dots(data, [dot for each in variants for dot in dots_of(each)], title, quantity)
    if curves := plot.curves():
        return curves
    baselines = [each for each in variants if not each.changed]
    if len(variants) > MOST_VARIANTS_IN_ROWS and baselines:
        dots = [dot for dot in plot.dots if dot.variant in baselines]
        plot = replace(plot, dots=dots, title=title + _part(data, baselines, variants))
    return plot.chart()


def _part(data: ReportData, shown: Sequence[Variant], variants: Sequence[Variant]) -> str:
    if len(shown) == len(variants):
        return ""
    return f" ({data.variant_name(shown[0])})" if len(shown) == 1 else ", at the baseline"


def _points(row: dict[str, float], column: str) -> Estimate:
    return _scaled(estimate(row, column), 100)


def _scaled(found: Estimate, scale: float, origin: float = 0) -> Estimate:
    return Estimate(*(scale * (each - origin) for each in (found.value, found.low, found.high)))
