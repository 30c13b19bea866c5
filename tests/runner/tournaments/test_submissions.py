"""One submission never stops a class, whatever it does and whenever it does it."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import uno_sim
from uno_sim.workers import timeouts
from uno_sim.workers.loading.submissions import expand

BOT = """\
import ctypes, os, signal, time, uno_sim
{top}
class Bot(uno_sim.Strategy):
    def prepare(self):
        {prepare}
    def score(self, view, card):
        {score}
        return card.points
{end}
"""
SOUND = ["random", "hold_wilds"]
KEYS = {"games": 24, "seats": 2, "quiet": True, "report": False}


def bot(path, **parts):
    path.parent.mkdir(exist_ok=True)
    path.write_text(
        BOT.format(**{"top": "", "prepare": "pass", "score": "pass", "end": ""} | parts)
    )
    return str(path)


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("stage", "deed", "reason"),
    [
        ("top", "time.sleep(1000)", r"bad\.py failed to load: it hung.*`time_limit`"),
        ("top", "os._exit(3)", r"failed to load: it ended the Python process \(exit status 3\)"),
        ("top", "raise KeyboardInterrupt", r"bad\.py, line 2: KeyboardInterrupt"),
        ("top", "uno_sim.Strategy.jump_in = None", r"bad\.py changes Strategy\.jump_in"),
        ("prepare", "time.sleep(1000)", "bad failed in prepare: it hung"),
        ("prepare", "ctypes.CDLL(None).abort()", r"in prepare: it crashed the Python process"),
        ("prepare", "input()", "bad raised EOFError in prepare"),
        ("score", "os._exit(0)", r"bad ended the Python process \(exit status 0\)"),
        ("score", "os.kill(os.getpid(), signal.SIGTERM)", "bad ended the Python process"),
        ("score", "raise KeyboardInterrupt", "bad raised KeyboardInterrupt"),
    ],
)
def test_it_is_named_and_the_rest_are_rated(tmp_path, monkeypatch, stage, deed, reason):
    if "CDLL" in deed and sys.platform == "win32":
        deed = "os.abort()"
    monkeypatch.setattr(timeouts, "_LEAST_LOAD_SECONDS", 1)
    entrants = [bot(tmp_path / "bad.py", **{stage: deed}), *SOUND]
    results = uno_sim.tournament(entrants, on_error="disqualify", time_limit=1, jobs=1, **KEYS)
    assert results.disqualified.player.tolist() == ["bad"]
    assert re.search(reason, results.disqualified.reason.item())
    pd.testing.assert_frame_equal(results.ratings, uno_sim.tournament(SOUND, **KEYS).ratings)


def test_its_settings_do_not_fail_the_others(tmp_path):
    settings = "np.seterr(all='raise'); warnings.simplefilter('error'); sys.setrecursionlimit(60)"
    settings += "; sys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding='utf-8')"
    strict = bot(tmp_path / "strict.py", top=f"import io, sys, warnings, numpy as np; {settings}")
    noisy = "np.float64(1) / 0; sys.stderr.write('')"
    loose = bot(tmp_path / "loose.py", top="import sys, numpy as np", score=noisy)
    results = uno_sim.tournament([strict, loose], on_error="disqualify", jobs=1, **KEYS)
    assert set(results.ratings.player) == {"strict", "loose"}


def test_none_of_a_tournaments_files_runs_in_this_process(tmp_path):
    note = f"open({str(tmp_path / 'ran')!r}, 'a').write(f'{{os.getpid()}} ')"
    file = bot(tmp_path / "bot.py", top=note, prepare=note, score=note)
    searching = {"strategy": "search", "params": {"policy": file, "budget": 1}}
    uno_sim.check({"entrants": [file, searching]})
    for games in (4, 8):  # the second run goes on from the first
        uno_sim.tournament([file, "random"], jobs=1, out="out", **KEYS | {"games": games})
    uno_sim.tournament([file, "random"], jobs=1, **KEYS)
    assert str(os.getpid()) not in (tmp_path / "ran").read_text().split()

    (tmp_path / "ran").unlink()
    uno_sim.simulate(entrants=[file, "random"], jobs=1, games=4)
    assert set((tmp_path / "ran").read_text().split()) == {str(os.getpid())}


def test_a_class_of_the_same_file_can_be_a_parameters_default(tmp_path):
    copycat = "class Copy(Bot):\n    model: str = uno_sim.parameter(Bot, strategy=True)"
    entrants = [bot(tmp_path / "bot.py", end=copycat), "random"]
    apart = uno_sim.tournament(entrants, jobs=1, **KEYS)
    assert apart.games.equals(uno_sim.simulate(entrants=entrants, jobs=1, games=24).games)


@pytest.mark.parametrize("play", [uno_sim.tournament, uno_sim.simulate])
def test_each_keeps_a_change_of_folder_to_itself(tmp_path, play):
    move = "os.chdir(os.path.dirname(__file__))"
    at_home = "assert os.path.samefile('.', os.path.dirname(__file__))"
    entrants = [
        bot(tmp_path / "a/early.py", top=move, prepare=at_home, score=at_home),
        bot(tmp_path / "b/middle.py", prepare=move, score=at_home),
        bot(tmp_path / "c/late.py", score=move),
        bot(tmp_path / "still.py", top=at_home, prepare=at_home, score=at_home),
    ]
    where = {"out": "out", "report": False} if play is uno_sim.tournament else {}
    play(entrants, games=8, jobs=1, **where)
    assert Path.cwd() == tmp_path
    assert list(tmp_path.rglob("ratings.csv")) == [tmp_path / "out/ratings.csv"] * bool(where)


def test_a_change_of_folder_gets_a_warning(tmp_path, capsys):
    uno_sim.simulate([bot(tmp_path / "mover.py", top="os.chdir('..')")], seats=2, games=2, jobs=1)
    assert capsys.readouterr().err.count("mover.py changes the current folder") == 1


@pytest.mark.parametrize("play", [uno_sim.tournament, uno_sim.simulate])
@pytest.mark.parametrize("itself", ["Bot", "__file__"])
def test_one_that_tries_itself_out_as_it_loads_plays(tmp_path, play, itself):
    trial = f"assert len(uno_sim.simulate([{itself}, 'random'], games=6).games) == 6"
    results = play([bot(tmp_path / "bot.py", end=trial), "random"], games=4, jobs=1)
    assert set(results.players.player) == {"bot", "random"}


def test_the_command_takes_files_named_like_pythons_own_and_ends_quietly(tmp_path):
    bot(tmp_path / "random.py", end="uno_sim.simulate([Bot, 'random'], games=2)")
    bot(tmp_path / "queue.py")
    command = [sys.executable, "-P", "-m", "uno_sim", "tournament", ".", "--games=4", "--jobs=1"]
    ran = subprocess.run([*command, "--no-report"], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    assert "Warning" not in ran.stderr
    assert set(uno_sim.load("results/tournament").ratings.player) == {"random", "queue"}


def test_whatever_a_scan_passes_over_gets_a_warning(tmp_path, capsys):
    passed_over = ["LOUD.PY", "test_bot.py", "bot.py.txt", "_shy.py", "plain", "work.ipynb"]
    passed_over += ["all.zip", "ann/bot.py.txt", "bob/test_bot.py"]
    for name in (*passed_over, "good.py", "bob/bot.py"):
        bot(tmp_path / name)
    (tmp_path / "blank.py").write_text("\n")
    for name in ("marks.csv", "README.md", "notes.txt", "__init__.py", ".DS_Store"):
        (tmp_path / name).write_text("nothing to play")
    found = {Path(file).relative_to(tmp_path).as_posix() for file in expand(".", tmp_path)}
    assert found - {"LOUD.PY"} == {"good.py", "bob/bot.py"}  # Windows does not mind the case
    warned = re.findall(r"Warning: (\S+) (.*), so it does not enter", capsys.readouterr().err)
    reasons = {Path(path).relative_to(tmp_path).as_posix(): why for path, why in warned}
    assert sorted(reasons) == sorted({*passed_over, "blank.py", "ann"} - found)
    assert len(warned) == len(reasons)
    assert reasons["blank.py"] == "is empty"


def test_brackets_in_a_files_name_make_no_glob(tmp_path):
    bot(tmp_path / "bot[1].py")
    assert expand("bot[1].py:Bot", tmp_path) == ["bot[1].py:Bot"]


def test_a_file_that_cannot_be_read_fails_alone(tmp_path, monkeypatch):
    monkeypatch.setattr("uno_sim.workers.loading.bundle.LARGEST_FILE", 1000)
    files = [bot(tmp_path / "huge.py", end="#" * 1000), bot(tmp_path / "small.py")]
    assert expand(".", tmp_path) == files


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere every file's name is Unicode")
def test_names_in_another_encoding_are_rated_listed_and_replayed(tmp_path):
    for name, score in ((b"caf\xe9", "pass"), (b"caf\xe8", "pass"), (b"\xe9chec", "1 / 0")):
        bot(tmp_path / "class" / os.fsdecode(name + b".py"), score=score)
    for name in (b"Ren\xe9", b"Zo\xeb"):
        bot(tmp_path / "class" / os.fsdecode(name) / "bot.py")
    (tmp_path / "class" / os.fsdecode(b"cass\xe9.py")).write_text("def (")
    keys = KEYS | {"on_error": "disqualify", "out": "out", "jobs": 1}
    uno_sim.tournament(["class"], **keys)
    results = uno_sim.load("out")
    assert set(results.ratings.player) == {r"caf\xe9", r"caf\xe8", r"Ren\xe9", r"Zo\xeb"}
    assert set(results.disqualified.player) == {r"\xe9chec", r"cass\xe9"}
    assert str(results.replay(0)).encode()
    assert len(uno_sim.tournament(["class"], **keys | {"games": 48}).games) == 48
