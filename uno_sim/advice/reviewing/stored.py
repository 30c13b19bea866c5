"""A run's games, played again from what it stored, with a copy of each at every decision."""

import zlib
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from uno_sim.engine.batch import Batch
from uno_sim.engine.enums import DECLINE, Decision, Event
from uno_sim.engine.state import Game
from uno_sim.experiment import seating
from uno_sim.jit.cache import PythonEntry
from uno_sim.jit.intrinsics import at, lowest_bit
from uno_sim.players.simulator.simulator import Callback, Recorder
from uno_sim.position.raw import read_as
from uno_sim.runner.chunking import missing_chunks
from uno_sim.runner.replays.archive import Archive

_BLOCKS_AT_ONCE = 16


class Asked(NamedTuple):
    packed: bytes  # a game is mostly zeros
    seat: int
    is_forced: bool
    code: int

    @property
    def game(self) -> Game:
        return read_as(Game, zlib.decompress(self.packed))


class StoredGame(NamedTuple):
    number: int
    block: int
    players: list[int]  # by seat
    won: list[bool]  # by seat
    decisions: list[Asked]


def games_of(
    archive: Archive, setting: int, index: int, player: int, most: int
) -> Iterator[StoredGame]:
    """Those that the player sat in, by whole blocks from the first, until there are `most`."""
    experiment, count, last_block = archive.experiment, 0, -1
    own = experiment.settings[setting]
    for blocks in _stored_blocks(archive, setting, index):
        schedule = seating.schedule(experiment, own, own.variants[index], blocks)
        sat = (schedule.seating == player).any(axis=1)
        firsts = [
            seating.game_number(experiment, seating.GameLocation(setting, index, *place, 0))
            for place in zip(schedule.block[sat], schedule.rotation[sat], strict=True)
        ]
        for selection in archive.selections(firsts):
            copier, plan = _Copier(), selection.schedule
            try:
                games = archive.play(selection, recorder=copier, keep=_RECORDS)
            finally:
                if copier.raised:
                    raise copier.raised
            numbers = seating.game_numbers(experiment, setting, index, plan, games).tolist()
            for row, episode in enumerate(games.episode.tolist()):
                block, players = int(plan.block[episode]), plan.seating[episode].tolist()
                if count >= most and block != last_block:
                    return
                decisions = copier.decisions[episode, int(games.number[row])]
                yield StoredGame(
                    numbers[row], block, players, games.won[:, row].tolist(), decisions
                )
                count, last_block = count + 1, block


def _stored_blocks(archive: Archive, setting: int, index: int) -> Iterator[range]:
    """A run that kept no games stored only its first choices, and an agent is never asked again."""
    has_choices = False
    for chunk in sorted(archive._chunks or missing_chunks(archive.experiment)):
        if chunk.setting == setting:
            if archive.noted_blocks(setting, index, chunk.blocks):
                has_choices = True
            elif has_choices:
                return
            for first in chunk.blocks[::_BLOCKS_AT_ONCE]:
                yield range(first, min(first + _BLOCKS_AT_ONCE, chunk.stop))


_RECORDS = ("knowledge", "shown", "history")  # all that a seat could remember


class _Copier(Recorder):
    """`decisions` are by episode and the game's number in it."""

    def __init__(self) -> None:
        self.decisions: dict[tuple[int, int], list[Asked]] = defaultdict(list)
        self.raised: BaseException | None = None  # such as Ctrl-C, which then stops the engine
        self._entry = PythonEntry(self._watch)
        super().__init__(Callback(self._entry.address, Game()))

    def _watch(self, batch_address: int, game_address: int) -> int:
        run = at(Batch, batch_address).run
        try:
            event, game = run.event, at(Game, game_address)
            if event.event == Event.CHOSE:
                own = self.decisions[game.episode, game.number]
                own[-1] = own[-1]._replace(code=event.value)
            elif event.event == Event.ASKED:
                legal = game.legal
                if (game.decision, legal) != (Decision.LAY_DRAWN, DECLINE):
                    packed = zlib.compress(bytes(game), 1)
                    asked = Asked(packed, game.asked, legal.bit_count() == 1, lowest_bit(legal))
                    self.decisions[game.episode, game.number].append(asked)
        except BaseException as error:  # nothing may unwind through machine code
            self.raised, run.failed_game = error, game_address
        return 0
