"""Gives a user their own copy of the shipped experiments, notebooks and starter strategy."""

import os
from collections.abc import Iterator
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

import click

from uno_sim.errors import InputError
from uno_sim.files import write_whole

_PACKAGES = {"experiments": "uno_sim.shipped_experiments", "notebooks": "uno_sim.shipped_notebooks"}


def init(folder: str | os.PathLike[str]) -> list[Path]:
    """Copies the shipped files into `experiments` and `notebooks` in a folder.

    A file that is there already is left as it is.

    Args:
        folder: where to put them. It is made if it is missing.

    Returns:
        The files that were written.

    Raises:
        InputError: if a file cannot be written.
    """
    root = Path(os.path.expanduser(folder))  # noqa: PTH111 (Path's raises on an unknown user)
    try:
        return [root / path for path, file in shipped().items() if _copy(file, root / path)]
    except OSError as error:
        raise InputError(f"Can't write {error.filename or root}: {error.strerror}.") from None


def shipped() -> dict[Path, Traversable]:
    """Each shipped file, by the path of its copy."""
    return {
        path: file
        for name, package in _PACKAGES.items()
        for path, file in _walk(files(package), Path(name))
    }


def _walk(folder: Traversable, path: Path) -> Iterator[tuple[Path, Traversable]]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.name.startswith(("__", ".")) or entry.name == "results":
            continue
        if entry.is_dir():
            yield from _walk(entry, path / entry.name)
        else:
            yield path / entry.name, entry


def _copy(file: Traversable, target: Path) -> bool:
    """Copies the bytes alone, as the original may be read-only."""
    if os.path.lexists(target):
        return False
    write_whole(target, file.read_bytes())
    return True


@click.command("init")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def init_command(folder: Path) -> None:
    """Copy the shipped experiments, notebooks and a starter strategy.

    A file that is already in DIR is left as it is.
    """
    written = init(folder)
    for path in written:
        click.echo(f"Wrote {path}")
    if kept := len(shipped()) - len(written):
        click.echo(f"Kept {kept} that {'was' if kept == 1 else 'were'} already there.")
    click.echo(f"\nNext, in {folder}:\n  uno-sim run experiments/stacking.yaml")
