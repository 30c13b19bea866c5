"""Reads cards as people and other programs write them: "red 5", "R5", "r-draw_2", "blue wild"."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from uno_sim import parse
from uno_sim.deck import CATALOGUE, CHALLENGE_CODE, DECLINE_CODE, Deck, Kind
from uno_sim.editions import (
    COLOUR_NAMES,
    COLOURS,
    SPELLINGS,
    Colour,
    squeezed,
)
from uno_sim.errors import InputError, RulesError

_CHOICES = {"draw": DECLINE_CODE, "challenge": CHALLENGE_CODE}
_MOST_WORDS = 8  # in one name


class Reading(NamedTuple):
    code: int
    named: Colour | None = None  # the colour that was written with a wild


class _Names(NamedTuple):
    anywhere: dict[str, Reading]
    alone: dict[str, Reading]  # such as "draw four wild", which among other cards could be two


def read_card(text: str, deck: Deck) -> Reading:
    """One card, or DRAW or CHALLENGE."""
    spelling = squeezed(text)
    if spelling in _CHOICES:
        return Reading(_CHOICES[spelling])
    if found := _names(deck).anywhere.get(spelling) or _names(deck).alone.get(spelling):
        return found
    if spelling in _names(CATALOGUE).anywhere:
        raise InputError(f"{parse.shown(text)} is not a card of this deck.")
    raise InputError(
        f"{parse.shown(text)} is not a card. Write one like 'red 5', 'blue skip', 'green reverse', "
        "'yellow +2', 'wild' or 'wild +4'; or R5, BS, GR, Y+2, W, W+4."
    )


def read_hand(text: str, deck: Deck) -> list[Reading]:
    """Cards with their repeats, with or without commas: "red 5, red 5, wild" or "R5 R5 W"."""
    parts = re.split(r"[,;\n]", text.strip("{}[] "))
    return [card for part in parts for card in _read_part(part, deck)]


def read_colour(colour: object) -> Colour:
    for each in COLOURS:
        if each == (text := str(colour).strip()) or text == str(each):
            return each
    raise InputError(f"{colour!r} is not a colour: choose red, yellow, green or blue.")


def short_name(kind: Kind) -> str:
    """`R5`, `Bskip`, `W+4`."""
    start = "W" if kind.type.wild else COLOUR_NAMES[kind.colour][0].upper()
    return start + SPELLINGS.get(kind.type.name, [kind.type.name])[0].removeprefix("W")


def check_names(deck: Deck) -> None:
    """Refuses a rank of one's own whose cards could not be told from others by name."""
    _names(deck)


def _read_part(part: str, deck: Deck) -> list[Reading]:
    """Takes the longest name that leaves the rest readable, so "wild plus 4" is one card."""
    names, words = _names(deck), part.split()
    if squeezed(part) in _CHOICES or squeezed(part) in names.alone:
        return [read_card(part, deck)]
    # By the word that it starts at: each name there, longest first, with the word after it.
    options = [list(_names_at(words, start, names.anywhere)) for start in range(len(words))]
    readable = {len(words)}
    for start in reversed(range(len(words))):
        if any(stop in readable for stop, _ in options[start]):
            readable.add(start)
    found, start = [], 0
    unclear = InputError(f"{parse.shown(part)} is ambiguous. Put a comma after each card.")
    while start < len(words):
        if not options[start]:
            read_card(" ".join(words[start:]), deck)  # says what is wrong with it
            raise unclear
        stop, card = next((o for o in options[start] if o[0] in readable), options[start][0])
        longer = squeezed("".join(words[start : stop + 1]))
        if longer.endswith("wild") and longer in names.alone:
            raise unclear
        found.append(card)
        start = stop
    return found


def _names_at(
    words: list[str], start: int, names: dict[str, Reading]
) -> Iterator[tuple[int, Reading]]:
    for stop in range(min(len(words), start + _MOST_WORDS), start, -1):
        if card := names.get(squeezed("".join(words[start:stop]))):
            yield stop, card


@lru_cache(maxsize=64)
def _names(deck: Deck) -> _Names:
    """A card's own names come before those that are merely understood."""
    anywhere, alone = names = _Names({}, {})
    for code, kind in deck.kinds.items():
        for spelling in {squeezed(kind.name), squeezed(short_name(kind))}:
            if spelling in anywhere or spelling in _CHOICES:
                key = f"cards.{kind.type.name}"
                reason = f"{key}: {kind.name!r} could be taken for another card. Rename it."
                raise RulesError(reason, key, "cards")
            anywhere[spelling] = Reading(code)
    for code, kind in deck.kinds.items():
        for spelling in _spellings(kind):
            anywhere.setdefault(spelling, Reading(code))
    for code, kind in ((code, kind) for code, kind in deck.kinds.items() if kind.type.wild):
        for spelling, colour in product(_spellings(kind), COLOURS):
            name = COLOUR_NAMES[colour]
            anywhere.setdefault(name + spelling, Reading(code, colour))
            anywhere.setdefault(name[0] + spelling, Reading(code, colour))
            alone.setdefault(spelling + name, Reading(code, colour))
        alone |= {f"{rank}wild": Reading(code) for rank in _bare_ranks(kind) - {"4"}}
    return names


def _bare_ranks(kind: Kind) -> set[str]:
    """The ways to write its rank that have no colour, and no "wild" or "W"."""
    spellings = (kind.type.name, *SPELLINGS.get(kind.type.name, ()))
    return {squeezed(each) for each in spellings if not each.startswith(("wild", "W"))}


def _spellings(kind: Kind) -> set[str]:
    colour, name, bare = COLOUR_NAMES[kind.colour], squeezed(kind.type.name), _bare_ranks(kind)
    if not kind.type.wild:
        return {start + rank for start in (colour, colour[0]) for rank in (name, *bare)}
    ends = bare | {""} if name == "wild" else bare
    whole = {start + end for start in ("wild", "w", "wildcard") for end in ends}
    return (
        {name, squeezed(short_name(kind))} | whole | bare - {"4"}
    )  # after a colour, 4 is a number
