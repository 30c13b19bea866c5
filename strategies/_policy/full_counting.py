"""Card counting: what the other hands and the pile are likely to hold.

A seat has *placed* some of the unseen cards in a rival's hand: those that it was shown, and in Flip
those that fit the backs. The rest are *loose*, and spread evenly over the pile and the part of each
hand that is still *vague*. Once the pile is small, that alone tells most of a lone rival's hand.

A `Spread` holds quarters of cards, as a back in Flip has two or four faces behind it.
"""

from math import log2

from uno_sim import NO_COLOUR, View
from uno_sim.cards.deck import CODES
from uno_sim.engine.pairs import back_of, backs_in, count_backs
from uno_sim.jit.intrinsics import (
    bit,
    copy_bytes,
    count_bits,
    lowest_bit,
    never_inline,
    select,
    sum_at,
    without_lowest,
)
from uno_sim.jit.structs import Array, ConstTable, Struct, array, bitset, i32, inline, u8
from uno_sim.rules.options import MAX_SEATS
from uno_sim.strategies._policy.chances import decay, none_among
from uno_sim.strategies._policy.network import ONE

CARD = 4  # quarters
_AMOUNTS = ConstTable(round(ONE / 2 * log2(1 + part / 16)) for part in range(2048))


class Sorts(Struct):
    """The deck's cards by what they do."""

    every: int = bitset
    plain: int = bitset  # coloured, and with no effect on who moves or draws
    plain_wilds: int = bitset
    wild_draws: int = bitset
    coloured_draws: int = bitset
    turn_cards: int = bitset  # they skip, reverse or give another turn
    keepers: int = bitset  # after these, at two seats, their player moves again
    flips: int = bitset
    movers: int = bitset  # of hands
    shedders: int = bitset
    fours: int = bitset  # they draw at least so many
    fives: int = bitset
    tens: int = bitset
    for_colour: int = bitset  # their victim draws until a colour comes


class Spread(Struct):
    quarters: Array[int] = array(u8, CODES)
    vague: int = i32  # whole cards, beside those
    vague_share: int = i32  # the chance that a loose card is one of them


class Counts(Struct):
    fronts: int = bitset  # the deck's faces on the side in play
    hands: Array[Spread] = array(Spread, MAX_SEATS)  # by seat
    loose: Spread = inline(Spread)
    per_loose: int = i32  # ONE * ONE over the loose quarters
    coming: Spread = inline(Spread)  # what the next card from the pile may be
    per_coming: int = i32
    in_piles: int = i32  # the cards that can be drawn, with those of a reshuffle

    # Only in Flip.
    possible: int = bitset  # the fronts of which a copy is unseen
    comes_up: int = bitset  # the faces that a flip may bring to the top
    own_backs: Spread = inline(Spread)
    next_backs: Spread = inline(Spread)
    scratch: Spread = inline(Spread)


def sort_cards(view: View, reverse_skips: bool, sorts: Sorts) -> None:
    never_inline()
    deck = view._book.deck
    for card in range(deck.codes):
        one, wild = select(deck.copies[card], bit(card), 0), deck.colour[card] == NO_COLOUR
        draws, for_colour = deck.draws[card], deck.roulette[card] | deck.draws_colour[card]
        hits, skips = (draws > 0) | for_colour, (deck.skips[card] > 0) | deck.again[card]
        turns = (skips | deck.reverses[card]) & (not hits)
        sorts.every |= one
        sorts.plain |= select(wild | hits | turns, 0, one)
        sorts.plain_wilds |= select(wild & (not hits), one, 0)
        sorts.wild_draws |= select(wild & hits, one, 0)
        sorts.coloured_draws |= select(hits & (not wild), one, 0)
        sorts.turn_cards |= select(turns, one, 0)
        sorts.keepers |= select(hits | skips | (deck.reverses[card] & reverse_skips), one, 0)
        sorts.flips |= select(deck.flips[card], one, 0)
        sorts.movers |= select(deck.swaps[card] | deck.passes[card] | deck.shuffles[card], one, 0)
        sorts.shedders |= select(deck.sheds[card], one, 0)
        sorts.fours |= select(draws >= 4, one, 0)
        sorts.fives |= select(draws >= 5, one, 0)
        sorts.tens |= select(draws >= 10, one, 0)
        sorts.for_colour |= select(for_colour, one, 0)


def fine_amount(cards: int) -> int:
    """As `amount`, of a count in which a card is ONE."""
    return _AMOUNTS[min(cards >> 4, 2047)]


def expected(counts: Counts, hand: Spread, cards: int) -> int:
    """How many of these cards the hand holds on average, where a card is ONE."""
    loose = sum_at(counts.loose.quarters, cards) * hand.vague_share
    return (sum_at(hand.quarters, cards) * ONE + loose) // CARD


def chance_of_none(counts: Counts, hand: Spread, cards: int) -> int:
    placed, loose = sum_at(hand.quarters, cards), sum_at(counts.loose.quarters, cards)
    # Each is too high, the first where the hand is most of the loose cards, and the second where
    # these cards are.
    by_hand = none_among(hand.vague, loose * counts.per_loose >> 8)
    by_cards = none_among(loose // CARD, hand.vague_share)
    # A whole card that is placed may be two halves, so it leaves a small chance.
    return decay(2 * placed * (4 + placed)) * min(by_hand, by_cards) >> 8


def coming_chance(counts: Counts, cards: int) -> int:
    """That the next card from the pile is one of these."""
    return sum_at(counts.coming.quarters, cards & counts.fronts) * counts.per_coming >> 8


def count_cards(view: View, sorts: Sorts, unseen: Array[int], counts: Counts) -> None:
    never_inline()
    loose, in_hands = counts.loose, view._hand.size
    counts.fronts = view._fronts(sorts.every)
    for card in range(view._book.deck.codes if view._book.flips else 0):
        counts.possible |= select(unseen[card], bit(card), 0)
    _fill(counts.hands[0], view._hand.counts)
    _fill(loose, unseen)
    for seat in range(1, view.seats):
        hand, spread = view._seat(seat).hand, counts.hands[seat]
        _place(view, seat, counts, spread)
        placed = sum_at(spread.quarters, sorts.every)
        spread.vague, in_hands = max(hand.size - (placed + 2) // CARD, 0), in_hands + hand.size
        for card in range(CODES if placed else 0):
            loose.quarters[card] = max(loose.quarters[card] - spread.quarters[card], 0)
    in_all = max(sum_at(loose.quarters, sorts.every), 1)
    counts.per_loose, counts.in_piles = ONE * ONE // in_all, view.deck_size - in_hands - 1
    for seat in range(1, view.seats):
        spread = counts.hands[seat]
        spread.vague_share = min(ONE * CARD * spread.vague // in_all, ONE)
    _guess_coming(view, unseen, counts)
    if view._book.flips:
        _count_backs(view, counts)


def _fill(spread: Spread, cards: Array[int]) -> None:
    for card in range(CODES):
        spread.quarters[card] = min(CARD * cards[card], 255)


def _add(spread: Spread, faces: int, cards: int) -> None:
    """So many cards, each of which is any one of these faces."""
    each = CARD * cards // max(count_bits(faces), 1)
    while faces:
        face, faces = lowest_bit(faces), without_lowest(faces)
        spread.quarters[face] = min(spread.quarters[face] + each, 255)


def _place(view: View, seat: int, counts: Counts, spread: Spread) -> None:
    book, game, hand = view._book, view._game, view._seat(seat).hand
    if view.is_open(seat):
        _fill(spread, hand.counts)
        return
    if hand.watchers >> game.asked & 1:
        _fill(spread, game.shown[hand.dealt_to][game.asked])
    if book.flips:
        unmatched, backs = counts.scratch.quarters, backs_in(book, game, hand)
        copy_bytes(unmatched, spread.quarters, CODES)
        while backs:
            back, backs = lowest_bit(backs), without_lowest(backs)
            cards = count_backs(book, game, hand, back)
            faces = left = book.faces[game.side].behind[back].bits & counts.possible
            while left:  # a face that was shown is placed already, and accounts for one back
                face, left = lowest_bit(left), without_lowest(left)
                matched = min(unmatched[face] // CARD, cards)
                unmatched[face], cards = unmatched[face] - CARD * matched, cards - matched
            _add(spread, faces, cards)


def _guess_coming(view: View, unseen: Array[int], counts: Counts) -> None:
    book, game, coming = view._book, view._game, counts.coming
    if not game.pile_size:  # it will be one of the discards
        for card in range(CODES):
            coming.quarters[card] = book.deck.copies[card] - view._hand.counts[card] - unseen[card]
        coming.quarters[game.top] = max(coming.quarters[game.top] - 1, 0)
    elif book.flips:
        back = back_of(book, game, game.pile[game.pile_size - 1])
        _add(coming, book.faces[game.side].behind[back].bits & counts.possible, 1)
    else:
        copy_bytes(coming.quarters, counts.loose.quarters, CODES)
    counts.per_coming = ONE * ONE // max(sum_at(coming.quarters, counts.fronts), 1)


def _count_backs(view: View, counts: Counts) -> None:
    """A seat sees the next one's backs. Its own, and the bottom discard's, it has to work out."""
    book, game, own, hand = view._book, view._game, view._hand, view._seat(1).hand
    other_side, kinds, backs = book.faces[1 - game.side], own.kinds, backs_in(book, game, hand)
    while kinds:
        card, kinds = lowest_bit(kinds), without_lowest(kinds)
        _add(counts.own_backs, other_side.behind[card].bits, own.counts[card])
    while backs:
        back, backs = lowest_bit(backs), without_lowest(backs)
        _add(counts.next_backs, bit(back), count_backs(book, game, hand, back))
    bottom = game.flip.discards[0]
    seen = book.faces[bottom.laid_on].of_pair[bottom.pair]
    counts.comes_up = select(bottom.laid_on == game.side, other_side.behind[seen].bits, bit(seen))
