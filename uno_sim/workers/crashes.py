"""Decides whether a strategy is to blame for a worker that died or stopped answering.

A worker may also be killed from outside, by a person or for want of memory, and somebody's code is
usually running when that happens. So a strategy is blamed only if the process ended from within,
and only if that happens again when the task is run a second time.
"""

import signal
from collections import Counter
from dataclasses import dataclass, field

from uno_sim.errors import HouseRuleError, InternalError, RunError, StrategyError
from uno_sim.workers.status import Activity, Status

_DEATHS_FORGIVEN = 2
_RUNAWAY_BYTES = 2**30
_FAULTS = ("SIGSEGV", "SIGABRT", "SIGBUS", "SIGFPE", "SIGILL", "SIGTRAP")


@dataclass
class Deaths:
    """The workers that have died over one task."""

    _suspects: Counter[str] = field(default_factory=Counter)
    _unexplained: int = 0

    def add(self, status: Status, exit_code: int, growth: int) -> RunError | None:
        """The failure of whoever is to blame, or None if the task should be run again.

        `growth` is the memory, in bytes, that the worker had taken up during its last activity.

        Raises:
            InternalError: if workers keep dying and nobody is to blame.
        """
        activity = None if status.compiling else status.activity
        if activity and (deed := _deed(exit_code, status.signalled_itself, growth)):
            self._suspects[activity.subject] += 1
            return blame(activity, deed) if self._suspects[activity.subject] > 1 else None
        self._unexplained += 1
        if self._unexplained > _DEATHS_FORGIVEN:
            raise InternalError(
                f"A worker process died {self._unexplained} times over the same work, last with"
                f" {_ending(exit_code)}. The machine may be out of memory: try fewer jobs."
            )
        return None


def blame(activity: Activity, deed: str) -> StrategyError:
    """The error that names an activity's owner. `deed` follows the name, as in "hung"."""
    name = activity.subject
    subject = {"load": f"{name} failed to load: it", "prepare": f"{name} failed in prepare: it"}
    return failure_of(activity, f"{subject.get(activity.stage, name)} {deed}")


def failure_of(activity: Activity, message: str) -> StrategyError:
    return (HouseRuleError if activity.is_house_rule else StrategyError)(message, activity.name)


def hung(activity: Activity) -> StrategyError:
    unit = "call" if activity.is_house_rule else "decision"
    what = f" over one {unit}" if activity.stage == "play" else ""
    return blame(
        activity,
        f"hung: it took more than {activity.seconds:g} seconds{what}."
        " If it is only slow, raise `time_limit`.",
    )


def _deed(exit_code: int, signalled_itself: bool, growth: int) -> str | None:
    """What the code that was running did, unless the process was ended from outside."""
    ending = _ending(exit_code)
    if ending in _FAULTS:
        return f"crashed the Python process ({ending})."
    if exit_code >= 0 or signalled_itself:
        return f"ended the Python process ({ending})."
    if growth > _RUNAWAY_BYTES:
        return "took up so much memory that the Python process was killed."
    return None


def _ending(exit_code: int) -> str:
    names = {-number: number.name for number in signal.Signals}
    return names.get(exit_code, f"exit status {exit_code}")
