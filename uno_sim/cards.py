"""Cards and sets of cards, as strategies use them."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from typing import Any, ClassVar

from uno_sim.errors import InputError
from uno_sim.jit.intrinsics import count_bits, lowest_bit, select
from uno_sim.jit.structs import Code, ConstTable, Handle

RED, YELLOW, GREEN, BLUE, NO_COLOUR = range(5)
SKIP, REVERSE, DRAW_TWO, WILD, DRAW_FOUR, NO_RANK = range(10, 16)
COLOURS = (RED, YELLOW, GREEN, BLUE)
COLOUR_NAMES = ("red", "yellow", "green", "blue", "no colour")
RANK_NAMES = (*"0123456789", "skip", "reverse", "draw two", "wild", "wild draw four")

# A card is a number below KINDS: 13 ranks in each colour, then the two wilds. The two choices that
# are no card come next, so that any set of choices is the bits of one word.
KINDS = 54
CODES = 64
WILD_CARD, DRAW_FOUR_CARD, DECLINE_CODE, CHALLENGE_CODE = range(52, 56)
CARD_BITS = (1 << KINDS) - 1

COLOUR_OF = ConstTable(min(code // 13, NO_COLOUR) for code in range(CODES))
RANK_OF = ConstTable([*range(13)] * 4 + [WILD, DRAW_FOUR] + [NO_RANK] * (CODES - KINDS))
POINTS_OF = ConstTable((*range(10), 20, 20, 20, 50, 50, 0)[rank] for rank in RANK_OF)
COPIES_OF = ConstTable((1, *[2] * 12, 4, 4, 0)[rank] for rank in RANK_OF)
DECK_SIZE = sum(COPIES_OF)


def _bits_by(attribute: ConstTable) -> ConstTable:
    values = range(max(attribute) + 1)
    return ConstTable(
        sum(1 << c for c in range(KINDS) if attribute[c] == value) for value in values
    )


COLOUR_BITS = _bits_by(COLOUR_OF)
RANK_BITS = _bits_by(RANK_OF)


class Card(Code):
    """A kind of card: `Card("red 5")`, `Card("B+2")`. It is also a number from 0 to 53."""

    def __new__(cls, card: int | str) -> "Card":
        code = _read_card(card) if isinstance(card, str) else card
        if not 0 <= code < len(EVERY_CHOICE):
            raise InputError(f"{card} is not a card: they are numbered from 0 to {KINDS - 1}")
        return EVERY_CHOICE[code]

    @cached_property
    def colour(self) -> int:
        """RED, YELLOW, GREEN or BLUE; NO_COLOUR for a wild."""
        return COLOUR_OF[self]

    @cached_property
    def rank(self) -> int:
        """0 to 9, SKIP, REVERSE, DRAW_TWO, WILD or DRAW_FOUR."""
        return RANK_OF[self]

    @cached_property
    def points(self) -> int:
        return POINTS_OF[self]

    @cached_property
    def bits(self) -> int:
        return 1 << self

    def __bool__(self) -> bool:
        return True  # the red 0 too, though its number is 0

    def __repr__(self) -> str:
        if self >= KINDS:
            return "DRAW" if self == DECLINE_CODE else "CHALLENGE"
        rank = RANK_NAMES[self.rank]
        return rank if self.colour == NO_COLOUR else f"{COLOUR_NAMES[self.colour]} {rank}"

    def __reduce__(self) -> tuple[Any, ...]:
        return Card, (int(self),)


EVERY_CHOICE = tuple(int.__new__(Card, code) for code in range(CHALLENGE_CODE + 1))


class Cards(Handle):
    """A set of kinds of card, in which two red 5s count once: `Cards("red 5, wild")`."""

    __slots__ = ("bits",)
    parts: ClassVar = {"bits": int}
    bits: int

    def __init__(self, cards: int | str | Iterable[Card | str] = 0) -> None:
        self.bits = cards if type(cards) is int else _bits_of(cards)

    def best(self, key: Callable[[Card], float]) -> "Cards":
        """Those with the highest key."""
        highest, chosen = -float("inf"), 0
        for card in self:
            highest, chosen = keep_best(highest, chosen, key(card), card.bits)
        return Cards(chosen)

    def of_colour(self, colour: int) -> "Cards":
        if not 0 <= colour <= NO_COLOUR:
            raise IndexError("there is no such colour")
        return Cards(self.bits & COLOUR_BITS[colour])

    def of_rank(self, rank: int) -> "Cards":
        if not 0 <= rank < NO_RANK:
            raise IndexError("there is no such rank")
        return Cards(self.bits & RANK_BITS[rank])

    def __and__(self, other: "Cards | Card") -> "Cards":
        return Cards(self.bits & other.bits)

    def __or__(self, other: "Cards | Card") -> "Cards":
        return Cards(self.bits | other.bits)

    def __sub__(self, other: "Cards | Card") -> "Cards":
        return Cards(self.bits & ~other.bits)

    def __contains__(self, card: Card) -> bool:
        return self.bits & card.bits != 0

    def __len__(self) -> int:
        return count_bits(self.bits)

    def __bool__(self) -> bool:
        return self.bits != 0

    def __eq__(self, other: Any) -> bool:
        try:
            return self.bits == other.bits
        except Exception:  # the only class that compiled code can name here
            return False

    def __ne__(self, other: Any) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.bits)

    def __iter__(self) -> Iterator[Card]:
        return iter(_listed(self.bits))

    def _first(self) -> Card:
        return Card(lowest_bit(self.bits))

    def _rest(self) -> "Cards":
        return Cards(self.bits & (self.bits - 1))

    def __repr__(self) -> str:
        return f"{{{', '.join(map(repr, self))}}}"


Card.widens_to = Cards


def keep_best(highest: float, chosen: int, score: float, bits: int) -> tuple[float, int]:
    """One step of a search for the choices with the highest score."""
    score = float(score + 0)  # compiled, a bool has no float
    if score != score:
        raise ValueError("a score is not a number (NaN)")
    kept = select(score > highest, 0, chosen) | select(score >= highest, bits, 0)
    return select(score > highest, score, highest), kept


@lru_cache(maxsize=1 << 16)
def _listed(bits: int) -> tuple[Card, ...]:
    return (EVERY_CHOICE[lowest_bit(bits)], *_listed(bits & bits - 1)) if bits else ()


def _bits_of(cards: Any) -> int:
    if isinstance(cards, Card):
        return cards.bits
    if hasattr(cards, "__index__"):
        return int(cards)
    return sum({card.bits for card in read_cards(cards)})


_NUMBER_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_SPELLINGS = {
    SKIP: "s skip stop block",
    REVERSE: "r rev reverse",
    DRAW_TWO: "+2 d2 dt draw2 drawtwo plus2 plustwo",
    WILD: "w wild",
    DRAW_FOUR: "+4 d4 w4 w+4 wd4 wild4 wild+4 draw4 drawfour plus4 wilddraw4 wilddrawfour",
} | {rank: f"{rank} {word}" for rank, word in enumerate(_NUMBER_WORDS)}
_CODE_OF = {
    colour + rank: code
    for code in range(KINDS)
    for rank in _SPELLINGS[RANK_OF[code]].split()
    for name in [COLOUR_NAMES[COLOUR_OF[code]]]
    for colour in ((name, name[0]) if code < WILD_CARD else ("",))
} | {"draw": DECLINE_CODE, "challenge": CHALLENGE_CODE}


def _squeezed(text: str) -> str:
    return re.sub(r"[\s_-]", "", text.casefold())


def _read_card(text: str) -> int:
    if _squeezed(text) not in _CODE_OF:
        raise InputError(
            f"{text!r} is not a card. Write one like 'red 5', 'blue skip', 'green reverse', "
            "'yellow +2', 'wild' or 'wild +4'; or R5, BS, GR, Y+2, W, W+4."
        )
    return _CODE_OF[_squeezed(text)]


def read_cards(cards: str | Iterable[Card | str]) -> list[Card]:
    """Cards with their repeats, from a list or from text: "red 5, red 5, wild" or "R5 R5 W"."""
    if not isinstance(cards, str):
        return [Card(card) for card in cards]
    found = []
    for part in re.split(r"[,;]", cards.strip("{}[] ")):
        words = part.split()
        while words:
            spans = range(len(words), 0, -1)
            span = next((n for n in spans if _squeezed("".join(words[:n])) in _CODE_OF), len(words))
            found.append(Card(" ".join(words[:span])))
            del words[:span]
    return found


def read_colour(colour: int | str) -> int:
    for code, name in zip(COLOURS, COLOUR_NAMES, strict=False):
        if str(colour).strip().casefold() in (str(code), name, name[0]):
            return code
    raise InputError(f"{colour!r} is not a colour: choose red, yellow, green or blue.")


DRAW, CHALLENGE = Card(DECLINE_CODE), Card(CHALLENGE_CODE)
ALL_CARDS = Cards(CARD_BITS)
NUMBERS = Cards(sum(RANK_BITS[:SKIP]))
SKIPS, REVERSES, DRAW_TWOS = (Cards(RANK_BITS[rank]) for rank in (SKIP, REVERSE, DRAW_TWO))
DRAW_FOURS = Cards(RANK_BITS[DRAW_FOUR])
WILDS = Cards(COLOUR_BITS[NO_COLOUR])
ACTIONS = SKIPS | REVERSES | DRAW_TWOS
ATTACKS = SKIPS | DRAW_TWOS | DRAW_FOURS
