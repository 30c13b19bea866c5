"""Strategy classes handed over in Python."""

import hashlib
import io
import pickle
import sys
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle

from uno_sim.cards.card import Card, Cards
from uno_sim.errors import InputError
from uno_sim.jit.hashing import hash_of
from uno_sim.players.api.base import Configurable, is_bookkeeping
from uno_sim.players.api.init import OwnInit
from uno_sim.rules.options import Rules, Traits
from uno_sim.workers.loading.bundle import Bundle
from uno_sim.workers.loading.classes import check_class
from uno_sim.workers.loading.installed import fingerprint_of, is_built_in
from uno_sim.workers.loading.source import Source, StrategyClass
from uno_sim.workers.modules import is_library, users_modules

REFERENCE = "python:"

_latest: dict[str, StrategyClass] = {}  # so that a folder written by this process can be replayed
_pickling = threading.Lock()


@dataclass(frozen=True, kw_only=True)
class InlineSource(Source):
    """A class handed over in Python, as from a notebook's cell. It travels by value."""

    strategy: StrategyClass
    data: Bundle

    def load(self) -> StrategyClass:
        if self.data.files:
            self.strategy._data_folder = self.data.on_disk()
        return self.strategy

    def __reduce__(self) -> tuple[Any, ...]:
        try:
            packed = pickled_by_value(self.strategy)
        except Exception as error:
            raise InputError(
                f"{self.name} can't be sent to a worker: {error}. Make what can't be pickled in"
                " its `prepare` method, or use simulate with jobs=1."
            ) from None
        return _unpacked, (packed, {k: v for k, v in vars(self).items() if k != "strategy"})


def _unpacked(strategy: bytes, fields: dict[str, Any]) -> InlineSource:
    loaded = fields["kept"].get("class", lambda: pickle.loads(strategy))
    return InlineSource(strategy=loaded, **fields)


def from_class(strategy: StrategyClass) -> InlineSource:
    check_class(strategy)
    data = Bundle(str(strategy._source_folder()), {}).plus(strategy.data_files)
    reference = f"{REFERENCE}{strategy.__name__}"
    _latest[reference] = strategy
    strategy._data_folder = None  # an earlier load may have set it
    code, plus, behind = code_hash(strategy).partition("+")
    return InlineSource(
        name=strategy.__name__,
        reference=reference,
        fingerprint=hashlib.sha256(f"{code}{data.digest}".encode()).hexdigest() + plus + behind,
        strategy=strategy,
        data=data,
    )


def code_hash(strategy: StrategyClass) -> str:
    """Of the class and all of the user's code and values that it reaches."""
    home = strategy.__module__.partition(".")[0]

    def is_fixed(module: str) -> bool:
        return is_library(module) and module.partition(".")[0] != home

    return hash_of(strategy, is_fixed=is_fixed, stand_in=_StandIns())


class _StandIns:
    """What each value counts as in a class's fingerprint, so that only the user's code counts.

    Our own code counts by the names that users know, and a built-in by its version. Our values
    count by what they mean, whatever fields, parameters or layout a later version gives them.
    """

    def __init__(self) -> None:
        self._classes: list[type] = []

    def __call__(self, value: Any) -> Any:
        if isinstance(value, classmethod):
            return self(value.__func__)
        if isinstance(value, type) and issubclass(value, Configurable):
            return self._strategy(value)
        if isinstance(value, ModuleType):
            return "uno_sim" if _is_ours(value.__name__) else value
        if isinstance(value, type | FunctionType):
            if not _is_ours(value.__module__):
                return value
            return self(value.__wrapped__) if hasattr(value, "__wrapped__") else value.__name__
        if isinstance(value, Configurable):
            defaults = {name: each.default for name, each in value.parameters().items()}
            return [type(value), _unlike(defaults, value.params)]
        if isinstance(value, Rules | Traits):
            return [type(value), _unlike(vars(type(value)()), vars(value))]
        if isinstance(value, Cards):
            return ["Cards", value.bits]
        if isinstance(value, int) and _is_ours(type(value).__module__):  # a card, or an option
            return ["Card", int(value)] if isinstance(value, Card) else int(value)
        return value

    def _strategy(self, strategy: StrategyClass) -> Any:
        """The members that the user wrote, in this class and in each of its bases."""
        if strategy in self._classes:
            return ["class", self._classes.index(strategy)]
        self._classes.append(strategy)
        if is_built_in(strategy):
            return fingerprint_of(strategy)
        bases = [each for each in strategy.__bases__ if each is not object]
        if _is_ours(strategy.__module__) and strategy.__name__ in vars(
            sys.modules[strategy.__module__]
        ):
            return strategy.__name__
        own = {
            name: member
            for name, member in vars(strategy).items()
            if isinstance(member, FunctionType | OwnInit) or not is_bookkeeping(name)
        }
        remembered = sorted(strategy._memories.keys() & own.keys())
        return [strategy.__name__, bases, own, remembered]


def _is_ours(module: str | None) -> bool:
    """The examples that we ship are there to be edited, so they count as the user's."""
    return f"{module}.".startswith("uno_sim.") and not f"{module}".startswith("uno_sim.shipped_")


def _unlike(defaults: Mapping[str, Any], values: Mapping[str, Any]) -> list[tuple[str, Any]]:
    return [(name, values[name]) for name in sorted(defaults) if values[name] != defaults[name]]


def from_reference(reference: str) -> InlineSource:
    if reference not in _latest:
        raise InputError(
            f"{reference.removeprefix(REFERENCE)} was given as a Python class, so there is no file"
            " to read it from. Run the experiment again from Python, which plays no game twice,"
            " and use the results that it returns."
        )
    return from_class(_latest[reference])


def pickled_by_value(strategy: StrategyClass) -> bytes:
    """The user's own modules go with it, as a worker may lack them or hold an older version."""
    with _pickling:
        already = cloudpickle.list_registry_pickle_by_value()
        modules = [each for each in users_modules() if each.__name__ not in already]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            _Pickler(file := io.BytesIO()).dump(strategy)
            return file.getvalue()
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, cached_property):  # it holds a lock
            return cached_property, (value.func,), {"attrname": value.attrname}
        if hasattr(type(value), "cache_clear") and not _is_importable(value.__module__):
            return _cached, (value.__wrapped__, value.cache_parameters())
        reduced = super().reducer_override(value)
        if isinstance(value, type) and isinstance(reduced, tuple) and len(reduced[1]) > 2:
            # Given the id that comes second to last, a worker would only add to the class that it
            # has from an earlier run, and so keep the methods that have since been deleted.
            make, (*arguments, _, extra), *rest = reduced
            return make, (*arguments, None, extra), *rest
        return reduced


def _is_importable(module: str) -> bool:
    return is_library(module) or _is_ours(module)


def _cached(function: Any, options: dict[str, Any]) -> Any:
    return lru_cache(**options)(function)
