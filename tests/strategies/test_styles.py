"""Each built-in does what its docstring says, in a position where the others might not."""

import pytest

from uno_sim import BLUE, CHALLENGE, DRAW, Card, Position
from uno_sim.strategies.bluffer import Bluffer

HAND = "red 2, red 9, red +2, blue 3, blue 4, blue 5, blue 6, wild +4"
EVEN = "green 3, blue 3, green 7, blue 7"
BLUES = "B1 B1 B2 B2 B4 B4 B5 B5"


def choices_of(strategy, hands, **position):
    """Over several seeds, so that a tie can't pass for a choice."""
    return {Position(hands, seed=seed, **position).choice_of(strategy) for seed in range(8)}


@pytest.mark.parametrize(
    ("strategy", "hands", "position", "choice"),
    [
        ("dumper", [HAND, 7], {}, "wild +4"),
        ("dumper", ["R6 R6 R9 G1", 7], {}, "red 6"),
        ("colour_keeper", [HAND, 7], {}, "blue 3"),
        ("colour_keeper", ["R2 B1 B2 B4 B5 B6 W", 7], {}, "wild"),
        ("attacker", [HAND, 7], {}, "wild +4"),
        ("attacker", ["R9 RR", 7, 1], {}, "red reverse"),
        ("attacker", ["R9 RR", 1, 7], {}, "red 9"),
        ("defender", ["R+2 W W+4 G1", 7], {}, "wild"),
        ("defender", ["G+2 G1 G2", 7], {"top": "R+2", "owed": 2}, DRAW),
        ("defender", ["G+2 G1 G2", 7], {"top": "R+2", "owed": 6}, "green +2"),
        ("counter", [EVEN, 7], {"discards": BLUES}, "blue 3"),
        ("detective", [EVEN, 7], {"lacks": {1: "green"}, "discards": BLUES}, "green 3"),
        ("bluffer", [HAND, 1], {"rules": "official"}, "wild +4"),
        ("match_player", ["R1 W G4 G5", 2], {"totals": [0, 0]}, "wild"),
        ("match_player", ["R1 W G4 G5 G6", 4], {"totals": [0, 0]}, "red 1"),
        ("match_player", ["R1 W G4 G5 G6", 4], {"totals": [290, 0]}, "wild"),
        ("match_player", ["R1 W G4 G5", 2], {}, "red 1"),
        ("tuned", ["R1 RS W G4", 1, 7], {}, "red skip"),
        ("tuned", ["R1 W G4", 7, 7], {}, "red 1"),
    ],
)
def test_it_lays_in_its_own_style(strategy, hands, position, choice):
    assert choices_of(strategy, hands, **{"top": "red 3"} | position) == {Card(choice)}


def test_the_dumper_names_the_colour_of_its_points():
    position = Position(["W BS R1 R2", 5], top="green 3").step("wild")
    assert position.choice_of("dumper") == BLUE


def test_the_bluffer_challenges_a_large_hand_and_not_one_known_to_lack_the_colour():
    facing = {"top": "W+4", "colour": "blue", "colour_before": "red", "owed": 4}
    facing |= {"rules": "official"}
    assert choices_of(Bluffer(suspicion=1), ["G1 G2", 12], **facing) == {CHALLENGE}
    assert choices_of(Bluffer(suspicion=1), ["G1 G2", 12], lacks={1: "red"}, **facing) == {DRAW}
