"""How a game gets from one step to the next: by a strategy's choice, or by the card's effects."""

from uno_sim.cards.card import NUMBERS
from uno_sim.cards.deck import CHALLENGE_CODE, CODES, DECLINE_CODE
from uno_sim.cards.editions import COLOURS
from uno_sim.engine.batch import Batch, PlayerTraits
from uno_sim.engine.enums import Decision, Event, Step
from uno_sim.engine.events import observe
from uno_sim.engine.rng import one_of
from uno_sim.engine.state import Game
from uno_sim.jit.intrinsics import (
    address_of,
    lowest_bit,
    opaque,
    select,
    unlikely,
    without_lowest,
)
from uno_sim.jit.structs import ConstTable

EVERY_COLOUR = (1 << len(COLOURS)) - 1

# By decision: the step after a card, a colour or a seat is chosen, and the one after DECLINE.
_AFTER = {
    Decision.LAY: (Step.LAY, Step.DRAW),
    Decision.LAY_DRAWN: (Step.LAY, Step.NEXT_TURN),
    Decision.ANSWER_DRAW: (Step.LAY, Step.TAKE_STACK),
    Decision.DOUBLE: (Step.LAY, Step.NEXT_EFFECT),
    Decision.EXTEND_SET: (Step.LAY, Step.NEXT_EFFECT),
    Decision.JUMP_IN: (Step.RUN_RACE, Step.RUN_RACE),
    Decision.NAME_COLOUR: (Step.NAME_COLOUR, Step.IDLE),
    Decision.NAME_ROULETTE: (Step.PLAY_ROULETTE, Step.IDLE),
    Decision.SWAP: (Step.SWAP_HANDS, Step.IDLE),
    Decision.NAME_TARGET: (Step.HIT_TARGET, Step.IDLE),
}


def _what_follows(decision: Decision, choice: int) -> Step:
    chosen, declined = _AFTER[decision]
    if chosen == Step.LAY and NUMBERS._bits >> choice & 1:
        return Step.LAY_NUMBER
    return {DECLINE_CODE: declined, CHALLENGE_CODE: Step.CHALLENGE}.get(choice, chosen)


_STEP_AFTER = ConstTable(_what_follows(d, choice) for d in Decision for choice in range(CODES))


def ask(batch: Batch, game: Game, decision: int, seat: int, legal: int) -> int:
    """Puts a decision to a seat's strategy, unless it has only one answer."""
    game.decision, game.asked, game.legal = decision, seat, legal
    observe(batch, game, Event.ASKED, seat, decision)
    queue = opaque(traits_at(batch, game, seat).queue_for[decision])
    return select(without_lowest(legal), queue, _choose(game, decision, legal))


def accept_answer(batch: Batch, game: Game) -> int:
    return accept(batch, game, game.decision, game.answer)


def accept(batch: Batch, game: Game, decision: int, answer: int) -> int:
    """An answer is a set of legal choices, of which the seat's own stream picks one."""
    if unlikely(answer == 0) or unlikely(answer & ~game.legal):
        game.answer, batch.run.failed_game = answer, address_of(game)
        return Step.IDLE
    chosen = one_of(game.rngs[game.asked], answer)
    observe(batch, game, Event.CHOSE, game.asked, lowest_bit(chosen))
    return _choose(game, decision, chosen)


def _choose(game: Game, decision: int, chosen: int) -> int:
    """`chosen` is a set of one choice."""
    choice = game.choice = lowest_bit(chosen)
    return opaque(step_after(decision, choice))


def step_after(decision: int, choice: int) -> int:
    return _STEP_AFTER[decision * CODES + choice]


def next_effect(batch: Batch, game: Game) -> int:
    """The next of the steps that the top card brings about."""
    pending = game.pending_effects
    game.pending_effects = pending & (pending - 1)
    return lowest_bit(pending)


def traits_at(batch: Batch, game: Game, seat: int) -> PlayerTraits:
    return batch.people[game.players[seat]]
