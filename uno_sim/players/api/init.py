"""A user's `__init__`, whose attributes are memory.

It runs again for each seat in each game, on a copy of the prepared instance. Beforehand it is tried
twice, to learn which attributes it sets and whether they always start alike. If they do, compiled
code can take those starts as it takes `memory(start)`.
"""

import copy
import inspect
import random
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from types import GeneratorType
from typing import Any

from uno_sim.cards.card import Cards
from uno_sim.cards.deck import in_play
from uno_sim.errors import InputError
from uno_sim.jit.hashing import members_of, names_reached
from uno_sim.players.api.parameters import TYPES
from uno_sim.players.api.shared import contents, is_container

ONLY_PLAIN = (
    "An argument of `__init__` is a parameter if its default is a number, a bool or text, as in"
    " `danger=2`. Make or load anything else in `prepare`."
)
# Thousands of games are in flight, so more than this for each is surely a model or a table.
_MOST_SECONDS, _MOST_BYTES = 0.05, 2**20
_CHANCE = frozenset(("random", "Random", "default_rng", "secrets", "urandom", "uuid4", "time"))


class Varying:
    """Stands for the start of a memory that may differ from game to game, and so can't compile."""


class OwnInit(staticmethod):
    """Holds a user's `__init__`, so that making an instance calls ours and all else calls theirs.

    A metaclass could do the same, but would clash with that of `ABC` or of a `Protocol`.
    """

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        if instance is not None and "_parameter_values" not in vars(instance):
            return instance._construct
        return self.__func__.__get__(instance, owner)

    def __reduce__(self) -> tuple[Any, ...]:
        return OwnInit, (self.__func__,)


@dataclass(frozen=True)
class Start:
    """How an instance's memory starts in each game."""

    keywords: dict[str, Any]
    values: dict[str, Any]
    borrowed: tuple[str, ...]  # the containers that `__init__` does not make itself

    def apply(self, instance: Any) -> None:
        _run(instance, self.keywords)
        for name in self.borrowed:
            vars(instance)[name] = copy.deepcopy(vars(instance)[name])


def arguments_of(init: Any) -> list[inspect.Parameter]:
    return list(inspect.signature(init).parameters.values())[1:]


def declared_by(init: Any) -> dict[str, tuple[type, Any]]:
    """The type and the default of each argument that can be a parameter."""
    found: dict[str, tuple[type, Any]] = {}
    for each in arguments_of(init):
        annotated = TYPES.get(getattr(each.annotation, "__name__", str(each.annotation)))
        if plain := TYPES.get(type(each.default).__name__):
            found[each.name] = annotated or plain, each.default
    return found


def keywords_for(cls: Any, params: dict[str, Any]) -> dict[str, Any]:
    """The parameters that its `__init__` takes. `**keywords` gets those that are not defaults."""
    keywords: dict[str, Any] = {}
    for each in arguments_of(cls.__init__):
        if each.kind is each.VAR_KEYWORD:
            keywords |= {k: v for k, v in params.items() if v != cls._parameters[k].default}
        elif each.name in params:
            keywords[each.name] = params[each.name]
        elif each.default is each.empty and each.kind is not each.VAR_POSITIONAL:
            raise InputError(
                f"{cls.__name__}.__init__ needs {each.name}, and nothing supplies it. {ONLY_PLAIN}"
            )
    return keywords


def tried_out(cls: Any, blank: Callable[[], Any], keywords: dict[str, Any]) -> Start:
    """`blank` makes an instance that `__init__` has not run on.

    Raises:
        InputError: if it makes something that belongs in `prepare`.
    """
    luck, instance = random.getstate(), blank()
    held = (instance, *vars(instance).values())
    shared = {id(each): each for each in held if not is_container(each)}
    first, seconds = _trial(instance, keywords)
    second, seconds_again = _trial(blank(), keywords)
    same = {name for name in first if name in second and first[name] is second[name]}
    borrowed = tuple(name for name in first if name in same and is_container(first[name]))
    for name, value in first.items():
        if callable(getattr(cls, name, None)) and cls._defines(name) and not callable(value):
            raise InputError(
                f"{cls.__name__}.__init__ sets self.{name}, which hides the method {name}."
                " Give the attribute another name."
            )
        if (name not in same or name in borrowed) and not _is_light(value, shared):
            raise _belongs_in_prepare(cls, f"self.{name} is too large or cannot be copied")
    if min(seconds, seconds_again) > _MOST_SECONDS:
        raise _belongs_in_prepare(cls, f"it takes {seconds_again:.2f} seconds")
    names = names_reached([cls.__init__], members_of(cls))
    is_steady = luck == random.getstate() and names.isdisjoint(_CHANCE)
    values = {
        name: value if is_steady and _alike(first.get(name), second.get(name)) else Varying()
        for name, value in (second | first).items()
    }
    values |= {name: copy.deepcopy(values[name]) for name in borrowed}
    return Start(keywords, values, borrowed)


def _run(instance: Any, keywords: dict[str, Any]) -> set[str]:
    """Returns the names that it assigns to."""
    vars(instance)["_assigned_by_init"] = set()
    with in_play(None):  # what it sets up must suit any deck
        type(instance).__init__(instance, **keywords)
    return vars(instance).pop("_assigned_by_init")


def _trial(instance: Any, keywords: dict[str, Any]) -> tuple[dict[str, Any], float]:
    """What `__init__` sets, and the time that it takes."""
    before, began = dict(vars(instance)), time.perf_counter()
    assigned = _run(instance, keywords)
    seconds = time.perf_counter() - began
    return {
        name: value
        for name, value in vars(instance).items()
        if name in (*assigned, *instance._memories) or value is not before.get(name, before)
    }, seconds


def _alike(first: Any, second: Any) -> bool:
    if isinstance(first, Cards):
        return isinstance(second, Cards) and first == second
    return list(contents(first)) == list(contents(second))


def _is_light(value: Any, shared: dict[int, Any]) -> bool:
    """A pipe, a socket or a lock cannot be copied, and a model or a table is large."""
    if isinstance(value, GeneratorType):
        return True
    copies = dict(shared)
    try:
        copy.deepcopy(value, copies)
    except Exception:
        return False
    return sum(sys.getsizeof(copies[key]) for key in copies.keys() - shared.keys()) <= _MOST_BYTES


def _belongs_in_prepare(cls: type, why: str) -> InputError:
    return InputError(
        f"{cls.__name__}.__init__ runs for each seat in every game, and {why}. Load a model, open"
        " a file or start a program in `def prepare(self)`, which runs once."
    )
