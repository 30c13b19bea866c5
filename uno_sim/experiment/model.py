"""An experiment with every default filled in and every variant worked out."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from uno_sim.errors import RunError
from uno_sim.loading.references import fingerprint_with
from uno_sim.loading.source import Source
from uno_sim.rules import MIN_SEATS, Rules, Traits

Label = str | int | float | bool


@dataclass(frozen=True)
class PlayerSpec:
    """An entry of `players` or `entrants`, in a form that can be sent to a worker."""

    name: str
    source: Source
    params: Mapping[str, Any]
    traits: Traits
    compiled: bool | None = None

    @property
    def fingerprint(self) -> str:
        return fingerprint_with(self.source, self.params)


@dataclass(frozen=True)
class Variant:
    """One combination of the `across` and `vary` values."""

    labels: Mapping[str, Label]  # the leading columns of every table: `across`, then `vary`
    levels: tuple[int, ...]  # for each `vary` factor, the index of its value; 0 is the baseline
    rules: Rules
    players: tuple[PlayerSpec, ...]  # the last fills the seats left; a tournament's may be more


@dataclass(frozen=True)
class Setting:
    """One combination of the `across` values. Its variants share their deals."""

    labels: Mapping[str, Label]
    seats: int
    variants: tuple[Variant, ...]  # the baseline first


@dataclass(frozen=True)
class Experiment:
    name: str
    seed: int
    count: int  # games or matches for each variant, before rounding up to whole blocks
    matches: bool
    seating: str
    keep_games: bool
    fun_figures: bool
    tournament: bool
    on_error: str  # "fail" or "disqualify"
    time_limit: float  # seconds that a strategy may take over one decision
    across: tuple[str, ...]
    vary: tuple[str, ...]
    settings: tuple[Setting, ...]
    resolved: Mapping[str, Any]  # the file with every default filled in, as JSON can hold it
    unloadable: Mapping[str, str]  # entrants left out under `on_error: disqualify`, and why
    warnings: tuple[str, ...]
    description: str = ""
    seats_follow_entrants: bool = False  # no seats were given, so disqualifying may shrink a table


def specs_of(*settings: Setting) -> list[PlayerSpec]:
    return [spec for each in settings for variant in each.variants for spec in variant.players]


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
