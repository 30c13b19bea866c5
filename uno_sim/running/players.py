"""From the players that an experiment names to those that the engine seats."""

import threading
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

from uno_sim.contract.base import BaseStrategy
from uno_sim.contract.batch import BatchStrategy
from uno_sim.errors import RunError
from uno_sim.experiment.limits import PLAYERS
from uno_sim.experiment.model import Experiment, PlayerSpec, Setting
from uno_sim.loading.named import Named, named_in
from uno_sim.playing.play import prepare
from uno_sim.playing.schedule import Player
from uno_sim.position.choices import seated
from uno_sim.rules import MIN_SEATS

_loading = threading.Lock()  # a Dask worker plays chunks in several threads


def seat_players(specs: Iterable[PlayerSpec]) -> list[Player]:
    return [_player(spec) for spec in specs]


def _player(spec: PlayerSpec) -> Player:
    strategy = set_up(spec)
    with _loading:
        for each in named_in(spec.params):
            _compile(each, spec.name)
    return Player(spec.name, strategy, spec.traits, spec.compiled)


def set_up(spec: PlayerSpec) -> BaseStrategy:
    """Runs its `prepare` and that of each strategy which it names, and compiles nothing."""
    with _loading:
        for each in named_in(spec.params):
            seated(each)
        strategy: Any = spec.source.load()
        return _prepared(strategy, spec.source.fingerprint, tuple(spec.params.items()))


@lru_cache(maxsize=PLAYERS)
def _compile(named: Named, player: str) -> None:
    """Or it would compile within the player's first decision, which would be taken for a hang."""
    prepare([Player(player, seated(named))])


@lru_cache(maxsize=2 * PLAYERS)
def _prepared(strategy: Any, _: str, params: tuple[tuple[str, Any], ...]) -> BaseStrategy:
    """Instances are frozen, so one serves every chunk for as long as its fingerprint holds."""
    return strategy(**dict(params))


def specs_of(*settings: Setting) -> list[PlayerSpec]:
    return [spec for each in settings for variant in each.variants for spec in variant.players]


def is_quick(setting: Setting) -> bool:
    """Whether nobody at this setting decides one game at a time in plain Python."""
    return all(_is_quick(spec) for spec in specs_of(setting))


def _is_quick(spec: PlayerSpec) -> bool:
    strategy = spec.source.load()
    compiled = getattr(strategy, "compiled", False) if spec.compiled is None else spec.compiled
    return compiled or issubclass(strategy, BatchStrategy)


def all_built_in(experiment: Experiment) -> bool:
    specs = specs_of(*experiment.settings)
    sources = (each for spec in specs for each in (spec.source, *named_in(spec.params)))
    modules = (source.load().__module__ for source in sources)
    return all(module.startswith("uno_sim.strategies.") for module in modules)


def disqualify(experiment: Experiment, reasons: Mapping[str, str]) -> Experiment:
    """The tournament as if these entrants had never entered."""
    if not reasons:
        return experiment
    out = {**experiment.unloadable, **reasons}
    settings = tuple(_without(experiment, setting, out) for setting in experiment.settings)
    return replace(experiment, settings=settings, unloadable=out)


def _without(experiment: Experiment, setting: Setting, out: Mapping[str, str]) -> Setting:
    variants = tuple(
        replace(variant, players=tuple(p for p in variant.players if p.name not in out))
        for variant in setting.variants
    )
    left = min(len(variant.players) for variant in variants)
    if left < MIN_SEATS:
        listed = "".join(f"\n\n{name}: {reason}" for name, reason in out.items())
        raise RunError(f"Fewer than two entrants are left to rate. These are disqualified:{listed}")
    seats = min(setting.seats, left) if experiment.seats_follow_entrants else setting.seats
    return replace(setting, variants=variants, seats=seats)
