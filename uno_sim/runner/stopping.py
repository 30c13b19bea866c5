"""Ends a run before its count: at the `precision` asked for, or at a comparison's verdict.

Such a run takes its chunks in the order of the plan, and asks after each whether that setting has
played enough. Whatever workers have played beyond that point is dropped, so the answer depends on
neither their number nor their speed.
"""

from collections.abc import Callable

from uno_sim.experiment.seating import block_count
from uno_sim.results.aggregate.precision import is_precise, looks
from uno_sim.results.aggregate.sums import Sums, Totals

Until = Callable[[Sums], bool]


class Stopping:
    """Which settings of a run are finished. `until` is asked of a lone setting's sums."""

    def __init__(self, totals: Totals, until: Until | None) -> None:
        self._totals, self._until = totals, until
        self.finished: set[int] = set()

    @property
    def may_stop_early(self) -> bool:
        return bool(self._until or self._totals.experiment.precision)

    @property
    def is_over(self) -> bool:
        return len(self.finished) == len(self._totals.experiment.settings)

    def review(self, *settings: int) -> None:
        """Looks at these settings, which have gained chunks."""
        self.finished.update(filter(self._has_enough, settings))

    def _has_enough(self, index: int) -> bool:
        totals, experiment = self._totals, self._totals.experiment
        setting, sums = experiment.settings[index], totals.sums.get(index)
        if not sums:
            return False
        if sums["blocks"] >= block_count(experiment, setting):
            return True
        if self._until:
            return self._until(sums)
        if not experiment.precision or sums["blocks"] not in looks(experiment, setting):
            return False
        # A folder may hold later chunks, from a longer run. They are kept, so it must reach them.
        reached = max(chunk.stop for chunk in totals.chunks if chunk.setting == index)
        return sums["blocks"] == reached and is_precise(experiment, setting, sums)
