"""An experiment with every default filled in and every variant worked out.

A `Plan` is plain data. It is what a results folder stores, and all that the sums, the tables and
the report need, so opening a folder runs nobody's code. An `Experiment` is a plan that can be
played: its variants also hold their rules and the code of their players.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cache, partial
from typing import Annotated, Any, NamedTuple, get_type_hints

from uno_sim import parse
from uno_sim.errors import RunError
from uno_sim.experiment import limits, naming, run_keys
from uno_sim.experiment.run_keys import GOAL_KEYS, SECONDS_KEYS, Goal
from uno_sim.rules.metrics import BY_KEY, METRICS, Seconds
from uno_sim.rules.options import MIN_SEATS, Rules, Traits
from uno_sim.workers.loading.house_rules import HouseRuleSpec
from uno_sim.workers.loading.references import fingerprint_with
from uno_sim.workers.loading.source import Source

Label = str | int | float | bool
COUNTS = ("games", "matches")  # a file gives `Plan.count` as one of these

# The rule options that the tables depend on.
_PLANNED_OPTIONS = ("partners", *{n: 0 for m in METRICS for n in m.needs if hasattr(Rules, n)})
# The fields that a manifest has under "plan". It has the other run keys in the resolved file.
_STORED = (
    *("name", "seed", "count", "matches", "seating", "keep_games", "fun_figures", "tournament"),
    *("across", "vary", "precision", "seconds"),
)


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
class VariantPlan:
    """One combination of the `across` and `vary` values."""

    labels: Mapping[str, Label]  # the leading columns of every table: `across`, then `vary`
    levels: tuple[int, ...]  # for each `vary` factor, the index of its value; 0 is the baseline
    names: tuple[str, ...]  # the last player fills the seats left; a tournament's may be more
    options: Mapping[str, Any]  # of the rule options that the tables depend on, those that are on

    @property
    def partners(self) -> bool:
        return "partners" in self.options

    @property
    def play_on(self) -> bool:
        return "play_on" in self.options

    def sides(self, seats: int) -> tuple[int, ...]:
        return _sides(self.partners, seats)


@cache
def _sides(partners: bool, seats: int) -> tuple[int, ...]:
    return Rules(partners=partners).sides(seats)


@dataclass(frozen=True)
class Variant(VariantPlan):
    """With all its rules and its players, from which `names` and `options` follow."""

    names: tuple[str, ...] = field(init=False)
    options: Mapping[str, Any] = field(init=False)
    rules: Rules  # its `house_rules` are `HouseRuleSpec`s
    players: tuple[PlayerSpec, ...]

    def __post_init__(self) -> None:
        options = {key: value for key in _PLANNED_OPTIONS if (value := getattr(self.rules, key))}
        object.__setattr__(self, "options", options)
        object.__setattr__(self, "names", tuple(player.name for player in self.players))


@dataclass(frozen=True)
class SettingPlan:
    """One combination of the `across` values. Its variants share their deals."""

    labels: Mapping[str, Label]
    seats: int
    variants: tuple[VariantPlan, ...]  # the baseline first


@dataclass(frozen=True)
class Setting(SettingPlan):
    variants: tuple[Variant, ...]


class RunKey(NamedTuple):
    """A key at the top of a file that holds for the whole run."""

    read: Callable[[Any], Any]
    changes_games: bool = True  # if not, a folder goes on whatever it says
    optional: bool = False  # if so, `resolved` has it only where it is set
    as_typed: Callable[[Any], Any] = lambda value: value  # as JSON can hold it
    parts: Collection[str] = ()  # each can be overridden alone, as `KEY.PART`


def _one_of(*choices: str) -> RunKey:
    return RunKey(partial(parse.choice, choices=choices))


def _optional(
    read: Callable[[Any], Any], as_typed: Callable[[Any], Any], parts: Collection[str] = ()
) -> RunKey:
    return RunKey(read, changes_games=False, optional=True, as_typed=as_typed, parts=parts)


@dataclass(frozen=True, kw_only=True)
class Plan:
    """To add a key to experiment files, add a field with its `RunKey` and its default."""

    name: Annotated[str, RunKey(naming.folder_name, changes_games=False)] = ""
    description: Annotated[str, RunKey(run_keys.description, changes_games=False)] = ""
    seed: Annotated[int, RunKey(partial(parse.whole, low=0, high=limits.SEED))] = 0
    seating: Annotated[str, _one_of("rotate", "circle", "fixed")] = "rotate"
    keep_games: Annotated[bool, RunKey(parse.flag)] = True
    fun_figures: Annotated[bool, RunKey(parse.flag)] = False
    # Seconds that a strategy may take over one decision.
    time_limit: Annotated[float, RunKey(run_keys.time_limit, changes_games=False)] = 60.0
    on_error: Annotated[str, _one_of("fail", "disqualify")] = "fail"
    headline: Annotated[tuple[str, ...], _optional(run_keys.headline, list)] = ()
    seconds: Annotated[
        Seconds | None,
        RunKey(
            run_keys.seconds, optional=True, as_typed=run_keys.seconds_as_typed, parts=SECONDS_KEYS
        ),
    ] = None
    precision: Annotated[Mapping[str, float], _optional(run_keys.precision, dict, BY_KEY)] = field(
        default_factory=dict
    )
    goal: Annotated[Goal | None, _optional(run_keys.goal, Goal.as_typed, GOAL_KEYS)] = None

    count: int  # games or matches for each variant, before rounding up to whole blocks
    matches: bool
    tournament: bool
    across: tuple[str, ...]
    vary: tuple[str, ...]
    settings: tuple[SettingPlan, ...]
    resolved: Mapping[str, Any]  # the file with every default filled in, as JSON can hold it
    disqualified: Mapping[str, str]  # entrants left out under `on_error: disqualify`, and why
    # Those that its folder was begun with; None for all that apply.
    figures: tuple[str, ...] | None = None

    @property
    def unit(self) -> str:
        """What `count` counts, as a file's key."""
        return "matches" if self.matches else "games"

    @property
    def factors(self) -> tuple[str, ...]:
        return (*self.across, *self.vary)

    def as_json(self) -> dict[str, Any]:
        """Its part of a manifest."""
        own = {key: getattr(self, key) for key in _STORED}
        return {
            "experiment": self.resolved,
            "disqualified": self.disqualified,
            "plan": own | {"seconds": self.seconds and asdict(self.seconds)},
            "figures": self.figures,
            "settings": list(map(_setting_as_json, self.settings)),
        }

    @staticmethod
    def from_json(manifest: Mapping[str, Any]) -> "Plan":
        resolved, own = manifest["experiment"], {key: manifest["plan"][key] for key in _STORED}
        others = (RUN_KEYS.keys() & resolved.keys()) - own.keys()
        own |= {key: RUN_KEYS[key].read(resolved[key]) for key in others}
        own |= {key: tuple(own[key]) for key in ("across", "vary")}
        own["seconds"] = own["seconds"] and Seconds(**own["seconds"])
        return Plan(
            **own,
            settings=tuple(map(_setting_from_json, manifest["settings"])),
            resolved=resolved,
            disqualified=manifest["disqualified"],
            figures=tuple(manifest["figures"]),
        )


@dataclass(frozen=True, kw_only=True)
class Experiment(Plan):
    settings: tuple[Setting, ...]
    warnings: tuple[str, ...]
    seats_follow_entrants: bool = False  # no seats were given, so disqualifying may shrink a table


def _setting_as_json(setting: SettingPlan) -> dict[str, Any]:
    variants = [
        {"labels": v.labels, "levels": v.levels, "players": v.names, "rules": v.options}
        for v in setting.variants
    ]
    return {"labels": setting.labels, "seats": setting.seats, "variants": variants}


def _setting_from_json(stored: Mapping[str, Any]) -> SettingPlan:
    variants = (
        VariantPlan(v["labels"], tuple(v["levels"]), tuple(v["players"]), v["rules"])
        for v in stored["variants"]
    )
    return SettingPlan(stored["labels"], stored["seats"], tuple(variants))


RUN_KEYS: dict[str, RunKey] = {
    name: hint.__metadata__[0]
    for name, hint in get_type_hints(Plan, include_extras=True).items()
    if hasattr(hint, "__metadata__")
}


def default_of(key: str) -> Any:
    """The value of one of `RUN_KEYS` where a file leaves it out."""
    declared = Plan.__dataclass_fields__[key]
    return declared.default_factory() if callable(declared.default_factory) else declared.default


def derived_seed(seed: int, purpose: int) -> int:
    """A seed for one part of a search. The user's own is kept for the final figures."""
    from numpy.random import SeedSequence

    return int(SeedSequence(seed, spawn_key=(purpose,)).generate_state(1, "u8")[0]) >> 1


def specs_of(*settings: Setting) -> list[PlayerSpec]:
    return [spec for each in settings for variant in each.variants for spec in variant.players]


def house_rules_of(*settings: Setting) -> list[HouseRuleSpec]:
    return [rule for each in settings for v in each.variants for rule in v.rules.house_rules]


def code_of(*settings: Setting) -> list[PlayerSpec | HouseRuleSpec]:
    """All that runs at these settings' tables: the house rules, and then the players."""
    return [*house_rules_of(*settings), *specs_of(*settings)]


def disqualify(experiment: Experiment, reasons: Mapping[str, str]) -> Experiment:
    """The tournament as if these entrants had never entered."""
    if not reasons:
        return experiment
    out = {**experiment.disqualified, **reasons}
    settings = tuple(_without(experiment, setting, out) for setting in experiment.settings)
    return replace(experiment, settings=settings, disqualified=out)


def _without(experiment: Experiment, setting: Setting, out: Mapping[str, str]) -> Setting:
    variants = tuple(
        replace(variant, players=tuple(p for p in variant.players if p.name not in out))
        for variant in setting.variants
    )
    left = min(len(variant.players) for variant in variants)
    if left < MIN_SEATS:
        listed = "".join(f"\n\n{name}: {reason}" for name, reason in out.items())
        raise RunError(f"Fewer than two entrants are left to rate. These are disqualified:{listed}")
    shrinks = experiment.seats_follow_entrants and not any(v.partners for v in variants)
    seats = min(setting.seats, left) if shrinks else setting.seats
    return replace(setting, variants=variants, seats=seats)
