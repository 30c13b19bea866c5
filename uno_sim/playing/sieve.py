"""A desk in front of a Python strategy that only scores cards: a lone card needs no score."""

from functools import cache

from uno_sim.cards import CARD_BITS
from uno_sim.engine.flow import accept
from uno_sim.engine.hall import Desk, Hall
from uno_sim.engine.names import DECLINE
from uno_sim.engine.scheduler import sweep
from uno_sim.engine.state import Game
from uno_sim.machine.native import entry_point
from uno_sim.machine.primitives import at, select


@cache
def sieve_entry() -> int:
    """Its desk's `params` is what the games with several cards are to wait for next."""
    return entry_point(_sieve, "the engine")


def _sieve(hall_address: int, desk_address: int) -> int:
    hall, desk = at(Hall, hall_address), at(Desk, desk_address)
    sweep(hall, hall.run.lanes, _sieve_game, (hall, desk))
    return 0


def _sieve_game(place: tuple[Hall, Desk], game: Game) -> int:
    hall, desk = place
    cards = game.legal & CARD_BITS
    if cards & (cards - 1):
        return desk.params
    return accept(hall, game, game.decision, select(cards, cards, DECLINE))
