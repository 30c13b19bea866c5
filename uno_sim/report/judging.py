"""Which findings a run supports, and which of them make its verdict.

Each leading figure is a question: what do the changes do to it? The answer is given for one
setting, the usual one if it shows anything, so that it can be in plain numbers. Another finding
then says where the effect differs most. A claim must be clear after Holm's correction over every
effect that could have been picked in its place, since one result in twenty looks large by chance.

Each finding has a priority, and the three that come first are the verdict. Everything is worked
out from the intervals in the tables, so a stored folder needs no games.
"""

import math
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import groupby, pairwise, permutations
from statistics import NormalDist

import pandas as pd

from uno_sim.metrics import NEGLIGIBLE_RATE
from uno_sim.report import findings as kinds
from uno_sim.report.findings import Finding, Findings, Share
from uno_sim.report.model import (
    FEW_CHANGES,
    SIGNIFICANCE,
    Effect,
    Estimate,
    Measure,
    ReportData,
    estimate,
)
from uno_sim.report.variants import Variant
from uno_sim.stats.intervals import holm, student_quantile
from uno_sim.stats.power import games_to_tell

VERDICT = 3  # findings
MOST_NAMED = 3  # changes in one finding
FEW_DEALS = 10  # under this, a run tells nothing
ENOUGH_GAMES = 1000  # under this, finding no effect says little
SMALL = 2  # percentage points. Win rates that all move by less are told by their bound
WIDE = 10  # points, or per cent. A wider bound says nothing
NOTABLE = 1.5  # points, or per cent: the least difference between two effects that is worth words
NEGLIGIBLE_ELO = 3.5  # half a percentage point of a pair's wins


class Priority(IntEnum):
    ANSWER = 0  # to a question that the file asks
    SECOND = 1  # the rest of that answer
    DETAIL = 2
    ASIDE = 3  # never in the verdict


Ranked = Iterator[tuple[Priority, Finding]]


def judge(data: ReportData) -> Findings:
    notes = list(_notes(data))
    if not data.variants:
        return Findings(notes, [], [])
    found = _each_once(list(_candidates(data.pooled)))
    ranked = sorted(found, key=lambda pair: pair[0])[:VERDICT]
    first = {id(finding) for priority, finding in ranked if priority < Priority.ASIDE}
    verdict = [finding for _, finding in found if id(finding) in first]
    further = [finding for _, finding in found if id(finding) not in first]
    return Findings(notes, verdict, further)


def _candidates(data: ReportData) -> Ranked:
    """Everything worth saying, in the order in which it would be said."""
    usual = data.usual(data.variants)[0]
    length = next((each for each in data.leading if each.group != "outcome"), Measure.of("turns"))
    if data.nobody_won:
        yield Priority.ANSWER, kinds.NobodyWon()
    elif data.blocks < FEW_DEALS and not data.averaged:
        yield Priority.ANSWER, kinds.TooFewGames(ENOUGH_GAMES)
        yield Priority.ANSWER, level(data, length, usual)
    elif data.tournament:
        yield from _tournament(data)
        yield Priority.ASIDE, level(data, length, usual)
    else:
        yield from _experiment(data, usual)


def _experiment(data: ReportData, usual: Variant) -> Ranked:
    unsettled: list[Effect] = []
    answered = True
    for measure, asked in _questions(data):
        wins = measure.group == "outcome"
        found = list((_of_players if wins else _of_the_table)(data, measure, usual))
        if not asked:
            found = [(Priority.ASIDE, each) for rank, each in found if rank == Priority.ANSWER]
        yield from found
        effects = _effects(data, measure, data.variants)
        if asked and effects and not _clear(effects):
            steady = any(isinstance(each, kinds.Steady) for _, each in found)
            unsettled += filter(_could_matter, effects) if steady else effects
            answered &= steady
    if unsettled:
        needed = max(_games_to_show(data, each, len(data.changes)) for each in unsettled)
        measures = dict.fromkeys(Measure.of(each.measure.key) for each in unsettled)
        priority = Priority.ASIDE if answered else Priority.ANSWER
        yield priority, kinds.TooFewGames(needed, measures=list(measures))
    if edge := seat_edge(data, usual):
        yield Priority.ASIDE, edge


def _questions(data: ReportData) -> list[tuple[Measure, bool]]:
    """The figures to speak of, each with whether the file asks about it.

    Without a `headline` it asks about wins and one measure of length, or about wins alone where
    only the players are varied. Of the fun figures, the one that moves most is told.
    """
    if data.headline:
        found = [(each, each in data.headline) for each in data.leading]
    else:
        length = next(each for each in data.leading if each in data.lengths)
        of_players = data.roster and data.changes and data.varies_only_players
        asks_length = length.unit == "minutes" or not of_players
        found = [
            (each, asks_length if each == length else each.group == "outcome")
            for each in data.leading
            if each == length or each not in data.lengths
        ]
    fun = [each for m in data.fun if m not in data.leading for each in _clear(data.effects(m))]
    if fun := [each for each in fun if each.baseline]:
        found.append((max(fun, key=lambda e: abs(e.change.value / e.baseline)).measure, False))
    return found


def _each_once(found: list[tuple[Priority, Finding]]) -> list[tuple[Priority, Finding]]:
    """Drops what repeats an earlier finding, if only in another measure of length."""

    def story(finding: Finding) -> object:
        match finding:
            case kinds.Moved([first, *_] as effects) if first.measure.group in ("length", "match"):
                changes = frozenset(each.variant for each in effects)
                return changes, first.change.value > 0, first.measure.group
            case kinds.Varies(usual, other) if usual.measure.group in ("length", "match"):
                return usual.variant, other.variant
            case kinds.Leader(key, variant):
                return key, variant
        return id(finding)

    stories: dict[object, tuple[Priority, Finding]] = {}
    for each in found:
        stories.setdefault(story(each[1]), each)
    return list(stories.values())


def _of_the_table(data: ReportData, measure: Measure, usual: Variant) -> Ranked:
    found = list(changes(data, measure, data.variants))
    if not any(isinstance(each, kinds.Moved) for _, each in found):
        yield Priority.SECOND if found else Priority.ANSWER, level(data, measure, usual)
    yield from found
    if not data.changes and (apart := extremes(data, measure, data.variants)):
        yield Priority.SECOND, apart


def _of_players(data: ReportData, measure: Measure, usual: Variant) -> Ranked:
    key = "win_rate" if measure.key == "place" else measure.key
    before = leader(data, usual, key)
    many = len(data.roster) > 2 and measure == data.leading[0] and not measure.player
    asked = many or not data.changes
    if before and (asked or before.clear):
        yield Priority.ANSWER if asked else Priority.ASIDE, before
    yield from changes(data, measure, data.variants)
    if key != "win_rate" or not data.roster:
        return
    if not data.changes and (apart := extremes(data, data.players[0], data.variants)):
        yield Priority.SECOND, apart
    if crossing := _breaks_even(data):
        yield Priority.SECOND, crossing
    yield from _other_leaders(data, usual, before)
    if asked and before and not before.clear:
        (one, first), (other, second), *_ = _shares(data, usual).items()
        gap = _around(first.value - second.value, first.margin + second.margin)
        if gap.high > NEGLIGIBLE_RATE and (needed := enough_games(data, gap, NEGLIGIBLE_RATE)):
            yield Priority.DETAIL, kinds.TooFewGames(needed, players=[one, other])


def _other_leaders(data: ReportData, usual: Variant, before: kinds.Leader | None) -> Ranked:
    """Who leads where a change makes a new contest, or gives the old one to somebody else."""

    def contest(variant: Variant) -> tuple[float, frozenset[str]]:
        return data.fair_share(variant), frozenset(_shares(data, variant))

    contests, leaders = {contest(usual)}, {before.first.name} if before else set()
    for variant in data.usual(data.variants)[1:]:
        if not (after := leader(data, variant)) or len(contests) > MOST_NAMED:
            continue
        if contest(variant) not in contests:
            yield Priority.ANSWER if len(contests) == 1 else Priority.SECOND, after
        elif after.clear and after.first.name not in leaders and len(data.roster) > 2:
            yield Priority.DETAIL, after
        else:
            continue
        contests.add(contest(variant))
        leaders.add(after.first.name)
    games = leader(data, usual, "game_win_rate") if data.matches else None
    if before and games and games.clear and games.first.name != before.first.name:
        yield Priority.ASIDE, games


def level(data: ReportData, measure: Measure, variant: Variant) -> kinds.Level:
    found = data.level(variant, measure)
    return kinds.Level(measure, variant, found.value if found else math.nan)


def extremes(data: ReportData, measure: Measure, variants: Sequence[Variant]) -> kinds.Range | None:
    """Where a figure is least and most, if those clearly differ. Wins go by their edge."""
    found = {
        each: own.plus(-data.fair_share(each) if measure.player else 0)
        for each in variants
        if (own := data.level(each, measure))
    }
    if len(found) < 2:
        return None
    least, most = (pick(found, key=lambda each: found[each].value) for pick in (min, max))
    if not _apart(found[least], found[most], math.comb(len(found), 2)):
        return None
    return kinds.Range(level(data, measure, least), level(data, measure, most))


def changes(data: ReportData, measure: Measure, variants: Sequence[Variant]) -> Ranked:
    """What the changes among these variants do to a figure. Nothing, if the run cannot tell."""
    effects = _effects(data, measure, variants)
    clear = _clear(effects)
    reaches = [abs(each.size.value) + each.size.margin for each in effects]
    bound = math.inf if any(map(math.isnan, reaches)) else max(reaches, default=math.inf)
    small = measure.key == "win_rate" and bound <= SMALL and len(data.changes) > 1
    if clear and not small:
        largest = max(clear, key=lambda each: abs(each.change.value))
        yield from _moves(data, [e for e in effects if e.measure == largest.measure], clear)
    elif effects and data.played * (len(data.changes) if data.averaged else 1) >= ENOUGH_GAMES:
        same = not any(each.change.value or each.change.margin for each in effects)
        whose = {each.measure for each in effects}
        if same or bound <= WIDE:
            told = measure if len(whose) > 1 else whose.pop()
            yield Priority.ANSWER, kinds.Steady(told, 0 if same else bound)


def main_change(data: ReportData, measure: Measure, variants: Sequence[Variant]) -> Finding | None:
    """The one thing to say of what the changes do to a figure."""
    _, found = next(changes(data, measure, variants), (None, None))
    return kinds.Moved(found.effects[:1]) if isinstance(found, kinds.Moved) else found


def _effects(data: ReportData, measure: Measure, variants: Sequence[Variant]) -> list[Effect]:
    """A figure that names no player is that of the player singled out, or else everybody's.

    Of two players, one mirrors the other. Partners double every win rate, which is no effect.
    """
    if measure.group != "outcome":
        return data.effects(measure, variants)
    measures = data.of_players(measure)
    if len(measures) > 1 and (data.singled_out or len(measures) == 2):
        measures = [each for each in measures if each.player == data.players[0].player]
    alike = [each for each in variants if not data.changes_fair_share(each)]
    return [effect for each in measures for effect in data.effects(each, alike)]


def _clear(effects: Sequence[Effect]) -> list[Effect]:
    corrected = holm([each.p for each in effects])
    return [e for e, p in zip(effects, corrected, strict=True) if e.clear and p < SIGNIFICANCE]


def _could_matter(effect: Effect) -> bool:
    reach = abs(effect.change.value) + effect.change.margin
    return reach > effect.measure.negligible(effect.baseline)


def _moves(data: ReportData, effects: Sequence[Effect], clear: Sequence[Effect]) -> Ranked:
    """The changes that raise a figure and those that lower it, in one setting."""
    found = [each for each in effects if each in clear]
    found = [each for each in found if len(each.variant.changed) == 1] or found
    setting = data.usual([each.variant for each in found])[0].across
    here = [each for each in found if each.variant.across == setting]
    here.sort(key=lambda each: (not _is_preset(data, each.variant), -abs(each.change.value)))
    doubtful = [
        each.variant
        for each in effects
        if each.variant.across == setting and len(each.variant.changed) == 1 and each not in clear
    ]
    if len(data.changes) > FEW_CHANGES or data.averaged:
        here, doubtful = _worth_naming(data, here), []
    rising = here[0].change.value > 0
    same = [each for each in here if (each.change.value > 0) == rising]
    yield Priority.ANSWER, kinds.Moved(same[:MOST_NAMED], doubtful)
    if opposite := [each for each in here if each not in same]:
        yield Priority.SECOND, kinds.Moved(opposite[:MOST_NAMED])
    same_change = [each for each in effects if each.variant.vary == here[0].variant.vary]
    holds = all(each in clear and (each.change.value > 0) == rising for each in same_change)
    if other := _differs_most(here[0], same_change):
        yield Priority.DETAIL, kinds.Varies(here[0], other)
    elif holds and len(same_change) == len(data.settings) > 1:
        yield Priority.DETAIL, kinds.Holds(here[0])


def _is_preset(data: ReportData, variant: Variant) -> bool:
    """A whole other set of rules is named first, as the other changes tend to be its parts."""
    factor = variant.changed[0]
    return list(data.keys_set(factor, variant.vary[factor])) == ["preset"]


def _worth_naming(data: ReportData, effects: Sequence[Effect]) -> list[Effect]:
    """Of a sweep or a grid's factor, the value that does most each way. Nothing negligible."""
    best: dict[object, Effect] = {}
    for each in effects:
        factor = each.variant.changed[0]
        cause = factor if data.averaged or data.is_sweep(factor) else each.variant
        if not best or abs(each.change.value) > each.measure.negligible(each.baseline):
            best.setdefault((cause, each.change.value > 0), each)
    return list(best.values())


def _differs_most(usual: Effect, effects: Sequence[Effect]) -> Effect | None:
    """The same change where one `across` factor differs, if it clearly does something else."""
    across = usual.variant.across.items()
    others = [each for each in effects if len(each.variant.across.items() - across) == 1]

    def gap(other: Effect) -> float:
        return abs(other.size.value - usual.size.value)

    notable = max(NOTABLE, abs(usual.size.value) / 5)
    found = [e for e in others if gap(e) > notable and _apart(usual.size, e.size, len(others))]
    return max(found, key=gap, default=None)


def _apart(one: Estimate, other: Estimate, pairs: int = 1) -> bool:
    """Whether two estimates clearly differ, if they were picked from so many pairs.

    Their margins are added, which holds however the two depend on each other.
    """
    quantile = NormalDist().inv_cdf
    widened = quantile(SIGNIFICANCE / 2 / pairs) / quantile(SIGNIFICANCE / 2)
    return abs(one.value - other.value) > widened * (one.margin + other.margin)


def _shares(data: ReportData, variant: Variant, key: str = "win_rate") -> dict[str, Estimate]:
    """Each player's or pair's, largest first."""
    if key == "last_rate":
        levels = ((name, data.level(variant, data.owned(key, name))) for name in data.roster)
        found = {name: each for name, each in levels if each}
    else:
        found = {
            data.side(variant, row["player"]): estimate(row, "edge").plus(row["fair_share"])
            for row in data.rows("skill", variant)
            if row["unit"] == (data.unit if key == "win_rate" else "game")
        }
    return dict(sorted(found.items(), key=lambda pair: -pair[1].value))


def leader(data: ReportData, variant: Variant, key: str = "win_rate") -> kinds.Leader | None:
    """None where there is no contest."""
    if len(shares := _shares(data, variant, key)) < 2:
        return None
    (one, most), (other, next_most), *_ = shares.items()
    first, second = Share(one, most.value), Share(other, next_most.value)
    clear = data.blocks >= FEW_DEALS and _apart(most, next_most)
    return kinds.Leader(key, variant, first, second, clear)


def _breaks_even(data: ReportData) -> kinds.BreaksEven | None:
    """In a sweep of a player's own trait, the first setting in which its edge changes sign."""
    if len(data.vary) != 1 or not data.is_sweep(factor := data.vary[0]):
        return None
    if (player := data.owner(factor)) is None:
        return None
    for setting in data.settings:
        above = {
            each: rate.value > data.fair_share(each)
            for each in sorted(setting, key=lambda each: each.vary[factor])
            if (rate := data.level(each, data.win_rate(player)))
            and _apart(rate, _around(data.fair_share(each)), len(data.variants))
        }
        for one, other in pairwise(above):
            if above[one] != above[other]:
                return kinds.BreaksEven(player, *((one, other) if above[one] else (other, one)))
    return None


def seat_edge(data: ReportData, variant: Variant) -> kinds.SeatEdge | None:
    """Where different players keep their seats, an edge may be the player's, so none is claimed."""
    if data.keep_their_seats or data.blocks < FEW_DEALS:
        return None
    rows, fair = data.rows("seats", variant), data.fair_share(variant)
    best = max(rows[0], rows[-1], key=lambda row: row["win_rate"])
    rate = estimate(best, "win_rate")
    if rate.value - fair > NEGLIGIBLE_RATE and _apart(rate, _around(fair), 2):
        return kinds.SeatEdge(variant, best is rows[-1], rate.value)
    return None


def _games_to_show(data: ReportData, effect: Effect, rivals: int) -> int:
    smallest = effect.measure.negligible(effect.baseline or 1)
    return enough_games(data, effect.change, smallest, rivals) or ENOUGH_GAMES


def _around(value: float, margin: float = 0) -> Estimate:
    return Estimate(value, value - margin, value + margin)


def enough_games(data: ReportData, gap: Estimate, smallest: float, rivals: int = 1) -> int | None:
    """The games or matches a variant that would show a gap, or that it is under `smallest`."""
    # An estimate that is not clear is mostly noise, so only what its interval vouches for counts.
    assured = max(abs(gap.value) - gap.margin, 0)
    # From a few deals an interval is many standard errors wide, which a longer run's will not be.
    se = gap.margin / student_quantile(max(data.blocks - 1, 1))
    needed = games_to_tell(assured, se, data.played, smallest, rivals)
    return needed and max(needed, int(float(f"{2 * data.played:.2g}")))


def _tournament(data: ReportData) -> Ranked:
    heads = [strongest(data, [each]) for each in data.variants]
    usual = strongest(data, data.usual(data.variants)[:1])
    if all(each.clear and each.first.name == usual.first.name for each in heads):
        yield (
            Priority.ANSWER,
            strongest(data, list(dict.fromkeys([*usual.variants, *data.variants]))),
        )
    else:
        yield Priority.ANSWER, usual
        told = {usual.first.name} if usual.clear else set()
        for each in heads:
            if each.clear and each.first.name not in told:
                told.add(each.first.name)
                yield Priority.SECOND, each
    if data.changes:
        swaps = [swap for each in data.variants for swap in _overtakings(data, each)]
        yield Priority.ANSWER, kinds.Reordered(swaps)
    if tie := _highest_tie(data, usual.variants[0]):
        yield Priority.DETAIL, tie
    if cycle := next((ring for each in data.variants for ring in _cycles(data, each)), None):
        yield Priority.SECOND, cycle


def strongest(data: ReportData, variants: Sequence[Variant]) -> kinds.Strongest:
    rows = data.rows("ratings", variants[0])
    first, second = (Share(row["player"], row["win_rate"]) for row in rows[:2])
    return kinds.Strongest(variants, first, second, rows[0]["clear_of_next"])


def _overtakings(data: ReportData, variant: Variant) -> list[tuple[Variant, str, str]]:
    def tiers(each: Variant) -> dict[str, int]:
        """For each entrant, how many clear gaps there are above it."""
        rows = data.rows("ratings", each)
        return {
            row["player"]: sum(above["clear_of_next"] for above in rows[:at])
            for at, row in enumerate(rows)
        }

    before, after = tiers(data.baseline_of(variant)), tiers(variant)
    pairs = permutations([name for name in after if name in before], 2)
    return [(variant, a, b) for a, b in pairs if after[a] < after[b] and before[a] > before[b]]


def _highest_tie(data: ReportData, variant: Variant) -> kinds.TooFewGames | None:
    ratings = data.rows("ratings", variant)
    for pair in pairwise(ratings):
        first, second = (estimate(row, "rating") for row in pair)
        gap = _around(first.value - second.value, math.hypot(first.margin, second.margin))
        if pair[0]["clear_of_next"] or gap.high <= NEGLIGIBLE_ELO:
            continue
        if needed := enough_games(data, gap, NEGLIGIBLE_ELO, len(ratings) - 1):
            return kinds.TooFewGames(needed, players=[row["player"] for row in pair])
    return None


def _cycles(data: ReportData, variant: Variant) -> Iterator[kinds.Cycle]:
    for _, steps in groupby(data.rows("cycles", variant), lambda step: step["cycle"]):
        yield kinds.Cycle(variant, [step["player"] for step in steps])


def _notes(data: ReportData) -> Iterator[Finding]:
    missed = [row for row in data.tables.precision.to_dict("records") if not row["met"]]
    if not data.tables.manifest["complete"]:
        yield kinds.StoppedEarly()
    elif missed:
        needed = [int(row["games_needed"]) for row in missed if pd.notna(row["games_needed"])]
        figures = list(dict.fromkeys(row["figure"] for row in missed))
        yield kinds.PrecisionMissed(figures, max(needed, default=None))
    for name, where in data.tables.manifest.get("idle_house_rules", {}).items():
        yield kinds.IdleRule(name, where)
    if count := data.total("unfinished"):
        worst = max(data.variants, key=lambda v: v.summary["unfinished"] / v.summary["games"])
        yield kinds.UnfinishedGames(count, worst)
    if data.matches and (count := data.total("unfinished_matches")):
        yield kinds.UnfinishedMatches(count)
