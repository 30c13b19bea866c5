"""Tables as CSV that is safe to open in a spreadsheet, and that reads back exactly."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

# Text that already starts with apostrophes gets one more, so that removing one always restores it.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")

_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')

_DTYPES = {"float": "float64", "whole": "int64", "optional whole": "Int64", "flag": "bool"}
_ARROW_TYPES = {"float": "float64", "whole": "int64", "optional whole": "int64", "flag": "bool"}


def to_csv(table: pd.DataFrame) -> bytes:
    columns = [[_cell(name), *map(_cell, table[name].tolist())] for name in table.columns]
    lines = (",".join(row) + "\n" for row in zip(*columns, strict=True))
    text = "".join(lines)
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


def _cell(value: object) -> str:
    if not isinstance(value, str):
        return "" if value is None or value is pd.NA or value != value else str(value)
    text = _escaped(value)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _escaped(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def _plain(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
