"""Laying a card: what goes with it, going out, and the UNO call."""

from uno_sim.cards.editions import NO_COLOUR
from uno_sim.engine.batch import Batch
from uno_sim.engine.decisions import ask, next_effect, traits_at
from uno_sim.engine.enums import DECLINE, EVENT_OF_LAYING, Decision, Event, Step
from uno_sim.engine.events import announce, observe
from uno_sim.engine.knowledge import note_laid, note_shed
from uno_sim.engine.legal import of_colour, permitted
from uno_sim.engine.pairs import discard, tell_back
from uno_sim.engine.piles import give_up, impose_draw, remove_from_hand
from uno_sim.engine.rng import happens
from uno_sim.engine.seats import finish_hand, is_in_game, next_seat
from uno_sim.engine.state import Game, Hand
from uno_sim.engine.steps.flipping import act_as_last_card
from uno_sim.jit.intrinsics import lowest_bit, select, unlikely

_MAY_GO_ON = 1 << Decision.LAY | 1 << Decision.LAY_DRAWN | 1 << Decision.EXTEND_SET
_BY_HAND_SIZE = 1 << Step.GO_OUT | 1 << Step.CALL_UNO


def lay(batch: Batch, game: Game) -> int:
    """The seat asked lays its choice: on its turn, on a stack, with another card or by jumping."""
    card, decision, seat = game.choice, game.decision, game.asked
    hand, colour = game.seats[seat].hand, batch.book.cards[card].colour
    pair = give_up(batch.book, game, hand, card, decision == Decision.LAY_DRAWN)
    if batch.book.flips:
        discard(game, pair, 1 << seat)
        game.flip.laid = card
        tell_back(batch, game, seat, pair)
    game.top, game.colour = card, select(colour == NO_COLOUR, game.colour, colour)
    game.mover = game.layer = seat
    game.counters.cards_played += 1
    effects = effects_after(batch, game, hand)
    note_laid(batch, game, seat, card)
    announce(batch, game, EVENT_OF_LAYING[decision], seat, card)
    game.pending_effects = effects
    return next_effect(batch, game)


def effects_after(batch: Batch, game: Game, hand: Hand) -> int:
    """A bit for each step that is to follow the card just laid from this hand."""
    card = batch.book.cards[game.top]
    effects = card.effects | _by_hand_size(batch, hand)
    if batch.book.lays_more:
        has_more = hand.kinds & card.followers != 0
        effects |= (has_more & _MAY_GO_ON >> game.decision) << Step.OFFER_MORE
    return effects


def _by_hand_size(batch: Batch, hand: Hand) -> int:
    effects = (hand.size == 0) << Step.GO_OUT
    if unlikely(batch.anyone_forgets):
        effects |= (hand.size == 1) << Step.CALL_UNO
    return effects


def offer_more(batch: Batch, game: Game) -> int:
    """The twin of a number, or with `sets` any other card of that number."""
    decision = select(batch.book.options.sets, Decision.EXTEND_SET, Decision.DOUBLE)
    held = game.seats[game.mover].hand.kinds & batch.book.cards[game.top].followers
    cards = permitted(batch, game, decision, game.mover, held)
    if cards:
        return ask(batch, game, decision, game.mover, cards | DECLINE)
    return next_effect(batch, game)


def shed(batch: Batch, game: Game) -> int:
    hand, colour = game.seats[game.mover].hand, of_colour(batch.book, game.colour)
    while hand.kinds & colour:
        card = lowest_bit(hand.kinds & colour)
        remove_from_hand(hand, card)
        game.counters.cards_played += 1
        note_laid(batch, game, game.mover, card)
        announce(batch, game, Event.SHED, game.mover, card)
    note_shed(batch, game, game.mover)
    game.pending_effects = game.pending_effects & ~_BY_HAND_SIZE | _by_hand_size(batch, hand)
    return next_effect(batch, game)


def go_out(batch: Batch, game: Game) -> int:
    book = batch.book
    finish_hand(batch, game, game.mover)
    if not game.over:
        return next_effect(batch, game)
    if not book.options.last_card_effect:
        return Step.SCORE
    if game.owed:
        impose_draw(batch, game, next_seat(batch, game), game.owed, Event.TOOK)
    if book.has_rare_effects and book.deck.targeted[game.top] and book.deck.draws[game.top]:
        return Step.ASK_TARGET
    return act_as_last_card(batch, game) if book.flips else Step.SCORE


def call_uno(batch: Batch, game: Game) -> int:
    book = batch.book
    if happens(game.trait_rng, traits_at(batch, game, game.mover).forget_uno):
        noticed = False
        for seat in range(book.seats):
            if is_in_game(book, game, seat) and not book.side_of[game.mover] >> seat & 1:
                noticed |= happens(game.trait_rng, traits_at(batch, game, seat).vigilance)
        observe(batch, game, Event.FORGOT_UNO, game.mover, int(noticed))
        if noticed:
            impose_draw(batch, game, game.mover, book.options.uno_penalty, Event.CAUGHT)
    return Step.SCORE if game.over else next_effect(batch, game)
