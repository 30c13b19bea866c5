"""The head-to-head map of a tournament."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize

from uno_sim.report.charts.canvas import INK, TEXT_SIZE, Chart, inches, literal
from uno_sim.report.formatting import counted
from uno_sim.report.model import ReportData
from uno_sim.report.variants import VariantRow
from uno_sim.report.wording import name_of
from uno_sim.results.stats.intervals import ALPHA

MOST_ENTRANTS = 40
MOST_WITH_NUMBERS = 14


def head_to_head(data: ReportData, variant: VariantRow) -> Chart:
    entrants = [row["player"] for row in data.rows("ratings", variant)]
    places = {name: place for place, name in enumerate(entrants[:MOST_ENTRANTS])}
    shares = np.full((len(places), len(places)), np.nan)
    clear = np.zeros(shares.shape, bool)
    for row in data.rows("head_to_head", variant):
        if row["player"] in places and row["opponent"] in places:
            at = places[row["player"]], places[row["opponent"]]
            shares[at], clear[at] = 100 * row["share"], row["p_holm"] < ALPHA

    def paint(ax: Axes) -> None:
        reach = max(1, np.nanmax(abs(shares - 50), initial=0))
        edges = np.arange(len(places) + 1) - 0.5
        norm = Normalize(50 - reach, 50 + reach)
        mesh = ax.pcolormesh(edges, edges, shares, cmap="RdBu", norm=norm, ec="white", lw=0.5)
        _label(ax, list(places))
        if len(places) <= MOST_WITH_NUMBERS:
            _write_shares(ax, shares, clear, reach)
        else:
            ax.plot(*np.nonzero(clear.T), "o", markersize=2.5, color=INK, mec="white", mew=0.4)
        bar = ax.figure.colorbar(mesh, cax=ax.inset_axes((1.03, 0, 0.035, 1)))
        bar.set_label("row's share of the pair's wins (%)", size=TEXT_SIZE, color=INK)
        bar.ax.tick_params(labelsize=TEXT_SIZE, labelcolor=INK, length=0)
        bar.outline.set_visible(False)

    subtitle = ": ".join(filter(None, ["Head to head", data.variant_name(variant)]))
    if len(entrants) > len(places):
        subtitle = f"{subtitle} (the best {len(places)})"
    beaten = int((clear[0] & (shares[0] > 50)).sum())
    whom = f"{beaten or 'none'} of the {counted(len(places) - 1, 'other')}"
    whom = "every other entrant" if beaten == len(entrants) - 1 else whom
    title = f"{name_of(entrants[0])} clearly beats {whom}"
    side = max(2.6, len(places) * (0.3 if len(places) <= MOST_WITH_NUMBERS else 0.19))
    return Chart(title, paint, side, side, subtitle, inches(list(map(name_of, places))) + 1.6)


def _label(ax: Axes, names: list[str]) -> None:
    places = range(len(names))
    ax.set_yticks(places, [literal(f"{name_of(name)} ({at + 1})") for at, name in enumerate(names)])
    ax.set_xticks(places, [str(at + 1) for at in places])
    ax.set_xlabel("opponent, by place", size=TEXT_SIZE, color=INK)
    ax.tick_params("x", labelsize=TEXT_SIZE if len(names) <= MOST_WITH_NUMBERS else 7)
    ax.spines["bottom"].set_visible(False)
    ax.invert_yaxis()


def _write_shares(ax: Axes, shares: np.ndarray, clear: np.ndarray, reach: float) -> None:
    for row, column in np.argwhere(~np.isnan(shares)):
        share = shares[row, column]
        text = f"{share:.0f}{'' if clear[row, column] else '?'}"
        colour = "white" if abs(share - 50) > 0.6 * reach else INK
        ax.text(column, row, text, ha="center", va="center", size=8, color=colour)
