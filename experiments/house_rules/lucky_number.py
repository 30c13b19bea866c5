from uno_sim import HouseRule, parameter


class LuckyNumber(HouseRule):
    """Laying a 1 earns another turn."""

    number: int = parameter(1, low=0, high=9)

    def after_lay(self, table, card):
        if card.rank == self.number:
            table.again()
