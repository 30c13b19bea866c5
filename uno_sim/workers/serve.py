"""The loop inside a worker process: it takes a task from its parent, runs it and answers."""

import gc
import importlib
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle
import psutil

from uno_sim.errors import UnoSimError
from uno_sim.jit.cache import is_compiling
from uno_sim.workers.blame import Status, share
from uno_sim.workers.kept import forget
from uno_sim.workers.modules import PRIVATE, added_to_path, users_modules

_QUIET_SECONDS, _IDLE_SECONDS, _TICK_SECONDS = 1, 300, 0.1


class Outcome(NamedTuple):
    """What came of a task. With `crashed`, `error` names the strategy that stopped the worker."""

    value: Any = None
    error: BaseException | None = None
    crashed: bool = False


@dataclass(frozen=True, eq=False)
class Job:
    """A function to run on many tasks, and the parent's surroundings as they are now.

    A worker gets it once. It may have served an earlier run, in another folder.
    """

    function: bytes
    folder: str
    path: list[str]
    environment: dict[str, str]
    threads: int | None  # for libraries such as OpenBLAS; None if the user has chosen

    def adopt(self) -> Callable[[Any], Any]:
        if self.threads and os.environ.get("OMP_NUM_THREADS") != str(self.threads):
            from threadpoolctl import threadpool_limits

            threadpool_limits(self.threads)  # those that are loaded no longer read the environment
        for name in os.environ.keys() - self.environment.keys():
            del os.environ[name]
        os.environ.update(self.environment.items() - os.environ.items())
        sys.path[:] = [*self.path, *added_to_path]
        os.chdir(self.folder)
        return pickle.loads(self.function)


def serve(parent: int, pipe: Any, lifeline: Any, status_file: Path, modules: Sequence[str]) -> None:
    """Answers each `(job, task)` with an `Outcome`. A job of None means the same as before.

    A set of tokens in its place says that their run is over.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on
    status = Status.in_file(status_file)
    with suppress(OSError):
        status_file.unlink()
    share(status)
    _end_with(lifeline)
    _notice_own_signals(status)
    threading.Thread(target=_keep_watch, args=(parent, status), daemon=True).start()
    for module in modules:
        importlib.import_module(module)
    with suppress(EOFError, OSError):
        _answer(pipe)
    os._exit(0)  # a strategy may have left threads that would keep the process alive


def _answer(pipe: Any) -> None:
    job, function, module_count = None, None, 0
    while _has_a_message(pipe):
        if isinstance(message := pipe.recv(), set):
            job = function = None
            forget(message)
            if len(sys.modules) != module_count:
                _drop_users_modules()
                module_count = len(sys.modules)
            continue
        new_job, task = message
        if new_job:
            job, function = new_job, None
        try:
            assert job
            function = function or job.adopt()
            answer = cloudpickle.dumps(Outcome(function(pickle.loads(task))))
        except BaseException as error:
            answer = _packed(error)
        for stream in (sys.stdout, sys.stderr):
            with suppress(Exception):
                stream.flush()
        pipe.send_bytes(answer)


def _has_a_message(pipe: Any) -> bool:
    if pipe.poll(_QUIET_SECONDS):
        return True
    gc.collect()  # so that the models and pipes of a run that is over are freed
    return bool(pipe.poll(_IDLE_SECONDS))


def _drop_users_modules() -> None:
    """A user's module may be edited before the next run, which then imports it again."""
    for module in users_modules():
        if module.__name__ != "__main__" and not module.__name__.startswith(PRIVATE):
            del sys.modules[module.__name__]
    importlib.invalidate_caches()


def _packed(error: BaseException) -> bytes:
    """A traceback cannot be pickled, so an error that nobody expected takes its own as a note."""
    account = "In a worker process:\n" + "".join(traceback.format_exception(error))
    if not isinstance(error, UnoSimError):
        error.add_note(account)
    try:
        pickle.loads(packed := cloudpickle.dumps(Outcome(error=error)))
    except Exception:
        return pickle.dumps(Outcome(error=RuntimeError(account)))
    return bytes(packed)


def _keep_watch(parent: int, status: Status) -> None:
    """Says when the compiler is at work, and ends this worker when its parent ends."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            status.compiling = is_compiling()
            status.heartbeat += status.compiling
            time.sleep(_TICK_SECONDS)
    os._exit(1)


def _end_with(lifeline: Any) -> None:
    """Has Linux end this worker when its parent closes the pipe, even if no thread can run."""
    if sys.platform == "linux":
        import fcntl

        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)  # it sends SIGIO, which ends a process


def _notice_own_signals(status: Status) -> None:
    """To the parent, a strategy that kills its own process looks like a kill from outside."""
    kill, raise_signal, own = os.kill, signal.raise_signal, os.getpid()

    def noted(send: Callable[..., None], at_itself: bool, *arguments: int) -> None:
        status.signalled_itself = at_itself
        try:
            send(*arguments)
        finally:
            status.signalled_itself = False

    os.kill = lambda pid, number: noted(kill, pid == own, pid, number)
    signal.raise_signal = lambda number: noted(raise_signal, True, number)
