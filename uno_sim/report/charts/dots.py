"""Estimates with their intervals, as curves over a number or as named rows."""

import math
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any

from matplotlib.axes import Axes

from uno_sim.report.charts.canvas import (
    FAINT,
    TALLEST,
    WIDTH,
    Chart,
    Panels,
    add_legend,
    inches,
    label_axes,
    literal,
    looks,
    variant_look,
)
from uno_sim.report.formatting import plain
from uno_sim.report.model import Estimate
from uno_sim.report.variants import Variant

MOST_LARGE_MARKS = 40
_DOUBTFUL = ("could be chance", {"color": FAINT, "marker": "o", "mfc": "white", "linestyle": ""})


@dataclass(frozen=True)
class Dot:
    variant: Variant
    estimate: Estimate
    whose: str = ""  # a player or the like, where a variant has several dots
    clear: bool = True


Namer = Callable[[Dot], str]
Style = dict[str, Any]


@dataclass(frozen=True)
class Dots:
    """Draws dots in a form that the caller picks. A `Namer` gives each its series, row or panel."""

    dots: Sequence[Dot]
    title: str
    subtitle: str
    quantity: str  # with its unit
    reference: float | None = 0  # where to rule a line
    colours: int = 0  # how many the run's variants take, if the dots are a run's

    def lines(
        self,
        name: str,
        x: Callable[[Dot], float],
        colour: Namer,
        panel: Namer,
        ordered: bool = False,
        ticks: Callable[[Axes, list[float]], None] | None = None,
    ) -> Chart:
        """A curve over `x` for each colour in each panel. `ticks` may label a panel's places."""
        colours, groups = split(self.dots, colour), split(self.dots, panel)
        styles = self._styles(colours, ordered)
        panels = Panels(list(groups))

        def paint(ax: Axes) -> None:
            for within, own in zip(panels.within(ax), groups.values(), strict=True):
                places, curves = sorted({x(dot) for dot in own}), split(own, colour)
                nudge = self._nudge(places, len(curves))
                for at, (series, dots) in enumerate(curves.items()):
                    dots.sort(key=x)
                    shift = nudge * (at - (len(curves) - 1) / 2)
                    _curve(within, [x(dot) + shift for dot in dots], dots, styles[series])
                if ticks:
                    ticks(within, places)
                elif _has_room(places, panels.columns):
                    within.set_xticks(places, [plain(place) for place in places])
                else:
                    whole = all(type(place) is int for place in places)
                    within.locator_params("x", nbins=9 // panels.columns, integer=whole)
                if self.reference is not None:
                    within.axhline(self.reference, color=FAINT, linewidth=0.9, zorder=1)
            label_axes(ax, name, self.quantity, grid="y")
            self._key(ax, styles, WIDTH)

        return Chart(self.title, paint, WIDTH, panels.height, self.subtitle)

    def rows(self, series: Namer, row: Namer, heading: str = "") -> Chart:
        """A named row for each dot, or for a few side by side. Of very many, the two ends."""
        rows, subtitle = split(self.dots, row), self.subtitle
        names = list(styles := self._styles(split(self.dots, series)))
        wrapped = {name: textwrap.fill(name, 28, break_on_hyphens=False) for name in rows}
        lines = max(label.count("\n") for label in wrapped.values()) + 1
        pitch = 0.06 + max(0.14 * lines, 0.07 * len(names))
        if len(rows) * pitch > TALLEST:
            ends = max(1, int(TALLEST / pitch / 2))
            ranked = sorted(rows, key=lambda name: -sum(d.estimate.value for d in rows[name]))
            subtitle += f" (the top and bottom {ends} of {len(rows)})"
            rows = {name: rows[name] for name in ranked[:ends] + ranked[-ends:]}
        labels = [wrapped[name] for name in rows]
        width = max(3.4, WIDTH + 0.4 - inches(labels))

        def paint(ax: Axes) -> None:
            for index, name in enumerate(names):
                shift = 0.7 * (index - (len(names) - 1) / 2) / len(names)
                placed = enumerate(rows.values())
                own = [(at + shift, d) for at, dots in placed for d in dots if series(d) == name]
                for style, part in self._coloured(own, styles[name], alone=len(names) == 1):
                    _row_dots(ax, [at for at, _ in part], [dot for _, dot in part], style)
            for at in range(1, len(rows), 2):
                ax.axhspan(at - 0.5, at + 0.5, color="#f4f5f7", linewidth=0, zorder=0)
            ax.set_yticks(range(len(rows)), [literal(label) for label in labels])
            ax.set_ylim(len(rows) - 0.5, -0.5)
            ax.locator_params("x", nbins=5)
            if self.reference is not None:
                ax.axvline(self.reference, color=FAINT, linewidth=0.9, zorder=1)
            label_axes(ax, self.quantity.replace("\n", " "), heading, grid="x")
            self._key(ax, {name: {**style, "ls": ""} for name, style in styles.items()}, width)

        height = max(0.9, pitch * len(rows))
        return Chart(self.title, paint, width, height, subtitle, inches(labels) + 0.7)

    def _styles(self, series: dict[str, list[Dot]], ordered: bool = False) -> dict[str, Style]:
        """Where each series is one variant, it has that variant's colour."""
        numbers = [
            number for dots in series.values() for number in {d.variant.number for d in dots}
        ]
        styles = looks(len(series), ordered=ordered)
        if self.colours and len(set(numbers)) == len(numbers) == len(series):
            styles = [variant_look(number, self.colours) for number in numbers]
        return dict(zip(series, styles, strict=True))

    def _coloured(
        self, placed: list[tuple[float, Dot]], style: Style, *, alone: bool
    ) -> Iterator[tuple[Style, list[tuple[float, Dot]]]]:
        """The dots of a lone series each have their variant's colour."""
        if not (alone and self.colours):
            yield style, placed
            return
        for number, part in groupby(placed, lambda pair: pair[1].variant.number):
            yield variant_look(number, self.colours), list(part)

    def _nudge(self, ticks: Sequence[float], curves: int) -> float:
        """How far apart to set the curves, where their bars are long enough to hide each other."""
        values = [dot.estimate.value for dot in self.dots]
        if not any(dot.estimate.margin > (max(values) - min(values)) / 25 for dot in self.dots):
            return 0
        gap = min((right - left for left, right in pairwise(ticks)), default=0)
        return min(0.45 * gap / curves, (ticks[-1] - ticks[0]) / 90)

    def _key(self, ax: Axes, styles: dict[str, Style], width: float) -> None:
        entries = [(name, style) for name, style in styles.items() if name]
        if not all(dot.clear for dot in self.dots):
            entries.append(_DOUBTFUL)
        add_legend(ax, entries, width)


def split(dots: Sequence[Dot], name: Namer) -> dict[str, list[Dot]]:
    groups: dict[str, list[Dot]] = {}
    for dot in dots:
        groups.setdefault(name(dot), []).append(dot)
    return groups


def joined(namers: Sequence[Namer]) -> Namer:
    return lambda dot: ", ".join(filter(None, (namer(dot) for namer in namers)))


def _has_room(ticks: Sequence[float], columns: int) -> bool:
    """Whether every one can be labelled, in one of this many panels side by side."""
    gaps = (right - left for left, right in pairwise(ticks))
    letters = max(len(plain(tick)) for tick in ticks) + 1
    return min(gaps, default=0) >= (ticks[-1] - ticks[0]) * letters * columns / 52


def _bars(places: Sequence[float], dots: Sequence[Dot]) -> tuple[list[float], list[float]]:
    """The intervals as one broken line, which draws far faster than a line for each."""
    ends = [end for dot in dots for end in (dot.estimate.low, dot.estimate.high, math.nan)]
    return [place for place in places for _ in range(3)], ends


def _marks(ax: Axes, x: list[float], y: list[float], dots: Sequence[Dot], **style: Any) -> None:
    size = 4.5 if len(dots) <= MOST_LARGE_MARKS else 2.5
    ax.plot(x, y, markersize=size, linewidth=1.4, zorder=3, **style)
    if doubtful := [at for at, dot in enumerate(dots) if not dot.clear]:
        hollow = {**style, "linestyle": "", "mfc": "white", "markevery": doubtful}
        ax.plot(x, y, markersize=size, zorder=4, **hollow)


def _curve(ax: Axes, x: list[float], dots: Sequence[Dot], style: Style) -> None:
    ax.plot(*_bars(x, dots), color=style["color"], linewidth=1, alpha=0.7)
    _marks(ax, x, [dot.estimate.value for dot in dots], dots, **style)


def _row_dots(ax: Axes, y: list[float], dots: Sequence[Dot], style: Style) -> None:
    ax.plot(*reversed(_bars(y, dots)), color=style["color"], linewidth=1.3)
    _marks(ax, [dot.estimate.value for dot in dots], y, dots, linestyle="", **style)
