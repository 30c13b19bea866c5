"""Games boiled down to exact sums, from which every table is built.

A tally covers some blocks of one setting. It is a nest of dicts, lists and ints that JSON can hold,
it does not grow with the games, and tallies add up to the same whatever their order or their cuts.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from uno_sim.aggregate.block_totals import BlockTotals
from uno_sim.aggregate.matchups import sum_matchups
from uno_sim.aggregate.measures import (
    PER_MATCH,
    measures,
    per_game_figures,
    stored_products,
    stored_series,
)
from uno_sim.experiment.model import Experiment, Setting
from uno_sim.experiment.seating import block_size
from uno_sim.simulator.schedule import NOBODY, Games, Schedule
from uno_sim.stats import exact
from uno_sim.stats.factorial import compared_pairs

Sums = dict[str, Any]


def tally(
    experiment: Experiment, setting: Setting, played: Iterable[tuple[Schedule, Games]]
) -> Sums:
    """The tally of the same whole blocks, played in each of the setting's variants in turn."""
    measured = [measures(experiment, setting, variant) for variant in setting.variants]
    variants, series = [], []
    for variant, own, (schedule, games) in zip(setting.variants, measured, played, strict=True):
        totals = BlockTotals(experiment, setting, variant, schedule, games)
        stored = {name: totals.series[name] for name in stored_series(own)}
        series.append({name: (values, exact.peak(values)) for name, values in stored.items()})
        counts = _tally_games(experiment, games, totals)
        counts["totals"] = [int(values.sum()) for values in stored.values()]
        if experiment.tournament:
            counts["meetings"] = sum_matchups(len(variant.players), schedule, games)
        variants.append(counts)

    def products(i: int, j: int) -> list[int]:
        pairs = [(series[i][x], series[j][y]) for x, y in stored_products(measured[i], measured[j])]
        return [exact.dot(a, b, a_peak * b_peak) for (a, a_peak), (b, b_peak) in pairs]

    compared = compared_pairs([variant.levels for variant in setting.variants])
    return {
        "blocks": len(schedule.block) // block_size(experiment, setting),
        "variants": variants,
        "products": {f"{i},{j}": products(i, j) for i, j in compared},
    }


def merge(a: Sums, b: Sums) -> Sums:
    """The tally of both's blocks. `{}` is the tally of none."""
    return exact.add(a, b)


def _tally_games(experiment: Experiment, games: Games, totals: BlockTotals) -> dict[str, Any]:
    """What describes single games and matches, and not blocks."""
    singles = {name: games.figures[name] for name in per_game_figures(experiment)}
    if experiment.matches:
        counted = singles | {"games": np.ones_like(games.number)}
        singles |= {f"{name}_per_match": totals.by_episode(counted[name]) for name in PER_MATCH}
    return {
        "unfinished": int(np.count_nonzero(games.winner == NOBODY)),
        "unfinished_sittings": int(np.count_nonzero(games.episode_winner == NOBODY)),
        "squares": {name: exact.sum_of_squares(values) for name, values in singles.items()},
        "lengths": exact.histogram(singles["turns"]),
    }
