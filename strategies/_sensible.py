"""The common sense that every hand-written style shares, on any deck and under any options.

On the classic deck, without partners or a mercy limit, none of it narrows a style's choice.
"""

from typing import Any

from uno_sim import (
    ALL_CARDS,
    ATTACKS,
    CHALLENGE,
    DRAW,
    DRAW_FOURS,
    WILDS,
    Card,
    Cards,
    Edition,
    Strategy,
    TwoPlayerReverse,
    View,
)

CLASSIC = Cards([Card(number) for number in range(54)])
_LOST_CHALLENGE = 2  # the extra cards
FAR_FROM_MERCY = 40  # cards


class Sensible(Strategy):
    """Spares its own side, minds the mercy limit, and leaves the rest to its style's `score`."""

    compiled = True

    def lay(self, view: View) -> Card | Cards:
        return self.best_scored(view, worth_laying(view))

    def answer_draw(self, view: View) -> Card | Cards:
        if is_at_risk(view):
            return last_resort(self, view)
        return self.best_scored(view, safe_replies(view)) or DRAW

    def extend_set(self, view: View) -> Card | Cards:
        """The worst first, so that the best stays on top."""
        return view.playable.best(lambda card: -self.score(view, card))

    def score_swap(self, view: View, seat: int) -> float:
        return swap_gain(view, seat)

    def score_roulette(self, view: View, colour: int) -> float:
        """The colour that is likeliest to come soon."""
        return view.unseen(ALL_CARDS.of_colour(colour))


def in_force(view: View) -> Any:
    """As `view.rules`, but an option that can never act at this table is off."""
    return view._book.in_force


def minds_mercy(view: View) -> bool:
    """A limit that no hand comes near must change no game, so it counts only from then on."""
    mercy = view.rules.mercy
    if mercy <= FAR_FROM_MERCY:
        return mercy > 0
    return view.seats < view.chairs or max(view.hand_sizes) + view.owed >= mercy - FAR_FROM_MERCY


def worth_laying(view: View) -> Cards:
    """The playable cards, or only those that are plainly better than the rest."""
    cards = view.playable
    if view.rules.partners or minds_mercy(view) or cards - CLASSIC:
        return cards.best(lambda card: _urgency(view, card))
    return cards


def _urgency(view: View, card: Card) -> int:
    """Above 0 for a card that should not wait, and below 0 for one that harms its own side."""
    if card in ATTACKS:
        victim = victim_of(view, card)
        if victim == 0 or victim == view.partner:
            return -1
        if card.draws > room(view, victim):
            return 3
        if card.roulette or card.again:  # neither is any use as a reply
            return 1
    if card.flips and view.hand & WILDS:  # which would turn into coloured cards
        return -1
    gain = hand_gain(view, card)
    return 2 if gain >= 3 or 0 < gain == view.hand_sizes[0] - 1 else -int(gain < 0)


def safe_replies(view: View) -> Cards:
    """Those that send the sum on to a rival, and not to itself or its partner."""
    replies = view.playable
    if view.hand_sizes[0] > 1 and (view.rules.partners or replies - CLASSIC):
        for card in view.playable:
            victim = victim_of(view, card)
            if victim == 0 or victim == view.partner:
                replies -= card
    return replies


def wild_draws(view: View) -> Cards:
    """The cards that a challenge can punish."""
    return ATTACKS & WILDS if view.rules.edition == Edition.FLIP else DRAW_FOURS


def is_at_risk(view: View) -> bool:
    """Whether the sum that it faces, or a lost challenge, would knock it out."""
    return view.owed + _LOST_CHALLENGE * view.can_challenge > room(view, 0)


def last_resort(strategy: Strategy, view: View) -> Card | Cards:
    """Any reply; or else a challenge, if it has nothing left to lose by one."""
    replies = strategy.best_scored(view, safe_replies(view) or view.playable)
    return replies or (CHALLENGE if view.can_challenge and view.owed > room(view, 0) else DRAW)


def room(view: View, seat: int) -> int:
    """The cards that the seat can take and stay in the game."""
    return view.rules.mercy - 1 - view.hand_sizes[seat] if view.rules.mercy else 2**30


def victim_of(view: View, card: Card) -> int:
    """The seat that an attack or a deflection lands on. At two seats, that can be one's own."""
    if not card.reverses:
        return 1
    skips = view.seats == 2 and view.rules.two_player_reverse == TwoPlayerReverse.SKIP
    return 0 if skips and card in ATTACKS else view.seats - 1


def swap_gain(view: View, seat: int) -> int:
    """The cards that its side is rid of by taking the seat's hand."""
    return 0 if seat == view.partner else view.hand_sizes[0] - view.hand_sizes[seat]


def hand_gain(view: View, card: Card) -> int:
    """The cards that it is rid of by what the card does, apart from the card itself."""
    left = view.hand_sizes[0] - 1
    if card.swaps:
        gain = left - smallest_rival(view)
        return max(gain, 0) if view.partner else gain
    if card.passes:
        return left - view.hand_sizes[1 if card.reverses else -1]
    if card.shuffles:
        return left - (sum(view.hand_sizes) - 1) // view.seats
    return view.held(card.colour) - 1 if card.sheds else 0


def unseen_share(view: View, cards: Cards) -> float:
    """The chance that a card which nothing is known of is one of these."""
    return view.unseen(cards) / view.unseen(ALL_CARDS)


def likely_held(view: View, seat: int, colour: int) -> float:
    """About how many cards of the colour the seat holds."""
    return view.could_hold(seat, colour) * unseen_share(view, ALL_CARDS.of_colour(colour))


def smallest_rival(view: View) -> int:
    """The fewest cards in a hand of another side."""
    fewest, partner = view.deck_size, view.partner
    for seat in range(1, view.seats):
        fewest = fewest if seat == partner else min(fewest, view.hand_sizes[seat])
    return fewest
