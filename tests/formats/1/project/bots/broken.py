from uno_sim import Strategy


class Broken(Strategy):
    def score(self, view, card):
        return 1 / 0
