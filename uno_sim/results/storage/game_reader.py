"""A run's game rows as DataFrames, a chunk at a time."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from uno_sim.errors import InputError, RunError
from uno_sim.experiment.model import Plan
from uno_sim.experiment.variants import (
    VariantIndex,
    every_variant,
    label_columns,
    variants_labelled,
)
from uno_sim.results.aggregate.sums import Chunk
from uno_sim.results.storage.chunks import Store
from uno_sim.results.storage.game_rows import optional_columns, seat_columns
from uno_sim.results.storage.manifest import Manifest

Labels = Mapping[str, Any]

_NULLABLE = {pa.int32(): pd.Int32Dtype(), pa.bool_(): pd.BooleanDtype()}


class GameReader:
    """Rows come variant by variant, and within one in the order of their numbers.

    `minutes` is not stored but worked out here, as its scale is known only once the run is over.
    """

    def __init__(self, manifest: Manifest, plan: Plan, store: Store) -> None:
        self._plan, self._store = plan, store
        if not plan.keep_games:
            raise InputError("This run has `keep_games: false`, so it kept no row for each game.")
        self._chunks: list[list[Chunk]] = [[] for _ in plan.settings]
        for chunk in store.chunks():
            if chunk.setting < len(self._chunks):
                self._chunks[chunk.setting].append(chunk)
        blocks = [sum(len(chunk.blocks) for chunk in each) for each in self._chunks]
        if manifest["complete"] and blocks != manifest["blocks"]:
            raise RunError("Some games are missing. Run the experiment again to play just those.")
        scaled = plan.seconds and plan.seconds.scale_to_minutes
        self.minutes_scale: float = manifest.get("minutes_scale", math.nan) if scaled else 1.0

    def whole(self, columns: Sequence[str] | None, variant: Labels | None) -> pd.DataFrame:
        variants = self._variants(variant)
        pieces = list(self._pieces(variants, columns))
        if not pieces:
            return pd.DataFrame()
        # In a chunk from an earlier release, every column is nullable.
        return _frame(pa.concat_tables(pieces, promote_options="default"), self._optional(variants))

    def frames(
        self, columns: Sequence[str] | None, variant: Labels | None
    ) -> Iterator[pd.DataFrame]:
        return self._frames(self._variants(variant), columns)

    def frames_of(
        self, variant: VariantIndex, columns: Sequence[str] | None = None
    ) -> Iterator[pd.DataFrame]:
        return self._frames([variant], columns)

    def has(self, column: str) -> bool:
        """Whether every variant's rows have it."""
        fewest = min(setting.seats for setting in self._plan.settings)
        known = self._columns if any(self._chunks) else ()
        return column in known and column not in seat_columns(self._plan, fewest)

    def _variants(self, wanted: Labels | None) -> list[VariantIndex]:
        if wanted is None:
            return list(every_variant(self._plan))
        return variants_labelled(self._plan, wanted)

    def _frames(
        self, variants: list[VariantIndex], columns: Sequence[str] | None
    ) -> Iterator[pd.DataFrame]:
        optional = self._optional(variants)
        return (_frame(piece, optional) for piece in self._pieces(variants, columns))

    def _pieces(
        self, variants: list[VariantIndex], columns: Sequence[str] | None
    ) -> Iterator[pa.Table]:
        pieces = [(chunk, variant) for s, variant in variants for chunk in self._chunks[s]]
        if not pieces:
            return iter(())
        if columns is None:  # all, but for the seats that none of these variants has
            unused = seat_columns(self._plan, max(self._seats(variants)))
            columns = [name for name in self._columns if name not in unused]
        wanted = _checked(columns, list(self._columns))
        return (self._read(chunk, variant, wanted) for chunk, variant in pieces)

    @cached_property
    def _columns(self) -> dict[str, str | None]:
        """Each column's stored name, or None for `minutes`."""
        first = next(chunks[0] for chunks in self._chunks if chunks)
        stored = self._store.rows(first, 0, None).column_names
        if not self._plan.seconds:
            return dict(zip(stored, stored, strict=True))
        factors = len(self._plan.factors)
        labels, own = stored[:factors], stored[factors:]
        own.insert(own.index("player_0"), "minutes")
        named = dict(zip(label_columns(labels, own), labels, strict=True))
        return named | {name: None if name == "minutes" else name for name in own}

    def _read(self, chunk: Chunk, variant: int, columns: list[str]) -> pa.Table:
        stored = [self._columns[name] for name in columns]
        seconds = self._plan.seconds
        times = seconds.microseconds if seconds and None in stored else {}
        a_game = times.pop("games", 0)
        needed = dict.fromkeys([*filter(None, stored), *times])
        rows = self._store.rows(chunk, variant, list(needed))
        if not times:
            return rows.rename_columns(columns)
        total = sum(rows[name].to_numpy().astype(np.int64) * each for name, each in times.items())
        minutes = pa.array((total + a_game) / 60e6 * self.minutes_scale)
        return pa.table([rows[name] if name else minutes for name in stored], names=columns)

    def _optional(self, variants: list[VariantIndex]) -> set[str]:
        return optional_columns(self._plan, min(self._seats(variants)))

    def _seats(self, variants: list[VariantIndex]) -> list[int]:
        return [self._plan.settings[setting].seats for setting, _ in variants]


def _frame(rows: pa.Table, optional: set[str]) -> pd.DataFrame:
    """Whole numbers and flags keep their type where some are missing, and alike in every piece."""
    columns = {}
    for name, column in zip(rows.column_names, rows.columns, strict=True):
        values = column.to_pandas(types_mapper=_NULLABLE.get if name in optional else None)
        # Arrow lends the memory of a column that is in one piece, and nobody could edit that.
        columns[name] = values.copy() if column.num_chunks == 1 else values
    return pd.DataFrame(columns, copy=False)


def _checked(columns: Sequence[str], names: list[str]) -> list[str]:
    asked = [columns] if isinstance(columns, str) else list(dict.fromkeys(columns))
    if unknown := [name for name in asked if name not in names]:
        raise InputError(f"The games have no column {unknown[0]!r}. They have: {', '.join(names)}.")
    return asked
