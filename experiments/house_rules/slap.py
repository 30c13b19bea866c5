from uno_sim import HouseRule, parameter


class Slap(HouseRule):
    """When a 5 is laid, everyone else slaps the discards, and the slowest draws."""

    number: int = parameter(5, low=0, high=9)
    cards: int = parameter(2, low=0)

    def after_lay(self, table, card):
        if card.rank == self.number:
            slowest = 1 + table.below(table.seats - 1)
            table.draw(slowest, self.cards)
