"""The rows of `effects`: each variant against its baseline, and two changes against their parts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from uno_sim.aggregate.estimates import Estimates
from uno_sim.aggregate.level_sums import compared_figures
from uno_sim.aggregate.ratios import Figure
from uno_sim.experiment.variants import label_columns
from uno_sim.stats.factorial import contrasts
from uno_sim.stats.intervals import Estimate, holm

_COLUMNS = ["figure", "player", "seat", "baseline", "estimate", "low", "high", "se", "p"]

# The labels, the values of the columns that say what is compared, and those from `figure` on.
EffectRow = tuple[Mapping[str, Any], tuple[Any, ...], tuple[Any, ...]]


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
    table = table.astype({"seat": "Int64"})
    table["p_holm"] = table["p"].astype(float).groupby(table["figure"]).transform(holm)
    return table
