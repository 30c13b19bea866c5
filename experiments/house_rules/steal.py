from uno_sim import HouseRule


class Steal(HouseRule):
    """A targeted card steals a random card from the seat that it is aimed at, but not its last.

    The deck needs such a card: `cards: {steal: {wild: true, copies: 4, targeted: true}}`.
    """

    def after_lay(self, table, card):
        if table.target and table.hand_sizes[table.target] > 1:
            table.give(table.target, 0)
