"""Plays the studies, and writes the tables and figures of findings.md again.

    python docs/make_findings.py [--reuse] [STUDY ...]

To add a study, put its file in experiments/, write a function of the same name below, and give
findings.md a pair of markers for each table that the function returns.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple
from itertools import product
from pathlib import Path
from typing import Any

import click
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

import uno_sim
from uno_sim import Results, plots
from uno_sim.metrics import Seconds, in_group
from uno_sim.report.charts.canvas import INK
from uno_sim.report.model import Measure, ReportData, estimate
from uno_sim.report.tables.layouts import by_measure, by_variant, interval
from uno_sim.report.tables.table import TextTable
from uno_sim.report.variants import Variant, grouped

DOCS = Path(__file__).absolute().parent
PAGE, FIGURES = DOCS / "findings.md", DOCS / "figures"
EXPERIMENTS, RESULTS = DOCS.parent / "experiments", DOCS.parent / "results" / "findings"

Tables = dict[str, TextTable]  # by the name in their markers
STUDIES: dict[str, Callable[[Results], Tables]] = {}
# Studies that play another's file with some keys changed.
OVERRIDES: dict[str, tuple[str, dict[str, Any]]] = {
    "habits_in_matches": ("habits", {"matches": 60_000})
}
GAME_LENGTH = [Measure.of("turns"), Measure.of("cards_played")]
FUN = [Measure.of(each.key) for each in in_group("fun")]
MINUTES = [Measure.of("minutes"), Measure.of("minutes_per_match")]
EVENING = [*GAME_LENGTH, Measure.of("turns_per_match"), Measure.of("games_per_match")]


def study(function: Callable[[Results], Tables]) -> Callable[[Results], Tables]:
    STUDIES[function.__name__] = function
    return function


@study
def stacking(results: Results) -> Tables:
    with panels("stacking", 3, 3.7) as axes:
        for ax, figure in zip(axes, ("turns", "cards_played", "win_rate"), strict=True):
            plots.effects(results, figure, where={"decks": 1}, ax=ax)
        as_headline(axes)
    found = ReportData(results)
    measures = [*GAME_LENGTH, found.win_rate("heuristic")]
    return {"stacking": by_measure(found, measures, found.variants, ["decks"])}


@study
def stacking_players(results: Results) -> Tables:
    found = ReportData(results)
    measures = [*GAME_LENGTH, found.win_rate("heuristic")]
    return {"stacking-players": by_measure(found, measures, found.variants, [])}


@study
def stacking_strong(results: Results) -> Tables:
    found = ReportData(results)
    alike = [each for each in found.variants if each.across["table"] == "all strong"]
    mixed = [each for each in found.variants if each not in alike]
    return {
        "strong-length": by_measure(found, GAME_LENGTH, alike, []),
        "strong-wins": by_measure(found, [found.win_rate("learned")], mixed, []),
    }


@study
def habits(results: Results) -> Tables:
    return {"habits": by_habit(ReportData(results))}


@study
def habits_in_matches(results: Results) -> Tables:
    return {"habits-in-matches": by_habit(ReportData(results))}


def by_habit(found: ReportData) -> TextTable:
    """A row for each habit, and a column for each table."""
    turned = by_measure(found, [found.win_rate("subject")], found.variants, [])
    (heading,), *tables = turned.rows
    header, *rows = map(list, zip([heading, *turned.header[1:]], *tables, strict=True))
    return TextTable(header, rows)


@study
def baratov(results: Results) -> Tables:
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
def baratov_tables(results: Results) -> Tables:
    found = ReportData(results)
    mixed = [each for each in found.variants if len(found.rows("players", each)) > 1]
    fun = [Measure.of(key) for key in ("lead_changes", "comeback", "choice_share")]
    return {
        "baratov-tables": by_variant(found, [*MINUTES, *EVENING[:3], *fun]),
        "baratov-shedder": wins(found, mixed),
    }


@study
def reflexes(results: Results) -> Tables:
    with panels("reflexes", 1, 4) as (ax,):
        plots.players(results, ax=ax)
    found = ReportData(results)
    rows = [
        [found.setting_name(setting[0]), break_even(found, setting)]
        for setting in found.settings
        if setting[0].across["skill"] == "better"
    ]
    return {
        "reflexes": by_measure(found, [found.win_rate("subject")], found.variants, []),
        "reflexes-break-even": TextTable(["", "reflex at which it wins a fair share"], rows),
    }


@study
def house_rules(results: Results) -> Tables:
    found = ReportData(results)
    measures = [*GAME_LENGTH, found.win_rate("heuristic"), *FUN[:3]]
    return {"house-rules": by_variant(found, measures)}


@study
def penalties(results: Results) -> Tables:
    found = ReportData(results)
    alone = [each for each in found.variants if len(each.changed) <= 1]
    return {"penalties": by_variant(found, [found.win_rate("careless"), GAME_LENGTH[0]], alone)}


@study
def family(results: Results) -> Tables:
    found = ReportData(results)
    rates = [found.win_rate(row["player"]) for row in found.rows("players", found.variants[0])]
    return {"family": by_variant(found, [*rates, Measure.of("turns_per_match")])}


def among(found: ReportData, *labels: str) -> list[Variant]:
    return [each for each in found.variants if set(each.vary.values()) <= set(labels)]


def wins(found: ReportData, variants: Sequence[Variant]) -> TextTable:
    """Each player's share of the games and of the matches."""
    rows = []
    for variant in variants:
        for unit, plural in (("game", "games"), ("match", "matches")):
            own = [row for row in found.rows("skill", variant) if row["unit"] == unit]
            rates = (estimate(row, "edge").plus(row["fair_share"]) for row in own)
            name = found.variant_name(variant) * (unit == "game")
            rows.append([name, plural, *(interval(rate, 1, 100) for rate in rates)])
    return TextTable(["", "% won of the", *(row["player"] for row in own)], rows, names=2)


def minutes_saved(found: ReportData, variants: Sequence[Variant]) -> TextTable:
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


def break_even(found: ReportData, setting: Sequence[Variant]) -> str:
    """Where the subject's edge, and each end of its interval, crosses zero between two variants."""
    ordered = sorted(setting, key=lambda each: each.vary["subject.reflex"])
    reflex = [each.vary["subject.reflex"] for each in ordered]
    rows = [r for each in ordered for r in found.rows("skill", each) if r["player"] == "subject"]
    middle, low, high = (
        np.interp(0, [row[column] for row in rows], reflex, left=np.nan, right=np.nan)
        for column in ("edge", "high", "low")
    )
    return f"{middle:.2f} ({low:.2f} to {high:.2f})"


def as_headline(axes: Sequence[Axes]) -> None:
    """Words for somebody who has read nothing else, and one key for the three panels."""
    titles = (
        "Jump-ins save turns at big tables",
        "They save far fewer cards",
        "A good player's wins hardly move",
    )
    units = ("turns (%)", "cards played (%)", "win rate (percentage points)")
    key = axes[-1].get_legend()
    assert key is not None
    for ax, title, unit in zip(axes, titles, units, strict=True):
        for subtitle in ax.texts:
            subtitle.remove()
        ax.set_title(title, loc="left", size=10.5, weight="bold", color=INK)
        ax.xaxis.label.set_text("players at the table")
        ax.yaxis.label.set_text(f"change in {unit}")
        ax.legend_ = None
    names = [text.get_text() for text in key.get_texts()]
    marks = filter(None, key.legend_handles)
    axes[0].legend(
        list(marks), names, loc="lower left", framealpha=1, edgecolor="white", fontsize=9
    )
    axes[1].set_ylim(axes[0].get_ylim())


@contextmanager
def panels(name: str, count: int, height: float) -> Iterator[list[Axes]]:
    figure = Figure((2.6 + 3.2 * count, height), layout=ConstrainedLayoutEngine(wspace=0.06))
    axes = list(figure.subplots(1, count, squeeze=False)[0])
    yield axes
    FIGURES.mkdir(exist_ok=True)
    figure.savefig(FIGURES / f"{name}.png", dpi=130, metadata={"Software": None})


def markdown(grid: TextTable) -> str:
    over = [text for text, count in grid.spans for _ in range(count)] or [""] * len(grid.header)
    header = [": ".join(filter(None, pair)) for pair in zip(over, grid.header, strict=True)]
    rule = ["---" if at < grid.names else "--:" for at in range(len(header))]
    rows = [row if row[1:] else [f"**{row[0]}**", *[""] * len(header[1:])] for row in grid.rows]
    lines = (
        " | ".join(cell.strip().replace("table = ", "") for cell in row)
        for row in (header, rule, *rows)
    )
    return "\n".join(f"| {line} |".replace(" ±", "\N{NO-BREAK SPACE}±") for line in lines)


def with_table(page: str, name: str, grid: TextTable) -> str:
    start, end = f"<!-- table: {name} -->", "<!-- end -->"
    between = re.compile(f"{re.escape(start)}.*?{end}", re.DOTALL)
    if not between.search(page):
        raise click.ClickException(f"{PAGE.name} lacks the markers {start} and {end}.")
    return between.sub(lambda _: f"{start}\n\n{markdown(grid)}\n\n{end}", page, count=1)


@click.command(help="Write the tables and figures of findings.md again, for all studies or some.")
@click.argument("names", metavar="[STUDY]...", nargs=-1, type=click.Choice(list(STUDIES)))
@click.option("--reuse", is_flag=True, help="Keep the games of the last time, where they fit.")
@click.option("--jobs", type=int, help="Worker processes.  [default: every core]")
def main(names: Sequence[str], reuse: bool, jobs: int | None) -> None:
    for name in names or STUDIES:
        click.echo(name, err=True)
        file, overrides = OVERRIDES.get(name, (name, {}))
        results = uno_sim.run(
            EXPERIMENTS / f"{file}.yaml",
            out=RESULTS / name,
            overwrite=not reuse,
            jobs=jobs,
            report=False,
            **overrides,
        )
        if unfinished := results.summary["unfinished"].sum():
            raise click.ClickException(f"{name} has {unfinished} unfinished games: say so first.")
        page = PAGE.read_text(encoding="utf-8")
        for table, grid in STUDIES[name](results).items():
            page = with_table(page, table, grid)
        PAGE.write_text(page, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
