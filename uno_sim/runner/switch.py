"""Compiles users' strategies and house rules, once a run is long enough to repay that.

Every command that plays makes one `Switch`, tells it how far the work has come, and plays whatever
experiment it gives back. A run of very many games switches at once. Any other begins as plain
Python, so a short one pays nothing, and switches when its pace shows that enough is left.

No machine code of a user's is played before its `trial`, whether we chose it or `compiled = True`
asked for it.
"""

import time
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from typing import TypeVar

from uno_sim.experiment.model import Experiment, PlayerSpec, Variant, code_of
from uno_sim.jit.cache import compiler_is_off
from uno_sim.log import say
from uno_sim.runner.players import Spec, is_declared_compiled
from uno_sim.runner.trial import Trial, Verdict, code_at, verdicts
from uno_sim.workers.loading.house_rules import HouseRuleSpec
from uno_sim.workers.loading.installed import built_in_names
from uno_sim.workers.pool import Workers

SECONDS_TO_REPAY = 1.0  # of plain Python, for the trial and for each class that is compiled
SECONDS_MEASURED = 0.5  # of the run, before its pace is trusted
# The least that plain Python adds to a game.
_SECONDS_A_GAME = {PlayerSpec: 4e-6, HouseRuleSpec: 100e-6}
_MOST_NAMED = 3  # of those that stay plain, as a tournament may have dozens

_PASSED = Verdict(True)
_Key = tuple[str, str, bool | None]  # players that differ only in their parameters share one
_Spec = TypeVar("_Spec", PlayerSpec, HouseRuleSpec)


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
        self._workers = workers.for_little_work()
        self._played = 0.0
        self._first: tuple[float, float] | None = None
        users = {_key(each): each for each in code_of(*experiment.settings) if _is_users(each)}
        declared = [key for key, each in users.items() if is_declared_compiled(each)]
        found = self._try(declared)
        self._compiled = {key: each.compiled for key, each in found.items() if not each.compiled}
        # A class that says `compiled = False` is among these, as only loading it shows that. So is
        # one that inherits True from a built-in and does not compile, for a long run to say why.
        self._open = {
            key: each
            for key, each in users.items()
            if each.compiled is None and (key not in declared or found.get(key, _PASSED).why_not)
        }
        least = max((_SECONDS_A_GAME[type(each)] for each in self._open.values()), default=0)
        self.is_due = bool(least) and least * games / workers.count > self._seconds_to_repay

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
        if not (self.is_due or self._compiled):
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
        found = self._try(specs)
        chosen = {key: each.compiled for key, each in found.items() if each.compiled}
        self._compiled |= chosen
        if self._quiet:
            return
        if names := ", ".join(specs[key].name for key in chosen):
            say(f"Compiled {names} for this long run. The games are the same as in plain Python.")
        slow = [(specs[key].name, each.why_not) for key, each in found.items() if each.why_not]
        for name, why_not in slow[:_MOST_NAMED]:
            say(f"{name} stays plain Python, which is slower: {why_not}")
        if rest := ", ".join(name for name, _ in slow[_MOST_NAMED:]):
            say(f"These stay plain Python too: {rest}.")

    def _try(self, keys: Collection[_Key]) -> dict[_Key, Verdict]:
        """There is no verdict where a worker crashes. The run will say whose fault that is."""
        trials = list(_trials(self._experiment, set(keys))) if keys else []
        job = partial(verdicts, self._experiment)
        results = self._workers.map(job, [trial for trial, _ in trials], on_crash=lambda *_: [])
        pairs = zip(results, trials, strict=True)
        return {
            key: each for own, (_, tried) in pairs for key, each in zip(tried, own, strict=False)
        }

    def _spec(self, spec: _Spec) -> _Spec:
        key = _key(spec)
        return replace(spec, compiled=self._compiled[key]) if key in self._compiled else spec


def _key(spec: Spec) -> _Key:
    return spec.source.reference, spec.source.fingerprint, spec.compiled


def _is_users(spec: Spec) -> bool:
    """Whether it is a user's code of a kind that can be compiled. A policy file has no code."""
    reference = spec.source.reference
    if reference in built_in_names() or reference.lower().endswith(".npz"):
        return False
    return not spec.source.summary.in_batches and not compiler_is_off()


def _trials(experiment: Experiment, left: set[_Key]) -> Iterator[tuple[Trial, list[_Key]]]:
    """Each is tried in the first variant that has it."""
    for s, setting in enumerate(experiment.settings):
        for v, variant in enumerate(setting.variants):
            keys = enumerate(map(_key, code_at(variant)))
            if tried := {place: key for place, key in keys if key in left}:
                left -= set(tried.values())
                yield Trial(s, v, list(tried)), list(tried.values())
