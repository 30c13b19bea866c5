import sys
from dataclasses import replace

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
    from uno_sim.checking.check import Checked, check, subjects_in

    status = 0
    for given in subjects:
        try:
            found = subjects_in(given)
        except InputError as error:
            found, status = [], BAD_INPUT
            click.echo(repr(Checked(given, failure=str(error))))
        for subject in found:
            try:
                checked = check(subject, games=games, seed=seed, debug=debug)
                if len(found) > 1:  # a class may hand in thirty files called bot.py
                    checked = replace(checked, name=subject)
                status = max(status, 0 if checked else FAILED)
            except InputError as error:
                checked, status = Checked(subject, failure=str(error)), BAD_INPUT
            click.echo(repr(checked))
    sys.exit(status)
