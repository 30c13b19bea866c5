"""A report as HTML: a notebook cell, or `report.html`, one page that needs no network."""

import base64
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from uno_sim.errors import InputError, RunError
from uno_sim.files import read_record, write_files
from uno_sim.report.formatting import plain
from uno_sim.report.model import ReportData
from uno_sim.report.overview import overview
from uno_sim.report.rendering import render
from uno_sim.results.aggregate.tables import Tables
from uno_sim.results.storage.reload import recipe

if TYPE_CHECKING:
    from uno_sim.report.sections import Section

# The games that a report may link, by the paths of their pages.
EXAMPLES = {
    "replays/typical.html": "A typical game",
    "replays/longest.html": "The longest game",
    "replays/long.html": "The longest of the run's first games",
}


def cell_html(tables: Tables) -> str:
    """What results look like in a notebook cell."""
    return render("cell.html", overview=overview(ReportData(tables)), frames=list(tables.frames()))


def write_report(results: Tables, folder: str | os.PathLike[str] | None = None) -> Path:
    """Writes a run's report: `report.html`, its plots in `plots/` and its games in `replays/`.

    The page of a `design` is left as it is, as only the search can write its answer.

    Args:
        results: what `run`, `simulate`, `tournament` or `load` returned.
        folder: where to write. By default, the results' own folder.

    Returns:
        The path of `report.html`.

    Raises:
        InputError: the results are only in memory, and no folder is given; or that folder has a
            file of yours in the way.
        RunError: the files cannot be written.
    """
    if not folder and (page := search_page(results)):
        return page
    if (folder := folder or getattr(results, "folder", None)) is None:
        raise InputError("these results are only in memory: give a folder for the report")
    return write_page(results, Path(folder))


def search_page(results: Tables) -> Path | None:
    """The page that `design` wrote for these results. Their tables lack what it says."""
    folder: Path | None = getattr(results, "folder", None)
    if not folder or results.plan.vary != ("candidate",):
        return None
    page = folder / "report.html"
    return page if page.exists() and (folder / "plots" / "trade_off.png").exists() else None


def write_page(results: Tables, folder: Path, first: "Section | None" = None, **own: Any) -> Path:
    """As `write_report`. A command may give a `first` section, and its `own` overview's fields."""
    from uno_sim.report.sections import sections  # a cell need not wait for Matplotlib

    data = ReportData(results)
    parts = [*filter(None, [first]), *sections(data)]
    pictures = {name: chart.render() for part in parts for name, chart in part.charts.items()}
    is_own = folder.resolve() == Path(getattr(results, "folder", None) or os.devnull).resolve()
    games: dict[str, str] = getattr(results, "_example_pages", dict)()  # bare tables have none
    # The run itself may have written a page that would now take a user's code to make.
    earlier = read_record(folder) if is_own else {}
    page = render(
        "page.html",
        overview=overview(data)._replace(**own),
        sections=parts,
        images={name: base64.b64encode(svg).decode() for name, (_, svg) in pictures.items()},
        examples={
            path: text for path, text in EXAMPLES.items() if path in games or path in earlier
        },
        recipe=recipe(results.manifest),
        versions=results.manifest["versions"],
    )
    files = {path: game.encode() for path, game in games.items()}
    for name, (png, svg) in pictures.items():
        files |= {f"plots/{name}.png": png, f"plots/{name}.svg": svg}
    files["report.html"] = page.encode(errors="replace")
    try:
        write_files(folder, files, refuse=not is_own)
    except OSError as error:
        raise RunError(f"cannot write the report in {plain(folder)}: {error.strerror}") from error
    return folder / "report.html"
