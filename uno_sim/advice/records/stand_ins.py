"""Puts cards where the engine will look for them, in place of those that a record does not name.

The engine needs whole hands and a pile. So before each step a hidden hand gets the cards that are
known to be in it, those that it is about to lay, and stand-ins that fit nothing. The pile gets the
card that is to be drawn next. Whether a real deck could do all that is the ledger's question.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import cycle, islice
from random import Random

from uno_sim.advice.records.actions import Act, Action
from uno_sim.advice.records.script import Script
from uno_sim.advice.records.sightings import Held, Sightings
from uno_sim.cards.deck import CODES
from uno_sim.cards.editions import NO_COLOUR
from uno_sim.engine.batch import Batch
from uno_sim.engine.enums import Step
from uno_sim.engine.pairs import add_pair, pairs_in
from uno_sim.engine.rng import Stream, below
from uno_sim.engine.state import Discard, Game, Hand
from uno_sim.jit.intrinsics import clear, lowest_bit
from uno_sim.position.backs import KnownBacks, put_discards
from uno_sim.position.context import Context
from uno_sim.position.determinise import wiped
from uno_sim.position.position import Position
from uno_sim.position.raw import as_array, bits_in, read_as, write


class StandIns:
    def __init__(self, context: Context, batch: Batch, game: Game) -> None:
        self._context, self._batch, self._game = context, batch, game
        self._in_the_deck = context.deck.bits_where(lambda card: card.copies)
        self._copies = bytes(as_array(batch.book.deck.copies))
        self.drawn = 0  # the latest card to come into a hand
        self.seed = 0  # any other varies the stand-ins, for a house rule that looks at hands

    @property
    def matching(self) -> int:
        game = self._game
        return self._context.matching(game.top, game.colour) & self._fronts

    @property
    def of_the_colour(self) -> int:
        return self._context.of_colour[self._game.colour] & self._fronts

    @property
    def _fronts(self) -> int:
        return self._context.fronts(self._game) & self._in_the_deck

    def pair_with(self, front: int) -> int:
        """What a hand or the pile holds for that front."""
        if not self._context.book.flips:
            return front
        return lowest_bit(self._context.pairs_with(self._game.side, 1 << front))

    def card_of(self, lay: Action) -> int | None:
        """The card that a lay most likely means. A bare "yes" means the twin of the top card."""
        cards = lay.fronts & self._fronts if lay.cards else 1 << self._game.top
        return lowest_bit(cards & self.matching or cards) if cards else None

    def any_of(self, *choices: int) -> Sequence[int]:
        """The cards of the first of these sets that has any."""
        cards = bits_in(next(filter(None, (each & self._fronts for each in (*choices, -1)))))
        return Random(self.seed).sample(cards, len(cards)) if self.seed else cards

    def fill_hands(self, script: Script, sightings: Sightings) -> None:
        for seat in range(self._context.seats):
            self.fill_hand(seat, script, sightings)

    def fill_hand(self, seat: int, script: Script, sightings: Sightings) -> None:
        context, hand = self._context, self._game.seats[seat].hand
        known = sightings.hands[hand.dealt_to].fronts
        cards = list(known.elements())
        if len(cards) < hand.size:
            wanted = self._about_to_go(script, seat)
            unfit = -1 if self.seed % 2 else ~self.matching
            alike = sum({context.of_colour[context.colour_of[card]] for card in wanted})
            cards += (Counter(wanted) - known).elements() if wanted else ()
            others = self.any_of(unfit & ~alike, unfit, ~self.of_the_colour)
            cards += islice(cycle(others), hand.size)
        self._fill(hand, cards[: hand.size])

    def _about_to_go(self, script: Script, seat: int) -> list[int]:
        """The card of the seat's next move, with any that the engine will ask about at once."""
        move, after = script.move, script.move_after
        if shed := script.find(seat, Act.SHED):
            return shed.faces
        if not move or move.seat != seat or move.act not in (Act.LAY, Act.GIVE):
            return []
        if (card := self.card_of(move)) is None:
            return []
        kinds = self._context.deck.kinds
        if kinds[card].type.shed:
            sheds = (each for each in script.with_move(move) if each.act == Act.SHED)
            return [card, *(each for shed in sheds for each in shed.faces)]
        if after and after.seat == seat and after.act == Act.LAY:
            followers = self._context.book.cards[card].followers
            followers &= after.fronts if after.cards else 1 << card
            return [card, *bits_in(followers)[:1]]
        return [card]

    def _fill(self, hand: Hand, cards: Sequence[int]) -> None:
        counts = bytearray(CODES)
        for card in cards:
            counts[card] += 1
        write(hand.counts, counts)
        hand.kinds = sum({1 << card for card in cards})
        if self._context.book.flips:
            clear(held := pairs_in(self._game, hand))
            for card in cards:
                add_pair(held, self.pair_with(card))

    def put_on_the_pile(self, card: int) -> None:
        """Wherever the next card is taken from."""
        game, copies = self._game, self._batch.book.deck.copies
        write(copies, self._copies)
        if game.pile_size:
            place = below(read_as(Stream, game.pile_rng), game.pile_size)
            game.pile[place] = game.pile[game.pile_size - 1] = self.pair_with(card)
        elif not self._context.book.flips:
            # A new pile is the deck less the hands, so the deck must have the stand-ins.
            hands = (game.seats[seat].hand.counts for seat in range(self._context.seats))
            as_array(copies)[:] = sum(map(as_array, hands), as_array(game.discards))

    def correct_what_was_shown(self, hand: Hand) -> None:
        """For a hand whose cards have just been named: other seats had been shown stand-ins."""
        counts = as_array(hand.counts)
        for seen in as_array(self._game.shown[hand.dealt_to]).reshape(-1, CODES):
            seen[:] = counts if seen.sum() == hand.size else seen.clip(max=counts)

    def correct_colours(self, hand: Hand, held: Held) -> None:
        """After a flip, which the engine takes to have shown every card."""
        for colour in range(NO_COLOUR + 1):
            cards = self._context.of_colour[colour]
            known = sum(count for card, count in held.fronts.items() if cards >> card & 1)
            hand.ruled_out[colour] = hand.received - known - held.unknown


def position_seen(context: Context, whole: Game, sightings: Sightings, seed: int) -> Position:
    """The position of the seat that is asked, with no trace of any stand-in."""
    game, seat = read_as(Game, whole), whole.asked
    game.pending_effects &= ~(1 << Step.CALL_UNO)  # from here on, nobody forgets
    for other in context.hidden_seats(game):
        hand = game.seats[other].hand
        fronts = sightings.hands[hand.dealt_to].fronts
        write(game.shown[hand.dealt_to][seat], bytes(fronts[card] for card in range(CODES)))
        hand.watchers |= bool(fronts) << seat

    # A position cannot hold a discard that nobody has named, so such a one counts as in the pile.
    discards = [each for each in sightings.discards if each.could_be != sightings.ledger.every]
    game.pile_size += len(sightings.discards) - len(discards)
    backs = None
    if context.book.flips:
        put_discards(game, [Discard(lowest_bit(each[0]), *each[1:3]) for each in discards])
        hands = (sightings.hands[game.seats[at].hand.dealt_to] for at in range(context.seats))
        known = [() if at == seat else sorted(e.backs.elements()) for at, e in enumerate(hands)]
        backs = KnownBacks(tuple(map(tuple, known)), sightings.pile_back)
    else:
        counts = Counter(lowest_bit(each.could_be) for each in discards)
        write(game.discards, bytes(counts[card] for card in range(CODES)))
    position = Position._of(context, wiped(context, game, backs), seed, True)
    position._backs = backs
    return position
