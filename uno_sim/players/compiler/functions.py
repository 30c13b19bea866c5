"""What compiled code may call: the list of built-ins and library functions, and users' own."""

import itertools
import math
import operator
import statistics
from collections import Counter, defaultdict, deque
from collections.abc import Hashable
from types import FunctionType
from typing import Any

import numpy as np

from uno_sim.cards import card as cards
from uno_sim.jit.hashing import is_standard
from uno_sim.players.api import answers, house_rule, strategy
from uno_sim.players.compiler import game, library, numbers, operations, prelude
from uno_sim.players.compiler.builder import Primitive
from uno_sim.players.compiler.containers import Translator
from uno_sim.players.compiler.kinds import Value, const, is_const

_FROM_C = (
    "sqrt",
    "exp",
    "log2",
    "log10",
    "log1p",
    "tanh",
    "sin",
    "cos",
    "tan",
    "atan",
    "asin",
    "acos",
    "sinh",
    "cosh",
    "expm1",
)
_OF_ITERTOOLS = ("chain", "combinations", "product", "pairwise")
_USE_THE_VIEW = "Use `view.random()` or `view.below(n)`, which keep games repeatable"


@Primitive
def _type(t: Translator, value: Value) -> Value:
    cls = type(t.program.owner) if value == operations.SELF else operations.class_of(value)
    return const(cls or t.misfit("`type`", value))


@Primitive
def _is_subclass(t: Translator, cls: Value, base: Value) -> Any:
    if not is_const(cls, type) or not is_const(base, type):
        t.misfit("`issubclass`", cls, base)
    return t.flag(issubclass(cls.kind.value, base.kind.value))


_FORMS: dict[Any, Any] = {
    **operations.OPERATORS,
    **{
        each: getattr(prelude, f"{each.__name__}_")
        for each in (
            *(range, iter, next, enumerate, zip, reversed, map, filter, any, all),
            *(sum, max, min, sorted, bool, int, float, round, divmod),
            *(list, tuple, deque, dict, defaultdict, set, frozenset),
        )
    },
    pow: operations.OPERATORS[operator.pow],
    isinstance: operations.is_instance,
    issubclass: _is_subclass,
    type: _type,
    str: operations.to_text,
    hasattr: operations.has_attribute,
    getattr: operations.get_attribute,
    super: operations.parent,
    Counter: prelude.counter,
    dict.fromkeys: prelude.from_keys,
    **{getattr(operator, name): getattr(prelude, name) for name in ("itemgetter", "attrgetter")},
    **{getattr(itertools, name): getattr(prelude, name) for name in _OF_ITERTOOLS},
    statistics.mean: prelude.mean,
    math.trunc: numbers.to_whole("trunc", math.trunc),
    **{getattr(math, name): numbers.c_function(name) for name in _FROM_C},
    **{
        getattr(math, name): getattr(prelude, name)
        for name in ("log", "fabs", "prod", "comb", "gcd", "factorial")
    },
    math.pow: numbers.c_function("pow", 2),
    math.floor: numbers.to_whole("floor", math.floor),
    math.ceil: numbers.to_whole("ceil", math.ceil),
    math.isfinite: numbers.is_finite,
    math.isinf: prelude.is_infinite,
    math.isnan: prelude.is_nan,
    np.zeros: prelude.zeros_,
    **{
        getattr(np, name): getattr(prelude, name)
        for name in ("ones", "full", "array", "sqrt", "absolute")
    },
    **{
        getattr(np, n): getattr(prelude.Array, n)
        for n in ("sum", "max", "min", "mean", "argmax", "argmin")
    },
    cards.Card: game.to_card,
    cards.Cards: prelude.cards_,
    **{
        getattr(house_rule.Table, name): game.view_method(name, prelude.as_cards)
        for name in library.OPERATIONS
        if isinstance(getattr(house_rule.Table, name, None), FunctionType)
    },
    # The rest of `players.api` compiles as it is written.
    cards.keep_best: prelude.keep_best,
    strategy.Strategy.best_scored: prelude.best_scored,
    strategy._any_of: prelude.any_of,
    answers._card_in_question: prelude.card_in_question,
    answers._yes_or_no: prelude.yes_or_no,
    answers._extend_set: prelude.extend_set,
    answers._only: prelude.only,
    house_rule._bar_cards: prelude.bar_cards,
    house_rule._allow_cards: prelude.allow_cards,
}


def compiled_form(t: Translator, function: Any) -> Primitive | FunctionType:
    if isinstance(function, Hashable) and function in _FORMS:
        return _FORMS[function]
    is_python = isinstance(function, FunctionType)
    if isinstance(function, Primitive) or (is_python and not _is_from_a_library(function)):
        return function
    owner = getattr(function, "__self__", None)
    module = getattr(function, "__module__", None) or type(owner).__module__
    name = getattr(function, "__name__", type(function).__name__)
    if module.lstrip("_").startswith(("random", "numpy.random", "secrets")):
        t.refuse(f"it calls `{name}`, which is random. {_USE_THE_VIEW}")
    return t.refuse(f"`{name}` does not compile")


def _is_from_a_library(function: FunctionType) -> bool:
    """Those of Python's, NumPy's and our own compile only if they are listed here."""
    module = str(function.__globals__.get("__name__"))
    if module.startswith("uno_sim."):
        return not module.startswith((__package__, "uno_sim.strategies", "uno_sim.players.api"))
    return module.startswith("numpy.") or is_standard(module)
