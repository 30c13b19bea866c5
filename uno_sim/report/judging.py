"""Which findings a run supports, and which of them make its verdict.

Each leading figure is a question: what do the changes do to it? The answer is given for one
setting, the usual one if it shows anything, so that it can be in plain numbers. Another finding
then says where the effect differs most. A claim must be clear after Holm's correction over every
effect that could have been picked in its place, since one result in twenty looks large by chance.

Each finding has a rank, and the three that rank first are the verdict. Everything is worked out
from the intervals in the tables, so a stored folder needs no games.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise, permutations
from statistics import NormalDist
from typing import NamedTuple

from uno_sim.report import findings as kinds
from uno_sim.report.findings import Finding
from uno_sim.report.model import FEW_CHANGES, Effect, Interval, Measure, ReportData, estimate
from uno_sim.report.variants import VariantRow
from uno_sim.results.stats.intervals import ALPHA, games_to_tell, holm, student_quantile
from uno_sim.rules.metrics import NEGLIGIBLE_RATE

VERDICT = 3  # findings
FEW_DEALS = 10  # under this, a run tells nothing
ENOUGH_GAMES = 1000  # under this, finding no effect says little
# In percentage points, or for a count in per cent of the baseline:
SMALL = 2  # win rates that all move by less are told by their bound
WIDE = 5  # a wider bound says nothing
NOTABLE = 1.5  # the least difference between two effects that is worth words
NEGLIGIBLE_ELO = 3.5  # half a percentage point of a pair's wins

# The ranks: an answer to the file's question, the rest of it, a detail, and what is no verdict.
ANSWER, SECOND, DETAIL, ASIDE = range(4)
Ranked = Iterator[tuple[int, Finding]]


class Judgement(NamedTuple):
    notes: list[Finding]  # what limits all the rest
    verdict: list[Finding]
    further: list[Finding]


def judge(data: ReportData) -> Judgement:
    stories: dict[object, tuple[int, Finding]] = {}
    for rank, finding in _candidates(data.pooled) if data.variants else ():
        stories.setdefault(_story(finding), (rank, finding))
    found = list(stories.values())
    first = sorted((rank, at) for at, (rank, _) in enumerate(found) if rank < ASIDE)[:VERDICT]
    verdict = [each for at, (rank, each) in enumerate(found) if (rank, at) in first]
    further = [each for at, (rank, each) in enumerate(found) if (rank, at) not in first]
    return Judgement(list(_notes(data)), verdict, further)


def _story(finding: Finding) -> object:
    """The same for two findings that say one thing, if only in two measures of length."""
    match finding:
        case kinds.Moved([first, *_] as effects) if first.measure.group in ("length", "match"):
            changes = frozenset(each.variant for each in effects)
            return changes, first.change.value > 0, first.measure.group
        case kinds.Varies(usual, other) if usual.measure.group in ("length", "match"):
            return usual.variant, other.variant
        case kinds.Leader(key, _, name):
            return name, key == "last_rate"
    return id(finding)


def _notes(data: ReportData) -> Iterator[Finding]:
    precision = data.tables.precision
    if not data.tables.manifest["complete"]:
        yield kinds.StoppedEarly()
    elif len(precision) and len(missed := precision[~precision["met"]]):
        needed = max(map(int, missed["games_needed"].dropna()), default=None)
        yield kinds.PrecisionMissed(list(missed["figure"].unique()), needed)
    if total := data.total("unfinished"):
        yield kinds.Unfinished(total, "game")
    if data.matches and (total := data.total("unfinished_matches")):
        yield kinds.Unfinished(total, "match")


def _candidates(data: ReportData) -> Ranked:
    """Everything worth saying, in the order in which it would be said."""
    usual = data.usual(data.variants)[0]
    length = next((each for each in data.leading if each in data.lengths), Measure.of("turns"))
    for name, where in data.tables.manifest.get("idle_house_rules", {}).items():
        yield ANSWER, kinds.IdleRule(name, where)
    if data.nobody_won:
        yield ANSWER, kinds.NobodyWon()
    elif data.blocks < FEW_DEALS and not data.averaged:
        yield ANSWER, kinds.TooFewGames(ENOUGH_GAMES)
        yield ANSWER, level(data, length, usual)
    elif data.tournament:
        yield from _tournament(data, usual)
        yield ASIDE, level(data, length, usual)
    else:
        yield from _experiment(data, usual, length)


def _experiment(data: ReportData, usual: VariantRow, length: Measure) -> Ranked:
    unsettled: dict[Measure, int] = {}
    for measure, asked in _questions(data, length):
        found = list(changes(data, measure, data.variants))
        if asked and not found and (effects := _effects(data, measure, data.variants)):
            unsettled[measure] = max(_games_to_show(data, each) for each in effects)
        if measure.group == "outcome":
            found = list(_with_leaders(data, measure, usual, found))
        elif not any(isinstance(each, kinds.Moved) for _, each in found):
            found.insert(0, (SECOND if found else ANSWER, level(data, measure, usual)))
        own = data.players[0] if measure.key == "win_rate" and data.roster else measure
        if not data.changes and (apart := extremes(data, own, data.variants)):
            found.append((SECOND, apart))
        yield from found if asked else ((ASIDE, each) for rank, each in found if rank == ANSWER)
    if unsettled:
        yield ANSWER, kinds.TooFewGames(max(unsettled.values()), list(unsettled))
    yield from _breaks_even(data)
    if edge := seat_edge(data, usual):
        yield ASIDE, edge


def _questions(data: ReportData, length: Measure) -> Iterator[tuple[Measure, bool]]:
    """The figures to speak of, each with whether the file asks about it.

    Without a `headline` it asks about wins and one measure of length, or about wins alone where
    only the players are varied. Of the fun figures, the one that moves most is told.
    """
    of_players = data.roster and data.changes and data.varies_only_players
    for each in data.leading:
        if data.headline:
            yield each, each in data.headline
        elif each == length:
            yield each, each.unit == "minutes" or not of_players
        elif each not in data.lengths:
            yield each, each.group == "outcome"
    fun = [e for m in data.fun if m not in data.leading for e in data.effects(m) if e.baseline]
    if fun := _clear(fun):
        yield max(fun, key=lambda e: abs(e.change.value / e.baseline)).measure, False


def level(data: ReportData, measure: Measure, variant: VariantRow) -> kinds.Mean:
    return kinds.Mean(measure, variant, (data.level(variant, measure) or Interval(math.nan)).value)


def extremes(
    data: ReportData, measure: Measure, variants: Sequence[VariantRow]
) -> kinds.Range | None:
    """Where a figure is least and most, if those clearly differ. Wins go by their edge."""
    if measure.group == "outcome" and not measure.player:
        return None
    found = {
        each: own.plus(-data.fair_share(each) if measure.player else 0)
        for each in variants
        if (own := data.level(each, measure))
    }
    order = sorted(found, key=lambda each: found[each].value)
    if order[1:] and _apart(found[order[0]], found[order[-1]], math.comb(len(order), 2)):
        return kinds.Range(level(data, measure, order[0]), level(data, measure, order[-1]))
    return None


def changes(data: ReportData, measure: Measure, variants: Sequence[VariantRow]) -> Ranked:
    """What the changes among these variants do to a figure. Nothing, if the run cannot tell."""
    if not (effects := _effects(data, measure, variants)):
        return
    same = not any(each.change.value or each.change.margin for each in effects)
    reaches = [abs(each.size.value) + each.size.margin for each in effects]
    bound = 0 if same else math.inf if any(map(math.isnan, reaches)) else max(reaches)
    games = data.total(data.units) // len(data.settings) // 2 if data.averaged else data.played
    bounded, clear = bound <= WIDE and games >= ENOUGH_GAMES, _clear(effects)
    small = measure.key == "win_rate" and bound <= SMALL and len(data.changes) > 1
    # What only just stands out among many settings is the luckiest, and so is overstated.
    rough = data.settings[1:] and all(abs(e.change.value) < 2 * e.change.margin for e in clear)
    if clear and not (bounded and (small or rough)):
        largest = max(clear, key=lambda each: abs(each.change.value))
        yield from _moves(data, [e for e in effects if e.measure == largest.measure], clear)
    elif bounded:
        whose = measure if effects[0].measure != effects[-1].measure else effects[0].measure
        paired = measure.group == "outcome" and any(map(data.changes_fair_share, variants))
        yield ANSWER, kinds.Steady(whose, bound, paired)


def main_change(
    data: ReportData, measure: Measure, variants: Sequence[VariantRow]
) -> Finding | None:
    """The one thing to say of what the changes do to a figure."""
    _, found = next(changes(data, measure, variants), (None, None))
    return kinds.Moved(found.effects[:1]) if isinstance(found, kinds.Moved) else found


def _effects(data: ReportData, measure: Measure, variants: Sequence[VariantRow]) -> list[Effect]:
    """A player's figure that names nobody is that of the player singled out, or else everybody's.

    Of two players, one mirrors the other. Partners double every win rate, which is no effect.
    """
    measures = data.of_players(measure)
    if len(measures) > 1 and (data.singled_out or len(measures) == 2):
        measures = [each for each in measures if each.player == data.players[0].player]
    if measure.group == "outcome":
        variants = [each for each in variants if not data.changes_fair_share(each)]
    return [effect for each in measures for effect in data.effects(each, variants)]


def _clear(effects: Sequence[Effect]) -> list[Effect]:
    corrected = holm([each.p for each in effects])
    return [each for each, p in zip(effects, corrected, strict=True) if each.clear and p < ALPHA]


def _moves(data: ReportData, effects: Sequence[Effect], clear: Sequence[Effect]) -> Ranked:
    """The changes that raise a figure and those that lower it, in one setting."""
    alone = [each for each in effects if len(each.variant.changed) == 1]
    found = [each for each in alone if each in clear] or [each for each in effects if each in clear]
    setting = data.usual([each.variant for each in found])[0].across
    here = [each for each in found if each.variant.across == setting]
    # A whole other preset is named first, as the other changes tend to be its parts.
    here.sort(key=lambda e: (data.keys_changed(e.variant) != ["preset"], -abs(e.change.value)))
    doubtful = [e.variant for e in alone if e.variant.across == setting and e not in clear]
    if len(data.changes) > FEW_CHANGES or data.averaged:
        here, doubtful = _worth_naming(data, here), []
    most = 2 if data.averaged else 3  # a main effect takes more words, as each has its own start
    first, rising = here[0], here[0].change.value > 0
    same = [each for each in here if (each.change.value > 0) == rising]
    other = _differs_most(first, [e for e in effects if e.variant.vary == first.variant.vary])
    named = [each.variant.vary for each in same[:most]]
    agree = [e for e in found if e.variant.vary in named and (e.change.value > 0) == rising]
    everywhere = not other and len(agree) == len(named) * len(data.settings) > len(named)
    yield ANSWER, kinds.Moved(same[:most], doubtful, everywhere)
    if opposite := [each for each in here if each not in same]:
        yield SECOND, kinds.Moved(opposite[:most])
    if other:
        yield DETAIL, kinds.Varies(first, other)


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
    """Of one change's effects where one `across` factor differs, if that is clearly another."""
    near = [e for e in effects if len(e.variant.across.items() - usual.variant.across.items()) == 1]
    apart = (each for each in near if _apart(usual.size, each.size, len(near)))
    gaps = {abs(each.size.value - usual.size.value): each for each in apart}
    return (
        gaps[max(gaps)] if max(gaps, default=0) > max(NOTABLE, abs(usual.size.value) / 5) else None
    )


def _apart(one: Interval, other: Interval | float, pairs: int = 1) -> bool:
    """Whether two estimates clearly differ, if they were picked from so many pairs.

    Their margins are added, which holds however the two depend on each other.
    """
    value, margin = (other.value, other.margin) if isinstance(other, Interval) else (other, 0)
    widened = NormalDist().inv_cdf(ALPHA / 2 / pairs) / NormalDist().inv_cdf(ALPHA / 2)
    return abs(one.value - value) > widened * (one.margin + margin)


def _with_leaders(
    data: ReportData, measure: Measure, usual: VariantRow, moves: list[tuple[int, Finding]]
) -> Ranked:
    """Who leads at the baseline, then the `moves`, then who else leads after a change."""
    key = "win_rate" if measure.key == "place" else measure.key
    many = len(data.roster) > 2 and measure == data.leading[0] and not measure.player
    first = leader(data, usual, key)
    is_clear = isinstance(first, kinds.Leader)
    if first and (many or not data.changes):
        yield ANSWER, first
    elif first and is_clear:
        yield ASIDE, first
    yield from moves
    upsets = is_clear and len(data.roster) > 2  # of two, the moves tell it all
    for variant in data.usual(data.variants)[1:]:
        new = not first or data.changes_fair_share(variant)  # a contest that the baseline lacks
        if isinstance(found := leader(data, variant, key), kinds.Leader) and (new or upsets):
            yield ANSWER if new else DETAIL, found
    if data.matches and is_clear and (games := leader(data, usual, "game_win_rate")):
        yield ASIDE, games


def leader(data: ReportData, variant: VariantRow, key: str = "win_rate") -> Finding | None:
    """None where there is no contest."""
    shares = sorted(data.shares(variant, key).items(), key=lambda pair: -pair[1].value)
    if len(shares) < 2 or data.blocks < FEW_DEALS or data.nobody_won:
        return None
    (name, first), (other, second), *_ = shares
    if _apart(first, second):
        return kinds.Leader(key, variant, name, first.value)
    gap, margin = first.value - second.value, first.margin + second.margin
    needed = enough_games(data, gap, margin, NEGLIGIBLE_RATE)
    tie = kinds.TooClose(variant, (name, other), (first.value, second.value), True, needed)
    return tie if key == "win_rate" else None


def _breaks_even(data: ReportData) -> Ranked:
    """In a sweep of a player's own trait, the first setting in which its edge changes sign."""
    factor, *others = data.vary or [""]
    if others or not ((player := data.owner(factor)) and data.is_sweep(factor)):
        return
    for setting in data.settings:
        above = {
            each: rate.value > data.fair_share(each)
            for each in sorted(setting, key=lambda each: each.vary[factor])
            if (rate := data.level(each, data.win_rate(player)))
            and _apart(rate, data.fair_share(each), len(data.variants))
        }
        for pair in pairwise(above):
            if above[pair[0]] != above[pair[1]]:
                yield SECOND, kinds.BreaksEven(player, *sorted(pair, key=lambda v: not above[v]))
                return


def seat_edge(data: ReportData, variant: VariantRow) -> kinds.SeatEdge | None:
    """Where different players keep their seats, an edge may be the player's, so none is claimed."""
    rows, fair = data.rows("seats", variant), data.fair_share(variant)
    best = max(rows[0], rows[-1], key=lambda row: row["win_rate"])
    rate, telling = (
        estimate(best, "win_rate"),
        data.blocks >= FEW_DEALS and not data.keep_their_seats,
    )
    if telling and rate.value - fair > NEGLIGIBLE_RATE and _apart(rate, fair, 2):
        return kinds.SeatEdge(variant, best is rows[-1], rate.value)
    return None


def _games_to_show(data: ReportData, effect: Effect) -> int:
    change, smallest = effect.change, effect.measure.negligible(effect.baseline or 1)
    return (
        enough_games(data, change.value, change.margin, smallest, len(data.changes)) or ENOUGH_GAMES
    )


def enough_games(
    data: ReportData, gap: float, margin: float, smallest: float, rivals: int = 1
) -> int | None:
    """The games a variant that would show a gap, unless it is known to be under `smallest`."""
    if abs(gap) + margin <= smallest:
        return None
    # From a few deals an interval is many standard errors wide, which a longer run's will not be.
    se = margin / student_quantile(max(data.blocks - 1, 1))
    # An estimate that is not clear is mostly noise, so only what its interval vouches for counts.
    needed = games_to_tell(max(abs(gap) - margin, 0), se, data.played, smallest, rivals)
    return needed and max(needed, int(float(f"{2 * data.played:.2g}")))


def _tournament(data: ReportData, usual: VariantRow) -> Ranked:
    heads = {each: standing(data, each) for each in data.variants}
    names = {each.name if isinstance(each, kinds.Leader) else None for each in heads.values()}
    head = heads[usual]
    if isinstance(head, kinds.Leader) and len(names) == 1 < len(heads):
        head = head._replace(everywhere=True)
    yield ANSWER, head
    yield from ((SECOND, each) for each in heads.values() if isinstance(each, kinds.Leader))
    if data.changes:
        swaps = (kinds.Reordered(each, _overtakings(data, each)) for each in data.variants)
        yield ANSWER, next((each for each in swaps if each.pairs), kinds.Reordered())
    if ringed := [each for each in data.variants if data.rows("cycles", each)]:
        rows = data.rows("cycles", ringed[0])
        ring = [(row["player"], row["beats"]) for row in rows if row["cycle"] == rows[0]["cycle"]]
        yield SECOND, kinds.Cycle(ringed[0], ring)
    lower = (standing(data, usual, at) for at in range(1, len(data.rows("ratings", usual)) - 1))
    ties = (each for each in lower if isinstance(each, kinds.TooClose) and each.needed)
    if isinstance(head, kinds.Leader) and (tie := next(ties, None)):
        yield DETAIL, tie


def standing(data: ReportData, variant: VariantRow, place: int = 0) -> Finding:
    """Whether the entrant in this place of a ranking, counted from 0, is clear of the next."""
    rows = data.rows("ratings", variant)
    first, second = rows[place : place + 2]
    if first["clear_of_next"]:
        return kinds.Leader("rating", variant, first["player"], first["win_rate"])
    margin = math.hypot(estimate(first, "rating").margin, estimate(second, "rating").margin)
    gap = first["rating"] - second["rating"]
    needed = enough_games(data, gap, margin, NEGLIGIBLE_ELO, len(rows) - 1)
    names, rates = ((first[column], second[column]) for column in ("player", "win_rate"))
    return kinds.TooClose(variant, names, rates, place == 0, needed)


def _overtakings(data: ReportData, variant: VariantRow) -> list[tuple[str, str]]:
    # For each entrant, how many clear gaps there are above it.
    before, after = (
        {row["player"]: sum(r["clear_of_next"] for r in rows[:at]) for at, row in enumerate(rows)}
        for rows in (data.rows("ratings", each) for each in (data.baseline_of(variant), variant))
    )
    pairs = permutations([name for name in after if name in before], 2)
    return [(a, b) for a, b in pairs if after[a] < after[b] and before[a] > before[b]]
