from uno_sim import DRAW_FOURS, HouseRule


class SpareTheYoungest(HouseRule):
    """Nobody may lay a Draw Four on the youngest.

    `player` is that player's name in the experiment. The rule follows them from seat to seat.
    """

    player: str = "youngest"

    def allows(self, table, card):
        victim = -1 if card.reverses else 1
        return not table.is_player(victim, self.player) or card not in DRAW_FOURS
