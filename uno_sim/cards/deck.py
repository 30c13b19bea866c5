"""A table's deck: which card each code stands for, and what the engine and strategies read of it.

A card is a number below 128, its *code*, so that any set of choices is a bitset. The classic kinds
are 0 to 53 in every deck: 13 ranks in each colour, then the two wilds. The two choices that are no
card come next. A deck's other kinds follow from 56, and with six or fewer its sets fit one word.
In Flip a code is one face of a card, and the dark colours have the numbers of the light ones.

Strategies also hold cards and sets that were made before any deck was known, such as `WILDS`. Those
are written in *slots*, which are the same for all decks: see `slot_of`.
"""

import threading
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from uno_sim.cards.editions import (
    CLASSIC_NAMES,
    COLOUR_NAMES,
    COLOURS,
    FIRST_OWN_RANK,
    KNOWN,
    MAX_CARDS,
    MAX_COPIES,
    NO_COLOUR,
    NO_RANK,
    RANKS,
    CardType,
    Colour,
    Rank,
    card_types,
    colour_name,
)
from uno_sim.errors import RulesError
from uno_sim.jit import thread_local
from uno_sim.jit.intrinsics import address_of, at, thread_address
from uno_sim.jit.structs import Array, Frozen, array, bitset, flag, i16, i32, u8

CODES = 128
MAX_KINDS = 120
CLASSIC_KINDS = 54
WILD_CARD, DRAW_FOUR_CARD, DECLINE_CODE, CHALLENGE_CODE, FIRST_EXTRA = range(52, 57)
NOT_A_CHOICE, NO_CARD = 62, 63  # in no set of legal choices
NON_CARDS = 1 << DECLINE_CODE | 1 << CHALLENGE_CODE

_FREE_CODES = [code for code in range(FIRST_EXTRA, CODES) if code not in (NOT_A_CHOICE, NO_CARD)]

# The sets that strategies can name, by the ranks that belong to each.
NAMED_SETS: dict[str, Callable[[CardType], Any]] = {
    "ALL_CARDS": lambda each: True,
    "NUMBERS": lambda each: each.is_number,
    "WILDS": lambda each: each.wild,
    "ACTIONS": lambda each: not each.wild and not each.is_number,
    "ATTACKS": lambda each: each.attacks,
    "SKIPS": lambda each: each.skip or each.again,
    "REVERSES": lambda each: each.reverse,
    "DRAW_TWOS": lambda each: each.draw == 2,
    "DRAW_FOURS": lambda each: each.draw == 4,
}
# What a card tells of itself, and the field of its `CardType` that says so.
FACTS = {
    "points": "points",
    "copies": "copies",
    "draws": "draw",
    "skips": "skip",
    "again": "again",
    "roulette": "roulette",
    "reverses": "reverse",
    "swaps": "swap",
    "passes": "pass_",
    "shuffles": "shuffle",
    "sheds": "shed",
    "targeted": "targeted",
    "flips": "flip",
    "draws_colour": "draw_colour",
}


# A deck cannot change the other facts of a rank.
FACTS_BY_DECK = ("points", "copies", "swaps", "passes", "shuffles", "targeted")
# By a classic card's name, those of them on which all decks so far agree. Each dict is that card's
# own `__dict__`, where Python finds them at once, so that `card.points` seldom asks for the deck.
agreed_facts: dict[str, dict[str, Any]] = {}


class Kind(NamedTuple):
    """A rank in one colour, or a wild rank."""

    type: CardType
    colour: Colour
    rank: Rank

    @property
    def name(self) -> str:
        rank = self.type.name.removeprefix("coloured_") if self.rank < FIRST_OWN_RANK else ""
        words = (rank or self.type.name).replace("_", " ")
        if self.type.wild:
            return words
        if self.type.draw and self.type.sides and self.type.copies:
            words = f"+{self.type.draw}"
        return f"{colour_name(self.colour, self.type.is_dark)} {words}"


class CardSet(Frozen):
    bits: int = bitset


class DeckTables(Frozen):
    """A deck as compiled code reads it. Most arrays go by a card's code."""

    size: int = i32
    codes: int = i32  # one more than the highest
    ranks: int = i32
    by_colour: Array[CardSet] = array(CardSet, len(COLOUR_NAMES))
    colour: Array[int] = array(u8, CODES)
    rank: Array[int] = array(u8, CODES)
    points: Array[int] = array(i16, CODES)
    copies: Array[int] = array(u8, CODES)
    draws: Array[int] = array(i16, CODES)
    skips: Array[int] = array(i16, CODES)
    again: Array[bool] = array(flag, CODES)
    roulette: Array[bool] = array(flag, CODES)
    reverses: Array[bool] = array(flag, CODES)
    swaps: Array[bool] = array(flag, CODES)
    passes: Array[bool] = array(flag, CODES)
    shuffles: Array[bool] = array(flag, CODES)
    sheds: Array[bool] = array(flag, CODES)
    targeted: Array[bool] = array(flag, CODES)
    flips: Array[bool] = array(flag, CODES)
    draws_colour: Array[bool] = array(flag, CODES)
    named: Array[CardSet] = array(CardSet, len(NAMED_SETS))
    by_rank: Array[CardSet] = array(CardSet, FIRST_OWN_RANK + MAX_KINDS)
    own_slot: int = bitset  # the choices whose code is their slot
    other_slot: int = bitset  # the other cards
    slot: Array[int] = array(u8, CODES)
    code_in_slot: Array[int] = array(u8, CODES)


class Deck:
    """The cards of a table. Make one with `deck_of`."""

    def __init__(self, types: tuple[CardType, ...], absent: tuple[CardType, ...] = ()) -> None:
        self.types, self._absent = types, absent
        self.kinds = _numbered(types)
        self.size = sum(kind.type.copies for kind in self.kinds.values() if not kind.type.is_dark)
        self.is_two_sided = any(each.sides for each in types)
        self.codes = max(FIRST_EXTRA, max(self.kinds) + 1)
        self.fits_one_word = self.codes < NO_CARD
        self.code_by_name = {kind.name: code for code, kind in self.kinds.items()}
        self.bits_in_slots = cache(self._bits_in_slots)
        for name, code in self.code_by_name.items():
            if self.kinds[code].type.name in CLASSIC_NAMES:
                _keep_agreed(name, facts_by_deck(self.kinds[code]))

    def __reduce__(self) -> tuple[Any, ...]:
        return _deck_with, (self.types, self._absent)

    @cached_property
    def with_absent(self) -> "Deck":
        """One that also has codes for the ranks of one's own with no copies, so as to name them."""
        return _deck_with((*self.types, *self._absent), ()) if self._absent else self

    @cached_property
    def has_classic_kinds(self) -> bool:
        """Whether it has the 54 kinds of the classic deck and no other, in whatever numbers."""
        return self.bits_where(lambda each: True) == (1 << CLASSIC_KINDS) - 1

    def bits_where(self, belongs: Callable[[CardType], Any]) -> int:
        """The set of its kinds whose rank passes a test."""
        return sum([bits for each, bits in self.by_type if each.copies and belongs(each)])

    @cached_property
    def by_type(self) -> list[tuple[CardType, int]]:
        """Each rank, with the set of its kinds."""
        found: defaultdict[CardType, int] = defaultdict(int)
        for code, kind in self.kinds.items():
            found[kind.type] |= 1 << code
        return list(found.items())

    def _bits_in_slots(self, slots: int) -> int:
        """The set of its choices that have these slots."""
        held = (code for code, kind in self.kinds.items() if kind.type.copies)
        cards = sum(1 << code for code in held if slots >> self.tables.slot[code] & 1)
        return cards | slots & NON_CARDS

    def column(self, name: str) -> NDArray[Any]:
        """One of the arrays of `DeckTables`, such as "points", for NumPy."""
        values = np.ctypeslib.as_array(getattr(self.tables, name))
        return values.copy() if values.dtype == bool else values.astype(np.int64)

    @cached_property
    def tables(self) -> DeckTables:
        ranks = max(FIRST_OWN_RANK, *(kind.rank + 1 for kind in self.kinds.values()))
        ranks = min(ranks + len(self._absent), FIRST_OWN_RANK + MAX_KINDS)
        tables = DeckTables(size=self.size, codes=self.codes, ranks=ranks, own_slot=NON_CARDS)
        for code in range(CODES):
            tables.colour[code], tables.rank[code] = NO_COLOUR, NO_RANK
            tables.code_in_slot[code] = NO_CARD
        for code, kind in self.kinds.items():
            _enter(tables, code, kind)
        for index, belongs in enumerate(NAMED_SETS.values()):
            tables.named[index].bits = self.bits_where(belongs)
        return tables


def facts_by_deck(kind: Kind) -> dict[str, Any]:
    return {name: getattr(kind.type, FACTS[name]) for name in FACTS_BY_DECK}


def _keep_agreed(card: str, facts: dict[str, Any]) -> None:
    agreed = agreed_facts.setdefault(card, facts)
    for name, value in facts.items():
        if agreed.get(name) != value:
            agreed.pop(name, None)


def _enter(tables: DeckTables, code: int, kind: Kind) -> None:
    tables.colour[code], tables.rank[code] = kind.colour, kind.rank
    for fact, field in FACTS.items():
        getattr(tables, fact)[code] = getattr(kind.type, field)
    slot = tables.slot[code] = slot_of(kind)
    if slot < CODES:  # as every known kind's is
        tables.code_in_slot[slot] = code
    if kind.type.copies:
        tables.by_colour[kind.colour].bits |= 1 << code
        tables.by_rank[kind.rank].bits |= 1 << code
        if slot == code < FIRST_EXTRA:
            tables.own_slot |= 1 << code
        else:
            tables.other_slot |= 1 << code


def _numbered(types: tuple[CardType, ...]) -> dict[int, Kind]:
    """By code. Only a deck with over 70 new kinds reuses the codes of classic ones it lacks."""
    own = dict.fromkeys(each.name for each in types if each.name not in KNOWN)
    ranks = RANKS | {name: Rank(number, name) for number, name in enumerate(own, FIRST_OWN_RANK)}
    kinds = [Kind(each, colour, ranks[each.name]) for each in types for colour in each.colours]
    classic = sorted(kinds[:CLASSIC_KINDS], key=lambda kind: (kind.colour, kind.rank))
    spare = [code for code, kind in enumerate(classic) if not kind.type.copies]
    extras = zip(_FREE_CODES + spare, kinds[CLASSIC_KINDS:], strict=False)
    return dict(enumerate(classic)) | dict(extras)


@lru_cache(maxsize=1024)
def _deck_with(types: tuple[CardType, ...], absent: tuple[CardType, ...]) -> Deck:
    return Deck(types, absent)


def deck_of(
    edition: str, cards: Mapping[str, Mapping[str, Any]], decks: int = 1, seven_zero: bool = False
) -> Deck:
    """The deck that these rule keys make.

    Raises:
        RulesError: if it cannot be played.
    """
    changes = tuple((name, tuple(each.items())) for name, each in cards.items())
    return _deck_of(edition, changes, decks, seven_zero)


@lru_cache(maxsize=1024)
def _deck_of(edition: str, changes: Any, decks: int, seven_zero: bool) -> Deck:
    one = card_types(edition, {name: dict(each) for name, each in changes}, seven_zero)
    types = tuple(replace(each, copies=each.copies * decks) for each in one)
    _check_counts([each for each in types if each.copies])
    absent = tuple(each for each in types if not each.copies and each.name not in KNOWN)
    return _deck_with(tuple(each for each in types if each not in absent), absent)


def _check_counts(types: list[CardType]) -> None:
    for each in types:
        if each.copies > MAX_COPIES:
            keys = (f"cards.{each.name}.copies", f"cards.{each.name}", "cards", "decks")
            most = f"There can be {MAX_COPIES} of one kind of card, in all decks together."
            raise RulesError(f"the deck has {each.copies:,} copies of {each.name}. {most}", *keys)
    kinds = sum(len(each.colours) for each in types)
    size = sum(len(each.colours) * each.copies for each in types)
    if not types:
        raise RulesError("the deck has no cards.", "cards")
    if kinds > MAX_KINDS:
        raise RulesError(
            f"the deck has {kinds} kinds of card, and there can be {MAX_KINDS}. A coloured rank is"
            f" {len(COLOURS)} kinds, and a wild rank one.",
            "cards",
        )
    if size > MAX_CARDS:
        reason = f"the deck has {size:,} cards, and there can be {MAX_CARDS:,}."
        raise RulesError(reason, "cards", "decks")


# The classic deck, with a code for every other known kind too. It holds outside play.
CATALOGUE = Deck(
    (*card_types("classic", {}), *(KNOWN[name] for name in KNOWN if name not in CLASSIC_NAMES))
)

# A known kind's slot is its code in the catalogue. Other kinds share a slot wherever they have the
# same colour and belong to the same named sets, and each such slot has an example here.
_EFFECTS: tuple[dict[str, Any], ...] = ({}, {"skip": 1}, {"draw": 2}, {"draw": 4}, {"draw": 1})
_EXAMPLES = [
    Kind(CardType("", wild=colour == NO_COLOUR, reverse=reverse, **effect), colour, NO_RANK)
    for colour in (*COLOURS, NO_COLOUR)
    for reverse in (False, True)
    for effect in _EFFECTS
] + [Kind(KNOWN["1"], colour, NO_RANK) for colour in COLOURS]  # for Flip's dark numbers
SLOTS = CATALOGUE.kinds | dict(zip(count(CATALOGUE.codes), _EXAMPLES))


def _traits_of(kind: Kind) -> tuple[int, ...]:
    return kind.colour, *(bool(belongs(kind.type)) for belongs in NAMED_SETS.values())


_OWN_SLOTS = {_traits_of(kind): slot for slot, kind in SLOTS.items() if slot >= CATALOGUE.codes}


def slot_of(kind: Kind) -> int:
    """Where a kind stands in a set that was made for no deck in particular."""
    if kind.type.name in KNOWN and not kind.type.is_dark:
        return CATALOGUE.code_by_name[kind.name]
    return _OWN_SLOTS[_traits_of(kind)]


class _Playing(threading.local):
    deck: Deck | None = None


playing = _Playing()
thread_local.set_default(address_of(CATALOGUE.tables))


class in_play:  # a class, as an environment enters it at every step and a generator is slow
    """Meanwhile, this thread's cards and named sets follow that deck, in compiled code too."""

    def __init__(self, deck: Deck | None) -> None:
        self._deck = deck

    def __enter__(self) -> None:
        self._before = playing.deck
        _use(self._deck)

    def __exit__(self, *_: object) -> None:
        _use(self._before)


def _use(deck: Deck | None) -> None:
    if deck is not playing.deck:
        playing.deck = deck
        thread_local.set_address(address_of(deck.tables) if deck else 0)


def tables_in_play() -> DeckTables:
    return at(DeckTables, thread_address())
