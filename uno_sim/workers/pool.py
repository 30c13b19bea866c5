"""Maps a function over tasks: in this process, on worker processes, or on a Dask cluster."""

import itertools
import multiprocessing
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from typing import Any, Self, TypeVar
from weakref import WeakSet

from uno_sim.workers.blame import in_worker
from uno_sim.workers.kept import Kept, forget

Task = TypeVar("Task")
Result = TypeVar("Result")


class Workers:
    """Somewhere to run tasks, for the length of a `with` block.

    `jobs` counts local processes: None means every core that this process may use, and 1 means
    this process itself, unless `isolated`. `scheduler` is a Dask address or client, and takes the
    place of `jobs`; with `isolated`, its workers pass each task to a process of their own.
    Local workers start with the first `map`, and end with their parent. If the block is a whole
    run, `run_of` is what its strategies keep, which all processes let go of afterwards.

    A worker starts no workers of its own. If a strategy's file calls `simulate`, those games are
    played in the worker that loads it.
    """

    def __init__(
        self,
        jobs: int | None = None,
        scheduler: Any = None,
        *,
        isolated: bool = False,
        run_of: Iterable[Kept] = (),
    ) -> None:
        self.optional = scheduler is None and not isolated  # this process could stand in for them
        self.local_jobs = jobs if scheduler is None else 1  # for work that must be done here
        self._tokens, self._on_cluster = {kept.token for kept in run_of}, scheduler is not None
        self._backend: Any = None
        self._running: WeakSet[Generator[Any, None, None]] = WeakSet()
        may_have_children = not in_worker() and not multiprocessing.current_process().daemon
        if self._on_cluster:
            from uno_sim.workers.cluster import Cluster

            self._backend = Cluster(scheduler, isolated)
        elif (jobs != 1 or isolated) and may_have_children:
            from uno_sim.workers.local import LocalWorkers

            local = LocalWorkers(jobs)
            self._backend = local if isolated or local.count > 1 else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failed: object, *_: object) -> None:
        for outcomes in list(self._running):
            outcomes.close()
        if self._on_cluster:
            self._backend.close()
        if self._tokens:
            forget(self._tokens)
        if (self._tokens or failed) and self._backend:
            from uno_sim.workers.start import tell_idle_to_forget

            tell_idle_to_forget(self._tokens)

    @property
    def count(self) -> int:
        """How many tasks can run at once."""
        return self._backend.count if self._backend else 1

    def for_little_work(self) -> "Workers":
        """This process, if it can stand in for them, as starting them would take longer."""
        return Workers(1) if self.optional else self

    def start(self, modules: list[str]) -> None:
        """Starts local workers ahead of their tasks, and has them import these modules."""
        if self._backend and not self._on_cluster:
            self._backend.start(modules)

    def map(
        self,
        function: Callable[[Task], Result],
        tasks: Iterable[Task],
        *,
        ordered: bool = True,
        on_crash: Callable[[Task, Any], Result] | None = None,
    ) -> Generator[Result, None, None]:
        """Yields `function(task)` for each task, in their order or else as they finish.

        `tasks` may be endless: it is read a little ahead, and closing the generator cancels the
        rest. A task's exception is raised in place of its result. The task of a worker that dies
        is run again. If a strategy is to blame for that, or makes the worker hang, `on_crash` is
        called with the task and the error that names the strategy, and gives the task's result.

        Raises:
            InternalError: if workers keep dying and no strategy is to blame.
        """
        if self._backend is None:
            yield from map(function, tasks)
            return
        rest = iter(tasks)
        if not (first := list(itertools.islice(rest, 1))):
            return  # without pickling the function, which may be impossible
        tasks = itertools.chain(first, rest)
        unanswered: dict[int, Task] = {}
        numbered = ((n, unanswered.setdefault(n, task)) for n, task in enumerate(tasks))
        with closing(self._backend.run(function, numbered)) as outcomes:
            self._running.add(outcomes)
            for number, outcome in _in_order(outcomes) if ordered else outcomes:
                task = unanswered.pop(number)
                if outcome.crashed and on_crash:
                    yield on_crash(task, outcome.error)
                elif outcome.error:
                    raise outcome.error
                else:
                    yield outcome.value


def _in_order(results: Iterable[tuple[int, Result]]) -> Iterator[tuple[int, Result]]:
    early: dict[int, Result] = {}
    due = 0
    for number, result in results:
        early[number] = result
        while due in early:
            yield due, early.pop(due)
            due += 1
