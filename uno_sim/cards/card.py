"""Cards and sets of cards, as strategies use them.

What a card is worth and what `WILDS` holds depend on the table's deck. A set that a view gives
belongs to that deck. One that is made outside play, as a constant is, belongs to none: it keeps its
slots (see `deck`), and follows whichever deck it is used with. Compiled code has only sets of the
deck in play, and works each constant out when it needs it.
"""

import operator
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any, ClassVar, NoReturn

from uno_sim import parse
from uno_sim.cards import card_names
from uno_sim.cards.deck import (
    CATALOGUE,
    CHALLENGE_CODE,
    CODES,
    DECLINE_CODE,
    FACTS,
    FACTS_BY_DECK,
    FIRST_EXTRA,
    NAMED_SETS,
    NON_CARDS,
    SLOTS,
    Deck,
    Kind,
    agreed_facts,
    deck_of,
    facts_by_deck,
    playing,
    tables_in_play,
)
from uno_sim.cards.editions import (
    COLOURS,
    DARK,
    LIGHT,
    NO_COLOUR,
    NO_RANK,
    RANKS,
    SKIP,
    Attribute,
    CardType,
    Colour,
    Rank,
)
from uno_sim.errors import CardError, InputError
from uno_sim.jit.intrinsics import (
    bit,
    count_bits,
    low_word,
    lowest_bit,
    select,
    without_lowest,
)
from uno_sim.jit.structs import Code, Handle, bitset, compiles_as

_python_only = compiles_as(None)
_CLASSIC = (1 << FIRST_EXTRA) - 1  # these keep their codes, but in a deck that uses every code
_NO_KIND = Kind(CardType("", points=0), NO_COLOUR, NO_RANK)


class _Fallback(cached_property[Any]):
    """A property that gives way to a value in the object's `__dict__`, and puts none there."""

    def __get__(self, card: Any, owner: Any = None) -> Any:
        return self if card is None else self.func(card)


def _fact(read: Callable[[Any], Any], doc: str) -> Any:
    """A property from the deck in play, or outside play from the card's own."""
    (name,) = FACTS.keys() & set(read.__code__.co_names)

    @compiles_as(read)
    def fact(card: "Card") -> Any:
        deck, facts = card._last
        return (facts if deck is playing.deck else card._facts_in(playing.deck))[name]

    @compiles_as(read)
    def lasting_fact(card: "Card") -> Any:
        return getattr(card._kind.type, FACTS[name])

    fact.__doc__ = lasting_fact.__doc__ = doc
    return _Fallback(fact) if name in FACTS_BY_DECK else cached_property(lasting_fact)


def _colour_in_play(card: int) -> int:
    return tables_in_play().colour[card]


def _as_word(cards: Any) -> int:
    word = low_word(cards._bits)
    if cards._bits != word:
        raise OverflowError("`bits` is one word in compiled code, and this deck's sets take two")
    return word


def _ordering(compare: Callable[[int, Any], Any]) -> Any:
    @_python_only
    def checked(card: "Card", other: Any) -> Any:
        if isinstance(other, Attribute):
            other.refuse_card(card)
        return compare(card, other)

    return checked


class Card(Code):
    """A kind of card: `Card("red 5")`, `Card("B+2")`.

    It is also a number: from 0 to 53 for the classic cards, and from 56 for a deck's others.

    Raises:
        InputError: if the text or the number is no card.
    """

    _kind: Kind
    _name: str
    _deck: Deck | None  # None if every deck that has this number means this card by it
    _last: tuple[Any, dict[str, Any]] = (
        False,
        {},
    )  # the deck last asked about, and its facts there

    def __new__(cls, card: int | str) -> "Card":
        if isinstance(card, Card):
            return card
        if isinstance(card, str):
            return read_cards(card, one=True)[0]
        if isinstance(card, Rank) and card >= SKIP:
            raise InputError("a rank is no card. Name one, as in Card('wild') or Card('red skip').")
        choices = choices_of(playing.deck) if playing.deck else _CLASSIC_CHOICES
        if (found := choices.get(operator.index(card))) is None:
            last = max(choices.keys() - {DECLINE_CODE, CHALLENGE_CODE})
            raise InputError(f"{card} is not a card: they are numbered from 0 to {last}")
        return found

    @cached_property
    @compiles_as(_colour_in_play)
    def colour(self) -> int:
        """RED, YELLOW, GREEN or BLUE; NO_COLOUR for a wild."""
        return self._kind.colour

    @cached_property
    def color(self) -> int:
        return self.colour

    @cached_property
    @compiles_as(lambda card: tables_in_play().rank[card])
    def rank(self) -> int:
        """0 to 9, SKIP, REVERSE, DRAW_TWO, WILD or DRAW_FOUR; from 16 for a deck's other ranks."""
        return self._kind.rank

    points: int = _fact(lambda card: tables_in_play().points[card], "What it scores.")
    copies: int = _fact(lambda card: tables_in_play().copies[card], "How many the deck has.")
    draws: int = _fact(lambda card: tables_in_play().draws[card], "The cards it makes one draw.")
    skips: int = _fact(lambda card: tables_in_play().skips[card], "The seats that it passes over.")
    again: bool = _fact(lambda card: tables_in_play().again[card], "It gives another turn.")
    roulette: bool = _fact(lambda card: tables_in_play().roulette[card], "It starts a roulette.")
    reverses: bool = _fact(lambda card: tables_in_play().reverses[card], "It turns play round.")
    swaps: bool = _fact(lambda card: tables_in_play().swaps[card], "It swaps two hands.")
    passes: bool = _fact(lambda card: tables_in_play().passes[card], "It passes all hands on.")
    shuffles: bool = _fact(lambda card: tables_in_play().shuffles[card], "It deals hands anew.")
    sheds: bool = _fact(lambda card: tables_in_play().sheds[card], "It sheds its colour.")
    targeted: bool = _fact(lambda card: tables_in_play().targeted[card], "It is aimed at a seat.")
    flips: bool = _fact(lambda card: tables_in_play().flips[card], "It turns every card over.")
    draws_colour: bool = _fact(
        lambda card: tables_in_play().draws_colour[card], "It makes one draw for the named colour."
    )

    @property
    @compiles_as(_as_word)
    def bits(self) -> int:
        return self._bits_in(playing.deck) if playing.deck else self._bits

    @cached_property
    def _bits(self) -> int:
        return bit(self)

    @cached_property
    def _slots(self) -> int:
        return bit(self)

    @_python_only
    def _bits_in(self, deck: Deck) -> int:
        code = deck.code_by_name.get(self._name)
        return self._bits & NON_CARDS if code is None else 1 << code

    @_python_only
    def _facts_in(self, deck: Deck | None) -> dict[str, Any]:
        code = deck.code_by_name.get(self._name) if deck else None
        facts = facts_by_deck(self._kind if deck is None or code is None else deck.kinds[code])
        vars(self)["_last"] = deck, facts
        return facts

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"a card cannot be changed, so its {name} cannot be set")

    def _checked(self) -> None:
        is_classic = 0 <= self < FIRST_EXTRA
        tables = tables_in_play()
        if not is_classic and not (0 <= self < tables.codes and tables.copies[self]):
            raise ValueError("that number is not a card")

    @_python_only
    def _as_constant(self) -> tuple[int, str]:
        if self._deck:
            return Card._as_constant(_in_catalogue(self))
        return int(self), "" if self._bits & NON_CARDS else "_in_play"

    def _in_play(self) -> int:
        return tables_in_play().code_in_slot[self]

    def __bool__(self) -> bool:
        return True  # the red 0 too, though its number is 0

    @_python_only
    def __eq__(self, other: object) -> bool:
        if isinstance(other, Card):
            return self._name == other._name
        if isinstance(other, Attribute):
            other.refuse_card(self)
        if isinstance(other, str):
            return self._is_called(other)
        return int.__eq__(self, other)

    @_python_only
    def __ne__(self, other: object) -> bool:
        equal = self.__eq__(other)
        return equal if equal is NotImplemented else not equal

    __lt__, __le__, __gt__, __ge__ = map(
        _ordering, (int.__lt__, int.__le__, int.__gt__, int.__ge__)
    )

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        """The same card has other numbers in other decks, unless it is classic."""
        is_classic = self._deck is None and int(self) < FIRST_EXTRA
        return int(self) if is_classic else zlib.crc32(self._name.encode())

    @_python_only
    def _is_called(self, text: str) -> bool:
        try:
            return text == self._name or self == Card(text)
        except InputError:
            pass
        for attribute in (*COLOURS, *RANKS.values()):
            if attribute == text:
                attribute.refuse_card(self)
        return False

    def __repr__(self) -> str:
        return self._name

    def __reduce__(self) -> tuple[Any, ...]:
        if self._deck is None and int(self) < FIRST_EXTRA:
            return _classic_card, (int(self),)
        return _card_called, (self._name, self._deck)


def _new_card(code: int, kind: Kind, name: str, deck: Deck | None = None) -> Card:
    card = int.__new__(Card, code)
    if deck is None and name in agreed_facts:
        object.__setattr__(card, "__dict__", agreed_facts[name])
    vars(card).update(_kind=kind, _name=name, _deck=deck)
    return card


DRAW = _new_card(DECLINE_CODE, _NO_KIND, "DRAW")
CHALLENGE = _new_card(CHALLENGE_CODE, _NO_KIND, "CHALLENGE")
_KNOWN_CHOICES = {code: _new_card(code, kind, kind.name) for code, kind in CATALOGUE.kinds.items()}
_KNOWN_CHOICES |= {DECLINE_CODE: DRAW, CHALLENGE_CODE: CHALLENGE}
_CLASSIC_CHOICES = {code: _KNOWN_CHOICES[code] for code in range(FIRST_EXTRA)}


@lru_cache(maxsize=1024)
def choices_of(deck: Deck) -> dict[int, Card]:
    """A deck's cards by their codes, with DRAW and CHALLENGE."""
    if deck is CATALOGUE:
        return _KNOWN_CHOICES
    return _CLASSIC_CHOICES | {
        code: _new_card(code, kind, kind.name, deck)
        for code, kind in deck.kinds.items()
        if code >= FIRST_EXTRA or kind.name != _CLASSIC_CHOICES[code]._name
    }


def _classic_card(code: int) -> Card:
    return _CLASSIC_CHOICES[code]


def _card_called(name: str, deck: Deck | None) -> Card:
    deck = deck or CATALOGUE
    return choices_of(deck)[deck.code_by_name[name]]


def _in_catalogue(card: Card) -> Card:
    if card._name not in CATALOGUE.code_by_name:
        raise InputError(f"Compiled code knows the {card} by its effects, and not as a constant.")
    return _card_called(card._name, None)


def read_cards(cards: str | Iterable[Card | str], *, one: bool = False) -> list[Card]:
    """Cards with their repeats, from a list or from text: those of the deck in play, or any known.

    With `one`, the text is a single name.
    """
    if not isinstance(cards, str):
        return [Card(card) for card in cards]

    def read(deck: Deck) -> list[Card]:
        found = [card_names.read_card(cards, deck)] if one else card_names.read_hand(cards, deck)
        return [choices_of(deck)[each.code] for each in found]

    if playing.deck is None:
        try:
            return read(CATALOGUE)
        except InputError:
            with suppress(InputError):  # the catalogue has no room for Flip's faces
                return read(deck_of("flip", {}))
            raise
    for deck in (playing.deck, playing.deck.with_absent):
        with suppress(InputError):
            return read(deck)
    return read(CATALOGUE)


def _compiled_of_colour(cards: Any, colour: int) -> "Cards":
    return Cards(cards._bits & tables_in_play().by_colour[checked_colour(colour)].bits)


def _compiled_of_rank(cards: Any, rank: int) -> "Cards":
    tables = tables_in_play()
    if not 0 <= rank < tables.ranks:
        raise IndexError("there is no such rank")
    return Cards(cards._bits & tables.by_rank[rank].bits)


def _compiled_best(cards: Any, key: Callable[[Card], float]) -> "Cards":
    highest, chosen = -float("inf"), 0
    for card in cards:
        highest, chosen = keep_best(highest, chosen, key(card), card._bits)
    return Cards(chosen)


class Cards(Handle):
    """A set of kinds of card, in which two red 5s count once: `Cards("red 5, wild")`.

    It has `&`, `|`, `-`, `in`, `len` and loops, and is false when it is empty.
    """

    __slots__ = ("_bits", "_deck", "_slots")
    parts: ClassVar = {"_bits": bitset}
    needs: ClassVar = (Card,)
    _bits: int  # by the codes of its deck; with no deck, what it holds outside play
    _deck: Deck | None
    _slots: int  # only with no deck

    def __init__(self, cards: int | str | Iterable[Card | str] = 0) -> None:
        if isinstance(cards, Attribute):
            _refuse(cards)
        if isinstance(cards, Card | Cards):
            made = _NONE | cards
        elif hasattr(cards, "__index__") and not hasattr(cards, "__iter__"):
            made = _set_of(playing.deck, int(cards), int(cards))
        else:
            made = _set_of(playing.deck, 0)
            for card in read_cards(cards):
                made |= card
        self._deck, self._bits, self._slots = made._deck, made._bits, made._slots

    @property
    @compiles_as(_as_word)
    def bits(self) -> int:
        """A bit for each card, by its number."""
        return self._bits if self._deck or not playing.deck else self._bits_in(playing.deck)

    @compiles_as(_compiled_best)
    def best(self, key: Callable[[Card], float]) -> "Cards":
        """Those with the highest key."""
        keys = [key(card) for card in self]
        if not all(isinstance(each, tuple) for each in keys):
            keys = list(map(as_score, keys))
        highest = max(keys, default=0)
        bits = sum([card._bits for card, each in zip(self, keys, strict=True) if each == highest])
        return _set_of(self._deck or playing.deck, bits, bits)

    @compiles_as(_compiled_of_colour)
    def of_colour(self, colour: int | str) -> "Cards":
        """Those of this colour; the wilds for NO_COLOUR."""
        return self & _OF_COLOUR[as_colour(colour)]

    def of_color(self, color: int) -> "Cards":
        return self.of_colour(color)

    @compiles_as(_compiled_of_rank)
    def of_rank(self, rank: int | str) -> "Cards":
        """Those of this rank."""
        deck = self._deck or playing.deck
        tables, kinds = (deck or CATALOGUE).tables, (deck or CATALOGUE).with_absent.kinds
        if isinstance(rank, Card):
            raise CardError("of_rank takes a rank, such as `card.rank`, and not a card.")
        if isinstance(rank, str):
            ranks = (kind.rank for kind in (*kinds.values(), *CATALOGUE.kinds.values()))
            rank = next((each for each in ranks if each == rank), -1)
        if not 0 <= rank < tables.ranks:
            raise IndexError("there is no such rank")
        if deck:
            return _set_of(deck, self._bits_in(deck) & tables.by_rank[rank].bits)
        bits = sum(1 << code for code, kind in kinds.items() if kind.rank == rank)
        return self & _set_of(None, bits, bits)

    # Plain strategies spend much of their time in `&`, `-` and `in`, so each first tries the usual
    # case: a view's set or card against a constant set.

    @compiles_as(lambda self, other: Cards(self._bits & other._bits))
    def __and__(self, other: "Cards | Card") -> "Cards":
        deck = self._deck
        if deck and type(other) is Cards and other._deck is None:
            return _set_of(deck, self._bits & deck.bits_in_slots(other._slots))
        return _combined(operator.and_, self, other)

    @compiles_as(lambda self, other: Cards(self._bits | other._bits))
    def __or__(self, other: "Cards | Card") -> "Cards":
        return _combined(operator.or_, self, other)

    @compiles_as(lambda self, other: Cards(self._bits & ~other._bits))
    def __sub__(self, other: "Cards | Card") -> "Cards":
        deck = self._deck
        if deck and type(other) is Cards and other._deck is None:
            bits = self._bits & ~deck.bits_in_slots(other._slots)
            return self if bits == self._bits else _set_of(deck, bits)
        return _combined(_less, self, other)

    @compiles_as(lambda self, card: self._bits & card._bits != 0)
    def __contains__(self, card: Card) -> bool:
        deck = self._deck or playing.deck
        if deck and type(card) is Card and card._bits & _CLASSIC and deck.codes < CODES:
            bits = self._bits if self._deck else deck.bits_in_slots(self._slots)
            return bits & card._bits != 0
        cards = as_cards(card)
        if deck := self._deck or cards._deck or deck:
            return self._bits_in(deck) & cards._bits_in(deck) != 0
        return self._bits & cards._bits != 0

    @compiles_as(lambda self: count_bits(self._bits))
    def __len__(self) -> int:
        return (self._bits if self._deck else self.bits).bit_count()

    @compiles_as(lambda self: self._bits != 0)
    def __bool__(self) -> bool:
        return (self._bits if self._deck else self.bits) != 0

    @compiles_as(lambda self, other: self._bits == other._bits)
    def __eq__(self, other: Any) -> bool:
        if isinstance(other, Card) and self._deck is None and is_broad(self):
            raise CardError("a card was compared with a set. Ask `card in WILDS`, not `==`.")
        if isinstance(other, Attribute) and self._deck is None and self._slots in _NAMED_SLOTS:
            what = type(other).__name__.lower()
            raise CardError(f"a {what} was compared with a set. Ask `card in WILDS`, not `==`.")
        if isinstance(other, list | set) and all(isinstance(each, Card) for each in other):
            other = Cards(other)
        return isinstance(other, Card | Cards) and not _combined(operator.xor, self, other)

    def __ne__(self, other: Any) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self._bits)

    def __iter__(self) -> Iterator[Card]:
        if deck := self._deck:
            return iter(cards_in(deck, self._bits))
        return iter(cards_in(playing.deck or CATALOGUE, self.bits))

    def _first(self) -> Card:
        return lowest_bit(self._bits)  # type: ignore[return-value]  # a loop goes by the annotation

    def _rest(self) -> "Cards":
        return Cards(without_lowest(self._bits))

    @_python_only
    def _bits_in(self, deck: Deck) -> int:
        if self._deck is deck:
            return self._bits
        if self._deck is None:
            return deck.bits_in_slots(self._slots)
        return sum(card._bits_in(deck) for card in self)

    @_python_only
    def _as_constant(self) -> tuple[Any, ...]:
        slots = sum(_in_catalogue(card)._bits for card in self) if self._deck else self._slots
        if slots in _NAMED_SLOTS:
            return 0, "_named_in_play", _NAMED_SLOTS.index(slots)
        words = (slots >> start & 2**64 - 1 for start in (0, 64, 128))
        return (0, "_in_play", *words) if slots & ~NON_CARDS else (slots, "")

    def _named_in_play(self, index: int) -> "Cards":
        return Cards(tables_in_play().named[index].bits)

    def _in_play(self, low: int, middle: int, high: int) -> "Cards":
        """The slots come as plain words, as they need three even where the deck's sets need one."""
        tables = tables_in_play()
        bits, others = low & tables.own_slot, tables.other_slot
        while others:
            card, others = lowest_bit(others), without_lowest(others)
            slot = tables.slot[card]
            word = select(slot < 64, low, select(slot < 128, middle, high))
            bits |= select(word >> (slot & 63) & 1, bit(card), 0)
        return Cards(bits)

    def __repr__(self) -> str:
        return f"{{{', '.join(map(repr, self))}}}"

    def __reduce__(self) -> tuple[Any, ...]:
        return _set_of, (self._deck, self._bits, self._slots)

    def __deepcopy__(self, _: Any) -> "Cards":
        return self


Card.widens_to = Cards
_CARD_OR_SET = (Card, Cards)


_new = object.__new__


def _set_of(deck: Deck | None, bits: int, slots: int = 0) -> Cards:
    cards = _new(Cards)
    cards._deck, cards._bits, cards._slots = deck, bits, slots
    return cards


cards_of: Callable[[Deck, int], Cards] = _set_of  # the set of these codes in that deck


def _less(left: int, right: int) -> int:
    return left & ~right


def _combined(operation: Callable[[int, int], int], left: Cards, given: Any) -> Cards:
    right = given if type(given) is Cards else as_cards(given)
    if deck := left._deck or right._deck or playing.deck:
        return _set_of(deck, operation(left._bits_in(deck), right._bits_in(deck)))
    return _set_of(None, operation(left._bits, right._bits), operation(left._slots, right._slots))


def is_broad(cards: Cards) -> bool:
    """Whether it is a named set that no single card could equal."""
    return cards._slots in _NAMED_SLOTS and cards._bits.bit_count() > 1


@lru_cache(maxsize=1 << 16)
def cards_in(deck: Deck, bits: int) -> tuple[Card, ...]:
    """The cards with these codes in that deck."""
    return (choices_of(deck)[lowest_bit(bits)], *cards_in(deck, bits & bits - 1)) if bits else ()


def as_cards(given: Any) -> Card | Cards:
    """What a strategy means by a card, a set, a name, or a list of cards or names."""
    if isinstance(given, _CARD_OR_SET):
        return given
    if isinstance(given, str):
        return Cards(given)
    if not isinstance(given, Iterable):
        _refuse(given)
    cards = list(given)
    for each in cards:
        if not isinstance(each, Card | str):
            _refuse(each)
    return Cards(cards)


def _refuse(given: Any) -> NoReturn:
    if isinstance(given, Rank):
        fix = "Write `cards.of_rank(SKIP)`, or use a set, as in `view.hand & SKIPS`."
        raise CardError(f"a rank was used as a card. {fix}")
    if isinstance(given, Colour):
        raise CardError("a colour was used as a card. Write `cards.of_colour(RED)`.")
    if given is None:
        raise TypeError("None is not a Card or Cards. Is a `return` missing?")
    raise TypeError(f"{parse.shown(given)} is not a Card or Cards, nor a list of cards.")


def as_colour(colour: Any) -> int:
    """What a strategy means by a colour or its name, NO_COLOUR included."""
    if type(colour) is Colour:
        return colour
    if isinstance(colour, str):
        sides = (LIGHT,) if playing.deck and not playing.deck.is_two_sided else (LIGHT, DARK)
        return NO_COLOUR if colour == NO_COLOUR else card_names.read_colour(colour, sides)
    if isinstance(colour, Card | Rank) or not hasattr(colour, "__index__"):
        raise CardError(
            f"{colour!r} is not a colour. Use RED, YELLOW, GREEN, BLUE or `card.colour`."
        )
    return checked_colour(colour)


def checked_colour(colour: int) -> int:
    if not 0 <= colour <= NO_COLOUR:
        raise IndexError("there is no such colour")
    return colour


def as_score(score: Any) -> float:
    if type(score) is int:
        return float(score)
    if score is None:
        raise TypeError("a score is None, and not a number. Is a `return` missing?")
    if not hasattr(score, "__float__"):
        fix = " To rank by one thing and then another, weigh them: `100 * first + second`."
        kind = type(score).__name__
        raise TypeError(f"a score is one number, not a {kind}.{fix * (kind in ('tuple', 'list'))}")
    if score != score:
        raise ValueError("a score is not a number (NaN)")
    return float(score)


def _compiled_keep_best(highest: float, chosen: int, score: float, bits: int) -> tuple[float, int]:
    score = float(score + 0)  # a bool has no float
    if score != score:
        raise ValueError("a score is not a number (NaN)")
    kept = select(score > highest, 0, chosen) | select(score >= highest, bits, 0)
    return select(score > highest, score, highest), kept


@compiles_as(_compiled_keep_best)
def keep_best(highest: float, chosen: int, score: float, bits: int) -> tuple[float, int]:
    """One step of a search for the choices with the highest score."""
    score = as_score(score)
    if score > highest:
        return score, bits
    return highest, chosen | bits if score == highest else chosen


def _set_where(belongs: Callable[[Kind], Any]) -> Cards:
    slots = sum(1 << slot for slot, kind in SLOTS.items() if belongs(kind))
    return _set_of(None, CATALOGUE.bits_in_slots(slots), slots)


def _named(name: str) -> Cards:
    return _set_where(lambda kind: NAMED_SETS[name](kind.type))


def _of_colour(colour: int) -> Cards:
    slots = _set_where(lambda kind: kind.colour == colour)._slots
    return _set_of(None, slots, slots)  # it is only ever a mask, so it may hold every known card


_NONE = _set_of(None, 0)
_OF_COLOUR = [_of_colour(colour) for colour in range(NO_COLOUR + 1)]
_NAMED_SLOTS = [_named(name)._slots for name in NAMED_SETS]

ALL_CARDS = _named("ALL_CARDS")
NUMBERS = _named("NUMBERS")
WILDS = _named("WILDS")
ACTIONS = _named("ACTIONS")
ATTACKS = _named("ATTACKS")
SKIPS = _named("SKIPS")
REVERSES = _named("REVERSES")
DRAW_TWOS = _named("DRAW_TWOS")
DRAW_FOURS = _named("DRAW_FOURS")
