"""Takes a batch of games through their queues.

One game is a chain of branches that no processor can predict. A queue of games that all wait for
the same step runs through a loop with almost none.
"""

from collections.abc import Callable
from enum import IntEnum

from uno_sim.engine import dealing, laying, racing, scoring, stacking, turns
from uno_sim.engine.flow import carry_on, choose, observe
from uno_sim.engine.hall import Hall
from uno_sim.engine.luck import any_bit
from uno_sim.engine.names import STEPS, Event, Step
from uno_sim.engine.state import Game
from uno_sim.machine.primitives import address_of, at, call, rarely


class Status(IntEnum):
    PLAYING = 0
    WAITING = 1  # for answers from outside, or because every game is over
    RESULTS_FULL = 2
    FAILED = 3  # see `run.culprit`


def advance(hall_address: int, rounds: int) -> int:
    """The engine's entry point. It plays at most so many rounds, to let Python see Ctrl-C."""
    hall = at(Hall, hall_address)
    for _ in range(rounds):
        if hall.run.rows + hall.width > hall.capacity:
            return Status.RESULTS_FULL
        moves_before = hall.run.moves
        _consult_strategies(hall)
        if hall.run.culprit:
            return Status.FAILED
        _take_steps(hall)
        if hall.run.moves == moves_before:
            return Status.WAITING
    return Status.PLAYING


def _take_steps(hall: Hall) -> None:
    """In an order that takes most games through a whole turn."""
    _sweep(hall, Step.DRAW, turns.draw)
    _sweep(hall, Step.RUN_RACE, racing.run_race)
    _sweep(hall, Step.LAY, laying.lay)
    _sweep(hall, Step.OFFER_DOUBLE, laying.offer_double)
    _sweep(hall, Step.CARRY_ON, carry_on)
    _sweep(hall, Step.ADD_TO_STACK, stacking.add_to_stack)
    _sweep(hall, Step.GO_OUT, laying.go_out)
    _sweep(hall, Step.SCORE, scoring.score)
    _sweep(hall, Step.SIT_DOWN, dealing.sit_down)
    _sweep(hall, Step.DEAL, dealing.deal)
    _sweep(hall, Step.CALL_UNO, laying.call_uno)
    _sweep(hall, Step.ASK_COLOUR, laying.ask_colour)
    _sweep(hall, Step.NAME_COLOUR, laying.name_colour)
    _sweep(hall, Step.REVERSE, laying.reverse)
    _sweep(hall, Step.ASK_SWAP, laying.ask_swap)
    _sweep(hall, Step.SWAP_HANDS, laying.swap_hands)
    _sweep(hall, Step.PASS_HANDS, laying.pass_hands)
    _sweep(hall, Step.OPEN_RACE, racing.open_race)
    _sweep(hall, Step.SKIP, laying.skip)
    _sweep(hall, Step.FACE_DRAW, stacking.face_draw)
    _sweep(hall, Step.CHALLENGE, stacking.challenge)
    _sweep(hall, Step.TAKE_STACK, stacking.take_stack)
    _sweep(hall, Step.NEXT_TURN, turns.next_turn)


def _consult_strategies(hall: Hall) -> None:
    for number in range(STEPS, hall.queue_count):
        queue = hall.queues[number]
        if queue.size and queue.answerer:
            hall.run.answering = number
            if call(queue.answerer, address_of(hall), address_of(queue)):
                hall.run.culprit = queue.games[queue.progress]
                return
            hall.run.answering = 0
        elif not queue.answered:
            continue
        queue.answered = False
        _sweep(hall, number, _accept_answer)


def _accept_answer(hall: Hall, game: Game) -> int:
    """An answer is a set of legal choices, of which the seat's own stream picks one."""
    if rarely((game.answer == 0) | (game.answer & ~game.legal != 0)):
        hall.run.culprit = address_of(game)
        return Step.IDLE
    choice = any_bit(game.seats[game.asked].luck, game.answer)
    observe(hall, game, Event.CHOSE, game.asked, choice)
    return choose(game, choice)


def _sweep(hall: Hall, number: int, step: Callable[[Hall, Game], int]) -> None:
    queue = hall.queues[number]
    waiting, games = queue.size, queue.games
    queue.size = 0
    hall.run.moves += waiting
    for place in range(waiting):
        address = games[place]
        onward = hall.queues[step(hall, at(Game, address))]
        onward.games[onward.size] = address
        onward.size += 1
