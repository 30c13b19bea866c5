from pathlib import Path

import click

from uno_sim.cli.options import playing_options
from uno_sim.runner.options import RunOptions


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@playing_options
def command(file: Path, options: RunOptions, overrides: dict[str, str]) -> None:
    """Search for the rules that best meet a goal.

    FILE is an experiment whose `vary` is the space to search, with a `goal`. --games is the budget
    for the whole search. If it is stopped, the same command goes on from where it was.
    """
    from uno_sim.optimise.designing.design import read_task, search_and_measure

    click.echo(repr(search_and_measure(read_task(file, overrides), options)))
