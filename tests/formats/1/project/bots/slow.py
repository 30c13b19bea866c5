import time

from uno_sim import Strategy


class Slow(Strategy):
    """It takes two seconds over the first decision that a process asks of it."""

    def score(self, view, card):
        if not WOKEN:
            WOKEN.append(True)
            time.sleep(2)
        return card.points


WOKEN = []
