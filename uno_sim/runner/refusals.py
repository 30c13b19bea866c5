"""Finds a player that cannot play some variant's rules, before a folder is made or cleared.

A strategy may say so itself, in `cannot_play`. One that was written for the classic deck, as with a
table of 54 cards, shows it only in play. So before a folder is touched, a user's strategy plays
a few of the run's own games on each other deck.
"""

import time
from collections.abc import Iterator
from functools import partial

from uno_sim.errors import StrategyError, UnsupportedRules
from uno_sim.experiment import seating
from uno_sim.experiment.model import Experiment, PlayerSpec, Variant
from uno_sim.experiment.variants import VariantIndex
from uno_sim.players.simulator.schedule import Player
from uno_sim.players.simulator.simulator import refuse_unplayable
from uno_sim.runner.compiling import compile_players
from uno_sim.runner.play import in_variant, play_variant
from uno_sim.runner.players import set_up
from uno_sim.runner.preflight import for_each
from uno_sim.workers.blame import Activity, reraise_unless_users
from uno_sim.workers.isolation import OwnDirectory
from uno_sim.workers.loading.references import named_in
from uno_sim.workers.pool import Workers
from uno_sim.workers.timeouts import load_seconds, load_timeout

_TRIAL_BLOCKS = 8
_SLOW_GAME_SECONDS = 0.5  # such an agent may be paid for, so it plays only two games
_DECKS_TRIED = 16  # a misfit on any further deck stops the run in its first chunk

_Asked = list[tuple[PlayerSpec, Variant]]


def refuse_unplayable_rules(experiment: Experiment, workers: Workers) -> None:
    """Raises `UnsupportedRules` for the first player that says so, and names the variant."""
    asked: dict[str, _Asked] = {}
    for _, variant in _variants(experiment):
        for spec in (each for each in variant.players if each.source.summary.may_refuse):
            asked.setdefault(spec.source.reference, []).append((spec, variant))
    ask = partial(_ask, load_seconds(experiment.time_limit))
    tasks = list(asked.values())
    for_each(ask, tasks, lambda task: [task[0][0]], experiment, workers.local_jobs)


def try_other_decks(experiment: Experiment, workers: Workers, quiet: bool = False) -> None:
    """The same for the first that shows it in play."""
    if trials := _trials(experiment):
        compile_players(experiment, workers.local_jobs, quiet=quiet)
        job = partial(_try_deck, experiment)
        list(
            (Workers(1) if workers.optional else workers).map(job, trials, on_crash=lambda *_: None)
        )


def _variants(experiment: Experiment) -> Iterator[tuple[VariantIndex, Variant]]:
    for s, setting in enumerate(experiment.settings):
        yield from (((s, v), variant) for v, variant in enumerate(setting.variants))


def _ask(seconds: float, asked: _Asked) -> None:
    """Asks one strategy's `cannot_play` about each variant that seats it."""
    activity = Activity(asked[0][0].name, "prepare", seconds)
    with load_timeout(activity):
        for spec, variant in asked:
            strategy = set_up(spec, seconds)
            try:
                with OwnDirectory(type(strategy), spec.name):
                    refuse_unplayable(variant.rules, [Player(spec.name, strategy)])
            except UnsupportedRules as error:
                raise in_variant(error, variant) from None
            except BaseException as error:
                reraise_unless_users(error)
                message = f"{spec.name} raised {type(error).__name__} in cannot_play: {error}"
                raise StrategyError(message, spec.name) from error


def _trials(experiment: Experiment) -> list[VariantIndex]:
    """A variant for each set of users' strategies on each set of kinds but the classic one."""
    found: dict[object, VariantIndex] = {}
    for index, variant in _variants(experiment):
        users = frozenset(spec.source.reference for spec in variant.players if _is_users(spec))
        if users and not (deck := variant.rules.deck).has_classic_kinds:
            found.setdefault((users, tuple(t.name for t in deck.types if t.copies)), index)
    return list(found.values())[:_DECKS_TRIED]


def _is_users(spec: PlayerSpec) -> bool:
    return not all(each.installed for each in (spec.source, *named_in(spec.params)))


def _try_deck(experiment: Experiment, index: VariantIndex) -> None:
    setting = experiment.settings[index[0]]
    variant = setting.variants[index[1]]
    blocks = range(min(_TRIAL_BLOCKS, seating.block_count(experiment, setting)))
    schedule = seating.schedule(experiment, setting, variant, blocks)
    try:
        play_variant(experiment, variant, schedule.of_episodes(slice(1)))  # this one may compile
        start = time.monotonic()
        play_variant(experiment, variant, schedule.of_episodes(slice(1, 2)))
        if time.monotonic() - start < _SLOW_GAME_SECONDS:
            play_variant(experiment, variant, schedule.of_episodes(slice(2, None)))
    except UnsupportedRules as error:
        raise in_variant(error, variant) from error.__cause__
    except StrategyError:
        return  # the run meets it again, and can then say how to replay that game
