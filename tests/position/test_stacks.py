"""The cards that a sum owed implies are out of the deck, and an impossible sum is refused."""

import math
from collections import Counter

import numpy as np
import pytest

from uno_sim import DRAW, DRAW_TWOS, Card, InputError, Position
from uno_sim.cards.card import read_cards

TWELVE = {"hands": ["W+4 R1 G2", 7], "top": "blue W+4", "owed": 12}


def discards(position):
    view = position.view
    return sorted(c for c in position._context.cards.values() for _ in range(view.discarded(c)))


@pytest.mark.parametrize("named", ["", "W+4", "W+4 W+4"])
def test_the_stack_lies_in_the_discards_once(named):
    position = Position(**TWELVE, discards=named)
    assert discards(position) == read_cards("W+4 W+4 W+4")
    assert len(position.pile) == 108 - 10 - 3
    for dealt in map(position.resample, range(20)):
        assert Card("W+4") not in [*dealt.hands[1], *dealt.pile]


def test_naming_the_stack_changes_no_roll_out():
    implied, named = (Position(**TWELVE, discards=each) for each in ("", "W+4 W+4"))
    assert (implied.roll_out("random", 200).points == named.roll_out("random", 200).points).all()


@pytest.mark.parametrize(
    ("described", "reason"),
    [
        (TWELVE | {"owed": 16}, "with the cards that are left"),
        (TWELVE | {"owed": 20}, "under these rules, no stack"),
        (TWELVE | {"shown": {1: "W+4"}}, "with the cards that are left"),
        (TWELVE | {"pile": "W+4 R5"}, "with the cards that are left"),
        (TWELVE | {"hands": ["W+4", 105]}, "109 cards on the table"),
        (TWELVE | {"owed": 2}, "under these rules, no stack"),
        ({"top": "R+2", "owed": 6, "hands": ["R+2 B+2 B+2 G+2 G+2 Y+2", 1]}, "cards that are left"),
        ({"top": "R+2", "owed": 4, "rules": {"stacking": "none", "jump_in": "all"}}, "no stack"),
        ({"top": "RS", "owed": 2}, "makes nobody draw"),
        ({"top": "RS", "owed": 3, "rules": {"deflect": "any"}}, "no stack"),
        ({"top": "RS", "owed": 4, "rules": {"deflect": "any"}}, "name it last among the discards"),
        ({"top": "wild draw six", "colour": "red", "owed": 7, "rules": "no_mercy"}, "no stack"),
    ],
)
def test_an_impossible_stack_is_refused(described, reason):
    with pytest.raises(InputError, match=reason):
        Position(**{"hands": ["R1 R2", 3]} | described)


@pytest.mark.parametrize(
    ("top", "owed", "rules", "under"),
    [
        ("R+2", 4, {"stacking": "none", "jump_in": "all", "jump_in_stack": "add"}, "R+2"),
        ("red draw four", 6, {"preset": "no_mercy", "stack_must_match": True}, "R+2"),
        ("RS", 4, {"stacking": "none", "deflect": "any"}, "W+4"),
    ],
)
def test_the_rules_may_leave_only_one_way_to_the_sum(top, owed, rules, under):
    for seed in range(5):
        position = Position(["R1 R2", 3], top, owed=owed, rules=rules, seed=seed)
        assert Counter(discards(position)) == Counter(read_cards([top, under]))


@pytest.mark.parametrize(("last", "reply"), [("W+4", "W+4"), ("G+2", "B+2")])
def test_a_deflected_stack_is_answered_by_its_last_draw_card(last, reply):
    position = Position(["B+2 W+4 R1", 3], "RS", owed=4, discards=last, rules={"deflect": "any"})
    assert position.choices == [Card(reply), DRAW]
    assert len(position.step(DRAW).hands[0]) == 7


def test_cards_that_the_sum_leaves_open_are_guessed_anew_for_each_game():
    """Seat 1's one card is a reply as often as one of the three Draw Twos that are not under."""
    hands = ["R+2 R+2 Y+2 R1", 1]
    position = Position(hands, "Y+2", owed=4, rules={"max_turns": 3, "jump_in": "none"})
    under = {card for seed in range(40) for card in discards(position.resample(seed))}
    assert under == set(DRAW_TWOS) - {Card("R+2")}
    endings = position.roll_out("random", 20_000, choices=["R+2"])
    chance = 3 / (108 - 4 - 2)
    error = math.sqrt(chance / 20_000)
    assert np.mean(endings.winner == 1) == pytest.approx(chance, abs=4 * error)


def test_so_is_the_number_of_cards():
    """Under the top Draw Two lies the last Wild Draw Four, or two of the seven other Draw Twos."""
    rules = {"stacking": "any", "max_turns": 3, "jump_in": "none"}
    position = Position(["W+4 W+4 W+4", 1], "Y+2", owed=6, rules=rules)
    # A seat that has one card goes out if that is a draw card.
    chance = 1 / 8 * 7 / 103 + 7 / 8 * 6 / 102
    endings = position.roll_out("random", 200_000, choices=["W+4"])
    assert np.mean(endings.winner == 1) == pytest.approx(chance, abs=4 * math.sqrt(chance / 2e5))
    piles = Counter(len(position.resample(seed).pile) for seed in range(400))
    assert piles[102] / 400 == pytest.approx(1 / 8, abs=4 * math.sqrt(1 / 8 / 400))
    assert set(piles) == {101, 102}
