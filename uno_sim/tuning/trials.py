"""Plays one candidate's games. This is all that a worker does."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from uno_sim.errors import StrategyError
from uno_sim.experiment import seating
from uno_sim.experiment.model import Experiment, Setting, specs_of
from uno_sim.report.formatting import plain
from uno_sim.runner.plan import games_a_episode
from uno_sim.runner.players import seat_players
from uno_sim.strategy_api.base import BaseStrategy
from uno_sim.workers.timeouts import watched_play

_MOST_GAMES_AT_ONCE = 2**16


class Trial(NamedTuple):
    params: Mapping[str, Any]  # for the first player
    seed: int


def win_rate(experiment: Experiment, trial: Trial) -> float:
    """The first player's, averaged over the settings."""
    seeded, first = replace(experiment, seed=trial.seed), specs_of(*experiment.settings)[0]
    # `seat_players` would keep every candidate, with all that its `prepare` has read.
    candidate = first.source.load()(**{**first.params, **trial.params})
    try:
        rates = [_win_rate_in(seeded, setting, candidate) for setting in experiment.settings]
    except StrategyError as error:
        trying = f"The search was trying {plain(trial.params)}."
        error.args = (f"{error}\n\n{trying} `uno-sim check --debug` opens such a game in pdb.",)
        raise
    return sum(rates) / len(rates)


def _win_rate_in(experiment: Experiment, setting: Setting, candidate: BaseStrategy) -> float:
    (variant,) = setting.variants
    first, *others = seat_players(variant.players)
    players = [replace(first, strategy=candidate), *others]
    blocks, size = seating.block_count(experiment, setting), seating.block_size(experiment, setting)
    stride = _MOST_GAMES_AT_ONCE // (size * games_a_episode(experiment, setting))
    wins = 0
    for start in range(0, blocks, stride):
        some = range(start, min(start + stride, blocks))
        schedule = seating.schedule(experiment, setting, variant, some)
        games, _ = watched_play(variant.rules, players, schedule, time_limit=experiment.time_limit)
        # The candidate is player 0, and has one seat.
        wins += int(np.count_nonzero(games.episode_winner == schedule.seating.argmin(axis=1)))
    return wins / (blocks * size)
