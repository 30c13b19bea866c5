from uno_sim import ATTACKS, HouseRule, memory


class NoPickingOn(HouseRule):
    """The seat that was attacked last is safe until another has been attacked."""

    victim: int = memory(-1)

    def allows(self, table, card):
        return card not in ATTACKS or table.chair(1) != self.victim

    def after_lay(self, table, card):
        if card in ATTACKS:
            self.victim = table.chair(1)
