import click

from uno_sim.cli.options import PlayOptions, playing_options
from uno_sim.errors import InputError


@click.command()
@click.argument("entrants", metavar="STRATEGY... | FILE", nargs=-1, required=True)
@playing_options
def command(entrants: tuple[str, ...], options: PlayOptions) -> None:
    """Rate strategies against each other, and write a results folder.

    Give a tournament file, or strategies: names, files, folders or globs. To rate the rest when
    some fail, add --set on_error=disqualify.
    """
    from uno_sim.api import play_experiment
    from uno_sim.experiment.read import read_experiment
    from uno_sim.tournaments.tournament import is_tournament_file, read_entrants

    if not any(map(is_tournament_file, entrants)):
        read = read_entrants(list(entrants), {}, options.overrides)
    elif len(entrants) == 1:
        read = read_experiment(entrants[0], options.overrides, tournament=True)
    else:
        raise InputError("Give one tournament file, or strategies. A file lists its own entrants.")
    results = play_experiment(
        read,
        out=options.out,
        jobs=options.jobs,
        scheduler=options.scheduler,
        overwrite=options.overwrite,
        report=options.report,
        quiet=options.quiet,
    )
    click.echo(repr(results))
