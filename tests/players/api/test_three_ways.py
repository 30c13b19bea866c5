"""One strategy that makes every decision, with memory and its stream, in each of the three ways."""

import numpy as np
import pytest

import uno_sim
from uno_sim import CHALLENGE, DRAW, WILDS, BatchStrategy, Strategy, memory

RULES = {
    "stacking": "any",
    "jump_in": "all",
    "voluntary_draw": True,
    "draw_four": "challenge",
    "seven_zero": True,
    "decks": 2,
    "target": 100,
}


class Moody(Strategy):
    temper: int = 2
    grudges: int = memory(0)

    def score(self, view, card):
        return card.points * (1 - 2 * (card in WILDS)) + self.grudges * view.held(card.colour)

    def lay_drawn(self, view, card):
        return view.random() < 0.8

    def answer_draw(self, view):
        self.grudges += 1
        if view.can_challenge and view.hand_sizes[-1] > 3 * self.temper:
            return CHALLENGE
        return view.playable or DRAW

    def double(self, view, card):
        return card.rank > self.temper

    def jump_in(self, view, card):
        return view.below(3) > 0

    def score_colour(self, view, colour):
        return view.held(colour) + self.grudges * view.drew_on(1, colour)

    def score_swap(self, view, seat):
        return view.totals[seat] - 10 * view.hand_sizes[seat]


class MoodyBatch(BatchStrategy):
    temper: int = 2
    grudges: int = memory(0)

    def score(self, views, cards):
        sign = np.where(cards.isin(WILDS), -1, 1)
        return cards.points * sign + self.grudges[views.slot] * views.held(cards.colour)

    def lay_drawn(self, views, cards):
        return views.random() < 0.8

    def answer_draw(self, views, choices):
        self.grudges[views.slot] += 1  # once for a slot, however many rows it has
        suspects = views.hand_sizes[:, -1] > 3 * self.temper
        return np.select([choices == CHALLENGE, choices == DRAW], [np.where(suspects, 2, -1), 0], 1)

    def double(self, views, cards):
        return cards.rank > self.temper

    def jump_in(self, views, cards):
        return views.below(3) > 0

    def score_colour(self, views, colours):
        return views.held(colours) + self.grudges[views.slot] * views.drew_on(1, colours)

    def score_swap(self, views, seats):
        rows = np.arange(len(views))
        return views.totals[rows, seats] - 10 * views.hand_sizes[rows, seats]


WAYS = {
    "plain": {"strategy": Moody},
    "compiled": {"strategy": Moody, "compiled": True},
    "batch": {"strategy": MoodyBatch},
}


def games_of(ways, temper=2):
    players = [
        WAYS[way] | {"name": f"p{seat}", "params": {"temper": temper}}
        for seat, way in enumerate(ways)
    ]
    return uno_sim.simulate(players, rules=RULES, matches=90, jobs=1, quiet=True).games


@pytest.fixture(scope="module")
def plain_games():
    return games_of(["plain"] * 3)


@pytest.mark.parametrize("ways", [["compiled"] * 3, ["batch"] * 3, list(WAYS)])
def test_every_way_plays_the_same_games(plain_games, ways):
    assert games_of(ways).equals(plain_games)


def test_a_parameter_changes_the_games_alike_in_every_way(plain_games):
    calmer = games_of(["plain"] * 3, temper=5)
    assert not calmer.equals(plain_games)
    assert games_of(list(WAYS), temper=5).equals(calmer)


DIARY_LENGTHS = set()


class Diarist(Strategy):
    turns = memory([])
    chairs = memory([])

    def lay(self, view):
        assert all(turn < view.turns for turn in self.turns), "another game's memory"
        assert all(chair == view.chair(0) for chair in self.chairs), "another seat's memory"
        self.turns.append(view.turns)
        self.chairs.append(view.chair(0))
        DIARY_LENGTHS.add(len(self.turns))
        return view.playable


def test_memory_belongs_to_one_seat_for_one_game():
    uno_sim.simulate([Diarist], seats=3, matches=9, jobs=1)
    assert max(DIARY_LENGTHS) > 5
