"""What is not a strategy's doing is never held against it."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from runner.helpers import wait_for, write_strategy

import uno_sim
from uno_sim.errors import InternalError
from uno_sim.workers import timeouts
from uno_sim.workers.blame import Activity, Deaths, Status
from uno_sim.workers.timeouts import LOOK_EVERY, Stopwatch

FIELD = {"games": 6, "seats": 2, "jobs": 1, "on_error": "disqualify", "quiet": True}
posix = pytest.mark.skipif(sys.platform == "win32", reason="it has no such signals")


def busy_with(name, compiling=False):
    status = Status()
    status.begin(Activity(name, "play", 1))
    status.compiling = compiling
    return status


@posix
def test_a_worker_that_is_killed_in_a_decision_costs_nobody_their_place(tmp_path):
    gate = tmp_path / "gate"
    waits = f"""
        if os.path.exists({str(gate)!r}):
            open({str(gate)!r} + f".{{os.getpid()}}", "w").close()
            time.sleep(60)
    """
    file = write_strategy(tmp_path / "mine.py", waits, top="import os, time")
    gate.touch()
    with ThreadPoolExecutor() as threads:
        running = threads.submit(uno_sim.tournament, [file, "random", "high_first"], **FIELD)
        for last in (False, True):
            (sign,) = wait_for(lambda: list(tmp_path.glob("gate.*")))
            sign.unlink()
            if last:
                gate.unlink()
            os.kill(int(sign.suffix[1:]), signal.SIGKILL)
    assert running.result().disqualified.empty
    assert len(running.result().ratings) == 3


@posix
@pytest.mark.parametrize(
    ("status", "ending"),
    [
        (busy_with("mine"), "SIGKILL"),
        (busy_with("mine", compiling=True), "SIGABRT"),
        (Status(), "SIGSEGV"),
    ],
)
def test_deaths_that_are_not_a_strategys_stop_the_run_and_name_nobody(status, ending):
    deaths, code = Deaths(), -getattr(signal, ending)
    assert [deaths.add(status, code, 0), deaths.add(status, code, 0)] == [None, None]
    with pytest.raises(InternalError, match=f"died 3 times.*{ending}"):
        deaths.add(status, code, 0)


@posix
def test_one_that_takes_all_the_memory_twice_is_named():
    deaths = Deaths()
    assert deaths.add(busy_with("hog"), -signal.SIGKILL, 2**32) is None
    assert deaths.add(busy_with("other"), 1, 0) is None
    failure = deaths.add(busy_with("hog"), -signal.SIGKILL, 2**32)
    assert failure.player == "hog"
    assert "so much memory" in str(failure)


@pytest.mark.parametrize("stage", ["top", "prepare", "lay"])
def test_our_own_failure_in_a_strategys_call_disqualifies_nobody(tmp_path, stage):
    fails = "raise InternalError('the compiler failed')"
    top = "from uno_sim.errors import InternalError\n" + fails * (stage == "top")
    file = write_strategy(tmp_path / "mine.py", fails if stage == "lay" else "pass", top=top)
    with (tmp_path / "mine.py").open("a") as source:
        source.write(f"    def prepare(self): {fails}\n" * (stage == "prepare"))
    with pytest.raises(InternalError, match="the compiler failed"):
        uno_sim.tournament([file, "random", "high_first"], **FIELD)


def test_waiting_for_the_compiler_does_not_count(monkeypatch):
    monkeypatch.setattr(timeouts, "is_compiling", lambda: True)
    with timeouts.load_timeout(Activity("mine", "load", 0.1)):
        time.sleep(0.5)
    monkeypatch.undo()
    with (
        pytest.raises(uno_sim.StrategyError, match="mine failed to load: it hung"),
        timeouts.load_timeout(Activity("mine", "load", 0.1)),
    ):
        wait_for(lambda: False, 30)


@pytest.fixture
def python():
    """Starts a Python process, and returns once it is running the code."""
    started = []

    def start(code):
        command = [sys.executable, "-S", "-c", f"print(flush=True)\n{code}"]
        started.append(subprocess.Popen(command, stdout=subprocess.PIPE))
        started[-1].stdout.readline()
        return psutil.Process(started[-1].pid)

    yield start
    for process in started:
        process.kill()
        process.communicate()


def charged(process, looks=6):
    """What a stopwatch charges over some looks, and the processor time used meanwhile."""
    stopwatch, before = Stopwatch(process.pid), sum(process.cpu_times()[:2])
    for _ in range(looks):
        stopwatch.look()
        time.sleep(LOOK_EVERY)
    return stopwatch.look(), sum(process.cpu_times()[:2]) - before


@pytest.mark.skipif(sys.platform != "linux", reason="it sets which core a process may use")
def test_time_spent_waiting_for_a_core_does_not_count(python):
    spinners = [python("while True: pass") for _ in range(4)]
    for each in spinners:
        each.cpu_affinity(sorted(os.sched_getaffinity(0))[:1])
    seconds, used = charged(spinners[0])
    assert 0 < seconds <= used + 1e-9


@posix
def test_time_asleep_counts_but_not_time_suspended(python):
    sleeper = python("import time; time.sleep(60)")
    wait_for(lambda: sleeper.status() == psutil.STATUS_SLEEPING)
    assert charged(sleeper, 3)[0] >= 3 * LOOK_EVERY
    sleeper.suspend()
    wait_for(lambda: sleeper.status() == psutil.STATUS_STOPPED)
    assert charged(sleeper, 3)[0] == 0
