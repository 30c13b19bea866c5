"""From the players and house rules that an experiment names to those that the simulator seats."""

import inspect
import math
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import Any

from uno_sim.errors import InputError, quoted
from uno_sim.experiment.model import PlayerSpec, Setting, code_of
from uno_sim.players.api.base import Configurable
from uno_sim.players.simulator.house_rules import SeatedRule
from uno_sim.players.simulator.play import prepare
from uno_sim.players.simulator.schedule import Player
from uno_sim.position.choices import seated
from uno_sim.rules.options import Rules
from uno_sim.workers.blame import Activity, Stage, on_cluster, reporting, reraise_unless_users
from uno_sim.workers.isolation import OwnDirectory
from uno_sim.workers.loading.house_rules import HouseRuleSpec
from uno_sim.workers.loading.references import Named, instance_for_run, named_in

Spec = PlayerSpec | HouseRuleSpec


def seat_players(specs: Iterable[PlayerSpec], seconds: float = math.inf) -> list[Player]:
    """Loads and prepares each strategy, unless this process has done so in this run.

    In a worker process, each of those steps may take `seconds`.

    Raises:
        StrategyError: if a strategy fails in either step.
    """
    return [_player(spec, seconds) for spec in specs]


def seat_all(specs: Iterable[Spec], seconds: float = math.inf) -> list[Any]:
    """A `Player` for each player, and a `SeatedRule` for each house rule."""
    return [_player(s, seconds) if isinstance(s, PlayerSpec) else _rule(s, seconds) for s in specs]


def seat_rules(rules: Rules, seconds: float = math.inf) -> Rules:
    """A variant's rules as the simulator takes them: the same for its house rules.

    Raises:
        HouseRuleError: if one fails to load or to prepare.
    """
    if not rules.house_rules:
        return rules
    return replace(rules, house_rules=tuple(_rule(each, seconds) for each in rules.house_rules))


def activity_of(spec: Spec, stage: Stage, seconds: float) -> Activity:
    return Activity(spec.name, stage, seconds, isinstance(spec, HouseRuleSpec))


def _rule(spec: HouseRuleSpec, seconds: float) -> SeatedRule:
    return SeatedRule(spec.name, set_up(spec, seconds), spec.compiled, spec.player_names)


def _player(spec: PlayerSpec, seconds: float) -> Player:
    strategy = set_up(spec, seconds)
    for each in named_in(spec.params):
        _compile(each, spec.name)
    return Player(spec.name, strategy, spec.traits, spec.compiled)


def set_up(spec: Spec, seconds: float) -> Any:
    """Runs its `prepare` and that of each strategy which it names, and compiles nothing."""
    with nullcontext() if spec.source.installed else _blaming(activity_of(spec, "load", seconds)):
        strategy = spec.source.load()
    with _blaming(activity_of(spec, "prepare", seconds)), OwnDirectory(strategy, spec.name):
        for each in named_in(spec.params):
            seated(each)
        return instance_for_run(spec.source, spec.params)


def _compile(named: Named, player: str) -> None:
    """Or every worker would compile it within the player's first decision."""

    def once() -> bool:
        prepare([Player(player, seated(named))])
        return True

    named.kept.get("compiled", once)


@contextmanager
def _blaming(activity: Activity) -> Iterator[None]:
    try:
        with reporting(activity):
            yield
    except BaseException as error:
        reraise_unless_users(error)
        if isinstance(error, ImportError) and on_cluster.get():
            raise  # it passed its preflight where the command runs, so this worker lacks a package
        raise _failure(activity, error) from error


def _failure(activity: Activity, error: BaseException) -> BaseException:
    what = type(error).__name__
    if activity.stage == "load":
        return activity.blamed_for(f"raised {what}: {error}")
    frames = traceback.extract_tb(error.__traceback__)
    ours = inspect.getfile(Configurable)
    own = [f for f in frames if f.name in ("prepare", "__init__") and f.filename != ours][:1]
    step = own[0].name if own else "prepare"
    if isinstance(error, InputError):
        where = f"failed in {step}" if own else "cannot be set up"
        return activity.failure(f"{where}: {error}")
    places = "".join(f"\n{quoted(each.filename, each.lineno or 0)}" for each in own)
    return activity.failure(f"raised {what} in {step}: {error}{places}")


def is_quick(setting: Setting) -> bool:
    """Whether nothing at this setting runs one game at a time in plain Python."""
    forms = {(id(spec.source), spec.compiled): spec for spec in code_of(setting)}
    return all(s.source.summary.in_batches or is_declared_compiled(s) for s in forms.values())


def is_declared_compiled(spec: Spec) -> bool:
    summary = spec.source.summary
    return not summary.in_batches and (summary.compiled if spec.compiled is None else spec.compiled)
