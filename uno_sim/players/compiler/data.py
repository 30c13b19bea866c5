"""The objects that compiled code starts from, as bytes; and its memory as objects again.

What `prepare` set, the parameters, and every constant container, card and set are data, and no part
of the code. So another value or another deck compiles nothing anew. They lie in one block of
*constants*. Each seat's *memory* is another block, which starts each game as a copy of a fresh one.
"""

import copy
import dataclasses
import enum
import math
import struct
import zlib
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Iterator
from functools import partial
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from uno_sim.cards.card import Card, Cards, cards_of, choices_of, is_broad
from uno_sim.cards.deck import CATALOGUE, CODES, FIRST_EXTRA, NON_CARDS, Deck, in_play, playing
from uno_sim.cards.editions import COLOURS, NO_COLOUR, NO_RANK, Colour, Rank
from uno_sim.errors import UnoSimError
from uno_sim.jit.intrinsics import wrap
from uno_sim.players.api.init import Varying
from uno_sim.players.api.shared import is_container
from uno_sim.players.compiler import containers, game, library
from uno_sim.players.compiler.builder import Inferred, float_bits
from uno_sim.players.compiler.containers import DIGEST_FACTOR, Translator
from uno_sim.players.compiler.kinds import (
    BOOL,
    CARD,
    Array,
    CardSet,
    Const,
    Home,
    Keyed,
    Kind,
    Number,
    Record,
    Row,
    Site,
    Type,
    Value,
    join,
    of,
    packed,
    parts_of,
    record,
    unpacked,
    width_of,
)
from uno_sim.players.compiler.numbers import NUMPY_NUMBERS
from uno_sim.players.simulator.refusal import Refusal
from uno_sim.rules.declaring import OptionValue

_LONGEST_RECORD = 32  # a longer tuple is kept as a list is
_MOST_SEARCHED = 24  # keys of a constant, one by one
_KEYED = (Counter, defaultdict, dict, set, frozenset)
_NUMBERS = (bool, int, float, Card, Colour, Rank, *NUMPY_NUMBERS)
_PLAIN_ENUM = (enum.Enum, enum.IntEnum, OptionValue)


class DoesNotFit(Exception):
    """The machine code has no kind for this object."""


def _class_of(value: Any) -> Any:
    """A read-only copy of a container counts as that container."""
    cls = type(value)
    return cls.__base__ if is_container(value) and hasattr(value, "_original") else cls


def _is_plain_enum(cls: Any) -> bool:
    own = (base for base in cls.__mro__ if issubclass(base, enum.Enum) and base not in _PLAIN_ENUM)
    changed = {name for base in own for name in vars(base)} & {"__eq__", "__bool__", "__lt__"}
    return not changed and not issubclass(cls, enum.Flag | str | float)


def _containers_in(value: Any, found: dict[int, Any]) -> dict[int, Any]:
    if id(value) not in found and (is_container(value) or isinstance(value, tuple | frozenset)):
        found[id(value)] = value
        items = [*value, *value.values()] if isinstance(value, dict) else value
        for item in () if isinstance(value, np.ndarray) else items:
            _containers_in(item, found)
    return found


def fields_of(value: Any) -> Collection[str]:
    """Those of a named tuple, a dataclass or a namespace, which compiled code can read."""
    cls = type(value)
    if cls is SimpleNamespace:
        return vars(value).keys()
    if dataclasses.is_dataclass(cls):
        return [each.name for each in dataclasses.fields(cls)]
    return getattr(cls, "_fields", ()) if isinstance(value, tuple) else ()


def ranks_in(deck: Deck) -> dict[int, Rank]:
    kinds = *CATALOGUE.kinds.values(), *deck.with_absent.kinds.values()
    return {int(rank): rank for rank in (NO_RANK, *(kind.rank for kind in kinds))}


def _answers(cls: Any, steps: tuple[tuple[Any, ...], ...]) -> Any:
    """What these calls, one after another, give for each card, colour, rank or option's value."""
    assert playing.deck
    if cls in (Card, Rank):
        named: dict[int, Any] = (choices_of if cls is Card else ranks_in)(playing.deck)
    else:
        named = {int(each): each for each in ((*COLOURS, NO_COLOUR) if cls is Colour else cls)}
    for function, *arguments in steps:
        named = {number: function(each, *arguments) for number, each in named.items()}
    return np.array([named.get(number, False) for number in range(max(named) + 1)])


class Data:
    def __init__(self, owner: Any, inferred: Inferred) -> None:
        self.owner, self._findings = owner, inferred
        fresh, other = (vars(owner._with_memory()) for _ in range(2))
        self.starts = {name: fresh[name] for name in owner._memories if name in fresh}
        # What two new games have in common is no seat's own.
        others = _containers_in([other.get(name) for name in self.starts], {})
        own = _containers_in(list(self.starts.values()), {})
        self._own = {key for key, each in own.items() if key not in others or type(each) is tuple}
        self._kinds: dict[int, tuple[Any, Kind]] = {}  # of each container that has been met
        self._remembered: dict[str, tuple[str, int]] = {}  # with the last line that sets each
        self._decks: tuple[Deck, ...] = ()  # that its sets belong to, as those of Flip's faces do
        self.has_twin_cards = False  # constants that are equal to a deck's cards, yet other objects
        self.start_walk()

    def start_walk(self) -> None:
        self._constants: dict[Any, tuple[int, Type, Callable[[], Any]]] = {}
        self._constants_size = 0
        self.offsets, self.memory_size = {}, library.MEMORY_HEAD
        for name in self._remembered:
            self.offsets[name] = self.memory_size
            self.memory_size += 8 * width_of(self._findings.type_of(("memory", name)))

    # The kinds of Python's objects.

    def kind_of(self, value: Any, path: Any) -> Kind:
        """`path` tells where it was found, so that the rows of a table share one kind."""
        cls = _class_of(value)
        if id(value) in self._kinds:
            return self._kinds[id(value)][1]
        if cls in _NUMBERS or (isinstance(value, enum.IntEnum) and _is_plain_enum(cls)):
            if value != value or (cls is int and value != wrap(value)):
                raise Refusal(f"{value} does not fit a machine's number")
            self.has_twin_cards |= cls is Card and int(value) >= FIRST_EXTRA
            return Number(cls)
        if cls is Cards:
            if value._deck and value._deck not in self._decks:
                self._decks += (value._deck,)
                self._findings.is_settled = False
            return CardSet(is_broad(value))
        if cls is tuple and len(value) <= _LONGEST_RECORD:
            parts = ((self.kind_of(each, (path, n)),) for n, each in enumerate(value))
            return Record(tuple, tuple(parts))
        if cls in (list, tuple, deque, np.ndarray, *_KEYED):
            return self._container(value, cls, path)
        if cls is range:
            return Record(range, ((Number(int),),) * 3)
        if fields_of(value):
            return Record(("object", Const(value)), ())
        is_constant = value is None or cls is str or isinstance(value, ModuleType)
        is_function = isinstance(value, type) or (callable(value) and not hasattr(cls, "__len__"))
        if is_constant or is_function or (isinstance(value, enum.Enum) and _is_plain_enum(cls)):
            return Const(value)
        raise Refusal(f"an object of the class {cls.__name__} does not compile")

    def _container(self, value: Any, cls: Any, path: Any) -> Kind:
        home = Home.MEMORY if id(value) in self._own else Home.CONSTANTS
        keys, values = (self._findings.site((path, home, cls, part), home) for part in range(2))
        kind: Kind
        if cls is np.ndarray:
            is_view = home is Home.MEMORY and (value.base is not None or not value.flags.writeable)
            if value.dtype.type not in NUMPY_NUMBERS or not value.dtype.isnative or not value.ndim:
                raise Refusal(f"an array of {value.dtype} does not compile")
            if np.isnan(value).any() or (is_view and self._shares_items(value)):
                raise Refusal("an array that holds NaN, or shares its items, does not compile")
            if value.ndim > 1 and value.dtype.kind == "f" and not value.flags.c_contiguous:
                raise Refusal("a transposed array adds up in another order. Make a `.copy()` of it")
            kind = Array(value.dtype.type, values, value.shape[1:])
        elif cls in _KEYED:
            factory = getattr(value, "default_factory", None)
            is_large = home is Home.CONSTANTS and len(value) > _MOST_SEARCHED
            kind = Keyed(cls, keys, values, factory and Const(factory), is_large)
        else:
            kind = Row(cls, values, getattr(value, "maxlen", None))
        self._kinds[id(value)] = value, kind
        if cls in _KEYED:
            self._learn(keys, sorted(value, key=repr) if cls in (set, frozenset) else value, path)
            if not all(map(_is_key, keys.items)):
                raise Refusal("a dict or a set with such keys does not compile")
        if cls not in (np.ndarray, set, frozenset):
            self._learn(values, value.values() if cls in _KEYED else value, path)
        return kind

    def _shares_items(self, array: Any) -> bool:
        arrays = _containers_in(list(self.starts.values()), {}).values()
        others = [each for each in arrays if isinstance(each, np.ndarray) and each is not array]
        return not array.flags.writeable or any(np.may_share_memory(array, a) for a in others)

    def _learn(self, site: Site, items: Any, path: Any) -> None:
        kinds: Type = ()
        for kind in dict.fromkeys(self.kind_of(item, (path, site)) for item in items):
            kinds = join(kinds, (kind,))
        if join(site.items, kinds) != site.items:
            self._findings.is_settled &= site not in self._findings.relied_on
            site.items = join(site.items, kinds)

    def _kind_for(self, t: Translator, value: Any, path: Any) -> Kind:
        try:
            return self.kind_of(value, path)
        except Refusal as refusal:
            return t.refuse(refusal.reason)

    # Constants.

    def constant(self, t: Translator, value: Any) -> Value:
        if type(value) is tuple and len(value) <= _LONGEST_RECORD:
            return record(tuple, *(self.constant(t, each) for each in value))
        if type(value) in (range, slice):
            ends = value.start, value.stop, value.step
            return record(type(value), *(self.constant(t, each) for each in ends))
        kind = self._kind_for(t, value, id(value))
        if isinstance(kind, Const):
            return of(kind)
        if isinstance(kind, Number) and kind != CARD:
            return of(kind, float_bits(value) if kind.is_float else int(value))
        if kind == CARD and value._bits & NON_CARDS:
            return of(CARD, int(value), int(value))
        return self._load(t, id(value), kind, lambda: value)

    def field(self, t: Translator, holder: Any, name: str) -> Value:
        value, key = getattr(holder, name), (id(holder), name)
        return self._load(t, key, self._kind_for(t, value, key), lambda: value)

    def with_fields(self, holder: Any, values: dict[str, Any]) -> "Data":
        """A copy in which these fields of the holder have other values, of the same kinds."""
        twin = copy.copy(self)
        twin._constants = dict(self._constants)
        for name, value in values.items():
            if found := self._constants.get((id(holder), name)):
                twin._constants[id(holder), name] = *found[:2], partial(lambda each: each, value)
        return twin

    def deferred(self, t: Translator, kind: Kind, read: Callable[..., Any], *given: Any) -> Value:
        """What a function gives once the deck is known. If it raises, that is a trap."""
        is_sound = self._load(t, (read, given, "is sound"), BOOL, partial(_is_sound, read, *given))
        t.require(t.truth(is_sound), "a name means nothing in this deck")
        return self._load(t, (read, given), kind, partial(read, *given))

    def require_own_deck(self, t: Translator) -> None:
        """A set that belongs to another deck keeps that deck's cards, which have no codes here."""
        if self._decks:
            is_own = self._load(t, "own deck", BOOL, partial(_are_in_play, self._decks))
            t.require(t.truth(is_own), "it has a set of another deck's cards")

    def holds(self, t: Translator, value: Value, *steps: tuple[Any, ...]) -> Value:
        """Whether something is true of a card, a colour or the like, by a table: see `_answers`."""
        kind = Array(np.bool_, self._findings.site("answers", Home.CONSTANTS))
        table, number = self.deferred(t, kind, _answers, value.kind.cls, steps), value.words[-1]
        t.require(
            t.test("ult", number, table.words[1]), "it asks about a card that this deck lacks"
        )
        return of(BOOL, containers.read_element(t, table, number).word)

    def _load(self, t: Translator, key: Any, kind: Kind, make: Callable[[], Any]) -> Value:
        if key not in self._constants:
            self._constants[key] = self._constants_size, (kind,), make
            self._constants_size += 8 * kind.width
        start = self._constants[key][0]
        addresses = [t.address("%constants", start + 8 * place) for place in range(kind.width)]
        words = [t.get(f"load i64, ptr {each}, !invariant.load !4") for each in addresses]
        if kind == CARD:
            t.constant_cards[words[1]] = self._constants[key][2]
        if isinstance(kind, CardSet):
            words[1] = game.high_word(t, words[1])
        return of(kind, *words)

    # Memory.

    def _place_of(self, t: Translator, name: str, more: Type = ()) -> tuple[int, Type]:
        if name not in self._remembered:
            if isinstance(self.owner._memories[name], Varying) or name not in self.starts:
                t.refuse(f"`self.{name}` does not start alike in every game")
            self._remembered[name] = t.place
            self._findings.is_settled = False
            start = self._kind_for(t, self.starts[name], ("memory", name))
            self._findings.type_of(("memory", name), (start,))
        return self.offsets.get(name, 0), self._findings.type_of(("memory", name), more)

    def recall(self, t: Translator, name: str) -> Value:
        start, kinds = self._place_of(t, name)
        places = range(width_of(kinds))
        return unpacked(kinds, [containers.load(t, Home.MEMORY, start, 8 * n) for n in places])

    def remember(self, t: Translator, name: str, value: Value) -> None:
        if name not in self.owner._memories:
            t.trap(f"`self.{name}` is no memory")
        start, kinds = self._place_of(t, name, value.type)
        self._remembered[name] = t.place
        for place, word in enumerate(packed(t.widened(value, kinds))):
            containers.store(t, Home.MEMORY, start, 8 * place, word)

    def keep_what_is_remembered(self) -> None:
        """Moves each site that a memory can reach out of the scratch space."""
        seen: set[Site] = set()

        def keep(kinds: Type, name: str) -> None:
            for kind in kinds:
                if isinstance(kind, Record) and kind.cls not in (tuple, range, game.ENTRY):
                    reason = f"`self.{name}` cannot keep a {kind} in compiled code"
                    raise Refusal(reason, *self._remembered[name])
                for part in kind.parts if isinstance(kind, Record) else ():
                    keep(part, name)
                for site in _sites_of(kind):
                    if site.home is Home.SCRATCH:
                        site.home, self._findings.is_settled = Home.MEMORY, False
                    if site not in seen:
                        seen.add(site)
                        keep(site.items, name)

        for name in self._remembered:
            keep(self._findings.type_of(("memory", name)), name)

    def image(self, deck: Deck) -> "Image":
        image = Image(deck, self._findings, self._kinds, self.offsets, self.memory_size)
        image.blocks[Home.CONSTANTS] += bytes(self._constants_size)
        with in_play(deck):
            for start, kinds, make in self._constants.values():
                if _is_sound(make):
                    image.write(Home.CONSTANTS, start, image.words(make(), kinds))
        image.fresh = image.memory_of(self.starts)
        image.constants = np.frombuffer(bytes(image.blocks[Home.CONSTANTS]), np.uint8)
        return image


def _is_sound(read: Callable[..., Any], *given: Any) -> bool:
    try:
        read(*given)
    except (UnoSimError, IndexError):
        return False
    return True


def _are_in_play(decks: tuple[Deck, ...]) -> bool:
    return all(playing.deck and each.code_by_name == playing.deck.code_by_name for each in decks)


def _is_key(kind: Kind) -> bool:
    if isinstance(kind, Record):
        return kind.cls is tuple and all(_is_key(each) for part in kind.parts for each in part)
    return isinstance(kind, Number | Const)


def _sites_of(kind: Kind) -> tuple[Site, ...]:
    if isinstance(kind, Keyed):
        return kind.keys, kind.values
    return (kind.site,) if isinstance(kind, Row | Array) else ()


class Image:
    """A program's data for one deck."""

    def __init__(
        self,
        deck: Deck,
        inferred: Inferred,
        kinds: dict[int, tuple[Any, Kind]],
        offsets: dict[str, int],
        memory_size: int,
    ) -> None:
        self._deck, self._findings, self._kinds = deck, inferred, kinds
        self._offsets, self._memory_size = offsets, memory_size
        self.blocks = {Home.CONSTANTS: bytearray(), Home.MEMORY: bytearray()}
        self.fresh, self.constants = b"", np.zeros(0, np.uint8)
        self._written: dict[Home, dict[int, tuple[Any, list[int]]]] = defaultdict(dict)
        self._objects: dict[tuple[Any, ...], Any] = {}  # constants, by their kind and words

    def memory_of(self, values: dict[str, Any]) -> bytes:
        """Raises DoesNotFit if they are not of the types that the code has."""
        self.blocks[Home.MEMORY], self._written[Home.MEMORY] = bytearray(self._memory_size), {}
        for name, start in self._offsets.items():
            kinds = self._findings.type_of(("memory", name))
            self.write(Home.MEMORY, start, self.words(values[name], kinds))
        self.write(Home.MEMORY, library.USED, [len(self.blocks[Home.MEMORY])])
        return bytes(self.blocks[Home.MEMORY])

    def write(self, home: Home, start: int, words: list[int]) -> None:
        struct.pack_into(f"{len(words)}q", self.blocks[home], start, *words)

    def _add(self, home: Home, content: bytes) -> int:
        start = len(self.blocks[home])
        self.blocks[home] += content + bytes(-len(content) % 8)
        return start

    def words(self, value: Any, kinds: Type) -> list[int]:
        kind = next((each for each in kinds if self._is_of(value, each)), None)
        if kind is None:
            raise DoesNotFit
        words = [self._findings.tag(kind)] * (len(kinds) > 1) + self._payload(value, kind)
        return words + [0] * (width_of(kinds) - len(words))

    def _is_of(self, value: Any, kind: Kind) -> bool:
        if id(value) in self._kinds:
            return self._kinds[id(value)][1] == kind
        if isinstance(kind, Const):
            return Const(value) == kind
        if fields_of(value):
            return bool(kind.cls == ("object", Const(value)))
        if _class_of(value) is not kind.cls:
            return False
        if isinstance(kind, Record):
            return kind.cls is range or len(value) == len(kind.parts)
        if isinstance(kind, Array):
            return value.dtype.type is kind.item and value.shape[1:] == kind.inner
        if isinstance(kind, Number):
            return value == value and (kind.is_float or int(value) == wrap(int(value)))
        return all(site.home is Home.MEMORY for site in _sites_of(kind))

    def _payload(self, value: Any, kind: Any) -> list[int]:
        if kind == CARD:
            bits = value._bits_in(self._deck)
            code = bits.bit_length() - 1 if bits else CODES + zlib.crc32(repr(value).encode())
            self._objects[kind, int(value), code] = value
            return [int(value), code]
        if isinstance(kind, Number):
            return [float_bits(value) if kind.is_float else int(value)]
        if isinstance(kind, CardSet):
            return [wrap(value._bits_in(self._deck) >> shift) for shift in (0, 64)]
        if isinstance(kind, Record) and kind.parts:
            items = (value.start, value.stop, value.step) if kind.cls is range else value
            return [
                word for pair in zip(items, kind.parts, strict=True) for word in self.words(*pair)
            ]
        return [] if isinstance(kind, Const | Record) else self._container(value, kind)

    def _container(self, value: Any, kind: Any) -> list[int]:
        sites = _sites_of(kind)
        home, written = sites[0].home, self._written[sites[0].home]
        if id(value) in written:
            return written[id(value)][1]
        if isinstance(kind, Array):
            written[id(value)] = value, [self._add(home, value.tobytes()), len(value)]
            return written[id(value)][1]
        words = [self._add(home, bytes(containers.LIST_SIZE)) for _ in sites]
        if isinstance(kind, Keyed):
            words.append(self._index(value) if kind.is_sorted else 0)
        written[id(value)] = value, words
        if home is Home.CONSTANTS:
            self._objects[kind, *words] = value
        rows = [value, value.values() if isinstance(value, dict) else ()]
        for start, site, row in zip(words, sites, rows, strict=False):
            cells = [word for item in row for word in self.words(item, site.items)]
            items = self._add(home, struct.pack(f"{len(cells)}q", *cells))
            self.write(home, start, [len(row), len(row), items])
        return words

    def _index(self, keys: Any) -> int:
        pairs = sorted((self._digest(key), place) for place, key in enumerate(keys))
        return self._add(Home.CONSTANTS, np.array(pairs, np.int64).tobytes())

    def _digest(self, key: Any) -> int:
        if isinstance(key, tuple):
            word = 0
            for part in key:
                word = wrap(word * DIGEST_FACTOR + self._digest(part))
            return word
        if isinstance(key, Card):
            return self._payload(key, CARD)[1]
        if isinstance(key, int | float | np.generic):
            return wrap(int(key)) if math.isfinite(key) else 0
        return self._findings.tag(Const(key))

    def objects_in(self, memory: bytes) -> dict[str, Any]:
        """What a seat's block remembers, by name."""
        self._objects["block",] = self.blocks[Home.CONSTANTS]
        reader = _Reader(self._deck, self._findings, self._objects, bytearray(memory))
        return {
            name: reader.at(start, self._findings.type_of(("memory", name)))
            for name, start in self._offsets.items()
        }


class _Reader:
    def __init__(self, deck: Deck, inferred: Inferred, constants: Any, block: bytearray) -> None:
        self._deck, self._findings, self._block = deck, inferred, block
        self._constants, self._made = constants, dict[tuple[Any, ...], Any]()

    def at(self, start: int, kinds: Type) -> Any:
        return self._value(kinds, struct.unpack_from(f"{width_of(kinds)}q", self._block, start))

    def _value(self, kinds: Type, words: Any) -> Any:
        value = unpacked(kinds, words)
        tags = {self._findings.tag(kind): kind for kind in kinds}
        kind: Any = value.kind or tags[value.tag]  # type: ignore[index]
        key: tuple[Any, ...] = kind, *value.words[: kind.width]
        if key in self._constants or key in self._made:
            return self._constants[key] if key in self._constants else self._made[key]
        if isinstance(kind, Const):
            return kind.value
        if isinstance(kind, Number):
            return self._number(kind, key[1])
        if isinstance(kind, CardSet):
            return cards_of(self._deck, key[1] % 2**64 | key[2] % 2**64 << 64)
        if isinstance(kind, Record):
            return self._record(kind, key[1:])
        if isinstance(kind, Array):
            return self._array(kind, *key[1:])
        return self._container(kind, key)

    def _number(self, kind: Number, word: int) -> Any:
        if kind.is_float:
            return kind.cls(struct.unpack("d", struct.pack("q", word))[0])
        if kind.cls in (Card, Rank):
            return (choices_of if kind.cls is Card else ranks_in)(self._deck)[word]
        return (*COLOURS, NO_COLOUR)[word] if kind.cls is Colour else kind.cls(word)

    def _record(self, kind: Record, words: Any) -> Any:
        if kind.cls == game.ENTRY:
            return game.entry_of(self._deck, *words)
        parts = (self._value(each.type, packed(each)) for each in parts_of(of(kind, *words)))
        return range(*parts) if kind.cls is range else tuple(parts)

    def _array(self, kind: Array, start: int, length: int) -> Any:
        if kind.site.home is Home.CONSTANTS:
            made = np.ndarray((length, *kind.inner), kind.item, self._constants["block",], start)
            made.flags.writeable = False
            return made
        return np.ndarray((length, *kind.inner), kind.item, self._block, start)

    def _items(self, site: Site, start: int) -> Iterator[Any]:
        length, _, items = struct.unpack_from("3q", self._block, start)
        return (self.at(items + 8 * n * width_of(site.items), site.items) for n in range(length))

    def _container(self, kind: Any, key: tuple[Any, ...]) -> Any:
        rows = [self._items(*pair) for pair in zip(_sites_of(kind), key[1:], strict=False)]
        if kind.cls in (tuple, frozenset):
            return kind.cls(rows[0])
        made: Any = deque(maxlen=kind.limit) if kind.cls is deque else kind.cls()
        self._made[key] = made
        if kind.cls is defaultdict:
            made.default_factory = kind.factory and kind.factory.value
        if isinstance(made, dict):
            dict.update(made, zip(*rows, strict=True))
        else:
            (made.update if kind.cls is set else made.extend)(rows[0])
        return made
