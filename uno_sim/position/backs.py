"""What a seat knows of Flip's two-sided cards, and one way to place them that fits all of it.

A wiped game keeps that knowledge in stand-ins: where the seat has seen one face of a card, the game
has the first pair with that face. So another hand's pairs stand for its backs, and may be fewer
than its cards. The first place of the pile has the back of its top card.

A hand's backs are seen in no order, so nothing says which back goes with which clue about the
fronts. An assignment of cards to places cannot meet both, so a small integer program does.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby, takewhile
from typing import NamedTuple

import numpy as np

from uno_sim.cards.deck import CODES, NO_CARD
from uno_sim.engine.enums import NOBODY
from uno_sim.engine.pairs import EVERY_SEAT, add_pair, back_of, pairs_in
from uno_sim.engine.rng import derive
from uno_sim.engine.state import Discard, Game
from uno_sim.jit.intrinsics import clear, lowest_bit
from uno_sim.position.context import Context
from uno_sim.position.raw import bits_in, read_as
from uno_sim.position.stories import Contradiction

SEEN = CODES  # marks a pair in a hand whose back is one of those that the seat knows there


class KnownBacks(NamedTuple):
    """Those that the deciding seat knows. A description may leave some out."""

    hands: tuple[tuple[int, ...], ...]  # by seat
    pile: int | None


class Place(NamedTuple):
    holder: int  # NOBODY in a pile
    pairs: int  # a bit for each that could be there


def backs_of(context: Context, game: Game, seat: int) -> tuple[int, ...]:
    if not context.book.flips:  # other games may have no memory for pairs
        return ()
    held = pairs_in(game, game.seats[seat].hand)
    pairs = (pair for pair in bits_in(held.pairs) for _ in range(1 + held.repeats[pair]))
    return tuple(sorted(context.pairs[pair][1 - game.side] for pair in pairs))


def backs_seen(context: Context, whole: Game) -> KnownBacks:
    seats, size = range(context.seats), whole.pile_size
    hands = tuple(() if seat == whole.asked else backs_of(context, whole, seat) for seat in seats)
    return KnownBacks(hands, back_of(context.book, whole, whole.pile[size - 1]) if size else None)


def note_backs(context: Context, game: Game, backs: KnownBacks) -> None:
    """Replaces the pairs in the hands and the pile with stand-ins for these backs."""
    for seat, own in enumerate(backs.hands):
        clear(held := pairs_in(game, game.seats[seat].hand))
        for back in own:
            add_pair(held, lowest_bit(context.pairs_with(1 - game.side, 1 << back)))
    game.pile[0] = NO_CARD if backs.pile is None else backs.pile


def discards_in(game: Game) -> list[Discard]:
    """Copies of them, from the bottom."""
    return [read_as(Discard, game.flip.discards[at]) for at in range(game.flip.discard_count)]


def put_discards(game: Game, discards: Sequence[Discard]) -> None:
    clear(game.flip.discards)
    game.flip.discards[: len(discards)] = discards  # type: ignore[index,assignment]
    game.flip.discard_count = len(discards)


def described_discard(context: Context, game: Game, face: int) -> Discard:
    """A discard of which only that face is known. It may be the front or the back."""
    side = game.side if context.fronts(game) >> face & 1 else 1 - game.side
    pair = lowest_bit(context.pairs_with(side, 1 << face))
    return Discard(pair=pair, laid_on=side, unseen_by=EVERY_SEAT)


def wipe_pairs(context: Context, game: Game, backs: KnownBacks) -> None:
    note_backs(context, game, backs)
    game.flip.drawn = 0
    clear(game.discards)  # their fronts, some of which the seat has not seen
    *under, top = discards = discards_in(game)
    for each in discards:
        each.pair = lowest_bit(_could_be(context, game, each))
    if game.knocked_out:  # such a hand was put down in an order that nobody saw
        runs = groupby(under, lambda each: each.unseen_by == 0)
        under = [each for seen, run in runs for each in (sorted(run, key=bytes) if seen else run)]
    put_discards(game, [*under, top])


def buried_at_the_bottom(game: Game) -> int:
    """How many of the lowest discards may be a knocked-out hand, any of which could come up."""
    under = discards_in(game)[:-1] if game.knocked_out else []
    return len(list(takewhile(lambda each: each.unseen_by == 0, under)))


def _could_be(context: Context, game: Game, discard: Discard) -> int:
    faces = context.pairs[discard.pair]
    light, dark = (context.pairs_with(side, 1 << face) for side, face in enumerate(faces))
    return (light, dark)[discard.laid_on] if discard.unseen_by >> game.asked & 1 else light & dark


def discard_places(
    context: Context, game: Game, unknown: range
) -> tuple[list[Place], Counter[int]]:
    """A place for each discard with a face unseen, and the pairs that the other discards leave.

    Of those at the `unknown` places, neither face counts as seen.
    """
    places, left = [], Counter(dict.fromkeys(context.pairs, context.rules.decks))
    for at, each in enumerate(discards_in(game)):
        pairs = context.pairs_with(0, -1) if at in unknown else _could_be(context, game, each)
        if each.unseen_by >> game.asked & 1:
            places.append(Place(NOBODY, pairs))
        else:  # two cards of the deck are alike on both sides
            left[max(bits_in(pairs), key=left.__getitem__)] -= 1
    return places, left


def pile_places(context: Context, game: Game, fronts: Sequence[int]) -> list[Place]:
    """From the top, for as many cards as anything is known of."""
    sets = [context.pairs_with(game.side, 1 << front) for front in fronts]
    if (back := game.pile[0]) != NO_CARD:
        sets[:1] = [context.pairs_with(1 - game.side, 1 << back) & (sets[0] if sets else -1)]
    return [Place(NOBODY, each) for each in sets]


def filled(context: Context, game: Game, places: Sequence[Place], left: Counter[int]) -> bytes:
    """A pair from `left` for each place, and then all the others. Hands get their known backs."""
    backs = {seat: Counter(backs_of(context, game, seat)) for seat in range(context.seats)}
    chosen, pairs = _solved(context, game, Counter(places), left, backs), []
    for place in places:
        pair = chosen[place].pop()
        wanted, back = backs.get(place.holder, Counter()), context.pairs[pair][1 - game.side]
        pairs.append(pair + SEEN * (wanted[back] > 0))
        wanted[back] -= 1
    return bytes([*pairs, *(left - Counter(pair % SEEN for pair in pairs)).elements()])


def _solved(
    context: Context,
    game: Game,
    places: Counter[Place],
    left: Counter[int],
    backs: dict[int, Counter[int]],
) -> dict[Place, list[int]]:
    """There is an unknown for each kind of place and each pair: how many copies go there."""
    from scipy.optimize import Bounds, LinearConstraint, milp  # it takes long to import

    # What each constraint sums over, with its least and its most.
    limits: dict[object, tuple[float, float]] = {pair: (0, left[pair]) for pair in context.pairs}
    limits |= {("fill", place): (count, count) for place, count in places.items()}
    possible = dict.fromkeys([NOBODY, *backs], sum(1 << pair for pair in +left))
    for seat, own in backs.items():
        limits |= {(seat, back): (count, np.inf) for back, count in own.items()}
        if own.total() == game.seats[seat].hand.size:
            possible[seat] &= context.pairs_with(1 - game.side, sum(1 << back for back in own))
    unknowns = [(at, pair) for at in places for pair in bits_in(at.pairs & possible[at.holder])]
    if not unknowns:
        raise Contradiction
    rows = {key: row for row, key in enumerate(limits)}
    sums = np.zeros((len(rows), len(unknowns)))
    for column, (place, pair) in enumerate(unknowns):
        keys = pair, ("fill", place), (place.holder, context.pairs[pair][1 - game.side])
        sums[[rows[key] for key in keys if key in rows], column] = 1
    # Scattered costs leave one best solution, so that every version of the solver finds the same.
    found = milp(
        [derive(0, column) & 0xFFFFF for column in range(len(unknowns))],
        integrality=1,
        bounds=Bounds(0, np.inf),
        constraints=LinearConstraint(sums, *zip(*limits.values(), strict=True)),
        options={"mip_rel_gap": 0},
    )
    if not found.success:
        raise Contradiction
    chosen: dict[Place, list[int]] = defaultdict(list)
    for (place, pair), copies in zip(unknowns, found.x.tolist(), strict=True):
        chosen[place] += [pair] * round(copies)
    return chosen
