"""How likely a strategy is to make each choice with each sort of hand, counted from its own games.

The strategy plays some games against itself. Every legal choice is tallied as *offered*, and the
one that it makes as *chosen* too. A tally goes by the decision and the `Sort` of choice; by the
*circumstances*, which the whole table sees; and by the hand's *shape*, which is how many cards it
has in each of five groups, such as those of the current colour. Chosen over offered is then the
chance that the strategy does that with such a hand. So any strategy will do.

Chances are given as *costs*, which are their negative logarithms, so that they add up.
"""

from dataclasses import replace
from enum import IntEnum, auto
from functools import cache, lru_cache
from typing import Any, NamedTuple, Self
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from uno_sim.cards.card import NUMBERS
from uno_sim.cards.deck import CHALLENGE_CODE, CODES, DECLINE_CODE
from uno_sim.cards.editions import COLOURS, MAX_CARDS, NO_COLOUR
from uno_sim.engine.batch import LANES, Batch, slot_of
from uno_sim.engine.enums import ANY_CARD, DECISIONS, LAYS_A_CARD, Decision, Event
from uno_sim.engine.legal import matching, of_colour
from uno_sim.engine.rulebook import Rulebook, write_rulebook
from uno_sim.engine.state import Game
from uno_sim.errors import InputError
from uno_sim.jit.intrinsics import at, has_bit, lowest_bit, select, sum_at, without_lowest
from uno_sim.jit.structs import (
    Array,
    ConstTable,
    Struct,
    array,
    flag,
    i32,
    i64,
    point_to,
    pointer,
    u8,
)
from uno_sim.players.api.base import BaseStrategy
from uno_sim.players.api.strategy import Strategy
from uno_sim.players.simulator import compiled as compiling
from uno_sim.players.simulator.choosing import by_choice
from uno_sim.players.simulator.play import finish
from uno_sim.players.simulator.schedule import Player, Schedule
from uno_sim.players.simulator.simulator import Callback, Recorder, Simulator
from uno_sim.position.context import Context
from uno_sim.position.evidence import (
    COST_OF_E,
    LAST_PART,
    LIMITS,
    PART_BITS,
    SHAPES,
    Move,
    members,
    shape_of,
)
from uno_sim.position.idle import keep_latest
from uno_sim.position.raw import compiled
from uno_sim.rules.options import MAX_SEATS, Rules, check_table

LEAST_CHANCE = 1e-4  # of anything that the rules allow
_DECISIONS_TO_WATCH = 500_000  # but only one round of games of a strategy that cannot be compiled
_GAMES_IN_A_ROUND, _MOST_TURNS = LANES, 400
_MOST_DISCOUNT = 0.25  # of a draw's weight. It was fitted to `champion`'s official two-seat games
_PRIOR = 8.0  # a pool in which fewer choices than this are expected corrects little
_MODELS_KEPT = 5  # for each strategy


class Sort(IntEnum):
    """The sorts of choice. To follow is to keep to the current colour."""

    DECLINE = 0
    FOLLOW_NUMBER = auto()
    FOLLOW_ACTION = auto()
    SWITCH_NUMBER = auto()
    SWITCH_ACTION = auto()
    WILD = auto()
    WILD_DRAW = auto()
    OTHER = auto()  # a colour, or the card just drawn


_NUMBERS = NUMBERS._bits
_SORTS = len(Sort)
# The last part of the shape says what a card just drawn is like. It is 0 if that does not fit.
_AS_DRAWN = ConstTable([0, 1, 2, 3, 3, 4, 5])
_OWN_SIZE = ConstTable(np.searchsorted([1, 2, 3, 4, 6, 9, 14, 24], range(MAX_CARDS)).tolist())
_RIVALS_SIZE = ConstTable(np.searchsorted([1, 2, 4, 9], range(MAX_CARDS)).tolist())
_OWN_SIZES, _RIVALS_SIZES, _LAST_TURNS = max(_OWN_SIZE) + 1, max(_RIVALS_SIZE) + 1, 3
_CIRCUMSTANCES = _OWN_SIZES * _RIVALS_SIZES * _LAST_TURNS
_CELLS = _CIRCUMSTANCES * 2 * SHAPES  # in the table of one decision and sort


def circumstances_of(size: int, fewest: int, drew_on: int, colour: int) -> int:
    """By the seat's cards, the fewest of any other seat, and the colour on which it drew in its
    last turn. That is NO_COLOUR if it laid a card from its hand."""
    last_turn = select(drew_on == NO_COLOUR, 0, 1 + (drew_on == colour))
    return (_OWN_SIZE[size] * _RIVALS_SIZES + _RIVALS_SIZE[fewest]) * _LAST_TURNS + last_turn


def sort_of(book: Rulebook, decision: int, colour: int, choice: int) -> int:
    if choice == DECLINE_CODE:
        return Sort.DECLINE + 0
    if decision == Decision.NAME_COLOUR or decision == Decision.LAY_DRAWN:
        return Sort.OTHER + 0
    own, deck = book.cards[choice].colour, book.deck
    if own == NO_COLOUR:
        return Sort.WILD + (deck.draws[choice] + deck.draws_colour[choice] > 0)
    return Sort.FOLLOW_NUMBER + 2 * (own != colour) + (not has_bit(_NUMBERS, choice))


def group_of(book: Rulebook, decision: int, top: int, colour: int, choice: int, part: int) -> int:
    """The cards that one part of a hand's shape counts.

    Four parts are cards that fit: the colour's numbers, its other cards, those of other colours and
    the wilds. The last is the colour that the choice changes to. For naming, each is a colour.
    """
    is_last = part == len(LIMITS) - 1
    if decision == Decision.NAME_COLOUR:
        is_other = part < len(COLOURS) - 1
        cards = of_colour(book, (choice + (1 + part) * is_other) % len(COLOURS))
        return select(is_other | is_last, cards, 0)
    same, wilds = of_colour(book, colour), of_colour(book, NO_COLOUR)
    if is_last:
        new = select(choice == DECLINE_CODE, colour, book.cards[choice].colour)
        return of_colour(book, new) & ~(same | wilds)
    replies = book.cards[top].replies | book.deflectors
    fitting = select(decision == Decision.ANSWER_DRAW, replies, matching(book, top, colour))
    if part < 2:
        return fitting & same & select(part == 0, _NUMBERS, ~_NUMBERS)
    return fitting & select(part == 2, ~(same | wilds), wilds)


# Watching a strategy play.


class _LastDraw(Struct):
    colour: int = u8  # NO_COLOUR if the seat has laid a card on its turn since
    was_free: bool = flag  # whether it was left with a card that fitted
    circumstances: int = i32  # of its latest decision, which also go for a card that it drew


class _Tallies(Struct):
    # [decision][sort][circumstances][whether its last draw was by choice][shape]
    offered: Array[int] = pointer(i32)
    chosen: Array[int] = pointer(i32)
    decisions: int = i64
    seats: Array[_LastDraw] = array(_LastDraw, _GAMES_IN_A_ROUND * MAX_SEATS)  # [slot][seat]


def _watch(batch_address: int, game_address: int) -> int:
    batch, game = at(Batch, batch_address), at(Game, game_address)
    tallies, event = at(_Tallies, batch.observer_data), batch.run.event
    first = slot_of(batch, game) * MAX_SEATS
    last = tallies.seats[first + max(event.seat, 0)]
    if event.event == Event.DEALING:
        for seat in range(first, first + MAX_SEATS):
            tallies.seats[seat].colour, tallies.seats[seat].was_free = NO_COLOUR, False
    elif event.event == Event.DREW or event.event == Event.LAID:
        last.colour = select(event.event == Event.DREW, game.colour, NO_COLOUR)
    elif event.event == Event.CHOSE:
        _tally(batch.book, game, tallies, last, event.value)
    elif event.event == Event.ASKED and not without_lowest(game.legal):
        _tally(batch.book, game, tallies, last, lowest_bit(game.legal))
    return 0


def _tally(book: Rulebook, game: Game, tallies: _Tallies, last: _LastDraw, chosen: int) -> None:
    decision, hand = game.decision, game.seats[game.asked].hand
    lays = LAYS_A_CARD >> decision & 1 != 0
    if decision == Decision.LAY_DRAWN:
        fitting = sum_at(hand.counts, matching(book, game.top, game.colour))
        last.was_free = fitting > (chosen != DECLINE_CODE)
        if not without_lowest(game.legal):
            return
    elif lays or decision == Decision.NAME_COLOUR:
        seen = circumstances_of(hand.size, _fewest(book, game), last.colour, game.colour)
        last.circumstances = 2 * seen + last.was_free
    else:
        return
    tallies.decisions += 1
    choices = game.legal
    while choices:
        choice, choices = lowest_bit(choices), without_lowest(choices)
        if choice != CHALLENGE_CODE:
            table = decision * _SORTS + sort_of(book, decision, game.colour, choice)
            cell = table * _CELLS + last.circumstances * SHAPES + _shape(book, game, choice)
            is_a_card = lays and choice != DECLINE_CODE and decision != Decision.LAY_DRAWN
            tallies.offered[cell] += select(is_a_card, hand.counts[choice], 1)
            tallies.chosen[cell] += choice == chosen


def _fewest(book: Rulebook, game: Game) -> int:
    fewest = MAX_CARDS - 1
    for seat in range(book.seats):
        if seat != game.asked and game.seats[seat].hand.size:
            fewest = min(fewest, game.seats[seat].hand.size)
    return fewest


def _shape(book: Rulebook, game: Game, choice: int) -> int:
    hand, counts = game.seats[game.asked].hand, 0
    drawn, just_drew = lowest_bit(game.legal & ANY_CARD), game.decision == Decision.LAY_DRAWN
    choice = select(just_drew, DECLINE_CODE, choice)
    for part in range(len(LIMITS)):
        cards = group_of(book, game.decision, game.top, game.colour, choice, part)
        counts += (
            sum_at(hand.counts, cards) - (just_drew and has_bit(cards, drawn)) << PART_BITS * part
        )
    if just_drew:
        counts += _AS_DRAWN[sort_of(book, Decision.LAY, game.colour, drawn)] << LAST_PART
    return shape_of(counts)


def _can_be_compiled(strategy: BaseStrategy) -> bool:
    """Not whether it will be: a run decides that, and its decision must change no game."""
    if not isinstance(strategy, Strategy) or (code := compiling.compiled(strategy)).refusal:
        return False
    return not code.native or any(vars(each).get("compiled") for each in type(strategy).__mro__)


def _watched(strategy: BaseStrategy, rules: Rules, seats: int) -> NDArray[np.int32]:
    """[offered or chosen, decision, sort, cell]. All are 0 where no game can be dealt."""
    counts = np.zeros((2, DECISIONS, _SORTS, _CELLS), np.int32)
    try:
        check_table(rules, seats)
    except InputError:
        return counts
    tallies = _Tallies(offered=point_to(counts[0]), chosen=point_to(counts[1]))
    player, wanted = Player(type(strategy).__name__, strategy), 1
    if _can_be_compiled(strategy):
        player, wanted = by_choice(player), _DECISIONS_TO_WATCH
    blocks, seating = np.arange(_GAMES_IN_A_ROUND), np.zeros((_GAMES_IN_A_ROUND, seats), np.int16)
    schedule = Schedule(0, blocks, np.zeros_like(blocks), seating)
    recorder = Recorder(Callback(compiled(_watch), tallies))
    simulator = Simulator(rules, [player], schedule, recorder=recorder)
    while tallies.decisions < wanted:
        simulator.restart(_GAMES_IN_A_ROUND, seed=tallies.decisions)
        finish(simulator)
    return counts


# From tallies to chances.


@cache
def _poolings() -> list[NDArray[np.intp]]:
    """Ways to pool a table's cells, from coarse to fine. Each has the pool of every cell."""
    sizes = _OWN_SIZES, _RIVALS_SIZES, 2 * _LAST_TURNS, *(limit + 1 for limit in LIMITS)
    size, rival, last, *parts = np.indices(sizes).reshape(len(sizes), -1)
    shape = np.arange(len(size)) % SHAPES
    outline = sum((part > 0) << place for place, part in enumerate(parts))  # which groups it has
    poolings: list[list[Any]] = [
        [outline],
        [last, outline],
        [shape],
        [size, outline],
        [size, rival, last, outline],
        [size, shape],
        [size, rival, last, shape],
    ]
    return [np.ravel_multi_index(keys, [key.max() + 1 for key in keys]) for keys in poolings]


class _Table(NamedTuple):
    """The tallies of one decision and sort, in the few cells that have any."""

    cells: NDArray[np.intp]
    offered: NDArray[np.int32]
    chosen: NDArray[np.int32]

    @classmethod
    def of(cls, offered: NDArray[np.int32], chosen: NDArray[np.int32]) -> Self:
        cells = np.flatnonzero(offered != 0)
        return cls(cells, offered[cells], chosen[cells])

    @property
    def share(self) -> float:
        return (self.chosen.sum() + 0.5) / (self.offered.sum() + 1)

    def chances(self) -> NDArray[np.float64]:
        """For every cell. Most have seen few hands, so each finer pool only corrects the chances
        so far, by how many more choices were made there than they lead one to expect."""
        chances = np.full(_CELLS, self.share)
        for pools in _poolings():
            own, count = pools[self.cells], pools[-1] + 1
            made = np.bincount(own, self.chosen, count)
            expected = np.bincount(own, self.offered * chances[self.cells], count)
            chances *= ((made + _PRIOR) / (expected + _PRIOR))[pools]
            np.minimum(chances, 1, out=chances)
        return chances


def _weight_of_a_draw(draws: _Table) -> float:
    """The power to which its chance is raised: 1, unless the draws by choice come in runs.

    The draws of a run share reasons that no tally sees, so each says less than it seems to.
    """
    had_a_card, follows_one = draws.cells % SHAPES > 0, draws.cells // SHAPES % 2
    chosen, offered = (
        np.bincount(follows_one, each * had_a_card, 2) for each in (draws.chosen, draws.offered)
    )
    otherwise, in_a_run = chosen / (offered + _PRIOR)
    return float(1 - np.clip(in_a_run - otherwise, 0, _MOST_DISCOUNT))


def _cost_of(chance: Any) -> Any:
    return np.rint(-COST_OF_E * np.log(np.maximum(chance, LEAST_CHANCE))).astype(np.int16)


class OpponentModel:
    """How one strategy plays, under one set of rules and at one size of table."""

    def __init__(self, strategy: BaseStrategy, rules: Rules, seats: int) -> None:
        self._book, self._may_keep = write_rulebook(rules, seats), rules.play_drawn == "may"
        offered, chosen = _watched(strategy, rules, seats)
        self._tables = {
            at: _Table.of(offered[at], chosen[at]) for at in np.ndindex(offered.shape[:2])
        }
        self._draw_weight = _weight_of_a_draw(self._tables[Decision.LAY, Sort.DECLINE])
        self._costs, self._adds = cache(self._costs_of), lru_cache(4096)(self._adds_of)
        self.cost_of_passing = cache(self._cost_of_passing)

    def move(self, decision: int, top: int, colour: int, choice: int, circumstances: int) -> Move:
        """The evidence of a choice that leaves no card unseen."""
        costs = self._costs(decision, sort_of(self._book, decision, colour, choice))
        return Move(self._adds(decision, top, colour, choice), costs[circumstances])

    def draw(self, top: int, colour: int, circumstances: int, laid: int | None) -> Move:
        """The evidence of a draw in place of laying. `laid` is the card drawn, if it was laid."""

        def costs_of(decision: int, sort: int) -> NDArray[np.int16]:
            """With the last part of the shape as a column."""
            return self._costs(decision, sort)[circumstances].reshape(-1, LIMITS[-1] + 1)

        costs = costs_of(Decision.LAY, Sort.DECLINE)[:, :1].repeat(LIMITS[-1] + 1, axis=1)
        if self._may_keep and laid is None:
            costs[:, 1:] += costs_of(Decision.LAY_DRAWN, Sort.DECLINE)[:, 1:]
        elif self._may_keep and laid is not None:
            like = _AS_DRAWN[sort_of(self._book, Decision.LAY, colour, laid)]
            costs += costs_of(Decision.LAY_DRAWN, Sort.OTHER)[:, [like]]
        adds = self._adds(Decision.LAY, top, colour, DECLINE_CODE)
        weighed = np.rint(self._draw_weight * costs.ravel()).astype(np.int16)
        return Move(adds, weighed, is_a_draw=True)

    def _cost_of_passing(self, decision: int, reflex: float) -> int:
        """The cost of laying no card where it may jump in, double or go on with a set."""
        declines = self._tables[decision, Sort.DECLINE].share
        return int(_cost_of(1 - reflex + reflex * declines))

    def _costs_of(self, decision: int, sort: int) -> NDArray[np.int16]:
        """By circumstances, as `Move.costs`."""
        return _cost_of(self._tables[decision, sort].chances()).reshape(-1, 2 * SHAPES)

    def _adds_of(self, decision: int, top: int, colour: int, choice: int) -> NDArray[np.int64]:
        """See `Move.adds`."""
        book, adds = self._book, np.zeros((2, CODES), np.int64)
        for part in range(len(LIMITS)):
            adds[0] += (
                members(group_of(book, decision, top, colour, choice, part)).astype(np.int64)
                << PART_BITS * part
            )
        if (decision, choice) == (Decision.LAY, DECLINE_CODE):
            for card in adds[0].nonzero()[0].tolist():
                adds[1, card] = _AS_DRAWN[sort_of(book, decision, colour, card)] << LAST_PART
        return adds.ravel()


_known: "WeakKeyDictionary[BaseStrategy, dict[Any, OpponentModel]]" = WeakKeyDictionary()


def model_of(strategy: BaseStrategy, context: Context) -> OpponentModel:
    """The strategy is watched without the house rules, so one that never acts changes no deal."""
    models, key = _known.setdefault(strategy, {}), (context.plain_rules, context.seats)
    if (model := models.get(key)) is None:
        rules = replace(context.rules, house_rules=(), max_turns=_MOST_TURNS)
        model = OpponentModel(strategy, rules, context.seats)
        keep_latest(models, key, model, _MODELS_KEPT)
    return model
