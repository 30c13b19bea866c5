"""What several habits ask of a hand, a table or the rules."""

from collections.abc import Callable

from uno_sim import (
    ALL_CARDS,
    ATTACKS,
    NUMBERS,
    REVERSES,
    WILDS,
    Card,
    Cards,
    TwoPlayerReverse,
    View,
)
from uno_sim.rules.options import Rules

BIG = 6  # a draw of this many cards, which few replies can match


def where(cards: Cards, test: Callable[[Card], object]) -> Cards:
    found = cards
    for card in cards:
        if not test(card):
            found -= card
    return found


def best_coloured(cards: Cards, key: Callable[[Card], float]) -> Cards | None:
    """Rules out the coloured cards that are not the best, if there are any, and no wild."""
    best = (cards - WILDS).best(key)
    return best | (cards & WILDS) if cards - WILDS - best else None


def keeping(cards: Cards, kept: Cards) -> Cards | None:
    """Another card, if one of those to keep could be laid."""
    return cards - kept if cards & kept else None


def drawing(cards: Cards, least: int = 1) -> Cards:
    found = cards
    for card in cards - NUMBERS:
        if card.draws < least:
            found -= card
    return found - NUMBERS


def smallest_draws(cards: Cards) -> Cards:
    """Of equals, a coloured one."""
    return drawing(cards).best(lambda card: -2 * card.draws - (card in WILDS))


def matches(card: Card) -> Cards:
    """The coloured cards that could be laid on it."""
    return ALL_CARDS.of_colour(card.colour) | ALL_CARDS.of_rank(card.rank)


def stoppers(view: View) -> Cards:
    """The coloured cards that cost the next seat its turn."""
    skips = view.seats == 2 and view.rules.two_player_reverse == TwoPlayerReverse.SKIP
    return (ATTACKS | REVERSES if skips else ATTACKS) - WILDS


def has(rules: Rules, effect: str, least: int = 1) -> bool:
    """Whether the deck has a card with this effect."""
    return any(card.copies and getattr(card, effect) >= least for card in rules.deck.types)


def stacks_big(rules: Rules) -> bool:
    return rules.stacking in ("up", "any") and has(rules, "draw", BIG)
