"""Which figures an experiment has, and the checks of the keys that name them."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from uno_sim import metrics, parse
from uno_sim.errors import InputError
from uno_sim.experiment.model import Experiment, Label, Variant
from uno_sim.experiment.variants import (
    VariantIndex,
    levels_of,
    once_per_experiment,
    variants_labelled,
)
from uno_sim.metrics import Metric, Seconds

# The figures of a folder whose manifest lists none, where they apply. This never changes.
RELEASED = (
    *("turns", "cards_played", "cards_drawn", "jump_ins", "stacks"),
    *("lead_changes", "comeback", "largest_draw", "longest_wait", "choice_share"),
    *("games_per_match", "turns_per_match", "cards_played_per_match"),
    *("win_rate", "points", "game_win_rate"),
)


@once_per_experiment
def figures_of(experiment: Experiment) -> tuple[Metric, ...]:
    """The figures that apply to some variant, less any that its folder was begun without."""
    stored = experiment.stored_figures
    found = metrics.applying(lambda key: is_on(experiment, key))
    return tuple(metric for metric in found if stored is None or metric.key in stored)


@once_per_experiment
def counters_of(experiment: Experiment) -> tuple[str, ...]:
    """What its figures need counted in each game, and its game rows therefore hold."""
    own = (m for m in figures_of(experiment) if m.group in ("length", "play", "fun"))
    return tuple(metric.counter for metric in own if metric.unit != "minutes")


def is_on(experiment: Experiment, key: str) -> bool:
    """Whether an experiment key is set, or a rule option is on in some variant."""
    variants = (variant for setting in experiment.settings for variant in setting.variants)
    return any(is_on_in(experiment, variant, key) for variant in variants)


def is_on_in(experiment: Experiment, variant: Variant, key: str) -> bool:
    """Whether an experiment key is set, or a rule option is on in this variant."""
    return bool(getattr(experiment if hasattr(experiment, key) else variant.rules, key))


def check_seconds(experiment: Experiment) -> None:
    """Raises InputError if `seconds` cannot be scaled as it asks."""
    seconds = experiment.seconds
    if not seconds or not seconds.scale_to_minutes:
        return
    if not any(seconds.microseconds.values()):
        raise InputError("nothing takes any time, so there is nothing to scale.")
    scaled_variant(experiment, seconds)


def scaled_variant(experiment: Experiment, seconds: Seconds) -> VariantIndex:
    """The variant whose mean game is to last `scale_to_minutes`."""
    levels = levels_of(experiment)
    wanted = {
        name: next((label for label in levels.get(name, ()) if _spells(typed, label)), typed)
        for name, typed in seconds.scale_at.items()
    }
    return variants_labelled(experiment, wanted)[0]


def _spells(typed: object, label: Label) -> bool:
    """A file gives every value as text."""
    with suppress(InputError):
        if isinstance(label, bool):
            return parse.flag(typed) == label
        if not isinstance(label, str):
            return parse.number(typed) == label
    return str(typed) == label


def check_precision(experiment: Experiment) -> None:
    """Raises InputError if `precision` asks for what the run does not measure."""
    _check_names(experiment, experiment.precision)
    scaled = experiment.seconds and experiment.seconds.scale_to_minutes
    timed = [key for key in experiment.precision if metrics.BY_KEY[key].unit == "minutes"]
    if scaled and timed and len(experiment.settings) > 1:
        raise InputError(
            f"with scale_to_minutes, one setting's {timed[0]} depend on another's games, so "
            "neither could tell when to stop. Ask for a precision in turns."
        )


def _check_names(experiment: Experiment, named: Mapping[str, Any]) -> None:
    own = [metric.key for metric in figures_of(experiment) if metric.has_effects]
    for key in named:
        if key in own:
            continue
        needs = metrics.BY_KEY[key].needs if key in metrics.BY_KEY else ()
        if lacking := [need for need in needs if not is_on(experiment, need)]:
            raise InputError(f"a run has {key} only with {' and '.join(lacking)}.")
        raise InputError(f"{parse.shown(key)} is not one of this run's figures: {', '.join(own)}.")
