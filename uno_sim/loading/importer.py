"""Imports a user's file, with the modules beside it, as a package of its own.

`with_imports` reads the source to see which neighbours a file imports, and bundles them. Then
`import_afresh` runs the bundle under a name made from its hash. So thirty submissions may each have
a `utils.py`, and a worker needs no copy of the files on its disk.
"""

import ast
import builtins
import codecs
import hashlib
import importlib
import linecache
import os
import re
import sys
import threading
import warnings
from collections.abc import Iterator
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.util import decode_source
from pathlib import Path, PurePosixPath
from types import ModuleType
from typing import Any

from uno_sim.loading.bundle import Bundle, read_file
from uno_sim.loading.source import printable

_locks: dict[Path, Any] = {}
_running: dict[Path, str] = {}  # the module of each file whose top level is being run
_meta_path_lock = threading.Lock()
_warnings_lock = threading.Lock()  # `catch_warnings` is not safe in two threads at once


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


def is_blank(source: bytes) -> bool:
    marks = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    return not source.strip(b" \t\r\n\0" + b"".join(marks))


def parsed(source: bytes) -> ast.Module | None:
    try:
        with _warnings_lock, warnings.catch_warnings(action="ignore"):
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


def lock_for(bundle: Bundle, file: str) -> Any:
    """Held while a file is run. It is reentrant, since the file may play itself as it loads."""
    return _locks.setdefault(Path(bundle.folder, file), threading.RLock())


def import_afresh(bundle: Bundle, file: str, place: Path) -> ModuleType:
    """`__file__` lies in `place`, while tracebacks name the user's own folder.

    A file that names itself as it loads gets what it has defined so far, as with any import.
    """
    path = Path(bundle.folder, file)
    with lock_for(bundle, file):
        if path in _running:
            return sys.modules[_running[path]]
        package = _Package(bundle, file, place)
        for name in [name for name in list(sys.modules) if name.partition(".")[0] == package.name]:
            sys.modules.pop(name, None)
        with _meta_path_lock:
            others = [each for each in sys.meta_path if getattr(each, "name", "") != package.name]
            sys.meta_path = [package, *others]  # a new list, as another thread may be reading it
        _running[path] = f"{package.name}.{_module_of(file)}"
        try:
            return importlib.import_module(_running[path])
        finally:
            del _running[path]


def _module_of(file: str) -> str:
    stem = printable(file[: -len(".py")]).removesuffix("/__init__")
    return stem.replace(".", "_").replace("/", ".")


class _Package(MetaPathFinder, Loader):
    def __init__(self, bundle: Bundle, main: str, place: Path) -> None:
        # The same source in another place reads other data, so it is another module.
        unique = hashlib.sha256(os.fsencode(f"{bundle.digest}{place / main}")).hexdigest()
        self.name = f"_strategy_{unique[:16]}"
        self._bundle, self._place = bundle, place
        sources = [name for name in bundle.files if name.endswith(".py") or name == main]
        self._files = {f"{self.name}.{_module_of(name)}": name for name in sources}
        self._builtins = vars(builtins) | {"__import__": self._import}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if not self._has(name):
            return None
        file = self._files.get(name, "__init__.py")
        return ModuleSpec(name, self, is_package=file.endswith("__init__.py"))

    def exec_module(self, module: ModuleType) -> None:
        if file := self._files.get(module.__name__):
            source, shown = self._bundle.files[file], str(Path(self._bundle.folder, file))
            code = compile(source, shown, "exec", dont_inherit=True)
            linecache.cache[shown] = (0, None, decode_source(source).splitlines(True), shown)
            vars(module).update(__file__=str(self._place / file), __builtins__=self._builtins)
            exec(code, vars(module))

    def _has(self, name: str) -> bool:
        return any(f"{known}.".startswith(f"{name}.") for known in self._files)

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        top = name.partition(".")[0]
        if level or not may_be_local(top) or not self._has(f"{self.name}.{top}"):
            return builtins.__import__(name, globals, locals, fromlist, level)
        module = builtins.__import__(f"{self.name}.{name}", globals, locals, fromlist)
        return module if fromlist else sys.modules[f"{self.name}.{top}"]
