"""The commands that look into a file or a results folder."""

import os
import sys
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

import uno_sim
from uno_sim.cli.endings import BAD_INPUT, FAILED, ending_promptly
from uno_sim.cli.options import Count, read_assignments
from uno_sim.errors import InputError
from uno_sim.log import warn


@click.command()
@click.argument("subjects", metavar="FILE...", nargs=-1, required=True)
@click.option("--games", type=Count(), help="About how many.  [default: a few seconds' worth]")
@click.option("--seed", type=Count(0), default=0, help="Chooses the rules and deals to try.")
@click.option("--debug", is_flag=True, help="Play a game that fails again, in pdb.")
def check(subjects: tuple[str, ...], games: int | None, seed: int, debug: bool) -> None:
    """Check files of experiments, strategies or house rules, and run nothing long.

    A strategy must choose legally under many combinations of rules, repeat its games at any batch
    width, and play the same games compiled as plain. So must a house rule. A name or a folder
    will do too.
    """
    from uno_sim.checking.check import Checked, subjects_in

    status = 0
    for given in subjects:
        try:
            found = subjects_in(given)
        except InputError as error:
            found, status = [], BAD_INPUT
            click.echo(repr(Checked(given, failure=str(error))))
        for subject in found:
            try:
                checked = uno_sim.check(subject, games=games, seed=seed, debug=debug)
                if len(found) > 1:  # a class may hand in thirty files called bot.py
                    checked = replace(checked, name=subject)
                status = max(status, 0 if checked else FAILED)
            except InputError as error:
                checked, status = Checked(subject, failure=str(error)), BAD_INPUT
            click.echo(repr(checked))
    sys.exit(status)


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def report(folder: Path) -> None:
    """Write a run's plots and page again.

    DIR is a results folder, or the experiment file that made one. None of your code is run.
    """
    from uno_sim.report.console import describe
    from uno_sim.report.html import search_page, write_report

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* is an unfinished run")  # the report says so itself
        results = uno_sim.load(folder)
    write_report(results)
    click.echo(describe(results))
    if search_page(results):
        click.echo(
            "This is the final run of a search, and its page is left as it was. To write that "
            "again,\ngive `uno-sim design` the same file: it plays no game twice.",
            err=True,
        )


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("game")
@click.option(
    "--seat",
    metavar="SEAT",
    help="Show only what this seat saw: a number, or a player's name.  [default: all hands]",
)
@click.option(
    "--debug", is_flag=True, help="Run your own code as plain Python; open pdb where it fails."
)
@click.option(
    "--html",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="Write it as a page to step through in a browser.",
)
def replay(folder: Path, game: str, seat: str | None, debug: bool, html: Path | None) -> None:
    """Show one game of a run, move by move.

    DIR is a results folder, or the experiment file that made one. GAME is a game's number, or
    `longest`. The game is played again from its seed and its stored choices, and is checked
    against its stored row. That runs the folder's house rules and compiled strategies.
    """
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* is an unfinished run")  # no table is shown
        warnings.showwarning = lambda message, *_, **__: warn(str(message))
        game_shown = uno_sim.load(folder).replay(game, seat=seat, debug=debug)
    if html:
        click.echo(f"Wrote {game_shown.write_html(html)}. Open it in a browser.")
        return
    # Click takes the colours out again where the output is no terminal.
    click.echo(game_shown.text(colour=not os.environ.get("NO_COLOR")))


@click.command()
@click.argument("subject", metavar="FILE | DIR", type=click.Path(path_type=Path))
@click.option("--player", metavar="NAME", help="In a run: whom to review.  [default: the first]")
@click.option("--games", type=Count(), help="In a run: how many of its games.  [default: 1000]")
@click.option(
    "--variant",
    metavar="KEY=VALUE",
    multiple=True,
    help="In a run: a label of the variant, as in seats=4. Repeatable.  [default: the first]",
)
@click.option(
    "--html",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="Also write one game's review as a page to step through in a browser.",
)
@click.option(
    "--strategy",
    default="champion",
    show_default=True,
    metavar="STRATEGY",
    help="Who plays the moves out: a name or a file.",
)
@click.option("--seed", type=Count(0), default=0, help="The seed that all randomness follows from.")
@click.option("--jobs", type=Count(), help="Worker processes.  [default: every core]")
@click.option("--scheduler", metavar="ADDRESS", help="Play on this Dask cluster.")
@click.option("--quiet", is_flag=True, help="Show no progress.")
def review(subject: Path, variant: tuple[str, ...], html: Path | None, **options: Any) -> None:
    """Show what each choice cost, in one game or in a player's games of a run.

    FILE is a game record, which `play` saves or you type. DIR is a results folder.

    \b
    uno-sim review last-night.yaml --html last-night.html
    uno-sim review results/mine --player mine
    """
    if html and subject.expanduser().is_dir():
        raise InputError("html: only the review of one game is a page.")
    if html and html.expanduser().resolve() == subject.expanduser().resolve():
        raise InputError("html: that is the record itself. Name another file.")
    with ending_promptly(None):
        labels = read_assignments(variant, option="--variant")
        found = uno_sim.review(subject, variant=labels or None, **options)
    click.echo(repr(found))
    if html:
        click.echo(f"\nWrote {found.write_html(html)}. Open it in a browser.")
