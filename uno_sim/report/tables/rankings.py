"""A tournament's tables."""

from collections.abc import Sequence
from dataclasses import replace

from uno_sim.report.formatting import NO_VALUE, number, rough, shorten
from uno_sim.report.model import ReportData, estimate
from uno_sim.report.tables.layouts import INTERVALS, interval
from uno_sim.report.tables.table import TextTable
from uno_sim.report.variants import Row, Variant

MOST_VARIANTS = 4  # in the main table


def ranking(data: ReportData, variant: Variant) -> TextTable:
    """One variant's entrants, best first."""
    ratings = data.rows("ratings", variant)
    rows = [
        [
            _place(row, ratings),
            shorten(row["player"], 40),
            interval(estimate(row, "rating"), 0, signed=True),
            number(100 * row["win_rate"]),
            f"{row['games']:,}",
        ]
        for row in ratings
    ]
    header = ["", "entrant", "rating", "wins, %", data.units]
    return _timed(data, TextTable(header, rows, 2, note=_note(rows)), ratings)


def rankings(data: ReportData, variants: Sequence[Variant]) -> TextTable:
    """Each entrant's place and rating in several variants, in the order of the first."""
    tables = [data.rows("ratings", variant) for variant in variants]
    entrants = list({row["player"]: row for table in tables for row in table}.values())
    rows = [
        [shorten(entrant["player"]), *(c for table in tables for c in _standing(entrant, table))]
        for entrant in entrants
    ]
    header = ["entrant", *["place", "rating"] * len(variants)]
    spans = [("", 1), *((shorten(data.variant_name(each), 40), 2) for each in variants)]
    return _timed(data, TextTable(header, rows, 1, spans, _note(rows)), entrants)


def standings(data: ReportData) -> TextTable:
    """A tournament's main table."""
    variants = data.variants[:MOST_VARIANTS]
    table = rankings(data, variants) if variants[1:] else ranking(data, variants[0])
    if variants == data.variants:
        return table
    return replace(table, note=f"{table.note} ratings.csv has all {len(data.variants)} variants.")


def _standing(entrant: Row, table: list[Row]) -> list[str]:
    for row in table:
        if row["player"] == entrant["player"]:
            return [_place(row, table), interval(estimate(row, "rating"), 0, signed=True)]
    return [NO_VALUE, NO_VALUE]


def _place(row: Row, table: list[Row]) -> str:
    return f"{row['rank']}{'' if row['clear_of_next'] or row is table[-1] else '='}"


def _note(rows: list[list[str]]) -> str:
    note = f"Ratings are on the Elo scale, and average 0. {INTERVALS}."
    tied = any(cell.endswith("=") for row in rows for cell in row)
    return f"{note} A place with = is too close to the next to call." if tied else note


def _timed(data: ReportData, table: TextTable, entrants: list[Row]) -> TextTable:
    """Adds each entrant's time for a decision, where it was measured."""
    times = {row["player"]: row["microseconds"] for row in data.tables.timings.to_dict("records")}
    if not times:
        return table
    cells = (
        rough(times[row["player"]]) if row["player"] in times else NO_VALUE for row in entrants
    )
    return replace(
        table,
        header=[*table.header, "µs a decision"],
        rows=[[*row, cell] for row, cell in zip(table.rows, cells, strict=True)],
        spans=[*table.spans, ("", 1)] if table.spans else [],
    )
