"""What may be said of a change over all the settings of a run.

A run measures each change once in every setting. One of ten such results can look large by chance,
so no sentence rests on a single one. A `Verdict` takes them together: their average, the factors on
which the effect clearly depends, and a bound on its size in any setting. The verdicts that answer
one question are corrected together, by Holm's method.

Everything is worked out from the intervals in the tables, so that a stored folder needs no games.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from statistics import NormalDist, fmean
from typing import Any

from uno_sim.metrics import NEGLIGIBLE_RATE, NEGLIGIBLE_SHARE
from uno_sim.report.model import SIGNIFICANCE, Effect, Estimate, Measure, ReportData
from uno_sim.report.variants import Variant
from uno_sim.stats.intervals import holm, student_quantile
from uno_sim.stats.power import games_to_tell

Z = NormalDist().inv_cdf(1 - SIGNIFICANCE / 2)
# A dependence is worth words if the effect varies by this many negligible amounts, and by this
# share of its largest size.
_NOTABLE_SPREAD, _NOTABLE_SHARE = 3, 0.2


@dataclass(frozen=True)
class Dependence:
    """An `across` factor on which an effect clearly depends."""

    factor: str
    weakest: Any  # the values at the two ends of the effect's range
    strongest: Any
    steady: bool  # the factor is a sweep, and each step along it moves the effect the same way
    spread: float
    peaks: bool  # the effect is clearly larger at `strongest` than at any other value


@dataclass(frozen=True)
class Verdict:
    """One change's effect on one measure. Sizes are in `unit`."""

    data: ReportData
    effects: Sequence[Effect]  # one for each setting
    rivals: int = 1  # how many verdicts answer the same question
    clear: bool = False  # whether the average is

    @property
    def measure(self) -> Measure:
        return self.effects[0].measure

    @property
    def variant(self) -> Variant:
        return self.effects[0].variant

    @cached_property
    def unit(self) -> str:
        """`points` (percentage points), `%` of the baseline, or nothing for the measure's own."""
        if self.measure.rate:
            return "points"
        relative = self.measure.unit != "place" and all(each.baseline for each in self.effects)
        return "%" if relative else ""

    @cached_property
    def sizes(self) -> list[Estimate]:
        return [each.change.times(each.per_cent if self.unit else 1) for each in self.effects]

    @cached_property
    def mean(self) -> Estimate:
        return self.at({})

    def at(self, labels: Mapping[str, Any]) -> Estimate:
        """The average over the settings that have these labels."""
        pairs = zip(self.effects, self.sizes, strict=True)
        chosen = [
            (e.variant, size) for e, size in pairs if labels.items() <= e.variant.across.items()
        ]
        return average(self.data, chosen)

    @property
    def p(self) -> float:
        if len(self.effects) == 1 and not math.isnan(self.effects[0].p):
            return self.effects[0].p
        return p_value(self.mean.value, self.mean.margin)

    @property
    def bound(self) -> float:
        """The furthest from zero that any setting's interval reaches. NaN without intervals."""
        reaches = [abs(each.value) + each.margin for each in self.sizes]
        return math.nan if any(map(math.isnan, reaches)) else max(reaches)

    @property
    def bounded(self) -> bool:
        """Whether the bound says anything: no rate can move by more than 100 points anyway."""
        return 0 <= self.bound < (100 if self.measure.rate else math.inf)

    @property
    def smallest(self) -> float:
        """The largest size that is too small to matter."""
        if self.unit:
            return 100 * (NEGLIGIBLE_RATE if self.measure.rate else NEGLIGIBLE_SHARE)
        return NEGLIGIBLE_SHARE * max(1, *(each.baseline for each in self.effects))

    @property
    def negligible(self) -> bool:
        return self.bound <= self.smallest

    @property
    def found(self) -> bool:
        """Whether there is an effect to speak of."""
        return self.clear or bool(self.depends)

    @property
    def unsettled(self) -> bool:
        """Whether nothing is found, and yet an average effect that matters could be hiding."""
        return not self.found and not abs(self.mean.value) + self.mean.margin <= self.smallest

    @property
    def everywhere(self) -> bool:
        """Whether the effect is clear, and goes the same way, in each setting taken alone."""
        ways = {math.copysign(1, each.value) for each in self.sizes}
        return self.clear and len(ways) == 1 and all(map(self.stands_out, self.sizes))

    def stands_out(self, size: Estimate) -> bool:
        """Whether the size in some of the settings is clear, given how many could be picked."""
        return p_value(size.value, size.margin) * len(self.sizes) * self.rivals < SIGNIFICANCE

    @property
    def strength(self) -> float:
        """For putting verdicts in order."""
        ends = [self.at({each.factor: each.strongest}) for each in self.depends]
        return max(abs(each.value) for each in (self.mean, *ends))

    @cached_property
    def depends(self) -> list[Dependence]:
        """The factor that matters most comes first."""
        found = filter(None, map(self._dependence, self.data.across))
        return sorted(found, key=lambda each: -each.spread)

    def values(self, factor: str) -> list[Any]:
        return list(dict.fromkeys(each.variant.across[factor] for each in self.effects))

    def _dependence(self, factor: str) -> Dependence | None:
        sweep = self.data.is_sweep(factor)
        values = sorted(self.values(factor)) if sweep else self.values(factor)
        sizes = {value: self.at({factor: value}) for value in values}
        low, high = (pick(values, key=lambda value: sizes[value].value) for pick in (min, max))
        spread = sizes[high].value - sizes[low].value
        weakest, strongest = sorted((low, high), key=lambda value: abs(sizes[value].value))
        notable = max(_NOTABLE_SPREAD * self.smallest, _NOTABLE_SHARE * abs(sizes[strongest].value))
        if spread < notable:
            return None
        # The two ends were picked from every pair of every factor.
        pairs = math.comb(len(values), 2) * len(self.data.across) * self.rivals
        margin = math.hypot(sizes[low].margin, sizes[high].margin)
        if not p_value(spread, margin) * pairs < SIGNIFICANCE:
            return None
        steps = {sizes[a].value < sizes[b].value for a, b in pairwise(values)}
        top = sizes.pop(strongest)
        peaks = all(
            abs(top.value) - abs(each.value) > math.hypot(top.margin, each.margin)
            for each in sizes.values()
        )
        return Dependence(factor, weakest, strongest, sweep and len(steps) == 1, spread, peaks)

    def games_to_tell(self) -> int | None:
        """About how many games or matches of each variant would settle the average."""
        return enough_games(self.data, self.mean, self.smallest, self.rivals)


def judge(data: ReportData, question: Sequence[Sequence[Effect]]) -> list[Verdict]:
    """A verdict on each of the lists of effects that together answer one question."""
    verdicts = [Verdict(data, effects) for effects in question if effects]
    corrected = holm([each.p for each in verdicts])
    return [
        replace(each, rivals=len(verdicts), clear=bool(p < SIGNIFICANCE))
        for each, p in zip(verdicts, corrected, strict=True)
    ]


def on_changes(data: ReportData, *measures: Measure) -> list[Verdict]:
    """What each change does to these measures."""
    return judge(data, [data.effects(m, variants) for variants in data.changes for m in measures])


def average(data: ReportData, found: Sequence[tuple[Variant, Estimate]]) -> Estimate:
    """The mean of one estimate from each of several settings.

    Settings with as many seats may share their deals, so their errors are taken to add up in full.
    That can only widen the interval.
    """
    margins: dict[int, float] = defaultdict(float)
    for variant, each in found:
        margins[data.seats(variant)] += each.margin
    if len(found) <= 1:
        return found[0][1] if found else Estimate(math.nan)
    value, margin = fmean(each.value for _, each in found), math.hypot(*margins.values())
    return Estimate(value, value - margin / len(found), value + margin / len(found))


def p_value(value: float, margin: float) -> float:
    """Two-sided, from half a 95% interval. Results with no scatter at all prove nothing."""
    if not margin > 0:
        return 1.0
    return math.erfc(abs(value) * Z / margin / math.sqrt(2))


def enough_games(data: ReportData, gap: Estimate, smallest: float, rivals: int = 1) -> int | None:
    """The games or matches a variant that would show a gap, or that it is under `smallest`."""
    if not gap.margin > 0:
        return None
    # An estimate that is not clear is mostly noise, so only what its interval vouches for counts.
    assured = max(abs(gap.value) - gap.margin, 0)
    # From a few deals an interval is many standard errors wide, which a longer run's will not be.
    se = gap.margin / student_quantile(max(data.blocks - 1, 1))
    needed = games_to_tell(assured, se, data.played, smallest, rivals)
    return needed and max(needed, int(float(f"{2 * data.played:.2g}")))
