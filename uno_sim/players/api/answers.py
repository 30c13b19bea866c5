"""From each of a strategy's methods to the set of choices that the engine takes as its answer."""

from collections.abc import Callable
from typing import Any

from uno_sim.cards.card import DRAW, Card
from uno_sim.cards.deck import DECLINE_CODE, NOT_A_CHOICE
from uno_sim.engine.enums import ANY_CARD, DECLINE, Decision
from uno_sim.jit.intrinsics import lowest_bit, select
from uno_sim.players.api.base import BaseStrategy
from uno_sim.players.api.strategy import (
    Strategy,
    best_colours,
    best_roulette_colours,
    best_swaps,
    best_targets,
)
from uno_sim.players.api.view import View

Answerer = Callable[[Strategy, View], int]

# The method named for each decision.
METHODS = {decision: decision.name.lower() for decision in Decision}
YES_OR_NO = (Decision.LAY_DRAWN, Decision.DOUBLE, Decision.JUMP_IN)
OF_A_COLOUR = (Decision.NAME_COLOUR, Decision.NAME_ROULETTE)
OF_A_SEAT = (Decision.SWAP, Decision.NAME_TARGET)

# The methods that make a decision in the absence of its own, in the order in which they count.
_BY_SCORE = ("best_scored", "score")
_IN_ITS_PLACE = {
    Decision.LAY: _BY_SCORE,
    Decision.ANSWER_DRAW: _BY_SCORE,
    Decision.EXTEND_SET: _BY_SCORE,
    Decision.NAME_COLOUR: ("score_colour",),
    Decision.NAME_ROULETTE: ("score_roulette", "name_colour", "score_colour"),
    Decision.SWAP: ("score_swap",),
    Decision.NAME_TARGET: ("score_target",),
}


def deciding_method(strategy: BaseStrategy | type[BaseStrategy], decision: Decision) -> str | None:
    """The strategy's own method that makes the decision; None if it leaves it to the default."""
    methods = (METHODS[decision], *_IN_ITS_PLACE.get(decision, ()))
    return next(filter(strategy._defines, methods), None)


def makes(strategy: BaseStrategy | type[BaseStrategy], decision: Decision) -> bool:
    return deciding_method(strategy, decision) is not None


def answerer(strategy: BaseStrategy, decision: Decision) -> Answerer:
    method = deciding_method(strategy, decision) or _IN_ITS_PLACE.get(decision, ("",))[-1]
    if method in _BY_SCORE:  # not through our method, which a helper or a memory may hide
        return _answer_by_score if decision == Decision.ANSWER_DRAW else _lay_by_score
    return _ANSWERERS.get(method) or _ANSWERERS[METHODS[decision]]


def _lay(strategy: Strategy, view: View) -> int:
    return view._bits_of(strategy.lay(view))


def _lay_drawn(strategy: Strategy, view: View) -> int:
    return _yes_or_no(view, strategy.lay_drawn(view, _card_in_question(view)))


def _answer_draw(strategy: Strategy, view: View) -> int:
    return view._bits_of(strategy.answer_draw(view))


def _double(strategy: Strategy, view: View) -> int:
    return _yes_or_no(view, strategy.double(view, _card_in_question(view)))


def _extend_set(strategy: Strategy, view: View) -> int:
    cards = view._bits_of(strategy.extend_set(view))
    return select(cards, cards, DECLINE)


def _lay_by_score(strategy: Strategy, view: View) -> int:
    return view._bits_of(strategy.best_scored(view, view.playable))


def _answer_by_score(strategy: Strategy, view: View) -> int:
    return view._bits_of(strategy.best_scored(view, view.playable) or DRAW)


def _jump_in(strategy: Strategy, view: View) -> int:
    return _yes_or_no(view, strategy.jump_in(view, _card_in_question(view)))


def _name_colour(strategy: Strategy, view: View) -> int:
    return _only(view._colour_chosen(strategy.name_colour(view)))


def _name_roulette(strategy: Strategy, view: View) -> int:
    return _only(view._colour_chosen(strategy.name_roulette(view)))


def _swap(strategy: Strategy, view: View) -> int:
    return _only(view._seat_chosen(strategy.swap(view)))


def _name_target(strategy: Strategy, view: View) -> int:
    return _only(view._seat_chosen(strategy.name_target(view)))


def _card_in_question(view: View) -> Card:
    return view._card(lowest_bit(view._game.legal & ANY_CARD))


def _yes_or_no(view: View, yes: Any) -> int:
    """A card stands for yes, and DRAW for no."""
    if yes is None:
        return 0
    return select(not view._is_draw(yes) and bool(yes), view._game.legal & ANY_CARD, DECLINE)


def _only(number: int) -> int:
    return 1 << (number if 0 <= number < DECLINE_CODE else NOT_A_CHOICE)


_ANSWERERS: dict[str, Answerer] = {
    "lay": _lay,
    "lay_drawn": _lay_drawn,
    "answer_draw": _answer_draw,
    "double": _double,
    "extend_set": _extend_set,
    "jump_in": _jump_in,
    "name_colour": _name_colour,
    "score_colour": best_colours,
    "name_roulette": _name_roulette,
    "score_roulette": best_roulette_colours,
    "swap": _swap,
    "score_swap": best_swaps,
    "name_target": _name_target,
    "score_target": best_targets,
}
