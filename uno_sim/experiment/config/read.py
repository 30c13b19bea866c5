"""Reads an experiment or a tournament, from a file or a mapping."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from uno_sim import parse
from uno_sim.errors import InputError
from uno_sim.experiment import limits, naming
from uno_sim.experiment.config.entries import HouseRuleLists, LineUps
from uno_sim.experiment.config.factors import SECTIONS, Factor, lists_in, read_factors
from uno_sim.experiment.config.keys import (
    PLAYER_LISTS,
    PLAYERS,
    Assignments,
    KeyReader,
    lists_house_rules,
    lists_players,
    overlaid,
)
from uno_sim.experiment.config.nodes import ErrorCollector, Node, from_python
from uno_sim.experiment.config.outline import Outline
from uno_sim.experiment.config.overrides import (
    override_factors,
    override_run_keys,
    read_overrides,
    refuse_overridden,
)
from uno_sim.experiment.config.yaml_tree import read_tree
from uno_sim.experiment.model import COUNTS, RUN_KEYS, Experiment, default_of
from uno_sim.rules import rule_names
from uno_sim.rules.declaring import find_option
from uno_sim.rules.options import OPTIONS, TRAITS

DEFAULT_GAMES = 10_000
DEFAULT_GAMES_WITH_PRECISION = 100_000_000  # the most to play
TOP_KEYS = (*RUN_KEYS, *COUNTS, "rules", *PLAYER_LISTS, "seats", *SECTIONS, *TRAITS)


def read_experiment(
    source: str | os.PathLike[str] | Mapping[str, Any],
    overrides: Mapping[str, Any] | None = None,
    *,
    tournament: bool | None = False,
    in_process: bool = False,
) -> Experiment:
    """The experiment with every variant worked out, or an `InputError` that lists every mistake.

    `overrides` are as `--set` gives them. `tournament=None` takes either kind of file. Strategy
    files are found from the file's folder, or for a mapping from the current one.
    A tournament's files are run in a worker process, unless `in_process` and nobody can be
    disqualified.
    """
    return read_outline(source, overrides, tournament=tournament, in_process=in_process).expand()


def read_against(
    file: Any,
    against: Any,
    keys: Mapping[str, Any],
    overrides: Mapping[str, Any] | None,
    *,
    first: Any,
    defaults: Mapping[str, Any],
    factor: Callable[[list[list[Any]]], dict[str, Any]] = lambda line_ups: {"players": line_ups},
) -> Experiment:
    """The experiment in `file`, or without one that of `first` against each opponent in turn.

    Several opponents have a table each, and `factor` makes their line-ups an entry of `across`.
    """
    if file is not None:
        if against:
            raise InputError(f"{file} lists its own players, so it takes no `against`.")
        return read_experiment(file, {**keys, **(overrides or {})})
    others = list(against) if isinstance(against, list | tuple) else [against]
    line_ups = [[first, other or "heuristic"] for other in others or [None]]
    seated: dict[str, Any] = {"players": line_ups[0]}
    if len(line_ups) > 1:
        seated = {"across": {**factor(line_ups), **(keys.get("across") or {})}}
    return read_experiment({**defaults, **keys, **seated}, overrides)


def read_outline(
    source: str | os.PathLike[str] | Mapping[str, Any],
    overrides: Mapping[str, Any] | None = None,
    *,
    tournament: bool | None = False,
    in_process: bool = False,
) -> Outline:
    """The first half of `read_experiment`. Mistakes in keys are collected, and not yet raised."""
    errors, name, base = ErrorCollector(), None, Path()
    if isinstance(source, Mapping):
        given = {key: value for key, value in source.items() if value is not None}
        root = from_python(Node(given), errors)
    elif isinstance(source, str | os.PathLike):
        path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path's raises on an unknown user)
        root = read_tree(path, errors)
        name, base = path.stem, path.parent
    else:
        raise InputError(f"An experiment is a path or a mapping, not {parse.shown(source)}.")
    reading = _Reading(replace(root, line=0), overrides or {}, errors)
    return reading.outline(name, base.absolute(), tournament, in_process)


class _Reading:
    """The steps from a tree of nodes to an outline."""

    def __init__(self, root: Node, overrides: Mapping[str, Any], errors: ErrorCollector) -> None:
        self.root, self.errors = root, errors
        self.top = top_level(root, errors)
        self.sections = {name: dict(errors.entries(self.top.get(name))) for name in SECTIONS}
        self.overrides = read_overrides(overrides, errors)
        self._move_listed_seats()
        self.warnings = override_factors(self.sections, self.overrides, errors)
        override_run_keys(self.top, self.overrides, errors)

    def outline(
        self, name: str | None, base: Path, wanted: bool | None, in_process: bool
    ) -> Outline:
        tournament = self._is_tournament(wanted)
        name = name or ("tournament" if tournament else "experiment")
        run = read_run_keys(self.top, name, self.errors)
        forgiving = self._is_forgiving(run, tournament)
        line_ups = LineUps(
            base,
            self.errors,
            tournament=tournament,
            forgiving=forgiving,
            isolated=forgiving or (tournament and not in_process),
            time_limit=run["time_limit"],
        )
        given, factors = self._keys(line_ups)
        return Outline(
            self.root, self.top, run, given, factors, line_ups, self.errors, self.warnings
        )

    def _move_listed_seats(self) -> None:
        """A list of seats, at the top level or as an override, is a factor of `across`."""
        across = self.sections["across"]
        if any(parse.word(name) == "seats" for name in across):
            return
        for keys in (self.top, self.overrides):
            if "seats" in keys and isinstance(keys["seats"].value, list):
                self.sections["across"] = {"seats": keys.pop("seats"), **across}
                return

    def _is_tournament(self, wanted: bool | None) -> bool:
        factors = (parse.word(name) for section in self.sections.values() for name in section)
        named = {*self.top, *factors}
        if wanted is None:
            wanted = "entrants" in named or ("players" not in named and self._labels_set_entrants())
        if wanted and "players" in self.top:
            fix = "a tournament has entrants, not players. Rename the key, or use `uno-sim run`."
            self.errors.add(self.top["players"], fix)
            if "entrants" in self.top:
                del self.top["players"]  # or it would also count as a repeated key
        if not wanted and "entrants" in self.top:
            fix = "only a tournament has entrants. Use `uno-sim tournament`, or write players."
            self.errors.add(self.top["entrants"], fix)
        return wanted

    def _labels_set_entrants(self) -> bool:
        nodes = (
            node for section in self.sections.values() for node in lists_in(section, lists_players)
        )
        return any(parse.word(node.path).endswith(".entrants") for node in nodes)

    def _is_forgiving(self, run: Mapping[str, Any], tournament: bool) -> bool:
        if run["on_error"] == "disqualify" and not tournament:
            self.errors.add(self.top["on_error"], "only a tournament can disqualify. Remove it.")
        return run["on_error"] == "disqualify" and tournament

    def _keys(self, line_ups: LineUps) -> tuple[Assignments, list[Factor]]:
        """What holds for every variant, and the factors. Players come first, as keys name them."""
        typed = {key: node for key, node in self.top.items() if _is_assignment(key)}
        lists = [n for key, n in self.overrides.items() if parse.word(key) in PLAYER_LISTS]
        if lists:
            typed = {key: node for key, node in typed.items() if key not in PLAYER_LISTS}
        lists += [node for key, node in typed.items() if key in PLAYER_LISTS]
        lists += [n for each in self.sections.values() for n in lists_in(each, lists_players)]
        for node in lists:
            line_ups.read(node)
        typed |= rule_keys(self.top.get("rules"), self.errors)
        keys = KeyReader(line_ups, self._house_rules(typed, line_ups), self.errors)
        given = overlaid(keys.read_fixed(typed), keys.read_fixed(self.overrides))
        factors = read_factors(self.sections, keys)
        refuse_overridden(given, factors, self.errors)
        self._check_players(given, factors, line_ups.key)
        return given, factors

    def _house_rules(self, typed: Mapping[str, Node], line_ups: LineUps) -> HouseRuleLists:
        fixed = (*typed.items(), *self.overrides.items())
        lists = [node for key, node in fixed if lists_house_rules(key)]
        lists += [n for each in self.sections.values() for n in lists_in(each, lists_house_rules)]
        house_rules = HouseRuleLists.beside(line_ups)
        for node in lists:
            house_rules.read(node)
        return house_rules

    def _check_players(self, given: Assignments, factors: Sequence[Factor], key: str) -> None:
        always = any(all(PLAYERS in level.sets for level in f.levels) for f in factors if f.levels)
        if PLAYERS not in given and not always and not self.errors.concern("player", "entrant"):
            self.errors.add(self.root, f"{key} is missing. Add `{key}: [heuristic, random]`.")


def _is_assignment(key: str) -> bool:
    return key in ("seats", *PLAYER_LISTS) or find_option(key, TRAITS) is not None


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
