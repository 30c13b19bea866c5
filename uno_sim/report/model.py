"""A run's tables arranged by variant, with a name in words for each."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from uno_sim.aggregate.tables import Tables
from uno_sim.report.formatting import counted, listing, plain, shorten
from uno_sim.report.measures import (
    FUN,
    GAME_LENGTH,
    MATCH_LENGTH,
    NEGLIGIBLE_RATE,
    NEGLIGIBLE_SHARE,
    Measure,
)

Row = dict[str, Any]
SIGNIFICANCE = 0.05
_OFF = {"false", "off", "no", "none", "without"}
_ON = {"true", "on", "yes", "with", "same", "numbers"}  # the last two are what `true` means
_SPOKEN = {"jump_in": "jump-ins", "jump_ins": "jump-ins", "seven_zero": "seven-zero"}


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float = math.nan
    high: float = math.nan

    @property
    def margin(self) -> float:
        """Half the interval; the longer half where it is lopsided."""
        return max(self.value - self.low, self.high - self.value)

    def plus(self, amount: float) -> "Estimate":
        return Estimate(self.value + amount, self.low + amount, self.high + amount)


@dataclass(frozen=True, eq=False)
class Variant:
    across: Mapping[str, Any]
    vary: Mapping[str, Any]
    changed: tuple[str, ...]  # the factors in which it differs from its baseline
    summary: Row

    @property
    def labels(self) -> dict[str, Any]:
        return {**self.across, **self.vary}


@dataclass(frozen=True)
class Effect:
    """A change in a measure from the baseline, in the measure's own unit."""

    variant: Variant
    measure: Measure
    change: Estimate
    baseline: float
    clear: bool  # only then may words claim it

    @property
    def per_cent(self) -> float:
        """What turns the change into percentage points, or for a count into per cent."""
        if self.measure.rate:
            return 100
        return 100 / self.baseline if self.baseline else math.nan

    @property
    def size(self) -> float:
        return self.change.value * self.per_cent

    @property
    def negligible(self) -> bool:
        """Whether the whole interval is too small to matter."""
        limit = NEGLIGIBLE_RATE if self.measure.rate else NEGLIGIBLE_SHARE * self.baseline
        return abs(self.change.low) <= limit and abs(self.change.high) <= limit


class ReportData:
    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self.experiment: Row = tables.manifest["experiment"]
        columns = list(tables.summary.columns)
        self.across = [name for name in columns if name in self.experiment.get("across", ())]
        self.vary = [name for name in columns if name in self.experiment.get("vary", ())]
        self.matches = "matches" in columns
        self.unit = "match" if self.matches else "game"
        self.tournament = "entrants" in self.experiment
        self.fun = [each for each in FUN if f"{each.key}_mean" in columns]
        self.lengths = [*GAME_LENGTH, *(MATCH_LENGTH if self.matches else ())]
        self._rows: dict[str, dict[tuple[Any, ...], list[Row]]] = {}
        summaries = tables.summary.to_dict("records")
        variants = [self._variant(row, summaries[0]) for row in summaries]
        # Each setting's variants: the baseline, then the simplest changes first.
        self.settings = [sorted(each, key=self._order) for each in grouped(variants, self.across)]
        self.variants = [each for setting in self.settings for each in setting]
        # For each departure from the baseline, its variant in every setting.
        self.changes = grouped([each for each in self.variants if each.changed], self.vary)
        self.baselines = [each for each in self.variants if not each.changed]

    def _variant(self, row: Any, first: Any) -> Variant:
        across, vary = ({name: row[name] for name in names} for names in (self.across, self.vary))
        changed = tuple(name for name in self.vary if row[name] != first[name])
        return Variant(across, vary, changed, row)

    def _key(self, row: Mapping[Any, Any]) -> tuple[Any, ...]:
        return tuple(row[name] for name in (*self.across, *self.vary))

    def rows(self, table: str, variant: Variant) -> list[Row]:
        """One variant's rows of a table."""
        if table not in self._rows:
            self._rows[table] = {}
            for row in getattr(self.tables, table).to_dict("records"):
                self._rows[table].setdefault(self._key(row), []).append(row)
        return self._rows[table].get(self._key(variant.summary), [])

    def seats(self, variant: Variant) -> int:
        return len(self.rows("seats", variant))

    def total(self, column: str) -> int:
        return sum(int(each.summary[column]) for each in self.variants)

    def _order(self, variant: Variant) -> tuple[int, list[int]]:
        return len(variant.changed), [self.vary.index(name) for name in variant.changed]

    @cached_property
    def players(self) -> list[Measure]:
        """The players' win rates, the one that the changes move most first. None if all alike."""
        rivals = [rows for each in self.variants if len(rows := self.rows("players", each)) > 1]
        names = dict.fromkeys(row["player"] for rows in rivals for row in rows)
        rates = [self.win_rate(name) for name in names]
        return sorted(rates, key=lambda rate: -round(self._movement(rate), 9))

    def _movement(self, rate: Measure) -> float:
        return sum(abs(each.size) for each in self.effects(rate) if each.clear)

    def win_rate(self, player: str) -> Measure:
        name, of = shorten(player), "match " * self.matches
        return Measure("win_rate", f"{name} {of}wins", f"the {of}win rate of {name}", True, player)

    def level(self, variant: Variant, measure: Measure) -> Estimate | None:
        """A measure's mean in a variant, unless it is of a player who is not there."""
        if measure.player is None:
            ends = ("mean", "low", "high")
            return Estimate(*(variant.summary[f"{measure.key}_{end}"] for end in ends))
        rows = (row for row in self.rows("players", variant) if row["player"] == measure.player)
        return next((estimate(row, "win_rate") for row in rows), None)

    def effect(self, variant: Variant, measure: Measure, kind: str = "difference") -> Effect | None:
        for row in self.rows("effects", variant):
            player = row["player"] if isinstance(row["player"], str) else None
            if (row["kind"], row["figure"], player) == (kind, measure.key, measure.player):
                clear = bool(row["p_holm"] < SIGNIFICANCE)
                return Effect(variant, measure, estimate(row, "estimate"), row["baseline"], clear)
        return None

    def effects(
        self, measure: Measure, variants: Sequence[Variant] | None = None, kind: str = "difference"
    ) -> list[Effect]:
        among = self.variants if variants is None else variants
        return [effect for each in among if (effect := self.effect(each, measure, kind))]

    def values(self, factor: str) -> list[Any]:
        return self._values[factor]

    @cached_property
    def _values(self) -> dict[str, list[Any]]:
        return {
            name: list(dict.fromkeys(each.summary[name] for each in self.variants))
            for name in (*self.across, *self.vary)
        }

    def label(self, factor: str, value: Any) -> str:
        """`4 seats`, `stacking`, `no stacking`, `stacking = up`, or a name in quotes."""
        name, text = _spoken(factor), shorten(value)
        if factor == "preset":
            return f"the {text} preset"
        if factor in ("seats", "decks") and isinstance(value, int):
            return counted(value, factor[:-1])
        off = [each for each in self.values(factor) if plain(each).lower() in _OFF]
        if off == [value]:
            return f"no {name}"
        if len(off) == 1 and len(self.values(factor)) == 2 and text.lower() in _ON:
            return name
        speaks = self.vary == [factor] and isinstance(value, str) and self.keys_set(factor, value)
        return f'"{text}"' if speaks else f"{name} = {text}"

    def keys_set(self, factor: str, value: Any) -> Row:
        """What a label of a named `vary` factor stands for."""
        labels = self.experiment["vary"][factor]
        return labels.get(value, {}) if isinstance(labels, Mapping) else {}

    @cached_property
    def switches(self) -> bool:
        """Whether all that is varied is simply on or off."""
        return all(
            self.label(name, value).removeprefix("no ") == _spoken(name)
            for name in self.vary
            for value in self.values(name)
        )

    def named(self, labels: Mapping[str, Any]) -> str:
        return ", ".join(self.label(factor, value) for factor, value in labels.items())

    def change_name(self, variant: Variant) -> str:
        """What sets a variant apart from its baseline: `stacking and jump-ins`."""
        changes = (self.label(factor, variant.vary[factor]) for factor in variant.changed)
        return listing(changes) or "baseline"

    def brief_name(self, variant: Variant) -> str:
        """For a row or a key, where a lone factor's labels speak for themselves."""
        label, *others = variant.vary.values() or [None]
        if not others and isinstance(label, str) and not self.switches:
            return shorten(label)
        return self.change_name(variant)

    def variant_name(self, variant: Variant) -> str:
        """`4 seats, 1 deck: stacking`. Empty where there is only one variant."""
        change = self.brief_name(variant) if self.changes else ""
        return ": ".join(filter(None, [self.setting_name(variant), change]))

    def setting_name(self, variant: Variant) -> str:
        """`4 seats, 1 deck`. Empty where there is only one setting."""
        return self.named(variant.across) if len(self.settings) > 1 else ""


def _spoken(factor: str) -> str:
    return shorten(factor if "." in factor else _SPOKEN.get(factor, factor.replace("_", " ")))


def estimate(row: Row, column: str) -> Estimate:
    return Estimate(row[column], row["low"], row["high"])


def grouped(variants: Sequence[Variant], factors: Sequence[str]) -> list[list[Variant]]:
    """The variants that agree in these factors, in order of first appearance."""
    groups: dict[tuple[Any, ...], list[Variant]] = {}
    for each in variants:
        groups.setdefault(tuple(each.summary[name] for name in factors), []).append(each)
    return list(groups.values())
