from uno_sim import Position, Strategy


class LookAhead(Strategy):
    def lay(self, view):
        position = Position.from_view(view)
        endings = position.roll_out("random", 3, choices=position.choices)
        return position.choices[endings.won[:, :, position.seat].sum(axis=1).argmax()]
