import click

from uno_sim.cli.options import playing_options
from uno_sim.errors import InputError
from uno_sim.runner.options import RunOptions


@click.command()
@click.argument("entrants", metavar="STRATEGY... | FILE", nargs=-1, required=True)
@playing_options
def command(entrants: tuple[str, ...], options: RunOptions, overrides: dict[str, str]) -> None:
    """Rate strategies against each other, and write a results folder.

    Give a tournament file, or strategies: names, files, folders or globs. To rate the rest when
    some fail, add --set on_error=disqualify.
    """
    from uno_sim.experiment.config.read import read_experiment
    from uno_sim.runner.api import play_experiment
    from uno_sim.runner.tournaments import read_entrants
    from uno_sim.workers.loading.find import is_experiment_file

    if not any(map(is_experiment_file, entrants)):
        read = read_entrants(list(entrants), {}, overrides)
    elif len(entrants) == 1:
        read = read_experiment(entrants[0], overrides, tournament=True)
    else:
        raise InputError("Give one tournament file, or strategies. A file lists its own entrants.")
    results = play_experiment(read, options)
    click.echo(repr(results))
