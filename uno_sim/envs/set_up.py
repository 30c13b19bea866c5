"""An environment's arguments, read and checked."""

import math
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from numbers import Integral
from typing import Any

from uno_sim import parse
from uno_sim.envs.layouts import LAYOUTS, choose_layout
from uno_sim.envs.observations import Encoder
from uno_sim.errors import InputError
from uno_sim.experiment.config.read import read_experiment
from uno_sim.experiment.model import Variant
from uno_sim.players.simulator.schedule import Player
from uno_sim.players.simulator.simulator import refuse_unplayable
from uno_sim.rules.options import MIN_SEATS, Rules, read_traits
from uno_sim.runner.players import seat_players, seat_rules
from uno_sim.runner.switch import Switch
from uno_sim.workers.pool import Workers

_MANY_GAMES = 64


@dataclass(frozen=True)
class SetUp:
    """It is pickled as it would be sent to a worker, so the opponents' files go with it."""

    variant: Variant  # its first player stands for the agent, and the others sit clockwise from it
    seats: int
    seat: int | None  # the agent's; None draws one for each episode
    matches: bool
    version: int

    @property
    def self_play(self) -> bool:
        return len(self.variant.players) == 1

    @cached_property
    def reports_games(self) -> bool:
        """Whether `info` has each game's result. Elsewhere, the rewards say who won."""
        return self.matches or self.variant.rules.play_on

    @cached_property
    def rules(self) -> Rules:
        return seat_rules(self.variant.rules)

    @cached_property
    def players(self) -> list[Player]:
        agent, *others = seat_players(self.variant.players)
        return [replace(agent, strategy=None), *others]

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(LAYOUTS[self.version], self.variant.rules, self.seats, self.matches)

    def __reduce__(self) -> tuple[Any, ...]:
        return SetUp, tuple(getattr(self, each.name) for each in fields(self))

    def __deepcopy__(self, _: Any) -> "SetUp":
        return self


def read_set_up(
    opponents: Any,
    seats: int | None,
    seat: int | None,
    rules: Any,
    traits: Mapping[str, Any] | None,
    matches: bool,
    observation_version: int | None,
    count: Any = 1,
) -> SetUp:
    """The arguments go through an experiment's checks. With no opponents, agents fill the table.

    Nobody knows how long an environment will be used. One with a large `count` of games is taken to
    be for training, which repays compiling users' code.
    """
    listed = list(opponents) if isinstance(opponents, list | tuple) else [opponents]
    players = [{"strategy": "random", "name": "agent"}, *([] if opponents is None else listed)]
    keys = {"rules": rules, "seats": max(len(players), MIN_SEATS) if seats is None else seats}
    experiment = read_experiment({"players": players, **keys, **vars(read_traits(traits))})
    if experiment.across or not listed:
        raise InputError("An environment takes one number of seats, and at least one opponent.")
    for warning in experiment.warnings:
        warnings.warn(warning, stacklevel=4)
    [setting] = experiment.settings
    [variant] = setting.variants
    if seat is not None:
        seat = parse.argument("seat", parse.whole, seat, 0, setting.seats - 1)
    version = choose_layout(observation_version, [variant.rules]).version
    is_large = isinstance(count, Integral) and int(count) >= _MANY_GAMES
    variant = Switch(experiment, math.inf if is_large else 0, Workers(1)).variant(variant)
    set_up = SetUp(variant, setting.seats, seat, bool(matches), version)
    refuse_unplayable(set_up.rules, set_up.players)
    return set_up
