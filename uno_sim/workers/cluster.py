"""Workers on a Dask cluster.

Each task travels whole, as bytes. Data that is scattered beforehand would die with the worker that
holds it, and bytes let a worker compare versions before it unpickles any of our code: bytecode
from another version of Python can crash it.

Workers come and go, as batch jobs start and end. So a run looks at the cluster every two seconds:
it checks the workers that are new, and says when none is left.

Users' code that must be isolated runs in a local worker of the cluster's worker. So one that hangs
or crashes is named as it would be at home, and the cluster's own processes come to no harm.
"""

import asyncio
import itertools
import multiprocessing
import pickle
import platform
import queue
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import CancelledError, wait
from contextlib import closing, suppress
from functools import partial
from typing import Any, cast

import cloudpickle

import uno_sim
from uno_sim import engine
from uno_sim.errors import InputError, InternalError, RunError
from uno_sim.log import say
from uno_sim.workers.blame import on_cluster
from uno_sim.workers.local import LocalWorkers
from uno_sim.workers.serve import Outcome

_CONNECT_SECONDS = 4
_LOOK_SECONDS = 2
_TASKS_A_THREAD = 2
_LONGEST_BACKLOG = 500  # tasks
_LOST = "The connection to the cluster was lost."


class Cluster:
    """A connection to a scheduler. A client that the user passed in stays open.

    It waits `patience` seconds for a worker, and longer if the cluster has asked for some.
    """

    def __init__(self, scheduler: Any, isolated: bool, patience: float = 60) -> None:
        self._ours, self._isolated, self._patience = isinstance(scheduler, str), isolated, patience
        self._client = _connect(scheduler) if self._ours else _given_client(scheduler)
        self._threads: dict[str, int] = {}  # by the address of each worker that has been checked
        self._next_look = 0.0
        try:
            self._look()
        except BaseException:
            self.close()
            raise

    @property
    def count(self) -> int:
        if time.monotonic() >= self._next_look:
            self._look()
        return sum(self._threads.values())

    def run(
        self, function: Callable[[Any], Any], tasks: Iterator[tuple[int, Any]]
    ) -> Generator[tuple[int, Outcome], None, None]:
        packed, done = cloudpickle.dumps(function), 0
        numbers: dict[Any, int] = {}
        finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
        try:
            while True:
                # An adaptive cluster grows with its backlog, so a run that proves long builds one.
                ahead = _TASKS_A_THREAD * self.count + min(done // 4, _LONGEST_BACKLOG)
                for number, task in itertools.islice(tasks, max(ahead - len(numbers), 0)):
                    numbers[self._submit(packed, task, finished.put)] = number
                if not numbers:
                    return
                with suppress(queue.Empty):  # on Windows, an endless wait is deaf to Ctrl-C
                    future = finished.get(timeout=0.5)
                    outcome, done = self._fetch(future), done + 1
                    if outcome.error:
                        self._check_new_workers()  # one without uno-sim cannot name itself
                    yield numbers.pop(future), outcome
        finally:
            for future in numbers:
                future.release()

    def close(self) -> None:
        if self._ours:
            self._client.close()

    def _submit(self, function: bytes, task: Any, when_done: Callable[[Any], None]) -> Any:
        call = pickle.dumps((function, cloudpickle.dumps(task)))
        parcel = pickle.dumps(_Parcel(call, self._isolated))
        future = self._connected.submit(pickle.loads, parcel, pure=False)
        future.add_done_callback(when_done)
        return future

    def _fetch(self, future: Any) -> Outcome:
        """Dask calls a task done while its result is on the worker, which may yet be lost."""

        async def result() -> Outcome:
            return await future

        arrival = asyncio.run_coroutine_threadsafe(result(), self._client.loop.asyncio_loop)
        while not wait([arrival], _LOOK_SECONDS).done:
            self._look()
        return _outcome_of(arrival)

    @property
    def _connected(self) -> Any:
        if self._client.status != "running":
            raise InternalError(_LOST)
        return self._client

    def _look(self) -> None:
        """Returns once the cluster has a worker, and all its workers can play our games."""
        had_workers = bool(self._threads)
        self._check_new_workers()
        if not self._threads:
            self._await_a_worker(had_workers)
        self._next_look = time.monotonic() + _LOOK_SECONDS

    def _await_a_worker(self, had_workers: bool) -> None:
        address, deadline = self._client.scheduler.address, time.monotonic() + self._patience
        if had_workers:
            say("The cluster has lost its last worker.")
        say(f"Waiting for a worker to join {address}.")
        lure = self._connected.submit(abs, 0, pure=False)  # an adaptive cluster waits for a task
        try:
            while not self._threads:
                is_promised = self._client.cluster and self._client.cluster.requested
                if time.monotonic() > deadline and not is_promised:
                    raise RunError(
                        f"No worker joined within {self._patience:g} seconds."
                        f" Start one with: dask worker {address}"
                    )
                time.sleep(0.2)
                self._check_new_workers()
        finally:
            lure.release()

    def _check_new_workers(self) -> None:
        try:
            threads = self._connected.nthreads()
            if new := sorted(threads.keys() - self._threads.keys()):
                self._check_versions(new)
        except (CancelledError, OSError) as error:
            raise InternalError(_LOST) from error
        self._threads = threads

    def _check_versions(self, workers: list[str]) -> None:
        def versions() -> str:  # nested, so it travels by value to a worker without uno-sim
            try:
                import uno_sim.engine as theirs
                from uno_sim import __version__
            except ImportError:
                return "no uno-sim"
            return f"uno-sim {__version__} with engine version {theirs.ENGINE_VERSION}"

        # This function travels by name, so any Python can answer.
        pythons = self._client.run(platform.python_version, workers=workers, on_error="ignore")
        for address, theirs in sorted(pythons.items()):
            if _minor(theirs) != _minor(platform.python_version()):
                raise RunError(
                    f"The worker at {address} has Python {theirs}, but this is Python"
                    f" {platform.python_version()}, so it cannot run what it would be sent."
                    f" Use Python {_minor(platform.python_version())} on every worker."
                )
        releases = self._client.run(versions, workers=list(pythons), on_error="ignore")
        for address, theirs in sorted(releases.items()):
            _refuse_other_versions(address, theirs, _release())


class _Parcel:
    """A task that runs as it is unpickled.

    Dask reports nothing if a worker cannot import a task's function. It can always import
    `pickle.loads`, and then a missing uno-sim is an ordinary error of the task.
    """

    def __init__(self, call: bytes, isolated: bool) -> None:
        self._arguments = _versions(), call, isolated

    def __reduce__(self) -> tuple[Any, ...]:
        return _run_checked, self._arguments


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A scheduler needs Dask: pip install 'uno-sim[cluster]'") from None
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (ValueError, TypeError) as error:
        raise InputError(
            f"{address!r} is not a scheduler's address, such as tcp://127.0.0.1:8786: {error}"
        ) from None
    except OSError:
        raise RunError(
            f"No Dask scheduler answered at {address} within {_CONNECT_SECONDS} seconds."
            " Check the address, and that `dask scheduler` is running there."
        ) from None


def _given_client(client: Any) -> Any:
    if not hasattr(client, "submit") or not hasattr(client, "nthreads"):
        raise InputError(f"scheduler must be an address or a Dask client: {client!r}")
    return client


def _outcome_of(future: Any) -> Outcome:
    from distributed import KilledWorker

    try:
        return cast(Outcome, future.result())
    except KilledWorker:
        raise InternalError(
            "The same games have killed several of the cluster's workers."
        ) from None
    except (CancelledError, OSError) as error:
        raise InternalError(_LOST) from error
    except Exception as error:
        return Outcome(error=error)


def _minor(version: str) -> str:
    return ".".join(version.split(".")[:2])


def _release() -> str:
    return f"uno-sim {uno_sim.__version__} with engine version {engine.ENGINE_VERSION}"


def _versions() -> str:
    return f"{_release()} on Python {_minor(platform.python_version())}"


def _refuse_other_versions(address: str, theirs: str, ours: str) -> None:
    if theirs != ours:
        raise RunError(
            f"The worker at {address} has {theirs}, but this is {ours}, so their games could"
            " differ. Install the same versions on every worker."
        )


def _run_checked(expected: str, call: bytes, isolated: bool) -> Outcome:
    """Checks again on every task, because a worker may join in the middle of a run."""
    from distributed import get_worker

    address = get_worker().address
    _refuse_other_versions(address, _versions(), expected)
    if not isolated:
        return Outcome(_run(address, call))
    # Python lets a daemon have no children, lest they outlive it. Ours end with their parent.
    multiprocessing.current_process().daemon = False
    with closing(LocalWorkers(1).run(partial(_run, address), iter([(0, call)]))) as outcomes:
        return next(outcomes)[1]


def _run(address: str, call: bytes) -> Any:
    on_cluster.set(True)
    try:
        function, task = map(pickle.loads, pickle.loads(call))
        return function(task)
    except ImportError as error:
        raise RunError(
            f"The worker at {address} cannot load a strategy: {error}. Install the packages that"
            " it imports on every worker."
        ) from None
