"""Every figure that a run can measure, declared once.

The sums, tables, contrasts, game rows, report and replays all read `METRICS`. To count something
new in each game, add a `Metric` to it and add to the counter of that name in an engine step.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Unit = Literal["count", "rate", "minutes", "place"]
Group = Literal["length", "play", "fun", "match", "outcome"]

NEGLIGIBLE_SHARE = 0.01  # of the baseline
NEGLIGIBLE_RATE = 0.005  # half a percentage point


@dataclass(frozen=True)
class Metric:
    """A figure: the total of what is counted, divided by the number of whatever it is `per`.

    Figures of the group `outcome` belong to a player or a seat, and the others to the whole table.
    An episode is a lone game or a whole match.
    """

    key: str  # its name in the tables
    name: str  # over a column or on an axis
    noun: str  # in a sentence
    singular: str = ""  # for a count of one, if that is not `noun`
    group: Group = "play"
    unit: Unit = "count"
    counts: str = ""  # what is added up, if that is not `key`
    per: Literal["game", "episode", "turn", "finished game"] = "game"
    needs: tuple[str, ...] = ()  # experiment keys, and attributes of `Rules`, that must be on
    has_effects: bool = True  # whether variants are compared in it

    @property
    def counter(self) -> str:
        """The name of what is added up."""
        return self.counts or self.key

    @property
    def rate(self) -> bool:
        """Whether it is shown in per cent, and its changes in percentage points."""
        return self.unit == "rate"

    @property
    def scale(self) -> int:
        return 100 if self.rate else 1

    @property
    def heading(self) -> str:
        return f"{self.name}, %" if self.rate else self.name

    def negligible(self, baseline: float) -> float:
        """The largest change from `baseline` that is too small to matter, as the tables give it."""
        return NEGLIGIBLE_RATE if self.rate else NEGLIGIBLE_SHARE * abs(baseline)

    def in_words(self, count: int) -> str:
        """One game's count, as in "1 turn" and "12 cards drawn"."""
        return f"{count:,} {self.singular if count == 1 and self.singular else self.noun}"


def _fun(key: str, name: str, noun: str, **rest: Any) -> Metric:
    return Metric(key, name, noun, group="fun", needs=("fun_figures",), **rest)


def _per_match(counts: str, name: str, noun: str) -> Metric:
    shared: dict[str, Any] = {"group": "match", "per": "episode", "needs": ("matches",)}
    return Metric(f"{counts}_per_match", name, noun, counts=counts, **shared)


def _outcome(key: str, name: str, **rest: Any) -> Metric:
    return Metric(key, name, name, group="outcome", **rest)


# In the order of the tables' columns.
METRICS = (
    Metric("turns", "turns a game", "turns", "turn", group="length"),
    Metric("cards_played", "cards played", "cards played", "card played", group="length"),
    Metric("cards_drawn", "cards drawn", "cards drawn", "card drawn"),
    Metric("jump_ins", "jump-ins", "jump-ins", "jump-in"),
    Metric("stacks", "stacks", "stacks", "stack"),
    Metric("knock_outs", "knock-outs", "knock-outs", "knock-out", needs=("mercy",)),
    Metric("flips", "flips", "flips", "flip", needs=("is_flip",)),
    Metric(
        "minutes", "minutes a game", "minutes", group="length", unit="minutes", needs=("seconds",)
    ),
    _fun("lead_changes", "changes of lead", "changes of lead"),
    _fun("comeback", "comebacks", "comebacks", unit="rate"),
    _fun("largest_draw", "largest draw", "cards in the largest draw"),
    _fun("longest_wait", "longest wait", "moves in the longest wait"),
    _fun(
        "choice_share",
        "turns with a choice",
        "turns with a real choice",
        unit="rate",
        counts="real_choices",
        per="turn",
    ),
    _per_match("games", "games a match", "games"),
    _per_match("turns", "turns a match", "turns"),
    _per_match("cards_played", "cards a match", "cards played"),
    Metric(
        "minutes_per_match",
        "minutes a match",
        "minutes",
        group="match",
        unit="minutes",
        counts="minutes",
        per="episode",
        needs=("matches", "seconds"),
    ),
    _outcome("win_rate", "win rate", unit="rate", counts="wins", per="episode"),
    _outcome("points", "points"),
    _outcome(
        "game_win_rate",
        "win rate by the game",
        unit="rate",
        counts="game_wins",
        needs=("matches",),
        has_effects=False,
    ),
    _outcome("place", "mean place", unit="place", per="finished game", needs=("play_on",)),
    _outcome(
        "last_rate",
        "last places",
        unit="rate",
        counts="last_places",
        per="finished game",
        needs=("play_on",),
    ),
)
BY_KEY = {metric.key: metric for metric in METRICS}


def as_typed(needs: Iterable[str]) -> str:
    """What a file must have, for a message."""
    return " and ".join({"is_flip": "edition: flip"}.get(need, need) for need in needs)


def in_group(*groups: Group) -> tuple[Metric, ...]:
    """The figures of these groups, in the order of the tables' columns."""
    return tuple(metric for metric in METRICS if metric.group in groups)


def applying(is_on: Callable[[str], bool]) -> tuple[Metric, ...]:
    """The figures of a run in which `is_on` holds for these experiment keys and rule options."""
    return tuple(metric for metric in METRICS if all(map(is_on, metric.needs)))


# The counters that the engine keeps in every game, whether or not the run shows them.
COUNTED = tuple(metric.key for metric in in_group("length", "play") if metric.unit == "count")
# And those that it keeps with `fun_figures`.
FUN_COUNTED = tuple(metric.counter for metric in in_group("fun"))


@dataclass(frozen=True)
class Seconds:
    """How long things take at a real table, which turns a game's counts into minutes.

    The defaults are an assumption, not a measurement. With `scale_to_minutes`, all four are
    multiplied so that a mean game takes that long in the first variant that has the labels
    `scale_at`.
    """

    turn: float = 5
    card_played: float = 1
    card_drawn: float = 1.5
    game: float = 60  # shuffling, dealing and scoring
    scale_to_minutes: float | None = None
    scale_at: Mapping[str, Any] = field(default_factory=dict)

    @property
    def microseconds(self) -> dict[str, int]:
        """What one of each count takes, unscaled, as whole numbers that add up exactly."""
        seconds = {
            "turns": self.turn,
            "cards_played": self.card_played,
            "cards_drawn": self.card_drawn,
            "games": self.game,
        }
        return {counter: round(each * 1e6) for counter, each in seconds.items()}
