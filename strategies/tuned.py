from uno_sim import (
    ALL_CARDS,
    ATTACKS,
    CHALLENGE,
    COLOURS,
    DRAW,
    DRAW_FOUR,
    NUMBERS,
    REVERSES,
    SKIPS,
    WILDS,
    Card,
    Cards,
    DrawFour,
    Edition,
    Stacking,
    TwoPlayerReverse,
    View,
)
from uno_sim.strategies._sensible import (
    Sensible,
    hand_gain,
    in_force,
    is_at_risk,
    last_resort,
    likely_held,
    safe_replies,
    smallest_rival,
    unseen_share,
    wild_draws,
)

VERSION = 1

SUSPICION = 3  # it challenges a seat that is likely to hold this many cards of the colour


class Tuned(Sensible):
    """Blends the other built-ins' ideas in one score, with weights found by `uno-sim tune`.

    It weighs the colour that a card leaves, what the card does to the next seat, and what it would
    be worth later. Some weights count only at two seats, or only under a rule option.
    The manual's page on tuning has the command that found them.
    """

    # The colour that it leaves.
    length: float = 0.12  # for each card of it still held
    follow: float = 0.27  # if it holds any
    follow_late: float = 1.9  # more, the nearer it is to going out
    follow_named: float = 16.67  # more, if it is naming the colour
    starve: float = 13.28  # times the chance that the next seat has none
    starve_duel: float = 2.23  # more, at two seats
    block: float = -0.37  # more, the nearer the next seat is to going out
    common: float = -4.48  # times the share of the unseen cards that have it
    # The card.
    points: float = 0.2  # for a number card's
    bridges: float = 0.04  # for each card held of its rank in another colour
    bridges_duel: float = -4.47  # more, at two seats
    exposed: float = -3.39  # times the share of the unseen cards that have its rank
    twin: float = 4.11  # if it holds another
    double_up: float = 5.09  # instead, if it can lay that one too
    skip: float = -0.2
    reverse: float = -0.31
    turn_away: float = 1.78  # for a Reverse, the nearer the next seat is than the one before
    draw_two: float = -0.56
    reply: float = -2.1  # for a draw card, where it could answer a stack
    wild: float = -20.4
    draw_four: float = -1.02
    bluff: float = -3.57  # for a Wild Draw Four that a challenge would punish
    # A card that costs the next seat its turn.
    hit: float = 3.86  # the nearer that seat is to going out
    sprint: float = -1.59  # the nearer it is itself
    again: float = 2.24  # at two seats, if it could then lay another
    stranded: float = -3.48  # and if it could not
    # It keeps a wild that it has just drawn while this is above 0.
    keep: float = 3.48
    keep_pressed: float = -4.33  # more, the nearer the closest rival is to going out

    def score(self, view: View, card: Card) -> float:
        worth = self.effect(view, card)
        if card in stoppers(view):
            worth += self.stopping(view, card)
        if card in WILDS:
            best = -float("inf")
            for colour in COLOURS:
                best = max(best, self.leaving(view, colour, view.held(colour)))
            return worth + best + self.wild
        rank, copies = ALL_CARDS.of_rank(card.rank), view.count(card)
        doubling = in_force(view).doubles and copies > 1 and card in NUMBERS
        return (
            worth
            + self.leaving(view, card.colour, view.held(card.colour) - 1 - doubling)
            + (self.bridges + self.bridges_duel * (view.seats == 2)) * (view.count(rank) - copies)
            + self.exposed * 10 * unseen_share(view, rank)
            + (self.double_up if doubling else self.twin * (copies > 1))
        )

    def lay_drawn(self, view: View, card: Card) -> bool:
        keeping = self.keep + self.keep_pressed * 2 / smallest_rival(view)
        return card not in WILDS or keeping <= 0

    def answer_draw(self, view: View) -> Card | Cards:
        if is_at_risk(view):
            return last_resort(self, view)
        if view.can_challenge and likely_held(view, -1, view.colour_before) >= SUSPICION:
            return CHALLENGE
        return self.best_scored(view, safe_replies(view)) or DRAW

    def score_colour(self, view: View, colour: int) -> float:
        held = view.held(colour)
        return self.leaving(view, colour, held) + self.follow_named * (held > 0)

    def leaving(self, view: View, colour: int, kept: int) -> float:
        likely = likely_held(view, 1, colour)
        starving = self.starve + self.starve_duel * (view.seats == 2) + self.block * near(view, 1)
        return (
            self.length * kept / 2
            + (self.follow + self.follow_late * 2 * near(view, 0)) * (kept > 0)
            + starving / (1 + likely * (1 + likely))
            + self.common * 4 * unseen_share(view, ALL_CARDS.of_colour(colour))
        )

    def effect(self, view: View, card: Card) -> float:
        rules, rank = in_force(view), card.rank
        if card in SKIPS:
            return self.skip
        if card.reverses and not card.draws:
            return self.reverse + self.turn_away * 2 * (near(view, 1) - near(view, -1))
        if rank == DRAW_FOUR or (rules.edition == Edition.FLIP and card in wild_draws(view)):
            risky = rules.draw_four == DrawFour.CHALLENGE and view.held(view.colour) > 0
            replies = rules.stacking >= Stacking.SAME
            return self.draw_four + self.reply * replies + self.bluff * risky
        if card.draws:
            return self.draw_two + self.reply * (rules.stacking != Stacking.NONE)
        if card.swaps or card.passes or card.shuffles or card.sheds:
            return 4 * hand_gain(view, card)
        return self.points * rank / 10 * (card in NUMBERS)

    def stopping(self, view: View, card: Card) -> float:
        worth = self.hit * 2 * near(view, 1) + self.sprint * 2 * near(view, 0)
        if view.seats > 2 or card in WILDS:
            return worth
        followers = ALL_CARDS.of_colour(card.colour) | ALL_CARDS.of_rank(card.rank)
        return worth + (self.again if view.count(followers) > 1 else self.stranded)


def near(view: View, seat: int) -> float:
    """1 for a seat with one card, and less the more it has."""
    return 1 / max(1, view.hand_sizes[seat])  # one that has gone out may yet name a colour


def stoppers(view: View) -> Cards:
    skips = view.seats == 2 and view.rules.two_player_reverse == TwoPlayerReverse.SKIP
    return ATTACKS | REVERSES if skips else ATTACKS
