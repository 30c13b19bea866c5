"""Draw Twos and Wild Draw Fours: the stack, the reply and the challenge."""

from uno_sim.cards import DRAW_FOUR_CARD
from uno_sim.engine.batch import Batch
from uno_sim.engine.decisions import announce, ask, next_effect, next_seat
from uno_sim.engine.enums import CHALLENGE, DECLINE, Decision, Event, Step
from uno_sim.engine.knowledge import show_hand
from uno_sim.engine.piles import holds_colour, make_draw
from uno_sim.engine.rulebook import seat_after
from uno_sim.engine.state import Game
from uno_sim.engine.steps.lay import on_own_turn
from uno_sim.engine.steps.turn import out_of_turns
from uno_sim.jit.intrinsics import select
from uno_sim.rules import DrawFour

_FAILED_CHALLENGE = 2  # cards on top of the four


def add_to_stack(batch: Batch, game: Game) -> int:
    four = game.top == DRAW_FOUR_CARD
    game.tallies.turns += game.decision == Decision.ANSWER_DRAW
    # A jumper's card acts in place of its twin, so the sum stays.
    game.owed += select(game.decision == Decision.JUMP_IN, 0, select(four, 4, 2))
    may_challenge = batch.book.options.draw_four == DrawFour.CHALLENGE
    game.challengeable = may_challenge & four & on_own_turn(game)
    game.honest = not holds_colour(game.seats[game.mover].hand, game.colour)
    return next_effect(batch, game)


def face_draw(batch: Batch, game: Game) -> int:
    if out_of_turns(batch, game):
        return Step.SCORE
    game.mover = next_seat(batch, game)
    return ask(batch, game, Decision.ANSWER_DRAW, game.mover, answer_choices(batch, game))


def answer_choices(batch: Batch, game: Game) -> int:
    replies = batch.book.replies[int(game.top == DRAW_FOUR_CARD)]
    cards = game.seats[game.mover].hand.kinds & replies
    return cards | DECLINE | select(game.challengeable, CHALLENGE, 0)


def take_stack(batch: Batch, game: Game) -> int:
    make_draw(batch, game, game.mover, game.owed, Event.TOOK)
    game.owed = 0
    return Step.NEXT_TURN


def challenge(batch: Batch, game: Game) -> int:
    accused = seat_after(batch.book, game.mover, -game.direction)
    show_hand(batch, game, game.seats[accused].hand, game.mover)
    announce(batch, game, Event.CHALLENGED, game.mover, int(not game.honest))
    if game.honest:
        game.owed += _FAILED_CHALLENGE
    else:
        game.mover = accused  # who takes the four, after which it is the challenger's turn
    return Step.TAKE_STACK
