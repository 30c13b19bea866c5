"""A rule of one's own, written in Python."""

import hashlib
from collections.abc import Callable
from functools import lru_cache
from typing import Any, ClassVar

from uno_sim import parse
from uno_sim.cards.card import ALL_CARDS, Card, Cards
from uno_sim.engine.batch import Batch
from uno_sim.engine.enums import Hook
from uno_sim.engine.pairs import card_laid
from uno_sim.engine.rng import Stream
from uno_sim.engine.rulebook import Rulebook
from uno_sim.engine.state import Game
from uno_sim.engine.steps import actions
from uno_sim.jit.structs import compiles_as
from uno_sim.players.api.base import Configurable
from uno_sim.players.api.sequences import chairs_seen, seat_from
from uno_sim.players.api.view import View

_NO_RETURN = "Is a `return` missing?"
_NO_NUMBER = f"`cards_to_take` returned no number of cards. {_NO_RETURN}"


class Table(View):
    """The acting seat's view, with the rule's own random stream, and what a rule can do.

    An action takes place at once, so the view shows its result: after `reverse`, seat 1 is the
    other neighbour. An action does nothing once the game is over, or to a seat that has left.
    A seat that leaves keeps its number until the call returns.
    """

    __slots__ = ("_batch", "_hook")
    parts: ClassVar = {"_book": Rulebook, "_game": Game, "_batch": Batch, "_hook": int}

    def __init__(self, book: Rulebook, game: Game, batch: Batch, hook: int) -> None:
        super().__init__(book, game)
        self._batch, self._hook = batch, hook

    @property
    def target(self) -> int:
        """In `after_lay`: the seat that a targeted card was aimed at. It is 0 for any other card,
        and if the card's draw has knocked that seat out."""
        book, game = self._book, self._game
        is_aimed = self._hook == Hook.AFTER_LAY and book.deck.targeted[card_laid(book, game)]
        if is_aimed and chairs_seen(game) >> game.target & 1:
            return seat_from(book, game, game.target)
        return 0

    @compiles_as(None)
    def is_player(self, seat: int, name: str) -> bool:
        """Whether the player with this name sits there. False where the seats have no names."""
        if not isinstance(name, str):
            raise TypeError(f"a player's name is text, not {parse.shown(name)}.")
        try:
            return self._is_player(seat, hash_of_name(name))
        except KeyError:
            names = self._source.rules.house_rules[self._batch.run.house_rule - 1].player_names
            fix = parse.suggestion(name, names)
            raise ValueError(f"no player is named {parse.shown(name)}. {fix}") from None

    def draw(self, seat: int, cards: int) -> None:
        """The seat takes so many cards from the pile. It keeps its turn."""
        self._must_act()
        actions.draw(self._batch, self._game, self.chair(seat), self._count(cards))

    @compiles_as(None)
    def give(self, seat: int, other: int, card: Card | Cards | None = None) -> None:
        """Moves that card from the seat's hand to the other's, if it is there. Given a set or no
        card, it picks one at random. A seat that is left with none goes out."""
        self._give(seat, other, ALL_CARDS if card is None else card)

    def swap_hands(self, seat: int, other: int) -> None:
        """Those two seats exchange their hands."""
        self._must_act()
        actions.swap_hands(self._batch, self._game, self.chair(seat), self.chair(other))

    def reverse(self) -> None:
        """Turns the direction of play."""
        self._must_act()
        actions.reverse(self._batch, self._game)

    def skip(self, seats: int = 1) -> None:
        """In `after_lay`: play passes over so many more seats, unless somebody jumps in."""
        self._must_follow_a_card()
        actions.skip(self._batch, self._game, self._count(seats))

    def again(self) -> None:
        """In `after_lay`: the seat takes another turn, unless somebody lays a card before that."""
        self._must_follow_a_card()
        actions.again(self._batch, self._game)

    @property
    def _rng(self) -> Stream:
        return self._game.rule_rngs[self._batch.run.house_rule - 1]

    @property
    def _card_laid(self) -> Card:
        return self._card(card_laid(self._book, self._game))

    @property
    def _offered(self) -> Cards:
        return self._cards(self._batch.run.offered)

    @property
    def _to_take(self) -> int:
        return self._batch.run.to_take

    def _change_draw(self, cards: int) -> None:
        actions.change_draw(self._batch, self._game, self._count(cards))

    def _give(self, seat: int, other: int, cards: Card | Cards) -> None:
        self._must_act()
        giver, taker = self.chair(seat), self.chair(other)
        actions.give(self._batch, self._game, giver, taker, self._bits_of(cards), self._rng)

    def _is_player(self, seat: int, name: int) -> bool:
        batch, player = self._batch, self._game.players[self.chair(seat)]
        for place in range(batch.name_count):
            if batch.names[place] == name:
                return batch.people[player].name == name
        if batch.name_count:
            raise KeyError("no player has that name")
        return False

    def _count(self, number: int) -> int:
        if number < 0 or number != int(number):
            raise ValueError("a number of cards or seats is a whole number from 0")
        return int(number)

    def _must_act(self) -> None:
        if self._hook != Hook.BEFORE_TURN and self._hook != Hook.AFTER_LAY:
            raise RuntimeError("this method only answers. Act in `before_turn` or `after_lay`.")

    def _must_follow_a_card(self) -> None:
        if self._hook != Hook.AFTER_LAY:
            raise RuntimeError("`skip` and `again` belong in `after_lay`.")


@lru_cache(maxsize=1024)
def hash_of_name(name: str) -> int:
    """What stands for a player's name in the engine, which holds only numbers."""
    digest = hashlib.sha256(name.encode(errors="surrogatepass")).digest()
    return int.from_bytes(digest[:8], signed=True)


class HouseRule(Configurable):
    """A rule of your own. Define any of its five methods, and say what it does in its docstring.

    Parameters, memory, `prepare` and `data_files` are as a strategy's. There is one memory for the
    whole table, which starts afresh in every game. Several rules run in the order of their list.
    """

    # True insists on machine code, and False on plain Python. The games are the same.
    compiled: ClassVar[bool | None] = None

    def allows(self, table: Table, card: Card) -> bool:
        """False bars a card that the seat could otherwise lay, by whatever route."""
        return True

    def also_playable(self, table: Table, card: Card) -> bool:
        """True lets a card that does not match be laid on a turn, or when just drawn."""
        return False

    def cards_to_take(self, table: Table, cards: int) -> int:
        """How many the seat takes from the pile in place of so many: for its turn under
        `draw: one`, for draw cards, or for a penalty."""
        return cards

    def before_turn(self, table: Table) -> None:
        """Called at the start of each ordinary turn, after any penalties."""

    def after_lay(self, table: Table, card: Card) -> None:
        """Called once for each card, double or set laid from a hand, just before the race.

        A Flip has acted by then, so `table.top` is the card that came up.
        """


def _bar_cards(rule: HouseRule, table: Table) -> None:
    cards = table.playable
    barred = cards._bits & ~_approved(rule.allows, "allows", table, cards)
    actions.bar(table._batch, table._game, barred)


def _allow_cards(rule: HouseRule, table: Table) -> None:
    allowed = _approved(rule.also_playable, "also_playable", table, table._offered)
    actions.allow(table._batch, table._game, allowed)


def _approved(method: Callable[[Table, Card], Any], name: str, table: Table, cards: Cards) -> int:
    approved = 0
    for card in cards:
        answer = method(table, card)
        if isinstance(answer, str):
            raise TypeError(f"`{name}` returned the text {answer!r}, and not True or False.")
        if answer is None:
            raise TypeError(f"`{name}` returned None, and not True or False. {_NO_RETURN}")
        if answer:
            approved |= card._bits
    return approved


def _take_cards(rule: HouseRule, table: Table) -> None:
    cards = rule.cards_to_take(table, table._to_take)
    if cards is None or isinstance(cards, str):
        raise TypeError(_NO_NUMBER)
    table._change_draw(cards)


def _before_turn(rule: HouseRule, table: Table) -> None:
    rule.before_turn(table)


def _after_lay(rule: HouseRule, table: Table) -> None:
    rule.after_lay(table, table._card_laid)


_CALLERS = {
    Hook.ALLOWS: _bar_cards,
    Hook.BEFORE_TURN: _before_turn,
    Hook.AFTER_LAY: _after_lay,
    Hook.ALSO_PLAYABLE: _allow_cards,
    Hook.CARDS_TO_TAKE: _take_cards,
}


def callers_of(rule: HouseRule | type[HouseRule]) -> dict[Hook, Callable[[Any, Table], None]]:
    """For each method that the rule defines, a function that calls it as the engine needs."""
    return {hook: caller for hook, caller in _CALLERS.items() if rule._defines(hook.name.lower())}
