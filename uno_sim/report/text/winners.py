"""Who wins, which seat has an edge, and what the changes do to the players."""

from collections.abc import Sequence

from uno_sim.report.formatting import capitalised, listing, number, percent, plus_minus, shorten
from uno_sim.report.model import FEW_CHANGES, Effect, Estimate, Measure, ReportData, estimate
from uno_sim.report.text.changes import BOUND, bounded, has_few_changes, nothing_found, ranking
from uno_sim.report.text.sizes import amount, extent, limit, peak
from uno_sim.report.variants import LONGEST_NAME, Row, Variant
from uno_sim.report.verdicts import Verdict, average, judge

SMALL_POINTS = 2  # changes that all stay within this many percentage points are told as a bound
MOST_MOVERS = 3


def name_of(player: str | None) -> str:
    return shorten(player, LONGEST_NAME)


def nobody_won(data: ReportData, variants: Sequence[Variant]) -> bool:
    return not any(row["win_rate"] for each in variants for row in data.rows("seats", each))


def best_player(data: ReportData, variant: Variant, unit: str) -> Row:
    rows = (row for row in data.rows("skill", variant) if row["unit"] == unit)
    return max(rows, key=lambda row: row["edge"])


def rates(data: ReportData, variants: Sequence[Variant], unit: str) -> dict[str, Estimate]:
    """Each player's or pair's share of the wins, averaged over the variants, best first."""
    found: dict[str, dict[Variant, Estimate]] = {}
    for each in variants:
        for row in data.rows("skill", each):
            if row["unit"] == unit:
                rate = estimate(row, "edge").plus(row["fair_share"])
                found.setdefault(data.side(each, row["player"]), {})[each] = rate
    return _ordered({name: average(data, list(own.items())) for name, own in found.items()})


def _ordered(found: dict[str, Estimate], sign: int = -1) -> dict[str, Estimate]:
    return dict(sorted(found.items(), key=lambda pair: sign * pair[1].value))


def lead(found: dict[str, Estimate]) -> Estimate:
    """The first's gap to the second. What one wins the other loses, so their margins add up."""
    first, second, *_ = found.values()
    gap, margin = abs(first.value - second.value), first.margin + second.margin
    return Estimate(gap, gap - margin, gap + margin)


def leader(found: dict[str, Estimate]) -> str | None:
    return name_of(next(iter(found))) if len(found) > 1 and lead(found).low > 0 else None


def edges(data: ReportData, variants: Sequence[Variant], unit: str) -> list[Verdict]:
    """Each player's win rate against a fair share over these variants, best first."""
    question = [
        [
            Effect(each, data.win_rate(name), estimate(row, "edge"), row["fair_share"])
            for each in variants
            for row in data.rows("skill", each)
            if (row["player"], row["unit"]) == (name, unit)
        ]
        for name in data.roster
    ]
    return sorted(judge(data, question), key=lambda each: -each.mean.value)


def one_table(data: ReportData, variants: Sequence[Variant]) -> bool:
    """Whether the win rates are so alike in these variants that their average tells the story."""
    shapes = {(data.fair_share(v), *(r["player"] for r in data.rows("skill", v))) for v in variants}
    return len(shapes) == 1 and not any(v.depends for v in edges(data, variants, data.unit))


def at_the_baseline(data: ReportData) -> str:
    """How a sentence about the baseline starts, if there is anything else."""
    if not data.changes:
        return ""
    name = data.named(data.variants[0].vary)
    return f"At the baseline ({name}), " if len(name) <= 40 else "At the baseline, "


def who_wins(data: ReportData) -> list[str]:
    """Every player's wins: at the baseline, and with changes of the players or of a fair share."""

    def contest(variants: Sequence[Variant]) -> set[tuple[str, float]]:
        rows = (row for each in variants for row in data.rows("skill", each))
        return {(row["player"], row["fair_share"]) for row in rows}

    if nobody_won(data, data.variants):
        return [f"Nobody won: every {data.unit} stopped unfinished."]
    found, told = _wins_in(data, data.baselines, at_the_baseline(data)), contest(data.baselines)
    for variants in data.changes:
        if contest(variants) - told and len(found) <= FEW_CHANGES:
            found += _wins_in(data, variants, f"With {data.change_name(variants[0])}, ")
            told |= contest(variants)
    return found


def _wins_in(data: ReportData, variants: Sequence[Variant], start: str) -> list[str]:
    if nobody_won(data, variants):
        return [f"{start}nobody won: every {data.unit} stopped unfinished."]
    found = rates(data, variants, data.unit)
    if len(found) == 1 or not data.roster:
        return []
    if not one_table(data, variants):
        return [_against_fair_shares(data, variants, start)]
    held = {row["player"]: row["seats_held"] for row in data.rows("players", variants[0])}
    shares = listing(
        f"{name_of(name)} {percent(rate.value)}{' per seat' * (held.get(name, 1) > 1)}"
        for name, rate in found.items()
    )
    margin = plus_minus(100 * max(each.margin for each in found.values()), 1)
    best = leader(found)
    text = f"{best} wins the most {data.units}" if best else "no player clearly wins most"
    text = f"{start}{text}" if start or best else capitalised(text)
    over = f", averaged over the {len(variants)} settings" * (len(variants) > 1)
    text += f"{over}: {shares}{f' (each{margin})' * bool(margin)}."
    text += f" Equal players would win {percent(data.fair_share(variants[0]))} each"
    text += f" if every {data.unit} were finished." if _often_unfinished(data, variants) else "."
    games = rates(data, variants, "game")
    if data.matches and (other := leader(games)) and other != best:
        most, *_ = games.values()
        text += f" But {other} wins the most single games, {percent(most.value)}"
        text += ": a match is decided by points, not by games won."
    return [text]


def _often_unfinished(data: ReportData, variants: Sequence[Variant]) -> bool:
    """Whether so many are nobody's win that everybody falls short of a fair share."""
    column = "unfinished_matches" if data.matches else "unfinished"
    return any(each.summary[column] > each.summary[data.units] / 100 for each in variants)


def _against_fair_shares(data: ReportData, variants: Sequence[Variant], start: str) -> str:
    verdicts = edges(data, variants, data.unit)
    found = [each for each in verdicts if each.found]
    parts = [_edge(each, first=each is found[0]) for each in found]
    if level := [each for each in verdicts if not each.found]:
        names = listing(name_of(each.measure.player) for each in level)
        within = f" (within {limit(level, named=not found)})" if bounded(level) else ""
        parts.append(f"{names} {'win' if level[1:] else 'wins'} about a fair share{within}")
    unfinished = f" Unfinished {data.units} lower every rate." * _often_unfinished(data, variants)
    return f"{start}{'; '.join(parts)}.{unfinished}"


def _edge(verdict: Verdict, *, first: bool) -> str:
    size = extent(verdict, "than a fair share", named=first)
    size = size.replace(" higher", " more").replace(" lower", " less") + peak(verdict) * first
    return f"{name_of(verdict.measure.player)} wins {size}{_where_it_plays(verdict)}"


def _where_it_plays(verdict: Verdict) -> str:
    return " where it plays" * (len(verdict.effects) < len(verdict.data.settings))


def keep_their_seats(data: ReportData) -> bool:
    return bool(data.roster) and data.experiment.get("seating") == "fixed"


def seat_edge(data: ReportData, variants: Sequence[Variant]) -> tuple[str, Verdict] | None:
    """The dealer's or the first player's edge, whichever is larger, if it is clear.

    Where different players keep their seats, an edge may be the player's, so none is claimed.
    """
    if keep_their_seats(data) or nobody_won(data, variants):
        return None
    question = [
        [
            Effect(each, Measure.of("win_rate"), rate.plus(-fair), fair)
            for each in variants
            for rate, fair in [
                (estimate(data.rows("seats", each)[seat], "win_rate"), data.fair_share(each))
            ]
        ]
        for seat in (0, -1)
    ]
    verdicts = judge(data, question)
    best = max(verdicts, key=lambda each: each.mean.value)
    if not (best.clear and best.mean.value > best.smallest):
        return None
    who = "the dealer" if best is verdicts[1] else "the seat after the dealer"
    return who + " of the first game" * data.matches, best


def seat_finding(data: ReportData, variants: Sequence[Variant]) -> str:
    if not (found := seat_edge(data, variants)):
        return ""
    who, edge = found
    several = " on average" * (len(variants) > 1)
    return f"{capitalised(who)} has an edge: {amount(edge, edge.mean)} above a fair share{several}"


def places(data: ReportData, key: str) -> list[str]:
    """Each player's mean place, or how often it comes last, in the first variant with places."""
    for variant in data.variants:
        levels = {name: data.level(variant, data.owned(key, name)) for name in data.roster}
        if len(known := {name: each for name, each in levels.items() if each}) > 1:
            break
    else:
        return []
    known = _ordered(known, 1 if key == "place" else -1)
    shown = listing(
        f"{name_of(name)} {number(each.value, 2) if key == 'place' else percent(each.value)}"
        for name, each in known.items()
    )
    best, setting = leader(known), data.setting_name(variant)
    if key == "place":
        text = f"{best} finishes highest on average" if best else "the mean places are close"
    else:
        text = f"{best} comes last most often" if best else "nobody clearly comes last most often"
    start = f"With {data.change_name(variant)}, " if variant.changed else at_the_baseline(data)
    text = f"{start}{text}" if start or best else capitalised(text)
    return [f"{text}{f' at {setting}' * bool(setting)}: {shown}."]


def player_changes(data: ReportData, measures: Sequence[Measure]) -> list[str]:
    """What the changes do to one figure of these players."""
    # `who_wins` tells the other changes.
    alike = [each for each in data.changes if not any(map(data.changes_fair_share, each))]
    verdicts = judge(data, [data.effects(m, variants) for variants in alike for m in measures])
    other = "other " * (len(alike) < len(data.changes))
    if not verdicts or nobody_won(data, data.variants):
        return []
    found = [each for each in verdicts if each.found]
    whose = measures[0].noun if len(measures) == 1 else f"any player's {_figure(measures[0])}"
    if not found:
        return [nothing_found(data, verdicts, whose, others=bool(other))]
    most = max(found, key=lambda each: each.strength)
    small = (
        measures[0].rate and bounded(verdicts) and all(v.bound <= SMALL_POINTS for v in verdicts)
    )
    if small and len(data.changes) > 1:
        which = "it" if len(measures) == 1 else f"{name_of(most.measure.player)}'s"
        return [
            f"{BOUND} {other}change moves {whose} by more than {limit(verdicts)}: {which} is "
            f"{extent(most, named=False)} with {data.change_name(most.variant)}."
        ]
    if len(measures) > 1 and has_few_changes(data):
        groups = ([v for v in verdicts if v.variant in change] for change in data.changes)
        return [_movers(data, group) for group in groups if group]
    return [
        ranking(
            data, [each for each in verdicts if each.measure == most.measure], others=bool(other)
        )
    ]


def _figure(measure: Measure) -> str:
    """`win rate`, with no player's name."""
    return measure.noun.removeprefix("the ").removesuffix(f" of {name_of(measure.player)}")


def _movers(data: ReportData, verdicts: list[Verdict]) -> str:
    """Who leads after one change, and the players whom it moves most."""
    figure, opening = _figure(verdicts[0].measure), f"With {data.change_name(verdicts[0].variant)}"
    found = sorted((each for each in verdicts if each.found), key=lambda each: -each.strength)
    if not found:
        bound = f" (at most {limit(verdicts)})" if bounded(verdicts) else ""
        return f"{opening}, no player's {figure} clearly changes{bound}."
    sides: dict[str, Verdict] = {}
    for each in found:
        side = data.side(each.variant, name := str(each.measure.player))
        sides.setdefault(side if side == data.side(data.variants[0], name) else name, each)
    moves = listing(
        f"{extent(each, named=each is found[0])} for {name_of(side)}{_where_it_plays(each)}"
        for side, each in list(sides.items())[:MOST_MOVERS]
    )
    variants = [each for each in data.variants if each.vary == verdicts[0].variant.vary]
    if verdicts[0].measure.key != "win_rate" or not one_table(data, variants):
        return f"{opening}, the {figure} is {moves}."
    before, after = (rates(data, each, data.unit) for each in (data.baselines, variants))
    first, second, *_ = (f"{name_of(name)} ({percent(rate.value)})" for name, rate in after.items())
    if best := leader(after):
        top = f"{first} {'still' if best == leader(before) else 'now'} wins most"
        top += f", just ahead of {second}" * (100 * lead(after).value < SMALL_POINTS)
    else:
        top = f"{first} and {second} are too close to call"
    return f"{opening}, {top}. The {figure} is {moves}."
