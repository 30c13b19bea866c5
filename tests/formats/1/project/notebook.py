"""Classes that are handed over in Python, as from a notebook."""

from uno_sim import WILDS, Strategy, parameter
from uno_sim.strategies.high_first import HighFirst


class Given(Strategy):
    thrift: float = parameter(60.0, low=0)

    def score(self, view, card):
        return card.points - self.thrift * (card in WILDS)


class LowFirst(HighFirst):
    compiled = False

    def score(self, view, card):
        return -card.points


def experiment():
    search = {"strategy": "search", "params": {"budget": 4, "policy": HighFirst(challenge=0.5)}}
    players = [Given(thrift=70), LowFirst, search]
    return {"name": "classes", "games": 6, "rules": {"hand_size": 4}, "players": players}
