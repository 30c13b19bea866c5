"""The view's sequences, which index, slice and loop as tuples do, and how it numbers the seats."""

from collections.abc import Iterator
from typing import Any, ClassVar, Generic, TypeVar, overload

from uno_sim.cards.card import Card, choices_of
from uno_sim.cards.deck import Deck
from uno_sim.engine.enums import HAS_A_CARD, HAS_A_SEAT, Event
from uno_sim.engine.pairs import count_backs
from uno_sim.engine.rulebook import Rulebook
from uno_sim.engine.seats import seat_after, seat_among
from uno_sim.engine.state import HISTORY, Game, Hand
from uno_sim.jit.intrinsics import assume, count_bits, lowest_bit, unlikely, without_lowest
from uno_sim.jit.structs import Handle, bitset, compiles_as

HAND_SIZES, TOTALS = range(2)
Item = TypeVar("Item")


def chairs_seen(game: Game) -> int:
    """A bit for each that a view counts.

    A seat that has just left may still be asked a colour, and one that a house rule knocks out
    keeps its number until the rule returns.
    """
    return game.in_game | game.kept_in_view | 1 << game.asked


def seats_seen(book: Rulebook, game: Game) -> int:
    if unlikely(book.seats_leave):
        return count_bits(chairs_seen(game))
    seats = book.seats
    assume(seats >= 2)  # so that the next seat needs no check
    return seats


def chair_of(book: Rulebook, game: Game, seat: int) -> int:
    """From a seat's place in play, counted from the seat that is being asked, to its chair."""
    seats = seats_seen(book, game)
    if not -seats <= seat < seats:
        raise IndexError("index out of range")
    places = seat if seat >= 0 else seat + seats
    return seat_among(book, game, chairs_seen(game), game.asked, places)


def seat_from(book: Rulebook, game: Game, chair: int) -> int:
    """The inverse. A chair whose seat has left counts as the last one before it."""
    places = seat_after(book, 0, (chair - game.asked) * game.direction)
    if not unlikely(book.seats_leave):
        return places
    seat = 0
    for place in range(1, places + 1):
        seat += chairs_seen(game) >> seat_after(book, game.asked, place * game.direction) & 1
    return seat


class _Span(Handle, Generic[Item]):
    __slots__ = ("_book", "_game", "_start", "_stop")
    _start: int
    _stop: int

    def _at(self, position: int) -> Item:
        raise NotImplementedError

    def _between(self, start: int, stop: int) -> Any:
        raise NotImplementedError

    def _position(self, index: int) -> int:
        return self._start + index

    def _item(self, index: int) -> Item:
        length = len(self)
        if not -length <= index < length:
            raise IndexError("index out of range")
        return self._at(self._position(index if index >= 0 else index + length))

    def _slice(self, cut: slice) -> Any:
        start, stop, step = cut.indices(len(self))
        if step != 1:
            raise ValueError("a slice of a view takes no step")
        return self._between(self._position(start), self._position(max(start, stop)))

    def _rest(self) -> Any:
        return self._between(self._position(1), self._stop)

    def __len__(self) -> int:
        return self._stop - self._start

    def __bool__(self) -> bool:
        return self._position(0) < self._stop

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> "_Span[Item]": ...
    def __getitem__(self, index: int | slice) -> Any:
        return self._slice(index) if isinstance(index, slice) else self._item(index)

    def __iter__(self) -> Iterator[Item]:
        return map(self._at, range(self._start, self._stop))

    def __repr__(self) -> str:
        return repr(tuple(self))


class BySeat(_Span[int]):
    """A number for each seat, from one's own in the direction of play. Python has a tuple."""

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

    def _at(self, position: int) -> int:
        chairs = chairs_seen(self._game)
        chair = seat_among(self._book, self._game, chairs, self._game.asked, position)
        if self._figure == TOTALS:
            return self._game.totals[chair]
        return self._game.seats[chair].hand.size

    def _first(self) -> int:
        return self._at(self._start)

    def _between(self, start: int, stop: int) -> "BySeat":
        return BySeat(self._book, self._game, self._figure, start, stop)

    def count(self, number: int) -> int:
        found = 0
        for each in self:
            found += each == number
        return found

    def index(self, number: int) -> int:
        for place in range(len(self)):
            if self._item(place) == number:
                return place
        raise ValueError("no seat has that number")


class Backs(Handle):
    """A hand's backs, for a built-in's machine code to loop over. Users' code has a tuple."""

    __slots__ = ("_book", "_done", "_game", "_hand", "_kinds")
    parts: ClassVar = {
        "_book": Rulebook,
        "_game": Game,
        "_hand": Hand,
        "_kinds": bitset,  # those still to come
        "_done": int,  # copies of the first of them
    }
    needs: ClassVar = (Card,)

    def __init__(self, book: Rulebook, game: Game, hand: Hand, kinds: int, done: int) -> None:
        self._book, self._game, self._hand, self._kinds, self._done = book, game, hand, kinds, done

    def __bool__(self) -> bool:
        return self._kinds != 0

    def _first(self) -> Card:
        return Card(lowest_bit(self._kinds))

    def _rest(self) -> "Backs":
        book, game, hand, kinds = self._book, self._game, self._hand, self._kinds
        if self._done + 1 < count_backs(book, game, hand, lowest_bit(kinds)):
            return Backs(book, game, hand, kinds, self._done + 1)
        return Backs(book, game, hand, without_lowest(kinds), 0)


class Entry(Handle):
    """One event of `view.history`.

    `value` is a card's number, a number of cards, a colour or a seat, as `Event` says for each.
    """

    __slots__ = ("_deck", "event", "seat", "value")
    parts: ClassVar = {"event": int, "seat": int, "value": int}
    _deck: Deck

    def __init__(self, event: int, seat: int, value: int) -> None:
        self.event, self.seat, self.value = event, seat, value

    @property
    def card(self) -> Card:
        """The card that was laid, turned up or shown."""
        if not HAS_A_CARD >> self.event & 1:
            raise ValueError("no card was laid in this event")
        return self._card()

    @compiles_as(lambda self: Card(self.value))
    def _card(self) -> Card:
        return choices_of(self._deck)[self.value]

    def __repr__(self) -> str:
        value = self.card if HAS_A_CARD >> self.event & 1 else self.value
        return f"{Event(self.event).name}(seat {self.seat}, {value})"


def _entry_at(history: Any, position: int) -> Entry:
    book, game = history._book, history._game
    entry = game.history[position & (HISTORY - 1)]
    value = seat_from(book, game, entry.value) if HAS_A_SEAT >> entry.event & 1 else entry.value
    return Entry(entry.event, seat_from(book, game, entry.seat), value)


class History(_Span[Entry]):
    """Public events, without those of the seats that have left, which have no number any more.

    A flip stays, whoever laid it, as the colours before it are of the other side.
    """

    __slots__ = ()
    parts: ClassVar = {"_book": Rulebook, "_game": Game, "_start": int, "_stop": int}
    needs: ClassVar = (Entry,)

    def __init__(self, book: Rulebook, game: Game, start: int, stop: int) -> None:
        self._book, self._game, self._start, self._stop = book, game, start, stop

    @compiles_as(_entry_at)
    def _at(self, position: int) -> Entry:
        entry = _entry_at(self, position)
        entry._deck = self._book.source.deck
        return entry

    def _has_gaps(self) -> bool:
        return unlikely(seats_seen(self._book, self._game) < self._book.seats)

    def _is_shown(self, position: int) -> bool:
        entry, chairs = self._game.history[position & (HISTORY - 1)], chairs_seen(self._game)
        other = entry.value if HAS_A_SEAT >> entry.event & 1 else entry.seat
        is_flip = entry.event == Event.FLIPPED or entry.event == Event.CAME_UP
        return is_flip or chairs >> entry.seat & chairs >> other & 1 != 0

    def _position(self, index: int) -> int:
        if not self._has_gaps():
            return self._start + index
        for position in range(self._start, self._stop):
            index -= self._is_shown(position)
            if index < 0:
                return position
        return self._stop

    def __len__(self) -> int:
        if not self._has_gaps():
            return self._stop - self._start
        length = 0
        for position in range(self._start, self._stop):
            length += self._is_shown(position)
        return length

    def __iter__(self) -> Iterator[Entry]:
        positions = range(self._start, self._stop)
        return map(self._at, filter(self._is_shown, positions) if self._has_gaps() else positions)

    def _first(self) -> Entry:
        return self._at(self._position(0))

    def _between(self, start: int, stop: int) -> "History":
        return History(self._book, self._game, start, stop)
