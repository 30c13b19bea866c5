"""Two questions about a seat: how it stands after some turns, and what it was dealt."""

from typing import Any

import pandas as pd

from studies.shared import Play, Tables, study
from uno_sim import Results
from uno_sim.report.model import Interval, estimate
from uno_sim.report.tables.layouts import interval
from uno_sim.report.tables.table import TextTable
from uno_sim.results.stats.intervals import ALPHA

TURN = 20
BANDS = {"in the lead": 0, "1 or 2 behind": 2, "3 or 4 behind": 4, "5 or more behind": 1000}
STACKING = {"none": "no stacking", "same": "like on like", "any": "anything on anything"}
RANKS = ("wild_draw_four", "wild", "draw_two", "skip", "reverse")


@study
def comebacks(play: Play) -> Tables:
    results = play("comebacks")
    seats = results.seat_facts(results.read_games(columns=["game"]), turn=TURN)
    seats["standing"] = pd.cut(seats.behind, [-1, *BANDS.values()], labels=list(BANDS))
    return {"behind": behind(results, seats), "dealt": dealt(results, seats)}


def behind(results: Results, seats: pd.DataFrame) -> TextTable:
    table = results.measure("won", by="standing", rows=seats)
    rows = []
    for band in BANDS:
        baseline, *others = table[table.standing == band].to_dict("records")
        changes = (change(each, "difference", "p_holm") for each in others)
        rows.append([band, interval(estimate(baseline, "mean"), 1, 100), *changes])
    return TextTable(
        [
            f"games won, %, by a seat that after {TURN} turns is",
            *map(STACKING.get, table.stacking.unique()),
        ],
        rows,
    )


def dealt(results: Results, seats: pd.DataFrame) -> TextTable:
    """The dealer is left out, as its smaller hand both wins more and holds fewer of any rank."""
    rows, seats = [], seats[~seats.dealer]
    for rank in RANKS:
        table = results.measure("won", by=f"dealt_{rank}", rows=seats)
        one = table[table[f"dealt_{rank}"] == 1].to_dict("records")
        rows.append(
            [
                rank.replace("_", " ").title(),
                *(change(each, "group_difference", "group_p_holm") for each in one),
            ]
        )
    return TextTable(
        [
            "percentage points gained by being dealt one",
            *map(STACKING.get, table.stacking.unique()),
        ],
        rows,
    )


def change(row: dict[Any, Any], column: str, p: str) -> str:
    found = Interval(row[column], row[f"{column}_low"], row[f"{column}_high"])
    return interval(found, 1, 100, signed=True) + "?" * (row[p] >= ALPHA)
