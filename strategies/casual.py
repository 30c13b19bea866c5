from uno_sim import ATTACKS, WILDS, Card, Cards, View, parameter
from uno_sim.strategies._sensible import Sensible, victim_of, worth_laying

VERSION = 1


class Casual(Sensible):
    """Plays as an adult might while chatting: sound habits, and no memory of the cards gone.

    It saves its wilds and names its longest colour. On the turns when it pays attention, it follows
    its long colour and hits a seat that is nearly out; on the others it lays any coloured card. It
    never challenges. This is our guess at how people play, and not a measurement of them.
    """

    attention: float = parameter(0.6, low=0, high=1)  # the chance, on each turn and in each race

    def lay(self, view: View) -> Card | Cards:
        if view.random() < self.attention:
            return self.best_scored(view, worth_laying(view))
        return (view.playable - WILDS) or view.playable

    def score(self, view: View, card: Card) -> float:
        if card in ATTACKS and view.hand_sizes[victim_of(view, card)] <= 2:
            return view.hand_sizes[0] + (card not in WILDS)
        return -1 if card in WILDS else view.held(card.colour)

    def jump_in(self, view: View, card: Card) -> bool:
        return view.random() < self.attention

    def score_roulette(self, view: View, colour: int) -> float:
        """What it does not hold must be somewhere else."""
        return -view.held(colour)
