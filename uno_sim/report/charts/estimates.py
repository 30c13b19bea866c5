"""The charts of estimates: effects, means, win rates, skill and ratings.

A title is a finding where there is one, and a subtitle says what is drawn.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from matplotlib.axes import Axes

from uno_sim.report import judging
from uno_sim.report.charts.canvas import Chart
from uno_sim.report.charts.dots import Dot
from uno_sim.report.charts.forms import MOST_IN_A_ROW, RunDots
from uno_sim.report.findings import Finding
from uno_sim.report.formatting import counted
from uno_sim.report.model import Estimate, Measure, ReportData, estimate
from uno_sim.report.sentences import name_of, title
from uno_sim.report.variants import Variant, grouped

MOST_VARIANTS_IN_ROWS = 24
MOST_LINES_A_PANEL = 4
_ABOVE_FAIR = "win rate above a fair share\n(percentage points)"


def _plot(
    data: ReportData, dots: Sequence[Dot], found: Finding | None, what: str, quantity: str
) -> RunDots:
    headings = (title(data, found), what) if found else (what, "")
    return RunDots(dots, *headings, quantity, colours=data.colours, data=data)


def effects(data: ReportData, variants: Sequence[Variant], measure: Measure) -> Chart:
    found = data.effects(measure, variants)
    relative = measure.unit != "place" and not any(math.isnan(each.size.value) for each in found)
    dots = [Dot(e.variant, e.size if relative else e.change, clear=not e.doubtful) for e in found]
    own_unit = "places" if measure.unit == "place" else measure.noun
    unit = "percentage points" if measure.rate else "%" if relative else own_unit
    name = measure.noun if measure.player else measure.name
    what = f"{'Main effect' if data.averaged else 'Effect'} on {name}"
    quantity = f"change in {measure.name}\n({unit})"
    plot = _plot(data, dots, judging.main_change(data, measure, variants), what, quantity)
    if data.averaged:  # a factor's effect is no point on another's curve
        if len(grouped(variants, data.across)) <= MOST_IN_A_ROW:
            return plot.rows(
                lambda dot: data.setting_name(dot.variant),
                lambda dot: data.change_name(dot.variant),
            )
        return plot.curves(data.across) or plot.named_rows()
    if any(len(data.values(factor)) > 2 for factor in data.vary):
        # A sweep's curve passes through its baseline.
        zeros = [Dot(each, Estimate(0)) for each in variants if not each.changed]
        if curves := replace(plot, dots=[*zeros, *dots]).curves(data.vary):
            return curves
    return plot.chart()


def means(data: ReportData, variants: Sequence[Variant], measure: Measure) -> Chart:
    levels = ((each, data.level(each, measure)) for each in variants)
    dots = [Dot(each, level.times(measure.scale)) for each, level in levels if level]
    found = judging.extremes(data, measure, variants)
    usual = judging.level(data, measure, data.usual(variants)[0])
    plot = _plot(data, dots, found or usual, f"Mean {measure.name}", measure.heading)
    return replace(plot, reference=None).chart()


def players(data: ReportData, variants: Sequence[Variant]) -> Chart:
    def dots(variant: Variant) -> list[Dot]:
        rows = (row for row in data.rows("skill", variant) if row["unit"] == data.unit)
        return [Dot(variant, estimate(r, "edge").times(100), name_of(r["player"])) for r in rows]

    what = "Each player's wins, against a fair share"
    if data.players and any(len(data.values(factor)) > 2 for factor in data.vary):
        # Over a sweep, one player's curves say more than everybody's baseline.
        found = judging.main_change(data.pooled, data.players[0], variants)
        every = [dot for each in variants for dot in dots(each)]
        name = name_of(data.players[0].player)
        own = [dot for dot in every if dot.whose == name]
        plots = [
            _plot(data.pooled, own, found, f"How often {name} wins a {data.unit}", _ABOVE_FAIR)
        ]
        if len(data.players) > 2:
            plots.insert(0, _plot(data.pooled, every, found, what, _ABOVE_FAIR))
        for plot in plots:
            if curves := replace(plot, data=data).curves(data.vary):
                return curves
    leader = None if data.nobody_won else judging.leader(data, data.usual(variants)[0])
    return _thinned(data, variants, dots, leader, what)


def skill(data: ReportData, variants: Sequence[Variant]) -> Chart:
    def dots(variant: Variant) -> list[Dot]:
        best = {unit: data.best_player(variant, unit) for unit in ("game", data.unit)}
        return [Dot(variant, estimate(best[u], "edge").times(100), f"in a {u}") for u in best]

    return _thinned(data, variants, dots, None, "How far the best player beats luck")


def ratings(data: ReportData, variants: Sequence[Variant]) -> Chart:
    """Entrants run down the page, best first, in up to five variants."""
    shown = variants[:MOST_IN_A_ROW]
    dots = [
        Dot(variant, estimate(row, "rating"), name_of(row["player"]))
        for variant in shown
        for row in data.rows("ratings", variant)
    ]
    found = None if data.nobody_won else judging.strongest(data, data.usual(shown)[:1])
    plot = _plot(data, dots, found, f"Ratings{_part(shown, variants)}", "rating (Elo scale)")
    return plot.rows(lambda dot: data.variant_name(dot.variant), lambda dot: dot.whose)


def seats(data: ReportData, variants: Sequence[Variant]) -> Chart:
    """A panel for each size of table, with all its variants if they are few. Else its baselines."""
    sizes = sorted({data.seats(each) for each in variants})
    panels = [[each for each in variants if data.seats(each) == size] for size in sizes]
    if max(map(len, panels)) > MOST_LINES_A_PANEL:
        panels = [[each for each in own if not each.changed] or own for own in panels]
    shown = [each for own in panels for each in own[:MOST_LINES_A_PANEL]]
    dots = [
        Dot(each, estimate(row, "win_rate").plus(-data.fair_share(each)).times(100), str(at))
        for each in shown
        for at, row in enumerate(data.rows("seats", each))
    ]
    what = f"Each seat's wins, against a fair share{_part(shown, variants)}"
    if data.keep_their_seats:
        what = f"{what}. The players keep their seats, so an edge may be the player's"
    plot = _plot(data, dots, judging.seat_edge(data, data.usual(shown)[0]), what, _ABOVE_FAIR)
    factors = [key for key in shown[0].labels if any(grouped(own, [key])[1:] for own in panels)]

    def ticks(ax: Axes, places: list[float]) -> None:
        named = places[:-1] if len(sizes) == 1 else places[:1]
        ax.set_xticks([*named, places[-1]], [*map(str, named), "dealer"])
        ax.set_xlim(-0.15 * places[-1], 1.18 * places[-1])

    return plot.lines(
        "seat in the first game" if data.matches else "seat, in the order of play",
        lambda dot: int(dot.whose),
        plot.namer(factors),
        lambda dot: counted(data.seats(dot.variant), "seat"),
        ticks=ticks,
    )


def unfinished(data: ReportData, variants: Sequence[Variant]) -> Chart:
    dots = [Dot(v, Estimate(100 * v.summary["unfinished"] / v.summary["games"])) for v in variants]
    return _plot(data, dots, None, "Games that hit the turn limit", "unfinished games (%)").chart()


def _thinned(
    data: ReportData,
    variants: Sequence[Variant],
    dots_of: Callable[[Variant], list[Dot]],
    found: Finding | None,
    what: str,
) -> Chart:
    """Every variant, or only the baselines where there would be too many to read."""
    baselines = [each for each in variants if not each.changed]
    shown = baselines if len(variants) > MOST_VARIANTS_IN_ROWS and baselines else variants
    dots = [dot for each in shown for dot in dots_of(each)]
    return _plot(data, dots, found, what + _part(shown, variants), _ABOVE_FAIR).chart()


def _part(shown: Sequence[Variant], variants: Sequence[Variant]) -> str:
    if len(shown) == len(variants):
        return ""
    if set(shown) == {each for each in variants if not each.changed}:
        return ", at the baseline"
    return f", in {len(shown)} of the {len(variants)} variants"
