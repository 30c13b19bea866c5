"""What the deciding seat can work out about the other hands from all that it has seen.

A hand is a list of places, oldest first. Each is the set of cards, as bits, that could be there.
Most clues are certain. Where the rules leave a seat the choice, a draw is taken as forced and a
kept card as unplayable or wild, unless that seat is `doubted`.

A draw says nothing where a house rule would have barred some card. The table as it was then is
gone, so the rule is asked about today's, with the top card, the colour and the hand's size put
back. If that leads to a contradiction, `any_barred` has every draw say nothing.
"""

import struct
from collections import Counter
from collections.abc import Callable, Collection
from functools import cached_property
from typing import NamedTuple

from uno_sim.cards.deck import CODES
from uno_sim.cards.editions import NO_COLOUR
from uno_sim.engine.enums import LAYING, Decision, Event
from uno_sim.engine.hands import move_hands
from uno_sim.engine.house_rules import allowed_by_house_rules
from uno_sim.engine.state import HISTORY, EventRecord, Game
from uno_sim.engine.steps.stacking import FAILED_CHALLENGE
from uno_sim.position.context import Context
from uno_sim.position.raw import write
from uno_sim.position.stepper import Stepper

_Events = list[tuple[int, int, int]]
_RECORD = struct.Struct("".join(kind._type_ for _, kind in EventRecord._fields_))  # type: ignore[misc,union-attr]
_LAYS = frozenset(LAYING.values())
_TAKES = frozenset((Event.TOOK, Event.CAUGHT, Event.SLIPPED))
_GAINS = _TAKES | {Event.DREW}
_LEAVES = frozenset((Event.WENT_OUT, Event.KNOCKED_OUT))
_MOVES_HANDS = frozenset((Event.SWAPPED, Event.PASSED_HANDS))
_END = (Event.ENDED, 0, 0)


class Contradiction(Exception):
    """No cards fit the clues. One of these seats must have held back a card that it could lay."""

    def __init__(self, trusted: set[int]) -> None:
        self.trusted = trusted


class Typed(NamedTuple):
    """The cards that a description named, as they lay at the start of the game's history."""

    hands: tuple[tuple[int, ...], ...]  # by seat; empty where only a number was given
    pile: tuple[int, ...] | None


class HiddenHand:
    def __init__(self, places: list[int]) -> None:
        self.places = places
        self.trusted: set[int] = set()  # the seats whose draws narrowed it
        self.taken_since_lay = 0  # such as the cards for not calling UNO

    def rule_out(self, cards: int, oldest: int | None = None) -> None:
        others = ~cards
        self.places[:oldest] = [place & others for place in self.places[:oldest]]

    def take(self, cards: int) -> int:
        """Removes the narrowest place that could hold one of the cards; returns which they may be.

        Had the card been in another place, that one now stands for what the narrowest held.
        """
        places = self.places
        if places and places.count(places[0]) == len(places) and places[0] & cards:
            return places.pop() & cards
        fitting = [place for place in places if place & cards]
        if not fitting:
            raise Contradiction(self.trusted)
        narrowest, found = min(fitting, key=int.bit_count), 0
        places.remove(narrowest)
        places[:] = [place | narrowest if place & cards else place for place in places]
        for place in fitting:
            found |= place
        return found & cards


class Discards:
    """Follows the top card, the colour and the discards. A set of cards is 0 while unknown."""

    def __init__(self, context: Context) -> None:
        self.pile: Counter[int] | None = None  # holds the draw pile, if it was seen shuffled
        self._context, self._colour_of = context, context.colour_of
        self.top: int | None = None
        self.colour: int | None = None
        self._colour_before: int | None = None
        self._under: list[int] = []

    @property
    def of_the_colour(self) -> int:
        return 0 if self.colour is None else self._context.of_colour[self.colour]

    @property
    def of_the_colour_before(self) -> int:
        return 0 if self._colour_before is None else self._context.of_colour[self._colour_before]

    @property
    def matching(self) -> int:
        context = self._context
        if self.colour is None:
            return 0
        if self.top is not None:
            return context.matching(self.top, self.colour)
        # Only the naming is remembered, so a wild is on top, unless a coloured card can cause one.
        if context.deck.bits_where(lambda card: card.roulette and not card.wild):
            return 0
        return self.of_the_colour | context.of_colour[NO_COLOUR]

    def laid(self, card: int) -> None:
        if self.top is not None:
            self._under.append(self.top)
        self.top, self._colour_before, self.colour = card, self.colour, self._colour_of[card]

    def named(self, colour: int) -> None:
        self.colour = colour

    def put_under(self, card: int) -> None:
        self._under.append(card)

    def reshuffled(self, cards: int) -> None:
        under, self._under = self._under, []
        self.pile = Counter(under) if len(under) == cards else None


_ON_THE_DISCARDS: dict[int, Callable[[Discards, int], None]] = {
    **dict.fromkeys((*_LAYS, Event.OPENED, Event.CAME_UP), Discards.laid),
    Event.NAMED: Discards.named,
    Event.SHED: Discards.put_under,
    Event.TURNED_PAST: Discards.put_under,
    Event.RESHUFFLED: Discards.reshuffled,
}


class Clues:
    """Follows the game's public events from the oldest that is still remembered.

    `hands` goes by the seats' numbers at the table.
    """

    def __init__(
        self,
        context: Context,
        game: Game,
        doubted: Collection[int],
        any_barred: bool = False,
        typed: Typed | None = None,
    ) -> None:
        self._context, self._rules, self._game = context, context.rules, game
        self._doubted, self._any = doubted, context.fronts(game)
        self._any_barred = self._some_barred = any_barred
        self._shedders, self._restricted = context.book.shedders, context.book.restricted
        self.discards = discards = Discards(context)
        self.last_to_lay: HiddenHand | None = None
        self._revealed: list[int] = []
        self._has_flipped = game.counters.flips > 0
        self._extra_cards = 0  # that a failed challenge has added to the last card's
        self._tables: list[tuple[int, int]] = []  # the direction and the seats in, as hands moved
        events = _events(game)
        start, sizes = self._rewind(events)
        self.hands = [HiddenHand([self._any] * size) for size in sizes]
        if typed and not start and game.events <= HISTORY:
            for hand, cards in zip(self.hands, typed.hands, strict=True):
                hand.places[: len(cards)] = [1 << card for card in cards]
        events.append(_END)
        for at in range(len(events) - 1):
            event, seat, value = events[at]
            if at >= start and (follow := _ON_THE_HANDS.get(event)):
                follow(self, event, seat, value, events[at + 1][0])
            if change := _ON_THE_DISCARDS.get(event):
                change(discards, value)
        self._recall()

    def _rewind(self, events: _Events) -> tuple[int, list[int]]:
        """The first event since the hands were last shuffled or flipped, and their sizes then."""
        game, reversing, start = self._game, self._context.reversing, len(events)
        sizes = [game.seats[seat].hand.size for seat in range(self._context.seats)]
        direction, in_game = game.direction, game.in_game
        for event, seat, value in reversed(events):
            if event in _LAYS:
                sizes[seat] += 1
                direction = -direction if reversing >> value & 1 else direction
            elif event in _GAINS:
                sizes[seat] -= value
            elif event in _MOVES_HANDS:
                sizes = move_hands(sizes, event, seat, value, -direction, in_game)
                self._tables.append((direction, in_game))
            elif event in _LEAVES:
                sizes[seat] = value if event == Event.KNOCKED_OUT else 0
                in_game |= 1 << seat
            elif event == Event.SHED:
                sizes[seat] += 1
            elif event == Event.GAVE:
                sizes[seat], sizes[value] = sizes[seat] + 1, sizes[value] - 1
            elif event == Event.REVERSED:
                direction = -direction
            elif event in (Event.SHUFFLED_HANDS, Event.FLIPPED):
                self._has_flipped |= event == Event.FLIPPED  # an opening Flip is not counted
                break
            start -= 1
        return start, sizes

    # What each event says of the hands. `following` is the event after it.

    def _laid(self, event: int, seat: int, card: int, following: int) -> None:
        hand = self.last_to_lay = self.hands[seat]
        hand.taken_since_lay, self._extra_cards = 0, 0
        if event == Event.LAID_DRAWN:
            hand.places.pop()
        else:
            hand.take(1 << card)
        if self._restricted >> card & 1 and event <= Event.LAID_DRAWN:
            hand.rule_out(self.discards.of_the_colour)
        if self._shedders >> card & 1:
            self._end_shedding(hand, card, following)

    def _shed(self, event: int, seat: int, card: int, following: int) -> None:
        self.hands[seat].take(1 << card)
        self._end_shedding(self.hands[seat], card, following)

    def _end_shedding(self, hand: HiddenHand, card: int, following: int) -> None:
        if following != Event.SHED:
            hand.rule_out(self._context.of_colour[self._context.colour_of[card]])

    def _saw_taken(self, event: int, seat: int, card: int, following: int) -> None:
        self._revealed.append(1 << card)

    def _took(self, event: int, seat: int, cards: int, following: int) -> None:
        hand, revealed, self._revealed = self.hands[seat], self._revealed, []
        hand.places += [self._any] * (cards - len(revealed)) + revealed
        hand.taken_since_lay += cards
        if event == Event.TOOK and cards and self._drew_for_a_colour:
            colour, extra = self.discards.of_the_colour, self._extra_cards
            drawn = [self._any & ~colour] * (cards - extra - 1) + [colour] + [self._any] * extra
            hand.places[-cards:] = drawn[-cards:]

    @property
    def _drew_for_a_colour(self) -> bool:
        """Whether the cards just taken were for a Wild Draw Colour, and surely had its colour."""
        top = self.discards.top
        is_for_colour = top is not None and self._context.book.deck.draws_colour[top]
        return is_for_colour and not self._rules.house_rules and not self._ran_out

    @property
    def _ran_out(self) -> bool:
        return sum(len(each.places) for each in self.hands) + 1 == self._context.deck.size

    def _gave(self, event: int, seat: int, other: int, following: int) -> None:
        giver, taker = self.hands[seat], self.hands[other]
        taker.places.append(giver.take(self._any))
        taker.trusted |= giver.trusted
        taker.taken_since_lay += 1
        if giver is self.last_to_lay:  # a challenge may be judged by the card that has gone
            self.last_to_lay = None

    def _left(self, event: int, seat: int, value: int, following: int) -> None:
        self.hands[seat].places = []

    def _moved(self, event: int, seat: int, other: int, following: int) -> None:
        self.hands = move_hands(self.hands, event, seat, other, *self._tables.pop())

    def _challenged(self, event: int, seat: int, bluffed: int, following: int) -> None:
        hand, colour = self.last_to_lay, self.discards.of_the_colour_before
        self._extra_cards = 0 if bluffed else FAILED_CHALLENGE
        if hand and colour and bluffed:
            hand.places.insert(0, hand.take(colour))
        elif hand and colour:
            hand.rule_out(colour, len(hand.places) - hand.taken_since_lay)

    def _drew(self, event: int, seat: int, cards: int, following: int) -> None:
        hand, rules = self.hands[seat], self._rules
        barred = self._may_be_barred(seat, len(hand.places))
        playable = self.discards.matching & ~barred
        if not rules.voluntary_draw or self._trusts(seat, hand):
            hand.rule_out(playable)
        unplayable = self._any & ~playable
        drawn_past = unplayable | self._restricted if rules.voluntary_draw else unplayable
        untried = max(0, cards - 1) if rules.draw == "one" else 0  # which a house rule has added
        hand.places += [self._any] * untried + [drawn_past] * (cards - untried)
        if cards and following == Event.LAID_DRAWN:
            hand.places[-1] = self._any
        elif cards and rules.play_drawn != "must":
            hand.places[-1] = self._kept(seat, hand, unplayable)

    def _may_be_barred(self, seat: int, hand_size: int) -> int:
        """The cards that a hand of this size may have had to keep although they matched."""
        context = self._context
        if not context.book.bars_cards:
            return 0
        if self._any_barred or (context.may_bar_any_card and self._rules_bar(seat, hand_size)):
            self._some_barred = True
            return self._any
        barred = ~context.book.finishers & (self._any if hand_size == 1 else self._shedders)
        # A barred card of the colour still keeps a restricted Wild Draw Four from being laid.
        return barred and barred | self._restricted

    def _rules_bar(self, seat: int, hand_size: int) -> bool:
        """Whether the house rules bar any of the matching cards from a hand that has them all."""
        game, discards = self._stepper.game, self.discards
        cards = discards.matching & self._any if self._context.book.flips else discards.matching
        if discards.top is None or not cards or not game.in_game >> seat & 1:
            return False
        game.top, game.colour, game.mover, game.owed = discards.top, discards.colour or 0, seat, 0
        hand = game.seats[seat].hand
        hand.kinds, hand.size = cards, hand_size
        write(hand.counts, bytes(cards >> code & 1 for code in range(CODES)))
        return cards != self._stepper.call(allowed_by_house_rules, Decision.LAY, seat, cards)

    @cached_property
    def _stepper(self) -> Stepper:
        return Stepper(self._context, self._game)

    def _kept(self, seat: int, hand: HiddenHand, unplayable: int) -> int:
        """What a seat's last card drawn may be, where it did not have to lay it."""
        context, matching = self._context, self.discards.matching
        if self._rules.draw == "until_playable":
            is_open = self._ran_out or not matching or context.may_allow_any_card
            return self._any if is_open else matching
        if self._rules.play_drawn == "may" and self._trusts(seat, hand):
            return unplayable | context.of_colour[NO_COLOUR]
        return self._any

    def _trusts(self, seat: int, hand: HiddenHand) -> bool:
        if seat in self._doubted:
            return False
        hand.trusted.add(seat)
        return True

    def _recall(self) -> None:
        """Adds what the game keeps for longer than its history: lacking colours and shown cards."""
        game, hidden = self._game, self._context.hidden_seats(self._game)
        trusts_draws = set(hidden).isdisjoint(self._doubted) and not self._some_barred
        # A flip starts the count of colours from the cards that it shows, and not from draws.
        goes_by_colour = trusts_draws and not self._has_flipped
        colours = self._context.of_colour[:NO_COLOUR] if goes_by_colour else []
        for seat in hidden:
            hand, known = self.hands[seat], game.seats[seat].hand
            for cards, ruled_out in zip(colours, known.ruled_out[:NO_COLOUR], strict=False):  # type: ignore[index,call-overload]
                if (most := max(0, known.received - ruled_out)) < len(hand.places):
                    open_to = [at for at, place in enumerate(hand.places) if place & cards]
                    if len(open_to) > most and self._trusts(seat, hand):
                        hand.rule_out(cards, open_to[-most - 1] + 1)
            if known.watchers >> game.asked & 1:
                shown = enumerate(bytes(game.shown[known.dealt_to][game.asked]))  # type: ignore[call-overload]
                hand.places[:0] = [hand.take(1 << card) for card, n in shown for _ in range(n)]


_ON_THE_HANDS: dict[int, Callable[[Clues, int, int, int, int], None]] = {
    **dict.fromkeys(_LAYS, Clues._laid),
    **dict.fromkeys(_TAKES, Clues._took),
    **dict.fromkeys(_LEAVES, Clues._left),
    **dict.fromkeys(_MOVES_HANDS, Clues._moved),
    Event.DREW: Clues._drew,
    Event.SHED: Clues._shed,
    Event.GAVE: Clues._gave,
    Event.REVEALED: Clues._saw_taken,
    Event.CHALLENGED: Clues._challenged,
}


def _events(game: Game) -> _Events:
    ring, count = bytes(game.history), game.events  # type: ignore[call-overload]
    end = count % HISTORY * _RECORD.size
    oldest = ring[end:] if count >= HISTORY else b""
    return list(_RECORD.iter_unpack(oldest + ring[:end]))
