"""A strategy as machine code: for each decision that it makes, a loop over the waiting games."""

import ctypes
from functools import cached_property
from types import FunctionType
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from uno_sim.cards import Card, Cards
from uno_sim.engine.batch import Batch, DecisionQueue, slot_of
from uno_sim.engine.decisions import accept
from uno_sim.engine.enums import Decision
from uno_sim.engine.knowledge import NOTED
from uno_sim.engine.scheduler import sweep
from uno_sim.engine.state import Game
from uno_sim.errors import InternalError, StrategyError
from uno_sim.jit import structs
from uno_sim.jit.cache import Entry, compiler_is_off, entry_point
from uno_sim.jit.hashing import function_of, hash_of, members_of, names_mentioned, names_reached
from uno_sim.jit.intrinsics import address_of, assume, at, copy_bytes, size_of
from uno_sim.jit.structs import Code, Frozen, Handle, Struct, made_class
from uno_sim.simulator.compile_errors import cannot_compile
from uno_sim.strategy_api.answers import Answerer, answerer, makes
from uno_sim.strategy_api.base import BaseStrategy
from uno_sim.strategy_api.strategy import Strategy
from uno_sim.strategy_api.view import View

# By the name of `self`'s class, which has a hash of the strategy's code in it.
_entries: dict[tuple[str, Decision, Answerer], int] = {}


class _Whole(Code):
    """A remembered `int`. Numba would cut a float down to fit one, where Python keeps it all."""

    widens_to = None  # type: ignore[assignment]


class Compiled:
    """Its code depends on the types of its parameters, so a new value compiles nothing."""

    def __init__(self, strategy: BaseStrategy, decisions: list[Decision]) -> None:
        self._answerers = {decision: answerer(strategy, decision) for decision in decisions}
        members = members_of(type(strategy))
        used = names_reached(self._answerers.values(), members)  # type: ignore[arg-type]
        fixed = {
            name: value
            for name, value in vars(strategy).items()
            if name in used and _field_for(value, writable=False)
        }
        kept = {name: value for name, value in strategy._memories.items() if name in used}
        self.params = _filled(Frozen, fixed)
        self.fresh_memory = _filled(Struct, {"_serial": 0, **kept})
        self.remembers = bool(kept)
        shared = sorted(used & members.keys() - vars(strategy).keys() - kept.keys())
        self._body = {name: _as_member(members[name]) for name in shared}
        # Text and tuples have no field, so they are compiled in, and a new value compiles anew.
        others = sorted(used & vars(strategy).keys() - fixed.keys() - kept.keys() - {"_frozen"})
        self._body |= {name: _as_member(vars(strategy)[name]) for name in others}
        read = names_mentioned(self._body) | used
        read |= names_reached([vars(View)[name] for name in read & vars(View).keys()], vars(View))
        self.reads_history = not read.isdisjoint({"history", "getattr"})
        self.reads_shown = not read.isdisjoint({"shown", "getattr"})
        self.reads_knowledge = not read.isdisjoint({*NOTED, "getattr"})
        self._class, self._name = type(strategy), type(strategy).__name__
        self._what = "the default decisions" if type(strategy) is Strategy else self._name

    def entry(self, decision: Decision, player: str) -> int:
        key = self._self_class.__name__, decision, self._answerers[decision]
        if key not in _entries:
            loop = _queue_loop(
                decision, self._answerers[decision], self._self_class, self.remembers
            )
            try:
                _entries[key] = entry_point(loop, self._what)
            except InternalError:
                raise
            except Exception as error:
                raise StrategyError(cannot_compile(player, error, self._class), player) from None
        return _entries[key]

    def memories(self, seats_in_all: int) -> Any:
        """A record for each seat of each game in flight, after one to reset them from."""
        memories = structs.allocate(type(self.fresh_memory), 1 + seats_in_all * self.remembers)
        memories[0] = self.fresh_memory
        return memories

    @cached_property
    def _self_class(self) -> Any:
        parts = {"_params_fields": type(self.params), "_memory_fields": type(self.fresh_memory)}
        name = f"{self._name}_{hash_of(parts, self._body)}"
        return made_class(Handle, name, parts=parts, needs=(View, Card, _Whole), **self._body)


_compiled: WeakKeyDictionary[BaseStrategy, Compiled] = WeakKeyDictionary()


def compiled(strategy: BaseStrategy) -> Compiled:
    if strategy not in _compiled:
        own = [decision for decision in Decision if makes(strategy, decision)]
        _compiled[strategy] = Compiled(strategy, own or list(Decision))
    return _compiled[strategy]


def wants_compiling(strategy: BaseStrategy, override: bool | None) -> bool:
    wanted = getattr(strategy, "compiled", False) if override is None else override
    return wanted and not compiler_is_off()


def _queue_loop(decision: Decision, answer: Answerer, self_class: Any, remembers: bool) -> Entry:
    params_record, memory_record = self_class.parts.values()

    def answer_game(place: tuple[Batch, DecisionQueue], game: Game) -> int:
        batch, queue = place
        batch.run.answering = address_of(game)
        memory = fresh = at(memory_record, queue.memories)
        if remembers:
            index = 1 + slot_of(batch, game) * batch.book.seats + game.asked
            memory = at(memory_record, queue.memories + index * size_of(fresh))
            if memory._serial != game.serial:
                copy_bytes(memory, fresh, size_of(fresh))
                memory._serial = game.serial
        assume(game.decision == decision)
        strategy = self_class(at(params_record, queue.params), memory)
        return accept(batch, game, decision, answer(strategy, View(batch.book, game)))

    def answer_lanes(batch_address: int, queue_address: int) -> int:
        batch, queue = at(Batch, batch_address), at(DecisionQueue, queue_address)
        sweep(batch, batch.run.lanes, answer_game, (batch, queue))
        return 0

    return answer_lanes


def _as_member(member: Any) -> Any:
    """Methods and properties stay as they are; a class constant becomes a property."""
    if isinstance(member, staticmethod):
        function = member.__func__
        return lambda self, *arguments: function(*arguments)
    if isinstance(function_of(member), FunctionType):
        return member
    return property(lambda self: member)


def _field_for(value: Any, writable: bool) -> Any:
    if isinstance(value, Card | Cards):
        return structs.word_holding(type(value))
    if writable and type(value) is int:
        return structs.word_holding(_Whole)
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf" and value.ndim:
        return structs.ndarray_like(value, writable=writable)
    for kinds, field in ((bool | np.bool_, "flag"), (int | np.integer, "i64"), (float, "f64")):
        if isinstance(value, kinds):
            return getattr(structs, field)
    return structs.f32 if isinstance(value, np.float32) else None


def _filled(base: type[Struct], values: dict[str, Any]) -> Any:
    fields = {name: _field_for(value, writable=base is Struct) for name, value in values.items()}
    for name in (name for name, field in fields.items() if not field):
        raise StrategyError(
            f"The memory {name} is a {type(values[name]).__name__}. A compiled strategy can keep "
            "a number, a bool, a Card, Cards or a NumPy array; plain Python can keep anything."
        )
    record = structs.allocate(made_class(base, "self", **fields), 1)[0]
    for name, value in values.items():
        if isinstance(value, np.ndarray):
            ctypes.memmove(getattr(record, name), value.tobytes(), value.nbytes)
        else:
            setattr(record, name, value.bits if isinstance(value, Cards) else value)
    return record
