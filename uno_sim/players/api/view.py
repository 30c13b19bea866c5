"""What a seat knows. One source serves plain, compiled and batch strategies."""

import json
from collections.abc import Sequence
from typing import Any

from uno_sim.cards.card import Card, Cards
from uno_sim.cards.deck import CHALLENGE_CODE, DECLINE_CODE
from uno_sim.cards.editions import DARK
from uno_sim.engine.enums import ANY_CARD, LAYS_A_CARD, Decision
from uno_sim.engine.legal import matching, of_colour
from uno_sim.engine.pairs import back_of, backs_in, count_backs, doubtful_discards
from uno_sim.engine.rng import Stream, below, fraction
from uno_sim.engine.state import HISTORY, Game, Hand, Seat
from uno_sim.engine.steps.scoring import points_in
from uno_sim.jit.intrinsics import bit, has_bit, is_code, lowest_bit, select, sum_at, unlikely
from uno_sim.jit.structs import compiles_as
from uno_sim.players.api import view_formats
from uno_sim.players.api.conversions import EXPIRED, Conversions
from uno_sim.players.api.sequences import (
    HAND_SIZES,
    TOTALS,
    Backs,
    BySeat,
    History,
    chair_of,
    chairs_seen,
    seat_from,
    seats_seen,
)
from uno_sim.rules.options import OpenHands


def _history_of(view: Any, game: Game) -> History:
    return History(view._book, game, max(0, game.events - HISTORY), game.events)


def _backs_at(view: Any, seat: int) -> Backs:
    return Backs(view._book, view._game, view._seat(seat).hand, view._back_kinds(seat)._bits, 0)


class View(Conversions):
    """All that a person in the seat could know.

    The view is valid only during the call, but what it gives can be kept. Seats are counted from
    one's own in the direction of play, among those still in the game: 0 is oneself, 1 the next to
    move, and -1 the one before. `cards` is a `Card` or a set of `Cards`.
    """

    __slots__ = ()

    # The choice at hand.

    @property
    def playable(self) -> Cards:
        """The cards that may be laid in answer to this question."""
        game = self._game
        return self._cards(select(LAYS_A_CARD >> game.decision & 1, game.legal & ANY_CARD, 0))

    @property
    def can_draw(self) -> bool:
        """Whether DRAW is a legal answer on a turn or to a draw card."""
        game = self._game
        asks_for_it = game.decision == Decision.LAY or game.decision == Decision.ANSWER_DRAW
        return asks_for_it and has_bit(game.legal, DECLINE_CODE)

    @property
    def can_challenge(self) -> bool:
        """Whether CHALLENGE is a legal answer."""
        return has_bit(self._game.legal, CHALLENGE_CODE)

    @property
    def owed(self) -> int:
        """The cards in the draw, or the stack of draws, that nobody has taken yet."""
        return self._game.owed

    # One's own hand.

    @property
    def hand(self) -> Cards:
        """The kinds of card held."""
        return self._cards(self._hand.kinds)

    @property
    def points(self) -> int:
        """The points in the hand."""
        return points_in(self._book, self._hand)

    def count(self, cards: Card | Cards) -> int:
        """How many of these cards are in the hand, copies included."""
        hand, bits = self._hand, self._bits_of(cards)
        return (
            hand.counts[lowest_bit(bits)] if is_code(cards) and bits else self._held_of(hand, bits)
        )

    def held(self, colour: int) -> int:
        """How many cards of the colour are in the hand; wilds for NO_COLOUR."""
        return self._held_of(self._hand, of_colour(self._book, self._colour_given(colour)))

    # The table.

    @property
    @compiles_as(lambda self: self._book.options)
    def rules(self) -> Any:
        """The rule options by their keys, as in `view.rules.stacking == Stacking.SAME`."""
        return self._source.options

    @property
    def seats(self) -> int:
        """How many seats are in the game."""
        return seats_seen(self._book, self._game)

    @property
    def top(self) -> Card:
        """The top card."""
        return self._card(self._game.top)

    @property
    def colour(self) -> int:
        """The current colour. While a wild's is being named, it is still the one before."""
        return self._colour(self._game.colour)

    @property
    def colour_before(self) -> int:
        """The colour that the last wild was laid on, by which a challenge is judged."""
        return self._colour(self._game.colour_before)

    color, color_before = colour, colour_before

    @property
    def matching(self) -> Cards:
        """The cards, held or not, that match the top card and the current colour."""
        return self._cards(self._fronts(matching(self._book, self._game.top, self._game.colour)))

    @property
    def clockwise(self) -> bool:
        """Whether play goes clockwise."""
        return self._game.direction > 0

    @property
    @compiles_as(lambda self: BySeat(self._book, self._game, HAND_SIZES, 0, self.seats))
    def hand_sizes(self) -> Sequence[int]:
        """The number of cards in each seat's hand."""
        seats = self._game.seats
        return tuple([seats[chair].hand.size for chair in self._chairs_in_play()])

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
        return self._game.counters.turns

    # The two sides of Flip's cards.

    @property
    def dark(self) -> bool:
        """Whether the dark side is in play."""
        return self._game.side == DARK

    @compiles_as(_backs_at)
    def backs(self, seat: int) -> Sequence[Card]:
        """The backs of the seat's cards, sorted and with repeats. One never sees one's own."""
        kinds = self._back_kinds(seat)
        return tuple([card for card in kinds for _ in range(self._count_backs(seat, card))])

    @property
    def pile_back(self) -> Cards:
        """The back of the draw pile's top card, as a set: empty if there is none."""
        book, game = self._book, self._game
        if not book.flips or not game.pile_size:
            return self._cards(0)
        return self._cards(bit(back_of(book, game, game.pile[game.pile_size - 1])))

    # The deck. In Flip, these count the faces on the side in play.

    @property
    def deck_size(self) -> int:
        """The number of cards in the whole deck."""
        return self._book.deck.size

    def copies(self, cards: Card | Cards) -> int:
        """How many of these cards the whole deck has."""
        return sum_at(self._book.deck.copies, self._fronts(self._bits_of(cards)))

    def discarded(self, cards: Card | Cards) -> int:
        """How many of these cards are among the discards, the top card included.

        In Flip it leaves out any that, for all that one has seen, could be other cards.
        """
        bits = self._bits_of(cards)
        return sum_at(self._game.discards, bits) - self._doubtful(bits)

    def unseen(self, cards: Card | Cards) -> int:
        """How many of these cards are in the other hands and the draw pile together.

        In Flip it adds those that `discarded` leaves out.
        """
        bits, copies = self._fronts(self._bits_of(cards)), self._book.deck.copies
        held, discards = self._hand.counts, self._game.discards
        if is_code(cards) and bits:
            card = lowest_bit(bits)
            return copies[card] - held[card] - discards[card] + self._doubtful(bits)
        return sum_at(copies, bits, held, discards) + self._doubtful(bits)

    # Who is at the table.

    @property
    def chairs(self) -> int:
        """How many seats the table has, with those that have left the game."""
        return self._book.seats

    def chair(self, seat: int) -> int:
        """The seat's number at the table, which stays the same all through a game."""
        return chair_of(self._book, self._game, seat)

    def has_left(self, chair: int) -> bool:
        """Whether the seat with this number at the table has gone out or been knocked out."""
        if not 0 <= chair < self._book.seats:
            raise IndexError("there is no such chair")
        return self._game.in_game >> chair & 1 == 0

    @property
    def partner(self) -> int:
        """The partner's seat; 0 without `partners`, or once the partner has left."""
        book, game = self._book, self._game
        other = book.side_of[game.asked] & game.in_game & ~(1 << game.asked)
        return seat_from(book, game, lowest_bit(other)) if unlikely(other) else 0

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
        """The seat that dealt, or if it has left, the last one before it."""
        return seat_from(self._book, self._game, self._game.dealer)

    @property
    @compiles_as(lambda self: BySeat(self._book, self._game, TOTALS, 0, self.seats))
    def totals(self) -> Sequence[int]:
        """Each seat's total in the match before this game; with `partners`, its pair's."""
        totals = self._game.totals
        return tuple([totals[chair] for chair in self._chairs_in_play()])

    # What the seats have been seen to do in this game.

    def laid(self, seat: int, colour: int) -> int:
        """How many cards of the colour the seat has laid; wilds for NO_COLOUR."""
        return self._seat(seat).laid[self._colour_given(colour)]

    def last_laid(self, seat: int) -> Cards:
        """The card that the seat laid last, as a set: empty if it has laid none."""
        card = self._seat(seat).last_laid
        return self._cards(bit(card) if card >= 0 else 0)

    def named(self, seat: int) -> int:
        """The colour that the seat named last; NO_COLOUR if it has named none."""
        return self._colour(self._seat(seat).last_named)

    def drew_on(self, seat: int, colour: int) -> int:
        """How often the seat drew in place of laying while this was the colour."""
        return self._seat(seat).drew_on[self._colour_given(colour)]

    def could_hold(self, seat: int, colour: int) -> int:
        """The most cards of the colour that the seat can hold, if it lays whenever it can."""
        hand, colour = self._seat(seat).hand, self._colour_given(colour)
        if self.is_open(seat):
            return self._held_of(hand, of_colour(self._book, colour))
        return max(0, min(hand.size, hand.received - hand.ruled_out[colour]))

    def is_open(self, seat: int) -> bool:
        """Whether `open_hands` shows one that seat's hand, all of which is then `shown`."""
        open_hands = self._book.options.open_hands
        if not unlikely(open_hands != OpenHands.NONE):
            return False
        is_own_side = self._book.side_of[self._game.asked] >> self.chair(seat) & 1 != 0
        return open_hands == OpenHands.ALL or is_own_side

    def shown(self, seat: int, cards: Card | Cards) -> int:
        """How many of these cards one has seen in that hand, and not seen laid since.

        One sees them by a challenge, by passing a hand on, in a roulette, or under `open_hands`;
        and in Flip, by their backs before a flip.
        """
        hand, game, bits = self._seat(seat).hand, self._game, self._bits_of(cards)
        if self.is_open(seat):
            return self._held_of(hand, bits)
        if not hand.watchers >> game.asked & 1:
            return 0
        return sum_at(game.shown[hand.dealt_to][game.asked], bits)

    @property
    @compiles_as(lambda self: _history_of(self, self._game))
    def history(self) -> History:
        """The latest 256 public events of the game, oldest first, but for seats that have left."""
        self.turns  # noqa: B018 (raises if the view has expired)
        return _history_of(self, Game.from_buffer_copy(self._game))

    # The seat's own random stream: the only randomness that keeps games repeatable.

    def random(self) -> float:
        """A uniformly random number from 0 up to 1."""
        return fraction(self._rng)

    def below(self, limit: int) -> int:
        """A uniformly random whole number from 0 up to, but not including, the limit."""
        if limit < 1:
            raise ValueError("the limit must be at least 1")
        return below(self._rng, limit)

    # For people and other programs.

    @compiles_as(None)
    def to_dict(self, history: bool = True) -> dict[str, Any]:
        """All that the view shows, as plain data that can be kept. Not in compiled code."""
        return view_formats.as_dict(self, history)

    @compiles_as(None)
    def to_json(self, history: bool = True) -> str:
        """`to_dict` as one line of JSON."""
        return json.dumps(self.to_dict(history))

    def __repr__(self) -> str:
        if self._game is EXPIRED:
            return "<a view whose call has returned>"
        return view_formats.as_text(self)

    @property
    def _rng(self) -> Stream:
        return self._game.rngs[self._game.asked]

    @property
    def _hand(self) -> Hand:
        return self._game.seats[self._game.asked].hand

    def _seat(self, seat: int) -> Seat:
        return self._game.seats[self.chair(seat)]

    def _fronts(self, bits: int) -> int:
        """Those of the faces that are on the side in play."""
        return bits & self._book.faces[self._game.side].every if self._book.flips else bits

    def _doubtful(self, bits: int) -> int:
        return doubtful_discards(self._book, self._game, bits) if self._book.flips else 0

    def _sees_backs(self, seat: int) -> bool:
        return self.chair(seat) != self._game.asked and self._book.flips

    def _back_kinds(self, seat: int) -> Cards:
        if not self._sees_backs(seat):
            return self._cards(0)
        return self._cards(backs_in(self._book, self._game, self._seat(seat).hand))

    def _count_backs(self, seat: int, back: int) -> int:
        if not self._sees_backs(seat):
            return 0
        return count_backs(self._book, self._game, self._seat(seat).hand, back)

    @compiles_as(lambda self, hand, bits: sum_at(hand.counts, bits))
    def _held_of(self, hand: Hand, bits: int) -> int:
        return sum_at(hand.counts, bits & hand.kinds)  # Python goes through them one by one

    @compiles_as(None)
    def _chairs_in_play(self) -> list[int]:
        game, chairs = self._game, self._book.seats
        asked, seen, direction = game.asked, chairs_seen(game), game.direction
        others = ((asked + place * direction) % chairs for place in range(1, chairs))
        return [asked, *(chair for chair in others if seen >> chair & 1)]
