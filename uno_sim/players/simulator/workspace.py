"""What a user's machine code has at one table, and how Python takes over after a trap.

The call that met the trap has been undone, and Python makes it again. If the class has a memory,
Python then keeps that seat until its game ends, with the memory turned into objects.
"""

from typing import Any

import numpy as np

from uno_sim.engine.batch import LANES, Batch
from uno_sim.engine.enums import Decision
from uno_sim.jit.intrinsics import address_of, at
from uno_sim.jit.structs import CACHE_LINE
from uno_sim.players.api.answers import answerer
from uno_sim.players.api.conversions import EXPIRED
from uno_sim.players.api.gathering import Words, as_sets
from uno_sim.players.compiler.containers import NO_ROOM
from uno_sim.players.compiler.data import DoesNotFit
from uno_sim.players.compiler.library import MemoryHead, Spare, Workspace
from uno_sim.players.compiler.program import Program
from uno_sim.players.simulator.interpreted import Interpreted
from uno_sim.players.simulator.refusal import Refusal
from uno_sim.players.simulator.slots import Slots

# The system gives these only as they are touched. Code that outgrows one goes on in Python.
_SCRATCH, _ROOM_IN_ALL = 2**22, 2**25
_LEAST_ROOM, _MOST_ROOM = 2**12, 2**15  # for one memory to grow in
_CALLS_AN_EPISODE = 2  # that Python takes over, beyond which later tables do without machine code
_HANDED_OVER = -1  # in place of a trap's number


class Running:
    """One program, with a memory for each of `count` seats or tables."""

    def __init__(
        self, program: Program, owner: Any, batch: Batch, count: int, insists: bool
    ) -> None:
        self._program, self._owner, self._insists = program, owner, insists
        self._image = image = program.image(batch.book.source.deck)
        size = len(image.fresh)
        if program.grows:
            room = min(max(_ROOM_IN_ALL // count, _LEAST_ROOM), _MOST_ROOM)
            size = (
                (2 * size + room) // CACHE_LINE | 1
            ) * CACHE_LINE  # odd, to spread over the cache
        self._size = size
        self._memories = np.zeros((1 + count) * size, np.uint8)
        self._memories[: len(image.fresh)] = np.frombuffer(image.fresh, np.uint8)
        self._copies: dict[int, tuple[int, Any]] = {}  # what Python has taken over
        self._spares = np.empty(_SCRATCH + size, np.uint8), Spare()
        scratch = self._spares[0].ctypes.data
        self._shared = {
            **{"constants": image.constants.ctypes.data, "memories": self._memories.ctypes.data},
            **{"scratch": scratch, "scratch_size": _SCRATCH, "memory_size": size},
            **{"spare_memory": scratch + _SCRATCH, "spare": address_of(self._spares[1])},
        }
        self._workspaces: list[Workspace] = []
        self._last_trap: Refusal | None = None
        self._calls_left = _CALLS_AN_EPISODE * max(batch.episodes, batch.width, 100)
        # A table that waits for players outside may be saved, and must be laid out alike later.
        self._may_give_up = not insists and batch.quorum < LANES
        self._has_observer = bool(batch.observer)

    def workspace(self, in_python: int) -> int:
        """The address of one whose traps lead there."""
        self._workspaces.append(Workspace(in_python=in_python, **self._shared))
        return address_of(self._workspaces[-1])

    def memories(self) -> list[Any]:
        """In the forms that `snapshot` copies."""
        return [self._memories, (self._owner, self._copies)] if self._program.remembers else []

    def _block(self, index: int) -> tuple[MemoryHead, Any]:
        block = self._memories[(1 + index) * self._size :][: self._size]
        return at(MemoryHead, block.ctypes.data), block

    def take_over(self, index: int, serial: int) -> Any:
        """The instance that Python is to call, with the memory at this index."""
        if not self._program.remembers:
            return self._owner
        head, block = self._block(index)
        if head.trap != _HANDED_OVER:
            twin = self._owner._with_memory()
            vars(twin).update(self._image.objects_in(block[: head.used].tobytes()))
            self._copies[index] = serial, twin
        return self._copies[index][1]

    def after_taking_over(self, index: int, key: int) -> None:
        """Python has got through the call, so the trap was no error in the code itself.

        Raises:
            Refusal: if the user insists on machine code.
        """
        head, _ = self._block(index)
        number, head.trap = head.trap, _HANDED_OVER
        if number != _HANDED_OVER:
            body = self._program.bodies[key]
            self._last_trap = trap = body.traps[number - 1]
            is_too_late = self._has_observer and body.undoes_actions
            if self._insists and (trap.reason != NO_ROOM or is_too_late):
                raise Refusal(*trap.args)
        self._calls_left -= 1
        if not self._calls_left and self._may_give_up:
            self._program.frequent_trap = self._last_trap

    def remind(self, index: int, serial: int, memory: dict[str, Any]) -> None:
        """Gives it this memory for the game with this serial."""
        head, block = self._block(index)
        try:
            content = np.frombuffer(self._image.memory_of(memory), np.uint8)
            if len(content) > len(block):
                raise DoesNotFit
            block[: len(content)] = content
        except DoesNotFit:
            self._copies[index], head.trap = (
                (serial, self._owner._with_memory(memory)),
                _HANDED_OVER,
            )
        head.serial = serial


class AfterTrap(Interpreted):
    """Answers the decisions that a compiled strategy has handed over."""

    def __init__(self, running: Running, strategy: Any, slots: Slots) -> None:
        super().__init__(strategy, slots)
        self._running = running

    def memories(self) -> list[Any]:
        return self._running.memories()

    def answer(self, decision: Decision, waiting: Words) -> None:
        self._rows, self._left, answers = waiting, iter(waiting.tolist()), []
        self._calls += 1
        for slot in self._left:
            game, view = self._slots.games[slot], self._slots.view(slot)
            index = slot * self._slots.book.seats + game.asked
            strategy = self._running.take_over(index, game.serial)
            answers.append(answerer(strategy, decision)(strategy, view))
            if answers[-1] and not answers[-1] & ~game.legal:  # or the engine says what is wrong
                self._running.after_taking_over(index, decision)
            view._game = EXPIRED
        self._slots.answer(waiting, as_sets(answers))
