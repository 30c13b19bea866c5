"""The page's longer tables, with a row for every variant."""

from collections.abc import Callable, Iterable, Sequence

from uno_sim.report.findings import best_player
from uno_sim.report.grid import Grid
from uno_sim.report.grids import INTERVALS, interval
from uno_sim.report.study import Study, Variant, estimate
from uno_sim.report.words import NO_VALUE, decimals_for, number, shorten


def length_spread(study: Study) -> Grid:
    def cells(variant: Variant) -> Iterable[str]:
        summary, longest = variant.summary, study.rows("lengths", variant)[-1]["turns"]
        yield from (number(summary[f"turns_{each}"]) for each in ("mean", "sd"))
        yield from (number(summary[f"turns_{each}"], 0) for each in ("median", "p95"))
        yield number(longest, 0)

    header = ["mean", "standard deviation", "half within", "95% within", "longest"]
    return _listing(study, header, cells)


def win_rates(study: Study, table: str) -> Grid:
    """A column for each of the `players` or the `seats`."""
    column = table.removesuffix("s")
    rates = {
        variant: {row[column]: estimate(row, "win_rate") for row in study.rows(table, variant)}
        for variant in study.variants
    }
    names = list(dict.fromkeys(name for each in rates.values() for name in each))
    decimals = decimals_for(100 * rate.margin for each in rates.values() for rate in each.values())

    def cells(variant: Variant) -> Iterable[str]:
        own = rates[variant]
        return (interval(own[name], decimals, 100) if name in own else NO_VALUE for name in names)

    header = [f"seat {name}" if column == "seat" else shorten(name) for name in names]
    return _listing(study, header, cells, f"Wins in 100, by the {study.unit}. {INTERVALS}.")


def skill_edges(study: Study) -> Grid:
    units = list(dict.fromkeys(["game", study.unit]))

    def cells(variant: Variant) -> Iterable[str]:
        for best in (best_player(study, variant, unit) for unit in units):
            yield shorten(best["player"])
            yield interval(estimate(best, "edge"), 1, 100, signed=True)

    header = [text for unit in units for text in (f"best in a {unit}", "above a fair share")]
    return _listing(study, header, cells, f"In percentage points. {INTERVALS}.")


def unfinished_games(study: Study) -> Grid:
    columns = ["games", "unfinished", *["matches", "unfinished_matches"] * study.matches]
    header = [column.replace("_", " ") for column in columns]
    return _listing(study, header, lambda variant: (f"{variant.summary[c]:,}" for c in columns))


def _listing(
    study: Study, header: Sequence[str], cells: Callable[[Variant], Iterable[str]], note: str = ""
) -> Grid:
    rows = [[study.variant_name(each) or "all games", *cells(each)] for each in study.variants]
    return Grid(["", *header], rows, note=note)
