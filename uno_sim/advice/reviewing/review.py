"""`review`."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from uno_sim import parse
from uno_sim.advice.judge import JUDGE
from uno_sim.advice.records.read import read_record
from uno_sim.advice.records.record import Record
from uno_sim.advice.reviewing import tables, wording
from uno_sim.advice.reviewing.costs import moves_made
from uno_sim.advice.reviewing.luck import rate_without_luck
from uno_sim.advice.reviewing.stored import games_of
from uno_sim.advice.reviewing.tasks import Table, can_take_luck_out, judge_game, judge_move
from uno_sim.advice.wording import labels_in_words
from uno_sim.errors import InputError
from uno_sim.experiment.model import Plan
from uno_sim.experiment.variants import VariantIndex, every_variant, levels_of, variants_labelled
from uno_sim.position.choices import seated
from uno_sim.position.position import _next_seed, read_seed
from uno_sim.report.formatting import counted, plain
from uno_sim.results.stats.intervals import estimate_from_blocks
from uno_sim.runner.api import load
from uno_sim.runner.options import RunOptions
from uno_sim.runner.progress import _BAR, Bar
from uno_sim.runner.replays.viewer import Page, Remark
from uno_sim.runner.results import Results
from uno_sim.workers.pool import Workers

GAMES = 1000  # of a run, unless more or fewer are asked for
# The turns that are played out. A run's choices share theirs, as their errors average out.
TURNS_FOR_A_GAME, TURNS_FOR_A_RUN = 4e6, 5e7


@dataclass(frozen=True, repr=False)
class Review:
    """What `review` found. Print it, or leave it as the last line of a notebook's cell.

    Attributes:
        decisions: a row for each real choice: `game`, `turn`, `move`, `best`, and the `cost` in
            win probability, with `low` and `high`. The manual has the other columns.
        costs: for a run, the cost in a game by `kind` of decision and `stage`.
        win_rate: for a run, the share of its games that a seat of the player wins, with the luck
            taken out. `low` and `high` are its 95% interval.
    """

    decisions: pd.DataFrame
    _text: str
    _page: Page | None = None
    costs: pd.DataFrame | None = None
    win_rate: float = math.nan
    low: float = math.nan
    high: float = math.nan

    def write_html(self, path: str | os.PathLike[str]) -> Path:
        """Writes one game's review as a page to step through."""
        if not self._page:
            raise InputError("only the review of one game is a page.")
        return self._page.write(path)

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str | None:
        return self._page._repr_html_() if self._page else None


@parse.arguments
def review(
    subject: Any,
    player: str | None = None,
    *,
    games: int | None = None,
    variant: Mapping[str, Any] | None = None,
    strategy: Any = JUDGE,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: Any = None,
    quiet: bool = False,
) -> Review:
    """Gives each real choice its cost in winning chances, by what the seat could know then.

    Args:
        subject: a game record, as a file or its keys; or a run, as its `Results` or its folder.
        player: in a run, the one to review. By default it is the first.
        games: in a run, about how many of the player's games, from the first. By default 1,000.
        variant: in a run, its labels, as in `{"seats": 4}`. By default it is the first.
        strategy: the one that plays the moves out.
        seed: what the deals and the luck of that follow from.
        jobs, scheduler, quiet: as for `run`.

    Raises:
        InputError: for a record that cannot have happened, or an argument that is wrong.
    """
    options, seed = RunOptions(jobs=jobs, scheduler=scheduler, quiet=quiet), read_seed(seed)
    seated(strategy)  # to refuse a wrong one before any work is done
    is_folder = isinstance(subject, str | os.PathLike) and Path(subject).expanduser().is_dir()
    if is_folder or isinstance(subject, Results):
        most = GAMES if games is None else parse.argument("games", parse.whole, games, 1)
        results = load(subject) if is_folder else subject
        return _of_a_run(results, player, most, variant, strategy, seed, options)
    record = read_record(subject)
    for name, given in (("player", player), ("games", games), ("variant", variant)):
        if given is not None:
            raise InputError(f"{name}: this is for a run. A record has one game, of one seat.")
    return _of_a_game(record, strategy, seed, options)


def _of_a_game(record: Record, strategy: Any, seed: int, options: RunOptions) -> Review:
    decisions = [(each.position, each.choice) for each in record.decisions]
    made = dict(moves_made(decisions))
    open_decisions = sum(position._game.legal.bit_count() > 1 for position, _ in decisions)
    turns = TURNS_FOR_A_GAME / max(1, open_decisions)
    tasks = [(decisions[at][0], move, _next_seed(seed, at)) for at, move in made.items()]
    if record.rules.house_rules:  # the positions hold loaded rules, which cannot go to a worker
        options = RunOptions(jobs=1, quiet=options.quiet)
    verdicts = _on_workers(partial(judge_move, strategy, turns), tasks, "moves", options)

    judged = [(record.decisions[at], each) for at, each in zip(made, verdicts, strict=True)]
    choices = [each for each in verdicts if each.is_choice]
    family = tables.compared_in(choices)
    mistakes = {asked.at: each for asked, each in judged if tables.is_mistake(each, family)}
    opening, *worst = wording.on_the_mistakes(record, mistakes.values(), len(choices))
    rest = [*wording.on_drawing_in_a_game(choices), *wording.on_luck(record, verdicts)]
    rest += wording.on_missed_calls(record)
    notes = []
    if decisions:
        context = record.decisions[0].position._context
        notes = [wording.on_the_method(strategy, record.rules, context.matches), *context.cautions]
    table = tables.decisions_table({0: choices})
    lines = [asked.line for asked, each in judged if each.is_choice]
    every = wording.table_of_choices(table, record.names, lines)
    page = Page(
        record.rules,
        record.names,
        record.entries,
        seat=record.seat,
        title=f"Review of {record.name or 'a game'}",
        summary=[opening, *rest, *notes],  # the page lists the mistakes itself
        chances={asked.at: each.chance for asked, each in judged},
        remarks=[
            Remark(at, wording.remark_on(each, record.names), mistake=True)
            for at, each in mistakes.items()
        ],
        typed=True,
    )
    return Review(table, wording.text_of(opening, *worst, *rest, every, *notes), page)


def _of_a_run(
    results: Results,
    player: str | None,
    most: int,
    labels: Mapping[str, Any] | None,
    strategy: Any,
    seed: int,
    options: RunOptions,
) -> Review:
    archive = results._archive
    (setting, index), name = _seated_in(results.plan, player, labels)
    variant = archive.experiment.settings[setting].variants[index]
    table = Table.of(variant, results.plan.matches, variant.names.index(name))
    stored = list(games_of(archive, setting, index, table.player, most))
    if not stored:
        raise InputError(f"This run has no game of {plain(name)} yet.")
    choices = sum(
        not asked.is_forced and game.players[asked.seat] == table.player
        for game in stored
        for asked in game.decisions
    )
    turns = min(TURNS_FOR_A_RUN, TURNS_FOR_A_GAME * len(stored)) / max(1, choices)
    judged = _on_workers(
        partial(judge_game, table, strategy, turns, seed), stored, "games", options
    )

    games = pd.DataFrame(judged, index=[game.number for game in stored])
    games["block"] = [game.block for game in stored]
    by_game = games.verdicts.to_dict()
    decisions = tables.decisions_table(by_game)
    costs = tables.costs_table(decisions, games)
    wins, luck, seats = games.groupby("block")[["wins", "luck", "seats"]].sum().to_numpy(float).T
    rate = estimate_from_blocks([(1, wins, seats)])
    figures = [rate.value, *rate.rate_interval(int(seats.sum()))]
    opening = f"Review of {plain(name)} in {counted(len(stored), 'game')}"
    if variant.labels:
        opening += f", with {labels_in_words(variant.labels)}"
    opening += f". It won {wording.rate_in_words(*figures)}."
    context = table.context(stored[0].players)
    if can_take_luck_out(context):
        rate = rate_without_luck(wins, luck, seats)
        figures = np.clip([rate.value, *rate.interval], 0, 1).tolist()
        opening += f" With the luck taken out, it wins {wording.rate_in_words(*figures)}."
    else:
        opening += " The luck cannot be taken out under a house rule with a memory."
    text = wording.text_of(
        opening,
        wording.table_of_costs(costs),
        *wording.examples(by_game, costs),
        wording.on_drawing_in_a_run(decisions.draw_gain.sum() / seats.sum()),
        wording.on_the_method(strategy, variant.rules, table.matches, bool(table.built_ins)),
        *map(plain, context.cautions),
    )
    return Review(decisions, text, None, costs, *figures)


def _seated_in(plan: Plan, player: Any, labels: Any) -> tuple[VariantIndex, str]:
    """The first variant with these labels that seats the player, and the player's name."""
    if isinstance(labels, Mapping):  # the command line gives them as text
        spelt = {key: {plain(each): each for each in own} for key, own in levels_of(plan).items()}
        labels = {key: spelt.get(key, {}).get(plain(each), each) for key, each in labels.items()}
    fitting = every_variant(plan) if labels is None else variants_labelled(plan, labels)
    names = {at: plan.settings[at[0]].variants[at[1]].names for at in fitting}
    for at, own in names.items():
        for name in sorted(own, key=lambda name: name != player):
            if player is None or parse.word(name) == parse.word(player):
                return at, name
    known = dict.fromkeys(name for own in names.values() for name in own)
    raise InputError(
        f"player: there is no {parse.shown(player)} in this run. {parse.suggestion(player, known)}"
    )


def _on_workers(
    work: Callable[[Any], Any], tasks: Sequence[Any], unit: str, options: RunOptions
) -> list[Any]:
    with Workers(options.jobs, options.scheduler) as workers:
        done = workers.map(work, tasks)
        how = {"unit": f" {unit}", "delay": 1, "leave": False, "disable": options.quiet}
        return list(Bar(done, total=len(tasks), bar_format=_BAR, **how))
