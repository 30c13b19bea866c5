"""What the small set of features says of one choice: mostly, the position that it would leave.

Policy files depend on every field, and the set is closed: new features go into the full one.
"""

from math import exp

from uno_sim import (
    ACTIONS,
    ALL_CARDS,
    ATTACKS,
    CHALLENGE,
    COLOURS,
    DRAW,
    DRAW_FOUR,
    DRAW_TWOS,
    NO_COLOUR,
    REVERSE,
    SKIP,
    WILDS,
    Card,
    Cards,
    DrawFour,
    JumpIn,
    View,
)
from uno_sim.engine.enums import Decision
from uno_sim.jit.intrinsics import count_bits, select
from uno_sim.jit.structs import Array, ConstTable, Struct, array, i16, inline
from uno_sim.strategies._policy.network import ONE, Nothing, amount
from uno_sim.strategies._policy.small_situation import (
    Notes,
    linked_ranks,
    ranks_of,
    reverse_skips,
    share,
)

_NONE_AMONG = ConstTable(round(ONE * exp(-sixteenths / 16)) for sixteenths in range(128))


class ColourSigns(Struct):
    """What another seat has shown of the colour that the move leaves."""

    could_hold: int = i16
    lacks: int = i16
    named: int = i16
    left: int = i16


class Basics(Struct):
    kind: Array[int] = array(i16, 6)  # a number, then each rank from SKIP
    declines: int = i16
    challenges: int = i16
    seven: int = i16
    zero: int = i16
    bluffs: int = i16
    keeps_twin: int = i16
    unseen_twins: int = i16
    points: int = i16

    # The hand that is left, and how it could go on from the colour and the top card.
    changes_colour: int = i16
    of_the_colour: int = i16
    out_of_the_colour: int = i16
    of_the_rank: int = i16
    can_follow: int = i16
    actions_to_follow: int = i16
    draw_two_to_follow: int = i16
    ways_out: int = i16
    links: int = i16
    colours: int = i16
    stranded_colours: int = i16
    shortfall: int = i16

    unseen_of_colour: int = i16
    unseen_of_rank: int = i16

    # The follower is the next other seat to have a turn, or the one to swap with.
    moves_again: int = i16
    follower_cards: int = i16
    follower_has_one: int = i16
    follower_place: int = i16
    follower_stuck: int = i16
    follower_shown: int = i16
    follower_laid: int = i16
    follower_laid_last: int = i16
    follower_chose: int = i16
    follower_drew_on_rank: int = i16
    follower: ColourSigns = inline(ColourSigns)

    leader: ColourSigns = inline(ColourSigns)
    wild_was_laid_on: int = i16
    previous_could_hold: int = i16
    previous_named: int = i16
    next_could_hold: int = i16


class Move(Struct):
    basics: Basics = inline(Basics)
    extras: Nothing = inline(Nothing)
    counted: Nothing = inline(Nothing)


def describe_move(view: View, decision: int, choice: int, notes: Notes, move: Basics) -> None:
    top, colour, hand, follower, laid = view.top, view.colour, view.hand, 1, 0
    if decision == Decision.SWAP:
        follower = choice
    elif decision == Decision.NAME_COLOUR:
        colour, follower = choice, _follower(view, top)
    elif choice >= DRAW:
        move.declines, move.challenges = ONE * (choice == DRAW), ONE * (choice == CHALLENGE)
    else:
        top = Card(choice)
        laid, follower = int(top not in WILDS), _follower(view, top)
        colour = select(laid, top.colour, notes.longest)
        _describe_card(view, decision, top, move)
        hand -= Cards(select(move.keeps_twin, 0, top.bits))
    _describe_hand(view, hand, top, colour, notes.held[colour] - laid, notes, move)
    _describe_follower(view, top, colour, follower, notes, move)
    _describe_others(view, colour, notes, move)


def _follower(view: View, card: Card) -> int:
    reverses = card.rank == REVERSE
    skips = (card in ATTACKS) | (reverses & reverse_skips(view))
    return select(skips, select(view.seats > 2, 2, 0), select(reverses, view.seats - 1, 1))


def _describe_card(view: View, decision: int, card: Card, move: Basics) -> None:
    rules, rank = view._book.in_force, card.rank
    move.kind[max(rank - SKIP + 1, 0)] = ONE
    move.keeps_twin = ONE * (view.count(card) > 1)
    if rules.seven_zero:
        move.seven, move.zero = ONE * (rank == 7), ONE * (rank == 0)
    if rules.draw_four == DrawFour.CHALLENGE and decision <= Decision.LAY_DRAWN:
        move.bluffs = ONE * ((rank == DRAW_FOUR) & bool(view.hand.of_colour(view.colour)))
    if rules.jump_in != JumpIn.NONE:
        may_be_jumped = (rank < SKIP) | (rules.jump_in == JumpIn.ALL)
        move.unseen_twins = amount(view.unseen(card)) * may_be_jumped
    if view.in_match:
        move.points = 8 * card.points


def _describe_hand(
    view: View, hand: Cards, top: Card, colour: int, held: int, notes: Notes, move: Basics
) -> None:
    of_colour, links = hand.of_colour(colour), linked_ranks(hand)
    of_rank = hand.of_rank(top.rank) - of_colour - WILDS
    move.changes_colour = ONE * (colour != view.colour)
    move.of_the_colour, move.out_of_the_colour = amount(held), ONE * (held == 0)
    move.of_the_rank = amount(len(of_rank))
    move.can_follow = ONE * bool(of_colour | of_rank | hand & WILDS)
    move.actions_to_follow = amount(len((of_colour | of_rank) & ACTIONS))
    move.draw_two_to_follow = ONE * bool((of_colour | of_rank) & DRAW_TWOS)
    move.ways_out = amount(count_bits(ranks_of(hand, colour) & links))
    move.links = amount(count_bits(links))
    move.shortfall = amount(notes.held[notes.longest] - held)
    for each in range(len(COLOURS)):
        ranks = ranks_of(hand, each)
        move.colours += ONE // 2 * (ranks != 0)
        move.stranded_colours += ONE // 2 * ((ranks != 0) & (ranks & links == 0) & (each != colour))


def _describe_follower(
    view: View, top: Card, colour: int, follower: int, notes: Notes, move: Basics
) -> None:
    seat, of_rank = max(follower, 1), ALL_CARDS.of_rank(top.rank) - WILDS
    cards, clues = view.hand_sizes[seat], notes.clues[seat]
    move.moves_again, move.follower_place = ONE * (follower == 0), amount(seat - 1)
    move.follower_cards, move.follower_has_one = amount(cards), ONE * (cards == 1)
    move.follower_laid = amount(view.laid(seat, colour))
    move.follower_laid_last = ONE * bool(view.last_laid(seat).of_colour(colour))
    move.follower_chose, move.follower_drew_on_rank = clues.chose[colour], clues.drew_on[top.rank]
    move.follower_shown = amount(view.shown(seat, ALL_CARDS.of_colour(colour) | of_rank | WILDS))
    _describe_rival(view, seat, colour, notes, move.follower)
    # Twins in its own hand count once here, which is near enough and much quicker.
    in_all = len(of_rank) * top.copies
    rank_share = share(notes, in_all - view.discarded(of_rank) - len(view.hand & of_rank))
    colour_share = share(notes, notes.unseen[colour])
    move.unseen_of_colour, move.unseen_of_rank = amount(colour_share // 4), amount(rank_share // 4)
    ways = view.could_hold(seat, colour) * (colour_share + share(notes, notes.unseen[NO_COLOUR]))
    move.follower_stuck = _NONE_AMONG[min((ways + cards * rank_share) // 16, 127)]


def _describe_others(view: View, colour: int, notes: Notes, move: Basics) -> None:
    _describe_rival(view, notes.leader, colour, notes, move.leader)
    move.wild_was_laid_on = ONE * ((view.top in WILDS) & (colour == view.colour_before))
    move.previous_could_hold = amount(view.could_hold(-1, colour))
    move.previous_named = ONE * (view.named(-1) == colour)
    move.next_could_hold = amount(view.could_hold(1, colour))


def _describe_rival(view: View, seat: int, colour: int, notes: Notes, rival: ColourSigns) -> None:
    could_hold = view.could_hold(seat, colour)
    rival.could_hold, rival.lacks = amount(could_hold), ONE * (could_hold == 0)
    rival.named, rival.left = ONE * (view.named(seat) == colour), notes.clues[seat].left[colour]
