"""Seats players at the engine, and runs it."""

import time
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from uno_sim.engine.batch import LANES, Batch, PlayerTraits
from uno_sim.engine.enums import STEPS, Decision, Step
from uno_sim.engine.rulebook import write_rulebook
from uno_sim.engine.scheduler import Status, advance, consult_queue
from uno_sim.engine.steps.scoring import COLUMNS, COUNTED
from uno_sim.jit.cache import RAISED, entry_point
from uno_sim.jit.intrinsics import address_of, call
from uno_sim.jit.structs import Struct, allocate, point_to
from uno_sim.rules import Rules
from uno_sim.simulator.dispatch import (
    EVERYBODY,
    DecisionHandler,
    keep_what_is_read,
    open_queues,
    runs_compiled,
)
from uno_sim.simulator.schedule import Games, Player, Schedule
from uno_sim.simulator.slots import Slots
from uno_sim.strategy_api.gathering import Words

# Games in flight: few enough to stay in the cache, or enough to spread the cost of calling Python.
NARROW, WIDE = LANES, 2048
_QUORUM = LANES // 2  # waiting for the last games of a group costs more than asking again
_ROUNDS_BETWEEN_RETURNS = 512


class Hook(NamedTuple):
    """An entry point (batch, game), and a record for its own use: see `Batch.observer`."""

    entry: int
    data: Struct


class PendingDecision(NamedTuple):
    """Games that wait for a player who has no strategy."""

    player: int
    decision: Decision
    slots: Words


class Fault(Exception):
    """A strategy failed in this slot. The cause is what it raised, if that is known."""

    def __init__(self, slot: int, illegal: bool = False) -> None:
        self.slot, self.illegal = slot, illegal


@cache
def engine_entry() -> int:
    return entry_point(advance, "the engine")


@cache
def _consulting_entry() -> int:
    return entry_point(consult_queue, "the engine")


class Simulator:
    """A schedule being played. `width` changes the speed, and never a result.

    With `timed`, `seconds` and `decisions` add up each player's own thinking.
    """

    def __init__(
        self,
        rules: Rules,
        players: Sequence[Player],
        schedule: Schedule,
        *,
        width: int | None = None,
        observer: Hook | None = None,
        opener: Hook | None = None,
        timed: bool = False,
    ) -> None:
        self.rules, self.players, self.schedule = rules, players, schedule
        self.observer, self.opener = observer, opener
        self.seconds, self.decisions = [0.0] * len(players), [0] * len(players)
        self._engine = engine_entry()
        self._consulting = _consulting_entry() if timed else 0
        self._kept: list[Any] = []  # what the engine holds only by address
        self._in_python: DecisionHandler | None = None

        episodes, seats = schedule.seating.shape
        if episodes and not 0 <= schedule.seating.min() <= schedule.seating.max() < len(players):
            raise ValueError("the schedule seats a player who is not there")
        all_compiled = all(map(runs_compiled, players))
        width = max(1, min(width or (NARROW if all_compiled and not timed else WIDE), episodes))
        self.batch = Batch(book=write_rulebook(rules, seats, schedule.matches), width=width)
        self._choose_records()
        self.batch.quorum = LANES if any(each.strategy is None for each in players) else _QUORUM
        self._lay_out_slots()
        self._post_schedule()
        self._seat_people()
        self._handlers = open_queues(self.batch, self.slots, players, timed)
        for name, hook in (("observer", observer), ("opener", opener)):
            if hook:
                setattr(self.batch, name, hook.entry)
                setattr(self.batch, f"{name}_data", address_of(hook.data))

    def advance(self) -> list[PendingDecision]:
        """Plays until every game is over or waits for a player without a strategy."""
        while True:
            status = call(self._engine, address_of(self.batch), _ROUNDS_BETWEEN_RETURNS)
            if status == Status.FAILED:
                slot = int(self.slots.at(np.array(self.batch.run.failed_game)))
                raise Fault(slot, illegal=not self.batch.run.raised)
            if status == RAISED:
                raise RuntimeError("the engine raised an error; run it with NUMBA_DISABLE_JIT=1")
            if status == Status.RESULTS_FULL:
                self._make_room(2 * self.batch.capacity)
            elif status == Status.WAITING and (questions := self._answer_in_python()) is not None:
                return questions

    def restart(self, episodes: int, seed: int) -> None:
        """Once every game is over: plays the first so many episodes again, from another seed."""
        batch = self.batch
        batch.episodes, batch.seed, batch.run.next_episode, batch.run.rows = episodes, seed, 0, 0
        self.slots.send(np.arange(batch.width), Step.START_EPISODE)

    def answer(self, question: PendingDecision, choices: Words) -> None:
        """Gives each of the question's games a set of legal choices, as bits."""
        self.slots.answer[question.slots] = choices
        self.slots.send(question.slots, Step.ACCEPT_ANSWER)

    def games(self) -> Games:
        """The results, once `advance` has no more questions."""
        rows = self.in_order(self._results)
        columns = dict(zip(COLUMNS, rows, strict=False))
        figures = {name: columns[name] for name in COUNTED}
        outcome = columns["episode"], columns["number"], columns["winner"]
        return Games(*outcome, figures, rows[len(COLUMNS) :], self._episode_winner)

    def in_order(self, columns: Any) -> Any:
        """Columns written at `scoring.row_for`, in the order of the episodes and then of play."""
        count = self.batch.run.rows
        if not self.schedule.matches:
            return columns[:, :count]
        return columns.take(np.argsort(self._results[0, :count], kind="stable"), axis=1)

    def pulse(self) -> tuple[int | None, tuple[int, ...]]:
        """For another thread: the slot being decided, if any, and a value that changes with every
        decision (for a batch strategy, with every call)."""
        run, handler = self.batch.run, self._in_python
        if handler and handler.interpreted:
            progress = run.rounds, id(handler), handler.interpreted.progress()
            return handler.interpreted.current(), progress
        address = run.answering
        slot = int(self.slots.at(np.array(address))) if address else None
        return slot, (run.rounds, run.lanes)

    def player_in(self, slot: int) -> int:
        """The player who is being asked in that slot."""
        game = self.slots.games[slot]
        return int(game.players[game.asked])

    def _answer_in_python(self) -> list[PendingDecision] | None:
        """None if it answered anything, so that play can go on."""
        questions, answered = [], False
        waiting_for = self.slots.waiting_for
        for number in np.bincount(waiting_for)[STEPS:].nonzero()[0].tolist():
            handler, slots = self._handlers[number], (waiting_for == STEPS + number).nonzero()[0]
            question = PendingDecision(handler.player, handler.decision, slots)
            if handler.queue.answerer or handler.interpreted:
                self._consult(number, question)
                answered = True
            else:
                questions.append(question)
        return None if answered else questions

    def _consult(self, number: int, question: PendingDecision) -> None:
        handler, start = self._handlers[number], time.perf_counter()
        if handler.interpreted:
            self._in_python = handler
            try:
                self.answer(question, handler.interpreted.answer(handler.decision, question.slots))
            except (Exception, SystemExit) as error:
                raise Fault(handler.interpreted.current()) from error
            finally:
                self._in_python = None
        else:
            call(self._consulting, address_of(self.batch), number)
        if handler.player != EVERYBODY:
            self.seconds[handler.player] += time.perf_counter() - start
            self.decisions[handler.player] += len(question.slots)

    def _choose_records(self) -> None:
        keep_what_is_read(self.batch, self.players, observed=bool(self.observer))

    def _lay_out_slots(self) -> None:
        batch = self.batch
        whole = batch.keeps_shown or batch.keeps_history or bool(self.opener)
        slots = self.slots = Slots(batch.book, batch.width, whole)
        batch.groups, batch.group_count = slots.groups, len(slots.groups)
        batch.first_game, batch.stride = int(slots.addresses[0]), slots.stride
        slots.send(np.arange(batch.width), Step.START_EPISODE)

    def _post_schedule(self) -> None:
        batch, schedule = self.batch, self.schedule
        batch.seed, batch.episodes = schedule.seed, len(schedule.block)
        arrays = (schedule.block, schedule.rotation, schedule.seating)
        posted = list(map(np.ascontiguousarray, arrays, (np.int64, np.int64, np.int16)))
        batch.block, batch.rotation, batch.seating = map(point_to, posted)
        self._kept += posted
        self._episode_winner = np.empty(batch.episodes, np.int32)
        batch.episode_winner = point_to(self._episode_winner)
        self._results = np.empty((len(COLUMNS) + batch.book.seats, 0), np.int32)
        self._make_room(batch.episodes * (8 if schedule.matches else 1) + batch.width)

    def _make_room(self, rows: int) -> None:
        # Columns a power of two apart would fight over one set of the cache.
        capacity = (rows // 16 + 1 | 1) * 16
        results = np.empty((len(self._results), capacity), np.int32)
        results[:, : self._results.shape[1]] = self._results
        self._results, self.batch.results, self.batch.capacity = (
            results,
            point_to(results),
            capacity,
        )

    def _seat_people(self) -> None:
        batch, players = self.batch, self.players
        people = batch.people = allocate(PlayerTraits, len(players))
        for player, person in zip(players, people, strict=True):
            traits = player.traits
            person.reflex, person.vigilance = traits.reflex, traits.vigilance
            person.forget_uno = traits.forget_uno
            for place, penalty in enumerate(self.rules.penalties):
                person.slips[place] = traits.slips.get(penalty, 0)
            batch.anyone_forgets |= person.forget_uno > 0
            batch.anyone_slips |= any(person.slips)
