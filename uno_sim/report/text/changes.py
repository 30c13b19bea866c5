"""What the changes do, as sentences. Only what a verdict has found is claimed.

A few changes get a sentence each. Of many, each figure gets one that names those that do most, and
bounds the rest.
"""

import math
from collections.abc import Sequence
from itertools import groupby, pairwise

from uno_sim.report.formatting import capitalised, listing
from uno_sim.report.model import FEW_CHANGES, Measure, ReportData
from uno_sim.report.text.sizes import (
    ON_AVERAGE,
    before_and_after,
    dependence,
    extent,
    goes_both_ways,
    limit,
    peak,
    trend,
)
from uno_sim.report.variants import Variant, spoken
from uno_sim.report.verdicts import Verdict, judge, on_changes

MOST_NAMED = 3
BOUND = "Even allowing for chance, no"  # why a bound is above every estimate in the table
DOMINANT = 2  # an effect is by far the largest if it is this many times what any other could be


def has_few_changes(data: ReportData) -> bool:
    """Whether each gets a sentence. A pooled grid is ranked however few its factors are."""
    return len(data.changes) <= FEW_CHANGES and not _is_grid(data)


def _is_grid(data: ReportData) -> bool:
    return len(data.vary) > 1 and all(len(each.changed) <= 1 for each in data.variants)


def table_changes(data: ReportData, measures: Sequence[Measure]) -> list[str]:
    """What the changes do to figures of the whole table."""
    verdicts = [on_changes(data, measure) for measure in measures]
    changes = data.changes if has_few_changes(data) else _presets(data)
    own = [[v for each in verdicts for v in each if v.variant in change] for change in changes]
    own = sorted(
        filter(None, own), key=lambda each: (len(each[0].variant.changed), -_rank(each[0]))
    )
    sentences = [_one_change(data, each) for each in own]
    if not has_few_changes(data):
        rest = ([v for v in each if all(v.variant not in c for c in changes)] for each in verdicts)
        sentences += [ranking(data, each, others=bool(changes)) for each in rest if each]
    return sentences


def _rank(verdict: Verdict) -> float:
    return verdict.strength * verdict.found


def _presets(data: ReportData) -> list[list[Variant]]:
    """The changes that only swap one whole rule set for another. Each deserves its own sentence."""

    def swaps(variant: Variant) -> bool:
        factor, *others = variant.changed
        keys = list(data.keys_set(factor, variant.vary[factor])) or [factor]
        return not others and keys == ["preset"]

    return [variants for variants in data.changes if swaps(variants[0])]


def subject(measure: Measure) -> str:
    """What goes before a size: `a game has`, `the win rate of Ann is`."""
    if measure.player:
        return f"{measure.noun} is"
    if measure.rate:
        return f"the share of {measure.noun} is"
    unit = "match" if measure.group == "match" else "game"
    return f"a {unit} {'takes' if measure.unit == 'minutes' else 'has'}"


def _noun(measure: Measure) -> str:
    """What goes after a size."""
    return "" if measure.player or measure.rate else measure.noun


def _named(data: ReportData, measure: Measure) -> str:
    """A figure on its own: `turns`, `turns a match`, `the win rate of Ann`."""
    ambiguous = data.matches and measure.group in ("match", "length")
    return measure.name if ambiguous else measure.noun


def _one_change(data: ReportData, verdicts: Sequence[Verdict]) -> str:
    """`With jump-ins, a game has …`. The first figure is told in full, and the others in brief."""
    lead, variant = verdicts[0], verdicts[0].variant
    opening = f"With {data.change_name(variant)}"
    combined = len(variant.changed) == 2
    if combined and len(data.changes) == 3:
        opening = "With both"
    if not any(each.found for each in verdicts):
        return f"{opening}, there is {_doubts(verdicts)}."
    tell = extent if goes_both_ways(lead) else dependence
    if not combined and (full := tell(lead, _noun(lead.measure))):
        rest = f" {capitalised(_clauses(verdicts[1:]))}." if verdicts[1:] else ""
        return f"{opening}, {subject(lead.measure)} {full}.{rest}"
    if combined and lead.found and (together := _together(data, lead)):
        return f"{opening}, {_clauses([lead], detailed=lead)}: {together}."
    return f"{opening}, {_clauses(verdicts, detailed=lead)}."


def _clauses(verdicts: Sequence[Verdict], detailed: Verdict | None = None) -> str:
    def size(verdict: Verdict) -> str:
        text = extent(verdict, _noun(verdict.measure))
        return text + (before_and_after(verdict) if verdict is detailed else "")

    found = groupby((each for each in verdicts if each.found), lambda each: subject(each.measure))
    clauses = []
    for start, same in found:
        sizes = list(map(size, same))
        if all(each.endswith(ON_AVERAGE) for each in sizes):
            sizes[:-1] = [each.removesuffix(ON_AVERAGE) for each in sizes[:-1]]
        clauses.append(f"{start} {listing(sizes)}")
    if doubtful := [each for each in verdicts if not each.found]:
        clauses.append(f"there is {_doubts(doubtful)}")
    return joined(clauses)


def joined(clauses: Sequence[str]) -> str:
    """Clauses as one sentence. One about the same game or match as the last leaves that out."""
    text = clauses[0]
    for last, clause in pairwise(clauses):
        start = next((s for s in ("a game ", "a match ") if last.startswith(s)), "")
        same = start and clause.startswith(start)
        text += f", and {clause.removeprefix(start)}" if same else f"; {clause}"
    return text


def _doubts(verdicts: Sequence[Verdict]) -> str:
    """`no clear change in turns (at most 2%) or cards played (at most 3%)`."""
    names = [_named(each.data, each.measure) for each in verdicts]
    if all(each.bound == 0 for each in verdicts):
        return f"no change in {listing(names, last='or')}"
    parts = (
        name + (f" (at most {limit([each])})" if bounded([each]) else "")
        for name, each in zip(names, verdicts, strict=True)
    )
    return f"no clear change in {listing(parts, last='or')}"


def _together(data: ReportData, both: Verdict) -> str:
    """How two changes made together compare with what each does alone, added up."""
    variants = [each.variant for each in both.effects]
    found = judge(data, [data.effects(both.measure, variants, "interaction")])
    if not bounded(found):
        return ""
    (extra,) = found
    if not extra.clear:
        small = abs(extra.mean.value) + extra.mean.margin < abs(both.mean.value) / 4
        return "about the two effects added up" * small
    share = extra.mean.value / both.mean.value
    degree = "a little " * (abs(share) < 0.2)
    return f"{degree}{'more' if share > 0 else 'less'} than the two effects added up"


def ranking(data: ReportData, verdicts: Sequence[Verdict], *, others: bool = False) -> str:
    """The changes that do most to one figure, and a bound on the rest.

    With `others`, some changes have been told already, and are not among the verdicts.
    """
    measure = verdicts[0].measure
    named = _strongest(data, verdicts)
    if not named:
        return nothing_found(data, verdicts, _named(data, measure), others=others)
    rest = [
        each for each in verdicts if all(_source(data, each) != _source(data, n) for n in named)
    ]
    # Said of each in turn, "most at 6 seats" would bury the sizes.
    peaks = [peak(each) * (each is named[0] or peak(each) != peak(named[0])) for each in named]
    parts = [
        f"{extent(each, _noun(measure) * (each is named[0]), named=each is named[0])}"
        f" with {data.change_name(each.variant)}{where}"
        for each, where in zip(named, peaks, strict=True)
    ]
    opening = capitalised(f"{'of the other changes, ' * others}{subject(measure)}")
    if _is_grid(data) and _dominates(data, named[0], verdicts):
        name = spoken(named[0].variant.changed[0])
        opening = f"By far the largest effect on {_named(data, measure)} is that of {name}: "
        opening += "it is" if measure.player else subject(measure)
        if parts[1:]:
            opening, parts = f"{opening} {parts[0]}. Next come{'s' * (not parts[2:])}", parts[1:]
    sweeps = [each for each in named if data.is_sweep(each.variant.changed[0])]
    steady = bool(sweeps) and all(_grows_steadily(data, each, verdicts) for each in sweeps)
    swept = listing(dict.fromkeys(spoken(each.variant.changed[0]) for each in sweeps))
    text = f"{opening} {listing(parts)}{f'; values of {swept} in between do less' * steady}."
    if bounded(rest):
        kind = "factor" if _is_grid(data) else "change"
        text += f" {BOUND} other {kind} moves that by more than {limit(rest, named=False)}."
    return text


def headline(data: ReportData, measure: Measure, variants: Sequence[Variant]) -> str:
    """The main finding about one figure among these variants, short enough for a chart's title."""
    if measure.key == "win_rate" and (others := list(filter(data.changes_fair_share, variants))):
        variants = [each for each in variants if each.changed and each not in others]
        if not variants:
            return f"With {data.change_name(others[0])}, a fair share of the wins changes too"
        rest = headline(data, measure, variants)
        return f"Partners aside, {rest[0].lower()}{rest[1:]}"
    question = [data.effects(measure, [v for v in each if v in variants]) for each in data.changes]
    verdicts = judge(data, question)
    if not (found := [each for each in verdicts if each.found]):
        most = f": {limit(verdicts)} at most" if bounded(verdicts) else ""
        return f"No clear change in {_named(data, measure)}{most}"
    best = max(found, key=lambda each: each.strength / len(each.variant.changed))
    size = extent(best, _noun(measure))
    if best.depends and best.depends[0].steady and dependence(best):
        size += f", {trend(best.depends[0])}"
    return f"With {data.change_name(best.variant)}, {subject(measure)} {size}"


def bounded(verdicts: Sequence[Verdict]) -> bool:
    """Whether there is a bound to give: they have intervals, and not all are exactly zero."""
    return all(each.bounded for each in verdicts) and any(each.bound for each in verdicts)


def nothing_found(
    data: ReportData, verdicts: Sequence[Verdict], what: str, *, others: bool = False
) -> str:
    """That no change clearly moves `what`, and how far one could at most."""
    if all(each.bound == 0 for each in verdicts):
        return f"No {'other ' * others}change makes any difference to {what}."
    most = f" by more than {limit(list(verdicts))}" if bounded(verdicts) else ""
    if len(data.changes) == 1:
        change = data.change_name(verdicts[0].variant)
        most = f" (at most {limit(list(verdicts))})" if most else ""
        return f"With {change}, there is no clear change in {what}{most}."
    return f"No {'other ' * others}change clearly moves {what}{f', and none{most}' * bool(most)}."


def _source(data: ReportData, verdict: Verdict) -> object:
    """In a grid or a sweep, the levels of one factor count as one cause."""
    factor = verdict.variant.changed[0]
    return factor if _is_grid(data) or data.is_sweep(factor) else verdict.variant


def _strongest(data: ReportData, verdicts: Sequence[Verdict]) -> list[Verdict]:
    """The few that do most, with the largest rise and the largest fall among them."""
    best: dict[object, Verdict] = {}
    for each in sorted(verdicts, key=lambda each: -_rank(each)):
        if each.found and not (best and each.negligible):
            best.setdefault((_source(data, each), each.mean.value > 0), each)
    ordered = list(best.values())
    sources = list(dict.fromkeys(_source(data, each) for each in ordered))[:MOST_NAMED]
    large = [each for each in ordered if each.strength > ordered[0].strength / 10]
    named = [each for each in large if _source(data, each) in sources]
    ways = {each.mean.value > 0 for each in named}
    opposite = [each for each in ordered if (each.mean.value > 0) not in ways and each.clear]
    return named + opposite[:1]


def _dominates(data: ReportData, best: Verdict, verdicts: Sequence[Verdict]) -> bool:
    rest = [each.bound for each in verdicts if _source(data, each) != _source(data, best)]
    return bool(rest) and abs(best.mean.value) - best.mean.margin > DOMINANT * max(rest)


def _grows_steadily(data: ReportData, best: Verdict, verdicts: Sequence[Verdict]) -> bool:
    """Whether a sweep has values between its baseline and this one, and each adds to the effect."""
    factor = best.variant.changed[0]
    start, end = data.values(factor)[0], best.variant.vary[factor]
    own = {v.variant.vary[factor]: v.mean.value for v in verdicts if v.variant.changed == (factor,)}
    steps = [at for at in own if min(start, end) <= at <= max(start, end)]
    steps.sort(key=lambda at: abs(at - start))
    sizes = [0, *(math.copysign(1, best.mean.value) * own[at] for at in steps)]
    return len(steps) > 1 and all(a < b for a, b in pairwise(sizes))
