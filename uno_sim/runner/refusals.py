"""Finds a player that cannot play some variant's rules, before a folder is made or cleared.

A strategy may say so itself, in `cannot_play`. One that was written for the classic deck, as with a
table of 54 cards, shows it only in play. So a user's strategy first plays a few of the run's own
games on each other deck.
"""

from collections.abc import Iterator
from contextlib import closing
from functools import partial

from uno_sim.errors import StrategyError, UnsupportedRules
from uno_sim.experiment import seating
from uno_sim.experiment.model import Experiment, PlayerSpec, Variant
from uno_sim.experiment.variants import VariantIndex
from uno_sim.loading.files import reraise_unless_users
from uno_sim.loading.references import named_in
from uno_sim.runner.compiling import compile_players
from uno_sim.runner.play import play_variant
from uno_sim.runner.players import set_up
from uno_sim.runner.preflight import for_each
from uno_sim.simulator.schedule import Player
from uno_sim.simulator.simulator import refuse_unplayable
from uno_sim.workers.directory import OwnDirectory
from uno_sim.workers.pool import Workers
from uno_sim.workers.status import Activity
from uno_sim.workers.timeouts import load_seconds, load_timeout

_TRIAL_BLOCKS = 8
_DECKS_TRIED = 16  # a misfit on any further deck stops the run in its first chunk

_Asked = list[tuple[PlayerSpec, Variant]]


def refuse_unplayable_rules(experiment: Experiment, workers: Workers, quiet: bool = False) -> None:
    """Raises `UnsupportedRules` for the first such player, and says in which variant."""
    asked: dict[str, _Asked] = {}
    for _, variant in _variants(experiment):
        for spec in (each for each in variant.players if each.source.summary.may_refuse):
            asked.setdefault(spec.source.reference, []).append((spec, variant))
    ask = partial(_ask, load_seconds(experiment.time_limit))
    tasks = list(asked.values())
    for_each(ask, tasks, lambda task: [task[0][0]], experiment, workers.local_jobs)
    # Where entrants are disqualified, a failure in the first chunk costs no more than a trial.
    if experiment.on_error != "disqualify" and (trials := _trials(experiment)):
        compile_players(experiment, workers.local_jobs, quiet=quiet)
        job = partial(_try_deck, experiment)
        if workers.optional:
            results = (job(index) for index in trials)
        else:
            results = workers.map(job, trials, on_crash=lambda *_: None)
        with closing(results):
            for _ in results:
                pass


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
                raise _in_variant(error, variant) from None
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
    try:
        play_variant(experiment, variant, seating.schedule(experiment, setting, variant, blocks))
    except UnsupportedRules as error:
        raise _in_variant(error, variant) from error.__cause__
    except StrategyError:
        return  # the run meets it again, and can then say how to replay that game


def _in_variant(error: UnsupportedRules, variant: Variant) -> UnsupportedRules:
    if named := ", ".join(f"{name}: {label}" for name, label in variant.labels.items()):
        error.args = (f"{error}\nThis is in the variant with {named}.",)
    return error
