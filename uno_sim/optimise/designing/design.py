"""`design`: searches the combinations of an experiment's `vary` for those that meet its `goal`."""

import math
import string
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from uno_sim import parse
from uno_sim.errors import InputError
from uno_sim.experiment import seating
from uno_sim.experiment.config.outline import Outline
from uno_sim.experiment.config.read import read_outline
from uno_sim.experiment.model import Experiment, derived_seed
from uno_sim.experiment.run_keys import Goal
from uno_sim.log import say, warn
from uno_sim.optimise.designing.finding import SearchReport
from uno_sim.optimise.designing.objective import Objective
from uno_sim.optimise.designing.result import FILES, Design, write_design
from uno_sim.optimise.designing.search import (
    FINAL_SHARE,
    MOST_TRIED,
    Budget,
    RoundPlayer,
    RuleSearch,
    estimates_of,
)
from uno_sim.optimise.designing.space import Candidate, Space
from uno_sim.report.formatting import counted
from uno_sim.results.storage.checkpoints import SearchFolder
from uno_sim.results.storage.table_files import stored_totals
from uno_sim.rules.metrics import Seconds
from uno_sim.runner.api import play_experiment
from uno_sim.runner.chunking import games_per_episode, total_episodes
from uno_sim.runner.compiling import compile_players
from uno_sim.runner.corrections import refuse_to_mix
from uno_sim.runner.options import PathLike, RunOptions, takes_run_options
from uno_sim.runner.preflight import preflight, workers_for
from uno_sim.runner.progress import progress_bar
from uno_sim.runner.switch import Switch

DEFAULT_GAMES = 2_000_000
_FEWEST_GAMES, _FEWEST_MATCHES = 200, 40  # for a candidate in a round, where the budget allows
_FEWEST_TRIED = 32  # a small budget gives each candidate less, so as to try about this many
_SCALING_SHARE = 0.02  # of the budget, to measure the game that `scale_to_minutes` refers to


@parse.arguments
@takes_run_options
def design(experiment: PathLike | Mapping[str, Any], **overrides: Any) -> Design:
    """Searches for the rules that best meet a goal, and measures the best on fresh deals.

    It writes a results folder of that last run, with `candidates.csv` and the winner as
    `best.yaml`. If the folder holds part of the same search, it goes on from there.

    Args:
        experiment: a file or a mapping. Its `vary` is the space to search, its `goal` says what
            is wanted, and its `games` are the budget for all of it, by default two million.
        overrides: keys that replace the file's, as `--set` does: `goal={"fair": True}`.

    The other arguments are as for `run`.

    Returns:
        The best candidates with their figures, and whether the best meets the limits.

    Raises:
        InputError: for a mistake in the file, or if the rules refuse every combination.
        StrategyError: if a player fails or hangs.
    """
    options = RunOptions.taken_from(overrides)
    return search_and_measure(read_task(experiment, overrides), options)


@dataclass(frozen=True)
class DesignTask:
    """A file that has been checked as far as it can be without playing."""

    space: Space
    sample: list[Candidate]  # all that the rules allow, or some hundreds at random
    sampled: Experiment  # with those for its variants
    objective: Objective
    budget: Budget
    count: int  # the budget as it was given

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(self.space.warnings(self.sampled)))


def read_task(
    source: PathLike | Mapping[str, Any], overrides: Mapping[str, Any] | None = None
) -> DesignTask:
    return task_of(read_outline(source, overrides, tournament=None))


def task_of(outline: Outline) -> DesignTask:
    goal = _goal_of(outline)
    space = Space(outline)
    rng = np.random.default_rng(derived_seed(outline.run["seed"], 0))
    sample = space.sample(MOST_TRIED + 1, rng)
    sampled = space.round_of(sample)
    try:
        objective = Objective(goal, sampled)
    except InputError as error:
        raise outline.top["goal"].error(str(error)) from None
    # What `seconds` is scaled to need not be in the sample.
    outline.check(replace(sampled, seconds=sampled.seconds and Seconds()))
    if (seconds := outline.run["seconds"]) and seconds.scale_to_minutes:
        _scaling_reference(space, sampled)
    count = outline.run[outline.unit] if outline.unit in outline.top else DEFAULT_GAMES
    return DesignTask(space, sample, sampled, objective, _budget(outline, sampled, count), count)


def _goal_of(outline: Outline) -> Goal:
    errors, top = outline.errors, outline.top
    if "goal" not in top:
        errors.add(outline.root, "goal is missing. Add one, as in `goal: {minimise: turns}`.")
    if not any(factor.section == "vary" for factor in outline.factors) and not errors:
        errors.add(outline.root, "vary is missing. List there the values to search among.")
    if outline.run["precision"]:
        errors.add(top["precision"], f"design has no use for it: {outline.unit} is its budget.")
    if outline.line_ups.tournament:
        errors.add(outline.root, "design takes one table's players, not a tournament's entrants.")
    errors.raise_any()
    return outline.run["goal"]


def _budget(outline: Outline, sampled: Experiment, count: int) -> Budget:
    seconds = outline.run["seconds"]
    share = 1 - _SCALING_SHARE if seconds and seconds.scale_to_minutes else 1
    block = math.lcm(*(seating.block_size(sampled, setting) for setting in sampled.settings))
    total = int(count * share) // len(sampled.settings)
    usual = _FEWEST_MATCHES if sampled.matches else _FEWEST_GAMES
    fewest = min(usual, total // (2 * _FEWEST_TRIED))
    least = 2 * block  # an interval needs two blocks
    if total < least * 2 * _FEWEST_TRIED:
        needed = math.ceil(least * 2 * _FEWEST_TRIED * len(sampled.settings) / share)
        raise outline.top.get(outline.unit, outline.root).error(
            f"this is the budget for the whole search, which needs at least {needed:,}."
        )
    return Budget(total, block, max(-(-fewest // block) * block, least))


def search_and_measure(task: DesignTask, options: RunOptions) -> Design:
    space, objective = task.space, task.objective
    warn(*task.warnings)
    preflight(task.sampled)
    folder = SearchFolder(_described(task), options.out, options.overwrite, FILES)
    with folder.claimed() as path:
        rng = np.random.default_rng([space.outline.run["seed"], 1])
        search = RuleSearch(space, objective, task.budget, rng)
        finalists, played = _search(task, search, folder, options)
        labelled = dict(zip(string.ascii_uppercase, finalists, strict=False))
        count = task.budget.for_finalist(len(finalists), searched=bool(search.tried))
        final = space.experiment(labelled, count=count)
        results = play_experiment(final, replace(options, report=False), within=folder)
        measured = objective.measure(estimates_of(stored_totals(path, results.manifest)))
        played += total_episodes(results.experiment)
        finding = SearchReport(space, objective, search, labelled, measured, results, played)
        return write_design(finding, path, options.report)


def _search(
    task: DesignTask, search: RuleSearch, folder: SearchFolder, options: RunOptions
) -> tuple[list[Candidate], int]:
    """The finalists, and the games or matches that it took to find them."""
    stored = folder.rounds(partial(refuse_to_mix, folder, task.sampled))
    if stored and not options.quiet:
        say(f"{folder.path} already holds {counted(len(stored), 'round')} of this search.")
    compile_players(task.sampled, options.jobs)
    with (
        workers_for(task.sampled, options, saving=True) as workers,
        progress_bar(task.sampled, 0, options.quiet) as bar,
        threadpool_limits(1),  # so that sums come out alike whatever the cores
    ):
        bar.total = round(task.count * (1 - FINAL_SHARE))
        games = bar.total * games_per_episode(task.sampled, task.sampled.settings[0])
        switch = Switch(task.sampled, 0 if stored else games, workers, options.quiet)
        player = RoundPlayer(task.space, workers, stored, bar, switch)
        _fix_seconds(task, player)
        finalists = search.finalists(task.sample, partial(player.measure, task.objective))
        bar.total = bar.n
    return finalists, player.played


def _fix_seconds(task: DesignTask, player: RoundPlayer) -> None:
    """Turns `scale_to_minutes` into seconds, as most rounds lack the variant that it refers to."""
    space = task.space
    if not (seconds := space.outline.run["seconds"]) or not seconds.scale_to_minutes:
        return
    candidate, setting = _scaling_reference(space, task.sampled)
    count = max(task.budget.each(_SCALING_SHARE, 1), task.budget.block)
    minutes = Objective(Goal("minimise", "minutes"), task.sampled)
    measured = player.measure(minutes, [candidate], count).value[0, setting, 0]
    scale = seconds.scale_to_minutes / float(measured)
    parts = ("turn", "card_played", "card_drawn", "game")
    scaled = Seconds(**{part: round(getattr(seconds, part) * scale, 3) for part in parts})
    space.outline = replace(space.outline, run={**space.outline.run, "seconds": scaled})


def _scaling_reference(space: Space, sampled: Experiment) -> tuple[Candidate, int]:
    """The candidate and the setting that `scale_at` names, with first values for the rest."""
    node, wanted = space.outline.top["seconds"], space.outline.run["seconds"].scale_at
    chosen = {}
    for typed, label in wanted.items():
        factors = {parse.word(factor.name): factor for factor in space.outline.factors}
        factor = factors.get(parse.word(typed))
        labels = [parse.word(level.label) for level in factor.levels] if factor else []
        if not factor or parse.word(label) not in labels:
            raise node.error(f"no variant has {typed}: {label}.")
        chosen[factor.name] = labels.index(parse.word(label))
    candidate = tuple(chosen.get(factor.name, 0) for factor in space.factors)
    if not space.allows(candidate):
        raise node.error("the rules refuse the variant to scale to. Name another in scale_at.")
    across = [factor for factor in space.outline.factors if factor.section == "across"]
    own = {factor.name: factor.levels[chosen.get(factor.name, 0)].label for factor in across}
    return candidate, [setting.labels for setting in sampled.settings].index(own)


def _described(task: DesignTask) -> Experiment:
    """The search as its folder knows it. All that steers it counts, unlike in a run."""
    run = task.space.outline.resolved(task.sampled)
    steering = {
        "the goal": run["goal"],
        "the budget": task.count,
        "the seconds": run.get("seconds"),
    }
    return replace(task.sampled, resolved=run | steering)
