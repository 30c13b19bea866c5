"""A run's tables arranged by variant, with a name in words for each.

A *setting* is one combination of the `across` factors. A *change* is one departure from the
baseline in the `vary` factors, and is made in every setting.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from uno_sim.aggregate.tables import Tables
from uno_sim.report.formatting import counted, listing, plain, shorten

Row = dict[str, Any]
LONGEST_NAME = 60
_OFF = {"false", "off", "no", "none", "without"}
_ON = {"true", "on", "yes", "with", "same", "numbers"}  # the last two are what `true` means
_SPOKEN = {"jump_in": "jump-ins", "jump_ins": "jump-ins", "seven_zero": "seven-zero"}


@dataclass(frozen=True, eq=False)
class Variant:
    across: Mapping[str, Any]
    vary: Mapping[str, Any]
    changed: tuple[str, ...]  # the factors in which it differs from its baseline
    summary: Row

    @property
    def labels(self) -> dict[str, Any]:
        return {**self.across, **self.vary}


class Variants:
    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self.experiment: Row = tables.manifest["experiment"]
        self.across, self.vary = (list(tables.manifest["plan"][key]) for key in ("across", "vary"))
        self._rows: dict[str, dict[tuple[Any, ...], list[Row]]] = {}
        summaries = self._records("summary")
        self._arrange([self._variant(row, summaries[0]) for row in summaries])
        self._all_variants = self.variants

    def _arrange(self, variants: Sequence[Variant]) -> None:
        # Each setting's variants: the baseline, then the simplest changes first.
        self.settings = [sorted(each, key=self._order) for each in grouped(variants, self.across)]
        self.variants = [each for setting in self.settings for each in setting]
        # For each change, its variant in every setting.
        self.changes = grouped([each for each in self.variants if each.changed], self.vary)
        self.baselines = [each for each in self.variants if not each.changed]

    def _variant(self, row: Any, first: Any) -> Variant:
        labels, usual = (self._labels("summary", each) for each in (row, first))
        across, vary = ({name: labels[name] for name in each} for each in (self.across, self.vary))
        return Variant(across, vary, tuple(n for n in self.vary if vary[n] != usual[n]), row)

    def _order(self, variant: Variant) -> tuple[int, list[int]]:
        return len(variant.changed), [self.vary.index(name) for name in variant.changed]

    def _records(self, table: str) -> list[Any]:
        return getattr(self.tables, table).to_dict("records")

    def _labels(self, table: str, row: Row, factors: Sequence[str] | None = None) -> Row:
        names = [*self.across, *self.vary] if factors is None else factors
        return {name: row[self.tables.label_column(table, name)] for name in names}

    def rows(self, table: str, variant: Variant) -> list[Row]:
        """One variant's rows of a table."""
        if table not in self._rows:
            self._rows[table] = defaultdict(list)
            for row in self._records(table):
                self._rows[table][tuple(self._labels(table, row).values())].append(row)
        return self._rows[table].get(tuple(variant.labels.values()), [])

    def values(self, factor: str) -> list[Any]:
        return self._values[factor]

    @cached_property
    def _values(self) -> dict[str, list[Any]]:
        return {
            name: list(dict.fromkeys(each.labels[name] for each in self._all_variants))
            for name in (*self.across, *self.vary)
        }

    def label(self, factor: str, value: Any) -> str:
        """`4 seats`, `stacking`, `no stacking`, `stacking = up`, or a name in quotes."""
        name, text = spoken(factor), shorten(value, LONGEST_NAME)
        if factor == "preset":
            return f"the {text} preset"
        if factor in ("seats", "decks") and isinstance(value, int):
            return counted(value, factor[:-1])
        player, _, trait = factor.rpartition(".")
        if player and trait == "extra_cards" and isinstance(value, int):
            return f"{handicap(value)} for {shorten(player)}"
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

    def is_sweep(self, factor: str) -> bool:
        """Whether a factor runs over three or more numbers."""
        values = self.values(factor)
        return len(values) >= 3 and all(type(each) in (int, float) for each in values)

    @cached_property
    def switches(self) -> bool:
        """Whether all that is varied is simply on or off."""
        return all(
            self.label(name, value).removeprefix("no ") == spoken(name)
            for name in self.vary
            for value in self.values(name)
        )

    def named(self, labels: Mapping[str, Any]) -> str:
        parts: list[str] = []
        for factor, value in labels.items():
            label = self.label(factor, value)
            # "no stacking, jump-ins" would read as neither.
            after_no = label == spoken(factor) and any(each.startswith("no ") for each in parts)
            parts.append("with " * after_no + label)
        return ", ".join(parts)

    def change_name(self, variant: Variant) -> str:
        """What sets a variant apart from its baseline: `stacking and jump-ins`."""
        changes = (self.label(factor, variant.vary[factor]) for factor in variant.changed)
        return listing(changes) or "baseline"

    def brief_name(self, variant: Variant) -> str:
        """For a row or a key, where a lone factor's labels speak for themselves."""
        label, *others = variant.vary.values() or [None]
        if not others and isinstance(label, str) and not self.switches:
            return shorten(label, LONGEST_NAME)
        return self.change_name(variant)

    def variant_name(self, variant: Variant) -> str:
        """`4 seats, 1 deck: stacking`. Empty where there is only one variant."""
        change = self.brief_name(variant) if self.changes else ""
        return ": ".join(filter(None, [self.setting_name(variant), change]))

    def setting_name(self, variant: Variant) -> str:
        """`4 seats, 1 deck`. Empty where there is only one setting."""
        return self.named(variant.across) if len(self.settings) > 1 else ""


def spoken(factor: str) -> str:
    words = factor if "." in factor else _SPOKEN.get(factor, factor.replace("_", " "))
    return shorten(words, LONGEST_NAME)


def handicap(extra_cards: int) -> str:
    if not extra_cards:
        return "no handicap"
    return f"{counted(abs(extra_cards), 'card')} {'more' if extra_cards > 0 else 'fewer'}"


def grouped(variants: Sequence[Variant], factors: Sequence[str]) -> list[list[Variant]]:
    """The variants that agree in these factors, in order of first appearance."""
    groups: dict[tuple[Any, ...], list[Variant]] = {}
    for each in variants:
        groups.setdefault(tuple(each.labels[name] for name in factors), []).append(each)
    return list(groups.values())
