"""Plays one chunk. This is all that a worker does, and it touches no results folder."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from uno_sim.errors import StrategyError, UnsupportedRules
from uno_sim.experiment import seating
from uno_sim.experiment.model import Experiment
from uno_sim.players.simulator.choosing import CHOSEN
from uno_sim.players.simulator.dispatch import runs_compiled
from uno_sim.players.simulator.recorders.choices import Choices, Following, Tape, Writing
from uno_sim.players.simulator.schedule import Games, Player, Schedule, Timings
from uno_sim.results.aggregate.sums import Chunk, ChunkResult, add_timings, sum_games
from uno_sim.runner.chunking import BLOCKS_TIMED, games_before
from uno_sim.runner.play import in_variant, play_variant, with_stand_ins

# Under `keep_games: false`, only chunks that begin among so many games keep their choices.
_GAMES_ALWAYS_NOTED = 2000


def play_chunk(
    experiment: Experiment, as_parquet: bool, chunk: Chunk, stored: Sequence[Choices | None] = ()
) -> ChunkResult:
    """Players whose choices are `stored`, by variant, follow those and are not asked."""
    _keep_freed_memory()
    setting, played = experiment.settings[chunk.setting], ChunkResult(chunk)
    notes = experiment.keep_games or games_before(experiment, chunk) < _GAMES_ALWAYS_NOTED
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
                if _is_timed(experiment, chunk):
                    players = list(map(_as_written, players))
            plain = [place for place, each in enumerate(players) if not runs_compiled(each)]
            writing = Writing(plain) if plain and notes and not given else None
            tape = Following(given) if given else writing
            games, timings = _play_variant(experiment, chunk, index, schedule, players, tape)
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


def _is_timed(experiment: Experiment, chunk: Chunk) -> bool:
    return experiment.tournament and chunk.start < BLOCKS_TIMED


def _as_written(player: Player) -> Player:
    """An entrant's timing must not depend on whether we chose to compile it."""
    return replace(player, compiled=None) if player.compiled == CHOSEN else player


@cache
def _keep_freed_memory() -> None:
    """glibc keeps twice the largest block that it has seen freed, if that was under 32 MiB.

    It would otherwise hand each chunk's arrays back, and have every page zeroed again for the next.
    """
    np.empty(31 * 2**20, np.uint8)


def _play_variant(
    experiment: Experiment,
    chunk: Chunk,
    index: int,
    schedule: Schedule,
    players: list[Player],
    tape: Tape | None,
) -> tuple[Games, Timings]:
    variant = experiment.settings[chunk.setting].variants[index]
    timed = _is_timed(experiment, chunk)
    try:
        played = play_variant(
            experiment,
            variant,
            schedule,
            players=players,
            tape=tape,
            fun_figures=experiment.fun_figures,
            timed=timed,
        )
    except StrategyError as error:
        if error.block is not None:
            place = seating.GameLocation(
                chunk.setting, index, error.block, error.rotation, error.number
            )
            error.game = seating.game_number(experiment, place)
        if isinstance(error, UnsupportedRules):
            in_variant(error, variant)
        raise
    return played.games, played.timings if timed else {}
