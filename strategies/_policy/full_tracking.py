"""What a policy remembers of the other seats' play, read from the game's public events.

Evidence about a hand covers the cards that were in it at the time, and none taken later. So each
piece is kept as a *mark*: how many cards the seat had taken by then. Policy files depend on every
step here.
"""

from uno_sim import NO_COLOUR, Event, View
from uno_sim.cards.deck import DeckTables
from uno_sim.engine.enums import LAYING
from uno_sim.engine.state import HISTORY
from uno_sim.jit.intrinsics import clear, has_bit, select
from uno_sim.jit.structs import Array, Struct, array, i16
from uno_sim.rules.options import MAX_SEATS
from uno_sim.strategies._policy.network import ONE

RANKS = 32  # later ranks of one's own share the last
_DEALT = 128  # a new hand counts as so many cards taken, so that a mark of 0 covers none of it
_MOST_TAKEN = 30_000
_LAYS = sum(1 << event for event in (*LAYING.values(), Event.SHED))
_TAKES = 1 << Event.TOOK | 1 << Event.CAUGHT | 1 << Event.SLIPPED
_MOVES_HANDS = 1 << Event.PASSED_HANDS | 1 << Event.SHUFFLED_HANDS | 1 << Event.FLIPPED


class Evidence(Struct):
    """Of one hand. Arrays go by colour, with the wilds under NO_COLOUR, or by rank."""

    taken: int = i16
    surprises: int = i16  # cards laid that it had seemed to lack
    last_points: int = i16
    drew_on: Array[int] = array(i16, NO_COLOUR + 1)  # marks
    wild_on: Array[int] = array(i16, NO_COLOUR + 1)  # marks: it laid a wild on the colour
    left: Array[int] = array(i16, NO_COLOUR + 1)  # marks: it laid another colour on it
    # ONE when it did so, and halved for each card of the colour that it has laid since.
    named: Array[int] = array(i16, NO_COLOUR + 1)
    chose: Array[int] = array(i16, NO_COLOUR + 1)
    lacked: Array[int] = array(i16, RANKS)  # marks: it drew on the rank, or did not stack


class Tracker(Struct):
    top: int = i16
    colour: int = i16
    hands: Array[Evidence] = array(Evidence, MAX_SEATS)  # by chair


def rank_of(deck: DeckTables, card: int) -> int:
    return min(deck.rank[card], RANKS - 1)


def since(evidence: Evidence, mark: int) -> int:
    """The most cards of the hand that the evidence with this mark says nothing of."""
    return max(evidence.taken + _DEALT - mark, 0)


def read_events(view: View, tracker: Tracker, first: int) -> None:
    """Those from the number `first` on, as far as the history has them."""
    game = view._game
    for position in range(max(first, game.events - HISTORY), game.events):
        entry = game.history[position & (HISTORY - 1)]
        event, value, evidence = entry.event, entry.value, tracker.hands[max(entry.seat, 0)]
        if _LAYS >> event & 1:
            _note_laid(view._book.deck, tracker, evidence, event, value)
        elif event == Event.DREW:
            _note_taken(evidence, value)
            _note_stuck(view._book.deck, tracker, evidence)
        elif event == Event.NAMED:
            tracker.colour, evidence.named[value] = value, ONE
        elif _TAKES >> event & 1:
            if event == Event.TOOK and has_bit(view._book.cards[tracker.top].replies, tracker.top):
                evidence.lacked[rank_of(view._book.deck, tracker.top)] = _now(evidence)
            _note_taken(evidence, value)
        elif event == Event.OPENED or event == Event.CAME_UP:
            tracker.top, tracker.colour = value, view._book.deck.colour[value]
        elif event == Event.GAVE:
            _note_taken(tracker.hands[value], 1)
        elif event == Event.SWAPPED:
            clear(evidence)
            clear(tracker.hands[value])
        elif _MOVES_HANDS >> event & 1:
            clear(tracker.hands)


def _now(evidence: Evidence) -> int:
    return evidence.taken + _DEALT


def _note_taken(evidence: Evidence, cards: int) -> None:
    if evidence.taken + cards > _MOST_TAKEN:
        clear(evidence)
    evidence.taken += cards


def _note_stuck(deck: DeckTables, tracker: Tracker, evidence: Evidence) -> None:
    now, colour = _now(evidence), tracker.colour
    evidence.drew_on[colour] = evidence.drew_on[NO_COLOUR] = now
    evidence.lacked[rank_of(deck, tracker.top)] = now
    evidence.named[colour] = evidence.chose[colour] = 0


def _note_laid(
    deck: DeckTables, tracker: Tracker, evidence: Evidence, event: int, card: int
) -> None:
    colour, before, rank = deck.colour[card], tracker.colour, rank_of(deck, card)
    if event == Event.LAID_DRAWN:
        evidence.taken -= 1  # the hand is as it was
        _note_stuck(deck, tracker, evidence)
    else:
        now = _now(evidence)
        evidence.surprises = min(evidence.surprises + (evidence.drew_on[colour] >= now), 127)
        evidence.drew_on[colour] = _after_laying(evidence.drew_on[colour], now)
        evidence.wild_on[colour] = _after_laying(evidence.wild_on[colour], now)
        evidence.left[colour] = _after_laying(evidence.left[colour], now)
        evidence.lacked[rank] = _after_laying(evidence.lacked[rank], now)
        evidence.named[colour] >>= 1
        evidence.chose[colour] >>= 1
        evidence.last_points = deck.points[card]
        on_turn, wild = event == Event.LAID, colour == NO_COLOUR
        changes = on_turn & (colour != before) & (colour != NO_COLOUR)
        evidence.wild_on[before] = select(on_turn & wild, now, evidence.wild_on[before])
        evidence.left[before] = select(changes, now, evidence.left[before])
        evidence.chose[colour] = select(changes, ONE, evidence.chose[colour])
    if event != Event.SHED:
        tracker.top, tracker.colour = card, select(colour == NO_COLOUR, before, colour)


def _after_laying(mark: int, now: int) -> int:
    """The card was one of those taken since the mark. If there were none, the evidence misled."""
    return select((mark > 0) & (mark < now), mark + 1, 0)
