"""A rule of one's own, written in Python."""

from collections.abc import Callable
from typing import Any, ClassVar

from uno_sim.cards.card import Card
from uno_sim.engine.batch import Batch
from uno_sim.engine.enums import Hook
from uno_sim.engine.pairs import card_laid
from uno_sim.engine.rng import Stream
from uno_sim.engine.rulebook import Rulebook
from uno_sim.engine.state import Game
from uno_sim.engine.steps import actions
from uno_sim.jit.intrinsics import select
from uno_sim.jit.structs import compiles_as
from uno_sim.players.api.base import Configurable
from uno_sim.players.api.view import View


class Table(View):
    """The acting seat's view, with the rule's own random stream, and what a rule can do.

    An action takes place at once, so the view shows its result: after `reverse`, seat 1 is the
    other neighbour. An action does nothing once the game is over, or to a seat that has left.
    A seat that the rule knocks out keeps its number until the call returns.
    """

    __slots__ = ("_batch", "_hook")
    parts: ClassVar = {"_book": Rulebook, "_game": Game, "_batch": Batch, "_hook": int}

    def __init__(self, book: Rulebook, game: Game, batch: Batch, hook: int) -> None:
        super().__init__(book, game)
        self._batch, self._hook = batch, hook

    def draw(self, seat: int, cards: int) -> None:
        """The seat takes so many cards from the pile. It keeps its turn."""
        self._must_act()
        actions.draw(self._batch, self._game, self.chair(seat), self._count(cards))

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

    def _count(self, number: int) -> int:
        if number < 0 or number != int(number):
            raise ValueError("a number of cards or seats is a whole number from 0")
        return int(number)

    def _must_act(self) -> None:
        if self._hook == Hook.ALLOWS:
            raise RuntimeError("`allows` only answers. Act in `before_turn` or `after_lay`.")

    def _must_follow_a_card(self) -> None:
        if self._hook != Hook.AFTER_LAY:
            raise RuntimeError("`skip` and `again` belong in `after_lay`.")


class HouseRule(Configurable):
    """A rule of your own. Define any of `allows`, `before_turn` and `after_lay`.

    Parameters, memory, `prepare` and `data_files` are as a strategy's. There is one memory for the
    whole table, which starts afresh in every game. Several rules run in the order of their list.
    """

    # True insists on machine code, and False on plain Python. The games are the same.
    compiled: ClassVar[bool | None] = None

    def allows(self, table: Table, card: Card) -> bool:
        """False bars a card that the seat could otherwise lay, by whatever route."""
        return True

    def before_turn(self, table: Table) -> None:
        """Called at the start of each ordinary turn, after any penalties."""

    def after_lay(self, table: Table, card: Card) -> None:
        """Called once for each card, double or set laid from a hand, just before the race.

        A Flip has acted by then, so `table.top` is the card that came up.
        """


def _bar_cards(rule: HouseRule, table: Table) -> None:
    barred = 0
    for card in table.playable:
        barred |= select(_is_yes(rule.allows(table, card)), 0, card._bits)
    actions.bar(table._batch, table._game, barred)


def _compiled_is_yes(answer: Any) -> bool:
    if answer is None:
        raise TypeError("`allows` returned None")
    return bool(answer)


@compiles_as(_compiled_is_yes)
def _is_yes(answer: Any) -> bool:
    if isinstance(answer, str):
        raise TypeError(f"`allows` returned the text {answer!r}, and not True or False.")
    if answer is None:
        raise TypeError("`allows` returned None, and not True or False. Is a `return` missing?")
    return bool(answer)


def _before_turn(rule: HouseRule, table: Table) -> None:
    rule.before_turn(table)


def _after_lay(rule: HouseRule, table: Table) -> None:
    rule.after_lay(table, table._card_laid)


_CALLERS = {Hook.ALLOWS: _bar_cards, Hook.BEFORE_TURN: _before_turn, Hook.AFTER_LAY: _after_lay}


def callers_of(rule: HouseRule | type[HouseRule]) -> dict[Hook, Callable[[Any, Table], None]]:
    """For each method that the rule defines, a function that calls it as the engine needs."""
    return {hook: caller for hook, caller in _CALLERS.items() if rule._defines(hook.name.lower())}
