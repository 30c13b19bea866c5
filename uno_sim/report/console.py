"""What a run prints: its findings and main figures, on one screen."""

import textwrap
from pathlib import Path

from uno_sim.aggregate.tables import Tables
from uno_sim.report.formatting import plain, shorten
from uno_sim.report.model import ReportData
from uno_sim.report.tables.layouts import WIDTH
from uno_sim.report.tables.overview import overview
from uno_sim.report.tables.rankings import standings
from uno_sim.report.tables.table import TextTable
from uno_sim.report.text.assumptions import assumptions
from uno_sim.report.text.findings import findings
from uno_sim.report.text.standings import disqualifications

HEIGHT = 40
LEAST_ENTRANTS = 30
MOST_DISQUALIFIED = 8
MOST_FURTHER = 2  # sentences on the fun figures, where there is room under the table
_UNBROKEN = "\N{NO-BREAK SPACE}"


def describe(tables: Tables) -> str:
    """The text that a run prints, and that `print(results)` gives."""
    data = ReportData(tables)
    found = findings(data)
    heading = [*_wrap(f"{found.title}: {found.size}"), *_wrap(found.question)]
    points = [line for each in found.warnings for line in _wrap(each, "! ")]
    points += [line for each in found.main for line in _wrap(each, "* ")]
    if not data.variants:
        return _screen([heading, points, _files(tables)])
    facts = [line for name, text in assumptions(data).items() for line in _fact(name, text)]
    ending = [_disqualified(data), facts + _files(tables)]
    room = HEIGHT - _height([heading, points, *ending]) - 1
    start = [heading, points, *(_table_lines(table) for table in main_tables(data, room))]
    further: list[str] = []
    for sentence in found.topics["fun"][:MOST_FURTHER]:
        more = [*further, *_wrap(sentence, "* ")]
        if _height([*start, more, *ending]) <= HEIGHT:
            further = more
    return _screen([*start, further, *ending])


def main_tables(data: ReportData, rows: int) -> list[TextTable]:
    if data.tournament:
        return [standings(data, max(rows - 3, LEAST_ENTRANTS))]
    return overview(data, rows)


def _screen(parts: list[list[str]]) -> str:
    # The typographic signs are missing from some terminals' encodings.
    text = "\n\n".join("\n".join(lines) for lines in parts if lines)
    return text.replace("−", "-").replace("–", "-").replace(_UNBROKEN, " ")


def _height(parts: list[list[str]]) -> int:
    return _screen(parts).count("\n") + 1


def _wrap(text: str, lead: str = "") -> list[str]:
    return textwrap.wrap(
        text.replace(" ±", f"{_UNBROKEN}±"),
        WIDTH,
        initial_indent=lead,
        subsequent_indent=" " * len(lead),
        break_on_hyphens=False,
    )


def _fact(name: str, text: str) -> list[str]:
    return _wrap(text, f"{name}:".ljust(9))


def _table_lines(table: TextTable) -> list[str]:
    return [*table.lines(), *_wrap(table.note)]


def _disqualified(data: ReportData) -> list[str]:
    out = disqualifications(data)
    lines = []
    for name, reason in out[:MOST_DISQUALIFIED]:
        line = f"  {shorten(name)}: {plain(' '.join(reason.split()))}"
        lines.append(line if len(line) <= WIDTH else f"{line[: WIDTH - 3]}...")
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
