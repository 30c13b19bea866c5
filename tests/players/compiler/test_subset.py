"""The Python that the manual says compiles."""

import math

import numpy as np
import pytest

import uno_sim
from uno_sim import COLOURS, REVERSE, SKIP, WILDS, Card, Cards, Event, Strategy, memory

BY_COLOUR = [3, 1, 4, 1, 5]
RED_FIVE = Card("red 5")

pytestmark = pytest.mark.skipif(
    "os.environ.get('NUMBA_DISABLE_JIT', '0') != '0'", reason="nothing is compiled"
)


def helper(view, card, times=2):
    return times * view.held(card.colour)


class Idioms(Strategy):
    mood: str = "calm"
    calls: int = memory(0)
    tops = memory(Cards())
    colours = memory(np.zeros(5))

    def prepare(self):
        self.table = np.arange(54.0) % 7

    def lay(self, view):
        self.calls += 1
        self.tops |= view.top
        self.colours[view.colour] += 1
        if not view.playable - WILDS or 1 in view.hand_sizes:
            return Strategy.lay(self, view)
        best = None
        for card in view.playable:
            if best is None or self.score(view, card) > self.score(view, best):
                best = card
        return view.playable if best is None else view.playable.of_rank(best.rank)

    def score(self, view, card):
        last = view.history[-1]
        worth = helper(view, card, times=3) + BY_COLOUR[card.colour] + self.table[card]
        worth += sum(view.hand_sizes[1:]) + sum([view.held(colour) for colour in COLOURS])
        worth += 4 * (card.rank in (SKIP, REVERSE)) + (card == RED_FIVE) + (card in uno_sim.WILDS)
        worth += 5 * (last.event == Event.LAID and last.card.rank == card.rank)
        worth += (card in self.tops) + self.colours[card.colour] + math.sqrt(card.points)
        return worth * (1 if self.mood == "calm" or self.calls % 2 else -1)

    def score_colour(self, view, colour):
        return view.held(colour) > 1


def games_of(strategy, compiled):
    players = [{"strategy": strategy, "compiled": compiled}]
    return uno_sim.simulate(players, seats=3, games=60, jobs=1).games


def test_the_documented_python_plays_the_same_games_compiled():
    wild = games_of(Idioms(mood="wild"), compiled=False)
    assert games_of(Idioms(mood="wild"), compiled=True).equals(wild)
    assert not games_of(Idioms(), compiled=False).equals(wild)
