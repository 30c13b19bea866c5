"""Puts the cards where a person's description has them, and refuses what the deck cannot give."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from typing import Any

from uno_sim import parse
from uno_sim.cards.card import Card
from uno_sim.cards.card_names import read_colour
from uno_sim.cards.editions import DARK, LIGHT, MAX_CARDS, colour_name
from uno_sim.engine.pairs import EVERY_SEAT
from uno_sim.engine.piles import add_to_hand, return_to_pile
from uno_sim.engine.state import Discard, Game
from uno_sim.engine.steps.deal import clear_table
from uno_sim.errors import InputError, RulesError
from uno_sim.jit.intrinsics import clear
from uno_sim.players.api.view import View
from uno_sim.position.backs import (
    KnownBacks,
    described_discard,
    discards_in,
    note_backs,
    put_discards,
)
from uno_sim.position.context import Context, for_each_seat
from uno_sim.position.determinise import Hidden, arrange, dealt
from uno_sim.position.inference import Clues, Typed
from uno_sim.position.raw import as_array
from uno_sim.position.reading import SIDES, about, cards_in, one_card
from uno_sim.position.stories import Contradiction
from uno_sim.rules.options import MAX_SEATS, MIN_SEATS, Rules, check_table

WENT_OUT, KNOCKED_OUT = "out", "knocked_out"
# What may stand for the hand of a seat that has left.
WAYS_TO_LEAVE = {
    **dict.fromkeys((WENT_OUT, "went_out", "finished"), WENT_OUT),
    **dict.fromkeys((KNOCKED_OUT, "eliminated"), KNOCKED_OUT),
}
_TOO_FEW = "too few cards are left of the colours that those seats hold."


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
    side: int
    backs: KnownBacks

    def is_front(self, card: Card) -> bool:
        """In Flip, a discard may be named by its back."""
        return self.side in (card._kind.type.sides or (LIGHT,))

    def placed(self) -> Counter[Card]:
        """Shown cards count where the hand is only a size."""
        cards = Counter([self.top, *self.discards, *(self.pile or ())])
        for seat, hand in enumerate(self.hands):
            cards.update(self.shown.get(seat, ()) if isinstance(hand, int) else hand)
        return cards

    def typed(self, game: Game) -> Typed:
        """`game` is the one that was made from it."""
        hands = (() if isinstance(hand, int) else tuple(map(int, hand)) for hand in self.hands)
        if self.pile is None:
            return Typed(tuple(hands), None, (), 0)
        discards = Counter(dict(enumerate(bytes(game.discards))))  # type: ignore[call-overload]
        spare = list((discards - Counter(map(int, (self.top, *self.discards)))).elements())
        # A discard that was named by its back is counted by its front.
        spare = spare[: discards.total() - 1 - len(self.discards)]
        return Typed(tuple(hands), tuple(map(int, self.pile)), tuple(spare), len(self.discards))

    def unplaced(self, context: Context) -> dict[int, int]:
        """The copies left of each card in the deck."""
        placed, copies = self.placed(), enumerate(context.copies.tolist())
        cards = ((code, context.cards[code], count) for code, count in copies if count)
        return {code: count - placed[card] for code, card, count in cards if self.is_front(card)}


def side_in_play(rules: Rules, hands: Any, top: Any, colour: Any) -> int:
    """The side of the top card. If that fits both, the side of the colour or of seat 0's hand."""
    readers: list[Callable[[int], object]] = [
        lambda side: one_card(top, rules.deck, side),
        lambda side: read_colour(colour, [side]),
        lambda side: isinstance(hands, Sequence) and hands and cards_in(hands[0], rules.deck, side),
    ]
    for read in readers if rules.is_flip else ():
        sides = []
        for side in SIDES:
            with suppress(InputError):
                read(side)
                sides.append(side)
        if len(sides) == 1:
            return sides[0]
    return LIGHT


def read_layout(
    rules: Rules,
    side: int,
    hands: Any,
    top: Any,
    discards: Any,
    pile: Any,
    shown: Any,
    lacks: Any,
    backs: Any,
    pile_back: Any,
) -> Layout:
    deck = rules.deck
    with about("hands"):
        held, left = _read_hands(hands, rules, side)
    with about("top"):
        top, named = one_card(top, deck, side)
    with about("discards"):
        discards = cards_in(discards, deck, None)
    with about("pile"):
        pile = None if pile is None else cards_in(pile, deck, side)
    with about("shown"):
        shown = {seat: cards_in(cards, deck, side) for seat, cards in _by_seat(shown, len(held))}
    with about("lacks"):
        lacks = {seat: _colours(colours, side) for seat, colours in _by_seat(lacks, len(held))}
    known = _read_backs(rules, side, held, backs, pile_back)
    if pile == [] and pile_back is not None:
        raise InputError("pile_back: the pile is empty.")
    return Layout(held, left, top, named, discards, pile, shown, lacks, side, known)


def _read_backs(
    rules: Rules, side: int, hands: Sequence[list[Card] | int], backs: Any, pile_back: Any
) -> KnownBacks:
    if not rules.is_flip and (backs or pile_back is not None):
        raise InputError("cards have backs only in Flip. Give the preset flip as the rules.")
    known: list[tuple[int, ...]] = [()] * len(hands)
    with about("backs"):
        if isinstance(backs, Mapping) and "0" in map(str, backs):
            raise InputError("seat 0 cannot see its own.")
        for seat, cards in _by_seat(backs, len(hands)):
            known[seat] = tuple(sorted(map(int, cards_in(cards, rules.deck, 1 - side))))
            if len(known[seat]) > (size := _size(hands[seat])):
                raise InputError(f"{len(known[seat])} are given for seat {seat}, which has {size}.")
    with about("pile_back"):
        on_top = None if pile_back is None else int(one_card(pile_back, rules.deck, 1 - side).card)
    return KnownBacks(tuple(known), on_top)


def _read_hands(
    given: Any, rules: Rules, side: int
) -> tuple[list[list[Card] | int], dict[int, str]]:
    if isinstance(given, str) or not isinstance(given, Sequence):
        raise InputError("this takes a list with each seat's cards or their number.")
    hands = [_read_hand(each, rules, side) for each in given]
    left = {seat: each for seat, each in enumerate(hands) if isinstance(each, str)}
    _check_seats(rules, len(hands))
    if 0 in left or isinstance(hands[0], int):
        raise InputError("the first is that of the seat that decides. Give its cards.")
    return [[] if isinstance(each, str) else each for each in hands], left


def _read_hand(given: Any, rules: Rules, side: int) -> list[Card] | int | str:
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
        hand = cards_in(given, rules.deck, side)
    if not hand and rules.play_on and rules.mercy:
        raise InputError("a hand is empty. Write 'out' or 'knocked out' for it, to say which.")
    if not hand and not rules.play_on and not rules.mercy:
        raise InputError("a hand is empty, so the game is over.")
    if 0 < rules.mercy <= _size(hand):
        raise InputError(f"a hand of {_size(hand)} is knocked out, as mercy is {rules.mercy}.")
    return hand or (WENT_OUT if rules.play_on else KNOCKED_OUT)


def _check_seats(rules: Rules, seats: int) -> None:
    """Unlike `check_table`, it does not ask whether the deck could deal full hands."""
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


def _colours(given: Any, side: int) -> list[int]:
    given = given.replace(",", " ").split() if isinstance(given, str) else given
    listed = given if hasattr(given, "__iter__") else [given]
    return [read_colour(each, [side]) for each in listed]


def read_totals(given: Any, context: Context) -> list[int]:
    listed = for_each_seat(0 if given is None else given, context.seats)
    totals = [parse.whole(total, 0, 10**9) for total in listed]
    if len(set(zip(context.sides, totals, strict=True))) > len(set(context.sides)):
        raise InputError("partners share one total, so give it for both seats of each pair.")
    return totals


def check_counts(context: Context, layout: Layout) -> None:
    decks, in_all = context.rules.decks, context.deck.size
    have = "one deck has" if decks == 1 else f"{decks} decks have"
    backs = Counter(context.cards[back] for _, back in _each_back(layout.backs))
    for card, count in (*layout.placed().items(), *backs.items()):
        if count > (copies := context.copies[int(card)]):
            raise InputError(f"there are {count} of the {card}, and {have} {copies}.")
    cards = sum(map(_size, layout.hands)) + 1 + len(layout.discards) + len(layout.pile or ())
    if cards > in_all:
        raise InputError(f"there are {cards} cards on the table, and {have} {in_all}.")


def _each_back(backs: KnownBacks) -> list[tuple[int | None, int]]:
    """With its seat, or None for the pile's."""
    in_hands = [(seat, back) for seat, own in enumerate(backs.hands) for back in own]
    return [*in_hands, *([] if backs.pile is None else [(None, backs.pile)])]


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
    if context.book.flips:
        game.side, game.flip.laid = layout.side, layout.top
        faces = [*layout.discards, layout.top]
        put_discards(game, [described_discard(context, game, face) for face in faces])
        note_backs(context, game, layout.backs)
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
            name = colour_name(colour, layout.side == DARK)
            raise InputError(f"lacks: seat {seat} holds a {name} card.")
        hand.ruled_out[colour], game.seats[seat].drew_on[colour] = hand.size, 1


def _fill_open_hands(view: View, layout: Layout) -> None:
    """An open hand must be given. If it were dealt at random, every roll-out would keep it."""
    for seat, size in enumerate(layout.hands):
        if isinstance(size, int) and view.is_open(seat):
            if len(layout.shown.get(seat, ())) != size:
                raise InputError(
                    f"shown: under open_hands you see the hand of seat {seat}. Give all its cards."
                )
            layout.hands[seat] = layout.shown[seat]


def deal_the_rest(context: Context, game: Game, layout: Layout, seed: int) -> Game:
    """The cards left over make the pile. If the pile was described, they join the discards."""
    unknown = [seat for seat, hand in enumerate(layout.hands) if isinstance(hand, int)]
    if context.book.flips:
        return _deal_pairs(context, game, layout, unknown, seed)
    for card in layout.pile or ():
        game.discards[card] += 1  # out of the deal's way
    try:
        hidden = arrange(context, game, unknown, Clues(context, game))
    except Contradiction:
        raise InputError(_TOO_FEW) from None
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


def _deal_pairs(
    context: Context, game: Game, layout: Layout, unknown: list[int], seed: int
) -> Game:
    def arranged(backs: Iterable[tuple[int | None, int]]) -> Hidden | None:
        own = defaultdict(list)
        for seat, back in backs:
            own[seat].append(back)
        hands = tuple(tuple(own[seat]) for seat in range(context.seats))
        note_backs(context, game, KnownBacks(hands, next(iter(own[None]), None)))
        with suppress(Contradiction):
            pile = Typed((), tuple(map(int, layout.pile or ())), (), 0)
            return arrange(context, game, unknown, Clues(context, game), pile)
        return None

    backs = _each_back(layout.backs)
    if not (hidden := arranged(backs)):
        count = next(count for count in range(len(backs) + 1) if not arranged(backs[:count]))
        raise InputError(_why_no_card(context, layout, backs[:count]))
    game = dealt(context, game, hidden, seed)
    if layout.pile is not None:
        pile, spare = as_array(game.pile), game.pile_size - len(layout.pile)
        *under, top = discards_in(game)
        for pair in pile[:spare].tolist():
            under.append(Discard(pair=pair, laid_on=game.side, unseen_by=EVERY_SEAT))
            game.discards[context.pairs[pair][game.side]] += 1
        put_discards(game, [*under, top])
        pile[: len(layout.pile)], game.pile_size = pile[spare : game.pile_size], len(layout.pile)
    return game


def _why_no_card(context: Context, layout: Layout, backs: Sequence[tuple[int | None, int]]) -> str:
    """The last of these backs is the first that cannot be placed."""
    if not backs:
        if all(map(layout.is_front, layout.discards)):
            return _TOO_FEW
        return "discards: one that is named by its back can only be a card that is elsewhere."
    (seat, back), side = backs[-1], layout.side
    fronts = sorted({own[side] for own in context.pairs.values() if own[1 - side] == back})
    names = " or ".join(f"the {context.cards[front]}" for front in fronts)
    key, where = ("pile_back", "on the pile") if seat is None else ("backs", f"with seat {seat}")
    return (
        f"{key}: the {context.cards[back]} is on the back of {names} only,"
        f" and the rest of the description leaves no such card {where}."
    )
