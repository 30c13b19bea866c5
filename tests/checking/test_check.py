import itertools
import random
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from workers.loading.submitted import submission, write

import uno_sim
from uno_sim import DRAW, DRAW_TWOS, BatchStrategy, HouseRule, Strategy
from uno_sim.checking import conformance
from uno_sim.checking.cases import cases
from uno_sim.cli import cli
from uno_sim.experiment.config.read import read_experiment
from uno_sim.rules.options import OPTIONS, TRAITS

FEW = {"games": 72}
DECISIONS = ("lay", "lay_drawn", "answer_draw", "double", "jump_in", "name_colour", "swap")
DECISIONS += ("extend_set", "name_roulette", "score_roulette", "name_target")


class Sound(Strategy):
    def score(self, view, card):
        return card.points + view.random()


class SoundBatch(BatchStrategy):
    def score(self, views, cards):
        return cards.points


class AlwaysDraws(Strategy):
    def lay(self, view):
        return DRAW if view.can_draw else view.playable


@pytest.mark.parametrize("strategy", [Sound, SoundBatch, AlwaysDraws])
def test_a_sound_strategy_passes(strategy):
    checked = uno_sim.check(strategy, **FEW)
    assert checked, checked
    assert "games a second" in checked.findings[-1], "it has no note"


@pytest.mark.parametrize("seed", range(8))
def test_the_cases_have_every_sample_of_every_option_and_table_size(seed):
    every = cases(seed)
    read = [read_experiment(case.keys | {"players": ["random"]}).settings[0] for case in every]
    assert {each.seats for each in read} == set(range(2, 11))
    assert {case.in_matches for case in every} == {False, True}
    for key, option in (OPTIONS | TRAITS).items():
        given = [(case.keys | case.keys["rules"]).get(key) for case in every]
        assert key in ("max_turns", "target") or all(each in given for each in option.samples), key
    assert sum(each.variants[0].rules.deck.has_classic_kinds for each in read) > len(read) / 2


@pytest.mark.parametrize("decision", DECISIONS)
def test_a_fault_in_any_decision_is_found(decision):
    def fail(self, view):
        raise KeyError(decision)

    if decision in ("lay_drawn", "double", "jump_in", "score_roulette"):
        fail = lambda self, view, other: {}[decision]  # noqa: E731

    checked = uno_sim.check(type("Faulty", (Sound,), {decision: fail}), **FEW)
    assert not checked
    assert f"raised KeyError: '{decision}'" in checked.failure


class ByTable(Strategy):
    def score(self, view, card):
        return np.arange(54)[card]


class ByColumns(BatchStrategy):
    def score(self, views, cards):
        return views.hand @ np.arange(54) * cards.points % 7


class OnlyStacks(Strategy):
    """It forgets that a Skip may answer a draw card."""

    def score(self, view, card):
        return 0

    def answer_draw(self, view):
        return (
            view.playable - uno_sim.ACTIONS | view.playable & DRAW_TWOS if view.playable else DRAW
        )


class Declines(Sound):
    def cannot_play(self, rules):
        return None if rules.edition == "no_mercy" else "it knows only No Mercy"


@pytest.mark.parametrize(
    ("strategy", "note"),
    [
        (ByTable, "go by what a card does"),
        (ByColumns, "go by what a card does"),
        (Declines, "it knows only No Mercy"),
    ],
)
def test_one_that_cannot_play_some_rules_passes_with_a_note(strategy, note):
    checked = uno_sim.check(strategy, **FEW)
    assert checked, checked
    assert "note: it cannot play" in repr(checked)
    assert note in repr(checked)


def test_flip_is_tried_on_its_dark_side_too():
    class FearsTheDark(Strategy):
        def score(self, view, card):
            return 1 / (not view.dark)

    assert "ZeroDivisionError" in uno_sim.check(FearsTheDark, **FEW).failure


def test_one_that_does_not_decline_some_rules_must_play_them():
    class DeclinesAll(Sound):
        def cannot_play(self, rules):
            return "never"

    assert "chose nothing in answer_draw" in uno_sim.check(OnlyStacks, **FEW).failure
    assert "played none of the rules" in uno_sim.check(DeclinesAll, **FEW).failure


def test_a_method_that_is_never_called_is_among_the_findings():
    with pytest.warns(UserWarning, match="never called"):
        slip = type("Slip", (Sound,), {"jumpin": lambda self, view, card: False})
    assert "warning: Slip.jumpin is never called" in repr(uno_sim.check(slip, games=1))


def test_it_says_whether_a_long_run_would_compile_it():
    class Chatty(Strategy):
        def score(self, view, card):
            return len(view.to_json())

    assert "compiles: a long run" in repr(uno_sim.check(Sound, games=1))
    assert "stays plain Python" in (checked := repr(uno_sim.check(Chatty, games=1)))
    assert "return len(view.to_json())" in checked


def rule(method, body):
    return type("Rule", (HouseRule,), {method: body})


@pytest.mark.parametrize(
    ("given", "passes", "found"),
    [
        (rule("after_lay", lambda self, table, card: table.draw(-1, card.rank == 5)), True, "runs"),
        (rule("allows", lambda self, table, card: True), True, "changed none"),
        (rule("allows", lambda self, table, card: False), True, "unfinished"),
        (rule("before_turn", lambda self, table: table.hand_sizes[3]), False, "IndexError"),
        (rule("allows", lambda self, table, card: random.random() < 0.9), False, "table.random()"),
    ],
)
def test_a_house_rule_is_checked_too(given, passes, found, monkeypatch):
    if found == "unfinished":  # such games are long
        monkeypatch.setattr(conformance, "cases", lambda seed: cases(seed)[:1])
    checked = uno_sim.check(given, games=1)
    assert checked.passed == passes, checked
    assert found in repr(checked)


def test_a_rule_under_which_no_game_ends_is_not_tried_in_matches(monkeypatch):
    monkeypatch.setattr(conformance, "cases", lambda seed: cases(seed)[3:4])
    assert cases(0)[3].in_matches
    checked = uno_sim.check(rule("allows", lambda self, table, card: False), games=1)
    assert "in 1 game under 1 set" in repr(checked)


def test_time_cuts_even_the_first_round_short():
    (spec,) = read_experiment({"players": [Sound], "seats": 2}).settings[0].variants[0].players
    found = "\n".join(conformance.ConformanceTest(spec, seconds=0).findings(None, 0))
    assert "under 1 set of rules" in found
    assert f"{len(cases(0)) - 1} sets of rules were not tried" in found


class OwnDice(Strategy):
    def score(self, view, card):
        return random.random()


CALLS, SEEN, DICE = itertools.count(), [], np.random.default_rng()


class KeepsAList(Strategy):
    def score(self, view, card):
        SEEN.append(card)
        return len(SEEN) % 3


class OwnGenerator(Strategy):
    def score(self, view, card):
        return DICE.random()


class LogsItsDice(Strategy):
    def score(self, view, card):
        SEEN.append(np.random.rand())
        return SEEN[-1]


@pytest.mark.parametrize("strategy", [OwnDice, OwnGenerator, LogsItsDice])
def test_a_random_strategy_passes_with_a_note(strategy):
    checked = uno_sim.check(strategy, games=1)
    assert checked, checked
    assert "note: it is random" in repr(checked)
    assert "repeatable:" not in repr(checked)


class SharesACounter(Strategy):
    def score(self, view, card):
        return next(CALLS) % 3


class ReadsItsRow(BatchStrategy):
    def score(self, views, cards):
        return cards.points * (-1) ** views.slot


class Overflows(Strategy):
    compiled = True

    def score(self, view, card):
        return card.points * 10**18 % 7


class FailsToPrepare(Sound):
    def prepare(self):
        raise KeyError("weights")


@pytest.mark.parametrize(
    ("strategy", "failure"),
    [
        (KeepsAList, "went differently"),
        (SharesACounter, "went differently"),
        (ReadsItsRow, "went differently"),
        (Overflows, "10**18"),
        (FailsToPrepare, "in prepare"),
    ],
)
def test_what_would_spoil_a_run_is_found(strategy, failure):
    assert failure in uno_sim.check(strategy, **FEW).failure


def test_the_command_goes_through_all_and_exits_with_the_worst(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    submission(tmp_path / "good", 0)
    submission(tmp_path / "bad", "1 / 0")
    write(tmp_path, {"fine.yaml": "players: [good/mine.py, random]", "typo.yaml": "playrs: [a]"})

    def check(*files):
        return CliRunner().invoke(cli, ["check", "--games=24", *files])

    assert check("good", "fine.yaml").exit_code == 0
    assert check("bad/mine.py", "fine.yaml").exit_code == 1
    ran = check("typo.yaml", "bad/mine.py", "absent.py", "fine.yaml")
    assert ran.exit_code == 2
    for part in ("Did you mean 'players'", "ZeroDivisionError", "no file", "fine.yaml passes"):
        assert part in ran.stdout
    assert not (tmp_path / "results").exists()


def test_debug_opens_the_debugger_where_it_failed(tmp_path):
    command = [sys.executable, "-m", "uno_sim", "check", submission(tmp_path, "1 / 0"), "--debug"]
    typed = "p 'at', card.points >= 0\nq\n"
    ran = subprocess.run(command, input=typed, capture_output=True, text=True)
    assert "('at', True)" in ran.stdout
    assert ran.returncode == 1


def test_each_strategy_of_a_file_is_checked(tmp_path):
    classes = {"Good": "card.points", "Bad": "1 / 0", "Fine": "0"}
    source = "from uno_sim import Strategy\n" + "".join(
        f"class {name}(Strategy):\n    def score(self, view, card): return {score}\n"
        for name, score in classes.items()
    )
    source += "from uno_sim import HouseRule\nclass Kind(HouseRule):\n"
    source += "    def allows(self, table, card): return card.rank != 5\n"
    checked = uno_sim.check(write(tmp_path, {"three.py": source}), games=24, debug="false")
    assert not checked
    assert {"Good passes.", "Fine passes.", "Its house rule passes."} <= set(checked.findings)
    assert checked.failure.startswith("Bad FAILS.")


def test_a_file_that_ends_its_process_is_named_and_the_next_is_checked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    submission(tmp_path / "a", "__import__('os')._exit(0)")
    submission(tmp_path / "b", 0)
    ran = CliRunner().invoke(cli, ["check", "--games=24", "a/mine.py", "b/mine.py"])
    assert ran.exit_code == 1
    assert ran.stdout.startswith("a/mine.py FAILS.")
    assert "mine passes." in ran.stdout


def test_a_folder_has_its_house_rules_checked_too(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    broken = "from uno_sim import HouseRule\nclass Kind(HouseRule):\n    def allows(self):\n"
    write(tmp_path, {"class/kind.py": broken + "        pass\n"})
    write(tmp_path, {"class/ann/kind.py": broken, "class/ann/notes.txt": ""})
    (tmp_path / "empty").mkdir()
    ran = CliRunner().invoke(cli, ["check", "empty", "class"])
    names = [line.split()[0] for line in ran.stdout.splitlines() if line.endswith(" FAILS.")]
    assert names == ["empty", "class/kind.py", "class/ann/kind.py"]
    assert "IndentationError" in uno_sim.check("class/ann").failure
