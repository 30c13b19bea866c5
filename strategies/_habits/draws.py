"""Habits about draw cards: when to lay one, and how to answer one."""

from uno_sim import ALL_CARDS, CHALLENGE, DRAW, WILDS, Cards, View
from uno_sim.rules.options import Rules
from uno_sim.strategies._habits.facts import (
    BIG,
    drawing,
    has,
    keeping,
    smallest_draws,
    stacks_big,
    where,
)
from uno_sim.strategies._habits.habit import Answer, Habit
from uno_sim.strategies._sensible import room, victim_of


class KnockOut(Habit):
    tip = (
        "Once the next player is within 10 cards of being knocked out, lay a Roulette, or else the"
        " smallest draw card that finishes them."
    )

    def applies(self, rules: Rules, seats: int) -> bool:
        return rules.mercy > 0 and has(rules, "roulette")

    def lay(self, view: View, cards: Cards) -> Answer:
        if room(view, 1) >= 10:
            return None
        fatal = where(cards, lambda card: card.draws > room(view, 1) and victim_of(view, card) == 1)
        return where(cards, lambda card: card.roulette) or smallest_draws(fatal)


class LastWord(Habit):
    tip = (
        "While you hold a +6 or bigger, attack and answer with your smallest draw card, and keep"
        " the last big one to end a stack."
    )

    def applies(self, rules: Rules, seats: int) -> bool:
        return stacks_big(rules)

    def lay(self, view: View, cards: Cards) -> Answer:
        big = drawing(view.hand, BIG)
        if view.count(big) == 1:
            return smallest_draws(cards - big) or keeping(cards, big)
        return smallest_draws(cards) if big else None

    def answer_draw(self, view: View, cards: Cards) -> Answer:
        return smallest_draws(cards) if drawing(view.hand, BIG) else None


class TakeSmallDraws(Habit):
    tip = (
        "While you and the next player each hold 5 to 17 cards, take a draw of up to 4, unless"
        " answering it leaves you a +6 or bigger."
    )

    def applies(self, rules: Rules, seats: int) -> bool:
        return stacks_big(rules)

    def answer_draw(self, view: View, cards: Cards) -> Answer:
        big = drawing(view.hand, BIG)
        keeps_one = view.count(big) > (0 if cards - big else 1)
        is_calm = 5 <= view.hand_sizes[0] <= 17 and 5 <= view.hand_sizes[1] <= 17
        return DRAW if is_calm and 0 < view.owed <= 4 and not keeps_one else None


class KeepReplies(Habit):
    tip = "Keep your coloured draw cards to answer with, until the next player is down to 2 cards."

    def applies(self, rules: Rules, seats: int) -> bool:
        return rules.stacking != "none"

    def lay(self, view: View, cards: Cards) -> Answer:
        return keeping(cards - WILDS, drawing(cards)) if view.hand_sizes[1] > 2 else None


class Challenging(Habit):
    def applies(self, rules: Rules, seats: int) -> bool:
        return rules.draw_four == "challenge"


class ChallengeWhatYouKnow(Challenging):
    tip = "Challenge a wild draw card if you know that its player holds the colour it was laid on."

    def answer_draw(self, view: View, cards: Cards) -> Answer:
        is_known = view.can_challenge and view.shown(-1, ALL_CARDS.of_colour(view.colour_before))
        return CHALLENGE if is_known else None


class ChallengeLate(Challenging):
    tip = "When you are down to 2 cards, challenge every wild draw card that is laid on you."

    def answer_draw(self, view: View, cards: Cards) -> Answer:
        return CHALLENGE if view.hand_sizes[0] <= 2 else None


class ChallengeLargeHands(Challenging):
    tip = "Challenge a wild draw card from any player who still holds 5 cards or more."

    def answer_draw(self, view: View, cards: Cards) -> Answer:
        return CHALLENGE if view.hand_sizes[-1] >= 5 else None
