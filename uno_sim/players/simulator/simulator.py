"""Seats players at the engine, and runs it."""

import math
import weakref
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from uno_sim.cards.deck import in_play
from uno_sim.engine.batch import LANES, Batch, PlayerTraits
from uno_sim.engine.enums import STEPS, Decision, Step
from uno_sim.engine.rulebook import write_rulebook
from uno_sim.engine.scheduler import BatchStatus, advance, consult_queue, known_of
from uno_sim.engine.state import Game
from uno_sim.engine.steps.scoring import COLUMNS
from uno_sim.errors import InternalError, UnsupportedRules
from uno_sim.jit.cache import RAISED, Entry, EntryPoint, seconds_but_compiling
from uno_sim.jit.intrinsics import address_of, call
from uno_sim.jit.structs import Struct, allocate, point_to
from uno_sim.players.api.base import classes_kept
from uno_sim.players.api.batch import BatchStrategy
from uno_sim.players.api.gathering import Words
from uno_sim.players.simulator.dispatch import (
    EVERYBODY,
    DecisionHandler,
    keep_what_is_read,
    open_queues,
    runs_compiled,
)
from uno_sim.players.simulator.house_rules import (
    HouseRules,
    SeatedRule,
    as_observed,
    name_players,
    seated_rule,
)
from uno_sim.players.simulator.interpreted import InBatches, Interpreted, OneByOne
from uno_sim.players.simulator.recorders.choices import Tape
from uno_sim.players.simulator.schedule import Games, Player, Schedule
from uno_sim.players.simulator.slips import refuse_slips
from uno_sim.players.simulator.slots import Slots
from uno_sim.players.simulator.specialising import more_known
from uno_sim.rules.metrics import COUNTED, FUN_COUNTED
from uno_sim.rules.options import Rules, Traits

# Games in flight: few enough to stay in the cache, or enough to spread the cost of calling Python.
_FEW_GAMES, _MANY_GAMES = LANES, 2048
_QUORUM = LANES // 2  # waiting for the last games of a group costs more than asking again
_ROUNDS_BETWEEN_RETURNS = 512


class Callback(NamedTuple):
    """An entry point (batch, game), and a struct for its own use: see `Batch.observer`."""

    entry: int
    data: Struct


class Recorder:
    """Has the engine's observer told of every event. Subclasses keep what they want of them."""

    def __init__(self, observer: Callback) -> None:
        self.observer = observer


class PendingDecision(NamedTuple):
    """Games that wait for a player who has no strategy."""

    player: int
    decision: Decision
    slots: Words


class Fault(Exception):
    """A strategy or a house rule failed in this slot. The cause is what it raised, if known."""

    def __init__(self, slot: int, game: Game, illegal: bool = False) -> None:
        self.slot, self.game, self.illegal = slot, game, illegal


@cache
def _engine(function: Entry) -> EntryPoint:
    return EntryPoint(function, "the engine")


def refuse_unplayable(rules: Rules, players: Sequence[Player]) -> None:
    """Raises for the first player whose strategy has a slip, or says that it cannot play."""
    for player in players:
        if strategy := player.strategy:
            refuse_slips(strategy, player.name)
        if strategy and strategy._defines("cannot_play") and (why := strategy.cannot_play(rules)):
            raise UnsupportedRules(f"{player.name} cannot play these rules: {why}", player.name)


def seat_people(batch: Batch, rules: Rules, traits: Sequence[Traits]) -> None:
    """Gives the batch each player's traits."""
    people = batch.people = allocate(PlayerTraits, len(traits))
    for own, person in zip(traits, people, strict=True):
        for name, value in vars(own).items():
            if name != "slips":
                setattr(person, name, value)
        for place, penalty in enumerate(rules.penalties):
            person.slips[place] = own.slips.get(penalty, 0)
        batch.anyone_forgets |= person.forget_uno > 0
        batch.anyone_slips |= any(own.slips.get(name) for name in rules.penalties)
        batch.anyone_is_handicapped |= own.extra_cards != 0


class Simulator:
    """A schedule being played.

    Args:
        width: the games in flight. It changes the speed, and never a result.
        recorder: is told of every event.
        tape: writes down some players' choices, or has them follow stored ones.
        fun_figures: count those too.
        opener: sets up each game in place of a deal.
        keep: the records to keep even if no player reads them: "knowledge", "shown", "history".
        timed: have `seconds` and `decisions` add up each player's own thinking.
        on_call: is given each player or house rule whose Python is about to run, and then None
            if that has returned.
        call_seconds: about how long one call of a batch strategy should take.
        most_at_once: the most games in such a call.
    """

    def __init__(
        self,
        rules: Rules,
        players: Sequence[Player],
        schedule: Schedule,
        *,
        width: int | None = None,
        recorder: Recorder | None = None,
        tape: Tape | None = None,
        fun_figures: bool = False,
        opener: Callback | None = None,
        keep: Sequence[str] = (),
        timed: bool = False,
        on_call: Callable[[Any], None] = lambda _: None,
        call_seconds: float = math.inf,
        most_at_once: int | None = None,
    ) -> None:
        refuse_unplayable(rules, players)
        episodes, seats = schedule.seating.shape
        if episodes and not 0 <= schedule.seating.min() <= schedule.seating.max() < len(players):
            raise ValueError("the schedule seats a player who is not there")
        self.rules, self.players, self.schedule = rules, players, schedule
        self.house_rules = [seated_rule(each) for each in rules.house_rules]
        self.house_rules = [as_observed(r) if recorder else r for r in self.house_rules]
        self._code: list[Any] = [(each.name, each.strategy) for each in players]
        self._code += [(each.name, each.rule) for each in self.house_rules]
        self.recorder, self.opener, self.on_call = recorder, opener, on_call
        self.seconds, self.decisions = [0.0] * len(players), [0] * len(players)
        self._batch_sizes = call_seconds, most_at_once
        self._kept: list[Any] = []  # what the engine holds only by address
        self._in_python: DecisionHandler | None = None

        is_quick = all(map(runs_compiled, players)) and not timed
        width = max(1, min(width or (_FEW_GAMES if is_quick else _MANY_GAMES), episodes))
        batch = self.batch = Batch(book=write_rulebook(rules, seats, schedule.matches), width=width)
        batch.quorum = LANES if any(each.strategy is None for each in players) else _QUORUM
        batch.counts_fun = fun_figures
        for record in keep:
            setattr(batch, f"keeps_{record}", True)
        for name, given in (("observer", recorder and recorder.observer), ("opener", opener)):
            if given:
                setattr(batch, name, given.entry)
                setattr(batch, f"{name}_data", address_of(given.data))
        keep_what_is_read(batch, players, self.house_rules)
        self._lay_out_slots()
        self._post_schedule()
        seat_people(batch, rules, [player.traits for player in players])
        name_players(batch, players, self.house_rules)
        # With no cycle, the games' memory is freed at once, and serves the next table while warm.
        own = weakref.proxy(self)
        self._rules = HouseRules(batch, self.slots, self.house_rules, lambda who: own.on_call(who))
        known = known_of(batch)
        more = more_known(batch, _engine(advance), known)
        self._engine = _engine(advance).address(known, more)
        self._consulting = _engine(consult_queue).address() if timed else 0
        self._handlers = open_queues(batch, self.slots, players, self._interpret, timed, more)
        self._rules.load_compiled(more)
        self._has_python = any(each.interpreted for each in self._handlers) or timed
        self.tape = tape
        if tape:
            tape.attach(batch, len(players))

    def advance(self) -> None:
        """Plays until every game is over or waits for a player without a strategy."""
        with in_play(self.slots.book.source.deck), classes_kept(self._code):
            while True:
                if self.tape:
                    self.tape.accept_answers()
                status = call(self._engine, address_of(self.batch), _ROUNDS_BETWEEN_RETURNS)
                if status == BatchStatus.FAILED or self.batch.run.failed_game:
                    self._raise_fault()
                if status == RAISED:
                    raise InternalError("The engine raised an error. Try NUMBA_DISABLE_JIT=1.")
                if status == BatchStatus.RESULTS_FULL:
                    self._make_room(2 * self.batch.capacity)
                elif status == BatchStatus.WAITING and not (self._has_python and self._answer()):
                    return

    def pending(self) -> list[PendingDecision]:
        """What the games wait for, by queue."""
        waiting_for = self.slots.waiting_for
        return [
            PendingDecision(handler.player, handler.decision, (waiting_for == number).nonzero()[0])
            for number in (np.bincount(waiting_for)[STEPS:].nonzero()[0] + STEPS).tolist()
            for handler in [self._handlers[number - STEPS]]
        ]

    def restart(self, episodes: int, seed: int) -> None:
        """Once every game is over: plays the first so many episodes again, from another seed."""
        batch = self.batch
        batch.episodes, batch.seed, batch.run.next_episode, batch.run.rows = episodes, seed, 0, 0
        self.slots.send(np.arange(batch.width), Step.START_EPISODE)

    def games(self) -> Games:
        """The results, once every game is over."""
        rows, book = self._in_order(self._results), self.slots.book
        columns = dict(zip(COLUMNS, rows, strict=False))
        figures = {name: columns[name] for name in COUNTED}
        if self.batch.counts_fun:
            rows, fun = np.split(rows, [-len(FUN_COUNTED)])
            figures |= dict(zip(FUN_COUNTED, fun, strict=True))
        points, place = rows[len(COLUMNS) :][: book.seats], rows[len(COLUMNS) + book.seats :]
        acts = self.batch.run.rule_acts
        return Games(
            episode=columns["episode"],
            number=columns["number"],
            winner=columns["winner"],
            figures=figures,
            points=points,
            episode_winner=self.episode_winner,
            played_places=place if self.rules.play_on else None,
            sides=self.rules.sides(book.seats) if self.rules.partners else (),
            rule_acts={each.name: acts[place] for place, each in enumerate(self.house_rules)},
        )

    @property
    def engine_entry(self) -> int:
        """For compiled code that plays the games on itself: an entry point (batch, rounds)."""
        return self._engine

    def memories(self) -> list[Any]:
        """What holds the memory of each strategy and house rule: see `snapshot`."""
        in_python = dict.fromkeys(each.interpreted for each in self._handlers if each.interpreted)
        found = [each.memories for each in self._handlers if each.memories is not None]
        return (
            found + [part for each in in_python for part in each.memories()] + self._rules.memories
        )

    @property
    def rule_memories(self) -> list[Any]:
        """What holds the memory of each house rule: see `position.stepper`."""
        return self._rules.holders

    @property
    def may_need_python(self) -> bool:
        """Whether a game can come to wait for Python, as it does after a trap too."""
        return self._has_python

    @property
    def is_all_our_machine_code(self) -> bool:
        return not (self._has_python or self.house_rules or self.recorder or self.opener)

    def pulse(self) -> tuple[int | None, tuple[int, ...]]:
        """For another thread: the slot being decided, if any, and a value that changes with every
        decision and every call of a house rule (for a batch strategy, with every call)."""
        run, handler = self.batch.run, self._in_python
        if handler and handler.interpreted:
            progress = run.rounds, id(handler), *handler.interpreted.progress()
            return handler.interpreted.current(), progress
        address = run.answering
        return self.slots.at(address) if address else None, (run.rounds, run.lanes, run.rule_calls)

    def running_in(self, slot: int) -> Player | SeatedRule:
        """Who is deciding in that slot, or has failed there."""
        if rule := self.batch.run.house_rule:
            return self.house_rules[rule - 1]
        game = self.slots.games[slot]
        return self.players[game.players[game.asked]]

    def slots_in_call(self) -> Words:
        """Those that a strategy in Python is deciding for at once."""
        handler = self._in_python
        return (
            handler.interpreted.in_call() if handler and handler.interpreted else np.zeros(0, int)
        )

    def _raise_fault(self) -> None:
        slot, raised = self.slots.at(self.batch.run.failed_game), self._rules.raised
        if raised and not isinstance(raised, Exception | SystemExit):
            raise raised
        game = self._rules.game_then or self.slots.games[slot]
        raise Fault(slot, game, illegal=not self.batch.run.raised) from raised

    def _interpret(self, strategy: Any) -> Interpreted:
        if isinstance(strategy, BatchStrategy):
            return InBatches(strategy, self.slots, *self._batch_sizes)
        return OneByOne(strategy, self.slots)

    def _answer(self) -> bool:
        """Consults each queue that the engine has left to Python. False if there was none."""
        answered, waiting_for = False, self.slots.waiting_for
        for number in np.bincount(waiting_for)[STEPS:].nonzero()[0].tolist():
            handler = self._handlers[number]
            if handler.queue.answerer or handler.interpreted:
                self._consult(number, (waiting_for == STEPS + number).nonzero()[0])
                answered = True
        return answered

    def _consult(self, number: int, slots: Words) -> None:
        handler, start = self._handlers[number], seconds_but_compiling()
        if handler.interpreted:
            self._in_python = handler
            self.on_call(self.players[handler.player] if handler.player != EVERYBODY else None)
            try:
                handler.interpreted.answer(handler.decision, slots)
            except (Exception, SystemExit) as error:
                slot = handler.interpreted.current()
                raise Fault(slot, self.slots.games[slot]) from error
            finally:
                self._in_python = None
            self.on_call(None)
        else:
            call(self._consulting, address_of(self.batch), number)
        if handler.player != EVERYBODY:
            self.seconds[handler.player] += seconds_but_compiling() - start
            self.decisions[handler.player] += len(slots)

    def _in_order(self, columns: Any) -> Any:
        """The columns of results, in the order of the episodes and then of play."""
        count = self.batch.run.rows
        if not self.schedule.matches:
            return columns[..., :count]
        return columns.take(np.argsort(self._results[0, :count], kind="stable"), axis=-1)

    def _lay_out_slots(self) -> None:
        batch = self.batch
        slots = self.slots = Slots(batch.book, batch.width, batch.keeps_shown, batch.keeps_history)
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
        self.episode_winner = np.empty(batch.episodes, np.int32)
        batch.episode_winner = point_to(self.episode_winner)
        by_seat = batch.book.seats * (2 if self.rules.play_on else 1)
        fun = len(FUN_COUNTED) * batch.counts_fun
        self._results = np.empty((len(COLUMNS) + by_seat + fun, 0), np.int32)
        self._make_room(batch.episodes * (8 if schedule.matches else 1) + batch.width)

    def _make_room(self, rows: int) -> None:
        # Columns a power of two apart would fight over one set of the cache.
        capacity = self.batch.capacity = (rows // 16 + 1 | 1) * 16
        results = np.empty((len(self._results), capacity), np.int32)
        results[:, : self._results.shape[1]] = self._results
        self._results, self.batch.results = results, point_to(results)
