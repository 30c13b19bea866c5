from uno_sim import HouseRule, parameter


class Launcher(HouseRule):
    """For each card to be drawn, a seat presses a launcher that fires none or several.

    The idea is that of UNO Attack. The odds are our own, and give one card a press on average.
    """

    chance: float = parameter(0.25, low=0, high=1)  # that a press fires
    most: int = parameter(7, low=1)

    def cards_to_take(self, table, cards):
        fired = 0
        for _ in range(cards):
            if table.random() < self.chance:
                fired += 1 + table.below(self.most)
        return fired
