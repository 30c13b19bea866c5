"""The fun figures, counted by an observer so that a game without them pays nothing."""

from typing import Any

import numpy as np

from uno_sim.editions import MAX_CARDS
from uno_sim.engine.batch import Batch, slot_of
from uno_sim.engine.enums import ANY_CARD, NOBODY, Decision, Event
from uno_sim.engine.state import Game
from uno_sim.engine.steps.scoring import row_for
from uno_sim.jit.cache import entry_point
from uno_sim.jit.intrinsics import at, clear, count_bits, select
from uno_sim.jit.structs import Array, Struct, allocate, array, i32, point_to, pointer
from uno_sim.rules import MAX_SEATS
from uno_sim.simulator.simulator import Callback, Recorder

FIGURES = ("lead_changes", "comeback", "largest_draw", "longest_wait", "real_choices")
COMEBACK = 5  # cards behind the smallest hand: more than a Wild Draw Four gives
_COLUMNS = len(FIGURES)
_DRAWS = sum(1 << event for event in (Event.DREW, Event.TOOK, Event.CAUGHT, Event.SLIPPED))


class _Story(Struct):
    """One game so far."""

    leader: int = i32  # the last seat that alone held the fewest cards
    lead_changes: int = i32
    largest_draw: int = i32
    longest_wait: int = i32
    real_choices: int = i32
    moves: int = i32  # turns and jump-ins
    moved_at: Array[int] = array(i32, MAX_SEATS)
    furthest_behind: Array[int] = array(i32, MAX_SEATS)


class _Ledger(Struct):
    stories: Array[_Story] = pointer(_Story)  # one for each game in flight
    figures: Array[int] = pointer(i32)  # [column][row], as `Batch.results`


def _observe(batch_address: int, game_address: int) -> int:
    batch, game = at(Batch, batch_address), at(Game, game_address)
    ledger, event = at(_Ledger, batch.observer_data), batch.run.event
    story = ledger.stories[slot_of(batch, game)]
    _follow(story, batch, game, event.event, event.seat, event.value)
    return 0


def _follow(story: _Story, batch: Batch, game: Game, event: int, seat: int, value: int) -> None:
    if event == Event.ASKED and value == Decision.LAY:
        _note_turn(story, game, seat)
        _look_at_hands(story, game, batch.book.seats)
    elif event == Event.STACKED:
        _note_turn(story, game, seat)
    elif event == Event.JUMPED_IN:
        _note_move(story, seat)
    elif _DRAWS >> event & 1:
        story.largest_draw = max(story.largest_draw, value)
    elif event in (Event.WENT_OUT, Event.KNOCKED_OUT):
        story.longest_wait = max(story.longest_wait, story.moves - story.moved_at[seat])
    elif event == Event.DEALING:
        clear(story)
        story.leader = NOBODY
    elif event == Event.ENDED:
        _close(story, batch, game, at(_Ledger, batch.observer_data))


def _note_turn(story: _Story, game: Game, seat: int) -> None:
    story.real_choices += count_bits(game.legal & ANY_CARD) > 1
    _note_move(story, seat)


def _note_move(story: _Story, seat: int) -> None:
    story.longest_wait = max(story.longest_wait, story.moves - story.moved_at[seat])
    story.moves += 1
    story.moved_at[seat] = story.moves


def _look_at_hands(story: _Story, game: Game, seats: int) -> None:
    fewest, leader = MAX_CARDS, NOBODY
    for seat in range(seats):
        size = select(game.knocked_out >> seat & 1, MAX_CARDS, game.seats[seat].hand.size)
        leader = select(size < fewest, seat, select(size == fewest, NOBODY, leader))
        fewest = min(fewest, size)
    for seat in range(seats):
        behind = game.seats[seat].hand.size - fewest
        story.furthest_behind[seat] = max(story.furthest_behind[seat], behind)
    story.lead_changes += (leader != NOBODY) & (story.leader != NOBODY) & (leader != story.leader)
    story.leader = select(leader == NOBODY, story.leader, leader)


def _close(story: _Story, batch: Batch, game: Game, ledger: _Ledger) -> None:
    _look_at_hands(story, game, batch.book.seats)
    for seat in range(batch.book.seats):
        if game.in_game >> seat & 1:
            story.longest_wait = max(story.longest_wait, story.moves - story.moved_at[seat])
    comeback = game.winner != NOBODY and story.furthest_behind[game.winner] >= COMEBACK
    figures = (
        story.lead_changes,
        int(comeback),
        story.largest_draw,
        story.longest_wait,
        story.real_choices,
    )
    for column in range(_COLUMNS):
        ledger.figures[column * batch.capacity + row_for(batch, game)] = figures[column]


class FunRecorder(Recorder):
    """Gives each game the `FIGURES`."""

    def __init__(self) -> None:
        self._ledger, self._figures = _Ledger(), np.empty((_COLUMNS, 0), np.int32)
        super().__init__(Callback(entry_point(_observe, "the fun figures"), self._ledger))

    def make_room(self, width: int, rows: int) -> None:
        if not self._ledger.stories:
            self._ledger.stories = allocate(_Story, width)
        figures = np.empty((_COLUMNS, rows), np.int32)
        figures[:, : self._figures.shape[1]] = self._figures
        self._figures, self._ledger.figures = figures, point_to(figures)

    def figures(self) -> dict[str, Any]:
        return dict(zip(FIGURES, self._figures, strict=True))
