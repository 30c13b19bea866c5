"""Tables at which the engine plays on from a position, in place of a deal."""

import ctypes
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np

from uno_sim.deck import CODES
from uno_sim.editions import MAX_CARDS
from uno_sim.engine.batch import Batch
from uno_sim.engine.decisions import ask
from uno_sim.engine.enums import DECLINE, NO_DECISION, Decision, Event, Step
from uno_sim.engine.rng import Stream, derive
from uno_sim.engine.state import Game
from uno_sim.engine.steps.deal import take_seats
from uno_sim.jit.cache import entry_point
from uno_sim.jit.intrinsics import address_of, at, call, copy_bytes, size_of
from uno_sim.jit.structs import Array, Struct, array, flag, i64, inline, point_to, pointer, u8
from uno_sim.position.determinise import Hidden, deal_out, forget_arrangement, shuffle, write_cards
from uno_sim.position.raw import read_as
from uno_sim.rules import Rules
from uno_sim.simulator.play import finish
from uno_sim.simulator.schedule import Games, Player, Schedule
from uno_sim.simulator.simulator import Callback, Recorder, Simulator

EPISODES = 8192  # in one run
_TABLES_KEPT = 16
_ALL_RECORDS = ("knowledge", "shown", "history")


class Script(Struct):
    """Each deal is played once for each opening, on the same luck."""

    game: Game = inline(Game)
    redeals: bool = flag  # whether the game is wiped, and takes its hidden cards from `deals`
    hidden: Hidden = inline(Hidden)
    rng: Stream = inline(Stream)
    deals: Array[int] = pointer(u8)  # [deal][place]
    opening_count: int = i64
    openings: Array[int] = array(i64, CODES)  # each a set of the choices that the seat is left with


def _write_deals(script_address: int, deals: int) -> int:
    script = at(Script, script_address)
    forget_arrangement(script.hidden, script.rng)
    for deal in range(deals):
        shuffle(script.hidden, script.rng)
        write_cards(script.hidden, script.deals, deal * script.hidden.places)
    return 0


def _open(batch_address: int, game_address: int) -> int:
    batch, game = at(Batch, batch_address), at(Game, game_address)
    if game.number:
        return Step.START_EPISODE  # a match would go on, but only the position's own game is played
    script, episode = at(Script, batch.opener_data), game.episode
    copy_bytes(game, script.game, size_of(game))
    game.episode = episode
    take_seats(batch, game)
    deal = batch.block[episode]
    if script.redeals:
        deal_out(batch, game, script.hidden, script.deals, deal * script.hidden.places)
    opening = script.openings[episode - deal * script.opening_count]
    return ask(batch, game, game.decision, game.asked, opening | game.legal & 0)


@cache
def _entry(function: Callable[[int, int], int]) -> int:
    return entry_point(function, "the roll-outs")


def dealt(batch: Batch, wiped: Game, hidden: Hidden, seed: int) -> Game:
    """A copy of the game with its hidden cards dealt."""
    game, cards = read_as(Game, wiped), (ctypes.c_uint8 * MAX_CARDS)()
    _deal(Script(deals=cards), hidden, 1, seed)
    deal_out(batch, game, hidden, cards, 0)
    return game


def _deal(script: Script, hidden: Hidden, deals: int, seed: int) -> None:
    script.hidden, script.rng.state = hidden, derive(seed, 1)
    call(_entry(_write_deals), address_of(script), deals)


class RolloutSimulator(Simulator):
    """A table that is used again and again, as setting one up takes longer than many games."""

    def __init__(
        self,
        rules: Rules,
        players: Sequence[Player],
        matches: bool,
        observer: Callback | None = None,
    ) -> None:
        episodes = 1 if observer else EPISODES
        self._deals = np.empty(episodes * MAX_CARDS, np.uint8)
        self._script = Script(deals=point_to(self._deals))
        seating = np.tile(np.arange(len(players), dtype=np.int16), (episodes, 1))
        blocks, rotations = np.zeros((2, episodes), np.int64)
        schedule = Schedule(0, blocks, rotations, seating, matches)
        opener = Callback(_entry(_open), self._script)
        super().__init__(
            rules,
            players,
            schedule,
            opener=opener,
            recorder=observer and Recorder(observer),
            keep=_ALL_RECORDS * bool(observer),
        )

    def play(
        self, game: Game, hidden: Hidden | None, openings: Sequence[int], deals: int, seed: int
    ) -> Games:
        """The results are in the table's own memory, and last until it plays again."""
        script, episodes = self._script, deals * len(openings)
        script.game, script.redeals, script.opening_count = game, bool(hidden), len(openings)
        for place, opening in enumerate(openings):
            script.openings[place] = opening
        if hidden:
            _deal(script, hidden, deals, seed)
        self.schedule.block[:episodes] = np.arange(deals).repeat(len(openings))
        self.restart(episodes, seed)
        return finish(self)


class Stepper(RolloutSimulator):
    """Watches the engine go from one decision to the next, be it one with a single choice."""

    def __init__(self, rules: Rules, players: Sequence[Player], matches: bool) -> None:
        self._stops: list[Game] = []
        self._callback = ctypes.CFUNCTYPE(i64, i64, i64)(self._watch)
        entry = ctypes.cast(self._callback, ctypes.c_void_p).value or 0
        super().__init__(rules, players, matches, Callback(entry, Stream()))

    def step(self, game: Game, choice: int, seed: int) -> Game:
        self._stops = []
        self.play(game, None, [1 << choice], 1, seed)
        return self._stops[1]  # the first is the decision that was made

    def _watch(self, _: int, game_address: int) -> int:
        event, game = self.batch.run.event.event, at(Game, game_address)
        if event not in (Event.ASKED, Event.ENDED) or len(self._stops) == 2:
            return 0
        nothing_to_lay = (game.decision, game.legal) == (Decision.LAY_DRAWN, DECLINE)
        if event == Event.ASKED and nothing_to_lay and self._stops:
            return 0
        self._stops.append(read_as(Game, game))
        if event == Event.ENDED:
            self._stops[-1].decision, self._stops[-1].legal = NO_DECISION, 0
        if len(self._stops) == 2:
            game.counters.turns = self.rules.max_turns  # the rest of the game is of no interest
        return 0


_idle: dict[Any, Any] = {}


@contextmanager
def borrowed(kind: Any, rules: Rules, players: Sequence[Player], matches: bool) -> Iterator[Any]:
    """A stage that nobody else is using. One that fails is not kept."""
    key = kind, repr(rules), matches, *((each.strategy, repr(each.traits)) for each in players)
    stage = _idle.pop(key, None) or kind(rules, players, matches)
    yield stage
    _idle[key] = stage
    for old in list(_idle)[:-_TABLES_KEPT]:
        _idle.pop(old, None)
