"""Sitting down, the deal and the opening card."""

from uno_sim.cards import (
    CARD_BITS,
    COLOUR_OF,
    DRAW_FOURS,
    NO_COLOUR,
    NUMBERS,
    RANK_OF,
    REVERSE,
    SKIP,
    WILD,
)
from uno_sim.engine.batch import Batch
from uno_sim.engine.decisions import announce, next_effect, observe
from uno_sim.engine.enums import NO_DECISION, NOBODY, Event, Step
from uno_sim.engine.knowledge import note_received
from uno_sim.engine.piles import add_to_hand, pick_from_pile, return_to_pile
from uno_sim.engine.rng import derive
from uno_sim.engine.rulebook import Rulebook, seat_after
from uno_sim.engine.state import Game
from uno_sim.jit.intrinsics import address_of, call, clear, copy_bytes, unlikely
from uno_sim.jit.structs import ConstTable
from uno_sim.rules import Opening

_MAY_OPEN = ConstTable([CARD_BITS, CARD_BITS & ~DRAW_FOURS.bits, NUMBERS.bits])  # by `Opening`


def start_episode(batch: Batch, game: Game) -> int:
    """Takes the next lone game or match from the schedule."""
    if batch.run.next_episode == batch.episodes:
        return Step.IDLE
    game.episode = batch.run.next_episode
    batch.run.next_episode += 1
    game.number, game.dealer = 0, batch.book.seats - 1
    clear(game.totals)
    return Step.DEAL


def deal(batch: Batch, game: Game) -> int:
    if unlikely(batch.opener):
        return call(batch.opener, address_of(batch), address_of(game))
    game.pile_rng.state = derive(_deal_key(batch, game), 0)
    _deal_hands(batch, game)
    while not _turn_up(batch.book, game):
        _deal_hands(batch, game)
    take_seats(batch, game)
    announce(batch, game, Event.OPENED, game.dealer, game.top)
    _follow_opening(batch.book, game)
    return next_effect(batch, game)


def take_seats(batch: Batch, game: Game) -> None:
    """Gives the game its players, and the luck that differs between the rotations of a deal."""
    batch.run.games_begun += 1
    game.serial = batch.run.games_begun
    key = derive(_deal_key(batch, game), 1 + batch.rotation[game.episode])
    game.pile_rng.state, game.trait_rng.state = derive(key, 0), derive(key, 1)
    for seat in range(batch.book.seats):
        game.players[seat] = batch.seating[game.episode * batch.book.seats + seat]
        game.rngs[seat].state = derive(key, 2 + seat)


def clear_table(book: Rulebook, game: Game) -> None:
    """All the cards are in the pile, and nothing has happened."""
    copy_bytes(game.pile, book.deck, book.deck_size)
    game.pile_size = book.deck_size
    clear(game.discards)
    clear(game.tallies)
    game.direction, game.owed, game.winner, game.challengeable = 1, 0, NOBODY, False
    game.decision, game.colour_before, game.honest = NO_DECISION, NO_COLOUR, True
    for number in range(book.seats):
        seat = game.seats[number]
        clear(seat)
        seat.hand.dealt_to, seat.last_laid, seat.last_named = number, NOBODY, NO_COLOUR


def _deal_key(batch: Batch, game: Game) -> int:
    return derive(derive(derive(batch.seed, 0), batch.block[game.episode]), game.number)


def _deal_hands(batch: Batch, game: Game) -> None:
    book = batch.book
    clear_table(book, game)
    observe(batch, game, Event.DEALING, game.dealer, 0)
    dealer_plays = book.options.opening == Opening.DEALER_PLAYS
    for place in range(1, book.seats + 1):
        seat = seat_after(book, game.dealer, place)
        for _ in range(book.options.hand_size - (dealer_plays and place == book.seats)):
            card = pick_from_pile(game, game.pile_rng)
            add_to_hand(game.seats[seat].hand, card)
            observe(batch, game, Event.RECEIVED, seat, card)
        note_received(batch, game.seats[seat].hand, game.seats[seat].hand.size)


def _turn_up(book: Rulebook, game: Game) -> bool:
    """False if the pile holds no card that may open."""
    allowed = _MAY_OPEN[book.options.opening]
    card = pick_from_pile(game, game.pile_rng)
    while not allowed >> card & 1:
        return_to_pile(game, card)
        if not _pile_holds(game, allowed):
            return False
        card = pick_from_pile(game, game.pile_rng)
    game.top, game.colour = card, COLOUR_OF[card]
    game.discards[card] = 1
    return True


def _pile_holds(game: Game, cards: int) -> bool:
    place = 0
    while place < game.pile_size and not cards >> game.pile[place] & 1:
        place += 1
    return place < game.pile_size


def _follow_opening(book: Rulebook, game: Game) -> None:
    """The card acts as if the dealer had laid it, but for the `official` opening's exceptions."""
    game.mover = game.asked = game.dealer
    game.pending_effects = book.effects_of[game.top] & ~(1 << Step.ASK_SWAP | 1 << Step.PASS_HANDS)
    rank = RANK_OF[game.top]
    if book.options.opening == Opening.OFFICIAL and rank >= SKIP:
        left = seat_after(book, game.dealer, 1)
        game.pending_effects &= ~(1 << Step.OPEN_RACE)
        if rank == WILD:
            game.asked = left
        elif rank == REVERSE:
            game.mover = left  # so that the dealer is next, anticlockwise
            game.pending_effects &= ~(1 << Step.SKIP)
