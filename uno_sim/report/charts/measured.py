"""The chart of a figure of the user's own, from the table that `Results.measure` returns."""

import math

import pandas as pd

from uno_sim.errors import InputError
from uno_sim.report.charts.canvas import Chart, variant_look
from uno_sim.report.charts.dots import Dot, Dots
from uno_sim.report.formatting import listing, plain, shorten
from uno_sim.report.model import Interval
from uno_sim.report.variants import LONGEST_NAME, is_sweep
from uno_sim.results.stats.intervals import ALPHA

# What can be drawn: its corrected p-value's column, and words for it.
_COLUMNS = {
    "mean": ("", "Means"),
    "difference": ("p_holm", "Each variant against the baseline"),
    "group_difference": ("group_p_holm", "Each group against the first"),
    "interaction": ("interaction_p_holm", "Each group's change, against the first group's"),
}


def measured(table: pd.DataFrame, column: str, name: str) -> Chart:
    """Curves over the last label that takes three or more numbers. Else a row for each."""
    columns = list(table.columns) if isinstance(table, pd.DataFrame) else []
    if not {"mean", "low", "high"} <= set(columns):
        raise InputError("this plots the table that `results.measure(...)` returns")
    if column not in (known := [each for each in _COLUMNS if each in columns]):
        raise InputError(f"there is no {column!r} to plot; the table has {listing(known)}")
    if not (rows := table.dropna(subset=column).to_dict("records")):
        raise InputError(f"every {column} in the table is missing")
    labels = columns[: columns.index("mean") - 1]  # a count stands between them and the mean
    # The variants are numbered as the run numbers them, so that they keep their colours.
    across, vary = (len(table.attrs.get(key, ())) for key in ("across", "vary"))
    keys = labels[across : across + vary] or labels[:across]
    order = list(dict.fromkeys(table[keys].itertuples(index=False, name=None))) or [()]
    axis = next((key for key in reversed(labels) if is_sweep({row[key] for row in rows})), "")
    labels = [key for key in reversed(labels) if key != axis] + ([axis] if axis else [])
    (p, drawn), start = _COLUMNS[column], "" if column == "mean" else f"{column}_"
    dots = [
        Dot(
            Interval(row[column], row[f"{start}low"], row[f"{start}high"]),
            [f"{plain(k)} = {shorten(row[k], LONGEST_NAME)}" for k in labels] or ["all games"],
            row.get(axis, math.nan),
            clear=not p or row[p] < ALPHA,
            look=variant_look(order.index(tuple(row[key] for key in keys)), len(order)),
        )
        for row in rows
    ]
    name = plain(name or table.attrs.get("figure") or "").strip("<>").replace("_", " ")
    name = "the figure" if name in ("", "lambda") else name
    quantity = f"difference in {name}" if p else f"mean of {name}"
    subtitle = f"{drawn}, with 95% intervals"
    return Dots(dots, f"The {quantity}", subtitle, quantity, plain(axis), 0 if p else None).chart()
