"""Between the engine's numbers and what a strategy takes and gives.

Compiled, a card is its code and a set its bits, so these cost nothing. In Python they make the
objects, and read an answer in any form that its writer could fairly have meant.
"""

import operator
from typing import Any, ClassVar

from uno_sim import parse
from uno_sim.cards.card import (
    DRAW,
    Card,
    Cards,
    as_cards,
    as_colour,
    cards_of,
    checked_colour,
    choices_of,
)
from uno_sim.cards.deck import DECLINE_CODE
from uno_sim.cards.editions import COLOURS, NO_COLOUR
from uno_sim.engine.rulebook import Rulebook
from uno_sim.engine.state import Game
from uno_sim.jit.intrinsics import is_code_of
from uno_sim.jit.structs import Handle, compiles_as

_COLOURS = (*COLOURS, NO_COLOUR)
_as_it_is = compiles_as(lambda self, value: value)


class _Expired:
    """Stands in for the game of a view whose call has returned."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        raise RuntimeError(
            "a view was used after its call had returned, when the game had gone on. Keep what it"
            " gives, such as `view.hand_sizes`, and not the view."
        )

    def __getitem__(self, index: Any) -> Any:
        return self.item


EXPIRED: Any = _Expired()


class Conversions(Handle):
    __slots__ = ("_book", "_game", "_source")
    parts: ClassVar[dict[str, Any]] = {"_book": Rulebook, "_game": Game}
    needs: ClassVar = (Card, Cards)

    def __init__(self, book: Rulebook, game: Game) -> None:
        self._book, self._game, self._source = book, game, book.source

    @compiles_as(lambda self, code: Card(code))
    def _card(self, code: int) -> Card:
        return choices_of(self._source.deck)[code]

    @compiles_as(lambda self, bits: Cards(bits))
    def _cards(self, bits: int) -> Cards:
        return cards_of(self._source.deck, bits)

    @_as_it_is
    def _colour(self, value: int) -> int:
        return _COLOURS[value]

    @compiles_as(lambda self, cards: cards._bits)
    def _bits_of(self, cards: Any) -> int:
        deck = self._source.deck
        if type(cards) is Cards and cards._deck is deck:
            return cards._bits
        return as_cards(cards)._bits_in(deck)

    @compiles_as(lambda self, colour: checked_colour(colour))
    def _colour_given(self, colour: Any) -> int:
        return as_colour(colour)

    @_as_it_is
    def _colour_chosen(self, value: Any) -> int:
        return value if type(value) is int else as_colour(value)

    @_as_it_is
    def _seat_chosen(self, value: Any) -> int:
        if not hasattr(value, "__index__"):
            fix = "Is a `return` missing?" if value is None else "The next seat is 1."
            raise TypeError(f"a seat is a whole number, not {parse.shown(value)}. {fix}")
        return operator.index(value)

    @compiles_as(lambda self, value: is_code_of(value, DECLINE_CODE))
    def _is_draw(self, value: Any) -> bool:
        if isinstance(value, str):
            raise TypeError(f"this question takes True or False, not the text {value!r}.")
        return value is DRAW
