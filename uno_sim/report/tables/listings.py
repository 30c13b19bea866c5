"""The tables that are not of means and changes: spreads, win rates and rankings."""

from collections.abc import Callable, Iterable, Sequence

from uno_sim.report.formatting import NO_VALUE, decimals_for, number, rough, shorten
from uno_sim.report.model import ReportData, estimate
from uno_sim.report.tables.layouts import INTERVALS, NOT_ALL, interval
from uno_sim.report.tables.table import TextTable
from uno_sim.report.variants import Row, VariantRow


def length_spread(data: ReportData) -> TextTable:
    def cells(variant: VariantRow) -> Iterable[str]:
        summary, longest = variant.summary, data.rows("lengths", variant)[-1]["turns"]
        yield from (number(summary[f"turns_{each}"]) for each in ("mean", "sd"))
        ends = summary["turns_median"], summary["turns_p95"], longest, summary["unfinished"]
        yield from (number(each, 0) for each in ends)

    header = ["mean", "standard deviation", "half within", "95% within", "longest"]
    return _listing(data, [*header, "unfinished games"], cells)


def win_rates(data: ReportData, column: str) -> TextTable:
    """A column for each `player` or each `seat`."""
    rates = {
        variant: {
            row[column]: estimate(row, "win_rate") for row in data.rows(f"{column}s", variant)
        }
        for variant in data.variants
    }
    names = list(dict.fromkeys(name for each in rates.values() for name in each))
    decimals = decimals_for(100 * rate.margin for each in rates.values() for rate in each.values())

    def cells(variant: VariantRow) -> Iterable[str]:
        own = rates[variant]
        return (interval(own[name], decimals, 100) if name in own else NO_VALUE for name in names)

    header = [f"seat {name}" if column == "seat" else shorten(name) for name in names]
    return _listing(data, header, cells, f"{data.units.capitalize()} won, %. {INTERVALS}.")


def _listing(
    data: ReportData,
    header: list[str],
    cells: Callable[[VariantRow], Iterable[str]],
    note: str = "",
) -> TextTable:
    rows = [[data.variant_name(each) or "all games", *cells(each)] for each in data.variants]
    return TextTable(["", *header], rows, note=note)


def rankings(data: ReportData, variants: Sequence[VariantRow]) -> TextTable:
    """Each entrant's place and rating in these variants, in the order of the first."""
    tables = [{row["player"]: row for row in data.rows("ratings", each)} for each in variants]
    columns = ["place", "rating"] if variants[1:] else ["place", "rating", "wins, %", data.units]

    def cells(row: Row | None, last: int) -> list[str]:
        if row is None:
            return [NO_VALUE] * len(columns)
        place = f"{row['rank']}{'' if row['clear_of_next'] or row['rank'] == last else '='}"
        rating = interval(estimate(row, "rating"), 0, signed=True)
        return [place, rating, number(100 * row["win_rate"]), f"{row['games']:,}"][: len(columns)]

    names = list(dict.fromkeys(name for each in tables for name in each))
    header = ["entrant", *columns * len(variants)]
    rows = [[shorten(n, 40), *(c for t in tables for c in cells(t.get(n), len(t)))] for n in names]
    spans = [("", 1), *((shorten(data.variant_name(each), 40), len(columns)) for each in variants)]
    if times := {row["player"]: row["microseconds"] for row in data.records("timings")}:
        header, spans = [*header, "µs a decision"], [*spans, ("", 1)]
        for name, row in zip(names, rows, strict=True):
            row.append(rough(times[name]) if name in times else NO_VALUE)
    note = f"Ratings are on the Elo scale, and average 0. {INTERVALS}."
    if any(cell.endswith("=") for row in rows for cell in row[1:]):
        note = f"{note} A place with = is too close to the next to call."
    if 1 < len(variants) < len(data.variants):
        note = f"{note} {NOT_ALL}"
    return TextTable(header, rows, 1, spans if len(data.variants) > 1 else [], note)
