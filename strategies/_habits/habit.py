"""What a habit is."""

from dataclasses import dataclass

from uno_sim.cards.card import Card, Cards
from uno_sim.players.api.view import View
from uno_sim.rules.options import Rules

Answer = Card | Cards | None


@dataclass(init=False, eq=False, repr=False)
class Habit:
    """A rule of thumb for `coach` to try: a sentence, and the methods that do what it says.

    A method returns None, or no card, where the habit has nothing to say. The player then decides
    as it always did, and so it does among the cards that a habit leaves.
    """

    tip: str

    def __init_subclass__(cls) -> None:
        dataclass(cls, init=False, eq=False, repr=False)  # compiled code can read only fields

    def applies(self, rules: Rules, seats: int) -> bool:
        """Whether it is worth trying at this table."""
        return True

    def lay(self, view: View, cards: Cards) -> Answer:
        """On a turn: one or more of the cards, or DRAW."""
        return None

    def answer_draw(self, view: View, cards: Cards) -> Answer:
        """Facing a draw: one or more of the cards, DRAW to take it, or CHALLENGE."""
        return None

    def lay_drawn(self, view: View, card: Card) -> bool | None:
        return None

    def double(self, view: View, card: Card) -> bool | None:
        return None

    def jump_in(self, view: View, card: Card) -> bool | None:
        return None

    def score_colour(self, view: View, colour: int) -> float:
        """The colours with the best score are left for a wild."""
        return 0

    def score_roulette(self, view: View, colour: int) -> float:
        return 0

    def score_swap(self, view: View, seat: int) -> float:
        return 0
