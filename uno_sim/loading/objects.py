"""Strategy classes handed over in Python."""

import hashlib
import pickle
import site
import sys
import sysconfig
import threading
from dataclasses import dataclass
from functools import cache
from types import ModuleType
from typing import Any

from uno_sim.errors import InputError
from uno_sim.jit.hashing import hash_of
from uno_sim.loading.bundle import Bundle
from uno_sim.loading.classes import check_class
from uno_sim.loading.source import Source, StrategyClass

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
    return InlineSource(strategy=pickle.loads(strategy), **fields)


def from_class(strategy: StrategyClass) -> InlineSource:
    check_class(strategy)
    data = Bundle(str(strategy._source_folder()), {}).plus(strategy.data_files)
    reference = f"{REFERENCE}{strategy.__name__}"
    _latest[reference] = strategy
    strategy._data_folder = None  # an earlier load may have set it, and it is no part of the code
    home = strategy.__module__.partition(".")[0]
    code = hash_of(strategy, is_fixed=lambda name: _is_library(name, but=home))
    return InlineSource(
        name=strategy.__name__,
        reference=reference,
        fingerprint=hashlib.sha256(f"{code}{data.digest}".encode()).hexdigest(),
        strategy=strategy,
        data=data,
    )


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
    import cloudpickle

    with _pickling:
        already = cloudpickle.list_registry_pickle_by_value()
        modules = [each for each in _users_modules() if each.__name__ not in already]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            return bytes(cloudpickle.dumps(strategy))
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)


def _users_modules() -> list[ModuleType]:
    return [
        module
        for name, module in list(sys.modules.items())
        if type(module) is ModuleType
        and module.__name__ == name
        and name.partition(".")[0] != "uno_sim"
        and _file_of(name).endswith(".py")
        and not _is_library(name)
    ]


def _is_library(module: str, but: str = "") -> bool:
    """Whether it is Python's or pip's, and so is the same on a worker and not being edited."""
    top = module.partition(".")[0]
    installed = top in sys.builtin_module_names or _file_of(module).startswith(_library_folders())
    return installed and top not in (but, "uno_sim")


def _file_of(module: str) -> str:
    return str(getattr(sys.modules.get(module), "__dict__", {}).get("__file__") or "")


@cache
def _library_folders() -> tuple[str, ...]:
    paths = sysconfig.get_paths()
    return paths["stdlib"], paths["platstdlib"], site.getusersitepackages(), *site.getsitepackages()
