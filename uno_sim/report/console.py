"""What a run prints: its verdict, its main table, and what it took as given."""

import shutil
import textwrap
from collections.abc import Iterable
from pathlib import Path

from uno_sim.report.formatting import plain, shorten
from uno_sim.report.model import ReportData
from uno_sim.report.overview import overview
from uno_sim.report.tables.layouts import ROOMY
from uno_sim.report.tables.table import TextTable
from uno_sim.results.aggregate.tables import Tables

MOST_FURTHER = 4  # findings under the table. The page has them all
MOST_DISQUALIFIED = 8


def describe(tables: Tables) -> str:
    """The text that a run prints, and that `print(results)` gives."""
    found = overview(ReportData(tables), text_width())
    facts = [
        line for key, text in found.assumptions.items() for line in wrapped(text, f"{key}:", 9)
    ]
    return screen(
        wrapped(f"{found.title}: {found.size}") + wrapped(found.question),
        points(found.notes, "! ") + points(found.verdict),
        table_lines(found.table) if found.table else [],
        points(found.further[:MOST_FURTHER], "- "),
        _disqualified(found.disqualified),
        facts + _files(tables),
    )


def text_width() -> int:
    return min(shutil.get_terminal_size((ROOMY, 24)).columns, ROOMY)


def screen(*paragraphs: list[str]) -> str:
    text = "\n\n".join("\n".join(lines) for lines in paragraphs if lines)
    return text.replace("−", "-").replace("–", "-")  # some terminals' encodings lack these


def wrapped(text: str, lead: str = "", indent: int = 0) -> list[str]:
    lead = lead.ljust(indent)
    return textwrap.TextWrapper(text_width(), lead, " " * len(lead), break_on_hyphens=False).wrap(
        text
    )


def points(sentences: Iterable[str], mark: str = "* ") -> list[str]:
    return [line for each in sentences for line in wrapped(each, mark)]


def table_lines(table: TextTable) -> list[str]:
    first, *rest = table.folded(text_width())
    more = (line for part in rest for line in ("", *part.lines()))
    return [*first.lines(), *more, *wrapped(table.note)]


def _disqualified(out: list[tuple[str, str]]) -> list[str]:
    lines, width = [], text_width()
    for name, reason in out[:MOST_DISQUALIFIED]:
        line = f"  {shorten(name)}: {plain(' '.join(reason.split()))}"
        lines.append(line if len(line) <= width else f"{line[: width - 3]}...")
    if len(out) > MOST_DISQUALIFIED:
        lines.append(f"  and {len(out) - MOST_DISQUALIFIED} more")
    return ["Disqualified (disqualified.csv has the reasons in full):", *lines] if out else []


def _files(tables: Tables) -> list[str]:
    """Paths are never wrapped, so that they can be copied."""
    folder: Path | None = getattr(tables, "folder", None)
    if folder is None:
        return []
    if folder.is_absolute() and folder.is_relative_to(Path.cwd()):
        folder = folder.relative_to(Path.cwd())
    if (page := folder / "report.html").exists():
        return [f"Files:   {plain(page)} has the plots; the tables are beside it."]
    return [f"Files:   the tables are in {plain(folder)}; `uno-sim report` on it adds the plots."]
