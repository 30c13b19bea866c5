"""The view's sequences. They read the game in place, and index, slice and loop as tuples do."""

from collections.abc import Iterator
from typing import Any, ClassVar, Generic, TypeVar, overload

from uno_sim.cards import Card
from uno_sim.engine.enums import Event
from uno_sim.engine.rulebook import Rulebook, seat_after
from uno_sim.engine.state import HISTORY, Game
from uno_sim.jit.structs import Handle

HAND_SIZES, TOTALS = range(2)
Item = TypeVar("Item")


def seat_from(book: Rulebook, game: Game, chair: int) -> int:
    """A seat's place in play, counted from the seat that is being asked."""
    return seat_after(book, 0, (chair - game.asked) * game.direction)


class _Span(Handle, Generic[Item]):
    __slots__ = ("_book", "_game", "_start", "_stop")
    _start: int
    _stop: int

    def _item(self, index: int) -> Item:
        raise NotImplementedError

    def _between(self, start: int, stop: int) -> Any:
        raise NotImplementedError

    def _place(self, index: int) -> int:
        if not -len(self) <= index < len(self):
            raise IndexError("index out of range")
        return index + (self._start if index >= 0 else self._stop)

    def _slice(self, cut: slice) -> Any:
        start, stop, step = cut.indices(len(self))
        if step != 1:
            raise ValueError("a slice of a view takes no step")
        return self._between(self._start + start, self._start + max(start, stop))

    def _rest(self) -> Any:
        return self._between(self._start + 1, self._stop)

    def __len__(self) -> int:
        return self._stop - self._start

    def __bool__(self) -> bool:
        return self._stop > self._start

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> "_Span[Item]": ...
    def __getitem__(self, index: int | slice) -> Any:
        return self._slice(index) if isinstance(index, slice) else self._item(index)

    def __iter__(self) -> Iterator[Item]:
        return map(self._item, range(len(self)))

    def __repr__(self) -> str:
        return repr(tuple(self))


class BySeat(_Span[int]):
    """A number for each seat, from one's own in the direction of play."""

    __slots__ = ("_figure",)
    parts: ClassVar = {
        "_book": Rulebook,
        "_game": Game,
        "_figure": int,
        "_start": int,
        "_stop": int,
    }

    def __init__(self, book: Rulebook, game: Game, figure: int, start: int, stop: int) -> None:
        self._book, self._game, self._figure = book, game, figure
        self._start, self._stop = start, stop

    def _chair(self, index: int) -> int:
        return seat_after(self._book, self._game.asked, self._place(index) * self._game.direction)

    def _item(self, index: int) -> int:
        chair = self._chair(index)
        if self._figure == TOTALS:
            return self._game.totals[chair]
        return self._game.seats[chair].hand.size

    def _first(self) -> int:
        return self._item(0)

    def _between(self, start: int, stop: int) -> "BySeat":
        return BySeat(self._book, self._game, self._figure, start, stop)


class Entry(Handle):
    """One event of `view.history`.

    `value` is a card's number, a number of cards, a colour or a seat, as `Event` says for each.
    """

    __slots__ = ("event", "seat", "value")
    parts: ClassVar = {"event": int, "seat": int, "value": int}

    def __init__(self, event: int, seat: int, value: int) -> None:
        self.event, self.seat, self.value = event, seat, value

    @property
    def card(self) -> Card:
        """The card that was laid or turned up."""
        if self.event > Event.OPENED:
            raise ValueError("no card was laid in this event")
        return Card(self.value)

    def __repr__(self) -> str:
        value = self.card if self.event <= Event.OPENED else self.value
        return f"{Event(self.event).name}(seat {self.seat}, {value})"


class History(_Span[Entry]):
    __slots__ = ()
    parts: ClassVar = {"_book": Rulebook, "_game": Game, "_start": int, "_stop": int}
    needs: ClassVar = (Entry,)

    def __init__(self, book: Rulebook, game: Game, start: int, stop: int) -> None:
        self._book, self._game, self._start, self._stop = book, game, start, stop

    def _item(self, index: int) -> Entry:
        book, game = self._book, self._game
        entry = game.history[self._place(index) & (HISTORY - 1)]
        value = seat_from(book, game, entry.value) if entry.event == Event.SWAPPED else entry.value
        return Entry(entry.event, seat_from(book, game, entry.seat), value)

    def _first(self) -> Entry:
        return self._item(0)

    def _between(self, start: int, stop: int) -> "History":
        return History(self._book, self._game, start, stop)
