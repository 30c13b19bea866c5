"""An ordinary turn, up to the card that it lays."""

from uno_sim.engine.batch import Batch
from uno_sim.engine.decisions import announce, ask, next_seat, observe, traits_at
from uno_sim.engine.enums import DECLINE, Decision, Event, Step
from uno_sim.engine.knowledge import note_drew
from uno_sim.engine.piles import draw_card, make_draw, playable
from uno_sim.engine.rng import happens
from uno_sim.engine.state import Game
from uno_sim.jit.intrinsics import select, unlikely
from uno_sim.rules import Draw, PlayDrawn


def next_turn(batch: Batch, game: Game) -> int:
    if out_of_turns(batch, game):
        return Step.SCORE
    game.mover = next_seat(batch, game)
    game.tallies.turns += 1
    if unlikely(batch.anyone_slips):
        _earn_penalties(batch, game)
    return ask(batch, game, Decision.LAY, game.mover, turn_choices(batch, game))


def turn_choices(batch: Batch, game: Game) -> int:
    cards = playable(batch.book, game, game.seats[game.mover].hand)
    return select(cards, cards | batch.book.free_draw, DECLINE)


def out_of_turns(batch: Batch, game: Game) -> bool:
    return unlikely(game.tallies.turns >= batch.book.options.max_turns)


def _earn_penalties(batch: Batch, game: Game) -> None:
    for penalty in range(batch.book.penalty_count):
        chance = traits_at(batch, game, game.mover).slips[penalty]
        if chance > 0 and happens(game.trait_rng, chance):
            observe(batch, game, Event.SLIPPING, game.mover, penalty)
            make_draw(batch, game, game.mover, batch.book.penalties[penalty], Event.SLIPPED)


def draw(batch: Batch, game: Game) -> int:
    """The seat draws in place of laying."""
    seat, hand = game.mover, game.seats[game.mover].hand
    size_before = hand.size
    fits = _draw_and_try(batch, game, seat)
    if unlikely(batch.book.options.draw == Draw.UNTIL_PLAYABLE):
        size = size_before
        while not fits and hand.size > size:
            size = hand.size
            fits = _draw_and_try(batch, game, seat)
    note_drew(batch, game)
    announce(batch, game, Event.DREW, seat, hand.size - size_before)
    return ask(batch, game, Decision.LAY_DRAWN, seat, drawn_choices(batch, fits))


def _draw_and_try(batch: Batch, game: Game, seat: int) -> int:
    """The bit of the card drawn, if it is playable."""
    card = draw_card(batch, game, seat)
    return playable(batch.book, game, game.seats[seat].hand) & 1 << card


def drawn_choices(batch: Batch, fitting_card: int) -> int:
    play_drawn = batch.book.options.play_drawn
    card = select(play_drawn == PlayDrawn.NEVER, 0, fitting_card)
    return card | select((play_drawn == PlayDrawn.MUST) & (card != 0), 0, DECLINE)
