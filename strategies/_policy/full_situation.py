"""What the full set of features says of a decision, whichever way it goes.

Cards count by their effects, so the features suit any deck. `Extras` are all 0 in a lone game of
the classic kind, where the network then skips them. Fields may be added, two at a time, but policy
files depend on the name and meaning of each.
"""

from uno_sim import (
    COLOURS,
    DRAW_TWO,
    NO_COLOUR,
    REVERSES,
    SKIPS,
    Deflect,
    Draw,
    DrawFour,
    JumpIn,
    PlayDrawn,
    Scoring,
    Stacking,
    View,
)
from uno_sim.engine.enums import Decision
from uno_sim.jit.intrinsics import count_bits, dot, lowest_bit, select, sum_at, without_lowest
from uno_sim.jit.structs import Array, Struct, array, i16, inline
from uno_sim.rules.options import FinishOn, OpenHands
from uno_sim.strategies._policy.chances import decay, within
from uno_sim.strategies._policy.full_counted import CountedSituation, describe_counts
from uno_sim.strategies._policy.full_notes import (
    Notes,
    Recollection,
    better_by,
    open_share,
    reverse_skips,
    unseen_share,
)
from uno_sim.strategies._policy.full_tracking import since
from uno_sim.strategies._policy.network import ONE, amount


class OtherSeat(Struct):
    cards: int = i16
    one: int = i16
    two: int = i16
    unknown: int = i16  # the cards that it has taken since it last could not lay
    wilds: int = i16  # how many it is likely to hold
    could_stack: int = i16


class Basics(Struct):
    always: int = i16
    decision: Array[int] = array(i16, 9)
    owed: int = i16
    accused_could_hold: int = i16
    accused_likely_holds: int = i16
    mover_place: int = i16

    cards: int = i16
    one: int = i16
    two: int = i16
    three: int = i16
    any_wild: int = i16
    wilds: int = i16
    wild_draws: int = i16
    coloured_draws: int = i16
    skips: int = i16
    reverses: int = i16
    numbers: int = i16
    twins: int = i16
    colours: int = i16
    longest: int = i16
    lone_cards: int = i16
    of_the_colour: int = i16
    links: int = i16

    next: OtherSeat = inline(OtherSeat)
    previous: OtherSeat = inline(OtherSeat)
    leader: OtherSeat = inline(OtherSeat)
    after_next: int = i16
    leader_place: int = i16
    mean_size: int = i16
    behind: int = i16
    next_surprises: int = i16
    next_last_points: int = i16

    fair_share: int = i16
    two_seats: int = i16
    pile: int = i16
    unseen_wilds: int = i16
    unseen_wild_draws: int = i16
    unseen_coloured_draws: int = i16

    more_decks: int = i16
    twos_stack: int = i16
    fours_stack: int = i16
    stacks_mix: int = i16
    jump_in: int = i16
    any_card_jumps: int = i16
    doubles: int = i16
    voluntary_draw: int = i16
    until_playable: int = i16
    drawn_stays: int = i16
    drawn_goes: int = i16
    challenge: int = i16
    reverse_skips: int = i16


class Standing(Struct):
    """How the match stood when this game was dealt."""

    in_match: int = i16
    winner_takes: int = i16
    fair_share: int = i16
    own_total: int = i16
    best_other_total: int = i16
    highest_total: int = i16
    lead: int = i16
    lead_on_the_mean: int = i16
    chance: int = i16
    in_doubt: int = i16
    games_left: int = i16
    ends_soon: int = i16


class Stakes(Struct):
    points: int = i16
    points_end_it: int = i16  # losing now would end the match
    lead_after_losing: int = i16
    next_chance: int = i16
    previous_chance: int = i16
    leader_chance: int = i16
    next_near_target: int = i16
    previous_near_target: int = i16
    leader_near_target: int = i16
    favourite_cards: int = i16  # in the hand of the opponent who stands best
    others_end_it: int = i16  # as far as the sizes of their hands tell
    last_card_effect: int = i16


class Extras(Struct):
    standing: Standing = inline(Standing)
    stakes: Stakes = inline(Stakes)

    deck_moves_hands: int = i16
    deck_draws: int = i16  # beyond those of the classic deck
    hand_movers: int = i16
    shedders: int = i16
    roulettes: int = i16
    big_draws: int = i16
    biggest_draw: int = i16
    big_sum: int = i16

    deflect: int = i16
    sets: int = i16
    finish_on: int = i16
    draw_keeps_turn: int = i16
    stack_must_match: int = i16
    open_hands: int = i16
    play_on: int = i16
    seats_gone: int = i16

    mercy: int = i16
    near_limit: int = i16
    near_limit_with_sum: int = i16
    next_near_limit: int = i16
    previous_near_limit: int = i16

    partners: int = i16
    partner_cards: int = i16
    partner_has_one: int = i16
    partner_is_next: int = i16
    partner_is_previous: int = i16


class Situation(Struct):
    basics: Basics = inline(Basics)
    extras: Extras = inline(Extras)
    counted: CountedSituation = inline(CountedSituation)


def near_limit(view: View, cards: int) -> int:
    """ONE for a hand that is knocked out, and falling as the room grows."""
    return decay(6 * max(view._book.hand_limit - cards, 0))


def describe_situation(
    view: View, decision: int, memory: Recollection, notes: Notes, situation: Situation
) -> None:
    seen = situation.basics
    seen.always = seen.decision[decision] = ONE
    seen.owed = amount(view.owed)
    if view.can_challenge:
        accused, colour = notes.rivals[notes.seats - 1], view._game.colour_before
        evidence = memory.tracker.hands[accused.chair]
        seen.accused_could_hold = amount(
            min(since(evidence, evidence.drew_on[colour]), accused.size)
        )
        seen.accused_likely_holds = accused.shares[colour]
    if decision == Decision.JUMP_IN:
        seen.mover_place = amount(view.mover)
    _describe_hand(view, notes, seen)
    _describe_others(view, memory, notes, seen)
    _describe_rules(view, notes, seen)
    if memory.has_counted:
        describe_counts(view, memory.sorts, notes, situation.counted)
    if memory.has_extras:
        _describe_other_cards(view, memory, situation.extras)
        _describe_other_rules(view, memory, notes, situation.extras)
        if view.in_match:
            _describe_match(view, memory, notes, situation.extras)


def _describe_hand(view: View, notes: Notes, seen: Basics) -> None:
    hand, size, wilds = view._hand, notes.size, notes.held[NO_COLOUR]
    once = twice = 0
    for colour in range(len(COLOURS)):
        seen.colours += ONE // 2 * (notes.held[colour] > 0)
        seen.lone_cards += ONE // 2 * (notes.held[colour] == 1)
        once, twice = once | notes.ranks[colour], twice | once & notes.ranks[colour]
    seen.cards, seen.one, seen.two = amount(size), ONE * (size == 1), ONE * (size == 2)
    seen.three, seen.any_wild, seen.wilds = ONE * (size == 3), ONE * (wilds > 0), amount(wilds)
    draw_cards, numbers = hand.kinds & notes.draw_cards, hand.kinds & notes.numbers
    seen.wild_draws = amount(sum_at(hand.counts, draw_cards & notes.wilds))
    seen.coloured_draws = amount(sum_at(hand.counts, draw_cards & ~notes.wilds))
    seen.skips, seen.reverses = amount(view.count(SKIPS)), amount(view.count(REVERSES))
    seen.numbers = amount(sum_at(hand.counts, numbers))
    seen.twins = amount(sum_at(hand.counts, numbers) - count_bits(numbers))
    seen.longest, seen.links = amount(notes.held[notes.longest]), amount(count_bits(twice))
    seen.of_the_colour = amount(notes.held[view._game.colour])


def _describe_seat(memory: Recollection, notes: Notes, seat: int, seen: OtherSeat) -> None:
    rival = notes.rivals[seat]
    evidence, size = memory.tracker.hands[rival.chair], rival.size
    seen.cards, seen.one, seen.two = amount(size), ONE * (size == 1), ONE * (size == 2)
    seen.unknown = amount(min(since(evidence, evidence.drew_on[NO_COLOUR]), size))
    seen.wilds = min(size * rival.shares[NO_COLOUR], 3 * ONE)
    seen.could_stack = open_share(rival, evidence, evidence.lacked[DRAW_TWO])


def _describe_others(view: View, memory: Recollection, notes: Notes, seen: Basics) -> None:
    seats, evidence = notes.seats, memory.tracker.hands[notes.rivals[1].chair]
    _describe_seat(memory, notes, 1, seen.next)
    _describe_seat(memory, notes, seats - 1, seen.previous)
    _describe_seat(memory, notes, notes.leader, seen.leader)
    seen.after_next = amount(notes.rivals[2].size)
    seen.leader_place, seen.mean_size = amount(notes.leader - 1), amount(notes.mean_size)
    seen.behind = within(ONE // 4 * (notes.size - notes.rivals[notes.leader].size), 2)
    seen.next_surprises = amount(evidence.surprises)
    seen.next_last_points = amount(evidence.last_points) // 2
    seen.fair_share, seen.two_seats = 2 * ONE // seats, ONE * (seats == 2)
    seen.pile = amount(view.pile_size) // 2
    seen.unseen_wilds = amount(unseen_share(notes, notes.wilds) // 4)
    seen.unseen_wild_draws = amount(unseen_share(notes, notes.draw_cards & notes.wilds) // 4)
    seen.unseen_coloured_draws = amount(unseen_share(notes, notes.draw_cards & ~notes.wilds) // 4)


def _describe_rules(view: View, notes: Notes, seen: Basics) -> None:
    rules = view._book.in_force
    seen.more_decks = amount(rules.decks - 1)
    seen.twos_stack = ONE * (rules.stacking >= Stacking.DRAW_TWO)
    seen.fours_stack = ONE * (rules.stacking >= Stacking.SAME)
    seen.stacks_mix = ONE // 2 * max(rules.stacking - Stacking.SAME, 0)
    seen.jump_in = ONE * (rules.jump_in != JumpIn.NONE)
    seen.any_card_jumps = ONE * (rules.jump_in == JumpIn.ALL)
    seen.doubles = ONE * (rules.doubles | rules.sets)
    seen.voluntary_draw = ONE * rules.voluntary_draw
    seen.until_playable = ONE * (rules.draw == Draw.UNTIL_PLAYABLE)
    seen.drawn_stays = ONE * (rules.play_drawn == PlayDrawn.NEVER)
    seen.drawn_goes = ONE * (rules.play_drawn == PlayDrawn.MUST)
    seen.challenge = ONE * (rules.draw_four == DrawFour.CHALLENGE)
    seen.reverse_skips = ONE * reverse_skips(view, notes.seats)


def _describe_other_cards(view: View, memory: Recollection, seen: Extras) -> None:
    deck, hand = view._book.deck, view._hand
    seen.deck_moves_hands = amount(64 * memory.hand_movers // deck.size) // 2
    seen.deck_draws = within(ONE * (27 * dot(deck.copies, deck.draws) // deck.size - 8) // 16, 2)
    movers = roulettes = big_draws = biggest = 0
    kinds = hand.kinds
    while kinds:
        card, kinds = lowest_bit(kinds), without_lowest(kinds)
        count = hand.counts[card]
        movers += count * (deck.swaps[card] | deck.passes[card] | deck.shuffles[card])
        roulettes += count * deck.roulette[card]
        big_draws += count * (deck.draws[card] > 4)
        biggest = max(biggest, deck.draws[card] - 4)
    seen.hand_movers, seen.roulettes = amount(movers), amount(roulettes)
    seen.big_draws, seen.biggest_draw = amount(big_draws), amount(biggest)
    seen.shedders = amount(sum_at(hand.counts, hand.kinds & view._book.shedders))
    seen.big_sum = within(ONE // 8 * max(view.owed - 8, 0), 3)


def _describe_other_rules(view: View, memory: Recollection, notes: Notes, seen: Extras) -> None:
    rules, following, previous = view._book.in_force, notes.rivals[1], notes.rivals[notes.seats - 1]
    seen.deflect = ONE // 2 * (rules.deflect - Deflect.NONE)
    seen.finish_on = ONE // 2 * (rules.finish_on - FinishOn.ANY)
    seen.open_hands = ONE // 2 * (rules.open_hands - OpenHands.NONE)
    seen.sets, seen.draw_keeps_turn = ONE * rules.sets, ONE * (not rules.draw_skips)
    seen.stack_must_match = ONE * rules.stack_must_match
    seen.play_on, seen.seats_gone = ONE * rules.play_on, amount(view.chairs - notes.seats)
    if memory.minds_mercy:
        seen.mercy, seen.near_limit = ONE, near_limit(view, notes.size)
        seen.near_limit_with_sum = near_limit(view, notes.size + view.owed)
        seen.next_near_limit = near_limit(view, following.size)
        seen.previous_near_limit = near_limit(view, previous.size)
    if view.partner:
        cards = notes.rivals[view.partner].size
        seen.partners, seen.partner_cards = ONE, amount(cards)
        seen.partner_has_one = ONE * (cards == 1)
        seen.partner_is_next = ONE * following.is_partner
        seen.partner_is_previous = ONE * previous.is_partner


def near_target(view: View, memory: Recollection, total: int) -> int:
    return decay(32 * max(view.rules.target - total, 0) // memory.typical_points)


def _describe_match(view: View, memory: Recollection, notes: Notes, seen: Extras) -> None:
    book, game, rules = view._book, view._game, view._book.in_force
    totals, own, stakes = game.totals, game.totals[game.asked], seen.stakes
    favourite, highest, highest_other, others, in_all = -1, own, 0, 0, 0
    for chair in range(book.seats):
        if not book.side_of[game.asked] >> chair & 1:
            total, others, in_all = totals[chair], others + 1, in_all + totals[chair]
            if favourite < 0 or better_by(view, total, totals[favourite]) > 0:
                favourite = chair
            likely = total + memory.typical_points * game.seats[chair].hand.size // 4
            highest, highest_other = max(highest, total), max(highest_other, likely)
    _describe_standing(view, memory, totals[favourite], in_all // others, highest, seen.standing)
    points, own_hand = view.points, rules.scoring == Scoring.OWN_HAND
    stakes.points = within(3 * points, 4)
    stakes.points_end_it = near_target(view, memory, select(own_hand, own, highest) + points)
    lead = better_by(view, own, totals[favourite]) - points
    stakes.lead_after_losing = within(ONE * lead // (2 * memory.spread), 3)
    following, previous = notes.rivals[1].chair, notes.rivals[notes.seats - 1].chair
    leader = notes.rivals[notes.leader].chair
    stakes.next_chance, stakes.previous_chance = memory.chances[following], memory.chances[previous]
    stakes.leader_chance = memory.chances[leader]
    stakes.next_near_target = near_target(view, memory, totals[following])
    stakes.previous_near_target = near_target(view, memory, totals[previous])
    stakes.leader_near_target = near_target(view, memory, totals[leader])
    stakes.favourite_cards = amount(game.seats[favourite].hand.size)
    stakes.others_end_it = near_target(view, memory, highest_other)
    stakes.last_card_effect = ONE * rules.last_card_effect


def _describe_standing(
    view: View, memory: Recollection, best_other: int, mean: int, highest: int, seen: Standing
) -> None:
    rules, target = view._book.options, view._book.options.target
    own, chance = view._game.totals[view._game.asked], memory.chances[view._game.asked]
    seen.in_match, seen.winner_takes = ONE, ONE * (rules.scoring == Scoring.WINNER_TAKES)
    seen.fair_share = 2 * ONE * (1 + rules.partners) // view.chairs
    seen.own_total = within(ONE * own // target, 2)
    seen.best_other_total = within(ONE * best_other // target, 2)
    seen.highest_total = within(ONE * highest // target, 2)
    seen.lead = within(ONE * better_by(view, own, best_other) // (2 * memory.spread), 3)
    seen.lead_on_the_mean = within(ONE * better_by(view, own, mean) // (2 * memory.spread), 3)
    seen.chance, seen.in_doubt = chance, 4 * chance * (ONE - chance) // ONE
    seen.games_left = amount(2 * max(target - highest, 0) // memory.typical_points) // 2
    seen.ends_soon = near_target(view, memory, highest)
