"""`coach`: searches habits for a player, and measures the best on fresh deals."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from uno_sim import parse
from uno_sim.advice.coaching.pupil import read_habits, with_habits
from uno_sim.advice.coaching.result import BEFORE, CHAMPION, Coaching, gains_in, with_tips
from uno_sim.advice.coaching.search import pick_habits
from uno_sim.advice.coaching.sizing import fitting_count
from uno_sim.advice.coaching.table import CoachedTable, read_table
from uno_sim.advice.wording import labels_in_words
from uno_sim.experiment.model import Experiment
from uno_sim.log import say, warn
from uno_sim.players.api.strategy import Strategy
from uno_sim.runner.api import play_experiment
from uno_sim.runner.compiling import compile_players
from uno_sim.runner.options import RunOptions, takes_run_options
from uno_sim.runner.preflight import preflight, workers_for
from uno_sim.runner.progress import Bar
from uno_sim.runner.switch import Switch
from uno_sim.strategies._habits.catalogue import BUILT_IN
from uno_sim.strategies._habits.following import PARAMETER, as_parameter
from uno_sim.strategies._habits.habit import Habit
from uno_sim.workers.pool import Workers

_BAR = "Looking for tips: {n} found, after {elapsed}"
_AS_CHAMPION = {"strategy": CHAMPION, "params": {}, "compiled": True}


@parse.arguments
@takes_run_options
def coach(
    player: Any = None, *, experiment: Any = None, habits: Any = None, **keys: Any
) -> Coaching:
    """Finds up to five tips that make a player win more, and measures them on fresh deals.

    Args:
        player: a name, file, class or instance, by default `casual`. An experiment file stands for
            its first player, at its table.
        experiment: a file with the rules, and perhaps who sits at the table. `player` may then be
            the name of one of those, and otherwise takes the place of the first.
        habits: more habits to try: subclasses of `Habit`, or Python files that define some.
        keys: those of an experiment file, such as `rules`, `seats` and `seed`. Without `players`
            there are four seats, which all play as the player does. `games` or `matches` is the
            number that measures each tip; by default, as many games as fit a minute.
        out: a folder for the run that measures the tips. Without it, nothing is written.

    The other arguments are as for `run`.

    Raises:
        InputError: for a wrong argument, before any game is played.
        StrategyError: if a player or a habit fails or hangs.
    """
    options = RunOptions.taken_from(keys)
    return coach_at(read_table(player, experiment, keys, {}), habits, options)


def coach_at(table: CoachedTable, own_habits: Any, options: RunOptions) -> Coaching:
    own, setting = read_habits(own_habits), table.experiment.settings[0]
    (variant, *_), seats = setting.variants, setting.seats
    warn(*table.experiment.warnings)
    if variant.labels and not options.quiet:
        say(f"Coaching for the first variant, with {labels_in_words(variant.labels)}.")
    habits = [*own, *(each() for each in BUILT_IN)]
    habits = [each for each in habits if each.applies(variant.rules, seats)]
    picked, count = _search(table, habits, options)
    name, quietly = table.pupil.name, replace(options, quiet=True)
    while True:
        final = _one_by_one(table, habits, picked, count)
        results = play_experiment(final, replace(quietly, out=None), save=False)
        is_clear = [each.low > 0 for each in gains_in(results, name, len(picked))]
        if all(is_clear[: sum(is_clear)]):
            break
        del picked[is_clear.index(False)]  # what the later ones add without it is not yet known
    del picked[sum(is_clear) :]
    if options.out is not None:  # only now is it known which run to keep
        results = play_experiment(_one_by_one(table, habits, picked, count), quietly)
    tips = [(habits[each], sorted(picked).index(each) + 1) for each in picked]
    return Coaching.of(results, name, _following(table, habits, picked), tips, own)


def _search(
    table: CoachedTable, habits: Sequence[Habit], options: RunOptions
) -> tuple[list[int], int]:
    """The places of the habits that it picks, and the count that is to measure them."""
    as_coached = {"strategy": with_habits(table.pupil, habits), "params": {}}
    # The champion is seated only so that it compiles meanwhile.
    task = table.seating({"coached": as_coached, CHAMPION: _AS_CHAMPION}, table.count or 1000)
    preflight(task, options.jobs, ask=True)
    with workers_for(task, options) as workers:
        compile_players(task, workers.local_jobs, quiet=options.quiet)
        task = Switch(task, math.inf, workers, options.quiet).applied_to(task)
        task = replace(task, count=table.count or fitting_count(task, table.place, table.pupil))
        picks = pick_habits(task, table.place, len(habits), workers)
        with Bar(picks, bar_format=_BAR, delay=1, leave=False, disable=options.quiet) as bar:
            return list(bar), task.count


def _following(table: CoachedTable, habits: Sequence[Habit], picked: list[int]) -> Strategy:
    """Its habits are in their order of precedence, and not in the order of picking."""
    return with_habits(table.pupil, [habits[each] for each in sorted(picked)])


def _one_by_one(
    table: CoachedTable, habits: Sequence[Habit], picked: list[int], count: int
) -> Experiment:
    """The player as it is, then with each further habit that was picked, and then the champion."""
    strategy, order = _following(table, habits, picked), list(map(sorted(picked).index, picked))
    steps = {
        with_tips(tips): {"strategy": strategy, "params": {PARAMETER: as_parameter(order[:tips])}}
        for tips in range(1, len(order) + 1)
    }
    final = table.seating({BEFORE: {}, **steps, CHAMPION: _AS_CHAMPION}, count)
    # Compiled from the start, or its games would be played again in plain Python to see the deals.
    return Switch(final, math.inf, Workers(1), quiet=True).applied_to(final)
