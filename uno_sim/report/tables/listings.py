"""The page's longer tables, with a row for every variant."""

from collections.abc import Callable, Iterable, Sequence

from uno_sim.report.formatting import NO_VALUE, decimals_for, number, shorten
from uno_sim.report.model import ReportData, estimate
from uno_sim.report.tables.layouts import INTERVALS, interval
from uno_sim.report.tables.table import TextTable
from uno_sim.report.variants import Variant


def length_spread(data: ReportData) -> TextTable:
    def cells(variant: Variant) -> Iterable[str]:
        summary, longest = variant.summary, data.rows("lengths", variant)[-1]["turns"]
        yield from (number(summary[f"turns_{each}"]) for each in ("mean", "sd"))
        yield from (number(summary[f"turns_{each}"], 0) for each in ("median", "p95"))
        yield number(longest, 0)

    header = ["mean", "standard deviation", "half within", "95% within", "longest"]
    return _listing(data, header, cells)


def win_rates(data: ReportData, table: str) -> TextTable:
    """A column for each of the `players` or the `seats`."""
    column = table.removesuffix("s")
    rates = {
        variant: {row[column]: estimate(row, "win_rate") for row in data.rows(table, variant)}
        for variant in data.variants
    }
    names = list(dict.fromkeys(name for each in rates.values() for name in each))
    decimals = decimals_for(100 * rate.margin for each in rates.values() for rate in each.values())

    def cells(variant: Variant) -> Iterable[str]:
        own = rates[variant]
        return (interval(own[name], decimals, 100) if name in own else NO_VALUE for name in names)

    header = [f"seat {name}" if column == "seat" else shorten(name) for name in names]
    return _listing(data, header, cells, f"{data.units.capitalize()} won, %. {INTERVALS}.")


def skill_edges(data: ReportData) -> TextTable:
    units = list(dict.fromkeys(["game", data.unit]))

    def cells(variant: Variant) -> Iterable[str]:
        for best in (data.best_player(variant, unit) for unit in units):
            yield shorten(best["player"])
            yield interval(estimate(best, "edge"), 1, 100, signed=True)

    header = [text for unit in units for text in (f"best in a {unit}", "above a fair share")]
    return _listing(data, header, cells, f"In percentage points. {INTERVALS}.")


def unfinished_games(data: ReportData) -> TextTable:
    columns = ["games", "unfinished"] + (["matches", "unfinished_matches"] if data.matches else [])
    header = [column.replace("_", " ") for column in columns]
    return _listing(data, header, lambda variant: (f"{variant.summary[c]:,}" for c in columns))


def _listing(
    data: ReportData,
    header: Sequence[str],
    cells: Callable[[Variant], Iterable[str]],
    note: str = "",
) -> TextTable:
    rows = [[data.variant_name(each) or "all games", *cells(each)] for each in data.variants]
    return TextTable(["", *header], rows, note=note)
