"""Which files beside a strategy it imports, read from its source without running it."""

import ast
import re
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from uno_sim.loading.bundle import Bundle, read_file


def with_imports(folder: Path, name: str, package: str = "") -> Bundle:
    """A file and all that it imports from the folder, which may be that of a named package."""
    files: dict[str, bytes] = {}
    waiting = [name]
    while waiting:
        if (name := waiting.pop()) not in files:
            files[name] = read_file(folder / name)
            waiting += imported_by(folder, name, files[name], package)
    return Bundle(str(folder), files)


def imported_by(folder: Path, name: str, source: bytes, package: str = "") -> Iterator[str]:
    for level, module in _imports(source):
        parts = tuple(filter(None, module.split(".")))
        if level:
            parents = PurePosixPath(name).parents
            yield from _files(folder, parents[min(level, len(parents)) - 1].parts + parts)
        elif package and module.startswith(f"{package}."):
            yield from _files(folder, parts[package.count(".") + 1 :])
        elif not package and may_be_local(parts[0]):
            yield from _files(folder, parts)


def may_be_local(top_name: str) -> bool:
    """Somebody's `random.py` in the same folder must not take the place of Python's."""
    return top_name != "uno_sim" and top_name not in sys.stdlib_module_names


def parsed(source: bytes) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _imports(source: bytes) -> Iterator[tuple[int, str]]:
    """Each module that may be meant, with the dots before it."""
    if (tree := parsed(source)) is None:
        lines = re.findall(r"^\s*(?:from|import) +(\w+)", source.decode(errors="replace"), re.M)
        yield from ((0, module) for module in lines)
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((0, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ((node.level, f"{node.module or ''}.{each.name}") for each in node.names)


def _files(folder: Path, parts: tuple[str, ...]) -> Iterator[str]:
    for length in range(1, len(parts) + 1):
        stem = "/".join(parts[:length])
        yield from (n for n in (f"{stem}.py", f"{stem}/__init__.py") if (folder / n).is_file())
