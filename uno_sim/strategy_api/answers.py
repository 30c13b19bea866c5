"""From each of a strategy's methods to the set of choices that the engine takes as its answer."""

from collections.abc import Callable
from typing import Any

from uno_sim.cards import CARD_BITS, Card
from uno_sim.engine.enums import DECLINE, Decision
from uno_sim.jit.intrinsics import lowest_bit, select
from uno_sim.strategy_api.base import BaseStrategy
from uno_sim.strategy_api.strategy import Strategy, best_colours, best_swaps
from uno_sim.strategy_api.view import View

Answerer = Callable[[Strategy, View], int]
NOT_A_CHOICE = 1 << 62

# The method named for each decision, and the scores that its default goes by.
METHODS = {decision: decision.name.lower() for decision in Decision}
SCORES = {
    Decision.LAY: "score",
    Decision.ANSWER_DRAW: "score",
    Decision.NAME_COLOUR: "score_colour",
    Decision.SWAP: "score_swap",
}


def makes(strategy: BaseStrategy | type[BaseStrategy], decision: Decision) -> bool:
    """Whether the strategy has a say of its own in the decision, or leaves it to the default."""
    methods = {METHODS[decision], SCORES.get(decision, "")}
    if "score" in methods:
        methods.add("best_scored")
    return any(map(strategy._defines, methods))


def only_scores_cards(strategy: BaseStrategy, decision: Decision) -> bool:
    """Whether its whole say in the decision is the score of each card, where there are several."""
    whole = strategy._defines(METHODS[decision]) or strategy._defines("best_scored")
    return SCORES.get(decision) == "score" and not whole


def answerer(strategy: BaseStrategy, decision: Decision) -> Answerer:
    if strategy._defines(METHODS[decision]):
        return _ANSWERERS[decision]
    by_scores = {Decision.NAME_COLOUR: best_colours, Decision.SWAP: best_swaps}
    return by_scores.get(decision, _ANSWERERS[decision])


def _lay(strategy: Strategy, view: View) -> int:
    return strategy.lay(view).bits


def _lay_drawn(strategy: Strategy, view: View) -> int:
    return _yes_or_no(view, strategy.lay_drawn(view, _card_in_question(view)))


def _answer_draw(strategy: Strategy, view: View) -> int:
    return strategy.answer_draw(view).bits


def _double(strategy: Strategy, view: View) -> int:
    return _yes_or_no(view, strategy.double(view, _card_in_question(view)))


def _jump_in(strategy: Strategy, view: View) -> int:
    return _yes_or_no(view, strategy.jump_in(view, _card_in_question(view)))


def _name_colour(strategy: Strategy, view: View) -> int:
    return _only(strategy.name_colour(view))


def _swap(strategy: Strategy, view: View) -> int:
    return _only(strategy.swap(view))


def _card_in_question(view: View) -> Card:
    return Card(lowest_bit(view._game.legal))


def _yes_or_no(view: View, yes: Any) -> int:
    if yes is None:
        return 0
    return select(bool(yes), view._game.legal & CARD_BITS, DECLINE)


def _only(number: int) -> int:
    return 1 << number if 0 <= number < 62 else NOT_A_CHOICE


_ANSWERERS: dict[Decision, Answerer] = dict(
    zip(
        Decision,
        (_lay, _lay_drawn, _answer_draw, _double, _jump_in, _name_colour, _swap),
        strict=True,
    )
)
