"""Effects as sentences. Sizes come first, and only a clear effect is claimed."""

import math
from collections import defaultdict
from collections.abc import Sequence

from uno_sim.report.formatting import capitalised, listing, rough
from uno_sim.report.measures import GAME_LENGTH, MATCH_LENGTH, Measure
from uno_sim.report.model import Effect, ReportData, Variant

MOST_CHANGES_IN_TURN = 4
_MORE_GAMES = " The run is too short to tell more."


def effect_findings(data: ReportData) -> list[str]:
    """Each change in turn, or where there are many, the ones that do most."""
    if len(data.changes) <= MOST_CHANGES_IN_TURN:
        return [_change(data, variants) for variants in data.changes]
    measures = [*GAME_LENGTH, *(MATCH_LENGTH[:1] if data.matches else ()), *data.players[:1]]
    own = [_change(data, variants) for variants in _presets(data)]
    return [*own, *(_extremes(data, measure) for measure in measures)]


def fun_findings(data: ReportData) -> list[str]:
    if not data.fun:
        return []
    many = len(data.changes) > MOST_CHANGES_IN_TURN
    own = [
        f"With {data.change_name(variants[0])}, a game has {_clauses(data, data.fun, variants)}."
        for variants in (_presets(data) if many else data.changes)
    ]
    return own + [_extremes(data, measure) for measure in data.fun if many]


def _presets(data: ReportData) -> list[list[Variant]]:
    """The changes that only swap one whole rule set for another. Each deserves its own sentence."""

    def swaps(variant: Variant) -> bool:
        factor, *others = variant.changed
        keys = list(data.keys_set(factor, variant.vary[factor])) or [factor]
        return not others and keys == ["preset"]

    return [variants for variants in data.changes if swaps(variants[0])]


def interaction_findings(data: ReportData) -> list[str]:
    """Whether two changes together do what each does alone, added up."""
    pairs = [variants for variants in data.changes if len(variants[0].changed) == 2]
    if len(pairs) != 1:
        return []
    opening = f"Set against the sum of what each does alone, {data.change_name(pairs[0][0])}"
    return [f"{opening} together give {_clauses(data, GAME_LENGTH, pairs[0], 'interaction')}."]


def _change(data: ReportData, variants: Sequence[Variant]) -> str:
    parts = [f"a game has {_clauses(data, GAME_LENGTH, variants)}"]
    if data.matches:
        parts.append(f"a match has {_clauses(data, MATCH_LENGTH, variants)}")
    for rate in data.players[:1]:
        if effects := data.effects(rate, variants):
            parts.append(_win_clause(effects))
    found = [data.effects(each, variants) for each in (*data.lengths, *data.players[:1])]
    unsettled = [_unsettled(effects) for effects in found if effects]
    opening = f"With {data.change_name(variants[0])}"
    if all(unsettled):
        return f"{opening}, the run is too short to tell whether length or wins change."
    return f"{opening}, {'; '.join(parts)}.{_MORE_GAMES * any(unsettled)}"


def _clauses(
    data: ReportData,
    measures: Sequence[Measure],
    variants: Sequence[Variant],
    kind: str = "difference",
) -> str:
    """`5% to 9% fewer turns and no clear change in cards played`: one change, over the settings."""
    clauses, doubts = [], defaultdict(list)
    for effects in filter(None, (data.effects(each, variants, kind) for each in measures)):
        noun = effects[0].measure.noun
        if any(each.clear for each in effects):
            clauses.append(f"{_span(effects, 'fewer', 'more')} {noun}{_caveat(effects)}")
        else:
            doubts[_doubt(effects)].append(noun)
    clauses += [f"{doubt} in {listing(nouns, last='or')}" for doubt, nouns in doubts.items()]
    return listing(clauses)


def _win_clause(effects: Sequence[Effect]) -> str:
    noun = effects[0].measure.noun
    if not any(each.clear for each in effects):
        return f"there is {_doubt(effects)} in {noun}"
    return f"{noun} is {_span(effects, 'lower', 'higher')}{_caveat(effects)}"


def _span(effects: Sequence[Effect], down: str, up: str) -> str:
    """The range of the clear effects."""
    clear = [each for each in effects if each.clear]
    if any(math.isnan(each.size) for each in clear):
        return up
    low, high = min(clear, key=_size), max(clear, key=_size)
    if low.size < 0 < high.size:
        return f"from {amount(low)} {down} to {amount(high)} {up}"
    direction, (least, most) = (up, (low, high)) if low.size > 0 else (down, (high, low))
    if amount(least) == amount(most):
        return f"{amount(most)} {direction}"
    return f"{amount(least).removesuffix(' points')} to {amount(most)} {direction}"


def _size(effect: Effect) -> float:
    return effect.size


def amount(effect: Effect) -> str:
    return rough(effect.size) + (" points" if effect.measure.rate else "%")


def _caveat(effects: Sequence[Effect]) -> str:
    if all(each.negligible for each in effects):
        return " (too little to matter)"
    clear = sum(each.clear for each in effects)
    return f" (clear in {clear} of {len(effects)} settings)" if clear < len(effects) else ""


def _unsettled(effects: Sequence[Effect]) -> bool:
    """Whether nothing is clear, and yet something that matters could be hiding."""
    return not any(each.clear for each in effects) and not all(each.negligible for each in effects)


def _doubt(effects: Sequence[Effect]) -> str:
    return "no clear change" if _unsettled(effects) else "no change that matters"


def _extremes(data: ReportData, measure: Measure) -> str:
    """The largest clear fall and rise in one measure, among the changes without a sentence."""
    told = [each for variants in _presets(data) for each in variants]
    effects = [e for e in data.effects(measure) if not math.isnan(e.size) and e.variant not in told]
    subject = capitalised(measure.noun if measure.player else measure.name)
    which = "other change" if told else "change"
    if not (clear := [each for each in effects if each.clear]):
        doubt = f"{_doubt(effects)} in any {'other ' * bool(told)}variant"
        return f"{subject}: {doubt}.{_MORE_GAMES * _unsettled(effects)}"
    if all(each.negligible for each in effects):
        return f"{subject}: no {which} does enough to matter."
    falls, rises = ([each for each in clear if sign * each.size > 0] for sign in (-1, 1))
    ways = (falls, "fall"), (rises, "rise")
    parts = [_furthest(data, some, way) for some, way in ways if some]
    opening = f"{subject}: {'of the other changes, ' * bool(told)}"
    return f"{opening}the largest {'; the largest '.join(parts)}."


def _furthest(data: ReportData, effects: Sequence[Effect], direction: str) -> str:
    most = max(effects, key=lambda each: abs(each.size))
    setting = data.setting_name(most.variant)
    where = f"with {data.change_name(most.variant)}" + (f" at {setting}" if setting else "")
    return f"{direction} is {amount(most)}, {where}{' (too little to matter)' * most.negligible}"
