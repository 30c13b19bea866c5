"""Games boiled down to exact sums, from which every table is built.

The sums of some blocks of one setting are a nest of dicts, lists and ints that JSON can hold. They
do not grow with the games, and they add up to the same in any order and however the run was cut:

    blocks          how many they cover
    variants        for each, `totals` by series, `squares` by figure, the `lengths` of its games,
                    the counts of unfinished ones, and in a tournament `matchups`
    products        for each pair "i,j" of variants that are compared, the sums over blocks of one
                    series times another, by `product_name`
    levels          in a grid of several factors, what its main effects need: see `level_sums`

Everything goes by name, so a new figure moves nothing that is stored.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from uno_sim.aggregate.block_totals import BlockTotals
from uno_sim.aggregate.level_sums import sum_levels
from uno_sim.aggregate.matchups import sum_matchups
from uno_sim.aggregate.ratios import (
    Ratios,
    product_name,
    ratios_of,
    stored_products,
    stored_series,
)
from uno_sim.engine.enums import NOBODY
from uno_sim.experiment.figures import figures_of
from uno_sim.experiment.model import Experiment, Setting
from uno_sim.experiment.seating import block_size
from uno_sim.simulator.schedule import Games, Schedule
from uno_sim.stats import exact
from uno_sim.stats.exact import Whole
from uno_sim.stats.factorial import compared_pairs

Sums = dict[str, Any]


def sum_games(
    experiment: Experiment, setting: Setting, played: Iterable[tuple[Schedule, Games]]
) -> Sums:
    """The sums of the same whole blocks, played in each of the setting's variants in turn."""
    ratios = ratios_of(experiment, setting)
    variants, series = [], []
    for variant, own, (schedule, games) in zip(setting.variants, ratios, played, strict=True):
        totals = BlockTotals(experiment, setting, variant, schedule, games)
        series.append({name: totals.series[name] for name in stored_series(own)})
        counts = _sum_single_games(experiment, games, totals)
        counts["totals"] = {name: int(values.sum()) for name, values in series[-1].items()}
        if experiment.tournament:
            partners = variant.rules.partners
            counts["matchups"] = sum_matchups(len(variant.players), schedule, games, partners)
        variants.append(counts)
    blocks = schedule.block[:: block_size(experiment, setting)]
    sums = {"blocks": len(blocks), "variants": variants}
    sums["products"] = _products(setting, ratios, series)
    levels = sum_levels(setting, ratios, series, blocks)
    return sums | {"levels": levels} if levels else sums


def merge(a: Sums, b: Sums) -> Sums:
    """The sums of both's blocks, without any figure that only one has. `{}` covers no blocks."""
    if not a or not b:
        return a or b
    variants = [
        exact.add(own, other) | {key: _add_shared(own[key], other[key]) for key in _BY_FIGURE}
        for own, other in zip(a["variants"], b["variants"], strict=True)
    ]
    products = {pair: _add_shared(own, b["products"][pair]) for pair, own in a["products"].items()}
    merged = {"blocks": a["blocks"] + b["blocks"], "variants": variants, "products": products}
    if "levels" in a and "levels" in b:
        merged["levels"] = exact.add(a["levels"], b["levels"])
    return merged


_BY_FIGURE = ("totals", "squares")


def _add_shared(a: dict[str, int], b: dict[str, int]) -> dict[str, int]:
    return {name: value + b[name] for name, value in a.items() if name in b}


def _products(
    setting: Setting, ratios: list[Ratios], series: list[dict[str, Whole]]
) -> dict[str, dict[str, int]]:
    peaks = [{name: exact.peak(values) for name, values in own.items()} for own in series]
    needed: dict[object, list[tuple[str, str, str]]] = {}
    found = {}
    for i, j in compared_pairs([variant.levels for variant in setting.variants]):
        kind = id(ratios[i]), id(ratios[j]), i == j  # most variants share their ratios
        if kind not in needed:
            pairs = stored_products(ratios[i], ratios[j], same_variant=i == j)
            needed[kind] = [(product_name(x, y), x, y) for x, y in pairs]
        found[f"{i},{j}"] = {
            name: exact.dot(series[i][x], series[j][y], peaks[i][x] * peaks[j][y])
            for name, x, y in needed[kind]
        }
    return found


def _sum_single_games(experiment: Experiment, games: Games, totals: BlockTotals) -> dict[str, Any]:
    """What describes single games and matches, and not blocks."""
    squares = {}
    for metric in figures_of(experiment):
        if metric.group != "outcome" and metric.per in ("game", "episode"):
            values = totals.per_game[metric.counter]
            singles = totals.by_episode(values) if metric.per == "episode" else values
            squares[metric.key] = exact.sum_of_squares(singles)
    return {
        "unfinished": int(np.count_nonzero(games.winner == NOBODY)),
        "unfinished_episodes": int(np.count_nonzero(games.episode_winner == NOBODY)),
        "squares": squares,
        "lengths": exact.histogram(games.figures["turns"]),
    }
