"""Tables into a results folder, and out of it again. Reading runs no code and unpickles nothing.

The exact sums in `chunks/` are the truth. People open the CSV files in spreadsheets, which sort,
round and respell them when they save, so a CSV is trusted only while its checksum holds. Otherwise
the tables are built from the sums again. If those are gone too, each CSV is read strictly: it must
come to the table that was written.
"""

import codecs
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from uno_sim.errors import InputError
from uno_sim.experiment.model import Plan
from uno_sim.experiment.variants import every_variant, levels_of
from uno_sim.files import checksum, write_files
from uno_sim.results.aggregate.sums import Totals
from uno_sim.results.aggregate.tables import TABLE_NAMES, Tables, build_tables
from uno_sim.results.storage.chunks import FolderStore
from uno_sim.results.storage.manifest import Manifest, write_manifest

# Text that already starts with apostrophes gets one more, so that removing one always restores it.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")

_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')

_DTYPES = {"float": "float64", "whole": "int64", "optional whole": "Int64", "flag": "bool"}
_ARROW_TYPES = {"float": "float64", "whole": "int64", "optional whole": "int64", "flag": "bool"}


def tables_of(totals: Totals, manifest: Manifest) -> Tables:
    plan = totals.experiment
    sums = [totals.sums.get(index, {}) for index in range(len(plan.settings))]
    tables = build_tables(plan, sums, manifest | {"blocks": totals.blocks()})
    if plan.tournament:
        timed = sorted((name, *spent) for name, spent in totals.timings.items() if spent[0])
        rows = [(name, count, 1e6 * seconds / count) for name, count, seconds in timed]
        tables.timings = pd.DataFrame(rows, columns=["player", "decisions", "microseconds"])
    return tables


def write_tables(folder: Path, tables: Tables) -> None:
    """The manifest comes last, so a folder that says it is complete has all its tables."""
    frames = tables.frames()
    files = {name: to_csv(table) for name, table in frames.items()}
    write_files(folder, {f"{name}.csv": content for name, content in files.items()})
    tables.manifest["tables"] = {name: column_kinds(table) for name, table in frames.items()}
    tables.manifest["checksums"] = {name: checksum(content) for name, content in files.items()}
    write_manifest(folder, tables.manifest)


def read_tables(folder: Path, manifest: Manifest) -> Tables:
    """A finished folder's tables as they were written; an unfinished one's, of its games so far."""
    try:
        if not manifest["complete"]:
            return tables_of(stored_totals(folder, manifest), manifest)
        if not _is_untouched(folder, manifest):
            totals = stored_totals(folder, manifest)
            if totals.blocks() == manifest["blocks"]:
                return _as_written(tables_of(totals, manifest), manifest)
        return _from_files(folder, manifest)
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{folder / 'manifest.json'} is damaged: {error!r}.") from error


def _names(manifest: Manifest) -> list[str]:
    return [name for name in TABLE_NAMES if name in manifest["tables"]]


def _is_untouched(folder: Path, manifest: Manifest) -> bool:
    """Format 1 has no checksums, so nobody can tell."""
    with suppress(OSError):
        return "checksums" in manifest and all(
            checksum((folder / f"{name}.csv").read_bytes()) == manifest["checksums"][name]
            for name in _names(manifest)
        )
    return False


def stored_totals(folder: Path, manifest: Manifest) -> Totals:
    totals = Totals(Plan.from_json(manifest))
    for played in FolderStore(folder, manifest["key"]).sound_chunks(check_rows=False):
        totals.add(played)
    return totals


def _as_written(built: Tables, manifest: Manifest) -> Tables:
    """Without the columns that came after the folder, so that it opens the same either way."""
    for name in _names(manifest):
        setattr(built, name, getattr(built, name)[list(manifest["tables"][name])])
    return built


def _from_files(folder: Path, manifest: Manifest) -> Tables:
    plan = Plan.from_json(manifest)
    levels = levels_of(plan)
    labels = {f"{name}_label": own for name, own in levels.items()} | levels
    as_text = {"level": [str(each) for own in levels.values() for each in own]}
    tables = Tables(manifest)
    for name in _names(manifest):
        path = folder / f"{name}.csv"
        try:
            known = labels | as_text if name == "main_effects" else labels
            table = from_csv(content := path.read_bytes(), manifest["tables"][name], known)
            setattr(tables, name, table)
            if written := manifest.get("checksums", {}).get(name):
                is_whole = checksum(content) == written or _was_written_as(table, written)
            else:
                is_whole = name != "summary" or _has_its_variants(table, plan)
            if not is_whole:
                raise ValueError("it has been changed since it was written")
        except (OSError, ValueError, TypeError) as error:
            raise InputError(
                f"Cannot read {path}: {getattr(error, 'strerror', None) or error}. The exact sums"
                f" behind it, in {folder / 'chunks'}, are missing or damaged too. Running the"
                " experiment again writes it anew."
            ) from error
    return tables


def _was_written_as(table: pd.DataFrame, written: str) -> bool:
    """Whether a table that a spreadsheet has respelt comes to the file with this checksum."""
    again = to_csv(table)  # version 0.1.0 wrote it without a byte-order mark
    return written in (checksum(again), checksum(again.removeprefix(codecs.BOM_UTF8)))


def _has_its_variants(summary: pd.DataFrame, plan: Plan) -> bool:
    """Without a checksum, this is all that can show that a table was sorted or cut."""
    labels = summary.iloc[:, : len(plan.factors)].to_numpy(object).tolist()
    return labels == [list(each.values()) for each in every_variant(plan).values()]


def to_csv(table: pd.DataFrame) -> bytes:
    """It is safe to open in a spreadsheet, and reads back exactly."""
    columns = [[_cell(name), *_cells(column)] for name, column in table.items()]
    text = "\n".join([*map(",".join, zip(*columns, strict=True)), ""])
    # Excel takes a file for UTF-8 only by its byte-order mark. Other readers are better without.
    return text.encode("ascii" if text.isascii() else "utf-8-sig", errors="backslashreplace")


def column_kinds(table: pd.DataFrame) -> dict[str, str]:
    """What `from_csv` needs in order not to guess, and take the name 007 for a number."""
    kinds = {dtype: kind for kind, dtype in _DTYPES.items()}
    return {str(name): kinds.get(str(dtype), "text") for name, dtype in table.dtypes.items()}


def from_csv(
    content: bytes, kinds: Mapping[str, str], labels: Mapping[str, Sequence[Any]]
) -> pd.DataFrame:
    """Raises `ValueError` at any cell that is not of its column's kind.

    `labels` lists each factor's labels, as one factor's may be of several types.
    """
    import pyarrow as pa
    import pyarrow.csv  # which reads every float exactly, as pandas does not in all its versions

    types = {_escaped(name): _ARROW_TYPES.get(kind, "string") for name, kind in kinds.items()}
    rows = pyarrow.csv.read_csv(
        pa.BufferReader(content),
        pyarrow.csv.ReadOptions(use_threads=False),
        pyarrow.csv.ParseOptions(newlines_in_values=True),
        pyarrow.csv.ConvertOptions(column_types=types, null_values=[""]),
    )
    if rows.column_names != list(types):
        raise ValueError("its columns are not those that were written")
    columns = {
        name: pd.Series(cells.to_pylist(), dtype=_DTYPES[kind])
        if kind in _DTYPES
        else _labels_and_text(cells.to_pylist(), labels.get(name, ()))
        for (name, kind), cells in zip(kinds.items(), rows.columns, strict=True)
    }
    return pd.DataFrame(columns)


def _labels_and_text(cells: list[str], labels: Sequence[Any]) -> pd.Series:
    known: dict[str, Any] = {"": None}
    for label in labels:
        if str(label) in ("True", "False"):
            known[str(label).upper()] = label  # as a spreadsheet saves it
    known |= {str(label): label for label in labels}
    return pd.Series([known.get(text, text) for text in map(_plain, cells)])


def _cells(column: pd.Series) -> Iterable[str]:
    """Most columns have few different values, and each of those is spelt once."""
    if column.dtype == float:  # by their bits, as -0.0 is equal to 0.0
        codes, bits = pd.factorize(column.to_numpy().view(np.int64))
        values = bits.view(float).tolist()
    elif column.dtype == object:  # in which 1, 1.0 and True are equal
        return map(_cell, column.tolist())
    else:
        codes, found = pd.factorize(column, use_na_sentinel=False)
        values = found.tolist()
    return np.array(list(map(_cell, values)), object)[codes].tolist()


def _cell(value: object) -> str:
    if not isinstance(value, str):
        return "" if value is None or value is pd.NA or value != value else str(value)
    text = _escaped(value)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _escaped(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def _plain(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
