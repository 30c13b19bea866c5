"""Each figure of a variant as a ratio of two series.

A series is something counted, with one total for each block. It goes by the name under which its
sums are stored: `turns` for the whole table, `wins[0]` for a seat and `wins['ann']` for a player.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

from uno_sim.experiment.figures import figures_of, is_on_in
from uno_sim.experiment.model import Plan, SettingPlan, VariantPlan
from uno_sim.experiment.seating import seats_held
from uno_sim.rules.metrics import Metric, Seconds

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


@lru_cache(maxsize=256)
def series_names(counter: str, owners: tuple[str, ...] | range) -> list[str]:
    return [series_name(counter, owner) for owner in owners]


def product_name(first: str, second: str) -> str:
    return f"{first}*{second}"


def games_series(plan: Plan) -> str:
    return GAMES if plan.matches else EPISODES


def ticks(seconds: Seconds) -> tuple[dict[str, int], int]:
    """The ticks that each count takes, and those in a minute.

    The series `minutes` counts ticks: the longest time that keeps all of these whole.
    """
    tick = math.gcd(_MICROSECONDS_A_MINUTE, *seconds.microseconds.values())
    each = {counter: time // tick for counter, time in seconds.microseconds.items()}
    return each, _MICROSECONDS_A_MINUTE // tick


def ratios_of(plan: Plan, setting: SettingPlan) -> list[Ratios]:
    """For each variant: the table's figures, then each player's, then each seat's.

    Variants with the same figures share one dict.
    """
    needs = {need for m in figures_of(plan) if m.group == "outcome" for need in m.needs}
    shared: dict[object, Ratios] = {}
    found = []
    for variant in setting.variants:
        on = frozenset(need for need in needs if is_on_in(plan, variant, need))
        key = on, variant.names
        if key not in shared:
            shared[key] = dict(_ratios(plan, setting, variant, on))
        found.append(shared[key])
    return found


def _ratios(
    plan: Plan, setting: SettingPlan, variant: VariantPlan, on: frozenset[str]
) -> Iterator[tuple[Figure, Ratio]]:
    """A count is 0 in a variant without its option, but an outcome such as a place is undefined."""
    metrics = figures_of(plan)
    a_minute = ticks(plan.seconds)[1] if plan.seconds else 1
    for metric in metrics:
        if metric.group != "outcome":
            divisor = a_minute if metric.unit == "minutes" else 1
            yield Figure(metric.key), Ratio(metric.counter, _per(plan, metric), divisor)
    outcomes = [m for m in metrics if m.group == "outcome" and on.issuperset(m.needs)]
    for player, held in zip(variant.names, seats_held(setting, variant), strict=True):
        for metric in outcomes:
            counted, per = series_name(metric.counter, player), _per(plan, metric)
            # An entrant is not at every table, so the seats that it held are counted too.
            ratio = (series_name(per, player), 1) if plan.tournament else (per, held)
            yield Figure(metric.key, player), Ratio(counted, *ratio)
    for seat in range(setting.seats):
        for metric in outcomes:
            ratio_of_seat = Ratio(series_name(metric.counter, seat), _per(plan, metric))
            yield Figure(metric.key, None, seat), ratio_of_seat


def _per(plan: Plan, metric: Metric) -> str:
    others = {"episode": EPISODES, "turn": "turns", "finished game": FINISHED_GAMES}
    return games_series(plan) if metric.per == "game" else others[metric.per]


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
