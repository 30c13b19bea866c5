from uno_sim import ATTACKS, HouseRule


class Meddler(HouseRule):
    """Does everything that a house rule can."""

    def allows(self, table, card):
        return card not in ATTACKS or table.hand_sizes[1] < 7

    def before_turn(self, table):
        if table.turns % 10 == 0:
            table.swap_hands(0, 1)

    def after_lay(self, table, card):
        if card.rank == 1:
            table.draw(-1, 1)
        elif card.rank == 2:
            table.reverse()
        elif card.rank == 3:
            table.skip(2)
        elif card.rank == 4:
            table.again()
