"""Habits that most players have already. Each settles one kind of decision."""

from uno_sim import ALL_CARDS, DRAW, Card, Cards, View
from uno_sim.rules.options import Rules
from uno_sim.strategies._habits.facts import has
from uno_sim.strategies._habits.habit import Answer, Habit
from uno_sim.strategies._sensible import safe_replies


class AlwaysLay(Habit):
    tip = "Never draw by choice, and lay a card that you have just drawn whenever you can."

    def lay(self, view: View, cards: Cards) -> Answer:
        return cards

    def lay_drawn(self, view: View, card: Card) -> bool | None:
        return True


class AlwaysAnswer(Habit):
    tip = "Answer a draw with a card whenever that sends it on to a rival."

    def applies(self, rules: Rules, seats: int) -> bool:
        return rules.stacking != "none" or rules.deflect != "none"

    def answer_draw(self, view: View, cards: Cards) -> Answer:
        return cards & safe_replies(view)


class NeverChallenge(Habit):
    tip = "Never challenge: answer with a card if you can, or else take the draw."

    def applies(self, rules: Rules, seats: int) -> bool:
        return rules.draw_four == "challenge"

    def answer_draw(self, view: View, cards: Cards) -> Answer:
        return (cards or DRAW) if view.can_challenge else None


class AlwaysDouble(Habit):
    tip = "Whenever you lay a number, lay its twin too."

    def applies(self, rules: Rules, seats: int) -> bool:
        return rules.doubles and not rules.sets

    def double(self, view: View, card: Card) -> bool | None:
        return True


class AlwaysJumpIn(Habit):
    tip = "Watch every card that is laid, and jump in whenever you can."

    def applies(self, rules: Rules, seats: int) -> bool:
        return rules.jump_in != "none"

    def jump_in(self, view: View, card: Card) -> bool | None:
        return True


class NameWhatYouHold(Habit):
    tip = "For a wild, name the colour that you hold most of."

    def score_colour(self, view: View, colour: int) -> float:
        return view.held(colour)


class LikelyRoulette(Habit):
    tip = "Under a Roulette, name the colour that you have seen least, in your hand and laid."

    def applies(self, rules: Rules, seats: int) -> bool:
        return has(rules, "roulette")

    def score_roulette(self, view: View, colour: int) -> float:
        return view.unseen(ALL_CARDS.of_colour(colour))


class TakeTheSmallestHand(Habit):
    tip = "When you swap hands, take the smallest."

    def applies(self, rules: Rules, seats: int) -> bool:
        return seats > 2 and has(rules, "swap")

    def score_swap(self, view: View, seat: int) -> float:
        return -view.hand_sizes[seat]
