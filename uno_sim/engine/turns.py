"""An ordinary turn, up to the card that it lays."""

from uno_sim.engine.flow import announce, ask, next_seat, observe, person_at
from uno_sim.engine.hall import Hall
from uno_sim.engine.hands import draw_card, make_draw, playable
from uno_sim.engine.luck import happens
from uno_sim.engine.names import DECLINE, Decision, Event, Step
from uno_sim.engine.notes import note_drew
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
    return select(cards, cards | hall.book.free_draw, DECLINE)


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
    seat, hand = game.mover, game.seats[game.mover].hand
    size_before = hand.size
    fits = _draw_and_try(hall, game, seat)
    if rarely(hall.book.options.draw == Draw.UNTIL_PLAYABLE):
        size = size_before
        while not fits and hand.size > size:
            size = hand.size
            fits = _draw_and_try(hall, game, seat)
    note_drew(hall, game)
    announce(hall, game, Event.DREW, seat, hand.size - size_before)
    return ask(hall, game, Decision.LAY_DRAWN, seat, drawn_choices(hall, fits))


def _draw_and_try(hall: Hall, game: Game, seat: int) -> int:
    """The bit of the card drawn, if it is playable."""
    card = draw_card(hall, game, seat)
    return playable(hall.book, game, game.seats[seat].hand) & 1 << card


def drawn_choices(hall: Hall, fitting_card: int) -> int:
    play_drawn = hall.book.options.play_drawn
    card = select(play_drawn == PlayDrawn.NEVER, 0, fitting_card)
    return card | select((play_drawn == PlayDrawn.MUST) & (card != 0), 0, DECLINE)
