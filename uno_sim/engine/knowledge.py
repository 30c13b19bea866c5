"""What an attentive seat would remember. No rule reads it, so it is kept only if a player does.

A hand counts the cards that it has `received`. When its seat draws on a colour, all of those are
`ruled_out` for that colour, and so is one more for each of it laid since. What is left bounds how
many it could hold. What seats have been `shown` of a hand follows that hand in a swap.
"""

from uno_sim.cards.deck import CODES
from uno_sim.cards.editions import NO_COLOUR
from uno_sim.engine.batch import Batch
from uno_sim.engine.pairs import front_of
from uno_sim.engine.rulebook import Rulebook
from uno_sim.engine.state import Game, Hand
from uno_sim.jit.intrinsics import clear, copy_bytes, sum_at, swap_bytes, unlikely
from uno_sim.rules.options import MAX_SEATS, FinishOn, PlayDrawn, Rules

# The fields of the game's state that are right only with `keeps_knowledge`.
KNOWLEDGE = frozenset(
    {"discards", "drew_on", "laid", "last_laid", "last_named", "received", "ruled_out", "watchers"}
)


def note_received(batch: Batch, hand: Hand, cards: int) -> None:
    if batch.keeps_knowledge:
        hand.received += cards


def note_turned_up(batch: Batch, game: Game, card: int) -> None:
    if batch.keeps_knowledge:
        game.discards[card] += 1


def note_laid(batch: Batch, game: Game, number: int, card: int) -> None:
    if batch.keeps_knowledge:
        seat, colour = game.seats[number], batch.book.cards[card].colour
        game.discards[card] += 1
        seat.last_laid = card
        seat.laid[colour] += 1
        # A card laid straight after it was drawn has been ruled out already.
        seat.hand.ruled_out[colour] = min(seat.hand.ruled_out[colour] + 1, seat.hand.received)
        if unlikely(seat.hand.watchers):
            for watcher in range(MAX_SEATS):
                seen = game.shown[seat.hand.dealt_to][watcher]
                seen[card] = max(seen[card] - 1, 0)


def note_shed(batch: Batch, game: Game, number: int) -> None:
    """The seat has shed every card of the top one's colour, which still counts as its last."""
    if batch.keeps_knowledge:
        seat = game.seats[number]
        seat.last_laid, seat.hand.ruled_out[game.colour] = game.top, seat.hand.received


def note_drew(batch: Batch, game: Game, size_before: int, untried: int) -> None:
    """The seat to move has drawn in place of laying. It had no chance to lay the `untried`."""
    if batch.keeps_knowledge:
        seat = game.seats[game.mover]
        seat.drew_on[game.colour] += 1
        if not may_be_barred(batch.book, size_before):
            # Where it cannot be laid at once, keeping the last card says nothing of its colour.
            kept_anyway = batch.book.options.play_drawn == PlayDrawn.NEVER
            seat.hand.ruled_out[game.colour] = seat.hand.received - kept_anyway - untried


def may_be_barred(book: Rulebook, hand_size: int) -> bool:
    """Whether `finish_on` may make a hand draw although it holds the colour.

    House rules do not count, as the seats are not told of them. Whether one has barred a card is
    secret, and to allow for any that might would change games in which none does.
    """
    if not unlikely(book.bars_cards):
        return False
    could_go_out = hand_size == 1 or book.shedders != 0
    return book.in_force.finish_on == FinishOn.NUMBER and could_go_out


def note_named(batch: Batch, game: Game) -> None:
    if batch.keeps_knowledge:
        game.seats[game.asked].last_named = game.colour


def note_discarded_hand(batch: Batch, game: Game, hand: Hand) -> None:
    if batch.keeps_knowledge:
        for card in range(batch.book.deck.codes):
            game.discards[card] += hand.counts[card]
        forget(hand)


def note_flipped(batch: Batch, game: Game) -> None:
    """The new fronts are the backs that the seats saw. What goes by colour is kept by side."""
    if batch.keeps_knowledge:
        book = batch.book
        clear(game.discards)
        for place in range(game.flip.discard_count):
            game.discards[front_of(book, game, game.flip.discards[place].pair)] += 1
        for number in range(book.seats):
            seat, other = game.seats[number], game.flip.on_other_side[number]
            seat.last_named, other.last_named = other.last_named, seat.last_named
            swap_bytes(seat.laid, other.laid)
            swap_bytes(seat.drew_on, other.drew_on)
            hand = seat.hand
            for colour in range(NO_COLOUR + 1):
                held = sum_at(hand.counts, book.deck.by_colour[colour].bits)
                hand.ruled_out[colour] = hand.received - held
            for watcher in range(book.seats):
                show_hand(batch, game, hand, watcher)


def forget(hand: Hand) -> None:
    """The hand's cards are about to go, and what was known of them with them."""
    hand.received = hand.watchers = 0
    clear(hand.ruled_out)


def shows_hands(rules: Rules) -> bool:
    """Whether any step can call `show_hand` or `show_card`."""
    cards = (card for card in rules.deck.types if card.copies)
    by_a_card = any(card.swap or card.pass_ or card.roulette or card.flip for card in cards)
    return by_a_card or rules.draw_four == "challenge" or bool(rules.house_rules)


def show_hand(batch: Batch, game: Game, hand: Hand, watcher: int) -> None:
    if batch.keeps_shown:
        hand.watchers |= 1 << watcher
        copy_bytes(game.shown[hand.dealt_to][watcher], hand.counts, CODES)


def show_card(batch: Batch, game: Game, hand: Hand, card: int) -> None:
    """Every seat sees this card go into the hand."""
    if batch.keeps_shown:
        for watcher in range(batch.book.seats):
            _show_to(game, hand, card, watcher)


def note_given(batch: Batch, game: Game, seat: int, other: int, card: int) -> None:
    """Only these two seats see the card. For the rest, it may be any that they had seen."""
    giver, taker = game.seats[seat].hand, game.seats[other].hand
    note_received(batch, taker, 1)
    if batch.keeps_shown:
        for watcher in range(batch.book.seats):
            seen, knows = (
                game.shown[giver.dealt_to][watcher],
                (watcher == seat) | (watcher == other),
            )
            for each in range(batch.book.deck.codes if giver.watchers >> watcher & 1 else 0):
                seen[each] -= seen[each] > 0 and (each == card or not knows)
        _show_to(game, taker, card, seat)


def _show_to(game: Game, hand: Hand, card: int, watcher: int) -> None:
    seen = game.shown[hand.dealt_to][watcher]
    if not hand.watchers >> watcher & 1:
        clear(seen)
    seen[card] += 1
    hand.watchers |= 1 << watcher
