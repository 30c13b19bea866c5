"""Takes the same step as `stepper` does, in machine code, once a process has taken many.

The engine cannot be stopped at a decision that has only one answer. So it plays on, and an observer
copies the game as it was at the first decision.
"""

from contextlib import nullcontext, suppress
from itertools import count

import numpy as np

from uno_sim.engine.batch import Batch, game_in
from uno_sim.engine.decisions import accept
from uno_sim.engine.enums import DECLINE, NO_DECISION, Decision, Event
from uno_sim.engine.scheduler import BatchStatus
from uno_sim.engine.state import Game
from uno_sim.errors import InternalError
from uno_sim.jit.cache import NotCompiled, compiler_is_off, only_from_cache
from uno_sim.jit.intrinsics import address_of, at, bit, call, copy_bytes, size_of
from uno_sim.jit.structs import Struct, i64
from uno_sim.players.simulator.schedule import Player, Schedule
from uno_sim.players.simulator.simulator import Callback, Recorder, Simulator
from uno_sim.position import idle
from uno_sim.position.context import Context
from uno_sim.position.raw import compiled

# So many steps in plain Python take as long as setting up a table, and as compiling the engine.
STEPS_FOR_A_TABLE, STEPS_FOR_A_COMPILE = 32, 20_000

_steps_in_python = count(1)


class _Step(Struct):
    before: int = i64  # an address
    after: int = i64  # the same, and 0 once the game has been copied there
    choice: int = i64
    engine: int = i64


def _copy_at_a_decision(batch_address: int, game_address: int) -> int:
    batch, game = at(Batch, batch_address), at(Game, game_address)
    step, event = at(_Step, batch.observer_data), batch.run.event.event
    is_no_decision = game.decision == Decision.LAY_DRAWN and game.legal == DECLINE
    if step.after and (event == Event.ENDED or (event == Event.ASKED and not is_no_decision)):
        after, step.after = at(Game, step.after), 0
        copy_bytes(after, game, size_of(game))
        if event == Event.ENDED:
            after.decision, after.legal = NO_DECISION, 0
    return 0


def _take_step(batch_address: int, step_address: int) -> int:
    batch, step = at(Batch, batch_address), at(_Step, step_address)
    game, batch.run.rows = game_in(batch, 0), 0
    copy_bytes(game, at(Game, step.before), size_of(game))
    batch.groups[0].waiting_for[0] = accept(batch, game, game.decision, bit(step.choice))
    status = BatchStatus.PLAYING + 0
    while step.after and status == BatchStatus.PLAYING:
        status = call(step.engine, batch_address, 1)
    return step.after


class _Table:
    def __init__(self, context: Context) -> None:
        self._step, self._entry = _Step(), compiled(_take_step)
        blocks, seating = np.zeros(1, np.int64), np.arange(context.seats, dtype=np.int16)[None]
        self._simulator = Simulator(
            context.rules,
            [Player("", None, traits) for traits in context.traits],
            Schedule(0, blocks, blocks, seating, context.matches),
            recorder=Recorder(Callback(compiled(_copy_at_a_decision), self._step)),
            keep=("knowledge", "shown", "history"),
        )
        self._step.engine = self._simulator.engine_entry
        self._addresses = address_of(self._simulator.batch), address_of(self._step)

    def after(self, game: Game, choice: int) -> Game:
        step, after = self._step, Game()
        step.before, step.after, step.choice = address_of(game), address_of(after), choice
        if call(self._entry, *self._addresses):
            raise InternalError("The engine raised an error. Try NUMBA_DISABLE_JIT=1.")
        return after


def quickly_after(context: Context, game: Game, choice: int) -> Game | None:
    """The game at the next decision. None if `Stepper` must take the step, as under house rules."""
    if context.house_rules:
        return None
    if not (table := idle.take(context.key) or _table_if_worth_it(context)):
        return None
    after = table.after(game, choice)
    idle.put_back(context.key, table)
    return after


def _table_if_worth_it(context: Context) -> _Table | None:
    steps = next(_steps_in_python)
    if steps % STEPS_FOR_A_TABLE or compiler_is_off():
        return None
    with suppress(NotCompiled), only_from_cache() if steps < STEPS_FOR_A_COMPILE else nullcontext():
        return _Table(context)
    return None
