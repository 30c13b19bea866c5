"""Compiles what an experiment needs before its games begin, on several cores where that helps.

The work is cut into parts: the engine, the default decisions and each strategy. Each part is first
tried from the cache, which is all that happens in most runs. Workers then compile the missing parts
side by side, into the cache, and ignore errors. Last, every part is done again in order, so that
the same error comes first whichever worker was quickest.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from uno_sim.errors import UnoSimError
from uno_sim.experiment.model import Experiment, specs_of
from uno_sim.jit import cache
from uno_sim.log import say
from uno_sim.players.simulator import specialising
from uno_sim.players.simulator.dispatch import compile_decisions
from uno_sim.players.simulator.play import prepare
from uno_sim.players.simulator.schedule import Player
from uno_sim.rules.options import Rules
from uno_sim.runner.players import Spec, is_quick, seat_all
from uno_sim.runner.preflight import for_each, sources_of
from uno_sim.runner.progress import count_down
from uno_sim.workers.kept import BUILT_IN
from uno_sim.workers.loading.objects import InlineSource
from uno_sim.workers.pool import Workers
from uno_sim.workers.timeouts import load_seconds

# Code that none of these variants needs is compiled later, by the first worker to need it.
_VARIANTS_TRIED = 12
_GAMES_IN_A_MATCH = 5  # few are shorter


@dataclass(frozen=True)
class _Part:
    specs: Sequence[Spec]  # any house rules come first
    compile: partial[None]  # it takes them seated
    is_table: bool = True
    lacks: str = ""  # what the cache has been found to lack

    @cached_property
    def key(self) -> str:
        """The same for parts that need the same code. Empty for a user's, which may be edited."""
        if any(source.kept is not BUILT_IN for source in sources_of(self.specs)):
            return ""
        players = [{**vars(spec), "source": spec.source.reference} for spec in self.specs]
        return repr((players, self.compile))


_loaded: set[str] = set()  # the keys of the parts that this process has found whole in the cache


def compile_players(experiment: Experiment, jobs: int | None = 1, *, quiet: bool = False) -> None:
    """Compiles what the cache lacks, on up to `jobs` local workers, and shows what is left.

    Raises:
        StrategyError: if a strategy cannot be compiled.
    """
    seconds = load_seconds(experiment.time_limit)
    each = partial(for_each, specs_in=lambda part: part.specs, experiment=experiment, jobs=jobs)
    tables, strategies = _parts_of(experiment)
    tables += _specialised_parts(experiment, jobs)
    everything = [part for part in (*tables, *strategies) if part.key not in _loaded]
    # Several parts may lack the same entry point, such as an engine. Only one of them compiles it.
    lacks = list(zip(each(partial(_first_lack, seconds), everything), everything, strict=True))
    _loaded.update(part.key for lack, part in lacks if part.key and not lack)
    parts = list({lack: replace(part, lacks=lack[0]) for lack, part in lacks if lack}.values())
    if not parts:
        return
    names = [part.lacks for part in parts]
    say(cache.announcement(names))
    attempt = partial(_attempt, seconds, names)
    with Workers(jobs) as workers:
        done: Iterator[str]
        if workers.count > 1 and len(parts) > 1 and _can_be_shared(parts):
            # The engines take longest, so they start first. A table goes on to its own players,
            # from the first, so the other workers begin with the last.
            order = [p for p in parts if p.is_table] + [p for p in parts[::-1] if not p.is_table]
            done = workers.map(attempt, order, ordered=False, on_crash=lambda part, _: part.lacks)
        else:  # tables last, as they include the rest
            done = (each(attempt, [part])[0] for part in reversed(parts))
        count_down(names, done, quiet)
    each(partial(_compile, seconds, names), everything)


def _parts_of(experiment: Experiment) -> tuple[list[_Part], list[_Part]]:
    """Some whole variants, which begin with the engine; and the decisions of each strategy."""
    variants = [variant for setting in experiment.settings for variant in setting.variants]
    step = -(-len(variants) // _VARIANTS_TRIED) | 1  # odd, so as to meet both sides of a switch
    tried = [*variants[:-1:step], variants[-1]]
    options = experiment.fun_figures, experiment.tournament
    tables = [
        _Part([*v.rules.house_rules, *v.players], partial(_compile_table, v.rules, *options))
        for v in tried
    ]
    decisions = partial(_compile_decisions, [replace(v.rules, house_rules=()) for v in tried])
    specs = specs_of(*experiment.settings)
    distinct = {(s.source.fingerprint, s.source.reference, s.compiled): s for s in specs}
    alone = [[], *([spec] for spec in distinct.values())]
    return tables, [_Part(some, decisions, is_table=False) for some in alone]


def _specialised_parts(experiment: Experiment, jobs: int | None) -> list[_Part]:
    """The variants that are sure to be played for long enough to repay code of their own."""
    if experiment.tournament or experiment.precision:
        return []
    episodes = experiment.count / Workers(jobs).count
    games = episodes * _GAMES_IN_A_MATCH if experiment.matches else episodes
    options = experiment.fun_figures, experiment.matches
    parts = [
        _Part([*v.rules.house_rules, *v.players], partial(_specialise, v.rules, s.seats, *options))
        for s in experiment.settings
        for v in s.variants
        if games >= specialising.games_to_repay(v.rules) and is_quick(s)
    ]
    return parts if parts and cache.is_writable() else []


def _specialise(rules: Rules, seats: int, fun: bool, matches: bool, seated: list[Any]) -> None:
    with cache.specialising():
        _compile_table(rules, fun, False, seated, seats=seats, matches=matches)


def _compile_table(
    rules: Rules, fun_figures: bool, timed: bool, seated: list[Any], **table: Any
) -> None:
    count = len(rules.house_rules)
    rules, players = replace(rules, house_rules=tuple(seated[:count])), seated[count:]
    prepare(players, rules, fun_figures=fun_figures, timed=timed, **table)


def _compile_decisions(rule_sets: Sequence[Rules], players: list[Player]) -> None:
    for rules in rule_sets:
        compile_decisions(players[0] if players else None, rules)


def _first_lack(seconds: float, part: _Part) -> tuple[str, str] | None:
    """The first entry point that the part needs and the cache lacks: what it is, and its name."""
    players = seat_all(part.specs, seconds)
    try:
        with cache.only_from_cache():
            part.compile(players)
    except cache.NotCompiled as lack:
        return lack.what, lack.name
    return None


def _compile(seconds: float, announced: Sequence[str], part: _Part) -> None:
    cache.take_as_announced(announced)
    part.compile(seat_all(part.specs, seconds))


def _attempt(seconds: float, announced: Sequence[str], part: _Part) -> str:
    with suppress(UnoSimError):
        _compile(seconds, announced, part)
    return part.lacks


def _can_be_shared(parts: Sequence[_Part]) -> bool:
    """A class from the caller's own program may be impossible to send to a worker."""
    sources = sources_of([spec for part in parts for spec in part.specs])
    return cache.is_writable() and not any(isinstance(each, InlineSource) for each in sources)
