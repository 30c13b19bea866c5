"""The charts of a run's estimates: effects, means, win rates, skill and ratings.

A title is a finding where there is one, and a subtitle says what is drawn.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from matplotlib.axes import Axes

from uno_sim.report import judging
from uno_sim.report.charts.canvas import Chart, variant_look
from uno_sim.report.charts.dots import MOST_IN_A_ROW, Dot, Dots
from uno_sim.report.findings import Finding
from uno_sim.report.model import Interval, Measure, ReportData, estimate
from uno_sim.report.variants import VariantRow, grouped, is_sweep, spoken
from uno_sim.report.wording import Speaker, name_of

MOST_VARIANTS_IN_ROWS = 24
MOST_LINES_A_PANEL = 4
_ABOVE_FAIR = "win rate above a fair share\n(percentage points)"


class _Point(NamedTuple):
    variant: VariantRow
    estimate: Interval
    whose: str = ""  # a player or the like, where a variant has several
    clear: bool = True


def _plot(
    data: ReportData, points: Sequence[_Point], found: Finding | None, what: str, quantity: str
) -> Dots:
    """The groupings are `whose`, the change, the setting, and the numeric factor with most values.

    The values of a grid's factor are no curve, as each main effect stands alone.
    """
    variants = [each.variant for each in points]
    values = {key: {each.labels[key] for each in variants} for key in variants[0].labels}
    sweeps = [key for key in values if is_sweep(values[key])]
    varied = [key for key in sweeps if key in data.vary]
    sweeps = [key for key in sweeps if key not in varied] if data.averaged else varied or sweeps
    x = max(sweeps, key=lambda key: len(values[key]), default="")
    if data.averaged and len(grouped(variants, data.across)) <= MOST_IN_A_ROW:
        x = ""

    def named(variant: VariantRow, factors: Sequence[str]) -> str:
        kept = [key for key in factors if key != x and len(values[key]) > 1]
        return data.named({key: variant.labels[key] for key in kept})

    def dot(point: _Point) -> Dot:
        own = point.variant
        change = data.full_name(own) if data.changes else ""
        names = [point.whose, named(own, data.vary) if x in data.vary else change]
        names += [named(own, data.across), data.label(x, own.labels[x]) if x else ""]
        look = variant_look(own.number, data.colours)
        return Dot(point.estimate, names, own.labels.get(x, math.nan), point.clear, look)

    title, subtitle = (found.sentence(Speaker(data)), what) if found else (what, "")
    brief = data.brief_heading, {data.full_name(each): data.brief_name(each) for each in variants}
    return Dots(list(map(dot, points)), title, subtitle, quantity, spoken(x), brief=brief)


def effects(data: ReportData, variants: Sequence[VariantRow], measure: Measure) -> Chart:
    found = data.effects(measure, variants)
    relative = measure.unit != "place" and not any(math.isnan(each.size.value) for each in found)
    points = [
        _Point(e.variant, e.size if relative else e.change, "", not e.doubtful) for e in found
    ]
    if any(map(data.is_sweep, data.vary)) and not data.averaged:  # a curve starts at its baseline
        points += [_Point(each, Interval(0)) for each in variants if not each.changed]
    unit = "percentage points" if measure.rate else "%" if relative else "on average"
    name = measure.noun if measure.player else measure.name
    what = f"{'Main effect' if data.averaged else 'Effect'} on {name}"
    finding = judging.main_change(data, measure, variants)
    return _plot(data, points, finding, what, f"change in {measure.name}\n({unit})").chart()


def means(data: ReportData, variants: Sequence[VariantRow], measure: Measure) -> Chart:
    levels = ((each, data.level(each, measure)) for each in variants)
    points = [_Point(each, level.times(measure.scale)) for each, level in levels if level]
    usual = judging.level(data, measure, data.usual(variants)[0])
    found = judging.extremes(data, measure, variants) or usual
    plot = _plot(data, points, found, f"Mean {measure.name}", measure.heading)
    return replace(plot, reference=None).chart()


def players(data: ReportData, variants: Sequence[VariantRow]) -> Chart:
    """Over a sweep, one player's curves say more than everybody's baseline."""
    swept = data.players[0].player if data.players and any(map(data.is_sweep, data.vary)) else None
    shown, part = (variants, "") if swept else _thinned(variants)
    points = [
        _Point(each, estimate(row, "edge").times(100), name_of(row["player"]))
        for each in shown
        for row in data.rows("skill", each)
        if row["unit"] == data.unit and swept in (None, row["player"])
    ]
    what = f"The wins of {name_of(swept) if swept else 'each player'}, against a fair share{part}"
    found = judging.leader(data, data.usual(shown)[0])
    if swept:
        found = None if data.pooled.averaged else judging.main_change(data, data.players[0], shown)
    return _plot(data, points, found, what, _ABOVE_FAIR).chart()


def skill(data: ReportData, variants: Sequence[VariantRow]) -> Chart:
    def best(variant: VariantRow, unit: str) -> Interval:
        rows = (row for row in data.rows("skill", variant) if row["unit"] == unit)
        return estimate(max(rows, key=lambda row: row["edge"]), "edge").times(100)

    (shown, part), units = _thinned(variants), dict.fromkeys(["game", data.unit])
    points = [_Point(each, best(each, unit), f"in a {unit}") for each in shown for unit in units]
    return _plot(
        data, points, None, f"How far the best player beats luck{part}", _ABOVE_FAIR
    ).chart()


def ratings(data: ReportData, variants: Sequence[VariantRow]) -> Chart:
    """Entrants run down the page, best first, in up to five variants."""
    shown = variants[:MOST_IN_A_ROW]
    points = [
        _Point(variant, estimate(row, "rating"), name_of(row["player"]))
        for variant in shown
        for row in data.rows("ratings", variant)
    ]
    found = None if data.nobody_won else judging.standing(data, data.usual(shown)[0])
    plot = _plot(data, points, found, f"Ratings{_part(shown, variants)}", "rating (Elo scale)")
    return plot.rows([1, 2, 3], [0])


def seats(data: ReportData, variants: Sequence[VariantRow]) -> Chart:
    """A panel for each size of table, with all its variants if they are few. Else its baselines."""
    sizes = sorted({data.seats(each) for each in variants})
    panels = [[each for each in variants if data.seats(each) == size] for size in sizes]
    if max(map(len, panels)) > MOST_LINES_A_PANEL:
        panels = [[each for each in own if not each.changed] or own for own in panels]
    shown = [each for own in panels for each in own[:MOST_LINES_A_PANEL]]
    differing = {key for key in shown[0].labels for own in panels if grouped(own, [key])[1:]}

    def dot(variant: VariantRow, seat: int) -> Dot:
        rate = estimate(data.rows("seats", variant)[seat], "win_rate")
        setting = data.named({k: value for k, value in variant.across.items() if k in differing})
        change = data.full_name(variant) if differing & set(data.vary) else ""
        names = setting, change, f"{data.seats(variant)} seats"
        look = variant_look(variant.number, data.colours)
        return Dot(rate.plus(-data.fair_share(variant)).times(100), names, seat, look=look)

    def ticks(ax: Axes, places: list[float]) -> None:
        named = places[:-1] if len(sizes) == 1 else places[:1]
        ax.set_xticks([*named, places[-1]], [*map(str, named), "dealer"])
        ax.set_xlim(-0.15 * places[-1], 1.18 * places[-1])

    what = f"The wins of each seat, against a fair share{_part(shown, variants)}"
    found = judging.seat_edge(data, data.usual(shown)[0])
    title, subtitle = (found.sentence(Speaker(data)), what) if found else (what, "")
    if data.keep_their_seats:
        subtitle = "The players keep their seats, so an edge may be the player's"
    dots = [dot(each, seat) for each in shown for seat in range(data.seats(each))]
    axis = "seat in the first game" if data.matches else "seat, in the order of play"
    return Dots(dots, title, subtitle, _ABOVE_FAIR, axis).curves([0, 1], [2], ticks)


def unfinished(data: ReportData, variants: Sequence[VariantRow]) -> Chart:
    points = [
        _Point(v, Interval(100 * v.summary["unfinished"] / v.summary["games"])) for v in variants
    ]
    return _plot(data, points, None, "Games that hit max_turns", "unfinished games (%)").chart()


def _thinned(variants: Sequence[VariantRow]) -> tuple[Sequence[VariantRow], str]:
    """Every variant, or only the baselines where there would be too many to read."""
    baselines = [each for each in variants if not each.changed]
    shown = baselines if baselines and len(variants) > MOST_VARIANTS_IN_ROWS else variants
    return shown, _part(shown, variants)


def _part(shown: Sequence[VariantRow], variants: Sequence[VariantRow]) -> str:
    if len(shown) == len(variants):
        return ""
    baselines = sum(not each.changed for each in variants) == len(shown) and not shown[-1].changed
    return ", at the baseline" if baselines else f", in {len(shown)} of {len(variants)} variants"
