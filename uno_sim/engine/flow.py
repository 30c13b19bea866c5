"""How a game gets from one step to the next, and tells what happened on the way."""

from uno_sim.cards import CHALLENGE_CODE, CODES, DECLINE_CODE, KINDS
from uno_sim.engine.hall import Hall, Person
from uno_sim.engine.names import Decision, Event, Step
from uno_sim.engine.rulebook import seat_after
from uno_sim.engine.state import HISTORY, Game
from uno_sim.machine.primitives import address_of, call, lowest_bit, rarely, select
from uno_sim.machine.records import Lookup

_AFTER_CHOOSING_AND_DECLINING = {
    Decision.LAY: (Step.LAY, Step.DRAW),
    Decision.LAY_DRAWN: (Step.LAY, Step.NEXT_TURN),
    Decision.ANSWER_DRAW: (Step.LAY, Step.TAKE_STACK),
    Decision.DOUBLE: (Step.LAY, Step.CARRY_ON),
    Decision.JUMP_IN: (Step.RUN_RACE, Step.RUN_RACE),
    Decision.NAME_COLOUR: (Step.NAME_COLOUR, Step.IDLE),
    Decision.SWAP: (Step.SWAP_HANDS, Step.IDLE),
}
_STEP_AFTER = Lookup(
    chosen
    if code < KINDS
    else {DECLINE_CODE: declined, CHALLENGE_CODE: Step.CHALLENGE}.get(code, 0)
    for chosen, declined in _AFTER_CHOOSING_AND_DECLINING.values()
    for code in range(CODES)
)


def ask(hall: Hall, game: Game, decision: int, seat: int, legal: int) -> int:
    """Puts a question to a seat's strategy, unless it has only one answer."""
    game.decision, game.asked, game.legal = decision, seat, legal
    observe(hall, game, Event.ASKED, seat, decision)
    strategy = person_at(hall, game, seat).queue_for[decision]
    return select(legal & (legal - 1), strategy, choose(game, lowest_bit(legal)))


def choose(game: Game, choice: int) -> int:
    game.choice = choice
    return _STEP_AFTER[game.decision * CODES + choice]


def carry_on(hall: Hall, game: Game) -> int:
    """The next of the steps that the top card has set off."""
    to_do = game.to_do
    game.to_do = to_do & (to_do - 1)
    return lowest_bit(to_do)


def next_seat(hall: Hall, game: Game) -> int:
    return seat_after(hall.book, game.mover, game.direction)


def person_at(hall: Hall, game: Game, seat: int) -> Person:
    return hall.people[game.seats[seat].player]


def announce(hall: Hall, game: Game, event: int, seat: int, value: int) -> None:
    """Records what the whole table sees."""
    entry = game.history[game.tallies.events & (HISTORY - 1)]
    entry.event, entry.seat, entry.value = event, seat, value
    game.tallies.events += 1
    observe(hall, game, event, seat, value)


def observe(hall: Hall, game: Game, event: int, seat: int, value: int) -> None:
    if rarely(hall.observer):
        entry = hall.run.happening
        entry.event, entry.seat, entry.value = event, seat, value
        call(hall.observer, address_of(hall), address_of(game))
