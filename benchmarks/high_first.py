"""`high_first` as a user would write it, in each of the three ways."""

from numpy.typing import ArrayLike

from uno_sim import BatchStrategy, Card, CardArray, Strategy, View, Views


class Plain(Strategy):
    def score(self, view: View, card: Card) -> float:
        return card.points


class Compiled(Plain):
    compiled = True


class Batch(BatchStrategy):
    def score(self, views: Views, cards: CardArray) -> ArrayLike:
        return cards.points
