"""Each figure of a variant as a ratio of two series.

A series is something counted, with one total for each block. It goes by the name under which its
sums are stored: `turns` for the whole table, `wins[0]` for a seat and `wins['ann']` for a player.
"""

import math
from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

from uno_sim.experiment.figures import figures_of, is_on_in
from uno_sim.experiment.model import Experiment, Setting, Variant
from uno_sim.experiment.seating import seats_held
from uno_sim.metrics import Metric, Seconds

EPISODES = "episodes"  # lone games or whole matches: the same in every block, so never stored
GAMES, FINISHED_GAMES = "games", "finished_games"
_MICROSECONDS_A_MINUTE = 60_000_000


class Figure(NamedTuple):
    """A metric's key, and the player or the seat that it is about, if any."""

    name: str
    player: str | None = None
    seat: int | None = None


class Ratio(NamedTuple):
    """The total of the numerator, over `divisor` times the total of the denominator."""

    numerator: str
    denominator: str
    divisor: int = 1  # the seats that a player holds, or the ticks in a minute


Ratios = dict[Figure, Ratio]


def series_name(counter: str, owner: str | int | None = None) -> str:
    return counter if owner is None else f"{counter}[{owner!a}]"


def product_name(first: str, second: str) -> str:
    return f"{first}*{second}"


def games_series(experiment: Experiment) -> str:
    return GAMES if experiment.matches else EPISODES


def ticks(seconds: Seconds) -> tuple[dict[str, int], int]:
    """The ticks that each count takes, and those in a minute.

    The series `minutes` counts ticks: the longest time that keeps all of these whole.
    """
    tick = math.gcd(_MICROSECONDS_A_MINUTE, *seconds.microseconds.values())
    each = {counter: time // tick for counter, time in seconds.microseconds.items()}
    return each, _MICROSECONDS_A_MINUTE // tick


def ratios_of(experiment: Experiment, setting: Setting) -> list[Ratios]:
    """For each variant: the table's figures, then each player's, then each seat's.

    Variants with the same figures share one dict.
    """
    needs = {need for m in figures_of(experiment) if m.group == "outcome" for need in m.needs}
    shared: dict[object, Ratios] = {}
    found = []
    for variant in setting.variants:
        on = frozenset(need for need in needs if is_on_in(experiment, variant, need))
        key = on, tuple(player.name for player in variant.players)
        if key not in shared:
            shared[key] = dict(_ratios(experiment, setting, variant, on))
        found.append(shared[key])
    return found


def _ratios(
    experiment: Experiment, setting: Setting, variant: Variant, on: frozenset[str]
) -> Iterator[tuple[Figure, Ratio]]:
    """A count is 0 in a variant without its option, but an outcome such as a place is undefined."""
    metrics = figures_of(experiment)
    a_minute = ticks(experiment.seconds)[1] if experiment.seconds else 1
    for metric in metrics:
        if metric.group != "outcome":
            divisor = a_minute if metric.unit == "minutes" else 1
            yield Figure(metric.key), Ratio(metric.counter, _per(experiment, metric), divisor)
    outcomes = [m for m in metrics if m.group == "outcome" and on.issuperset(m.needs)]
    for player, held in zip(variant.players, seats_held(setting, variant), strict=True):
        for metric in outcomes:
            counted, per = series_name(metric.counter, player.name), _per(experiment, metric)
            # An entrant is not at every table, so the seats that it held are counted too.
            ratio = (series_name(per, player.name), 1) if experiment.tournament else (per, held)
            yield Figure(metric.key, player.name), Ratio(counted, *ratio)
    for seat in range(setting.seats):
        for metric in outcomes:
            ratio_of_seat = Ratio(series_name(metric.counter, seat), _per(experiment, metric))
            yield Figure(metric.key, None, seat), ratio_of_seat


def _per(experiment: Experiment, metric: Metric) -> str:
    others = {"episode": EPISODES, "turn": "turns", "finished game": FINISHED_GAMES}
    return games_series(experiment) if metric.per == "game" else others[metric.per]


def stored_series(ratios: Ratios) -> list[str]:
    """The series whose totals the sums keep for a variant."""
    used = dict.fromkeys(series for ratio in ratios.values() for series in ratio[:2])
    return [series for series in used if series != EPISODES]


def stored_products(a: Ratios, b: Ratios, *, same_variant: bool) -> list[tuple[str, str]]:
    """The products of one variant's series with another's that some interval needs.

    Within one variant, each pair is in alphabetical order.
    """
    shared = [(ratio[:2], b[figure][:2]) for figure, ratio in a.items() if figure in b]
    rivals = [ratio[:2] for (name, player, _), ratio in a.items() if player and name == "win_rate"]
    if same_variant and len(rivals) == 2:  # for the lead of one over the other
        shared += permutations(rivals, 2)
    pairs = ((x, y) for left, right in shared for x in left for y in right)
    ordered = dict.fromkeys((min(pair), max(pair)) if same_variant else pair for pair in pairs)
    return [pair for pair in ordered if EPISODES not in pair]
