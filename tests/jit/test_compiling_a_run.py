"""Before a run, what is missing compiles side by side, and the user sees what is left."""

import math
import os
import re
import secrets
import subprocess
import sys
from itertools import pairwise

import pytest

import uno_sim
from uno_sim.jit import cache
from uno_sim.players.simulator import specialising

pytestmark = pytest.mark.skipif(cache.compiler_is_off(), reason="nothing is compiled")

BOT = """
from uno_sim import Strategy

class {name}(Strategy):
    compiled = True

    def score(self, view, card):
        return {score} + {unique}
"""
PROGRAM = """
import sys, uno_sim
uno_sim.simulate(["one.py", "two.py"], games=20, jobs={jobs})
print("numba" in sys.modules)
"""


def write_bots(folder, *scores):
    for name, score in zip(("One", "Two"), scores, strict=True):
        source = BOT.format(name=name, score=score, unique=secrets.randbits(40))  # in no cache
        (folder / f"{name.lower()}.py").write_text(source)


def run(folder, jobs):
    command = [sys.executable, "-c", PROGRAM.format(jobs=jobs)]
    wide = os.environ | {"COLUMNS": "200"}
    return subprocess.run(command, cwd=folder, env=wide, capture_output=True, text=True)


def test_workers_compile_what_is_missing_and_a_later_run_says_nothing(tmp_path):
    write_bots(tmp_path, "card.points", "-card.points")
    first, second = run(tmp_path, jobs=2), run(tmp_path, jobs=2)
    assert first.stderr.count("Compiling") == 1
    assert "One and Two; later runs" in first.stderr
    left = [set(names.strip().split(", ")) for names in re.findall("left: (.*)", first.stderr)]
    assert left[0] >= {"One", "Two"}
    assert all(later <= earlier for earlier, later in pairwise(left[:-1]))
    assert (len(left[-2]), left[-1]) == (1, {"nothing"})
    assert first.stdout.split() == [str(sys.platform == "win32")]
    assert (second.returncode, "ompil" in second.stderr) == (0, False)


def test_the_first_strategy_that_fails_is_the_one_named(tmp_path):
    write_bots(tmp_path, "card.weight", "card.height")
    assert "one cannot be compiled" in run(tmp_path, jobs=2).stderr.lower()


def test_a_long_run_gets_code_of_its_own_which_plays_the_same_games(monkeypatch):
    def play():
        players, rules = ["hold_wilds", "random"], {"hand_size": 6}
        return uno_sim.simulate(players, seats=3, games=8400, rules=rules, jobs=1, quiet=True).games

    def note(entry, known):
        address = address_of(entry, known)
        used.append((entry.what, known.get("Rulebook.seats")))
        return address

    used, address_of = [], cache.EntryPoint._address
    with monkeypatch.context() as patch:
        patch.setattr(specialising, "FEWEST_EPISODES", math.inf)
        general = play()
    with monkeypatch.context() as patch:
        patch.setattr(specialising, "GAMES_TO_REPAY", 8400)
        assert play().equals(general)
    monkeypatch.setattr(cache.EntryPoint, "_address", note)
    monkeypatch.setattr(cache, "_compile", None)
    assert play().equals(general)
    assert {what for what, seats in used if seats == 3} >= {"the engine", "HoldWilds", "Random"}
