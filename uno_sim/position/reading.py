"""Reads the rules and the cards of a described position, as people write them."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from uno_sim import parse
from uno_sim.cards import card_names
from uno_sim.cards.card import Card, choices_of
from uno_sim.cards.deck import NON_CARDS, Deck
from uno_sim.cards.editions import DARK, LIGHT, colour_letter, colour_name, squeezed
from uno_sim.errors import InputError
from uno_sim.experiment.config.entries import with_house_rules
from uno_sim.rules.options import Rules, read_rules
from uno_sim.workers.loading.find import is_experiment_file

SIDES = {LIGHT: "light", DARK: "dark"}


class Written(NamedTuple):
    """A card, and the colour that was written with it if it is a wild, as in "blue wild"."""

    card: Card
    named: int | None = None


@contextmanager
def about(name: str) -> Iterator[None]:
    """Says which part of a description is wrong."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def rules_in(given: Any) -> Rules:
    """From a preset's name, rule keys or an experiment file, with the house rules loaded."""
    is_file = is_experiment_file(given)
    return with_house_rules(rules_of_file(given) if is_file else read_rules(given))


def rules_of_file(
    path: str | os.PathLike[str] | Mapping[str, Any], overrides: Mapping[str, Any] = {}
) -> Rules:
    """Those of an experiment's first variant."""
    from uno_sim.experiment.config.read import read_experiment

    return read_experiment(path, overrides, tournament=None).settings[0].variants[0].rules


def choices_in(given: Any, deck: Deck) -> list[Written]:
    """Cards of this deck, DRAW or CHALLENGE: from text, a card, or several of either."""
    if isinstance(given, str):
        readings = card_names.read_hand(given, deck)
        return [Written(choices_of(deck)[each.code], each.named) for each in readings]
    listed = [given] if isinstance(given, Card) else given
    listed = list(listed) if hasattr(listed, "__iter__") else [None]
    if not all(isinstance(each, str | Card) for each in listed):
        example = ", ".join(kind.name for kind in card_names.examples(deck)[:2])
        raise InputError(f"this takes cards, as in {example!r}, not {parse.shown(given)}.")
    # A card's number differs from deck to deck, and its name does not.
    readings = [card_names.read_card(str(each), deck) for each in listed]
    return [Written(choices_of(deck)[each.code], each.named) for each in readings]


def check_side(text: Any, code: int, named: int | None, deck: Deck, side: int) -> None:
    """In Flip, refuses a card of the other side, or a wild with a colour of the other side."""
    if not deck.is_two_sided or code not in deck.kinds:
        return
    kind, word = deck.kinds[code], squeezed(str(text))
    what, is_wrong = f"the {kind.name}", side not in kind.type.sides
    if named is not None and not is_wrong:
        what = colour_name(named, side != DARK)
        is_wrong = what in word or word.startswith(colour_letter(named, side != DARK).lower())
        is_wrong &= colour_name(named, side == DARK) not in word
    if is_wrong:
        raise InputError(f"{what} is of the {SIDES[1 - side]} side, not the {SIDES[side]} one.")


def _only_cards(given: Any, deck: Deck, side: int | None) -> list[Written]:
    found = choices_in(given, deck)
    for card, named in found:
        if NON_CARDS >> card & 1:
            raise InputError(f"{card} is a choice, not a card.")
        if not deck.tables.copies[card]:
            raise card_names.no_such_card(repr(card), deck)
        if side is not None:
            check_side(given, int(card), named, deck, side)
    return found


def cards_in(given: Any, deck: Deck, side: int | None) -> list[Card]:
    return [each.card for each in _only_cards(given, deck, side)]


def one_card(given: Any, deck: Deck, side: int | None) -> Written:
    found = _only_cards(given, deck, side)
    if len(found) != 1:
        raise InputError(f"this takes one card, not {len(found)}.")
    return found[0]
