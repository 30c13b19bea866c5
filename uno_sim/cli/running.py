"""The commands that play many games."""

from pathlib import Path

import click

from uno_sim.cli.options import Count, from_flag, playing_options
from uno_sim.errors import InputError
from uno_sim.runner.options import RunOptions


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@playing_options
def run(file: Path, options: RunOptions, overrides: dict[str, str]) -> None:
    """Play an experiment, print what it found, and write a results folder.

    If the run is stopped, the same command goes on from where it was. In place of FILE, give a
    results folder or its manifest.json to repeat that run.
    """
    from uno_sim.results.storage.reload import read_to_run
    from uno_sim.runner.preflight import start_workers

    read = read_to_run(file, overrides)
    start_workers(read, options)

    from uno_sim.runner.api import play_experiment  # it takes as long to import as they do to start

    click.echo(repr(play_experiment(read, options)))


@click.command()
@click.argument("entrants", metavar="STRATEGY... | FILE", nargs=-1, required=True)
@playing_options
def tournament(entrants: tuple[str, ...], options: RunOptions, overrides: dict[str, str]) -> None:
    """Rate strategies against each other, and write a results folder.

    Give a tournament file, or strategies: names, files, folders or globs. To rate the rest when
    some fail, add --set on_error=disqualify.
    """
    from uno_sim.experiment.config.read import read_experiment
    from uno_sim.runner.api import play_experiment
    from uno_sim.workers.loading.find import is_experiment_file

    if not any(map(is_experiment_file, entrants)):
        read = read_experiment({"entrants": entrants}, overrides, tournament=True)
    elif len(entrants) == 1:
        read = read_experiment(entrants[0], overrides, tournament=True)
    else:
        raise InputError("Give one tournament file, or strategies. A file lists its own entrants.")
    click.echo(repr(play_experiment(read, options)))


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
def compare(
    first: str, second: str, margin: str, options: RunOptions, overrides: dict[str, str]
) -> None:
    """Play two strategies until it is known which is stronger.

    It also stops once they are known to be within the margin, or undecided at --games, which is a
    million by default. It writes a results folder only if you give --out.
    """
    from uno_sim.runner.tournaments import read_pair, settle

    click.echo(repr(settle(read_pair(first, second, {}, overrides), margin, options)))


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@playing_options
def design(file: Path, options: RunOptions, overrides: dict[str, str]) -> None:
    """Search for the rules that best meet a goal.

    FILE is an experiment whose `vary` is the space to search, with a `goal`. --games is the budget
    for the whole search. If it is stopped, the same command goes on from where it was.
    """
    from uno_sim.optimise.designing.design import read_task, search_and_measure

    click.echo(repr(search_and_measure(read_task(file, overrides), options)))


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
def tune(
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
    "--league",
    metavar="ATTACKERS",
    help="Train so many attackers, and train against them.",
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
def train(
    files: tuple[str, ...],
    against: tuple[str, ...],
    self_play: bool,
    self_play_share: str | None,
    league: str | None,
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
    share = read_share(self_play, self_play_share, alone=not (files or against), league=league)
    click.echo(repr(train_at(configure(experiments, share, start, features, league), options)))


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--training",
    type=Count(),
    help="What each policy trains on.  [default: 500,000 games or 50,000 matches]",
)
@playing_options
def adapt(file: Path, training: int | None, options: RunOptions, overrides: dict[str, str]) -> None:
    """Play an experiment once its players have learned each variant's rules.

    Each player that is a policy, such as champion, is trained on by self-play for each variant.
    After an interruption, the same command goes on.
    """
    from uno_sim.experiment.config.read import read_experiment
    from uno_sim.optimise.training.adapt import adapt_to

    click.echo(repr(adapt_to(read_experiment(file, overrides), training, options)))


@click.command()
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option(
    "--player",
    metavar="STRATEGY",
    help="Whom to coach.  [default: the file's first player, or else casual]",
)
@click.option(
    "--habits", metavar="FILE", multiple=True, help="Also try the habits in this Python file."
)
@playing_options
def coach(
    file: Path | None,
    player: str | None,
    habits: tuple[str, ...],
    options: RunOptions,
    overrides: dict[str, str],
) -> None:
    """Find up to five tips that make a player win more.

    FILE is an experiment, for its rules and who sits at the table. Without one, give --seats and
    --set preset=official. The tips are measured on fresh deals, in a run that is written only if
    you give --out. Its size fits a minute, unless you give --games or --matches.
    """
    from uno_sim.advice.coaching.coach import coach_at
    from uno_sim.advice.coaching.table import read_table

    click.echo(repr(coach_at(read_table(player, file, {}, overrides), habits, options)))
