"""Strategies and house rules in users' own files: Python, or a policy from `uno-sim train`.

Finding out what a file defines means running it. For a tournament that is done in a worker process,
which sends back the file's content and a summary of its class, so that the command's own process
runs nobody's code.
"""

import hashlib
import os
import traceback
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any
from weakref import WeakKeyDictionary

from uno_sim.errors import InputError
from uno_sim.workers.blame import reraise_unless_users
from uno_sim.workers.isolation import OwnDirectory, running_a_file
from uno_sim.workers.kept import Kept, for_a_new_run
from uno_sim.workers.loading.bundle import Bundle, read_file
from uno_sim.workers.loading.classes import Role, check_class, pick
from uno_sim.workers.loading.importer import (
    beyond_the_bundle,
    import_afresh,
    is_blank,
    lock_for,
    with_imports,
)
from uno_sim.workers.loading.source import Source, StrategyClass, Summary, printable


@dataclass(frozen=True, kw_only=True)
class InFile(Source):
    """A class in a user's file. It travels with the file, its local imports and its data."""

    bundle: Bundle
    file: str
    attribute: str
    reported: Summary | None = field(default=None, compare=False)  # by the worker that ran it

    def load(self) -> StrategyClass:
        with lock_for(self.bundle, self.file):
            place = self.bundle.on_disk()
            return self.kept.get(place, lambda: self._run_in(place))

    def _run_in(self, place: Path) -> StrategyClass:
        with running_a_file(), OwnDirectory(None) as directory:
            module = import_afresh(self.bundle, self.file, place)
            strategy = directory.owner = getattr(module, self.attribute)
        self.stands_for(strategy)
        return strategy

    def create(self, params: Mapping[str, Any]) -> Any:
        with lock_for(self.bundle, self.file):  # or its module could be replaced meanwhile
            return super().create(params)

    @property
    def summary(self) -> Summary:
        return self.reported or super().summary

    @property
    def isolated(self) -> bool:
        return self.reported is not None

    def stands_for(self, strategy: StrategyClass) -> None:
        """So that the class, if it is handed over in Python, still travels as its file."""
        _files_of[strategy] = replace(self, params={}, reported=None, kept=Kept())


_files_of: WeakKeyDictionary[StrategyClass, InFile] = WeakKeyDictionary()


def file_of(strategy: StrategyClass) -> InFile | None:
    """The source of a class that this process has run a file for."""
    if source := _files_of.get(strategy):
        source = replace(source, kept=for_a_new_run())
        source.kept.get(source.bundle.on_disk(), lambda: strategy)
    return source


def from_file(path: Path, attribute: str | None, role: Role) -> InFile:
    """Runs the file in this process.

    Raises:
        InputError: if it fails, or has no usable class for that role.
    """
    code = with_imports(path.parent, path.name)
    with lock_for(code, path.name):
        with OwnDirectory(None, printable(str(path))) as directory:
            module = _run(code, path)
            chosen = pick(module, attribute, str(path), role)
            strategy = directory.owner = getattr(module, chosen)
        check_class(strategy)
        bundle = code.plus(_own_data(strategy, module, path.parent))
        beyond = beyond_the_bundle(module)
        source = InFile(
            name=attribute or printable(path.stem),
            reference=f"{path}:{chosen}",
            fingerprint=f"{bundle.digest}+{beyond.digest[:24]}" if beyond.files else bundle.digest,
            bundle=bundle,
            file=path.name,
            attribute=chosen,
        )
        source.kept.get(path.parent, lambda: strategy)
        source.stands_for(strategy)
    return source


def module_in(path: Path) -> ModuleType:
    """Runs a file of the user's in this process. Raises InputError if that fails."""
    code = with_imports(path.parent, path.name)
    with lock_for(code, path.name), OwnDirectory(None, printable(str(path))):
        return _run(code, path)


def _own_data(strategy: StrategyClass, module: ModuleType, folder: Path) -> Iterator[str]:
    """The data files that must travel with it, by their paths from its folder.

    Those that it inherits from an installed class are installed on every worker too.
    """
    package = module.__name__.partition(".")[0]
    for name in strategy.data_files:
        home = next(base for base in strategy.__mro__ if "data_files" in vars(base))
        if home.__module__.partition(".")[0] == package:
            yield os.fspath(strategy.data_path(name).relative_to(folder))
        elif (folder / name).is_file():  # stored fingerprints cover such a copy
            yield name


def _run(code: Bundle, path: Path) -> ModuleType:
    if is_blank(code.files[path.name]):
        raise InputError(f"{path} is empty. Was it saved?")
    for name, source in code.files.items():
        if b"\0" in source:  # as in UTF-16, which PowerShell writes
            raise InputError(f"{path.parent / name} is not Python source. Save it as UTF-8.")
    try:
        with running_a_file():
            return import_afresh(code, path.name, path.parent)
    except SyntaxError as error:
        place, reason = f"{error.filename or path}, line {error.lineno}", error.msg
        raise InputError(f"{place}: {type(error).__name__}: {reason}") from None
    except BaseException as error:
        reraise_unless_users(error)
        own = {str(path.parent / name) for name in code.files}
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename in own]
        place = f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else str(path)
        what = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        raise InputError(f"{place}: {what}{error}") from None


@dataclass(frozen=True, kw_only=True)
class Trained(Source):
    """It travels with its file's content."""

    content: bytes = field(repr=False)

    def load(self) -> StrategyClass:
        return _policy_class(self.content, self.reference)


def is_policy(source: Source) -> bool:
    """Whether `train` can start from it. This runs nobody's code."""
    return isinstance(source, Trained) or (
        source.installed and source.reference in ("champion", "champion_1", "learned")
    )


def from_policy(path: Path) -> Trained:
    content = read_file(path)
    fingerprint = hashlib.sha256(content).hexdigest()
    source = Trained(
        name=printable(path.stem), reference=str(path), fingerprint=fingerprint, content=content
    )
    source.load()
    return source


@lru_cache(maxsize=256)
def _policy_class(content: bytes, path: str) -> StrategyClass:
    """`learned` or `champion` with other weights. Under the same name, it shares their code."""
    from uno_sim.strategies._policy.files import read_weights
    from uno_sim.strategies.champion import Champion
    from uno_sim.strategies.learned import Learned

    base, weights = read_weights(content, path, [Learned, Champion])
    body = {
        "__doc__": "Scores each choice with a small network, trained by `uno-sim train`.",
        "data_files": (),
        "policies": classmethod(lambda _: [weights]),
    }
    return type(base.__name__, (base,), body)
