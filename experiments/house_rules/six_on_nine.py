from uno_sim import HouseRule


class SixOnNine(HouseRule):
    """A 6 goes on a 9, whatever their colours."""

    def also_playable(self, table, card):
        return card.rank == 6 and table.top.rank == 9
