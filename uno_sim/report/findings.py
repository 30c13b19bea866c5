"""The kinds of thing that a run can find, as records with no words in them.

`judging.py` decides which of them a run supports, and `sentences.py` has one sentence for each.
Figures are in the tables' own units, so a rate is a fraction.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from uno_sim.report.model import Effect, Measure
from uno_sim.report.variants import Variant


class Finding:
    """Something that a run found, or that a reader must know about it."""


class Share(NamedTuple):
    """Of the wins, or of the last places."""

    name: str  # a player's, or a pair's
    rate: float


@dataclass(frozen=True)
class Level(Finding):
    """A figure's mean in one variant."""

    measure: Measure
    variant: Variant
    value: float


@dataclass(frozen=True)
class Range(Finding):
    """A figure clearly differs between two settings."""

    least: Level
    most: Level


@dataclass(frozen=True)
class Moved(Finding):
    """In one setting, these changes clearly move a figure the same way. The largest is first."""

    effects: Sequence[Effect]
    doubtful: Sequence[Variant] = ()  # of a few changes, those that do not clearly move it


@dataclass(frozen=True)
class Varies(Finding):
    """A change clearly does something else in another setting."""

    usual: Effect
    other: Effect


@dataclass(frozen=True)
class Holds(Finding):
    """A change clearly moves a figure the same way in every setting."""

    effect: Effect


@dataclass(frozen=True)
class Steady(Finding):
    """No change moves a figure far, in any setting."""

    measure: Measure
    bound: float  # in percentage points, or for a count in per cent. 0 if nothing moved at all


@dataclass(frozen=True)
class Leader(Finding):
    """Who wins most in a variant, or comes last most."""

    key: str  # `win_rate`, `game_win_rate` or `last_rate`
    variant: Variant
    first: Share
    second: Share
    clear: bool


@dataclass(frozen=True)
class BreaksEven(Finding):
    """Between two values of a sweep, a player goes from above a fair share to below it."""

    player: str
    above: Variant
    below: Variant


@dataclass(frozen=True)
class SeatEdge(Finding):
    """The dealer, or else the seat after it, clearly wins more than a fair share."""

    variant: Variant
    dealer: bool
    rate: float


@dataclass(frozen=True)
class Strongest(Finding):
    """The head of a tournament's ranking, in these variants. The rates are of the first one."""

    variants: Sequence[Variant]
    first: Share
    second: Share
    clear: bool


@dataclass(frozen=True)
class Reordered(Finding):
    """Entrants who are clearly in one order at the baseline and in the other with a change."""

    overtakings: Sequence[tuple[Variant, str, str]]  # none, if the order never clearly changes


@dataclass(frozen=True)
class Cycle(Finding):
    """Each of these entrants clearly beats the next, and the last beats the first."""

    variant: Variant
    entrants: Sequence[str]


@dataclass(frozen=True)
class TooFewGames(Finding):
    """The run cannot tell what the changes do to these figures, or who of these players is better.

    With neither, it cannot tell anything.
    """

    needed: int  # games or matches of each variant
    measures: Sequence[Measure] = ()
    players: Sequence[str] = ()


@dataclass(frozen=True)
class NobodyWon(Finding):
    pass


@dataclass(frozen=True)
class StoppedEarly(Finding):
    pass


@dataclass(frozen=True)
class PrecisionMissed(Finding):
    figures: Sequence[str]
    needed: int | None


@dataclass(frozen=True)
class IdleRule(Finding):
    """A house rule never barred a card or took an action."""

    name: str
    where: Sequence[Mapping[str, Any]]  # those variants' labels; none if it acted nowhere


@dataclass(frozen=True)
class UnfinishedGames(Finding):
    count: int
    worst: Variant


@dataclass(frozen=True)
class UnfinishedMatches(Finding):
    count: int


class Findings(NamedTuple):
    notes: list[Finding]  # what limits all the rest
    verdict: list[Finding]  # the answer, in at most three
    further: list[Finding]
