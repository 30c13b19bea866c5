"""Habits about which coloured card to lay, and which colour to name."""

from uno_sim import ALL_CARDS, NUMBERS, Card, Cards, View
from uno_sim.engine.knowledge import shows_hands
from uno_sim.rules.options import Rules
from uno_sim.strategies._habits.facts import best_coloured, matches, where
from uno_sim.strategies._habits.habit import Answer, Habit


class AvoidKnownCards(Habit):
    tip = (
        "Remember the cards that you have seen in the next player's hand, and lay or name what none"
        " of them matches."
    )

    def applies(self, rules: Rules, seats: int) -> bool:
        return shows_hands(rules)

    def lay(self, view: View, cards: Cards) -> Answer:
        return best_coloured(cards, lambda card: not view.shown(1, matches(card)))

    def score_colour(self, view: View, colour: int) -> float:
        return view.held(colour) > 0 and not view.shown(1, ALL_CARDS.of_colour(colour))


class LeaveTheirGap(Habit):
    tip = "Of your colours, lay or name the one that the next player most recently had to draw on."

    def lay(self, view: View, cards: Cards) -> Answer:
        return best_coloured(cards, lambda card: -view.could_hold(1, card.colour))

    def score_colour(self, view: View, colour: int) -> float:
        return _if_held(view, colour, -view.could_hold(1, colour))


class StayOnTheirGap(Habit):
    tip = (
        "Of your colours, lay or name the one that the other player most recently had to draw on,"
        " and while they still lack it, keep a drawn card that would change it."
    )

    def applies(self, rules: Rules, seats: int) -> bool:
        return seats == 2 and rules.play_drawn == "may"

    lay = LeaveTheirGap.lay
    score_colour = LeaveTheirGap.score_colour

    def lay_drawn(self, view: View, card: Card) -> bool | None:
        is_lacking = view.could_hold(1, view.colour) == 0
        return False if is_lacking and card.colour != view.colour else None


class CountCards(Habit):
    tip = (
        "Count the cards that you have seen, and lay or name what the fewest unseen ones match in"
        " colour or symbol."
    )

    def lay(self, view: View, cards: Cards) -> Answer:
        return best_coloured(cards, lambda card: -view.unseen(matches(card)))

    def score_colour(self, view: View, colour: int) -> float:
        return _if_held(view, colour, -view.unseen(ALL_CARDS.of_colour(colour)))


def _if_held(view: View, colour: int, score: int) -> int:
    """Lower than any such score, for a colour that it does not hold."""
    return score if view.held(colour) else -view.deck_size


class KeepBridges(Habit):
    tip = (
        "Keep cards whose number or symbol you also hold in another colour, as they let you change"
        " colour later."
    )

    def lay(self, view: View, cards: Cards) -> Answer:
        return best_coloured(cards, lambda card: not view.hand.of_rank(card.rank) - card)


class SetsFirst(Habit):
    tip = "Lay the number of which you can get rid of most at once."

    def applies(self, rules: Rules, seats: int) -> bool:
        return rules.doubles or rules.sets

    def lay(self, view: View, cards: Cards) -> Answer:
        def at_once(card: Card) -> int:
            same_number = view.count(ALL_CARDS.of_rank(card.rank))
            return same_number if view.rules.sets else min(view.count(card), 2)

        return where(cards & NUMBERS, lambda card: at_once(card) > 1).best(at_once)


class LongColour(Habit):
    tip = "Of your coloured cards, lay one of the colour that you hold most of."

    def lay(self, view: View, cards: Cards) -> Answer:
        return best_coloured(cards, lambda card: view.held(card.colour))


class HighFirst(Habit):
    tip = "Of your coloured cards, lay the one that is worth most points."

    def lay(self, view: View, cards: Cards) -> Answer:
        return best_coloured(cards, lambda card: card.points)
