"""What stays the same through a game: the rules and the people."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from uno_sim.engine.batch import Batch
from uno_sim.engine.rulebook import Rulebook, RuleSource, write_rulebook
from uno_sim.engine.state import Game
from uno_sim.engine.steps.deal import take_seats
from uno_sim.errors import InputError
from uno_sim.jit.structs import point_to
from uno_sim.position.raw import read_as
from uno_sim.rules import MAX_SEATS, Rules, Traits, read_traits
from uno_sim.simulator.schedule import Player
from uno_sim.strategy_api.base import BaseStrategy

_ONE_EPISODE, _EACH_IN_ITS_SEAT = np.zeros(1, np.int64), np.arange(MAX_SEATS, dtype=np.int16)


class Setting:
    def __init__(self, rules: Rules, traits: Sequence[Traits], matches: bool) -> None:
        self.rules, self.traits, self.matches, self.seats = rules, traits, matches, len(traits)
        self.batch = Batch(book=write_rulebook(rules, self.seats, matches))
        self.batch.block = self.batch.rotation = point_to(_ONE_EPISODE)
        self.batch.seating = point_to(_EACH_IN_ITS_SEAT)
        self.book = self.batch.book

    def __reduce__(self) -> tuple[Any, ...]:
        return Setting, (self.rules, self.traits, self.matches)

    def players(self, strategies: Sequence[BaseStrategy]) -> list[Player]:
        pairs = zip(strategies, self.traits, strict=True)
        return [Player(type(strategy).__name__, strategy, traits) for strategy, traits in pairs]

    def reseed(self, game: Game, seed: int) -> None:
        """Replaces every random stream in the game."""
        batch = read_as(Batch, self.batch)
        batch.seed, game.episode = seed, 0
        take_seats(batch, game)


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
    """A view does not show the people's traits."""
    return _setting_of(book.source, book.seats, book.matches)


@lru_cache(maxsize=64)
def _setting_of(source: RuleSource, seats: int, matches: bool) -> Setting:
    return Setting(source.rules, [Traits()] * seats, matches)
