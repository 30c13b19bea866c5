"""Which parameters are searched, and between what limits."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from uno_sim import parse
from uno_sim.errors import InputError
from uno_sim.experiment.config.players import read_param
from uno_sim.experiment.model import PlayerSpec
from uno_sim.players.api.parameters import Parameter

Search = str | Iterable[str] | Mapping[str, Any] | None


@dataclass(frozen=True)
class Dimension:
    """One parameter. The optimiser sees it as a number of steps from its start."""

    name: str
    type: type
    start: float
    step: float
    low: float
    high: float

    @property
    def bounds(self) -> tuple[float, float]:
        """A whole number at a limit gets as much room as any other."""
        room = 0 if self.type is float else 0.5
        below, above = self.low - room - self.start, self.high + room - self.start
        return below / self.step, above / self.step

    def value(self, steps: float) -> Any:
        """Rounded to about a thousandth of a step, so that it can be typed."""
        decimals = 3 - math.ceil(math.log10(self.step)) if self.type is float else 0
        value = round(self.start + float(steps) * self.step, decimals) + 0.0
        return self.type(min(max(value, self.low), self.high))


def dimensions(player: PlayerSpec, search: Search) -> list[Dimension]:
    declared = player.source.summary.parameters
    numeric = {name: each for name, each in declared.items() if each.type is not str}
    if not numeric:
        raise InputError(
            f"{player.name} has no parameter to tune. Declare one in its class, as in "
            "`danger: int = parameter(2, low=0, high=7)`."
        )
    spans: dict[str, Any] = {}
    for pattern, span in _patterns(search).items():
        names = [name for name in numeric if fnmatchcase(name, str(pattern))] or [
            name for name in numeric if fnmatchcase(parse.key(name), parse.key(pattern))
        ]
        if not names:
            raise InputError(
                f"search: {player.name} has no number or flag called {parse.shown(pattern)}. "
                f"{parse.suggestion(pattern, numeric)}"
            )
        spans |= dict.fromkeys(names, span)
    return [
        _dimension(name, parameter, player.params[name], spans[name])
        for name, parameter in numeric.items()
        if name in spans
    ]


def _patterns(search: Search) -> Mapping[str, Any]:
    if not search:
        return {"*": None}
    if isinstance(search, Mapping):
        return search
    return dict.fromkeys([search] if isinstance(search, str) else search)


def _dimension(name: str, parameter: Parameter, start: float, span: Any) -> Dimension:
    if parameter.type is bool:
        return Dimension(name, bool, 0.5, 0.5, 0, 1)
    low = -math.inf if parameter.low is None else parameter.low
    high = math.inf if parameter.high is None else parameter.high
    if span is not None:
        low, high = _read_span(name, parameter, span)
        start = (low + high) / 2
    if low >= high:
        raise InputError(
            f"search: {name} has no room to be searched: it runs from {low:g} to {high:g}."
        )
    step = (high - low) / 4 if math.isfinite(high - low) else max(abs(start), 1) / 2
    return Dimension(
        name, parameter.type, start, max(step, 1) if parameter.type is int else step, low, high
    )


def _read_span(name: str, parameter: Parameter, span: Any) -> tuple[float, float]:
    ends = span.split(":") if isinstance(span, str) else span
    if not isinstance(ends, list | tuple) or len(ends) != 2:
        raise InputError(f"search: the range of {name} takes LOW:HIGH, not {parse.shown(span)}.")
    try:
        low, high = (read_param(parameter, end) for end in ends)
    except InputError as error:
        raise InputError(f"search: the range of {name}: {error}") from None
    return low, high
