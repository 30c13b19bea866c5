"""`review` of a record, and the reasons that it gives."""

import re

import pytest
from click.testing import CliRunner
from ruamel.yaml import YAML

import uno_sim
from uno_sim import InputError, Position
from uno_sim.advice.judge import Judge
from uno_sim.advice.moves import move_made
from uno_sim.advice.reviewing import review as reviewing
from uno_sim.advice.reviewing.costs import verdict_on
from uno_sim.advice.reviewing.reasons import kind_of, reason_against
from uno_sim.advice.reviewing.tables import is_mistake
from uno_sim.cards.card import Card
from uno_sim.cli import cli
from uno_sim.results.stats.intervals import Estimate

# The Skip would have gone out. After the 5, Ann does.
THROWN_AWAY = {
    "rules": {"preset": "official", "hand_size": 3},
    "players": ["me", "Ann"],
    "hand": "R5 RS W",
    "top": "R3",
    "moves": [
        *({"me": "red wild"}, {"Ann": "R1"}, {"me": "R5"}, {"Ann": "G5"}),
        *({"me": "draw B9"}, {"Ann": "G7"}),
    ],
}
QUICKLY = {"strategy": "heuristic", "jobs": 1, "quiet": True}


@pytest.fixture(autouse=True)
def less_work(monkeypatch):
    monkeypatch.setattr(reviewing, "TURNS_FOR_A_GAME", 600_000)


def test_it_opens_with_the_mistake_its_reason_and_the_better_move():
    found = uno_sim.review(THROWN_AWAY, **QUICKLY)
    rows = found.decisions.set_index("turn")
    assert list(rows.move) == ["lay wild, name red", "lay red 5"]
    assert (rows.best[3], rows.mistake[3]) == ("lay red skip", True)
    assert 0.1 < rows.low[3] < rows.cost[3] < rows.high[3]
    text = " ".join(repr(found).split())
    assert "you could have gone out with red skip, red 5. Better: lay red skip." in text
    assert text.index("Turn 3.") < text.index("Luck:") < text.index("your move")
    assert "and you lost" in text


def test_it_judges_only_by_what_the_seat_knew_then():
    other_ending = [{"Ann": "Y5"}, {"me": "draw B9"}, {"Ann": "Y2"}]
    other = THROWN_AWAY | {"moves": THROWN_AWAY["moves"][:3] + other_ending}
    one, two = (uno_sim.review(each, **QUICKLY).decisions for each in (THROWN_AWAY, other))
    assert one.equals(two)


def test_the_luck_and_the_choices_add_up_to_the_result():
    text = " ".join(repr(uno_sim.review(THROWN_AWAY, **QUICKLY)).split())
    parts = re.findall(r"(gave|cost)(?: you)? (\d+) points?(?:\.| in all|, and)", text)[-3:]
    gained = sum(int(points) * (1 if verb == "gave" else -1) for verb, points in parts)
    assert gained == pytest.approx(0 - 50, abs=1.5)


def test_it_names_a_missed_call_and_gives_each_choice_its_line(tmp_path):
    file = tmp_path / "game.yaml"
    moves = ["me: R5", "me: caught G1 G2", "Ann: R1", "me: R7"]
    head = "rules: {preset: official, hand_size: 2}\nplayers: [me, Ann]\nhand: R5 R7\ntop: R3\n"
    file.write_text(head + "moves:\n" + "".join(f"  - {move}\n" for move in moves))
    text = repr(uno_sim.review(file, **QUICKLY))
    assert "you took 2 cards for not calling UNO, on turn 1." in text
    assert re.findall(r"(?m)^(\d+) +(\d+) +lay red", text) == [("6", "1"), ("9", "3")]


def test_moves_that_are_alike_are_no_mistake():
    record = {"players": ["me", "Ann"], "rules": {"hand_size": 3}, "hand": "R5 G5 B9", "top": "Y5"}
    record["moves"] = [{"me": "G5"}]
    found = [uno_sim.review(record, seed=seed, **QUICKLY).decisions for seed in range(10)]
    assert not any(each.mistake.any() for each in found)


def test_roll_outs_alone_do_not_make_a_trained_judges_own_move_a_mistake():
    position = Position(["R5 RS B3 G7 W", 5], "R3")
    own, wild = [position.choice_of("champion")], [Card("W"), uno_sim.BLUE]
    assert own != wild[:1]

    def is_one(choices, judge):
        verdict = verdict_on(position, move_made(position, choices), judge, 1000, 0)
        return is_mistake(verdict._replace(cost=Estimate(0.2, 0.001, 1000)), family=1)

    assert not is_one(own, "champion")
    assert is_one(wild, "champion")
    assert is_one([position.choice_of("heuristic")], "heuristic")


def test_a_chance_to_draw_is_told_apart_and_costs_nothing():
    """The 5 lets the rival go out."""
    position = Position(["R5 Y1 Y2", "G5"], "R3", rules="official")
    verdict = verdict_on(position, move_made(position, [Card("R5")]), "heuristic", 200_000, 0)
    assert (verdict.best, verdict.cost.value) == ("lay red 5", 0)
    assert verdict.drawing.interval[0] > 0.05


def test_a_record_with_no_move_yet_has_no_choices():
    found = uno_sim.review(THROWN_AWAY | {"moves": []}, **QUICKLY)
    assert found.decisions.empty and "0 choices" in repr(found)


@pytest.mark.parametrize(
    ("rules", "hand", "card"),
    [
        ({}, "R5 R5 W", "red 5"),  # which may be doubled
        ({"doubles": False, "sets": True}, "R5 G5 W", "red 5"),
        ({"seven_zero": True}, "R7 G1 W", "red 7"),
        ({}, "W W+4 G1", "wild"),
        ({}, "W W+4 G1", "wild draw four"),
    ],
)
def test_a_record_may_stop_halfway_through_a_move(rules, hand, card):
    record = {"rules": rules | {"hand_size": 3}, "players": ["me", "Ann", "Bob"], "top": "R3"}
    found = uno_sim.review(record | {"hand": hand, "moves": [{"me": card}]}, **QUICKLY)
    assert list(found.decisions.move) == [f"lay {card}"]
    assert not found.decisions.best[0].startswith(f"lay {card},")


def test_the_command_says_what_python_says_and_writes_the_page(tmp_path):
    file, page = tmp_path / "game.yaml", tmp_path / "game.html"
    YAML().dump(THROWN_AWAY, file)
    typed = ["review", str(file), "--strategy", "heuristic", "--jobs", "1", "--html", str(page)]
    result = CliRunner().invoke(cli, typed, catch_exceptions=False)
    assert result.stdout.startswith(repr(uno_sim.review(file, **QUICKLY)))
    assert "Better: lay red skip." in page.read_text(encoding="utf-8")
    over_itself = CliRunner().invoke(cli, [*typed[:-1], str(file)])
    assert over_itself.exit_code == 2 and "the record itself" in over_itself.stderr


def test_workers_change_nothing_and_house_rules_reach_the_roll_outs(tmp_path):
    alone = uno_sim.review(THROWN_AWAY, **QUICKLY).decisions
    assert uno_sim.review(THROWN_AWAY, **QUICKLY | {"jobs": 2}).decisions.equals(alone)
    (tmp_path / "ban.py").write_text(
        "import uno_sim\n"
        "class Ban(uno_sim.HouseRule):\n"
        "    compiled = False\n"
        "    def allows(self, table, card):\n"
        "        return card.rank != uno_sim.SKIP\n"
    )
    rules = THROWN_AWAY["rules"] | {"house_rules": [str(tmp_path / "ban.py")], "max_turns": 12}
    banned = uno_sim.review(THROWN_AWAY | {"rules": rules}, **QUICKLY | {"jobs": 2})
    assert "lay red skip" not in set(banned.decisions.best)


def test_what_is_for_a_run_is_refused():
    with pytest.raises(InputError, match="player: this is for a run"):
        uno_sim.review(THROWN_AWAY, "Ann")


FACING = {"top": "red W+4", "colour_before": "blue", "owed": 4, "rules": "official"}


@pytest.mark.parametrize(
    ("hands", "keys", "made", "best", "kind", "reason"),
    [
        ("R5 B3 R6 R7", {}, "blue 3", "red 5", "which card", "no blue to follow with"),
        ("R5 W G1", {}, "wild, name red", "red 5", "spending a wild", "spends a wild"),
        ("G1 G2 W B1", {}, "wild, name blue", "wild, name green", "colour", "only 1 blue"),
        ("R5 RS G1 G2", {}, "red skip", "red 5", "spending an action", "your red skip"),
        ("R5 RS G1 G2", {"next": 1}, "red 5", "red skip", "holding back", "seat 1 play, who has"),
        ("R5 G1", {"rules": "official"}, "draw", "red 5", "drawing", "take a card"),
        ("R5 W+4 G1", {"rules": "official"}, "name red", "red 5", "a wild", "you hold red"),
        ("R+2 G1", {"top": "B+2", "owed": 2}, "draw 2", "red draw two", "answer", "passed on"),
        ("R1 G1", FACING, "challenge", "draw 4", "challenge", "a bluff in 7%"),
        ("R7 G1", {"rules": {"seven_zero": True}}, "seat 2", "seat 1", "whose", "seat 2 has 6"),
    ],
)
def test_a_reason_says_what_differs(hands, keys, made, best, kind, reason):
    keys = {"top": "R3", **keys}
    judge = Judge(Position([hands, keys.pop("next", 5), 6], **keys), "random")
    made, best = (
        min((move for move in judge.moves if move.name.endswith(each)), key=lambda m: len(m.name))
        for each in (made, best)
    )
    assert kind in kind_of(judge.position, made, best)
    assert reason in reason_against(judge, made, best, bluffs=0.07)
