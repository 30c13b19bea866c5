from pathlib import Path

import click

from uno_sim.cli.options import playing_options
from uno_sim.runner.options import RunOptions


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@playing_options
def command(file: Path, options: RunOptions, overrides: dict[str, str]) -> None:
    """Play an experiment, print what it found, and write a results folder.

    If the run is stopped, the same command goes on from where it was. In place of FILE, give a
    results folder or its manifest.json to repeat that run.
    """
    from uno_sim.results.storage.reload import read_to_run
    from uno_sim.runner.preflight import start_workers

    read = read_to_run(file, overrides)
    start_workers(read, options)

    from uno_sim.runner.api import play_experiment  # it takes as long to import as they do to start

    click.echo(repr(play_experiment(read, options)))
