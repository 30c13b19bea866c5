"""Which figures an experiment has, and the checks of the keys that name them."""

from collections.abc import Sequence
from contextlib import suppress

from uno_sim import parse
from uno_sim.errors import InputError
from uno_sim.experiment.model import Label, Plan, VariantPlan
from uno_sim.experiment.variants import (
    VariantIndex,
    levels_of,
    once_per_plan,
    variants_labelled,
)
from uno_sim.rules import metrics
from uno_sim.rules.metrics import BY_KEY, Metric, Seconds


@once_per_plan
def figures_of(plan: Plan) -> tuple[Metric, ...]:
    """The figures that apply to some variant, less any that its folder was begun without."""
    stored = plan.figures
    found = metrics.applying(lambda key: is_on(plan, key))
    return tuple(metric for metric in found if stored is None or metric.key in stored)


@once_per_plan
def counters_of(plan: Plan) -> tuple[str, ...]:
    """What its figures need counted in each game, and its game rows therefore hold."""
    own = (m for m in figures_of(plan) if m.group in ("length", "play", "fun"))
    return tuple(metric.counter for metric in own if metric.unit != "minutes")


def is_on(plan: Plan, key: str) -> bool:
    """Whether an experiment key is set, or a rule option is on in some variant."""
    variants = (variant for setting in plan.settings for variant in setting.variants)
    return any(is_on_in(plan, variant, key) for variant in variants)


def is_on_in(plan: Plan, variant: VariantPlan, key: str) -> bool:
    """Whether an experiment key is set, or a rule option is on in this variant."""
    return bool(getattr(plan, key, None) or variant.options.get(key))


def check_seconds(plan: Plan) -> None:
    """Raises InputError if `seconds` cannot be scaled as it asks."""
    seconds = plan.seconds
    if not seconds or not seconds.scale_to_minutes:
        return
    if not any(seconds.microseconds.values()):
        raise InputError("nothing takes any time, so there is nothing to scale.")
    scaled_variant(plan, seconds)


def scaled_variant(plan: Plan, seconds: Seconds) -> VariantIndex:
    """The variant whose mean game is to last `scale_to_minutes`."""
    levels = levels_of(plan)
    wanted = {
        name: next((label for label in levels.get(name, ()) if _spells(typed, label)), typed)
        for name, typed in seconds.scale_at.items()
    }
    return variants_labelled(plan, wanted)[0]


def _spells(typed: object, label: Label) -> bool:
    """A file gives every value as text."""
    with suppress(InputError):
        if isinstance(label, bool):
            return parse.flag(typed) == label
        if not isinstance(label, str):
            return parse.number(typed) == label
    return str(typed) == label


def check_precision(plan: Plan) -> None:
    """Raises InputError if `precision` asks for what the run does not measure."""
    own = [metric.key for metric in figures_of(plan) if metric.has_effects]
    for key in plan.precision:
        check_figure(key, plan)
        if key not in own:
            raise InputError(f"{parse.shown(key)} takes no precision. These do: {', '.join(own)}.")
    scaled = plan.seconds and plan.seconds.scale_to_minutes
    timed = [key for key in plan.precision if BY_KEY[key].unit == "minutes"]
    if scaled and timed and len(plan.settings) > 1:
        raise InputError(
            f"with scale_to_minutes, one setting's {timed[0]} depend on another's games, so "
            "neither could tell when to stop. Ask for a precision in turns."
        )


def check_figure(typed: str, plan: Plan, more: Sequence[str] = ()) -> None:
    """Refuses a `FIGURE` or `PLAYER.FIGURE` that this run lacks. It also has those in `more`."""
    player, _, name = typed.rpartition(".")
    own = {metric.key: metric for metric in figures_of(plan)}
    known = [*own, *more]
    key = name if name in known else name.removesuffix("_mean")
    if key in BY_KEY and key not in known:
        raise InputError(f"a run has {name} only with {metrics.as_typed(BY_KEY[key].needs)}.")
    if key not in known:
        raise InputError(f"there is no figure {name!r}. {parse.suggestion(name, known)}")
    players = dict.fromkeys(name for s in plan.settings for v in s.variants for name in v.names)
    if player and player not in players and player not in plan.disqualified:
        raise InputError(f"there is no player {player!r}. {parse.suggestion(player, players)}")
    if player and (key not in own or own[key].group != "outcome"):
        raise InputError(f"{name} is the whole table's, not a player's. Write {name} alone.")
