"""Strategies in users' own files."""

import sys
import traceback
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType

from uno_sim.errors import InputError
from uno_sim.loading.bundle import Bundle
from uno_sim.loading.classes import check_class, pick
from uno_sim.loading.importer import import_afresh, with_imports
from uno_sim.loading.source import Source, StrategyClass


@dataclass(frozen=True, kw_only=True)
class InFile(Source):
    bundle: Bundle
    file: str
    attribute: str

    def load(self) -> StrategyClass:
        place = self.bundle.on_disk()
        if (self.fingerprint, self.reference, place) not in _from_files:
            self.keep(getattr(import_afresh(self.bundle, self.file, place), self.attribute), place)
        return _from_files[self.fingerprint, self.reference, place]

    def keep(self, strategy: StrategyClass, place: Path) -> None:
        _from_files[self.fingerprint, self.reference, place] = strategy
        file_sources[strategy] = replace(self, params={})


# The classes that this process has run a file for, by fingerprint, name and place.
_from_files: dict[tuple[str, str, Path], StrategyClass] = {}

file_sources: dict[StrategyClass, "InFile"] = {}


def from_file(path: Path, attribute: str | None) -> InFile:
    code = with_imports(path.parent, path.name)
    module = _run(code, path)
    chosen = pick(module, attribute, str(path))
    strategy = getattr(module, chosen)
    check_class(strategy)
    bundle = code.plus(strategy.data_files)
    source = InFile(
        name=attribute or path.stem,
        reference=f"{path}:{chosen}",
        fingerprint=bundle.digest,
        bundle=bundle,
        file=path.name,
        attribute=chosen,
    )
    source.keep(strategy, path.parent)
    return source


def _run(code: Bundle, path: Path) -> ModuleType:
    for name, source in code.files.items():
        if b"\0" in source:  # as in UTF-16, which PowerShell writes
            raise InputError(f"{path.parent / name} is not Python source. Save it as UTF-8.")
    try:
        with redirect_stdout(sys.stderr):  # standard output is for results
            return import_afresh(code, path.name, path.parent)
    except SyntaxError as error:
        place, reason = f"{error.filename or path}, line {error.lineno}", error.msg
        raise InputError(f"{place}: {type(error).__name__}: {reason}") from None
    except (Exception, SystemExit) as error:
        own = {str(path.parent / name) for name in code.files}
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename in own]
        place = f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else str(path)
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        raise InputError(f"{place}: {kind}{error}") from None
