"""What a record has told of the cards so far. It enters each of their moves in the ledger."""

import copy
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from uno_sim.advice.records.actions import Action, Seen
from uno_sim.advice.records.ledger import DECK, Claim, Ledger, Place
from uno_sim.advice.records.script import Misfit
from uno_sim.cards.deck import CODES
from uno_sim.cards.editions import LIGHT
from uno_sim.engine.pairs import EVERY_SEAT
from uno_sim.position.context import Context
from uno_sim.position.raw import bits_in
from uno_sim.position.reading import SIDES

_LONGEST_SUM = 48  # lots in a hand's place, after which they are made one


@dataclass(frozen=True)
class Held:
    """A hand. Its counters are never changed, but replaced."""

    place: Place = ()
    size: int = 0
    fronts: Counter[int] = field(default_factory=Counter)  # those that are known
    backs: Counter[int] = field(default_factory=Counter)
    gap: Action | None = None  # the line after which some of the fronts were first unknown

    @property
    def unknown(self) -> int:
        return self.size - self.fronts.total()


class Lying(NamedTuple):
    """What is known of a discard."""

    could_be: int  # a set of the ledger's cards
    laid_on: int  # the side
    unseen_by: int  # as in the engine's `Discard`
    is_buried: bool = False  # of a knocked-out hand, which lies in no known order


class Sightings:
    """`hands` goes by the seat that each was dealt to, so that nothing changes when one moves."""

    def __init__(self, context: Context, seat: int) -> None:
        self._context, self._viewer, self.side = context, 1 << seat, LIGHT
        copies = context.copies.tolist()
        if context.book.flips:
            copies = [context.rules.decks * (pair in context.pairs) for pair in range(CODES)]
        self.ledger = Ledger(copies)
        self.hands = [Held()] * context.seats
        self.discards: list[Lying] = []  # from the bottom
        self._discard_lots: list[int] = []
        self._pile = DECK
        # From the bottom: the lot and the back of each card whose back has been seen.
        self._in_pile: list[tuple[int, int | None] | None] = [None] * context.deck.size

    def __copy__(self) -> "Sightings":
        other = object.__new__(Sightings)
        vars(other).update(vars(self))
        for name in ("ledger", "hands", "discards", "_discard_lots", "_in_pile"):
            setattr(other, name, copy.copy(getattr(self, name)))
        return other

    # Sets of the ledger's cards.

    def like(self, claim: Claim, card: Seen) -> int:
        """Those that have the faces that are known."""
        context, found = self._context, self.ledger.every
        if not context.book.flips:
            return found if card.front is None else 1 << card.front
        for face, side in zip(card, (self.side, 1 - self.side), strict=True):
            if face is not None:
                if not (pairs := context.pairs_with(side, 1 << face)):
                    sides = f"the {SIDES[1 - side]} side, not the {SIDES[side]} one"
                    raise Misfit(claim.action, f"The {context.cards[face]} is of {sides}.")
                found &= pairs
        if not found:
            front, back = (context.cards[face] for face in card if face is not None)
            raise Misfit(claim.action, f"No {front} has the {back} on its back.")
        return found

    def require(self, claim: Claim, place: Place, fronts: int, holds: bool) -> None:
        """That the place holds some card with one of these fronts, or else none."""
        context = self._context
        cards = context.pairs_with(self.side, fronts) if context.book.flips else fronts
        self.ledger.require(claim, place, cards, *((1, np.inf) if holds else (0, 0)))

    def faces(self, cards: int, side: int) -> set[int]:
        if not self._context.book.flips:
            return set(bits_in(cards))
        return {self._context.pairs[pair][side] for pair in bits_in(cards)}

    # The pile.

    @property
    def pile_back(self) -> int | None:
        seen = self._in_pile[-1] if self._in_pile else None
        return seen[1] if seen else None

    def see_pile_back(self, claim: Claim, back: int) -> None:
        if not self._in_pile:
            raise Misfit(claim.action, "The pile is empty here.")
        self._in_pile.append((self._from_pile(claim, 1, Seen(None, back)), back))

    def _from_pile(self, claim: Claim, size: int, card: Seen) -> int:
        seen, cards = self._in_pile[-1], self.like(claim, card)
        del self._in_pile[-size:]
        if seen:
            self.ledger.require(claim, ((seen[0], 1),), cards, 1)
            return seen[0]
        self._pile, lot = self.ledger.take(claim, self._pile, size, cards, key=self._pile[0])
        return lot

    def draw(self, claim: Claim, hand: int, size: int, card: Seen) -> list[int]:
        """So many cards that are alike. Returns the lot of each."""
        if size > 1 and any(self._in_pile[-size:]):
            return [lot for _ in range(size) for lot in self.draw(claim, hand, 1, card)]
        back = self.pile_back if card.back is None else card.back
        lot = self._from_pile(claim, size, card)
        self._add(claim, hand, lot, size, Seen(card.front, back))
        return [lot] * size

    def turn_up(self, claim: Claim, card: Seen) -> int:
        lot = self._from_pile(claim, 1, card)
        self._discard_lots.append(lot)
        self.discards.append(Lying(self.like(claim, card), self.side, EVERY_SEAT))
        return lot

    def reshuffle(self) -> None:
        *under, top = self._discard_lots
        self._pile, self._in_pile = tuple((lot, 1) for lot in under), [None] * len(under)
        self._discard_lots, self.discards = [top], self.discards[-1:]

    # The hands.

    def _add(self, claim: Claim, hand: int, lot: int, size: int, card: Seen) -> None:
        held = self.hands[hand]
        place, gap = held.place, held.gap if held.unknown else claim.action
        if len(place) > _LONGEST_SUM and held.size:
            place = ((self.ledger.take(claim, place, held.size, self.ledger.every)[1], 1),)
        fronts, backs = (Counter([] if face is None else [face] * size) for face in card)
        self.hands[hand] = Held(
            (*place, (lot, 1)), held.size + size, held.fronts + fronts, held.backs + backs, gap
        )

    def _remove(self, claim: Claim, hand: int, card: Seen) -> tuple[int, Seen]:
        """Its lot, and its faces as far as they are now known."""
        held, cards = self.hands[hand], self.like(claim, card)
        place, lot = self.ledger.take(claim, held.place, 1, cards)
        fronts, backs = self.faces(cards, self.side), set()
        if self._context.book.flips:
            backs = self.faces(cards, 1 - self.side)
            if held.backs.total() == held.size:
                backs &= held.backs.keys()
        gap = held.gap if held.unknown else claim.action
        self.hands[hand] = Held(
            place, held.size - 1, held.fronts - Counter(fronts), held.backs - Counter(backs), gap
        )
        return lot, Seen(card.front, min(backs) if len(backs) == 1 else None)

    def lay(self, claim: Claim, hand: int, card: Seen) -> int:
        lot, card = self._remove(claim, hand, card)
        assert claim.seat is not None
        unseen_by = 1 << claim.seat | (self._viewer if card.back is None else 0)
        self._discard_lots.append(lot)
        self.discards.append(Lying(self.like(claim, card), self.side, unseen_by))
        return lot

    def shed(self, claim: Claim, hand: int, card: Seen) -> None:
        """It goes under the top card."""
        self.lay(claim, hand, card)
        self.discards.insert(-1, self.discards.pop())
        self._discard_lots.insert(-1, self._discard_lots.pop())

    def give(self, claim: Claim, hand: int, other: int, card: Seen) -> int:
        lot, card = self._remove(claim, hand, card)
        self._add(claim, other, lot, 1, card)
        return lot

    def see(self, claim: Claim, hand: int, cards: Sequence[Seen]) -> None:
        """Some or all of its cards."""
        held = self.hands[hand]
        fronts = Counter(card.front for card in cards if card.front is not None)
        backs = Counter(card.back for card in cards if card.back is not None)
        counts = {Seen(front): n for front, n in fronts.items()}
        counts |= {Seen(None, back): n for back, n in backs.items()}
        for card, count in (Counter(cards) | Counter(counts)).items():
            name = " with the ".join(str(self._context.cards[e]) for e in card if e is not None)
            detail = f"held the {name}" if count == 1 else f"held {count} of the {name}"
            cards_like = self.like(claim, card)
            self.ledger.require(claim._replace(detail=detail), held.place, cards_like, count)
        self.hands[hand] = replace(held, fronts=held.fronts | fronts, backs=held.backs | backs)

    def mark_gap(self, hand: int, action: Action) -> None:
        """The hand has come into sight at this line."""
        self.hands[hand] = replace(self.hands[hand], gap=action)

    def shuffle_hands(self, claim: Claim, sizes: Mapping[int, int]) -> dict[int, int]:
        """Returns the lot of each new hand."""
        pool, lots = tuple(term for held in self.hands for term in held.place), {}
        key = object()
        for hand, size in sizes.items():
            pool, lot = self.ledger.take(claim, pool, size, self.ledger.every, key)
            self.hands[hand] = Held(((lot, 1),), size, gap=claim.action)
            lots[hand] = lot
        return lots

    def bury(self, claim: Claim, hand: int, cards: Sequence[Seen]) -> None:
        """A knocked-out hand goes under the top card. `cards` are any that it has just shown."""
        held, key = self.hands[hand], object()
        rest = held.fronts - Counter(card.front for card in cards if card.front is not None)
        known = [*cards, *map(Seen, rest.elements())]
        place = held.place
        for card in (known + [Seen()] * held.size)[: held.size]:
            place, lot = self.ledger.take(claim, place, 1, self.ledger.every, key)
            unseen_by = self._viewer if card.back is None else 0
            self._discard_lots.insert(-1, lot)
            self.discards.insert(-1, Lying(self.like(claim, card), self.side, unseen_by, True))
        self.hands[hand] = Held()

    # Flip.

    def flip(self, action: Action) -> set[int]:
        """Turns everything over, and returns the cards that may have come up."""
        self.side = 1 - self.side
        for each in (self.discards, self._discard_lots, self._in_pile):
            each.reverse()
        # A back that was seen in the pile is a front now, so it no longer tells of the top card.
        self._in_pile = [each and (each[0], None) for each in self._in_pile]
        self.hands = [
            replace(each, fronts=each.backs, backs=each.fronts, gap=action) for each in self.hands
        ]
        on_top = (self.discards[at].could_be for at in self._may_be_on_top())
        return {face for cards in on_top for face in self.faces(cards, self.side)}

    def _may_be_on_top(self) -> list[int]:
        places = [len(self.discards) - 1]
        while places[-1] and self.discards[places[-1]].is_buried:
            places.append(places[-1] - 1)
        return [at for at in places if at == places[0] or self.discards[at].is_buried]

    def come_up(self, claim: Claim, face: int) -> None:
        cards, discards = self.like(claim, Seen(face)), self.discards
        fitting = [at for at in self._may_be_on_top() if discards[at].could_be & cards]
        at = min(fitting, key=lambda at: discards[at].could_be.bit_count())
        top, discards[at] = discards[at], discards[-1]
        if top.could_be == self.ledger.every:
            top = top._replace(laid_on=self.side)
        unseen_by = top.unseen_by if top.laid_on == self.side else 0
        discards[-1] = Lying(top.could_be & cards, top.laid_on, unseen_by)
        self.ledger.require(claim, ((self._discard_lots[-1], 1),), cards, 1)
