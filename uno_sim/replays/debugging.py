"""Plays a game with users' strategies as plain Python, and opens `pdb` where one fails."""

import pdb
import sys
import traceback
from contextlib import suppress
from dataclasses import replace
from types import FrameType
from typing import Any

from uno_sim.errors import StrategyError
from uno_sim.playing.log import LoggedTable
from uno_sim.playing.schedule import Player
from uno_sim.playing.table import Fault
from uno_sim.replays import layout
from uno_sim.replays.archive import ROOM, Archive, Rerun
from uno_sim.replays.batches import Batch
from uno_sim.replays.telling import Teller
from uno_sim.running.players import seat_players
from uno_sim.running.watchdog import watched_finish


def play_in_debugger(archive: Archive, batch: Batch, seat: int | None) -> Rerun:
    players = [_as_python(player) for player in seat_players(batch.variant.players)]
    table = LoggedTable(batch.variant.rules, players, batch.schedule, ROOM)
    try:
        games = watched_finish(table, archive.experiment.time_limit)
    except StrategyError as error:
        print(*_moves_so_far(table, batch, error.number, seat), "", error, "", sep="\n", flush=True)
        culprit = next(player for player in players if player.name == error.player)
        trace = error.__cause__ and error.__cause__.__traceback__
        if trace and any(_belongs_to(culprit, frame) for frame, _ in traceback.walk_tb(trace)):
            print("The debugger stands where that was raised. Type `help`, or `q` to leave.")
            pdb.post_mortem(trace)
        else:
            print(
                "The debugger stands at the start of that decision. Type `help`, or `q` to leave."
            )
            _stop_at(table.happened, culprit, LoggedTable(table.rules, players, batch.schedule, 1))
        raise
    return archive.rerun(batch, games, table.entries())


def _as_python(player: Player) -> Player:
    built_in = type(player.strategy).__module__.startswith("uno_sim.strategies.")
    return player if built_in else replace(player, compiled=False)


def _moves_so_far(table: LoggedTable, batch: Batch, number: int, seat: int | None) -> list[str]:
    entries, names = table.entries(), batch.names_by_seat()
    teller = Teller(len(names), list(table.rules.penalties), seat)
    lines = teller.tell(entries[entries["number"] == number])
    return list(layout.in_columns(lines, names, layout.unpainted))


def _belongs_to(player: Player, frame: FrameType) -> bool:
    """Whether this is one of the strategy's own methods, and not a default."""
    inherited = frame.f_globals.get("__name__", "").startswith("uno_sim.contract")
    return not inherited and isinstance(frame.f_locals.get("self"), type(player.strategy))


def _stop_at(events: int, culprit: Player, table: LoggedTable) -> None:
    """Plays in this thread, up to the strategy's first call after so many events."""

    def watch(frame: FrameType, event: str, _: Any) -> None:
        if event == "call" and table.happened == events and _belongs_to(culprit, frame):
            sys.setprofile(profiler)
            pdb.Pdb().set_trace(frame)

    profiler, tracer = sys.getprofile(), sys.gettrace()
    sys.setprofile(watch)
    try:
        with suppress(Fault):  # the failure once more, or leaving the debugger
            table.advance()
    finally:
        sys.settrace(tracer)
        sys.setprofile(profiler)
