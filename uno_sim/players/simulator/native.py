"""A built-in strategy as machine code, by way of `jit`: it may use the engine's own dialect.

Compiled, `self` is a pair of structs: its parameters, with whatever `prepare` set, and its memory.
So the code depends only on their types, and a new value compiles nothing.
"""

import ctypes
from collections.abc import Callable, Mapping
from types import FunctionType
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from uno_sim.cards.card import Card, Cards
from uno_sim.cards.deck import NO_CARD, Deck
from uno_sim.engine.batch import Batch, DecisionQueue, slot_of
from uno_sim.engine.decisions import accept
from uno_sim.engine.enums import Decision
from uno_sim.engine.scheduler import sweep
from uno_sim.engine.state import Game
from uno_sim.jit import structs
from uno_sim.jit.cache import Entry, EntryPoint
from uno_sim.jit.hashing import (
    function_of,
    hash_of_code,
    members_of,
    names_reached,
)
from uno_sim.jit.intrinsics import (
    address_of,
    assume,
    at,
    copy_bytes,
    select,
    size_of,
)
from uno_sim.jit.known import Known
from uno_sim.jit.structs import Frozen, Handle, Struct, made_class
from uno_sim.players.api.base import Configurable
from uno_sim.players.api.sequences import BySeat, History
from uno_sim.players.api.strategy import Strategy
from uno_sim.players.api.view import View

Caller = Callable[[Any, Any], Any]  # calls one of its methods, given `self` and a view
Value = TypeVar("Value")

# By the name of `self`'s class, which has a hash of the user's code in it.
_entries: dict[tuple[Any, ...], EntryPoint] = {}
_by_class: "WeakKeyDictionary[type, dict[str, Any]]" = WeakKeyDictionary()


class Native:
    def __init__(self, owner: Configurable, callers: Mapping[Any, Caller]) -> None:
        self._callers, self._class = callers, type(owner)
        members = members_of(type(owner))
        functions: Any = callers.values()
        used = once_for_class(owner, "used", lambda: names_reached(functions, members))
        self._fixed = {
            name: value
            for name, value in owner._as_prepared.items()
            if name in used and _field_for(value, writable=False)
        }
        self._kept = {"_serial": 0} | {n: v for n, v in owner._memories.items() if n in used}
        self._remembers = len(self._kept) > 1
        self._structs = _struct_for(Frozen, self._fixed), _struct_for(Struct, self._kept)
        shared = sorted(used & members.keys() - owner._as_prepared.keys() - self._kept.keys())
        self._body = {name: _as_member(members[name]) for name in shared}
        # Text and tuples have no field, so they are compiled in, and a new value compiles anew.
        others = used & owner._as_prepared.keys() - self._fixed.keys() - self._kept.keys()
        self._body |= {name: _as_member(owner._as_prepared[name]) for name in sorted(others)}
        self._params: dict[Deck, Struct] = {}
        self._addresses: dict[tuple[Any, ...], int] = {}
        layout = [_layout_of(value) for value in (*self._fixed.values(), *self._kept.values())]
        constants = [owner._as_prepared[name] for name in sorted(others)]
        key = repr((list(self._fixed), layout, constants))
        self._self_class = once_for_class(owner, key, self._make_self_class)

    def entry(self, decision: Decision, known: Known, more: Known | None = None) -> int:
        """`known` is what it takes for granted, and `more` what a specialised one does too."""
        if more:  # such code may come into the cache at any time
            return self._entry_point(decision).address(known, more)
        if (key := (decision, *known.items())) not in self._addresses:
            self._addresses[key] = self._entry_point(decision).address(known)
        return self._addresses[key]

    def _entry_point(self, decision: Decision) -> EntryPoint:
        caller = self._callers[decision]
        asked = None if caller is choose_any else decision
        known_as = self._self_class.__name__, asked, caller
        if known_as not in _entries:
            function = _queue_entry(asked, caller, _self_finder(self._self_class, self._remembers))
            what = "the default decisions" if self._class is Strategy else self._class.__name__
            _entries[known_as] = EntryPoint(function, what)
        return _entries[known_as]

    def params(self, deck: Deck) -> Struct:
        if deck not in self._params:
            self._params[deck] = _filled(self._structs[0], self._fixed, deck, 1)[0]
        return self._params[deck]

    def memories(self, deck: Deck, count: int) -> Any:
        """So many, after one to reset them from."""
        return _filled(self._structs[1], self._kept, deck, 1 + count * self._remembers)

    def _make_self_class(self) -> Any:
        parts = dict(zip(("_params_fields", "_memory_fields"), self._structs, strict=True))
        name = f"{self._class.__name__}_{hash_of_code((parts, self._body))}"
        needs = (View, Card, BySeat, History)
        return made_class(Handle, name, parts=parts, needs=needs, **self._body)


def is_built_in(cls: type) -> bool:
    return cls.__module__.startswith("uno_sim.")


def once_for_class(owner: Any, key: str, make: Callable[[], Value]) -> Value:
    """Walking a class's code takes milliseconds, and a search makes an instance for each candidate.

    Only a built-in's is remembered, as a user's code may change at any time.
    """
    cls = type(owner)
    if not is_built_in(cls):
        return make()
    known = _by_class.setdefault(cls, {})
    if key not in known:
        known[key] = make()
    return known[key]


def _layout_of(value: Any) -> Any:
    return (value.dtype, value.shape) if isinstance(value, np.ndarray) else type(value)


def choose_any(strategy: Any, view: View) -> int:
    """A large built-in has one method for all decisions, and so compiles only once."""
    return strategy._choose_any(view)


def _self_finder(self_class: Any, remembers: bool) -> Callable[..., Any]:
    params_struct, memory_struct = self_class.parts.values()

    def find_self(place: Any, game: Game, index: int) -> Any:
        """With the memory at this index, which starts afresh if it was another game's."""
        memory = fresh = at(memory_struct, place.memories)
        if remembers:
            memory = at(memory_struct, place.memories + (1 + index) * size_of(fresh))
            if memory._serial != game.serial:
                copy_bytes(memory, fresh, size_of(fresh))
                memory._serial = game.serial
        return self_class(at(params_struct, place.params), memory)

    return find_self


def _queue_entry(decision: int | None, answer: Caller, find_self: Callable[..., Any]) -> Entry:
    """For one kind of decision, or with None for any."""
    is_fixed, fixed = decision is not None, decision or 0

    def answer_game(place: tuple[Batch, DecisionQueue], game: Game) -> int:
        batch, queue = place
        batch.run.answering = address_of(game)
        strategy = find_self(queue, game, slot_of(batch, game) * batch.book.seats + game.asked)
        asked = select(is_fixed, fixed, game.decision)
        assume(game.decision == asked)
        return accept(batch, game, asked, answer(strategy, View(batch.book, game)))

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

    def read(self: Any) -> Any:
        return member

    return property(read)


def _field_for(value: Any, writable: bool) -> Any:
    if isinstance(value, Card | Cards):
        return structs.holding(type(value))
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf" and value.ndim:
        return structs.ndarray_like(value, writable=writable)
    for kinds, field in ((bool | np.bool_, "flag"), (int | np.integer, "i64"), (float, "f64")):
        if isinstance(value, kinds):
            return getattr(structs, field)
    return structs.f32 if isinstance(value, np.float32) else None


def _struct_for(base: type[Struct], values: dict[str, Any]) -> Any:
    fields = {name: _field_for(value, writable=base is Struct) for name, value in values.items()}
    return made_class(base, "self", **fields)


def _filled(struct: Any, values: dict[str, Any], deck: Deck, count: int) -> Any:
    """So many structs, of which the first has the values."""
    made = structs.allocate(struct, count)
    for name, value in values.items():
        if isinstance(value, np.ndarray):
            ctypes.memmove(getattr(made[0], name), value.tobytes(), value.nbytes)
        elif isinstance(value, Card):
            setattr(made[0], name, (value._bits_in(deck) or 1 << NO_CARD).bit_length() - 1)
        else:
            setattr(made[0], name, value._bits_in(deck) if isinstance(value, Cards) else value)
    return made
