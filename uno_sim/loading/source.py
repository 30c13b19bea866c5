"""Where a strategy comes from, in a form that any worker can turn into the same class."""

import importlib
import pickle
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from uno_sim.contract.base import BaseStrategy
from uno_sim.errors import InputError, RunError
from uno_sim.loading.bundle import Bundle
from uno_sim.loading.importing import import_afresh

StrategyClass = type[BaseStrategy]

# The classes that this process has run a file for, by fingerprint, name and place.
_from_files: dict[tuple[str, str, Path], StrategyClass] = {}
file_sources: dict[StrategyClass, "InFile"] = {}


@dataclass(frozen=True, kw_only=True)
class Source:
    name: str  # the default for a player
    reference: str  # finds it again, from any folder
    fingerprint: str  # of its source, local imports and data
    params: Mapping[str, Any] = field(default_factory=dict, hash=False)  # those of an instance

    def load(self) -> StrategyClass:
        raise NotImplementedError

    def without_params(self) -> "Source":
        """An instance's may hold a class, which would not travel as a `Source` does."""
        return replace(self, params={}) if self.params else self


@dataclass(frozen=True, kw_only=True)
class Installed(Source):
    """A built-in or a plug-in, which every worker has for itself."""

    module: str
    attribute: str

    def load(self) -> StrategyClass:
        from uno_sim.loading.installed import fingerprint_of

        try:
            strategy = getattr(importlib.import_module(self.module), self.attribute)
        except (ImportError, AttributeError) as error:
            raise RunError(f"{self.name} is not installed on a worker: {error}.") from None
        if fingerprint_of(strategy) != self.fingerprint:
            raise RunError(
                f"A worker has another version of {self.name}. Install the same one everywhere,"
                " and restart Python and the workers."
            )
        return strategy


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


@dataclass(frozen=True, kw_only=True)
class Given(Source):
    """A class handed over in Python, as from a notebook's cell. It travels by value."""

    strategy: StrategyClass
    data: Bundle

    def load(self) -> StrategyClass:
        if self.data.files:
            self.strategy._data_folder = self.data.on_disk()
        return self.strategy

    def __reduce__(self) -> tuple[Any, ...]:
        from uno_sim.loading.objects import pickled_by_value

        try:
            packed = pickled_by_value(self.strategy)
        except Exception as error:
            raise InputError(
                f"{self.name} can't be sent to a worker: {error}. Make what can't be pickled in"
                " its `prepare` method, or use simulate with jobs=1."
            ) from None
        return _unpacked, (packed, {k: v for k, v in vars(self).items() if k != "strategy"})


def _unpacked(strategy: bytes, fields: dict[str, Any]) -> Given:
    return Given(strategy=pickle.loads(strategy), **fields)
