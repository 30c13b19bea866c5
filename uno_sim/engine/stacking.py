"""Draw Twos and Wild Draw Fours: the stack, the reply and the challenge."""

from uno_sim.cards import DRAW_FOUR_CARD
from uno_sim.engine.flow import announce, ask, carry_on, next_seat
from uno_sim.engine.hall import Hall
from uno_sim.engine.hands import holds_colour, make_draw
from uno_sim.engine.laying import on_own_turn
from uno_sim.engine.names import CHALLENGE, DECLINE, Decision, Event, Step
from uno_sim.engine.notes import show_hand
from uno_sim.engine.rulebook import seat_after
from uno_sim.engine.state import Game
from uno_sim.engine.turns import out_of_turns
from uno_sim.machine.primitives import select
from uno_sim.rules import DrawFour

_FAILED_CHALLENGE = 2  # cards on top of the four


def add_to_stack(hall: Hall, game: Game) -> int:
    four = game.top == DRAW_FOUR_CARD
    game.tallies.turns += game.decision == Decision.ANSWER_DRAW
    # A jumper's card acts in place of its twin, so the sum stays.
    game.owed += select(game.decision == Decision.JUMP_IN, 0, select(four, 4, 2))
    may_challenge = hall.book.options.draw_four == DrawFour.CHALLENGE
    game.challengeable = may_challenge & four & on_own_turn(game)
    game.honest = not holds_colour(game.seats[game.mover].hand, game.colour)
    return carry_on(hall, game)


def face_draw(hall: Hall, game: Game) -> int:
    if out_of_turns(hall, game):
        return Step.SCORE
    game.mover = next_seat(hall, game)
    return ask(hall, game, Decision.ANSWER_DRAW, game.mover, answer_choices(hall, game))


def answer_choices(hall: Hall, game: Game) -> int:
    replies = hall.book.replies[int(game.top == DRAW_FOUR_CARD)]
    cards = game.seats[game.mover].hand.kinds & replies
    return cards | DECLINE | select(game.challengeable, CHALLENGE, 0)


def take_stack(hall: Hall, game: Game) -> int:
    make_draw(hall, game, game.mover, game.owed, Event.TOOK)
    game.owed = 0
    return Step.NEXT_TURN


def challenge(hall: Hall, game: Game) -> int:
    accused = seat_after(hall.book, game.mover, -game.direction)
    show_hand(hall, game, game.seats[accused].hand, game.mover)
    announce(hall, game, Event.CHALLENGED, game.mover, int(not game.honest))
    if game.honest:
        game.owed += _FAILED_CHALLENGE
    else:
        game.mover = accused  # who takes the four, after which it is the challenger's turn
    return Step.TAKE_STACK
