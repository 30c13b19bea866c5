"""How long games are: the bulk of them, and the tail."""

import math
from collections.abc import Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator
from numpy.typing import NDArray

from uno_sim.report.charts.canvas import WIDTH, Chart, add_legend, label_axes, variant_look
from uno_sim.report.model import ReportData
from uno_sim.report.variants import Variant, grouped

MOST_CURVES = 6
_DASHES = ("solid", "dashed", "dashdot", "dotted")


def lengths(data: ReportData, variants: Sequence[Variant], *, tail: bool = False) -> Chart:
    shown, part = _few(data, variants)
    one_setting = len(grouped(shown, data.across)) == 1
    names = [(data.full_name if one_setting else data.variant_name)(each) for each in shown]
    counts = [_counts(data, each) for each in shown]
    styles = [
        {"color": variant_look(each.number, data.colours)["color"], "linestyle": dash}
        for each, dash in zip(shown, cycle(_DASHES))
    ]

    def paint(ax: Axes) -> None:
        (_paint_tail if tail else _paint_bulk)(ax, counts, styles)
        ax.locator_params("x", integer=True, nbins=7)
        if len(shown) > 1:
            add_legend(ax, list(zip(names, styles, strict=True)), WIDTH)

    share, title = (
        (0.99, "One game in 100 lasts over") if tail else (0.5, "Half the games end within")
    )
    ends = [int(np.searchsorted(each.cumsum(), share * each.sum())) for each in counts]
    turns = " to ".join(f"{each:,}" for each in dict.fromkeys([min(ends), max(ends)]))
    if tail and min(each.sum() for each in counts) < 100:
        title, turns = "The longest game had", f"{max(map(len, counts)) - 1:,}"
    subtitle = ("How rare long games are" if tail else "How long a game is") + part
    return Chart(f"{title} {turns} turns", paint, subtitle=subtitle)


def _few(data: ReportData, variants: Sequence[Variant]) -> tuple[list[Variant], str]:
    """As many variants as can be told apart, and words for which they are."""
    settings = grouped(variants, data.across)
    one_way = len(settings) in (1, len(variants))
    if len(variants) <= (MOST_CURVES if one_way else 4):
        return list(variants), ""
    usual = data.usual(variants)
    where = f" at {data.setting_name(usual[0])}" if len(usual) > 1 and len(settings) > 1 else ""
    if 1 < len(usual) <= MOST_CURVES:
        return usual, where
    among = usual if len(usual) > 1 else variants
    ranked = sorted(among, key=lambda each: each.summary["turns_mean"])
    ends = dict.fromkeys([among[0], ranked[0], ranked[-1]])
    return list(ends), f"{where}: the first, shortest and longest variants"


def _counts(data: ReportData, variant: Variant) -> NDArray[np.float64]:
    """The games of each length, from 0 turns up."""
    rows = data.rows("lengths", variant)
    turns, games = ([row[column] for row in rows] for column in ("turns", "games"))
    return np.bincount(turns, games).astype(float)


def _paint_bulk(ax: Axes, counts: list[NDArray[np.float64]], styles: list[dict]) -> None:
    reach = max(int(np.searchsorted(each.cumsum(), 0.995 * each.sum())) for each in counts) + 1
    bins = min(45, max(6, math.sqrt(min(each.sum() for each in counts))))
    step = math.ceil(reach / bins)
    edges = np.arange(0, reach + step, step)
    for games, style in zip(counts, styles, strict=True):
        binned = np.histogram(np.arange(len(games)), edges - 0.5, weights=games)[0]
        shares = 100 * binned / games.sum()
        if len(counts) == 1:
            ax.stairs(shares, edges - 0.5, fill=True, color=style["color"], alpha=0.85)
        else:
            ax.plot(edges[:-1] + (step - 1) / 2, shares, **style)
    ax.set(xlim=(0, edges[-1]), ylim=(0, None))
    within = f"in each span of {step} turns" if step > 1 else "of each length"
    label_axes(ax, "length (turns)", f"games {within} (%)", grid="y")


def _paint_tail(ax: Axes, counts: list[NDArray[np.float64]], styles: list[dict]) -> None:
    for games, style in zip(counts, styles, strict=True):
        at_least = games[::-1].cumsum()[::-1] / games.sum()
        turns = np.flatnonzero(games)
        ax.plot([0, *turns], [1, *at_least[turns]], drawstyle="steps-pre", **style)
    powers = range(max(1, int(math.log10(max(each.sum() for each in counts)))) + 1)
    ax.set_yscale("log")
    names = [f"1 in {10**power:,}" if power else "all" for power in powers]
    ax.set_yticks([10.0**-power for power in powers], names)
    ax.yaxis.set_minor_locator(NullLocator())
    ax.set_xlim(left=0)
    label_axes(ax, "length (turns)", "games at least this long", grid="y")
