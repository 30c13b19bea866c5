"""Where fields lie. A slip here changes no game, so only these tests would show it."""

import ctypes

import numpy as np
import pytest

from uno_sim.cards.deck import CLASSIC_KINDS, CODES, DeckTables
from uno_sim.engine import state
from uno_sim.engine.batch import LANES, LaneGroup
from uno_sim.engine.enums import Step
from uno_sim.engine.state import HISTORY, Game, Hand, Seat, stride_for
from uno_sim.jit.structs import CACHE_LINE, PadTo, Struct, allocate, bitset, i64, u8
from uno_sim.rules.options import MAX_SEATS, Rules


def span(struct, name):
    field = vars(struct)[name]
    return range(field.offset, field.offset + field.size)


def lines(start, offsets):
    return {(start + offset) // CACHE_LINE for offset in offsets}


def test_a_step_finds_what_it_needs_in_two_lines_of_the_game():
    busy = "legal_low decision asked choice top colour mover direction pile_rng pending_effects"
    assert max(span(Game, name).stop for name in busy.split()) <= CACHE_LINE
    assert max(span(Game, name).stop for name in ("counters", "players")) <= 2 * CACHE_LINE


def test_a_classic_hand_is_one_line_and_seats_are_found_by_a_shift():
    assert span(Hand, "kinds_low").start == span(Seat, "hand").start == 0
    assert span(Hand, "counts").start + CLASSIC_KINDS <= CACHE_LINE
    assert span(Game, "seats").start % CACHE_LINE == 0
    assert ctypes.sizeof(Seat).bit_count() == 1


def test_what_is_read_as_whole_vectors_is_long_enough():
    counts = span(Hand, "counts"), span(Game, "discards"), span(DeckTables, "copies")
    assert {len(each) for each in counts} == {CODES} == {2 * LANES}
    assert len(span(DeckTables, "points")) == 2 * CODES
    assert ctypes.sizeof(LaneGroup) == 2 * LANES


def test_masks_and_rings_have_room():
    effects = [step for step in Step if step <= Step.NEXT_TURN]
    assert max(effects) < 8 * len(span(Game, "pending_effects")) - 1
    assert 8 * len(span(Game, "in_game")) > MAX_SEATS
    assert HISTORY.bit_count() == 1


@pytest.mark.parametrize("seats", range(2, MAX_SEATS + 1))
def test_games_that_lie_close_together_share_only_the_records_that_are_not_kept(seats):
    short, whole = stride_for(seats, whole=False), stride_for(seats, whole=True)
    assert short >= span(Game, "seats").start + seats * ctypes.sizeof(Seat)
    assert whole >= ctypes.sizeof(Game)
    assert short % (2 * CACHE_LINE) == whole % (2 * CACHE_LINE) == CACHE_LINE
    names = [name for name, _ in Game._fields_ if not name.startswith("_")]
    assert names[names.index("seats") + 1 :] == ["history", "flip", "shown"]


@pytest.mark.parametrize("seats", [2, 4, MAX_SEATS])
def test_fetching_ahead_takes_each_line_that_a_move_touches_and_no_other(monkeypatch, seats):
    fetched, (game,) = [], allocate(Game, 1)
    monkeypatch.setattr(state, "prefetch", fetched.append)
    state.fetch_ahead(game, seats)

    touched = lines(0, range(span(Game, "rngs").start + 8 * seats))
    touched |= lines(0, span(Game, "discards")[:CLASSIC_KINDS])
    touched |= lines(0, span(Game, "pile")[: Rules().deck.tables.size])
    for seat in range(seats):
        start = span(Game, "seats").start + seat * ctypes.sizeof(Seat)
        for struct, names in ((Hand, "size received ruled_out"), (Seat, "last_laid laid drew_on")):
            touched |= lines(start, (at for name in names.split() for at in span(struct, name)))
    taken = lines(-ctypes.addressof(game), fetched)
    assert len(taken) == len(fetched)
    assert touched <= taken <= touched | lines(0, span(Game, "rngs"))


def test_a_struct_pads_to_a_size_and_keeps_a_sets_high_word_apart():
    class Example(Struct):
        first: int = u8
        _gap = PadTo(32)
        cards: int = bitset
        last: int = i64
        cards_high: int = i64

    example = Example()
    example.cards = 1 << 100 | 6
    assert np.frombuffer(example, np.int64).tolist() == [0, 0, 0, 0, 6, 0, 1 << 36]
    assert example.cards == 1 << 100 | 6
