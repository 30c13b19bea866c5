"""`report.html`, one page that needs no network, and its figures as files."""

import base64
import io
import os
from pathlib import Path

from ruamel.yaml import YAML

from uno_sim.aggregate.tables import Tables
from uno_sim.errors import InputError, RunError
from uno_sim.report.assumptions import assumptions
from uno_sim.report.findings import findings
from uno_sim.report.markup import render
from uno_sim.report.sections import sections
from uno_sim.report.standings import disqualifications
from uno_sim.report.study import Study
from uno_sim.report.words import plain


def write_report(results: Tables, folder: str | os.PathLike[str] | None = None) -> Path:
    """Writes `report.html` and `plots/`, by default into the results' own folder.

    Returns the path of the page.
    """
    if (folder := folder or getattr(results, "folder", None)) is None:
        raise InputError("these results are only in memory: give a folder for the report")
    study = Study(results)
    parts = list(sections(study))
    pictures = {name: chart.render() for part in parts for name, chart in part.charts.items()}
    page = render(
        "page.html",
        findings=findings(study),
        assumptions=assumptions(study) if study.variants else {},
        disqualified=disqualifications(study),
        sections=parts,
        images={name: base64.b64encode(svg).decode() for name, (_, svg) in pictures.items()},
        command="tournament" if study.tournament else "run",
        experiment=_as_yaml(study.experiment),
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
