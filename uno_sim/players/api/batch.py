"""The strategy that decides for thousands of games at once, in NumPy."""

from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from uno_sim.cards.card import Card, Cards, as_cards, as_colour
from uno_sim.cards.deck import CATALOGUE, CLASSIC_KINDS, CODES, FACTS, FIRST_EXTRA, Deck, playing
from uno_sim.cards.editions import COLOURS, NO_COLOUR, SKIP, Attribute
from uno_sim.engine.rulebook import Rulebook
from uno_sim.engine.state import Game
from uno_sim.errors import InputError
from uno_sim.jit.hashing import function_of
from uno_sim.jit.intrinsics import at
from uno_sim.players.api.base import BaseStrategy
from uno_sim.players.api.conversions import EXPIRED
from uno_sim.players.api.gathering import SET_OF, Words, as_columns, as_sets, gather
from uno_sim.players.api.view import View

_SAME_FOR_ALL = ("rules", "seats", "chairs", "deck_size", "in_match")
_ONLY_BY_ROW = ("history", "to_dict", "to_json")
_column = lru_cache(maxsize=256)(Deck.column)


def _deck() -> Deck:
    return playing.deck or CATALOGUE


class _Compared(np.ndarray[Any, np.dtype[np.int64]]):
    """An array that reads what it is compared with, so that a slip is not simply false."""

    def _number_for(self, other: Any) -> Any:
        raise NotImplementedError

    def __eq__(self, other: Any) -> Any:
        return np.asarray(self) == self._number_for(other)

    def __ne__(self, other: Any) -> Any:
        return np.asarray(self) != self._number_for(other)

    __hash__ = None

    def __lt__(self, other: Any) -> Any:
        return np.asarray(self) < self._number_for(other)

    def __le__(self, other: Any) -> Any:
        return np.asarray(self) <= self._number_for(other)

    def __gt__(self, other: Any) -> Any:
        return np.asarray(self) > self._number_for(other)

    def __ge__(self, other: Any) -> Any:
        return np.asarray(self) >= self._number_for(other)

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        if function is np.isin and args[0] is self and len(args) > 1:
            if isinstance(among := args[1], list | tuple | set | frozenset | Cards):
                among = [self._number_for(each) for each in among]
            return np.isin(np.asarray(self), self._number_for(among), *args[2:], **options)
        return super().__array_function__(function, types, args, options)


class _Attributes(_Compared):
    """Colours or ranks, which are equal to their names too."""

    def _number_for(self, other: Any) -> Any:
        if isinstance(other, Cards):
            raise TypeError("only cards are in a set. Ask `cards.isin(WILDS)`, not `==`.")
        example = SKIP if isinstance(self, _Ranks) else NO_COLOUR
        example.refuse_card(Card(0) if _holds_cards(other) else other)
        if not isinstance(other, str):
            example.refuse_other_attribute(other)
            return other
        ranks = (kind.rank for kind in _deck().kinds.values())
        known = ranks if isinstance(self, _Ranks) else (*COLOURS, NO_COLOUR)
        return next((int(each) for each in known if each == other), -1)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """What is worked out from them is a plain array."""
        return array[()] if return_scalar else array.view(np.ndarray)


class _Ranks(_Attributes): ...


def as_colours(colours: Words) -> Words:
    return colours.view(_Attributes)


class CardArray(_Compared):
    """A card in each row, as its number. Compare it with a `Card`, or with DRAW or CHALLENGE.

    It has each property of a `Card`, such as `points` and `draws`, as an array.
    """

    _is_worked_out = False  # as `cards % 13` is, which may then be compared with a rank

    def __array_finalize__(self, source: Any) -> None:
        self._is_worked_out = getattr(source, "_is_worked_out", False)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        if return_scalar:
            return array[()]
        result = array if isinstance(array, CardArray) else array.view(CardArray)
        result._is_worked_out = True
        return result

    @property
    def colour(self) -> Words:
        return _column(_deck(), "colour")[self].view(_Attributes)

    color = colour

    @property
    def rank(self) -> Words:
        return _column(_deck(), "rank")[self].view(_Ranks)

    @property
    def points(self) -> Words:
        return _column(_deck(), "points")[self]

    @property
    def bits(self) -> Words:
        if not _deck().fits_one_word and playing.deck:
            raise OverflowError("`bits` is one word, and this deck's sets take two")
        return 1 << np.asarray(self)

    def isin(self, cards: Card | Cards) -> NDArray[np.bool_]:
        return as_columns(as_sets([as_cards(cards).bits]), CODES)[0, self]

    def __getattr__(self, name: str) -> Any:
        if name not in FACTS:
            raise AttributeError(f"cards have no {name!r}")
        return _column(_deck(), name)[self]

    def _number_for(self, other: Any) -> Any:
        if isinstance(other, Attribute) and _holds_cards(self):
            other.refuse_card(Card(0))
        if isinstance(other, _Attributes) and _holds_cards(self):
            other._number_for(self)  # raises
        if isinstance(other, Cards):
            raise TypeError("cards were compared with a set. Ask `cards.isin(WILDS)`, not `==`.")
        if isinstance(other, Card | str):
            return Card(other).bits.bit_length() - 1
        return other


def _holds_cards(value: Any) -> bool:
    return isinstance(value, CardArray) and not value._is_worked_out


class Views:
    """A `View` for each row. What a view gives as one value, this gives as an array of them.

    Arguments may be arrays too. A set of cards comes as a column of bools for each card's number:
    54 with the classic kinds of card. `hand_sizes` and `totals` have a column for each seat, and
    all rows have the same number of seats in the game. `views[row]` is that row's own view, which
    has `history`. `slot` numbers each row's seat in its game: use it to index memory.
    """

    def __init__(self, book: Rulebook, games: Words, slot: Callable[[], Words]) -> None:
        self._book, self._addresses, self._slot = book, games, slot
        self._given: list[View] = []
        self._has_expired = False

    @cached_property
    def slot(self) -> Words:
        return self._slot() if len(self._games) else self._games

    def __len__(self) -> int:
        return len(self._addresses)

    def __getitem__(self, row: int) -> View:
        self._given.append(View(self._book, at(Game, int(self._games[row]))))
        return self._given[-1]

    def backs(self, seat: ArrayLike) -> Words:
        """[row, card]: how many of the seat's cards have that back."""
        seen = self._read(View._back_kinds, seat)
        counts = np.zeros(seen.shape, np.int64)
        for code in np.flatnonzero(seen.any(axis=0)):
            counts[:, code] = self._read(View._count_backs, seat, code)
        return counts

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name in _ONLY_BY_ROW or name not in vars(View):
            raise AttributeError(f"views have no {name!r}")
        member = vars(View)[name]
        if name in _SAME_FOR_ALL:
            return getattr(self[0], name)
        if name in _BY_SEAT:
            value = np.stack([self._read(_BY_SEAT[name], seat) for seat in range(self.seats)], 1)
        elif isinstance(member, property):
            value = self._read(function_of(member))
        else:
            return partial(self._read, member)
        vars(self)[name] = value
        return value

    @property
    def _games(self) -> Words:
        return EXPIRED.games if self._has_expired else self._addresses

    def _expire(self) -> None:
        """Its games are about to go on. The arrays that it has given are copies, and stay."""
        self._has_expired = True
        for view in self._given:
            view._game = EXPIRED

    def _read(self, member: Any, *arguments: Any) -> Any:
        kinds = {name: kind for name, kind in member.__annotations__.items() if kind is not View}
        result, deck = kinds.pop("return"), self._book.source.deck
        given = dict(zip(kinds, arguments, strict=True))
        if _holds_cards(colour := given.get("colour")):
            raise TypeError(f"{member.__name__} takes colours, such as `cards.colour`.")
        if isinstance(colour, str | Card | Attribute):
            given["colour"] = as_colour(colour)
        sets = _sets_in(given.pop("cards"), deck) if "cards" in given else None
        values = gather(member, self._book, self._games, list(given.values()), sets)
        if result is Cards:
            return as_columns(values, deck.codes if deck.codes > FIRST_EXTRA else CLASSIC_KINDS)
        if result is Card or member.__name__ in ("colour", "colour_before", "named"):
            return values.view(CardArray if result is Card else _Attributes)
        return values.astype(result, copy=False)


def _sets_in(cards: Any, deck: Deck) -> Words:
    is_array = isinstance(cards, CardArray)
    return SET_OF[cards] if is_array else as_sets([as_cards(cards)._bits_in(deck)])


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

    def _construct(self, /, *values: Any, **params: Any) -> None:
        self._refuse_init()
        super()._construct(*values, **params)

    def _is_copied_for_each_game(self) -> bool:
        return False

    @classmethod
    def _refuse_init(cls) -> None:
        if cls._takes_over_init():
            raise InputError(
                f"{cls.__name__} decides for many games at once, so it must not define __init__."
                " Declare parameters and memory in the class, as in `danger: int = 2` and"
                " `kept = memory(0)`, and work out anything else in `prepare`."
            )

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

    def score_roulette(self, views: Views, colours: Words) -> ArrayLike:
        """A row for each colour that a roulette may make it draw for. By default `score_colour`."""
        raise NotImplementedError

    def extend_set(self, views: Views, choices: CardArray) -> ArrayLike:
        """Scores every card that may join a set, in place of `score`, and DRAW for stopping."""
        raise NotImplementedError

    def score_swap(self, views: Views, seats: Words) -> ArrayLike:
        """A row for each seat whose hand may be taken."""
        raise NotImplementedError

    def score_target(self, views: Views, seats: Words) -> ArrayLike:
        """A row for each seat that a targeted card may be aimed at."""
        raise NotImplementedError
