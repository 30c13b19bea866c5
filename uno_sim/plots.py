"""The report's figures, one function each.

Each takes results, draws on `ax` (a new figure's if none is given) and returns it. `where` picks
variants by their labels, as in `where={"seats": 4, "stacking": ["none", "same"]}`.
"""

from collections.abc import Mapping
from typing import Any

from matplotlib.axes import Axes

from uno_sim.aggregate.tables import Tables
from uno_sim.errors import InputError
from uno_sim.report.charts import estimates
from uno_sim.report.charts.canvas import Chart
from uno_sim.report.charts.head_to_head import head_to_head as _head_to_head
from uno_sim.report.charts.lengths import lengths as _lengths
from uno_sim.report.formatting import listing, plain
from uno_sim.report.measures import BY_KEY, Measure
from uno_sim.report.model import ReportData, Variant

__all__ = [
    "effects",
    "head_to_head",
    "lengths",
    "means",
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
) -> Axes:
    """Each variant's change from its baseline in a figure of the summary, or in `win_rate`.

    Without a `player`, the win rate is that of the player whom the changes move most.
    """
    data, variants = _chosen(results, where)
    measure = _measure(data, figure, player)
    if not data.effects(measure, variants):
        raise InputError("there are no effects to plot: they need a variant other than a baseline")
    return _draw(estimates.effects(data, variants, measure), ax)


def means(
    results: Tables, figure: str = "turns", *, where: _Where = None, ax: Axes | None = None
) -> Axes:
    """Each variant's mean of a figure of the summary."""
    data, variants = _chosen(results, where)
    return _draw(estimates.means(data, variants, _summary_measure(data, figure)), ax)


def lengths(
    results: Tables, *, tail: bool = False, where: _Where = None, ax: Axes | None = None
) -> Axes:
    """The distribution of game length; with `tail`, how rare long games are, on a log scale."""
    return _draw(_lengths(*_chosen(results, where), tail=tail), ax)


def players(results: Tables, *, where: _Where = None, ax: Axes | None = None) -> Axes:
    """Each player's win rate above a fair share."""
    return _draw(estimates.players(*_chosen(results, where)), ax)


def seats(results: Tables, *, where: _Where = None, ax: Axes | None = None) -> Axes:
    """Each seat's win rate above a fair share."""
    return _draw(estimates.seats(*_chosen(results, where)), ax)


def skill(results: Tables, *, where: _Where = None, ax: Axes | None = None) -> Axes:
    """How far the best player gets above a fair share, in a game and in a match."""
    return _draw(estimates.skill(*_chosen(results, where)), ax)


def unfinished(results: Tables, *, where: _Where = None, ax: Axes | None = None) -> Axes:
    """The share of each variant's games that hit `max_turns`."""
    return _draw(estimates.unfinished(*_chosen(results, where)), ax)


def ratings(results: Tables, *, where: _Where = None, ax: Axes | None = None) -> Axes:
    """A tournament's ratings, best first."""
    return _draw(estimates.ratings(*_rated(results, where)), ax)


def head_to_head(results: Tables, *, where: _Where = None, ax: Axes | None = None) -> Axes:
    """Each entrant's share of the wins against each other, in the first variant chosen."""
    data, variants = _rated(results, where)
    return _draw(_head_to_head(data, variants[0]), ax)


def _chosen(results: Tables, where: _Where) -> tuple[ReportData, list[Variant]]:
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


def _rated(results: Tables, where: _Where) -> tuple[ReportData, list[Variant]]:
    if results.ratings.empty:
        raise InputError("these results have no ratings: only a tournament's do")
    return _chosen(results, where)


def _measure(data: ReportData, figure: str, player: str | None) -> Measure:
    if figure != "win_rate":
        if player is not None:
            raise InputError(f"{figure!r} is no player's own: `player` goes with 'win_rate'")
        return _summary_measure(data, figure)
    for rate in data.players:
        if player in (None, rate.player):
            return rate
    if not data.players:
        raise InputError("one player holds every seat, so there are no win rates to compare")
    known = listing(plain(rate.player) for rate in data.players)
    raise InputError(f"there is no player {player!r}; the players are {known}")


def _summary_measure(data: ReportData, figure: str) -> Measure:
    known = [key for key in BY_KEY if f"{key}_mean" in data.tables.summary]
    if figure not in known:
        raise InputError(f"there is no figure {figure!r}; the summary has {listing(known, 20)}")
    return BY_KEY[figure]


def _draw(chart: Chart, ax: Axes | None) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(figsize=(7, chart.height + 1.8), layout="constrained")
    return chart.draw(ax)
