"""The steps, decisions and events of a game."""

from enum import IntEnum, auto

from uno_sim.cards import CHALLENGE_CODE, DECLINE_CODE

NOBODY = -1
DECLINE = 1 << DECLINE_CODE  # to draw, or to keep the card in question
CHALLENGE = 1 << CHALLENGE_CODE


class Step(IntEnum):
    # What a card can set off, in the order in which it happens.
    OFFER_DOUBLE = 0
    ADD_TO_STACK = auto()
    GO_OUT = auto()
    CALL_UNO = auto()
    ASK_COLOUR = auto()
    REVERSE = auto()
    ASK_SWAP = auto()
    PASS_HANDS = auto()
    OPEN_RACE = auto()
    SKIP = auto()
    FACE_DRAW = auto()
    NEXT_TURN = auto()
    # What follows a choice.
    ACCEPT_ANSWER = auto()
    LAY = auto()
    LAY_NUMBER = auto()  # the same, where it is a number that is laid
    DRAW = auto()
    NEXT_EFFECT = auto()
    NAME_COLOUR = auto()
    SWAP_HANDS = auto()
    RUN_RACE = auto()
    TAKE_STACK = auto()
    CHALLENGE = auto()
    # Between games.
    SCORE = auto()
    START_EPISODE = auto()
    DEAL = auto()
    IDLE = auto()


STEPS = len(Step)


class Decision(IntEnum):
    """A choice is a card, DECLINE or CHALLENGE; a colour; or a seat, counted from the chooser."""

    LAY = 0
    LAY_DRAWN = auto()
    ANSWER_DRAW = auto()
    DOUBLE = auto()
    JUMP_IN = auto()
    NAME_COLOUR = auto()
    SWAP = auto()


DECISIONS = len(Decision)
NO_DECISION = DECISIONS
WAYS_TO_LAY = Decision.JUMP_IN + 1


class Event(IntEnum):
    """What happens in a game. Each event has a seat and a value."""

    # The value is a card. The first five are numbered as the decisions that lay one.
    LAID = 0
    LAID_DRAWN = auto()
    STACKED = auto()
    DOUBLED = auto()
    JUMPED_IN = auto()
    OPENED = auto()
    # The value is a number of cards, already taken.
    DREW = auto()  # in place of laying
    TOOK = auto()  # for a Draw Two, a Wild Draw Four, a stack or a challenge
    CAUGHT = auto()  # for not calling UNO
    SLIPPED = auto()  # for one of `penalties`
    RESHUFFLED = auto()
    # The others that the whole table sees.
    NAMED = auto()  # the colour
    SKIPPED = auto()
    CHALLENGED = auto()  # 1 if the challenge is won
    SWAPPED = auto()  # the other seat
    PASSED_HANDS = auto()
    # Only an observer learns of these.
    DEALING = auto()  # comes again if the cards have to be dealt again
    RECEIVED = auto()  # the card
    ASKED = auto()  # the decision, also where `game.legal` leaves no choice
    CHOSE = auto()  # the choice, where there was more than one
    FORGOT_UNO = auto()  # 1 if somebody noticed
    SLIPPING = auto()  # the place of the penalty in `penalties`
    IN_TIME = auto()  # a seat that enters a race is quick enough
    ENDED = auto()  # the seat is the winner, or NOBODY
