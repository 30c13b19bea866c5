from uno_sim import ATTACKS, DRAW, WILDS, Card, Cards, Strategy, View, parameter

VERSION = 1


class Child(Strategy):
    """Plays as a young child might: the most exciting card at once, and no thought for later.

    It sometimes overlooks the card that it could lay, stack, double or jump in with. It often names
    its favourite colour, picks a hand to swap carelessly, and never challenges. This is our guess
    at how a child plays, and not a measurement of children.
    """

    compiled = True
    overlooks: float = parameter(0.15, low=0, high=1)  # the chance, where the rules let it pass
    whim: float = parameter(0.4, low=0, high=1)  # the chance that it names its favourite colour

    def lay(self, view: View) -> Card | Cards:
        cards = view.playable
        if view.can_draw and len(cards) == 1 and self.misses(view):
            return DRAW
        return (cards & WILDS) or (cards & ATTACKS) or cards

    def answer_draw(self, view: View) -> Card | Cards:
        return view.playable if view.playable and not self.misses(view) else DRAW

    def double(self, view: View, card: Card) -> bool:
        return not self.misses(view)

    def extend_set(self, view: View) -> Card | Cards:
        return view.playable if not self.misses(view) else DRAW

    def jump_in(self, view: View, card: Card) -> bool:
        return not self.misses(view)

    def name_colour(self, view: View) -> int:
        if view.random() < self.whim:
            return view.chair(0) % 4  # a favourite that lasts all game
        longest = view.hand - WILDS
        for card in longest.best(lambda card: view.held(card.colour) + view.random() / 2):
            return card.colour
        return view.below(4)

    def score_swap(self, view: View, seat: int) -> float:
        return -view.hand_sizes[seat] * view.random()

    def misses(self, view: View) -> bool:
        """Nobody overlooks the chance to lay their last card."""
        return view.hand_sizes[0] > 1 and view.random() < self.overlooks
