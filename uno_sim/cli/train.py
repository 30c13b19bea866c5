import click

from uno_sim.cli.options import from_flag, playing_options
from uno_sim.runner.options import RunOptions


@click.command()
@click.argument("file", required=False)
@click.option(
    "--against",
    metavar="STRATEGY",
    multiple=True,
    help="Who fills the other seats. Repeat it for a table of each.  [default: self-play]",
)
@click.option("--self-play", is_flag=True, help="Use the opponents only to measure it.")
@click.option("--start", metavar="POLICY", help="Begin from `learned`, or from a policy file.")
@playing_options
def command(
    file: str | None,
    against: tuple[str, ...],
    self_play: bool,
    start: str | None,
    options: RunOptions,
    overrides: dict[str, str],
) -> None:
    """Learn a policy for given rules.

    It plays --games games, by default a million, at each table, and writes a file that can be named
    wherever a strategy can. With an experiment FILE, it learns every variant in the place of the
    first player. After an interruption, the same command goes on.
    """
    from uno_sim.training.train import read_tables, train_at

    tables = read_tables(file, from_flag("--against", against), {}, overrides)
    alone = not (file or against)
    click.echo(repr(train_at(tables, self_play or alone, start, options)))
