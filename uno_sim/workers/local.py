"""Shares tasks among worker processes on this machine, and watches over them.

Each worker has one task at a time, so it is always known which task a worker died over. That task
is run again on a new worker, until it succeeds or `Deaths` names a strategy. A worker whose
heartbeat stops in a user's code for longer than the limit is killed, and the code's owner is named.
"""

import os
import sys
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from itertools import islice
from multiprocessing.connection import wait
from typing import Any

import cloudpickle
import joblib

from uno_sim.workers.blame import Activity, Deaths
from uno_sim.workers.modules import added_to_path
from uno_sim.workers.serve import Job, Outcome
from uno_sim.workers.start import acquire
from uno_sim.workers.timeouts import LOOK_EVERY, Stopwatch

_GRACE_SECONDS = 2  # the worker's own watchdog comes first if it can, as it knows the game too
_FINISHING_SECONDS = 0.3  # for a task that is no longer wanted: less than a new worker would take
_MOST_AWAITED = 61  # Windows can wait on no more pipes at once
_POLL_SECONDS = 0.005
_THREAD_COUNTS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMEXPR_NUM_THREADS",
)


class LocalWorkers:
    """`jobs` of None is every core that this process may use."""

    def __init__(self, jobs: int | None) -> None:
        self.count: int = jobs or joblib.cpu_count()
        self._threads = max(joblib.cpu_count() // self.count, 1)

    def start(self, modules: Sequence[str]) -> None:
        """Starts them ahead of their tasks, and has them import these modules."""
        for worker in [acquire(self._environment(), modules) for _ in range(self.count)]:
            worker.release()

    def run(
        self, function: Callable[[Any], Any], tasks: Iterator[tuple[int, Any]]
    ) -> Generator[tuple[int, Outcome], None, None]:
        job = Job(
            cloudpickle.dumps(function),
            os.getcwd(),  # noqa: PTH109
            [entry for entry in sys.path if entry not in added_to_path],
            self._environment(),
            self._threads if os.environ.keys().isdisjoint(_THREAD_COUNTS) else None,
        )
        busy: dict[int, _Task] = {}
        outcomes: dict[int, Outcome] = {}
        try:
            while True:
                fresh = dict(islice(tasks, self.count - len(busy)))
                for number, argument in fresh.items():
                    busy[number] = _Task(job, argument)
                for number in fresh:  # once all have been started, as sending waits for the start
                    busy[number].send()
                yield from outcomes.items()  # only now, so that no worker waits for the caller
                if not busy:
                    return
                pipes = [task.worker.pipe for task in busy.values()]
                is_all = len(pipes) <= _MOST_AWAITED  # the others are only polled
                wait(pipes[:_MOST_AWAITED], LOOK_EVERY if is_all else _POLL_SECONDS)
                outcomes = {n: each for n, task in busy.items() if (each := task.outcome())}
                busy = {n: task for n, task in busy.items() if n not in outcomes}
        finally:
            deadline = time.monotonic() + _FINISHING_SECONDS
            for task in busy.values():
                if task.is_running:
                    task.collect(max(deadline - time.monotonic(), 0))

    def _environment(self) -> dict[str, str]:
        """Numerical libraries take a thread for each core, unless they are told to share."""
        return dict.fromkeys(_THREAD_COUNTS, str(self._threads)) | dict(os.environ)


class _Task:
    """One task, on its latest worker."""

    def __init__(self, job: Job, argument: Any) -> None:
        self._job, self._argument, self._deaths = job, argument, Deaths()
        self._take_a_worker()

    def send(self) -> None:
        self.worker.send(self._job, self._argument)

    def collect(self, seconds: float = 0) -> Outcome | None:
        """The worker's answer. Without one in that time, the worker is ended."""
        self.is_running, outcome = False, None
        try:
            outcome = self.worker.receive(seconds)
        finally:
            if outcome and not self.worker.status.spoilt:
                self.worker.release()
            else:
                self.worker.end()
        return outcome

    def outcome(self) -> Outcome | None:
        """None while it is still being run."""
        worker, status = self.worker, self.worker.status
        if not worker.has_news():
            if (activity := status.activity) and self._has_hung(activity):
                return self.collect() or Outcome(error=activity.hung(), crashed=True)
            return None
        if outcome := self.collect():
            return outcome
        growth = self._growth if self._call == status.calls else 0
        if failure := self._deaths.add(status, worker.end(), growth):
            return Outcome(error=failure, crashed=True)
        self._take_a_worker()
        self.send()
        return None

    def _take_a_worker(self) -> None:
        self.worker, self.is_running = acquire(self._job.environment), True
        self._next_look = time.monotonic() + LOOK_EVERY
        self._heartbeat = self._call = self._growth = -1

    def _has_hung(self, activity: Activity) -> bool:
        """It also notes how much memory the activity has taken up, in case the worker is killed."""
        if time.monotonic() < self._next_look:
            return False
        self._next_look = time.monotonic() + LOOK_EVERY
        status, memory = self.worker.status, self.worker.memory()
        if status.calls != self._call:
            self._call, self._memory_before, self._growth = status.calls, memory, 0
        self._growth = max(self._growth, memory - self._memory_before)
        if status.heartbeat != self._heartbeat:
            self._heartbeat, self._stopwatch = status.heartbeat, Stopwatch(self.worker.pid)
        return self._stopwatch.look() > activity.seconds + _GRACE_SECONDS
