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
from uno_sim.engine.flow import announce, carry_on, observe
from uno_sim.engine.hall import Hall
from uno_sim.engine.hands import add_to_hand, pick_from_pile, return_to_pile
from uno_sim.engine.luck import derive
from uno_sim.engine.names import NO_DECISION, NOBODY, Event, Step
from uno_sim.engine.notes import note_received
from uno_sim.engine.rulebook import Rulebook, seat_after
from uno_sim.engine.state import Game
from uno_sim.machine.primitives import address_of, call, clear, copy_bytes, rarely
from uno_sim.machine.records import Lookup
from uno_sim.rules import Opening

_MAY_OPEN = Lookup([CARD_BITS, CARD_BITS & ~DRAW_FOURS.bits, NUMBERS.bits])  # by `Opening`


def sit_down(hall: Hall, game: Game) -> int:
    """Takes the next lone game or match from the schedule."""
    if hall.run.next_sitting == hall.sittings:
        return Step.IDLE
    game.sitting = hall.run.next_sitting
    hall.run.next_sitting += 1
    game.number, game.dealer = 0, hall.book.seats - 1
    clear(game.totals)
    return Step.DEAL


def deal(hall: Hall, game: Game) -> int:
    if rarely(hall.opener):
        return call(hall.opener, address_of(hall), address_of(game))
    game.pile_luck.state = derive(_deal_key(hall, game), 0)
    _deal_hands(hall, game)
    while not _turn_up(hall.book, game):
        _deal_hands(hall, game)
    take_seats(hall, game)
    announce(hall, game, Event.OPENED, game.dealer, game.top)
    _follow_opening(hall.book, game)
    return carry_on(hall, game)


def take_seats(hall: Hall, game: Game) -> None:
    """Gives the game its players, and the luck that differs between the rotations of a deal."""
    hall.run.games_begun += 1
    game.serial = hall.run.games_begun
    key = derive(_deal_key(hall, game), 1 + hall.rotation[game.sitting])
    game.pile_luck.state, game.trait_luck.state = derive(key, 0), derive(key, 1)
    for seat in range(hall.book.seats):
        game.players[seat] = hall.seating[game.sitting * hall.book.seats + seat]
        game.lucks[seat].state = derive(key, 2 + seat)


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


def _deal_key(hall: Hall, game: Game) -> int:
    return derive(derive(derive(hall.seed, 0), hall.block[game.sitting]), game.number)


def _deal_hands(hall: Hall, game: Game) -> None:
    book = hall.book
    clear_table(book, game)
    observe(hall, game, Event.DEALING, game.dealer, 0)
    dealer_plays = book.options.opening == Opening.DEALER_PLAYS
    for place in range(1, book.seats + 1):
        seat = seat_after(book, game.dealer, place)
        for _ in range(book.options.hand_size - (dealer_plays and place == book.seats)):
            card = pick_from_pile(game, game.pile_luck)
            add_to_hand(game.seats[seat].hand, card)
            observe(hall, game, Event.RECEIVED, seat, card)
        note_received(hall, game.seats[seat].hand, game.seats[seat].hand.size)


def _turn_up(book: Rulebook, game: Game) -> bool:
    """False if the pile holds no card that may open."""
    allowed = _MAY_OPEN[book.options.opening]
    card = pick_from_pile(game, game.pile_luck)
    while not allowed >> card & 1:
        return_to_pile(game, card)
        if not _pile_holds(game, allowed):
            return False
        card = pick_from_pile(game, game.pile_luck)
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
    game.to_do = book.sets_off[game.top] & ~(1 << Step.ASK_SWAP | 1 << Step.PASS_HANDS)
    rank = RANK_OF[game.top]
    if book.options.opening == Opening.OFFICIAL and rank >= SKIP:
        left = seat_after(book, game.dealer, 1)
        game.to_do &= ~(1 << Step.OPEN_RACE)
        if rank == WILD:
            game.asked = left
        elif rank == REVERSE:
            game.mover = left  # so that the dealer is next, anticlockwise
            game.to_do &= ~(1 << Step.SKIP)
