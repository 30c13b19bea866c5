"""What results look like in a notebook cell."""

from uno_sim.aggregate.tables import Tables
from uno_sim.report.assumptions import assumptions
from uno_sim.report.console import main_grids
from uno_sim.report.findings import findings
from uno_sim.report.markup import render
from uno_sim.report.standings import disqualifications
from uno_sim.report.study import Study

ROWS = 28


def cell_html(tables: Tables) -> str:
    study = Study(tables)
    return render(
        "cell.html",
        findings=findings(study),
        grids=main_grids(study, ROWS) if study.variants else [],
        disqualified=disqualifications(study),
        assumptions=assumptions(study) if study.variants else {},
        tables=list(tables.frames()),
    )
