"""Plays the studies, and writes the tables and figures of findings.md again.

    python docs/make_findings.py [--reuse] [STUDY ...]

To add a study, put its file in experiments/, write a `@study` function in any module of
docs/studies/, and give findings.md a pair of markers for each table that the function returns.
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
PAGE = DOCS / "findings.md"
EXPERIMENTS, RESULTS = DOCS.parent / "experiments", DOCS.parent / "results" / "findings"

for module in pkgutil.iter_modules(studies.__path__):
    importlib.import_module(f"studies.{module.name}")


def markdown(table: TextTable) -> str:
    over = [text for text, count in table.spans for _ in range(count)] or [""] * len(table.header)
    header = [": ".join(filter(None, pair)) for pair in zip(over, table.header, strict=True)]
    rule = ["---" if at < table.names else "--:" for at in range(len(header))]
    rows = [row if row[1:] else [f"**{row[0]}**", *[""] * len(header[1:])] for row in table.rows]
    lines = (
        " | ".join(cell.strip().replace("table = ", "") for cell in row)
        for row in (header, rule, *rows)
    )
    return "\n".join(f"| {line} |".replace(" ±", "\N{NO-BREAK SPACE}±") for line in lines)


def with_table(page: str, name: str, table: TextTable) -> str:
    start, end = f"<!-- table: {name} -->", "<!-- end -->"
    between = re.compile(f"{re.escape(start)}.*?{end}", re.DOTALL)
    if not between.search(page):
        raise click.ClickException(f"{PAGE.name} lacks the markers {start} and {end}.")
    return between.sub(lambda _: f"{start}\n\n{markdown(table)}\n\n{end}", page, count=1)


@click.command(help="Write the tables and figures of findings.md again, for all studies or some.")
@click.argument("names", metavar="[STUDY]...", nargs=-1, type=click.Choice(list(STUDIES)))
@click.option("--reuse", is_flag=True, help="Keep the games of the last time, where they fit.")
@click.option("--jobs", type=int, help="Worker processes.  [default: every core]")
def main(names: Sequence[str], reuse: bool, jobs: int | None) -> None:
    def play(name: str, **keys: Any) -> uno_sim.Results:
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
        if unfinished := results.summary["unfinished"].sum():
            raise click.ClickException(f"{name} has {unfinished} unfinished games: say so first.")
        return results

    for name in names or STUDIES:
        click.echo(name, err=True)
        tables = STUDIES[name](play)
        page = PAGE.read_text(encoding="utf-8")
        for marker, table in tables.items():
            page = with_table(page, marker, table)
        PAGE.write_text(page, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
