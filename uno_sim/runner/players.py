"""From the players that an experiment names to those that the engine seats."""

import threading
import traceback
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from uno_sim.errors import InputError, StrategyError
from uno_sim.experiment.limits import PLAYERS
from uno_sim.experiment.model import Experiment, PlayerSpec, Setting, specs_of
from uno_sim.loading.references import Named, named_in
from uno_sim.loading.timeout import Hung, load_timeout
from uno_sim.position.choices import seated
from uno_sim.runner.options import RunOptions
from uno_sim.simulator.play import prepare
from uno_sim.simulator.schedule import Player
from uno_sim.strategy_api.base import BaseStrategy
from uno_sim.workers.pool import Workers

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


def is_quick(setting: Setting) -> bool:
    """Whether nobody at this setting decides one game at a time in plain Python."""
    forms = {(id(spec.source), spec.compiled): spec for spec in specs_of(setting)}
    return all(map(_is_quick, forms.values()))


def _is_quick(spec: PlayerSpec) -> bool:
    summary = spec.source.summary
    return summary.in_batches or (summary.compiled if spec.compiled is None else spec.compiled)


def workers_for(experiment: Experiment, options: RunOptions, *, saving: bool = False) -> Workers:
    """Where to play an experiment. `saving` says whether its games go to a folder.

    Only code in another process can be stopped whatever it does. So even one job is a worker
    process if entrants may be disqualified, or if a folder depends on a user's own code.
    """
    specs = specs_of(*experiment.settings)
    sources = (each for spec in specs for each in (spec.source, *named_in(spec.params)))
    users_code = not all(source.installed for source in sources)
    isolated = experiment.on_error == "disqualify" or (saving and users_code)
    return Workers(options.jobs, options.scheduler, isolated=isolated)


def preflight(experiment: Experiment) -> None:
    """A `prepare` that raises `InputError` refuses its input. Anything else is its own failure."""
    distinct: dict[tuple[str, str], PlayerSpec] = {}
    for spec in specs_of(*experiment.settings):
        distinct.setdefault((spec.source.reference, repr(spec.params)), spec)
    for spec in distinct.values():
        if not spec.source.summary.prepares and not any(named_in(spec.params)):
            continue
        try:
            with load_timeout(experiment.time_limit):
                set_up(spec)
        except InputError as error:
            message = f"{spec.name} failed in prepare: {error}"
            if isinstance(error, Hung) or experiment.on_error == "disqualify":
                raise StrategyError(message, spec.name) from None
            raise InputError(message) from None
        except (Exception, SystemExit) as error:
            raise StrategyError(_account(spec.name, error), spec.name) from error


def _account(name: str, error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if frame.name == "prepare"][-1:]
    places = "".join(f"\n  {each.filename}, line {each.lineno}: {each.line}" for each in own)
    return f"{name} raised {type(error).__name__} in prepare: {error}{places}"
