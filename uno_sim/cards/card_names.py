"""Reads cards as people and other programs write them: "red 5", "R5", "r-draw_2", "blue wild".

Each deck gets one table from spellings to cards, with spaces and punctuation squeezed out. Where
cards share a spelling, the closer claim wins: a card's own name, then the usual ways to write its
rank, and last a wild with the colour that it names. So "R+4" is the wild only in a deck with no
coloured +4. Equal claims are ambiguous, and are refused. Examples in messages come from the deck.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

from uno_sim import parse
from uno_sim.cards.deck import CATALOGUE, CHALLENGE_CODE, DECLINE_CODE, Deck, Kind
from uno_sim.cards.editions import (
    COLOURS,
    DARK,
    KNOWN,
    LIGHT,
    CardType,
    Colour,
    card_types,
    colour_letter,
    colour_name,
    draw_spellings,
    spellings_of,
    squeezed,
)
from uno_sim.errors import InputError, RulesError

_CHOICES = {"draw": DECLINE_CODE, "challenge": CHALLENGE_CODE}
_MOST_WORDS = 8  # in one name
# How close a card's claim to a spelling is.
_OWN_NAME, _USUAL, _WITH_A_COLOUR, _ONLY_ALONE = range(4)


class Reading(NamedTuple):
    code: int
    named: Colour | None = None  # the colour that was written with a wild


class _Meaning(NamedTuple):
    readings: list[Reading]
    only_alone: bool  # such as "draw four wild", which among other cards could be two


def read_card(text: str, deck: Deck, side: int = LIGHT) -> Reading:
    """One card, or DRAW or CHALLENGE. It may be a classic card of which the deck has no copies.

    It may be of either side. An error has its examples from `side`.
    """
    spelling = squeezed(text)
    if spelling in _CHOICES:
        return Reading(_CHOICES[spelling])
    if spelling not in _meanings(deck):
        raise no_such_card(text, deck, side)
    first, *others = _meanings(deck)[spelling].readings
    if others:
        names = " or ".join(deck.kinds[each.code].name for each in (first, *others))
        raise InputError(f"{parse.shown(text)} is ambiguous: it could be the {names}.")
    return first


def no_such_card(text: str, deck: Deck, side: int = LIGHT) -> InputError:
    what = "a card of this deck" if squeezed(text) in _meanings(CATALOGUE) else "a card"
    like = in_both_forms(deck, side)
    return InputError(f"{parse.shown(text)} is not {what}. Write one like {like}.")


def examples(deck: Deck, side: int = LIGHT) -> list[Kind]:
    """A number, two other coloured cards and two wilds, as far as the deck has them."""
    held = [kind for kind in deck.kinds.values() if kind.type.copies]
    held = [kind for kind in held if side in (kind.type.sides or (LIGHT,))]
    ranks = sorted({kind.type for kind in held}, key=deck.types.index)
    numbers = sorted((each for each in ranks if each.is_number), key=lambda each: each.name != "5")
    actions = [each for each in ranks if not each.is_number and not each.wild]
    wilds = [each for each in ranks if each.wild]
    chosen = dict.fromkeys([*numbers[:1], *actions[:1], *actions[-1:], *wilds[:1], *wilds[-1:]])
    by_rank = [[kind for kind in held if kind.type == each] for each in chosen]
    return [kinds[-place % len(kinds)] for place, kinds in enumerate(by_rank)]


def in_both_forms(deck: Deck, side: int = LIGHT) -> str:
    """The examples by their names, and then in short."""
    kinds = examples(deck, side)
    names = ", ".join(repr(kind.name) for kind in kinds)
    return f"{names}; or {', '.join(map(short_name, kinds))}"


def read_hand(text: str, deck: Deck) -> list[Reading]:
    """Cards with their repeats, with or without commas: "red 5, red 5, wild" or "R5 R5 W"."""
    parts = re.split(r"[,;\n]", text.strip("{}[] "))
    return [card for part in parts for card in _read_part(part, deck)]


def read_colour(colour: object, sides: Sequence[int] = (LIGHT,)) -> Colour:
    """By its number, or by its name or letter on one of these sides."""
    text = str(colour).strip()
    for each, side in product(COLOURS, sides):
        if squeezed(text) in _colour_spellings(each, side) or text == str(each):
            return each
    *names, last = (colour_name(each, side == DARK) for side in sides for each in COLOURS)
    raise InputError(f"{colour!r} is not a colour: choose {', '.join(names)} or {last}.")


def _colour_spellings(colour: int, side: int) -> tuple[str, str]:
    return colour_name(colour, side == DARK), colour_letter(colour, side == DARK).lower()


def short_name(kind: Kind) -> str:
    """`R5`, `Bskip`, `W+4`."""
    start = "W" if kind.type.wild else colour_letter(kind.colour, kind.type.is_dark)
    return start + (spellings_of(kind.type) or [kind.type.name])[0].removeprefix("W")


def check_names(deck: Deck) -> None:
    """Refuses a rank of one's own whose cards could not be told from others by name."""
    taken = set(_CHOICES)
    for kind in deck.kinds.values():
        if not taken.isdisjoint(_own_names(kind)):
            key = f"cards.{kind.type.name}"
            reason = f"{key}: {kind.name!r} could be taken for another card. Rename it."
            raise RulesError(reason, key, "cards")
        taken |= _own_names(kind)


def check_ranks(edition: str, cards: Mapping[str, Mapping[str, Any]]) -> None:
    """Refuses a rank of one's own that is a known one by another name, and would add blanks."""
    in_the_box = [each for each in card_types(edition, {}) if each.copies]
    for name, given in cards.items():
        has_effects = bool(given.keys() - {"copies", "points", "wild"})
        if name not in KNOWN and (meant := _known_rank(name, has_effects, in_the_box)):
            raise RulesError(
                f"cards.{name}: did you mean {meant}? A rank of your own needs another name, or it"
                " would be taken for that one.",
                f"cards.{name}",
                "cards",
            )


def _known_rank(name: str, has_effects: bool, in_the_box: list[CardType]) -> str | None:
    """A rank with effects may have a short name such as `swap`, but not a wild's whole name."""
    spelling = re.sub(r"cards?$", "", squeezed(name))
    if has_effects and not re.fullmatch(r"wild.+|.+wild", spelling):
        return None
    for rank in (*in_the_box, *KNOWN.values()):
        bare = _rank_spellings(rank)
        if rank.wild:
            names = _wild_spellings(rank) | {each + "wild" for each in bare}
        else:
            names = {start + each for start in ("", "colour", "coloured") for each in bare}
        if spelling in names or spelling.removesuffix("s") in names:
            return rank.name
    return None if has_effects else parse.misspelt(name, KNOWN)


def _read_part(part: str, deck: Deck) -> list[Reading]:
    """Takes the longest name that leaves the rest readable, so "wild plus 4" is one card."""
    meanings, words = _meanings(deck), part.split()
    if squeezed(part) in _CHOICES or squeezed(part) in meanings:
        return [read_card(part, deck)]
    # By the word that a name starts at: where it can stop, the longest first.
    stops = [list(_stops_from(words, start, meanings)) for start in range(len(words))]
    readable = {len(words)}
    for start in reversed(range(len(words))):
        if readable.intersection(stops[start]):
            readable.add(start)
    found, start = [], 0
    unclear = InputError(f"{parse.shown(part)} is ambiguous. Put a comma after each card.")
    while start < len(words):
        if not stops[start]:
            read_card(" ".join(words[start:]), deck)  # says what is wrong with it
            raise unclear
        stop = next((each for each in stops[start] if each in readable), stops[start][0])
        longer = squeezed("".join(words[start : stop + 1]))
        if longer.endswith("wild") and longer in meanings and meanings[longer].only_alone:
            raise unclear
        found.append(read_card(" ".join(words[start:stop]), deck))
        start = stop
    return found


def _stops_from(words: list[str], start: int, meanings: dict[str, _Meaning]) -> Iterator[int]:
    for stop in range(min(len(words), start + _MOST_WORDS), start, -1):
        meaning = meanings.get(squeezed("".join(words[start:stop])))
        if meaning and not meaning.only_alone:
            yield stop


@lru_cache(maxsize=64)
def _meanings(deck: Deck) -> dict[str, _Meaning]:
    """By spelling. Of claims that are as close, a known rank that the deck has goes first."""
    claims: dict[str, dict[tuple[int, bool, bool], list[Reading]]] = defaultdict(dict)
    for code, kind in deck.kinds.items():
        for closeness, spelling, named in _claims_of(kind):
            order = closeness, not kind.type.copies, kind.type.name not in KNOWN
            claims[spelling].setdefault(order, []).append(Reading(code, named))
    closest = {spelling: min(own.items()) for spelling, own in claims.items()}
    return {
        spelling: _Meaning(list(dict.fromkeys(readings)), order[0] == _ONLY_ALONE)
        for spelling, (order, readings) in closest.items()
    }


def _claims_of(kind: Kind) -> Iterator[tuple[int, str, Colour | None]]:
    bare, sides = _rank_spellings(kind.type), kind.type.sides or (LIGHT,)
    yield from ((_OWN_NAME, each, None) for each in _own_names(kind))
    if not kind.type.wild:
        starts = _colour_spellings(kind.colour, *sides)
        yield from ((_USUAL, start + each, None) for start in starts for each in bare)
        return
    spellings = _wild_spellings(kind.type) | _own_names(kind)
    yield from ((_USUAL, each, None) for each in spellings)
    yield from ((_ONLY_ALONE, each + "wild", None) for each in bare - {"4"})
    for spelling, named, side in product(spellings, COLOURS, sides):
        colour, letter = _colour_spellings(named, side)
        yield _WITH_A_COLOUR, colour + spelling, named
        yield _WITH_A_COLOUR, letter + spelling, named
        yield _ONLY_ALONE, spelling + colour, named


def _own_names(kind: Kind) -> set[str]:
    return {squeezed(kind.name), squeezed(short_name(kind))}


def _rank_spellings(rank: CardType) -> set[str]:
    """Those with no colour, and no "wild" or "W". A draw card of one's own is also "+5"."""
    by_effect = draw_spellings(rank.draw, rank.reverse) if rank.draw else ()
    spellings = (rank.name, *(spellings_of(rank) or by_effect))
    return {
        squeezed(each) for each in spellings if not (rank.wild and each.startswith(("wild", "W")))
    }


def _wild_spellings(rank: CardType) -> set[str]:
    bare = _rank_spellings(rank)
    ends = bare | {""} if rank.name == "wild" else bare
    whole = {start + end for start in ("wild", "w", "wildcard") for end in ends}
    return {squeezed(rank.name)} | whole | bare - {"4"}  # after a colour, 4 is a number
