"""Finds the entrants in a folder or a glob, without running anything in it.

The folder that is named is *flat*: each file in it may be somebody's. Each folder inside it is one
person's. Whatever looks like a submission but does not enter gets a warning, so that nobody is left
out in silence.
"""

import ast
import glob
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

from uno_sim.errors import InputError
from uno_sim.log import warn
from uno_sim.players.api.house_rule import HouseRule
from uno_sim.players.api.parameters import FILE
from uno_sim.workers.loading.bundle import read_file
from uno_sim.workers.loading.importer import imported_by, is_blank, parsed
from uno_sim.workers.loading.installed import built_in_names
from uno_sim.workers.loading.source import printable

_DEEPEST = 4  # folders inside one submission
_NOT_SUBMITTED = ("venv", "results", "site-packages", "node_modules")
_ARCHIVES = {".zip", ".7z", ".rar", ".tar", ".tgz", ".gz"}
_CODE = {".py", ".pyw", ".pyc", ".py3", ".python"}
_HOOKS = [name for name, each in vars(HouseRule).items() if callable(each)]
_MAY_HOLD_CODE = {"", ".txt", ".rtf"}


def expand(strategy: Any, base: Path, *, rules: bool = False) -> list[Any]:
    """The strategies that one entry of `entrants` stands for; with `rules`, the house rules too.

    Raises:
        InputError: if it is a folder or a glob with no strategy.
    """
    if not isinstance(strategy, str | Path) or strategy in built_in_names():
        return [strategy]
    path = base / Path(strategy).expanduser()
    if path.is_dir():
        found = _entrants_in(path, rules, flat=True)
        _warn_of_the_rest(_listing(path), found)
        found += [file for each in _folders(path) for file in _submission(each, rules)]
    elif not _exists(path) and any(sign in str(strategy) for sign in "*?["):
        matches = glob.glob(str(Path(strategy).expanduser()), root_dir=base, recursive=True)  # noqa: PTH207
        found = _matched([base / each for each in sorted(matches)], rules)
    else:
        return [strategy]
    if not found:
        wanted = "strategy or house rule" if rules else "strategy"
        raise InputError(f"there is no {wanted} in {path}.")
    return [str(file) for file in found]


def _exists(path: Path) -> bool:
    """`bot[1].py:Mine`, as a browser names a second download, is no glob."""
    file = FILE.fullmatch(str(path))
    return Path(file[1] if file else path).exists()


def _matched(paths: list[Path], rules: bool) -> list[Path]:
    """A glob such as `class/*.py` catches helpers too."""
    visible = [path for path in paths if not path.name.startswith(("_", "."))]
    imported = {file for folder in {path.parent for path in visible} for file in _imported(folder)}
    found = []
    for path in visible:
        if path.is_dir():
            found += _submission(path, rules)
        elif path.suffix == ".npz" or (
            path.suffix == ".py" and (path not in imported or _plays(path, rules))
        ):
            found.append(path)
    _warn_of_the_rest(paths, found)
    return list(dict.fromkeys(found))


def _submission(folder: Path, rules: bool) -> list[Path]:
    """The entrants in one person's folder."""
    if not (found := _search(folder, rules, 0)):
        _warn(folder, "holds no strategy file" if _can_list(folder) else "cannot be read")
    return found


def _search(folder: Path, rules: bool, depth: int) -> list[Path]:
    """If a folder has code but no strategy, a file of it stands in, and fails."""
    found = _entrants_in(folder, rules, flat=False)
    if not found and depth < _DEEPEST:
        found = [file for each in _folders(folder) for file in _search(each, rules, depth + 1)]
    found = found or _sources(folder)[:1]
    _warn_of_the_rest(_listing(folder), found)
    return found


def _entrants_in(folder: Path, rules: bool, flat: bool) -> list[Path]:
    """In a `flat` folder, a file that another builds on may be an entrant too."""
    imported, found = _imported(folder), sorted(folder.glob("*.npz")) if flat else []
    found = [file for file in found if not _is_named_in_source(file)]
    for file in _sources(folder):
        if (flat and _plays(file, rules)) if file in imported else _may_enter(file, rules):
            found.append(file)
        elif flat and file not in imported:
            _warn(file, "is empty" if is_blank(_content(file)) else "defines no strategy")
    return found


def _warn_of_the_rest(paths: list[Path], entered: list[Path]) -> None:
    """Of the files whose names keep them out, those that no source beside them uses."""
    folders = {path.parent for path in paths}
    known = {*entered, *(file for each in folders for file in (*_sources(each), *_imported(each)))}
    for path in paths:
        if path in known or path.name.startswith((".", "__")) or path.is_dir():
            continue
        if (reason := _why_passed_over(path)) and not _is_named_in_source(path):
            _warn(path, reason)


def _why_passed_over(path: Path) -> str | None:
    """None for a file that nobody meant as a strategy, such as a list of marks."""
    suffixes = [suffix.lower().strip() for suffix in path.suffixes]
    last = suffixes[-1] if suffixes else ""
    if path.suffix == ".py":
        prefix = "test_" if path.name.startswith("test_") else "_"
        return f"has a name that starts with {prefix}" if path.is_file() else "cannot be read"
    if last in _ARCHIVES:
        return "is an archive that has not been unpacked"
    if last == ".ipynb":
        return "is a notebook and not a .py file"
    if last == ".npz":
        return "is a policy that is not at the top of the folder, or not named .npz"
    if _CODE.intersection(suffixes) or (last in _MAY_HOLD_CODE and _mentions_a_strategy(path)):
        return "has a name that does not end in .py, in lower case"
    return None


def _warn(path: Path, reason: str) -> None:
    warn(printable(f"{path} {reason}, so it does not enter."))


def _listing(folder: Path) -> list[Path]:
    return sorted(folder.iterdir()) if _can_list(folder) else []


def _can_list(folder: Path) -> bool:
    return os.access(folder, os.R_OK | os.X_OK)


def _content(file: Path) -> bytes:
    """One that can't be read stands as text that is no Python, and fails when it is loaded."""
    try:
        return read_file(file)
    except InputError:
        return b"?"


def _sources(folder: Path) -> list[Path]:
    files = (file for file in _listing(folder) if file.match("*.py") and file.is_file())
    return [file for file in files if not file.name.startswith(("_", ".", "test_"))]


def _folders(folder: Path) -> list[Path]:
    packages = {file.relative_to(folder).parts[0] for file in _imported(folder)}
    folders = (each for each in _listing(folder) if each.is_dir() and each.name[0] not in "_.")
    return [each for each in folders if each.name not in (*_NOT_SUBMITTED, *packages)]


def _imported(folder: Path) -> set[Path]:
    return {
        folder / name
        for file in _sources(folder)
        for name in imported_by(folder, file.name, _content(file))
        if name != file.name
    }


def _is_named_in_source(data: Path) -> bool:
    name = data.name.encode(errors="surrogateescape")
    is_code = _CODE.intersection(suffix.lower() for suffix in data.suffixes)
    return not is_code and any(name in _content(file) for file in _sources(data.parent))


def _mentions_a_strategy(file: Path) -> bool:
    content = _content(file)
    return b"uno_sim" in content and b"class " in content


def _classes(tree: ast.Module, rules: bool) -> Iterator[ast.ClassDef]:
    """Those that could be strategies, or with `rules` house rules."""
    for node in ast.walk(tree):
        bases = node.bases if isinstance(node, ast.ClassDef) else []
        if any(rules or ast.unparse(base).rpartition(".")[2] != "HouseRule" for base in bases):
            yield cast(ast.ClassDef, node)


def _may_enter(file: Path, rules: bool) -> bool:
    """A file that can't be read counts, so that its author hears of it."""
    tree = parsed(_content(file))
    return tree is None or any(_classes(tree, rules))


def _plays(file: Path, rules: bool) -> bool:
    tree = parsed(_content(file))
    members = (member for each in _classes(tree, rules) for member in each.body) if tree else ()
    methods = ("lay", "score", *_HOOKS) if rules else ("lay", "score")
    return any(getattr(member, "name", "") in methods for member in members)
