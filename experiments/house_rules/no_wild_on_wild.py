from uno_sim import WILDS, HouseRule


class NoWildOnWild(HouseRule):
    """A wild may not go on another wild, except to pass a draw on."""

    def allows(self, table, card):
        return card not in WILDS or table.top not in WILDS or table.owed > 0
