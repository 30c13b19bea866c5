"""Estimates with their intervals, as curves over a number or as named rows.

Each dot has a name in each of some *groupings*, such as its player, its change and its setting.
The groupings in which the dots differ are shared out between the colours and the panels or rows.
"""

import math
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from matplotlib.axes import Axes

from uno_sim.report.charts import canvas
from uno_sim.report.charts.canvas import FAINT, WIDTH, Chart, Style
from uno_sim.report.formatting import plain
from uno_sim.report.model import Interval

MOST_COLOURS, MOST_PANELS, MOST_IN_A_ROW, MOST_LARGE_MARKS = 7, 9, 5, 40
TALLEST = 8  # inches
_DOUBTFUL = ("could be chance", {"color": FAINT, "marker": "o", "mfc": "white", "linestyle": ""})


class Dot(NamedTuple):
    estimate: Interval
    names: Sequence[str]
    x: float = math.nan  # the number that its last name stands for, if the dots have an `axis`
    clear: bool = True
    look: Style | None = None  # of its variant


@dataclass(frozen=True)
class Dots:
    dots: Sequence[Dot]
    title: str
    subtitle: str
    quantity: str  # with its unit
    axis: str = ""  # what `x` is
    reference: float | None = 0  # where to rule a line
    brief: tuple[str, dict[str, str]] | None = None  # a heading for rows, and their names under it

    def chart(self) -> Chart:
        """Curves if there is an axis, unless they would be a tangle. Otherwise rows."""
        every = range(len(self.dots[0].names))
        sizes = {at: size for at in every if (size := len(self._split(self.dots, [at]))) > 1}
        colour, panel = [at for at in sizes if at != every[-1]][:1], list(sizes)[1:-1]
        counts = len(self._split(self.dots, colour)), len(self._split(self.dots, panel))
        if self.axis and counts[0] <= MOST_COLOURS and counts[1] <= MOST_PANELS:
            return self.curves(colour, panel)
        series = sorted(sizes, key=sizes.__getitem__)[:1]
        if len(sizes) < 2 or sizes[series[0]] > MOST_IN_A_ROW:
            series = []
        return self.rows(series, [at for at in sizes or every if at not in series])

    def curves(
        self,
        colour: Sequence[int],
        panel: Sequence[int],
        ticks: Callable[[Axes, list[float]], None] | None = None,
    ) -> Chart:
        """A curve for each colour in each panel. `ticks` may label a panel's places."""
        styles, groups = self._styles(colour), self._split(self.dots, panel)
        _, columns, height = canvas.panel_grid(len(groups))

        def paint(ax: Axes) -> None:
            for within, own in zip(canvas.panels(ax, list(groups)), groups.values(), strict=True):
                places, curves = sorted({dot.x for dot in own}), self._split(own, colour)
                gap = min((right - left for left, right in pairwise(places)), default=0)
                # The curves are set a little apart, so that their bars do not hide each other.
                nudge = min(0.45 * gap / len(curves), (places[-1] - places[0]) / 120)
                for at, (name, dots) in enumerate(curves.items()):
                    dots.sort(key=lambda dot: dot.x)
                    shift = nudge * (at - (len(curves) - 1) / 2)
                    _draw(within, [dot.x + shift for dot in dots], dots, styles[name])
                letters = 1 + max(len(plain(each)) for each in places)
                if ticks:
                    ticks(within, places)
                elif 52 * gap >= (places[-1] - places[0]) * letters * columns:
                    within.set_xticks(places, [plain(each) for each in places])
                else:
                    whole = all(type(each) is int for each in places)
                    within.locator_params("x", nbins=9 // columns, integer=whole)
                if self.reference is not None:
                    within.axhline(self.reference, color=FAINT, linewidth=0.9, zorder=1)
            canvas.label_axes(ax, self.axis, self.quantity, grid="y")
            self._key(ax, styles, WIDTH)

        return Chart(self.title, paint, WIDTH, height, self.subtitle)

    def rows(self, series: Sequence[int], row: Sequence[int]) -> Chart:
        """A named row for each dot, or for a few side by side. Of very many, the two ends."""
        rows, styles = self._split(self.dots, row), self._styles(series)
        heading, brief = (
            self.brief if self.brief and rows.keys() <= self.brief[1].keys() else ("", {})
        )
        labels = [textwrap.fill(brief.get(n, n), 28, break_on_hyphens=False) for n in rows]
        pitch = 0.06 + max(
            0.14 * max(len(n.splitlines()) for n in labels), 0.07 * len(styles), 0.14
        )
        if len(rows) > 2 * (ends := max(1, int(TALLEST / pitch / 2))):
            ranked = sorted(rows.values(), key=lambda dots: -sum(d.estimate.value for d in dots))
            kept = [dot for dots in ranked[:ends] + ranked[-ends:] for dot in dots]
            part = f"{self.subtitle} (the top and bottom {ends} of {len(rows)})"
            return replace(self, dots=kept, subtitle=part).rows(series, row)
        width = max(3.4, WIDTH + 0.4 - canvas.inches(labels))
        places = {id(dot): at for at, dots in enumerate(rows.values()) for dot in dots}

        def paint(ax: Axes) -> None:
            for at, (name, own) in enumerate(self._split(self.dots, series).items()):
                shift = 0.7 * (at - (len(styles) - 1) / 2) / len(styles)
                # With no key, each dot can have its variant's colour.
                for look, part in groupby(own, lambda dot: None if series else dot.look):
                    dots, style = list(part), (look or styles[name]) | {"linestyle": ""}
                    _draw(ax, [places[id(d)] + shift for d in dots], dots, style, across=True)
            for at in range(1, len(rows), 2):
                ax.axhspan(at - 0.5, at + 0.5, color="#f4f5f7", linewidth=0, zorder=0)
            ax.set_yticks(range(len(rows)), list(map(canvas.literal, labels)))
            ax.set_ylim(len(rows) - 0.5, -0.5)
            ax.locator_params("x", nbins=5)
            if self.reference is not None:
                ax.axvline(self.reference, color=FAINT, linewidth=0.9, zorder=1)
            canvas.label_axes(ax, self.quantity.replace("\n", " "), heading, grid="x")
            self._key(ax, {name: style | {"ls": ""} for name, style in styles.items()}, width)

        height = max(0.9, pitch * len(rows))
        return Chart(self.title, paint, width, height, self.subtitle, canvas.inches(labels) + 0.7)

    @staticmethod
    def _split(dots: Sequence[Dot], groupings: Sequence[int]) -> dict[str, list[Dot]]:
        found: dict[str, list[Dot]] = {}
        for dot in dots:
            name = ", ".join(filter(None, (dot.names[at] for at in groupings)))
            found.setdefault(name, []).append(dot)
        return found

    def _styles(self, groupings: Sequence[int]) -> dict[str, Style]:
        """Where each series is another variant, it has that variant's colour."""
        series = self._split(self.dots, groupings)
        own = {name: dots[0].look or {} for name, dots in series.items()}
        alike = all(dot.look == own[name] for name, dots in series.items() for dot in dots)
        if alike and len({each["color"] for each in own.values()}) == len(own):
            return own
        return dict(zip(series, canvas.looks(len(series)), strict=True))

    def _key(self, ax: Axes, styles: dict[str, Style], width: float) -> None:
        entries = [(name, style) for name, style in styles.items() if name]
        doubts = [] if all(dot.clear for dot in self.dots) else [_DOUBTFUL]
        canvas.add_legend(ax, entries + doubts, width)


def _draw(
    ax: Axes, places: list[float], dots: Sequence[Dot], style: Style, *, across: bool = False
) -> None:
    """Each dot's interval and its mark, which is hollow if it could be chance."""

    def plot(places: list[float], values: list[float], **keys: Any) -> None:
        ax.plot(*((values, places) if across else (places, values)), **keys)

    # The intervals are one broken line, which draws far faster than a line for each.
    ends = [end for dot in dots for end in (dot.estimate.low, dot.estimate.high, math.nan)]
    plot([each for each in places for _ in range(3)], ends, color=style["color"], linewidth=1.1)
    values = [dot.estimate.value for dot in dots]
    style = style | {"markersize": 4.5 if len(dots) <= MOST_LARGE_MARKS else 2.5}
    plot(places, values, linewidth=1.4, zorder=3, **style)
    if doubtful := [at for at, dot in enumerate(dots) if not dot.clear]:
        plot(places, values, **style | {"linestyle": ""}, mfc="white", markevery=doubtful, zorder=4)
