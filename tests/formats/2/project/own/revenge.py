from uno_sim import HouseRule, parameter


class Revenge(HouseRule):
    """A Reverse makes the seat that play turns back to draw."""

    cards: int = parameter(1, low=0, high=4)

    def after_lay(self, table, card):
        if card.reverses:
            table.draw(1, self.cards)
