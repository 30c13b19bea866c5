"""The exploring policy for version 2 of the features."""

import numpy as np

from uno_sim.editions import COLOURS
from uno_sim.engine.legal import matching, of_colour
from uno_sim.engine.steps.scoring import points_in
from uno_sim.jit.intrinsics import at, count_bits, lowest_bit, select, sum_at, without_lowest
from uno_sim.jit.structs import Array, Struct, array, i16, i32, inline
from uno_sim.jit.vectors import LOWEST, blank, layer
from uno_sim.strategies._policy.moves_v2 import Move, Outcome, describe_move
from uno_sim.strategies._policy.network_v2 import SHAPES, Wide, for_playing
from uno_sim.strategies._policy.notes_v2 import Memory, Notes
from uno_sim.strategies._policy.situation_v1 import ONE, amount
from uno_sim.strategies._policy.situation_v2 import (
    Situation,
    describe_situation,
    near_target,
    within,
)
from uno_sim.strategies.champion import Champion
from uno_sim.strategy_api.view import View
from uno_sim.training.actor import buffer_struct, next_decision, next_option, noise

OPPONENT_CODE = 8  # features that tell the critics one line-up of opponents from another


class HiddenHand(Struct):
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


class PrivilegedFeatures(Struct):
    """What the critic, which only judges moves afterwards, may know beyond the seat's view."""

    hands: Array[HiddenHand] = array(HiddenHand, 3)  # the next seat's, the last's, the leader's
    can_lay: int = i16
    twins_elsewhere: int = i16
    others_points: int = i16
    favourites_points: int = i16  # each seat's, by its chance of winning the match
    someone_ends_it: int = i16
    partner_wilds: int = i16
    opponents: Array[int] = array(i16, OPPONENT_CODE)


class DecisionRecord(Struct):
    situation: Situation = inline(Situation)
    privileged: PrivilegedFeatures = inline(PrivilegedFeatures)
    episode: int = i32
    game: int = i32
    seat: int = i32
    options: int = i32
    chosen: int = i32  # among its options


class OptionRecord(Struct):
    move: Move = inline(Move)
    score: int = i16


_ZEROS = for_playing({name: np.zeros(shape, np.int16) for name, shape in SHAPES.items()})
RolloutBuffer = buffer_struct(_ZEROS, DecisionRecord, OptionRecord)


class ExploringPolicy(Champion):
    data_files = ()
    buffer: int = 0  # an address, so that new weights need no new instance

    of_situation = property(lambda self: at(RolloutBuffer, self.buffer).situation)
    of_situation_extras = property(lambda self: at(RolloutBuffer, self.buffer).situation_extras)
    of_move = property(lambda self: at(RolloutBuffer, self.buffer).move)
    of_move_extras = property(lambda self: at(RolloutBuffer, self.buffer).move_extras)
    of_hidden = property(lambda self: at(RolloutBuffer, self.buffer).hidden)
    of_score = property(lambda self: at(RolloutBuffer, self.buffer).score)

    def prepare(self) -> None:
        """The weights are in the buffer."""

    def choose(
        self, view: View, decision: int, choices: int, remembered: Memory, notes: Notes
    ) -> int:
        buffer, game = at(RolloutBuffer, self.buffer), view._game
        record = next_decision(buffer)
        record.episode, record.game, record.seat = game.episode, game.number, game.asked
        describe_situation(view, decision, remembered, notes, record.situation)
        _describe_privileged(view, remembered, notes, record.privileged)
        shared = layer(blank(Wide), record.situation.basics, self.of_situation, LOWEST)
        if remembered.has_extras:
            shared = layer(shared, record.situation.extras, self.of_situation_extras, LOWEST)
        highest, chosen = 2 * LOWEST, 0
        while choices:
            choice, choices = lowest_bit(choices), without_lowest(choices)
            option = next_option(buffer)
            describe_move(view, decision, choice, remembered, notes, blank(Outcome), option.move)
            option.score = self.appraise(shared, option.move, remembered.has_extras)
            score = option.score + noise(view, buffer)
            record.chosen = select(score > highest, record.options, record.chosen)
            highest, chosen = max(highest, score), select(score > highest, choice, chosen)
            record.options += 1
        return chosen


def _describe_privileged(
    view: View, memory: Memory, notes: Notes, seen: PrivilegedFeatures
) -> None:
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


def _describe_hidden(view: View, notes: Notes, chair: int, fitting: int, seen: HiddenHand) -> None:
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
