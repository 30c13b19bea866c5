"""Every hand-written style plays the other editions and options with sense."""

import pytest

import uno_sim
from uno_sim import BLUE, CHALLENGE, DRAW, Card, Position
from uno_sim.strategies._sensible import Sensible
from uno_sim.strategies.casual import Casual
from uno_sim.strategies.child import Child
from uno_sim.workers.loading.find import find
from uno_sim.workers.loading.installed import built_in_names

BUILT_INS = [find(name).load() for name in built_in_names()]
STYLES = [
    each(attention=1) if each is Casual else each()
    for each in BUILT_INS
    if issubclass(each, Sensible)
]
FACING_TWO = {"top": "red +2", "owed": 2}
FACING_FOUR = {"top": "wild +4", "colour": "red", "colour_before": "blue", "owed": 4}
PAIRS = {"partners": True, "mercy": 20}
BLUES_LEFT = "R1 R1 R2 R2 G1 G1 G2 G2 Y1 Y1 Y2 Y2"

SITUATIONS = {
    "it deflects": (["RS G1 G2", 2, 7], FACING_TWO | {"rules": {"deflect": "any"}}, "red skip"),
    "it takes a sum that it could only pass to its partner": (
        ["G+2 G1 G2", 0, 2, 7],
        FACING_TWO | {"rules": PAIRS},
        DRAW,
    ),
    "it does not attack its partner": (["R+2 R1 G2", 0, 1, 7], {"rules": PAIRS}, "red 1"),
    "it spends its last reply to stay in the game": (
        ["W+4 G1 G2 G3 G4 G5 G6 G7", 7],
        FACING_TWO | {"rules": {"mercy": 10, "stacking": "up"}},
        "wild +4",
    ),
    "it challenges when taking the sum would knock it out": (
        ["G1 G2 G3 G4 G5 G6", 2],
        FACING_FOUR | {"rules": {"preset": "official", "mercy": 10}},
        CHALLENGE,
    ),
    "it does not challenge when only losing would": (
        ["G1 G2 G3 G4 G5 G6 G7 G8 G9 Y1 Y2 Y3 Y4 Y5 Y6", 19],
        FACING_FOUR | {"rules": {"preset": "official", "mercy": 20}},
        DRAW,
    ),
    "it knocks a rival out": (["W+4 R1 R2", 7, 3], {"rules": {"mercy": 10}}, "wild +4"),
    "it does not make itself draw": (
        ["wild reverse draw four, wild draw six, G1", 7],
        {"rules": "no_mercy"},
        "wild draw six",
    ),
    "it sheds a long colour": (
        ["red discard all, R1, R2, R4, R5, red skip, G1", 7],
        {"rules": "no_mercy"},
        "red discard all",
    ),
    "it does not swap a small hand away": (
        ["swap hands, wild, G1", 9],
        {"rules": {"edition": "swap_hands"}},
        "wild",
    ),
}


def choices_of(strategy, hands, **position):
    """Over several seeds, so that a tie can't pass for a choice."""
    position = {"top": "red 3"} | position
    return {Position(hands, seed=seed, **position).choice_of(strategy) for seed in range(5)}


@pytest.mark.parametrize("situation", SITUATIONS)
def test_every_style_knows_that(situation):
    hands, position, choice = SITUATIONS[situation]
    found = {repr(style): choices_of(style, hands, **position) for style in STYLES}
    assert found == {repr(style): {Card(choice)} for style in STYLES}


def test_a_swap_takes_a_rivals_hand_and_not_the_partners():
    rules = {"partners": True, "seven_zero": True}
    position = Position(["R7 G1 G2 G3 G4 G5", 4, 1, 3], top="red 3", rules=rules).step("red 7")
    assert {position.choice_of(style) for style in STYLES} == {3}


def test_a_roulette_is_played_for_the_colour_of_which_most_is_left():
    hands = ["R4 G4 Y4", 7]
    asked = Position(
        hands,
        top="colour roulette",
        rules="no_mercy",
        discards=BLUES_LEFT,
        decision="name_roulette",
    )
    assert {asked.choice_of(style) for style in STYLES} == {BLUE}


def test_a_set_ends_on_the_long_colour():
    position = Position(["R5 B5 G5 B1 B2 B4", 7], top="red 3", rules={"sets": True}).step("red 5")
    assert position.choice_of("heuristic") == Card("green 5")


def test_a_child_spends_its_wild_and_an_adult_saves_it():
    assert choices_of(Child(), ["W R1 G2", 7]) == {Card("wild")}
    assert choices_of(Casual(attention=0), ["W R1 G2", 7]) == {Card("red 1")}


def test_a_child_overlooks_a_reply_but_never_its_last_card():
    assert choices_of(Child(overlooks=1), ["G+2 G1", 7], **FACING_TWO) == {DRAW}
    assert choices_of(Child(overlooks=1), ["G+2", 7], **FACING_TWO) == {Card("green +2")}


def test_heuristic_and_champion_beat_random_at_flip():
    table = {"seats": 2, "rules": "flip", "games": 4000, "jobs": 1}
    for name in ("heuristic", "champion"):
        assert uno_sim.simulate([name, "random"], **table).players["low"].iloc[0] > 0.5, name


def test_heuristic_gains_by_watching_the_backs():
    blind = {"name": "blind", "strategy": "heuristic", "params": {"watch_backs": False}}
    table = {"seats": 2, "rules": "flip", "games": 200_000, "jobs": 1}
    assert uno_sim.simulate(["heuristic", blind], **table).players["low"].iloc[0] > 0.5


def test_heuristic_wins_two_games_in_three_against_random_under_no_mercy():
    table = {"seats": 2, "rules": "no_mercy", "games": 40_000, "jobs": 1}
    assert uno_sim.simulate(["heuristic", "random"], **table).players["low"].iloc[0] > 0.65
