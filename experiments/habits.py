"""Rules of thumb. Each is an ordinary player with one habit changed."""

from uno_sim import ALL_CARDS, ATTACKS, DRAW, DRAW_TWOS, NUMBERS, WILDS, Card, Cards, Strategy, View


class Ordinary(Strategy):
    """Lays any coloured card, and a wild only when it has no other: `hold_wilds`."""

    compiled = True

    def score(self, view: View, card: Card) -> float:
        return -100 if card in WILDS else self.liking(view, card)

    def liking(self, view: View, card: Card) -> float:
        return 0


class SpendsWilds(Ordinary):
    def score(self, view: View, card: Card) -> float:
        return 0


class KeepsDrawnWilds(Ordinary):
    def lay_drawn(self, view: View, card: Card) -> bool:
        return card not in WILDS


class LongColour(Ordinary):
    def liking(self, view: View, card: Card) -> float:
        return view.held(card.colour)


class MissingColour(Ordinary):
    """Leaves the colour that the next seat has drawn on."""

    def liking(self, view: View, card: Card) -> float:
        return view.could_hold(1, card.colour) <= 1


class RemembersBacks(Ordinary):
    """In Flip, lays a card that matches none of those that it knows the next seat to hold."""

    def liking(self, view: View, card: Card) -> float:
        return not view.shown(1, ALL_CARDS.of_colour(card.colour) | ALL_CARDS.of_rank(card.rank))


class PairsFirst(Ordinary):
    def liking(self, view: View, card: Card) -> float:
        return card in NUMBERS and view.count(card) > 1


class SavesDrawTwos(Ordinary):
    def liking(self, view: View, card: Card) -> float:
        return card not in DRAW_TWOS


class HitsLate(Ordinary):
    """Attacks only a next seat that is down to two cards, if it can help it."""

    def liking(self, view: View, card: Card) -> float:
        return (card in ATTACKS) * (1 if view.hand_sizes[1] <= 2 else -1)


class ShedsPoints(Ordinary):
    """Once anybody else is down to three cards, lays its dearest card, wilds too."""

    def score(self, view: View, card: Card) -> float:
        if min(view.hand_sizes[1:]) <= 3:
            return card.points
        return Ordinary.score(self, view, card)


class NeverStacks(Ordinary):
    def answer_draw(self, view: View) -> Card | Cards:
        return DRAW


class NeverJumpsIn(Ordinary):
    def jump_in(self, view: View, card: Card) -> bool:
        return False
