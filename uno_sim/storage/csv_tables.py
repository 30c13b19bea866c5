"""Tables into a results folder, and out of it again. Reading runs no code and unpickles nothing."""

import csv
import io
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from uno_sim.aggregate.tables import TABLE_NAMES, Tables, build_tables
from uno_sim.aggregate.totals import Totals
from uno_sim.errors import InputError
from uno_sim.storage.atomic import write_whole
from uno_sim.storage.chunks import FolderStore
from uno_sim.storage.manifest import Manifest, outline, write_manifest

# Text that already starts with apostrophes gets one more, so that removing one always restores it.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")

_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')

_READERS: dict[str, tuple[Callable[[str], Any], Any]] = {
    "float": (float, "float64"),
    "whole": (int, "int64"),
    "optional whole": (int, "Int64"),
    "flag": (lambda text: text == "True", "bool"),
}


def tables_of(totals: Totals, manifest: Manifest) -> Tables:
    experiment = totals.experiment
    tallies = [totals.tallies.get(index, {}) for index in range(len(experiment.settings))]
    tables = build_tables(experiment, tallies, manifest | {"blocks": totals.blocks()})
    if experiment.tournament:
        timed = sorted((name, *spent) for name, spent in totals.timings.items() if spent[0])
        rows = [(name, count, 1e6 * seconds / count) for name, count, seconds in timed]
        tables.timings = pd.DataFrame(rows, columns=["player", "decisions", "microseconds"])
    return tables


def write_tables(folder: Path, tables: Tables) -> None:
    """The manifest comes last, so a folder that says it is complete has all its tables."""
    frames = tables.frames()
    for name, table in frames.items():
        write_whole(folder / f"{name}.csv", to_csv(table))
    tables.manifest["tables"] = {name: column_kinds(table) for name, table in frames.items()}
    write_manifest(folder, tables.manifest)


def read_tables(folder: Path, manifest: Manifest) -> Tables:
    """A finished folder's CSV files; for an unfinished one, the tables of the chunks so far."""
    try:
        return (_finished if manifest["complete"] else _so_far)(folder, manifest)
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{folder / 'manifest.json'} is damaged: {error!r}.") from error


def _finished(folder: Path, manifest: Manifest) -> Tables:
    variants = [variant for each in outline(manifest).settings for variant in each.variants]
    labels = {name: [each.labels[name] for each in variants] for name in variants[0].labels}
    tables = Tables(manifest)
    for name in (name for name in TABLE_NAMES if name in manifest["tables"]):
        path = folder / f"{name}.csv"
        try:
            setattr(tables, name, from_csv(path.read_bytes(), manifest["tables"][name], labels))
        except (OSError, ValueError, TypeError, csv.Error) as error:
            reason = getattr(error, "strerror", None) or error
            raise InputError(
                f"Cannot read {path}: {reason}. Running the experiment again writes it anew,"
                " and plays no game twice."
            ) from error
    return tables


def _so_far(folder: Path, manifest: Manifest) -> Tables:
    totals = Totals(outline(manifest))
    for played in FolderStore(folder, manifest["key"]).sound_chunks(check_rows=False):
        totals.add(played)
    return tables_of(totals, manifest)


def to_csv(table: pd.DataFrame) -> bytes:
    columns = [[_cell(name), *map(_cell, table[name].tolist())] for name in table.columns]
    lines = (",".join(row) + "\n" for row in zip(*columns, strict=True))
    return "".join(lines).encode(errors="backslashreplace")


def column_kinds(table: pd.DataFrame) -> dict[str, str]:
    """What `from_csv` needs in order not to guess, and take the name 007 for a number."""
    kinds = {dtype: kind for kind, (_, dtype) in _READERS.items()}
    return {str(name): kinds.get(str(dtype), "text") for name, dtype in table.dtypes.items()}


def from_csv(
    content: bytes, kinds: Mapping[str, str], labels: Mapping[str, Sequence[Any]]
) -> pd.DataFrame:
    """`labels` lists each factor's labels, as one factor's may be of several types."""
    header, *rows = csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""))
    names = [_plain(name) for name in header]
    if names != list(kinds) or any(len(row) != len(names) for row in rows):
        raise ValueError("its columns are not those that were written")
    columns = {
        name: _column([row[index] for row in rows], kinds[name], labels.get(name, ()))
        for index, name in enumerate(names)
    }
    return pd.DataFrame(columns)


def _column(cells: list[str], kind: str, labels: Sequence[Any]) -> pd.Series:
    if kind in _READERS:
        read, dtype = _READERS[kind]
        return pd.Series([read(cell) if cell else None for cell in cells], dtype=dtype)
    known = {"": None} | {str(label): label for label in labels}
    return pd.Series([known.get(text, text) for text in map(_plain, cells)])


def _cell(value: object) -> str:
    if not isinstance(value, str):
        return "" if value is None or value is pd.NA or value != value else str(value)
    text = f"'{value}" if _FORMULA.match(value) else value
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _plain(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
