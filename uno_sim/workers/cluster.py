"""Workers on a Dask cluster, as a joblib back end.

joblib's own Dask back end does not suit a run that must outlive workers: it scatters large
arguments, which die with the worker that holds them; it waits for ever on a task that the
scheduler gives up on; and it plays on the client when the cluster has a single thread.
"""

import pickle
import sys
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError
from typing import Any

import cloudpickle
import joblib
from joblib.parallel import ParallelBackendBase

import uno_sim
from uno_sim import engine
from uno_sim.errors import InputError, RunError

_CONNECT_SECONDS = 4
_FIRST_WORKER_SECONDS = 60


class Cluster:
    """A connection to a scheduler. A client that the user passed in stays open."""

    def __init__(self, scheduler: Any) -> None:
        self._ours = isinstance(scheduler, str)
        self._client = _connect(scheduler) if self._ours else _given_client(scheduler)
        try:
            self._await_a_worker()
            self._check_versions()
        except BaseException:
            self.close()
            raise

    def count(self) -> int:
        return max(1, sum(self._client.nthreads().values()))

    def start(self, calls: Iterable[Any]) -> Generator[Any, None, None]:
        backend = _Backend(self._client, self.count())
        return joblib.Parallel(backend=backend, batch_size=1, return_as="generator_unordered")(
            calls
        )

    def restart(self) -> None:
        """The cluster is not ours to restart."""

    def close(self) -> None:
        if self._ours:
            self._client.close()

    def _await_a_worker(self) -> None:
        if self._client.nthreads():
            return
        address = self._client.scheduler.address
        print(f"Waiting for a worker to join {address}.", file=sys.stderr)
        try:
            self._client.wait_for_workers(1, timeout=_FIRST_WORKER_SECONDS)
        except TimeoutError:
            raise RunError(
                f"No worker joined within {_FIRST_WORKER_SECONDS} seconds."
                f" Start one with: dask worker {address}"
            ) from None

    def _check_versions(self) -> None:
        def versions() -> str:  # nested, so it travels by value to a worker without uno-sim
            try:
                import uno_sim.engine as theirs
                from uno_sim import __version__
            except ImportError:
                return "no uno-sim"
            return f"uno-sim {__version__} with engine version {theirs.ENGINE_VERSION}"

        for address, theirs in sorted(self._client.run(versions, on_error="ignore").items()):
            _refuse_other_versions(address, theirs, _versions())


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


class _Backend(ParallelBackendBase):
    supports_retrieve_callback = True

    def __init__(self, client: Any, threads: int) -> None:
        super().__init__(nesting_level=0)
        self._client, self._threads = client, threads
        self._futures: set[Any] = set()

    def effective_n_jobs(self, n_jobs: int | None) -> int:
        return max(2, self._threads)

    def submit(self, func: Callable[[], Any], callback: Any = None) -> Any:
        future = self._client.submit(_run_checked, _versions(), cloudpickle.dumps(func), pure=False)
        self._futures.add(future)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Any) -> Any:
        from distributed import KilledWorker

        self._futures.discard(future)
        try:
            return future.result()
        except KilledWorker:
            raise RunError("The same games have killed several of the cluster's workers.") from None
        except (CancelledError, OSError) as error:
            raise RunError("The connection to the cluster was lost.") from error

    def abort_everything(self, ensure_ready: bool = True) -> None:
        for future in list(self._futures):
            future.release()


def _versions() -> str:
    return f"uno-sim {uno_sim.__version__} with engine version {engine.ENGINE_VERSION}"


def _refuse_other_versions(address: str, theirs: str, ours: str) -> None:
    if theirs != ours:
        raise RunError(
            f"The worker at {address} has {theirs}, but this is {ours}, so their games could"
            " differ. Install the same release on every worker."
        )


def _run_checked(expected: str, call: bytes) -> Any:
    """Checks again on every task, because a worker may join in the middle of a run."""
    from distributed import get_worker

    address = get_worker().address
    _refuse_other_versions(address, _versions(), expected)
    try:
        return pickle.loads(call)()
    except ImportError as error:
        raise RunError(
            f"The worker at {address} cannot load a strategy: {error}. Install the packages that"
            " it imports on every worker."
        ) from None
