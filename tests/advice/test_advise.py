"""`advise`."""

import math

import pytest
from click.testing import CliRunner
from position.test_search import AT_STAKE, WON

import uno_sim
from uno_sim import DRAW, Position, Strategy
from uno_sim.advice import judge
from uno_sim.cli import cli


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


def test_advice_adds_the_chance_of_winning_the_match():
    advice = uno_sim.advise(Position(**AT_STAKE), "hold_wilds", 200)
    moves = advice.moves.set_index("move")
    assert moves.win_rate.max() == 0
    assert moves.match_win_rate.to_dict() == {move: float("wild" in move) for move in moves.index}
    assert moves.match_worse["lay red 1"]
    assert "Best for the match: lay wild" in repr(advice)
    assert "match_win_rate" not in uno_sim.advise(Position(**WON), "random", 2).moves


FACING = {"top": "red W+4", "colour_before": "blue", "owed": 4, "rules": "official"}


def test_a_challenge_breaks_even_at_the_bluffing_rate_that_advice_gives():
    """Against a rival known to be honest it loses, and the two together give any other rate."""

    def gain(**known):
        position = Position(["R1 G2 Y4", 3], **FACING, **known)
        endings = position.roll_out("random", 100_000, choices=["challenge", "draw"], assume=False)
        challenging, drawing = endings.won_0.mean(axis=1)
        return challenging - drawing, uno_sim.advise(position, "random", 100_000)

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


def rates(position, *arguments):
    return uno_sim.advise(position, *arguments).moves.set_index("move").win_rate


def test_champion_judges_unless_told_otherwise():
    assert "with champion in every seat" in repr(uno_sim.advise(Position(**WON), games=50))
    typed = ["advise", "--hand", "R5,RS", "--top", "R3", "--others", "1", "--games", "50"]
    assert "with champion in every seat" in CliRunner().invoke(cli, typed).stdout


@pytest.mark.parametrize(
    ("hands", "rules", "cards"),
    [
        (["RS BS RS R8", 1], "official", "red skip, blue skip, red skip, red 8"),
        (["R+2 G+2 GR G1", 1], "official", "red draw two, green draw two, green reverse, green 1"),
        (["RS W+4 B1", 1], "official", "red skip, wild draw four, blue 1"),
        (["Rskipall Bskipall B1", 1, 1], "no_mercy", "red skip everyone, blue skip everyone"),
    ],
)
def test_a_forced_win_is_certain_whoever_plays_it_out(hands, rules, cards):
    advice = uno_sim.advise(Position(hands, "R3", rules=rules), "random", 100)
    best = advice.moves.iloc[0]
    assert (best.move, best.win_rate, best.low) == (f"lay {cards.split(',')[0]}", 1, 1)
    assert f"You go out for certain with {cards}" in repr(advice).replace("\n", " ")


def test_a_line_that_a_stack_can_break_wins_as_often_as_it_is_not_broken():
    """Only a Draw Two stops it, and that is the rival's last card."""
    position = Position(["R+2 R1 R+2", 1], "R3", rules={"doubles": False, "stacking": "same"})
    advice = uno_sim.advise(position, "hold_wilds", 4000)
    best = advice.moves.iloc[0]
    assert best.move == "lay red draw two"
    assert best.low < 1 - 6 / 104 and 1 - 3 * 6 / 104 < best.high < 1
    assert "If nobody stops you" in repr(advice)


def test_a_line_never_rests_on_a_later_bluff():
    found = judge.Judge(Position(["RS R5 W+4", 1], "R3", rules="official"), "random")
    assert not any(line.goes_out for line in found.lines.values())


def test_a_rival_who_would_otherwise_lose_challenges_a_bluff():
    """`random` never challenges of its own accord."""
    advice = uno_sim.advise(Position(["R5 W+4", 1], "R3", rules="official"), "random", 400)
    bluffs = advice.moves[advice.moves.bluff]
    assert sorted(bluffs.move) == sorted(m for m in advice.moves.move if "draw four" in m)
    assert len(bluffs) == 4 and bluffs.win_rate.max() < 0.5
    assert "name red (a bluff)" in repr(advice) and "as you hold red" in repr(advice)


@pytest.mark.parametrize(("hand", "rules"), [("B5 W+4", "official"), ("R5 W+4", "baratov")])
def test_a_card_that_no_challenge_would_catch_is_no_bluff(hand, rules):
    advice = uno_sim.advise(Position([hand, 3], "R3", rules=rules), "random", 2)
    assert "bluff" not in repr(advice)


class Hoarder(Strategy):
    def lay(self, view):
        return DRAW if view.can_draw else next(iter(view.playable))

    def lay_drawn(self, view, card):
        return False


def test_a_hand_that_is_given_is_known_and_one_that_a_seed_dealt_is_not():
    told = Position(["W B5 B6 G7", "B1"], "Y3", rules="official")
    assert "Seat 1 holds: blue 1." in repr(uno_sim.advise(told, "random", 2))
    assert rates(told, "random", 200)["lay wild, name blue"] == 0
    dealt = (Position(["W B5 B6 G7", 1], "Y3", rules="official", seed=seed) for seed in (1, 2))
    assert rates(next(dealt), "random", 200).equals(rates(next(dealt), "random", 200))


def test_a_rival_whose_known_hand_can_go_out_does_so_whatever_its_strategy():
    told = Position(["W B5 B6 G7", "BS B1"], "Y3", rules={"preset": "official", "max_turns": 9})
    found = rates(told, ["random", Hoarder], 32)
    assert found["lay wild, name blue"] == 0 < found["lay wild, name green"]


def test_it_stops_once_the_ranking_is_clear_but_plays_the_games_that_are_asked_for():
    position = Position(["R5 G5 W", 5], "Y5")
    games = uno_sim.advise(position, "heuristic").moves.set_index("move").games
    assert games["lay red 5"] == games["lay green 5"] > 4 * games["lay wild, name blue"]
    assert games.max() < 100_000
    assert set(uno_sim.advise(position, "heuristic", 5000).moves.games) == {5000}


def test_games_that_never_end_are_cut_off_and_count_half(monkeypatch):
    monkeypatch.setattr(judge, "CUT_OFF", 20)
    advice = uno_sim.advise(Position(["R5 G2 G3", 5], "R3", rules="official"), Hoarder, 20)
    assert (set(advice.moves.win_rate), set(advice.moves.unfinished)) == ({0.5}, {1})


def test_long_games_are_played_out_fewer_times():
    found = judge.Judge(Position(["R5 R6 G2 G3", 5], "R3"), "random")
    played = found.play_out(found.moves, judge.Effort(100_000, turns=50_000), seed=0)
    assert 40_000 < sum(each.turns.sum() for each in played.outcomes.values()) < 60_000


def test_where_drawing_is_best_it_also_names_the_best_card():
    """Either card lets the rival go out."""
    position = Position(["R5 G3 Y1", "G5"], "R3", rules="official")
    advice = uno_sim.advise(position, "hold_wilds", 200)
    assert advice.moves.move[0] == "draw"
    assert f"sooner lay a card, the best move is: {advice.moves.move[1]}." in repr(advice)
