"""Any strategy's play as the environments' observations and actions, to learn from.

An experiment's games are played a few blocks at a time, while an observer writes a row at each
choice. The outcomes are filled in once those games are over, so only one batch is ever held.
"""

import io
import math
import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from uno_sim import parse
from uno_sim.engine.batch import Batch
from uno_sim.engine.enums import NOBODY, Event
from uno_sim.engine.state import Game
from uno_sim.envs.encoding import Encoding, write_backs, write_observation
from uno_sim.envs.layouts import choose_layout
from uno_sim.envs.observations import Encoder
from uno_sim.envs.rewards import reward_tables
from uno_sim.errors import InputError
from uno_sim.experiment import seating
from uno_sim.experiment.model import COUNTS, Experiment, disqualify, specs_of
from uno_sim.files import write_large_file
from uno_sim.jit.cache import entry_point
from uno_sim.jit.intrinsics import address_of, at
from uno_sim.jit.structs import Array, Struct, allocate, flag, i16, i32, i64, point_to, pointer, u8
from uno_sim.log import warn
from uno_sim.players.api.view import View
from uno_sim.players.simulator.schedule import Games, Schedule
from uno_sim.players.simulator.simulator import Callback, Recorder
from uno_sim.results.storage.chunks import FolderStore
from uno_sim.results.storage.manifest import is_manifest, read_manifest
from uno_sim.results.storage.reload import read_to_run
from uno_sim.rules.options import Rules
from uno_sim.runner.chunking import total_games
from uno_sim.runner.options import PathLike
from uno_sim.runner.play import play_variant
from uno_sim.runner.replays.archive import Archive
from uno_sim.runner.switch import Switch
from uno_sim.workers.pool import Workers

Rows = NDArray[np.void]

_BATCH_BYTES = 16 << 20
_MOST_GROWTH = 16  # of the blocks in a batch, from one to the next
_MOST_EPISODES = 1 << 16  # in a batch, where the chosen players seldom have a choice


@parse.arguments
def iter_decisions(
    experiment: PathLike | Mapping[str, Any],
    *,
    player: str | Iterable[str] | None = None,
    observation_version: int | None = None,
    **overrides: Any,
) -> Iterator[Rows]:
    """Plays an experiment in this process, and yields its decisions in batches of whole episodes.

    Each batch is a NumPy array with a row for each decision that had more than one legal action,
    in the order of play within each game, and these fields:

        game                      its number in the experiment's results
        player, seat              who decided
        observation, action_mask  as an environment would show them
        flip                      the same, if any variant plays Flip; 0 in the others
        action                    what was chosen
        outcome                   the seat's reward at the end of the episode, a game or a match
        won, finished             whether its side won this game, and whether anybody did

    Args:
        experiment: a file, a mapping or a results folder, as for `uno_sim.run`.
        player: the name, or the names, of those whose decisions are wanted. By default, all.
        observation_version: as for the environments. One version serves all the variants.
        overrides: keys that replace the experiment's, such as `games=1000`.

    Raises:
        InputError: at once, if an argument is wrong or the version cannot express the rules.
        StrategyError: if a strategy fails.
    """
    return iter(_Export(experiment, player, observation_version, overrides))


@parse.arguments
def export_decisions(
    experiment: PathLike | Mapping[str, Any],
    out: PathLike,
    *,
    player: str | Iterable[str] | None = None,
    observation_version: int | None = None,
    overwrite: bool = False,
    **overrides: Any,
) -> Rows:
    """Writes all that `iter_decisions` yields to one `.npy` file, whole or not at all.

    It returns the file as `numpy.load(out, mmap_mode="r")` opens it, which reads only the rows that
    are used. A file that is there already is refused, unless `overwrite`. Even then only an
    unchanged export is replaced, and any other file is set aside.
    """
    path = Path(out).expanduser()
    if path.suffix.lower() != ".npy" or path.is_dir():
        raise InputError(f"out: name a file that ends in .npy, not {parse.shown(out)}.")
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists already. To replace it, pass overwrite=True.")
    export = _Export(experiment, player, observation_version, overrides)

    def write(file: BinaryIO) -> None:
        file.write(_header(export.dtype, count := 0))
        for rows in export:
            file.write(rows.view(np.uint8).data)
            count += len(rows)
        file.seek(0)
        file.write(_header(export.dtype, count))

    write_large_file(path, write)
    return np.load(path, mmap_mode="r")


def _header(dtype: np.dtype[Any], rows: int) -> bytes:
    """NumPy pads it, so that its length does not depend on the number of rows."""
    header = io.BytesIO()
    about = {"descr": np.lib.format.dtype_to_descr(dtype), "fortran_order": False, "shape": (rows,)}
    np.lib.format.write_array_header_1_0(header, about)
    return header.getvalue()


class _Export:
    """The arguments, read and checked. A loop over it plays the games."""

    def __init__(self, given: Any, player: Any, version: Any, overrides: Mapping[str, Any]) -> None:
        experiment = self._experiment = _read_experiment(given, overrides)
        if experiment.precision and overrides.keys().isdisjoint(COUNTS):
            raise InputError("precision leaves the count open. Pass games= or matches= as well.")
        self._archive = _archive_of(given, overrides)
        self._names = _read_players(experiment, player)
        variants = (each for setting in experiment.settings for each in setting.variants)
        layout = choose_layout(version, (each.rules for each in variants))
        self._encoders = {
            (place, index): Encoder(layout, each.rules, setting.seats, experiment.matches)
            for place, setting in enumerate(experiment.settings)
            for index, each in enumerate(setting.variants)
        }
        parts = {key: part for each in self._encoders.values() for key, part in each.parts.items()}
        self.dtype = np.dtype(
            [
                ("game", np.int64),
                ("outcome", np.float32),
                ("player", f"U{max(map(len, self._names))}"),
                ("action", np.int16),
                ("seat", np.int8),
                ("won", np.bool_),
                ("finished", np.bool_),
                *((key, *part) for key, part in parts.items()),
            ],
            align=True,
        )
        warn(*experiment.warnings)

    def __iter__(self) -> Iterator[Rows]:
        switch = Switch(self._experiment, total_games(self._experiment), Workers(1))
        for (setting, variant), encoder in self._encoders.items():
            yield from filter(len, self._batches(setting, variant, encoder, switch))

    def _batches(
        self, setting: int, variant: int, encoder: Encoder, switch: Switch
    ) -> Iterator[Rows]:
        """Nobody knows beforehand how long games are, so a batch that overflows is played again."""
        experiment, table = self._experiment, self._experiment.settings[setting]
        played = table.variants[variant]
        names = np.array([each.name for each in played.players])
        wanted, usual_room = np.isin(names, self._names), _BATCH_BYTES // self.dtype.itemsize
        log = _DecisionLog(encoder, self.dtype, wanted, usual_room)
        start, size = 0, 1
        end = seating.block_count(experiment, table) if wanted.any() else 0
        while start < end:
            blocks = range(start, min(start + size, end))
            log.clear()
            options: Any = {"recorder": log, "keep": ("knowledge", "shown")}
            if self._archive and (noted := self._archive.noted_blocks(setting, variant, blocks)):
                schedule, games = noted.schedule, self._archive.play(noted, **options)
                blocks = range(start, schedule.block[-1] + 1)
            else:
                schedule = seating.schedule(experiment, table, played, blocks)
                games = play_variant(experiment, switch.variant(played), schedule, **options).games
                switch.advance(len(games.winner))
            fitting = 0.8 * usual_room * len(blocks) / max(log.count, 1)
            most = min(size * _MOST_GROWTH, _MOST_EPISODES // table.seats)
            size = max(1, min(math.floor(fitting), most))
            if log.count <= log.room:
                numbers = seating.game_numbers(experiment, setting, variant, schedule, games)
                rewards = _rewards(played.rules, schedule, games)
                yield log.rows(schedule, games, numbers, rewards, names)
                start = blocks.stop
            elif len(blocks) == 1:
                log = _DecisionLog(encoder, self.dtype, wanted, log.count)


def _read_experiment(given: Any, overrides: Mapping[str, Any]) -> Experiment:
    """A folder's games were played without those who were disqualified, and are so again."""
    experiment = read_to_run(given, overrides)
    place = Path(given).expanduser() if isinstance(given, str | os.PathLike) else None
    if place and (place.is_dir() or is_manifest(place)):
        return disqualify(experiment, read_manifest(place)["disqualified"])
    return experiment


def _archive_of(given: Any, overrides: Mapping[str, Any]) -> Archive | None:
    """Where a folder has stored choices, its own games are exported, and nobody is asked again."""
    folder = Path(given).expanduser() if isinstance(given, str | os.PathLike) else None
    if not folder or not folder.is_dir() or not overrides.keys() <= set(COUNTS):
        return None
    manifest = read_manifest(folder)
    if overrides and ("matches" in overrides) != manifest["plan"]["matches"]:
        return None
    return Archive(manifest, FolderStore(folder, manifest["key"]), folder, None)


def _read_players(experiment: Experiment, given: Any) -> list[str]:
    known = list(dict.fromkeys(spec.name for spec in specs_of(*experiment.settings)))
    is_list = isinstance(given, Iterable) and not isinstance(given, str)
    names = known if given is None else list(given) if is_list else [given]
    for name in names or [None]:
        if name not in known:
            fix = parse.suggestion(name, known)
            raise InputError(f"player: nobody is called {parse.shown(name)}. {fix}")
    return names


def _rewards(rules: Rules, schedule: Schedule, games: Games) -> NDArray[np.float32]:
    """[episode, seat]"""
    last = np.searchsorted(games.episode, np.arange(len(schedule.block)), side="right") - 1
    tables = reward_tables(rules, len(games.points), schedule.matches)
    return tables.by_winner[games.episode_winner + 1] + tables.by_place[games.place.T[last]]


class _Choice(Struct):
    episode: int = i32
    number: int = i16  # of the game in its match
    action: int = u8
    seat: int = u8


class _Log(Struct):
    choices: Array[_Choice] = pointer(_Choice)
    wanted: Array[bool] = pointer(flag)  # by player
    encoding: int = i64  # an address, as are the first row's parts
    observation: int = i64
    action_mask: int = i64
    flip: int = i64
    stride: int = i64
    room: int = i64
    count: int = i64  # goes on past `room`, to say how much was needed


class _DecisionLog(Recorder):
    """Keeps the first `room` choices of the wanted players, in the order in which they are made."""

    def __init__(self, encoder: Encoder, dtype: Any, wanted: NDArray[np.bool_], room: int) -> None:
        self.room, self._wanted = room, wanted
        self._rows, self._choices = np.zeros(room, dtype), allocate(_Choice, room)
        first = {key: self._rows[key].ctypes.data for key in encoder.parts}
        encoding = address_of(encoder.encoding)
        self._log = _Log(
            self._choices, point_to(wanted), encoding, stride=dtype.itemsize, room=room, **first
        )
        super().__init__(Callback(_observer(*encoder.known.items()), self._log))

    @property
    def count(self) -> int:
        return self._log.count

    def clear(self) -> None:
        self._log.count = 0

    def rows(
        self, schedule: Schedule, games: Games, numbers: Any, rewards: Any, names: Any
    ) -> Rows:
        """A copy, episode by episode. `numbers` go by game, and `rewards` by episode and seat."""
        choices = np.frombuffer(self._choices, np.dtype(_Choice), self.count)
        order = np.argsort(choices["episode"], kind="stable")
        as_bytes = self._rows.view(np.uint8).reshape(self.room, -1)
        rows, choices = as_bytes[order].reshape(-1).view(self._rows.dtype), choices[order]
        episode, seat = choices["episode"], choices["seat"]
        game = np.searchsorted(games.episode, np.arange(len(rewards)))[episode] + choices["number"]
        rows["game"], rows["seat"], rows["action"] = numbers[game], seat, choices["action"]
        rows["player"], rows["outcome"] = (
            names[schedule.seating[episode, seat]],
            rewards[episode, seat],
        )
        rows["won"], rows["finished"] = games.won[seat, game], games.winner[game] != NOBODY
        return rows


@cache
def _observer(*known: tuple[str, int]) -> int:
    return entry_point(_write_down, "the export", dict(known))


def _write_down(batch_address: int, game_address: int) -> int:
    """The engine tells of a choice before it acts on it."""
    batch, game = at(Batch, batch_address), at(Game, game_address)
    log, event = at(_Log, batch.observer_data), batch.run.event
    if event.event == Event.CHOSE and log.wanted[game.players[game.asked]]:
        if log.count < log.room:
            encoding, offset = at(Encoding, log.encoding), log.count * log.stride
            view = View(batch.book, game)
            write_observation(encoding, view, log.observation + offset, log.action_mask + offset)
            if encoding.flips:
                write_backs(encoding, view, log.flip + offset)
            choice = log.choices[log.count]
            choice.episode, choice.number, choice.seat = game.episode, game.number, game.asked
            choice.action = encoding.action_of[game.decision][event.value]
        log.count += 1
    return 0
