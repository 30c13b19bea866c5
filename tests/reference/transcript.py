"""Writes down what the fast engine does, in the reference engine's words.

Nothing else in `reference` knows the engine's records.
"""

from collections import Counter, defaultdict
from typing import Any, NamedTuple

from reference.deck import COLOURS, full_deck
from reference.flip import DARK_COLOURS, both_faces, flip_deck, with_back
from reference.game import CHALLENGE, DECLINE

from uno_sim.cards.deck import CHALLENGE_CODE, CODES, DECLINE_CODE
from uno_sim.engine.batch import Batch
from uno_sim.engine.enums import CARD_EVENTS, NOBODY, Decision, Event
from uno_sim.engine.pairs import pairs_in
from uno_sim.engine.state import Game
from uno_sim.jit.cache import PythonEntry
from uno_sim.players.api.view import View
from uno_sim.players.simulator.simulator import Callback, Recorder

_OF_A_CARD = {*CARD_EVENTS, Event.RECEIVED, Event.TURNED_TO}
# A scripted rule writes down its own side of these, and the hands are compared whole.
_ECHOES = {Event.BARRED, Event.ORDERED_SKIP, Event.ORDERED_AGAIN, Event.HOLDS}
_ECHOES |= {Event.ALLOWED, Event.ORDERED_DRAW}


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
        two_sided = flip_deck(rules) if rules.edition == "flip" else []
        self.lines, self.deck = defaultdict(list), Counter(two_sided) or full_deck(rules)
        faces = (*self.deck, *(card.back for card in two_sided))
        by_name = {(card.colour, card.rank): card for card in faces}
        self._back = None  # of the card in the next line
        self.cards = {
            code: by_name[_colours(kind.type.is_dark)[kind.colour], kind.type.name]
            for code, kind in rules.deck.kinds.items()
            if kind.type.copies
        }
        self._choices = self.cards | {DECLINE_CODE: DECLINE, CHALLENGE_CODE: CHALLENGE}

    def hear(self, book, game, event, seat, value):
        if event == Event.BACK:
            self._back = self.cards[value]
        elif event not in _ECHOES:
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
            return Line(event.name, seat, _colours(game.side)[value])
        said = self.cards[value] if event in _OF_A_CARD else value
        if self._back:
            said, self._back = with_back(said, self._back), None
        if book.flips and event in (Event.OPENED, Event.RESHUFFLED, Event.KNOCKED_OUT):
            pile, discards = self._piles(book, game)
            shuffled = {"pile": pile, "buried": discards[-1 - value : -1]}
            return Line(event.name, seat, said, None, shuffled)
        return Line(event.name, seat, said)

    def _two_sided(self, book, game, pairs):
        fronts, backs = book.faces[game.side].of_pair, book.faces[1 - game.side].of_pair
        return [with_back(self.cards[fronts[pair]], self.cards[backs[pair]]) for pair in pairs]

    def _piles(self, book, game):
        """The draw pile from the top, and the discards from the bottom."""
        discards = (each.pair for each in game.flip.discards[: game.flip.discard_count])
        piles = reversed(game.pile[: game.pile_size]), discards
        return [self._two_sided(book, game, each) for each in piles]

    def _choice(self, book, game, code):
        if game.decision in (Decision.SWAP, Decision.NAME_TARGET):
            return View(book, game).chair(code)
        names_colour = game.decision in (Decision.NAME_COLOUR, Decision.NAME_ROULETTE)
        return _colours(game.side)[code] if names_colour else self._choices[code]

    def _state(self, book, game):
        """The table, and how the seat that is asked sees the others."""
        view = View(book, game)
        seats = range(view.seats)
        state = self._table(book, game) | {
            "owed": view.owed,
            "chairs": [view.chair(seat) for seat in seats],
            "hand_sizes": list(view.hand_sizes),
            "totals": list(view.totals),
            "partner": view.chair(view.partner),
            "open": [view.is_open(seat) for seat in seats[1:]],
            "seen": [self._seen(game, game.seats[view.chair(seat)].hand) for seat in seats[1:]],
        }
        if not book.flips:
            return state
        discarded = {each: view.discarded(view._card(each)) for each in self._held(game.discards)}
        return state | {
            "dark": view.dark,
            "backs": [Counter(self.cards[int(back)] for back in view.backs(s)) for s in seats],
            "pile_back": [self.cards[int(back)] for back in view.pile_back],
            "known discards": {self.cards[code]: n for code, n in discarded.items() if n},
        }

    def _held(self, counts):
        return {code: count for code, count in enumerate(bytes(counts)) if count}

    def _seen(self, game, hand):
        has_seen = hand.watchers >> game.asked & 1
        return self._counted(game.shown[hand.dealt_to][game.asked]) if has_seen else {}

    def _table(self, book, game):
        hands = [game.seats[seat].hand for seat in range(book.seats)]
        table = {
            "hands": [self._counted(hand.counts) for hand in hands],
            "sizes": [hand.size for hand in hands],
            "discards": self._counted(game.discards),
            "top": self.cards[game.top],
            "colour": _colours(game.side)[game.colour],
            "direction": game.direction,
            "turns": game.counters.turns,
        }
        if not book.flips:
            return table | {"pile": Counter(map(self.cards.get, game.pile[: game.pile_size]))}
        pile, discards = self._piles(book, game)
        held = (_pairs_held(pairs_in(game, hand)) for hand in hands)
        return table | {
            "pile": Counter(pile),
            "pile in order": both_faces(pile),
            "discards in order": both_faces(discards),
            "both faces": [Counter(both_faces(self._two_sided(book, game, own))) for own in held],
        }

    def _counted(self, counts):
        return {self.cards[code]: count for code, count in self._held(counts).items()}


def _pairs_held(held):
    pairs = (pair for pair in range(CODES) if held.pairs >> pair & 1)
    return [pair for pair in pairs for _ in range(1 + held.repeats[pair])]


def _colours(dark):
    return (*(DARK_COLOURS if dark else COLOURS), None)
