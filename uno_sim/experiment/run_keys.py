"""Reads the values of the keys that hold for a whole run. `Plan` declares those keys."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from uno_sim import parse
from uno_sim.errors import InputError
from uno_sim.experiment import limits
from uno_sim.rules.metrics import Seconds

SECONDS_KEYS = tuple(each.name for each in fields(Seconds))
GOAL_KEYS = ("maximise", "minimise", "fair", "at_most", "at_least")
_AIMS = GOAL_KEYS[:3]


@dataclass(frozen=True)
class Goal:
    """What `design` searches for. A figure is a table's, as `turns`, or `PLAYER.win_rate`."""

    aim: str  # "maximise" or "minimise" the figure, or "fair"
    figure: str = ""
    at_most: Mapping[str, float] = field(default_factory=dict)
    at_least: Mapping[str, float] = field(default_factory=dict)

    @property
    def limited(self) -> list[str]:
        """The figures that have a limit."""
        return list({**self.at_most, **self.at_least})

    def as_typed(self) -> dict[str, Any]:
        bounds = {"at_most": dict(self.at_most), "at_least": dict(self.at_least)}
        return {self.aim: self.figure or True, **{k: v for k, v in bounds.items() if v}}


def description(value: object) -> str:
    return parse.text("" if value is None else value)


def time_limit(value: object) -> float:
    if not (found := parse.number(value, 0, limits.TIME_LIMIT)):
        raise InputError("a decision needs some time. Give a number of seconds above 0.")
    return found


def figure(value: object) -> str:
    """The clean spelling of a figure. A player's name before it stays as typed."""
    if hint := parse.list_hint(value):
        raise InputError(f"{parse.shown(value)} is not one figure.{hint}")
    player, dot, name = parse.name(value).rpartition(".")
    return player + dot + parse.key(name)


def headline(value: object) -> tuple[str, ...]:
    listed = value if isinstance(value, list) else [value]
    return tuple(dict.fromkeys(map(figure, listed)))


def seconds(value: object) -> Seconds | None:
    if not isinstance(value, Mapping):
        try:
            return Seconds() if parse.flag(value) else None
        except InputError:
            raise InputError(
                f"this takes true, or seconds as in {{turn: 5}}, not {parse.shown(value)}."
            ) from None
    readers: dict[str, Callable[[Any], Any]] = {
        **dict.fromkeys(SECONDS_KEYS, lambda each: parse.number(each, 0, limits.SECONDS)),
        "scale_to_minutes": lambda each: parse.number(each, *limits.MINUTES),
        "scale_at": lambda labels: dict(_mapping(labels, "{seats: 4}")),
    }
    given = _parts(value, readers)
    return Seconds(**{key: readers[key](each) for key, each in given.items()})


def seconds_as_typed(value: Seconds) -> dict[str, Any]:
    return {key: each for key, each in asdict(value).items() if each not in (None, {})}


def precision(value: object) -> dict[str, float]:
    return _by_figure(value, _above_zero, "{turns: 0.05, win_rate: 0.002}")


def goal(value: object) -> Goal:
    """A goal with no aim is let through, so that each part of one can be read on its own."""
    given = _parts(_mapping(value, "{maximise: bold.win_rate, at_most: {turns: 45}}"), GOAL_KEYS)
    if "fair" in given and not parse.flag(given["fair"]):
        del given["fair"]
    aim, *others = [key for key in _AIMS if key in given] or [""]
    if others:
        raise InputError(
            f"a goal has one aim, not both {aim} and {others[0]}. Make one of them a limit, "
            "under at_most or at_least."
        )
    at_most, at_least = (
        _by_figure(given.get(key, {}), _amount, "{turns: 45}") for key in GOAL_KEYS[3:]
    )
    for name in at_most.keys() & at_least.keys():
        if at_least[name] > at_most[name]:
            raise InputError(
                f"{name} can't be both at most {at_most[name]:g} and at least {at_least[name]:g}."
            )
    return Goal(aim, "" if aim in ("fair", "") else figure(given[aim]), at_most, at_least)


def _mapping(value: object, example: str) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise InputError(f"this takes pairs, as in {example}, not {parse.shown(value)}.")
    return value


def _parts(value: Mapping[str, Any], known: Collection[str]) -> dict[str, Any]:
    found = {}
    for typed, each in value.items():
        if (key := parse.key(typed)) not in known:
            meant = parse.misspelt(typed, known) or parse.misspelt(key.replace("s_", "_"), known)
            fix = f"Did you mean {meant!r}?" if meant else f"Choose from: {', '.join(known)}."
            raise InputError(f"unknown key. {fix}")
        if key in found:
            raise InputError(f"{key} is given twice. Keep one.")
        found[key] = each
    return found


def _by_figure(value: object, read: Callable[[Any], float], example: str) -> dict[str, float]:
    given = _mapping(value, example)
    found = {figure(name): read(each) for name, each in given.items()}
    if len(found) < len(given):
        raise InputError("two of its figures are spellings of one. Keep one of them.")
    return found


def _amount(value: object) -> float:
    """A number, or a rate in per cent."""
    in_per_cent = isinstance(value, str) and value.strip().endswith("%")
    return parse.chance(value) if in_per_cent else parse.number(value, 0)


def _above_zero(value: object) -> float:
    if not (amount := _amount(value)):
        raise InputError("this takes a number above 0.")
    return amount
