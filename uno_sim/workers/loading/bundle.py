"""A strategy's files as they were when it was found, in a form that travels to any worker."""

import hashlib
import os
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from uno_sim.errors import InputError

LARGEST_FILE = 256 * 2**20

_unchanged: set[tuple[object, ...]] = set()


@dataclass(frozen=True)
class Bundle:
    folder: str
    files: Mapping[str, bytes]  # by their paths from the folder, with forward slashes

    @cached_property
    def digest(self) -> str:
        """It does not depend on where the folder is, or on the line endings of source."""
        digest = hashlib.sha256()
        for name, content in sorted(self.files.items()):
            same_anywhere = content.replace(b"\r\n", b"\n") if name.endswith(".py") else content
            digest.update(os.fsencode(name) + b"\0" + hashlib.sha256(same_anywhere).digest())
        return digest.hexdigest()

    def plus(self, names: Iterable[str]) -> "Bundle":
        added = {Path(name).as_posix(): read_file(Path(self.folder, name)) for name in names}
        return Bundle(self.folder, {**added, **self.files})

    def on_disk(self) -> Path:
        """A folder with just this content: its own, unless that is elsewhere or has been edited."""
        if all(map(self._is_in_place, self.files)):
            return Path(self.folder)
        # Deep enough that a name which starts with `..` stays inside.
        climbs = max(Path(name).parts.count("..") for name in self.files)
        copy = Path(_scratch().name, self.digest[:16], *["in"] * climbs)
        for name, content in self.files.items():
            if not (copy / name).exists():
                copy.mkdir(parents=True, exist_ok=True)
                (copy / name).parent.mkdir(parents=True, exist_ok=True)
                (copy / name).write_bytes(content)
        return copy

    def _is_in_place(self, name: str) -> bool:
        path = Path(self.folder, name)
        try:
            status = path.stat()
            stamp = (self.digest, path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            if stamp not in _unchanged and path.read_bytes() == self.files[name]:
                _unchanged.add(stamp)
        except OSError:
            return False
        return stamp in _unchanged


def read_file(path: Path) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a file.")
        if path.stat().st_size > LARGEST_FILE:
            raise InputError(f"{path} is over the limit of {LARGEST_FILE >> 20} MiB.")
        return path.read_bytes()
    except (OSError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"can't read {path}: {getattr(error, 'strerror', error)}.") from None


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="uno-sim-", ignore_cleanup_errors=True)
