"""A game's log as the lines of its story."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any, NamedTuple

from numpy.typing import NDArray

from uno_sim.cards import Card
from uno_sim.editions import COLOUR_NAMES, NO_COLOUR
from uno_sim.engine.enums import Event
from uno_sim.replays.events import event_codes

_SHORT_RANKS = (*"0123456789", "skip", "rev", "+2", "W", "W+4")
_MOST_LISTED = 4  # of the cards that one draw takes
_LAYING = {
    Event.LAID: "lays",
    Event.LAID_DRAWN: "and lays",
    Event.STACKED: "stacks",
    Event.DOUBLED: "and its twin,",
    Event.JUMPED_IN: "jumps in with",
    Event.OPENED: "turns up",
}
_DRAWING = (Event.DREW, Event.TOOK, Event.CAUGHT, Event.SLIPPED)


class Word(NamedTuple):
    text: str
    colour: int | None = None  # NO_COLOUR for a wild


@dataclass(frozen=True)
class Line:
    turn: int
    seat: int | None
    words: list[Word]
    hand_size: int | None = None
    hand: list[Word] = field(default_factory=list)  # empty where it is hidden


def short(card: int) -> Word:
    """`R5`, `Bskip`, `W+4`: spellings that `Card` reads."""
    colour, rank = Card(card).colour, Card(card).rank
    return Word(
        COLOUR_NAMES[colour][0].upper() * (colour != NO_COLOUR) + _SHORT_RANKS[rank], colour
    )


class TranscriptWriter:
    """Follows the cards from hand to hand. With a `viewer`, it tells only what that seat saw."""

    def __init__(self, seats: int, penalties: Sequence[str], viewer: int | None) -> None:
        self.lines: list[Line] = []
        self._hands: list[list[int]] = [[] for _ in range(seats)]
        self._penalties, self._viewer = penalties, viewer
        self._taken: list[int] = []  # since the last line
        self._turn = 0

    def tell(self, entries: NDArray[Any]) -> list[Line]:
        told = (event_codes(entries) >= 0) | (entries["event"] == Event.SLIPPING)
        for values in entries[told].tolist():
            entry = SimpleNamespace(**dict(zip(entries.dtype.names or (), values, strict=True)))
            self._turn = entry.turn
            if entry.event in _LAYING:
                self._lay(entry)
            elif entry.event in _DRAWING:
                self._draw(entry)
            elif step := getattr(self, f"_{Event(entry.event).name.lower()}", None):
                step(entry)
        return self.lines

    def _show_hands(self, text: str, seats: Sequence[int] = ()) -> None:
        for seat in seats or range(len(self._hands)):
            self._say(seat, [Word(text)])

    def _lay(self, entry: Any) -> None:
        card = Card(entry.value)
        words = [Word(_LAYING[entry.event]), Word(repr(card), card.colour)]
        if entry.event == Event.OPENED:
            self._taken = []
            self._show_hands("is dealt")
            self._note(entry.seat, words)
        else:
            self._hands[entry.seat].remove(card)
            self._say(entry.seat, words)

    def _draw(self, entry: Any) -> None:
        taken, self._taken = self._taken, []
        text = f"{'draws' if entry.event == Event.DREW else 'takes'} {entry.value or 'nothing'}"
        listed = self._sees(entry.seat) and 0 < len(taken) <= _MOST_LISTED
        self._say(entry.seat, [Word(text + ":" * listed), *map(short, taken * listed)])

    def _received(self, entry: Any) -> None:
        self._hands[entry.seat].append(entry.value)
        self._taken.append(entry.value)

    def _slipping(self, entry: Any) -> None:
        self._note(entry.seat, [Word(f"slips: {self._penalties[entry.value]}")])

    def _named(self, entry: Any) -> None:
        self._note(entry.seat, [Word("names"), Word(COLOUR_NAMES[entry.value], entry.value)])

    def _skipped(self, entry: Any) -> None:
        self._note(entry.seat, [Word("is skipped")])

    def _reshuffled(self, entry: Any) -> None:
        self._note(None, [Word(f"{entry.value} discards are shuffled into a new pile")])

    def _forgot_uno(self, entry: Any) -> None:
        if entry.value or self._sees(entry.seat):
            fate = "and is caught" if entry.value else "unnoticed"
            self._note(entry.seat, [Word(f"forgets UNO, {fate}")])

    def _challenged(self, entry: Any) -> None:
        self._note(entry.seat, [Word(f"challenges, and {'wins' if entry.value else 'loses'}")])
        accused = (entry.seat - entry.direction) % len(self._hands)
        self._say(accused, [Word("shows its hand")], shown=self._sees(entry.seat))

    def _swapped(self, entry: Any) -> None:
        hands, seat, other = self._hands, entry.seat, entry.value
        hands[seat], hands[other] = hands[other], hands[seat]
        self._say(seat, [Word(f"swaps hands with seat {other}")])
        self._show_hands("now holds", [other])

    def _passed_hands(self, entry: Any) -> None:
        self._hands = self._hands[-entry.direction :] + self._hands[: -entry.direction]
        self._note(None, [Word(f"hands pass {'anti' * (entry.direction < 0)}clockwise")])
        self._show_hands("now holds")

    def _ended(self, entry: Any) -> None:
        for seat, hand in enumerate(self._hands):
            points = sum(Card(card).points for card in hand)
            text = (
                "wins"
                if seat == entry.seat
                else f"is left with {points} point{'s' * (points != 1)}"
            )
            self._say(seat, [Word(text)])

    def _sees(self, seat: int) -> bool:
        return self._viewer in (None, seat)

    def _note(self, seat: int | None, words: list[Word]) -> None:
        self.lines.append(Line(self._turn, seat, words))

    def _say(self, seat: int, words: list[Word], *, shown: bool = False) -> None:
        hand = sorted(self._hands[seat])
        cards = [short(card) for card in hand if shown or self._sees(seat)]
        self.lines.append(Line(self._turn, seat, words, len(hand), cards))
