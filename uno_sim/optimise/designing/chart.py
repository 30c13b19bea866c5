"""The plot of a search: the objective against the figure that it is traded for."""

import math
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from uno_sim.optimise.designing.finding import SearchReport, heading_of
from uno_sim.optimise.designing.objective import Limit, Measured, metric_of
from uno_sim.report.charts import canvas
from uno_sim.report.charts.canvas import Chart


def trade_off(finding: SearchReport) -> Chart:
    objective = finding.objective
    value = objective.value(finding.ranked.value)[0]
    start = "Within the limits" if objective.limits else "At best"
    title = f"{start}, {finding.what} is {finding.shown(value)}{finding.suffix}"
    return Chart(
        title if finding.met else "No candidate meets the limits",
        partial(_paint, finding),
        subtitle="Each dot is one combination of the values searched",
    )


def _paint(finding: SearchReport, ax: Axes) -> None:
    objective, cost = finding.objective, finding.objective.cost
    blue, orange = (look["color"] for look in canvas.looks(2))
    dots: dict[str, Any] = {"marker": "o", "linestyle": ""}
    legend = [(f"the best, {finding.letters[0]}", dots | {"color": orange, "marker": "D"})]
    x, y = _points(finding, finding.ranked, cost)
    low, high = (finding.scale * bound for bound in objective.interval(finding.ranked))
    for part, style in ((slice(1, None), dots | {"color": blue}), (slice(1), legend[0][1])):
        reach = [(y - low)[part].clip(0), (high - y)[part].clip(0)]
        ax.errorbar(x[part], y[part], reach, markersize=4.5, elinewidth=1, zorder=3, **style)
    if len(x) > 1:
        legend.append(("other finalists, 95% intervals", dots | {"color": blue}))
    if finding.search.tried:
        rough: dict[str, Any] = dots | {"color": canvas.FAINT, "alpha": 0.35, "markeredgewidth": 0}
        searched = _points(finding, finding.search.estimates(), cost)
        ax.plot(*searched, markersize=3, **rough)
        legend.append(("others tried, rough estimates", rough))
        x = np.append(x, searched[0])
    if math.isfinite(cost.bound):
        line: dict[str, Any] = {"color": canvas.INK, "linestyle": "--", "linewidth": 0.9}
        ax.axvline(metric_of(cost.name).scale * cost.bound, **line)
        legend.append(("the limit", line))
    if 0 < np.nanmin(x) < np.nanmax(x) / 8:  # a few endless games would squash the rest
        ax.set_xscale("log")
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        ax.xaxis.set_minor_formatter(NullFormatter())
    canvas.label_axes(ax, heading_of(cost.name), finding.heading, grid="y")
    canvas.add_legend(ax, legend, canvas.WIDTH)


def _points(
    finding: SearchReport, measured: Measured, cost: Limit
) -> tuple[np.ndarray, np.ndarray]:
    across = metric_of(cost.name).scale * cost.worst(measured.value)
    return across, finding.scale * finding.objective.value(measured.value)
