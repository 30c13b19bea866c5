"""Effects as sentences. Sizes come first, and only a clear effect is claimed."""

import math
from collections import defaultdict
from collections.abc import Sequence

from uno_sim.report.measures import GAME_LENGTH, MATCH_LENGTH, Measure
from uno_sim.report.study import Effect, Study, Variant
from uno_sim.report.words import capitalised, listing, rough

MOST_CHANGES_IN_TURN = 4
_MORE_GAMES = " The run is too short to tell more."


def effect_findings(study: Study) -> list[str]:
    """Each change in turn, or where there are many, the ones that do most."""
    if len(study.changes) <= MOST_CHANGES_IN_TURN:
        return [_change(study, variants) for variants in study.changes]
    measures = [*GAME_LENGTH, *(MATCH_LENGTH[:1] if study.matches else ()), *study.players[:1]]
    own = [_change(study, variants) for variants in _presets(study)]
    return [*own, *(_extremes(study, measure) for measure in measures)]


def fun_findings(study: Study) -> list[str]:
    if not study.fun:
        return []
    many = len(study.changes) > MOST_CHANGES_IN_TURN
    own = [
        f"With {study.change_name(variants[0])}, a game has {_clauses(study, study.fun, variants)}."
        for variants in (_presets(study) if many else study.changes)
    ]
    return own + [_extremes(study, measure) for measure in study.fun if many]


def _presets(study: Study) -> list[list[Variant]]:
    """The changes that only swap one whole rule set for another. Each deserves its own sentence."""

    def swaps(variant: Variant) -> bool:
        factor, *others = variant.changed
        keys = list(study.keys_set(factor, variant.vary[factor])) or [factor]
        return not others and keys == ["preset"]

    return [variants for variants in study.changes if swaps(variants[0])]


def interaction_findings(study: Study) -> list[str]:
    """Whether two changes together do what each does alone, added up."""
    pairs = [variants for variants in study.changes if len(variants[0].changed) == 2]
    if len(pairs) != 1:
        return []
    opening = f"Set against the sum of what each does alone, {study.change_name(pairs[0][0])}"
    return [f"{opening} together give {_clauses(study, GAME_LENGTH, pairs[0], 'interaction')}."]


def _change(study: Study, variants: Sequence[Variant]) -> str:
    parts = [f"a game has {_clauses(study, GAME_LENGTH, variants)}"]
    if study.matches:
        parts.append(f"a match has {_clauses(study, MATCH_LENGTH, variants)}")
    for rate in study.players[:1]:
        if effects := study.effects(rate, variants):
            parts.append(_win_clause(effects))
    found = [study.effects(each, variants) for each in (*study.lengths, *study.players[:1])]
    unsettled = [_unsettled(effects) for effects in found if effects]
    opening = f"With {study.change_name(variants[0])}"
    if all(unsettled):
        return f"{opening}, the run is too short to tell whether length or wins change."
    return f"{opening}, {'; '.join(parts)}.{_MORE_GAMES * any(unsettled)}"


def _clauses(
    study: Study, measures: Sequence[Measure], variants: Sequence[Variant], kind: str = "difference"
) -> str:
    """`5% to 9% fewer turns and no clear change in cards played`: one change, over the settings."""
    clauses, doubts = [], defaultdict(list)
    for effects in filter(None, (study.effects(each, variants, kind) for each in measures)):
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


def _extremes(study: Study, measure: Measure) -> str:
    """The largest clear fall and rise in one measure, among the changes without a sentence."""
    told = [each for variants in _presets(study) for each in variants]
    effects = [
        e for e in study.effects(measure) if not math.isnan(e.size) and e.variant not in told
    ]
    subject = capitalised(measure.noun if measure.player else measure.name)
    which = "other change" if told else "change"
    if not (clear := [each for each in effects if each.clear]):
        doubt = f"{_doubt(effects)} in any {'other ' * bool(told)}variant"
        return f"{subject}: {doubt}.{_MORE_GAMES * _unsettled(effects)}"
    if all(each.negligible for each in effects):
        return f"{subject}: no {which} does enough to matter."
    falls, rises = ([each for each in clear if sign * each.size > 0] for sign in (-1, 1))
    ways = (falls, "fall"), (rises, "rise")
    parts = [_furthest(study, some, way) for some, way in ways if some]
    opening = f"{subject}: {'of the other changes, ' * bool(told)}"
    return f"{opening}the largest {'; the largest '.join(parts)}."


def _furthest(study: Study, effects: Sequence[Effect], direction: str) -> str:
    most = max(effects, key=lambda each: abs(each.size))
    setting = study.setting_name(most.variant)
    where = f"with {study.change_name(most.variant)}" + (f" at {setting}" if setting else "")
    return f"{direction} is {amount(most)}, {where}{' (too little to matter)' * most.negligible}"
