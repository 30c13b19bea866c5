"""A log as scenes: each is a move in words, and the table as it stands afterwards.

The transcript's writer follows the cards and finds the words. This one cuts its lines into moves,
and copies out what can be seen at the end of each. A scene ends when the next one's first event
comes, as only that event's entry has the direction and the cards owed that the move has led to.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from numpy.typing import NDArray

from uno_sim.cards.deck import NO_CARD
from uno_sim.cards.editions import DARK, NO_COLOUR
from uno_sim.engine.enums import NOBODY, Decision, Event
from uno_sim.report.formatting import counted
from uno_sim.rules.options import Rules
from uno_sim.runner.replays.transcript import Line, TranscriptWriter, Word, colour_word

_BEGIN_A_SCENE = {
    *(Event.DEALING, Event.LAID, Event.STACKED, Event.JUMPED_IN, Event.SKIPPED, Event.SLIPPING),
    *(Event.SWAPPED, Event.PASSED_HANDS, Event.SHUFFLED_HANDS, Event.FLIPPED, Event.ENDED),
}
_SHOW_A_HAND = (Event.CHALLENGED, Event.KNOCKED_OUT)  # for one scene, which they therefore end
_PLAIN_TO_SEE = ("is dealt", "now holds")


class Hand(NamedTuple):
    """What can be seen of one. Where it has both `fronts` and `backs`, they are in one order."""

    size: int
    fronts: tuple[int, ...] = ()
    backs: tuple[int, ...] = ()
    status: str = ""


@dataclass(frozen=True)
class Scene:
    start: int  # its first entry in the log
    game: int  # counted from the log's first
    seat: int | None  # whose move it is
    lines: list[Line]
    hands: list[Hand]
    top: int
    colour: Word | None  # the one to follow
    dark: bool
    clockwise: bool
    owed: int
    pile: int  # cards
    totals: tuple[int, ...]  # each seat's points in the match, before this game


def scenes_of(
    rules: Rules, names: Sequence[str], entries: NDArray[Any], seat: int | None, typed: bool
) -> list[Scene]:
    """The arguments are those of a `Page`."""
    writer = _SceneWriter(rules, names, seat, typed)
    writer.tell(entries)
    writer.finish()
    return writer.scenes


class _SceneWriter(TranscriptWriter):
    def __init__(self, rules: Rules, names: Sequence[str], seat: int | None, typed: bool) -> None:
        super().__init__(rules, len(names), seat)
        self.scenes: list[Scene] = []
        self._names, self._typed = names, typed
        if typed and seat is not None:
            self._seen = {seat}
        in_order = sorted(self._kinds, key=lambda card: self._kinds[card][1:])
        self._order = {card: place for place, card in enumerate([*in_order, NO_CARD])}
        self._followed = self._game = self._pile = 0
        self._totals = [0] * len(names)
        self._winners: list[int] = []
        self._latest: dict[int, tuple[list[tuple[int, int]], Hand]] = {}  # saves sorting it again
        self._begin_scene()

    def finish(self) -> None:
        if self._run:
            self._end_run(self._entry)
        if self.lines:
            self._end_scene(self._entry)

    # Where one scene ends and the next begins.

    def _follow(self, entry: Any) -> None:
        if self._has_a_move and self._begins_a_scene(entry):
            self._end_scene(entry)
        self._count_pile(entry)
        super()._follow(entry)
        self._followed += 1

    def _begins_a_scene(self, entry: Any) -> bool:
        if entry.event in _BEGIN_A_SCENE or self._entry.event in _SHOW_A_HAND:
            return True
        if entry.event == Event.ASKED:
            return entry.value in (Decision.LAY, Decision.ANSWER_DRAW)
        if self._mover in (None, entry.seat):
            return False
        if entry.event in (Event.BARRED, Event.ALLOWED):
            return entry.seat in self._seen
        return entry.event == Event.RECEIVED and not self._taken and not self._yet_to_deal

    def _begin_scene(self) -> None:
        self.lines, self._start, self._has_a_move = [], self._followed, False
        self._mover: int | None = None
        self._shown: dict[int, list[tuple[int, int]]] = {}

    def _end_scene(self, following: Any) -> None:
        last = self._entry
        dark, is_over = last.side == DARK, last.event == Event.ENDED
        ahead = last if is_over else following
        self.scenes.append(
            Scene(
                start=self._start,
                game=self._game,
                seat=None if is_over else self._mover,
                lines=self.lines,
                hands=[self._hand_of(seat) for seat in self._seats],
                top=last.top,
                colour=None if last.colour == NO_COLOUR else colour_word(last.colour, dark),
                dark=dark,
                clockwise=ahead.direction > 0,
                owed=0 if is_over else ahead.owed,
                pile=self._pile,
                totals=tuple(self._totals),
            )
        )
        if is_over:
            self._game, self._winners = self._game + 1, []
        self._begin_scene()

    # What is on the table.

    def _count_pile(self, entry: Any) -> None:
        if entry.event == Event.DEALING:
            self._pile = self._rules.deck.size
        elif entry.event == Event.RESHUFFLED:
            self._pile = entry.value
        elif entry.event == Event.GAVE:  # the card just received did not come from the pile
            self._pile += 1
        elif entry.event in (Event.RECEIVED, Event.TURNED_PAST, Event.OPENED):
            self._pile -= not self._yet_to_deal

    def _received(self, entry: Any) -> None:
        self._totals[entry.seat] = entry.total
        super()._received(entry)

    def _revealed(self, _: Any) -> None:
        self._in_view = not self._typed

    def _hand_of(self, seat: int) -> Hand:
        if seat in self._shown:
            hand = self._as_seen(self._shown[seat], is_open=True)
        else:
            held = self._hands[seat]
            if seat not in self._latest or self._latest[seat][0] != held:
                self._latest[seat] = list(held), self._as_seen(held, seat in self._seen)
            hand = self._latest[seat][1]
        status = self._status(seat)
        return hand._replace(status=status) if status else hand

    def _as_seen(self, held: list[tuple[int, int]], is_open: bool) -> Hand:
        """Each side is sorted without the other wherever that is hidden."""
        order = self._order
        if not is_open:
            backs = [] if self._typed else [back for _, back in held if back != NO_CARD]
            return Hand(len(held), backs=tuple(sorted(backs, key=order.__getitem__)))
        if self._viewer is None and self._rules.is_flip:
            pairs = sorted(held, key=lambda pair: (order[pair[0]], order[pair[1]]))
            return Hand(len(held), tuple(p[0] for p in pairs), tuple(p[1] for p in pairs))
        fronts = [front for front, _ in held if front != NO_CARD]
        return Hand(len(held), tuple(sorted(fronts, key=order.__getitem__)))

    def _status(self, seat: int) -> str:
        if seat in self._winners:
            return "wins"
        if seat in self._knock_outs:
            return "knocked out"
        return "out" if seat in self._places else ""

    # The words.

    def _ended(self, entry: Any) -> None:
        if entry.seat == NOBODY:
            self._note(None, "the game stops unfinished")
        else:
            sides = self._rules.sides(len(self._seats))
            self._winners = [seat for seat in self._seats if sides[seat] == sides[entry.seat]]
        super()._ended(entry)
        self.lines.sort(key=lambda line: line.seat not in (None, *self._winners))

    def _holding(self, seat: int, points: int) -> str:
        """The points of a hidden hand would give its cards away."""
        if seat in self._seen:
            return super()._holding(seat, points)
        if seat in self._knock_outs:
            return "knocked out"
        return f"left with {counted(len(self._hands[seat]), 'card')}"

    def _called(self, seat: int) -> str:
        return self._names[seat]

    def _short(self, cards: Iterable[int]) -> list[Word]:
        """A page has room for whole names."""
        return [self._long(card) for card in cards]

    def _long(self, card: int) -> Word:
        return Word("a card") if card == NO_CARD else super()._long(card)

    def _note(self, seat: int | None, *words: str | Word) -> None:
        super()._note(seat, *words)
        self._has_a_move = True
        if self._mover is None:
            self._mover = seat

    def _say(self, seat: int, *words: str | Word, shown: bool = False) -> None:
        if shown and (seat in self._seen or not self._typed):
            self._shown[seat] = list(self._hands[seat])
        if words[0] not in _PLAIN_TO_SEE:
            self._note(seat, *words)
