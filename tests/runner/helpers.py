"""Experiments, strategy files and real `uno-sim` processes for the tests of runs."""

import json
import signal
import subprocess
import sys
import textwrap
import time

import psutil

import uno_sim

EXPERIMENT = {
    "name": "small",
    "seed": 3,
    "games": 1500,
    "players": ["high_first", "random"],
    "vary": {"stacking": ["none", "same"]},
    "across": {"seats": [2, 3]},
}


def run(folder, experiment=EXPERIMENT, **options):
    return uno_sim.run(experiment, **{"out": folder, "jobs": 1, "report": False} | options)


def tables_in(folder):
    """Every table that must repeat, as bytes."""
    found = {path.name: path.read_bytes() for path in folder.glob("*.csv")}
    assert "summary.csv" in found
    return {name: content for name, content in found.items() if name != "timings.csv"}


def files_in(folder, pattern="**/*"):
    """Each file with what would show that it was written again."""
    paths = (path for path in folder.glob(pattern) if path.is_file())
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in paths}


def write_strategy(path, body, *, compiled=False, top=""):
    """A strategy whose `lay` runs `body`, then lays any playable card."""
    lines = textwrap.indent(textwrap.dedent(body).strip(), " " * 8)
    path.parent.mkdir(exist_ok=True)
    path.write_text(
        f"from uno_sim import Strategy\n{top}\n\nclass Mine(Strategy):\n"
        f"    compiled = {compiled}\n\n    def lay(self, view):\n{lines}\n"
        "        return view.playable\n",
        encoding="utf-8",
    )
    return str(path)


def command(folder, experiment, *flags):
    """The arguments of `uno-sim run` into `folder`, with the experiment's file beside it."""
    file = folder.with_suffix(".yaml")
    file.write_text(json.dumps(experiment))
    start = [sys.executable, "-m", "uno_sim", "run"]
    return [*start, str(file), "--out", str(folder), "--no-report", *flags]


def start(arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    # Tests that run in the background ignore Ctrl-C, and their children would inherit that.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return subprocess.Popen(arguments, text=True, start_new_session=True, **pipes, **options)
    finally:
        signal.signal(signal.SIGINT, before)


def wait_for(condition, seconds=120):
    end = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < end, "it never happened"
        time.sleep(0.02)
    return found


def all_ended(processes):
    def ended(process):
        try:
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(ended, processes))
