"""Any text is refused, or is read as cards that print and read back the same."""

import random
import re
import string
from contextlib import suppress

import pytest

from uno_sim import BLUE, Card, Cards, InputError
from uno_sim.cards.card import choices_of
from uno_sim.cards.card_names import read_card, read_hand, short_name
from uno_sim.cards.deck import CATALOGUE, in_play
from uno_sim.cards.editions import COLOUR_NAMES, SPELLINGS
from uno_sim.rules.options import read_rules

OWN = {
    "draw_three": {"copies": 1, "draw": 3},
    "leapfrog": {"copies": 2, "skip": 2, "wild": True},
    "10": {"copies": 1, "points": 10},
    "+5": {"copies": 1, "draw": 5},
    "wild_skip": {"copies": 1, "skip": 1, "wild": True},
    "пас": {"copies": 1, "pass": True},
    "skip_2": {"copies": 1, "skip": 2},
}
DECKS = {
    "any known": CATALOGUE,
    "classic": read_rules().deck,
    "no_mercy": read_rules("no_mercy").deck,
    "own": read_rules({"edition": "shuffle_hands", "cards": OWN}).deck,
}
WORDS = [
    *COLOUR_NAMES,
    *"rygbw",
    *("wild", "wild", "card", "draw", "plus", "+", "four", "two", "4", "2", "challenge"),
    *(word for name in (*SPELLINGS, *OWN) for word in name.split("_")),
    *(spelling for spellings in SPELLINGS.values() for spelling in spellings),
]
GAPS = [" ", " ", " ", "", "-", "_", ", ", ";", "\n", "\u00a0", "\t"]
every_deck = pytest.mark.parametrize("deck", DECKS.values(), ids=DECKS)


def names_of(readings, deck):
    return [repr(choices_of(deck)[each.code]) for each in readings]


def any_text(rng, deck):
    kinds = list(deck.kinds.values())
    parts = [
        rng.choices(
            [rng.choice(WORDS), rng.choice(kinds).name, short_name(rng.choice(kinds))],
            [3, 2, 2],
        )[0]
        for _ in range(rng.randint(1, 4))
    ]
    text = "".join(part + rng.choice(GAPS) for part in parts)
    if rng.random() < 0.15:
        at = rng.randrange(len(text))
        text = text[:at] + rng.choice(string.printable + "５²ß\0\ud800") + text[at + 1 :]
    return rng.choice([str, str.upper, str.title])(text)


@every_deck
def test_any_text_is_refused_or_reads_back_the_same(deck):
    rng, read, one = random.Random(11), 0, 0
    for _ in range(4000):
        text = any_text(rng, deck)
        try:
            names = names_of(read_hand(text, deck), deck)
        except InputError:
            names = None
        else:
            read += 1
            assert names_of(read_hand(", ".join(names), deck), deck) == names, text
        single = None
        with suppress(InputError):
            single = names_of([read_card(text, deck)], deck)
        if single and "\n" not in text.strip():  # in a hand, a new line ends a name
            one += 1
            assert names == single, f"{text!r} is one card alone, and others in a hand"
    assert 800 < read < 3200
    assert one > 200


@every_deck
@pytest.mark.parametrize("gap", [", ", " "])
def test_a_hand_as_it_is_printed_is_never_read_as_another(deck, gap):
    rng, kinds, refused = random.Random(12), list(deck.kinds.items()), 0
    for _ in range(1500):
        hand = rng.choices(kinds, k=rng.randint(1, 6))
        name = rng.choice([short_name, lambda kind: kind.name])
        text = gap.join(name(kind) for _, kind in hand)
        if re.search("wild (colour|blank|swap|shuffle|leapfrog)", text):
            continue  # with no comma, "wild swap hands" is the one card that the box calls so
        try:
            assert [each.code for each in read_hand(text, deck)] == [code for code, _ in hand], text
        except InputError:
            refused += 1
    assert refused <= (0 if gap == ", " else 75)


@every_deck
def test_every_card_of_the_deck_in_play_reads_as_it_prints(deck):
    with in_play(deck):
        for card in choices_of(deck).values():
            assert Card(repr(card)) is card
            assert list(Cards(repr(card).upper())) == [card]


def test_all_of_rlcards_names_are_read():
    for colour in ("red", "yellow", "green", "blue"):
        ranks = {**{n: n for n in "0123456789"}, "skip": "skip", "reverse": "reverse"}
        for typed, rank in (ranks | {"draw_2": "draw two"}).items():
            assert repr(Card(f"{colour[0]}-{typed}")) == f"{colour} {rank}"
        for typed, name in {"wild": "wild", "wild_draw_4": "wild draw four"}.items():
            code, named = read_card(f"{colour[0]}-{typed}", CATALOGUE)
            assert (repr(Card(code)), named) == (name, colour)


@pytest.mark.parametrize("typed", ["b-wild", "BLUE WILD", "BWILD+4", "wild (blue)", "W+4:blue"])
def test_a_wild_may_come_with_its_colour(typed):
    assert read_card(typed, CATALOGUE).named is BLUE


@pytest.mark.parametrize(
    "typed", ["Wild Plus 4", "wild plus4", "wild + 4", "Wild Draw 4", "draw four wild", "+4"]
)
def test_a_name_of_several_words_is_one_card(typed):
    hand = read_hand(f"Red Plus 2, {typed}, Blue 1", CATALOGUE)
    assert names_of(hand, CATALOGUE) == ["red draw two", "wild draw four", "blue 1"]


def deck_with(preset="official", **cards):
    return read_rules({"preset": preset, "cards": cards}).deck


@pytest.mark.parametrize(
    ("cards", "typed", "meant"),
    [
        ({}, "R+4", "wild draw four"),
        *(
            ({"draw_four": {"copies": 2, "draw": 4}}, typed, "red draw four")
            for typed in ("R+4", "red draw 4", "r-draw_4", "Red Plus Four")
        ),
        ({"draw_four": {"copies": 2, "draw": 4}}, "red wild +4", "wild draw four"),
        ({"ouch": {"copies": 1, "draw": 5}}, "R+5", "red ouch"),
        ({"ouch": {"copies": 1, "draw": 2}}, "red draw 2", "red draw two"),
        ({"ouch": {"copies": 1, "draw": 8, "wild": True}}, "Wild Draw Eight", "ouch"),
        *(
            ({"preset": "no_mercy"}, typed, "wild reverse draw four")
            for typed in ("Wild Draw 4 Reverse", "Wild Reverse Draw 4", "W+4rev", "+4 reverse")
        ),
    ],
)
def test_a_name_means_the_card_of_the_deck_in_play(cards, typed, meant):
    deck = deck_with(**cards)
    assert names_of(read_hand(f"G1, {typed}", deck), deck) == ["green 1", meant]


def test_a_spelling_that_two_cards_share_is_refused():
    deck = deck_with(ouch={"copies": 1, "draw": 5}, oof={"copies": 1, "draw": 5, "swap": True})
    with pytest.raises(InputError, match="could be the red oof or red ouch"):
        read_card("R+5", deck)


@pytest.mark.parametrize(
    ("preset", "typed", "fields", "meant"),
    [
        ("no_mercy", "wild_color_roulette", {}, "colour_roulette"),
        ("no_mercy", "Wild Color Roulette", {"wild": True, "roulette": True}, "colour_roulette"),
        ("no_mercy", "wild_draw_4_reverse", {}, "wild_reverse_draw_four"),
        ("no_mercy", "draw_four", {}, "coloured_draw_four"),
        ("official", "draw_four", {}, "wild_draw_four"),
        ("official", "colored_draw_4", {}, "coloured_draw_four"),
        ("official", "wild_shuffle_hands", {"wild": True}, "shuffle_hands"),
        ("official", "wild_customizable", {}, "blank"),
        ("official", "wild_card", {}, "wild"),
        ("official", "skips", {}, "skip"),
        ("official", "revrese", {}, "reverse"),
    ],
)
def test_a_ranks_printed_name_adds_no_blank_cards(preset, typed, fields, meant):
    with pytest.raises(InputError, match=rf"did you mean {meant}\?"):
        deck_with(preset, **{typed: {"copies": 4, **fields}})


@every_deck
def test_the_examples_in_an_error_are_cards_of_the_deck(deck):
    with pytest.raises(InputError) as caught:
        read_card("purple 3", deck)
    names, short = str(caught.value).partition("like ")[2].rstrip(".").split("; or ")
    cards = read_hand(names.replace("'", ""), deck)
    assert cards == read_hand(short, deck)
    assert len(cards) == 5 and all(deck.kinds[each.code].type.copies for each in cards)
