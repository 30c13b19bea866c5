"""What a run found, in plain sentences. The terminal, the notebook and the page share them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from uno_sim.report.formatting import counted, listing, number, percent, plain, plus_minus, shorten
from uno_sim.report.measures import CARDS, MATCH_LENGTH, TURNS, Measure
from uno_sim.report.model import Estimate, ReportData, Row, Variant, estimate
from uno_sim.report.tables.layouts import interval
from uno_sim.report.text.claims import effect_findings, fun_findings, interaction_findings
from uno_sim.report.text.standings import tournament_findings

T = TypeVar("T")
FEW_GAMES = 1000
_WIDE = 0.05


@dataclass(frozen=True)
class Findings:
    title: str
    size: str
    question: str
    warnings: list[str]
    main: list[str] = field(default_factory=list)
    topics: dict[str, list[str]] = field(default_factory=dict)  # for where there is room

    def further(self) -> list[str]:
        return [sentence for sentences in self.topics.values() for sentence in sentences]


def findings(data: ReportData) -> Findings:
    question = plain(" ".join(str(data.experiment.get("description") or "").split()))
    heading = shorten(data.experiment["name"], 60), _size(data), question, _warnings(data)
    if not data.variants:
        return Findings(*heading)
    length, fun = [_length(data)], fun_findings(data) or _fun(data)
    if data.tournament:
        return Findings(*heading, tournament_findings(data), {"length": length, "fun": fun})
    if data.changes:
        topics = {"fun": fun, "skill": _skill(data), "effects": interaction_findings(data)}
        # At one table of several different players, who wins is a main finding.
        winners = topics.pop("skill") if len(data.settings) == 1 and len(data.players) > 2 else []
        return Findings(*heading, winners + effect_findings(data), topics | {"length": length})
    return Findings(*heading, [*length, *_skill(data)], {"fun": fun, "seats": [_seats(data)]})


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
        found.append("This run is too short to tell much: play more games before you rely on it.")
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
    return f" at {name}" if data.setting_name(variant) else f" with {name}" if name else ""


def _at_baseline(data: ReportData, sentence: str) -> str:
    return f"At the baseline, {sentence[0].lower()}{sentence[1:]}" if data.changes else sentence


def _ends(items: Sequence[T], key: Callable[[T], float]) -> tuple[T, T]:
    return min(items, key=key), max(items, key=key)


def _mean(data: ReportData, measure: Measure) -> str:
    """A measure's mean at the baseline, or its range over the settings."""
    column = f"{measure.key}_mean"
    low, high = (
        number(measure.scale * each.summary[column]) + "%" * measure.rate
        for each in _ends(data.baselines, lambda each: each.summary[column])
    )
    return f"{low if low == high else f'{low} to {high}'} {measure.noun}"


def _length(data: ReportData) -> str:
    sentence = f"A game has {_mean(data, TURNS)} and {_mean(data, CARDS)} on average"
    shortest, longest = _ends(data.baselines, lambda each: each.summary["turns_mean"])
    if shortest is longest:
        median, tail = (longest.summary[f"turns_{each}"] for each in ("median", "p95"))
        sentence += f"; half end within {median:,.0f} turns, and 19 in 20 within {tail:,.0f}."
    else:
        sentence += f", with fewest turns at {data.setting_name(shortest)}"
        sentence += f" and most at {data.setting_name(longest)}."
    if data.matches:
        sentence += f" A match has {listing(_mean(data, each) for each in MATCH_LENGTH)}."
    return _at_baseline(data, sentence)


def _fun(data: ReportData) -> list[str]:
    means = [_mean(data, measure) for measure in data.fun]
    return [f"On average there are {listing(means)}."] if means else []


def _skill(data: ReportData) -> list[str]:
    """How far the best player gets above a fair share. It is described, not tested."""
    if not data.players:
        return []
    edges = [_edges(data, unit) for unit in dict.fromkeys(["game", data.unit])]
    return [_at_baseline(data, " ".join(edges))]


def best_player(data: ReportData, variant: Variant, unit: str) -> Row:
    rows = (row for row in data.rows("skill", variant) if row["unit"] == unit)
    return max(rows, key=lambda row: row["edge"])


def _edges(data: ReportData, unit: str) -> str:
    best = [(each, best_player(data, each, unit)) for each in data.baselines]
    if len(best) == 1:
        row = best[0][1]
        rate = _rate(estimate(row, "edge").plus(row["fair_share"]))
        luck = "" if row["low"] > 0 else ", which luck could explain"
        return (
            f"The highest win rate in a {unit} is {rate} ({shorten(row['player'])}) against a fair"
            f" share of {percent(row['fair_share'])}{luck}."
        )
    least, most = (
        f"{interval(estimate(row, 'edge'), 1, 100)} points"
        f" ({shorten(row['player'])} at {data.setting_name(variant)})"
        for variant, row in _ends(best, lambda pair: pair[1]["edge"])
    )
    return f"The highest win rate in a {unit} is above a fair share by {least} to {most}."


def _rate(rate: Estimate) -> str:
    """A wide interval of a rate is too lopsided for ±."""
    if rate.margin > _WIDE:
        return f"{percent(rate.value)} [{percent(rate.low)} to {percent(rate.high)}]"
    return percent(rate.value) + plus_minus(100 * rate.margin, 1)


def _seats(data: ReportData) -> str:
    def ends(variant: Variant) -> tuple[Row, Row]:
        return _ends(data.rows("seats", variant), lambda row: row["win_rate"])

    widest = max(data.variants, key=lambda v: ends(v)[1]["win_rate"] - ends(v)[0]["win_rate"])
    worst, best = ends(widest)
    if worst["win_rate"] == best["win_rate"]:
        return "Every seat won equally often."
    low, high = (f"{_rate(estimate(row, 'win_rate'))} (seat {row['seat']})" for row in ends(widest))
    where = f"{_where(data, widest)}, where they differ most" if len(data.variants) > 1 else ""
    return f"By seat, win rates run from {low} to {high}{where}."
