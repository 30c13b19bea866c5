import click

from uno_sim.cli.options import playing_options
from uno_sim.runner.options import RunOptions


@click.command()
@click.argument("first", metavar="A")
@click.argument("second", metavar="B")
@click.option(
    "--margin",
    default="0.01",
    metavar="RATE",
    show_default=True,
    help="Win rates closer than this count as equal.",
)
@playing_options
def command(
    first: str, second: str, margin: str, options: RunOptions, overrides: dict[str, str]
) -> None:
    """Play two strategies until it is known which is stronger.

    It also stops once they are known to be within the margin, or undecided at --games, which is a
    million by default. It writes a results folder only if you give --out.
    """
    from uno_sim.runner.tournaments import read_pair, settle

    found = settle(read_pair(first, second, {}, overrides), margin, options)
    click.echo(repr(found))
