"""What the terminal, a notebook cell and the page all show of a run."""

from collections.abc import Sequence
from typing import NamedTuple

from uno_sim.report.assumptions import assumptions
from uno_sim.report.findings import sentences
from uno_sim.report.formatting import counted, plain, shorten
from uno_sim.report.judging import judge
from uno_sim.report.model import ReportData
from uno_sim.report.tables.layouts import MOST_BESIDE, ROOMY, main_table
from uno_sim.report.tables.listings import rankings
from uno_sim.report.tables.table import TextTable
from uno_sim.report.variants import LONGEST_NAME


class Overview(NamedTuple):
    title: str
    size: str
    question: str
    notes: Sequence[str]
    verdict: Sequence[str]
    further: Sequence[str]
    table: TextTable | None  # None before any game is played
    disqualified: list[tuple[str, str]]  # each entrant left out, and why
    assumptions: dict[str, str]


def overview(data: ReportData, width: int = ROOMY) -> Overview:
    size, table = counted(data.total("games"), "game"), None
    if data.matches:
        size = f"{counted(data.total('matches'), 'match')} ({size})"
    if len(data.variants) > 1:
        size = f"{size} over {len(data.variants):,} variants"
    if data.variants:
        shown = data.variants[:MOST_BESIDE]
        table = rankings(data, shown) if data.tournament else main_table(data, width)
    notes, verdict, further = (sentences(data.pooled, part) for part in judge(data))
    return Overview(
        shorten(data.tables.plan.name, LONGEST_NAME),
        f"{size}, seed {data.tables.plan.seed}",
        plain(" ".join(data.tables.plan.description.split())),
        notes,
        verdict,
        further,
        table,
        [(row["player"], row["reason"]) for row in data.records("disqualified")],
        assumptions(data) if data.variants else {},
    )
