"""What the small set of features says of a decision, whichever way it goes.

No feature tells one colour or number from another, so what is learned of red 5 holds for blue 8.
Policy files depend on every field, and the set is closed: new features go into the full one.
"""

from uno_sim import (
    ALL_CARDS,
    COLOURS,
    DRAW_FOURS,
    DRAW_TWOS,
    NO_COLOUR,
    REVERSES,
    SKIPS,
    WILDS,
    Card,
    Cards,
    Draw,
    DrawFour,
    Event,
    JumpIn,
    PlayDrawn,
    Scoring,
    Stacking,
    TwoPlayerReverse,
    View,
)
from uno_sim.cards.editions import NO_RANK
from uno_sim.jit.intrinsics import count_bits, select
from uno_sim.jit.structs import Array, Struct, array, i16, i32, inline
from uno_sim.rules.options import MAX_SEATS, Rules
from uno_sim.strategies._policy.network import ONE, Nothing, amount

_RANKS = 13
_RECALLED = 16  # events at two seats; with more, they tell too little for the time, and it is half


class Size(Struct):
    cards: int = i16
    one: int = i16
    two: int = i16


class Basics(Struct):
    always: int = i16
    decision: Array[int] = array(i16, 7)
    owed: int = i16
    accused_could_hold: int = i16

    own: Size = inline(Size)
    three: int = i16
    any_wild: int = i16
    wilds: int = i16
    draw_fours: int = i16
    draw_twos: int = i16
    skips: int = i16
    reverses: int = i16
    numbers: int = i16
    twins: int = i16
    colours: int = i16
    longest: int = i16
    lone_cards: int = i16
    of_the_colour: int = i16
    links: int = i16

    next: Size = inline(Size)
    previous: Size = inline(Size)
    leader: Size = inline(Size)
    after_next: int = i16
    leader_place: int = i16
    mean_size: int = i16
    next_unknown: int = i16

    fair_share: int = i16
    pile: int = i16
    discards: int = i16
    unseen_wilds: int = i16
    unseen_draw_fours: int = i16
    unseen_draw_twos: int = i16

    more_decks: int = i16
    twos_stack: int = i16
    fours_stack: int = i16
    stacks_mix: int = i16
    jump_in: int = i16
    doubles: int = i16
    voluntary_draw: int = i16
    until_playable: int = i16
    drawn_stays: int = i16
    drawn_goes: int = i16
    challenge: int = i16
    reverse_skips: int = i16
    seven_zero: int = i16

    # These are 0 outside a match.
    own_total: int = i16
    lowest_total: int = i16
    highest_total: int = i16
    points: int = i16
    own_hand_scoring: int = i16


class Situation(Struct):
    basics: Basics = inline(Basics)
    extras: Nothing = inline(Nothing)
    counted: Nothing = inline(Nothing)


class RecentPlay(Struct):
    """How lately a seat did each thing: ONE for the last event, down to 0 for out of mind."""

    # By colour: laid another on it, and none of it since.
    left: Array[int] = array(i16, NO_COLOUR + 1)
    chose: Array[int] = array(i16, NO_COLOUR + 1)  # by colour: changed to it
    drew_on: Array[int] = array(i16, NO_RANK + 1)  # by the top card's rank


class Notes(Struct):
    """What is counted once for the situation and all its moves."""

    held: Array[int] = array(i32, NO_COLOUR + 1)
    unseen: Array[int] = array(i32, NO_COLOUR + 1)
    per_unseen: int = i32  # ONE * ONE over all the unseen cards
    colours: int = i32
    longest: int = i32  # a colour
    leader: int = i32  # the first other seat with the fewest cards
    clues: Array[RecentPlay] = array(RecentPlay, MAX_SEATS)  # by seat


def beyond_features(rules: Rules) -> str | None:
    """What these features cannot express of the rules, if anything."""
    changes = (each for each in rules.cards.values() if each.get("copies") != 0)
    moves_hands = any(each.keys() - {"copies", "points"} for each in changes)
    unknown = [key for key in ("sets", "mercy", "play_on", "partners") if getattr(rules, key)]
    if rules.deflect != "none":
        unknown.append("deflect")
    if rules.is_flip:
        unknown.append("Flip")
    elif moves_hands or not rules.deck.has_classic_kinds:
        unknown.append("cards other than the classic ones")
    if not unknown:
        return None
    return f"the small set of features, which knows nothing of {' or '.join(unknown)}"


def share(notes: Notes, count: int) -> int:
    """So many cards as a part of the unseen ones."""
    return count * notes.per_unseen >> 8


def ranks_of(cards: Cards, colour: int) -> int:
    """A bit for each rank that the cards have in the colour."""
    return cards.bits >> _RANKS * colour & (1 << _RANKS) - 1


def linked_ranks(cards: Cards) -> int:
    """A bit for each rank that the cards have in several colours."""
    once = twice = 0
    for colour in range(len(COLOURS)):
        twice |= once & ranks_of(cards, colour)
        once |= ranks_of(cards, colour)
    return twice


def reverse_skips(view: View) -> bool:
    return view.seats == 2 and view.rules.two_player_reverse == TwoPlayerReverse.SKIP


def describe_situation(view: View, decision: int, notes: Notes, seen: Basics) -> None:
    seen.always = seen.decision[decision] = ONE
    seen.owed = amount(view.owed)
    if view.can_challenge:
        seen.accused_could_hold = amount(view.could_hold(-1, view.colour_before))
    _describe_hand(view, notes, seen)
    _describe_others(view, notes, seen)
    _describe_rules(view, seen)
    _read_clues(view, notes)
    if view.in_match:
        _describe_match(view, seen)


def _describe_size(cards: int, size: Size) -> None:
    size.cards, size.one, size.two = amount(cards), ONE * (cards == 1), ONE * (cards == 2)


def _describe_hand(view: View, notes: Notes, seen: Basics) -> None:
    for colour in range(NO_COLOUR + 1):
        notes.held[colour] = view.held(colour)
        notes.unseen[colour] = view.unseen(ALL_CARDS.of_colour(colour))
    for colour in range(len(COLOURS)):
        notes.colours += notes.held[colour] > 0
        seen.lone_cards += ONE // 2 * (notes.held[colour] == 1)
        longer = notes.held[colour] > notes.held[notes.longest]
        notes.longest = select(longer, colour, notes.longest)
    size, wilds = view.hand_sizes[0], notes.held[NO_COLOUR]
    twos, skips, reverses = view.count(DRAW_TWOS), view.count(SKIPS), view.count(REVERSES)
    _describe_size(size, seen.own)
    seen.three = ONE * (size == 3)
    seen.any_wild, seen.wilds = ONE * (wilds > 0), amount(wilds)
    seen.draw_fours, seen.draw_twos = amount(view.count(DRAW_FOURS)), amount(twos)
    seen.skips, seen.reverses = amount(skips), amount(reverses)
    seen.numbers = amount(size - wilds - twos - skips - reverses)
    seen.twins = amount(size - wilds - len(view.hand - WILDS))
    seen.colours, seen.longest = notes.colours * ONE // 2, amount(notes.held[notes.longest])
    seen.of_the_colour = amount(notes.held[view.colour])
    seen.links = amount(count_bits(linked_ranks(view.hand)))


def _describe_others(view: View, notes: Notes, seen: Basics) -> None:
    sizes, seats = view.hand_sizes, view.seats
    leader, fewest, in_hands = 1, sizes[1], sizes[1]
    for seat in range(2, seats):
        leader, fewest = select(sizes[seat] < fewest, seat, leader), min(fewest, sizes[seat])
        in_hands += sizes[seat]
    notes.leader, notes.per_unseen = leader, ONE * ONE // max(in_hands + view.pile_size, 1)
    _describe_size(sizes[1], seen.next)
    _describe_size(sizes[-1], seen.previous)
    _describe_size(fewest, seen.leader)
    seen.after_next = amount(sizes[2]) if seats > 2 else 0
    seen.leader_place, seen.mean_size = amount(leader - 1), amount(in_hands // (seats - 1))
    unknown = sizes[1]  # the cards that it has taken since it last could not lay
    for colour in range(len(COLOURS)):
        unknown = min(unknown, view.could_hold(1, colour))
    seen.next_unknown = amount(unknown)
    seen.fair_share = 2 * ONE // seats
    seen.pile, seen.discards = amount(view.pile_size) // 2, amount(view.discarded(ALL_CARDS)) // 2
    seen.unseen_wilds = amount(share(notes, notes.unseen[NO_COLOUR]) // 4)
    seen.unseen_draw_fours = amount(share(notes, view.unseen(DRAW_FOURS)) // 4)
    seen.unseen_draw_twos = amount(share(notes, view.unseen(DRAW_TWOS)) // 4)


def _read_clues(view: View, notes: Notes) -> None:
    """It has no branches: what is no clue is noted under NO_COLOUR or NO_RANK."""
    events = view.history[-(_RECALLED if view.seats == 2 else _RECALLED // 2) :]
    colour: int = NO_COLOUR
    rank: int = NO_RANK
    lately = ONE // _RECALLED * (_RECALLED - len(events))
    for entry in events:
        clues, event = notes.clues[entry.seat], entry.event
        lately += ONE // _RECALLED
        lays, names = event <= Event.OPENED, event == Event.NAMED
        card = Card(select(lays, entry.value, 0))
        after = select(names, entry.value, select(lays & (card not in WILDS), card.colour, colour))
        changes = (after != colour) & (colour != NO_COLOUR) & ((event == Event.LAID) | names)
        clues.left[select(changes, colour, NO_COLOUR)] = lately
        clues.left[select(lays, card.colour, NO_COLOUR)] = 0
        clues.chose[select(changes, after, NO_COLOUR)] = lately
        clues.drew_on[select(event == Event.DREW, rank, NO_RANK)] = lately
        colour, rank = after, select(lays, card.rank, rank)


def _describe_rules(view: View, seen: Basics) -> None:
    rules = view._book.in_force
    seen.more_decks = amount(rules.decks - 1)
    seen.twos_stack = ONE * (rules.stacking >= Stacking.DRAW_TWO)
    seen.fours_stack = ONE * (rules.stacking >= Stacking.SAME)
    seen.stacks_mix = ONE // 2 * max(rules.stacking - Stacking.SAME, 0)
    seen.jump_in = ONE * (rules.jump_in != JumpIn.NONE)
    seen.doubles, seen.voluntary_draw = ONE * rules.doubles, ONE * rules.voluntary_draw
    seen.until_playable = ONE * (rules.draw == Draw.UNTIL_PLAYABLE)
    seen.drawn_stays = ONE * (rules.play_drawn == PlayDrawn.NEVER)
    seen.drawn_goes = ONE * (rules.play_drawn == PlayDrawn.MUST)
    seen.challenge = ONE * (rules.draw_four == DrawFour.CHALLENGE)
    seen.reverse_skips, seen.seven_zero = ONE * reverse_skips(view), ONE * rules.seven_zero


def _describe_match(view: View, seen: Basics) -> None:
    totals, target = view.totals, view.rules.target
    seen.own_total = min(ONE * totals[0] // target, 2 * ONE)
    seen.lowest_total = min(ONE * min(totals[1:]) // target, 2 * ONE)
    seen.highest_total = min(ONE * max(totals[1:]) // target, 2 * ONE)
    seen.points = min(2 * view.points, 4 * ONE)
    seen.own_hand_scoring = ONE * (view.rules.scoring == Scoring.OWN_HAND)
