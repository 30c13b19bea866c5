"""A table of text, ready for a terminal or a page."""

import re
from dataclasses import dataclass, field, replace
from itertools import groupby

from wcwidth import wcswidth

_GAP = "  "


@dataclass(frozen=True)
class TextTable:
    """The first `names` columns name a row, and the rest hold numbers."""

    header: list[str]
    rows: list[list[str]]  # a row of one cell is a heading over those that follow
    names: int = 1
    spans: list[tuple[str, int]] = field(default_factory=list)  # headings over runs of columns
    note: str = ""

    def lines(self) -> list[str]:
        body = _decimals_aligned([row for row in self.rows if len(row) > 1], self.names)
        widths = [max(map(wcswidth, column)) for column in zip(self.header, *body, strict=True)]
        over, start = [], 0
        for text, count in self.spans:
            for extra in range(wcswidth(text) - _width(widths[start : start + count])):
                widths[start + extra % count] += 1
            room = _width(widths[start : start + count]) - wcswidth(text)
            over.append(_ruled(text, room))
            start += count
        cells = iter(body)
        rows = (self._line(next(cells), widths) if len(row) > 1 else row[0] for row in self.rows)
        spans = [_GAP.join(over).rstrip()] if over else []
        return [*spans, self._line(self.header, widths), *rows]

    def folded(self, width: int) -> list["TextTable"]:
        """Itself, or if it is wider than this, its columns in several tables."""
        over = [text for text, count in self.spans for _ in range(count)]

        def part(columns: list[int]) -> TextTable:
            kept = [*range(self.names), *columns]
            header, *rows = (
                [row[at] for at in kept] if row[1:] else row for row in (self.header, *self.rows)
            )
            runs = groupby(over[at] for at in kept if over)
            spans = [(text, len(list(run))) for text, run in runs]
            return replace(self, header=header, rows=rows, spans=spans)

        def fits(columns: list[int]) -> bool:
            return max(map(wcswidth, part(columns).lines())) <= width

        parts: list[list[int]] = [[]]
        numbers = range(self.names, len(self.header))
        for _, run in groupby(numbers, lambda at: over[at] if over else at):
            whole = list(run)  # the columns under one heading stay together if they can
            for columns in [whole] if fits(whole) else [[at] for at in whole]:
                if parts[-1] and not fits(parts[-1] + columns):
                    parts.append([])
                parts[-1] += columns
        return list(map(part, parts))

    def _line(self, cells: list[str], widths: list[int]) -> str:
        padded = []
        for index, (cell, width) in enumerate(zip(cells, widths, strict=True)):
            room = " " * (width - wcswidth(cell))
            padded.append(cell + room if index < self.names else room + cell)
        return _GAP.join(padded).rstrip()


def _width(columns: list[int]) -> int:
    return sum(columns) + len(_GAP) * (len(columns) - 1)


def _ruled(text: str, room: int) -> str:
    """A heading over several columns, with dashes in the room that it leaves."""
    if not text or room < 4:
        return " " * room + text
    return f"{'-' * (room // 2 - 1)} {text} {'-' * ((room - 1) // 2)}"


def _decimals_aligned(rows: list[list[str]], names: int) -> list[list[str]]:
    """Pads what follows each number (` ±0.1?`) to one width, so that the numbers line up."""

    def tail(cell: str) -> int:
        return len(cell) - len(re.split("[ ±]", cell)[0].rstrip("?="))

    tails = [max(map(tail, column)) for column in zip(*rows, strict=True)]
    return [
        [c if at < names else c + " " * (tails[at] - tail(c)) for at, c in enumerate(row)]
        for row in rows
    ]
