"""Tells the user, as a long run begins, if `compiled = True` would shorten it.

Nothing is guessed. Once the first chunks show that the run will be long, its plain Python
strategies and house rules are compiled on trial, and a few blocks are played both ways. The hint is
given only if the games are the same.
"""

import time
from collections.abc import Collection
from dataclasses import replace
from functools import partial

from uno_sim.aggregate.totals import Chunk, ChunkResult, Totals
from uno_sim.errors import UnoSimError
from uno_sim.experiment.model import Experiment, code_of
from uno_sim.runner.chunks import play_chunk
from uno_sim.runner.plan import total_episodes
from uno_sim.runner.players import Spec
from uno_sim.workers.pool import Workers

_LONG_SECONDS = 60.0
_MEASURING_SECONDS = 1.0  # of the run, before its pace is trusted
_SAMPLE_SECONDS = 0.1
_MOST_TRIED = 3  # each takes seconds to compile, and a class's submissions are not the user's
_WORTH_SAYING = 0.75  # the time compiled, as a share of the time now


class SpeedHint:
    """Follows a run's pace. `look` gives the hint at most once."""

    def __init__(self, totals: Totals, workers: Workers) -> None:
        self._totals, self._workers = totals, workers
        specs = code_of(totals.experiment.settings[0])
        self._names = list(dict.fromkeys(spec.name for spec in specs if _is_plain(spec)))
        self._start: tuple[float, int] | None = None

    def look(self) -> str | None:
        """Call it after each chunk."""
        if not 0 < len(self._names) <= _MOST_TRIED:
            return None
        now, done, experiment = time.monotonic(), self._totals.episodes, self._totals.experiment
        began, done_then = self._start = self._start or (now, done)
        if now - began < _MEASURING_SECONDS or done == done_then:
            return None
        names, self._names = self._names, []
        seconds = (now - began) / (done - done_then) * total_episodes(experiment)
        if seconds < _LONG_SECONDS:
            return None
        trial = partial(_try_compiling, experiment)
        where = Workers(1) if self._workers.optional else self._workers
        ((names, share),) = where.map(trial, [names], on_crash=lambda *_: ([], 1.0))
        return _hint(names, seconds, share) if share < _WORTH_SAYING else None


def _is_plain(spec: Spec) -> bool:
    """One that was given `compiled: false` is plain on purpose."""
    if spec.source.installed or spec.compiled is not None:
        return False
    return not spec.source.summary.compiled and not spec.source.summary.in_batches


def _try_compiling(experiment: Experiment, names: list[str]) -> tuple[list[str], float]:
    """Those that play the same games compiled, and the share of the time that they then take."""
    setting = experiment.settings[0]
    variant = max(
        setting.variants,
        key=lambda own: sum(each.name in names for each in (*own.players, *own.rules.house_rules)),
    )
    sample = replace(experiment, settings=(replace(setting, variants=(variant,)),))
    plain, pace = _timed(sample)
    if plain.failure:
        return [], 1.0
    sound = [name for name in names if _plays_alike(_compiled(sample, [name]), plain)]
    if not sound:
        return [], 1.0
    quick, quick_pace = _timed(_compiled(sample, sound))
    return sound, 1.0 if quick.failure else quick_pace / pace


def _plays_alike(experiment: Experiment, plain: ChunkResult) -> bool:
    try:
        return play_chunk(experiment, False, plain.chunk).sums == plain.sums
    except UnoSimError:  # whatever goes wrong in a trial, the run itself is sound
        return False


def _timed(experiment: Experiment) -> tuple[ChunkResult, float]:
    """A chunk that is long enough to time, and the processor's seconds for each of its blocks."""
    played, blocks, seconds = play_chunk(experiment, False, Chunk(0, 0, 1)), 1, 0.0
    while seconds < _SAMPLE_SECONDS and not played.failure:
        blocks, start = 4 * blocks, time.process_time()
        played = play_chunk(experiment, False, Chunk(0, 0, blocks))
        seconds = time.process_time() - start
    return played, seconds / blocks


def _compiled(experiment: Experiment, names: Collection[str]) -> Experiment:
    (setting,) = experiment.settings
    (variant,) = setting.variants
    players, house_rules = (
        tuple(replace(each, compiled=True) if each.name in names else each for each in listed)
        for listed in (variant.players, variant.rules.house_rules)
    )
    rules = replace(variant.rules, house_rules=house_rules)
    variants = (replace(variant, players=players, rules=rules),)
    return replace(experiment, settings=(replace(setting, variants=variants),))


def _hint(names: list[str], seconds: float, share: float) -> str:
    who, classes = ("is", "its class") if len(names) == 1 else ("are", "their classes")
    return (
        f"{' and '.join(names)} {who} plain Python, but would compile. With `compiled = True` in"
        f" {classes}, this run would take about {_duration(seconds * share)} in place of"
        f" {_duration(seconds)}."
    )


def _duration(seconds: float) -> str:
    units = (("day", 86400), ("hour", 3600), ("minute", 60))
    unit, size = next(((u, s) for u, s in units if seconds >= 2 * s), ("second", 1))
    count = max(round(float(f"{seconds / size:.2g}")), 1)
    return f"{count:,} {unit}{'s' * (count != 1)}"
