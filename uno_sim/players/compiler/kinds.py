"""The types of users' code. A type is the kinds that a value may have, in any order.

A value is some 64-bit words, and a tag that tells its kind if there are several.
"""

from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from uno_sim.cards.card import Card, Cards
from uno_sim.cards.editions import Colour, Rank

Word = int | str  # a literal, or the name of one of LLVM's values
Type = tuple["Kind", ...]


class Kind:
    cls: Any
    width = 0  # in words

    @property
    def family(self) -> Any:
        """A type has one kind of each family, which is what a tag stands for."""
        return self

    def __str__(self) -> str:
        name = self.cls[0] if isinstance(self.cls, tuple) else self.cls
        return str(getattr(name, "__name__", name))


class Const(Kind):
    """One object that is known while compiling: None, a text, a function, a class or a module."""

    def __init__(self, value: Any) -> None:
        self.value, self.cls = value, type(value)
        self._key = value if isinstance(value, str) else id(value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Const) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)


@dataclass(frozen=True)
class Number(Kind):
    """A float is its bits as a double. A card is its number, and then its code in this deck."""

    cls: Any

    @cached_property
    def width(self) -> int:  # type: ignore[override]
        return 2 if self.cls is Card else 1

    @cached_property
    def is_float(self) -> bool:
        return issubclass(self.cls, float | np.floating)

    @cached_property
    def is_numpy(self) -> bool:
        return issubclass(self.cls, np.generic)


@dataclass(frozen=True)
class CardSet(Kind):
    may_be_named: bool = False  # as WILDS is, which refuses to be compared with a card
    cls = Cards
    width = 2
    family = Cards


@dataclass(frozen=True)
class Record(Kind):
    """A few values together: a short tuple, a range, a bound method, a place in a loop."""

    cls: Any
    parts: tuple[Type, ...]

    @cached_property
    def width(self) -> int:  # type: ignore[override]
        return sum(map(width_of, self.parts))

    @property
    def family(self) -> Any:
        return self.cls, len(self.parts)


class Home(Enum):
    """Where a container lies. A reference to it is an offset from the start of its home."""

    SCRATCH = "%scratch"  # for the length of a call
    MEMORY = "%memory"  # for the length of a game
    CONSTANTS = "%constants"


class Site:
    """All the containers that one place in the code makes, and what any of them may hold."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.items: Type = ()
        self.shrinks = False


@dataclass(frozen=True)
class Row(Kind):
    """A list, a deque, or a tuple whose length is not known."""

    cls: Any
    site: Site
    limit: int | None = None  # a deque's
    width = 1


@dataclass(frozen=True)
class Keyed(Kind):
    """A dict or a set: a list of keys, and one of values."""

    cls: Any
    keys: Site
    values: Site
    factory: Const | None = None  # a defaultdict's
    is_sorted: bool = False  # a large constant, which has a third list to search
    width = 3


@dataclass(frozen=True)
class Array(Kind):
    """A NumPy array: where its items start, and its length."""

    item: Any
    site: Site
    inner: tuple[int, ...] = ()  # the rest of its shape
    cls = np.ndarray
    width = 2


class Value(NamedTuple):
    type: Type
    words: tuple[Word, ...] = ()
    tag: Word | None = None  # only if it has several kinds

    @property
    def kind(self) -> Any:
        """Its one kind, or None."""
        return self.type[0] if len(self.type) == 1 else None

    @property
    def word(self) -> Word:
        return self.words[0]


INT, FLOAT, BOOL = Number(int), Number(float), Number(bool)
CARD, COLOUR, RANK = Number(Card), Number(Colour), Number(Rank)
CARDS = CardSet()


def of(kind: Kind, *words: Word) -> Value:
    return Value((kind,), words)


def const(value: Any) -> Value:
    return Value((Const(value),))


NONE = const(None)


def is_const(value: Value, cls: Any = object) -> bool:
    return isinstance(value.kind, Const) and isinstance(value.kind.value, cls)


def is_record(kind: Kind, cls: Any) -> bool:
    return isinstance(kind, Record) and kind.cls == cls


def payload_of(kinds: Type) -> int:
    return max([kind.width for kind in kinds], default=0)


def width_of(kinds: Type) -> int:
    return payload_of(kinds) + (len(kinds) > 1)


def join(left: Type, right: Type) -> Type:
    """The type that has the values of both. It equals `left` if that has them already."""
    if left == right:
        return left
    kinds = {kind.family: kind for kind in left}
    for kind in right:
        known = kinds.setdefault(kind.family, kind)
        if isinstance(known, Record) and isinstance(kind, Record):
            kinds[kind.family] = Record(kind.cls, tuple(map(join, known.parts, kind.parts)))
        elif isinstance(kind, CardSet) and kind.may_be_named:
            kinds[kind.family] = kind
    return tuple(kinds.values())


def packed(value: Value) -> list[Word]:
    return [*value.words] if value.tag is None else [value.tag, *value.words]


def unpacked(kinds: Type, words: Any) -> Value:
    if len(kinds) == 1:
        return Value(kinds, tuple(words))
    return Value(kinds, tuple(words[1:]), words[0])


def record(cls: Any, *parts: Value) -> Value:
    words = [word for part in parts for word in packed(part)]
    return of(Record(cls, tuple(part.type for part in parts)), *words)


def parts_of(value: Value) -> list[Value]:
    parts, start = [], 0
    for kinds in value.kind.parts:
        end = start + width_of(kinds)
        parts.append(unpacked(kinds, value.words[start:end]))
        start = end
    return parts
