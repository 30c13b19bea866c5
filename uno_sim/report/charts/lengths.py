"""How long games are: the bulk of them, and the tail."""

import math
from collections.abc import Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from uno_sim.report.charts.canvas import WIDTH, Chart, add_legend, label_axes, variant_look
from uno_sim.report.model import ReportData
from uno_sim.report.variants import VariantRow, grouped

MOST_CURVES = 6
_DASHES = ("solid", "dashed", "dashdot", "dotted")


def lengths(data: ReportData, variants: Sequence[VariantRow], *, tail: bool = False) -> Chart:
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

    # Of under 100 games, the hundredth is no more than the longest.
    rare = tail and min(each.sum() for each in counts) >= 100
    ends = sorted(_within(each, 0.99 if rare else 0.5) for each in counts)
    turns = " to ".join(f"{each:,}" for each in dict.fromkeys([ends[0], ends[-1]]))
    title = "One game in 100 lasts over" if rare else "Half the games end within"
    what = "How rare long games are" if tail else "How long a game is"
    return Chart(f"{title} {turns} turns", paint, subtitle=what + part)


def _few(data: ReportData, variants: Sequence[VariantRow]) -> tuple[Sequence[VariantRow], str]:
    """As many variants as can be told apart, and words for which they are."""
    where = ""
    if data.changes and len(variants) > len(usual := data.usual(variants)) > 1:
        variants, where = usual, f" ({data.setting_name(usual[0])})"
    if len(variants) <= MOST_CURVES:
        return variants, where
    ranked = sorted(variants, key=lambda each: each.summary["turns_mean"])
    ends = dict.fromkeys([variants[0], ranked[0], ranked[-1]])
    return list(ends), f"{where}: the first, shortest and longest variants"


def _within(games: NDArray[np.float64], share: float) -> int:
    return int(np.searchsorted(games.cumsum(), share * games.sum()))


def _counts(data: ReportData, variant: VariantRow) -> NDArray[np.float64]:
    """The games of each length, from 0 turns up."""
    rows = data.rows("lengths", variant)
    turns, games = ([row[column] for row in rows] for column in ("turns", "games"))
    return np.bincount(turns, games).astype(float)


def _paint_bulk(ax: Axes, counts: list[NDArray[np.float64]], styles: list[dict]) -> None:
    reach = max(_within(each, 0.995) for each in counts) + 1
    bins = min(45, max(6, math.sqrt(min(each.sum() for each in counts))))
    step = math.ceil(reach / bins)
    edges = np.arange(0, reach + step, step)
    for games, style in zip(counts, styles, strict=True):
        binned = np.histogram(np.arange(len(games)), edges - 0.5, weights=games)[0]
        ax.plot(edges[:-1] + (step - 1) / 2, 100 * binned / games.sum(), **style)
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
    ax.minorticks_off()
    ax.set_xlim(left=0)
    label_axes(ax, "length (turns)", "games at least this long", grid="y")
