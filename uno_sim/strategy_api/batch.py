"""The strategy that decides for thousands of games at once, in NumPy."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from uno_sim.cards import COLOUR_OF, KINDS, POINTS_OF, RANK_OF, Card, Cards
from uno_sim.engine.rulebook import Rulebook
from uno_sim.engine.state import Game
from uno_sim.jit.hashing import function_of
from uno_sim.jit.intrinsics import at
from uno_sim.strategy_api.base import BaseStrategy
from uno_sim.strategy_api.gathering import Words, gather
from uno_sim.strategy_api.view import View

_COLOURS, _RANKS, _POINTS = map(np.array, (COLOUR_OF, RANK_OF, POINTS_OF))
_SAME_FOR_ALL = ("rules", "seats", "in_match")


class CardArray(np.ndarray[Any, np.dtype[np.int64]]):
    """A card in each row, as its number. Compare it with a `Card`, or with DRAW or CHALLENGE."""

    @property
    def colour(self) -> Words:
        return _COLOURS[self]

    @property
    def rank(self) -> Words:
        return _RANKS[self]

    @property
    def points(self) -> Words:
        return _POINTS[self]

    @property
    def bits(self) -> Words:
        return 1 << np.asarray(self)

    def isin(self, cards: Card | Cards) -> NDArray[np.bool_]:
        return self.bits & cards.bits != 0


class Views:
    """A `View` for each row. What a view gives as one value, this gives as an array of them.

    Arguments may be arrays too. A set of cards comes as 54 columns of bools, and `hand_sizes` and
    `totals` as a column for each seat. `views[row]` is that row's own view, which has `history`.
    `slot` numbers each row's seat in its game: use it to index memory.
    """

    def __init__(self, book: Rulebook, games: Words, slot: Callable[[], Words]) -> None:
        self._book, self._games, self._slot = book, games, slot

    @cached_property
    def slot(self) -> Words:
        return self._slot()

    def __len__(self) -> int:
        return len(self._games)

    def __getitem__(self, row: int) -> View:
        return View(self._book, at(Game, int(self._games[row])))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "history" or name not in vars(View):
            raise AttributeError(f"views have no {name!r}")
        member = vars(View)[name]
        if name in _SAME_FOR_ALL:
            return getattr(View(self._book, Game()), name)
        if name in _BY_SEAT:
            seats = range(self._book.seats)
            value = np.stack([self._read(_BY_SEAT[name], seat) for seat in seats], axis=1)
        elif isinstance(member, property):
            value = self._read(function_of(member))
        else:
            return partial(self._read, member)
        vars(self)[name] = value
        return value

    def _read(self, member: Any, *arguments: Any) -> Any:
        kinds = [kind for name, kind in member.__annotations__.items() if name != "return"]
        kinds = [kind for kind in kinds if kind is not View]
        words = [
            given if kind is int else given.bits
            for given, kind in zip(arguments, kinds, strict=True)
        ]
        values = gather(member, self._book, self._games, *words)
        result = member.__annotations__["return"]
        if result is Cards:
            return values[:, None] >> np.arange(KINDS) & 1 != 0
        return values.view(CardArray) if result is Card else values.astype(result, copy=False)


def _hand_size(view: View, seat: int) -> int:
    return view.hand_sizes[seat]


def _total(view: View, seat: int) -> int:
    return view.totals[seat]


_BY_SEAT = {"hand_sizes": _hand_size, "totals": _total}


class BatchStrategy(BaseStrategy):
    """A way to play, written over arrays. Define `score` or `lay`; the defaults are `Strategy`'s.

    A method that scores gets a row for each choice in each waiting game, and the highest score in
    a game is taken. A method that says yes or no gets a row for each game. Memory is an array with
    an entry for each `views.slot`.
    """

    def score(self, views: Views, cards: CardArray) -> ArrayLike:
        """A row for each card that may be laid, on a turn or a stack, where there are several."""
        raise NotImplementedError

    def lay(self, views: Views, choices: CardArray) -> ArrayLike:
        """Scores every choice on a turn, in place of `score`: DRAW too, where it is legal."""
        raise NotImplementedError

    def answer_draw(self, views: Views, choices: CardArray) -> ArrayLike:
        """Scores every answer to a draw, in place of `score`: cards, DRAW and CHALLENGE."""
        raise NotImplementedError

    def lay_drawn(self, views: Views, cards: CardArray) -> ArrayLike:
        """Whether to lay the playable card just drawn."""
        raise NotImplementedError

    def double(self, views: Views, cards: CardArray) -> ArrayLike:
        """Whether to lay the twin of the card just laid."""
        raise NotImplementedError

    def jump_in(self, views: Views, cards: CardArray) -> ArrayLike:
        """Whether to race to lay the twin of the top card."""
        raise NotImplementedError

    def score_colour(self, views: Views, colours: Words) -> ArrayLike:
        """A row for each colour that may be named."""
        raise NotImplementedError

    def score_swap(self, views: Views, seats: Words) -> ArrayLike:
        """A row for each seat whose hand may be taken."""
        raise NotImplementedError
