import re
import subprocess
import threading
import time

import pandas as pd
import pytest
from runner.helpers import command, files_in, run, tables_in, wait_for, write_strategy

import uno_sim
from uno_sim.errors import RunError, StrategyError
from uno_sim.workers import timeouts

SPINS = "while len(view.hand) > 0:\n    pass"
RARELY_RAISES = "if len(view.hand) > 15:\n    raise ValueError('too many')"


def test_a_failure_says_how_to_replay_its_game(tmp_path):
    mine = write_strategy(tmp_path / "mine.py", RARELY_RAISES)
    with pytest.raises(StrategyError, match="too many") as caught:
        run(tmp_path / "my run", {"players": [mine, "random"], "games": 5000})
    assert re.search(r"uno-sim replay ['\"].*my run['\"] \d+ --debug$", str(caught.value))
    with pytest.warns(UserWarning, match="unfinished"):
        failed = uno_sim.load(tmp_path / "my run")
    with pytest.raises(StrategyError, match="too many"):
        failed.replay(caught.value.game)


def test_a_hang_in_this_process_is_named_and_stopped(tmp_path):
    mine = write_strategy(tmp_path / "spinner.py", SPINS)
    with pytest.raises(StrategyError, match=r"spinner hung.*0\.3 seconds.*\n\nTo replay.*--out"):
        uno_sim.simulate(["random", mine], games=10, time_limit=0.3, jobs=1)
    wait_for(lambda: all(thread.name != "uno-sim play" for thread in threading.enumerate()), 10)


def test_the_time_limit_is_for_one_decision(tmp_path):
    mine = write_strategy(tmp_path / "slow.py", "time.sleep(0.02)", top="import time")
    assert len(uno_sim.simulate(["random", mine], games=8, time_limit=1, jobs=1).games) == 8


def test_a_compiled_hang_fails_the_command(tmp_path):
    mine = write_strategy(tmp_path / "spinner.py", SPINS, compiled=True)
    experiment = {"players": ["random", mine], "games": 10, "time_limit": 0.3}
    arguments = command(tmp_path / "out", experiment, "--jobs", "1")
    done = subprocess.run(arguments, capture_output=True, text=True, timeout=300)
    assert done.returncode == 1
    assert "spinner hung" in done.stderr
    assert done.stderr.rstrip().endswith("--debug")
    assert not list(tmp_path.glob("out/chunks/*"))


@pytest.mark.slow
def test_the_rest_are_rated_as_if_the_disqualified_had_never_entered(tmp_path):
    bad = {
        "raises": RARELY_RAISES,
        "spins": SPINS,
        "holds_the_gil": "sum(range(10**15))",
        "crashes": "import ctypes; ctypes.string_at(0)",
    }
    files = [write_strategy(tmp_path / f"{name}.py", body) for name, body in bad.items()]
    sound = {"entrants": ["random", "high_first", "hold_wilds"], "games": 3000, "time_limit": 1}
    field = sound | {"entrants": [*files, *sound["entrants"]], "on_error": "disqualify"}
    results = run(tmp_path / "field", field, jobs=2)

    reasons = dict(results.disqualified.to_numpy())
    assert reasons.keys() == bad.keys()
    assert "too many" in reasons["raises"]
    assert "hung" in reasons["spins"]
    assert "hung" in reasons["holds_the_gil"]
    assert "crashed" in reasons["crashes"]
    alone = run(tmp_path / "alone", sound)
    pd.testing.assert_frame_equal(results.ratings, alone.ratings, check_exact=True)
    assert set(results.timings.player) == set(sound["entrants"])
    assert (results.timings.microseconds > 0).all()

    before, tables = files_in(results.folder, "chunks/*"), tables_in(results.folder)
    run(results.folder, field)
    assert (files_in(results.folder, "chunks/*"), tables_in(results.folder)) == (before, tables)


def test_who_is_disqualified_and_why_does_not_depend_on_the_workers(tmp_path):
    late = "time.sleep(0.002)\n" + RARELY_RAISES.replace("15", "11")
    files = [write_strategy(tmp_path / f"{name}.py", late, top="import time") for name in "ab"]
    field = {"entrants": [*files, "random", "high_first"], "seats": 2, "games": 2000}
    field["on_error"] = "disqualify"
    one, two = (run(tmp_path / str(jobs), field, jobs=jobs) for jobs in (1, 2))
    assert len(one.disqualified) == 2
    assert tables_in(one.folder) == tables_in(two.folder)


def test_an_entrant_that_fails_before_its_first_game_is_disqualified(tmp_path, monkeypatch):
    sound = ["random", "high_first"]
    uno_sim.simulate(sound, games=2, jobs=1)
    monkeypatch.setattr(timeouts, "_LEAST_LOAD_SECONDS", 0)
    start = "from uno_sim import Card, Strategy\n"
    start += "class Mine(Strategy):\n    def score(*_): return 0\n"
    bad = {
        "raises": ("    def prepare(self): 1 / 0", "(?s)ZeroDivisionError in prepare.*line 4"),
        "spins": ("    def prepare(self):\n        while True: abs(0)", "prepare: it hung"),
        "refuses": ("    def prepare(self): Card('mauve 5')", "refuses failed in prepare"),
        "never_loads": ("while True: abs(0)", "it hung"),
    }
    for name, (end, _) in bad.items():
        (tmp_path / f"{name}.py").write_text(start + end)
    keys = {"games": 10, "time_limit": 1, "on_error": "disqualify"}
    results = uno_sim.simulate(entrants=[tmp_path, *sound], jobs=1, **keys)
    reasons = dict(results.disqualified.to_numpy())
    assert all(re.search(reason, reasons[name]) for name, (_, reason) in bad.items())
    assert set(results.ratings.player) == set(sound)


def test_a_tournament_with_one_entrant_left_fails_with_the_reasons(tmp_path):
    mine = write_strategy(tmp_path / "mine.py", "raise ValueError('no idea')")
    with pytest.raises(RunError, match=r"(?s)Fewer than two.*mine.*no idea"):
        uno_sim.simulate(entrants=[mine, "random"], games=10, on_error="disqualify", jobs=1)


class Steady(uno_sim.BatchStrategy):
    """Takes `pace` seconds over each of its rows, and hangs at the call with this number."""

    pace: float = 0.0
    hangs_at: int = -1

    def score(self, views, cards):
        CALLS.append(len(cards))
        time.sleep(self.pace * len(cards))
        while 0 <= self.hangs_at < len(CALLS):
            time.sleep(0.01)
        return cards.points


CALLS = []
BATCHES = {"games": 300, "rules": {"max_turns": 2}, "time_limit": 0.4, "jobs": 1}


def test_a_batch_is_cut_so_that_a_steady_strategy_keeps_within_the_limit():
    CALLS.clear()
    steady = uno_sim.simulate([Steady(pace=0.002), "random"], **BATCHES)
    assert sum(CALLS) * 0.002 > BATCHES["time_limit"]
    assert 1 < max(CALLS) < sum(CALLS) / 3
    assert steady.games.equals(uno_sim.simulate([Steady, "random"], **BATCHES).games)


def test_a_hang_in_a_batch_is_named():
    CALLS.clear()
    with pytest.raises(StrategyError, match=r"Steady hung.*0\.4 seconds over one decision"):
        uno_sim.simulate([Steady(hangs_at=2), "random"], **BATCHES)
    assert CALLS[2] > 10
