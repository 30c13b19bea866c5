"""Writes files whole or not at all."""

import os
from contextlib import suppress
from pathlib import Path

DRAFT_SUFFIX = ".draft"


def write_whole(path: Path, content: bytes, *, durably: bool = False) -> None:
    """A file that has this content already is left alone: a spreadsheet may have it open.

    `durably` waits for the disk, for a file that has no checksum to show up a power cut.
    """
    with suppress(OSError):
        if path.stat().st_size == len(content) and path.read_bytes() == content:
            return
    draft = path.with_name(f".{path.name}{DRAFT_SUFFIX}")  # Parquet readers skip a leading dot
    try:
        path.parent.mkdir(exist_ok=True)
        draft.unlink(missing_ok=True)
        with draft.open("xb") as file:
            file.write(content)
            if durably:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise
