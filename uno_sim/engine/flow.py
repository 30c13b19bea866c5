"""How a game gets from one step to the next, and tells what happened on the way."""

from uno_sim.cards import CHALLENGE_CODE, CODES, DECLINE_CODE, NUMBERS
from uno_sim.engine.hall import Hall, Person
from uno_sim.engine.luck import one_of
from uno_sim.engine.names import Decision, Event, Step
from uno_sim.engine.rulebook import seat_after
from uno_sim.engine.state import HISTORY, Game
from uno_sim.machine.primitives import address_of, call, loaded, lowest_bit, rarely, select
from uno_sim.machine.records import Lookup

# By decision: the step after a card, a colour or a seat is chosen, and the one after DECLINE.
_AFTER = {
    Decision.LAY: (Step.LAY, Step.DRAW),
    Decision.LAY_DRAWN: (Step.LAY, Step.NEXT_TURN),
    Decision.ANSWER_DRAW: (Step.LAY, Step.TAKE_STACK),
    Decision.DOUBLE: (Step.LAY, Step.CARRY_ON),
    Decision.JUMP_IN: (Step.RUN_RACE, Step.RUN_RACE),
    Decision.NAME_COLOUR: (Step.NAME_COLOUR, Step.IDLE),
    Decision.SWAP: (Step.SWAP_HANDS, Step.IDLE),
}


def _step_after(decision: Decision, choice: int) -> Step:
    chosen, declined = _AFTER[decision]
    if chosen == Step.LAY and NUMBERS.bits >> choice & 1:
        return Step.LAY_NUMBER
    return {DECLINE_CODE: declined, CHALLENGE_CODE: Step.CHALLENGE}.get(choice, chosen)


_STEP_AFTER = Lookup(_step_after(each, choice) for each in Decision for choice in range(CODES))


def ask(hall: Hall, game: Game, decision: int, seat: int, legal: int) -> int:
    """Puts a question to a seat's strategy, unless it has only one answer."""
    game.decision, game.asked, game.legal = decision, seat, legal
    observe(hall, game, Event.ASKED, seat, decision)
    desk = loaded(person_at(hall, game, seat).desk_for[decision])
    return select(legal & (legal - 1), desk, _choose(game, decision, legal))


def accept_answer(hall: Hall, game: Game) -> int:
    return accept(hall, game, game.decision, game.answer)


def accept(hall: Hall, game: Game, decision: int, answer: int) -> int:
    """An answer is a set of legal choices, of which the seat's own stream picks one."""
    if rarely(answer == 0) or rarely(answer & ~game.legal):
        game.answer, hall.run.culprit = answer, address_of(game)
        return Step.IDLE
    chosen = one_of(game.lucks[game.asked], answer)
    observe(hall, game, Event.CHOSE, game.asked, lowest_bit(chosen))
    return _choose(game, decision, chosen)


def _choose(game: Game, decision: int, chosen: int) -> int:
    """`chosen` is a set of one choice."""
    choice = game.choice = lowest_bit(chosen)
    return loaded(_STEP_AFTER[decision * CODES + choice])


def carry_on(hall: Hall, game: Game) -> int:
    """The next of the steps that the top card has set off."""
    to_do = game.to_do
    game.to_do = to_do & (to_do - 1)
    return lowest_bit(to_do)


def next_seat(hall: Hall, game: Game) -> int:
    return seat_after(hall.book, game.mover, game.direction)


def person_at(hall: Hall, game: Game, seat: int) -> Person:
    return hall.people[game.players[seat]]


def announce(hall: Hall, game: Game, event: int, seat: int, value: int) -> None:
    """Records what the whole table sees."""
    if rarely(hall.keeps_history):
        entry = game.history[game.tallies.events & (HISTORY - 1)]
        entry.event, entry.seat, entry.value = event, seat, value
        game.tallies.events += 1
        observe(hall, game, event, seat, value)


def observe(hall: Hall, game: Game, event: int, seat: int, value: int) -> None:
    if rarely(hall.observer):
        entry = hall.run.happening
        entry.event, entry.seat, entry.value = event, seat, value
        call(hall.observer, address_of(hall), address_of(game))
