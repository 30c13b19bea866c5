"""What stays the same through a game: the rules and the people."""

from collections.abc import Sequence
from dataclasses import fields
from functools import lru_cache
from typing import Any

import numpy as np

from uno_sim.contract.base import BaseStrategy
from uno_sim.engine.dealing import take_seats
from uno_sim.engine.hall import Hall
from uno_sim.engine.rulebook import Rulebook, write_rulebook
from uno_sim.engine.state import Game
from uno_sim.errors import InputError
from uno_sim.machine.records import point_to
from uno_sim.playing.schedule import Player
from uno_sim.position.raw import read_as
from uno_sim.rules import CHOICES, MAX_SEATS, Rules, Traits, read_traits

_ONE_SITTING, _EACH_IN_ITS_SEAT = np.zeros(1, np.int64), np.arange(MAX_SEATS, dtype=np.int16)


class Setting:
    def __init__(self, rules: Rules, traits: Sequence[Traits], matches: bool) -> None:
        self.rules, self.traits, self.matches, self.seats = rules, traits, matches, len(traits)
        self.hall = Hall(book=write_rulebook(rules, self.seats, matches))
        self.hall.block = self.hall.rotation = point_to(_ONE_SITTING)
        self.hall.seating = point_to(_EACH_IN_ITS_SEAT)
        self.book = self.hall.book

    def __reduce__(self) -> tuple[Any, ...]:
        return Setting, (self.rules, self.traits, self.matches)

    def players(self, strategies: Sequence[BaseStrategy]) -> list[Player]:
        pairs = zip(strategies, self.traits, strict=True)
        return [Player(type(strategy).__name__, strategy, traits) for strategy, traits in pairs]

    def give_luck(self, game: Game, seed: int) -> None:
        """Replaces every random stream in the game."""
        hall = read_as(Hall, self.hall)
        hall.seed, game.sitting = seed, 0
        take_seats(hall, game)


def for_each_seat(given: Any, seats: int) -> list[Any]:
    """One for all, or a list whose last fills the seats that are left."""
    if not isinstance(given, list | tuple):
        return [given] * seats
    if not 1 <= len(given) <= seats:
        raise InputError(f"{len(given)} are given for {seats} seats.")
    return [*given, *given[-1:] * (seats - len(given))]


def read_people(given: Any, rules: Rules, seats: int) -> list[Traits]:
    people = [read_traits(each) for each in for_each_seat(given, seats)]
    for name in {name for person in people for name in person.slips} - rules.penalties.keys():
        raise InputError(f"slips: the rules have no penalty {name!r}.")
    return people


def setting_seen(book: Rulebook) -> Setting:
    """A view shows neither the people's traits nor the names of the penalties."""
    return _setting_of(bytes(book))


@lru_cache(maxsize=64)
def _setting_of(written: bytes) -> Setting:
    book = read_as(Rulebook, written)
    keys: dict[str, Any] = {
        name: CHOICES[name](value).name.lower() if name in CHOICES else value
        for name in (field.name for field in fields(Rules) if field.name != "penalties")
        for value in [getattr(book.options, name)]
    }
    penalties = {f"penalty_{n + 1}": book.penalties[n] for n in range(book.penalty_count)}
    return Setting(Rules(**keys, penalties=penalties), [Traits()] * book.seats, book.matches)
