"""Flip's cards themselves, each of which is a *pair* of faces: see `pairing`.

The steps read only fronts, as in any edition: `hand.counts`, `game.top` and so on. Beside those, a
game of Flip has the pairs in each hand, and both piles in order. `game.pile` holds pairs, with the
next to be drawn last. Whatever moves a card keeps the two in step, and a flip works out the fronts
again from the pairs. All that leads here asks `book.flips`, so other editions compile without it.
"""

from uno_sim.engine.batch import Batch
from uno_sim.engine.enums import Event
from uno_sim.engine.events import observe
from uno_sim.engine.rng import Stream, below
from uno_sim.engine.rulebook import Rulebook
from uno_sim.engine.state import Discard, Game, Hand, HeldPairs
from uno_sim.jit.intrinsics import (
    bit,
    clear,
    has_bit,
    lowest_bit,
    swap_bytes,
    unlikely,
    without_lowest,
)
from uno_sim.jit.vectors import blank

EVERY_SEAT = -1  # as a set of seats


def front_of(book: Rulebook, game: Game, pair: int) -> int:
    """Also for what the pile holds in other editions, which is its own front."""
    return book.faces[game.side].of_pair[pair] if book.flips else pair


def back_of(book: Rulebook, game: Game, pair: int) -> int:
    return book.faces[1 - game.side].of_pair[pair]


def card_laid(book: Rulebook, game: Game) -> int:
    """The card whose effects are under way. It is the top one, unless it has flipped the piles."""
    return game.flip.laid if book.flips else game.top


def tell_back(batch: Batch, game: Game, seat: int, pair: int) -> None:
    if batch.book.flips:
        observe(batch, game, Event.BACK, seat, back_of(batch.book, game, pair))


def pairs_in(game: Game, hand: Hand) -> HeldPairs:
    return game.flip.held[hand.dealt_to]


def add_pair(held: HeldPairs, pair: int) -> None:
    if unlikely(has_bit(held.pairs, pair)):
        held.repeats[pair] += 1
    held.pairs |= bit(pair)


def remove_pair(held: HeldPairs, pair: int) -> None:
    if unlikely(held.repeats[pair]):
        held.repeats[pair] -= 1
    else:
        held.pairs ^= bit(pair)


def any_pair_with(book: Rulebook, game: Game, hand: Hand, front: int) -> int:
    """One of the hand's cards with that front, picked uniformly."""
    held = pairs_in(game, hand)
    pairs = held.pairs & book.faces[game.side].pairs_with[front].bits
    if unlikely(without_lowest(pairs)):
        copy = below(game.pile_rng, hand.counts[front])
        while copy > held.repeats[lowest_bit(pairs)]:
            copy, pairs = copy - 1 - held.repeats[lowest_bit(pairs)], without_lowest(pairs)
    return lowest_bit(pairs)


def discard(game: Game, pair: int, unseen_by: int) -> None:
    """Puts it on top. `unseen_by` has a bit for each seat that has not seen its back."""
    top = game.flip.discards[game.flip.discard_count]
    top.pair, top.laid_on, top.unseen_by = pair, game.side, unseen_by
    game.flip.discard_count += 1


def top_discard(game: Game) -> Discard:
    return game.flip.discards[game.flip.discard_count - 1]


def bury_hand(game: Game, hand: Hand) -> None:
    """Its pairs go, shuffled, directly under the top discard."""
    flip, held = game.flip, pairs_in(game, hand)
    start = flip.discard_count - 1
    while held.pairs:
        discard(game, lowest_bit(held.pairs), 0)
        remove_pair(held, lowest_bit(held.pairs))
    swap_bytes(flip.discards[start], top_discard(game))
    for count in range(hand.size, 1, -1):
        other = start + below(game.pile_rng, count)
        swap_bytes(flip.discards[start + count - 1], flip.discards[other])


def shuffle_pile(game: Game) -> None:
    pile, rng = game.pile, blank(Stream)  # a copy, which can stay in a register
    rng.state = game.pile_rng.state
    for last in range(game.pile_size - 1, 0, -1):
        other = below(rng, last + 1)
        pile[last], pile[other] = pile[other], pile[last]
    game.pile_rng.state = rng.state


def refill_pile(game: Game) -> None:
    """With the discards under the top one."""
    flip = game.flip
    game.pile_size = flip.discard_count - 1
    for place in range(game.pile_size):
        game.pile[place] = flip.discards[place].pair
    swap_bytes(flip.discards[0], top_discard(game))
    flip.discard_count = 1
    shuffle_pile(game)


def turn_piles_over(game: Game) -> None:
    discards, count = game.flip.discards, game.flip.discard_count
    for place in range(count >> 1):
        swap_bytes(discards[place], discards[count - 1 - place])
    for place in range(game.pile_size >> 1):
        other = game.pile_size - 1 - place
        game.pile[place], game.pile[other] = game.pile[other], game.pile[place]


def turn_hand_over(book: Rulebook, game: Game, hand: Hand) -> None:
    """Counts its fronts again, once the game's side has changed."""
    held, fronts = pairs_in(game, hand), book.faces[game.side].of_pair
    clear(hand.counts)
    pairs, kinds = held.pairs, 0
    while pairs:
        pair, pairs = lowest_bit(pairs), without_lowest(pairs)
        hand.counts[fronts[pair]] += 1 + held.repeats[pair]
        kinds |= bit(fronts[pair])
    hand.kinds = kinds


# What a seat can see.


def backs_in(book: Rulebook, game: Game, hand: Hand) -> int:
    """The set of the hand's backs."""
    pairs, backs = pairs_in(game, hand).pairs, 0
    while pairs:
        backs |= bit(back_of(book, game, lowest_bit(pairs)))
        pairs = without_lowest(pairs)
    return backs


def count_backs(book: Rulebook, game: Game, hand: Hand, back: int) -> int:
    """How many of the hand's cards have that back."""
    held, count = pairs_in(game, hand), 0
    pairs = held.pairs & book.faces[1 - game.side].pairs_with[back].bits
    while pairs:
        count, pairs = count + 1 + held.repeats[lowest_bit(pairs)], without_lowest(pairs)
    return count


def doubtful_discards(book: Rulebook, game: Game, cards: int) -> int:
    """The discards in that set of which the seat that is asked cannot tell that they are.

    It saw only the other face of those that it laid itself, and each face has several behind it.
    """
    count = 0
    for place in range(game.flip.discard_count):
        each = game.flip.discards[place]
        if each.laid_on != game.side and each.unseen_by >> game.asked & 1:
            could_be = book.faces[game.side].behind[back_of(book, game, each.pair)].bits
            count += has_bit(cards, front_of(book, game, each.pair)) and could_be & ~cards != 0
    return count
