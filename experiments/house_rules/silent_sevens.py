from uno_sim import HouseRule, parameter


class SilentSevens(HouseRule):
    """Nobody may speak while a 7 is on top. A seat that speaks on its turn draws."""

    chance: float = parameter(0.2, low=0, high=1)
    cards: int = parameter(1, low=0)

    def before_turn(self, table):
        if table.top.rank == 7 and table.random() < self.chance:
            table.draw(0, self.cards)
