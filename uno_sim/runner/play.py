"""Plays one variant under the watchdog, or one chunk under each of its setting's variants.

Every command that plays games comes through here. It touches no results folder.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from uno_sim.errors import StrategyError, UnsupportedRules
from uno_sim.experiment import seating
from uno_sim.experiment.model import Experiment, PlayerSpec, Variant
from uno_sim.players.api.strategy import Strategy
from uno_sim.players.simulator.choosing import CHOSEN
from uno_sim.players.simulator.dispatch import runs_compiled
from uno_sim.players.simulator.recorders.choices import Choices, Following, Writing
from uno_sim.players.simulator.schedule import Games, Player, Schedule
from uno_sim.players.simulator.simulator import Simulator
from uno_sim.results.aggregate.sums import Chunk, ChunkResult, add_timings, sum_games
from uno_sim.runner.chunking import BLOCKS_TIMED, games_before
from uno_sim.runner.players import seat_players, seat_rules
from uno_sim.workers.timeouts import load_seconds, watched_finish

_DEFAULTS = Strategy()
# Under `keep_games: false`, only chunks that begin among so many games keep their choices.
_GAMES_ALWAYS_NOTED = 2000


class Played(NamedTuple):
    """The games, and the simulator that played them, for whatever else it recorded."""

    games: Games
    simulator: Any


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


def play_chunk(
    experiment: Experiment, as_parquet: bool, chunk: Chunk, stored: Sequence[Choices | None] = ()
) -> ChunkResult:
    """Players whose choices are `stored`, by variant, follow those and are not asked."""
    _keep_freed_memory()
    setting, played = experiment.settings[chunk.setting], ChunkResult(chunk)
    notes = experiment.keep_games or games_before(experiment, chunk) < _GAMES_ALWAYS_NOTED
    timed = experiment.tournament and chunk.start < BLOCKS_TIMED
    options: dict[str, Any] = {"fun_figures": experiment.fun_figures, "timed": timed}
    kept: list[tuple[Schedule, Games]] = []
    choices = list(stored) or [None] * len(setting.variants)

    def each_variant() -> Iterator[tuple[Schedule, Games]]:
        before = None
        for index, variant in enumerate(setting.variants):
            given = choices[index]
            followed = given.players if given else ()
            # Most variants have the same seating and players as the one before.
            if before != (variant.players, variant.rules.partners, followed):
                before = variant.players, variant.rules.partners, followed
                schedule = seating.schedule(experiment, setting, variant, chunk.blocks)
                players = with_stand_ins(experiment, variant, followed)
                if timed:
                    players = list(map(_as_written, players))
            plain = [place for place, each in enumerate(players) if not runs_compiled(each)]
            writing = Writing(plain) if plain and notes and not given else None
            tape = Following(given) if given else writing
            with _located(experiment, chunk.setting, index):
                games, simulator = play_variant(
                    experiment, variant, schedule, players=players, tape=tape, **options
                )
            if timed:
                spent = zip(players, simulator.decisions, simulator.seconds, strict=True)
                timings = {player.name: (count, seconds) for player, count, seconds in spent}
                played.timings = add_timings(played.timings, timings)
            if writing:
                choices[index] = writing.choices()
            if experiment.keep_games:
                kept.append((schedule, games))
            yield schedule, games

    try:
        played.sums = sum_games(experiment, setting, each_variant())
    except StrategyError as error:
        return ChunkResult(chunk, failure=error)
    played.choices = choices if any(choices) else []
    if kept and as_parquet:
        from uno_sim.results.storage.game_rows import encode

        return replace(played, parquet=encode(experiment, chunk.setting, kept))
    return replace(played, games=[games for _, games in kept])


@contextmanager
def _located(experiment: Experiment, setting: int, variant: int) -> Iterator[None]:
    """Gives a failure the number of its game."""
    try:
        yield
    except StrategyError as error:
        if error.block is not None:
            place = setting, variant, error.block, error.rotation, error.number
            error.game = seating.game_number(experiment, seating.GameLocation(*place))
        if isinstance(error, UnsupportedRules):
            in_variant(error, experiment.settings[setting].variants[variant])
        raise


def _as_written(player: Player) -> Player:
    """An entrant's timing must not depend on whether we chose to compile it."""
    return replace(player, compiled=None) if player.compiled == CHOSEN else player


@cache
def _keep_freed_memory() -> None:
    """glibc keeps twice the largest block that it has seen freed, if that was under 32 MiB.

    It would otherwise hand each chunk's arrays back, and have every page zeroed again for the next.
    """
    np.empty(31 * 2**20, np.uint8)
