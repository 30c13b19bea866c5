"""The features that come from counting cards, of a decision and of each choice.

They are all 0 at a table where hands stay small and hidden. Fields may be added, two at a time, but
policy files depend on the name and meaning of each.
"""

from uno_sim import COLOURS, Draw, View
from uno_sim.engine.legal import matching, of_colour
from uno_sim.jit.intrinsics import (
    bit,
    count_bits,
    dot,
    has_bit,
    lowest_bit,
    never_inline,
    select,
    sum_at,
    without_lowest,
)
from uno_sim.jit.structs import Struct, i16, inline
from uno_sim.strategies._policy.chances import none_among, within
from uno_sim.strategies._policy.full_aftermath import Aftermath
from uno_sim.strategies._policy.full_counting import (
    CARD,
    Counts,
    Sorts,
    Spread,
    chance_of_none,
    coming_chance,
    expected,
    fine_amount,
)
from uno_sim.strategies._policy.full_notes import Notes, Recollection
from uno_sim.strategies._policy.network import ONE, amount


class Holding(Struct):
    """How many cards of each sort a hand is likely to have."""

    plain: int = i16
    plain_wilds: int = i16
    wild_draws: int = i16
    coloured_draws: int = i16
    turn_cards: int = i16
    flips: int = i16
    movers: int = i16
    shedders: int = i16
    fours: int = i16
    fives: int = i16
    tens: int = i16
    for_colour: int = i16
    draws: int = i16  # the cards that all its draw cards would make others take
    keepers_to_spare: int = i16  # those, less its other cards


class CountedSituation(Struct):
    own: Holding = inline(Holding)
    next: Holding = inline(Holding)
    own_backs: Holding = inline(Holding)
    next_backs: Holding = inline(Holding)

    own_size: int = i16  # on an even scale, for hands that are large
    next_size: int = i16
    next_vague: int = i16
    next_weakest: int = i16  # the chance that it lacks the colour that it is likeliest to lack
    in_piles: int = i16
    piles_nearly_empty: int = i16
    pile_is_empty: int = i16
    dark: int = i16

    coming_fits: int = i16
    coming_plain_wild: int = i16
    coming_wild_draw: int = i16
    coming_coloured_draw: int = i16
    coming_turn_card: int = i16
    coming_flip: int = i16


class CountedMove(Struct):
    # The chances that the follower has no card of a sort that fits.
    follower_stuck: int = i16
    follower_needs_wild: int = i16
    follower_lacks_plain: int = i16
    follower_lacks_keeper: int = i16
    follower_lacks_special: int = i16  # one that flips, sheds or moves hands
    follower_fits: int = i16
    follower_wilds: int = i16
    follower_would_draw: int = i16  # under `until_playable`
    follower_knocked_out: int = i16
    colour_lead: int = i16  # its own cards of the colour, less the follower's

    coming_fits: int = i16
    colour_wait: int = i16  # the cards that it takes to draw the colour
    cards_taken: int = i16  # by the victim, as far as the piles have them
    victim_cannot_reply: int = i16

    own_plain_fits: int = i16
    own_keeper_fits: int = i16
    run: int = i16  # the cards that it could go on to lay before anybody else moves
    left_after_run: int = i16
    runs_out: int = i16
    for_colour: int = i16

    flips: int = i16
    flip_own_keepers: int = i16  # how many more it would have
    flip_next_keepers: int = i16
    flip_own_wilds: int = i16
    flip_next_wilds: int = i16
    flip_own_fits: int = i16
    flip_next_stuck: int = i16
    flip_names_colour: int = i16


def describe_counts(view: View, sorts: Sorts, notes: Notes, seen: CountedSituation) -> None:
    never_inline()
    book, game, counts = view._book, view._game, notes.counts
    following = counts.hands[1]
    _describe_holding(view, sorts, counts, counts.hands[0], seen.own)
    _describe_holding(view, sorts, counts, following, seen.next)
    if book.flips:
        _describe_holding(view, sorts, counts, counts.own_backs, seen.own_backs)
        _describe_holding(view, sorts, counts, counts.next_backs, seen.next_backs)
    seen.own_size = within(ONE * notes.size // 24, 5)
    seen.next_size = within(ONE * notes.rivals[1].size // 24, 5)
    seen.next_vague, seen.dark = amount(following.vague), ONE * view.dark
    for colour in range(len(COLOURS)):
        lacks = chance_of_none(counts, following, of_colour(book, colour))
        seen.next_weakest = max(seen.next_weakest, lacks)
    seen.in_piles, seen.pile_is_empty = amount(counts.in_piles) // 2, ONE * (game.pile_size == 0)
    seen.piles_nearly_empty = ONE // 4 * max(4 - counts.in_piles, 0)
    seen.coming_fits = coming_chance(counts, matching(book, game.top, game.colour))
    seen.coming_plain_wild = coming_chance(counts, sorts.plain_wilds)
    seen.coming_wild_draw = coming_chance(counts, sorts.wild_draws)
    seen.coming_coloured_draw = coming_chance(counts, sorts.coloured_draws)
    seen.coming_turn_card = coming_chance(counts, sorts.turn_cards)
    seen.coming_flip = coming_chance(counts, sorts.flips)


def _describe_holding(
    view: View, sorts: Sorts, counts: Counts, hand: Spread, seen: Holding
) -> None:
    never_inline()
    seen.plain = fine_amount(expected(counts, hand, sorts.plain))
    seen.plain_wilds = fine_amount(expected(counts, hand, sorts.plain_wilds))
    seen.wild_draws = fine_amount(expected(counts, hand, sorts.wild_draws))
    seen.coloured_draws = fine_amount(expected(counts, hand, sorts.coloured_draws))
    seen.turn_cards = fine_amount(expected(counts, hand, sorts.turn_cards))
    seen.flips = fine_amount(expected(counts, hand, sorts.flips))
    seen.movers = fine_amount(expected(counts, hand, sorts.movers))
    seen.shedders = fine_amount(expected(counts, hand, sorts.shedders))
    seen.fours = fine_amount(expected(counts, hand, sorts.fours))
    seen.fives = fine_amount(expected(counts, hand, sorts.fives))
    seen.tens = fine_amount(expected(counts, hand, sorts.tens))
    seen.for_colour = fine_amount(expected(counts, hand, sorts.for_colour))
    draws = view._book.deck.draws
    in_all = ONE * dot(hand.quarters, draws) + hand.vague_share * dot(counts.loose.quarters, draws)
    seen.draws = within(in_all // (16 * CARD), 4)
    spare = 2 * expected(counts, hand, sorts.keepers) - expected(counts, hand, sorts.every)
    seen.keepers_to_spare = within(spare // 12, 4)


def describe_counted_move(
    view: View, memory: Recollection, notes: Notes, after: Aftermath, seen: CountedMove
) -> None:
    book, sorts, counts, own = view._book, memory.sorts, notes.counts, view._hand.counts
    coloured = of_colour(book, after.colour)
    fitting, laid = coloured | after.of_rank, select(after.lays, bit(after.top), 0)
    _describe_follower(view, memory, notes, after, fitting, seen)
    seen.coming_fits = coming_chance(counts, fitting | notes.wilds)
    if after.attacks:
        _describe_attack(view, notes, after, seen)
    if has_bit(sorts.for_colour, after.top):
        seen.for_colour = ONE * after.lays
        of_the_colour = sum_at(counts.loose.quarters, coloured) * counts.per_loose >> 8
        seen.colour_wait = _wait_for(of_the_colour)
    plain, keepers = after.kinds & fitting & sorts.plain, after.kinds & fitting & sorts.keepers
    seen.own_plain_fits = amount(sum_at(own, plain) - bool(plain & laid))
    seen.own_keeper_fits = amount(sum_at(own, keepers) - bool(keepers & laid))
    if after.follower == 0:
        run = _run_from(view, after.kinds & sorts.keepers, fitting, notes.wilds)
        cards = sum_at(own, run) - bool(run & laid)
        seen.run, seen.left_after_run = amount(cards), amount(after.size - cards)
        seen.runs_out = ONE * (after.size - cards <= 1)
    if sorts.flips & laid:
        _describe_flip(view, sorts, notes, seen)


def _wait_for(chance: int) -> int:
    """How many cards it takes to draw one of a sort that each is with this chance."""
    return fine_amount(ONE * ONE // max(chance, 8))


def _describe_follower(
    view: View,
    memory: Recollection,
    notes: Notes,
    after: Aftermath,
    fitting: int,
    seen: CountedMove,
) -> None:
    book, sorts, counts, seat = view._book, memory.sorts, notes.counts, max(after.follower, 1)
    hand, special = counts.hands[seat], sorts.flips | sorts.movers | sorts.shedders
    stuck = seen.follower_stuck = chance_of_none(counts, hand, fitting | notes.wilds)
    seen.follower_needs_wild = chance_of_none(counts, hand, fitting)
    seen.follower_lacks_plain = chance_of_none(counts, hand, fitting & sorts.plain)
    seen.follower_lacks_keeper = chance_of_none(counts, hand, fitting & sorts.keepers)
    if special:
        seen.follower_lacks_special = chance_of_none(counts, hand, fitting & special)
    seen.follower_fits = fine_amount(expected(counts, hand, fitting))
    seen.follower_wilds = fine_amount(expected(counts, hand, notes.wilds))
    theirs = expected(counts, hand, of_colour(book, after.colour))
    seen.colour_lead = within((ONE * after.held - theirs) // 8, 3)
    if book.in_force.draw == Draw.UNTIL_PLAYABLE:
        fits = coming_chance(counts, fitting | notes.wilds)
        seen.follower_would_draw = stuck * _wait_for(fits) >> 8
        if memory.minds_mercy:
            room = max(book.hand_limit - notes.rivals[seat].size - 1, 0)
            seen.follower_knocked_out = stuck * none_among(room, fits) >> 8


def _describe_attack(view: View, notes: Notes, after: Aftermath, seen: CountedMove) -> None:
    book, counts, draws = view._book, notes.counts, view._book.deck.draws[after.top]
    seen.cards_taken = amount(min(view.owed + after.lays * draws, counts.in_piles + after.lays))
    replies = book.cards[after.top].replies | book.deflectors
    if draws and replies:
        seen.victim_cannot_reply = chance_of_none(counts, counts.hands[after.victim], replies)


def _run_from(view: View, keepers: int, fitting: int, wilds: int) -> int:
    """Those of the keepers that can be reached from these cards, by colour and rank in turn."""
    if keepers & wilds:
        return keepers
    book, reached, fresh = view._book, keepers & fitting, keepers & fitting
    while fresh:
        card, fresh = lowest_bit(fresh), without_lowest(fresh)
        near = keepers & matching(book, card, book.deck.colour[card]) & ~reached
        reached, fresh = reached | near, fresh | near
    return reached


def _describe_flip(view: View, sorts: Sorts, notes: Notes, seen: CountedMove) -> None:
    never_inline()
    book, counts = view._book, notes.counts
    own, following, tops = counts.hands[0], counts.hands[1], counts.comes_up
    seen.flips = ONE
    seen.flip_own_keepers = _gain(counts, own, counts.own_backs, sorts.keepers)
    seen.flip_next_keepers = _gain(counts, following, counts.next_backs, sorts.keepers)
    seen.flip_own_wilds = _gain(counts, own, counts.own_backs, notes.wilds)
    seen.flip_next_wilds = _gain(counts, following, counts.next_backs, notes.wilds)
    ways = count_bits(tops)
    while tops:
        top, tops = lowest_bit(tops), without_lowest(tops)
        if has_bit(notes.wilds, top):
            seen.flip_names_colour += ONE // ways
        else:
            fitting = matching(book, top, book.deck.colour[top])
            seen.flip_own_fits += fine_amount(expected(counts, counts.own_backs, fitting)) // ways
            seen.flip_next_stuck += chance_of_none(counts, counts.next_backs, fitting) // ways


def _gain(counts: Counts, fronts: Spread, backs: Spread, cards: int) -> int:
    before, after = expected(counts, fronts, cards), expected(counts, backs, cards)
    return fine_amount(after) - fine_amount(before)
