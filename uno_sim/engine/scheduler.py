"""Takes a batch of games through their steps.

One game is a chain of branches that no processor can predict. The games that all wait for the same
step run through a loop with almost none. So each slot holds the number of what its game waits for,
and one vector comparison finds those in a bay of 64 that wait for a given step or desk.
"""

from collections.abc import Callable
from enum import IntEnum
from typing import Any

from uno_sim.engine import dealing, laying, racing, scoring, stacking, turns
from uno_sim.engine.flow import accept_answer, carry_on
from uno_sim.engine.hall import LANES, Bay, Desk, Hall, game_in
from uno_sim.engine.names import STEPS, Step
from uno_sim.engine.state import Game, fetch_ahead
from uno_sim.machine.primitives import (
    address_of,
    at,
    call,
    count_bits,
    lanes_above,
    lanes_equal,
    loaded,
    lowest_bit,
)
from uno_sim.rules import Draw, DrawFour, PlayDrawn

_TURNS_TO_A_ROUND, _ROUNDS_TO_A_DEAL = 3, 3


class Status(IntEnum):
    PLAYING = 0
    WAITING = 1  # for answers from outside, or because every game is over
    RESULTS_FULL = 2
    FAILED = 3  # see `run.culprit`


def advance(hall_address: int, rounds: int) -> int:
    """The engine's entry point. It plays at most so many rounds, to let Python see Ctrl-C."""
    hall = at(Hall, hall_address)
    for _ in range(rounds):
        if hall.run.culprit:
            return Status.FAILED
        if hall.run.rows + hall.width > hall.capacity:
            return Status.RESULTS_FULL
        bay = hall.bays[hall.run.bay]
        _play_round(hall, bay)
        if _must_wait(hall, bay) and not hall.run.culprit:
            hall.run.bay = (hall.run.bay + 1) % hall.bay_count
            if hall.run.bay == 0:
                return Status.WAITING
            _fetch_bay(hall)
    return Status.PLAYING


def _fetch_bay(hall: Hall) -> None:
    for slot in range(hall.run.bay * LANES, (hall.run.bay + 1) * LANES):
        fetch_ahead(game_in(hall, slot), hall.book.seats)


def _must_wait(hall: Hall, bay: Bay) -> bool:
    at_desks = lanes_above(bay.waiting_for, Step.IDLE)
    idle = lanes_equal(bay.waiting_for, Step.IDLE)
    return at_desks | idle == -1 or count_bits(at_desks) >= hall.quorum


def _play_round(hall: Hall, bay: Bay) -> None:
    """A loop has a cost however few games it has, so the rarer steps wait for more to gather."""
    _sweep(hall, bay, Step.ACCEPT_ANSWER, accept_answer)
    if hall.run.rounds % _ROUNDS_TO_A_DEAL == 0 or hall.bay_count > 1:
        _between_games(hall, bay)
    # The same source twice: in the first copy, the compiler knows that the rare cases are off.
    if _has_no_rare_option(hall):
        _play_on(hall, bay)
    else:
        _play_on(hall, bay)
    hall.run.rounds += 1


def _play_on(hall: Hall, bay: Bay) -> None:
    _take_effect(hall, bay)
    for _ in range(_TURNS_TO_A_ROUND):
        _take_turns(hall, bay)
        _consult_desks(hall, bay)


def _has_no_rare_option(hall: Hall) -> bool:
    """Both presets have none, whatever the stacking, jump-ins, doubles and seven-zero.

    Keeping a record for a strategy or an observer counts as one.
    """
    options = hall.book.options
    return not (
        hall.observer
        or hall.keeps_history
        or hall.keeps_notes
        or hall.anyone_slips
        or hall.anyone_forgets
        or options.draw_four == DrawFour.RESTRICTED
        or options.draw == Draw.UNTIL_PLAYABLE
        or options.play_drawn != PlayDrawn.MAY
    )


def _take_turns(hall: Hall, bay: Bay) -> None:
    _sweep(hall, bay, Step.RUN_RACE, racing.run_race)
    _sweep(hall, bay, Step.LAY_NUMBER, _lay_and_go_on)
    _sweep(hall, bay, Step.OPEN_RACE, racing.open_race)
    _sweep(hall, bay, Step.NEXT_TURN, turns.next_turn)
    _sweep(hall, bay, Step.DRAW, turns.draw)


def _lay_and_go_on(hall: Hall, game: Game) -> int:
    """The same steps follow nearly every number, so they need not wait for their own sweeps."""
    step = laying.lay(hall, game)
    if step == Step.OPEN_RACE:
        step = racing.open_race(hall, game)
    return turns.next_turn(hall, game) if step == Step.NEXT_TURN else step


def _take_effect(hall: Hall, bay: Bay) -> None:
    _sweep(hall, bay, Step.LAY, laying.lay)
    _sweep(hall, bay, Step.NAME_COLOUR, laying.name_colour)
    _sweep(hall, bay, Step.SWAP_HANDS, laying.swap_hands)
    _sweep(hall, bay, Step.OFFER_DOUBLE, laying.offer_double)
    _sweep(hall, bay, Step.CARRY_ON, carry_on)
    _sweep(hall, bay, Step.ADD_TO_STACK, stacking.add_to_stack)
    _sweep(hall, bay, Step.CALL_UNO, laying.call_uno)
    _sweep(hall, bay, Step.ASK_COLOUR, laying.ask_colour)
    _sweep(hall, bay, Step.REVERSE, laying.reverse)
    _sweep(hall, bay, Step.ASK_SWAP, laying.ask_swap)
    _sweep(hall, bay, Step.PASS_HANDS, laying.pass_hands)
    _sweep(hall, bay, Step.SKIP, laying.skip)
    _sweep(hall, bay, Step.FACE_DRAW, stacking.face_draw)
    _sweep(hall, bay, Step.CHALLENGE, stacking.challenge)
    _sweep(hall, bay, Step.TAKE_STACK, stacking.take_stack)


def _between_games(hall: Hall, bay: Bay) -> None:
    _sweep(hall, bay, Step.GO_OUT, laying.go_out)
    _sweep(hall, bay, Step.SCORE, scoring.score)
    _sweep(hall, bay, Step.SIT_DOWN, dealing.sit_down)
    _sweep(hall, bay, Step.DEAL, dealing.deal)


def _sweep(hall: Hall, bay: Bay, number: int, step: Callable[[Hall, Game], int]) -> None:
    sweep(hall, lanes_equal(bay.waiting_for, number), step, hall)


def sweep(hall: Hall, lanes: int, step: Callable[..., int], context: Any) -> None:
    """Calls `step(context, game)` in these lanes of the bay in play, and notes what each returns.

    It finds each game one pass ahead, so that the processor need not wait for the address.
    """
    bay, first = hall.bays[hall.run.bay], hall.first_game + hall.run.bay * LANES * hall.stride
    next_lane = lowest_bit(lanes)
    next_address = first + next_lane * hall.stride
    while lanes:
        lane, address = next_lane, next_address
        lanes &= lanes - 1
        next_lane = lowest_bit(lanes)
        next_address = loaded(first + next_lane * hall.stride)
        bay.waiting_for[lane] = step(context, at(Game, address))


def _consult_desks(hall: Hall, bay: Bay) -> None:
    asking = lanes_above(bay.waiting_for, Step.IDLE)
    while asking:
        number = bay.waiting_for[lowest_bit(asking)]
        desk, lanes = hall.desks[number - STEPS], lanes_equal(bay.waiting_for, number)
        asking &= ~lanes
        if desk.at_once:
            _consult(hall, desk, lanes)


def consult_desk(hall_address: int, number: int) -> int:
    """An entry point that has one desk answer in every bay, so that Python can time it."""
    hall = at(Hall, hall_address)
    for bay in range(hall.bay_count):
        hall.run.bay = bay
        _consult(hall, hall.desks[number], lanes_equal(hall.bays[bay].waiting_for, STEPS + number))
    hall.run.bay = 0
    return 0


def _consult(hall: Hall, desk: Desk, lanes: int) -> None:
    if not hall.run.culprit:
        hall.run.lanes = lanes
        if call(desk.answerer, address_of(hall), address_of(desk)):
            hall.run.culprit, hall.run.raised = hall.run.answering, True
        hall.run.answering = 0
