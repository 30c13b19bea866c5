"""The cards that a seat cannot see: wiping them from a game, and dealing them anew.

Each unseen card needs a *place*, in a hand or in the pile, and the clues say which cards a place
may hold. One arrangement that fits is found as an assignment problem. Random swaps that keep it
fitting then reach all the others, which become equally likely. If none fits, some seat must have
drawn by choice, and the clues are worked out again without trusting it.

In Flip the cards are pairs of faces, and few are known on both. So one's own cards and some
discards have places too, and `backs` finds the first arrangement.
"""

from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np

from uno_sim.cards.deck import CODES
from uno_sim.cards.editions import MAX_CARDS
from uno_sim.cards.pairing import CARDS, PAIRS
from uno_sim.engine.batch import Batch
from uno_sim.engine.enums import Decision
from uno_sim.engine.pairs import add_pair, front_of, pairs_in, shuffle_pile, turn_hand_over
from uno_sim.engine.rng import Stream, below, one_of
from uno_sim.engine.rulebook import Faces, Rulebook
from uno_sim.engine.state import Game
from uno_sim.engine.steps.jump_in import may_race
from uno_sim.jit.intrinsics import at, bit, clear, has_bit, lowest_bit, select, swap_bytes
from uno_sim.jit.structs import Array, Frozen, Struct, array, i16, i64, inline, pointer, u8
from uno_sim.position import backs
from uno_sim.position.context import Context
from uno_sim.position.inference import Clues, Contradiction, Typed
from uno_sim.position.raw import as_array, read_as, write
from uno_sim.rules.options import MAX_DECKS

# A card is marked with this if it cannot be in the pile, which was seen shuffled without it.
_HELD = CODES
_CARD = _HELD - 1
_SET_BYTES = 2 * CODES // 8  # a bit for each card, and another for it with the mark
_ANY_UNMARKED = ((1 << CODES) - 1).to_bytes(_SET_BYTES, "little")
_EVERY_CODE = np.arange(CODES, dtype=np.uint8)
# Of putting a card in a hand: nothing if it is marked, and most if the clues rule it out there.
_COST, _MISFIT = np.repeat([1.0, 0.0], CODES), float(MAX_CARDS)
# A place that takes only a fifth of the cards is left as it was by one shuffle in 35.
_SWEEPS, _SHUFFLES_TO_FORGET = 16, 8
_SWEEPS_OF_PAIRS, _NEARBY = 6, 8


class Hidden(Frozen):
    """The unseen cards, each in a place where it could be: first the hands', then the pile's.

    In Flip those of the discards come between, and the pile's go from its top.
    """

    places: int = i64
    in_hands: int = i64
    # The places of the hand by which a challenge would be judged.
    judged_from: int = i64
    judged_to: int = i64
    # Only in Flip.
    narrow: int = i64  # the places that cannot take just any card, which come first
    buried: int = i64  # see `backs.buried_at_the_bottom`
    side: int = i64
    cards: Array[int] = array(u8, MAX_CARDS)
    holder: Array[int] = array(u8, MAX_CARDS)
    allowed: Array[int] = array(u8, MAX_CARDS * _SET_BYTES)  # the set of cards for each place


class Dealer(Struct):
    """Writes one deal of the hidden cards after another."""

    hidden: int = i64  # an address
    book: int = i64  # another
    rng: Stream = inline(Stream)
    deals: Array[int] = pointer(u8)  # [deal][place]
    cards: Array[int] = array(u8, MAX_CARDS)
    # In Flip, where the copies of each pair are.
    copies: Array[int] = array(u8, PAIRS)
    place_of: Array[int] = array(i16, MAX_DECKS * CODES)  # [copy][pair]
    copy_at: Array[int] = array(u8, MAX_CARDS)


def wiped(context: Context, whole: Game, known: backs.KnownBacks | None = None) -> Game:
    """A copy without the cards, and the choices in a race, that the deciding seat cannot see.

    In Flip it keeps the backs that are `known`, by default all that the seat can see.
    """
    game = read_as(Game, whole)
    asked, hidden = game.asked, context.hidden_seats(game)
    clear(game.pile)
    if context.book.flips:
        backs.wipe_pairs(context, game, known or backs.backs_seen(context, whole))
    for seat in hidden:
        hand = game.seats[seat].hand
        clear(hand.counts)
        hand.kinds = 0
        if hand.watchers:
            hand.watchers &= 1 << asked
            shown = as_array(game.shown[hand.dealt_to]).reshape(-1, CODES)
            shown[:asked] = shown[asked + 1 :] = 0
    if game.layer in hidden:
        game.honest = True
    game.racers = game.in_time = game.choice = game.answer = 0
    return game


def hidden_from(context: Context, game: Game, typed: Typed | None) -> Hidden:
    """It doubts each seat whose play has shown that it does not lay whenever it can."""
    seats, everyone = context.hidden_seats(game), set(range(context.seats))
    doubted = everyone.difference(seats)
    while True:
        try:
            return arrange(context, game, seats, doubted, typed=typed)
        except Contradiction as contradiction:
            if doubted == everyone:
                if not context.may_bar_any_card:
                    raise
                return arrange(context, game, seats, doubted, any_barred=True, typed=typed)
            doubted |= contradiction.trusted - doubted or everyone


def arrange(
    context: Context,
    game: Game,
    seats: Sequence[int],
    doubted: Collection[int],
    any_barred: bool = False,
    pile: Sequence[int] = (),
    typed: Typed | None = None,
) -> Hidden:
    """Finds one way to fill these seats' emptied hands. `write_deals` then reaches the others.

    `pile` is for Flip: the fronts that were described, from the top.
    """
    clues = Clues(context, game, doubted, any_barred, typed)
    if context.book.flips:
        hidden = _arrange_pairs(context, game, seats, clues, pile)
    else:
        hidden = _arrange_cards(context, game, seats, clues)
    holders = bytes(hidden.holder)[: hidden.in_hands]  # type: ignore[call-overload]
    judged = clues.last_to_lay or clues.hands[game.layer]
    is_owed = game.owed or context.book.deck.draws_colour[game.top]
    if game.challengeable and is_owed and (accused := clues.hands.index(judged)) in seats:
        hidden.judged_from = max(0, holders.find(accused))
        hidden.judged_to = hidden.judged_from + len(judged.places) - judged.taken_since_lay
    return hidden


def _arrange_pairs(
    context: Context, game: Game, seats: Sequence[int], clues: Clues, pile: Sequence[int]
) -> Hidden:
    in_hands = []
    for seat in range(context.seats):
        held = _EVERY_CODE.repeat(as_array(game.seats[seat].hand.counts)).tolist()
        fronts = clues.hands[seat].places if seat in seats else [1 << card for card in held]
        in_hands += [backs.Place(seat, context.pairs_with(game.side, each)) for each in fronts]
    discards, left = backs.discard_places(context, game)
    places = [*in_hands, *discards, *backs.pile_places(context, game, pile)]
    cards = backs.filled(context, game, places, left)
    hidden = Hidden(places=len(cards), in_hands=len(in_hands), narrow=len(places))
    hidden.side, hidden.buried = game.side, backs.buried_at_the_bottom(game)
    allowed = b"".join([_with_or_without_mark(place.pairs) for place in places])
    write(hidden.cards, cards)
    write(hidden.holder, bytes(place.holder for place in in_hands))
    write(hidden.allowed, allowed + _ANY_UNMARKED * (len(cards) - len(places)))
    return hidden


def _arrange_cards(context: Context, game: Game, seats: Sequence[int], clues: Clues) -> Hidden:
    counts = context.copies - as_array(game.discards)
    for seat in set(range(context.seats)).difference(seats):
        counts -= as_array(game.seats[seat].hand.counts)
    if (pile := clues.discards.pile) is None:
        cards = _EVERY_CODE.repeat(counts)
    else:
        held = np.maximum(0, counts - np.bincount(list(pile.elements()), minlength=CODES))
        marked = _EVERY_CODE.repeat(held) + _HELD
        cards = np.concatenate([marked, _EVERY_CODE.repeat(counts - held)])
    hands = [clues.hands[seat].places for seat in seats]
    allowed = b"".join([_with_or_without_mark(place) for each in hands for place in each])
    holders = b"".join([bytes([seat]) * len(each) for seat, each in zip(seats, hands, strict=True)])

    hidden = Hidden(places=len(cards), in_hands=len(holders))
    write(hidden.cards, _matched(allowed, cards))
    write(hidden.holder, holders)
    write(hidden.allowed, allowed + _ANY_UNMARKED * (len(cards) - len(holders)))
    return hidden


@lru_cache(maxsize=1024)
def _with_or_without_mark(cards: int) -> bytes:
    return (cards | cards << _HELD).to_bytes(_SET_BYTES, "little")


def _matched(allowed: bytes, cards: np.ndarray) -> bytes:
    """The cards in an order that fills each of the hands' places, with every marked card there."""
    is_allowed = np.unpackbits(as_array(allowed), bitorder="little").reshape(-1, 2 * CODES)
    costs = np.where(is_allowed.take(cards, axis=1), _COST.take(cards), _MISFIT)
    places, chosen = (each.tolist() for each in _assignment()(costs))
    pile = bytearray(cards)
    in_hands = bytes(map(pile.__getitem__, chosen))
    for place in sorted(chosen, reverse=True):
        del pile[place]
    misfits = len(chosen) < len(costs) or _MISFIT in map(costs.item, places, chosen)
    if misfits or (pile and pile[0] >= _HELD):  # the marked cards come first
        raise Contradiction(set())
    return in_hands + pile


@cache
def _assignment() -> Any:
    """SciPy takes long to import."""
    from scipy.optimize import linear_sum_assignment

    return linear_sum_assignment


def write_deals(dealer_address: int, deals: int) -> int:
    """The first shuffles are dropped, so that no deal owes anything to the arrangement found."""
    dealer = at(Dealer, dealer_address)
    hidden = at(Hidden, dealer.hidden)
    for place in range(hidden.places):
        dealer.cards[place] = hidden.cards[place]
    for deal in range(-_SHUFFLES_TO_FORGET, deals):
        if hidden.narrow:
            _shuffle_pairs(at(Rulebook, dealer.book), hidden, dealer)
        else:
            _shuffle(hidden, dealer.cards, dealer.rng)
        for place in range(hidden.places if deal >= 0 else 0):
            dealer.deals[deal * hidden.places + place] = dealer.cards[place]
    return 0


def _shuffle(hidden: Hidden, cards: Array[int], rng: Stream) -> None:
    """Swaps cards at random wherever the clues allow, so that all that fit become as likely."""
    in_hands, places = hidden.in_hands, hidden.places
    for _ in range(_SWEEPS):
        for here in range(in_hands):
            there = below(rng, places)
            mine, other = cards[here], cards[there]
            swap = _allows(hidden, here, other) & _allows(hidden, there, mine)
            cards[here], cards[there] = select(swap, other, mine), select(swap, mine, other)


def _shuffle_pairs(book: Rulebook, hidden: Hidden, dealer: Dealer) -> None:
    """A known face leaves so few cards that a blind swap would seldom fit. So each place also tries
    a card with the same front, one with the same back, and one that may be in the same hand."""
    clear(dealer.copies)
    for place in range(hidden.places):
        pair = dealer.cards[place] & _CARD
        dealer.copy_at[place] = dealer.copies[pair]
        dealer.place_of[dealer.copies[pair] * CODES + pair] = place
        dealer.copies[pair] += 1
    behind, decks = book.faces[1 - hidden.side], book.deck.size // CARDS
    for _ in range(_SWEEPS_OF_PAIRS):
        for here in range(hidden.narrow):
            for side in range(2):
                there = _with_the_same_face(book.faces[side], decks, dealer, here)
                _swap_pairs(behind, hidden, dealer, here, there)
            _swap_pairs(behind, hidden, dealer, here, below(dealer.rng, hidden.places))
            _swap_pairs(behind, hidden, dealer, here, max(0, here - below(dealer.rng, _NEARBY)))


def _with_the_same_face(faces: Faces, decks: int, dealer: Dealer, here: int) -> int:
    """The place of any such card in the deck; `here` if that is a discard which is known."""
    alike = faces.pairs_with[faces.of_pair[dealer.cards[here] & _CARD]].bits
    pair, copy = lowest_bit(one_of(dealer.rng, alike)), below(dealer.rng, decks)
    return dealer.place_of[copy * CODES + pair] if copy < dealer.copies[pair] else here


def _swap_pairs(behind: Faces, hidden: Hidden, dealer: Dealer, here: int, there: int) -> None:
    """If both still fit. A back that was seen in a hand can be replaced only by its like."""
    cards, copy_at = dealer.cards, dealer.copy_at
    mine, other = cards[here] & _CARD, cards[there] & _CARD
    if not _allows(hidden, here, other) & _allows(hidden, there, mine):
        return
    my_mark, other_mark = cards[here] & backs.SEEN, cards[there] & backs.SEEN
    if max(here, there) < hidden.in_hands and hidden.holder[here] == hidden.holder[there]:
        my_mark, other_mark = other_mark, my_mark
    elif my_mark | other_mark and behind.of_pair[mine] != behind.of_pair[other]:
        return
    dealer.place_of[copy_at[here] * CODES + mine] = there
    dealer.place_of[copy_at[there] * CODES + other] = here
    copy_at[here], copy_at[there] = copy_at[there], copy_at[here]
    cards[here], cards[there] = other | my_mark, mine | other_mark


def _allows(hidden: Hidden, place: int, card: int) -> int:
    return hidden.allowed[place * _SET_BYTES + (card >> 3)] >> (card & 7) & 1


def deal_out(batch: Batch, game: Game, hidden: Hidden, cards: Array[int], start: int) -> None:
    """Fills a wiped game with the cards from `start` on, and with all that follows from them."""
    book = batch.book
    if book.flips:
        _deal_pairs(book, game, hidden, cards, start)
    else:
        _deal_cards(game, hidden, cards, start)
    for place in range(hidden.judged_from, hidden.judged_to):
        card = front_of(book, game, cards[start + place] & _CARD)
        game.honest &= book.cards[card].colour != game.colour_before
    # Nobody sees who else has entered a race, so each is yet to be asked.
    if game.decision == Decision.JUMP_IN:
        game.racers = may_race(batch, game) & ~(1 << game.asked)


def _deal_cards(game: Game, hidden: Hidden, cards: Array[int], start: int) -> None:
    for place in range(hidden.in_hands):
        hand, card = game.seats[hidden.holder[place]].hand, cards[start + place] & _CARD
        hand.counts[card] += 1
        hand.kinds |= bit(card)
    for place in range(hidden.in_hands, hidden.places):
        game.pile[place - hidden.in_hands] = cards[start + place] & _CARD


def _deal_pairs(book: Rulebook, game: Game, hidden: Hidden, cards: Array[int], start: int) -> None:
    flip, following = game.flip, start + hidden.in_hands
    for seat in range(book.seats):
        clear(flip.held[seat])
    for place in range(hidden.in_hands):
        seat, pair = hidden.holder[place], cards[start + place] & _CARD
        add_pair(pairs_in(game, game.seats[seat].hand), pair)
        if seat == game.asked and has_bit(game.legal, front_of(book, game, pair)):
            flip.drawn = pair  # in case the question is whether to lay it
    for seat in range(book.seats):
        turn_hand_over(book, game, game.seats[seat].hand)
    clear(game.discards)
    for place in range(flip.discard_count):
        if flip.discards[place].unseen_by >> game.asked & 1:
            flip.discards[place].pair, following = cards[following], following + 1
        game.discards[front_of(book, game, flip.discards[place].pair)] += 1
    if hidden.buried:
        swap_bytes(flip.discards[0], flip.discards[below(game.pile_rng, hidden.buried)])
    size = start + hidden.places - following
    for place in range(size):
        game.pile[size - 1 - place] = cards[following + place]
    game.pile_size = hidden.places - hidden.narrow
    shuffle_pile(game)  # but for the top cards, of which something is known
    game.pile_size = size
