"""Shares tasks among worker processes on this machine, and watches over them.

Each worker has one task at a time, so it is always known which task a worker died over. That task
is run again on a new worker, until it succeeds or `crashes` names a strategy. A worker that stays
silent in a user's code for longer than the limit is killed, and that code's owner is named.
"""

import os
import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, field
from multiprocessing.connection import wait
from typing import Any

import cloudpickle
import joblib

from uno_sim.workers import crashes
from uno_sim.workers.modules import added_to_path
from uno_sim.workers.serve import Job, Outcome
from uno_sim.workers.start import WorkerProcess, acquire
from uno_sim.workers.stopwatch import LOOK_EVERY, Stopwatch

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


@dataclass
class _Task:
    number: int
    argument: Any
    deaths: crashes.Deaths = field(default_factory=crashes.Deaths)


class _Attempt:
    """A task on a worker."""

    def __init__(self, task: _Task, worker: WorkerProcess) -> None:
        self.task, self.worker = task, worker
        self._stopwatch = Stopwatch(worker.pid)
        self._next_look = time.monotonic() + LOOK_EVERY
        self._heartbeat = self._ticks = self._call = -1
        self._memory_before = self._growth = 0

    def has_hung(self) -> bool:
        if time.monotonic() < self._next_look:
            return False
        self._next_look = time.monotonic() + LOOK_EVERY
        status, activity = self.worker.status, self.worker.status.activity
        if activity:
            self._weigh(status.calls)
        if activity is None or status.heartbeat != self._heartbeat:
            self._heartbeat = status.heartbeat
            self._stopwatch.reset()
            return False
        if status.compiler_ticks != self._ticks:
            self._ticks = status.compiler_ticks
            self._stopwatch.pause()
        return self._stopwatch.look() > activity.seconds + _GRACE_SECONDS

    @property
    def growth(self) -> int:
        """The memory that the worker was seen to take up during its latest activity."""
        return self._growth if self._call == self.worker.status.calls else 0

    def _weigh(self, call: int) -> None:
        memory = self.worker.memory()
        if call != self._call:
            self._call, self._memory_before, self._growth = call, memory, 0
        self._growth = max(self._growth, memory - self._memory_before)


class LocalWorkers:
    """`jobs` of None is every core that this process may use."""

    def __init__(self, jobs: int | None) -> None:
        self._jobs = jobs or joblib.cpu_count()

    def count(self) -> int:
        return self._jobs

    def start(self, modules: Sequence[str]) -> None:
        environment = _environment(self._jobs)
        for worker in [acquire(environment, modules) for _ in range(self._jobs)]:
            worker.release()

    def run(
        self, function: Callable[[Any], Any], tasks: Iterator[tuple[int, Any]]
    ) -> Generator[tuple[int, Outcome], None, None]:
        dispatcher = _Dispatcher(_job_for(function, self._jobs), tasks, self._jobs)
        try:
            dispatcher.hand_out()
            while dispatcher.busy:
                outcomes = dispatcher.collect()
                dispatcher.hand_out()  # first, so that no worker waits for the caller
                yield from outcomes
        finally:
            dispatcher.stop()

    def close(self) -> None:
        """Idle workers stay, for the next run."""


class _Dispatcher:
    def __init__(self, job: Job, tasks: Iterator[tuple[int, Any]], most: int) -> None:
        self.busy: list[_Attempt] = []
        self._job, self._most = job, most
        self._fresh = (_Task(*each) for each in tasks)
        self._again: deque[_Task] = deque()

    def hand_out(self) -> None:
        """All are started before any is sent its task, since sending may wait for the start."""
        before = len(self.busy)
        while len(self.busy) < self._most:
            if not (task := self._again.popleft() if self._again else next(self._fresh, None)):
                break
            self.busy.append(_Attempt(task, acquire(self._job.environment)))
        for attempt in self.busy[before:]:
            attempt.worker.send(self._job, attempt.task.argument)

    def collect(self) -> list[tuple[int, Outcome]]:
        """Waits a moment, and returns what has come of any tasks."""
        pipes = [attempt.worker.pipe for attempt in self.busy]
        is_all = len(pipes) <= _MOST_AWAITED  # the others are only polled, below
        wait(pipes[:_MOST_AWAITED], LOOK_EVERY if is_all else _POLL_SECONDS)
        outcomes = ((attempt.task.number, self._outcome(attempt)) for attempt in list(self.busy))
        return [(number, outcome) for number, outcome in outcomes if outcome]

    def stop(self) -> None:
        deadline = time.monotonic() + _FINISHING_SECONDS
        while self.busy:
            worker = self.busy.pop().worker
            usable = False
            try:
                answered = wait([worker.pipe], max(deadline - time.monotonic(), 0))
                usable = bool(answered and worker.receive())
            finally:
                _put_away(worker, usable)

    def _outcome(self, attempt: _Attempt) -> Outcome | None:
        worker, task = attempt.worker, attempt.task
        if worker.has_news():
            self.busy.remove(attempt)
            outcome = None
            try:
                outcome = worker.receive()
            finally:
                _put_away(worker, usable=outcome is not None)
            if outcome:
                return outcome
            if failure := task.deaths.add(worker.status, worker.end(), attempt.growth):
                return Outcome(error=failure, crashed=True)
            self._again.append(task)
        elif (activity := worker.status.activity) and attempt.has_hung():
            self.busy.remove(attempt)
            worker.end()
            return Outcome(error=crashes.hung(activity), crashed=True)
        return None


def _put_away(worker: WorkerProcess, usable: bool) -> None:
    if usable and not worker.status.spoilt:
        worker.release()
    else:
        worker.end()


def _threads_each(jobs: int) -> int:
    return max(int(joblib.cpu_count()) // jobs, 1)


def _environment(jobs: int) -> dict[str, str]:
    """Numerical libraries take a thread for each core, unless they are told to share."""
    return dict.fromkeys(_THREAD_COUNTS, str(_threads_each(jobs))) | dict(os.environ)


def _job_for(function: Callable[[Any], Any], jobs: int) -> Job:
    chosen = not os.environ.keys().isdisjoint(_THREAD_COUNTS)
    return Job(
        cloudpickle.dumps(function),
        os.getcwd(),  # noqa: PTH109
        [entry for entry in sys.path if entry not in added_to_path],
        _environment(jobs),
        None if chosen else _threads_each(jobs),
    )
