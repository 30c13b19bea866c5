"""A house rule that fails is named, and no player pays for it."""

import time

import numpy as np
import pytest

import uno_sim
from uno_sim import HouseRule, InputError, Strategy
from uno_sim.errors import HouseRuleError, UnsupportedRules

HERE = {"games": 8, "jobs": 1, "quiet": True}
RULE = """\
import os, time, uno_sim
class Rule(uno_sim.HouseRule):
    compiled = {compiled}
    def before_turn(self, table):
        {body}
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def rule_file(folder, body, compiled=False):
    (folder / "random.py").write_text(RULE.format(body=body, compiled=compiled))
    return {"house_rules": ["random.py"]}  # the name of a player too


def play(rule, **keys):
    return uno_sim.simulate(["random"] * 2, rules={"house_rules": [rule]}, **HERE | keys)


@pytest.mark.parametrize(
    ("method", "deed", "message"),
    [
        ("allows", lambda table: None, "`allows` returned None"),
        ("allows", lambda table: table.draw(0, 1), "`allows` only answers"),
        ("before_turn", lambda table: table.skip(1), "belong in `after_lay`"),
        ("before_turn", lambda table: table.draw(0, -1), "a whole number from 0"),
        ("before_turn", lambda table: table.draw(0, 1.5), "a whole number from 0"),
        ("before_turn", lambda table: table.draw(2, 1), "IndexError"),
        ("before_turn", lambda table: table.draw(0.5, 1), "raised"),
        ("after_lay", lambda table: table.swap_hands(0, -3), "IndexError"),
        ("after_lay", lambda table: exit(), "SystemExit"),
        ("after_lay", lambda table: time.sleep(0.05) or 1 / 0, "ZeroDivisionError"),
    ],
)
def test_a_slip_names_the_rule_and_the_game(method, deed, message):
    rule = type("Mine", (HouseRule,), {method: lambda self, table, *_: deed(table)})
    with pytest.raises(HouseRuleError, match=f"(?s)^The house rule Mine .*{message}") as raised:
        play(rule)
    assert message in str(raised.value)
    assert (raised.value.player, raised.value.game is None) == ("Mine", False)


def test_a_table_cannot_be_used_after_its_call():
    class Keeps(HouseRule):
        def before_turn(self, table):
            kept.append(table)

    kept = []
    play(Keeps)
    for deed in (lambda t: t.draw(0, 1), lambda t: t.reverse(), lambda t: t.swap_hands(0, 1)):
        with pytest.raises(RuntimeError, match="used after its call"):
            deed(kept[0])


def test_a_class_that_could_do_nothing_is_refused_with_the_likely_cause():
    with pytest.warns(UserWarning, match="Did you mean after_lay"):

        class Typo(HouseRule):
            def afterlay(self, table, card): ...

    with pytest.raises(InputError, match="defines none of `allows`"):
        play(Typo)


@pytest.mark.parametrize(
    ("body", "compiled", "message"),
    [
        ("table.draw(table.turns, 0)", True, r"raised IndexError.*\n.*random\.py, line 5: table"),
        ("open('f')", True, r"compiled(.|\n)*random\.py, line 5"),
        ("time.sleep(1000)", False, "hung: it took more than 0.5 seconds over one call"),
        ("while table.seats: pass", True, "hung: it took more than 0.5 seconds over one call"),
        ("os._exit(3)", False, "ended the Python process"),
    ],
)
def test_it_stops_a_tournament_and_disqualifies_nobody(project, body, compiled, message):
    keys = {"rules": rule_file(project, body, compiled), "on_error": "disqualify"}
    with pytest.raises(HouseRuleError, match=f"^The house rule random .*{message}"):
        uno_sim.tournament(["random"] * 3, time_limit=0.5, **HERE | keys)


def test_one_that_fails_to_load_or_prepare_makes_no_folder(project):
    experiment = {"players": ["random"], "seats": 2, "rules": rule_file(project, "pass")}
    with (project / "random.py").open("a") as source:
        source.write("    def prepare(self): 1 / 0\n")
    with pytest.raises(HouseRuleError, match=r"The house rule random raised Zero.* in prepare"):
        uno_sim.run(experiment, out="out", **HERE)
    keys = {"rules": rule_file(project, "("), "on_error": "disqualify", "out": "out"}
    with pytest.raises(InputError, match=r"random\.py, line 5: SyntaxError"):
        uno_sim.tournament(["random"] * 3, **HERE | keys)
    assert not (project / "out").exists()


def test_a_players_failure_is_still_the_players(project):
    class Bad(Strategy):
        def lay(self, view):
            return 1 / 0

    keys = {"rules": rule_file(project, "table.draw(0, 0)"), "on_error": "disqualify"}
    results = uno_sim.tournament([Bad, "random", "random"], **HERE | keys)
    assert results.disqualified.player.tolist() == ["Bad"]


def test_a_failure_within_a_players_trial_games_is_still_the_rules():
    class Late(HouseRule):
        def before_turn(self, table):
            assert table.turns < 12

    searching = {"strategy": "search", "params": {"budget": 4}}
    with pytest.raises(HouseRuleError, match=r"(?s)search was trying out.*house rule Late raised"):
        uno_sim.simulate([searching], seats=2, rules={"house_rules": [Late]}, **HERE)


class Table54(Strategy):
    worth = np.arange(54)

    def score(self, view, card):
        return self.worth[card]


class Picky(Strategy):
    def cannot_play(self, rules):
        return "it knows no sets. Give it an `extend_set`." if rules.sets else None

    def lay(self, view):
        return view.playable


@pytest.mark.parametrize(
    ("player", "vary", "message"),
    [
        (Picky, {"sets": [False, True]}, "Picky cannot play these rules: it knows no sets.*True"),
        (Table54, {"edition": ["classic", "swap_hands"]}, "Table54 .*To adapt it.*swap_hands"),
    ],
)
def test_a_player_that_cannot_play_a_variant_is_refused_before_the_run(
    project, player, vary, message
):
    with pytest.raises(UnsupportedRules, match=f"(?s){message}"):
        uno_sim.run({"players": [player, "random"], "vary": vary}, out="out", **HERE)
    assert not (project / "out").exists()
    keys = {"vary": vary, "on_error": "disqualify"}
    results = uno_sim.tournament([player, "random", "random"], **HERE | keys)
    assert results.disqualified.player.tolist() == [player.__name__]
