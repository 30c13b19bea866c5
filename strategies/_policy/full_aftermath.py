"""The table as a choice would leave it, which is what the full set says of that choice."""

from uno_sim import NO_COLOUR, View
from uno_sim.cards.deck import CHALLENGE_CODE, DECLINE_CODE
from uno_sim.engine.enums import Decision
from uno_sim.engine.legal import of_colour
from uno_sim.jit.intrinsics import bit, has_bit, select, unlikely
from uno_sim.jit.structs import Struct, bitset, flag, i32
from uno_sim.strategies._policy.full_notes import Notes, reverse_skips


class Aftermath(Struct):
    kinds: int = bitset  # in the hand
    of_rank: int = bitset  # the coloured cards of the top one's rank
    top: int = i32
    colour: int = i32
    held: int = i32  # of the colour
    size: int = i32
    lays: bool = flag
    attacks: bool = flag
    victim: int = i32
    follower: int = i32  # 0 if it moves again


def foresee(view: View, decision: int, choice: int, notes: Notes, after: Aftermath) -> None:
    game, deck = view._game, view._book.deck
    after.top, after.colour, after.follower = game.top, game.colour, 1
    after.kinds, after.size = view._hand.kinds, notes.size
    if decision == Decision.SWAP:
        after.follower = choice
    elif decision == Decision.NAME_ROULETTE:
        after.colour = choice
    elif decision == Decision.NAME_COLOUR:
        after.colour = choice
        _pass_play_on(view, notes, after, 1)  # it has reversed already
    elif (choice != DECLINE_CODE) & (choice != CHALLENGE_CODE):
        _lay(view, choice, notes, after)
    after.held += notes.held[after.colour]
    after.of_rank = deck.by_rank[deck.rank[after.top]].bits & ~notes.wilds


def _lay(view: View, card: int, notes: Notes, after: Aftermath) -> None:
    deck = view._book.deck
    wild = deck.colour[card] == NO_COLOUR
    after.top, after.lays = card, True
    after.colour = select(wild, notes.longest, deck.colour[card])
    after.kinds &= ~select(view._hand.counts[card] == 1, bit(card), 0)
    after.held, after.size = wild - 1, after.size - 1
    if unlikely(deck.sheds[card]):
        after.kinds &= ~of_colour(view._book, after.colour)
        after.held = -notes.held[after.colour]
        after.size = notes.size + after.held
    _pass_play_on(view, notes, after, select(deck.reverses[card], notes.seats - 1, 1))


def _pass_play_on(view: View, notes: Notes, after: Aftermath, step: int) -> None:
    """Who is hit and who follows, if nobody stacks or jumps in."""
    deck, card = view._book.deck, after.top
    hits = has_bit(notes.draw_cards, card) | (view.owed > 0)
    passed = deck.skips[card] + (deck.reverses[card] & reverse_skips(view, notes.seats))
    passed = select((view.owed > 0) & (deck.draws[card] == 0), 0, passed)
    after.attacks = hits | (passed > 0) | deck.again[card]
    after.victim = select(hits & (passed > 0), 0, step)
    after.follower = select(deck.again[card], 0, (1 + passed + hits) * step % notes.seats)
