"""What the full set of features says of one choice: mostly, the position that it would leave.

Fields may be added, two at a time, but policy files depend on the name and meaning of each.
"""

from uno_sim import ALL_CARDS, COLOURS, NO_COLOUR, JumpIn, View
from uno_sim.cards.deck import CHALLENGE_CODE, DECLINE_CODE
from uno_sim.engine.enums import LAYS_A_CARD, Decision
from uno_sim.engine.legal import of_colour
from uno_sim.jit.intrinsics import (
    copy_bytes,
    count_bits,
    has_bit,
    lowest_bit,
    select,
    size_of,
    sum_at,
    unlikely,
    without_lowest,
)
from uno_sim.jit.structs import Struct, i16, inline
from uno_sim.rules.options import FinishOn
from uno_sim.strategies._policy.chances import none_among, within
from uno_sim.strategies._policy.full_aftermath import Aftermath, foresee
from uno_sim.strategies._policy.full_counted import CountedMove, describe_counted_move
from uno_sim.strategies._policy.full_notes import (
    Notes,
    Recollection,
    open_share,
    unseen_share,
)
from uno_sim.strategies._policy.full_situation import near_limit
from uno_sim.strategies._policy.full_tracking import rank_of, since
from uno_sim.strategies._policy.network import ONE, amount


class Signs(Struct):
    """What another seat has shown of the colour and the top card that the move leaves."""

    stuck: int = i16  # the chance that it cannot lay
    share: int = i16
    could_hold: int = i16
    lacks: int = i16
    named: int = i16
    avoided: int = i16


class Basics(Struct):
    number: int = i16
    skips: int = i16
    reverses: int = i16
    coloured_draw: int = i16
    wild: int = i16
    wild_draw: int = i16
    declines: int = i16
    challenges: int = i16
    bluffs: int = i16
    keeps_twin: int = i16
    unseen_twins: int = i16

    # The hand that is left, and how it could go on from the colour and the top card.
    changes_colour: int = i16
    of_the_colour: int = i16
    out_of_the_colour: int = i16
    of_the_rank: int = i16
    can_follow: int = i16
    attacks_to_follow: int = i16
    draw_to_follow: int = i16
    ways_out: int = i16
    links: int = i16
    colours: int = i16
    stranded_colours: int = i16
    shortfall: int = i16
    one_plain_card: int = i16  # all others are attacks
    reach: int = i16  # the share of the unseen cards that it could lay a coloured card on
    cover: int = i16  # the same, of those that could be laid next

    unseen_of_colour: int = i16
    unseen_of_rank: int = i16
    wild_was_laid_on: int = i16

    # The victim is the seat that the card skips or makes draw.
    victim_cards: int = i16
    victim_has_one: int = i16
    victim_replies: int = i16
    replies_kept: int = i16

    # The follower is the next other seat to have a turn, or the one to swap with.
    moves_again: int = i16
    follower_cards: int = i16
    follower_has_one: int = i16
    follower_place: int = i16
    follower_shown: int = i16
    follower_laid: int = i16
    follower_laid_last: int = i16
    follower_chose: int = i16
    follower_left: int = i16
    follower_lacks_rank: int = i16
    follower_attacks: int = i16  # how many cards it is likely to have that fit and attack
    follower: Signs = inline(Signs)
    leader: Signs = inline(Signs)
    previous: Signs = inline(Signs)


class Extras(Struct):
    points: int = i16
    small_points: int = i16  # finer, for the numbers
    points_in_doubt: int = i16
    victim_chance: int = i16
    follower_chance: int = i16
    dearest_to_follow: int = i16

    big_draw: int = i16
    roulette: int = i16
    again: int = i16
    swaps: int = i16
    passes: int = i16
    shuffles: int = i16
    hand_shrinks: int = i16  # by getting another
    shed: int = i16
    goes_out: int = i16
    set_left: int = i16
    finishers_left: int = i16
    mover_to_follow: int = i16

    victim_near_limit: int = i16
    hurts_own_side: int = i16
    follower_is_partner: int = i16
    partner_share: int = i16


class Move(Struct):
    basics: Basics = inline(Basics)
    extras: Extras = inline(Extras)
    counted: CountedMove = inline(CountedMove)


def describe_move(
    view: View,
    decision: int,
    choice: int,
    memory: Recollection,
    notes: Notes,
    after: Aftermath,
    move: Move,
) -> None:
    """`after` is blank, and is used as working space."""
    seen = move.basics
    foresee(view, decision, choice, notes, after)
    if after.lays:
        _describe_card(view, decision, notes, after, seen)
    elif LAYS_A_CARD >> decision & 1:
        seen.declines = ONE * (choice == DECLINE_CODE)
        seen.challenges = ONE * (choice == CHALLENGE_CODE)
    _describe_hand(view, notes, after, seen)
    _describe_others(view, memory, notes, after, seen)
    if memory.has_extras:
        _describe_extras(view, memory, notes, after, move.extras)
    if memory.has_counted:
        describe_counted_move(view, memory, notes, after, move.counted)


def _describe_card(view: View, decision: int, notes: Notes, after: Aftermath, seen: Basics) -> None:
    book, deck, card = view._book, view._book.deck, after.top
    number, wild = has_bit(notes.numbers, card), deck.colour[card] == NO_COLOUR
    draws = has_bit(notes.draw_cards, card)
    seen.number, seen.reverses = ONE * number, ONE * deck.reverses[card]
    seen.skips = ONE * ((deck.skips[card] > 0) | deck.again[card])
    seen.coloured_draw, seen.wild_draw = ONE * (draws & (not wild)), ONE * (draws & wild)
    seen.wild, seen.keeps_twin = ONE * (wild & (not draws)), ONE * has_bit(after.kinds, card)
    may_be_challenged = has_bit(book.challengeable, card) & (decision <= Decision.LAY_DRAWN)
    seen.bluffs = ONE * (may_be_challenged & (notes.held[view._game.colour] > 0))
    jump_in = book.in_force.jump_in
    may_be_jumped = (jump_in == JumpIn.ALL) | (number & (jump_in == JumpIn.NUMBERS))
    seen.unseen_twins = amount(notes.unseen[card]) * may_be_jumped


def _describe_hand(view: View, notes: Notes, after: Aftermath, seen: Basics) -> None:
    book, deck, kinds, colour = view._book, view._book.deck, after.kinds, after.colour
    coloured, of_rank = of_colour(book, colour), after.of_rank
    fitting = kinds & (coloured | of_rank)
    seen.changes_colour = ONE * (colour != view._game.colour)
    seen.of_the_colour, seen.out_of_the_colour = amount(after.held), ONE * (after.held == 0)
    seen.of_the_rank = amount(count_bits(fitting & ~coloured))
    seen.can_follow = ONE * bool(fitting | kinds & notes.wilds)
    seen.attacks_to_follow = amount(count_bits(fitting & ~notes.numbers))
    seen.draw_to_follow = ONE * bool(fitting & notes.draw_cards)
    seen.shortfall = amount(notes.held[notes.longest] - after.held)
    seen.one_plain_card = ONE * (count_bits(kinds & ~notes.attacks) <= 1)

    is_gone = after.lays & (not has_bit(kinds, after.top)) & bool(of_rank)
    gone = select(after.held == 0, -1, is_gone << rank_of(deck, after.top))
    once = twice = 0
    for each in range(len(COLOURS)):
        ranks = notes.ranks[each] & ~select(each == colour, gone, 0)
        once, twice = once | ranks, twice | once & ranks
    for each in range(len(COLOURS)):
        ranks = notes.ranks[each] & ~select(each == colour, gone, 0)
        seen.colours += ONE // 2 * (ranks != 0)
        seen.stranded_colours += ONE // 2 * ((ranks != 0) & (ranks & twice == 0) & (each != colour))
        seen.ways_out += amount(count_bits(ranks & twice)) * (each == colour)
    seen.links = amount(count_bits(twice))

    reach = notes.same_colour & ~select(after.held == 0, coloured, 0)
    reach |= notes.same_rank & ~select(kinds & of_rank, 0, of_rank)
    next_cards = sum_at(notes.unseen, coloured | of_rank)
    seen.reach = unseen_share(notes, reach)
    seen.cover = ONE * sum_at(notes.unseen, (coloured | of_rank) & reach) // max(next_cards, 1)


def _describe_others(
    view: View, memory: Recollection, notes: Notes, after: Aftermath, seen: Basics
) -> None:
    book, game, colour, seat = view._book, view._game, after.colour, max(after.follower, 1)
    coloured, rank = of_colour(book, colour), rank_of(book.deck, after.top)
    rank_share = unseen_share(notes, after.of_rank & ~coloured)
    seen.unseen_of_colour = amount(notes.unseen_of[colour] * notes.per_unseen >> 10)
    seen.unseen_of_rank = amount(rank_share // 2)
    seen.wild_was_laid_on = ONE * (has_bit(notes.wilds, game.top) & (colour == game.colour_before))
    _read(memory, notes, seat, after, rank, rank_share, seen.follower)
    if notes.seats == 2:  # all three are one seat
        copy_bytes(seen.leader, seen.follower, size_of(seen.follower))
        copy_bytes(seen.previous, seen.follower, size_of(seen.follower))
    else:
        _read(memory, notes, notes.leader, after, rank, rank_share, seen.leader)
        _read(memory, notes, notes.seats - 1, after, rank, rank_share, seen.previous)

    rival = notes.rivals[seat]
    evidence, public = memory.tracker.hands[rival.chair], game.seats[rival.chair]
    seen.moves_again, seen.follower_place = ONE * (after.follower == 0), amount(seat - 1)
    seen.follower_cards, seen.follower_has_one = amount(rival.size), ONE * (rival.size == 1)
    seen.follower_laid, seen.follower_chose = amount(public.laid[colour]), evidence.chose[colour]
    laid_last = (public.last_laid >= 0) & (book.deck.colour[max(public.last_laid, 0)] == colour)
    seen.follower_laid_last = ONE * laid_last
    seen.follower_left = ONE - open_share(rival, evidence, evidence.left[colour])
    seen.follower_lacks_rank = ONE - open_share(rival, evidence, evidence.lacked[rank])
    attacks = unseen_share(notes, (coloured | after.of_rank) & notes.attacks)
    could_hold = min(since(evidence, evidence.drew_on[colour]), rival.size)
    seen.follower_attacks = min(2 * could_hold * attacks, 2 * ONE)
    if unlikely(rival.is_seen):
        shown = view.shown(seat, view._cards(coloured | after.of_rank | notes.wilds))
        known = view.shown(seat, ALL_CARDS)
        seen.follower_shown = amount(shown)
        unknown = max(rival.size - known, 0)
        chance = rival.shares[colour] + rival.shares[NO_COLOUR] + rank_share
        seen.follower.stuck = select(shown, 0, none_among(unknown, chance))
    if after.attacks:
        _describe_victim(view, memory, notes, after, seen)


def _read(
    memory: Recollection,
    notes: Notes,
    seat: int,
    after: Aftermath,
    rank: int,
    rank_share: int,
    seen: Signs,
) -> None:
    rival, colour = notes.rivals[seat], after.colour
    evidence = memory.tracker.hands[rival.chair]
    could_hold = min(since(evidence, evidence.drew_on[colour]), rival.size)
    by_rank = rank_share * open_share(rival, evidence, evidence.lacked[rank]) >> 8
    seen.stuck = none_among(rival.size, rival.shares[colour] + rival.shares[NO_COLOUR] + by_rank)
    seen.share, seen.named = 2 * rival.shares[colour], evidence.named[colour]
    seen.could_hold, seen.lacks = amount(could_hold), ONE * (could_hold == 0)
    seen.avoided = ONE - open_share(rival, evidence, evidence.wild_on[colour])


def _describe_victim(
    view: View, memory: Recollection, notes: Notes, after: Aftermath, seen: Basics
) -> None:
    book, victim = view._book, notes.rivals[after.victim]
    seen.victim_cards, seen.victim_has_one = amount(victim.size), ONE * (victim.size == 1)
    draw_card = select(book.deck.draws[after.top], after.top, view._game.draw_card)
    if book.deck.draws[after.top] or view.owed:
        replies, evidence = book.cards[draw_card].replies, memory.tracker.hands[victim.chair]
        replies |= book.deflectors
        is_wild = book.deck.colour[draw_card] == NO_COLOUR
        mark = evidence.lacked[rank_of(book.deck, draw_card)]
        mark = max(mark, evidence.drew_on[NO_COLOUR] * is_wild)
        cards = min(since(evidence, mark), victim.size)
        seen.victim_replies = ONE - none_among(cards, unseen_share(notes, replies))
        if unlikely(victim.is_seen) and view.shown(after.victim, view._cards(replies)):
            seen.victim_replies = ONE
        kept = sum_at(view._hand.counts, replies & view._hand.kinds)
        seen.replies_kept = amount(kept - (after.lays & has_bit(replies, after.top)))


def _describe_extras(
    view: View, memory: Recollection, notes: Notes, after: Aftermath, seen: Extras
) -> None:
    book, deck, card = view._book, view._book.deck, after.top
    victim, follower = notes.rivals[after.victim], notes.rivals[after.follower]
    if after.lays:
        _describe_effects(view, notes, after, seen)
    if after.attacks:
        seen.hurts_own_side = ONE * (victim.is_partner | (after.victim == 0))
        if memory.minds_mercy:
            owed = view.owed + after.lays * deck.draws[card] + 4 * deck.roulette[card]
            seen.victim_near_limit = near_limit(view, victim.size + owed)
    if view.partner:
        seen.follower_is_partner = ONE * follower.is_partner
        seen.partner_share = 2 * notes.rivals[view.partner].shares[after.colour]
    if book.in_force.finish_on != FinishOn.ANY:
        seen.finishers_left = ONE * bool(after.kinds & book.finishers)
    dearest, fitting = 0, after.kinds & (of_colour(book, after.colour) | after.of_rank)
    while fitting:
        other, fitting = lowest_bit(fitting), without_lowest(fitting)
        dearest = max(dearest, deck.points[other])
        seen.mover_to_follow |= ONE * (deck.swaps[other] | deck.passes[other])
    if view.in_match:
        points, chance = after.lays * deck.points[card], memory.chances[view._game.asked]
        seen.points, seen.small_points = within(8 * points, 4), 32 * points * (points < 10)
        seen.points_in_doubt = seen.points * 4 * chance * (ONE - chance) >> 16
        seen.victim_chance = after.attacks * memory.chances[victim.chair]
        seen.follower_chance = memory.chances[follower.chair]
        seen.dearest_to_follow = within(12 * dearest, 4)


def _describe_effects(view: View, notes: Notes, after: Aftermath, seen: Extras) -> None:
    deck, card = view._book.deck, after.top
    usual = select(deck.colour[card] == NO_COLOUR, 4, 2)
    seen.big_draw = amount(max(deck.draws[card] - usual, 0))
    seen.roulette, seen.again = ONE * deck.roulette[card], ONE * deck.again[card]
    seen.swaps, seen.passes = ONE * deck.swaps[card], ONE * deck.passes[card]
    seen.shuffles, seen.shed = ONE * deck.shuffles[card], amount(notes.size - 1 - after.size)
    seen.goes_out = ONE * ((after.size == 0) & deck.sheds[card])
    size = select(deck.swaps[card], notes.rivals[notes.leader].size, after.size)
    size = select(deck.passes[card], notes.rivals[notes.seats - 1].size, size)
    size = select(deck.shuffles[card], notes.mean_size, size)
    seen.hand_shrinks = amount(after.size) - amount(size)
    if view._book.options.sets and has_bit(notes.numbers, card):
        seen.set_left = amount(sum_at(view._hand.counts, after.of_rank & view._hand.kinds) - 1)
