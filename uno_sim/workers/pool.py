"""Maps a function over tasks: in this process, on worker processes, or on a Dask cluster."""

import itertools
import warnings
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from typing import Any, NoReturn, Protocol, Self, TypeVar

from uno_sim.errors import RunError, StrategyError
from uno_sim.workers import crashes

Task = TypeVar("Task")
Result = TypeVar("Result")

_DEATHS_FORGIVEN = 2


def _raise(_: object, error: StrategyError) -> NoReturn:
    raise error


class _Pool(Protocol):
    def count(self) -> int: ...
    def start(self, calls: Iterable[Any]) -> Generator[Any, None, None]: ...
    def restart(self) -> None: ...
    def close(self) -> None: ...


class Workers:
    """Somewhere to run tasks, for the length of a `with` block.

    `jobs` counts local processes: None means every core that this process may use, and 1 means
    this process itself, unless `isolated`. `scheduler` is a Dask address or client, and takes the
    place of `jobs`. Local workers start with the first `map`, and end with their parent.
    """

    def __init__(
        self, jobs: int | None = None, scheduler: Any = None, *, isolated: bool = False
    ) -> None:
        self.optional = scheduler is None and not isolated  # this process could stand in for them
        self._pool: _Pool | None = None
        if scheduler is not None:
            from uno_sim.workers.cluster import Cluster

            self._pool = Cluster(scheduler)
        elif jobs != 1 or isolated:
            from uno_sim.workers.local import Processes

            self._pool = Processes(jobs, isolated)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is not None:
            self.restart()
        if self._pool:
            self._pool.close()

    @property
    def count(self) -> int:
        """How many tasks can run at once."""
        return self._pool.count() if self._pool else 1

    def restart(self) -> None:
        """Ends the local workers and whatever still runs in them. `map` will start others."""
        if self._pool:
            self._pool.restart()

    def map(
        self,
        function: Callable[[Task], Result],
        tasks: Iterable[Task],
        *,
        ordered: bool = True,
        on_crash: Callable[[Task, StrategyError], Result] = _raise,
    ) -> Generator[Result, None, None]:
        """Yields `function(task)` for each task, in their order or else as they finish.

        `tasks` may be endless: it is read a little ahead, and closing the generator cancels the
        rest. A task's exception is raised here. The tasks of a worker that dies are run again;
        where a strategy is to blame for that, `on_crash` gives the task's result.
        """
        if self._pool is None:
            yield from map(function, tasks)
            return
        rest = iter(tasks)
        if not (first := list(itertools.islice(rest, 1))):
            return
        tasks = itertools.chain(first, rest)
        with closing(_numbered_results(self._pool, function, tasks, on_crash)) as results:
            yield from _in_order(results) if ordered else (result for _, result in results)


def _numbered_results(
    pool: _Pool,
    function: Callable[[Task], Result],
    tasks: Iterable[Task],
    on_crash: Callable[[Task, StrategyError], Result],
) -> Generator[tuple[int, Result], None, None]:
    from concurrent.futures import BrokenExecutor

    fresh = enumerate(tasks)
    unanswered: dict[int, Task] = {}
    deaths: Counter[int] = Counter()

    def calls() -> Iterator[Any]:
        for number, task in itertools.chain(list(unanswered.items()), fresh):
            unanswered[number] = task
            yield _numbered, (function, number, task), {}

    while True:
        try:
            for number, result in _quietly_closed(pool.start(calls())):
                del unanswered[number]
                yield number, result
            return
        except BrokenExecutor:
            blamed = crashes.culprits()
        deaths.update(blamed.keys() or [min(unanswered, default=0)])
        for number in sorted(blamed.keys() & unanswered.keys()):
            if deaths[number] > 1:  # once may be chance, such as a process that was suspended
                yield number, on_crash(unanswered.pop(number), blamed[number])
        if max(deaths.values()) > _DEATHS_FORGIVEN:
            raise RunError(
                f"A worker process died {_DEATHS_FORGIVEN + 1} times over the same games. The"
                " machine may be out of memory, or a strategy may be ending its process."
            )


def _numbered(function: Callable[[Task], Result], number: int, task: Task) -> tuple[int, Result]:
    crashes.worker.task = number
    return number, function(task)


def _quietly_closed(results: Generator[Result, None, None]) -> Iterator[Result]:
    """joblib warns when its results are abandoned, which here is how a run is meant to stop."""
    try:
        for result in results:  # noqa: UP028 (`yield from` would close it, with the warning)
            yield result
    finally:
        with warnings.catch_warnings(action="ignore"):
            results.close()


def _in_order(results: Iterable[tuple[int, Result]]) -> Iterator[Result]:
    early: dict[int, Result] = {}
    due = 0
    for number, result in results:
        early[number] = result
        while due in early:
            yield early.pop(due)
            due += 1
