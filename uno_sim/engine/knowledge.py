"""What an attentive seat would remember. No rule reads it, so it is kept only if a player does."""

from uno_sim.cards import COLOUR_OF, KINDS
from uno_sim.engine.batch import Batch
from uno_sim.engine.rulebook import Options
from uno_sim.engine.state import Game, Hand
from uno_sim.jit.intrinsics import copy_bytes, unlikely
from uno_sim.rules import MAX_SEATS, DrawFour, PlayDrawn

# The fields of the game's state that are right only with `keeps_knowledge`.
NOTED = frozenset(
    {"discards", "drew_on", "laid", "last_laid", "last_named", "received", "ruled_out", "watchers"}
)


def note_received(batch: Batch, hand: Hand, cards: int) -> None:
    if batch.keeps_knowledge:
        hand.received += cards


def note_laid(batch: Batch, game: Game, number: int, card: int) -> None:
    if batch.keeps_knowledge:
        seat, colour = game.seats[number], COLOUR_OF[card]
        game.discards[card] += 1
        seat.last_laid = card
        seat.laid[colour] += 1
        # A card laid straight after it was drawn has been ruled out already.
        seat.hand.ruled_out[colour] = min(seat.hand.ruled_out[colour] + 1, seat.hand.received)
        if unlikely(seat.hand.watchers):
            for watcher in range(MAX_SEATS):
                seen = game.shown[seat.hand.dealt_to][watcher]
                seen[card] = max(seen[card] - 1, 0)


def note_drew(batch: Batch, game: Game) -> None:
    """The seat to move has drawn in place of laying."""
    if batch.keeps_knowledge:
        seat = game.seats[game.mover]
        seat.drew_on[game.colour] += 1
        # Where it cannot be laid at once, keeping the last card drawn says nothing of its colour.
        kept_anyway = batch.book.options.play_drawn == PlayDrawn.NEVER
        seat.hand.ruled_out[game.colour] = seat.hand.received - kept_anyway


def note_named(batch: Batch, game: Game) -> None:
    if batch.keeps_knowledge:
        game.seats[game.asked].last_named = game.colour


def shows_hands(options: Options) -> bool:
    """Whether any step can call `show_hand`."""
    return options.seven_zero or options.draw_four == DrawFour.CHALLENGE


def show_hand(batch: Batch, game: Game, hand: Hand, watcher: int) -> None:
    if batch.keeps_shown:
        hand.watchers |= 1 << watcher
        copy_bytes(game.shown[hand.dealt_to][watcher], hand.counts, KINDS)
