"""Takes a batch of games through their steps.

One game is a chain of branches that no processor can predict. The games that all wait for the same
step run through a loop with almost none. So each slot holds the number of what its game waits for,
and one vector comparison finds those in a group of 64 that wait for a given step or queue.

The compiler leaves out whatever `known_of` says cannot happen in a batch.
"""

from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import Any

from uno_sim.engine.batch import LANES, RULES_WITH, Batch, DecisionQueue, LaneGroup, game_in
from uno_sim.engine.decisions import accept_answer, next_effect
from uno_sim.engine.enums import STEPS, Hook, Step
from uno_sim.engine.state import Game, fetch_ahead
from uno_sim.engine.steps import deal, effects, flipping, jump_in, lay, scoring, stacking, turn
from uno_sim.jit.intrinsics import (
    address_of,
    at,
    call,
    count_bits,
    lanes_above,
    lanes_equal,
    lowest_bit,
    never_inline,
    opaque,
    wrap,
)
from uno_sim.jit.known import ONE_WORD, Known, fields_of
from uno_sim.rules.options import Draw, FinishOn, PlayDrawn

StepFunction = Callable[[Batch, Game], int]
Sweeps = Callable[[Batch, LaneGroup], None]

_TURNS_TO_A_ROUND, _ROUNDS_TO_A_DEAL = 3, 3


class BatchStatus(IntEnum):
    PLAYING = 0
    WAITING = 1  # for answers from outside, or because every game is over
    RESULTS_FULL = 2
    FAILED = 3  # see `run.failed_game`


class Pace(IntEnum):
    """How often a step is swept. A sweep costs time however few games it has, so rare ones wait."""

    ANSWERS = 0  # at the start of each round
    BETWEEN_GAMES = 1  # in some rounds
    EFFECTS = 2  # in each round
    RARE_EFFECTS = 3  # the same, if the rules have any
    TURNS = 4  # several times a round


def _lay_and_go_on(batch: Batch, game: Game) -> int:
    """The same steps follow nearly every number, so they need not wait for their own sweeps."""
    step = lay.lay(batch, game)
    if batch.book.house_rule_count and step == Step.AFTER_LAY:
        step = effects.after_lay(batch, game)
    if step == Step.OPEN_RACE:
        step = jump_in.open_race(batch, game)
    return turn.next_turn(batch, game) if step == Step.NEXT_TURN else step


# Every step, in the order of its sweeps. That order changes the speed, and never a game.
STEP_TABLE: dict[Step, tuple[Pace, StepFunction]] = {
    Step.ACCEPT_ANSWER: (Pace.ANSWERS, accept_answer),
    Step.GO_OUT: (Pace.BETWEEN_GAMES, lay.go_out),
    Step.LAST_DRAW: (Pace.BETWEEN_GAMES, flipping.last_draw),
    Step.SCORE: (Pace.BETWEEN_GAMES, scoring.score),
    Step.START_EPISODE: (Pace.BETWEEN_GAMES, deal.start_episode),
    Step.DEAL: (Pace.BETWEEN_GAMES, deal.deal),
    Step.LAY: (Pace.EFFECTS, lay.lay),
    Step.NAME_COLOUR: (Pace.EFFECTS, effects.name_colour),
    Step.SWAP_HANDS: (Pace.EFFECTS, effects.swap_hands),
    Step.OFFER_MORE: (Pace.EFFECTS, lay.offer_more),
    Step.NEXT_EFFECT: (Pace.EFFECTS, next_effect),
    Step.ADD_TO_STACK: (Pace.EFFECTS, stacking.add_to_stack),
    Step.CALL_UNO: (Pace.EFFECTS, lay.call_uno),
    Step.REVERSE: (Pace.EFFECTS, effects.reverse),
    Step.ASK_SWAP: (Pace.EFFECTS, effects.ask_swap),
    Step.PASS_HANDS: (Pace.EFFECTS, effects.pass_hands),
    Step.FLIP: (Pace.EFFECTS, flipping.flip),
    Step.ASK_COLOUR: (Pace.EFFECTS, effects.ask_colour),
    Step.AFTER_LAY: (Pace.EFFECTS, effects.after_lay),
    Step.SKIP: (Pace.EFFECTS, effects.skip),
    Step.FACE_DRAW: (Pace.EFFECTS, stacking.face_draw),
    Step.CHALLENGE: (Pace.EFFECTS, stacking.challenge),
    Step.TAKE_STACK: (Pace.EFFECTS, stacking.take_stack),
    Step.AGAIN: (Pace.EFFECTS, effects.again),
    Step.SHED: (Pace.RARE_EFFECTS, lay.shed),
    Step.SHUFFLE_HANDS: (Pace.RARE_EFFECTS, effects.shuffle_hands),
    Step.FACE_ROULETTE: (Pace.RARE_EFFECTS, effects.face_roulette),
    Step.PLAY_ROULETTE: (Pace.RARE_EFFECTS, effects.play_roulette),
    Step.ASK_TARGET: (Pace.RARE_EFFECTS, stacking.ask_target),
    Step.HIT_TARGET: (Pace.RARE_EFFECTS, stacking.hit_target),
    Step.RUN_RACE: (Pace.TURNS, jump_in.run_race),
    Step.LAY_NUMBER: (Pace.TURNS, _lay_and_go_on),
    Step.OPEN_RACE: (Pace.TURNS, jump_in.open_race),
    Step.NEXT_TURN: (Pace.TURNS, turn.next_turn),
    Step.OFFER_DRAW: (Pace.TURNS, turn.offer_turn),
    Step.OFFER_TURN: (Pace.TURNS, turn.offer_turn),
    Step.DRAW: (Pace.TURNS, turn.draw),
}
# The other steps that most rules have no need to sweep.
_ONLY_IF: dict[Step, Callable[[Batch], int]] = {
    Step.FLIP: lambda batch: batch.book.flips,
    Step.LAST_DRAW: lambda batch: batch.book.flips,
    Step.AFTER_LAY: lambda batch: batch.book.house_rule_count,
    Step.AGAIN: lambda batch: batch.rules_with_after_lay | batch.book.has_rare_effects,
    Step.OFFER_DRAW: lambda batch: batch.rules_with_allows,
    Step.OFFER_TURN: lambda batch: batch.rules_with_allows,
}


def sweep(batch: Batch, lanes: int, step: Callable[..., int], context: Any) -> None:
    """Calls `step(context, game)` in these lanes of the group in play, and notes what each returns.

    It finds each game one pass ahead, so that the processor need not wait for the address.
    """
    group = batch.groups[batch.run.group]
    first = batch.first_game + batch.run.group * LANES * batch.stride
    next_lane = lowest_bit(lanes)
    next_address = first + next_lane * batch.stride
    while lanes:
        lane, address = next_lane, next_address
        lanes &= wrap(lanes - 1)
        next_lane = lowest_bit(lanes)
        next_address = opaque(first + next_lane * batch.stride)
        group.waiting_for[lane] = step(context, at(Game, address))


def _always(batch: Batch) -> int:
    return 1


def _no_sweeps(batch: Batch, group: LaneGroup) -> None: ...


def _sweeps_of(steps: Sequence[Step]) -> Sweeps:
    """One function that sweeps these steps in turn. Compiled code cannot loop over functions."""
    if not steps:
        return _no_sweeps
    half = len(steps) // 2
    before, number, after = _sweeps_of(steps[:half]), steps[half], _sweeps_of(steps[half + 1 :])
    step, may_come = STEP_TABLE[number][1], _ONLY_IF.get(number, _always)

    def sweep_each(batch: Batch, group: LaneGroup) -> None:
        before(batch, group)
        if may_come(batch):
            sweep(batch, lanes_equal(group.waiting_for, number), step, batch)
        after(batch, group)

    return sweep_each


def _sweeps_at(pace: Pace) -> Sweeps:
    sweep_each = _sweeps_of([step for step, (own, _) in STEP_TABLE.items() if own == pace])

    def sweep_apart(batch: Batch, group: LaneGroup) -> None:
        never_inline()
        sweep_each(batch, group)

    return sweep_each if pace == Pace.TURNS else sweep_apart


_take_answers, _between_games, _take_effect, _take_rare_effect, _take_turns = map(_sweeps_at, Pace)


def known_of(batch: Batch) -> Known:
    """What `advance` may take for granted of this batch. Each answer is compiled by itself."""
    book, one_word = batch.book, batch.book.source.deck.fits_one_word
    known = {ONE_WORD: int(one_word)} | fields_of(batch, "counts_fun") | fields_of(book, "flips")
    rare = fields_of(batch, "observer", "anyone_slips", "anyone_forgets")
    rare |= fields_of(book, "restricted_low", "restricted_high")
    barring = fields_of(book, "bars_cards", "house_rule_count")
    barring |= fields_of(batch, *RULES_WITH.values()) | fields_of(book.options, "finish_on")
    rare |= fields_of(book, "seats_leave") if one_word or book.flips else barring
    if any(rare.values()):
        return known
    known |= rare | fields_of(batch, "keeps_knowledge")
    reaching = fields_of(batch, RULES_WITH[Hook.ALSO_PLAYABLE], RULES_WITH[Hook.CARDS_TO_TAKE])
    if not any(reaching.values()):
        known |= reaching
    has_usual_cards = book.flips or (one_word and not book.has_rare_effects)
    if not has_usual_cards or book.options.finish_on != FinishOn.ANY:
        return known
    # One house rule has few choices of hooks. With history, Python probably sets the pace.
    if book.house_rule_count > (0 if batch.keeps_history else 1):
        return known
    known |= barring | fields_of(book, "has_rare_effects")
    draws = fields_of(book.options, "draw", "play_drawn")
    if [*draws.values()] != [Draw.ONE, PlayDrawn.MAY]:
        return known
    # All presets but No Mercy come here, whatever the stacking, jump-ins, doubles and seven-zero.
    return known | draws | fields_of(batch, "keeps_history")


def advance(batch_address: int, rounds: int) -> int:
    """The engine's entry point. It plays at most so many rounds, to let Python see Ctrl-C."""
    batch = at(Batch, batch_address)
    for _ in range(rounds):
        if batch.run.failed_game:
            return BatchStatus.FAILED
        if batch.run.rows + batch.width > batch.capacity:
            return BatchStatus.RESULTS_FULL
        group = batch.groups[batch.run.group]
        _take_answers(batch, group)
        if batch.run.rounds % _ROUNDS_TO_A_DEAL == 0 or batch.group_count > 1:
            _between_games(batch, group)
            batch.run.just_dealt = 0
        _play_on(batch, group)
        batch.run.rounds += 1
        if _must_wait(batch, group) and not batch.run.failed_game:
            batch.run.group = (batch.run.group + 1) % batch.group_count
            if batch.run.group == 0:
                return BatchStatus.WAITING
            _fetch_group(batch)
    return BatchStatus.PLAYING


def _play_on(batch: Batch, group: LaneGroup) -> None:
    if batch.book.has_rare_effects:
        _take_rare_effect(batch, group)
    _take_effect(batch, group)
    for _ in range(_TURNS_TO_A_ROUND):
        _take_turns(batch, group)
        _consult_queues(batch, group)


def _fetch_group(batch: Batch) -> None:
    for slot in range(batch.run.group * LANES, (batch.run.group + 1) * LANES):
        fetch_ahead(game_in(batch, slot), batch.book.seats)


def _must_wait(batch: Batch, group: LaneGroup) -> bool:
    in_queues = lanes_above(group.waiting_for, Step.IDLE)
    idle = lanes_equal(group.waiting_for, Step.IDLE)
    return in_queues | idle == -1 or count_bits(in_queues) >= batch.quorum


def _consult_queues(batch: Batch, group: LaneGroup) -> None:
    asking = lanes_above(group.waiting_for, Step.IDLE)
    while asking:
        number = group.waiting_for[lowest_bit(asking)]
        queue, lanes = batch.queues[number - STEPS], lanes_equal(group.waiting_for, number)
        asking &= ~lanes
        if queue.at_once:
            _consult(batch, queue, lanes)


def consult_queue(batch_address: int, number: int) -> int:
    """An entry point that has one queue answered in every group, so that Python can time it."""
    batch = at(Batch, batch_address)
    for group in range(batch.group_count):
        batch.run.group = group
        lanes = lanes_equal(batch.groups[group].waiting_for, STEPS + number)
        _consult(batch, batch.queues[number], lanes)
    batch.run.group = 0
    return 0


def _consult(batch: Batch, queue: DecisionQueue, lanes: int) -> None:
    if not batch.run.failed_game:
        batch.run.lanes = lanes
        if call(queue.answerer, address_of(batch), address_of(queue)):
            batch.run.failed_game, batch.run.raised = batch.run.answering, True
        batch.run.answering = 0
