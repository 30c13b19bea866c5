"""Exit statuses, and what goes to which stream."""

import io
import subprocess
import sys
import warnings
from pathlib import Path

import pytest
from click.testing import CliRunner

import uno_sim
import uno_sim.cli
from uno_sim.cli import cli
from uno_sim.rules.options import OPTIONS, TRAITS

FILE = "players: [high_first, random]\ngames: 20\n"
PICKY = """
from uno_sim import InputError, Strategy

class Picky(Strategy):
    mood: str = "calm"

    def prepare(self):
        if self.mood != "calm":
            raise InputError("mood must be calm.")

    def score(self, view, card):
        return 0
"""
QUICK = ("--jobs", "1", "--no-report")


@pytest.fixture(autouse=True)
def beside_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("small.yaml").write_text(FILE)


def invoke(*arguments):
    return CliRunner().invoke(cli, arguments, catch_exceptions=False)


def test_results_go_to_stdout_and_warnings_to_stderr():
    flags = ("--games", "1e2", "--seed", "4", "--seats", "3", "--set", "vary.target=[100, 200]")
    done = invoke("run", "small.yaml", *flags, *QUICK)
    results = uno_sim.load("results/small")
    assert done.exit_code == 0
    assert done.stdout == f"{results!r}\n"
    assert "Warning: --set vary.target: target can't matter" in done.stderr
    assert results.summary.games.tolist() == [102, 102]
    assert results.manifest["experiment"]["seed"] == 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rnu"], "Did you mean 'run'"),
        (["run"], "Missing argument"),
        (["run", "smal.yaml"], "Did you mean small.yaml"),
        (["run", "small.yaml", "--games", "many"], "games: this takes a number"),
        (["run", "small.yaml", "--jobs", "0"], "at least 1"),
        (["run", "small.yaml", "--set", "decks"], "KEY=VALUE"),
        (["run", "small.yaml", "--seed", "1", "--set", "seed=2"], "set twice"),
        (["run", "small.yaml", "--out", "small.yaml"], "is a file"),
        (["run", "small.yaml", "--out", "small.yaml/in"], "Cannot write"),
        (["run", "small.yaml", "--out", "."], "holds other files"),
        (["init", "small.yaml"], "Can't write"),
    ],
)
def test_bad_input_exits_with_2_and_writes_nothing(arguments, message):
    done = invoke(*arguments)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr
    assert list(Path().iterdir()) == [Path("small.yaml")]


@pytest.mark.parametrize(
    "command", ["run small.yaml --set players=[random,picky.py]", "train --against picky.py"]
)
def test_what_prepare_refuses_is_bad_input(command):
    Path("picky.py").write_text(PICKY)
    done = invoke(*command.split(), "--set", "picky.mood=wild", *QUICK)
    assert (done.exit_code, done.stdout) == (2, "")
    assert "picky failed in prepare: mood must be calm." in done.stderr
    assert not Path("results").exists()


def test_what_prepare_refuses_overwrites_nothing():
    Path("picky.py").write_text(PICKY)
    invoke("run", "small.yaml", *QUICK)
    flags = ("--set", "players=[random,picky.py]", "--set", "picky.mood=wild", "--overwrite")
    assert invoke("run", "small.yaml", *flags, *QUICK).exit_code == 2
    assert uno_sim.load("results/small").complete


def test_a_failed_run_exits_with_1():
    Path("bad.py").write_text(
        "from uno_sim import Strategy\nclass Bad(Strategy):\n    def lay(self, view): 1 / 0\n"
    )
    done = invoke("run", "small.yaml", "--set", "players=[bad.py, random]", *QUICK)
    assert (done.exit_code, done.stdout) == (1, "")
    assert "bad raised ZeroDivisionError" in done.stderr
    assert "Traceback" not in done.stderr
    with warnings.catch_warnings(action="error", category=UserWarning):
        assert "This run is not finished" in invoke("report", "results/small").stdout


def test_init_copies_files_that_run_and_keeps_the_users_own():
    assert invoke("init", "мой study").exit_code == 0
    main = Path("мой study/experiments/stacking.yaml")
    assert uno_sim.run(main, games=10, seats=2, jobs=1, report=False).complete
    main.write_text("mine")
    again = invoke("init", "мой study")
    assert (again.exit_code, main.read_text()) == (0, "mine")
    assert "Wrote" not in again.stdout


def test_rules_lists_every_key():
    listed = {line.split()[0] for line in invoke("rules").stdout.splitlines() if line}
    assert listed >= {*OPTIONS, *TRAITS}


def test_help_and_version_import_nothing_heavy():
    def run(flag):
        command = [sys.executable, "-X", "importtime", "-m", "uno_sim", flag]
        return subprocess.run(command, capture_output=True, text=True, check=True)

    assert run("--version").stdout == f"uno-sim {uno_sim.__version__}\n"
    helped = run("--help")
    imported = {line.split()[-1] for line in helped.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "numba", "pandas", "matplotlib"}
    assert all(f"\n  {name} " in helped.stdout for name in ("run", "init", "tournament"))


@pytest.mark.parametrize(
    ("arguments", "start"),
    [
        ("compare random heuristic --games many", "--games: "),
        ("compare random heuristic --seats 11", "--seats: "),
        ("compare random heuristic --margin wide", "--margin"),
        ("compare random heuristic --set decks=0", "--set decks: "),
        ("compare random heuristic --set force_play=true", "--set force_play: unknown key. Here"),
        ("compare random nobody", "there is no strategy 'nobody'"),
        ("tune defender --final-games 0", "--final-games: "),
        ("tune defender --search nothing", "--search: "),
        ("tune defender --against nobody", "--against: "),
        ("advise --hand R5,R6 --top W --others 3 --color pink", "--colour"),
        ("advise --hand R5,R6 --top W4 --others 3 --color red --color-before x", "--colour-before"),
    ],
)
def test_an_error_names_the_flag_that_was_typed(arguments, start):
    result = CliRunner().invoke(cli, arguments.split())
    assert result.exit_code == 2
    assert result.stderr.startswith(f"Error: {start}"), result.stderr


def test_redirected_output_on_windows_is_utf_8(monkeypatch):
    written = io.BytesIO()
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(written, encoding="cp1252"))
    monkeypatch.setattr(sys, "stderr", io.TextIOWrapper(io.BytesIO(), encoding="cp1252"))
    monkeypatch.setattr(uno_sim.cli, "cli", lambda *_, **__: print("Баратов", flush=True))
    with monkeypatch.context() as windows:
        windows.setattr(sys, "platform", "win32")
        uno_sim.cli.main([])
    assert written.getvalue().decode().strip() == "Баратов"
