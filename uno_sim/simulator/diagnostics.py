"""Tells a strategy's author what went wrong: where in the code, and in which position."""

import inspect
import linecache
import sys
import traceback
from dataclasses import replace
from types import FrameType
from typing import Any

from uno_sim.cards import CHALLENGE_CODE, COLOUR_NAMES, COLOURS, Cards
from uno_sim.engine.enums import Decision
from uno_sim.errors import StrategyError
from uno_sim.simulator.simulator import Fault, Simulator
from uno_sim.strategy_api.answers import METHODS
from uno_sim.strategy_api.view import View

_OURS = tuple(
    f"uno_sim.{layer}" for layer in ("cards", "strategy_api", "engine", "jit", "simulator")
)
_ASKERS = ("uno_sim.strategy_api", "uno_sim.simulator.interpreted")
_LIBRARIES = (*_OURS, "numpy.", "functools", "enum")


def explain(simulator: Simulator, fault: Fault) -> StrategyError:
    """Plays the game again alone and in Python, which gives a line even for compiled code."""
    game, index = simulator.slots.games[fault.slot], simulator.player_in(fault.slot)
    name, schedule, episode = simulator.players[index].name, simulator.schedule, game.episode
    returned = _LastReturn()
    if not simulator.opener and all(player.strategy for player in simulator.players):
        simulator, fault = _again(simulator, index, episode, returned) or (simulator, fault)
    view = simulator.slots.views[fault.slot]
    method, cause = METHODS[Decision(view._game.decision)], fault.__cause__
    place = _raised_at(cause) or returned.place
    if fault.illegal:
        what = f"chose {_choices(view, view._game.answer)} in {method}, which is not legal"
    elif isinstance(cause, AttributeError) and cause.name == "bits" and not _raised_at(cause):
        what = f"answered {cause.obj!r} in {method}, which takes a Card or Cards"
    elif str(cause).startswith("float() argument") and not _raised_at(cause):
        what = "returned a score that is not a number. Is a `return` missing?"
    elif cause:
        what = f"raised {type(cause).__name__}: {cause}"
    else:
        what = f"raised an error in {method} when compiled; try it as plain Python"
    lines = [f"{name} {what}", *_quote(place), *describe(view)]
    block, rotation = int(schedule.block[episode]), int(schedule.rotation[episode])
    error = StrategyError("\n".join(lines), name, block, rotation, game.number)
    error.__cause__ = cause
    return error


def describe(view: View) -> list[str]:
    hand = ", ".join(repr(card) for card in view.hand for _ in range(view.count(card)))
    owed = f", {view.owed} owed" if view.owed else ""
    return [
        f"  turn {view.turns}, on {view.top} (the colour is {COLOUR_NAMES[view.colour]}{owed})",
        f"  hand: {hand}",
        f"  hand sizes, from its own: {view.hand_sizes}",
        f"  legal: {_choices(view, view._game.legal)}",
    ]


class _LastReturn:
    """A profiler that notes where the strategy's own code last returned."""

    place: tuple[str, int] | None = None

    def __call__(self, frame: FrameType, event: str, _: Any) -> None:
        asked = frame.f_back and _module(frame.f_back).startswith(_ASKERS)
        if event == "return" and asked and _is_users(frame):
            self.place = frame.f_code.co_filename, frame.f_lineno


def _again(
    simulator: Simulator, index: int, episode: int, profiler: Any
) -> tuple[Simulator, Fault] | None:
    players = list(simulator.players)
    players[index] = replace(players[index], compiled=False)
    schedule, one = simulator.schedule, slice(episode, episode + 1)
    alone = replace(
        schedule,
        block=schedule.block[one],
        rotation=schedule.rotation[one],
        seating=schedule.seating[one],
    )
    again, before = Simulator(simulator.rules, players, alone), sys.getprofile()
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
    return not _module(frame).startswith(_LIBRARIES)


def _raised_at(error: BaseException | None) -> tuple[str, int] | None:
    """The innermost line in the file of the strategy's method."""
    frames = traceback.walk_tb(error.__traceback__) if error else ()
    places = [(inspect.getfile(frame), line) for frame, line in frames if _is_users(frame)]
    return next((place for place in reversed(places) if place[0] == places[0][0]), None)


def _quote(place: tuple[str, int] | None) -> list[str]:
    if place is None:
        return []
    return [f"  {place[0]}, line {place[1]}: {linecache.getline(*place).strip()}"]


def _choices(view: View, bits: int) -> str:
    decision = view._game.decision
    if not bits:
        return "nothing"
    if bits >> CHALLENGE_CODE + 1:
        return "a number out of range"
    if decision < Decision.NAME_COLOUR:
        return ", ".join(map(repr, Cards(bits)))
    numbers = [int(number) for number in Cards(bits)]
    if decision == Decision.SWAP:
        return ", ".join(f"seat {number}" for number in numbers)
    return ", ".join(COLOUR_NAMES[n] if n in COLOURS else str(n) for n in numbers)
