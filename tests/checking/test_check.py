import itertools
import random
import subprocess
import sys

import pytest
from click.testing import CliRunner
from loading.submitted import submission, write

import uno_sim
from uno_sim import DRAW, BatchStrategy, Strategy
from uno_sim.checking.cases import cases
from uno_sim.cli import cli
from uno_sim.experiment.config.read import read_experiment
from uno_sim.rules import OPTIONS

FEW = {"games": 72}
DECISIONS = ("lay", "lay_drawn", "answer_draw", "double", "jump_in", "name_colour", "swap")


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
    assert "games a second" in checked.findings[-1]


@pytest.mark.parametrize("seed", range(5))
def test_the_cases_have_every_option_and_table_size(seed):
    read = [read_experiment(case) for case in cases({"strategy": Sound}, 1, seed)]
    rules = [each.settings[0].variants[0].rules for each in read]
    assert {each.settings[0].seats for each in read} == set(range(2, 11))
    assert {each.matches for each in read} == {False, True}
    for key, choices in ((k, o.enum) for k, o in list(OPTIONS.items())[:17] if o.enum):
        assert {getattr(each, key).upper() for each in rules} == set(choices.__members__)


@pytest.mark.parametrize("decision", DECISIONS)
def test_a_fault_in_any_decision_is_found(decision):
    def fail(self, *_):
        raise KeyError(decision)

    checked = uno_sim.check(type("Faulty", (Sound,), {decision: fail}), **FEW)
    assert not checked
    assert f"raised KeyError: '{decision}'" in checked.failure


class OwnDice(Strategy):
    def score(self, view, card):
        return random.random()


CALLS = itertools.count()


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
        (OwnDice, "went differently"),
        (SharesACounter, "went differently"),
        (ReadsItsRow, "went differently"),
        (Overflows, "other games compiled"),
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
    checked = uno_sim.check(write(tmp_path, {"three.py": source}), games=24, debug="false")
    assert not checked
    assert {"Good passes.", "Fine passes."} <= set(checked.findings)
    assert checked.failure.startswith("Bad FAILS.")


def test_a_file_that_ends_its_process_is_named_and_the_next_is_checked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    submission(tmp_path / "a", "__import__('os')._exit(0)")
    submission(tmp_path / "b", 0)
    ran = CliRunner().invoke(cli, ["check", "--games=24", "a/mine.py", "b/mine.py"])
    assert ran.exit_code == 1
    assert ran.stdout.startswith("a/mine.py FAILS.")
    assert "mine passes." in ran.stdout
