import warnings
from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def command(folder: Path) -> None:
    """Write a run's plots and page again.

    DIR is a results folder, or the experiment file that made one. No game is played.
    """
    from uno_sim.report.console import describe
    from uno_sim.report.html import search_page, write_report
    from uno_sim.runner.api import load

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* is an unfinished run")  # the report says so itself
        results = load(folder)
    write_report(results)
    click.echo(describe(results))
    if search_page(results):
        click.echo(
            "This is the final run of a search, and its page is left as it was. To write that "
            "again,\ngive `uno-sim design` the same file: it plays no game twice.",
            err=True,
        )
