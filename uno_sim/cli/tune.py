import click

from uno_sim.cli.options import from_flag, playing_options
from uno_sim.runner.options import RunOptions


@click.command()
@click.argument("strategy", metavar="STRATEGY | FILE")
@click.option(
    "--against",
    metavar="STRATEGY",
    multiple=True,
    help="Who fills the other seats. Repeat it for a table of each.  [default: heuristic]",
)
@click.option(
    "--search",
    metavar="NAME[=LOW:HIGH]",
    multiple=True,
    help="A parameter to search, or a pattern of them. Repeatable.  [default: all]",
)
@click.option("--generations", metavar="N", default="30", show_default=True, help="Rounds to try.")
@click.option("--population", metavar="N", help="Candidates in a round.  [default: CMA-ES's]")
@click.option("--final-games", metavar="N", help="For the final figures.  [default: 20 x --games]")
@playing_options
def command(
    strategy: str,
    against: tuple[str, ...],
    search: tuple[str, ...],
    generations: str,
    population: str | None,
    final_games: str | None,
    options: RunOptions,
    overrides: dict[str, str],
) -> None:
    """Search a strategy's parameters for those that win most.

    Give a strategy, or an experiment file to tune its first player. Each candidate plays --games
    games in each setting. The values found are then measured on fresh deals, in a run that is
    written only if you give --out. With --out, the same command goes on after an interruption.
    """
    from uno_sim.optimise.tuning.tune import read_task, search_and_measure

    ranges = (each.partition("=") for each in search)
    found = search_and_measure(
        read_task(strategy, from_flag("--against", against), {}, overrides),
        {name.strip(): span if equals else None for name, equals, span in ranges},
        generations,
        population,
        final_games,
        options,
    )
    click.echo(repr(found))
