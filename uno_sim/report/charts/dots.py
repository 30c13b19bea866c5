"""Estimates with their intervals, as curves over a number or as named rows."""

import math
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from matplotlib.axes import Axes

from uno_sim.report.charts.canvas import (
    FAINT,
    WIDTH,
    Chart,
    add_legend,
    inches,
    label_axes,
    literal,
    looks,
)
from uno_sim.report.formatting import plain, shorten
from uno_sim.report.model import Estimate, ReportData, Variant

MOST_ROWS = 40
MOST_COLOURS, MOST_SHADES, MOST_CURVES, MOST_IN_A_ROW = 6, 10, 12, 5
_DASHES = ("solid", "dashed", "dotted", "dashdot")
_DOUBTFUL = ("could be chance", {"color": FAINT, "marker": "o", "mfc": "white", "linestyle": ""})


@dataclass(frozen=True)
class Dot:
    variant: Variant
    estimate: Estimate
    whose: str = ""  # a player or the like, where a variant has several dots
    clear: bool = True


Namer = Callable[[Dot], str]


@dataclass(frozen=True)
class Dots:
    data: ReportData
    dots: Sequence[Dot]
    title: str
    quantity: str  # with its unit
    reference: float | None = 0  # where to rule a line

    def chart(self) -> Chart:
        return self.curves() or self.rows(*self._series_and_rows())

    def curves(self, among: Sequence[str] = ()) -> Chart | None:
        """Curves over the numeric factor with most values, unless they would be a tangle."""
        factors = self._factors(among or [*self.data.vary, *self.data.across])
        numeric = [name for name in factors if self._is_sweep(name)]
        if not numeric:
            return None
        x = max(numeric, key=lambda name: len(self.data.values(name)))
        return self.curves_over(x, lambda dot: dot.variant.labels[x], x)

    def curves_over(self, name: str, x: Callable[[Dot], float], factor: str = "") -> Chart | None:
        vary, across = (
            [each for each in self._factors(names) if each != factor]
            for names in (self.data.vary, self.data.across)
        )
        namers = [self._namer(each) for each in (vary, across[:1], across[1:]) if each]
        if factor and len({dot.whose for dot in self.dots}) > 1:
            namers.insert(0, lambda dot: dot.whose)
        colour, dash = _joined(namers[:1]), _joined(namers[1:])
        colours, dashes = _split(self.dots, colour), _split(self.dots, dash)
        curves = len(_split(self.dots, _joined(namers)))
        first = (vary or across or [""])[0]
        ordered = first != "" and self._is_sweep(first) and not (factor and self.dots[0].whose)
        most = MOST_SHADES if ordered else MOST_COLOURS
        if len(colours) > most or len(dashes) > len(_DASHES) or curves > MOST_CURVES:
            return None
        styles = dict(zip(colours, looks(len(colours), ordered=ordered), strict=True))
        lines = dict(zip(dashes, _DASHES, strict=False))

        def paint(ax: Axes) -> None:
            ticks = sorted({x(dot) for dot in self.dots})
            nudge = self._nudge(ticks, curves)
            for at, dots in enumerate(_split(self.dots, _joined(namers)).values()):
                dots.sort(key=x)
                style = {**styles[colour(dots[0])], "linestyle": lines[dash(dots[0])]}
                _curve(ax, [x(dot) + nudge * (at - (curves - 1) / 2) for dot in dots], dots, style)
            if len(ticks) <= 11 and _spaced(ticks):
                ax.set_xticks(ticks, [plain(tick) for tick in ticks])
            if self.reference is not None:
                ax.axhline(self.reference, color=FAINT, linewidth=0.9, zorder=1)
            label_axes(ax, shorten(name, 60), self.quantity, grid="y")
            dashed = {each: {"color": FAINT, "linestyle": line} for each, line in lines.items()}
            self._key(ax, {**styles, **dashed}, WIDTH)

        return Chart(self.title, paint)

    def rows(self, series: Namer, row: Namer) -> Chart:
        """A named row for each dot, or for a few side by side. Of very many, the two ends."""
        rows, title = _split(self.dots, row), self.title
        if len(rows) > MOST_ROWS:
            ranked = sorted(rows, key=lambda name: -sum(d.estimate.value for d in rows[name]))
            title += f" (the top and bottom {MOST_ROWS // 2} of {len(rows)})"
            rows = {n: rows[n] for n in ranked[: MOST_ROWS // 2] + ranked[-MOST_ROWS // 2 :]}
        names = list(_split(self.dots, series))
        styles = dict(zip(names, looks(len(names)), strict=True))
        labels = [textwrap.fill(shorten(name, 90), 34) for name in rows]
        width = max(2.8, WIDTH + 0.4 - inches(labels))
        lines = max(label.count("\n") for label in labels) + 1

        def paint(ax: Axes) -> None:
            for index, name in enumerate(names):
                shift = 0.7 * (index - (len(names) - 1) / 2) / len(names)
                placed = enumerate(rows.values())
                own = [(at + shift, d) for at, dots in placed for d in dots if series(d) == name]
                _row_dots(ax, [at for at, _ in own], [dot for _, dot in own], styles[name])
            for at in range(1, len(rows), 2):
                ax.axhspan(at - 0.5, at + 0.5, color="#f4f5f7", linewidth=0, zorder=0)
            ax.set_yticks(range(len(rows)), [literal(label) for label in labels])
            ax.set_ylim(len(rows) - 0.5, -0.5)
            ax.locator_params("x", nbins=5)
            if self.reference is not None:
                ax.axvline(self.reference, color=FAINT, linewidth=0.9, zorder=1)
            label_axes(ax, self.quantity.replace("\n", " "), "", grid="x")
            self._key(ax, {name: {**style, "ls": ""} for name, style in styles.items()}, width)

        pitch = 0.08 + max(0.14 * lines, 0.075 * len(names))
        return Chart(title, paint, width, max(0.9, pitch * len(rows)))

    def _nudge(self, ticks: Sequence[float], curves: int) -> float:
        """How far apart to set the curves, where their bars are long enough to hide each other."""
        values = [dot.estimate.value for dot in self.dots]
        if not any(dot.estimate.margin > (max(values) - min(values)) / 25 for dot in self.dots):
            return 0
        gap = min((right - left for left, right in pairwise(ticks)), default=0)
        return min(0.45 * gap / curves, (ticks[-1] - ticks[0]) / 90)

    def _series_and_rows(self) -> tuple[Namer, Namer]:
        """Players, or else the smallest grouping, go side by side within the others' rows."""
        namers: list[Namer] = [
            self._namer(self._factors(self.data.across)),
            self._namer(self._factors(self.data.vary)),
            lambda dot: dot.whose,
        ]
        counts = {namer: len(_split(self.dots, namer)) for namer in namers}
        several = [namer for namer in namers if counts[namer] > 1]
        if not several:
            return _joined([]), lambda dot: dot.whose or self.data.variant_name(dot.variant)
        series = min(reversed(several), key=lambda namer: counts[namer])
        if 1 < counts[namers[-1]] <= MOST_IN_A_ROW:
            series = namers[-1]
        if len(several) == 1 or counts[series] > MOST_IN_A_ROW:
            return _joined([]), _joined(several)
        return series, _joined([namer for namer in several if namer is not series])

    def _factors(self, names: Sequence[str]) -> list[str]:
        """Those of the factors in which these dots differ."""
        return [name for name in names if len({d.variant.labels[name] for d in self.dots}) > 1]

    def _is_sweep(self, factor: str) -> bool:
        values = {dot.variant.labels[factor] for dot in self.dots}
        return len(values) >= 3 and all(type(each) in (int, float) for each in values)

    def _namer(self, factors: Sequence[str]) -> Namer:
        if factors and factors == self.data.vary:
            return lambda dot: self.data.brief_name(dot.variant)
        return lambda dot: self.data.named({name: dot.variant.labels[name] for name in factors})

    def _key(self, ax: Axes, styles: dict[str, dict[str, Any]], width: float) -> None:
        entries = [(name, style) for name, style in styles.items() if name]
        add_legend(ax, entries + [_DOUBTFUL] * any(not dot.clear for dot in self.dots), width)


def _split(dots: Sequence[Dot], name: Namer) -> dict[str, list[Dot]]:
    groups: dict[str, list[Dot]] = {}
    for dot in dots:
        groups.setdefault(name(dot), []).append(dot)
    return groups


def _joined(namers: Sequence[Namer]) -> Namer:
    return lambda dot: ", ".join(filter(None, (namer(dot) for namer in namers)))


def _spaced(ticks: Sequence[float]) -> bool:
    """Whether there is room to label every one."""
    gaps = (right - left for left, right in pairwise(ticks))
    return min(gaps, default=0) >= (ticks[-1] - ticks[0]) / 14


def _bars(places: Sequence[float], dots: Sequence[Dot]) -> tuple[list[float], list[float]]:
    """The intervals as one broken line, which draws far faster than a line for each."""
    ends = [end for dot in dots for end in (dot.estimate.low, dot.estimate.high, math.nan)]
    return [place for place in places for _ in range(3)], ends


def _marks(ax: Axes, x: list[float], y: list[float], dots: Sequence[Dot], **style: Any) -> None:
    size = 4.5 if len(dots) <= MOST_ROWS else 2.5
    ax.plot(x, y, markersize=size, linewidth=1.4, zorder=3, **style)
    if doubtful := [at for at, dot in enumerate(dots) if not dot.clear]:
        hollow = {**style, "linestyle": "", "mfc": "white", "markevery": doubtful}
        ax.plot(x, y, markersize=size, zorder=4, **hollow)


def _curve(ax: Axes, x: list[float], dots: Sequence[Dot], style: dict[str, Any]) -> None:
    ax.plot(*_bars(x, dots), color=style["color"], linewidth=1, alpha=0.7)
    _marks(ax, x, [dot.estimate.value for dot in dots], dots, **style)


def _row_dots(ax: Axes, y: list[float], dots: Sequence[Dot], style: dict[str, Any]) -> None:
    ax.plot(*reversed(_bars(y, dots)), color=style["color"], linewidth=1.3)
    _marks(ax, [dot.estimate.value for dot in dots], y, dots, linestyle="", **style)
