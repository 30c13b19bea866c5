"""Plays the studies, and writes the tables and figures of the pages in findings/ again.

    python docs/make_findings.py [--reuse] [STUDY ...]

To add a study, put its file in experiments/, write a `@study` function in any module of
docs/studies/, and give it a page with a pair of markers for each table that the function returns.
"""

import importlib
import pkgutil
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import studies
from studies.shared import STUDIES

import uno_sim
from uno_sim.report.tables.table import TextTable

DOCS = Path(__file__).absolute().parent
EXPERIMENTS, RESULTS = DOCS.parent / "experiments", DOCS.parent / "results" / "findings"

for module in pkgutil.iter_modules(studies.__path__):
    importlib.import_module(f"studies.{module.name}")


def markdown(table: TextTable) -> str:
    over = [text for text, count in table.spans for _ in range(count)] or [""] * len(table.header)
    header = [": ".join(filter(None, pair)) for pair in zip(over, table.header, strict=True)]
    rule = ["---" if at < table.names else "--:" for at in range(len(header))]
    rows = [row if row[1:] else [f"**{row[0]}**", *[""] * len(header[1:])] for row in table.rows]
    lines = (
        " | ".join(re.sub(r'\b(?:table|box) "(.+?)"', r"\1", cell.strip()) for cell in row)
        for row in (header, rule, *rows)
    )
    return "\n".join(f"| {line} |".replace(" ±", "\N{NO-BREAK SPACE}±") for line in lines)


def write_table(name: str, table: TextTable) -> None:
    """Puts it between its markers, in whichever page has them."""
    start, end = f"<!-- table: {name} -->", "<!-- end -->"
    for page in (DOCS / "findings").glob("*.md"):
        before, found, rest = page.read_text(encoding="utf-8").partition(start)
        if found:
            after = rest[rest.index(end) :]
            text = f"{before}{start}\n\n{markdown(table)}\n\n{after}"
            page.write_text(text, encoding="utf-8", newline="\n")
            return
    raise click.ClickException(f"No page in docs/findings has the markers {start} and {end}.")


@click.command(help="Write the tables and figures of the findings again, for all studies or some.")
@click.argument("names", metavar="[STUDY]...", nargs=-1, type=click.Choice(list(STUDIES)))
@click.option("--reuse", is_flag=True, help="Keep the games of the last time, where they fit.")
@click.option("--jobs", type=int, help="Worker processes.  [default: every core]")
def main(names: Sequence[str], reuse: bool, jobs: int | None) -> None:
    def play(name: str, *, may_stall: bool = False, **keys: Any) -> uno_sim.Results:
        """With `training`, its players first adapt to each variant."""
        made = (uno_sim.adapt if "training" in keys else uno_sim.run)(
            EXPERIMENTS / f"{name}.yaml",
            out=RESULTS / "-".join([name, *keys]),
            overwrite=not reuse,
            jobs=jobs,
            report=False,
            **keys,
        )
        results = made.results if isinstance(made, uno_sim.Adaptation) else made
        if (unfinished := results.summary["unfinished"].sum()) and not may_stall:
            raise click.ClickException(f"{name} has {unfinished} unfinished games: say so first.")
        return results

    for name in names or STUDIES:
        click.echo(name, err=True)
        for marker, table in STUDIES[name](play).items():
            write_table(marker, table)


if __name__ == "__main__":
    main()
