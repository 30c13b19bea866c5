"""Puts the cards where a person's description has them, and refuses what the deck cannot give."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

from uno_sim import parse
from uno_sim.cards.card import Card
from uno_sim.cards.card_names import read_colour
from uno_sim.cards.editions import COLOUR_NAMES, MAX_CARDS
from uno_sim.engine.piles import add_to_hand, return_to_pile
from uno_sim.engine.state import Game
from uno_sim.engine.steps.deal import clear_table
from uno_sim.errors import InputError, RulesError
from uno_sim.jit.intrinsics import clear
from uno_sim.players.api.view import View
from uno_sim.position.context import Context, for_each_seat
from uno_sim.position.determinise import arrange
from uno_sim.position.inference import Contradiction
from uno_sim.position.reading import about, cards_in, one_card
from uno_sim.position.rollout import dealt
from uno_sim.rules.options import MAX_SEATS, MIN_SEATS, Rules, check_table

WENT_OUT, KNOCKED_OUT = "out", "knocked_out"
# What may stand for the hand of a seat that has left.
WAYS_TO_LEAVE = {
    **dict.fromkeys((WENT_OUT, "went_out", "finished"), WENT_OUT),
    **dict.fromkeys((KNOCKED_OUT, "eliminated"), KNOCKED_OUT),
}


@dataclass
class Layout:
    """Where the cards are. Those that it does not place are dealt at random."""

    hands: list[list[Card] | int]
    left: dict[int, str]  # how each seat that is no longer in the game left it
    top: Card
    named: int | None  # the colour that was written with a wild on top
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

    def unplaced(self, context: Context) -> dict[int, int]:
        """The copies left of each card in the deck."""
        placed, copies = self.placed(), enumerate(context.copies.tolist())
        return {code: count - placed[context.cards[code]] for code, count in copies if count}


def read_layout(
    rules: Rules, hands: Any, top: Any, discards: Any, pile: Any, shown: Any, lacks: Any
) -> Layout:
    deck = rules.deck
    with about("hands"):
        held, left = _read_hands(hands, rules)
    with about("top"):
        top, named = one_card(top, deck)
    with about("discards"):
        discards = cards_in(discards, deck)
    with about("pile"):
        pile = None if pile is None else cards_in(pile, deck)
    with about("shown"):
        shown = {seat: cards_in(cards, deck) for seat, cards in _by_seat(shown, len(held))}
    with about("lacks"):
        lacks = {seat: _colours(colours) for seat, colours in _by_seat(lacks, len(held))}
    return Layout(held, left, top, named, discards, pile, shown, lacks)


def _read_hands(given: Any, rules: Rules) -> tuple[list[list[Card] | int], dict[int, str]]:
    if isinstance(given, str) or not isinstance(given, Sequence):
        raise InputError("this takes a list with each seat's cards or their number.")
    hands = [_read_hand(each, rules) for each in given]
    left = {seat: each for seat, each in enumerate(hands) if isinstance(each, str)}
    _check_seats(rules, len(hands))
    if 0 in left or isinstance(hands[0], int):
        raise InputError("the first is that of the seat that decides. Give its cards.")
    return [[] if isinstance(each, str) else each for each in hands], left


def _read_hand(given: Any, rules: Rules) -> list[Card] | int | str:
    """Its cards, their number, or how the seat has left."""
    if isinstance(given, str) and (way := WAYS_TO_LEAVE.get(parse.word(given))):
        if way == KNOCKED_OUT and not rules.mercy:
            raise InputError("a seat is knocked out only under mercy.")
        if way == WENT_OUT and not rules.play_on:
            reason = "a game goes on without a seat that is out only under play_on."
            raise InputError(f"{reason} Did you mean 'knocked out'?" if rules.mercy else reason)
        return way
    is_size = isinstance(given, Real) and not isinstance(given, Card)
    if is_size or (isinstance(given, str) and given.strip().isdigit()):
        hand: list[Card] | int = parse.whole(given, 0, MAX_CARDS)
    else:
        hand = cards_in(given, rules.deck)
    if not hand and rules.play_on and rules.mercy:
        raise InputError("a hand is empty. Write 'out' or 'knocked out' for it, to say which.")
    if not hand and not rules.play_on and not rules.mercy:
        raise InputError("a hand is empty, so the game is over.")
    if 0 < rules.mercy <= _size(hand):
        raise InputError(f"a hand of {_size(hand)} is knocked out, as mercy is {rules.mercy}.")
    return hand or (WENT_OUT if rules.play_on else KNOCKED_OUT)


def _check_seats(rules: Rules, seats: int) -> None:
    """Nothing is dealt, so it is no matter whether full hands could be."""
    if not MIN_SEATS <= seats <= MAX_SEATS:
        raise InputError(f"a table has {MIN_SEATS} to {MAX_SEATS} seats, not {seats}.")
    try:
        check_table(rules, seats)
    except RulesError as error:
        if "partners" in error.keys:
            raise


def _by_seat(given: Any, seats: int) -> list[tuple[int, Any]]:
    if not isinstance(given, Mapping | None):
        raise InputError(f"this takes a mapping from seats, not {parse.shown(given)}.")
    return [(parse.whole(seat, 1, seats - 1), each) for seat, each in (given or {}).items()]


def _colours(given: Any) -> list[int]:
    given = given.replace(",", " ").split() if isinstance(given, str) else given
    return [read_colour(each) for each in (given if hasattr(given, "__iter__") else [given])]


def read_totals(given: Any, context: Context) -> list[int]:
    listed = for_each_seat(0 if given is None else given, context.seats)
    totals = [parse.whole(total, 0, 10**9) for total in listed]
    if len(set(zip(context.sides, totals, strict=True))) > len(set(context.sides)):
        raise InputError("partners share one total, so give it for both seats of each pair.")
    return totals


def check_counts(context: Context, layout: Layout) -> None:
    decks, in_all = context.rules.decks, context.deck.size
    have = "one deck has" if decks == 1 else f"{decks} decks have"
    for card, count in layout.placed().items():
        if count > (copies := context.copies[int(card)]):
            raise InputError(f"there are {count} of the {card}, and {have} {copies}.")
    cards = sum(map(_size, layout.hands)) + 1 + len(layout.discards) + len(layout.pile or ())
    if cards > in_all:
        raise InputError(f"there are {cards} cards on the table, and {have} {in_all}.")


def lay_out(context: Context, layout: Layout) -> Game:
    """A game with the cards that are named in place, and no pile yet."""
    check_counts(context, layout)
    game = Game()
    clear_table(context.book, game)
    clear(game.pile)
    _fill_open_hands(View(context.book, game), layout)
    game.top, game.dealer = layout.top, context.seats - 1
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


def _fill_open_hands(view: View, layout: Layout) -> None:
    """One dealt at random would count as seen, and every roll-out would keep it."""
    for seat, size in enumerate(layout.hands):
        if isinstance(size, int) and view.is_open(seat):
            if len(layout.shown.get(seat, ())) != size:
                raise InputError(
                    f"shown: under open_hands you see the hand of seat {seat}. Give all its cards."
                )
            layout.hands[seat] = layout.shown[seat]


def deal_the_rest(context: Context, game: Game, layout: Layout, seed: int) -> Game:
    """What no hand takes is the pile, or if that is described, joins the discards."""
    unknown = [seat for seat, hand in enumerate(layout.hands) if isinstance(hand, int)]
    for card in layout.pile or ():
        game.discards[card] += 1  # out of the deal's way
    try:
        hidden = arrange(context, game, unknown, doubted=())
    except Contradiction:
        raise InputError("too few cards are left of the colours that those seats hold.") from None
    game = dealt(context, game, hidden, seed)
    game.pile_size = hidden.places - hidden.in_hands
    if layout.pile is not None:
        for place in range(game.pile_size):
            game.discards[game.pile[place]] += 1
        game.pile_size = 0
        for card in layout.pile:
            game.discards[card] -= 1
            return_to_pile(game, card)
    return game
