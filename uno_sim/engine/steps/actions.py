"""What a house rule can do to a game. None of it can make or lose a card."""

from uno_sim.cards.editions import MAX_CARDS
from uno_sim.engine.batch import Batch
from uno_sim.engine.enums import Event, Step
from uno_sim.engine.events import announce, observe
from uno_sim.engine.knowledge import note_given
from uno_sim.engine.piles import give_up, make_draw, receive
from uno_sim.engine.rng import Stream, below
from uno_sim.engine.seats import finish_hand, is_at_limit, is_in_game, knock_out
from uno_sim.engine.state import Game
from uno_sim.engine.steps.effects import exchange_hands
from uno_sim.jit.intrinsics import lowest_bit, sum_at, unlikely, without_lowest

MOST_SKIPS = 1000  # for one card


def bar(batch: Batch, game: Game, cards: int) -> None:
    game.legal &= ~cards
    _rule_on_cards(batch, game, Event.BARRED, cards)


def allow(batch: Batch, game: Game, cards: int) -> None:
    game.legal |= cards
    _rule_on_cards(batch, game, Event.ALLOWED, cards)


def _rule_on_cards(batch: Batch, game: Game, event: int, cards: int) -> None:
    _count_act(batch, cards != 0)
    while unlikely(batch.observer) and cards:
        observe(batch, game, event, game.asked, lowest_bit(cards))
        cards = without_lowest(cards)


def change_draw(batch: Batch, game: Game, cards: int) -> None:
    if cards != batch.run.to_take:
        _count_act(batch, True)
        batch.run.to_take = min(cards, MAX_CARDS)
        observe(batch, game, Event.ORDERED_DRAW, game.asked, batch.run.to_take)


def draw(batch: Batch, game: Game, seat: int, cards: int) -> None:
    if cards and _can_act_on(batch, game, seat):
        _count_act(batch, True)
        make_draw(batch, game, seat, cards, Event.TOOK)


def give(batch: Batch, game: Game, seat: int, other: int, among: int, rng: Stream) -> None:
    """Moves one of the seat's cards that are `among` these, each copy as likely as another."""
    hand = game.seats[seat].hand
    cards = hand.kinds & among
    if not cards or seat == other or not _can_act_on(batch, game, other):
        return
    _count_act(batch, True)
    place = below(rng, sum_at(hand.counts, cards))
    while place >= hand.counts[lowest_bit(cards)]:
        place -= hand.counts[lowest_bit(cards)]
        cards = without_lowest(cards)
    card = receive(batch, game, other, give_up(batch.book, game, hand, lowest_bit(cards), False))
    note_given(batch, game, seat, other, card)
    announce(batch, game, Event.GAVE, seat, other)
    if not hand.size:
        finish_hand(batch, game, seat)
    if is_at_limit(batch.book, game, other):
        knock_out(batch, game, other)


def swap_hands(batch: Batch, game: Game, seat: int, other: int) -> None:
    if seat != other and _can_act_on(batch, game, seat) and _can_act_on(batch, game, other):
        _count_act(batch, True)
        exchange_hands(batch, game, seat, other)


def reverse(batch: Batch, game: Game) -> None:
    if not game.over:
        _count_act(batch, True)
        game.direction = -game.direction
        announce(batch, game, Event.REVERSED, game.asked, 0)


def skip(batch: Batch, game: Game, seats: int) -> None:
    """On top of those that the card itself passes over."""
    seats = min(seats, MOST_SKIPS - game.extra_skips)
    if seats and not game.over:
        _count_act(batch, True)
        game.extra_skips += seats
        game.pending_effects |= 1 << Step.SKIP
        observe(batch, game, Event.ORDERED_SKIP, game.asked, seats)


def again(batch: Batch, game: Game) -> None:
    """After the next seat has dealt with a draw or a roulette, unless it answers with a card."""
    if _can_act_on(batch, game, game.asked):
        _count_act(batch, True)
        game.pending_effects |= 1 << Step.AGAIN
        observe(batch, game, Event.ORDERED_AGAIN, game.asked, 0)


def _count_act(batch: Batch, acts: bool) -> None:
    batch.run.rule_acts[batch.run.house_rule - 1] += acts


def _can_act_on(batch: Batch, game: Game, seat: int) -> bool:
    return not game.over and is_in_game(batch.book, game, seat)
