"""Decides which of a class's methods are ours to call, and warns of those that nobody calls.

A class may spell "colour" the American way, and may have a helper of its own with the name of one
of our rarer methods. So a method with such a name counts as ours only if it takes our arguments and
the class does not call it itself.
"""

import inspect
import warnings
from types import FunctionType
from typing import Any

from uno_sim import parse
from uno_sim.jit.hashing import function_of, members_of, names_in

# The methods whose names a helper may have. Every new method belongs here.
_MAY_BE_HELPERS = (
    *("extend_set", "name_roulette", "score_roulette", "name_target", "score_target"),
    *("cannot_play", "also_playable", "cards_to_take"),
)
_AMERICAN = {"name_color": "name_colour", "score_color": "score_colour"}
# What other programs call our methods.
_OTHER_NAMES = {
    **dict.fromkeys(
        ("choose_colour", "pick_colour", "select_colour", "wild_colour"), "name_colour"
    ),
    **dict.fromkeys(("play", "play_card", "choose_card", "select_card", "lay_card"), "lay"),
    **dict.fromkeys(("play_drawn", "play_drawn_card"), "lay_drawn"),
    **dict.fromkeys(("choose_target", "pick_target", "select_target"), "name_target"),
    **dict.fromkeys(("challenge", "stack"), "answer_draw"),
    **dict.fromkeys(("can_play", "can_lay", "is_legal", "is_allowed", "is_playable"), "allows"),
    **dict.fromkeys(("on_turn", "start_turn", "on_turn_start", "before_play"), "before_turn"),
    **dict.fromkeys(("after_play", "on_play", "on_lay", "on_card_played"), "after_lay"),
}


def is_ours(value: Any) -> bool:
    """Whether a class or a method belongs to the interface, and not to somebody's use of it."""
    return str(getattr(value, "__module__", "")).startswith(f"{__package__}.")


def sort_out_methods(cls: Any) -> None:
    """Sets `_helpers` and `_warnings`, and gives American methods their British names too."""
    ours = members_of(next(base for base in cls.__mro__ if is_ours(base)))
    ours = {name: each for name, each in ours.items() if _is_public_method(name, each)}
    members = {name: each for name, each in members_of(cls).items() if not is_ours(each)}
    functions = {name: function_of(each) for name, each in members.items()}
    functions = {name: each for name, each in functions.items() if isinstance(each, FunctionType)}
    called = {name for own, each in functions.items() for name in names_in(each) if name != own}

    def could_be(name: str, method: str) -> bool:
        return name not in called and _takes_the_same(members[name], ours[method])

    doubtful = [name for name in _MAY_BE_HELPERS if name in members and name in ours]
    cls._helpers = frozenset(name for name in doubtful if not could_be(name, name))
    for name, method in _AMERICAN.items():
        is_nearer = name in members and _depth(cls, name) < _depth(cls, method)
        if is_nearer and method in ours and could_be(name, method):
            setattr(cls, method, members[name])
    near_misses = sorted(
        f"{cls.__name__}.{name} is never called. Did you mean {meant}?"
        for name in vars(cls).keys() & functions.keys() - ours.keys() - _AMERICAN.keys()
        if (meant := _meant(name, ours)) and not cls._defines(meant) and could_be(name, meant)
    )
    cls._warnings = tuple(near_misses)
    for warning in cls._warnings:
        warnings.warn(warning, stacklevel=3)


def _is_public_method(name: str, member: Any) -> bool:
    return isinstance(member, FunctionType) and not name.startswith("_")


def _depth(cls: type, name: str) -> int:
    """How far up the bases the name is defined."""
    bases = cls.__mro__
    return next((depth for depth, base in enumerate(bases) if name in vars(base)), len(bases))


def _takes_the_same(member: Any, ours: FunctionType) -> bool:
    """A method that asks for the view under another word is taken to want something else."""
    if not isinstance(member, FunctionType):
        return False
    own, wanted = (list(inspect.signature(each).parameters.values()) for each in (member, ours))
    if len(own) != len(wanted) or any(each.kind > each.POSITIONAL_OR_KEYWORD for each in own):
        return False
    return len(own) < 2 or own[1].name not in ("hand", "card", "cards", "colour", "color")


def _meant(name: str, ours: dict[str, Any]) -> str | None:
    if name.startswith("_"):
        return None
    joined = parse.british(name.lower()).replace("_", "").replace("color", "colour")
    known = {each: each for each in ours} | {k: v for k, v in _OTHER_NAMES.items() if v in ours}
    same = (method for each, method in known.items() if each.replace("_", "") == joined)
    return next(same, None) or parse.misspelt(name, ours)
