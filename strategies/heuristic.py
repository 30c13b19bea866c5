from uno_sim import (
    ALL_CARDS,
    ATTACKS,
    CHALLENGE,
    DRAW,
    SKIP,
    WILDS,
    Card,
    Cards,
    DrawFour,
    Edition,
    Stacking,
    View,
    parameter,
)
from uno_sim.strategies._sensible import (
    Sensible,
    hand_gain,
    in_force,
    is_at_risk,
    last_resort,
    safe_replies,
    wild_draws,
    worth_laying,
)

VERSION = 1

PLAINLY = 0.15  # wilds for each card in a hand


class Heuristic(Sensible):
    """Plays as a good human does: keeps wilds, follows its long colour, hits a seat nearly out.

    It saves its draw cards as replies where they stack, and takes two cards rather than spend a
    Wild Draw Four on them. It never bluffs, and challenges only a seat with a large hand that it
    has not seen run out of the colour. It always doubles and jumps in, and takes the smallest hand.
    In Flip it reads the others' backs, and flips when their hands would be the worse for it.
    """

    danger: int = parameter(1, low=0, high=10)  # a seat with this many cards is nearly out
    suspicion: int = parameter(12, low=0, high=30)  # from this many cards, it suspects a bluff
    watch_backs: bool = True  # if not, a Flip is a card like any other

    def lay(self, view: View) -> Card | Cards:
        cards = worth_laying(view)
        if view.hand_sizes[1] <= self.danger:
            cards = (cards & safe_attacks(view)) or cards
        cards = (cards - WILDS) or cards
        if view.rules.edition == Edition.FLIP and self.watch_backs:
            cards = cards.best(lambda card: wish_to_flip(view) if card.flips else 0)
        return self.best_scored(view, cards)

    def score(self, view: View, card: Card) -> float:
        if card in WILDS:
            return -10 - 2.5 * card.draws - 10 * card.draws_colour
        steering = 2 * view.held(card.colour) + 5 * (view.could_hold(1, card.colour) <= 1)
        if card.draws and in_force(view).stacking != Stacking.NONE:
            return steering - 6
        if card.reverses and view.seats > 2:
            return steering + 2 + 2 * (view.hand_sizes[-1] - view.hand_sizes[1])
        if card.swaps or card.passes or card.shuffles or card.sheds:
            return steering + 2 * hand_gain(view, card)
        return steering + 2 * (card.rank >= SKIP)

    def lay_drawn(self, view: View, card: Card) -> bool:
        """A drawn wild is worth keeping for the way out, unless the game may end first."""
        return card not in WILDS or min(view.hand_sizes) <= self.danger + 1

    def answer_draw(self, view: View) -> Card | Cards:
        if is_at_risk(view):
            return last_resort(self, view)
        if view.can_challenge and view.could_hold(-1, view.colour_before) >= self.suspicion:
            return CHALLENGE
        replies = safe_replies(view)
        if replies - WILDS:
            return self.best_scored(view, replies - WILDS)
        worth_a_wild = view.owed > 2 or min(view.hand_sizes) <= self.danger + 1
        return self.best_scored(view, replies) if replies and worth_a_wild else DRAW

    def score_colour(self, view: View, colour: int) -> float:
        return 2 * view.held(colour) + (view.could_hold(1, colour) <= 1)


def wish_to_flip(view: View) -> int:
    """1 if the rivals' backs are plainly weaker than an average card, and -1 if stronger."""
    average = _arms(view.unseen(WILDS), view.unseen(ATTACKS)) / view.unseen(ALL_CARDS)
    gain = 0.0
    for seat in range(1, view.seats):
        size = view.hand_sizes[seat]
        lost = average * size
        for back in view.backs(seat):
            lost -= _arms(int(back in WILDS), int(back in ATTACKS))
        gain += (-lost if seat == view.partner else lost) / size  # a small hand matters most
    return int(gain > PLAINLY) - int(gain < -PLAINLY)


def _arms(wilds: int, attacks: int) -> float:
    return wilds + attacks / 4


def safe_attacks(view: View) -> Cards:
    """The playable cards that cost the next seat its turn, and that no challenge can punish."""
    risky = in_force(view).draw_four == DrawFour.CHALLENGE and view.held(view.colour) > 0
    return view.playable & (ATTACKS - wild_draws(view) if risky else ATTACKS)
