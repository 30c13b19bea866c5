"""Classes that are handed over in Python, as from a notebook."""

from uno_sim import WILDS, HouseRule, Strategy, parameter
from uno_sim.strategies.high_first import HighFirst


class Weights:
    wild = -60


def worth(card):
    return card.points + Weights.wild * (card in WILDS)


class Given(Strategy):
    scale: float = parameter(1.0, low=0)

    def score(self, view, card):
        return self.scale * worth(card)


class LowFirst(HighFirst):
    def score(self, view, card):
        return -worth(card)


class Fives(HouseRule):
    def after_lay(self, table, card):
        if card.rank == 5:
            table.draw(-1, 1)


def experiment():
    players = [Given(scale=2), LowFirst]
    return {"name": "classes", "games": 12, "rules": {"house_rules": [Fives]}, "players": players}
