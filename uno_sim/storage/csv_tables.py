"""Tables as CSV that is safe to open in a spreadsheet, and that reads back exactly."""

import csv
import io
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd

# Text that already starts with apostrophes gets one more, so that removing one always restores it.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")

_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')

_FLAGS = {"true": True, "false": False}  # a spreadsheet writes them in capitals

_READERS: dict[str, tuple[Callable[[str], Any], Any]] = {
    "float": (float, "float64"),
    "whole": (int, "int64"),
    "optional whole": (int, "Int64"),
    "flag": (lambda text: _FLAGS[text.lower()], "bool"),
}


def to_csv(table: pd.DataFrame) -> bytes:
    columns = [[_cell(name), *map(_cell, table[name].tolist())] for name in table.columns]
    lines = (",".join(row) + "\n" for row in zip(*columns, strict=True))
    text = "".join(lines)
    # Excel takes a file for UTF-8 only by its byte-order mark. Other readers are better without.
    return text.encode("ascii" if text.isascii() else "utf-8-sig", errors="backslashreplace")


def column_kinds(table: pd.DataFrame) -> dict[str, str]:
    """What `from_csv` needs in order not to guess, and take the name 007 for a number."""
    kinds = {dtype: kind for kind, (_, dtype) in _READERS.items()}
    return {str(name): kinds.get(str(dtype), "text") for name, dtype in table.dtypes.items()}


def from_csv(
    content: bytes, kinds: Mapping[str, str], labels: Mapping[str, Sequence[Any]]
) -> pd.DataFrame:
    """Raises `ValueError` at any cell that is not of its column's kind.

    `labels` lists each factor's labels, as one factor's may be of several types.
    """
    header, *rows = csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""))
    names = [_plain(name) for name in header]
    if names != list(kinds) or any(len(row) != len(names) for row in rows):
        raise ValueError("its columns are not those that were written")
    columns = {}
    for index, name in enumerate(names):
        try:
            columns[name] = _column([row[index] for row in rows], kinds[name], labels.get(name, ()))
        except (KeyError, TypeError, ValueError, OverflowError):
            raise ValueError(f"its column {name} holds a value that was not written") from None
    return pd.DataFrame(columns)


def _column(cells: list[str], kind: str, labels: Sequence[Any]) -> pd.Series:
    if kind in _READERS:
        read, dtype = _READERS[kind]
        may_be_empty = kind in ("float", "optional whole")
        values = [None if may_be_empty and not cell else read(cell) for cell in cells]
        return pd.Series(values, dtype=dtype)
    known: dict[str, Any] = {
        str(each).upper(): each for each in labels if str(each) in ("True", "False")
    }
    known |= {"": None} | {str(label): label for label in labels}
    return pd.Series([known.get(text, text) for text in map(_plain, cells)])


def _cell(value: object) -> str:
    if not isinstance(value, str):
        return "" if value is None or value is pd.NA or value != value else str(value)
    text = f"'{value}" if _FORMULA.match(value) else value
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _plain(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
