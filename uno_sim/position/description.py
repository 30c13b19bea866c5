"""Sets up a game from a person's description, and refuses one that the rules cannot bring about."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Real
from typing import Any

from uno_sim import parse
from uno_sim.card_names import read_colour
from uno_sim.cards import Card, read_cards
from uno_sim.editions import COLOUR_NAMES, MAX_CARDS
from uno_sim.engine.batch import Batch
from uno_sim.engine.piles import add_to_hand, return_to_pile
from uno_sim.engine.state import Game
from uno_sim.engine.steps.deal import clear_table
from uno_sim.errors import InputError
from uno_sim.jit.intrinsics import clear
from uno_sim.position.classic import COPIES_OF, KINDS
from uno_sim.position.determinise import arrange
from uno_sim.position.inference import Contradiction
from uno_sim.position.rollout import dealt
from uno_sim.strategy_api.view import View


@contextmanager
def about(name: str) -> Iterator[None]:
    """Says which part of a description is wrong."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def cards_in(given: Any) -> list[Card]:
    given = [given] if isinstance(given, Card) else given
    if not isinstance(given, str) and not _holds_only(given, str | Card):
        raise InputError(f"this takes cards, as in 'red 5, wild', not {parse.shown(given)}.")
    cards = read_cards(given)
    for card in (card for card in cards if card >= KINDS):
        raise InputError(f"{card} is a choice, not a card.")
    return cards


def _holds_only(given: Any, kinds: Any) -> bool:
    return hasattr(given, "__iter__") and all(isinstance(each, kinds) for each in given)


def one_card(given: Any) -> Card:
    cards = cards_in(given)
    if len(cards) != 1:
        raise InputError(f"this takes one card, not {len(cards)}.")
    return cards[0]


@dataclass
class Layout:
    """Where the cards are. Those that it does not place are dealt at random."""

    hands: list[list[Card] | int]
    top: Card
    discards: list[Card]
    pile: list[Card] | None
    shown: dict[int, list[Card]]
    lacks: dict[int, list[int]]

    def placed(self) -> Counter[Card]:
        """Shown cards count where the hand is only a size."""
        cards = Counter([self.top, *self.discards, *(self.pile or ())])
        for seat, hand in enumerate(self.hands):
            cards.update(self.shown.get(seat, ()) if isinstance(hand, int) else hand)
        return cards


def read_layout(hands: Any, top: Any, discards: Any, pile: Any, shown: Any, lacks: Any) -> Layout:
    with about("hands"):
        if isinstance(hands, str) or not isinstance(hands, Sequence):
            raise InputError("this takes a list with each seat's cards or their number.")
        held = [_read_hand(hand) for hand in hands]
    with about("top"):
        top = one_card(top)
    with about("discards"):
        discards = cards_in(discards)
    with about("pile"):
        pile = None if pile is None else cards_in(pile)
    with about("shown"):
        shown = {seat: cards_in(cards) for seat, cards in _by_seat(shown, len(held))}
    with about("lacks"):
        lacks = {seat: _colours(colours) for seat, colours in _by_seat(lacks, len(held))}
    return Layout(held, top, discards, pile, shown, lacks)


def _read_hand(given: Any) -> list[Card] | int:
    is_size = isinstance(given, Real) and not isinstance(given, Card)
    if is_size or (isinstance(given, str) and given.strip().isdigit()):
        hand: list[Card] | int = parse.whole(given, 0, MAX_CARDS)
    else:
        hand = cards_in(given)
    if not hand:
        raise InputError("a hand is empty, so the game is over.")
    return hand


def _by_seat(given: Any, seats: int) -> list[tuple[int, Any]]:
    if not isinstance(given, Mapping | None):
        raise InputError(f"this takes a mapping from seats, not {parse.shown(given)}.")
    return [(parse.whole(seat, 1, seats - 1), each) for seat, each in (given or {}).items()]


def _colours(given: Any) -> list[int]:
    given = given.replace(",", " ").split() if isinstance(given, str) else given
    return [read_colour(each) for each in (given if hasattr(given, "__iter__") else [given])]


def lay_out(batch: Batch, layout: Layout) -> Game:
    """A game with the cards that are named in place, and no pile yet."""
    _check_counts(batch, layout)
    game = Game()
    clear_table(batch.book, game)
    clear(game.pile)
    game.top = layout.top
    for card in (layout.top, *layout.discards):
        game.discards[card] += 1
    for seat, cards in enumerate(layout.hands):
        hand = game.seats[seat].hand
        for card in () if isinstance(cards, int) else cards:
            add_to_hand(hand, card)
        hand.size = hand.received = _size(cards)
        _note_what_is_known(game, layout, seat)
    return game


def _size(hand: list[Card] | int) -> int:
    return hand if isinstance(hand, int) else len(hand)


def _check_counts(batch: Batch, layout: Layout) -> None:
    decks, in_all = batch.book.options.decks, batch.book.deck.size
    have = "one deck has" if decks == 1 else f"{decks} decks have"
    if isinstance(layout.hands[0], int):
        raise InputError("hands: the first is that of the seat that decides. Give its cards.")
    for card, count in layout.placed().items():
        if count > (copies := COPIES_OF[card] * decks):
            raise InputError(f"there are {count} of the {card}, and {have} {copies}.")
    cards = sum(map(_size, layout.hands)) + 1 + len(layout.discards) + len(layout.pile or ())
    if cards > in_all:
        raise InputError(f"there are {cards} cards on the table, and {have} {in_all}.")


def _note_what_is_known(game: Game, layout: Layout, seat: int) -> None:
    hand, cards, shown = game.seats[seat].hand, layout.hands[seat], layout.shown.get(seat, [])
    known = shown if isinstance(cards, int) else cards
    if len(shown) > hand.size or Counter(shown) - Counter(known):
        raise InputError(f"shown: the hand of seat {seat} cannot hold all those cards.")
    for card in shown:
        hand.watchers = 1
        game.shown[hand.dealt_to][0][card] += 1
    for colour in layout.lacks.get(seat, ()):
        if any(card.colour == colour for card in known):
            raise InputError(f"lacks: seat {seat} holds a {COLOUR_NAMES[colour]} card.")
        hand.ruled_out[colour], game.seats[seat].drew_on[colour] = hand.size, 1


def deal_the_rest(batch: Batch, game: Game, layout: Layout, seed: int) -> Game:
    """What no hand takes is the pile, or if that is described, joins the discards."""
    unknown = [seat for seat, hand in enumerate(layout.hands) if isinstance(hand, int)]
    for card in layout.pile or ():
        game.discards[card] += 1  # out of the deal's way
    try:
        hidden = arrange(View(batch.book, game), unknown, doubted=set())
    except Contradiction:
        raise InputError("too few cards are left of the colours that those seats hold.") from None
    game = dealt(batch, game, hidden, seed)
    game.pile_size = hidden.places - hidden.in_hands
    if layout.pile is not None:
        for place in range(game.pile_size):
            game.discards[game.pile[place]] += 1
        game.pile_size = 0
        for card in layout.pile:
            game.discards[card] -= 1
            return_to_pile(game, card)
    return game
