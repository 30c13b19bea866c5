"""What a card does, apart from making a seat draw: before the race, and as play passes on."""

from uno_sim.cards.deck import NO_CARD
from uno_sim.engine.batch import Batch
from uno_sim.engine.decisions import EVERY_COLOUR, ask, next_effect
from uno_sim.engine.enums import Decision, Event, Hook, Step
from uno_sim.engine.events import announce, observe
from uno_sim.engine.house_rules import let_house_rules_act
from uno_sim.engine.knowledge import forget, note_named, note_received, show_card, show_hand
from uno_sim.engine.pairs import card_laid
from uno_sim.engine.piles import draw_card, finish_drawing, give_up, receive
from uno_sim.engine.rng import below
from uno_sim.engine.seats import (
    give_turn_to,
    is_at_limit,
    is_in_game,
    is_stopped,
    next_seat,
    seat_in_play,
    seats_in_game,
)
from uno_sim.engine.state import Game
from uno_sim.jit.intrinsics import lowest_bit, swap_bytes
from uno_sim.rules.options import TwoPlayerReverse


def reverse(batch: Batch, game: Game) -> int:
    game.direction = -game.direction
    return next_effect(batch, game)


def ask_swap(batch: Batch, game: Game) -> int:
    other_seats = (1 << seats_in_game(batch.book, game)) - 2
    return ask(batch, game, Decision.SWAP, game.mover, other_seats)


def swap_hands(batch: Batch, game: Game) -> int:
    exchange_hands(batch, game, game.mover, seat_in_play(batch.book, game, game.mover, game.choice))
    return next_effect(batch, game)


def exchange_hands(batch: Batch, game: Game, seat: int, other: int) -> None:
    for holder in (seat, other):
        show_hand(batch, game, game.seats[holder].hand, holder)
    swap_bytes(game.seats[seat].hand, game.seats[other].hand)
    announce(batch, game, Event.SWAPPED, seat, other)
    observe(batch, game, Event.HOLDS, other, game.seats[other].hand.size)


def pass_hands(batch: Batch, game: Game) -> int:
    """Each hand in turn waits at the player's seat until it is given on."""
    book, seat = batch.book, game.mover
    for _ in range(seats_in_game(book, game)):
        show_hand(batch, game, game.seats[seat].hand, seat)
        seat = seat_in_play(book, game, seat, 1)
    for _ in range(1, seats_in_game(book, game)):
        seat = seat_in_play(book, game, seat, 1)
        swap_bytes(game.seats[game.mover].hand, game.seats[seat].hand)
    announce(batch, game, Event.PASSED_HANDS, game.mover, 0)
    for holder in range(book.seats):
        observe(batch, game, Event.HOLDS, holder, game.seats[holder].hand.size)
    return next_effect(batch, game)


def shuffle_hands(batch: Batch, game: Game) -> int:
    """The hands are gathered in the room behind the pile, which they once came from."""
    start = end = game.pile_size
    for seat in range(batch.book.seats):
        hand = game.seats[seat].hand
        forget(hand)
        while hand.kinds:
            game.pile[end] = give_up(batch.book, game, hand, lowest_bit(hand.kinds), False)
            end += 1
    announce(batch, game, Event.SHUFFLED_HANDS, game.mover, end - start)
    seat = game.mover
    while end > start:
        place, end = start + below(game.pile_rng, end - start), end - 1
        card, game.pile[place] = game.pile[place], game.pile[end]
        seat = seat_in_play(batch.book, game, seat, 1)
        note_received(batch, game.seats[seat].hand, 1)
        receive(batch, game, seat, card)
    return next_effect(batch, game)


def ask_colour(batch: Batch, game: Game) -> int:
    game.colour_before = game.colour
    return ask(batch, game, Decision.NAME_COLOUR, game.asked, EVERY_COLOUR)


def name_colour(batch: Batch, game: Game) -> int:
    _take_named_colour(batch, game)
    return next_effect(batch, game)


def _take_named_colour(batch: Batch, game: Game) -> None:
    game.colour = game.choice
    note_named(batch, game)
    announce(batch, game, Event.NAMED, game.asked, game.colour)


def after_lay(batch: Batch, game: Game) -> int:
    game.extra_skips = 0
    let_house_rules_act(batch, game, Hook.AFTER_LAY)
    return Step.SCORE if game.over else next_effect(batch, game)


def seats_to_skip(batch: Batch, game: Game) -> int:
    """Those that the card laid passes over, if it has that effect. A deflection passes none."""
    book, card = batch.book, card_laid(batch.book, game)
    extra = game.extra_skips if book.house_rule_count else 0
    if game.owed and not book.deck.draws[card]:
        return extra
    two_left = seats_in_game(book, game) == 2 and is_in_game(book, game, game.layer)
    reverse_skips = two_left and book.options.two_player_reverse == TwoPlayerReverse.SKIP
    return extra + book.deck.skips[card] + (reverse_skips and book.deck.reverses[card])


def skip(batch: Batch, game: Game) -> int:
    for _ in range(seats_to_skip(batch, game)):
        game.mover = next_seat(batch, game)
        announce(batch, game, Event.SKIPPED, game.mover, 0)
    return next_effect(batch, game)


def again(batch: Batch, game: Game) -> int:
    if is_stopped(batch, game):
        return Step.SCORE
    announce(batch, game, Event.WENT_AGAIN, game.layer, 0)
    return give_turn_to(batch, game, game.layer)


def face_roulette(batch: Batch, game: Game) -> int:
    if is_stopped(batch, game):
        return Step.SCORE
    game.mover, game.colour_before = next_seat(batch, game), game.colour
    return ask(batch, game, Decision.NAME_ROULETTE, game.mover, EVERY_COLOUR)


def play_roulette(batch: Batch, game: Game) -> int:
    _take_named_colour(batch, game)
    seat, taken, found = game.mover, 0, False
    while not found and not is_at_limit(batch.book, game, seat):
        card = draw_card(batch, game, seat)
        if card == NO_CARD:
            break
        show_card(batch, game, game.seats[seat].hand, card)
        announce(batch, game, Event.REVEALED, seat, card)
        taken, found = taken + 1, batch.book.cards[card].colour == game.colour
    finish_drawing(batch, game, seat, taken, Event.TOOK)
    return next_effect(batch, game)
