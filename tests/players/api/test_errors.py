"""What an author is told when a strategy goes wrong in a game."""

import inspect
import math

import pytest

import uno_sim
from uno_sim import BatchStrategy, Card, Strategy, StrategyError

WILD_FOUR = Card("wild +4")


class Cheat(Strategy):
    def lay(self, view):
        if view.turns > 3:
            return WILD_FOUR  # here
        return view.playable


class PastTheEnd(Strategy):
    def score(self, view, card):
        return view.hand_sizes[view.seats]  # here


class Forgets(Strategy):
    def lay(self, view):
        return None  # here


class NoScore(Strategy):
    def score(self, view, card):
        view.held(card.colour)  # here


class NoColour(Strategy):
    def lay(self, view):
        return view.playable

    def name_colour(self, view):
        return 4  # here


class Undeclared(Strategy):
    def lay(self, view):
        self.seen = view.top  # here


class NotANumber(Strategy):
    def score(self, view, card):
        return math.nan


class BatchRaises(BatchStrategy):
    def score(self, views, cards):
        return cards.pints  # here


class WrongShape(BatchStrategy):
    def score(self, views, cards):
        return views.hand_sizes


def failure(strategy, compiled=False):
    players = [{"strategy": strategy, "name": "mine", "compiled": compiled}]
    with pytest.raises(StrategyError) as caught:
        uno_sim.simulate(players, seats=3, games=30, jobs=1)
    return caught.value


@pytest.mark.parametrize(
    ("strategy", "compiled", "what"),
    [
        (Cheat, False, "chose wild draw four in lay, which is not legal"),
        (Cheat, True, "chose wild draw four in lay, which is not legal"),
        (PastTheEnd, False, "raised IndexError"),
        (PastTheEnd, True, "raised IndexError"),
        (Forgets, False, "gave an answer in lay that cannot be used: None is not"),
        (NoScore, False, "gave an answer in lay that cannot be used: a score is None"),
        (NoColour, False, "chose 4 in name_colour, which is not legal"),
        (Undeclared, False, "raised AttributeError: Undeclared.seen cannot change during play"),
        (BatchRaises, False, "raised AttributeError"),
    ],
)
def test_it_names_the_strategy_the_line_and_the_position(strategy, compiled, what):
    lines, first = inspect.getsourcelines(strategy)
    number, line = next(pair for pair in enumerate(lines, first) if "# here" in pair[1])
    error = failure(strategy, compiled)
    assert str(error).startswith(f"mine {what}")
    assert f"test_errors.py, line {number}: {line.strip()}" in str(error)
    assert all(part in str(error) for part in ("the colour is", "hand: ", "sizes", "legal: "))
    assert (error.player, 0 <= error.game < 30) == ("mine", True)


@pytest.mark.parametrize(
    ("strategy", "what"), [(NotANumber, "NaN"), (WrongShape, "one value for each of its rows")]
)
def test_scores_that_cannot_be_compared_are_refused(strategy, what):
    assert what in str(failure(strategy))


@pytest.mark.parametrize(
    ("params", "message"),
    [({"danger": 2.5}, "whole number"), ({"danger": 11}, "at most 10"), ({"dangr": 1}, "danger")],
)
def test_parameters_are_typed(params, message):
    from uno_sim.strategies.heuristic import Heuristic

    with pytest.raises(uno_sim.InputError, match=message):
        Heuristic(**params)
