"""What the deciding seat can work out about the other hands from all that it has seen.

A hand is a list of places, oldest first. Each is the set of cards, as bits, that could be there.
Most clues are certain. Where the rules leave a seat the choice, a draw is taken as forced and a
kept card as unplayable or wild, unless that seat is `doubted`.
"""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from uno_sim.cards import DRAW_FOURS, REVERSES, WILDS
from uno_sim.editions import COLOURS
from uno_sim.engine.enums import Event
from uno_sim.engine.legal import matching
from uno_sim.engine.state import HISTORY, EventRecord, Game
from uno_sim.position.classic import CARD_BITS, COLOUR_BITS, COLOUR_OF
from uno_sim.position.raw import as_array
from uno_sim.rules import Draw, DrawFour, PlayDrawn
from uno_sim.strategy_api.view import View

_HAPPENING = np.dtype(EventRecord)
_LAYS = frozenset(Event(number) for number in range(Event.OPENED))
_TAKES = frozenset((Event.TOOK, Event.CAUGHT, Event.SLIPPED))
_Events = list[tuple[int, int, int]]


class Contradiction(Exception):
    """No cards fit the clues. One of these seats must have held back a card that it could lay."""

    def __init__(self, trusted: set[int]) -> None:
        self.trusted = trusted


@dataclass
class Hand:
    places: list[int]
    trusted: set[int] = field(default_factory=set)  # the seats whose draws narrowed it

    def rule_out(self, cards: int, oldest: int | None = None) -> None:
        self.places[:oldest] = [place & ~cards for place in self.places[:oldest]]

    def take(self, cards: int) -> int:
        """Removes the narrowest place that could hold one of the cards; returns which they may be.

        Had the card been in another place, that one now stands for what the narrowest held.
        """
        fitting = [index for index, place in enumerate(self.places) if place & cards]
        if not fitting:
            raise Contradiction(self.trusted)
        narrowest = min(fitting, key=lambda index: self.places[index].bit_count())
        found = 0
        for index in fitting:
            found |= self.places[index] & cards
            self.places[index] |= self.places[narrowest]
        del self.places[narrowest]
        return found


class Clues:
    """Follows the game's public events from the oldest that is still remembered."""

    def __init__(self, view: View, doubted: set[int]) -> None:
        self.pile: Counter[int] | None = None  # holds the draw pile, if it was seen shuffled
        self.caught = 0  # cards that the last seat to lay one has drawn since, for not calling UNO
        self._view, self._rules, self._doubted = view, view.rules, doubted
        self._discards: list[int] = []
        self._colour = self._colour_before = self._matching = 0  # as sets of cards; 0 if unknown
        self._layer = 0
        events = _events(view._game)
        sizes, self._direction = _before(events, view)
        self.hands = [Hand([CARD_BITS] * size) for size in sizes]
        for (event, seat, value), (following, _, _) in zip(events, events[1:] + _END, strict=False):
            self._follow(event, seat, value, following)
        for seat in range(1, view.seats):
            self._recall(seat)

    def _follow(self, event: int, seat: int, value: int, following: int) -> None:
        hands = self.hands
        if event in _LAYS:
            self._laid(event, seat, value)
        elif event == Event.DREW:
            self._drew(seat, value, kept=following != Event.LAID_DRAWN)
        elif event in _TAKES:
            hands[seat].places += [CARD_BITS] * value
            self.caught = value if event == Event.CAUGHT else 0
        elif event == Event.OPENED:
            self._put_on_top(value)
        elif event == Event.NAMED:
            self._colour, self._matching = COLOUR_BITS[value], COLOUR_BITS[value] | WILDS.bits
        elif event == Event.CHALLENGED and self._colour_before:
            self._judged(hands[self._layer], bluffed=bool(value))
        elif event == Event.RESHUFFLED:
            under, self._discards = self._discards[:-1], self._discards[-1:]
            self.pile = Counter(under) if len(under) == value else None
        elif event == Event.SWAPPED:
            hands[seat], hands[value] = hands[value], hands[seat]
        elif event == Event.PASSED_HANDS:
            self.hands = hands[-self._direction :] + hands[: -self._direction]

    def _laid(self, event: int, seat: int, card: int) -> None:
        hand = self.hands[seat]
        if event == Event.LAID_DRAWN:
            hand.places.pop()
        else:
            hand.take(1 << card)
        restricted = self._rules.draw_four == DrawFour.RESTRICTED and event <= Event.LAID_DRAWN
        if restricted and DRAW_FOURS.bits >> card & 1:
            hand.rule_out(self._colour)
        if REVERSES.bits >> card & 1:
            self._direction = -self._direction
        self._layer, self._colour_before, self.caught = seat, self._colour, 0
        self._put_on_top(card)

    def _put_on_top(self, card: int) -> None:
        self._discards.append(card)
        self._colour, self._matching = (
            COLOUR_BITS[COLOUR_OF[card]],
            matching(self._view._book, card, COLOUR_OF[card]),
        )

    def _judged(self, hand: Hand, bluffed: bool) -> None:
        if bluffed:
            hand.places.insert(0, hand.take(self._colour_before))
        else:
            hand.rule_out(self._colour_before, len(hand.places) - self.caught)

    def _drew(self, seat: int, cards: int, kept: bool) -> None:
        hand, rules = self.hands[seat], self._rules
        if not rules.voluntary_draw or self._trusts(seat, hand):
            hand.rule_out(self._matching)
        unplayable = CARD_BITS & ~self._matching
        if rules.voluntary_draw and rules.draw_four == DrawFour.RESTRICTED:
            unplayable |= DRAW_FOURS.bits
        hand.places += [unplayable] * cards
        if cards and kept and rules.play_drawn != PlayDrawn.MUST:
            hand.places[-1] = self._kept(seat, hand)
        elif cards and not kept:
            hand.places[-1] = CARD_BITS

    def _kept(self, seat: int, hand: Hand) -> int:
        """What a seat's last card drawn may be, where it did not have to lay it."""
        if self._rules.draw == Draw.UNTIL_PLAYABLE:
            ran_out = sum(len(each.places) for each in self.hands) + 1 == self._view._book.deck.size
            return CARD_BITS if ran_out or not self._matching else self._matching
        if self._rules.play_drawn == PlayDrawn.MAY and self._trusts(seat, hand):
            return CARD_BITS & ~self._matching | WILDS.bits
        return CARD_BITS

    def _trusts(self, seat: int, hand: Hand) -> bool:
        if seat in self._doubted:
            return False
        hand.trusted.add(seat)
        return True

    def _recall(self, seat: int) -> None:
        """Adds what the view keeps for longer than its history: lacking colours and shown cards."""
        view, chair = self._view, self._view.chair(seat)
        hand = self.hands[chair]
        for colour in () if self._doubted - {view.chair(0)} else COLOURS:
            open_to = [at for at, place in enumerate(hand.places) if place & COLOUR_BITS[colour]]
            too_many = len(open_to) - view.could_hold(seat, colour)
            if too_many > 0 and self._trusts(chair, hand):
                hand.rule_out(COLOUR_BITS[colour], open_to[too_many - 1] + 1)
        hand.places[:0] = [hand.take(1 << card) for card in _shown(view._game, chair)]


_END = [(Event.ENDED, 0, 0)]


def _events(game: Game) -> _Events:
    ring, count = as_array(game.history, _HAPPENING), game.events
    events: _Events = (ring[:count] if count <= HISTORY else np.roll(ring, -count)).tolist()
    return events


def _before(events: _Events, view: View) -> tuple[list[int], int]:
    """The hand sizes and the direction before these events."""
    game = view._game
    sizes, direction = [game.seats[seat].hand.size for seat in range(view.seats)], game.direction
    for event, seat, value in reversed(events):
        if event in _LAYS:
            sizes[seat] += 1
            direction *= -1 if REVERSES.bits >> value & 1 else 1
        elif event in _TAKES or event == Event.DREW:
            sizes[seat] -= value
        elif event == Event.SWAPPED:
            sizes[seat], sizes[value] = sizes[value], sizes[seat]
        elif event == Event.PASSED_HANDS:
            sizes = sizes[direction:] + sizes[:direction]
    return sizes, direction


def _shown(game: Game, chair: int) -> list[int]:
    hand = game.seats[chair].hand
    if not hand.watchers >> game.asked & 1:
        return []
    counts = as_array(game.shown[hand.dealt_to][game.asked]).tolist()
    return [card for card, count in enumerate(counts) for _ in range(count)]
