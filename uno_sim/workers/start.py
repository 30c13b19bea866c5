"""Starts worker processes on this machine, keeps the idle ones for the next run, and ends them.

The processes are loky's, which joblib ships. They are spawned on every platform, and unlike those
of `multiprocessing` they do not run the user's script again. Each has a pipe of its own, so one can
die or be killed without harm to the others. `serve` is what runs inside.
"""

import ctypes
import multiprocessing
import multiprocessing.util
import os
import pickle
import signal
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import cloudpickle
import psutil
from joblib.externals.loky.backend import get_context, resource_tracker

from uno_sim.errors import InternalError
from uno_sim.workers.blame import Status
from uno_sim.workers.serve import Job, Outcome, serve

_SAFE_PATH = "PYTHONSAFEPATH"

_idle: list["WorkerProcess"] = []
_lock = threading.RLock()  # multiprocessing is not made for starting and reaping from two threads


class WorkerProcess:
    """A worker, as its parent sees it. It ends with its parent, or after five idle minutes."""

    def __init__(self, environment: dict[str, str], modules: Sequence[str]) -> None:
        self._job: Job | None = None
        self._status_file = _blank_file(ctypes.sizeof(Status))
        self.status = Status.in_file(self._status_file)
        self.pipe, far_end = multiprocessing.Pipe()
        lifeline, self._lifeline = multiprocessing.Pipe(duplex=False)
        arguments = os.getpid(), far_end, lifeline, self._status_file, modules
        environment = environment | {_SAFE_PATH: "1"}
        self._process = get_context("loky").Process(target=serve, args=arguments, env=environment)
        with far_end, lifeline, _lock, _blind_to_the_current_folder(), _deaf_to_ctrl_c():
            self._process.start()
            self.pid: int = self._process.pid
            # multiprocessing waits for its children at exit, and runs these before it does.
            self._at_exit = multiprocessing.util.Finalize(None, self.end, exitpriority=0)

    def send(self, job: Job, task: Any) -> None:
        message = None if job is self._job else job, cloudpickle.dumps(task)
        self._job = job
        with suppress(OSError):  # it has died, which `receive` will find
            self.pipe.send(message)

    def forget(self, tokens: set[str]) -> None:
        """Tells it that a run is over. It does not answer."""
        self._job = None
        with suppress(OSError):
            self.pipe.send(tokens)

    def receive(self, seconds: float) -> Outcome | None:
        """Its answer, or None if it has died or does not answer in that time."""
        try:
            answer = self.pipe.recv_bytes() if self.pipe.poll(seconds) else None
        except (EOFError, OSError):
            answer = None
        return None if answer is None else pickle.loads(answer)

    def has_news(self) -> bool:
        """Whether it has answered or died."""
        with suppress(OSError), _lock:
            return self.pipe.poll() or not self._process.is_alive()
        return True

    def memory(self) -> int:
        """In bytes, or 0 once it has died."""
        with suppress(psutil.Error):
            return int(psutil.Process(self.pid).memory_info().rss)
        return 0

    def end(self) -> int:
        """Kills it, with any process that a strategy has started, and returns its exit code."""
        with _lock:
            if self._process.is_alive():
                _kill_family(self.pid)
            self._process.join()
            self._at_exit.cancel()
        self.pipe.close()
        self._lifeline.close()
        with suppress(OSError):
            self._status_file.unlink()
        return int(self._process.exitcode or 0)

    def release(self) -> None:
        """Keeps it for a later run, which then starts at once."""
        with _lock:
            _idle.append(self)


def acquire(environment: dict[str, str], modules: Sequence[str] = ()) -> WorkerProcess:
    """The idle worker that was used last, or else a new one, which imports these modules."""
    with _lock:
        while _idle:
            if not (worker := _idle.pop()).has_news():
                return worker
            worker.end()
    try:
        return WorkerProcess(environment, modules)
    except OSError as error:
        raise InternalError(f"Cannot start a worker process: {error}.") from error


def tell_idle_to_forget(tokens: set[str]) -> None:
    with _lock:
        for worker in _idle:
            worker.forget(tokens)


def _blank_file(size: int) -> Path:
    with tempfile.NamedTemporaryFile(prefix="uno-sim-", suffix=".status", delete=False) as file:
        file.write(bytes(size))
    return Path(file.name)


def _kill_family(pid: int) -> None:
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        for each in [process, *process.children(recursive=True)]:
            with suppress(psutil.Error):
                each.kill()


@contextmanager
def _blind_to_the_current_folder() -> Iterator[None]:
    """Processes started here would take a submission called `random.py` for Python's own module."""
    is_ours = _SAFE_PATH not in os.environ
    os.environ.setdefault(_SAFE_PATH, "1")
    try:
        yield
    finally:
        if is_ours:
            del os.environ[_SAFE_PATH]


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """Processes started here inherit a blocked SIGINT, and print no traceback as they start up."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    from multiprocessing import resource_tracker as standard_tracker

    for tracker in (standard_tracker, resource_tracker):  # starting these unblocks the signal
        tracker.ensure_running()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _disown_all() -> None:
    """A forked copy of this process must not use the original's workers."""
    global _lock
    _lock = threading.RLock()
    _idle.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_all)
