"""The chart of a figure of the user's own, from the table that `Results.measure` returns."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd

from uno_sim.errors import InputError
from uno_sim.report.charts.canvas import Chart
from uno_sim.report.charts.dots import Dot, Dots, Namer, split
from uno_sim.report.charts.forms import MOST_COLOURS, MOST_IN_A_ROW, MOST_PANELS
from uno_sim.report.formatting import decimals_for, listing, number, plain, shorten
from uno_sim.report.model import SIGNIFICANCE, Estimate
from uno_sim.report.variants import LONGEST_NAME, Variant

# What can be drawn: its corrected p-value's column, and words for it.
_COLUMNS = {
    "mean": ("", "Means"),
    "difference": ("p_holm", "Each variant against the baseline"),
    "group_difference": ("group_p_holm", "Each group against the first"),
    "interaction": (
        "interaction_p_holm",
        "Each group's change from the baseline, against the first's",
    ),
}


def measured(table: pd.DataFrame, column: str, name: str) -> Chart:
    """Curves over the last label that takes three or more numbers. Else a row for each."""
    dots, difference = _dots(table, column), column != "mean"
    name = plain(name or table.attrs.get("figure") or "").strip("<>").replace("_", " ")
    name = "the figure" if name in ("", "lambda") else name
    values = {key: {d.variant.labels[key] for d in dots} for key in dots[0].variant.labels}
    labels = [key for key in values if len(values[key]) > 1] or list(values)
    quantity = f"difference in {name}" if difference else f"mean of {name}"
    subtitle = f"{_COLUMNS[column][1]}, with 95% intervals"
    title = _title(dots, name, _namer(labels), difference=difference)
    plot = Dots(dots, title, subtitle, quantity, 0 if difference else None)
    sweeps = [key for key in labels if len(values[key]) > 2 and all(map(_is_number, values[key]))]
    for x in sweeps[-1:]:
        others = [key for key in labels if key != x]
        colour, panel = _namer(others[-1:]), _namer(others[:-1])
        if len(split(dots, colour)) <= MOST_COLOURS and len(split(dots, panel)) <= MOST_PANELS:
            return plot.lines(plain(x), lambda dot: dot.variant.labels[sweeps[-1]], colour, panel)
    if len(labels) > 1 and len(values[labels[-1]]) <= MOST_IN_A_ROW:
        return plot.rows(_namer(labels[-1:]), _namer(labels[:-1]))
    return plot.rows(_namer([]), lambda dot: _namer(labels)(dot) or "all games")


def _dots(table: pd.DataFrame, column: str) -> list[Dot]:
    columns = list(table.columns) if isinstance(table, pd.DataFrame) else []
    if not {"mean", "low", "high"} <= set(columns):
        raise InputError("this plots the table that `results.measure(...)` returns")
    if column not in (known := [each for each in _COLUMNS if each in columns]):
        raise InputError(f"there is no {column!r} to plot; the table has {listing(known)}")
    labels = columns[: columns.index("mean") - 1]  # a count stands between them and the mean
    ends = ("low", "high") if column == "mean" else (f"{column}_low", f"{column}_high")
    dots = [
        Dot(
            Variant({}, {key: row[key] for key in labels}, (), {}),
            Estimate(row[column], *(row[end] for end in ends)),
            clear=column == "mean" or row[_COLUMNS[column][0]] < SIGNIFICANCE,
        )
        for row in table.to_dict("records")
        if not math.isnan(row[column])
    ]
    if not dots:
        raise InputError(f"every {column} in the table is missing")
    return dots


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and math.isfinite(value)


def _namer(labels: Sequence[str]) -> Namer:
    return lambda dot: ", ".join(
        f"{plain(key)} = {shorten(dot.variant.labels[key], LONGEST_NAME)}" for key in labels
    )


def _title(dots: Sequence[Dot], name: str, named: Namer, *, difference: bool) -> str:
    decimals = decimals_for((dot.estimate.margin for dot in dots), most=4)
    clear = [dot for dot in dots if dot.clear]
    if not clear:
        return f"No clear difference in {name}"
    if difference:
        most = max(clear, key=lambda dot: abs(dot.estimate.value))
        size = number(most.estimate.value, decimals, signed=True)
        if len(dots) == 1:
            return f"The difference in {name} is {size}"
        return f"The largest clear difference in {name} is {size}, at {named(most)}"
    least, most = (pick(dots, key=lambda dot: dot.estimate.value) for pick in (min, max))
    low, high = (number(each.estimate.value, decimals) for each in (least, most))
    if least.estimate.high < most.estimate.low:
        return f"The mean of {name} runs from {low} ({named(least)}) to {high} ({named(most)})"
    return f"The mean of {name} is {' to '.join(dict.fromkeys([low, high]))}"
