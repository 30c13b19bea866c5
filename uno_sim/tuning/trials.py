"""Plays one candidate's games. This is all that a worker does."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from uno_sim.errors import StrategyError
from uno_sim.experiment.model import Experiment, PlayerSpec, Setting
from uno_sim.playing.schedule import Player
from uno_sim.running import seating
from uno_sim.running.plan import games_a_sitting
from uno_sim.running.players import seat_players
from uno_sim.running.watchdog import watched_play

_MOST_GAMES_AT_ONCE = 2**16


class Trial(NamedTuple):
    params: Mapping[str, Any]  # for the first player
    seed: int


def win_rate(experiment: Experiment, trial: Trial) -> float:
    """The first player's, averaged over the settings."""
    seeded, seat = replace(experiment, seed=trial.seed), _Usher()
    rates = []
    try:
        for setting in experiment.settings:
            first, *others = setting.variants[0].players
            candidate = replace(first, params={**first.params, **trial.params})
            rates.append(_win_rate_in(seeded, setting, list(map(seat, (candidate, *others)))))
    except StrategyError as error:
        error.args = (f"{error}\n\nThe search was trying {dict(trial.params)}, seed {trial.seed}.",)
        raise
    return sum(rates) / len(rates)


class _Usher:
    """Seats each player once for all the settings, as that takes as long as thousands of games."""

    def __init__(self) -> None:
        self._specs: list[PlayerSpec] = []
        self._players: list[Player] = []

    def __call__(self, spec: PlayerSpec) -> Player:
        if spec not in self._specs:
            self._players += seat_players([spec])
            self._specs.append(spec)
        return self._players[self._specs.index(spec)]


def _win_rate_in(experiment: Experiment, setting: Setting, players: list[Player]) -> float:
    (variant,) = setting.variants
    blocks, size = seating.block_count(experiment, setting), seating.block_size(experiment, setting)
    stride = _MOST_GAMES_AT_ONCE // (size * games_a_sitting(experiment, setting))
    wins = 0
    for start in range(0, blocks, stride):
        some = range(start, min(start + stride, blocks))
        schedule = seating.schedule(experiment, setting, variant, some)
        games, _ = watched_play(variant.rules, players, schedule, time_limit=experiment.time_limit)
        # Nobody, the winner of an unfinished game, is no seat.
        wins += np.count_nonzero(games.sitting_winner == schedule.seating.argmin(axis=1))
    return wins / (blocks * size)
