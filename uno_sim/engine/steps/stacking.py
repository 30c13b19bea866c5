"""Draw cards: the sum owed, the reply, the deflection, the challenge and the target."""

from uno_sim.engine.batch import Batch
from uno_sim.engine.decisions import ask, next_effect
from uno_sim.engine.enums import CHALLENGE, DECLINE, Decision, Event, Step
from uno_sim.engine.events import announce
from uno_sim.engine.fun import count_choice
from uno_sim.engine.knowledge import show_hand
from uno_sim.engine.legal import holds_colour, matching, permitted
from uno_sim.engine.pairs import card_laid
from uno_sim.engine.piles import draw_for_colour, impose_draw
from uno_sim.engine.seats import give_turn_to, is_in_game, is_stopped, next_seat, seat_in_play
from uno_sim.engine.state import Game
from uno_sim.jit.intrinsics import count_bits, has_bit, select, unlikely
from uno_sim.rules.options import Deflect, JumpInStack

FAILED_CHALLENGE = 2  # cards on top of those owed


def add_to_stack(batch: Batch, game: Game) -> int:
    """For a draw card, and for a card that deflects if anything is owed."""
    book, draws = batch.book, batch.book.deck.draws[game.top]
    is_reply = game.decision == Decision.ANSWER_DRAW
    game.counters.turns += is_reply
    game.counters.stacks += is_reply
    if is_reply:
        count_choice(batch, game, game.legal)
    if game.decision != Decision.JUMP_IN or book.options.jump_in_stack == JumpInStack.ADD:
        game.owed += draws
    elif book.options.jump_in_stack == JumpInStack.CLEAR:
        game.owed = draws
    game.draw_card = select(draws, game.top, game.draw_card)
    game.pending_effects |= (game.owed > 0) << Step.FACE_DRAW
    on_own_turn = game.decision <= Decision.LAY_DRAWN
    game.challengeable = has_bit(book.challengeable, game.top) & on_own_turn
    game.honest = not holds_colour(book, game.seats[game.mover].hand, game.colour)
    return next_effect(batch, game)


def face_draw(batch: Batch, game: Game) -> int:
    if is_stopped(batch, game):
        return Step.SCORE
    game.mover = next_seat(batch, game)
    return ask(batch, game, Decision.ANSWER_DRAW, game.mover, answer_choices(batch, game))


def answer_choices(batch: Batch, game: Game) -> int:
    book, options = batch.book, batch.book.options
    fitting = matching(book, game.top, game.colour)
    replies = book.cards[game.draw_card].replies & select(options.stack_must_match, fitting, -1)
    replies |= book.deflectors & select(options.deflect == Deflect.MATCHING, fitting, -1)
    held = game.seats[game.mover].hand.kinds & select(_is_for_colour(batch, game), 0, replies)
    cards = permitted(batch, game, Decision.ANSWER_DRAW, game.mover, held)
    # A house rule's skip can bring the card round to its own player.
    may_challenge = game.challengeable & (game.mover != game.layer)
    return cards | DECLINE | select(may_challenge, CHALLENGE, 0)


def take_stack(batch: Batch, game: Game) -> int:
    _pay(batch, game, game.mover)
    keeps_turn = unlikely(not batch.book.options.draw_skips) and not _is_for_colour(batch, game)
    if keeps_turn and is_in_game(batch.book, game, game.mover):
        return give_turn_to(batch, game, game.mover)
    return next_effect(batch, game)


def challenge(batch: Batch, game: Game) -> int:
    show_hand(batch, game, game.seats[game.layer].hand, game.mover)
    announce(batch, game, Event.CHALLENGED, game.mover, int(not game.honest))
    if game.honest:
        game.owed += FAILED_CHALLENGE
        return Step.TAKE_STACK
    _pay(batch, game, game.layer)
    return give_turn_to(batch, game, game.mover)


def ask_target(batch: Batch, game: Game) -> int:
    """The card's player names one even if it has left the game."""
    others = count_bits(game.in_game & ~(1 << game.layer))
    return ask(batch, game, Decision.NAME_TARGET, game.layer, (2 << others) - 2)


def hit_target(batch: Batch, game: Game) -> int:
    """A targeted draw card joins no stack, so nothing else is owed when it acts."""
    book, card = batch.book, card_laid(batch.book, game)
    game.target = seat_in_play(book, game, game.layer, game.choice)
    announce(batch, game, Event.TARGETED, game.layer, game.target)
    if book.deck.draws[card] or book.deck.draws_colour[card]:
        game.owed = book.deck.draws[card]
        _pay(batch, game, game.target)
    return Step.SCORE if game.over else next_effect(batch, game)


def _is_for_colour(batch: Batch, game: Game) -> bool:
    """Whether it is a Wild Draw Colour that is being faced."""
    return batch.book.flips and batch.book.deck.draws_colour[game.top]


def _pay(batch: Batch, game: Game, seat: int) -> None:
    if _is_for_colour(batch, game):
        draw_for_colour(batch, game, seat, game.owed)
    else:
        impose_draw(batch, game, seat, game.owed, Event.TOOK)
    game.owed = 0
