"""Habits about the coloured cards that cost the next seat its turn, and the Reverse."""

from uno_sim import ALL_CARDS, REVERSES, WILDS, Card, Cards, View
from uno_sim.rules.options import Rules
from uno_sim.strategies._habits.facts import keeping, matches, stoppers, where
from uno_sim.strategies._habits.habit import Answer, Habit


class HitLate(Habit):
    tip = "Once the next player is down to 3 cards, lay a coloured card that costs them their turn."

    def lay(self, view: View, cards: Cards) -> Answer:
        return cards & stoppers(view) if view.hand_sizes[1] <= 3 else None


class SkipAndFollow(Habit):
    tip = (
        "Lay a coloured card that costs the next player their turn whenever you hold another of its"
        " colour or symbol."
    )

    def lay(self, view: View, cards: Cards) -> Answer:
        return where(cards & stoppers(view), lambda card: view.count(matches(card)) > 1)


class SkipBeforeTheLast(Habit):
    tip = (
        "Keep a coloured card that costs the other player their turn until they are down to 2"
        " cards, or it is your only one of its symbol and you have just one more of its colour."
    )

    def applies(self, rules: Rules, seats: int) -> bool:
        return seats == 2

    def lay(self, view: View, cards: Cards) -> Answer:
        def is_ripe(card: Card) -> bool:
            return view.held(card.colour) == 2 and view.count(ALL_CARDS.of_rank(card.rank)) == 1

        held = cards & stoppers(view)
        if view.hand_sizes[1] <= 2:
            return held
        return where(held, is_ripe) or keeping(cards - WILDS, held)


class ReverseAway(Habit):
    tip = "Lay a Reverse when the next player has fewer cards than the one before you."

    def applies(self, rules: Rules, seats: int) -> bool:
        return seats > 2

    def lay(self, view: View, cards: Cards) -> Answer:
        return (cards & REVERSES) - WILDS if view.hand_sizes[1] < view.hand_sizes[-1] else None
