"""Seats players at the engine, and runs it."""

import time
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from uno_sim.contract.gathering import Words
from uno_sim.engine.hall import LANES, Hall, Person
from uno_sim.engine.names import STEPS, Decision, Step
from uno_sim.engine.rulebook import write_rulebook
from uno_sim.engine.scheduler import Status, advance, consult_desk
from uno_sim.engine.scoring import COLUMNS, COUNTED
from uno_sim.machine.native import RAISED, entry_point
from uno_sim.machine.primitives import address_of, call
from uno_sim.machine.records import Record, allocate, point_to
from uno_sim.playing.desks import EVERYBODY, Clerk, keep_what_is_read, open_desks, runs_compiled
from uno_sim.playing.schedule import Games, Player, Schedule
from uno_sim.playing.slots import Slots
from uno_sim.rules import Rules

# Games in flight: few enough to stay in the cache, or enough to spread the cost of calling Python.
NARROW, WIDE = LANES, 2048
_QUORUM = LANES // 2  # waiting for the last games of a bay costs more than asking again
_ROUNDS_BETWEEN_RETURNS = 512


class Hook(NamedTuple):
    """An entry point (hall, game), and a record for its own use: see `Hall.observer`."""

    entry: int
    data: Record


class Question(NamedTuple):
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
    return entry_point(consult_desk, "the engine")


class Table:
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
        self._in_python: Clerk | None = None

        sittings, seats = schedule.seating.shape
        if sittings and not 0 <= schedule.seating.min() <= schedule.seating.max() < len(players):
            raise ValueError("the schedule seats a player who is not there")
        all_compiled = all(map(runs_compiled, players))
        width = max(1, min(width or (NARROW if all_compiled and not timed else WIDE), sittings))
        self.hall = Hall(book=write_rulebook(rules, seats, schedule.matches), width=width)
        self._choose_records()
        self.hall.quorum = LANES if any(each.strategy is None for each in players) else _QUORUM
        self._lay_out_slots()
        self._post_schedule()
        self._seat_people()
        self._clerks = open_desks(self.hall, self.slots, players, timed)
        for name, hook in (("observer", observer), ("opener", opener)):
            if hook:
                setattr(self.hall, name, hook.entry)
                setattr(self.hall, f"{name}_data", address_of(hook.data))

    def advance(self) -> list[Question]:
        """Plays until every game is over or waits for a player without a strategy."""
        while True:
            status = call(self._engine, address_of(self.hall), _ROUNDS_BETWEEN_RETURNS)
            if status == Status.FAILED:
                slot = int(self.slots.at(np.array(self.hall.run.culprit)))
                raise Fault(slot, illegal=not self.hall.run.raised)
            if status == RAISED:
                raise RuntimeError("the engine raised an error; run it with NUMBA_DISABLE_JIT=1")
            if status == Status.RESULTS_FULL:
                self._make_room(2 * self.hall.capacity)
            elif status == Status.WAITING and (questions := self._answer_in_python()) is not None:
                return questions

    def restart(self, sittings: int, seed: int) -> None:
        """Once every game is over: plays the first so many sittings again, from another seed."""
        hall = self.hall
        hall.sittings, hall.seed, hall.run.next_sitting, hall.run.rows = sittings, seed, 0, 0
        self.slots.send(np.arange(hall.width), Step.SIT_DOWN)

    def answer(self, question: Question, choices: Words) -> None:
        """Gives each of the question's games a set of legal choices, as bits."""
        self.slots.answer[question.slots] = choices
        self.slots.send(question.slots, Step.ACCEPT_ANSWER)

    def games(self) -> Games:
        """The results, once `advance` has no more questions."""
        rows = self.in_order(self._results)
        columns = dict(zip(COLUMNS, rows, strict=False))
        figures = {name: columns[name] for name in COUNTED}
        outcome = columns["sitting"], columns["number"], columns["winner"]
        return Games(*outcome, figures, rows[len(COLUMNS) :], self._sitting_winner)

    def in_order(self, columns: Any) -> Any:
        """Columns written at `scoring.row_for`, in the order of the sittings and then of play."""
        count = self.hall.run.rows
        if not self.schedule.matches:
            return columns[:, :count]
        return columns.take(np.argsort(self._results[0, :count], kind="stable"), axis=1)

    def pulse(self) -> tuple[int | None, tuple[int, ...]]:
        """For another thread: the slot being decided, if any, and a value that changes with every
        decision (for a batch strategy, with every call)."""
        run, clerk = self.hall.run, self._in_python
        if clerk and clerk.interpreted:
            progress = run.rounds, id(clerk), clerk.interpreted.progress()
            return clerk.interpreted.current(), progress
        address = run.answering
        slot = int(self.slots.at(np.array(address))) if address else None
        return slot, (run.rounds, run.lanes)

    def player_in(self, slot: int) -> int:
        """The player who is being asked in that slot."""
        game = self.slots.games[slot]
        return int(game.players[game.asked])

    def _answer_in_python(self) -> list[Question] | None:
        """None if it answered anything, so that play can go on."""
        questions, answered = [], False
        waiting_for = self.slots.waiting_for
        for number in np.bincount(waiting_for)[STEPS:].nonzero()[0].tolist():
            clerk, slots = self._clerks[number], (waiting_for == STEPS + number).nonzero()[0]
            question = Question(clerk.player, clerk.decision, slots)
            if clerk.desk.answerer or clerk.interpreted:
                self._consult(number, question)
                answered = True
            else:
                questions.append(question)
        return None if answered else questions

    def _consult(self, number: int, question: Question) -> None:
        clerk, start = self._clerks[number], time.perf_counter()
        if clerk.interpreted:
            self._in_python = clerk
            try:
                self.answer(question, clerk.interpreted.answer(clerk.decision, question.slots))
            except (Exception, SystemExit) as error:
                raise Fault(clerk.interpreted.current()) from error
            finally:
                self._in_python = None
        else:
            call(self._consulting, address_of(self.hall), number)
        if clerk.player != EVERYBODY:
            self.seconds[clerk.player] += time.perf_counter() - start
            self.decisions[clerk.player] += len(question.slots)

    def _choose_records(self) -> None:
        keep_what_is_read(self.hall, self.players, observed=bool(self.observer))

    def _lay_out_slots(self) -> None:
        hall = self.hall
        whole = hall.keeps_shown or hall.keeps_history or bool(self.opener)
        slots = self.slots = Slots(hall.book, hall.width, whole)
        hall.bays, hall.bay_count = slots.bays, len(slots.bays)
        hall.first_game, hall.stride = int(slots.addresses[0]), slots.stride
        slots.send(np.arange(hall.width), Step.SIT_DOWN)

    def _post_schedule(self) -> None:
        hall, schedule = self.hall, self.schedule
        hall.seed, hall.sittings = schedule.seed, len(schedule.block)
        arrays = (schedule.block, schedule.rotation, schedule.seating)
        posted = list(map(np.ascontiguousarray, arrays, (np.int64, np.int64, np.int16)))
        hall.block, hall.rotation, hall.seating = map(point_to, posted)
        self._kept += posted
        self._sitting_winner = np.empty(hall.sittings, np.int32)
        hall.sitting_winner = point_to(self._sitting_winner)
        self._results = np.empty((len(COLUMNS) + hall.book.seats, 0), np.int32)
        self._make_room(hall.sittings * (8 if schedule.matches else 1) + hall.width)

    def _make_room(self, rows: int) -> None:
        # Columns a power of two apart would fight over one set of the cache.
        capacity = (rows // 16 + 1 | 1) * 16
        results = np.empty((len(self._results), capacity), np.int32)
        results[:, : self._results.shape[1]] = self._results
        self._results, self.hall.results, self.hall.capacity = results, point_to(results), capacity

    def _seat_people(self) -> None:
        hall, players = self.hall, self.players
        people = hall.people = allocate(Person, len(players))
        for player, person in zip(players, people, strict=True):
            traits = player.traits
            person.reflex, person.vigilance = traits.reflex, traits.vigilance
            person.forget_uno = traits.forget_uno
            for place, penalty in enumerate(self.rules.penalties):
                person.slips[place] = traits.slips.get(penalty, 0)
            hall.anyone_forgets |= person.forget_uno > 0
            hall.anyone_slips |= any(person.slips)
