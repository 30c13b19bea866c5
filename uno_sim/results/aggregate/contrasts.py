"""Any variant against any other, worked out afterwards from the game rows.

The rows are turned back into the engine's arrays, a piece at a time, and summed by block just as
the run summed them. So a contrast has the same figures and the same pairing as `effects`.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from uno_sim.engine.enums import NOBODY
from uno_sim.errors import InputError
from uno_sim.experiment import seating
from uno_sim.experiment.figures import counters_of
from uno_sim.experiment.model import Plan
from uno_sim.experiment.variants import VariantIndex, levels_of, variants_labelled
from uno_sim.players.simulator.schedule import Games
from uno_sim.results.aggregate.effects import EffectRow, effect_values, effects_table
from uno_sim.results.aggregate.level_sums import compared_figures
from uno_sim.results.aggregate.ratios import EPISODES, Ratio, Ratios, ratios_of, stored_series
from uno_sim.results.aggregate.sums import BlockTotals
from uno_sim.results.stats.intervals import estimate_from_blocks
from uno_sim.rules.metrics import BY_KEY

# One variant's game rows, in pieces that each hold some whole blocks in order.
ReadRows = Callable[[VariantIndex], Iterable[pd.DataFrame]]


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
