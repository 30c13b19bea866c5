"""What a run found, in plain sentences. The terminal, the notebook and the page share them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

import pandas as pd

from uno_sim.metrics import NEGLIGIBLE_RATE
from uno_sim.report.formatting import (
    capitalised,
    counted,
    listing,
    number,
    percent,
    plain,
    shorten,
)
from uno_sim.report.model import Measure, ReportData, estimate
from uno_sim.report.text.changes import has_few_changes, joined, subject, table_changes
from uno_sim.report.text.sizes import figure
from uno_sim.report.text.standings import games_to_separate, tournament_findings
from uno_sim.report.text.winners import (
    at_the_baseline,
    lead,
    nobody_won,
    one_table,
    places,
    player_changes,
    rates,
    seat_finding,
    who_wins,
)
from uno_sim.report.variants import Variant
from uno_sim.report.verdicts import Verdict, enough_games, on_changes

FEW_GAMES = 1000


@dataclass(frozen=True)
class Findings:
    title: str
    size: str
    question: str
    warnings: list[str]
    main: list[str] = field(default_factory=list)  # the opening
    topics: dict[str, list[str]] = field(default_factory=dict)  # by the page's section


def findings(data: ReportData) -> Findings:
    question = plain(" ".join(str(data.experiment.get("description") or "").split()))
    heading = shorten(data.experiment["name"], 60), _size(data), question, _warnings(data)
    if not data.variants:
        return Findings(*heading)
    fun = [each for each in data.fun if data.tournament or each not in data.leading]
    topics = {
        "fun": _of_the_table(data.pooled, fun) if fun else [],
        "length": [length(data)] if data.changes or data.tournament else [],
        "seats": _seats(data),
    }
    if data.tournament and not nobody_won(data, data.variants):
        return Findings(*heading, tournament_findings(data) + games_to_separate(data), topics)
    return Findings(*heading, list(_opening(data.pooled)), topics)


def _opening(data: ReportData) -> Iterator[str]:
    """The leading figures in their order, then the seats, then what is still open."""
    for owned, same in groupby(data.leading, lambda each: each.group == "outcome" and each.key):
        measures = list(same)
        if not owned:
            yield from _of_the_table(data, measures)
            continue
        yield from who_wins(data) if owned == "win_rate" else places(data, measures[0].key)
        yield from player_changes(data, [m for each in measures for m in data.of_players(each)])
    if data.averaged:
        yield (
            f"Each of these effects is against the baseline ({data.named(data.variants[0].vary)}), "
            "and is averaged over all combinations of the other factors."
        )
    if edge := seat_finding(data, data.baselines):
        yield f"{edge}."
    yield from _too_short(data)


def _of_the_table(data: ReportData, measures: Sequence[Measure]) -> list[str]:
    if data.changes:
        return table_changes(data, measures)
    return [length(data, measures)]


def _too_short(data: ReportData) -> list[str]:
    """How many games would settle what the opening leaves open."""
    needed = {}
    for each in data.leading:
        if doubts := _left_open(data, on_changes(data, *data.of_players(each))):
            what = "wins" if each.key == "win_rate" else each.name
            needed[what] = max(verdict.games_to_tell() or 0 for verdict in doubts)
    what, most = f"more about {listing(needed)}", max(needed.values(), default=0)
    wins_lead = not data.changes or data.leading[0].key == "win_rate"
    if not most and wins_lead and data.roster and one_table(data, data.baselines):
        found = rates(data, data.baselines, data.unit)
        if len(found) > 1 and (gap := lead(found)).low <= 0 and gap.high > NEGLIGIBLE_RATE:
            what, most = "who wins most", enough_games(data, gap, NEGLIGIBLE_RATE) or 0
    if not most or nobody_won(data, data.variants):
        return []
    each_variant = " a variant" * (len(data.variants) > 1)
    return [
        f"The run is too short to tell {what}: about {most:,} {data.units}{each_variant} would."
    ]


def _left_open(data: ReportData, verdicts: Sequence[Verdict]) -> list[Verdict]:
    """The unsettled verdicts, but for those that could only be small beside what has been found."""
    largest = max((each.strength for each in verdicts if each.found), default=0)
    if has_few_changes(data):
        told = [each.variant.vary for each in verdicts if each.found]
        return [each for each in verdicts if each.unsettled and each.variant.vary not in told]
    return [v for v in verdicts if v.unsettled and abs(v.mean.value) + v.mean.margin > largest / 4]


def _size(data: ReportData) -> str:
    size = counted(data.total("games"), "game")
    if data.matches:
        size = f"{counted(data.total('matches'), 'match')} ({size})"
    if len(data.variants) > 1:
        size += f" over {len(data.variants):,} variants"
    return f"{size}, seed {data.experiment['seed']}"


def _warnings(data: ReportData) -> list[str]:
    found = []
    if not data.tables.manifest["complete"]:
        found.append("This run is not finished: these figures are from the games played so far.")
    if any(math.isnan(each.summary["turns_low"]) for each in data.variants):
        found.append("There are too few games for intervals, which need at least two deals.")
    elif any(each.summary["games"] < FEW_GAMES for each in data.variants):
        found.append(
            f"This run is too short to tell much: a variant has under {FEW_GAMES:,} games."
        )
    found += _precision_missed(data)
    if unfinished := data.total("unfinished"):
        worst = max(data.variants, key=_unfinished_share)
        share = f"{100 * _unfinished_share(worst):.3g}%{_where(data, worst)}"
        found.append(
            f"{counted(unfinished, 'game')} hit max_turns unfinished "
            f"({'up to ' * (len(data.variants) > 1)}{share}). Each counts as nobody's win and at "
            "the length it had reached, so lengths are understated."
        )
    if data.matches and (unfinished := data.total("unfinished_matches")):
        found.append(f"{counted(unfinished, 'match')} stopped unfinished, as nobody's win.")
    return found


def _unfinished_share(variant: Variant) -> float:
    return variant.summary["unfinished"] / variant.summary["games"]


def _where(data: ReportData, variant: Variant) -> str:
    name = data.variant_name(variant)
    if name == "baseline":
        return " at the baseline"
    return f" at {name}" if data.setting_name(variant) else f" with {name}" if name else ""


def _precision_missed(data: ReportData) -> list[str]:
    missed = [row for row in data.tables.precision.to_dict("records") if not row["met"]]
    if not missed or not data.tables.manifest["complete"]:
        return []
    figures = listing(dict.fromkeys(plain(row["figure"]) for row in missed))
    text = f"The run stopped at its limit of {data.units}, short of the precision asked for"
    needed = [row["games_needed"] for row in missed if pd.notna(row["games_needed"])]
    advice = f": about {int(max(needed)):,} a variant would reach it" if needed else ""
    return [f"{text} in {figures}{advice}."]


def mean_range(data: ReportData, measure: Measure, variants: Sequence[Variant]) -> str:
    """`41.7 turns`, or the range over these variants."""
    means = [level.value for each in variants if (level := data.level(each, measure))] or [math.nan]
    low, high = (percent(end) if measure.rate else figure(end) for end in (min(means), max(means)))
    return (low if low == high else f"{low} to {high}") + f" {measure.noun}" * (not measure.rate)


def length(data: ReportData, measures: Sequence[Measure] | None = None) -> str:
    """The means at the baseline, and where the first is least and most."""
    measures = measures or data.lengths
    clauses = (
        f"{start} {listing(mean_range(data, each, data.baselines) for each in same)}"
        for start, same in groupby(measures, subject)
    )
    text = f"{at_the_baseline(data)}{joined(list(clauses))} on average."
    column = f"{measures[0].key}_mean"
    least, most = (pick(data.baselines, key=lambda v: v.summary[column]) for pick in (min, max))
    if least.summary[f"{measures[0].key}_high"] < most.summary[f"{measures[0].key}_low"]:
        start, top = f"{capitalised(measures[0].name)}: least", "most"
        if measures[0] in data.lengths:
            start, top = "It is shortest", "longest"
        text += f" {start} at {data.setting_name(least)} and {top} at {data.setting_name(most)}."
    elif len(data.baselines) == 1 and any(each.key == "turns" for each in measures):
        median, tail = (number(most.summary[f"turns_{each}"], 0) for each in ("median", "p95"))
        text += f" Half the games end within {median} turns, and 19 in 20 within {tail}."
    return capitalised(text)


def _seats(data: ReportData) -> list[str]:
    """The seats' win rates where they differ most. They are described, not tested."""

    def spread(variant: Variant) -> float:
        own = [row["win_rate"] for row in data.rows("seats", variant)]
        return max(own) - min(own)

    if nobody_won(data, data.variants):
        return []
    if not spread(widest := max(data.baselines, key=spread)):
        return ["Every seat won equally often."]
    rows = sorted(data.rows("seats", widest), key=lambda row: row["win_rate"])
    low, high = (f"{percent(row['win_rate'])} (seat {row['seat']})" for row in (rows[0], rows[-1]))
    margin = max(estimate(row, "win_rate").margin for row in rows)
    where = f" at {data.setting_name(widest)}, where they differ most" * (len(data.settings) > 1)
    error = f" Each could be off by {number(100 * margin)} percentage points." * (margin > 0)
    return [f"By seat, win rates run from {low} to {high}{where}.{error}"]
