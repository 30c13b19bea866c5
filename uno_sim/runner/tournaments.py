"""Strategies against each other: `tournament` rates a field, and `compare` settles a pair."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from uno_sim import parse
from uno_sim.errors import InputError
from uno_sim.experiment.config.read import read_experiment
from uno_sim.experiment.model import Experiment
from uno_sim.report.formatting import counted, listing, number, percent, plain
from uno_sim.results.aggregate.estimates import Estimates
from uno_sim.results.aggregate.sums import Sums
from uno_sim.results.stats.intervals import confidence_sequence, verdict
from uno_sim.runner.api import play_experiment
from uno_sim.runner.options import RunOptions, takes_run_options
from uno_sim.runner.results import Results
from uno_sim.workers.loading.find import is_experiment_file

MOST_GAMES = 1_000_000


@takes_run_options
def tournament(entrants: Any, **keys: Any) -> Results:
    """Rates strategies against each other. See `ratings` and `head_to_head` on what it returns.

    `entrants` lists names, files, folders, globs, strategy classes or instances, or mappings as in
    a file; as with `simulate`, nothing is written unless `out` is given. Or it is a tournament
    file, or its mapping, which as with `run` is played into a folder.

    `keys` are those of the file, such as `games`, `seats`, `rules`, `vary` and `on_error`. The
    other arguments are as for `run`.
    """
    options = RunOptions.taken_from(keys)
    described = is_experiment_file(entrants) or isinstance(entrants, Mapping)
    if described:
        read = read_experiment(entrants, keys, tournament=True)
    else:
        read = read_experiment({"entrants": entrants, **keys}, tournament=True)
    return play_experiment(read, options, save=described or options.out is not None)


@dataclass(frozen=True, repr=False)
class Comparison:
    """What `compare` found.

    `verdict` is `first` or `second` for the stronger one, `equal` if they are within `margin`, or
    `undecided`. `lead` is the first's win rate minus the second's, each for one seat; `low` and
    `high` bound it with 95% confidence, allowing for the early stop. `games` counts the games or
    matches played, and `results` has their tables.
    """

    first: str
    second: str
    verdict: str
    lead: float
    low: float
    high: float
    margin: float
    games: int
    results: Results

    @property
    def stronger(self) -> str | None:
        """The stronger one's name, if there is one."""
        return {"first": self.first, "second": self.second}.get(self.verdict)

    def __repr__(self) -> str:
        return "\n".join([_conclusion(self), *_evidence(self)])


@takes_run_options
def compare(first: Any, second: Any, *, margin: float = 0.01, **keys: Any) -> Comparison:
    """Plays two strategies against each other, and stops as soon as it validly can.

    It stops when one is stronger, when their win rates are within `margin` of each other, or at
    `games` (by default a million) or `matches`. `keys` are those of a tournament file, such as
    `seats`, `rules` and `seed`. Nothing is written unless `out` is given. The other arguments are
    as for `run`.
    """
    options = RunOptions.taken_from(keys)
    return settle(read_pair(first, second, keys), margin, options)


def read_pair(
    first: Any, second: Any, keys: Mapping[str, Any], overrides: Mapping[str, Any] | None = None
) -> Experiment:
    given = {key: value for key, value in keys.items() if value is not None}
    count = {} if given.keys() & {"games", "matches"} else {"games": MOST_GAMES}
    file = {"entrants": [first, second], "name": "compare", **count, **given}
    read = read_experiment(file, overrides, tournament=True)
    variants = [variant for setting in read.settings for variant in setting.variants]
    if read.precision:
        raise InputError("compare has no use for `precision`. It stops at its verdict: see margin.")
    if len(variants) > 1:
        raise InputError("compare plays one set of rules at one table. For more, use tournament.")
    if len(variants[0].players) != 2:
        raise InputError(f"compare takes two strategies, and these are {len(variants[0].players)}.")
    return read


def settle(experiment: Experiment, margin: Any, options: RunOptions) -> Comparison:
    """Plays a tournament of two only as far as its verdict needs."""
    margin = parse.argument("margin", parse.chance, margin)

    def is_settled(sums: Sums) -> bool:
        lead = Estimates(experiment, experiment.settings[0], sums).lead(0)
        return verdict(*confidence_sequence(lead), margin) != "undecided"

    results = play_experiment(experiment, options, save=options.out is not None, until=is_settled)
    first, second, lead, low, high = results.lead.iloc[0, -5:]
    played = int(results.summary["matches" if experiment.matches else "games"].iloc[0])
    bounds = float(lead), float(low), float(high)
    return Comparison(first, second, verdict(low, high, margin), *bounds, margin, played, results)


def _conclusion(found: Comparison) -> str:
    first, second = plain(found.first), plain(found.second)
    margin = f"{plain(100 * found.margin)} point{'' if found.margin == 0.01 else 's'} of win rate"
    if found.verdict == "equal":
        return f"{first} and {second} are within {margin} of each other."
    if found.verdict == "undecided":
        return f"Undecided between {first} and {second}. Allow more games, or a wider margin."
    stronger, weaker = (first, second) if found.verdict == "first" else (second, first)
    if -found.margin < found.low and found.high < found.margin:
        return f"{stronger} is stronger than {weaker}, by less than {margin}."
    return f"{stronger} is stronger than {weaker}."


def _evidence(found: Comparison) -> list[str]:
    results = found.results
    unit = "match" if results.experiment.matches else "game"
    rates = [f"{plain(row.player)} {percent(row.win_rate)}" for row in results.players.itertuples()]
    lead, low, high = (number(100 * x, 2, signed=True) for x in (found.lead, found.low, found.high))
    bounds = f"95% confidence sequence {low} to {high}"
    lines = [
        f"Win rate a seat in {counted(found.games, unit)} at {len(results.seats)} seats: "
        f"{listing(rates)}.",
        f"Lead of {plain(found.first)}: {lead} points "
        f"({'too few to bound it' if math.isnan(found.low) else bounds}).",
    ]
    if unfinished := int(results.summary["unfinished"].iloc[0]):
        lines.append(f"{counted(unfinished, 'game')} went unfinished, and nobody won them.")
    return [*lines, f"Files: {plain(results.folder)}"] if results.folder else lines
