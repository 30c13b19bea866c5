"""An ordinary turn, up to the card that it lays."""

from uno_sim.engine.flow import announce, ask, next_seat, observe, person_at
from uno_sim.engine.hall import Hall
from uno_sim.engine.hands import NO_CARD, draw_card, make_draw, playable
from uno_sim.engine.luck import happens
from uno_sim.engine.names import DECLINE, Decision, Event, Step
from uno_sim.engine.state import Game
from uno_sim.machine.primitives import rarely, select
from uno_sim.rules import Draw, PlayDrawn


def next_turn(hall: Hall, game: Game) -> int:
    if out_of_turns(hall, game):
        return Step.SCORE
    game.mover = next_seat(hall, game)
    game.tallies.turns += 1
    if rarely(hall.anyone_slips):
        _earn_penalties(hall, game)
    return ask(hall, game, Decision.LAY, game.mover, turn_choices(hall, game))


def turn_choices(hall: Hall, game: Game) -> int:
    cards = playable(hall.book, game, game.seats[game.mover].hand)
    return cards | select(hall.book.options.voluntary_draw | (cards == 0), DECLINE, 0)


def out_of_turns(hall: Hall, game: Game) -> bool:
    return rarely(game.tallies.turns >= hall.book.options.max_turns)


def _earn_penalties(hall: Hall, game: Game) -> None:
    for penalty in range(hall.book.penalty_count):
        chance = person_at(hall, game, game.mover).slips[penalty]
        if chance > 0 and happens(game.trait_luck, chance):
            observe(hall, game, Event.SLIPPING, game.mover, penalty)
            make_draw(hall, game, game.mover, hall.book.penalties[penalty], Event.SLIPPED)


def draw(hall: Hall, game: Game) -> int:
    """The seat draws in place of laying."""
    options, seat = hall.book.options, game.seats[game.mover]
    size_before = seat.hand.size
    while True:
        card = draw_card(hall, game, game.mover)
        fits = playable(hall.book, game, seat.hand) & 1 << card
        if options.draw == Draw.ONE or fits or card == NO_CARD:
            break
    seat.drew_on[game.colour] += 1
    # Where it cannot be laid at once, keeping the last card drawn says nothing of its colour.
    seat.hand.ruled_out[game.colour] = seat.hand.received - (options.play_drawn == PlayDrawn.NEVER)
    announce(hall, game, Event.DREW, game.mover, seat.hand.size - size_before)
    return ask(hall, game, Decision.LAY_DRAWN, game.mover, drawn_choices(hall, fits))


def drawn_choices(hall: Hall, fitting_card: int) -> int:
    play_drawn = hall.book.options.play_drawn
    card = select(play_drawn == PlayDrawn.NEVER, 0, fitting_card)
    return card | select((play_drawn == PlayDrawn.MUST) & (card != 0), 0, DECLINE)
