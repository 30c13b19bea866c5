"""Writes down what the fast engine does, in the reference engine's words.

Nothing else in `reference` knows the engine's records.
"""

import ctypes
from collections import Counter, defaultdict
from typing import Any, NamedTuple

from reference.deck import COLOURS, Card
from reference.game import CHALLENGE, DECLINE

from uno_sim import cards
from uno_sim.engine.batch import Batch
from uno_sim.engine.enums import NOBODY, Decision, Event
from uno_sim.engine.state import Game
from uno_sim.simulator.simulator import Callback

_CARDS = [
    Card(
        None if card in cards.WILDS else COLOURS[card.colour],
        card._kind.type.name.replace("_", " "),
    )
    for card in cards.ALL_CARDS
]
_CHOICES = [*_CARDS, DECLINE, CHALLENGE]
_OF_A_CARD = {"LAID", "LAID_DRAWN", "STACKED", "DOUBLED", "JUMPED_IN", "OPENED", "RECEIVED"}


class Line(NamedTuple):
    event: str
    seat: int | None
    value: Any
    legal: set | None = None
    state: dict | None = None


class Transcript:
    """Give `hook` to a table as its observer, and `lines` fills with a list for each episode."""

    def __init__(self):
        self.lines = defaultdict(list)
        self._entry = ctypes.CFUNCTYPE(*3 * [ctypes.c_int64])(self._observe)
        self.hook = Callback(ctypes.cast(self._entry, ctypes.c_void_p).value, Batch())

    def _observe(self, batch_address, game_address):
        batch, game = Batch.from_address(batch_address), Game.from_address(game_address)
        line = _line(batch.run.event, game, batch.book.seats)
        if (line.value, line.legal) != ("LAY_DRAWN", {DECLINE}) and line.event != "HOLDS":
            self.lines[game.episode].append(line)
        return 0


def _line(event, game, seats):
    event, seat, value = Event(event.event).name, event.seat, event.value
    if event == "ASKED":
        legal = {_choice(game, seats, code) for code in range(56) if game.legal >> code & 1}
        return Line(event, seat, Decision(value).name, legal, _state(game, seats))
    if event == "ENDED":
        return Line(event, None if seat == NOBODY else seat, 0, None, _state(game, seats))
    if event == "CHOSE":
        return Line(event, seat, _choice(game, seats, value))
    if event == "NAMED":
        return Line(event, seat, COLOURS[value])
    return Line(event, seat, _CARDS[value] if event in _OF_A_CARD else value)


def _choice(game, seats, code):
    if game.decision == Decision.SWAP:
        return (game.asked + code * game.direction) % seats
    return COLOURS[code] if game.decision == Decision.NAME_COLOUR else _CHOICES[code]


def _state(game, seats):
    hands = [game.seats[seat].hand for seat in range(seats)]
    pile = Counter(bytes(game.pile)[: game.pile_size])
    return {
        "hands": [_counted(hand.counts) for hand in hands],
        "sizes": [hand.size for hand in hands],
        "pile": {_CARDS[code]: count for code, count in pile.items()},
        "discards": _counted(game.discards),
        "top": _CARDS[game.top],
        "colour": COLOURS[game.colour] if game.colour < len(COLOURS) else None,
        "direction": game.direction,
        "owed": game.owed,
        "turns": game.counters.turns,
    }


def _counted(counts):
    return {card: count for card, count in zip(_CARDS, bytes(counts), strict=False) if count}
