"""Flip's cards themselves, each of which is a *pair* of faces: see `pairing`.

The steps read only fronts, as in any edition: `hand.counts`, `game.top` and so on. Beside those, a
game of Flip has the pairs in each hand, and both piles in order. `game.pile` holds pairs, with the
next to be drawn last. Whatever moves a card keeps the two in step, and a flip works out the fronts
again from the pairs. All that leads here asks `book.flips`, so other editions compile without it.
"""

from uno_sim.engine.batch import Batch
from uno_sim.engine.enums import Event
from uno_sim.engine.events import observe
from uno_sim.engine.rng import below
from uno_sim.engine.rulebook import Rulebook
from uno_sim.engine.state import Discard, Game, Hand
from uno_sim.jit.intrinsics import (
    bit,
    clear,
    has_bit,
    lowest_bit,
    select,
    swap_bytes,
    without_lowest,
)
from uno_sim.pairing import MOST_ALIKE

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


def any_pair_with(book: Rulebook, game: Game, hand: Hand, front: int) -> int:
    """One of the hand's cards with that front, picked uniformly."""
    held, pairs = game.flip.held[hand.dealt_to], book.faces[game.side].pairs_with[front]
    copy, place = below(game.pile_rng, hand.counts[front]), 0
    for before in range(MOST_ALIKE - 1):
        copy -= held[pairs[before]]
        place += copy >= 0
    return pairs[place]


def discard(game: Game, pair: int, unseen_by: int) -> None:
    """Puts it on top. `unseen_by` has a bit for each seat that has not seen its back."""
    top = game.flip.discards[game.flip.discard_count]
    top.pair, top.laid_on, top.unseen_by = pair, game.side, unseen_by
    game.flip.discard_count += 1


def top_discard(game: Game) -> Discard:
    return game.flip.discards[game.flip.discard_count - 1]


def bury_hand(book: Rulebook, game: Game, hand: Hand) -> None:
    """Its pairs go, shuffled, directly under the top discard."""
    flip, held, fronts = game.flip, game.flip.held[hand.dealt_to], hand.kinds
    start = flip.discard_count - 1
    while fronts:
        for alike in range(MOST_ALIKE):
            pair = book.faces[game.side].pairs_with[lowest_bit(fronts)][alike]
            while held[pair]:
                held[pair] -= 1
                discard(game, pair, 0)
        fronts = without_lowest(fronts)
    swap_bytes(flip.discards[start], top_discard(game))
    for count in range(hand.size, 1, -1):
        other = start + below(game.pile_rng, count)
        swap_bytes(flip.discards[start + count - 1], flip.discards[other])


def shuffle_pile(game: Game) -> None:
    for count in range(game.pile_size, 1, -1):
        last, other = count - 1, below(game.pile_rng, count)
        game.pile[last], game.pile[other] = game.pile[other], game.pile[last]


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
    """The game's side has just changed, and the hand's counts are still those of the old one."""
    held, old_fronts, kinds = game.flip.held[hand.dealt_to], hand.kinds, 0
    clear(hand.counts)
    while old_fronts:
        pairs = book.faces[1 - game.side].pairs_with[lowest_bit(old_fronts)]
        for alike in range(MOST_ALIKE):
            front = front_of(book, game, pairs[alike])
            hand.counts[front] += held[pairs[alike]]
            kinds |= select(held[pairs[alike]], bit(front), 0)
        old_fronts = without_lowest(old_fronts)
    hand.kinds = kinds


# What a seat can see.


def backs_in(book: Rulebook, game: Game, hand: Hand) -> int:
    """The set of the hand's backs."""
    held, fronts, backs = game.flip.held[hand.dealt_to], hand.kinds, 0
    while fronts:
        pairs = book.faces[game.side].pairs_with[lowest_bit(fronts)]
        for alike in range(MOST_ALIKE):
            backs |= select(held[pairs[alike]], bit(back_of(book, game, pairs[alike])), 0)
        fronts = without_lowest(fronts)
    return backs


def count_backs(book: Rulebook, game: Game, hand: Hand, backs: int) -> int:
    """How many of the hand's cards have a back in that set."""
    held, faces, count = game.flip.held[hand.dealt_to], book.faces[1 - game.side], 0
    backs &= faces.every
    while backs:
        for alike in range(MOST_ALIKE):
            count += held[faces.pairs_with[lowest_bit(backs)][alike]]
        backs = without_lowest(backs)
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
