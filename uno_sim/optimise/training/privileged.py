"""What the critic may know beyond the seat's view, for each set of features.

The critic only judges moves afterwards, so it may see the hidden hands: those of the next seat, the
one before, and the leader.
"""

from uno_sim.cards.card import ALL_CARDS, DRAW_FOURS, DRAW_TWOS, REVERSES, SKIPS, WILDS, Cards
from uno_sim.cards.editions import COLOURS
from uno_sim.engine.legal import matching, of_colour
from uno_sim.engine.steps.scoring import points_in
from uno_sim.jit.intrinsics import count_bits, select, sum_at
from uno_sim.jit.structs import Array, Struct, array, i16
from uno_sim.players.api.view import View
from uno_sim.strategies._policy.chances import within
from uno_sim.strategies._policy.full_notes import Notes, Recollection
from uno_sim.strategies._policy.full_situation import near_target
from uno_sim.strategies._policy.network import ONE, amount
from uno_sim.strategies._policy.small_situation import Notes as SmallNotes

OPPONENT_CODE = 8  # features that tell the critics one line-up of opponents from another


class _SmallHand(Struct):
    any_wild: int = i16
    draw_fours: int = i16
    wilds: int = i16
    draw_twos: int = i16
    turn_cards: int = i16
    colours: int = i16
    can_lay: int = i16
    of_the_colour: int = i16
    of_my_longest: int = i16
    shared_colours: int = i16


class SmallPrivileged(Struct):
    hands: Array[_SmallHand] = array(_SmallHand, 3)


def describe_small(view: View, notes: SmallNotes, seen: SmallPrivileged) -> None:
    for place in range(3 if view.seats > 2 else 1):
        hand, privileged = view._seat((1, -1, notes.leader)[place]).hand, seen.hands[place]
        kinds, counts = Cards(hand.kinds), hand.counts
        privileged.any_wild = ONE * bool(kinds & WILDS)
        privileged.draw_fours = amount(sum_at(counts, DRAW_FOURS.bits))
        privileged.wilds = amount(sum_at(counts, WILDS.bits))
        privileged.draw_twos = amount(len(kinds & DRAW_TWOS))
        privileged.turn_cards = amount(len(kinds & (SKIPS | REVERSES)))
        privileged.can_lay = ONE * bool(kinds & view.matching)
        privileged.of_the_colour = amount(len(kinds.of_colour(view.colour)))
        privileged.of_my_longest = amount(len(kinds.of_colour(notes.longest)))
        for colour in range(len(COLOURS)):
            holds = bool(kinds & ALL_CARDS.of_colour(colour))
            privileged.colours += ONE // 2 * holds
            privileged.shared_colours += ONE // 2 * (holds & (notes.held[colour] > 0))


class _FullHand(Struct):
    any_wild: int = i16
    wilds: int = i16
    wild_draws: int = i16
    coloured_draws: int = i16
    turn_cards: int = i16
    kinds: int = i16
    colours: int = i16
    can_lay: int = i16
    of_the_colour: int = i16
    of_my_longest: int = i16
    fits_my_cards: int = i16
    points: int = i16


class FullPrivileged(Struct):
    hands: Array[_FullHand] = array(_FullHand, 3)
    can_lay: int = i16
    twins_elsewhere: int = i16
    others_points: int = i16
    favourites_points: int = i16  # each seat's, by its chance of winning the match
    someone_ends_it: int = i16
    partner_wilds: int = i16
    opponents: Array[int] = array(i16, OPPONENT_CODE)


def describe_full(view: View, memory: Recollection, notes: Notes, seen: FullPrivileged) -> None:
    book, game, own = view._book, view._game, view._hand
    fitting = matching(book, game.top, game.colour)
    seen.can_lay = amount(count_bits(own.kinds & fitting))
    for place in range(3 if notes.seats > 2 else 1):
        seat = select(place == 0, 1, select(place == 1, notes.seats - 1, notes.leader))
        _describe_hidden(view, notes, notes.rivals[seat].chair, fitting, seen.hands[place])
    twins = in_all = weighted = highest = 0
    for seat in range(1, notes.seats):
        rival = notes.rivals[seat]
        hand = game.seats[rival.chair].hand
        twins += count_bits(hand.kinds & own.kinds & notes.numbers)
        if rival.is_partner:
            seen.partner_wilds = amount(count_bits(hand.kinds & notes.wilds))
        elif view.in_match:
            points = points_in(book, hand)
            in_all, weighted = in_all + points, weighted + points * memory.chances[rival.chair]
            highest = max(highest, game.totals[rival.chair] + points)
    seen.twins_elsewhere = amount(twins)
    if view.in_match:
        seen.others_points = within(ONE * in_all // (2 * memory.spread * (book.seats - 1)), 4)
        seen.favourites_points = within(weighted // memory.spread, 4)
        seen.someone_ends_it = near_target(view, memory, highest)


def _describe_hidden(view: View, notes: Notes, chair: int, fitting: int, seen: _FullHand) -> None:
    book, hand = view._book, view._game.seats[chair].hand
    kinds, counts = hand.kinds, hand.counts
    seen.any_wild = ONE * bool(kinds & notes.wilds)
    seen.wilds = amount(sum_at(counts, kinds & notes.wilds))
    seen.wild_draws = amount(sum_at(counts, kinds & notes.wilds & notes.draw_cards))
    seen.coloured_draws = amount(sum_at(counts, kinds & ~notes.wilds & notes.draw_cards))
    seen.turn_cards = amount(count_bits(kinds & ~(notes.wilds | notes.draw_cards | notes.numbers)))
    seen.kinds, seen.can_lay = amount(count_bits(kinds)), ONE * bool(kinds & fitting)
    seen.of_the_colour = amount(count_bits(kinds & of_colour(book, view._game.colour)))
    seen.of_my_longest = amount(count_bits(kinds & of_colour(book, notes.longest)))
    seen.fits_my_cards = amount(count_bits(kinds & (notes.same_colour | notes.same_rank)))
    for colour in range(len(COLOURS)):
        seen.colours += ONE // 2 * bool(kinds & of_colour(book, colour))
    if view.in_match:
        seen.points = within(3 * points_in(book, hand), 4)
