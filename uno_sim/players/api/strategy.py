"""The strategy that makes one decision at a time."""

from typing import ClassVar

from uno_sim.cards.card import DRAW, Card, Cards, as_score, cards_in, cards_of, keep_best
from uno_sim.cards.editions import COLOURS, MAX_CARDS
from uno_sim.jit.intrinsics import count_bits, lowest_bit, nth_of
from uno_sim.jit.structs import compiles_as
from uno_sim.players.api.base import BaseStrategy
from uno_sim.players.api.view import View

_LOWEST = -float("inf")
_EXACT = 2**53  # scores are compared as floats, which hold every whole number up to this


def _compiled_best_scored(strategy: "Strategy", view: View, cards: Cards) -> Cards:
    if len(cards) < 2:
        return cards
    highest, chosen = _LOWEST, 0
    for card in cards:
        highest, chosen = keep_best(highest, chosen, strategy.score(view, card), card._bits)
    return Cards(chosen)


class Strategy(BaseStrategy):
    """A way to play. Define `score` or `lay`; every other decision has a default.

    A strategy is asked only where it has more than one legal choice. Where it answers with several
    cards, or gives several the best score, its seat's random stream picks one.
    """

    # True insists on machine code, and False on plain Python. The games are the same.
    compiled: ClassVar[bool | None] = None

    def score(self, view: View, card: Card) -> float:
        """How much it wants to lay this card, on its turn or on a stack, when it has several."""
        return 0

    def lay(self, view: View) -> Card | Cards:
        """One or more of `view.playable`, or DRAW if `view.can_draw`; by default, by `score`."""
        return self.best_scored(view, view.playable)

    def lay_drawn(self, view: View, card: Card) -> bool:
        """Whether to lay the playable card just drawn."""
        return True

    def answer_draw(self, view: View) -> Card | Cards:
        """Facing `view.owed` cards: one or more of `view.playable` to stack, DRAW to take them, or
        CHALLENGE if `view.can_challenge`. By default it stacks whenever it can."""
        return self.best_scored(view, view.playable) or DRAW

    def double(self, view: View, card: Card) -> bool:
        """Whether to lay the twin of the card that it has just laid."""
        return True

    def extend_set(self, view: View) -> Card | Cards:
        """Under `sets`: one or more of `view.playable` to lay next, or DRAW or no card to stop.
        By default it lays them all, the best scored first."""
        return self.best_scored(view, view.playable)

    def jump_in(self, view: View, card: Card) -> bool:
        """Whether to race to lay its twin of the top card."""
        return True

    def score_colour(self, view: View, colour: int) -> float:
        """How much it wants to name this colour. By default, the cards of it that it holds."""
        return view.held(colour)

    def name_colour(self, view: View) -> int:
        """The colour for its wild. By default the best scored."""
        return _any_of(view, best_colours(self, view))

    def score_roulette(self, view: View, colour: int) -> float:
        """How much it wants to draw until this colour. Without it, it names one as for a wild."""
        return self.score_colour(view, colour)

    def name_roulette(self, view: View) -> int:
        """The colour that a roulette makes it draw for. By default the best scored."""
        return _any_of(view, best_roulette_colours(self, view))

    def score_swap(self, view: View, seat: int) -> float:
        """How much it wants that seat's hand. By default, the smaller the better."""
        return -view.hand_sizes[seat]

    def swap(self, view: View) -> int:
        """The seat to swap hands with, from 1 to `view.seats - 1`. By default the best scored."""
        return _any_of(view, best_swaps(self, view))

    def score_target(self, view: View, seat: int) -> float:
        """How much it wants to aim its card at that seat. By default, the rival with fewest."""
        return -MAX_CARDS if seat == view.partner else -view.hand_sizes[seat]

    def name_target(self, view: View) -> int:
        """The seat to aim its card at, from 1 to `view.seats - 1`. By default the best scored."""
        return _any_of(view, best_targets(self, view))

    @compiles_as(_compiled_best_scored)
    def best_scored(self, view: View, cards: Cards) -> Cards:
        """Those of the cards with the highest `score`, which a lone card is not asked for."""
        if type(cards) is not Cards or not cards._deck:
            cards = view._cards(view._bits_of(cards))
        deck, bits = cards._deck, cards._bits
        if not bits & bits - 1:
            return cards
        highest, chosen = _LOWEST, 0
        for card in cards_in(deck, bits):
            score = self.score(view, card)
            if type(score) is not int or not -_EXACT < score < _EXACT:
                score = as_score(score)
            if score > highest:
                highest, chosen = score, card._bits
            elif score == highest:
                chosen |= card._bits
        return cards_of(deck, chosen)  # type: ignore[arg-type]


def best_colours(strategy: Strategy, view: View) -> int:
    highest, chosen = _LOWEST, 0
    for colour in range(len(COLOURS)):
        score = strategy.score_colour(view, view._colour(colour))
        highest, chosen = keep_best(highest, chosen, score, 1 << colour)
    return chosen


def best_roulette_colours(strategy: Strategy, view: View) -> int:
    highest, chosen = _LOWEST, 0
    for colour in range(len(COLOURS)):
        score = strategy.score_roulette(view, view._colour(colour))
        highest, chosen = keep_best(highest, chosen, score, 1 << colour)
    return chosen


def best_swaps(strategy: Strategy, view: View) -> int:
    highest, chosen = _LOWEST, 0
    for seat in range(1, view.seats):
        highest, chosen = keep_best(highest, chosen, strategy.score_swap(view, seat), 1 << seat)
    return chosen


def best_targets(strategy: Strategy, view: View) -> int:
    highest, chosen = _LOWEST, 0
    for seat in range(1, view.seats):
        highest, chosen = keep_best(highest, chosen, strategy.score_target(view, seat), 1 << seat)
    return chosen


def _any_of(view: View, bits: int) -> int:
    return lowest_bit(nth_of(bits, view.below(count_bits(bits))))
