"""Writes down what the fast engine does, in the reference engine's words.

Nothing else in `reference` knows the engine's records.
"""

from collections import Counter, defaultdict
from typing import Any, NamedTuple

from reference.deck import COLOURS, full_deck
from reference.game import CHALLENGE, DECLINE

from uno_sim.deck import CHALLENGE_CODE, CODES, DECLINE_CODE
from uno_sim.engine.batch import Batch
from uno_sim.engine.enums import CARD_EVENTS, NOBODY, Decision, Event
from uno_sim.engine.state import Game
from uno_sim.jit.cache import PythonEntry
from uno_sim.simulator.simulator import Callback, Recorder
from uno_sim.strategy_api.view import View

_OF_A_CARD = {*CARD_EVENTS, Event.RECEIVED}
# A scripted rule writes down its own side of these, and the hands are compared whole.
_ECHOES = {Event.BARRED, Event.ORDERED_SKIP, Event.ORDERED_AGAIN, Event.HOLDS}


class Line(NamedTuple):
    event: str
    seat: int | None
    value: Any
    legal: set | None = None
    state: dict | None = None


class Listener(Recorder):
    """A recorder in plain Python, which calls `hear` for each event."""

    def __init__(self):
        self.raised = None  # an error cannot pass through the engine
        self._entry = PythonEntry(self._observe)
        super().__init__(Callback(self._entry.address, Batch()))

    def _observe(self, batch_address, game_address):
        batch = Batch.from_address(batch_address)
        event = batch.run.event
        try:
            game = Game.from_address(game_address)
            self.hear(batch.book, game, Event(event.event), event.seat, event.value)
        except Exception as error:
            self.raised = self.raised or error
        return 0


class Transcript(Listener):
    """Give it to a simulator as its recorder, and `lines` fills with a list for each episode."""

    def __init__(self, rules):
        super().__init__()
        self.lines, self.deck = defaultdict(list), full_deck(rules)
        by_name = {(card.colour, card.rank): card for card in self.deck}
        self.cards = {
            code: by_name[(*COLOURS, None)[kind.colour], kind.type.name]
            for code, kind in rules.deck.kinds.items()
            if kind.type.copies
        }
        self._choices = self.cards | {DECLINE_CODE: DECLINE, CHALLENGE_CODE: CHALLENGE}

    def hear(self, book, game, event, seat, value):
        if event not in _ECHOES:
            line = self._line(book, game, event, seat, value)
            if (line.value, line.legal) != ("LAY_DRAWN", {DECLINE}):  # a formality of the engine's
                self.lines[game.episode].append(line)

    def hear_from_rule(self, table, event, value, with_state=False):
        state = self._state(table._book, table._game) if with_state else None
        self.lines[table._game.episode].append(Line(event, table.chair(0), value, None, state))

    def _line(self, book, game, event, seat, value):
        if event == Event.ASKED:
            codes = (code for code in range(CODES) if game.legal >> code & 1)
            legal = {self._choice(book, game, code) for code in codes}
            return Line(event.name, seat, Decision(value).name, legal, self._state(book, game))
        if event == Event.ENDED:
            winner = None if seat == NOBODY else seat
            return Line(event.name, winner, 0, None, self._table(book, game))
        if event == Event.CHOSE:
            return Line(event.name, seat, self._choice(book, game, value))
        if event == Event.NAMED:
            return Line(event.name, seat, COLOURS[value])
        return Line(event.name, seat, self.cards[value] if event in _OF_A_CARD else value)

    def _choice(self, book, game, code):
        if game.decision == Decision.SWAP:
            return View(book, game).chair(code)
        names_colour = game.decision in (Decision.NAME_COLOUR, Decision.NAME_ROULETTE)
        return COLOURS[code] if names_colour else self._choices[code]

    def _state(self, book, game):
        """The table, and how the seat that is asked sees the others."""
        view = View(book, game)
        seats = range(view.seats)
        return self._table(book, game) | {
            "owed": view.owed,
            "chairs": [view.chair(seat) for seat in seats],
            "hand_sizes": list(view.hand_sizes),
            "totals": list(view.totals),
            "partner": view.chair(view.partner),
            "open": [view.is_open(seat) for seat in seats[1:]],
            "seen": [self._seen(game, game.seats[view.chair(seat)].hand) for seat in seats[1:]],
        }

    def _seen(self, game, hand):
        has_seen = hand.watchers >> game.asked & 1
        return self._counted(game.shown[hand.dealt_to][game.asked]) if has_seen else {}

    def _table(self, book, game):
        hands = [game.seats[seat].hand for seat in range(book.seats)]
        pile = Counter(bytes(game.pile)[: game.pile_size])
        return {
            "hands": [self._counted(hand.counts) for hand in hands],
            "sizes": [hand.size for hand in hands],
            "pile": {self.cards[code]: count for code, count in pile.items()},
            "discards": self._counted(game.discards),
            "top": self.cards[game.top],
            "colour": (*COLOURS, None)[game.colour],
            "direction": game.direction,
            "turns": game.counters.turns,
        }

    def _counted(self, counts):
        return {self.cards[code]: count for code, count in enumerate(bytes(counts)) if count}
