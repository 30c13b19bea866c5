"""The compiled writer of observations, for every layout.

It is told where each feature starts, and leaves out those that the layout lacks. These offsets are
known values of its entry point, so each layout gets machine code with them as constants.
"""

from uno_sim.cards.card import ALL_CARDS
from uno_sim.cards.deck import CODES
from uno_sim.engine.enums import DECISIONS
from uno_sim.engine.seats import seat_after
from uno_sim.engine.state import Game
from uno_sim.envs.layouts import FEATURES_FLIP, FLIP_SIZE, LARGEST, LAYOUTS, PASS, ObservationLayout
from uno_sim.jit.intrinsics import at, clear, copy_bytes, lowest_bit, without_lowest
from uno_sim.jit.structs import Array, Frozen, Struct, array, flag, i64, inline, u8
from uno_sim.players.api.view import View

_MOST_ACTIONS = 256
_ABSENT = -1
_DARK, _PILE_BACK, _BACKS = (part.start for part in FEATURES_FLIP.values())


class Offsets(Frozen):
    """Where each feature that changes in play starts in a row, or `_ABSENT`."""

    decision: int = i64
    hand: int = i64
    playable: int = i64
    top: int = i64
    discards: int = i64
    colour: int = i64
    colour_before: int = i64
    owed: int = i64
    last_draw: int = i64
    pile_size: int = i64
    turns: int = i64
    game_number: int = i64
    hand_sizes: int = i64
    mover: int = i64
    dealer: int = i64
    partner: int = i64
    in_game: int = i64
    knocked_out: int = i64
    place: int = i64
    totals: int = i64
    named: int = i64
    drew_on: int = i64
    could_hold: int = i64
    laid: int = i64
    shown: int = i64


class Encoding(Frozen):
    """A layout at one table: between the engine's numbers and its own."""

    blank: int = i64  # the address of a row with only what never changes, and then an empty mask
    size: int = i64  # of a row
    actions: int = i64
    kinds: int = i64  # in a feature of cards
    only_classic: bool = flag
    flips: bool = flag
    offsets: Offsets = inline(Offsets)
    place_of_decision: Array[int] = array(u8, DECISIONS)
    place_of_card: Array[int] = array(u8, CODES)
    action_of: Array[Array[int]] = array(array(u8, CODES), DECISIONS)  # [decision][choice]
    choice_of: Array[Array[int]] = array(array(u8, _MOST_ACTIONS), DECISIONS)  # or NOT_A_CHOICE


class _Bytes(Struct):
    values: Array[int] = array(u8, max(layout.size for layout in LAYOUTS.values()))


class _FlipRow(Struct):
    values: Array[int] = array(u8, FLIP_SIZE)


def new_encoding(layout: ObservationLayout, blank: int, flips: bool) -> Encoding:
    """Its tables are left to fill in."""
    starts = {name: part.start for name, part in layout.features.items()}
    offsets = Offsets(*(starts.get(name, _ABSENT) for name, *_ in Offsets._fields_))
    sizes = layout.size, len(layout.action_names), len(layout.cards)
    return Encoding(blank, *sizes, layout.only_classic, flips, offsets)


def write_observation(encoding: Encoding, view: View, row_address: int, mask_address: int) -> None:
    """Seats are counted as in the view, and those that have left the game follow the others."""
    copy_bytes(at(_Bytes, row_address), at(_Bytes, encoding.blank), encoding.size)
    copy_bytes(
        at(_Bytes, mask_address), at(_Bytes, encoding.blank + encoding.size), encoding.actions
    )
    row, offsets = at(_Bytes, row_address).values, encoding.offsets
    _write_question(encoding, view._game, row, at(_Bytes, mask_address).values)
    _write_table(offsets, view, row)
    _write_chairs(offsets, view, row)
    for seat in range(view.seats):
        _write_seat(offsets, view, row, seat)
        if view.shown(seat, ALL_CARDS):
            _write_shown(encoding, view, row, seat)
    row[offsets.top + encoding.place_of_card[view.top]] = 1
    if encoding.only_classic:
        _copy_cards(encoding, view, row_address, mask_address)
    else:
        _write_cards(encoding, view, row)


def write_backs(encoding: Encoding, view: View, row_address: int) -> None:
    """The row that only Flip has."""
    clear(at(_FlipRow, row_address))
    row = at(_FlipRow, row_address).values
    row[_DARK] = int(view.dark)
    for card in view.pile_back:
        row[_PILE_BACK + encoding.place_of_card[card]] = 1
    for seat in range(1, view.seats):
        for back in view.backs(seat):
            row[_BACKS + (seat - 1) * encoding.kinds + encoding.place_of_card[back]] += 1


def _write_question(encoding: Encoding, game: Game, row: Array[int], mask: Array[int]) -> None:
    """A strategy learns this from which of its methods is called."""
    choices = game.legal
    if choices:
        row[encoding.offsets.decision + encoding.place_of_decision[game.decision]] = 1
    else:
        mask[PASS] = 1
    while choices:
        mask[encoding.action_of[game.decision][lowest_bit(choices)]] = 1
        choices = without_lowest(choices)


def _write(row: Array[int], offset: int, index: int, value: int) -> None:
    if offset != _ABSENT:
        row[offset + index] = min(value, LARGEST)


def _write_table(offsets: Offsets, view: View, row: Array[int]) -> None:
    for colour in range(4):
        _write(row, offsets.colour, colour, int(view.colour == colour))
        _write(row, offsets.colour_before, colour, int(view.colour_before == colour))
    _write(row, offsets.owed, 0, view.owed)
    _write(row, offsets.pile_size, 0, view.pile_size)
    _write(row, offsets.turns, 0, view.turns)
    _write(row, offsets.game_number, 0, view.game_number)
    if view.owed:
        _write(row, offsets.last_draw, 0, view._book.deck.draws[view._game.draw_card])


def _write_chairs(offsets: Offsets, view: View, row: Array[int]) -> None:
    """What the whole table knows of each seat, whether or not it is still in the game."""
    book, game = view._book, view._game
    next_in, next_left = 0, view.seats
    for step in range(view.chairs):
        chair = seat_after(book, game.asked, step * game.direction)
        is_counted = step == 0 or not view.has_left(chair)
        seat = next_in if is_counted else next_left
        next_in, next_left = next_in + is_counted, next_left + (not is_counted)
        _write(row, offsets.mover, seat, int(chair == game.mover))
        _write(row, offsets.dealer, seat, int(chair == game.dealer))
        _write(row, offsets.in_game, seat, int(not view.has_left(chair)))
        _write(row, offsets.knocked_out, seat, game.knocked_out >> chair & 1)
        if step:
            _write(row, offsets.partner, seat, book.side_of[game.asked] >> chair & 1)
        if view.rules.play_on:
            _write(row, offsets.place, seat, game.places[chair])
        if view.in_match:
            _write(row, offsets.totals, seat, 100 * game.totals[chair] // view.rules.target)


def _write_seat(offsets: Offsets, view: View, row: Array[int], seat: int) -> None:
    """The size of its hand, and what it has been seen to do."""
    _write(row, offsets.hand_sizes, seat, view.hand_sizes[seat])
    for colour in range(4):
        _write(row, offsets.named, seat * 4 + colour, int(view.named(seat) == colour))
        _write(row, offsets.drew_on, seat * 4 + colour, view.drew_on(seat, colour))
        _write(row, offsets.could_hold, seat * 4 + colour, view.could_hold(seat, colour))
    for colour in range(5):
        _write(row, offsets.laid, seat * 5 + colour, view.laid(seat, colour))


def _write_shown(encoding: Encoding, view: View, row: Array[int], seat: int) -> None:
    """The classic layout counts them by colour, and the other by kind."""
    start = encoding.offsets.shown
    if encoding.only_classic:
        for colour in range(5):
            row[start + seat * 5 + colour] = view.shown(seat, ALL_CARDS.of_colour(colour))
    elif seat:
        for card in ALL_CARDS:
            place = (seat - 1) * encoding.kinds + encoding.place_of_card[card]
            row[start + place] = view.shown(seat, card)


def _write_cards(encoding: Encoding, view: View, row: Array[int]) -> None:
    offsets = encoding.offsets
    for card in ALL_CARDS:
        discarded = view._game.discards[card]
        if encoding.flips and discarded:  # a seat cannot tell what some of them are
            discarded = view.discarded(card)
        row[offsets.discards + encoding.place_of_card[card]] = discarded
    for card in view.hand:
        row[offsets.hand + encoding.place_of_card[card]] = view._hand.counts[card]
    for card in view.playable:
        row[offsets.playable + encoding.place_of_card[card]] = 1


def _copy_cards(encoding: Encoding, view: View, row_address: int, mask_address: int) -> None:
    """The same at once, as a classic card's code is also its place and its action."""
    offsets, kinds = encoding.offsets, encoding.kinds
    copy_bytes(at(_Bytes, row_address + offsets.discards), view._game.discards, kinds)
    copy_bytes(at(_Bytes, row_address + offsets.hand), view._hand.counts, kinds)
    copy_bytes(at(_Bytes, row_address + offsets.playable), at(_Bytes, mask_address), kinds)
