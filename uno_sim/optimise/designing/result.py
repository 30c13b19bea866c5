"""What `design` returns, and the files that it adds to its final run's folder."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from uno_sim.experiment.model import RUN_KEYS, Label, default_of
from uno_sim.experiment.resolved import as_yaml, path_from, with_files_at
from uno_sim.files import write_files
from uno_sim.optimise.designing.finding import SearchReport
from uno_sim.report import console
from uno_sim.report.formatting import plain
from uno_sim.results.storage.manifest import as_json
from uno_sim.results.storage.table_files import to_csv
from uno_sim.rules.options import Traits
from uno_sim.runner.results import Results

if TYPE_CHECKING:
    from matplotlib.axes import Axes

CANDIDATES, BEST = FILES = ("candidates.csv", "best.yaml")


@dataclass(frozen=True, repr=False)
class Design:
    """What `design` found. Every figure in it is from deals that the search never played.

    Attributes:
        candidates: the finalists, best first. It has a column for each factor, then `objective`
            with its `low` and `high`, then the limited figures.
        best: the value of each factor in the first of them.
        met: whether that one is within the limits.
        file: `best.yaml`, an experiment file with those values.
        results: the finalists' run, with all its tables. They have letters for labels.
    """

    candidates: pd.DataFrame
    best: dict[str, Label]
    met: bool
    file: Path
    results: Results
    _finding: SearchReport

    def plot(self, ax: "Axes | None" = None, *, title: bool = True) -> "Axes":
        """Draws the objective against the first limited figure, on `ax` or on new axes."""
        from uno_sim.optimise.designing.chart import trade_off

        return trade_off(self._finding).draw(ax, title=title)

    def __repr__(self) -> str:
        verdict, further = self._finding.sentences()
        files = f"Files: {plain(self.file.parent)}, with {self.file.name} to run."
        return console.screen(
            console.points(verdict),
            console.table_lines(self._finding.table()),
            console.points(further, "- "),
            [*console.wrapped(self._finding.method()), files],
        )


def write_design(finding: SearchReport, folder: Path, report: bool) -> Design:
    best, frame = finding.space.labels(finding.best), finding.frame()
    file = _as_file(finding, folder).encode(errors="backslashreplace")
    write_files(folder, {CANDIDATES: to_csv(frame), BEST: file})
    if report:
        from uno_sim.optimise.designing.chart import trade_off
        from uno_sim.report.html import write_page
        from uno_sim.report.sections import Section

        section = Section("The search", finding.method(), {"trade_off": trade_off(finding)}, {})
        (verdict, further), table = finding.sentences(), finding.table()
        write_page(finding.results, folder, section, verdict=verdict, further=further, table=table)
    return Design(frame, best, finding.met, folder / BEST, finding.results, finding)


def _as_file(finding: SearchReport, folder: Path) -> str:
    """Every rule is written out. The defaults of the run and of the players are left out."""
    name = finding.space.outline.run["name"]
    winner = finding.space.alone(finding.best, count=finding.results.experiment.count)
    usual = as_json({key: default_of(key) for key in RUN_KEYS} | vars(Traits()))
    keys = as_json(winner.resolved) | {"name": f"{name[:90]}-best", "description": ""}
    if "players" in keys:
        inherited: dict[str, Any] = {key: keys.get(key) for key in vars(Traits())}
        inherited |= {"slips": {}, "params": {}}
        keys["players"] = [_without(entry, inherited) for entry in keys["players"]]
    keys = _without(keys, usual | {"across": {}, "vary": {}})
    # Files are named from the folder, so that the project can be moved.
    places = {file: path_from(folder, file) or file for file in finding.results.manifest["files"]}
    text = as_yaml(with_files_at(keys, places))
    verdict = "The best rules found" if finding.met else "These rules came nearest to the limits"
    return f"# {verdict}, from `uno-sim design`. Play them with `uno-sim run`.\n{text}"


def _without(keys: dict[str, Any], usual: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if key not in usual or usual[key] != value}
