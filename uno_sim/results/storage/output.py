"""The folder that a command writes into: chosen, locked, cleared, and gone on from after a stop.

`run`, `train` and `tune` keep different files, so each has a subclass of `OutputFolder` that says
whether a folder holds the same work and which of its files are the command's own.
"""

import errno
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, count
from os import PathLike
from os.path import isfile
from pathlib import Path
from typing import ClassVar

from uno_sim.errors import InputError, RunError
from uno_sim.experiment.naming import safe_folder_name
from uno_sim.files import DRAFT, RECORD
from uno_sim.log import say, warn

RESULTS = Path("results")

LOCK = ".uno-sim.lock"
_LITTER = {LOCK, RECORD, ".DS_Store", "Thumbs.db"}
_NO_LOCKS = {errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOTSUP}


class OutputFolder(ABC):
    """`out`, or else the first of results/NAME, NAME-2, … that holds the same work or is free.

    Use it as `with folder.claimed() as path:`, and write there.
    """

    work: ClassVar[str] = "run"  # as in "so this run uses"
    saved: ClassVar[str] = "games"  # as in "goes on from the games saved in"
    foreign: ClassVar[str] = "was not written by uno-sim"  # said of a file that is in the way

    path: Path  # set by `claimed`

    def __init__(self, name: str, out: str | PathLike[str] | None, overwrite: bool) -> None:
        self.overwrite = overwrite
        self._first = RESULTS / safe_folder_name(name)
        self._out = None if out is None else Path(out).expanduser()

    @abstractmethod
    def obstacle(self, folder: Path) -> str:
        """Why the work cannot go on from what this folder holds, or "" if it can.

        The words follow the folder's name: "holds other files". It is not asked of an empty folder.
        """

    @abstractmethod
    def in_the_way(self, folder: Path) -> Iterable[Path]:
        """The files that the work would replace, and that uno-sim did not write."""

    @abstractmethod
    def clear(self, folder: Path) -> None:
        """Removes what this command wrote there before, and nothing else."""

    @contextmanager
    def claimed(self) -> Iterator[Path]:
        """Holds the folder against other commands. It is empty, cleared or holds the same work.

        Raises `InputError` if it cannot be used. An interruption or a failure of the disk inside
        the block is raised again with how to go on.
        """
        self.path = self._out or self._choose()
        self._check()  # before the lock too, which would leave a file
        with _locked(self.path):
            self._check()
            with self._explaining_stops():
                for draft in self.path.glob(".*.draft"):  # of a command that was killed
                    draft.unlink()
                if self.overwrite:
                    self.clear(self.path)
                yield self.path

    def goes_on(self) -> bool:
        """Whether `claimed` will find part of the same work."""
        places = [self._out] if self._out else siblings(self._first)
        return not self.overwrite and any(
            p.is_dir() and not is_empty(p) and not self.obstacle(p) for p in places
        )

    def _choose(self) -> Path:
        first = self._first
        used = (each for each in siblings(first) if not is_empty(each))
        matching = (each for each in used if not self.obstacle(each))
        later = (first.with_name(f"{first.name}-{number}") for number in count(2))
        free = (each for each in chain([first], later) if self.overwrite or is_empty(each))
        chosen = next(chain(matching, free))
        if chosen != first and not is_empty(first):
            say(f"{first} {self.obstacle(first)}, so this {self.work} uses {chosen}.")
        return chosen

    def _check(self) -> None:
        folder = self.path
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file. A {self.work} needs a folder.")
        if not self.overwrite and not is_empty(folder) and (obstacle := self.obstacle(folder)):
            raise InputError(
                f"{folder} {obstacle}. Choose another --out, or add --overwrite to replace what"
                " uno-sim wrote there."
            )
        for path in self.in_the_way(folder):
            raise InputError(
                f"{path} {self.foreign}, so it is not replaced. Move it, or choose another --out."
            )

    @contextmanager
    def _explaining_stops(self) -> Iterator[None]:
        command = "the same command without --overwrite" if self.overwrite else "the same command"
        go_on = f"{command} goes on from the {self.saved} saved in {self.path}."
        try:
            yield
        except KeyboardInterrupt as stop:
            raise KeyboardInterrupt(f"Nothing is lost: {go_on} {stop}".strip()) from None
        except OSError as error:
            raise RunError(f"{_failure_to_write(self.path, error)}, and {go_on}") from error


def siblings(first: Path) -> list[Path]:
    """The folders NAME, NAME-2, … that there are, in that order."""
    pattern = re.compile(rf"{re.escape(first.name)}(?:-([0-9]+))?")
    found = (pattern.fullmatch(path.name) for path in first.parent.glob("*"))
    numbered = sorted((int(match[1] or 1), match[0]) for match in found if match)
    return [first.with_name(name) for _, name in numbered]


def is_empty(folder: Path) -> bool:
    """Whether it is missing, or holds only a lock, half-written files and a desktop's litter."""
    if not folder.is_dir():
        return not folder.exists()
    return all(path.name in _LITTER or DRAFT.fullmatch(path.name) for path in folder.iterdir())


def _failure_to_write(folder: Path, error: OSError) -> str:
    """The cause and the remedy. On Windows a file cannot be replaced while Excel has it open."""
    reason = error.strerror or error
    named = (each for each in (error.filename2, error.filename) if isinstance(each, str | Path))
    if isinstance(error, PermissionError) and (file := next(filter(isfile, named), None)):
        return f"Cannot replace {file}: {reason}. If it is open in another program, close it"
    remedy = "Make room" if error.errno in (errno.ENOSPC, errno.EFBIG) else "Mend that"
    return f"Cannot write to {folder}: {reason}. {remedy}"


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The system lets go of this lock when its process ends, however it ends."""
    from filelock import FileLock, Timeout

    with ExitStack() as held:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            held.enter_context(FileLock(folder / LOCK, timeout=0))
        except Timeout:
            raise InputError(
                f"{folder} is in use by another run. Wait for that one, or choose another --out."
            ) from None
        except OSError as error:
            if error.errno not in _NO_LOCKS:
                raise InputError(f"Cannot write to {folder}: {error.strerror or error}.") from None
            warn(
                f"{folder} is on a file system without locks."
                " Take care to run only one command at a time in it."
            )
        except UnicodeEncodeError:
            raise InputError(
                f"This locale cannot spell {folder}. Set PYTHONUTF8=1, or choose another --out."
            ) from None
        yield
