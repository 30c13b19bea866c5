"""`search` and `advise`."""

import math

import pytest
from click.testing import CliRunner
from engine.tables import as_lists, schedule

import uno_sim
from uno_sim import DRAW, Card, InputError, Position
from uno_sim.cli import cli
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


def test_it_leaves_a_challenge_to_its_policy():
    keys = {"colour": "red", "colour_before": "blue", "owed": 4, "rules": "official"}
    assert Position(["R1 R2", 9], "W+4", **keys).choice_of(Search(policy="random")) == DRAW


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


def test_advice_ranks_the_moves():
    moves = uno_sim.advise(Position(**WON), "random", 2000).moves
    assert moves.move.tolist() == ["lay red skip", "lay red 5"]
    assert (moves.win_rate[0], moves.worse.tolist()) == (1, [False, True])
    assert moves.behind_low[1] < 1 - moves.win_rate[1] < moves.behind_high[1]


def test_its_intervals_cover_the_true_chance():
    """With one turn each, seat 0 wins only if seat 1 cannot lay its card."""
    position = Position(["R5 W", 1], "R3", rules={"play_drawn": "never", "max_turns": 3})
    truth = 1 - (23 + 6 + 7) / 105  # the reds, the other 5s and the wilds that are left
    rows = [uno_sim.advise(position, "random", 400, seed=seed).moves for seed in range(100)]
    fives = [moves.set_index("move").loc["lay red 5"] for moves in rows]
    assert sum(five.low <= truth <= five.high for five in fives) >= 88


def test_moves_that_are_alike_are_not_told_apart():
    advice = uno_sim.advise(Position(["R5 G5 B9", 5], "Y5"), "random", 2000)
    assert not advice.moves.worse.any()
    assert "do not tell it from" in repr(advice)


def test_each_printed_move_has_its_interval_and_its_verdict():
    advice = uno_sim.advise(Position(["R5 G5 W", 5], "Y5"), "heuristic", 2000)
    rows = [line for line in repr(advice).splitlines() if line.startswith("lay ")]
    verdicts = [row.rpartition("  ")[2] for row in rows]
    assert verdicts == ["best", "too close to call", *["worse"] * 4]
    assert [each == "worse" for each in verdicts] == advice.moves.worse.tolist()
    for row, move in zip(rows, advice.moves.itertuples(), strict=True):
        assert f"{100 * move.low:.1f}–{100 * move.high:.1f}" in row


def test_a_move_includes_what_comes_with_it_unless_luck_comes_between():
    position = Position(["R7 R7 W B1", 2, 3], "R3", rules={"seven_zero": True})
    names = set(uno_sim.advise(position, "random", 2).moves.move)
    assert len(names) == 8
    assert {"lay wild, name blue", "lay red 7, keep the other red 7, swap with seat 2"} < names
    forgetful = Position(["W B1", 2], "R3", traits={"forget_uno": 0.5})
    assert uno_sim.advise(forgetful, "random", 2).moves.move.tolist() == ["lay wild"]


def test_the_command_says_what_python_says():
    flags = "--top R3 --others 2,4 --lacks 1=red --shown 2=B1 --set stacking=none --set reflex=0.5"
    flags += " --strategy random --games 500 --seed 3"
    result = CliRunner().invoke(cli, ["advise", "--hand", "red 5, wild", *flags.split()])
    known = {"lacks": {1: "red"}, "shown": {2: "B1"}, "traits": {"reflex": 0.5}}
    position = Position(["R5 W", 2, 4], "R3", rules={"stacking": "none"}, **known)
    assert result.stdout == f"{uno_sim.advise(position, 'random', 500, seed=3)}\n"
    assert "baratov, with stacking none" in result.stdout


@pytest.mark.parametrize(
    ("flags", "reason"),
    [("--others 2 --top R5", "3 of the red 5"), ("--others many --top R1", "numbers of cards")],
)
def test_the_command_refuses_an_impossible_position(flags, reason):
    result = CliRunner().invoke(cli, ["advise", "--hand", "R5 R5", *flags.split()])
    assert (result.exit_code, result.stdout) == (2, "")
    assert reason in result.stderr


def test_the_command_takes_its_rules_from_an_experiment_file(tmp_path):
    file = tmp_path / "ours.yaml"
    file.write_text("players: [random]\nseats: 3\nrules: {play_on: true}\nvary: {decks: [2, 1]}")
    flags = "--top R5 --others out,4 --totals 10,20,30 --set sets=true --strategy random --games 50"
    result = CliRunner().invoke(cli, ["advise", str(file), "--hand", "R5 R5", *flags.split()])
    assert "Rules: baratov, with decks 2, sets true and play_on true." in result.stdout
    assert "No longer in the game: seat 1.\nTotals by seat: 10, 20, 30" in result.stdout
    assert Position(["R5 R5", 4], "R5", rules=file).rules.decks == 2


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


def test_advice_adds_the_chance_of_winning_the_match():
    advice = uno_sim.advise(Position(**AT_STAKE), "hold_wilds", 200)
    moves = advice.moves.set_index("move")
    assert moves.win_rate.max() == 0
    assert moves.match_win_rate.to_dict() == {move: float("wild" in move) for move in moves.index}
    assert moves.match_worse["lay red 1"]
    assert "Best for the match: lay wild" in repr(advice)
    assert "match_win_rate" not in uno_sim.advise(Position(**WON), "random", 2).moves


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


FACING = {"top": "red W+4", "colour_before": "blue", "owed": 4, "rules": "official"}


def test_a_challenge_breaks_even_at_the_bluffing_rate_that_advice_gives():
    """Against a rival known to be honest it loses, and the two together give any other rate."""

    def gain(**known):
        advice = uno_sim.advise(Position(["R1 G2 Y4", 3], **FACING, **known), "random", 100_000)
        rates = advice.moves.set_index("move").win_rate
        return rates["challenge"] - rates["draw 4"], advice

    (always, advice), (never, known) = gain(), gain(lacks={1: "blue"})
    honest = math.comb(104 - 25, 3) / math.comb(104, 3)
    in_bluffs = always - honest * never
    assert advice.break_even == pytest.approx(-honest * never / in_bluffs, abs=0.04)
    assert f"breaks even at a bluffing rate of {advice.break_even:.1%}" in repr(advice)
    assert known.break_even is None and "bluff" not in repr(known)


def test_the_command_takes_cards_of_ones_own():
    flags = ["--set", "cards={hex: {copies: 1, draw: 3}}", "--strategy", "random", "--games", "50"]
    position = ["--hand", "red hex, B1", "--top", "blue hex", "--owed", "6", "--others", "2"]
    assert "\nlay red hex " in CliRunner().invoke(cli, ["advise", *position, *flags]).stdout


def test_advise_sets_a_house_rules_parameter_without_a_file(tmp_path):
    (tmp_path / "ban.py").write_text(
        "import uno_sim\n"
        "class Ban(uno_sim.HouseRule):\n"
        "    rank: int = 5\n"
        "    def allows(self, table, card):\n"
        "        return card.rank != self.rank\n"
    )
    flags = "--hand R5,R6 --top R3 --others 3 --games 2 --strategy random --set ban.rank=6 --set"
    result = CliRunner().invoke(cli, ["advise", *flags.split(), f"house_rules={tmp_path}/ban.py"])
    assert "The only move: lay red 5." in result.stdout
