"""An ordinary turn, up to the card that it lays."""

from uno_sim.cards.deck import NO_CARD
from uno_sim.engine.batch import Batch
from uno_sim.engine.decisions import ask, traits_at
from uno_sim.engine.enums import ANY_CARD, DECLINE, Decision, Event, Hook, Step
from uno_sim.engine.events import observe
from uno_sim.engine.fun import count_turn
from uno_sim.engine.house_rules import cards_by_house_rules, let_house_rules_act
from uno_sim.engine.knowledge import note_drew
from uno_sim.engine.legal import permitted, playable, widened
from uno_sim.engine.piles import draw_card, finish_drawing, impose_draw
from uno_sim.engine.rng import happens
from uno_sim.engine.seats import is_at_limit, is_in_game, is_stopped, next_seat
from uno_sim.engine.state import Game
from uno_sim.jit.intrinsics import bit, select, unlikely
from uno_sim.rules.options import Draw, PlayDrawn


def next_turn(batch: Batch, game: Game) -> int:
    if is_stopped(batch, game):
        return Step.SCORE
    game.mover = next_seat(batch, game)
    game.counters.turns += 1
    if unlikely(batch.anyone_slips) or unlikely(batch.rules_with_before_turn):
        _earn_penalties(batch, game)
        let_house_rules_act(batch, game, Hook.BEFORE_TURN)
        if game.over:
            return Step.SCORE
        if not is_in_game(batch.book, game, game.mover):
            return Step.NEXT_TURN
    game.legal = playable(batch.book, game, game.seats[game.mover].hand)
    if batch.rules_with_allows:  # a rule's branches cost least in a short step of their own
        return select(game.legal, Step.OFFER_TURN, Step.OFFER_DRAW)
    return offer_turn(batch, game)


def offer_turn(batch: Batch, game: Game) -> int:
    """So far, `legal` has the cards that fit."""
    choices = _choices_among(batch, game, game.legal)
    count_turn(batch, game, choices)
    return ask(batch, game, Decision.LAY, game.mover, choices)


def turn_choices(batch: Batch, game: Game) -> int:
    return _choices_among(batch, game, playable(batch.book, game, game.seats[game.mover].hand))


def _choices_among(batch: Batch, game: Game, fitting: int) -> int:
    fitting = widened(batch, game, Decision.LAY, fitting, ANY_CARD)
    cards = permitted(batch, game, Decision.LAY, game.mover, fitting)
    return select(cards, cards | batch.book.free_draw, DECLINE)


def _earn_penalties(batch: Batch, game: Game) -> None:
    for penalty in range(batch.book.penalty_count):
        chance = traits_at(batch, game, game.mover).slips[penalty]
        may_slip = chance > 0 and is_in_game(batch.book, game, game.mover)
        if may_slip and happens(game.trait_rng, chance):
            observe(batch, game, Event.SLIPPING, game.mover, penalty)
            impose_draw(batch, game, game.mover, batch.book.penalties[penalty], Event.SLIPPED)


def draw(batch: Batch, game: Game) -> int:
    """The seat draws in place of laying."""
    book, seat, hand = batch.book, game.mover, game.seats[game.mover].hand
    size = size_before = hand.size
    if unlikely(batch.rules_with_cards_to_take) and book.options.draw == Draw.ONE:
        fits = fitting_drawn(batch, game, seat, _last_of_ruled_draw(batch, game, seat))
        untried = max(0, hand.size - size_before - 1)
    else:
        fits, untried = _draw_and_try(batch, game, seat), 0
    if unlikely(book.options.draw == Draw.UNTIL_PLAYABLE):
        while not fits and hand.size > size and not is_at_limit(book, game, seat):
            size = hand.size
            fits = _draw_and_try(batch, game, seat)
    note_drew(batch, game, size_before, untried)
    finish_drawing(batch, game, seat, hand.size - size_before, Event.DREW)
    if not is_in_game(book, game, seat):
        return Step.NEXT_TURN
    return ask(batch, game, Decision.LAY_DRAWN, seat, drawn_choices(batch, fits))


def _last_of_ruled_draw(batch: Batch, game: Game, seat: int) -> int:
    """Takes as many cards as the house rules say. Returns the last, or NO_CARD."""
    last = NO_CARD
    for _ in range(cards_by_house_rules(batch, game, seat, 1)):
        card = NO_CARD if is_at_limit(batch.book, game, seat) else draw_card(batch, game, seat)
        if card == NO_CARD:
            break
        last = card
    return last


def _draw_and_try(batch: Batch, game: Game, seat: int) -> int:
    """The bit of the card drawn, if it is playable."""
    return fitting_drawn(batch, game, seat, draw_card(batch, game, seat))


def fitting_drawn(batch: Batch, game: Game, seat: int, card: int) -> int:
    fits = playable(batch.book, game, game.seats[seat].hand) & bit(card)
    fits = widened(batch, game, Decision.LAY_DRAWN, fits, bit(card))
    return permitted(batch, game, Decision.LAY_DRAWN, seat, fits)


def drawn_choices(batch: Batch, fitting_card: int) -> int:
    play_drawn = batch.book.options.play_drawn
    card = select(play_drawn == PlayDrawn.NEVER, 0, fitting_card)
    return card | select((play_drawn == PlayDrawn.MUST) & (card != 0), 0, DECLINE)
