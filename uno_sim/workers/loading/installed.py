"""Built-in strategies, and those that other packages offer through an entry point."""

import hashlib
import importlib
import inspect
import pkgutil
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, cast

from uno_sim.errors import InputError, RunError
from uno_sim.workers.kept import BUILT_IN, for_a_new_run
from uno_sim.workers.loading.bundle import Bundle
from uno_sim.workers.loading.classes import STRATEGY, Role, check_class, has_role, pick
from uno_sim.workers.loading.importer import with_imports
from uno_sim.workers.loading.source import Source, StrategyClass, Summary, summarise

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

BUILT_INS = "uno_sim.strategies"

# The first release hashed each built-in's source. Those hashes are in users' folders, so they stay
# the fingerprints of version 1. So does the one that `champion_1` had under its former name.
_FIRST_HASHES = {
    "attacker": "eb3db57ae4c8e90091481d34734bc8fef4f11cd64048ae1b0e1cd4132de00264",
    "bluffer": "102dfdd9131966d243cb9c456d4317669839d7335f79801ccf6e626ec25ce95a",
    "champion_1": "c72fc259686a2ef9a757c7930520a503029334a432fdefe804f4ae66feaa3b01",
    "colour_keeper": "5f342044e7942f0e6517038aed79a9f94ab3ebb1ed74c66abfd5ddceb263727e",
    "counter": "ee0ca5e6e612e97c00c3e4fba76d0ca42059d5c29a474165e4aa26f0ee8f7d01",
    "defender": "1d31040ae1c56476184d22984ad44d289355071d2b4bdb03046cb02b2f56cbb1",
    "detective": "c10617e43ac0b6b713359b4ff1d70f8958ab5e3b8a357d918ac439bb44c59b08",
    "dumper": "2779313259e9d1775b14ec69556dad2653954557441b470e67acb26b8b1a74b7",
    "heuristic": "0ac77bdfac2a9db60327811adbc7cd656ab8d86c46d658310ad0de9f857d8e7a",
    "high_first": "125751323592834b6000e9adce1a9eb52fc9910ebf36927b4857971facd55cdc",
    "hold_wilds": "c24c2230de655283cd3d9cad7855b9d53b856a393fbb9addf827297e06906e9c",
    "learned": "acd9a1ad7c4f2f76061474b6b2d0bc29036b10391197d5f7b64198848bde6d28",
    "match_player": "2dabb8479b44f0fe0b4e277b84bd38a0803ef6ff38efa14f0fa94a834efa88c9",
    "random": "09811e9af1d0c42b9a430a3effb75f4a6fab4b3d6f3329f712590270337ce4dc",
    "search": "7cb16cb7f4c1873ec924c1410f9f96c74d7ca000e39d374b42e4e0043a2c1d9c",
    "tuned": "5cf73fccd0a8d3e3f00609fdac54a7cfd30cad3af04140fe2ea9abfead75448c",
}
_FIRST_DATA = {
    "champion_1": "d0c85ddc0d718740aa9031dff3f4cf2eaf0b180a4c53dd2cc1c4f73201d0cbc1",
    "learned": "1e9b8ad03f60eef6e0fc75f0f6bb34ddf708de1179798f183bb45d4a3ee72c0d",
}


@dataclass(frozen=True, kw_only=True)
class Installed(Source):
    """A built-in or a plug-in, which every worker has for itself."""

    module: str
    attribute: str

    @property
    def installed(self) -> bool:
        return True

    @property
    def summary(self) -> Summary:
        return self.kept.get((Summary, self.module), lambda: summarise(self.load()))

    def load(self) -> StrategyClass:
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


@cache
def built_in_names() -> tuple[str, ...]:
    modules = pkgutil.iter_modules(importlib.import_module(BUILT_INS).__path__)
    return tuple(sorted(module.name for module in modules if not module.name.startswith("_")))


def plug_ins(role: Role = STRATEGY) -> dict[str, "EntryPoint"]:
    """A built-in keeps its name, whatever is installed."""
    from importlib.metadata import entry_points

    offered = entry_points(group=role.entry_points)
    return {each.name: each for each in offered if each.name not in built_in_names()}


def built_in(name: str) -> Installed:
    module = importlib.import_module(f"{BUILT_INS}.{name}")
    return _installed(name, getattr(module, pick(module, None, name)))


def plug_in(entry: "EntryPoint", role: Role = STRATEGY) -> Installed:
    try:
        strategy = entry.load()
    except Exception as error:
        raise InputError(f"the plug-in {entry.name} fails to load: {error!r}.") from None
    if not has_role(strategy, role):
        raise InputError(f"the plug-in {entry.name} ({entry.value}) is not a {role.noun} class.")
    check_class(strategy)
    return _installed(entry.name, strategy)


def _installed(name: str, strategy: StrategyClass) -> Installed:
    return Installed(
        name=name,
        reference=name,
        fingerprint=fingerprint_of(strategy),
        module=strategy.__module__,
        attribute=strategy.__name__,
        kept=BUILT_IN if is_built_in(strategy) else for_a_new_run(),
    )


def fingerprint_of(strategy: StrategyClass) -> str:
    """A built-in counts by its version and its data, and a plug-in by its source and its data.

    So a built-in can be tidied, or taught new rules, and its stored runs still go on. The `VERSION`
    in its module must rise whenever it would play differently under rules that it knew already.
    That is no attribute of the class, where it could hide one that a user's subclass inherits.
    """
    if is_built_in(strategy) and (version := vars(sys.modules[strategy.__module__]).get("VERSION")):
        return _versioned_fingerprint(cast(type, strategy), version)
    code, here = _code_of(cast(type, strategy))  # Python reads source once, and data may change
    return code.plus(str(here / name) for name in strategy.data_files).digest


def is_built_in(strategy: type) -> bool:
    package, _, name = strategy.__module__.rpartition(".")
    return package == BUILT_INS and name in built_in_names()


@cache
def _versioned_fingerprint(strategy: StrategyClass, version: int) -> str:
    name = strategy.__module__.rpartition(".")[2]
    files = Bundle(str(Path(inspect.getfile(strategy)).parent), {}).plus(strategy.data_files)
    data = files.digest if files.files else ""
    if name in _FIRST_HASHES and (version, data) == (1, _FIRST_DATA.get(name, "")):
        return _FIRST_HASHES[name]
    return hashlib.sha256(f"{name}\0{version}\0{data}".encode()).hexdigest()


@cache
def _code_of(strategy: type) -> tuple[Bundle, Path]:
    """Its module with what that imports from the same package, and its place in the package."""
    module, file = strategy.__module__, Path(inspect.getfile(strategy))
    package = BUILT_INS if module.startswith(f"{BUILT_INS}.") else module.partition(".")[0]
    depth = module.count(".") - package.count(".") + (file.name == "__init__.py")
    root = file.parents[max(depth - 1, 0)]
    inside = file.relative_to(root)
    return with_imports(root, inside.as_posix(), package), inside.parent
