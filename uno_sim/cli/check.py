import sys

import click

from uno_sim.cli import BAD_INPUT, FAILED
from uno_sim.cli.options import Count
from uno_sim.errors import InputError


@click.command()
@click.argument("subjects", metavar="FILE...", nargs=-1, required=True)
@click.option("--games", type=Count(), help="About how many.  [default: a few seconds' worth]")
@click.option("--seed", type=Count(0), default=0, help="Chooses the rules and deals to try.")
@click.option("--debug", is_flag=True, help="Play a game that fails again, in pdb.")
def command(subjects: tuple[str, ...], games: int | None, seed: int, debug: bool) -> None:
    """Check files of experiments, strategies or house rules, and run nothing long.

    A strategy must choose legally under many combinations of rules, repeat its games at any batch
    width, and play the same games compiled as plain. So must a house rule. A name or a folder
    will do too.
    """
    from pathlib import Path

    from uno_sim.checking.check import Checked, check
    from uno_sim.loading.find import is_experiment_file
    from uno_sim.loading.submissions import expand

    status = 0
    for given in subjects:
        for subject in [given] if is_experiment_file(given) else expand(given, Path()):
            try:
                checked = check(subject, games=games, seed=seed, debug=debug)
                status = max(status, 0 if checked else FAILED)
            except InputError as error:
                checked, status = Checked(subject, failure=str(error)), BAD_INPUT
            click.echo(repr(checked))
    sys.exit(status)
