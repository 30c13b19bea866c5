"""A run's games, played again from what it stored, with a copy of each at every decision."""

import zlib
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from uno_sim.advice.listening import KNOWLEDGE, Listener, is_a_decision
from uno_sim.engine.batch import Batch
from uno_sim.engine.enums import Event
from uno_sim.engine.state import Game
from uno_sim.experiment import seating
from uno_sim.jit.intrinsics import lowest_bit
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
                games = archive.play(selection, recorder=copier, keep=KNOWLEDGE)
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


class _Copier(Listener):
    """`decisions` are by episode and the game's number in it."""

    def __init__(self) -> None:
        super().__init__()
        self.decisions: dict[tuple[int, int], list[Asked]] = defaultdict(list)

    def hear(self, batch: Batch, game: Game) -> None:
        told, own = batch.run.event, self.decisions[game.episode, game.number]
        if told.event == Event.CHOSE:
            own[-1] = own[-1]._replace(code=told.value)
        elif told.event == Event.ASKED and is_a_decision(game):
            packed, legal = zlib.compress(bytes(game), 1), game.legal
            own.append(Asked(packed, game.asked, legal.bit_count() == 1, lowest_bit(legal)))
