"""The charts of estimates: effects, means, win rates, skill and ratings.

A title states what the chart shows to be so, and a subtitle what is drawn.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from matplotlib.axes import Axes

from uno_sim.report.charts.canvas import Chart
from uno_sim.report.charts.dots import Dot
from uno_sim.report.charts.forms import MOST_IN_A_ROW, RunDots
from uno_sim.report.formatting import capitalised, counted, number, rough, rounded_up
from uno_sim.report.model import Estimate, Measure, ReportData, estimate
from uno_sim.report.text import winners
from uno_sim.report.text.changes import headline, subject
from uno_sim.report.text.findings import mean_range
from uno_sim.report.text.winners import best_player, name_of
from uno_sim.report.variants import Variant

MOST_VARIANTS_IN_ROWS = 24
MOST_LINES_A_PANEL = 4
_ABOVE_FAIR = "win rate above a fair share\n(percentage points)"


def effects(data: ReportData, variants: Sequence[Variant], measure: Measure) -> Chart:
    found = data.effects(measure, variants)
    relative = measure.unit != "place" and not any(math.isnan(each.size) for each in found)
    dots = [
        Dot(
            each.variant,
            each.change.times(each.per_cent if relative else 1),
            clear=not each.doubtful,
        )
        for each in found
    ]
    own_unit = "places" if measure.unit == "place" else measure.noun
    unit = "percentage points" if measure.rate else "%" if relative else own_unit
    subtitle = f"Effect on {measure.noun if measure.player else measure.name}"
    subtitle += ", averaged over the other factors" * data.averaged
    title = headline(data, measure, variants)
    plot = RunDots(dots, title, subtitle, f"change from the baseline\n({unit})", data=data)
    if data.averaged:  # a factor's effect is no point on another's curve
        settings = len({data.setting_name(dot.variant) for dot in dots})
        if settings <= MOST_IN_A_ROW:
            return plot.rows(
                lambda dot: data.setting_name(dot.variant) * (settings > 1),
                lambda dot: data.change_name(dot.variant),
            )
        return plot.curves(data.across) or plot.rows(*plot.series_and_rows())
    if any(len(data.values(factor)) > 2 for factor in data.vary):
        # A sweep's curve passes through its baseline.
        zeros = [Dot(each, Estimate(0)) for each in variants if not each.changed]
        if curves := replace(plot, dots=[*zeros, *dots]).curves(data.vary):
            return curves
    return plot.chart()


def means(data: ReportData, variants: Sequence[Variant], measure: Measure) -> Chart:
    levels = ((each, data.level(each, measure)) for each in variants)
    dots = [Dot(each, level.times(measure.scale)) for each, level in levels if level]
    title = capitalised(f"{subject(measure)} {mean_range(data, measure, variants)}")
    return RunDots(dots, title, f"Mean {measure.name}", measure.heading, None, data=data).chart()


def players(data: ReportData, variants: Sequence[Variant]) -> Chart:
    def dots(variant: Variant) -> list[Dot]:
        rows = (row for row in data.rows("skill", variant) if row["unit"] == data.unit)
        return [Dot(variant, _points(row, "edge"), name_of(row["player"])) for row in rows]

    subtitle = "Each player's wins, against a fair share"
    if data.players and any(len(data.values(factor)) > 2 for factor in data.vary):
        # Over a sweep, one player's curves say more than everybody's baseline.
        every = [dot for each in variants for dot in dots(each)]
        title = headline(data.pooled, data.players[0], variants)
        plot = RunDots(every, title, subtitle, _ABOVE_FAIR, data=data)
        name = name_of(data.players[0].player)
        own = [dot for dot in plot.dots if dot.whose == name]
        alone = replace(plot, dots=own, subtitle=f"How often {name} wins a {data.unit}")
        mirrored = len(data.players) == 2
        if curves := (None if mirrored else plot.curves(data.vary)) or alone.curves(data.vary):
            return curves
    return _thinned(data, variants, dots, _who_wins, subtitle)


def _who_wins(data: ReportData, variants: Sequence[Variant]) -> str:
    if winners.nobody_won(data, variants):
        return "Nobody won"
    leaders = [winners.leader(winners.rates(data, [each], data.unit)) for each in variants]
    known = list(dict.fromkeys(filter(None, leaders)))
    if not known:
        return "No player clearly wins most"
    if len(known) > 1:
        return f"Who wins most depends on the {'rules' if data.changes else 'setting'}"
    clear = sum(map(bool, leaders))
    part = f" in {clear} of the {len(leaders)} cases; in the rest it is too close to call"
    part *= clear < len(leaders)
    return f"{known[0]} wins the most {data.units}{part}"


def skill(data: ReportData, variants: Sequence[Variant]) -> Chart:
    units = list(dict.fromkeys(["game", data.unit]))

    def dots(variant: Variant) -> list[Dot]:
        return [
            Dot(variant, _points(best_player(data, variant, unit), "edge"), f"in a {unit}")
            for unit in units
        ]

    def title(data: ReportData, shown: Sequence[Variant]) -> str:
        game, *match = (
            rough(100 * max(best_player(data, v, unit)["edge"] for v in shown)) for unit in units
        )
        edge = f"{'up to ' * (len(shown) > 1)}{game} percentage points in a game"
        return f"The best player's edge is {edge}" + "".join(f", and {m} in a match" for m in match)

    return _thinned(data, variants, dots, title, "How far the best player beats luck")


def ratings(data: ReportData, variants: Sequence[Variant]) -> Chart:
    """Entrants run down the page, best first, in up to five variants."""
    shown = variants[:MOST_IN_A_ROW]
    tables = [data.rows("ratings", variant) for variant in shown]
    dots = [
        Dot(variant, estimate(row, "rating"), name_of(row["player"]))
        for variant, rows in zip(shown, tables, strict=True)
        for row in rows
    ]
    leaders = {name_of(rows[0]["player"]) if rows[0]["clear_of_next"] else "" for rows in tables}
    if "" in leaders:
        title = "The first place is not settled" + " in every variant" * (len(leaders) > 1)
    else:
        title = (
            "The strongest depends on the variant"
            if len(leaders) > 1
            else f"{min(leaders)} is the strongest"
        )
    part = f" (the first {len(shown)} of {len(variants)} variants)" * (len(variants) > len(shown))
    plot = RunDots(dots, title, f"Ratings{part}", "rating (Elo scale)", data=data)
    return plot.rows(lambda dot: data.variant_name(dot.variant), lambda dot: dot.whose)


def seats(data: ReportData, variants: Sequence[Variant]) -> Chart:
    """A panel for each size of table, with all its variants if they are few. Else its baselines."""
    sizes = sorted({data.seats(each) for each in variants})
    panels = [[each for each in variants if data.seats(each) == size] for size in sizes]
    if max(map(len, panels)) > MOST_LINES_A_PANEL:
        panels = [[each for each in own if not each.changed] or own for own in panels]
        panels = [own[:MOST_LINES_A_PANEL] for own in panels]
    shown = [each for own in panels for each in own]
    dots = [
        Dot(each, estimate(row, "win_rate").plus(-data.fair_share(each)).times(100), str(at))
        for each in shown
        for at, row in enumerate(data.rows("seats", each))
    ]
    usual = [each for each in shown if not each.changed] or shown
    reach = max(abs(dot.estimate.value) + dot.estimate.margin for dot in dots)
    within = (
        f"Every seat is within {rounded_up(reach)} percentage points of a fair share"
        if reach >= 0
        else ""
    )
    title = winners.seat_finding(data, usual) or within or "Too few games to compare the seats"
    if winners.nobody_won(data, shown):
        title = "Nobody won"
    elif winners.keep_their_seats(data):
        title = "The players keep their seats, so an edge may be the player's"
    subtitle = f"Each seat's wins, against a fair share{_part(data, shown, variants)}"
    plot = RunDots(dots, title, subtitle, _ABOVE_FAIR, data=data)

    def series(dot: Dot) -> str:
        own = panels[sizes.index(data.seats(dot.variant))]
        across = {k: v for k, v in dot.variant.across.items() if any(o.across[k] != v for o in own)}
        change = data.brief_name(dot.variant) * any(each.vary != own[0].vary for each in own)
        return ": ".join(filter(None, [data.named(across), change]))

    def ticks(ax: Axes, places: list[float]) -> None:
        named = places[:-1] if len(sizes) == 1 else places[:1]
        ax.set_xticks([*named, places[-1]], [*map(str, named), "dealer"])
        ax.set_xlim(-0.15 * places[-1], 1.18 * places[-1])

    name = f"seat, in the order of play{' in the first game' * data.matches}"
    return plot.lines(
        name,
        lambda dot: int(dot.whose),
        series,
        lambda dot: counted(data.seats(dot.variant), "seat"),
        ticks=ticks,
    )


def unfinished(data: ReportData, variants: Sequence[Variant]) -> Chart:
    shares = [100 * each.summary["unfinished"] / each.summary["games"] for each in variants]
    dots = [Dot(each, Estimate(share)) for each, share in zip(variants, shares, strict=True)]
    most = number(max(shares), 0) if max(shares) >= 10 else f"{max(shares):.2g}"
    title = f"{'Up to ' * (len(dots) > 1)}{most}% of games hit the turn limit"
    title = title if max(shares) else "Every game was finished"
    return RunDots(dots, title, "Unfinished games", "unfinished games (%)", data=data).chart()


def _thinned(
    data: ReportData,
    variants: Sequence[Variant],
    dots_of: Callable[[Variant], list[Dot]],
    title_of: Callable[[ReportData, Sequence[Variant]], str],
    subtitle: str,
) -> Chart:
    """Every variant, or only the baselines where there would be too many to read."""

    def plot(shown: Sequence[Variant]) -> RunDots:
        dots = [dot for each in shown for dot in dots_of(each)]
        part = _part(data, shown, variants)
        return RunDots(dots, title_of(data, shown), subtitle + part, _ABOVE_FAIR, data=data)

    baselines = [each for each in variants if not each.changed]
    return plot(
        baselines if len(variants) > MOST_VARIANTS_IN_ROWS and baselines else variants
    ).chart()


def _part(data: ReportData, shown: Sequence[Variant], variants: Sequence[Variant]) -> str:
    if len(shown) == len(variants):
        return ""
    if set(shown) == {each for each in variants if not each.changed}:
        return ", at the baseline"
    return f", in {len(shown)} of the {len(variants)} variants"


def _points(row: dict[str, float], column: str) -> Estimate:
    return estimate(row, column).times(100)
