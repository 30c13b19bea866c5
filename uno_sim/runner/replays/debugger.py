"""Plays with users' strategies and house rules as plain Python, and opens `pdb` at a fault."""

import pdb
import sys
import traceback
from contextlib import suppress
from dataclasses import replace
from functools import partial
from types import FrameType
from typing import Any

from uno_sim.errors import HouseRuleError, StrategyError
from uno_sim.players.simulator.recorders.choices import Following
from uno_sim.players.simulator.recorders.log import EventLog
from uno_sim.players.simulator.schedule import Player
from uno_sim.players.simulator.simulator import Fault, Simulator
from uno_sim.runner.players import seat_players, seat_rules
from uno_sim.runner.replays import layout
from uno_sim.runner.replays.archive import ROOM, Archive, Rerun, Selection
from uno_sim.runner.replays.transcript import TranscriptWriter
from uno_sim.workers.timeouts import watched_finish


def play_in_debugger(archive: Archive, selection: Selection, seat: int | None) -> Rerun:
    """Every player is asked. One whose choices were stored still plays those."""
    experiment = archive.with_code_of(selection.variant.players)
    variant, choices = selection.variant_in(experiment), archive.choices_for(selection)
    players = [_as_python(player) for player in seat_players(variant.players)]
    rules = seat_rules(variant.rules)
    in_python = tuple(replace(each, compiled=False) for each in rules.house_rules)
    log, rules = EventLog(ROOM), replace(rules, house_rules=in_python)
    tape = Following(choices, asked=choices.players) if choices else None
    table = partial(Simulator, rules, players, selection.schedule)
    simulator = table(recorder=log, tape=tape)
    try:
        games = watched_finish(simulator, archive.experiment.time_limit)
    except StrategyError as error:
        print(
            *_moves_so_far(simulator, selection, error.number, seat),
            "",
            error,
            "",
            sep="\n",
            flush=True,
        )
        if isinstance(error, HouseRuleError):
            culprit = next(type(each.rule) for each in in_python if each.name == error.player)
        else:
            culprit = next(type(each.strategy) for each in players if each.name == error.player)
        trace = error.__cause__ and error.__cause__.__traceback__
        if trace and any(_belongs_to(culprit, frame) for frame, _ in traceback.walk_tb(trace)):
            print("The debugger stands where that was raised. Type `help`, or `q` to leave.")
            pdb.post_mortem(trace)
        else:
            print(
                "The debugger stands at the start of that decision. Type `help`, or `q` to leave."
            )
            again = table(recorder=EventLog(1), tape=tape)
            _stop_at(log.happened, culprit, again)
        raise
    return archive.rerun(selection, games, log.entries())


def _as_python(player: Player) -> Player:
    built_in = type(player.strategy).__module__.startswith("uno_sim.strategies.")
    return player if built_in else replace(player, compiled=False)


def _moves_so_far(simulator: Any, selection: Selection, number: int, seat: int | None) -> list[str]:
    entries, names = simulator.recorder.entries(), selection.names_by_seat()
    writer = TranscriptWriter(simulator.rules, len(names), seat)
    lines = writer.tell(entries[entries["number"] == number])
    return list(layout.in_columns(lines, names, layout.unpainted))


def _belongs_to(culprit: type, frame: FrameType) -> bool:
    """Whether this is one of the class's own methods, and not a default."""
    inherited = frame.f_globals.get("__name__", "").startswith("uno_sim.players.api")
    return not inherited and isinstance(frame.f_locals.get("self"), culprit)


def _stop_at(events: int, culprit: type, simulator: Any) -> None:
    """Plays in this thread, up to the class's first call after so many events."""

    def watch(frame: FrameType, event: str, _: Any) -> None:
        if (
            event == "call"
            and simulator.recorder.happened == events
            and _belongs_to(culprit, frame)
        ):
            sys.setprofile(profiler)
            pdb.Pdb().set_trace(frame)

    profiler, tracer = sys.getprofile(), sys.gettrace()
    sys.setprofile(watch)
    try:
        with suppress(Fault):  # the failure once more, or leaving the debugger
            simulator.advance()
    finally:
        sys.settrace(tracer)
        sys.setprofile(profiler)
