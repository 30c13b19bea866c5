"""The exploring policy for version 1 of the features."""

import numpy as np

from uno_sim.cards import ALL_CARDS, DRAW_FOURS, DRAW_TWOS, REVERSES, SKIPS, WILDS, Cards
from uno_sim.editions import COLOURS
from uno_sim.jit.intrinsics import at, select, sum_at
from uno_sim.jit.structs import Array, Struct, array, i16, i32, inline
from uno_sim.jit.vectors import LOWEST, blank, layer
from uno_sim.strategies._policy.moves_v1 import Move, describe_move
from uno_sim.strategies._policy.network import SHAPES, Wide, for_playing
from uno_sim.strategies._policy.situation_v1 import (
    ONE,
    Notes,
    Situation,
    amount,
    describe_situation,
)
from uno_sim.strategies.learned import Learned
from uno_sim.strategy_api.view import View
from uno_sim.training.actor import buffer_struct, next_decision, next_option, noise


class PrivilegedFeatures(Struct):
    """Another seat's hand. The critic, which only judges moves afterwards, may know it."""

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


class DecisionRecord(Struct):
    situation: Situation = inline(Situation)
    # Of the next seat, the one before, and the leader.
    privileged: Array[PrivilegedFeatures] = array(PrivilegedFeatures, 3)
    episode: int = i32
    game: int = i32  # always 0: it takes a match as one long game
    seat: int = i32
    options: int = i32
    chosen: int = i32  # among its options


class OptionRecord(Struct):
    move: Move = inline(Move)
    score: int = i16


_ZEROS = for_playing({name: np.zeros(shape, np.int16) for name, shape in SHAPES.items()})
RolloutBuffer = buffer_struct(_ZEROS, DecisionRecord, OptionRecord)


class ExploringPolicy(Learned):
    data_files = ()
    buffer: int = 0  # an address, so that new weights need no new instance

    of_situation = property(lambda self: at(RolloutBuffer, self.buffer).situation)
    of_move = property(lambda self: at(RolloutBuffer, self.buffer).move)
    of_hidden = property(lambda self: at(RolloutBuffer, self.buffer).hidden)
    of_score = property(lambda self: at(RolloutBuffer, self.buffer).score)

    def prepare(self) -> None:
        """The weights are in the buffer."""

    def choose(self, view: View, decision: int, choices: int) -> int:
        buffer, notes = at(RolloutBuffer, self.buffer), blank(Notes)
        record = next_decision(buffer)
        describe_situation(view, decision, notes, record.situation)
        _describe_privileged(view, notes, record)
        shared = layer(blank(Wide), record.situation, self.of_situation, LOWEST)
        highest, chosen = 2 * LOWEST, 0
        for choice in Cards(choices):
            option = next_option(buffer)
            describe_move(view, decision, int(choice), notes, option.move)
            option.score = self.appraise(shared, option.move)
            score = option.score + noise(view, buffer)
            record.chosen = select(score > highest, record.options, record.chosen)
            highest, chosen = max(highest, score), select(score > highest, int(choice), chosen)
            record.options += 1
        return chosen


def _describe_privileged(view: View, notes: Notes, record: DecisionRecord) -> None:
    record.episode, record.seat = view._game.episode, view.chair(0)
    for place in range(3 if view.seats > 2 else 1):
        hand, privileged = view._seat((1, -1, notes.leader)[place]).hand, record.privileged[place]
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
