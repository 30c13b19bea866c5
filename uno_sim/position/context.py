"""All of a position but its game: the rules, what they remember, and the people."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property, lru_cache, partial
from typing import Any, Self

import numpy as np

from uno_sim.cards.card import Card, choices_of
from uno_sim.cards.editions import NO_COLOUR
from uno_sim.cards.pairing import pairs_of
from uno_sim.engine.batch import Batch
from uno_sim.engine.enums import NOBODY, Hook
from uno_sim.engine.legal import matching, of_colour
from uno_sim.engine.rulebook import Rulebook, RuleSource, write_rulebook
from uno_sim.engine.state import Game
from uno_sim.engine.steps.deal import take_seats
from uno_sim.engine.steps.scoring import match_winner
from uno_sim.errors import InputError
from uno_sim.jit.hashing import members_of, names_reached
from uno_sim.jit.intrinsics import address_of, at, call
from uno_sim.jit.structs import point_to
from uno_sim.players.api.house_rule import HouseRule, hash_of_name
from uno_sim.players.api.view import View
from uno_sim.players.simulator.house_rules import SeatedRule, name_players, seated_rule
from uno_sim.players.simulator.schedule import Player
from uno_sim.players.simulator.simulator import seat_people
from uno_sim.position.raw import compiled, read_as
from uno_sim.rules.options import MAX_SEATS, Rules, Traits, check_table, read_traits

Memory = dict[str, Any]  # one house rule's, by name. It is empty until the rule has run

_ONE_EPISODE, _EACH_IN_ITS_SEAT = np.zeros(1, np.int64), np.arange(MAX_SEATS, dtype=np.int16)
_HOOKS = [hook.name.lower() for hook in Hook]
# The members of a view that depend on cards which other seats cannot see.
_SHOW_A_HAND = {"hand", "count", "held", "points", "unseen", "shown", "could_hold", "getattr"}


class Context:
    """The house rules in `rules` must be loaded already.

    `names` are those of the players, by seat. Without them, `Table.is_player` is always false.
    """

    memories: tuple[Memory, ...] = ()  # for each house rule, once a step has left one with any

    def __init__(
        self, rules: Rules, traits: Sequence[Traits], matches: bool, names: Sequence[str] = ()
    ) -> None:
        self.rules, self.traits, self.matches, self.seats = rules, traits, matches, len(traits)
        self.house_rules = list(map(seated_rule, rules.house_rules))
        self.names = tuple(names) if self.house_rules else ()  # nothing else reads them
        if not names:
            self.house_rules = [replace(each, player_names=()) for each in self.house_rules]
        self.deck, self.sides = rules.deck, rules.sides(self.seats)
        self.cards: dict[int, Card] = choices_of(self.deck)
        self._batch = Batch(book=write_rulebook(rules, self.seats, matches))
        self.seat_everyone(self._batch)
        self.book = self._batch.book
        self._has_warned = False
        self._hidden_seats: dict[tuple[int, int], tuple[int, ...]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        parts = self.rules, self.traits, self.matches, self.names
        return Context, parts, {"memories": self.memories}

    def remembering(self, memories: tuple[Memory, ...]) -> Self:
        return self.but_with(memories=memories) if memories else self

    def but_with(self, **changed: Any) -> Self:
        other = object.__new__(type(self))
        vars(other).update(vars(self), **changed)
        return other

    @cached_property
    def key(self) -> tuple[Any, ...]:
        """Equal where one simulator will serve. Two house rules can look alike and not be."""
        return (self.plain_rules, repr(self.traits)), self.matches, *self.house_rules

    @cached_property
    def plain_rules(self) -> str:
        """As text, without the house rules."""
        return repr(replace(self.rules, house_rules=()))

    def plays_as(self, other: Self) -> bool:
        """Whether the rules, the people and what the house rules remember are the same."""
        return self is other or (
            self.key[:2] == other.key[:2] and _are_alike(self._rules_state, other._rules_state)
        )

    @property
    def _rules_state(self) -> list[Any]:
        rules = [each.rule for each in self.house_rules]
        params = [{name: getattr(rule, name) for name in rule.parameters()} for rule in rules]
        return [list(map(type, rules)), params, self.memories, self.names]

    def seat_everyone(self, batch: Batch) -> None:
        """Gives the batch one episode, with each person in their seat."""
        batch.block = batch.rotation = point_to(_ONE_EPISODE)
        batch.seating = point_to(_EACH_IN_ITS_SEAT)
        seat_people(batch, self.rules, self.traits)
        self.name_everyone(batch)

    def name_everyone(self, batch: Batch) -> None:
        if self.names:
            name_players(batch, [Player(name, None) for name in self.names], self.house_rules)

    def reseed(self, game: Game, seed: int) -> None:
        """Replaces every random stream in the game."""
        batch = read_as(Batch, self._batch)
        batch.seed, game.episode = seed, 0
        call(compiled(_take_seats), address_of(batch), address_of(game))

    def hidden_seats(self, game: Game) -> tuple[int, ...]:
        """The seats in the game whose hands the deciding one cannot see, by their numbers."""
        key = game.asked, game.in_game
        if key not in self._hidden_seats:
            view = View(self.book, game)
            hidden = (view.chair(seat) for seat in range(1, view.seats) if not view.is_open(seat))
            self._hidden_seats[key] = tuple(sorted(hidden))
        return self._hidden_seats[key]

    def why_no_match(self, game: Game) -> str:
        """Empty if the game is part of a match that can be played on."""
        if not self.matches:
            return "the game is no part of a match. Give the seats' totals."
        # Whoever won the game before, they would have won the match if it were over.
        if match_winner(self.book, Game(totals=game.totals, winner=0)) != NOBODY:
            return f"with a target of {self.rules.target:,}, these totals have ended the match."
        try:
            check_table(self.rules, self.seats, [each.extra_cards for each in self.traits])
        except InputError as error:
            return f"its next game cannot be dealt: {error}"
        return ""

    # The rulebook's tables in forms that Python reads quickly. A set of cards is their bits.

    @cached_property
    def copies(self) -> np.ndarray:
        return self.deck.column("copies")

    @cached_property
    def colour_of(self) -> list[int]:
        return self.deck.column("colour").tolist()

    @cached_property
    def of_colour(self) -> list[int]:
        return [of_colour(self.book, colour) for colour in range(NO_COLOUR + 1)]

    @cached_property
    def reversing(self) -> int:
        return self.deck.bits_where(lambda card: card.reverse)

    @cached_property
    def matching(self) -> Callable[[int, int], int]:
        """Of the top card and the colour."""
        return cache(partial(matching, self.book))

    @cached_property
    def pairs(self) -> dict[int, tuple[int, int]]:
        """In Flip, the light and the dark face of each."""
        return pairs_of(self.deck)

    @cached_property
    def pairs_with(self) -> Callable[[int, int], int]:
        """Of a side and a set of faces: the set of pairs that have one of them there."""
        pairs = self.pairs.items()
        return cache(lambda side, faces: sum((faces >> own[side] & 1) << at for at, own in pairs))

    def fronts(self, game: Game) -> int:
        """Every card, or in Flip those of the side in play."""
        return self.book.faces[game.side].every if self.book.flips else sum(self.of_colour)

    # House rules.

    @cached_property
    def may_bar_any_card(self) -> bool:
        return any(each.rule._defines("allows") for each in self.house_rules)

    @cached_property
    def may_allow_any_card(self) -> bool:
        return any(each.rule._defines("also_playable") for each in self.house_rules)

    @cached_property
    def asks_who_sits(self) -> bool:
        return any(map(_asks_who_sits, self.house_rules))

    @cached_property
    def cautions(self) -> list[str]:
        """A sentence for each way in which a house rule makes play from a position untrue."""
        found = []
        for each in self.house_rules:
            if each.rule._memories:
                found.append(
                    f"The house rule {each.name} has a memory, which no view or description holds."
                    " It starts afresh from there, as if the game had just begun."
                )
            if _asks_who_sits(each) and not self.names:
                found.append(
                    f"The house rule {each.name} asks who sits in a seat. This position's seats"
                    " have no names, so it finds none of its players there."
                )
            if _goes_by_hidden_cards(each):
                found.append(
                    f"What the house rule {each.name} does depends on the cards in a hand. Hidden"
                    " cards are dealt without regard to what it has given away, so some deals may"
                    " be ones that you could rule out."
                )
        return found

    def warn_once(self) -> None:
        if not self._has_warned:
            self._has_warned = True
            for caution in self.cautions:
                warnings.warn(caution, stacklevel=3)


def _are_alike(one: Any, other: Any) -> bool:
    """As `==`, where lists and dicts may hold NumPy arrays."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_are_alike(one[key], other[key]) for key in one)
    if isinstance(one, list | tuple) and isinstance(other, list | tuple):
        return len(one) == len(other) and all(map(_are_alike, one, other))
    if isinstance(one, np.ndarray) or isinstance(other, np.ndarray):
        return np.array_equal(one, other)
    return bool(one == other)


def _take_seats(batch_address: int, game_address: int) -> int:
    take_seats(at(Batch, batch_address), at(Game, game_address))
    return 0


def _asks_who_sits(seated: SeatedRule) -> bool:
    return "is_player" in _names_used(seated.rule, *_HOOKS)


def _goes_by_hidden_cards(seated: SeatedRule) -> bool:
    rule = seated.rule
    used = _names_used(rule, "before_turn", "after_lay", "cards_to_take")
    return rule._defines("allows") or not _SHOW_A_HAND.isdisjoint(used)


def _names_used(rule: HouseRule, *hooks: str) -> set[str]:
    members = members_of(type(rule))
    return names_reached([members[hook] for hook in hooks if rule._defines(hook)], members)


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


def context_seen(book: Rulebook, game: Game) -> Context:
    """A seat sees none of the traits but the handicaps, which count in a match's later deals.

    The seats get names only if a house rule asks, as each seating then needs a context of its own.
    """
    context = _context_of(book.source, (0,) * book.seats, book.matches, ())
    if not book.matches and not context.asks_who_sits:
        return context
    batch: Any = book._b_base_  # a book is in its batch
    people = [batch.people[game.players[seat]] for seat in range(book.seats)]
    names: tuple[str, ...] = ()
    if context.asks_who_sits and batch.name_count:
        seated = map(seated_rule, context.rules.house_rules)
        by_hash = {hash_of_name(name): name for each in seated for name in each.player_names}
        names = tuple(by_hash.get(each.name, "") for each in people)
    extra_cards = tuple(each.extra_cards if book.matches else 0 for each in people)
    return _context_of(book.source, extra_cards, book.matches, names)


@lru_cache(maxsize=64)
def _context_of(
    source: RuleSource, extra_cards: tuple[int, ...], matches: bool, names: tuple[str, ...]
) -> Context:
    traits = [Traits(extra_cards=each) for each in extra_cards]
    return Context(source.rules, traits, matches, names)
