"""Finds a strategy that was written for the classic deck, before a folder is made or cleared.

A table of 54 cards, say, shows only in play. So a user's strategy plays a few of the run's own
games on each other deck.
"""

import time
from functools import partial

from uno_sim.errors import StrategyError, UnsupportedRules
from uno_sim.experiment import seating
from uno_sim.experiment.model import Experiment, PlayerSpec
from uno_sim.experiment.variants import VariantIndex
from uno_sim.runner.compiling import compile_players
from uno_sim.runner.play import in_variant, play_variant
from uno_sim.workers.loading.references import named_in
from uno_sim.workers.pool import Workers

_TRIAL_BLOCKS = 8
_SLOW_GAME_SECONDS = 0.5  # such an agent may be paid for, so it plays only two games
_DECKS_TRIED = 16  # a misfit on any further deck stops the run in its first chunk


def try_other_decks(experiment: Experiment, workers: Workers, quiet: bool = False) -> None:
    """Raises `UnsupportedRules` for the first that does not fit, and names the variant."""
    trials: dict[object, VariantIndex] = {}  # one for each set of strategies on each set of kinds
    for s, setting in enumerate(experiment.settings):
        for v, variant in enumerate(setting.variants):
            users = frozenset(spec.source.reference for spec in variant.players if _is_users(spec))
            if users and not (deck := variant.rules.deck).has_classic_kinds:
                trials.setdefault((users, tuple(t.name for t in deck.types if t.copies)), (s, v))
    if trials:
        compile_players(experiment, workers.local_jobs, quiet=quiet)
        job, tried = partial(_try_deck, experiment), [*trials.values()][:_DECKS_TRIED]
        list(workers.for_little_work().map(job, tried, on_crash=lambda *_: None))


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
