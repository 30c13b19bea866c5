"""Holds a folder's stored games against today's code, before they are added to or printed again.

The hashes cover a strategy's source and the data that it declares. This catches the rest: a file
that it reads unannounced, a library that has changed, or a fault of ours. It takes two steps.

1. A chunk is played from its stored choices, which asks those players nothing. Its sums must be the
   same. That checks the engine, the house rules and the players whose choices are not stored.
2. The players are then asked in their stored games, and a game is given up at the first choice that
   departs from the stored one.

Code that plays otherwise now has either changed or is random. To tell which, the same games are
played twice. Code that differs from itself is random, and is never asked again. The second step
begins with a single game, so finding that out usually costs a paid agent a handful of calls.
"""

import math
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from uno_sim.errors import InputError, StrategyError
from uno_sim.experiment import seating
from uno_sim.experiment.model import Experiment, disqualify, house_rules_of
from uno_sim.players.simulator.recorders.choices import Departure, Following
from uno_sim.results.aggregate.sums import Chunk, ChunkResult
from uno_sim.results.storage.chunks import FolderStore, has_only_built_ins
from uno_sim.results.storage.manifest import Manifest, as_json, versions
from uno_sim.runner.chunking import games_before, total_games
from uno_sim.runner.corrections import corrected, correction_to
from uno_sim.runner.play import play_chunk, play_variant, with_stand_ins
from uno_sim.runner.switch import Switch
from uno_sim.workers.loading.house_rules import hash_key
from uno_sim.workers.pool import Workers

# How long to go on comparing: after hashes that agree, without, and to explain a departure.
_BRIEF_SECONDS, _THOROUGH_SECONDS, _EXPLAINING_SECONDS = 2.0, 30.0, 300.0
_GAMES_CHECKED = 500  # of each variant, after hashes that agree
# Random code repeats a departure at most half the time, so it cannot well repeat this many.
_REPEATS_OF_A_CHANGE = 20
_MOST_AT_ONCE = 256  # episodes


class _Finding(NamedTuple):
    """What playing a chunk again has shown."""

    chunk: Chunk
    changed: bool = False
    random: tuple[str, ...] = ()  # players and house rules, as the manifest's hashes name them


def may_play_differently(manifest: Manifest, experiment: Experiment) -> bool:
    """False if the run had only built-ins, and this very version of uno-sim played it."""
    return manifest["versions"] != versions() or not has_only_built_ins(experiment)


def same_games(stored: ChunkResult, again: ChunkResult) -> bool:
    """By their exact sums, which every folder has, with or without rows."""
    return _agree(as_json(stored.sums), as_json(again.sums))


def check_stored_games(
    earlier: Manifest,
    experiment: Experiment,
    store: FolderStore,
    chunks: Collection[Chunk],
    workers: Workers,
    folder: Path,
) -> list[str]:
    """Checks each setting's first games, and all that a correction could have touched.

    It returns who has turned out to be random, apart from those that `earlier` lists.

    Raises:
        InputError: if a game has changed.
    """
    corrections = [
        max(correction_to(earlier, each, setting.seats) for each in setting.variants)
        for setting in experiment.settings
    ]
    first = [each for each in chunks if games_before(experiment, each) < _GAMES_CHECKED]
    doubtful = [each for each in chunks if corrections[each.setting]]
    guard = _Guard(experiment, store, workers, earlier.get("random", ()))
    try:
        changed = guard.first_changed(first or [min(chunks)], _BRIEF_SECONDS)
        if doubtful and not changed:
            changed = guard.first_changed(doubtful, math.inf)
    except StrategyError as error:
        if experiment.on_error != "disqualify":
            raise
        # Disqualifying it now would throw away the games that it has played.
        raise InputError(f"The games stored in {folder} cannot be played again: {error}") from error
    if not changed:
        return guard.found
    if correction := corrections[changed.setting]:
        consequence = "So this run cannot go on from them."
        raise corrected(f"Games stored in {folder}", correction, consequence)
    labels = experiment.settings[changed.setting].labels
    where = "".join(f" with {name} = {label}" for name, label in labels.items())
    raise InputError(
        f"The games stored in {folder}{where} come out differently when they are played again, so"
        " they are not today's results. A strategy or a house rule may read a file that is not in"
        " its `data_files`, or a library or uno-sim may have changed. Undo the change, choose"
        " another --out, or add --overwrite to start afresh."
    )


def repeats(
    entered: Experiment, workers: Workers, store: FolderStore, disqualified: Mapping[str, str]
) -> bool:
    """Whether the stored games are the same again: all of them, or as many as time allows."""
    chunks = [chunk for chunk in store.chunks() if chunk.setting < len(entered.settings)]
    guard = _Guard(disqualify(entered, disqualified), store, workers)
    try:
        return not guard.first_changed(chunks, _THOROUGH_SECONDS) and not guard.found
    except StrategyError:
        return False


@dataclass
class _Guard:
    experiment: Experiment
    store: FolderStore
    workers: Workers
    known: Collection[str] = ()  # to be random
    found: list[str] = field(default_factory=list)  # to be so too

    def first_changed(self, chunks: Collection[Chunk], seconds: float) -> Chunk | None:
        """The settings take turns. The time counts from when the first chunk is back."""
        games = total_games(self.experiment, chunks)
        playing = Switch(self.experiment, games, self.workers, True).applied_to(self.experiment)
        read = filter(None, (self.store.read(each, check_rows=False) for each in _in_turn(chunks)))
        workers = self.workers.for_little_work() if seconds <= _BRIEF_SECONDS else self.workers
        end = None
        # The first goes alone, so that only one worker asks an agent that is random.
        for some in (islice(read, 1), read):
            job = partial(_examine, playing, {*self.known, *self.found}, seconds)
            with closing(workers.map(job, some)) as findings:
                for finding in findings:
                    self.found += [name for name in finding.random if name not in self.found]
                    if finding.changed:
                        return finding.chunk
                    end = end or time.monotonic() + seconds
                    if time.monotonic() > end:
                        return None
        return None


def _in_turn(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    by_setting = defaultdict(list)
    for chunk in sorted(chunks):
        by_setting[chunk.setting].append(chunk)
    return filter(None, chain.from_iterable(zip_longest(*by_setting.values())))


def _examine(
    experiment: Experiment, random: Collection[str], seconds: float, stored: ChunkResult
) -> _Finding:
    """Both steps for one chunk, in one process, so that the same instances play twice."""
    if not _not_stored(experiment, stored).isdisjoint(random):
        return _Finding(stored.chunk)
    again = _follow(experiment, stored)
    if same_games(stored, again):
        return _ask(experiment, random, seconds, stored)
    setting = experiment.settings[stored.chunk.setting]
    rules = dict.fromkeys(hash_key(rule.name) for rule in house_rules_of(setting))
    if rules and not _repeats_itself(experiment, again):
        return _Finding(stored.chunk, random=tuple(rules))
    # Where no choices were stored, as by an earlier release, today's are compared with each other.
    found = () if stored.choices else _ask(experiment, random, seconds, again).random
    return _Finding(stored.chunk, changed=not found, random=found)


def _not_stored(experiment: Experiment, stored: ChunkResult) -> set[str]:
    """Whose code must run for the chunk to be played again."""
    setting = experiment.settings[stored.chunk.setting]
    names = {hash_key(rule.name) for rule in house_rules_of(setting)}
    for variant, choices in zip_longest(setting.variants, stored.choices):
        places = set(range(len(variant.players))) - set(choices.players if choices else ())
        names |= {variant.players[place].name for place in places}
    return names


def _follow(experiment: Experiment, stored: ChunkResult) -> ChunkResult:
    again = play_chunk(experiment, False, stored.chunk, stored.choices)
    if again.failure:
        raise again.failure
    return again


def _repeats_itself(experiment: Experiment, played: ChunkResult) -> bool:
    """A house rule may be random only now and then, so it is given several chances."""
    end = time.monotonic() + _BRIEF_SECONDS
    for _ in range(_REPEATS_OF_A_CHANGE):
        if _follow(experiment, played).sums != played.sums:
            return False
        if time.monotonic() > end:
            break
    return True


def _ask(
    experiment: Experiment, known: Collection[str], seconds: float, stored: ChunkResult
) -> _Finding:
    """The second step. After a departure it goes through the games until the cause is clear."""
    random: list[str] = []
    repeated: dict[str, int] = defaultdict(int)  # departures that were the same twice, by player
    start = time.monotonic()
    while True:
        for index, episodes in _growing_parts(experiment, stored):
            play = partial(_departures, experiment, stored, index, episodes, {*known, *random})
            first = play()
            second = play() if first or repeated else {}
            players = experiment.settings[stored.chunk.setting].variants[index].players
            for episode in sorted(first.keys() | second.keys()):
                both = first.get(episode), second.get(episode)
                name = players[min(filter(None, both)).player].name
                if both[0] == both[1]:
                    repeated[name] += 1
                elif name not in random:
                    random.append(name)
            repeated = defaultdict(int, {k: v for k, v in repeated.items() if k not in random})
            is_late = time.monotonic() - start > (_EXPLAINING_SECONDS if repeated else seconds)
            if is_late or max(repeated.values(), default=0) >= _REPEATS_OF_A_CHANGE:
                return _Finding(stored.chunk, bool(repeated), tuple(random))
        if not repeated:
            return _Finding(stored.chunk, random=tuple(random))


def _growing_parts(experiment: Experiment, stored: ChunkResult) -> Iterator[tuple[int, range]]:
    """Ever more of the chunk's episodes, each time for every variant that has choices."""
    setting = experiment.settings[stored.chunk.setting]
    start, count = 0, len(stored.chunk.blocks) * seating.block_size(experiment, setting)
    while start < count:
        episodes = range(start, min(start + max(1, min(start, _MOST_AT_ONCE)), count))
        yield from ((index, episodes) for index, each in enumerate(stored.choices) if each)
        start = episodes.stop


def _departures(
    experiment: Experiment, stored: ChunkResult, index: int, episodes: range, random: set[str]
) -> dict[int, Departure]:
    setting, choices = experiment.settings[stored.chunk.setting], stored.choices[index]
    assert choices
    variant = setting.variants[index]
    asked = [place for place in choices.players if variant.players[place].name not in random]
    if not asked:
        return {}
    schedule = seating.schedule(experiment, setting, variant, stored.chunk.blocks)
    players = with_stand_ins(experiment, variant, {*choices.players} - {*asked})
    tape = Following(choices.of_episodes(np.array(episodes)), asked=asked, stops=True)
    some = schedule.of_episodes(episodes)
    play_variant(experiment, variant, some, players=players, tape=tape, width=len(episodes))
    return tape.departures()


def _agree(stored: Any, again: Any) -> bool:
    """Sums that only one of them has are of figures that came with a later version."""
    if isinstance(stored, dict) and isinstance(again, dict):
        return all(_agree(stored[key], again[key]) for key in stored.keys() & again.keys())
    if isinstance(stored, list) and isinstance(again, list):
        return len(stored) == len(again) and all(map(_agree, stored, again))
    return bool(stored == again)
