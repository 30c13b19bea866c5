"""A table of text, ready for a terminal or a page."""

import re
from dataclasses import dataclass, field, replace

from uno_sim.report.formatting import columns_taken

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
        columns = zip(self.header, *body, strict=True)
        widths = [max(map(columns_taken, column)) for column in columns]
        self._widen_for_spans(widths)
        cells = iter(body)
        rows = (self._line(next(cells), widths) if len(row) > 1 else row[0] for row in self.rows)
        spans = [self._span_line(widths)] if self.spans else []
        return [*spans, self._line(self.header, widths), *rows]

    def width(self) -> int:
        return max(map(columns_taken, self.lines()))

    def tightened(self) -> "TextTable":
        """A little narrower: `5.0±0.1`."""
        return replace(self, rows=[[cell.replace(" ±", "±") for cell in row] for row in self.rows])

    def _widen_for_spans(self, widths: list[int]) -> None:
        start = 0
        for text, count in self.spans:
            lacking = columns_taken(text) - sum(widths[start : start + count])
            for extra in range(lacking - len(_GAP) * (count - 1)):
                widths[start + extra % count] += 1
            start += count

    def _line(self, cells: list[str], widths: list[int]) -> str:
        padded = []
        for index, (cell, width) in enumerate(zip(cells, widths, strict=True)):
            room = " " * (width - columns_taken(cell))
            padded.append(cell + room if index < self.names else room + cell)
        return _GAP.join(padded).rstrip()

    def _span_line(self, widths: list[int]) -> str:
        parts, start = [], 0
        for text, count in self.spans:
            width = sum(widths[start : start + count]) + len(_GAP) * (count - 1)
            room = width - columns_taken(text)
            rule = "-" * (room // 2 - 1) + " "
            parts.append(
                f"{rule}{text}{rule[::-1]}{'-' * (room % 2)}"
                if text and room >= 4
                else " " * room + text
            )
            start += count
        return _GAP.join(parts).rstrip()


def _decimals_aligned(rows: list[list[str]], names: int) -> list[list[str]]:
    """Pads what follows each number (` ±0.1?`) to one width, so that the numbers line up."""

    def tail(cell: str) -> int:
        return len(cell) - len(re.split("[ ±]", cell)[0].rstrip("?="))

    tails = [max(map(tail, column)) for column in zip(*rows, strict=True)]
    return [
        [cell + " " * (tails[at] - tail(cell)) * (at >= names) for at, cell in enumerate(row)]
        for row in rows
    ]
