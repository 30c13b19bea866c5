"""What is counted once for a game, and once for a decision, before any feature is written.

For speed this reads the engine's structs behind the view. Of other seats it reads only the sizes
of their hands and what the whole table has seen.
"""

from math import sqrt

from uno_sim import (
    ATTACKS,
    COLOURS,
    NO_COLOUR,
    NUMBERS,
    SKIPS,
    WILDS,
    Deflect,
    Scoring,
    TwoPlayerReverse,
    View,
)
from uno_sim.cards.deck import CODES, FIRST_EXTRA
from uno_sim.engine.legal import of_colour
from uno_sim.engine.pairs import back_of, front_of
from uno_sim.jit.intrinsics import clear, dot, has_bit, lowest_bit, select, sum_at, without_lowest
from uno_sim.jit.structs import Array, ConstTable, Struct, array, bitset, flag, i32, i64, inline, u8
from uno_sim.rules.options import MAX_SEATS, FinishOn, OpenHands
from uno_sim.strategies._policy.chances import decay
from uno_sim.strategies._policy.full_counting import Counts, Sorts, count_cards, sort_cards
from uno_sim.strategies._policy.full_tracking import Evidence, Tracker, rank_of, read_events, since
from uno_sim.strategies._policy.network import ONE
from uno_sim.strategies._sensible import minds_mercy

_PER_CARD = ConstTable(ONE * ONE // max(cards, 1) for cards in range(128))


class Recollection(Struct):
    """What a seat keeps through a game. All of it can be worked out again from the view."""

    serial: int = i64
    owner: int = i32  # its chair, from 1
    events_read: int = i32
    is_unusual: bool = flag  # whether the table is anything but a lone game of the classic kind
    minds_mercy: bool = flag
    has_extras: bool = flag  # either of those
    has_counted: bool = flag  # whether hands grow large or come to be known, so that counting pays
    hand_movers: int = i32  # cards of the deck that swap, pass or shuffle hands
    typical_points: int = i32  # that a total gains in a game
    spread: int = i32  # about how far two totals may yet move apart
    chances: Array[int] = array(i32, MAX_SEATS)  # by chair: a rough one of winning the match
    sorts: Sorts = inline(Sorts)
    tracker: Tracker = inline(Tracker)


class Rival(Struct):
    chair: int = i32
    size: int = i32
    per_card: int = i32  # ONE * ONE over its size
    is_partner: bool = flag
    is_seen: bool = flag  # whether any of its cards have been shown to this seat
    # By colour, the chance that one of its cards has it; under NO_COLOUR, that it is wild.
    shares: Array[int] = array(i32, NO_COLOUR + 1)


class Notes(Struct):
    unseen: Array[int] = array(u8, CODES)
    wilds: int = bitset
    numbers: int = bitset
    attacks: int = bitset
    draw_cards: int = bitset  # and roulettes
    same_colour: int = bitset  # the cards with a colour that the hand has
    same_rank: int = bitset
    ranks: Array[int] = array(i64, len(COLOURS))  # by colour, a bit for each rank held
    held: Array[int] = array(i32, NO_COLOUR + 1)
    unseen_of: Array[int] = array(i32, NO_COLOUR + 1)
    per_unseen: int = i32  # ONE * ONE over all the unseen cards
    size: int = i32
    longest: int = i32  # a colour
    seats: int = i32
    leader: int = i32  # the first opponent with the fewest cards
    mean_size: int = i32
    rivals: Array[Rival] = array(Rival, MAX_SEATS)  # by seat, the partner too
    counts: Counts = inline(Counts)


def reverse_skips(view: View, seats: int) -> bool:
    return seats == 2 and view._book.in_force.two_player_reverse == TwoPlayerReverse.SKIP


def unseen_share(notes: Notes, cards: int) -> int:
    return min(sum_at(notes.unseen, cards) * notes.per_unseen >> 8, ONE)


def open_share(rival: Rival, evidence: Evidence, mark: int) -> int:
    """The part of a hand that the evidence with this mark says nothing of."""
    return min(min(since(evidence, mark), rival.size) * rival.per_card >> 8, ONE)


def better_by(view: View, total: int, other: int) -> int:
    """How far one total of a match is ahead of another."""
    return select(view.rules.scoring == Scoring.OWN_HAND, other - total, total - other)


def take_notes(view: View, memory: Recollection, notes: Notes) -> None:
    game = view._game
    is_own = memory.serial == game.serial and memory.owner == game.asked + 1
    if not is_own or memory.events_read > game.events:
        _begin_game(view, memory)
    memory.minds_mercy = minds_mercy(view)
    memory.has_extras = memory.is_unusual | memory.minds_mercy
    read_events(view, memory.tracker, memory.events_read)
    memory.events_read = game.events
    _count_cards(view, notes)
    _count_seats(view, notes)
    for seat in range(1, notes.seats):
        rival = notes.rivals[seat]
        _guess_colours(notes, rival, memory.tracker.hands[rival.chair])
    if memory.has_counted:
        count_cards(view, memory.sorts, notes.unseen, notes.counts)


def _begin_game(view: View, memory: Recollection) -> None:
    book, deck, rules = view._book, view._book.deck, view._book.in_force
    clear(memory)
    memory.serial, memory.owner = view._game.serial, view._game.asked + 1
    movers = 0
    for card in range(deck.codes):
        movers += deck.copies[card] * (deck.swaps[card] | deck.passes[card] | deck.shuffles[card])
    memory.hand_movers = movers
    memory.is_unusual = (
        book.matches
        | rules.play_on
        | (rules.finish_on != FinishOn.ANY)
        | (movers > 0)
        | (deck.codes > FIRST_EXTRA)
        | rules.partners
        | rules.sets
        | rules.stack_must_match
        | (not rules.draw_skips)
        | (rules.deflect != Deflect.NONE)
        | (rules.open_hands != OpenHands.NONE)
    )
    memory.has_counted = rules.voluntary_draw | (movers > 0) | (deck.codes > FIRST_EXTRA)
    if memory.has_counted:
        sort_cards(view, reverse_skips(view, book.seats), memory.sorts)
    if book.matches:
        _guess_chances(view, memory)


def _guess_chances(view: View, memory: Recollection) -> None:
    """A lead counts for more as the end of the match comes nearer."""
    book, totals, rules = view._book, view._game.totals, view._book.options
    hands = 1 + rules.partners if rules.scoring == Scoring.OWN_HAND else book.seats - 1
    typical = max(4 * hands * dot(book.deck.copies, book.deck.points) // book.deck.size, 1)
    highest = best = totals[0]
    for chair in range(book.seats):
        highest = max(highest, totals[chair])
        best = select(better_by(view, totals[chair], best) > 0, totals[chair], best)
    room = max(rules.target - highest, 0)
    memory.typical_points, memory.spread = typical, int(sqrt(typical * (room + typical) / 2)) + 1
    in_all = 0
    for chair in range(book.seats):
        memory.chances[chair] = decay(32 * better_by(view, best, totals[chair]) // memory.spread)
        in_all += memory.chances[chair]
    for chair in range(book.seats):
        memory.chances[chair] = (1 + rules.partners) * ONE * memory.chances[chair] // in_all


def _count_cards(view: View, notes: Notes) -> None:
    book, deck, hand, discards = view._book, view._book.deck, view._hand, view._game.discards
    for card in range(CODES):
        notes.unseen[card] = deck.copies[card] - discards[card] - hand.counts[card]
    if book.flips:
        _count_unseen_fronts(view, notes)
    notes.wilds, notes.numbers = view._bits_of(WILDS), view._bits_of(NUMBERS)
    notes.attacks, notes.size = view._bits_of(ATTACKS), hand.size
    notes.draw_cards = notes.attacks & ~view._bits_of(SKIPS)
    in_all = 0
    for colour in range(NO_COLOUR + 1):
        notes.held[colour] = sum_at(hand.counts, of_colour(book, colour) & hand.kinds)
        notes.unseen_of[colour] = sum_at(notes.unseen, of_colour(book, colour))
        in_all += notes.unseen_of[colour]
    notes.per_unseen = ONE * ONE // max(in_all, 1)
    for colour in range(len(COLOURS)):
        notes.longest = select(
            notes.held[colour] > notes.held[notes.longest], colour, notes.longest
        )
    coloured = hand.kinds & ~notes.wilds
    while coloured:
        card, coloured = lowest_bit(coloured), without_lowest(coloured)
        notes.ranks[deck.colour[card]] |= 1 << rank_of(deck, card)
        notes.same_colour |= of_colour(book, deck.colour[card])
        notes.same_rank |= deck.by_rank[deck.rank[card]].bits


def _count_unseen_fronts(view: View, notes: Notes) -> None:
    """As `view.unseen` of each card, in one pass over the discards."""
    book, game = view._book, view._game
    faces = book.faces[game.side]
    for card in range(book.deck.codes):
        notes.unseen[card] *= has_bit(faces.every, card)
    for place in range(game.flip.discard_count):
        each = game.flip.discards[place]
        if each.laid_on != game.side and each.unseen_by >> game.asked & 1:
            could_be = faces.behind[back_of(book, game, each.pair)].bits
            notes.unseen[front_of(book, game, each.pair)] += bool(without_lowest(could_be))


def _count_seats(view: View, notes: Notes) -> None:
    game, seats, fewest, in_hands = view._game, view.seats, 2**15, 0
    notes.seats, notes.leader = seats, 1
    notes.rivals[0].chair, notes.rivals[0].size = game.asked, notes.size
    for seat in range(1, seats):
        rival, chair = notes.rivals[seat], view.chair(seat)
        hand = game.seats[chair].hand
        rival.chair, rival.size, rival.per_card = chair, hand.size, _PER_CARD[min(hand.size, 127)]
        rival.is_partner = view._book.side_of[game.asked] >> chair & 1 != 0
        rival.is_seen = hand.watchers >> game.asked & 1 != 0 or view.is_open(seat)
        leads = (hand.size < fewest) & (not rival.is_partner)
        notes.leader, fewest = select(leads, seat, notes.leader), select(leads, hand.size, fewest)
        in_hands += hand.size
    notes.mean_size = in_hands // max(seats - 1, 1)


def _guess_colours(notes: Notes, rival: Rival, evidence: Evidence) -> None:
    """The unseen cards, weighed by what the seat has done. The weights are only a first guess."""
    in_all = 1
    for colour in range(NO_COLOUR + 1):
        weight = notes.unseen_of[colour] * (
            4 + open_share(rival, evidence, evidence.drew_on[colour])
        )
        weight *= ONE // 3 + open_share(rival, evidence, evidence.wild_on[colour])
        weight *= ONE + open_share(rival, evidence, evidence.left[colour])
        weight = (weight >> 16) * (ONE + 2 * evidence.named[colour] + evidence.chose[colour]) >> 8
        rival.shares[colour] = weight
        in_all += weight
    scale = (ONE << 32) // in_all
    for colour in range(NO_COLOUR + 1):
        rival.shares[colour] = rival.shares[colour] * scale >> 32
