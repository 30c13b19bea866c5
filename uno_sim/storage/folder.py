"""Chooses a results folder, holds it against other runs, and clears it when asked to."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path

from uno_sim.aggregate.tables import TABLE_NAMES
from uno_sim.errors import InputError
from uno_sim.experiment.naming import safe_folder_name
from uno_sim.storage import manifest as manifests
from uno_sim.storage.atomic import DRAFT_SUFFIX
from uno_sim.storage.chunks import CHUNK_FILE
from uno_sim.storage.manifest import Manifest, differences, read_manifest

RESULTS = Path("results")

_LOCK = ".uno-sim.lock"
_LITTER = {_LOCK, f".{manifests.FILE}{DRAFT_SUFFIX}", ".DS_Store", "Thumbs.db"}
_DERIVED = ("report.html", *(f"{name}.csv" for name in TABLE_NAMES))
_DIFFERENCES_SHOWN = 5


def choose_folder(manifest: Manifest, overwrite: bool) -> tuple[Path, str]:
    """The matching or first free of results/NAME, NAME-2, …, and why if it is not the first."""
    first = RESULTS / safe_folder_name(manifest["plan"]["name"])
    matching = (each for each in siblings(first) if _holds(each, manifest))
    later = (first.with_name(f"{first.name}-{number}") for number in count(2))
    free = (each for each in chain([first], later) if overwrite or is_empty(each))
    chosen = next(chain(matching, free))
    obstacle = "" if chosen == first else _obstacle(first, manifest)
    return chosen, obstacle and f"{first} {obstacle}, so this run uses {chosen}."


def find_folder(manifest: Manifest, near: Path) -> Path:
    """The default folder that holds this experiment at any count, here or beside its file."""
    name = safe_folder_name(manifest["plan"]["name"])
    roots = dict.fromkeys([RESULTS, near / RESULTS, near.resolve().parent / RESULTS])
    others = []
    for folder in (each for root in roots for each in siblings(root / name)):
        with suppress(InputError):
            if not (found := differences(read_manifest(folder), manifest, any_count=True)):
                return folder
            others.append(f" {folder} holds another experiment ({listed(found)}).")
    hint = f"{others[0]} Give a folder's own path to open it." if others else " Run it first."
    raise InputError(f"No folder in {RESULTS} holds this experiment as it is now.{hint}")


def siblings(first: Path) -> list[Path]:
    """The folders NAME, NAME-2, … that there are, in that order."""
    pattern = re.compile(rf"{re.escape(first.name)}(?:-([0-9]+))?")
    found = (pattern.fullmatch(path.name) for path in first.parent.glob("*"))
    numbered = sorted((int(match[1] or 1), match[0]) for match in found if match)
    return [first.with_name(name) for _, name in numbered]


@contextmanager
def claimed(folder: Path, manifest: Manifest, overwrite: bool) -> Iterator[Manifest | None]:
    """Holds the folder, and yields the manifest that is there if the run goes on from it."""
    _check(folder, manifest, overwrite)  # before the lock too, which would leave a file
    with locked(folder):
        _check(folder, manifest, overwrite)
        if overwrite:
            _clear(folder)
        yield read_manifest(folder) if (folder / manifests.FILE).exists() else None


def remove_derived(folder: Path) -> None:
    """Removes the tables, the page and the plots, which all follow from the chunks."""
    plots = [path for path in folder.glob("plots/*") if _is_our_plot(path)]
    _remove([*(folder / name for name in _DERIVED), *plots], [folder / "plots"])


def listed(found: list[str]) -> str:
    more = len(found) - _DIFFERENCES_SHOWN
    return "; ".join(found[:_DIFFERENCES_SHOWN]) + (f"; and {more} more" if more > 0 else "")


def _check(folder: Path, manifest: Manifest, overwrite: bool) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Results need a folder.")
    if not overwrite and (obstacle := _obstacle(folder, manifest)):
        raise InputError(
            f"{folder} {obstacle}. Choose another --out, or add --overwrite to replace what"
            " uno-sim wrote there."
        )
    in_the_way = [name for name in (manifests.FILE, *_DERIVED) if (folder / name).exists()]
    if in_the_way and not _is_ours(folder):
        raise InputError(
            f"{folder / in_the_way[0]} was not written by uno-sim, so it is not replaced."
            " Move it, or choose another --out."
        )


def _obstacle(folder: Path, manifest: Manifest) -> str:
    """Why a run cannot use this folder as it is, in words that follow the folder's name."""
    if is_empty(folder):
        return ""
    try:
        found = differences(read_manifest(folder), manifest)
    except InputError:
        ours = _is_ours(folder)
        return "holds results that this version cannot read" if ours else "holds other files"
    return f"holds another experiment ({listed(found)})" if found else ""


def _holds(folder: Path, manifest: Manifest) -> bool:
    return not is_empty(folder) and not _obstacle(folder, manifest)


def is_empty(folder: Path) -> bool:
    if not folder.is_dir():
        return not folder.exists()
    return all(path.name in _LITTER for path in folder.iterdir())


def _is_ours(folder: Path) -> bool:
    with suppress(InputError):
        return bool(read_manifest(folder))
    return any(CHUNK_FILE.fullmatch(path.name) for path in folder.glob("chunks/*"))


def _is_our_plot(path: Path) -> bool:
    if path.suffix not in (".png", ".svg") or not path.is_file():
        return False
    with path.open("rb") as file:
        return b"uno-sim" in file.read(4096)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The system lets go of this lock when its process ends, however it ends."""
    from filelock import FileLock, Timeout

    lock = FileLock(folder / _LOCK)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError(
            f"{folder} is in use by another run. Wait for that one, or choose another --out."
        ) from None
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror or error}.") from None
    except UnicodeEncodeError:
        raise InputError(
            f"This locale cannot spell {folder}. Set PYTHONUTF8=1, or choose another --out."
        ) from None
    try:
        yield
    finally:
        lock.release()


def _clear(folder: Path) -> None:
    """The manifest says that it is unfinished first and goes last, in case this is cut short."""
    if not _is_ours(folder):
        return
    with suppress(InputError):
        manifests.write_manifest(folder, read_manifest(folder) | {"complete": False})
    remove_derived(folder)
    inner = [folder / "games", folder / "chunks"]
    files = [path for each in inner for path in each.glob("*") if _is_chunk_or_draft(path.name)]
    _remove([*files, folder / manifests.FILE], inner)


def _is_chunk_or_draft(name: str) -> bool:
    return bool(CHUNK_FILE.fullmatch(name.removeprefix(".").removesuffix(DRAFT_SUFFIX)))


def _remove(files: list[Path], folders_if_empty: list[Path]) -> None:
    for path in files:
        path.unlink(missing_ok=True)
    for path in folders_if_empty:
        with suppress(OSError):
            path.rmdir()
