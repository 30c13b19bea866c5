from pathlib import Path

import click

from uno_sim.cli.options import Count, playing_options
from uno_sim.runner.options import RunOptions


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--training",
    type=Count(),
    help="What each policy trains on.  [default: 500,000 games or 50,000 matches]",
)
@playing_options
def command(
    file: Path, training: int | None, options: RunOptions, overrides: dict[str, str]
) -> None:
    """Play an experiment once its players have learned each variant's rules.

    Each player that is a policy, such as champion, is trained on by self-play for each variant.
    After an interruption, the same command goes on.
    """
    from uno_sim.experiment.config.read import read_experiment
    from uno_sim.optimise.training.adapt import adapt_to

    click.echo(repr(adapt_to(read_experiment(file, overrides), training, options)))
