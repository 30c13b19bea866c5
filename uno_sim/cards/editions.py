"""The cards as data: colours, ranks with their effects, and how many of each an edition has."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any, Self, cast

from uno_sim import parse
from uno_sim.errors import CardError, InputError, RulesError
from uno_sim.jit.structs import Code

COLOUR_NAMES = ("red", "yellow", "green", "blue", "no colour")
DARK_COLOUR_NAMES = ("pink", "teal", "orange", "purple", "no colour")  # of the same numbers
MAX_COPIES = 255  # of one kind, which is a rank in one colour or a wild rank
MAX_CARDS = 2000
MAX_POINTS = 10_000
_same_number = int.__eq__
_CONSTANTS: dict[tuple[type, int], "Attribute"] = {}


class Attribute(int):
    """A colour or a rank. It is its number, and is also equal to its name.

    Compared with a card it raises, as the two numbers would match only by accident.
    """

    _spellings: frozenset[str]

    def __new__(cls, number: int, *spellings: str) -> Self:
        if not spellings and (cls, number) in _CONSTANTS:  # a copy of RED is RED
            return cast(Self, _CONSTANTS[cls, number])
        made = super().__new__(cls, number)
        made._spellings = frozenset(map(squeezed, spellings))
        return made

    def __eq__(self, other: object) -> bool:
        if type(other) is type(self) or type(other) is int:
            return _same_number(self, other)
        if isinstance(other, str):
            return squeezed(other) in self._spellings
        self.refuse_card(other)
        self.refuse_other_attribute(other)
        return _same_number(self, other)

    def __ne__(self, other: object) -> bool:
        equal = self.__eq__(other)
        return equal if equal is NotImplemented else not equal

    __hash__ = int.__hash__

    def refuse_card(self, other: object) -> None:
        if isinstance(other, Code):
            what = type(self).__name__.lower()
            example = "WILD" if what == "rank" else "RED"
            raise CardError(
                f"a card was compared with a {what}. Compare its {what}, as in "
                f"`card.{what} == {example}`, or ask a set, as in `card in WILDS`."
            )

    def refuse_other_attribute(self, other: object) -> None:
        """`card.colour == WILD` would be false of a wild."""
        if isinstance(other, Attribute) and type(other) is not type(self):
            colour, rank = (self, other) if isinstance(self, Colour) else (other, self)
            if colour is not NO_COLOUR or rank not in (WILD, DRAW_FOUR):
                return
            raise CardError(
                "a colour was compared with a rank. A wild's colour is NO_COLOUR, and"
                " `card in WILDS` asks the same."
            )


class Colour(Attribute):
    """RED, YELLOW, GREEN, BLUE or NO_COLOUR."""


class Rank(Attribute):
    """What is printed on a card, whatever its colour."""


def squeezed(text: str) -> str:
    """A name without what people put between its words, in the British spelling."""
    return "".join(filter(lambda char: char not in "_():", parse.key(text)))


RED, YELLOW, GREEN, BLUE = COLOURS = tuple(
    Colour(number, name, name[0], DARK_COLOUR_NAMES[number])
    for number, name in enumerate(COLOUR_NAMES[:-1])
)
NO_COLOUR = Colour(len(COLOURS), COLOUR_NAMES[-1], "none", "wild", "black")
COLORS, NO_COLOR = COLOURS, NO_COLOUR


def colour_name(colour: int, dark: bool) -> str:
    """What it is called on that side of the cards."""
    return (DARK_COLOUR_NAMES if dark else COLOUR_NAMES)[colour]


def colour_letter(colour: int, dark: bool) -> str:
    """K is for pink, as P is for purple."""
    return ("KTOP" if dark else "RYGB")[colour]


LIGHT, DARK = range(2)


@dataclass(frozen=True)
class CardType:
    """A rank in a deck. A coloured one has its `copies` in each colour, and a wild one in all."""

    name: str
    points: int = 20
    wild: bool = False
    copies: int = 0
    # Its effects.
    draw: int = 0
    skip: int = 0
    again: bool = False
    roulette: bool = False
    reverse: bool = False
    swap: bool = False
    pass_: bool = False
    shuffle: bool = False
    shed: bool = False
    targeted: bool = False
    # Only in Flip.
    flip: bool = False
    draw_colour: bool = False
    sides: tuple[int, ...] = ()  # LIGHT, DARK or both

    @property
    def is_dark(self) -> bool:
        return self.sides == (DARK,)

    @property
    def must_be_honest(self) -> bool:
        """Whether `draw_four` governs it."""
        return self.wild and self.attacks if self.sides else self.name == "wild_draw_four"

    @property
    def is_number(self) -> bool:
        return self.name in _NUMBERS

    @property
    def attacks(self) -> bool:
        """Whether it costs the next seat its turn, or makes its target draw."""
        return bool(self.draw or self.skip or self.again or self.roulette or self.draw_colour)

    @property
    def colours(self) -> tuple[Colour, ...]:
        return (NO_COLOUR,) if self.wild else COLOURS


EDITIONS = ("classic", "swap_hands", "shuffle_hands", "no_mercy", "flip")
_NUMBERS = tuple("0123456789")
_wild = partial(CardType, points=50, wild=True)

# Each known rank, with its copies in each of `EDITIONS` but Flip. Ranks are numbered in this order,
# so a new one goes last.
_CLASSIC_RANKS = {
    CardType("0", points=0): (1, 1, 1, 2),
    **{CardType(name, points=int(name)): (2, 2, 2, 2) for name in _NUMBERS[1:]},
    CardType("skip", skip=1): (2, 2, 2, 3),
    CardType("reverse", reverse=True): (2, 2, 2, 3),
    CardType("draw_two", draw=2): (2, 2, 2, 3),
    _wild("wild"): (4, 4, 4, 0),
    _wild("wild_draw_four", draw=4): (4, 4, 4, 0),
}
_COPIES = _CLASSIC_RANKS | {
    CardType("coloured_draw_four", draw=4): (0, 0, 0, 2),
    CardType("skip_everyone", again=True): (0, 0, 0, 2),
    CardType("discard_all", shed=True): (0, 0, 0, 3),
    _wild("wild_reverse_draw_four", reverse=True, draw=4): (0, 0, 0, 8),
    _wild("wild_draw_six", draw=6): (0, 0, 0, 4),
    _wild("wild_draw_ten", draw=10): (0, 0, 0, 4),
    _wild("colour_roulette", roulette=True): (0, 0, 0, 8),
    _wild("blank", points=40): (0, 3, 3, 0),
    _wild("swap_hands", points=40, swap=True): (0, 1, 0, 0),
    _wild("shuffle_hands", points=40, shuffle=True): (0, 0, 1, 0),
}
KNOWN = {each.name: each for each in _COPIES}
CLASSIC_NAMES = tuple(each.name for each in _CLASSIC_RANKS)
EXTRA_WILDS = ("blank", "swap_hands", "shuffle_hands")  # those of the 112-card boxes

# Flip's ranks, which are not among the known ones: in other decks their names are free. The wild is
# one kind on both sides. Every other face is a kind of its own.
_light = partial(CardType, copies=2, sides=(LIGHT,))
_dark = partial(CardType, copies=2, sides=(DARK,))
_FLIP_RANKS = (
    # A deck starts with the classic ranks, whether or not it has copies of them.
    replace(KNOWN["0"], sides=(LIGHT,)),
    *(_light(name, points=int(name)) for name in _NUMBERS[1:]),
    _light("skip", skip=1),
    _light("reverse", reverse=True),
    replace(KNOWN["draw_two"], sides=(LIGHT,)),
    _wild("wild", points=40, copies=4, sides=(LIGHT, DARK)),
    replace(KNOWN["wild_draw_four"], sides=(LIGHT,)),
    _light("draw_one", points=10, draw=1),
    _light("flip", flip=True),
    _light("wild_draw_two", points=50, wild=True, copies=4, draw=2),
    *(_dark(name, points=int(name)) for name in _NUMBERS[1:]),
    _dark("skip_everyone", points=30, again=True),
    _dark("reverse", reverse=True),
    _dark("draw_five", draw=5),
    _dark("flip", flip=True),
    _dark("wild_draw_colour", points=60, wild=True, copies=4, draw_colour=True),
)

NUMBER_WORDS = "zero one two three four five six seven eight nine ten".split()  # noqa: SIM905


def draw_spellings(cards: int, reverses: bool = False) -> tuple[str, ...]:
    """The ways to write a card that draws so many, such as "+4", "draw4" and "plusfour"."""
    numbers = str(cards), *NUMBER_WORDS[cards : cards + 1]
    verbs = [verb + number for verb in ("draw", "plus", "take") for number in numbers]
    draws = f"+{cards}", f"d{cards}", *verbs
    if not reverses:
        return draws
    turns = ("rev", "reverse")
    return tuple(both for a in turns for b in draws for both in (a + b, b + a))


# The other ways to write a rank. The first is the shortest, for replays.
SPELLINGS = {
    **{name: (name, NUMBER_WORDS[int(name)]) for name in _NUMBERS},
    "skip": ("skip", "s", "stop", "block"),
    "reverse": ("rev", "r"),
    "draw_two": (*draw_spellings(2), "dt"),
    "wild": ("W",),
    "wild_draw_four": (*draw_spellings(4), "4"),
    "coloured_draw_four": draw_spellings(4),
    "skip_everyone": ("skipall", "skipeverybody"),
    "discard_all": ("discard", "discardcolour", "discardallcolour"),
    "wild_reverse_draw_four": draw_spellings(4, reverses=True),
    "wild_draw_six": draw_spellings(6),
    "wild_draw_ten": draw_spellings(10),
    "colour_roulette": ("roulette",),
    "blank": ("blank", "customisable"),
    "swap_hands": ("swap",),
    "shuffle_hands": ("shuffle",),
}

_FLIP_SPELLINGS = SPELLINGS | {
    "draw_one": draw_spellings(1),
    "flip": ("flip", "f"),
    "wild_draw_two": draw_spellings(2),
    "draw_five": draw_spellings(5),
    "wild_draw_colour": ("colour", "c", "+colour", "drawcolour", "dc"),
}


def spellings_of(rank: CardType) -> tuple[str, ...]:
    """A rank of one's own has none."""
    return (_FLIP_SPELLINGS if rank.sides else SPELLINGS).get(rank.name, ())


NO_RANK = Rank(len(CLASSIC_NAMES))  # of DRAW and CHALLENGE
RANKS = {
    name: Rank(
        place + (place >= NO_RANK),
        name,
        *set(SPELLINGS[name]) - {"4"},
        *(start + end for start in ("wild", "w") for end in SPELLINGS[name] if each.wild),
    )
    for place, (name, each) in enumerate(KNOWN.items())
}
SKIP, REVERSE, DRAW_TWO, WILD, DRAW_FOUR = (RANKS[name] for name in CLASSIC_NAMES[len(_NUMBERS) :])
FIRST_OWN_RANK = len(KNOWN) + 1
_CONSTANTS |= {(type(each), int(each)): each for each in (*COLOURS, NO_COLOUR, *RANKS.values())}

# The fields of a rank under the rule key `cards`, with their readers.
CARD_FIELDS: dict[str, Callable[[Any], Any]] = {
    **{
        each.name.rstrip("_"): parse.flag
        for each in fields(CardType)
        if each.type is bool and each.name not in ("flip", "draw_colour")
    },
    "copies": partial(parse.whole, low=0),
    "points": partial(parse.whole, low=0, high=MAX_POINTS),
    "draw": partial(parse.whole, low=0, high=MAX_CARDS),
    "skip": partial(parse.whole, low=0, high=1000),
}
_ON_THE_NEXT_SEAT = ("draw", "skip", "again", "roulette")
_ON_HANDS = ("swap", "pass", "shuffle")
_SEVEN_ZERO = {"7": "swap", "0": "pass"}


def field_for(key: str) -> str:
    """The field of `CardType` that a key of `CARD_FIELDS` sets."""
    return "pass_" if key == "pass" else key


def read_rank_name(typed: object) -> str:
    """A known rank in its one spelling, or a name of one's own as it was typed."""
    name = parse.word(parse.name(typed, longest=40))
    if not all(char.isalnum() or char in "_+" for char in name) or not squeezed(name):
        raise InputError(
            f"a rank's name has letters, digits, + and _, unlike {parse.shown(typed)}."
        )
    return parse.key(name) if parse.key(name) in KNOWN else name


def card_types(
    edition: str, cards: Mapping[str, Mapping[str, Any]], seven_zero: bool = False
) -> tuple[CardType, ...]:
    """One deck of an edition, with the changes of the rule key `cards`.

    It has the classic ranks and those of one's own, even with no copies, and the others that it
    has copies of.
    """
    changes = {name: dict(each) for name, each in sorted(cards.items())}
    for name, effect in _SEVEN_ZERO.items() if seven_zero else ():
        if not any(map(changes.setdefault(name, {}).get, _ON_HANDS)):
            changes[name][effect] = True
    if edition == "flip":
        return _flip_types(cards, changes)
    column = EDITIONS.index(edition)
    found = {each.name: replace(each, copies=copies[column]) for each, copies in _COPIES.items()}
    for name, given in changes.items():
        if reason := _fault_in(name, given):
            raise RulesError(f"cards.{name}: {reason}", f"cards.{name}", "cards")
        start = found.get(name) or (_wild if given.get("wild") else CardType)(name)
        found[name] = _changed(start, given)
    absent = {name for name in KNOWN.keys() - CLASSIC_NAMES if not found[name].copies}
    return tuple(each for name, each in found.items() if name not in absent)


def _changed(rank: CardType, given: Mapping[str, Any]) -> CardType:
    return replace(rank, **{field_for(key): value for key, value in given.items()})


def _flip_types(
    cards: Mapping[str, Mapping[str, Any]], changes: Mapping[str, Mapping[str, Any]]
) -> tuple[CardType, ...]:
    """`changes` are `cards` with those of `seven_zero`. A name on both sides changes both."""
    names = list(dict.fromkeys(each.name for each in _FLIP_RANKS if each.copies))
    for name, given in cards.items():
        allowed = ["points", "targeted", *(_ON_HANDS if name in _NUMBERS else ())]
        refused = [key for key in given if key not in allowed]
        if parse.key(name) not in names:
            fault = f"Flip has no such rank. {parse.suggestion(name, names)}"
        elif refused:
            fault = f"in Flip this rank takes only {', '.join(allowed)}, not {refused[0]}."
        else:
            fault = _clash_in(given)
        if fault:
            raise RulesError(f"cards.{name}: {fault}", f"cards.{name}", "cards", "edition")
    by_name = {parse.key(name): given for name, given in changes.items()}
    return tuple(
        _changed(each, by_name.get(each.name, {})) if each.copies else each for each in _FLIP_RANKS
    )


def _fault_in(name: str, given: Mapping[str, Any]) -> str:
    """Why a rank cannot have these fields, if it cannot."""
    if name in KNOWN:
        allowed = ["copies", "points", "targeted", *(_ON_HANDS if name in _NUMBERS else ())]
        if refused := [key for key in given if key not in allowed]:
            return (
                f"this rank takes only {', '.join(allowed)}, not {refused[0]}."
                " For other effects, give a rank of your own another name."
            )
    elif "copies" not in given:
        return f"a rank of your own needs `copies`. The known ranks are: {', '.join(KNOWN)}."
    return _clash_in(given)


def _clash_in(given: Mapping[str, Any]) -> str:
    for group in (_ON_THE_NEXT_SEAT, (*_ON_HANDS, "shed")):
        if len(chosen := list(filter(given.get, group))) > 1:
            return f"a card has at most one of {', '.join(group)}, not {' and '.join(chosen)}."
    if given.get("wild") and given.get("shed"):
        return "a wild has no colour, so it cannot shed."
    return ""
