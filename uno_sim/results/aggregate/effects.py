"""The rows of `effects` and of `main_effects`.

`effects` sets each variant against its baseline, and two changes against their parts.
`main_effects` sets each level against its factor's first, averaged over the other factors, with
every combination of those counting equally. `factorial` says what is stored for that.

`contrast` sets any variant against any other. It turns the game rows back into the engine's arrays
and sums them by block as the run did, so it has the same figures and the same pairing.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from uno_sim.engine.enums import NOBODY
from uno_sim.errors import InputError
from uno_sim.experiment import seating
from uno_sim.experiment.figures import counters_of
from uno_sim.experiment.model import Plan
from uno_sim.experiment.variants import VariantIndex, label_columns, levels_of, variants_labelled
from uno_sim.players.simulator.schedule import Games
from uno_sim.results.aggregate.estimates import Estimates
from uno_sim.results.aggregate.factorial import (
    BATCHES,
    TWO_BY_TWO,
    by_level,
    compared_figures,
    contrasts,
    grid_shape,
    weights_of,
)
from uno_sim.results.aggregate.ratios import (
    EPISODES,
    Figure,
    Ratio,
    Ratios,
    ratios_of,
    stored_series,
)
from uno_sim.results.aggregate.sums import BlockTotals
from uno_sim.results.stats.intervals import (
    Estimate,
    estimate_from_blocks,
    estimate_from_influence,
    estimate_mean,
    holm,
)
from uno_sim.rules.metrics import BY_KEY

_COLUMNS = ["figure", "player", "seat", "baseline", "estimate", "low", "high", "se", "p"]

# The labels, the values of the columns that say what is compared, and those from `figure` on.
EffectRow = tuple[Mapping[str, Any], tuple[Any, ...], tuple[Any, ...]]
# One variant's game rows, in pieces that each hold some whole blocks in order.
ReadRows = Callable[[VariantIndex], Iterable[pd.DataFrame]]


def effect_rows(found: Estimates) -> Iterator[EffectRow]:
    variants = found.setting.variants
    baselines = {figure: found.mean(0, figure).value for figure in compared_figures(found.ratios)}
    for kind, variant, weights in contrasts([each.levels for each in variants]):
        for figure, baseline in baselines.items():
            if all(figure in found.ratios[each] for each in weights):
                change = found.combine(weights, figure)
                yield variants[variant].labels, (kind,), effect_values(figure, baseline, change)


def effect_values(figure: Figure, baseline: float, change: Estimate) -> tuple[Any, ...]:
    return (*figure, baseline, change.value, *change.interval, change.se, change.p)


def effects_table(
    rows: Iterable[EffectRow], factors: Sequence[str], compared: Sequence[str] = ("kind",)
) -> pd.DataFrame:
    """`compared` names the columns between the factors' and `figure`."""
    own = [*compared, *_COLUMNS]
    cells = [(*(labels[name] for name in factors), *what, *rest) for labels, what, rest in rows]
    table = pd.DataFrame(cells, columns=[*label_columns(factors, own), *own])
    table["seat"] = table["seat"].astype("Int64")
    figures, p = table["figure"].to_numpy(), table["p"].to_numpy(float, copy=True)
    for figure in set(figures):
        p[figures == figure] = holm(p[figures == figure])
    table["p_holm"] = p
    return table


def has_main_effects(found: Estimates) -> bool:
    """Whether the setting is a grid, and all its blocks were summed with main effects in mind."""
    shape = grid_shape(found.setting)
    return shape == TWO_BY_TWO or (shape is not None and "levels" in found.sums)


def main_effect_rows(found: Estimates) -> Iterator[EffectRow]:
    """A level has no row for a figure that one of its variants lacks, or one of the first's."""
    setting, shape = found.setting, grid_shape(found.setting) or ()
    figures = [_GridFigure(found, figure, shape) for figure in compared_figures(found.ratios)]
    for factor, name in enumerate(found.plan.vary):
        first, *others = by_level(np.arange(len(setting.variants)), shape, factor).tolist()
        baselines = {each: each.mean(first) for each in figures if each.is_in(first)}
        for level, variants in enumerate(others, start=1):
            compared = name, str(setting.variants[variants[0]].labels[name])
            for each, baseline in baselines.items():
                if each.is_in(variants):
                    change = each.change(factor, level, variants, first)
                    yield setting.labels, compared, effect_values(each.figure, baseline, change)


class _GridFigure:
    """One figure in every variant of a grid."""

    def __init__(self, found: Estimates, figure: Figure, shape: tuple[int, ...]) -> None:
        self.figure, self._found, self._shape = figure, found, shape
        self._numerator, self._denominator, _ = found.ratios[0][figure]
        self._weights, self._divisor = weights_of(figure, found.ratios)

    def is_in(self, variants: list[int]) -> bool:
        return all(self._weights[variant] for variant in variants)

    def mean(self, variants: list[int]) -> float:
        return float(self._ratios(variants).mean()) * self._found.scale(self.figure)

    def change(self, factor: int, level: int, variants: list[int], first: list[int]) -> Estimate:
        """The mean of `variants`, which have this level, less that of the `first` level's."""
        if self._shape == TWO_BY_TWO:
            weights = dict.fromkeys(variants, 1) | dict.fromkeys(first, -1)
            return self._found.combine(weights, self.figure).times(1 / len(first))
        if self._denominator == EPISODES:
            change = self._from_squares(factor, level, variants, first)
        else:
            change = self._from_batches(variants, first)
        return change.times(self._found.scale(self.figure))

    def _from_squares(
        self, factor: int, level: int, variants: list[int], first: list[int]
    ) -> Estimate:
        found = self._found
        total = sum(map(self._weighed_total, variants)) - sum(map(self._weighed_total, first))
        squares = found.sums["levels"]["squares"][self._numerator][factor][level - 1]
        a_block = len(first) * self._divisor * found.total(0, EPISODES) / found.blocks
        return estimate_mean(found.blocks, total, squares).times(1 / a_block)

    def _from_batches(self, variants: list[int], first: list[int]) -> Estimate:
        # Differences come before means, so that variants which played alike cancel exactly.
        value = (self._ratios(variants) - self._ratios(first)).mean()
        influence = (self._influence(variants) - self._influence(first)).mean(axis=0)
        batches = min(self._found.blocks, BATCHES)
        return estimate_from_influence(float(value), influence, batches)

    def _weighed_total(self, variant: int) -> int:
        return self._weights[variant] * self._found.total(variant, self._numerator)

    def _denominators(self, variants: list[int]) -> np.ndarray:
        totals = [self._found.total(each, self._denominator) or math.nan for each in variants]
        return np.array(totals, float)

    def _ratios(self, variants: list[int]) -> np.ndarray:
        numerators = np.array([self._weighed_total(each) for each in variants], float)
        return numerators / self._denominators(variants) / self._divisor

    def _influence(self, variants: list[int]) -> np.ndarray:
        """[variant, batch]: how far each batch pulls the variant's ratio from its whole value."""
        stored = [self._found.sums["levels"]["batches"][each] for each in variants]
        weights = np.array([self._weights[each] / self._divisor for each in variants])[:, None]
        numerators = weights * np.array([own[self._numerator] for own in stored], float)
        denominators = np.array([own[self._denominator] for own in stored], float)
        residuals = numerators - self._ratios(variants)[:, None] * denominators
        return residuals / self._denominators(variants)[:, None]


def contrast(
    plan: Plan,
    read: ReadRows,
    variant: Mapping[str, Any],
    baseline: Mapping[str, Any],
    minutes_scale: float = 1.0,
) -> pd.DataFrame:
    """One variant minus another, on the blocks that both have, with the columns of `effects`."""
    both = [_only_variant(plan, labels) for labels in (variant, baseline)]
    seats, other_seats = (plan.settings[setting].seats for setting, _ in both)
    if seats != other_seats:
        raise InputError(f"Games at {seats} seats and at {other_seats} cannot be paired.")
    ours, theirs = (ratios_of(plan, plan.settings[s])[v] for s, v in both)
    own = _block_totals(plan, both[0], ours, read)
    base = _block_totals(plan, both[1], theirs, read)
    own, shared = own.align(base, join="inner", axis=0)
    rows: list[EffectRow] = []
    for figure, ratio in compared_figures([ours]).items():
        if figure in theirs:
            scale = minutes_scale if BY_KEY[figure.name].unit == "minutes" else 1.0
            before = estimate_from_blocks([_term(1, base, theirs[figure])]).value * scale
            change = estimate_from_blocks([_term(1, own, ratio), _term(-1, shared, theirs[figure])])
            rows.append(({}, ("difference",), effect_values(figure, before, change.times(scale))))
    return effects_table(rows, [])


def _only_variant(plan: Plan, labels: Mapping[str, Any]) -> VariantIndex:
    first, *others = variants_labelled(plan, labels)
    if others:
        raise InputError(
            f"{dict(labels)} fits {len(others) + 1} variants, not one. "
            f"Choose from {levels_of(plan)}."
        )
    return first


def _term(weight: int, totals: pd.DataFrame, ratio: Ratio) -> tuple[int, Any, Any]:
    return weight, totals[ratio.numerator], totals[ratio.denominator] * float(ratio.divisor)


def _block_totals(plan: Plan, index: VariantIndex, ratios: Ratios, read: ReadRows) -> pd.DataFrame:
    """A column for each series, and a row for each block."""
    setting = plan.settings[index[0]]
    variant, names = setting.variants[index[1]], stored_series(ratios)
    pieces = [pd.DataFrame(columns=names, dtype="int64")]
    for rows in read(index):
        blocks = range(rows["block"].iloc[0], rows["block"].iloc[-1] + 1)
        schedule = seating.schedule(plan, setting, variant, blocks)
        games = _games_in(rows, plan, index)
        series = BlockTotals(plan, setting, variant, schedule, games).series
        pieces.append(pd.DataFrame({name: series[name] for name in names}, index=blocks))
    return pd.concat(pieces).assign(**{EPISODES: seating.block_size(plan, setting)})


def _games_in(rows: pd.DataFrame, plan: Plan, index: VariantIndex) -> Games:
    """The inverse of `storage.game_rows`."""
    setting = plan.settings[index[0]]
    variant = setting.variants[index[1]]

    def column(name: str, missing: int = 0) -> Any:
        return rows[name].to_numpy(np.int32, na_value=missing)

    def by_seat(name: str) -> Any:
        return np.stack([column(f"{name}_{seat}") for seat in range(setting.seats)])

    _, _, episode, number = seating.split_numbers(plan, rows["game"].to_numpy())
    episode_winner = column("match_winner" if plan.matches else "winner", NOBODY)
    return Games(
        episode=episode - episode[0],
        number=number,
        winner=column("winner", NOBODY),
        figures={name: column(name) for name in counters_of(plan)},
        points=by_seat("points"),
        episode_winner=episode_winner[number == 0],
        sides=variant.sides(setting.seats),
        played_places=by_seat("place") if variant.play_on else None,
    )
