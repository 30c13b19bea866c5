"""A game's log as lines of text: who did what, and what the seat then held.

It decides nothing. What happened comes from the log, and what a hand is worth or who may see it is
asked of the engine.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any, NamedTuple

from numpy.typing import NDArray

from uno_sim.cards.card_names import short_name
from uno_sim.cards.deck import NO_CARD, Kind
from uno_sim.cards.editions import DARK, colour_name
from uno_sim.engine.enums import NOBODY, Event
from uno_sim.engine.hands import move_hands
from uno_sim.engine.piles import add_to_hand
from uno_sim.engine.rulebook import write_rulebook
from uno_sim.engine.state import Game
from uno_sim.engine.steps.scoring import points_of
from uno_sim.players.api.view import View
from uno_sim.rules.options import Rules

_MOST_LISTED = 4  # of the cards that one draw takes
_LAYING = {
    Event.LAID: "lays",
    Event.LAID_DRAWN: "and lays",
    Event.STACKED: "stacks",
    Event.DOUBLED: "and its twin,",
    Event.ADDED_TO_SET: "and adds",
    Event.JUMPED_IN: "jumps in with",
}
_DRAWING = (Event.DREW, Event.TOOK, Event.CAUGHT, Event.SLIPPED)
_UNTOLD = (Event.ASKED, Event.CHOSE, Event.IN_TIME, Event.HOLDS, Event.TURNED_TO)


class Word(NamedTuple):
    text: str
    colour: int | None = None  # NO_COLOUR for a wild
    dark: bool = False  # the colour is that of Flip's dark side


def card_word(kind: Kind, *, short: bool = False) -> Word:
    return Word(short_name(kind) if short else kind.name, kind.colour, kind.type.is_dark)


def colour_word(colour: int, dark: bool) -> Word:
    return Word(colour_name(colour, dark), colour, dark)


@dataclass(frozen=True)
class Line:
    turn: int
    seat: int | None
    words: list[Word]
    hand_size: int | None = None
    hand: list[Word] = field(default_factory=list)  # empty where it is hidden
    backs: list[Word] = field(default_factory=list)  # of a hidden hand, in Flip


class TranscriptWriter:
    """Follows one game's cards from hand to hand, in a log that may come piece by piece.

    Args:
        rules: with house rules that have been found, so that each has a `name`.
        viewer: the seat whose view it keeps to, or None to show every hand.
    """

    def __init__(self, rules: Rules, seats: int, viewer: int | None = None) -> None:
        self.lines: list[Line] = []
        self._rules, self._kinds, self._viewer = rules, rules.deck.kinds, viewer
        self._book, self._seats = write_rulebook(rules, seats), range(seats)
        self._seen = set(self._seats) if viewer is None else self._hands_open_to(viewer)
        self._entry: Any = None  # the one being told
        self._dealing(None)

    def tell(self, entries: NDArray[Any]) -> list[Line]:
        """Takes the next entries of an `EventLog`, and returns the lines that they add."""
        told = len(self.lines)
        for values in entries.tolist():
            entry = SimpleNamespace(**dict(zip(entries.dtype.names or (), values, strict=True)))
            if self._run and _source(self._entry) != _source(entry):
                self._end_run(self._entry)
            self._follow(entry)
        return self.lines[told:]

    def _follow(self, entry: Any) -> None:
        self._entry = entry
        if entry.event in _LAYING:
            self._lay(entry)
        elif entry.event in _DRAWING:
            self._draw(entry)
        elif entry.event not in _UNTOLD:
            getattr(self, f"_{Event(entry.event).name.lower()}")(entry)

    # The deal.

    def _dealing(self, _: Any) -> None:
        self._hands: list[list[tuple[int, int]]] = [[] for _ in self._seats]  # fronts and backs
        self._next_back = NO_CARD  # of the card in the next event. Only Flip's have one
        self._taken: list[int] = []  # by the draw that is under way
        self._in_view = False  # whether everybody sees those
        self._after_draw: list[Line] = []  # about a card that has yet to be told of
        self._run: list[int] = []  # the cards of events in a row that share a line
        self._before_opening: list[int] = []
        self._yet_to_deal = 0  # of hands that were shuffled together
        self._places: dict[int, int] = {}  # of the seats that have left
        self._knock_outs: set[int] = set()

    def _turned_past(self, entry: Any) -> None:
        self._before_opening.append(entry.value)

    def _opened(self, entry: Any) -> None:
        self._taken = []
        self._show_hands("is dealt")
        if self._before_opening:
            self._note(entry.seat, "turns past", *self._short(self._before_opening))
        self._note(entry.seat, "turns up", self._long(entry.value))

    # Laying cards.

    def _lay(self, entry: Any) -> None:
        deflects = entry.event == Event.STACKED and not self._kinds[entry.value].type.draw
        verb = "deflects with" if deflects else _LAYING[entry.event]
        self._give_up(entry.seat, entry.value)
        self._say(entry.seat, verb, self._long(entry.value))

    def _shed(self, entry: Any) -> None:
        self._give_up(entry.seat, entry.value)
        self._run.append(entry.value)

    def _give_up(self, seat: int, card: int) -> None:
        """In a typed game it may be one that the seat received unseen, as NO_CARD."""
        hand, held = self._hands[seat], (card, self._next_back)
        hand.remove(held if held in hand else (NO_CARD, NO_CARD))

    def _barred(self, entry: Any) -> None:
        if entry.seat in self._seen:
            self._run.append(entry.value)

    _allowed = _barred

    def _end_run(self, last: Any) -> None:
        cards, self._run = self._short(self._run), []
        if last.event == Event.SHED:
            self._say(last.seat, "and sheds", *cards)
        else:
            verb = "may not lay" if last.event == Event.BARRED else "may also lay"
            line = Line(last.turn, last.seat, _words(verb, *cards, *self._by_rule(last)))
            (self._after_draw if self._taken else self.lines).append(line)

    def _named(self, entry: Any) -> None:
        purpose = ["for the roulette"] if self._kinds[entry.top].type.roulette else []
        self._note(entry.seat, "names", colour_word(entry.value, entry.side == DARK), *purpose)

    def _targeted(self, entry: Any) -> None:
        self._note(entry.seat, f"targets {self._called(entry.value)}")

    def _forgot_uno(self, entry: Any) -> None:
        if entry.value or self._viewer in (None, entry.seat):
            self._note(
                entry.seat, f"forgets UNO, {'and is caught' if entry.value else 'unnoticed'}"
            )

    # Taking cards.

    def _received(self, entry: Any) -> None:
        self._hands[entry.seat].append((entry.value, self._next_back))
        if not self._yet_to_deal:
            self._taken.append(entry.value)
            return
        self._yet_to_deal -= 1
        if not self._yet_to_deal:
            self._show_hands("now holds")

    def _revealed(self, _: Any) -> None:
        self._in_view = True

    def _draw(self, entry: Any) -> None:
        text = f"{'draws' if entry.event == Event.DREW else 'takes'} {entry.value or 'nothing'}"
        listed = self._in_view or (entry.seat in self._seen and 0 < entry.value <= _MOST_LISTED)
        words: list[str | Word] = [f"{text}:", *self._short(self._taken)] if listed else [text]
        self._say(entry.seat, *words, *self._by_rule(entry))
        self.lines += self._after_draw
        self._taken, self._in_view, self._after_draw = [], False, []

    def _ordered_draw(self, entry: Any) -> None:
        cards = _counted(entry.value, "card") if entry.value else "no card"
        self._note(entry.seat, f"is to take {cards}", *self._by_rule(entry))

    def _slipping(self, entry: Any) -> None:
        self._note(entry.seat, f"slips: {list(self._rules.penalties)[entry.value]}")

    def _reshuffled(self, entry: Any) -> None:
        cards = "1 discard is" if entry.value == 1 else f"{entry.value} discards are"
        self._note(None, f"{cards} shuffled into a new pile")

    def _challenged(self, entry: Any) -> None:
        self._note(entry.seat, f"challenges, and {'wins' if entry.value else 'loses'}")
        self._say(entry.layer, "shows its hand", shown=self._viewer == entry.seat)

    # Who moves next.

    def _skipped(self, entry: Any) -> None:
        self._note(entry.seat, "is skipped")

    def _went_again(self, entry: Any) -> None:
        self._note(entry.seat, "goes again")

    def _reversed(self, entry: Any) -> None:
        self._note(None, f"play turns {_way(entry)}", *self._by_rule(entry))

    def _ordered_skip(self, entry: Any) -> None:
        seats = _counted(entry.value, "seat")
        self._note(None, f"play is to pass over {seats}", *self._by_rule(entry))

    def _ordered_again(self, entry: Any) -> None:
        self._note(entry.seat, "is to go again", *self._by_rule(entry))

    # Hands that move.

    def _swapped(self, entry: Any) -> None:
        self._move_hands(entry)
        other = self._called(entry.value)
        self._say(entry.seat, f"swaps hands with {other}", *self._by_rule(entry))
        self._say(entry.value, "now holds")

    def _gave(self, entry: Any) -> None:
        card = self._taken.pop()
        self._give_up(entry.seat, card)
        what = self._long(card) if self._seen & {entry.seat, entry.value} else "a card"
        other = self._called(entry.value)
        self._say(entry.seat, "gives", what, f"to {other}", *self._by_rule(entry))
        self._say(entry.value, "now holds")

    def _passed_hands(self, entry: Any) -> None:
        self._move_hands(entry)
        self._note(None, f"hands pass {_way(entry)}")
        self._show_hands("now holds")

    def _move_hands(self, entry: Any) -> None:
        in_game = sum(1 << seat for seat in self._seats if seat not in self._places)
        event = entry.event, entry.seat, entry.value
        self._hands = move_hands(self._hands, *event, entry.direction, in_game)

    def _shuffled_hands(self, entry: Any) -> None:
        self._hands, self._yet_to_deal = [[] for _ in self._seats], entry.value
        self._note(None, "all hands are shuffled together and dealt out")

    # The two sides of Flip's cards.

    def _back(self, entry: Any) -> None:
        self._next_back = entry.value

    def _flipped(self, entry: Any) -> None:
        self._hands = [[(back, front) for front, back in hand] for hand in self._hands]
        self._note(None, f"all cards flip to the {'dark' if entry.side == DARK else 'light'} side")

    def _came_up(self, entry: Any) -> None:
        self._note(None, self._long(entry.value), "comes up")
        self._show_hands("now holds")

    # Leaving, and the end.

    def _went_out(self, entry: Any) -> None:
        self._places[entry.seat] = entry.place
        self._note(entry.seat, f"goes out {_ordinal(entry.place)}")

    def _knocked_out(self, entry: Any) -> None:
        self._say(entry.seat, "is knocked out", shown=True)  # its cards join the discards
        self._hands[entry.seat], self._places[entry.seat] = [], entry.place
        self._knock_outs.add(entry.seat)

    def _ended(self, entry: Any) -> None:
        sides, finished = self._rules.sides(len(self._seats)), entry.seat != NOBODY
        untaken = {seat + 1 for seat in self._seats} - set(self._places.values())
        for seat, points in enumerate(self._points()):
            went_out = not self._hands[seat] and seat not in self._knock_outs
            if finished and sides[seat] == sides[entry.seat]:
                result = "wins" if seat == entry.seat else "wins as partner"
            elif finished and self._rules.play_on:
                result = f"comes {_ordinal(self._places.get(seat) or min(untaken))}"
            else:
                result = "has gone out" if went_out else ""
            if went_out:
                self._say(seat, result)
            else:
                self._say(seat, f"{result}," if result else "is", self._holding(seat, points))

    def _holding(self, seat: int, points: int) -> str:
        state = "knocked out:" if seat in self._knock_outs else "left with"
        return f"{state} {_counted(points, 'point')}"

    # What the engine says.

    def _points(self) -> list[int]:
        game = Game(knocked_out=sum(1 << seat for seat in self._knock_outs))
        for seat, hand in enumerate(self._hands):
            for card, _ in hand:
                add_to_hand(game.seats[seat].hand, card)
        return [points_of(self._book, game, seat) for seat in self._seats]

    def _hands_open_to(self, viewer: int) -> set[int]:
        everybody = (1 << len(self._seats)) - 1
        view = View(self._book, Game(asked=viewer, direction=1, in_game=everybody))
        return {view.chair(seat) for seat in self._seats if seat == 0 or view.is_open(seat)}

    # Words and lines.

    def _called(self, seat: int) -> str:
        return f"seat {seat}"

    def _long(self, card: int) -> Word:
        return card_word(self._kinds[card])

    def _short(self, cards: Iterable[int]) -> list[Word]:
        return [card_word(self._kinds[card], short=True) for card in cards]

    def _sorted(self, cards: Iterable[int]) -> list[Word]:
        return self._short(sorted(cards, key=lambda card: self._kinds[card][1:]))

    def _by_rule(self, entry: Any) -> Sequence[str]:
        if not entry.house_rule:
            return []
        return [f"(rule {self._rules.house_rules[entry.house_rule - 1].name})"]

    def _show_hands(self, text: str) -> None:
        for seat in self._seats:
            if self._hands[seat]:
                self._say(seat, text)

    def _note(self, seat: int | None, *words: str | Word) -> None:
        self.lines.append(Line(self._entry.turn, seat, _words(*words)))

    def _say(self, seat: int, *words: str | Word, shown: bool = False) -> None:
        """A line with the seat's hand, which is `shown` even if it is otherwise hidden."""
        hand, is_open = self._hands[seat], shown or seat in self._seen
        fronts = self._sorted(front for front, _ in hand if is_open)
        backs = self._sorted(back for _, back in hand if back != NO_CARD and not is_open)
        self.lines.append(Line(self._entry.turn, seat, _words(*words), len(hand), fronts, backs))


def _source(entry: Any) -> tuple[int, ...]:
    return entry.event, entry.seat, entry.house_rule


def _words(*words: str | Word) -> list[Word]:
    return [Word(word) if isinstance(word, str) else word for word in words]


def _way(entry: Any) -> str:
    return "clockwise" if entry.direction > 0 else "anticlockwise"


def _counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"


def _ordinal(place: int) -> str:
    return f"{place}{({1: 'st', 2: 'nd', 3: 'rd'}).get(place, 'th')}"
