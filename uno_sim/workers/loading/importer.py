"""Imports a user's file, with the modules beside it, as a package of its own.

`with_imports` reads the source to see which neighbours a file imports, and bundles them. Then
`import_afresh` runs the bundle under a name made from its hash. So thirty submissions may each have
a `utils.py`, and a worker needs no copy of the files on its disk.

A file may also add a folder to `sys.path` and import from there, or name a neighbour to
`importlib.import_module`. Such a module is in no bundle. It is read from the disk, but into the
same package, so it too is never shared with another file or kept for another run.
`beyond_the_bundle` lists such modules, so that an edit to one counts as an edit to the file.
"""

import ast
import builtins
import codecs
import hashlib
import importlib
import importlib.util
import linecache
import os
import re
import sys
import threading
import warnings
from collections import Counter
from collections.abc import Iterator
from functools import partial
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import decode_source
from pathlib import Path, PurePosixPath
from types import ModuleType
from typing import Any

from uno_sim.workers.loading.bundle import Bundle, read_file
from uno_sim.workers.loading.source import printable
from uno_sim.workers.modules import PRIVATE, added_to_path, is_installed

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
            package.own_path()  # which notes what the file has added


def beyond_the_bundle(module: ModuleType) -> Bundle:
    """The user's other modules that a file has imported from the path, or may import in play."""
    package: Any = module.__loader__
    files, path = dict(package.read_from_disk), package.search_path()
    waiting = [*package.bundle.files.values(), *files.values()]
    while waiting:
        for level, name in _imports(waiting.pop()):
            top = name.partition(".")[0]
            if level or not may_be_local(top) or package.has(f"{package.name}.{top}"):
                continue
            folder = next((Path(each) for each in path if _lies_in([each], top)), Path(os.devnull))
            for file in _files(folder, tuple(name.split("."))):
                if file not in files and not is_installed(top, str(folder / file)):
                    found = with_imports(folder, file).files
                    files |= found
                    waiting += found.values()
    return Bundle("", files)


def _module_of(file: str) -> str:
    stem = printable(file[: -len(".py")]).removesuffix("/__init__")
    return stem.replace(".", "_").replace("/", ".")


class _Package(MetaPathFinder, Loader):
    def __init__(self, bundle: Bundle, main: str, place: Path) -> None:
        # The same source in another place reads other data, so it is another module.
        unique = hashlib.sha256(os.fsencode(f"{bundle.digest}{place / main}")).hexdigest()
        self.name = f"{PRIVATE}{unique[:16]}"
        self.bundle, self._place, self._main = bundle, place, Path(bundle.folder, main)
        sources = [name for name in bundle.files if name.endswith(".py") or name == main]
        self._files = {f"{self.name}.{_module_of(name)}": name for name in sources}
        self._builtins = vars(builtins) | {"__import__": self._import}
        self._on_disk: dict[str, ModuleSpec | None] = {}  # by the top name of the module
        self.read_from_disk: dict[str, bytes] = {}
        self._path_seen: list[str] = list(sys.path)
        self._importlib = ModuleType("importlib")
        vars(self._importlib).update(
            import_module=self._import_module, __getattr__=partial(getattr, importlib)
        )

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        package, _, inside = name.partition(".")
        if package != self.name:
            return None
        if self.has(name):
            is_package = self._files.get(name, "__init__.py").endswith("__init__.py")
            spec = ModuleSpec(name, self, is_package=is_package)
            if is_package and inside:
                spec.submodule_search_locations = [str(self._place.joinpath(*inside.split(".")))]
            return spec
        found = PathFinder.find_spec(name, path) if "." in inside else self._on_disk.get(inside)
        if found is None or not (found.origin or ".py").endswith(".py"):
            return None
        spec = ModuleSpec(name, self, origin=found.origin)
        if found.submodule_search_locations is not None:
            spec.submodule_search_locations = list(found.submodule_search_locations)
        return spec

    def exec_module(self, module: ModuleType) -> None:
        if file := self._files.get(module.__name__):
            source, shown = self.bundle.files[file], str(Path(self.bundle.folder, file))
            place = str(self._place / file)
        elif module.__spec__ and module.__spec__.origin:
            shown = place = module.__spec__.origin
            source = read_file(Path(place))
            self.read_from_disk[f"{module.__name__.partition('.')[2]}.py"] = source
        else:
            return
        code = compile(source, shown, "exec", dont_inherit=True)
        linecache.cache[shown] = (0, None, decode_source(source).splitlines(True), shown)
        vars(module).update(__file__=place, __builtins__=self._builtins)
        exec(code, vars(module))

    def own_path(self) -> list[str]:
        """The entries that its code has added to `sys.path`, in this run or an earlier one."""
        if sys.path != self._path_seen:
            for entry in Counter(sys.path) - Counter(self._path_seen):
                is_running = self._main in _running
                is_new = entry not in self._path_seen and entry not in added_to_path
                if is_new or (is_running and entry in added_to_path):
                    added_to_path.setdefault(entry, set()).add(self._main)
            self._path_seen = list(sys.path)
            self._on_disk = {top: spec for top, spec in self._on_disk.items() if spec}
        return [entry for entry, files in added_to_path.items() if self._main in files]

    def search_path(self) -> list[str]:
        """`sys.path` as it would be if no other strategy's file had changed it."""
        own = self.own_path()
        return [*(entry for entry in sys.path if entry in own or entry not in added_to_path), *own]

    def has(self, name: str) -> bool:
        return any(f"{known}.".startswith(f"{name}.") for known in self._files)

    def _is_own(self, top: str) -> bool:
        """Whether this name means a module that lies beside the file, or on its own path."""
        if not may_be_local(top):
            return False
        if self.has(f"{self.name}.{top}"):
            return True
        own = self.own_path()
        if top not in self._on_disk:
            self._on_disk[top] = self._find_on_disk(top, own)
        return self._on_disk[top] is not None

    def _find_on_disk(self, top: str, own: list[str]) -> ModuleSpec | None:
        """The module that Python would find, if that lies beside the file or on its own path."""
        path, own = [str(self._place), *self.search_path()], [str(self._place), *own]
        found = PathFinder.find_spec(top, path) if _lies_in(own, top) else None
        if found is None:
            return None
        if folders := found.submodule_search_locations:
            found.submodule_search_locations = folders = list(folders)
        homes = {Path(each).absolute().parent for each in folders or [str(found.origin)]}
        if not homes <= {Path(each).absolute() for each in own}:
            return None
        if found.origin is None:  # a bare folder must not hide a package that an import hook finds
            elsewhere = importlib.util.find_spec(top)
            return None if elsewhere and elsewhere.origin else found
        is_source = found.origin.endswith(".py") and not is_installed(top, found.origin)
        return found if is_source else None

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        top = name.partition(".")[0]
        if level or not self._is_own(top):
            module = builtins.__import__(name, globals, locals, fromlist, level)
            return self._importlib if module is importlib else module
        module = builtins.__import__(f"{self.name}.{name}", globals, locals, fromlist)
        return module if fromlist else sys.modules[f"{self.name}.{top}"]

    def _import_module(self, name: str, package: str | None = None) -> ModuleType:
        is_own = not name.startswith(".") and self._is_own(name.partition(".")[0])
        return importlib.import_module(f"{self.name}.{name}" if is_own else name, package)


def _lies_in(folders: list[str], top: str) -> bool:
    return any(Path(folder, name).exists() for folder in folders for name in (top, f"{top}.py"))
