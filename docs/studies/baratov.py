"""Baratov against the official game."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple
from itertools import product

import numpy as np

from studies.shared import FUN, GAME_LENGTH, MINUTES, Play, Tables, among, panels, study
from uno_sim import plots
from uno_sim.report.model import Measure, ReportData, estimate
from uno_sim.report.tables.layouts import by_variant, interval
from uno_sim.report.tables.table import TextTable
from uno_sim.report.variants import VariantRow, grouped
from uno_sim.rules.metrics import Seconds

EVENING = [*GAME_LENGTH, Measure.of("turns_per_match"), Measure.of("games_per_match")]


@study
def baratov(play: Play) -> Tables:
    results = play("baratov")
    with panels("baratov", 2, 4.6) as axes:
        for ax, figure in zip(axes, ("minutes", "minutes_per_match"), strict=True):
            plots.effects(results, figure, ax=ax)
    found = ReportData(results)
    lively = among(found, "official", "baratov", "stacking only", "jump-ins only", "doubles only")
    return {
        "baratov-length": by_variant(found, [*MINUTES, *EVENING]),
        "baratov-minutes": minutes_saved(found, among(found, "official", "baratov")),
        "baratov-fun": by_variant(found, FUN, lively),
        "baratov-wins": wins(found, among(found, "official", "baratov", "scoring only")),
    }


@study
def baratov_tables(play: Play) -> Tables:
    found = ReportData(play("baratov_tables"))
    mixed = [each for each in found.variants if len(found.rows("players", each)) > 1]
    fun = [Measure.of(key) for key in ("lead_changes", "comeback", "choice_share")]
    return {
        "baratov-tables": by_variant(found, [*MINUTES, *EVENING[:3], *fun]),
        "baratov-shedder": wins(found, mixed),
    }


def wins(found: ReportData, variants: Sequence[VariantRow]) -> TextTable:
    """Each player's share of the games and of the matches."""
    rows = []
    for variant in variants:
        for unit, plural in (("game", "games"), ("match", "matches")):
            own = [row for row in found.rows("skill", variant) if row["unit"] == unit]
            rates = (estimate(row, "edge").plus(row["fair_share"]) for row in own)
            name = found.variant_name(variant) * (unit == "game")
            rows.append([name, plural, *(interval(rate, 1, 100) for rate in rates)])
    return TextTable(["", "% won of the", *(row["player"] for row in own)], rows, names=2)


def minutes_saved(found: ReportData, variants: Sequence[VariantRow]) -> TextTable:
    """What Baratov saves under other guesses at the seconds, which only weigh the means."""
    guesses = {
        "our default": Seconds(),
        "a brisk table": Seconds(2, 0.5, 1, 30),
        "a slow table": Seconds(12, 2, 3, 120),
        "only turns take time": Seconds(1, 0, 0, 0),
        "only laying cards does": Seconds(0, 1, 0, 0),
        "only drawing cards does": Seconds(0, 0, 1, 0),
        "only dealing does": Seconds(0, 0, 0, 1),
    }
    pairs = [(official.summary, own.summary) for official, own in grouped(variants, found.across)]

    def seconds(means: dict[str, float], guess: Seconds, unit: str) -> float:
        counts = (means[f"{key}_mean"] for key in ("turns", "cards_played", "cards_drawn"))
        game = guess.game + float(np.dot(list(counts), astuple(guess)[:3]))
        return game * (means["games_per_match_mean"] if unit == "match" else 1)

    def saved(guess: Seconds) -> Iterator[str]:
        for (old, new), unit in product(pairs, ("game", "match")):
            yield f"{1 - seconds(new, guess, unit) / seconds(old, guess, unit):.0%}"

    def cancelled() -> Iterator[str]:
        for (old, new), unit in product(pairs, ("game", "match")):
            games = new["games_per_match_mean"] if unit == "match" else 1
            gain = seconds(old, Seconds(), unit) - seconds(new, Seconds(), unit)
            yield f"{gain / games / new['jump_ins_mean']:.0f} s"

    rows = [
        [name, ", ".join(f"{each:g}" for each in astuple(guess)[:4]), *saved(guess)]
        for name, guess in guesses.items()
    ]
    rows.append(
        ["extra time for each jump-in that would cancel the saving", "default", *cancelled()]
    )
    spans = [("", 2), *((found.setting_name(each[0]), 2) for each in found.settings)]
    header = ["time that Baratov saves", "seconds: turn, card laid, card drawn, deal"]
    return TextTable([*header, *["a game", "an evening"] * len(pairs)], rows, 2, spans)
