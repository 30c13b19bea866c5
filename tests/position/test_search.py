"""`search`."""

import math

import pytest
from engine.tables import as_lists, schedule

from uno_sim import CHALLENGE, DRAW, Card, InputError, Position, Strategy
from uno_sim.players.simulator.play import play
from uno_sim.players.simulator.schedule import Player
from uno_sim.rules.options import read_rules
from uno_sim.strategies.hold_wilds import HoldWilds
from uno_sim.strategies.random import Random
from uno_sim.strategies.search import Search

# After the Skip, the 5 goes out. After the 5, the other seat has a turn.
WON = {"hands": ["R5 RS", 1], "top": "R3"}


def test_it_finds_a_forced_win_that_its_policy_would_miss():
    positions = [Position(**WON, seed=seed) for seed in range(10)]
    assert Card("R5") in {position.choice_of("random") for position in positions}
    search = Search(budget=200, policy="random")
    assert {position.choice_of(search) for position in positions} == {Card("RS")}


def test_with_no_budget_it_is_its_policy():
    search = Search(budget=1, policy="high_first")
    assert Position(["R5 R9 B3 R1", 4], "R3").choice_of(search) == Card("R9")


@pytest.mark.parametrize(("policy", "choice"), [("bluffer", CHALLENGE), ("hold_wilds", DRAW)])
def test_it_challenges_only_a_rival_who_bluffs(policy, choice):
    keys = {"colour": "red", "colour_before": "blue", "owed": 4, "rules": "official"}
    assert Position(["R1 R2", 6], "W+4", **keys).choice_of(Search(policy=policy)) == choice


class RedFirst(Strategy):
    def lay(self, view):
        return min(view.playable)


def test_luck_alone_seldom_overrules_its_policy():
    """The two cards are alike, so any lead of one is luck."""
    search = Search(budget=200, policy=RedFirst())
    positions = [Position(["R5 G5", 5], "Y5", seed=n) for n in range(60)]
    overruled = [each.choice_of(search) != Card("R5") for each in positions]
    assert sum(overruled) <= 9


@pytest.mark.slow
def test_it_beats_the_policy_that_it_rolls_out_with():
    players = [Player("search", Search(budget=300, policy="random")), Player("random", Random())]
    games, rules = 100, read_rules()
    wins = sum(
        (play(rules, players, schedule(seating, games)).winner == seating.index(0)).sum()
        for seating in ([0, 1], [1, 0])
    )
    assert wins > games + 2 * math.sqrt(2 * games / 4)


def test_its_games_are_the_same_at_any_width_under_every_option():
    keys = {"stacking": "any", "jump_in": "all", "doubles": True, "seven_zero": True, "decks": 2}
    rules = read_rules({"preset": "official", "hand_size": 4, "target": 60, **keys})
    players = [Player("search", Search(budget=200, policy="random"))]
    plan = schedule([0] * 3, 3, matches=True)
    assert as_lists(play(rules, players, plan, width=1)) == as_lists(play(rules, players, plan))


@pytest.mark.parametrize(
    ("policy", "reason"), [("heurstic", "Did you mean"), ("my.py", "there is no file")]
)
def test_a_wrong_policy_is_refused_at_once(policy, reason):
    with pytest.raises(InputError, match=reason):
        Search(policy=policy)


# Seat 1 goes out next whatever happens, and that ends the match. With the wild left in its hand,
# seat 0 loses the match 310 to 290; with the 1 left, it wins 261 to 290.
AT_STAKE = {
    "hands": ["R1 W", "W", "G9 G9 B9 B9"],
    "top": "R3",
    "totals": [260, 290, 290],
    "rules": {"open_hands": "all"},
}


def test_it_can_play_for_the_match():
    position = Position(**AT_STAKE)
    assert position.choice_of(Search(budget=100, policy="hold_wilds")) == Card("R1")
    assert position.choice_of(Search(budget=100, policy="hold_wilds", for_match=True)) == Card("W")


def test_the_rest_of_a_match_is_played_as_any_match_is():
    """The game at hand leaves seat 1 with no points, so a match from nothing follows."""
    position = Position(["R1", "G0"], "R3", totals=[0, 0], rules={"target": 100})
    endings = position.roll_out(["hold_wilds", "random"], 8000, resample=False, whole_match=True)
    assert set(endings.winner) == {0}
    # In the second game of a match, seat 0 deals.
    players = [Player("", Random()), Player("", HoldWilds())]
    matches = play(position.rules, players, schedule([0, 1], 8000, matches=True))
    expected = pytest.approx((matches.episode_winner == 1).mean(), abs=4 * math.sqrt(0.5 / 8000))
    assert endings.match_won[:, 0].mean() == expected


@pytest.mark.parametrize(("totals", "reason"), [(None, "no part of a match"), ([0, 300], "ended")])
def test_there_must_be_a_match_to_play_on(totals, reason):
    with pytest.raises(InputError, match=reason):
        Position(**WON, totals=totals).roll_out("random", 2, whole_match=True)
