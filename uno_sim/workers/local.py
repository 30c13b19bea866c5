"""Worker processes on this machine: joblib's, which are spawned on every platform."""

import os
import signal
import threading
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from uno_sim.workers import crashes

_PARENT_POLL_SECONDS = 0.2
_JAM_SECONDS = 0.5


class Processes:
    """Idle workers outlast this object by five minutes, so that the next run starts at once."""

    def __init__(self, jobs: int | None, isolated: bool) -> None:
        self._jobs = jobs
        self._isolated = isolated
        self._executor: Any = None
        self._closed = threading.Event()

    def count(self) -> int:
        import joblib

        return self._jobs or joblib.cpu_count()

    def start(self, calls: Iterable[Any]) -> Generator[Any, None, None]:
        import joblib

        # joblib runs a single job in this process, so one worker is two that are given one task.
        alone = self.count() == 1 and self._isolated
        parallel = joblib.Parallel(
            n_jobs=2 if alone else self.count(),
            pre_dispatch=1 if alone else "2*n_jobs",
            backend="loky",
            batch_size=1,
            max_nbytes=None,
            return_as="generator_unordered",
            initializer=_settle_in,
            initargs=(os.getpid(),),
        )
        with _deaf_to_ctrl_c():
            results = parallel(calls)
        executor = getattr(parallel._backend, "_workers", None)
        if executor is not None and executor is not self._executor:
            threading.Thread(target=_unjam, args=(executor, self._closed), daemon=True).start()
        self._executor = executor
        return results

    def restart(self) -> None:
        if self._executor is not None:
            self._executor.shutdown(kill_workers=True)
            self._executor = None
            crashes.culprits()  # only to remove their notes

    def close(self) -> None:
        self._executor = None
        self._closed.set()


def _unjam(executor: Any, closed: threading.Event) -> None:
    """loky waits for ever for the rest of an answer whose worker died while sending it.

    Once no writer is left, it reads the end of the pipe and reports the death as any other.
    """
    workers, answers, dead_before = executor._processes, executor._result_queue, set[Any]()
    while answers and not closed.wait(_JAM_SECONDS):
        listed = list(workers.values())  # loky drops each worker whose end it has noticed
        dead = {worker for worker in listed if worker.exitcode}
        if dead & dead_before:
            for worker in listed:
                worker.terminate()
            answers._writer.close()
            return
        dead_before = dead


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """Processes started here inherit a blocked SIGINT, and print no traceback as they start up."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    from multiprocessing import resource_tracker

    from joblib.externals.loky.backend import resource_tracker as loky_tracker

    for tracker in (resource_tracker, loky_tracker):  # starting these unblocks the signal
        tracker.ensure_running()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _settle_in(parent: int) -> None:
    """Leaves Ctrl-C to the parent, and ends this worker when the parent ends, however it does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    crashes.worker.parent = parent
    threading.Thread(target=_follow, args=(parent,), daemon=True).start()


def _follow(parent: int) -> None:
    import psutil

    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_PARENT_POLL_SECONDS)
    crashes.remove_note()
    os._exit(1)
