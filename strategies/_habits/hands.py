"""Habits about what to keep in hand: wilds, points, and the cards that change a whole hand."""

from uno_sim import ALL_CARDS, DRAW, NUMBERS, WILDS, Card, Cards, FinishOn, View
from uno_sim.rules.options import Rules
from uno_sim.strategies._habits.facts import BIG, drawing, has, keeping, matches, stoppers, where
from uno_sim.strategies._habits.habit import Answer, Habit
from uno_sim.strategies._sensible import hand_gain, smallest_rival


class WildsLast(Habit):
    tip = "Lay a wild only when you have no other card, or the next player is down to one."

    def lay(self, view: View, cards: Cards) -> Answer:
        return keeping(cards, WILDS) if view.hand_sizes[1] > 1 else None


class KeepDrawnWilds(WildsLast):
    tip = (
        "Lay a wild only when you have no other card or the next player is down to one, and keep"
        " one that you draw while you hold 3 or more coloured cards and no rival is down to 2."
    )

    def applies(self, rules: Rules, seats: int) -> bool:
        return rules.play_drawn == "may"

    def lay_drawn(self, view: View, card: Card) -> bool | None:
        return False if card in WILDS and _is_early(view) else None


class DrawForWilds(Habit):
    tip = (
        "Draw rather than lay a wild, and keep one that you draw, as long as you hold 3 or more"
        " coloured cards and no rival is down to 2."
    )

    def applies(self, rules: Rules, seats: int) -> bool:
        return rules.voluntary_draw

    def lay(self, view: View, cards: Cards) -> Answer:
        return DRAW if not cards - WILDS and _is_early(view) else None

    lay_drawn = KeepDrawnWilds.lay_drawn


def _is_early(view: View) -> bool:
    return smallest_rival(view) >= 3 and view.count(view.hand - WILDS) >= 3


class ShedPoints(Habit):
    tip = "Once a rival is down to 3 cards, lay the card that is worth most points, wilds too."

    def lay(self, view: View, cards: Cards) -> Answer:
        return cards.best(lambda card: card.points) if smallest_rival(view) <= 3 else None


class MindTheLastCard(Habit):
    tip = "With 3 cards or fewer, first lay those that you may not go out on."

    def applies(self, rules: Rules, seats: int) -> bool:
        return rules.finish_on != "any"

    def lay(self, view: View, cards: Cards) -> Answer:
        barred = cards - NUMBERS if view.rules.finish_on == FinishOn.NUMBER else cards & WILDS
        return barred if view.hand_sizes[0] <= 3 else None


class FreeMovesFirst(Habit):
    tip = (
        "First lay a card that simply gives you another turn, then a Discard All that sheds"
        " something, then a card that matches none of those that you have seen in the next hand."
    )

    def applies(self, rules: Rules, seats: int) -> bool:
        return has(rules, "shed")

    def lay(self, view: View, cards: Cards) -> Answer:
        plain = cards - WILDS - drawing(cards)
        free = plain & stoppers(view) if view.seats == 2 else where(plain, lambda card: card.again)
        shedding = where(plain, lambda card: card.sheds and view.held(card.colour) > 1)
        if free or shedding or not view.shown(1, ALL_CARDS):
            return free or shedding
        return where(cards - WILDS, lambda card: not view.shown(1, matches(card)))


class Swapping(Habit):
    def applies(self, rules: Rules, seats: int) -> bool:
        return has(rules, "swap") or has(rules, "pass_")


class SwapUnlessArmed(Swapping):
    tip = (
        "Swap or pass hands whenever you can, but never give up 7 cards or fewer for more, nor a +6"
        " or bigger except for a smaller hand of 3 or fewer."
    )

    def applies(self, rules: Rules, seats: int) -> bool:
        return super().applies(rules, seats) and has(rules, "draw", BIG)

    def lay(self, view: View, cards: Cards) -> Answer:
        swaps, is_large = _swaps(cards), view.hand_sizes[0] > 7
        good = _for_a_small_hand(view, swaps)
        if swaps and not good and not drawing(view.hand, BIG):
            good = where(swaps, lambda card: is_large or hand_gain(view, card) >= 0)
        return good or keeping(cards, swaps)


class SwapLate(Swapping):
    tip = "Keep a card that swaps or passes hands until it brings you a smaller hand of 3 or fewer."

    def lay(self, view: View, cards: Cards) -> Answer:
        swaps = _swaps(cards)
        return _for_a_small_hand(view, swaps) or keeping(cards - WILDS, swaps)


class SwapDown(Swapping):
    tip = "Swap or pass hands whenever that leaves you fewer cards, and otherwise never."

    def lay(self, view: View, cards: Cards) -> Answer:
        swaps = _swaps(cards)
        return where(swaps, lambda card: hand_gain(view, card) > 0) or keeping(cards, swaps)


def _swaps(cards: Cards) -> Cards:
    return where(cards, lambda card: card.swaps or card.passes)


def _for_a_small_hand(view: View, swaps: Cards) -> Cards:
    """Those that bring fewer cards than it would keep, and at most 3."""
    least = max(1, view.hand_sizes[0] - 1 - 3)
    return where(swaps, lambda card: hand_gain(view, card) >= least)


class TimeFlips(Habit):
    tip = (
        "Lay a Flip if you hold no wild and see none on the backs of the next player's cards, and"
        " otherwise keep it."
    )

    def applies(self, rules: Rules, seats: int) -> bool:
        return has(rules, "flip")

    def lay(self, view: View, cards: Cards) -> Answer:
        flips = where(cards, lambda card: card.flips)
        if flips and (view.hand & WILDS or any(back in WILDS for back in view.backs(1))):
            return keeping(cards - WILDS, flips)
        return flips
