"""Finds the entrants in a folder or a glob, without running anything in it."""

import ast
import glob
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from uno_sim.errors import InputError
from uno_sim.loading.bundle import read_file
from uno_sim.loading.importer import imported_by, parsed
from uno_sim.loading.installed import built_in_names

_DEEPEST = 4  # folders inside one submission
_NOT_SUBMITTED = ("venv", "results", "site-packages", "node_modules")


def expand(strategy: Any, base: Path) -> list[Any]:
    """The strategies that one entry of `entrants` stands for."""
    if not isinstance(strategy, str | Path) or strategy in built_in_names():
        return [strategy]
    path = base / Path(strategy).expanduser()
    if path.is_dir():
        found = _entrants_in(path, flat=True)
        found += [file for each in _folders(path) for file in _submission(each)]
    elif not path.exists() and any(sign in str(strategy) for sign in "*?["):
        matches = glob.glob(str(Path(strategy).expanduser()), root_dir=base, recursive=True)  # noqa: PTH207
        found = _matched([base / each for each in sorted(matches)])
    else:
        return [strategy]
    if not found:
        raise InputError(f"there is no strategy in {path}.")
    return [str(file) for file in found]


def _matched(paths: list[Path]) -> list[Path]:
    """A glob such as `class/*.py` catches helpers too."""
    paths = [path for path in paths if not path.name.startswith(("_", "."))]
    imported = {file for folder in {path.parent for path in paths} for file in _imported(folder)}
    found = []
    for path in paths:
        if path.is_dir():
            found += _submission(path)
        elif path.suffix == ".npz" or (
            path.suffix == ".py" and (path not in imported or _plays(path))
        ):
            found.append(path)
    return list(dict.fromkeys(found))


def _submission(folder: Path, depth: int = 0) -> list[Path]:
    """One person's folder. If it has code but no strategy, a file of it stands in, and fails."""
    found = _entrants_in(folder, flat=False)
    if not found and depth < _DEEPEST:
        found = [file for each in _folders(folder) for file in _submission(each, depth + 1)]
    return found or _sources(folder)[:1]


def _entrants_in(folder: Path, flat: bool) -> list[Path]:
    """In a `flat` folder each file may be somebody's, also one that another builds on."""
    imported, found = _imported(folder), sorted(folder.glob("*.npz")) if flat else []
    found = [file for file in found if not _is_named_in_source(file)]
    for file in _sources(folder):
        if (flat and _plays(file)) if file in imported else _may_be_strategy(file):
            found.append(file)
        elif flat and file not in imported:
            print(f"Warning: {file} defines no strategy, so it does not enter.", file=sys.stderr)
    return found


def _sources(folder: Path) -> list[Path]:
    files = folder.glob("*.py")
    return sorted(f for f in files if f.is_file() and not f.name.startswith(("_", ".", "test_")))


def _folders(folder: Path) -> list[Path]:
    packages = {file.relative_to(folder).parts[0] for file in _imported(folder)}
    folders = (each for each in folder.iterdir() if each.is_dir() and each.name[0] not in "_.")
    return sorted(each for each in folders if each.name not in (*_NOT_SUBMITTED, *packages))


def _imported(folder: Path) -> set[Path]:
    return {
        folder / name
        for file in _sources(folder)
        for name in imported_by(folder, file.name, read_file(file))
        if name != file.name
    }


def _is_named_in_source(data: Path) -> bool:
    return any(data.name.encode() in read_file(file) for file in _sources(data.parent))


def _classes(tree: ast.Module) -> Iterator[ast.ClassDef]:
    return (node for node in ast.walk(tree) if isinstance(node, ast.ClassDef) and node.bases)


def _may_be_strategy(file: Path) -> bool:
    """A file that can't be read counts, so that its author hears of it."""
    tree = parsed(read_file(file))
    return tree is None or any(_classes(tree))


def _plays(file: Path) -> bool:
    tree = parsed(read_file(file))
    members = (member for each in _classes(tree) for member in each.body) if tree else ()
    return any(getattr(member, "name", "") in ("lay", "score") for member in members)
