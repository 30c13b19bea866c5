"""A row for each seat of some games: what it was dealt, how it stood at a turn, and how it did."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from uno_sim.cards.deck import CODES, Kind
from uno_sim.cards.editions import COLOUR_NAMES, COLOURS
from uno_sim.engine.enums import NOBODY, Event
from uno_sim.experiment.figures import is_on
from uno_sim.experiment.model import Experiment, specs_of
from uno_sim.experiment.variants import labelled, levels_of
from uno_sim.runner.replays.archive import Archive, Rerun
from uno_sim.runner.replays.events import NAMES, event_codes, label_column, table_of_reruns

Columns = dict[str, NDArray[Any]]
_MISSING = -1
_MAY_BE_MISSING = ("place", "hand_size", "behind")


def seat_facts_of(archive: Archive, games: Any, turn: int | None) -> pd.DataFrame:
    return table_of_reruns(archive, games, partial(_table, turn=turn))


def _table(experiment: Experiment, reruns: Iterable[Rerun], turn: int | None) -> pd.DataFrame:
    players = list(dict.fromkeys(spec.name for spec in specs_of(*experiment.settings)))
    types = _types(experiment, turn)
    pieces = [(each.selection.variant, _columns(each, players, turn)) for each in reruns]
    counts = [len(piece["game"]) for _, piece in pieces]

    def joined(name: str) -> NDArray[Any]:
        """A rank that a variant's deck lacks is dealt to nobody."""
        parts = (own.get(name, np.zeros(len(own["game"]), np.int8)) for _, own in pieces)
        return np.concatenate([np.zeros(0, types[name]), *parts]).astype(types[name], copy=False)

    order = joined("game").argsort(kind="stable")
    columns: dict[str, Any] = {name: joined(name)[order] for name in types}
    columns["player"] = pd.Categorical.from_codes(columns["player"], pd.Index(players))
    for name in columns.keys() & _MAY_BE_MISSING:
        columns[name] = pd.arrays.IntegerArray(columns[name], columns[name] == _MISSING)
    labels = {
        name: label_column(
            every, [variant.labels[name] for variant, _ in pieces], counts, lambda own: own[order]
        )
        for name, every in levels_of(experiment).items()
    }
    return pd.DataFrame(labelled(labels, columns), copy=False)


def _types(experiment: Experiment, turn: int | None) -> dict[str, Any]:
    """The columns, which are the same whichever games are asked for."""
    variants = (variant for setting in experiment.settings for variant in setting.variants)
    decks = dict.fromkeys(variant.rules.deck for variant in variants)
    ranks = (card for deck in decks for card in deck.types if card.copies and not card.is_dark)
    small = [
        *(["place"] if is_on(experiment, "play_on") else []),
        *([] if turn is None else ["hand_size", "behind"]),
        "dealt",
        *(f"dealt_{card.name}" for card in ranks),
        *(f"dealt_in_{name}" for name in COLOUR_NAMES[: len(COLOURS)]),
    ]
    first = {"game": np.int64, "seat": np.int8, "player": np.int32, "dealer": bool, "won": bool}
    return first | {"points": np.int32} | dict.fromkeys(small, np.int16)


def _columns(rerun: Rerun, players: list[str], turn: int | None) -> Columns:
    """One variant's rows, game by game and seat by seat."""
    selection, entries, rows = rerun.selection, rerun.entries, rerun.rows
    variant, seats = selection.variant, selection.schedule.seating.shape[1]
    games, seat = len(selection.wanted), np.arange(seats)
    row_of = (seats * np.arange(games)).repeat(rerun.sizes) + entries["seat"]  # [entry]
    ends, sides = rerun.sizes.cumsum() - 1, variant.rules.sides(seats)

    def by_seat(name: str) -> NDArray[np.int32]:
        return rows[[f"{name}_{each}" for each in seat]].fillna(_MISSING).to_numpy(np.int32)

    codes = np.array([players.index(each.name) for each in variant.players])
    columns = {
        "game": selection.wanted.repeat(seats),
        "seat": np.tile(seat, games),
        "player": codes[selection.schedule.seating[entries["episode"][ends]]],
        "dealer": entries["seat"][entries["event"] == Event.OPENED, None] == seat,
        "won": np.array([*sides, NOBODY])[entries["seat"][ends], None] == np.array(sides),
        "points": by_seat("points"),
    }
    if "place_0" in rows:
        columns["place"] = by_seat("place")
    if turn is not None:
        columns |= _hands_after(turn, rerun, row_of, seats)
    columns |= _dealt(rerun, row_of, games * seats)
    return {name: values.ravel() for name, values in columns.items()}


def _dealt(rerun: Rerun, row_of: NDArray[np.intp], rows: int) -> Columns:
    dealt = event_codes(rerun.entries) == NAMES.index("dealt")
    places = row_of[dealt] + rows * rerun.entries["value"][dealt].astype(np.intp)
    by_code = np.bincount(places, minlength=CODES * rows).reshape(CODES, rows)
    columns: Columns = {}
    for code, kind in rerun.selection.variant.rules.deck.kinds.items():
        for name in _counted_in(kind):
            columns[name] = by_code[code].astype(np.int16) + columns.get(name, 0)
    return columns


def _counted_in(kind: Kind) -> list[str]:
    by_colour = [] if kind.type.wild else [f"dealt_in_{COLOUR_NAMES[kind.colour]}"]
    return ["dealt", f"dealt_{kind.type.name}", *by_colour]


def _hands_after(turn: int, rerun: Rerun, row_of: NDArray[np.intp], seats: int) -> Columns:
    """Each change to a hand is logged, so the seat's last entry by then has the size."""
    entries, games = rerun.entries, len(rerun.sizes)
    so_far = np.flatnonzero((entries["turn"] <= turn) & (entries["seat"] != NOBODY))
    last = np.zeros(games * seats, np.intp)
    np.maximum.at(last, row_of[so_far], so_far)
    sizes = entries["hand_size"][last].reshape(games, seats)
    playing = (sizes > 0) & (rerun.rows["turns"].to_numpy()[:, None] > turn)
    fewest = sizes.min(axis=1, where=playing, initial=np.iinfo(sizes.dtype).max, keepdims=True)
    return {
        "hand_size": np.where(playing, sizes, _MISSING),
        "behind": np.where(playing, sizes - fewest, _MISSING),
    }
