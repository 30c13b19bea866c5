"""Takes a batch of games through their steps.

One game is a chain of branches that no processor can predict. The games that all wait for the same
step run through a loop with almost none. So each slot holds the number of what its game waits for,
and one vector comparison finds those in a group of 64 that wait for a given step or queue.
"""

from collections.abc import Callable
from enum import IntEnum
from typing import Any

from uno_sim.engine.batch import LANES, Batch, DecisionQueue, LaneGroup, game_in
from uno_sim.engine.decisions import accept_answer, next_effect
from uno_sim.engine.enums import STEPS, Step
from uno_sim.engine.state import Game, fetch_ahead
from uno_sim.engine.steps import deal, jump_in, lay, scoring, stacking, turn
from uno_sim.jit.intrinsics import (
    address_of,
    at,
    call,
    count_bits,
    lanes_above,
    lanes_equal,
    lowest_bit,
    opaque,
)
from uno_sim.rules import Draw, DrawFour, PlayDrawn

_TURNS_TO_A_ROUND, _ROUNDS_TO_A_DEAL = 3, 3


class Status(IntEnum):
    PLAYING = 0
    WAITING = 1  # for answers from outside, or because every game is over
    RESULTS_FULL = 2
    FAILED = 3  # see `run.failed_game`


def advance(batch_address: int, rounds: int) -> int:
    """The engine's entry point. It plays at most so many rounds, to let Python see Ctrl-C."""
    batch = at(Batch, batch_address)
    for _ in range(rounds):
        if batch.run.failed_game:
            return Status.FAILED
        if batch.run.rows + batch.width > batch.capacity:
            return Status.RESULTS_FULL
        group = batch.groups[batch.run.group]
        _play_round(batch, group)
        if _must_wait(batch, group) and not batch.run.failed_game:
            batch.run.group = (batch.run.group + 1) % batch.group_count
            if batch.run.group == 0:
                return Status.WAITING
            _fetch_group(batch)
    return Status.PLAYING


def _fetch_group(batch: Batch) -> None:
    for slot in range(batch.run.group * LANES, (batch.run.group + 1) * LANES):
        fetch_ahead(game_in(batch, slot), batch.book.seats)


def _must_wait(batch: Batch, group: LaneGroup) -> bool:
    at_queues = lanes_above(group.waiting_for, Step.IDLE)
    idle = lanes_equal(group.waiting_for, Step.IDLE)
    return at_queues | idle == -1 or count_bits(at_queues) >= batch.quorum


def _play_round(batch: Batch, group: LaneGroup) -> None:
    """A loop has a cost however few games it has, so the rarer steps wait for more to gather."""
    _sweep(batch, group, Step.ACCEPT_ANSWER, accept_answer)
    if batch.run.rounds % _ROUNDS_TO_A_DEAL == 0 or batch.group_count > 1:
        _between_games(batch, group)
    # The same source twice: in the first copy, the compiler knows that the rare cases are off.
    if _has_no_rare_option(batch):
        _play_on(batch, group)
    else:
        _play_on(batch, group)
    batch.run.rounds += 1


def _play_on(batch: Batch, group: LaneGroup) -> None:
    _take_effect(batch, group)
    for _ in range(_TURNS_TO_A_ROUND):
        _take_turns(batch, group)
        _consult_queues(batch, group)


def _has_no_rare_option(batch: Batch) -> bool:
    """Both presets have none, whatever the stacking, jump-ins, doubles and seven-zero.

    Keeping a record for a strategy or an observer counts as one.
    """
    options = batch.book.options
    return not (
        batch.observer
        or batch.keeps_history
        or batch.keeps_knowledge
        or batch.anyone_slips
        or batch.anyone_forgets
        or options.draw_four == DrawFour.RESTRICTED
        or options.draw == Draw.UNTIL_PLAYABLE
        or options.play_drawn != PlayDrawn.MAY
    )


def _take_turns(batch: Batch, group: LaneGroup) -> None:
    _sweep(batch, group, Step.RUN_RACE, jump_in.run_race)
    _sweep(batch, group, Step.LAY_NUMBER, _lay_and_go_on)
    _sweep(batch, group, Step.OPEN_RACE, jump_in.open_race)
    _sweep(batch, group, Step.NEXT_TURN, turn.next_turn)
    _sweep(batch, group, Step.DRAW, turn.draw)


def _lay_and_go_on(batch: Batch, game: Game) -> int:
    """The same steps follow nearly every number, so they need not wait for their own sweeps."""
    step = lay.lay(batch, game)
    if step == Step.OPEN_RACE:
        step = jump_in.open_race(batch, game)
    return turn.next_turn(batch, game) if step == Step.NEXT_TURN else step


def _take_effect(batch: Batch, group: LaneGroup) -> None:
    _sweep(batch, group, Step.LAY, lay.lay)
    _sweep(batch, group, Step.NAME_COLOUR, lay.name_colour)
    _sweep(batch, group, Step.SWAP_HANDS, lay.swap_hands)
    _sweep(batch, group, Step.OFFER_DOUBLE, lay.offer_double)
    _sweep(batch, group, Step.NEXT_EFFECT, next_effect)
    _sweep(batch, group, Step.ADD_TO_STACK, stacking.add_to_stack)
    _sweep(batch, group, Step.CALL_UNO, lay.call_uno)
    _sweep(batch, group, Step.ASK_COLOUR, lay.ask_colour)
    _sweep(batch, group, Step.REVERSE, lay.reverse)
    _sweep(batch, group, Step.ASK_SWAP, lay.ask_swap)
    _sweep(batch, group, Step.PASS_HANDS, lay.pass_hands)
    _sweep(batch, group, Step.SKIP, lay.skip)
    _sweep(batch, group, Step.FACE_DRAW, stacking.face_draw)
    _sweep(batch, group, Step.CHALLENGE, stacking.challenge)
    _sweep(batch, group, Step.TAKE_STACK, stacking.take_stack)


def _between_games(batch: Batch, group: LaneGroup) -> None:
    _sweep(batch, group, Step.GO_OUT, lay.go_out)
    _sweep(batch, group, Step.SCORE, scoring.score)
    _sweep(batch, group, Step.START_EPISODE, deal.start_episode)
    _sweep(batch, group, Step.DEAL, deal.deal)


def _sweep(batch: Batch, group: LaneGroup, number: int, step: Callable[[Batch, Game], int]) -> None:
    sweep(batch, lanes_equal(group.waiting_for, number), step, batch)


def sweep(batch: Batch, lanes: int, step: Callable[..., int], context: Any) -> None:
    """Calls `step(context, game)` in these lanes of the group in play, and notes what each returns.

    It finds each game one pass ahead, so that the processor need not wait for the address.
    """
    group, first = (
        batch.groups[batch.run.group],
        batch.first_game + batch.run.group * LANES * batch.stride,
    )
    next_lane = lowest_bit(lanes)
    next_address = first + next_lane * batch.stride
    while lanes:
        lane, address = next_lane, next_address
        lanes &= lanes - 1
        next_lane = lowest_bit(lanes)
        next_address = opaque(first + next_lane * batch.stride)
        group.waiting_for[lane] = step(context, at(Game, address))


def _consult_queues(batch: Batch, group: LaneGroup) -> None:
    asking = lanes_above(group.waiting_for, Step.IDLE)
    while asking:
        number = group.waiting_for[lowest_bit(asking)]
        queue, lanes = batch.queues[number - STEPS], lanes_equal(group.waiting_for, number)
        asking &= ~lanes
        if queue.at_once:
            _consult(batch, queue, lanes)


def consult_queue(batch_address: int, number: int) -> int:
    """An entry point that has one queue answer in every group, so that Python can time it."""
    batch = at(Batch, batch_address)
    for group in range(batch.group_count):
        batch.run.group = group
        _consult(
            batch,
            batch.queues[number],
            lanes_equal(batch.groups[group].waiting_for, STEPS + number),
        )
    batch.run.group = 0
    return 0


def _consult(batch: Batch, queue: DecisionQueue, lanes: int) -> None:
    if not batch.run.failed_game:
        batch.run.lanes = lanes
        if call(queue.answerer, address_of(batch), address_of(queue)):
            batch.run.failed_game, batch.run.raised = batch.run.answering, True
        batch.run.answering = 0
