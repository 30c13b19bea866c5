"""A report as HTML: a notebook cell, or `report.html`, one page that needs no network.

Whatever is put into a template is escaped.
"""

import base64
import io
import os
from functools import cache
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from ruamel.yaml import YAML

from uno_sim.aggregate.tables import Tables
from uno_sim.errors import InputError, RunError
from uno_sim.report.console import main_tables
from uno_sim.report.formatting import plain
from uno_sim.report.model import ReportData
from uno_sim.report.text.assumptions import assumptions
from uno_sim.report.text.findings import findings
from uno_sim.report.text.standings import disqualifications

CELL_ROWS = 28


def cell_html(tables: Tables) -> str:
    data = ReportData(tables)
    return render(
        "cell.html",
        findings=findings(data),
        grids=main_tables(data, CELL_ROWS) if data.variants else [],
        disqualified=disqualifications(data),
        assumptions=assumptions(data) if data.variants else {},
        tables=list(tables.frames()),
    )


def write_report(results: Tables, folder: str | os.PathLike[str] | None = None) -> Path:
    """Writes `report.html` and `plots/`, by default into the results' own folder.

    Returns the path of the page.
    """
    from uno_sim.report.sections import sections  # a cell need not wait for Matplotlib

    if (folder := folder or getattr(results, "folder", None)) is None:
        raise InputError("these results are only in memory: give a folder for the report")
    data = ReportData(results)
    parts = list(sections(data))
    pictures = {name: chart.render() for part in parts for name, chart in part.charts.items()}
    page = render(
        "page.html",
        findings=findings(data),
        assumptions=assumptions(data) if data.variants else {},
        disqualified=disqualifications(data),
        sections=parts,
        images={name: base64.b64encode(svg).decode() for name, (_, svg) in pictures.items()},
        command="tournament" if data.tournament else "run",
        experiment=_as_yaml(data.experiment),
        versions=_versions(results),
    )
    files: dict[str, bytes] = {}
    for name, (png, svg) in pictures.items():
        files |= {f"plots/{name}.png": png, f"plots/{name}.svg": svg}
    _write(Path(folder), files | {"report.html": page.encode(errors="replace")})
    return Path(folder) / "report.html"


def _write(folder: Path, files: dict[str, bytes]) -> None:
    try:
        (folder / "plots").mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            draft = folder / f"{name}.tmp"
            draft.write_bytes(content)
            draft.replace(folder / name)
    except OSError as error:
        raise RunError(f"cannot write the report in {plain(folder)}: {error.strerror}") from error


def _as_yaml(experiment: object) -> str:
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.dump(experiment, text)
    return text.getvalue()


def _versions(tables: Tables) -> str:
    versions = tables.manifest.get("versions", {})
    return "Made with " + ", ".join(f"{name} {version}" for name, version in versions.items())


def render(template: str, **values: object) -> str:
    return _templates().get_template(template).render(values)


@cache
def _templates() -> Environment:
    return Environment(
        loader=PackageLoader("uno_sim.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
