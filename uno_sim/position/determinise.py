"""The cards that a seat cannot see: wiping them from a game, and dealing them anew.

Each unseen card needs a *place*, in a hand or in the pile. One arrangement that fits the certain
clues is found as an assignment problem. Random swaps then reach all the others, and `evidence`
keeps or refuses each so that a deal comes up as often as it fits how the seats have played.

In Flip the cards are pairs of faces, and few are known on both. So one's own cards and some
discards have places too, and `backs` finds the first arrangement.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from uno_sim.cards.deck import CODES
from uno_sim.cards.editions import MAX_CARDS
from uno_sim.cards.pairing import CARDS, PAIRS
from uno_sim.engine.batch import Batch
from uno_sim.engine.enums import Decision
from uno_sim.engine.pairs import add_pair, front_of, pairs_in, shuffle_pile, turn_hand_over
from uno_sim.engine.rng import Stream, below, derive, one_of
from uno_sim.engine.rulebook import Faces, Rulebook
from uno_sim.engine.state import Game
from uno_sim.engine.steps.jump_in import holders_of_top, may_race
from uno_sim.jit.intrinsics import (
    address_of,
    at,
    bit,
    call,
    clear,
    has_bit,
    lowest_bit,
    never_inline,
    swap_bytes,
)
from uno_sim.jit.structs import (
    Array,
    Frozen,
    Struct,
    array,
    i16,
    i64,
    inline,
    point_to,
    pointer,
    u8,
)
from uno_sim.players.api.base import BaseStrategy
from uno_sim.position import backs
from uno_sim.position.context import Context
from uno_sim.position.evidence import (
    Evidence,
    Weighing,
    begin,
    is_honest,
    put,
    try_arrivals,
    try_cards,
)
from uno_sim.position.inference import Clues, Typed
from uno_sim.position.raw import as_array, compiled, read_as, write
from uno_sim.position.stepper import Stepper
from uno_sim.position.stories import ANY, Contradiction, Matched, assignment, write_evidence
from uno_sim.rules.options import MAX_DECKS, MAX_SEATS

# A card is marked with this if it cannot be in the pile, which was seen shuffled without it.
_HELD = CODES
_CARD = _HELD - 1
_DISCARDS = MAX_SEATS  # as the holder of a place
_SET_BYTES = 2 * CODES // 8  # a bit for each card, and another for it with the mark
_ANY_UNMARKED = ((1 << CODES) - 1).to_bytes(_SET_BYTES, "little")
_EVERY_CODE = np.arange(CODES, dtype=np.uint8)
# What it costs to put a card in a hand: 0 if it is marked, 1 if not, and more if it is ruled out.
_COST, _MISFIT = np.repeat([1.0, 0.0], CODES), float(MAX_CARDS)
# A place that takes only a third of the cards is left as it was by one shuffle in 25.
_SWEEPS, _SHUFFLES_TO_FORGET = 8, 6
_SWEEPS_OF_PAIRS, _NEARBY = 6, 8


class Hidden(Frozen):
    """The unseen cards, each in a place where it could be: first the hands', then the pile's.

    In Flip those of the discards come between, and the pile's go from its top.
    """

    places: int = i64
    in_hands: int = i64
    evidence: Evidence = inline(Evidence)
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
    book: int = i64  # an address
    rng: Stream = inline(Stream)
    deals: Array[int] = pointer(u8)  # see `deals_of`
    weighing: Weighing = inline(Weighing)
    cards: Array[int] = array(u8, MAX_CARDS)
    # In Flip, where the copies of each pair are.
    copies: Array[int] = array(u8, PAIRS)
    place_of: Array[int] = array(i16, MAX_DECKS * CODES)  # [copy][pair]
    copy_at: Array[int] = array(u8, MAX_CARDS)


def wiped(
    context: Context, whole: Game, known: backs.KnownBacks | None = None, typed: Typed | None = None
) -> Game:
    """A copy without the cards, and the choices in a race, that the deciding seat cannot see.

    In Flip it keeps the backs that are `known`, by default all that the seat can see.
    """
    game = read_as(Game, whole)
    asked, hidden = game.asked, context.hidden_seats(game)
    clear(game.pile)
    if context.book.flips:
        backs.wipe_pairs(context, game, known or backs.backs_seen(context, whole))
    elif typed:
        for card in typed.spare:
            game.discards[card] -= 1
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


def hidden_from(
    context: Context, game: Game, assumed: Sequence[BaseStrategy], typed: Typed | None
) -> Hidden:
    """If no first arrangement is found, it starts from any, and the swaps mend what they can."""
    seats = context.hidden_seats(game)
    try:
        return arrange(context, game, seats, Clues(context, game, assumed, typed), typed)
    except Contradiction:
        clues = Clues(context, game, assumed, typed, any_barred=True)
        return arrange(context, game, seats, clues, typed, strictly=False)


def arrange(
    context: Context,
    game: Game,
    seats: Sequence[int],
    clues: Clues,
    typed: Typed | None = None,
    strictly: bool = True,
) -> Hidden:
    """Finds one way to fill these seats' emptied hands. `deals_of` then reaches the others."""
    hands = {seat: clues.hands[seat].first_match(strictly) for seat in seats}
    if context.book.flips:
        hidden = _arrange_pairs(context, game, hands, typed)
    else:
        hidden = _arrange_cards(context, game, hands, clues.discards.pile, typed)
    holders = bytes(hidden.holder)[: hidden.in_hands]  # type: ignore[call-overload]
    is_owed = game.owed or context.book.deck.draws_colour[game.top]
    accused = clues.last_to_lay or clues.hands[game.layer]
    firsts = [(holders.find(seat), hand) for seat, hand in hands.items()]
    write_evidence(hidden.evidence, firsts, accused if game.challengeable and is_owed else None)
    hidden.evidence.dishonest = context.of_colour[game.colour_before]
    return hidden


def _arrange_pairs(
    context: Context, game: Game, hands: Mapping[int, Matched], typed: Typed | None
) -> Hidden:
    def in_hands(at_first: bool) -> list[backs.Place]:
        places = []
        for seat in range(context.seats):
            held = _EVERY_CODE.repeat(as_array(game.seats[seat].hand.counts)).tolist()
            fronts = hands[seat].places(at_first) if seat in hands else [1 << card for card in held]
            places += [backs.Place(seat, context.pairs_with(game.side, each)) for each in fronts]
        return places

    pile: tuple[int, ...] = ()
    spare = range(0)
    if typed and typed.pile is not None:
        pile = typed.pile[max(0, len(typed.pile) - game.pile_size) :]
        spare = range(typed.under_the_spare, typed.under_the_spare + len(typed.spare))
    discards, left = backs.discard_places(context, game, spare)
    held, others = in_hands(at_first=False), [*discards, *backs.pile_places(context, game, pile)]
    cards = backs.filled(context, game, in_hands(at_first=True) + others, left)
    hidden = Hidden(places=len(cards), in_hands=len(held), narrow=len(held) + len(others))
    hidden.side, hidden.buried = game.side, backs.buried_at_the_bottom(game)
    allowed = b"".join([_with_or_without_mark(place.pairs) for place in held + others])
    write(hidden.cards, cards)
    write(hidden.holder, bytes(place.holder for place in held))
    write(hidden.allowed, allowed + _ANY_UNMARKED * (len(cards) - hidden.narrow))
    return hidden


def _arrange_cards(
    context: Context,
    game: Game,
    hands: Mapping[int, Matched],
    pile: Counter[int] | None,
    typed: Typed | None,
) -> Hidden:
    """`pile` has every card that may be in the draw pile."""
    counts = context.copies - as_array(game.discards)
    for seat in set(range(context.seats)).difference(hands):
        counts -= as_array(game.seats[seat].hand.counts)
    if pile is None:
        cards = _EVERY_CODE.repeat(counts)
    else:
        held = np.maximum(0, counts - np.bincount(list(pile.elements()), minlength=CODES))
        marked = _EVERY_CODE.repeat(held) + _HELD
        cards = np.concatenate([marked, _EVERY_CODE.repeat(counts - held)])
    spare = len(typed.spare) if typed else 0

    def allowed(at_first: bool) -> bytes:
        places = [place for hand in hands.values() for place in hand.places(at_first)]
        return b"".join(map(_with_or_without_mark, places + [ANY] * spare))

    holders = [seat for seat, hand in hands.items() for _ in range(hand.story.size)]
    hidden = Hidden(places=len(cards), in_hands=len(holders) + spare)
    write(hidden.cards, _matched(allowed(at_first=True), cards))
    write(hidden.holder, bytes(holders + [_DISCARDS] * spare))
    write(hidden.allowed, allowed(at_first=False) + _ANY_UNMARKED * (len(cards) - hidden.in_hands))
    return hidden


@lru_cache(maxsize=1024)
def _with_or_without_mark(cards: int) -> bytes:
    cards &= (1 << CODES) - 1
    return (cards | cards << _HELD).to_bytes(_SET_BYTES, "little")


def _matched(allowed: bytes, cards: np.ndarray) -> bytes:
    """The cards in an order that fills each of the hands' places, with every marked card there."""
    is_allowed = np.unpackbits(as_array(allowed), bitorder="little").reshape(-1, 2 * CODES)
    costs = np.where(is_allowed.take(cards, axis=1), _COST.take(cards), _MISFIT)
    places, chosen = (each.tolist() for each in assignment()(costs))
    pile = bytearray(cards)
    in_hands = bytes(map(pile.__getitem__, chosen))
    for place in sorted(chosen, reverse=True):
        del pile[place]
    misfits = len(chosen) < len(costs) or _MISFIT in map(costs.item, places, chosen)
    if misfits or (pile and pile[0] >= _HELD):  # the marked cards come first
        raise Contradiction
    return in_hands + pile


def deals_of(context: Context, hidden: Hidden, deals: int, seed: int) -> NDArray[np.uint8]:
    """[deal, place]: the cards. An extra last column says how a challenge would be judged."""
    cards = np.empty((deals, hidden.places + 1), np.uint8)
    dealer = Dealer(hidden=address_of(hidden), book=address_of(context.book), deals=point_to(cards))
    dealer.rng.state = derive(seed, 1)
    call(compiled(_write_deals), address_of(dealer), deals)
    return cards


def dealt(context: Context, wiped: Game, hidden: Hidden, seed: int) -> Game:
    """A copy of the game with its hidden cards dealt."""
    stepper = Stepper(context, wiped)
    stepper.call(deal_out, hidden, deals_of(context, hidden, 1, seed)[0].tolist(), 0)
    return stepper.result()


def _write_deals(dealer_address: int, deals: int) -> int:
    """The first shuffles are dropped, so that no deal owes anything to the arrangement found."""
    dealer = at(Dealer, dealer_address)
    hidden, book, weighing = at(Hidden, dealer.hidden), at(Rulebook, dealer.book), dealer.weighing
    begin(hidden.evidence, weighing)
    for place in range(hidden.places):
        card, record = hidden.cards[place], hidden.evidence.record_at[place]
        dealer.cards[place] = card
        front = book.faces[hidden.side].of_pair[card & _CARD] if book.flips else card & _CARD
        put(hidden.evidence, weighing, record, front, weighing.arrival[record])
    for deal in range(-_SHUFFLES_TO_FORGET, deals):
        if book.flips:
            _shuffle_pairs(book, hidden, dealer)
        else:
            _shuffle(hidden, dealer)
        if deal >= 0:
            start = deal * (hidden.places + 1)
            for place in range(hidden.places):
                dealer.deals[start + place] = dealer.cards[place]
            dealer.deals[start + hidden.places] = is_honest(hidden.evidence, weighing)
    return 0


def _shuffle(hidden: Hidden, dealer: Dealer) -> None:
    evidence, weighing, cards, rng = hidden.evidence, dealer.weighing, dealer.cards, dealer.rng
    for _ in range(_SWEEPS):
        try_arrivals(evidence, weighing, rng)
        for here in range(hidden.in_hands):
            there = below(rng, hidden.places)
            mine, other = cards[here], cards[there]
            if _allows(hidden, here, other) & _allows(hidden, there, mine) and try_cards(
                evidence, weighing, rng, here, there, mine & _CARD, other & _CARD
            ):
                cards[here], cards[there] = other, mine


def _shuffle_pairs(book: Rulebook, hidden: Hidden, dealer: Dealer) -> None:
    """A known face leaves so few cards that a blind swap would seldom fit. So each place also tries
    a card with the same front, one with the same back, and one that may be in the same hand."""
    clear(dealer.copies)
    for place in range(hidden.places):
        pair = dealer.cards[place] & _CARD
        dealer.copy_at[place] = dealer.copies[pair]
        dealer.place_of[dealer.copies[pair] * CODES + pair] = place
        dealer.copies[pair] += 1
    decks = book.deck.size // CARDS
    for _ in range(_SWEEPS_OF_PAIRS):
        try_arrivals(hidden.evidence, dealer.weighing, dealer.rng)
        for here in range(hidden.narrow):
            for side in range(2):
                there = _with_the_same_face(book.faces[side], decks, dealer, here)
                _swap_pairs(book, hidden, dealer, here, there)
            _swap_pairs(book, hidden, dealer, here, below(dealer.rng, hidden.places))
            _swap_pairs(book, hidden, dealer, here, max(0, here - below(dealer.rng, _NEARBY)))


def _with_the_same_face(faces: Faces, decks: int, dealer: Dealer, here: int) -> int:
    """The place of any such card in the deck; `here` if that is a discard which is known."""
    alike = faces.pairs_with[faces.of_pair[dealer.cards[here] & _CARD]].bits
    pair, copy = lowest_bit(one_of(dealer.rng, alike)), below(dealer.rng, decks)
    return dealer.place_of[copy * CODES + pair] if copy < dealer.copies[pair] else here


def _swap_pairs(book: Rulebook, hidden: Hidden, dealer: Dealer, here: int, there: int) -> None:
    """If both still fit. A back that was seen in a hand can be replaced only by its like."""
    never_inline()
    cards, copy_at = dealer.cards, dealer.copy_at
    fronts, behind = book.faces[hidden.side].of_pair, book.faces[1 - hidden.side]
    mine, other = cards[here] & _CARD, cards[there] & _CARD
    if not _allows(hidden, here, other) & _allows(hidden, there, mine):
        return
    my_mark, other_mark = cards[here] & backs.SEEN, cards[there] & backs.SEEN
    if max(here, there) < hidden.in_hands and hidden.holder[here] == hidden.holder[there]:
        my_mark, other_mark = other_mark, my_mark
    elif my_mark | other_mark and behind.of_pair[mine] != behind.of_pair[other]:
        return
    evidence, weighing = hidden.evidence, dealer.weighing
    if not try_cards(evidence, weighing, dealer.rng, here, there, fronts[mine], fronts[other]):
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
    game.honest &= cards[start + hidden.places] != 0
    # Nobody sees who else has entered a race, so each is yet to be asked.
    if game.decision == Decision.JUMP_IN:
        game.racers = may_race(batch, game, holders_of_top(batch, game)) & ~(1 << game.asked)


def _deal_cards(game: Game, hidden: Hidden, cards: Array[int], start: int) -> None:
    for place in range(hidden.in_hands):
        holder, card = hidden.holder[place], cards[start + place] & _CARD
        if holder == _DISCARDS:
            game.discards[card] += 1
        else:
            game.seats[holder].hand.counts[card] += 1
            game.seats[holder].hand.kinds |= bit(card)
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
