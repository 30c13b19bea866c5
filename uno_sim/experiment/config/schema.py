"""The keys at the top level of a file."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from uno_sim import parse
from uno_sim.errors import InputError
from uno_sim.experiment import limits, naming
from uno_sim.experiment.config.factors import SECTIONS
from uno_sim.experiment.config.keys import PLAYER_LISTS
from uno_sim.experiment.config.nodes import ErrorCollector, Node
from uno_sim.experiment.model import COUNTS, RUN_KEYS, default_of
from uno_sim.rules import rule_names
from uno_sim.rules.declaring import find_option
from uno_sim.rules.options import OPTIONS, TRAITS

DEFAULT_GAMES = 10_000
DEFAULT_GAMES_WITH_PRECISION = 100_000_000  # the most to play
TOP_KEYS = (*RUN_KEYS, *COUNTS, "rules", *PLAYER_LISTS, "seats", *SECTIONS, *TRAITS)


def top_level(root: Node, errors: ErrorCollector) -> dict[str, Node]:
    """The keys in their clean spelling."""
    if not isinstance(root.value, dict) or not root.value:
        empty = "the file is empty. An" if root.origin and root.value in (None, {}) else "an"
        errors.add(root, f"{empty} experiment is lines of `key: value`, as in `players: [a, b]`.")
        errors.raise_any()
    found: dict[str, Node] = {}
    for typed, node in root.value.items():
        with errors.at(node):
            errors.put(found, _top_key(typed), node)
    return found


def _top_key(typed: str) -> str:
    if trait := find_option(typed, TRAITS):
        return trait[0]
    if (key := parse.word(typed)) in TOP_KEYS:
        return key
    if find_option(typed, OPTIONS):
        raise InputError(f"this is a rule key. Put it under rules, as in rules: {{{key}: ...}}.")
    if slip := parse.misspelt(typed, TOP_KEYS):
        raise InputError(f"unknown key. Did you mean {slip!r}?")
    if rule := rule_names.meant(typed, [*OPTIONS, *TRAITS]):
        raise InputError(f"unknown key. {rule} Rule keys go under rules.")
    raise InputError(f"unknown key. Choose from: {', '.join(TOP_KEYS)}.")


def rule_keys(section: Node | None, errors: ErrorCollector) -> dict[str, Node]:
    """What is typed under `rules`, where a lone word is a preset."""
    if section and isinstance(section.value, str):
        return {"preset": section}
    found = {}
    for typed, node in errors.entries(section).items():
        with errors.at(node):
            if parse.word(typed) in TOP_KEYS:
                raise InputError("this is not a rule key. Put it at the top level.")
            if not find_option(typed, OPTIONS):
                raise InputError(f"unknown key. {rule_names.hint(typed, [*OPTIONS, *TRAITS])}")
            found[typed] = node
    return found


def read_run_keys(top: dict[str, Node], name: str, errors: ErrorCollector) -> dict[str, Any]:
    """Each of `RUN_KEYS`, and one of the counts."""
    found = {}
    for key, declared in RUN_KEYS.items():
        node = top.get(key)
        value = errors.read_by_part(node, declared.read) if node else None
        found[key] = default_of(key) if value is None else value
    found["name"] = found["name"] or naming.safe_folder_name(name)
    if found["goal"] and not found["goal"].aim:
        errors.add(top["goal"], "it has no aim. Add maximise, minimise, or `fair: true`.")
    if (seconds := found["seconds"]) and seconds.scale_at and not seconds.scale_to_minutes:
        errors.add(top["seconds"], "scale_at needs scale_to_minutes, the length of a game there.")
    if all(key in top for key in COUNTS):
        errors.add(top["matches"], "give games or matches, never both.")
    unit = "matches" if "matches" in top else "games"
    default = DEFAULT_GAMES_WITH_PRECISION if found["precision"] else DEFAULT_GAMES
    read_count = partial(parse.whole, low=1, high=limits.GAMES)
    return found | {unit: errors.read(top.get(unit), read_count, default)}


def as_typed(run: Mapping[str, Any]) -> dict[str, Any]:
    """What `read_run_keys` gave, as a file would have it."""
    return {
        key: RUN_KEYS[key].as_typed(value) if key in RUN_KEYS else value
        for key, value in run.items()
        if value or key not in RUN_KEYS or not RUN_KEYS[key].optional
    }
