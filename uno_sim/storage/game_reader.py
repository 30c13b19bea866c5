"""A run's game rows as DataFrames, a chunk at a time."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa

from uno_sim.aggregate.totals import Chunk
from uno_sim.errors import InputError, RunError
from uno_sim.rules import MAX_SEATS
from uno_sim.storage.chunks import Store
from uno_sim.storage.manifest import Manifest, outline

Labels = Mapping[str, Any]

_SEAT_COLUMNS = ("player", "points")


class GameReader:
    """Rows come variant by variant, and within one in the order of their numbers."""

    def __init__(self, manifest: Manifest, store: Store) -> None:
        self._experiment, self._store = outline(manifest), store
        if not self._experiment.keep_games:
            raise InputError("This run has `keep_games: false`, so it kept no row for each game.")
        self._chunks: list[list[Chunk]] = [[] for _ in self._experiment.settings]
        for chunk in store.chunks():
            if chunk.setting < len(self._chunks):
                self._chunks[chunk.setting].append(chunk)
        blocks = [sum(len(chunk.blocks) for chunk in each) for each in self._chunks]
        if manifest["complete"] and blocks != manifest["blocks"]:
            raise RunError("Some games are missing. Run the experiment again to play just those.")

    def whole(self, columns: Sequence[str] | None, variant: Labels | None) -> pd.DataFrame:
        places = self._places(variant)
        pieces = list(self._pieces(places, columns))
        return self._frame(pa.concat_tables(pieces), places) if pieces else pd.DataFrame()

    def frames(
        self, columns: Sequence[str] | None, variant: Labels | None
    ) -> Iterator[pd.DataFrame]:
        places = self._places(variant)
        return (self._frame(piece, places) for piece in self._pieces(places, columns))

    def _places(self, wanted: Labels | None) -> list[tuple[int, int]]:
        """The setting and variant of each variant that has these labels."""
        every = {
            (s, v): variant.labels
            for s, setting in enumerate(self._experiment.settings)
            for v, variant in enumerate(setting.variants)
        }
        if wanted is None:
            return list(every)
        if isinstance(wanted, Mapping):
            fitting = [at for at, labels in every.items() if wanted.items() <= labels.items()]
            if fitting:
                return fitting
        choices = {n: list({own[n]: None for own in every.values()}) for n in every[0, 0]}
        raise InputError(f"No variant fits {wanted!r}. Give a mapping of labels from {choices}.")

    def _pieces(
        self, places: list[tuple[int, int]], columns: Sequence[str] | None
    ) -> Iterator[pa.Table]:
        pieces = [(chunk, variant) for s, variant in places for chunk in self._chunks[s]]
        if pieces:
            names = self._store.rows(*pieces[0], None).column_names
            columns = _checked(columns, names) if columns is not None else self._used(names, places)
        return (self._store.rows(chunk, variant, columns) for chunk, variant in pieces)

    def _used(self, names: list[str], places: list[tuple[int, int]]) -> list[str]:
        """All columns, but for the seats that none of these variants has."""
        unused = _seat_columns(max(self._seats(places)))
        return [name for name in names if name not in unused]

    def _frame(self, rows: pa.Table, places: list[tuple[int, int]]) -> pd.DataFrame:
        """Whole numbers stay whole where some are missing, and alike in every piece."""
        optional = {"winner", "match_winner", *_seat_columns(min(self._seats(places)))}
        nullable = {pa.int32(): pd.Int32Dtype()}.get
        columns = {
            name: rows[name].to_pandas(types_mapper=nullable if name in optional else None)
            for name in rows.column_names
        }
        return pd.DataFrame(columns, copy=False)

    def _seats(self, places: list[tuple[int, int]]) -> list[int]:
        return [self._experiment.settings[setting].seats for setting, _ in places]


def _seat_columns(first: int) -> set[str]:
    return {f"{name}_{seat}" for name in _SEAT_COLUMNS for seat in range(first, MAX_SEATS)}


def _checked(columns: Sequence[str], names: list[str]) -> list[str]:
    asked = [columns] if isinstance(columns, str) else list(dict.fromkeys(columns))
    if unknown := [name for name in asked if name not in names]:
        raise InputError(f"The games have no column {unknown[0]!r}. They have: {', '.join(names)}.")
    return asked
