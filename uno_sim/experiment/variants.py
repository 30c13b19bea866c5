"""Finding an experiment's variants, and naming their columns, without a scan for each one."""

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from functools import wraps
from typing import Any, TypeVar

from uno_sim.errors import InputError
from uno_sim.experiment.model import Label, Plan

Found = TypeVar("Found")
Planned = TypeVar("Planned", bound=Plan)  # a `Plan` or an `Experiment`
VariantIndex = tuple[int, int]  # of the setting, and of the variant within it


def once_per_plan(work: Callable[[Planned], Found]) -> Callable[[Planned], Found]:
    """Keeps the answer on the plan, as `functools.cached_property` would."""
    key = f"_{work.__name__}"

    @wraps(work)
    def cached(plan: Planned) -> Found:
        held = vars(plan)
        if key not in held:
            held[key] = work(plan)
        found: Found = held[key]
        return found

    return cached


def every_variant(plan: Plan) -> dict[VariantIndex, Mapping[str, Label]]:
    """Each variant's labels, in the order of the tables."""
    return {
        (s, v): variant.labels
        for s, setting in enumerate(plan.settings)
        for v, variant in enumerate(setting.variants)
    }


@once_per_plan
def levels_of(plan: Plan) -> dict[str, list[Label]]:
    """Each `across` and `vary` factor's labels, in order."""
    every = every_variant(plan).values()
    typed = {
        name: dict.fromkeys((type(labels[name]), labels[name]) for labels in every)
        for name in next(iter(every))
    }
    return {name: [label for _, label in labels] for name, labels in typed.items()}


def variants_labelled(plan: Plan, wanted: Any) -> list[VariantIndex]:
    """The variants that have these labels. Raises InputError if there are none."""
    levels = levels_of(plan)
    if isinstance(wanted, Mapping):
        with suppress(KeyError, TypeError):
            if len(wanted) == len(levels):
                return _by_labels(plan)[tuple(wanted[name] for name in levels)]
        every = every_variant(plan).items()
        if fitting := [index for index, labels in every if wanted.items() <= labels.items()]:
            return fitting
    raise InputError(f"No variant fits {wanted!r}. Give a mapping of labels from {levels}.")


@once_per_plan
def _by_labels(plan: Plan) -> dict[tuple[Label, ...], list[VariantIndex]]:
    found: dict[tuple[Label, ...], list[VariantIndex]] = {}
    for index, labels in every_variant(plan).items():
        found.setdefault(tuple(labels.values()), []).append(index)
    return found


def label_columns(factors: Collection[str], columns: Iterable[str]) -> list[str]:
    """What the factors are called in a table: `_label` follows a name that a column has too."""
    columns = set(columns)
    taken, names = {*columns, *factors}, []
    for name in factors:
        if name in columns:
            while name in taken:
                name += "_label"
            taken.add(name)
        names.append(name)
    return names


def labelled(labels: Mapping[str, Any], row: Mapping[str, Any]) -> dict[str, Any]:
    """A row, or a table's columns, with the factors in front."""
    if labels.keys().isdisjoint(row):
        return {**labels, **row}
    return {**dict(zip(label_columns(labels, row), labels.values(), strict=True)), **row}
