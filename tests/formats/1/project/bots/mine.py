from weighing import weight

from uno_sim import Strategy, memory


class Mine(Strategy):
    data_files = ("bonus.txt",)
    version: int = 3
    laid = memory(0)

    def prepare(self):
        self.bonus = int(self.data_path("bonus.txt").read_text())

    def score(self, view, card):
        self.laid += 1
        return weight(card) + self.bonus * (self.laid % self.version == 0)
