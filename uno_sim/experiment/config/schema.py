"""The keys at the top level of a file."""

from collections.abc import Callable
from functools import partial
from typing import Any

from uno_sim import parse
from uno_sim.errors import InputError
from uno_sim.experiment import limits, naming
from uno_sim.experiment.config.factors import SECTIONS
from uno_sim.experiment.config.keys import PLAYER_LISTS
from uno_sim.experiment.config.nodes import ErrorCollector, Node
from uno_sim.rules import OPTIONS, TRAITS, find_option

COUNTS = ("games", "matches")
DEFAULT_GAMES = 10_000


def _seconds(value: object) -> float:
    if not (seconds := parse.number(value, 0, limits.TIME_LIMIT)):
        raise InputError("a decision needs some time. Give a number of seconds above 0.")
    return seconds


# The keys that hold for a whole run, each with its reader and its default.
RUN_KEYS: dict[str, tuple[Callable[[Any], Any], Any]] = {
    "name": (naming.folder_name, None),
    "description": (lambda value: parse.text("" if value is None else value), ""),
    "seed": (partial(parse.whole, low=0, high=limits.SEED), 0),
    **dict.fromkeys(COUNTS, (partial(parse.whole, low=1, high=limits.GAMES), DEFAULT_GAMES)),
    "seating": (partial(parse.choice, choices=("rotate", "circle", "fixed")), "rotate"),
    "keep_games": (parse.flag, True),
    "fun_figures": (parse.flag, False),
    "time_limit": (_seconds, 60.0),
    "on_error": (partial(parse.choice, choices=("fail", "disqualify")), "fail"),
}
TOP_KEYS = (*RUN_KEYS, "rules", *PLAYER_LISTS, "seats", *SECTIONS, *TRAITS)


def top_level(root: Node, mistakes: ErrorCollector) -> dict[str, Node]:
    """The keys in their clean spelling."""
    if not isinstance(root.value, dict) or not root.value:
        mistakes.add(root, "an experiment is lines of `key: value`, such as `players: [a, b]`.")
        mistakes.raise_any()
    found: dict[str, Node] = {}
    for typed, node in root.value.items():
        with mistakes.at(node):
            mistakes.put(found, _top_key(typed), node)
    return found


def _top_key(typed: str) -> str:
    if trait := find_option(typed, TRAITS):
        return trait[0]
    if (key := parse.word(typed)) in TOP_KEYS:
        return key
    if find_option(typed, OPTIONS):
        raise InputError(f"this is a rule key. Put it under rules, as in rules: {{{key}: ...}}.")
    raise InputError(f"unknown key. {parse.suggestion(typed, TOP_KEYS)}")


def rule_keys(section: Node | None, mistakes: ErrorCollector) -> dict[str, Node]:
    """What is typed under `rules`, where a lone word is a preset."""
    if section and isinstance(section.value, str):
        return {"preset": section}
    found = {}
    for typed, node in mistakes.entries(section).items():
        with mistakes.at(node):
            if parse.word(typed) in TOP_KEYS:
                raise InputError("this is not a rule key. Put it at the top level.")
            if not find_option(typed, OPTIONS):
                raise InputError(f"unknown key. {parse.suggestion(typed, OPTIONS)}")
            found[typed] = node
    return found


def read_run_keys(top: dict[str, Node], name: str, mistakes: ErrorCollector) -> dict[str, Any]:
    """Each of `RUN_KEYS`, but only one of the counts."""
    found = {key: mistakes.read(top.get(key), *RUN_KEYS[key]) for key in RUN_KEYS}
    if all(key in top for key in COUNTS):
        mistakes.add(top["matches"], "give games or matches, never both.")
    del found["games" if "matches" in top else "matches"]
    return found | {"name": found["name"] or naming.safe_folder_name(name)}


def override_run_keys(
    top: dict[str, Node], overrides: dict[str, Node], mistakes: ErrorCollector
) -> None:
    """Moves overrides of `RUN_KEYS` to the top level. `games` counts matches if the file does."""
    given = {parse.word(k): overrides.pop(k) for k in [*overrides] if parse.word(k) in RUN_KEYS}
    if "matches" in given:
        top.pop("games", None)
    elif "games" in given and "matches" in top:
        given["matches"] = given.pop("games")
    top |= given
    for typed in [*overrides]:
        meant = parse.nearest(typed, (*TOP_KEYS, *OPTIONS))
        if meant in RUN_KEYS and "." not in typed:
            mistakes.add(overrides.pop(typed), f"unknown key. Did you mean {meant!r}?")
