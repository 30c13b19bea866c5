"""Whether a strategy or a house rule runs as machine code, and which compiler makes that.

A user's code goes through `compiler`, which keeps to Python's meaning. What a class has unchanged
from a built-in goes through `native`.
"""

import copy
from functools import lru_cache
from types import FunctionType
from typing import Any
from weakref import WeakKeyDictionary

from uno_sim.cards.deck import Deck
from uno_sim.engine.enums import Decision
from uno_sim.engine.knowledge import KNOWLEDGE
from uno_sim.errors import HouseRuleError, StrategyError
from uno_sim.jit.cache import compiler_is_off
from uno_sim.jit.hashing import members_of, names_mentioned, names_reached
from uno_sim.jit.known import Known
from uno_sim.players.api.answers import METHODS, answerer, makes
from uno_sim.players.api.base import Configurable
from uno_sim.players.api.house_rule import HouseRule, callers_of
from uno_sim.players.api.strategy import Strategy
from uno_sim.players.api.view import View
from uno_sim.players.simulator.native import Native, choose_any, is_built_in, once_for_class
from uno_sim.players.simulator.refusal import Refusal

CHOSEN: Any = "chosen"  # a value of `compiled`: see `choosing`
_WAY_OUT = "To let it run as plain Python, remove `compiled = True`, or give it `compiled: false`."

_compiled: "WeakKeyDictionary[Configurable, Compiled]" = WeakKeyDictionary()


class Compiled:
    """The code of one instance. Each decision or hook is in `native` or in `program`."""

    def __init__(self, owner: Any) -> None:
        callers, built_in, mentioned = once_for_class(owner, "survey", lambda: _survey(owner))
        self.native = Native(owner, built_in) if built_in else None
        self.program: Any = None
        self.refusal: Refusal | None = None
        if rest := {key: each for key, each in callers.items() if key not in built_in}:
            from uno_sim.players.compiler.program import Program  # a run of built-ins needs none

            try:
                self.program = Program(owner, rest)
            except Refusal as refusal:
                self.refusal = type(refusal)(
                    *refusal.args
                )  # without the frames, which hold the owner
        names = mentioned | {name for body in self._bodies() for name in body.pieces}
        read = _with_the_views(frozenset(names))
        self.reads_history, self.reads_shown = "history" in read, "shown" in read
        self.reads_knowledge = not read.isdisjoint(KNOWLEDGE)

    def entry(self, key: Any, deck: Deck, known: Known, more: Known | None = None) -> int:
        """The entry point for a decision or a hook.

        `known` is what it takes for granted, and `more` what a specialised one does too.
        """
        if self.program and key in self.program.bodies:
            return self.program.address(key, deck, known, more)
        assert self.native
        return self.native.entry(key, known, more)

    def _bodies(self) -> list[Any]:
        return list(self.program.bodies.values()) if self.program else []

    @property
    def why_not(self) -> Refusal | None:
        """Its refusal, or else a trap that has come so often that plain Python is faster."""
        return self.refusal or (self.program and self.program.frequent_trap)

    @property
    def undoes_actions(self) -> bool:
        return any(body.undoes_actions for body in self._bodies())


def compiled(owner: Configurable) -> Compiled:
    if owner not in _compiled:
        _compiled[owner] = Compiled(owner)
    return _compiled[owner]


def with_numbers(owner: Strategy, **values: Any) -> Strategy:
    """A copy of a user's strategy, with other numbers in some attributes that `prepare` set.

    They are data to its machine code, so that is not translated again.
    """
    twin = owner._with_memory()
    vars(twin).update(values, _shared_by_seats=vars(owner)["_shared_by_seats"] | values)
    code = _compiled[twin] = copy.copy(compiled(owner))
    if code.program:
        code.program = code.program.with_data(code.program.data.with_fields(owner, values))
    return twin


def _survey(owner: Any) -> tuple[dict[Any, Any], dict[Any, Any], set[str]]:
    """What calls each decision or hook; those that are all built in; and the names in its code."""
    members, callers = members_of(type(owner)), _callers_of(owner)
    users, reached = _users_members(owner), names_reached(callers.values(), members)
    built_in = {
        key: caller
        for key, caller in callers.items()
        if isinstance(owner, Strategy) and users.isdisjoint(names_reached([caller], members))
    }
    if users & reached:
        built_in = {key: each for key, each in built_in.items() if each is choose_any}
    used = sorted(reached & members.keys())
    return callers, built_in, names_mentioned({name: members[name] for name in used})


@lru_cache(maxsize=64)
def _with_the_views(names: frozenset[str]) -> frozenset[str]:
    """And the names that the view's members among them reach."""
    of_view = [vars(View)[name] for name in names & vars(View).keys()]
    return names | names_reached(of_view, vars(View))


def _callers_of(owner: Any) -> dict[Any, Any]:
    if isinstance(owner, HouseRule):
        return dict(callers_of(owner))
    own = [decision for decision in Decision if makes(owner, decision)]
    return {decision: _caller_for(owner, decision) for decision in own or Decision}


def _caller_for(strategy: Strategy, decision: Decision) -> Any:
    definer = next(each for each in type(strategy).__mro__ if METHODS[decision] in vars(each))
    is_shared = "_choose_any" in vars(definer) and is_built_in(definer)
    return choose_any if is_shared else answerer(strategy, decision)


def _users_members(owner: Any) -> set[str]:
    """What of a built-in's or of the interface a user's class overrides, apart from parameters."""
    own = [cls for cls in type(owner).__mro__[:-1] if not is_built_in(cls)]
    names = {name for cls in own for name in vars(cls)}
    if any(isinstance(vars(cls).get("prepare"), FunctionType) for cls in own):
        names |= set() if hasattr(owner, "_choose_any") else owner._as_prepared.keys()
    ours = {name for cls in type(owner).__mro__ if is_built_in(cls) for name in vars(cls)}
    return (names & (ours | owner._as_prepared.keys())) - owner._parameters.keys()


def way_of(owner: Configurable, override: bool | None) -> Any:
    """True, False or CHOSEN. To inherit `compiled = True` from a built-in is not to insist."""
    if compiler_is_off():
        return False
    if override is not None:
        return override
    classes = type(owner).__mro__
    sayer = next((cls for cls in classes if "compiled" in vars(cls)), None)
    if sayer is None or not vars(sayer)["compiled"]:
        return False
    return CHOSEN if is_built_in(sayer) and not is_built_in(classes[0]) else True


def wants_compiling(owner: Configurable, override: bool | None) -> bool:
    way = way_of(owner, override)
    return not compiled(owner).why_not if way == CHOSEN else bool(way)


def insisted(owner: Configurable, name: str) -> Compiled:
    """Its code, for a player or a house rule of this name.

    Raises:
        StrategyError: if it cannot be compiled.
    """
    code = compiled(owner)
    if code.refusal and isinstance(owner, HouseRule):
        raise HouseRuleError(f"The house rule {cannot_compile(name, code.refusal)}", name)
    if code.refusal:
        raise StrategyError(cannot_compile(name, code.refusal), name)
    return code


def cannot_compile(name: str, refusal: Refusal) -> str:
    return f"{name} cannot be compiled: {refusal}\n{_WAY_OUT}"
