"""The steps, decisions and events of a game."""

from enum import IntEnum, auto

from uno_sim.cards.deck import CHALLENGE_CODE, DECLINE_CODE
from uno_sim.jit.structs import ConstTable

NOBODY = -1
DECLINE = 1 << DECLINE_CODE  # to draw, or to keep the card in question
CHALLENGE = 1 << CHALLENGE_CODE
ANY_CARD = ~(DECLINE | CHALLENGE)


class Step(IntEnum):
    # The effects that a card can have, in the order in which they happen.
    OFFER_MORE = 0
    SHED = auto()
    ADD_TO_STACK = auto()
    GO_OUT = auto()
    CALL_UNO = auto()
    REVERSE = auto()
    ASK_SWAP = auto()
    PASS_HANDS = auto()
    SHUFFLE_HANDS = auto()
    FLIP = auto()
    ASK_COLOUR = auto()
    LAST_DRAW = auto()  # for a Wild Draw Colour that has ended the game
    ASK_TARGET = auto()
    AFTER_LAY = auto()
    OPEN_RACE = auto()
    SKIP = auto()
    FACE_ROULETTE = auto()
    FACE_DRAW = auto()
    AGAIN = auto()
    NEXT_TURN = auto()
    # What follows a choice.
    ACCEPT_ANSWER = auto()
    LAY = auto()
    LAY_NUMBER = auto()  # the same, where it is a number that is laid
    DRAW = auto()
    NEXT_EFFECT = auto()
    NAME_COLOUR = auto()
    SWAP_HANDS = auto()
    HIT_TARGET = auto()
    RUN_RACE = auto()
    TAKE_STACK = auto()
    CHALLENGE = auto()
    PLAY_ROULETTE = auto()
    # The second half of NEXT_TURN, if a house rule may bar cards.
    OFFER_TURN = auto()
    OFFER_DRAW = auto()  # the same, where no card fits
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
    EXTEND_SET = auto()
    NAME_ROULETTE = auto()
    NAME_TARGET = auto()


DECISIONS = len(Decision)
NO_DECISION = DECISIONS


class Hook(IntEnum):
    """Where a house rule can take part."""

    ALLOWS = 0
    BEFORE_TURN = auto()
    AFTER_LAY = auto()
    ALSO_PLAYABLE = auto()
    CARDS_TO_TAKE = auto()


class Event(IntEnum):
    """What happens in a game. Each event has a seat and a value.

    A strategy's history has those that the whole table sees. A new event takes the next number.
    """

    # The value is a card.
    LAID = 0
    LAID_DRAWN = auto()
    STACKED = auto()  # a deflection too
    DOUBLED = auto()
    JUMPED_IN = auto()
    OPENED = auto()
    # The value is a number of cards, already taken.
    DREW = auto()  # in place of laying
    TOOK = auto()  # for a draw card, a stack, a challenge, a roulette or a house rule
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
    # The whole table sees these. The value is a card.
    ADDED_TO_SET = auto()
    SHED = auto()
    TURNED_PAST = auto()  # at the opening, under `first_number`
    REVEALED = auto()  # taken in a roulette; TOOK follows the last
    # And these.
    SHUFFLED_HANDS = auto()  # each card is then RECEIVED
    WENT_AGAIN = auto()
    WENT_OUT = auto()  # under `play_on`; the value is the seat's place
    KNOCKED_OUT = auto()  # the cards that it held
    REVERSED = auto()  # by a house rule
    # Only an observer learns of these. All but the first come from a house rule.
    HOLDS = auto()  # the number of cards in a hand that has just come from another seat
    BARRED = auto()  # the card
    ORDERED_SKIP = auto()  # the seats to be passed over
    ORDERED_AGAIN = auto()
    # In Flip, the whole table sees these two, which are of the seat that laid the Flip.
    FLIPPED = auto()  # 1 if the side is now dark
    CAME_UP = auto()  # the new top card
    # Only an observer learns of these. The value is a card.
    TURNED_TO = auto()  # the new front of each card in each hand, between FLIPPED and CAME_UP
    BACK = auto()  # of the card that the next event receives, lays or turns up
    # The whole table sees these. The value is the other seat.
    TARGETED = auto()
    GAVE = auto()  # by a house rule, the card that the other has just RECEIVED
    # Only an observer learns of these, which come from a house rule.
    ALLOWED = auto()  # the card, which does not match
    ORDERED_DRAW = auto()  # the cards that the seat is to take instead


# The decisions that lay a card, and the event that says so.
LAYING = {
    Decision.LAY: Event.LAID,
    Decision.LAY_DRAWN: Event.LAID_DRAWN,
    Decision.ANSWER_DRAW: Event.STACKED,
    Decision.DOUBLE: Event.DOUBLED,
    Decision.JUMP_IN: Event.JUMPED_IN,
    Decision.EXTEND_SET: Event.ADDED_TO_SET,
}
EVENT_OF_LAYING = ConstTable(LAYING.get(decision, 0) for decision in Decision)
LAYS_A_CARD = sum(1 << decision for decision in LAYING)  # a bit for each

CARD_EVENTS = (
    *LAYING.values(),
    *(Event.OPENED, Event.SHED, Event.TURNED_PAST, Event.REVEALED, Event.CAME_UP),
)
HAS_A_CARD = sum(1 << event for event in CARD_EVENTS)  # a bit for each
HAS_A_SEAT = sum(1 << event for event in (Event.SWAPPED, Event.TARGETED, Event.GAVE))
