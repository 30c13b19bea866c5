"""Which rows each table of format 1 has, to tell whether some were deleted, repeated or sorted.

Format 1 kept no checksums of its CSV files. This is needed only when its exact sums are gone too.
"""

from itertools import groupby, permutations
from typing import Any

import pandas as pd

from uno_sim.aggregate.tables import Tables
from uno_sim.experiment.model import Experiment, Setting, Variant

Row = dict[str, Any]


def has_its_rows(tables: Tables, name: str, experiment: Experiment) -> bool:
    """The tables that come before this one in `Tables` must have been read."""
    rows = _rows(getattr(tables, name))
    if name == "timings":
        return True  # no finding rests on them
    if name == "disqualified":
        return [row["player"] for row in rows] == list(experiment.unloadable)
    variants = [(setting, each) for setting in experiment.settings for each in setting.variants]
    place = {tuple(each.labels.values()): at for at, (_, each) in enumerate(variants)}
    factors, summary = list(variants[0][1].labels), _rows(tables.summary)
    places = [place.get(tuple(row[factor] for factor in factors), -1) for row in rows]
    if -1 in places or places != sorted(places) or len(summary) != len(variants):
        return False
    grouped = groupby(zip(places, rows, strict=True), key=lambda pair: pair[0])
    by_variant = {at: [row for _, row in pairs] for at, pairs in grouped}
    return all(
        _fit(name, by_variant.get(at, []), setting, variant, summary[at])
        for at, (setting, variant) in enumerate(variants)
    )


def _rows(table: pd.DataFrame) -> list[Row]:
    return table.astype(object).where(table.notna(), None).to_dict("records")


def _fit(name: str, rows: list[Row], setting: Setting, variant: Variant, summary: Row) -> bool:
    """Whether these are all of one variant's rows, in their order."""

    def column(*keys: str) -> list[Any]:
        return [tuple(row[key] for key in keys) if keys[1:] else row[keys[0]] for row in rows]

    names = [player.name for player in variant.players]
    match name:
        case "summary":
            return len(rows) == 1
        case "players":
            return column("player") == names
        case "seats":
            return column("seat") == list(range(setting.seats))
        case "effects":
            return column("kind", "figure", "player", "seat") == _effects(setting, variant, summary)
        case "lengths":
            turns = column("turns")
            return turns == sorted(set(turns)) and sum(column("games")) == summary["games"]
        case "skill":
            units = ["game", "match"] if "matches" in summary else ["game"]
            return column("player", "unit") == [(each, unit) for each in names for unit in units]
        case "ratings":
            ranks = list(range(1, len(names) + 1))
            return column("rank") == ranks and set(column("player")) == set(names)
        case "head_to_head":
            met = column("player", "opponent")
            both_ways = {*met, *(pair[::-1] for pair in met)}
            in_order = met == [pair for pair in permutations(names, 2) if pair in both_ways]
            seated = min(setting.seats, len(names))
            shared = summary["matches" if "matches" in summary else "games"] * seated * (seated - 1)
            return in_order and sum(column("games")) == shared
        case "cycles":
            starts, ends = column("cycle", "player"), column("cycle", "beats")
            return sorted(starts) == sorted(ends) and column("cycle") == sorted(column("cycle"))
        case _:  # the lead of one entrant over the only other
            return len(rows) == (len(names) == 2)


def _effects(setting: Setting, variant: Variant, summary: Row) -> list[tuple[Any, ...]]:
    changed = [at for at, level in enumerate(variant.levels) if level]
    if not changed:
        return []
    compared = {"difference": [setting.variants[0]]}
    if len(changed) == 2:  # with the baseline, and with each of the two changes alone
        compared["interaction"] = [
            other
            for other in setting.variants
            if all(a in (0, b) for a, b in zip(other.levels, variant.levels, strict=True))
        ]
    figures = [key.removesuffix("_mean") for key in summary if key.endswith("_mean")]
    figures = [each for each in figures if f"{each}_mean" not in variant.labels]
    rows: list[tuple[Any, ...]] = []
    for kind, others in compared.items():
        everywhere = set.intersection(*({p.name for p in each.players} for each in others))
        owners: list[tuple[Any, Any]] = [
            (each.name, None) for each in setting.variants[0].players if each.name in everywhere
        ]
        owners += [(None, seat) for seat in range(setting.seats)]
        rows += [(kind, figure, None, None) for figure in figures]
        rows += [(kind, figure, *owner) for owner in owners for figure in ("win_rate", "points")]
    return rows
