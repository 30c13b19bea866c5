"""Writes down what some players choose, and has later games follow that without asking them.

A seat's random stream is its own, so a game is settled by its seed and by what each seat chose. A
choice is noted as its place among the legal ones. An episode's choices are the digits of a few
31-bit words, each digit to the base of how many choices were legal. That comes to about 2 bytes
for a seat in a game.

The engine knows nothing of this. A `Tape` takes over the queues that answer for its players inside
the engine, such as the default decisions, and accepts Python's answers itself. Either way it sees
each game just after the choice, when it can still note it or put another in its place. For a player
that is not to be asked, it answers before the queue does.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from uno_sim.engine.batch import LANES, Batch, DecisionQueue, game_in
from uno_sim.engine.decisions import accept, accept_answer
from uno_sim.engine.enums import STEPS, Decision, Step
from uno_sim.engine.state import Game
from uno_sim.jit.cache import Entry, entry_point
from uno_sim.jit.intrinsics import (
    address_of,
    at,
    call,
    count_bits,
    lanes_equal,
    lowest_bit,
    nth_of,
    wrap,
)
from uno_sim.jit.structs import Array, Struct, allocate, column, flag, i64, point_to, pointer

_LAST = 1 << 31  # marks an episode's last word, and is more than any word's digits come to
# More words than one call of the engine can fill: it makes under 2**17 decisions, and a word holds
# at least four.
_WORDS_A_CALL = 2**15


@dataclass(frozen=True)
class Choices:
    """What these players chose in some episodes of one variant."""

    players: tuple[int, ...]
    words: NDArray[np.uint32]

    def of_episodes(self, episodes: NDArray[np.int64]) -> "Choices":
        """Those of only these episodes, which are counted from 0 and in rising order."""
        is_last = self.words >= _LAST
        return Choices(self.players, self.words[np.isin(is_last.cumsum() - is_last, episodes)])


class Departure(NamedTuple):
    """Where a player first chose otherwise in an episode."""

    number: int  # of the choice, among those that the tape has for the episode
    player: int
    choice: int


class _Place(Struct):
    """How far one episode has come."""

    word: int = i64
    span: int = i64  # the product of the bases of the word's digits so far
    # The rest is for following.
    next_word: int = i64
    choices: int = i64
    departed: int = i64  # the player that did, from 1
    instead: int = i64


class _Tape(Struct):
    covers: Array[bool] = pointer(flag)  # by player
    answers_for: Array[bool] = pointer(flag)  # the same, for those that are not asked
    places: Array[_Place] = pointer(_Place)  # by episode
    words: Array[int] = pointer(i64)  # while writing, each has its episode in the upper half
    count: int = i64
    follows: bool = flag
    stops: bool = flag


def _accept_answers(batch_address: int, tape_address: int) -> int:
    batch, tape = at(Batch, batch_address), at(_Tape, tape_address)
    for group in range(batch.group_count):
        lanes = lanes_equal(batch.groups[group].waiting_for, Step.ACCEPT_ANSWER)
        _go_over(batch, tape, group, lanes)
    return 0


def _answer_in_engine(batch_address: int, queue_address: int) -> int:
    """This queue's `params` is the queue that it stands in for, and its `memories` the tape."""
    batch, queue = at(Batch, batch_address), at(DecisionQueue, queue_address)
    tape = at(_Tape, queue.memories)
    if tape.follows:
        _answer_unasked(batch, tape)
    if call(at(DecisionQueue, queue.params).answerer, batch_address, queue.params):
        return 1
    _go_over(batch, tape, batch.run.group, batch.run.lanes)
    return 0


def _answer_unasked(batch: Batch, tape: _Tape) -> None:
    """It takes the lanes that it answers out of `run.lanes`."""
    group, lanes = batch.run.group, batch.run.lanes
    while lanes:
        lane = lowest_bit(lanes)
        lanes &= wrap(lanes - 1)
        game = game_in(batch, group * LANES + lane)
        if tape.answers_for[game.players[game.asked]]:
            stored = _next_choice(tape, game)
            batch.groups[group].waiting_for[lane] = accept(batch, game, game.decision, stored)
            batch.run.lanes &= ~wrap(1 << lane)


def _go_over(batch: Batch, tape: _Tape, group: int, lanes: int) -> None:
    waiting_for = batch.groups[group].waiting_for
    while lanes:
        lane = lowest_bit(lanes)
        lanes &= wrap(lanes - 1)
        game, step = game_in(batch, group * LANES + lane), waiting_for[lane]
        if step == Step.ACCEPT_ANSWER:
            step = accept_answer(batch, game)
        # A game that has failed is idle, and one that was passed on waits in another queue.
        if step < Step.IDLE and tape.covers[game.players[game.asked]]:
            if tape.follows:
                step = _correct(batch, tape, game, step)
            else:
                _note(tape, game)
        waiting_for[lane] = step


def _note(tape: _Tape, game: Game) -> None:
    place, base = tape.places[game.episode], count_bits(game.legal)
    if place.span * base > _LAST:
        tape.words[tape.count] = game.episode << 32 | place.word
        tape.count += 1
        place.word, place.span = 0, 1
    place.word += _legal_before(game) * place.span
    place.span *= base


def _legal_before(game: Any) -> int:
    """How many legal choices come before the one made. A loop would be mispredicted."""
    low = game.legal_low & wrap((1 << min(game.choice, 63)) - 1)
    high = game.legal_high & wrap((1 << max(game.choice - 64, 0)) - 1)
    return count_bits(low) + count_bits(high)


def _next_choice(tape: _Tape, game: Game) -> int:
    """As a set of one."""
    place, base = tape.places[game.episode], count_bits(game.legal)
    # A game that has gone another way, as under a changed house rule, may outlast its words.
    if place.span * base > _LAST and tape.words[place.next_word - 1] < _LAST:
        place.word, place.span = tape.words[place.next_word] % _LAST, 1
        place.next_word += 1
    stored = nth_of(game.legal, place.word % base)
    place.word, place.span = place.word // base, min(place.span * base, _LAST)
    place.choices += 1
    return stored


def _correct(batch: Batch, tape: _Tape, game: Game, step: int) -> int:
    stored, place = _next_choice(tape, game), tape.places[game.episode]
    if lowest_bit(stored) == game.choice:
        return step
    if tape.stops:
        place.departed, place.instead = game.players[game.asked] + 1, game.choice
        return Step.IDLE
    return accept(batch, game, game.decision, stored)


def _queues_of(batch: Batch, player: int) -> list[int]:
    return [batch.people[player].queue_for[decision] for decision in Decision]


@cache
def _compiled(function: Entry) -> int:
    return entry_point(function, "the bridge to plain Python")


class Tape:
    """For a `Simulator`. `players` are places in its list of players."""

    def __init__(self, players: Sequence[int]) -> None:
        self._players = tuple(players)

    def attach(self, batch: Batch, player_count: int) -> None:
        """Once the batch has its queues, and before its first game."""
        self._batch, self._covers = batch, np.isin(np.arange(player_count), self._players)
        self._places = allocate(_Place, batch.episodes)
        column(self._places, "span")[:] = 1
        self._tape = _Tape(covers=point_to(self._covers), places=self._places)
        self._accepting = _compiled(_accept_answers)
        steps = {step for player in self._players for step in _queues_of(batch, player)}
        queues = [batch.queues[step - STEPS] for step in steps if step >= STEPS]
        self._inner = []
        for queue in (each for each in queues if each.at_once):
            self._inner.append(inner := DecisionQueue.from_buffer_copy(queue))
            queue.answerer = _compiled(_answer_in_engine)
            queue.params, queue.memories = address_of(inner), address_of(self._tape)

    def accept_answers(self) -> None:
        """Before each call of the engine."""
        call(self._accepting, address_of(self._batch), address_of(self._tape))

    def _hold(self, words: NDArray[Any]) -> None:
        self._words, self._tape.words = words, point_to(words)


class Writing(Tape):
    def attach(self, batch: Batch, player_count: int) -> None:
        super().attach(batch, player_count)
        self._hold(np.zeros(0, np.int64))

    def accept_answers(self) -> None:
        count = self._tape.count
        if (needed := count + self._batch.width + _WORDS_A_CALL) > len(self._words):
            words = np.empty(2 * needed, np.int64)
            words[:count] = self._words[:count]
            self._hold(words)
        super().accept_answers()

    def choices(self) -> Choices:
        """Once every game is over."""
        last = np.arange(len(self._places)) << 32 | column(self._places, "word") | _LAST
        words = np.concatenate([self._words[: self._tape.count], last])
        return Choices(self._players, words[np.argsort(words >> 32, kind="stable")].astype("<u4"))


class Following(Tape):
    """Seat a stand-in for each of its players, but for those that are to be `asked` all the same.

    Where one of those chooses otherwise, the stored choice is played; or with `stops`, the episode
    is given up. Its slot is then lost, so the simulator must be as wide as its schedule is long.
    """

    def __init__(self, choices: Choices, *, asked: Sequence[int] = (), stops: bool = False) -> None:
        super().__init__(choices.players)
        self._stored, self._asked, self._stops = choices.words.astype(np.int64), asked, stops

    def attach(self, batch: Batch, player_count: int) -> None:
        super().attach(batch, player_count)
        self._hold(self._stored)
        self._unasked = self._covers & ~np.isin(np.arange(player_count), self._asked)
        self._tape.answers_for = point_to(self._unasked)
        self._tape.follows, self._tape.stops = True, self._stops
        firsts = np.flatnonzero(np.roll(self._stored >= _LAST, 1))
        column(self._places, "word")[:] = self._stored[firsts] % _LAST
        column(self._places, "next_word")[:] = firsts + 1

    def departures(self) -> dict[int, Departure]:
        """By episode, for those that were given up."""
        return {
            episode: Departure(place.choices, place.departed - 1, place.instead)
            for episode, place in enumerate(self._places)
            if place.departed
        }
