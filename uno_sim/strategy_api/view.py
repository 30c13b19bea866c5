"""What a seat knows. One source serves plain, compiled and batch strategies."""

from typing import ClassVar

from uno_sim.cards import (
    CARD_BITS,
    CHALLENGE_CODE,
    COLOUR_BITS,
    COPIES_OF,
    DECLINE_CODE,
    NO_COLOUR,
    Card,
    Cards,
)
from uno_sim.engine.enums import Decision
from uno_sim.engine.piles import matching
from uno_sim.engine.rng import below, fraction
from uno_sim.engine.rulebook import Options, Rulebook
from uno_sim.engine.state import HISTORY, Game, Hand, Seat
from uno_sim.engine.steps.scoring import points_in
from uno_sim.jit.intrinsics import sum_at
from uno_sim.jit.structs import Handle
from uno_sim.strategy_api.sequences import HAND_SIZES, TOTALS, BySeat, History, seat_from


class View(Handle):
    """All that a person in the seat could know. It is valid only during the call.

    Seats are counted from one's own in the direction of play: 0 is oneself, 1 the next to move, and
    -1 the one before. `cards` is a `Card` or a set of `Cards`.
    """

    __slots__ = ("_book", "_game")
    parts: ClassVar = {"_book": Rulebook, "_game": Game}

    def __init__(self, book: Rulebook, game: Game) -> None:
        self._book, self._game = book, game

    # The choice at hand.

    @property
    def playable(self) -> Cards:
        """The cards that may be laid in answer to this question."""
        game = self._game
        return Cards(game.legal & CARD_BITS if game.decision < Decision.NAME_COLOUR else 0)

    @property
    def can_draw(self) -> bool:
        """Whether DRAW is a legal answer."""
        game = self._game
        asks_for_it = game.decision == Decision.LAY or game.decision == Decision.ANSWER_DRAW
        return asks_for_it and game.legal >> DECLINE_CODE & 1 != 0

    @property
    def can_challenge(self) -> bool:
        """Whether CHALLENGE is a legal answer."""
        return self._game.legal >> CHALLENGE_CODE & 1 != 0

    @property
    def owed(self) -> int:
        """The cards in the draw, or the stack of draws, that nobody has taken yet."""
        return self._game.owed

    # One's own hand.

    @property
    def hand(self) -> Cards:
        """The kinds of card held."""
        return Cards(self._hand.kinds)

    @property
    def points(self) -> int:
        """The points in the hand."""
        return points_in(self._hand)

    def count(self, cards: Card | Cards) -> int:
        """How many of these cards are in the hand, copies included."""
        return sum_at(self._hand.counts, cards.bits & CARD_BITS)

    def held(self, colour: int) -> int:
        """How many cards of the colour are in the hand; wilds for NO_COLOUR."""
        return sum_at(self._hand.counts, COLOUR_BITS[_checked(colour)])

    # The table.

    @property
    def rules(self) -> Options:
        """The rule options by their keys, as in `view.rules.stacking == Stacking.SAME`."""
        return self._book.options

    @property
    def seats(self) -> int:
        """How many seats there are."""
        return self._book.seats

    @property
    def top(self) -> Card:
        """The top card."""
        return Card(self._game.top)

    @property
    def colour(self) -> int:
        """The current colour. While a wild's is being named, it is still the one before."""
        return self._game.colour

    @property
    def colour_before(self) -> int:
        """The colour that the last wild was laid on, by which a challenge is judged."""
        return self._game.colour_before

    @property
    def matching(self) -> Cards:
        """The cards, held or not, that match the top card and the current colour."""
        return Cards(matching(self._game.top, self._game.colour))

    @property
    def clockwise(self) -> bool:
        """Whether play goes clockwise."""
        return self._game.direction > 0

    @property
    def hand_sizes(self) -> BySeat:
        """The number of cards in each seat's hand."""
        return BySeat(self._book, self._game, HAND_SIZES, 0, self._book.seats)

    @property
    def mover(self) -> int:
        """The seat that play goes on from. In a race, it is the one that laid the top card."""
        return seat_from(self._book, self._game, self._game.mover)

    @property
    def pile_size(self) -> int:
        """The number of cards in the draw pile."""
        return self._game.pile_size

    @property
    def turns(self) -> int:
        """The turns begun in this game."""
        return self._game.tallies.turns

    def discarded(self, cards: Card | Cards) -> int:
        """How many of these cards are among the discards, the top card included."""
        return sum_at(self._game.discards, cards.bits)

    def unseen(self, cards: Card | Cards) -> int:
        """How many of these cards are in the other hands and the draw pile together."""
        in_all = sum_at(COPIES_OF, cards.bits) * self._book.options.decks
        return in_all - self.count(cards) - self.discarded(cards)

    # The match.

    @property
    def in_match(self) -> bool:
        """Whether this game is part of a match."""
        return self._book.matches

    @property
    def game_number(self) -> int:
        """The games of the match played before this one."""
        return self._game.number

    @property
    def dealer(self) -> int:
        """The seat that dealt."""
        return seat_from(self._book, self._game, self._game.dealer)

    @property
    def totals(self) -> BySeat:
        """Each seat's total in the match before this game."""
        return BySeat(self._book, self._game, TOTALS, 0, self._book.seats)

    # What the seats have been seen to do in this game.

    def chair(self, seat: int) -> int:
        """The seat's number at the table, which unlike its place in play survives a Reverse."""
        return self.hand_sizes._chair(seat)

    def laid(self, seat: int, colour: int) -> int:
        """How many cards of the colour the seat has laid; wilds for NO_COLOUR."""
        return self._seat(seat).laid[_checked(colour)]

    def last_laid(self, seat: int) -> Cards:
        """The card that the seat laid last, as a set: empty if it has laid none."""
        card = self._seat(seat).last_laid
        return Cards(1 << card if card >= 0 else 0)

    def named(self, seat: int) -> int:
        """The colour that the seat named last; NO_COLOUR if it has named none."""
        return self._seat(seat).last_named

    def drew_on(self, seat: int, colour: int) -> int:
        """How often the seat drew in place of laying while this was the colour."""
        return self._seat(seat).drew_on[_checked(colour)]

    def could_hold(self, seat: int, colour: int) -> int:
        """The most cards of the colour that the seat can hold, if it lays whenever it can."""
        hand = self._seat(seat).hand
        return max(0, min(hand.size, hand.received - hand.ruled_out[_checked(colour)]))

    def shown(self, seat: int, cards: Card | Cards) -> int:
        """How many of these cards one has seen in that hand, by a challenge or by passing it on,
        and not seen laid since."""
        hand, game = self._seat(seat).hand, self._game
        if not hand.watchers >> game.asked & 1:
            return 0
        seen, total = game.shown[hand.dealt_to][game.asked], 0
        for card in Cards(cards.bits & CARD_BITS):
            total += seen[card]
        return total

    @property
    def history(self) -> History:
        """The latest 256 public events of the game, oldest first."""
        events = self._game.tallies.events
        return History(self._book, self._game, max(0, events - HISTORY), events)

    # The seat's own random stream: the only randomness that keeps games repeatable.

    def random(self) -> float:
        """A uniformly random number from 0 up to 1."""
        return fraction(self._game.rngs[self._game.asked])

    def below(self, limit: int) -> int:
        """A uniformly random whole number from 0 up to, but not including, the limit."""
        if limit < 1:
            raise ValueError("the limit must be at least 1")
        return below(self._game.rngs[self._game.asked], limit)

    @property
    def _hand(self) -> Hand:
        return self._game.seats[self._game.asked].hand

    def _seat(self, seat: int) -> Seat:
        return self._game.seats[self.chair(seat)]


def _checked(colour: int) -> int:
    if not 0 <= colour <= NO_COLOUR:
        raise IndexError("there is no such colour")
    return colour
