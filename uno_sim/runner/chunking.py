"""Cuts an experiment into chunks, each of which is one worker's task and one stored file.

Chunks start small, so that a short run is shared out too, and grow to a size that bounds both the
memory of a worker and the number of files. They grow faster for machine code than for plain Python.
Where there are many variants they start larger, since setting up each variant's table again would
take longer than its few games. With `precision`, a chunk also ends wherever the run may stop.

Sums are exact, so the boundaries change no table, with two exceptions. A comparison looks at its
verdict after each chunk, and a tournament times its first chunks. There, they must not depend on
whether users' code was compiled by our choice.
"""

import itertools
import math
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from uno_sim.experiment.model import Experiment, Setting, code_of
from uno_sim.experiment.seating import GAMES_PER_MATCH, block_count, block_size
from uno_sim.players.simulator.choosing import CHOSEN
from uno_sim.results.aggregate.precision import looks
from uno_sim.results.aggregate.sums import Chunk, episodes_in
from uno_sim.runner.players import is_quick

BLOCKS_TIMED = 1024  # in a tournament. Timing slows play, and these are plenty
_MOST_GAMES = 2**18  # in a chunk, over all its variants
_FEWEST_AT_FULL_SIZE = 1024  # for each variant, however many there are
_MANY_VARIANTS = 32
_WORTH_SETTING_UP = 2560  # games of each of many variants, in the first chunk
_FEW_QUICK, _FEW_SLOW = 500_000, 5_000  # games that may be over in about a second
_POINTS_A_GAME = 40  # roughly: it only guesses how many games a match takes


class _Growth(NamedTuple):
    first: int  # games a variant in the first chunk
    pace: int  # chunks double until they hold this many times the root of the games before them


_QUICK, _SLOW = _Growth(512, 128), _Growth(32, 16)


def missing_chunks(
    experiment: Experiment, stored: Collection[Chunk] = (), *, steady: bool = False
) -> Iterator[Chunk]:
    """What is left to play. The settings take turns, so an unfinished run has some of each.

    With `steady`, users' code gets the same chunks however it runs.
    """
    settings = [
        _gaps(index, _boundaries(experiment, setting, steady), stored)
        for index, setting in enumerate(experiment.settings)
    ]
    for turn in itertools.zip_longest(*settings, fillvalue=()):
        yield from itertools.chain.from_iterable(turn)


def may_be_brief(experiment: Experiment, episodes_done: int = 0) -> bool:
    """Whether the rest may be over before workers have started."""
    if experiment.precision:
        return True
    few = _FEW_QUICK if all(map(is_quick, experiment.settings)) else _FEW_SLOW
    return total_episodes(experiment) - episodes_done < (few // 10 if experiment.matches else few)


def total_episodes(experiment: Experiment) -> int:
    return sum(episodes_in(experiment, whole) for whole in whole_settings(experiment))


def total_games(experiment: Experiment, chunks: Iterable[Chunk] | None = None) -> int:
    """In these chunks, or else in the whole run. For matches it is a guess."""
    return sum(
        episodes_in(experiment, each)
        * games_per_episode(experiment, experiment.settings[each.setting])
        for each in (whole_settings(experiment) if chunks is None else chunks)
    )


def whole_settings(experiment: Experiment) -> list[Chunk]:
    return [Chunk(i, 0, block_count(experiment, s)) for i, s in enumerate(experiment.settings)]


def games_per_episode(experiment: Experiment, setting: Setting) -> int:
    if not experiment.matches:
        return 1
    target = max(variant.rules.target for variant in setting.variants)
    return min(1 + target // _POINTS_A_GAME, GAMES_PER_MATCH)


def games_before(experiment: Experiment, chunk: Chunk) -> int:
    """In one variant of its setting. For matches it is a guess."""
    setting = experiment.settings[chunk.setting]
    return chunk.start * block_size(experiment, setting) * games_per_episode(experiment, setting)


def _boundaries(experiment: Experiment, setting: Setting, steady: bool) -> Iterator[range]:
    games_a_block = block_size(experiment, setting) * games_per_episode(experiment, setting)
    variants, quick_from = len(setting.variants), _quick_from(experiment, setting, steady)
    quick = _QUICK
    if variants >= _MANY_VARIANTS:
        quick = quick._replace(
            first=max(quick.first, min(_WORTH_SETTING_UP, 2 * _MOST_GAMES // variants))
        )
    ends = (
        looks(experiment, setting) if experiment.precision else [block_count(experiment, setting)]
    )
    start = 0
    for end in ends:
        while start < end:
            first, pace = quick if start >= quick_from else _SLOW
            most = max(_MOST_GAMES // variants, _FEWEST_AT_FULL_SIZE, first)
            before = start * games_a_block
            games = min(max(first, min(before, pace * math.isqrt(before))), most)
            stop = min(start + max(1, games // games_a_block), end)
            yield range(start, stop)
            start = stop


def _quick_from(experiment: Experiment, setting: Setting, steady: bool) -> float:
    """The first block of the chunks that are sized for machine code."""
    specs = code_of(setting)
    is_users = (not s.source.installed and not s.source.summary.in_batches for s in specs)
    if not is_quick(setting) or (steady and any(is_users)):
        return math.inf
    is_chosen = any(spec.compiled == CHOSEN for spec in specs)
    return BLOCKS_TIMED if experiment.tournament and is_chosen else 0


def _gaps(
    setting: int, planned: Iterator[range], stored: Collection[Chunk]
) -> Iterator[list[Chunk]]:
    """The parts of each planned chunk not stored: a smaller count may have played some of it."""
    ahead = sorted((chunk for chunk in stored if chunk.setting == setting), reverse=True)
    reached = 0
    for blocks in planned:
        gaps = []
        while ahead and ahead[-1].start < blocks.stop:
            done = ahead.pop()
            gaps.append(Chunk(setting, reached, done.start))
            reached = done.stop
        gaps.append(Chunk(setting, reached, blocks.stop))
        reached = max(reached, blocks.stop)
        yield [gap for gap in gaps if gap.blocks]
