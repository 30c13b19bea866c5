"""Where a command plays and what it writes. None of these options can change a game."""

import os
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Any

from uno_sim import parse
from uno_sim.errors import InputError

PathLike = str | os.PathLike[str]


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
        flags = {name: _read_flag(name, vars(self)[name]) for name in _FLAGS}
        vars(self).update(flags, jobs=_read_jobs(self.jobs))

    @property
    def folder(self) -> Path | None:
        """`out` as a path, or None if the command is to choose."""
        return None if self.out is None else Path(self.out).expanduser()


_FLAGS = ("overwrite", "report", "quiet")


def _read_flag(name: str, value: object) -> bool:
    """Text is read, because `overwrite="false"` would otherwise count as true."""
    try:
        return parse.flag(value) if value and isinstance(value, str) else bool(value)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _read_jobs(jobs: object) -> int | None:
    if jobs is None:
        return None
    if isinstance(jobs, bool) or not isinstance(jobs, Integral) or int(jobs) < 1:
        raise InputError(
            f"jobs must be a whole number from 1, or left out for every core: {jobs!r}"
        )
    return int(jobs)
