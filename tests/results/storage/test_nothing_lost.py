"""Real processes and real signals. A gate holds each run in its middle until it is opened."""

import os
import signal
import subprocess
import sys

import psutil
import pytest
from runner.helpers import (
    EXPERIMENT,
    all_ended,
    command,
    files_in,
    run,
    start,
    tables_in,
    wait_for,
    write_strategy,
)

import uno_sim
from uno_sim.errors import InputError

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")

GATED = """
SEEN.append(1)
while len(SEEN) > 1500 and os.path.exists(os.environ.get("GATE", "")):
    time.sleep(0.01)
"""


@pytest.fixture(scope="module")
def experiment(tmp_path_factory):
    file = tmp_path_factory.mktemp("gated") / "gated.py"
    gated = write_strategy(file, GATED, top="import os, time\nSEEN = []")
    return {"name": "gated", "players": [gated, "random"], "games": 1200}


@pytest.fixture(scope="module")
def unbroken(experiment, tmp_path_factory):
    return tables_in(run(tmp_path_factory.mktemp("unbroken"), experiment).folder)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def held(experiment, out):
    """A run that has saved some chunks and waits at the gate, and the processes that it started."""
    gate = out.with_name("gate")
    gate.touch()
    process = start(command(out, experiment, "--jobs", "2"), env=os.environ | {"GATE": str(gate)})
    try:
        wait_for(lambda: len(list(out.glob("chunks/*.json"))) >= 2 or process.poll() is not None)
        assert process.poll() is None, process.communicate()
        yield process, psutil.Process(process.pid).children(recursive=True)
    finally:
        gate.unlink(missing_ok=True)
        process.kill()
        process.communicate()


def assert_goes_on(out, experiment, unbroken):
    saved = files_in(out, "chunks/*.json")
    run(out, experiment)
    assert saved.items() < files_in(out, "chunks/*.json").items()
    assert tables_in(out) == unbroken


def test_ctrl_c_ends_every_process_and_says_how_to_go_on(held, out, experiment, unbroken):
    process, children = held
    os.killpg(process.pid, signal.SIGINT)
    _, said = process.communicate(timeout=20)
    assert process.returncode == 130
    assert "the same command goes on" in said
    assert "Traceback" not in said
    wait_for(lambda: all_ended(children), 5)
    assert_goes_on(out, experiment, unbroken)


def test_ctrl_c_ends_a_run_that_does_not_hear_it(out):
    deaf = "while True:\n    try: print('deaf', flush=True); time.sleep(60)\n    except: pass"
    mine = write_strategy(out.with_name("deaf.py"), "pass", top=f"import time\n{deaf}")
    process = start(command(out, {"players": [mine, "random"]}))
    try:
        assert process.stderr.readline() == "deaf\n"
        process.send_signal(signal.SIGINT)
        _, said = process.communicate(timeout=20)
    finally:
        process.kill()
    assert process.returncode == 130
    assert "the same command goes on" in said


def test_kill_9_takes_the_workers_along_and_loses_nothing(held, out, experiment, unbroken):
    process, children = held
    with pytest.raises(InputError, match="in use by another run"):
        run(out, experiment, overwrite=True)
    process.kill()
    wait_for(lambda: all_ended(children), 20)
    with pytest.warns(UserWarning, match="unfinished"):
        partial = uno_sim.load(out)
    assert not partial.complete
    assert 0 < len(partial.games) == partial.summary.games.item() < 1200
    assert_goes_on(out, experiment, unbroken)


def test_a_killed_worker_is_replaced(held, out, unbroken):
    process, children = held
    next(child for child in children if "LokyProcess" in " ".join(child.cmdline())).kill()
    out.with_name("gate").unlink()
    _, said = process.communicate(timeout=120)
    assert process.returncode == 0, said
    assert tables_in(out) == unbroken


def test_a_disk_that_refuses_a_write_loses_nothing(out, tmp_path):
    import resource

    whole = run(tmp_path / "whole", games=20_000).folder
    largest = max(path.stat().st_size for path in whole.glob("games/*"))
    full = subprocess.run(
        command(out, EXPERIMENT, "--jobs", "1", "--games", "20000"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (largest - 1,) * 2),
        capture_output=True,
        text=True,
    )
    assert full.returncode == 1
    assert "Make room, and the same command goes on" in full.stderr
    assert not list(out.glob("**/*.draft"))
    assert_goes_on(out, EXPERIMENT | {"games": 20_000}, tables_in(whole))
