"""A verdict's sizes in words: `5% to 9% fewer turns`, `2.1 percentage points higher`."""

import math

from uno_sim.report.formatting import number, percent, rough, rounded_up
from uno_sim.report.model import Estimate
from uno_sim.report.variants import spoken
from uno_sim.report.verdicts import Dependence, Verdict

# Margins as shares of a size. Over the first it is "about" so much; over the second, it gets a ±.
_ROUGH, _TOO_ROUGH = 0.1, 0.5
_EXACT = 0.03  # "up to" reads as a bound, so it takes "about" from this smaller share
ON_AVERAGE = " on average"


def way(verdict: Verdict, size: float) -> str:
    if verdict.measure.unit == "place":
        return "better" if size < 0 else "worse"
    if verdict.measure.rate or verdict.measure.player:
        return "lower" if size < 0 else "higher"
    return "fewer" if size < 0 else "more"


def amount(verdict: Verdict, size: Estimate, *, named: bool = True) -> str:
    """`4.3%` or `about 2 percentage points`, with no sign. Unless `named`, points go unnamed."""
    value, per_cent = abs(size.value), "%" * (verdict.unit == "%")
    text = rough(value) + per_cent
    if size.margin > _TOO_ROUGH * value:
        text += f" ±{rounded_up(size.margin)}"
    elif size.margin > _ROUGH * value:
        text = f"about {text}"
    return text + " percentage points" * (named and verdict.unit == "points")


def limit(verdicts: list[Verdict], *, named: bool = True) -> str:
    """What no setting's interval exceeds."""
    text = rounded_up(max(each.bound for each in verdicts))
    return text + {"%": "%", "points": " percentage points" * named, "": ""}[verdicts[0].unit]


def extent(verdict: Verdict, noun: str = "", *, named: bool = True) -> str:
    """A found effect over all the settings, in a few words.

    It is a range only if the ends clearly differ, as chance alone spreads ten results out.
    """
    low, high = (pick(verdict.sizes, key=lambda each: each.value) for pick in (min, max))
    least, most = sorted((low, high), key=lambda each: abs(each.value))
    noun = f" {noun}" * bool(noun)
    if goes_both_ways(verdict):
        down, up = (amount(verdict, each, named=named and each is low) for each in (low, high))
        ends = (verdict.effects[verdict.sizes.index(each)].variant for each in (low, high))
        here, there = map(verdict.data.setting_name, ends)
        return f"from {down} {way(verdict, -1)}{noun} ({here}) to {up} {way(verdict, 1)} ({there})"

    def unqualified(size: Estimate) -> str:
        shown = amount(verdict, Estimate(size.value), named=named)
        return f"{shown} {way(verdict, size.value)}{noun}"

    solid = verdict.everywhere and least.margin < _TOO_ROUGH * abs(least.value)
    differ = high.low > low.high and rough(low.value) != rough(high.value)
    if solid and differ and abs(least.value) > abs(most.value) / 20:
        near = amount(verdict, Estimate(least.value), named=False)
        text = f"{_about(_ROUGH, least, most)}{near} to {unqualified(most)}"
    elif verdict.depends:
        # The largest of many results flatters, unless it is clearly above those like it.
        alike = verdict.at({each.factor: each.strongest for each in verdict.depends})
        if abs(most.value - alike.value) < most.margin:
            most = alike
        text = f"up to {_about(_EXACT, most)}{unqualified(most)}"
    else:
        mean = verdict.mean
        text = f"{amount(verdict, mean, named=named)} {way(verdict, mean.value)}{noun}"
        text += ON_AVERAGE * (len(verdict.sizes) > 1 and (differ or not verdict.everywhere))
    return text + " (too little to matter)" * verdict.negligible


def _about(share: float, *sizes: Estimate) -> str:
    return "about " * any(each.margin > share * abs(each.value) for each in sizes)


def goes_both_ways(verdict: Verdict) -> bool:
    ways = {each.value > 0 for each in verdict.sizes if verdict.stands_out(each)}
    return bool(verdict.depends) and len(ways) == 2


def peak(verdict: Verdict) -> str:
    """` (most at 6 seats)`, where that is clear."""
    found = [
        verdict.data.label(each.factor, each.strongest) for each in verdict.depends if each.peaks
    ]
    return f" (most at {', '.join(found)})" * (bool(found) and not goes_both_ways(verdict))


def before_and_after(verdict: Verdict) -> str:
    """` (346 against 301)`, where there is one setting to give them for."""
    first, *others = verdict.effects
    if others or verdict.data.averaged or not first.baseline:
        return ""
    ends = first.baseline + first.change.value, first.baseline
    after, before = (percent(end) if first.measure.rate else figure(end) for end in ends)
    return f" ({after} against {before})" * (after != before)


def figure(mean: float) -> str:
    return number(mean, 0 if mean >= 100 else 1 if mean >= 2 else 2)


def dependence(verdict: Verdict, noun: str = "") -> str | None:
    """An effect that keeps its direction, with what its size depends on. Else None."""
    if not (verdict.depends and verdict.clear):
        return None
    data, (main, *others) = verdict.data, verdict.depends
    sign = math.copysign(1, verdict.mean.value)
    if any(sign * each.value < 0 and verdict.stands_out(each) for each in verdict.sizes):
        return None

    def ends(**held: object) -> list[Estimate]:
        return [verdict.at({main.factor: end, **held}) for end in (main.weakest, main.strongest)]

    def shown(size: Estimate, *, named: bool = False) -> str:
        if sign * size.value > size.margin:
            return amount(verdict, size, named=named)
        return (
            "next to none"
            if abs(size.value) + size.margin <= verdict.smallest
            else "no clear change"
        )

    second = others[0] if others else None
    weak, strong = ends(**{second.factor: second.weakest}) if second else ends()
    text = (
        f"{way(verdict, sign)}{f' {noun}' * bool(noun)}, {trend(main)}: "
        f"{f'with {data.label(second.factor, second.weakest)}, ' if second else ''}"
        f"{shown(weak, named=True)} at {data.label(main.factor, main.weakest)} and "
        f"{shown(strong)} at {data.label(main.factor, main.strongest)}"
    )
    if second:
        further = ends(**{second.factor: second.strongest})
        text += f"; with {data.label(second.factor, second.strongest)}, "
        text += " and ".join(map(shown, further))
    return text + "".join(f"; {spoken(each.factor)} matters too" for each in others[1:])


def trend(found: Dependence) -> str:
    if not found.steady:
        name = "the size of the table" if found.factor == "seats" else spoken(found.factor)
        return f"by an amount that depends on {name}"
    rising = found.strongest > found.weakest
    if found.factor == "seats":
        return f"the more so the {'larger' if rising else 'smaller'} the table"
    return f"the more so as {spoken(found.factor)} goes {'up' if rising else 'down'}"
