"""One row a game, as an Arrow table. All of an experiment's rows share one schema."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from uno_sim.experiment.model import Experiment, Label
from uno_sim.experiment.seating import GAMES_PER_MATCH, game_numbers
from uno_sim.simulator.schedule import NOBODY, Games, Schedule


def game_rows(
    experiment: Experiment, setting: int, variant: int, schedule: Schedule, games: Games
) -> pa.Table:
    own = experiment.settings[setting].variants[variant]
    numbers = game_numbers(experiment, setting, variant, schedule, games)
    episode = games.episode if experiment.matches else slice(None)
    columns = {
        "game": _array(numbers),
        "block": _array(schedule.block[episode]),
        "rotation": _array(schedule.rotation[episode].astype(np.int32)),
    }
    if experiment.matches:
        columns["match"] = _array(numbers // GAMES_PER_MATCH)
        columns["match_winner"] = _seats(games.episode_winner[episode])
    columns["winner"] = _seats(games.winner)
    columns |= {name: _array(values) for name, values in games.figures.items()}
    names = _texts([player.name for player in own.players])
    seated = [_coded(players, names) for players in schedule.seating[episode].T]
    columns |= _by_seat(experiment, "player", seated)
    columns |= _by_seat(experiment, "points", [_array(points) for points in games.points])
    labels = {
        f"{name}_label" if name in columns else name: _labels(experiment, name, label, len(numbers))
        for name, label in own.labels.items()
    }
    columns = labels | columns
    return pa.Table.from_arrays(list(columns.values()), names=list(columns))


def encode(experiment: Experiment, setting: int, played: Iterable[tuple[Schedule, Games]]) -> bytes:
    """A chunk as a Parquet file, with one row group for each variant."""
    import pyarrow.parquet as pq

    tables = [game_rows(experiment, setting, i, *each) for i, each in enumerate(played)]
    schema, sink = tables[0].schema, pa.BufferOutputStream()
    with pq.ParquetWriter(sink, schema, **_cheap_encodings(schema)) as writer:
        for table in tables:
            writer.write_table(table, row_group_size=len(table))
    return sink.getvalue().to_pybytes()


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


def _by_seat(experiment: Experiment, name: str, arrays: list[pa.Array]) -> dict[str, pa.Array]:
    """Columns for the experiment's largest table: the seats that this one lacks are null."""
    lacking = max(setting.seats for setting in experiment.settings) - len(arrays)
    padded = arrays + [pa.nulls(len(arrays[0]), arrays[0].type)] * lacking
    return {f"{name}_{seat}": array for seat, array in enumerate(padded)}


def _labels(experiment: Experiment, name: str, label: Label, count: int) -> pa.Array:
    """A factor's column, which is text unless all its labels are numbers or all are flags."""
    kinds = {type(each.labels[name]) for s in experiment.settings for each in s.variants}
    if kinds == {bool}:
        return _array(np.full(count, label, np.int8)).cast(pa.bool_())
    if kinds <= {int, float}:
        return _array(np.full(count, label, np.float64 if float in kinds else np.int64))
    return _coded(np.zeros(count, np.int16), _texts([str(label)]))


def _coded(codes: NDArray[np.int16], texts: pa.Array) -> pa.Array:
    return pa.DictionaryArray.from_arrays(_array(codes), texts, safe=False)


def _seats(seats: NDArray[np.int32]) -> pa.Array:
    present = np.packbits(seats != NOBODY, bitorder="little")
    return _array(seats, pa.py_buffer(present))


# These build arrays from buffers because `pa.array` imports pandas, which a worker does not need.


def _array(values: NDArray[Any], present: pa.Buffer | None = None) -> pa.Array:
    buffers = [present, pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def _texts(texts: Sequence[str]) -> pa.Array:
    encoded = [text.encode(errors="backslashreplace") for text in texts]
    ends = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [None, pa.py_buffer(ends), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(texts), buffers)
