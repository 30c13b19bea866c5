"""Plays one variant under the watchdog. Every command that plays games comes through here."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from uno_sim.errors import UnsupportedRules
from uno_sim.experiment.model import Experiment, PlayerSpec, Variant
from uno_sim.players.api.strategy import Strategy
from uno_sim.players.simulator.schedule import Games, Player, Schedule, Timings
from uno_sim.players.simulator.simulator import Simulator
from uno_sim.runner.players import seat_players, seat_rules
from uno_sim.workers.timeouts import load_seconds, watched_finish

_DEFAULTS = Strategy()


class Played(NamedTuple):
    """The games, and the simulator that played them, for whatever else it recorded."""

    games: Games
    simulator: Any

    @property
    def timings(self) -> Timings:
        """Each player's decisions and their seconds, if the simulator was `timed`."""
        simulator = self.simulator
        spent = zip(simulator.players, simulator.decisions, simulator.seconds, strict=True)
        return {player.name: (count, seconds) for player, count, seconds in spent}


def play_variant(
    experiment: Experiment,
    variant: Variant,
    schedule: Schedule,
    *,
    players: Sequence[Player] | None = None,
    **options: Any,
) -> Played:
    """Plays a schedule under a variant's rules and the experiment's `time_limit`.

    Args:
        players: who plays in place of the variant's own players, such as a candidate in tuning.
        options: for the `Simulator`, such as `recorder`, `width` and `timed`.

    Raises:
        StrategyError: if a strategy fails, or takes longer than the limit over one decision.
        HouseRuleError: the same for a house rule.
    """
    seconds = load_seconds(experiment.time_limit)
    rules = seat_rules(variant.rules, seconds)
    if players is None:
        players = seat_players(variant.players, seconds)
    # A batch gets calls short enough for a hang to be seen in good time.
    options.setdefault("call_seconds", experiment.time_limit / 4)
    made = Simulator(rules, players, schedule, **options)
    return Played(watched_finish(made, experiment.time_limit), made)


def with_stand_ins(
    experiment: Experiment, variant: Variant, places: Collection[int]
) -> list[Player]:
    """The variant's players, with stand-ins at these places in its list."""
    seconds = load_seconds(experiment.time_limit)
    return [
        stand_in(spec) if place in places else seat_players([spec], seconds)[0]
        for place, spec in enumerate(variant.players)
    ]


def stand_in(spec: PlayerSpec) -> Player:
    """Has the player's name and traits, and leaves every decision to the default."""
    return Player(spec.name, _DEFAULTS, spec.traits, compiled=True)


def in_variant(error: UnsupportedRules, variant: Variant) -> UnsupportedRules:
    """The error, which now also says which variant it is about."""
    if named := ", ".join(f"{name}: {label}" for name, label in variant.labels.items()):
        error.args = (f"{error}\nThis is in the variant with {named}.",)
    return error
