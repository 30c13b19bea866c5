"""Questions put to a run's game rows afterwards, answered with the same blocks and pairing.

`read` gives one variant's rows in pieces, and only their totals by block are kept.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from uno_sim.aggregate.measures import Figure
from uno_sim.aggregate.tables import Tables, effect_row, effects_table
from uno_sim.errors import InputError
from uno_sim.experiment.seating import GAMES_PER_MATCH
from uno_sim.stats.estimates import Estimate, estimate_from_blocks, holm

Labels = Mapping[str, Any]
Read = Callable[[Labels], Iterable[pd.DataFrame]]
PerGame = Callable[[pd.DataFrame], Any]
Parts = Callable[[pd.DataFrame], tuple[Any, Any]]  # each game's part of a ratio's top and bottom


def measure(tables: Tables, read: Read, figure: str | PerGame) -> pd.DataFrame:
    """For each variant, the mean of a per-game figure and its difference from the baseline's.

    `figure` is a column's name, or a function from game rows to one number each. Games for which
    it is missing are left out, which gives a conditional mean.
    """
    across = list(tables.manifest["experiment"].get("across") or ())
    rows, setting = [], None
    for labels in _variants(tables):
        (own,) = _block_totals(read(labels), [partial(_own_parts, figure)])
        mean = estimate_from_blocks([(1, own["top"], own["bottom"])])
        row = {**labels, "games": int(own["bottom"].sum()), "mean": mean.value}
        row["low"], row["high"] = mean.interval
        if setting != (here := [labels[key] for key in across]):
            setting, baseline = here, own
        else:
            change = _difference(own, baseline)
            row |= {"difference": change.value}
            row["difference_low"], row["difference_high"] = change.interval
            row["p"] = change.p
        rows.append(row)
    table = pd.DataFrame(rows)
    return table.assign(p_holm=holm(table["p"])) if "p" in table else table


def contrast(tables: Tables, read: Read, variant: Labels, baseline: Labels) -> pd.DataFrame:
    """One variant minus another, with the columns of `effects` from `kind` on."""
    both = [_find(tables, labels) for labels in (variant, baseline)]
    seats, other_seats = (len(_rows_of(tables.seats, labels)) for labels in both)
    if seats != other_seats:
        raise InputError(f"Games at {seats} seats and at {other_seats} cannot be paired.")
    ours, theirs = (_rows_of(tables.players, labels)["player"].tolist() for labels in both)
    parts = _standard_parts(tables, [name for name in ours if name in theirs], seats)
    owns, bases = (_block_totals(read(labels), list(parts.values())) for labels in both)
    rows = []
    for figure, own, base in zip(parts, owns, bases, strict=True):
        before = estimate_from_blocks([(1, base["top"], base["bottom"])]).value
        rows.append(effect_row("difference", figure, before, _difference(own, base)))
    return effects_table(rows, [])


def _difference(own: pd.DataFrame, base: pd.DataFrame) -> Estimate:
    own, base = own.align(base, join="inner", axis=0)
    return estimate_from_blocks([(1, own["top"], own["bottom"]), (-1, base["top"], base["bottom"])])


def _block_totals(pieces: Iterable[pd.DataFrame], ratios: list[Parts]) -> list[pd.DataFrame]:
    found: list[list[pd.DataFrame]] = [[] for _ in ratios]
    for games in pieces:
        blocks, index = np.unique(games["block"].to_numpy(), return_inverse=True)
        for totals, parts in zip(found, ratios, strict=True):
            top, bottom = (np.broadcast_to(np.asarray(p, float), len(games)) for p in parts(games))
            sums = {"top": np.bincount(index, top), "bottom": np.bincount(index, bottom)}
            totals.append(pd.DataFrame(sums, index=blocks))
    return [pd.concat(totals).groupby(level=0).sum() for totals in found]


def _own_parts(figure: str | PerGame, games: pd.DataFrame) -> tuple[Any, Any]:
    if isinstance(figure, str) and figure not in games:
        raise InputError(f"The games have no column {figure!r}. They have: {list(games.columns)}.")
    given = games[figure] if isinstance(figure, str) else figure(games)
    if np.shape(given) != (len(games),):
        raise InputError("A figure must give one number for each game row that it is handed.")
    try:
        values = pd.Series(given).to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"A figure must give numbers: {error}.") from None
    return np.where(np.isnan(values), 0, values), ~np.isnan(values)


def _standard_parts(tables: Tables, players: list[str], seats: int) -> dict[Figure, Parts]:
    columns = tables.summary.columns[len(_label_names(tables)) :]
    names = [column.removesuffix("_sd") for column in columns if column.endswith("_sd")]
    parts: dict[Figure, Parts] = {Figure(name): partial(_summary_parts, name) for name in names}
    for owner in [*((name, None) for name in players), *((None, seat) for seat in range(seats))]:
        for figure in (Figure("win_rate", *owner), Figure("points", *owner)):
            parts[figure] = partial(_owned_parts, figure, seats)
    return parts


def _summary_parts(name: str, games: pd.DataFrame) -> tuple[Any, Any]:
    if name == "choice_share":
        return games["real_choices"], games["turns"]
    if name.endswith("_per_match"):
        counted = name.removesuffix("_per_match")
        return 1 if counted == "games" else games[counted], _opens_episode(games)
    return games[name], 1


def _owned_parts(figure: Figure, seats: int, games: pd.DataFrame) -> tuple[Any, Any]:
    if figure.player is None:
        held = np.arange(seats)[:, None] == np.full(len(games), figure.seat)
    else:
        held = np.array([games[f"player_{seat}"] == figure.player for seat in range(seats)])
    if figure.name == "points":
        points = np.array([games[f"points_{seat}"] for seat in range(seats)])
        return (points * held).sum(axis=0), held.sum(axis=0)
    winner = games["match_winner" if "match" in games else "winner"]
    won = winner.to_numpy(float, na_value=np.nan) == np.arange(seats)[:, None]
    held = held & _opens_episode(games)
    return (won & held).sum(axis=0), held.sum(axis=0)


def _opens_episode(games: pd.DataFrame) -> Any:
    return games["game"].to_numpy() % GAMES_PER_MATCH == 0 if "match" in games else True


def _label_names(tables: Tables) -> list[str]:
    columns = list(tables.summary.columns)
    return columns[: columns.index("games")]


def _variants(tables: Tables) -> list[dict[str, Any]]:
    names = _label_names(tables)
    return [{name: row[name] for name in names} for row in tables.summary.to_dict("records")]


def _find(tables: Tables, given: Labels) -> dict[str, Any]:
    """The one variant that has these labels."""
    variants = _variants(tables)
    fitting = [each for each in variants if all(item in each.items() for item in given.items())]
    if len(fitting) == 1:
        return fitting[0]
    choices = {name: tables.summary[name].unique().tolist() for name in _label_names(tables)}
    raise InputError(f"{dict(given)} fits {len(fitting)} variants, not one. Choose from {choices}.")


def _rows_of(table: pd.DataFrame, labels: Labels) -> pd.DataFrame:
    for name, value in labels.items():
        table = table[table[name] == value]
    return table
