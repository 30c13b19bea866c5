"""One row a game, as an Arrow table. All of an experiment's rows share one schema."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from uno_sim.engine.enums import NOBODY
from uno_sim.experiment.figures import counters_of, is_on
from uno_sim.experiment.model import Label, Plan
from uno_sim.experiment.seating import GAMES_PER_MATCH, game_numbers
from uno_sim.experiment.variants import labelled, levels_of, once_per_plan
from uno_sim.players.simulator.schedule import Games, Schedule
from uno_sim.rules.options import MAX_SEATS


class _Schema(NamedTuple):
    """What the columns depend on beyond one variant."""

    seats: int  # at the largest table
    label_types: dict[str, set[type]]
    partners: bool
    places: bool


@once_per_plan
def _schema(plan: Plan) -> _Schema:
    return _Schema(
        seats=max(setting.seats for setting in plan.settings),
        label_types={name: set(map(type, each)) for name, each in levels_of(plan).items()},
        partners=is_on(plan, "partners"),
        places=is_on(plan, "play_on"),
    )


def game_rows(plan: Plan, setting: int, variant: int, schedule: Schedule, games: Games) -> pa.Table:
    """The rows of one variant's games, with the figures that the experiment has and no others."""
    columns = _columns(plan, setting, variant, schedule, games)
    return pa.Table.from_arrays(list(columns.values()), names=list(columns))


def encode(plan: Plan, setting: int, played: Iterable[tuple[Schedule, Games]]) -> bytes:
    """A chunk as a Parquet file, with one row group for each variant."""
    import pyarrow.parquet as pq

    groups = (_columns(plan, setting, variant, *each) for variant, each in enumerate(played))
    first, sink = next(groups), pa.BufferOutputStream()
    # A column that may have nulls takes longer to write.
    optional = optional_columns(plan, min(each.seats for each in plan.settings))
    schema = pa.schema(pa.field(name, own.type, name in optional) for name, own in first.items())
    with pq.ParquetWriter(sink, schema, **_cheap_encodings(schema)) as writer:
        for group in chain([first], groups):
            table = pa.Table.from_arrays(list(group.values()), schema=schema)
            writer.write_table(table, row_group_size=len(table))
    return sink.getvalue().to_pybytes()


def optional_columns(plan: Plan, fewest_seats: int) -> set[str]:
    """Those that may lack a value in some row, among tables of at least so many seats."""
    places = [f"place_{seat}" for seat in range(MAX_SEATS)] if _schema(plan).places else []
    return {"winner", "match_winner", *places, *seat_columns(plan, fewest_seats)}


def seat_columns(plan: Plan, first: int) -> set[str]:
    """Those of the seats from this one on."""
    schema = _schema(plan)
    names = ["player", "points"] + ["place"] * schema.places + ["won"] * schema.partners
    return {f"{name}_{seat}" for name in names for seat in range(first, MAX_SEATS)}


def _columns(
    plan: Plan, setting: int, variant: int, schedule: Schedule, games: Games
) -> dict[str, pa.Array]:
    own, schema = plan.settings[setting].variants[variant], _schema(plan)
    numbers = game_numbers(plan, setting, variant, schedule, games)
    episode = games.episode if plan.matches else slice(None)
    columns = {
        "game": _array(numbers),
        "block": _array(schedule.block[episode]),
        "rotation": _array(schedule.rotation[episode].astype(np.int32)),
    }
    if plan.matches:
        columns["match"] = _array(numbers // GAMES_PER_MATCH)
        columns["match_winner"] = _seats(games.episode_winner[episode])
    columns["winner"] = _seats(games.winner)
    # A game that is replayed lacks the fun figures.
    counters = [name for name in counters_of(plan) if name in games.figures]
    columns |= {name: _array(games.figures[name]) for name in counters}
    names = _texts(own.names)
    seated = [_coded(players, names) for players in schedule.seating[episode].T]
    columns |= _by_seat(schema, "player", seated)
    columns |= _by_seat(schema, "points", [_array(points) for points in games.points])
    if schema.partners:
        columns |= _by_seat(schema, "won", [_flags(won) for won in games.won])
    if schema.places:
        places = [_where(place, (place > 0) & own.play_on) for place in games.place]
        columns |= _by_seat(schema, "place", places)
    labels = {
        name: _labels(schema.label_types[name], label, len(numbers))
        for name, label in own.labels.items()
    }
    return labelled(labels, columns)


def _cheap_encodings(schema: pa.Schema) -> dict[str, Any]:
    """Bit-packed differences are the quickest to write, and leave a compressor little to find."""
    whole = [field.name for field in schema if pa.types.is_integer(field.type)]
    return {
        "use_dictionary": [name for name in schema.names if name not in whole],
        "column_encoding": dict.fromkeys(whole, "DELTA_BINARY_PACKED"),
        "compression": "none",
        "write_statistics": False,
        "write_page_checksum": True,
        "write_batch_size": 8192,
    }


def _by_seat(schema: _Schema, name: str, arrays: list[pa.Array]) -> dict[str, pa.Array]:
    """Columns for the experiment's largest table: the seats that this one lacks are null."""
    lacking = schema.seats - len(arrays)
    nulls = [pa.nulls(len(arrays[0]), arrays[0].type)] * lacking if lacking else []
    return {f"{name}_{seat}": array for seat, array in enumerate(arrays + nulls)}


def _labels(kinds: set[type], label: Label, count: int) -> pa.Array:
    """A factor's column, which is text unless all its labels are numbers or all are flags."""
    if kinds == {bool}:
        return _flags(np.full(count, label))
    if kinds <= {int, float}:
        return _array(np.full(count, label, np.float64 if float in kinds else np.int64))
    return _coded(np.zeros(count, np.int16), _texts((str(label),)))


def _coded(codes: NDArray[np.int16], texts: pa.Array) -> pa.Array:
    return pa.DictionaryArray.from_arrays(_array(codes), texts, safe=False)


def _seats(seats: NDArray[np.int32]) -> pa.Array:
    return _where(seats, seats != NOBODY)


def _where(values: NDArray[Any], present: NDArray[np.bool_]) -> pa.Array:
    """Whole numbers, which are null where they are not `present`."""
    return _array(values.astype(np.int32, copy=False), _bits(present))


def _flags(flags: NDArray[np.bool_]) -> pa.Array:
    return pa.Array.from_buffers(pa.bool_(), len(flags), [None, _bits(flags)])


def _bits(flags: NDArray[np.bool_]) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))


# These build arrays from buffers because `pa.array` imports pandas, which a worker does not need.


def _array(values: NDArray[Any], present: pa.Buffer | None = None) -> pa.Array:
    buffers = [present, pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


@lru_cache(maxsize=256)
def _texts(texts: tuple[str, ...]) -> pa.Array:
    encoded = [text.encode(errors="backslashreplace") for text in texts]
    ends = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [None, pa.py_buffer(ends), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(texts), buffers)
