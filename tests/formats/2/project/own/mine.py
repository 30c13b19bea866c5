from uno_sim import WILDS, Strategy, memory


class Mine(Strategy):
    patience: int = 3
    asked: int = memory(0)

    def score(self, view, card):
        self.asked += 1
        return -1 if card in WILDS and self.asked < self.patience else view.held(card.colour)
