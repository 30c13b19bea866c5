import os
import warnings
from pathlib import Path

import click

from uno_sim.log import warn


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
def command(folder: Path, game: str, seat: str | None, debug: bool) -> None:
    """Show one game of a run, move by move.

    DIR is a results folder, or the experiment file that made one. GAME is a game's number, or
    `longest`. The game is played again from its seed and its stored choices, and is checked
    against its stored row. That runs the folder's house rules and compiled strategies.
    """
    from uno_sim.runner.api import load

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* is an unfinished run")  # no table is shown
        warnings.showwarning = lambda message, *_, **__: warn(str(message))
        replay = load(folder).replay(game, seat=seat, debug=debug)
    # Click takes the colours out again where the output is no terminal.
    click.echo(replay.text(colour=not os.environ.get("NO_COLOR")))
