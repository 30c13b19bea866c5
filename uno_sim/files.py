"""Writes files, and never loses one of the user's.

A file is written whole or not at all: as a hidden draft, which then takes its name. Each folder
that we write into has a record, `.uno-sim.json`, with the checksum of every file that we put there.
Only a file that still has its recorded checksum is replaced or removed. Any other file in the way
is set aside, so that `best.yaml` becomes `best.kept.yaml`, and a line on stderr says so.

Commands use `write_files` and `remove_files`. `write_whole` keeps no record, and is for files that
carry a checksum of their own, such as stored games and compiled code.
"""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

from uno_sim.errors import InputError
from uno_sim.log import say

RECORD = ".uno-sim.json"
DRAFT = re.compile(r"\..+\.draft")  # Parquet readers skip a name that starts with a dot

# Each file's checksums, by its path from the folder. It has two while it is being replaced.
Record = dict[str, list[str]]


def write_files(
    folder: Path, files: Mapping[str, bytes], *, refuse: bool = False, durably: bool = False
) -> None:
    """Writes these files in order. Each is named by its path from the folder, as in `plots/a.png`.

    `refuse` is for a folder that is the user's own, where nothing should move: if a file of theirs
    is in the way, it raises `InputError` and writes nothing. `durably` waits for the disk.
    """
    checksums = {name: checksum(content) for name, content in files.items()}
    with _replacing(folder, checksums, refuse):
        for name, content in files.items():
            write_whole(folder / name, content, durably=durably)


def write_large_file(path: Path, write: Callable[[BinaryIO], object]) -> None:
    """As `write_files`, for one file that `write` fills piece by piece."""
    with _draft_of(path) as draft:
        with draft.open("xb") as file:
            write(file)
        with _replacing(path.parent, {path.name: _checksum_of(draft)}, refuse=False):
            draft.replace(path)


def remove_files(folder: Path, patterns: Iterable[str]) -> None:
    """Removes the recorded files that match these globs. One that was edited is set aside."""
    record = read_record(folder)
    found = (path.relative_to(folder).as_posix() for each in patterns for path in folder.glob(each))
    if not (names := [name for name in dict.fromkeys(found) if name in record]):
        return
    _set_aside(folder, [name for name in names if _checksum_of(folder / name) not in record[name]])
    for name in names:
        (folder / name).unlink(missing_ok=True)
        del record[name]
    write_record(folder, record)
    remove_empty(*{(folder / name).parent for name in names} - {folder})


def remove_empty(*folders: Path) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()


def write_whole(path: Path, content: bytes, *, durably: bool = False) -> None:
    """A file that has this content already is left alone, as a spreadsheet may have it open."""
    with suppress(OSError):
        if path.stat().st_size == len(content) and path.read_bytes() == content:
            return
    with _draft_of(path) as draft:
        with draft.open("xb") as file:
            file.write(content)
            if durably:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def read_record(folder: Path) -> Record:
    """A record that is missing or damaged vouches for nothing."""
    try:
        return {name: list(own) for name, own in json.loads((folder / RECORD).read_bytes()).items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}


def write_record(folder: Path, record: Record) -> None:
    if record:
        write_whole(folder / RECORD, json.dumps(record, indent=0, sort_keys=True).encode())
    else:
        (folder / RECORD).unlink(missing_ok=True)


def free_name(path: Path) -> Path:
    """This path, or else the first that is free with -2, -3, … before its suffix."""
    names = (path.with_stem(f"{path.stem}-{n}") if n > 1 else path for n in count(1))
    return next(name for name in names if not os.path.lexists(name))


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.draft")
    try:
        yield draft
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def _replacing(folder: Path, checksums: Mapping[str, str], refuse: bool) -> Iterator[None]:
    """Makes way for files with these checksums, which the block writes."""
    record = read_record(folder)
    old_or_new = {name: sorted({*record.get(name, ()), new}) for name, new in checksums.items()}
    present = (name for name in checksums if os.path.lexists(folder / name))
    in_the_way = [name for name in present if _checksum_of(folder / name) not in old_or_new[name]]
    if in_the_way and refuse:
        raise InputError(
            f"{folder / in_the_way[0]} is not as uno-sim wrote it, so it is not replaced."
            " Move it, or choose another folder."
        )
    _set_aside(folder, in_the_way)
    write_record(folder, record | old_or_new)  # in case the block is cut short
    yield
    write_record(folder, record | {name: [new] for name, new in checksums.items()})


def _set_aside(folder: Path, names: list[str]) -> None:
    kept = []
    for path in (folder / name for name in names):
        path.replace(target := free_name(path.with_stem(f"{path.stem}.kept")))
        kept.append(target)
    if len(kept) == 1:
        what = f"{folder / names[0]} may hold work of yours, so it is kept as {kept[0].name}."
    elif kept:
        what = (
            f"{len(kept)} files in {folder} may hold work of yours, so each is kept with `.kept` in"
            f" its name, as in {kept[-1].name}."
        )
    else:
        return
    say(what)


def _checksum_of(path: Path) -> str:
    """That of a folder or of an unreadable file is empty, and so matches none."""
    with suppress(OSError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return ""
