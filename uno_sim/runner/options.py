"""Where a command plays and what it writes. None of these options can change a game."""

import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, TypeVar

from uno_sim import parse
from uno_sim.errors import InputError

PathLike = str | os.PathLike[str]
_Function = TypeVar("_Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class RunOptions:
    """The options that every command which plays has in common. `uno_sim.run` describes them.

    Raises:
        InputError: for a value of the wrong kind, so that it is refused before any work is done.
    """

    out: PathLike | None = None
    jobs: int | None = None
    scheduler: Any = None
    overwrite: bool = False
    report: bool = True
    quiet: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.out, str | os.PathLike | None):
            raise InputError(f"out must be the path of a folder, not {parse.shown(self.out)}.")
        for name in ("overwrite", "report", "quiet"):  # or "false" would count as true
            vars(self)[name] = parse.argument(name, parse.flag, vars(self)[name] or False)
        if self.jobs is not None:
            vars(self)["jobs"] = parse.argument("jobs", parse.whole, self.jobs, 1)

    @classmethod
    def taken_from(cls, keys: dict[str, Any]) -> "RunOptions":
        """Removes the options from a function's keyword arguments."""
        return cls(**{each.name: keys.pop(each.name) for each in fields(cls) if each.name in keys})


def takes_run_options(function: _Function) -> _Function:
    """Lists the options in the signature of a function that takes them among its `**keys`."""
    signature = inspect.signature(function)
    *own, keys = signature.parameters.values()
    options = inspect.signature(RunOptions).parameters.values()
    listed = [*own, *(each.replace(kind=each.KEYWORD_ONLY) for each in options), keys]
    vars(function)["__signature__"] = signature.replace(parameters=listed)
    return function
