"""Reads the values of the keys that hold for a whole run. `Plan` declares those keys."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from uno_sim import parse
from uno_sim.errors import InputError
from uno_sim.experiment import limits
from uno_sim.rules.declaring import Reader, mapping_of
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
    readers: dict[str, Reader] = {
        **dict.fromkeys(SECONDS_KEYS, lambda each: parse.number(each, 0, limits.SECONDS)),
        "scale_to_minutes": lambda each: parse.number(each, *limits.MINUTES),
        "scale_at": mapping_of(
            lambda name: (name, lambda label: label), "labels, as in {seats: 4}"
        ),
    }
    return Seconds(**_with_keys(readers, "{turn: 5}")(value))


def seconds_as_typed(value: Seconds) -> dict[str, Any]:
    return {key: each for key, each in asdict(value).items() if each not in (None, {})}


def precision(value: object) -> dict[str, float]:
    return _by_figure(_above_zero, "{turns: 0.05, win_rate: 0.002}")(value)


def goal(value: object) -> Goal:
    """A goal with no aim is let through, so that each part of one can be read on its own."""
    bounds = _by_figure(_amount, "{turns: 45}")
    readers = dict(zip(GOAL_KEYS, (figure, figure, parse.flag, bounds, bounds), strict=True))
    given = _with_keys(readers, "{maximise: bold.win_rate, at_most: {turns: 45}}")(value)
    aim, *others = [key for key in _AIMS if given.get(key)] or [""]
    if others:
        raise InputError(
            f"a goal has one aim, not both {aim} and {others[0]}. Make one of them a limit, "
            "under at_most or at_least."
        )
    at_most, at_least = given.get("at_most", {}), given.get("at_least", {})
    for name in at_most.keys() & at_least.keys():
        if at_least[name] > at_most[name]:
            raise InputError(
                f"{name} can't be both at most {at_most[name]:g} and at least {at_least[name]:g}."
            )
    return Goal(aim, "" if aim in ("fair", "") else given[aim], at_most, at_least)


def _with_keys(readers: Mapping[str, Reader], example: str) -> Reader:
    def find(typed: str) -> tuple[str, Reader]:
        if (key := parse.key(typed)) not in readers:
            raise InputError(f"unknown key. {parse.suggestion(typed, readers)}")
        return key, readers[key]

    return mapping_of(find, f"pairs, as in {example}")


def _by_figure(read: Reader, example: str) -> Reader:
    return mapping_of(lambda name: (figure(name), read), f"pairs, as in {example}")


def _amount(value: object) -> float:
    """A number, or a rate in per cent."""
    in_per_cent = isinstance(value, str) and value.strip().endswith("%")
    return parse.chance(value) if in_per_cent else parse.number(value, 0)


def _above_zero(value: object) -> float:
    if not (amount := _amount(value)):
        raise InputError("this takes a number above 0.")
    return amount
