"""The entries of `vary` and `across`."""

from collections.abc import Callable, Iterator, KeysView, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

from uno_sim import parse
from uno_sim.errors import InputError
from uno_sim.experiment import limits, naming
from uno_sim.experiment.config.entries import file_of
from uno_sim.experiment.config.keys import (
    HOUSE_RULES,
    PLAYERS,
    SEATS,
    Assignments,
    Key,
    KeyReader,
    lists_house_rules,
    lists_players,
)
from uno_sim.experiment.config.nodes import ErrorCollector, Node
from uno_sim.experiment.model import COUNTS, RUN_KEYS, Label
from uno_sim.experiment.resolved import SECTIONS
from uno_sim.rules.options import OPTIONS, TRAITS
from uno_sim.workers.loading.references import Named


@dataclass(frozen=True)
class Level:
    """One value of a factor."""

    label: Label
    sets: Assignments


@dataclass(frozen=True)
class Factor:
    name: str
    section: str
    node: Node
    levels: tuple[Level, ...]
    labelled: bool  # whether the user chose the labels

    @cached_property
    def keys(self) -> KeysView[Key]:
        return dict.fromkeys(key for level in self.levels for key in level.sets).keys()

    @cached_property
    def _wholes(self) -> set[Key]:
        return {whole for key in self.keys for whole in key.wholes}

    def sets(self, key: Key) -> bool:
        """Whether it sets this key, a part of it, or the mapping that it is a part of."""
        return key in self.keys or key in self._wholes or not self.keys.isdisjoint(key.wholes)


def lists_in(factors: dict[str, Node], is_wanted: Callable[[str], bool]) -> Iterator[Node]:
    """Every list of players, or of house rules, that some factors set."""
    for name, node in factors.items():
        for level in node.value.values() if isinstance(node.value, dict) else node.listed():
            sets = _typed_sets(name, level) if isinstance(node.value, dict) else {name: level}
            yield from (each for key, each in sets.items() if is_wanted(key))


def read_factors(sections: dict[str, dict[str, Node]], keys: KeyReader) -> list[Factor]:
    """The factors of `across`, then those of `vary`."""
    factors = []
    nodes = [node for section in SECTIONS for node in sections[section].values()]
    if len(nodes) > limits.FACTORS:
        raise nodes[-1].error(f"there are {len(nodes)} factors, and the limit is {limits.FACTORS}.")
    for section in SECTIONS:
        for name, node in sections[section].items():
            with keys.errors.at(node):
                factors.append(_read_factor(name, section, node, keys))
    _check_together(factors, keys.errors)
    return factors


def _read_factor(typed: str, section: str, node: Node, keys: KeyReader) -> Factor:
    if node.value in (None, [], {}):
        if keys.errors.concern(parse.word(node.path)):
            return Factor(typed, section, node, (), False)
        raise InputError("it has no values. List them, as in [first, second].")
    if labelled := isinstance(node.value, dict):
        name = _name_of_labelled(typed, node, keys)
        levels = _labelled_levels(typed, node, keys)
    else:
        name = _name_of_key(typed, node, keys)
        levels = _listed_levels(typed, node, keys)
    factor = Factor(name, section, node, tuple(levels), labelled)
    if section == "vary" and SEATS in factor.keys:
        raise InputError(
            "seats goes under across, not vary, as games at different tables can't be paired."
        )
    return factor


def _name_of_key(typed: str, node: Node, keys: KeyReader) -> str:
    if parse.word(typed) in (*RUN_KEYS, *COUNTS):
        raise InputError("this is the same for every variant. Give it once, at the top level.")
    try:
        key, _ = keys.find(typed)
    except InputError as error:
        if isinstance(node.listed()[0].value, dict):
            raise InputError(
                "a factor with a name of its own takes a label for each value, "
                "as in {without: {jump_in: none}, with: {jump_in: numbers}}."
            ) from error
        raise
    return keys.line_ups.key if key == PLAYERS else str(key)


def _name_of_labelled(typed: str, node: Node, keys: KeyReader) -> str:
    """A key if the labels give its values. Otherwise the name is the user's, and stays as typed."""
    with suppress(InputError):
        key, _ = keys.find(typed)
        clean = keys.line_ups.key if key == PLAYERS else str(key)
        if typed == clean or any(
            _typed_sets(typed, v).get(typed) is v for v in node.value.values()
        ):
            return clean
    return naming.factor_name(typed)


def _listed_levels(typed: str, node: Node, keys: KeyReader) -> list[Level]:
    read = [(item, keys.read({typed: item})) for item in node.listed()]
    found = [(item, sets, clean) for item, sets in read for clean in sets.values()]
    labels = [_label(clean.value) for _, _, clean in found]
    first: dict[object, Node] = {}
    lists_code = any(PLAYERS in sets or HOUSE_RULES in sets for _, sets in read)
    for item, _, clean in () if lists_code else found:
        if (twin := first.setdefault(_label(clean.value), item)) is not item:
            keys.errors.add(
                item,
                f"{parse.shown(twin.value)} and {parse.shown(item.value)} both mean "
                f"{_label(clean.value)}. List each value once.",
            )
    if lists_code:  # such lists can differ in more than their names
        labels = list(naming.numbered([str(label) for label in labels]))
    if found and all(isinstance(clean.value, Named) for _, _, clean in found):
        labels = list(_short_names([clean.value for _, _, clean in found]))
    return [Level(label, sets) for label, (_, sets, _) in zip(labels, found, strict=True)]


def _short_names(strategies: list[Named]) -> list[str]:
    """As for entrants, so that a label does not depend on where the files are."""
    files = [file_of(each.reference) for each in strategies]
    return naming.numbered(naming.told_apart([each.name for each in strategies], files))


def _labelled_levels(typed: str, node: Node, keys: KeyReader) -> list[Level]:
    levels: dict[str, Node] = {}
    for label, level in node.value.items():
        with keys.errors.at(level):
            _check_level(typed, label, level, keys)
            sets = keys.read(
                {typed: level} if _is_cards(typed, level, keys) else _typed_sets(typed, level)
            )
            keys.errors.put(levels, parse.name(label), level.holding(sets))
    return [Level(label, level.value) for label, level in levels.items()]


def _is_cards(factor: str, level: Node, keys: KeyReader) -> bool:
    """Whether a label gives the value of `cards` or of one rank, and not keys to set."""
    head, _, rank = factor.partition(".")
    if parse.word(head) != "cards" or not isinstance(level.value, dict) or not level.value:
        return False
    if rank:
        return head not in keys.line_ups.by_name and not any("." in name for name in level.value)
    if (field := parse.key(next(iter(level.value)))) in ("copies", "points"):
        rank = level.path.rpartition(".")[2]
        raise InputError(f"to vary a rank's {field}, write cards.{rank}.{field}: [...].")
    own = ("rules", *OPTIONS, *TRAITS)
    return all(
        isinstance(each.value, dict) and "." not in name and parse.word(name) not in own
        for name, each in level.value.items()
    )


def _check_level(factor: str, label: str, level: Node, keys: KeyReader) -> None:
    """A label sets keys, unless the factor's name is a key and the label gives its value."""
    if isinstance(level.value, dict) or lists_players(factor) or lists_house_rules(factor):
        return
    if isinstance(level.value, list):
        raise InputError(f"a label takes no list. For a factor, write {factor}.{label}: [...].")
    try:
        keys.find(factor)
    except InputError:
        raise InputError(
            "a label takes the keys that it sets, as in {stacking: none}, or {} for no change."
        ) from None


def _typed_sets(factor: str, level: Node) -> dict[str, Node]:
    marks = {"strategy", "rule"} if lists_house_rules(factor) else {"strategy"}
    if not isinstance(level.value, dict) or not marks.isdisjoint(map(parse.word, level.value)):
        return {factor: level}
    sets: dict[str, Node] = {}
    for typed, node in level.value.items():
        if parse.word(typed) == "rules" and isinstance(node.value, dict):
            sets |= {f"{typed}.{key}": each for key, each in node.value.items()}
        else:
            sets[typed] = node
    return sets


def _label(value: Any) -> Label:
    if isinstance(value, tuple):
        return " + ".join(entry.name for entry in value) or "none"
    if isinstance(value, dict):
        parts = (
            f"{name} ({_label(each)})" if isinstance(each, dict) else f"{name}={each}"
            for name, each in sorted(value.items())
        )
        return ", ".join(parts) or "none"
    return value if isinstance(value, Label) else str(value)


def _check_together(factors: Sequence[Factor], errors: ErrorCollector) -> None:
    for first, second in combinations(factors, 2):
        where = first.node.path + (f" (line {first.node.line})" if first.node.line else "")
        if key := next(filter(first.sets, second.keys), None):
            errors.add(second.node, f"{key} is also set by {where}. Set it in one factor only.")
        elif first.name.lower() == second.name.lower():
            errors.add(second.node, f"{where} has the same name. Rename one of them.")
