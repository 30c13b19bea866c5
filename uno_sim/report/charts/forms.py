"""Picks the form that suits a run's factors: curves over a number, or named rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from uno_sim.report.charts.canvas import Chart
from uno_sim.report.charts.dots import Dots, Namer, joined, split
from uno_sim.report.model import ReportData
from uno_sim.report.variants import spoken

MOST_COLOURS, MOST_SHADES, MOST_PANELS, MOST_IN_A_ROW = 6, 10, 9, 5


@dataclass(frozen=True)
class RunDots(Dots):
    data: ReportData = field(kw_only=True)

    def chart(self) -> Chart:
        return self.curves() or self.named_rows()

    def curves(self, among: Sequence[str] = ()) -> Chart | None:
        """Curves over the numeric factor with most values, unless they would be a tangle.

        Players, or else the first other grouping, get a colour each, and the rest get panels.
        """
        factors = self._factors(among or [*self.data.vary, *self.data.across])
        numeric = [name for name in factors if self._is_sweep(name)]
        if not numeric:
            return None
        x = max(numeric, key=lambda name: len(self.data.values(name)))
        vary, across = (
            [each for each in self._factors(names) if each != x]
            for names in (self.data.vary, self.data.across)
        )
        namers = [self.namer(each) for each in (vary, across[:1], across[1:]) if each]
        first = (vary or across or [""])[0]
        ordered = first != "" and self._is_sweep(first)
        if len({dot.whose for dot in self.dots}) > 1:
            namers, ordered = [lambda dot: dot.whose, *namers], False
        colour, panel = joined(namers[:1]), joined(namers[1:])
        most = MOST_SHADES if ordered else MOST_COLOURS
        if len(split(self.dots, colour)) > most or len(split(self.dots, panel)) > MOST_PANELS:
            return None
        return self.lines(spoken(x), lambda dot: dot.variant.labels[x], colour, panel, ordered)

    def named_rows(self) -> Chart:
        """Players, or else the smallest grouping, go side by side within the others' rows."""
        data = self.data
        setting, change = (self.namer(self._factors(each)) for each in (data.across, data.vary))
        namers: list[Namer] = [setting, change, lambda dot: dot.whose]
        counts = {namer: len(split(self.dots, namer)) for namer in namers}
        several = [namer for namer in namers if counts[namer] > 1]
        if not several:
            return self.rows(joined([]), lambda dot: dot.whose or data.variant_name(dot.variant))
        series = min(reversed(several), key=lambda namer: counts[namer])
        if 1 < counts[namers[-1]] <= MOST_IN_A_ROW:
            series = namers[-1]
        if len(several) == 1 or counts[series] > MOST_IN_A_ROW:
            series = joined([])
        rows = [namer for namer in several if namer is not series]
        if rows == [change]:
            return self.rows(series, lambda dot: data.brief_name(dot.variant), data.brief_heading)
        return self.rows(series, joined(rows))

    def _factors(self, names: Sequence[str]) -> list[str]:
        """Those of the factors in which these dots differ."""
        return [name for name in names if len({d.variant.labels[name] for d in self.dots}) > 1]

    def _is_sweep(self, factor: str) -> bool:
        values = {dot.variant.labels[factor] for dot in self.dots}
        return len(values) >= 3 and all(type(each) in (int, float) for each in values)

    def namer(self, factors: Sequence[str]) -> Namer:
        whole = factors == self._factors(self.data.vary) or self.data.averaged
        if factors and whole and set(factors) <= set(self.data.vary):
            return lambda dot: self.data.full_name(dot.variant)
        return lambda dot: self.data.named({name: dot.variant.labels[name] for name in factors})
