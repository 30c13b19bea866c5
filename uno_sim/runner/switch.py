"""Compiles users' strategies and house rules, once a run is long enough to repay that.

Every command that plays makes one `Switch`, tells it how far the work has come, and plays whatever
experiment it gives back. A run of very many games switches at once. Any other begins as plain
Python, so a short one pays nothing, and switches when its pace shows that enough is left.

No machine code of a user's is played before a *trial*, whether we chose it or `compiled = True`
asked for it. The trial plays the run's first games both ways, and they must be the same. Any other
code that runs as plain Python is left out of it, as that may be random or cost money to ask.
"""

import time
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from uno_sim.errors import HouseRuleError, StrategyError
from uno_sim.experiment import seating
from uno_sim.experiment.model import Experiment, PlayerSpec, Setting, Variant, code_of
from uno_sim.jit import cache
from uno_sim.loading.house_rules import HouseRuleSpec
from uno_sim.loading.installed import built_in_names
from uno_sim.log import say
from uno_sim.runner.play import stand_in
from uno_sim.runner.players import Spec, seat_all
from uno_sim.simulator.choosing import CHOSEN, is_left_to_us, refusal_of
from uno_sim.simulator.house_rules import SeatedRule
from uno_sim.simulator.schedule import Games, Player, Schedule
from uno_sim.simulator.simulator import Simulator
from uno_sim.workers.pool import Workers
from uno_sim.workers.timeouts import load_seconds, watched_finish

SECONDS_TO_REPAY = 1.0  # of plain Python, for the trial and for each class that is compiled
SECONDS_MEASURED = 0.5  # of the run, before its pace is trusted
# The least that plain Python adds to a game.
_SECONDS_A_GAME = {PlayerSpec: 4e-6, HouseRuleSpec: 100e-6}
_TRIAL_SECONDS, _TRIAL_GAMES = 0.02, 256  # for each class, whichever comes first
_MOST_NAMED = 3  # of those that stay plain, as a tournament may have dozens

_Key = tuple[str, str]
_Seated = Player | SeatedRule
_Spec = TypeVar("_Spec", PlayerSpec, HouseRuleSpec)


class _Verdict(NamedTuple):
    compiled: Any  # as a seated player or rule is to have it
    why_not: str = ""  # if we would have liked to compile it


class Switch:
    """For a command that is to play about so many `games` among the experiment's players.

    Give 0 games if it may stop at any time. It then switches once it has taken long enough.

    Raises:
        StrategyError: if code that insists on being compiled plays other games that way.
    """

    def __init__(
        self, experiment: Experiment, games: float, workers: Workers, quiet: bool = False
    ) -> None:
        self._experiment, self._games, self._quiet = experiment, games, quiet
        self._workers = Workers(1) if workers.optional else workers
        self._chosen: dict[_Key, Any] = {}
        self._failing: set[_Key] = set()
        self._played = 0.0
        self._first: tuple[float, float] | None = None
        specs = [] if cache.compiler_is_off() else code_of(*experiment.settings)
        self._open = {_key(each): each for each in specs if _is_open(each)}
        least = max((_SECONDS_A_GAME[type(each)] for each in self._open.values()), default=0)
        self.is_due = bool(least) and least * games / workers.count > self._seconds_to_repay
        if insisting := {_key(each): each for each in specs if _insists(each)}:
            verdicts = self._try(insisting, _insists)
            self._failing = {key for key, each in verdicts.items() if each.compiled is False}

    def advance(self, games: float) -> None:
        """Call it whenever so many more games have been played. That may make it due."""
        self._played += games
        if self._open and not self.is_due:
            # The first call only starts the clock, as workers and caches were cold until then.
            began, played_then = self._first = self._first or (time.monotonic(), self._played)
            spent = left = time.monotonic() - began
            if self._games and self._played > played_then:
                left = spent / (self._played - played_then) * (self._games - self._played)
            self.is_due = spent > SECONDS_MEASURED and left > self._seconds_to_repay

    def applied_to(self, experiment: Experiment) -> Experiment:
        """An experiment with the same code, as it is now to be played. It compiles what is due."""
        if not (self.is_due or self._chosen or self._failing):
            return experiment
        settings = (
            replace(setting, variants=tuple(map(self.variant, setting.variants)))
            for setting in experiment.settings
        )
        return replace(experiment, settings=tuple(settings))

    def variant(self, variant: Variant) -> Variant:
        """The same for one variant."""
        if self.is_due:
            self._choose()
        house_rules = tuple(map(self._spec, variant.rules.house_rules))
        rules = replace(variant.rules, house_rules=house_rules) if house_rules else variant.rules
        return replace(variant, players=tuple(map(self._spec, variant.players)), rules=rules)

    @property
    def _seconds_to_repay(self) -> float:
        return SECONDS_TO_REPAY * (1 + len(self._open))

    def _choose(self) -> None:
        specs, self._open, self.is_due = self._open, {}, False
        verdicts = self._try(specs, _is_open)
        self._chosen = {key: each.compiled for key, each in verdicts.items() if each.compiled}
        if self._quiet:
            return
        if names := ", ".join(specs[key].name for key in self._chosen):
            say(f"Compiled {names} for this long run. The games are the same as in plain Python.")
        slow = [(specs[key].name, each.why_not) for key, each in verdicts.items() if each.why_not]
        for name, why_not in slow[:_MOST_NAMED]:
            say(f"{name} stays plain Python, which is slower: {why_not}")
        if rest := ", ".join(name for name, _ in slow[_MOST_NAMED:]):
            say(f"These stay plain Python too: {rest}.")

    def _try(self, specs: Mapping[_Key, Spec], is_meant: Any) -> dict[_Key, _Verdict]:
        job = partial(_trial, self._experiment)
        tables = _tables_with(self._experiment, set(specs), is_meant)
        found = self._workers.map(job, tables, on_crash=lambda *_: {})  # the run will say whose
        return {key: verdict for each in found for key, verdict in each.items()}

    def _spec(self, spec: _Spec) -> _Spec:
        if _key(spec) in self._chosen and _is_open(spec):
            return replace(spec, compiled=self._chosen[_key(spec)])
        return replace(spec, compiled=False) if _key(spec) in self._failing else spec


def _key(spec: Spec) -> _Key:
    return spec.source.reference, spec.source.fingerprint


def _is_ours(spec: Spec) -> bool:
    reference = spec.source.reference
    return reference in built_in_names() or reference.lower().endswith(".npz")


def _is_compiled(spec: Spec) -> bool:
    summary = spec.source.summary
    return not summary.in_batches and (summary.compiled if spec.compiled is None else spec.compiled)


def _insists(spec: Spec) -> bool:
    return not _is_ours(spec) and _is_compiled(spec)


def _is_open(spec: Spec) -> bool:
    """Its class may still say `compiled = False`, which only loading it shows."""
    if spec.compiled is not None or _is_ours(spec):
        return False
    return not spec.source.summary.in_batches and not spec.source.summary.compiled


class _Table(NamedTuple):
    setting: int
    variant: int
    tried: list[int]  # places among its house rules and then its players


def _tables_with(experiment: Experiment, left: set[_Key], is_meant: Any) -> Iterator[_Table]:
    """The first variant that has each of these."""
    for s, setting in enumerate(experiment.settings):
        for v, variant in enumerate(setting.variants):
            specs = [*variant.rules.house_rules, *variant.players]
            if tried := [
                n for n, each in enumerate(specs) if _key(each) in left and is_meant(each)
            ]:
                left -= {_key(specs[n]) for n in tried}
                yield _Table(s, v, tried)


def _trial(experiment: Experiment, table: _Table) -> dict[_Key, _Verdict]:
    setting = experiment.settings[table.setting]
    variant = setting.variants[table.variant]
    specs = [*variant.rules.house_rules, *variant.players]
    verdicts = _Trial(experiment, setting, variant, specs).verdicts(table.tried)
    return {_key(specs[place]): verdict for place, verdict in verdicts.items()}


@dataclass
class _Trial:
    """One variant's first games. Its house rules and players go by their places in `specs`."""

    experiment: Experiment
    setting: Setting
    variant: Variant
    specs: list[Spec]

    def verdicts(self, places: list[int]) -> dict[int, _Verdict]:
        seconds = load_seconds(self.experiment.time_limit)
        seated = dict(zip(places, seat_all([self.specs[n] for n in places], seconds), strict=True))
        cache.take_as_announced(map(_class_name, seated.values()))
        found = {place: self._hope_for(place, each) for place, each in seated.items()}
        tried = {n: replace(seated[n], compiled=v.compiled) for n, v in found.items() if v.compiled}
        while tried:
            try:
                return found | self._differing(tried)
            except _Failed as failed:
                # It plays as plain Python, so the run meets that error and can name the game.
                culprits = [n for n, each in tried.items() if each.name == failed.name] or [*tried]
                for place in culprits:
                    found[place] = _Verdict(False)
                    del tried[place]
        return found

    def _hope_for(self, place: int, seated: _Seated) -> _Verdict:
        if _is_compiled(self.specs[place]):
            return _Verdict(True)
        if not is_left_to_us(seated):
            return _Verdict(False)
        refusal = refusal_of(seated, self.variant.rules)
        return _Verdict(False, str(refusal)) if refusal else _Verdict(CHOSEN)

    def _differing(self, tried: dict[int, _Seated]) -> dict[int, _Verdict]:
        schedule, plain = self._first_games(tried)

        def differs(compiled: Collection[int]) -> bool:
            try:
                return not _alike(plain, self._play(tried, compiled, schedule))
            except StrategyError:  # `compiled = True` cannot be honoured, as the run will say
                return False

        if not differs(tried):
            return {}
        found = {}
        for place in (each for each in tried if differs([each])):
            with cache.afresh(_class_name(tried[place])):
                if differs([place]):
                    found[place] = _refused(tried[place])
        return found

    def _first_games(self, tried: dict[int, _Seated]) -> tuple[Schedule, Games]:
        """As many as there is time for, in plain Python."""
        size = seating.block_size(self.experiment, self.setting)
        most = min(
            -(-_TRIAL_GAMES * len(tried) // size),
            seating.block_count(self.experiment, self.setting),
        )
        whole = seating.schedule(self.experiment, self.setting, self.variant, range(most))
        count, end = 1, None
        while True:
            schedule = whole.of_episodes(slice(count))
            try:
                games = self._play(tried, (), schedule)
            except StrategyError as error:
                raise _Failed(error.player) from error
            end = end or time.process_time() + _TRIAL_SECONDS * len(tried)
            if count >= len(whole.block) or time.process_time() > end:
                return schedule, games
            count *= 4

    def _play(
        self, tried: dict[int, _Seated], compiled: Collection[int], schedule: Schedule
    ) -> Games:
        rules: list[Any] = []
        players: list[Any] = []
        for place, spec in enumerate(self.specs):
            own = players if isinstance(spec, PlayerSpec) else rules
            if place in tried:
                own.append(
                    tried[place] if place in compiled else replace(tried[place], compiled=False)
                )
            elif _is_compiled(spec):
                own += seat_all([spec], load_seconds(self.experiment.time_limit))
            elif isinstance(spec, PlayerSpec):
                own.append(stand_in(spec))
        simulator = Simulator(
            replace(self.variant.rules, house_rules=tuple(rules)),
            players,
            schedule,
            fun_figures=self.experiment.fun_figures,
        )
        return watched_finish(simulator, self.experiment.time_limit)


class _Failed(Exception):
    def __init__(self, name: str) -> None:
        self.name = name


def _class_name(seated: _Seated) -> str:
    return type(seated.rule if isinstance(seated, SeatedRule) else seated.strategy).__name__


def _alike(a: Games, b: Games) -> bool:
    pairs = [(a.winner, b.winner), (a.points, b.points)]
    pairs += [(values, b.figures[name]) for name, values in a.figures.items()]
    return all(np.array_equal(*pair) for pair in pairs)


def _refused(seated: _Seated) -> _Verdict:
    why_not = "compiled, it plays other games than it does as plain Python."
    if seated.compiled is not True:
        return _Verdict(False, why_not)
    advice = "Remove `compiled = True`, and please report this as a fault of uno-sim's."
    if isinstance(seated, SeatedRule):
        raise HouseRuleError(
            f"The house rule {seated.name} cannot be used: {why_not} {advice}", seated.name
        )
    raise StrategyError(f"{seated.name} cannot be used: {why_not} {advice}", seated.name)
