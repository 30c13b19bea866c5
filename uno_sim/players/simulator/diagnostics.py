"""Tells the author of a strategy or a house rule what went wrong, where, and in which position."""

import inspect
import re
import sys
import traceback
from dataclasses import replace
from types import FrameType
from typing import Any

from uno_sim.cards.card import Card
from uno_sim.cards.deck import NOT_A_CHOICE
from uno_sim.cards.editions import COLOURS, Rank, colour_name
from uno_sim.engine.enums import LAYING, NO_DECISION, Decision
from uno_sim.errors import HouseRuleError, StrategyError, UnsupportedRules, quoted
from uno_sim.players.api.answers import METHODS, OF_A_SEAT
from uno_sim.players.api.shared import ARRAY_FIX
from uno_sim.players.api.view import View
from uno_sim.players.simulator.compiled import cannot_compile
from uno_sim.players.simulator.house_rules import SeatedRule
from uno_sim.players.simulator.refusal import Refusal
from uno_sim.players.simulator.simulator import Fault, Simulator

_ASKERS = ("uno_sim.players.api", "uno_sim.players.simulator.interpreted")
_BUILT_INS = "uno_sim.strategies"
_LIBRARIES = ("uno_sim.", "numpy.", "functools", "enum")
_MISFIT = re.compile("shape|broadcast|dimension|size|out of (bounds|range)|one word")
_FOR_THE_CLASSIC_DECK = (
    "It may be written for the classic deck, with its 54 kinds of card and 15 ranks, and this deck"
    " has others. To adapt it, go by what a card does (`card.draws`, `card.skips`, `card in WILDS`)"
    " and not by a table of card numbers or ranks."
)


def explain(simulator: Simulator, fault: Fault) -> StrategyError:
    """Plays the game again alone and in Python, which gives a line even for compiled code."""
    who, schedule, game = simulator.running_in(fault.slot), simulator.schedule, fault.game
    where = int(schedule.block[game.episode]), int(schedule.rotation[game.episode]), game.number
    if isinstance(fault.__cause__, Refusal):
        is_rule, message = isinstance(who, SeatedRule), cannot_compile(who.name, fault.__cause__)
        if is_rule:
            return HouseRuleError(f"The house rule {message}", who.name, *where)
        return StrategyError(message, who.name, *where)
    returned = _LastReturn()
    if not simulator.opener and all(player.strategy for player in simulator.players):
        simulator, fault = _again(simulator, who, game.episode, returned) or (simulator, fault)
    view, cause = View(simulator.slots.book, fault.game), fault.__cause__
    is_rule = isinstance(who, SeatedRule)
    method = "" if is_rule else f" in {METHODS[Decision(fault.game.decision)]}"
    if fault.illegal:
        what = f"chose {_choices(view, fault.game.answer)}{method}, which is not legal"
    elif cause is None:
        what = f"raised an error{method} when compiled; try it as plain Python"
    elif _raised_at(cause):
        what = f"raised {type(cause).__name__}: {cause}"
    else:
        what = f"gave an answer{method} that cannot be used: {cause}"
    lines = [f"{'The house rule ' * is_rule}{who.name} {what}"]
    lines += [*_quote(_raised_at(cause) or returned.place), *describe(view)]
    if "'Cards' object is not subscriptable" in str(cause):
        lines.append("A set of cards has no order: loop over it, or take `list(cards)`.")
    if isinstance(cause, ValueError) and "read-only" in str(cause):
        lines.append(ARRAY_FIX)
    kind = HouseRuleError if is_rule else StrategyError
    if not simulator.rules.deck.has_classic_kinds and _is_a_misfit(cause):
        lines.append(_FOR_THE_CLASSIC_DECK)
        kind = kind if is_rule else UnsupportedRules
    error = kind("\n".join(lines), who.name, *where)
    error.__cause__ = cause
    return error


def describe(view: View) -> list[str]:
    hand = ", ".join(repr(card) for card in view.hand for _ in range(view.count(card)))
    owed = f", {view.owed} owed" if view.owed else ""
    colour = colour_name(view.colour, view.dark)
    lines = [
        f"  turn {view.turns}, on {view.top} (the colour is {colour}{owed})",
        f"  hand: {hand}",
        f"  hand sizes, from its own: {view.hand_sizes}",
    ]
    is_asked = view._game.decision != NO_DECISION
    return lines + [f"  legal: {_choices(view, view._game.legal)}"] * is_asked


def _is_a_misfit(cause: BaseException | None) -> bool:
    """Whether it looks like a card that is missing from a table."""
    is_sized = isinstance(cause, IndexError | ValueError | OverflowError)
    is_about_seats = str(cause).startswith(("tuple index", "range object", "index out of range"))
    fits = is_sized and bool(_MISFIT.search(str(cause))) and not is_about_seats
    is_for_a_card = isinstance(cause, KeyError) and isinstance(
        next(iter(cause.args), 0), Card | Rank
    )
    return fits or is_for_a_card


class _LastReturn:
    """A profiler that notes where the user's own code last returned."""

    place: tuple[str, int] | None = None

    def __call__(self, frame: FrameType, event: str, _: Any) -> None:
        asked = frame.f_back and _module(frame.f_back).startswith(_ASKERS)
        if event == "return" and asked and _is_users(frame):
            self.place = frame.f_code.co_filename, frame.f_lineno


def _again(
    simulator: Simulator, who: Any, episode: int, profiler: Any
) -> tuple[Simulator, Fault] | None:
    def in_python(listed: Any) -> Any:
        return tuple(replace(each, compiled=False) if each is who else each for each in listed)

    alone = simulator.schedule.of_episodes([episode])
    rules = replace(simulator.rules, house_rules=in_python(simulator.house_rules))
    again = Simulator(rules, in_python(simulator.players), alone, on_call=simulator.on_call)
    before = sys.getprofile()
    sys.setprofile(profiler)
    try:
        again.advance()
    except Fault as fault:
        return again, fault
    finally:
        sys.setprofile(before)
    profiler.place = None
    return None


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def _is_users(frame: FrameType) -> bool:
    module = _module(frame)
    if module == "uno_sim.strategies._habits.following":  # it only calls a player and its habits
        return False
    return module.startswith(_BUILT_INS) or not module.startswith(_LIBRARIES)


def _raised_at(error: BaseException | None) -> tuple[str, int] | None:
    """The innermost line in the file of the user's method."""
    frames = traceback.walk_tb(error.__traceback__) if error else ()
    places = [(inspect.getfile(frame), line) for frame, line in frames if _is_users(frame)]
    return next((place for place in reversed(places) if place[0] == places[0][0]), None)


def _quote(place: tuple[str, int] | None) -> list[str]:
    return [quoted(*place)] if place else []


def _choices(view: View, bits: int) -> str:
    decision = view._game.decision
    if not bits:
        return "nothing"
    if bits >> NOT_A_CHOICE & 3:
        return "a number out of range"
    numbers = [number for number in range(bits.bit_length()) if bits >> number & 1]
    if decision in LAYING:
        kinds = view._source.deck.codes
        return ", ".join(repr(view._card(n)) if n < kinds else f"card {n}" for n in numbers)
    if decision in OF_A_SEAT:
        return ", ".join(f"seat {number}" for number in numbers)
    return ", ".join(colour_name(n, view.dark) if n in COLOURS else str(n) for n in numbers)
