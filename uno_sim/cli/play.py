"""`uno-sim play`."""

import io
import sys
from contextlib import suppress

import click

from uno_sim.cli._interrupts import ending_promptly
from uno_sim.cli.options import read_assignments


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """`--matches` with no number after it is one match."""
        filled = []
        for each, following in zip(args, [*args[1:], ""], strict=False):
            is_bare = each == "--matches" and not following.lstrip("-").replace(",", "").isdigit()
            filled.append("--matches=1" if is_bare else each)
        return super().parse_args(ctx, filled)


@click.command(cls=_Command)
@click.argument("opponents", nargs=-1, metavar="[OPPONENT]... | FILE")
@click.option("--seats", metavar="N", help="Seats at the table, with yours: 2 to 10.")
@click.option("--matches", metavar="[N]", help="Play a whole match, or N of them, not one game.")
@click.option("--seed", metavar="N", help="Deal the same cards again.  [default: a new one]")
@click.option(
    "--set",
    "assignments",
    metavar="KEY=VALUE",
    multiple=True,
    help="Set a key, as in preset=official or you.extra_cards=2. Repeatable.",
)
@click.option(
    "--instead-of", metavar="PLAYER", help="Whose seat you take in FILE.  [default: the first]"
)
def command(
    opponents: tuple[str, ...],
    assignments: tuple[str, ...],
    instead_of: str | None,
    **flags: str | None,
) -> None:
    """Sit down and play against any strategies.

    An OPPONENT is a strategy's name or file, and the last fills the seats left; with none, you play
    three of heuristic. FILE is an experiment file, whose table you then join. Type a card when you
    are asked, or hint, auto, help or quit.

    \b
    uno-sim play
    uno-sim play random tuned --set preset=official --matches
    """
    typed = {key: value for key, value in flags.items() if value is not None}
    overrides = read_assignments(assignments, typed)
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace", newline=None)
        if sys.stdin.isatty():
            with suppress(ImportError):
                import readline  # noqa: F401 (it gives `input` the arrow keys)
    with suppress(KeyboardInterrupt), ending_promptly(None):
        from uno_sim.advice.interactive.play import sit_down

        sit_down(opponents, overrides, instead_of)
