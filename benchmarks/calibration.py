"""Are cards dealt as often as they are held? Dealt % less held %, ± its 95% interval (hands).

One strategy plays every seat of real games. At some turns, the cards that the seat cannot see are
dealt many times, with that strategy assumed. For each rival, this gives a chance that it holds the
current colour. The chances are sorted into fifths of their range, and each fifth's mean is compared
with how often those rivals did hold the colour.
"""

import itertools
import time
from collections.abc import Iterator
from random import Random
from typing import Any, NamedTuple

import numpy as np

from benchmarks.measuring import OPTIONS, header, row
from uno_sim import Position
from uno_sim.engine.batch import Batch
from uno_sim.engine.enums import Decision, Event
from uno_sim.engine.state import Game
from uno_sim.jit.cache import PythonEntry
from uno_sim.jit.intrinsics import at
from uno_sim.players.simulator.play import finish
from uno_sim.players.simulator.schedule import Player, Schedule
from uno_sim.players.simulator.simulator import Callback, Recorder, Simulator
from uno_sim.position.choices import seated
from uno_sim.position.context import Context
from uno_sim.position.determinise import deals_of
from uno_sim.position.raw import as_array, read_as
from uno_sim.rules.options import Traits, read_rules

HANDS, DEALS = 30_000, 64
TURNS_TO_A_POSITION = 12  # so that positions of one game have little in common
GAMES_AT_ONCE, MOST_TURNS = 16, 400
CASES = {
    f"calibration {strategy} {preset} {seats}": (strategy, preset, seats)
    for strategy in ("champion", "casual")
    for preset in ("baratov", "official")
    for seats in (2, 4)
}


class Fifth(NamedTuple):
    number: int
    rivals: int
    dealt: float
    held: float
    error: float  # the standard one, of their difference


def real_positions(strategy: Any, preset: str, seats: int, seed: int) -> Iterator[Position]:
    """Without end."""
    rules, rng, games = read_rules({"preset": preset, "max_turns": MOST_TURNS}), Random(seed), []

    def watch(batch_address: int, game_address: int) -> int:
        event = at(Batch, batch_address).run.event
        is_a_turn = event.event == Event.ASKED and event.value == Decision.LAY
        if is_a_turn and rng.randrange(TURNS_TO_A_POSITION) == 0:
            games.append(read_as(Game, at(Game, game_address)))
        return 0

    watcher, blocks = PythonEntry(watch), np.arange(GAMES_AT_ONCE)
    simulator = Simulator(
        rules,
        [Player("", seated(strategy))],
        Schedule(seed, blocks, 0 * blocks, np.zeros((GAMES_AT_ONCE, seats), np.int16)),
        recorder=Recorder(Callback(watcher.address, Game())),
        keep=("knowledge", "shown", "history"),
    )
    context = Context(rules, [Traits()] * seats, matches=False)
    while True:
        simulator.restart(GAMES_AT_ONCE, rng.getrandbits(62))
        finish(simulator)
        yield from (Position._of(context, game, rng.getrandbits(62)) for game in games)
        games.clear()


def chances(position: Position, assume: Any) -> Iterator[tuple[float, float, bool]]:
    """For each rival: the dealt chance, by each half of the deals, and whether it holds one."""
    context, game = position._context, position._game
    hidden = position._hidden_for(position._assumed(assume))
    colour = context.of_colour[game.colour]
    cards = context.pairs_with(game.side, colour) if context.book.flips else colour
    has_colour = np.array([cards >> card % 128 & 1 for card in range(256)], bool)
    dealt = has_colour[deals_of(context, hidden, DEALS, position._seed)[:, : hidden.in_hands]]
    holders = as_array(hidden.holder)[: hidden.in_hands]
    for seat in context.hidden_seats(game):
        first, second = dealt[:, holders == seat].any(axis=1).reshape(2, -1).mean(axis=1)
        yield first, second, game.seats[seat].hand.kinds & colour != 0


def calibration(
    strategy: Any, preset: str, seats: int, positions: int, seed: int = 1, assume: Any = None
) -> list[Fifth]:
    """Half of the deals pick the fifth, and the other half give the chance. Otherwise the luck of
    the deals would push the outer fifths outwards."""
    strategy = seated(strategy)
    found = itertools.islice(real_positions(strategy, preset, seats, seed), positions)
    assumed = strategy if assume is None else assume
    sorting, dealt, held = np.array([rival for each in found for rival in chances(each, assumed)]).T
    fifths = []
    for number in range(5):
        own = np.minimum(5 * sorting, 4).astype(int) == number
        if own.any():
            error = np.std(dealt[own] - held[own]) / np.sqrt(own.sum())
            fifths.append(Fifth(number, own.sum(), dealt[own].mean(), held[own].mean(), error))
    return fifths


def main(cases: dict[str, Any]) -> None:
    header("table", "seconds", *(f"{low} to {low + 20}%" for low in range(0, 100, 20)))
    for strategy, preset, seats in cases.values():
        start, positions = time.process_time(), (OPTIONS.size or HANDS) // (seats - 1)
        gaps = [""] * 5
        for f in calibration(strategy, preset, seats, positions, OPTIONS.seed):
            gaps[f.number] = f"{100 * (f.dealt - f.held):+.1f} ± {196 * f.error:.1f} ({f.rivals})"
        row(f"{strategy}, {preset}, {seats} seats", f"{time.process_time() - start:.0f}", *gaps)
