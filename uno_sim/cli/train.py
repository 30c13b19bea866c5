import click

from uno_sim.cli.options import from_flag, playing_options
from uno_sim.runner.options import RunOptions


@click.command()
@click.argument("files", metavar="[FILE]...", nargs=-1)
@click.option(
    "--against",
    metavar="STRATEGY",
    multiple=True,
    help="Who fills the other seats. Repeat it for a table of each.  [default: self-play]",
)
@click.option("--self-play", is_flag=True, help="Use the opponents only to measure it.")
@click.option(
    "--self-play-share", metavar="SHARE", help="Play itself in this share of the games, as in 0.4."
)
@click.option(
    "--start", metavar="POLICY", help="Begin from `champion`, `learned` or a policy file."
)
@click.option(
    "--features",
    metavar="SET",
    help="small as `learned` has, or full as `champion` has.  [default: small where that will do]",
)
@playing_options
def command(
    files: tuple[str, ...],
    against: tuple[str, ...],
    self_play: bool,
    self_play_share: str | None,
    start: str | None,
    features: str | None,
    options: RunOptions,
    overrides: dict[str, str],
) -> None:
    """Learn a policy for given rules.

    It plays --games games, by default a million, at each table, and writes a file that can be named
    wherever a strategy can. With an experiment FILE, it learns every variant in the place of the
    first player; with several, one policy learns them all. After an interruption, the same command
    goes on.
    """
    from uno_sim.optimise.training.train import configure, read_experiments, read_share, train_at

    experiments = read_experiments(files, from_flag("--against", against), {}, overrides)
    share = read_share(self_play, self_play_share, alone=not (files or against))
    click.echo(repr(train_at(configure(experiments, share, start, features), options)))
