"""A run's tables arranged by variant, with a name in words for each.

A *setting* is one combination of the `across` factors. A *change* is one departure from the
baseline in the `vary` factors, and is made in every setting.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from uno_sim.experiment.figures import is_on
from uno_sim.report.formatting import listing, plain, shorten
from uno_sim.report.rule_words import in_words
from uno_sim.results.aggregate.tables import Tables

Row = Mapping[str, Any]
LONGEST_NAME = 60
USUAL_SEATS = 4
_OFF = {"false", "off", "no", "none", "without"}
_ON = {"true", "on", "yes", "with"}
_USUAL_FORM = {"stacking": "same", "jump_in": "numbers"}  # what people mean by the bare word
_SPOKEN = {"jump_in": "jump-ins", "jump_ins": "jump-ins", "seven_zero": "seven-zero"}


@dataclass(frozen=True, eq=False)
class VariantRow:
    across: Mapping[str, Any]
    vary: Mapping[str, Any]
    changed: tuple[str, ...]  # the factors in which it differs from its baseline
    summary: Row
    number: int = 0  # picks its colour. A change has the same number in every setting

    @property
    def labels(self) -> dict[str, Any]:
        return {**self.across, **self.vary}


class Variants:
    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self.experiment: Row = dict(tables.plan.resolved)
        self.across, self.vary = list(tables.plan.across), list(tables.plan.vary)
        self.has_flip = is_on(tables.plan, "is_flip")
        self._rows: dict[str, dict[tuple[Any, ...], list[Row]]] = {}
        self._names = set(tables.players.get("player", ()))
        numbers: dict[tuple[Any, ...], int] = {}
        self._all_variants: list[VariantRow] = []
        for row in self.records("summary"):
            labels = list(zip(tables.plan.factors, self._labels(row), strict=True))
            across, vary = dict(labels[: len(self.across)]), dict(labels[len(self.across) :])
            first = self._all_variants[0].vary if self._all_variants else vary
            changed = tuple(name for name in vary if vary[name] != first[name])
            number = numbers.setdefault(tuple((vary or across).values()), len(numbers))
            self._all_variants.append(VariantRow(across, vary, changed, row, number))
        self.colours = len(numbers)  # how many the variants take
        self._arrange(self._all_variants)
        self._values = {
            name: list(dict.fromkeys(each.labels[name] for each in self.variants))
            for name in tables.plan.factors
        }

    def _arrange(self, variants: Sequence[VariantRow]) -> None:
        # Each setting's variants: the baseline, then the simplest changes first.
        self.settings = [sorted(each, key=self._order) for each in grouped(variants, self.across)]
        self.variants = [each for setting in self.settings for each in setting]
        # For each change, its variant in every setting.
        self.changes = grouped([each for each in self.variants if each.changed], self.vary)
        self.baselines = [each for each in self.variants if not each.changed]

    def _order(self, variant: VariantRow) -> tuple[int, list[int]]:
        return len(variant.changed), [self.vary.index(name) for name in variant.changed]

    def records(self, table: str) -> list[Any]:
        return getattr(self.tables, table).to_dict("records")

    def _labels(self, row: Row) -> tuple[Any, ...]:
        """A table of variants starts with a column for each factor."""
        return tuple(row.values())[: len(self.across) + len(self.vary)]

    def rows(self, table: str, variant: VariantRow) -> list[Row]:
        """One variant's rows of a table."""
        if table not in self._rows:
            self._rows[table] = defaultdict(list)
            for row in self.records(table):
                self._rows[table][self._labels(row)].append(row)
        return self._rows[table].get(tuple(variant.labels.values()), [])

    def values(self, factor: str) -> list[Any]:
        return self._values[factor]

    def seats(self, variant: VariantRow) -> int:
        return len(self.rows("seats", variant))

    def unusualness(self, variant: VariantRow) -> tuple[int, int]:
        """Least for the *usual* setting: nearest to four seats, with each other factor's first."""
        moved = [name for name in self.across if variant.across[name] != self.values(name)[0]]
        return len(set(moved) - {"seats"}), abs(self.seats(variant) - USUAL_SEATS)

    def usual(self, variants: Sequence[VariantRow]) -> list[VariantRow]:
        """Those of the variants that are in the most usual of their settings."""
        return min(grouped(variants, self.across), key=lambda each: self.unusualness(each[0]))

    def has_labels(self, factor: str) -> bool:
        """Whether a factor's name and values are the user's own, and each value sets some keys."""
        section = self.experiment.get("vary" if factor in self.vary else "across", {})
        return isinstance(section.get(factor), Mapping)

    def keys_set(self, factor: str, value: Any) -> Row:
        """The experiment keys that one value of a factor stands for."""
        if not self.has_labels(factor):
            return {factor: value}
        return self.experiment["vary" if factor in self.vary else "across"][factor].get(value, {})

    def keys_changed(self, variant: VariantRow) -> list[str]:
        return [key for name in variant.changed for key in self.keys_set(name, variant.vary[name])]

    def owner(self, key: str) -> str | None:
        """The player whose trait or parameter a key such as `Ann.reflex` is."""
        return next((name for name in self._names if key.startswith(f"{name}.")), None)

    def is_switch(self, factor: str) -> bool:
        """Whether a factor is simply off or on."""
        values = {plain(each).lower() for each in self.values(factor)}
        on = _ON if self.has_labels(factor) else {_USUAL_FORM.get(factor)}
        return len(values) == 2 and bool(values & _OFF and values & on)

    def label(self, factor: str, value: Any, subject: str | None = None) -> str:
        """`4 seats`, `no stacking`, `reflex 0.5 for Ann`, or `drop "stacking"`.

        A user's label keeps its factor's name, without which it could mean the opposite. In a
        sentence about the player `subject`, that name need not be said again.
        """
        if self.is_switch(factor):
            return f"no {spoken(factor)}" if plain(value).lower() in _OFF else spoken(factor)
        if self.has_labels(factor):
            return f'{spoken(factor)} "{shorten(value, LONGEST_NAME)}"'
        if (owner := self.owner(factor)) is None:
            return in_words(factor, value, flip=self.has_flip)
        words = in_words(factor.removeprefix(f"{owner}."), value)
        return words if owner == subject else f"{words} for {shorten(owner)}"

    def is_sweep(self, factor: str) -> bool:
        return is_sweep(self.values(factor))

    def named(self, labels: Mapping[str, Any]) -> str:
        """`4 seats, 1 deck`. What is off goes last: "no stacking, jump-ins" reads as neither."""
        return ", ".join(_off_last([self.label(*pair) for pair in labels.items()]))

    def change_name(self, variant: VariantRow, subject: str | None = None) -> str:
        """What sets a variant apart from its baseline: `stacking and jump-ins`."""
        changes = [self.label(name, variant.vary[name], subject) for name in variant.changed]
        return listing(_off_last(changes)) or "baseline"

    def full_name(self, variant: VariantRow) -> str:
        """As `change_name`, but the baseline of a lone factor goes by its value."""
        return self.named(variant.vary) if len(self.vary) == 1 else self.change_name(variant)

    def brief_name(self, variant: VariantRow) -> str:
        """For a row or a column. A lone factor's values go bare, under `brief_heading`."""
        if self.brief_heading:
            return shorten(variant.vary[self.vary[0]], LONGEST_NAME)
        return self.full_name(variant)

    @property
    def brief_heading(self) -> str:
        lone = len(self.vary) == 1 and not self.is_switch(self.vary[0])
        return shorten(self.vary[0], LONGEST_NAME) if lone else ""

    def variant_name(self, variant: VariantRow) -> str:
        """`4 seats, 1 deck: stacking`. Empty where there is only one variant."""
        change = self.full_name(variant) if self.changes else ""
        return ": ".join(filter(None, [self.setting_name(variant), change]))

    def setting_name(self, variant: VariantRow) -> str:
        """`4 seats, 1 deck`. Empty where there is only one setting."""
        return self.named(variant.across) if len(self.settings) > 1 else ""


def is_sweep(values: Collection[Any]) -> bool:
    """Whether a factor's values are three or more numbers."""
    return len(values) >= 3 and all(type(each) in (int, float) for each in values)


def spoken(factor: str) -> str:
    words = factor if "." in factor else _SPOKEN.get(factor, factor.replace("_", " "))
    return shorten(words, LONGEST_NAME)


def _off_last(labels: list[str]) -> list[str]:
    return sorted(labels, key=lambda label: label.startswith("no "))


def grouped(variants: Sequence[VariantRow], factors: Sequence[str]) -> list[list[VariantRow]]:
    """The variants that agree in these factors, in order of first appearance."""
    groups: dict[tuple[Any, ...], list[VariantRow]] = {}
    for each in variants:
        groups.setdefault(tuple(each.labels[name] for name in factors), []).append(each)
    return list(groups.values())
