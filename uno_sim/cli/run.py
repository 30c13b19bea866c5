from pathlib import Path

import click

from uno_sim.cli.options import PlayOptions, playing_options


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@playing_options
def command(file: Path, options: PlayOptions) -> None:
    """Play an experiment, print what it found, and write a results folder.

    If the run is stopped, the same command goes on from where it was.
    """
    from uno_sim.api import play_experiment
    from uno_sim.experiment.config.read import read_experiment

    read = read_experiment(file, options.overrides, tournament=None)
    click.echo(repr(play_experiment(read, **options.keywords)))
