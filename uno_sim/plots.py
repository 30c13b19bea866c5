"""The report's plots, one function each.

Each draws on `ax` (a new figure's if none is given) and returns it. `where` picks variants by their
labels, as in `where={"seats": 4, "stacking": ["none", "same"]}`. A plot of several panels lays them
over `ax`, as its `child_axes`. A variant has the same colour in every plot of a run. With
`title=False` a plot has no title. Each raises `InputError` for what the results do not have.
"""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from uno_sim import parse
from uno_sim.errors import InputError
from uno_sim.report.charts import estimates
from uno_sim.report.charts.canvas import Chart
from uno_sim.report.charts.head_to_head import head_to_head as _head_to_head
from uno_sim.report.charts.lengths import lengths as _lengths
from uno_sim.report.charts.measured import measured
from uno_sim.report.formatting import listing, plain
from uno_sim.report.model import Measure, ReportData
from uno_sim.report.variants import VariantRow
from uno_sim.results.aggregate.tables import Tables

__all__ = [
    "effects",
    "head_to_head",
    "lengths",
    "main_effects",
    "means",
    "measure",
    "players",
    "ratings",
    "seats",
    "skill",
    "unfinished",
]

_Where = Mapping[str, Any] | None


def effects(
    results: Tables,
    figure: str = "turns",
    *,
    player: str | None = None,
    where: _Where = None,
    ax: Axes | None = None,
    title: bool = True,
) -> Axes:
    """Draws each variant's change from its baseline, with its 95% interval.

    A hollow mark could be chance.

    Args:
        results: a run with `vary`.
        figure: a figure of the summary, such as `turns` or `minutes`; or a player's: `win_rate`,
            and with `play_on` `place` or `last_rate`.
        player: whose figure. By default, the player whom the report puts first.
        where: the labels of the variants to draw, with one value or a list for each factor.
        ax: the axes to draw on, which are returned. By default, a new figure's.
        title: whether to write the finding over the plot. A paper has its own caption.
    """
    data, variants = _chosen(results, where)
    return _effects(data, variants, _measure(data, figure, player)).draw(ax, title=title)


def main_effects(
    results: Tables,
    figure: str = "turns",
    *,
    player: str | None = None,
    where: _Where = None,
    ax: Axes | None = None,
    title: bool = True,
) -> Axes:
    """Draws each level's change from its factor's first, averaged over the other factors.

    It shows which rules do the work in a grid of two or more `vary` factors. The arguments are as
    for `effects`, but `where` takes only `across` factors.
    """
    data, variants = _chosen(results, where)
    if results.main_effects.empty:
        raise InputError("these results have no main effects: they need two or more `vary` factors")
    if pooled := [name for name in where or () if name in data.vary]:
        raise InputError(
            f"where: main effects are averaged over {pooled[0]}; `effects` can pick it"
        )
    data = data.by_factor()
    return _effects(data, variants, _measure(data, figure, player)).draw(ax, title=title)


def means(
    results: Tables,
    figure: str = "turns",
    *,
    where: _Where = None,
    ax: Axes | None = None,
    title: bool = True,
) -> Axes:
    """Draws each variant's mean of a figure of the summary. The arguments are as for `effects`."""
    data, variants = _chosen(results, where)
    return estimates.means(data, variants, _summary_measure(data, figure)).draw(ax, title=title)


def measure(
    table: pd.DataFrame,
    column: str = "mean",
    *,
    name: str = "",
    ax: Axes | None = None,
    title: bool = True,
) -> Axes:
    """Draws what `Results.measure` returned, with its 95% intervals.

    Args:
        table: that result, or some of its rows.
        column: `mean`, `difference` (from the baseline), or for a measure with `by`,
            `group_difference` or `interaction`.
        name: what to call the figure. By default, the name of its column or function.
        ax: the axes to draw on, which are returned. By default, a new figure's.
        title: whether to write the finding over the plot. A paper has its own caption.
    """
    return measured(table, column, name).draw(ax, title=title)


@parse.arguments
def lengths(
    results: Tables,
    *,
    tail: bool = False,
    where: _Where = None,
    ax: Axes | None = None,
    title: bool = True,
) -> Axes:
    """Draws how many turns games take; with `tail`, how rare long games are, on a log scale.

    Of more than six variants it draws a few, and says which. The rest is as for `effects`.
    """
    return _lengths(*_chosen(results, where), tail=tail).draw(ax, title=title)


def players(
    results: Tables, *, where: _Where = None, ax: Axes | None = None, title: bool = True
) -> Axes:
    """Draws each player's win rate above a fair share. The rest is as for `effects`."""
    return estimates.players(*_chosen(results, where)).draw(ax, title=title)


def seats(
    results: Tables, *, where: _Where = None, ax: Axes | None = None, title: bool = True
) -> Axes:
    """Draws each seat's win rate above a fair share, in a panel for each size of table.

    The rest is as for `effects`.
    """
    return estimates.seats(*_chosen(results, where)).draw(ax, title=title)


def skill(
    results: Tables, *, where: _Where = None, ax: Axes | None = None, title: bool = True
) -> Axes:
    """Draws how far the best player gets above a fair share, in a game and in a match.

    The rest is as for `effects`.
    """
    return estimates.skill(*_chosen(results, where)).draw(ax, title=title)


def unfinished(
    results: Tables, *, where: _Where = None, ax: Axes | None = None, title: bool = True
) -> Axes:
    """Draws the share of games that hit `max_turns`. The rest is as for `effects`."""
    return estimates.unfinished(*_chosen(results, where)).draw(ax, title=title)


def ratings(
    results: Tables, *, where: _Where = None, ax: Axes | None = None, title: bool = True
) -> Axes:
    """Draws a tournament's ratings, best first. The rest is as for `effects`."""
    return estimates.ratings(*_rated(results, where)).draw(ax, title=title)


def head_to_head(
    results: Tables, *, where: _Where = None, ax: Axes | None = None, title: bool = True
) -> Axes:
    """Draws each entrant's share of the wins against each other, in the first variant chosen.

    The rest is as for `effects`.
    """
    data, variants = _rated(results, where)
    return _head_to_head(data, variants[0]).draw(ax, title=title)


def _effects(data: ReportData, variants: list[VariantRow], figure: Measure) -> Chart:
    if not data.effects(figure, variants):
        raise InputError("there are no effects to plot: they need a variant other than a baseline")
    return estimates.effects(data, variants, figure)


def _chosen(results: Tables, where: _Where) -> tuple[ReportData, list[VariantRow]]:
    data = ReportData(results)
    variants = data.variants
    for factor, wanted in (where or {}).items():
        if factor not in (factors := [*data.across, *data.vary]):
            known = listing(map(plain, factors)) or "none"
            raise InputError(f"where: there is no factor {factor!r}; these results have {known}")
        values = list(wanted) if isinstance(wanted, list | tuple | set | range) else [wanted]
        if missing := [each for each in values if each not in data.values(factor)]:
            known = listing(map(plain, data.values(factor)))
            raise InputError(f"where: {factor} is never {missing[0]!r}; its values are {known}")
        variants = [each for each in variants if each.labels[factor] in values]
    if not variants:
        raise InputError("there are no games to plot")
    return data, variants


def _rated(results: Tables, where: _Where) -> tuple[ReportData, list[VariantRow]]:
    if results.ratings.empty:
        raise InputError("these results have no ratings: only a tournament's do")
    return _chosen(results, where)


def _measure(data: ReportData, figure: str, player: str | None) -> Measure:
    if figure not in data.outcomes:
        if player is not None:
            raise InputError(f"{figure!r} is no player's own: `player` goes with 'win_rate'")
        return _summary_measure(data, figure)
    for rate in data.players:
        if rate.player and player in (None, rate.player):
            return data.owned(figure, rate.player)
    if not data.players:
        raise InputError("one player holds every seat, so there are no win rates to compare")
    known = listing(plain(rate.player) for rate in data.players)
    raise InputError(f"there is no player {player!r}; the players are {known}")


def _summary_measure(data: ReportData, figure: str) -> Measure:
    known = {each.key: each for each in data.figures}
    if figure not in known:
        raise InputError(f"there is no figure {figure!r}; the summary has {listing(known, 20)}")
    return known[figure]
