"""What `--set`, `--games` and their like do to a file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from uno_sim import parse
from uno_sim.errors import InputError
from uno_sim.experiment.config.factors import SECTIONS, Factor
from uno_sim.experiment.config.keys import Assignments
from uno_sim.experiment.config.nodes import OVERRIDE, ErrorCollector, Node, from_python
from uno_sim.experiment.model import COUNTS, RUN_KEYS


def read_overrides(given: Mapping[str, Any], errors: ErrorCollector) -> dict[str, Node]:
    found: dict[str, Node] = {}
    for key, value in given.items():
        if value is not None:
            errors.put(found, parse.word(key), _tree(str(key), value, errors))
    return {node.path: node for node in found.values()}


def _tree(key: str, value: Any, errors: ErrorCollector) -> Node:
    origin = value.flag if isinstance(value, parse.FlagValue) else OVERRIDE
    root = Node(str(value) if origin != OVERRIDE else value, origin, path=key)
    if isinstance(value, str) and value.startswith(("[", "{")):
        from uno_sim.experiment.config.yaml_tree import parse_tree

        return parse_tree(value, root, errors)
    return from_python(root, errors)


def override_factors(
    sections: dict[str, dict[str, Node]], overrides: dict[str, Node], errors: ErrorCollector
) -> list[str]:
    """Applies and removes the overrides that name a factor. Returns what the user must be told."""
    warnings = []
    for typed, node in list(overrides.items()):
        head, _, rest = typed.partition(".")
        section = parse.word(head) if rest else ""
        name = rest if section in (*SECTIONS, "rules") else typed
        if found := _find_factor(sections, name):
            with errors.at(overrides.pop(typed)):
                warnings.append(_replace_factor(sections, found, section, node))
        elif section in SECTIONS:
            sections[section][name] = overrides.pop(typed)
    return warnings


def _find_factor(sections: dict[str, dict[str, Node]], name: str) -> tuple[str, str] | None:
    wanted = parse.word(name)
    found = ((s, typed) for s in SECTIONS for typed in sections[s] if parse.word(typed) == wanted)
    return next(found, None)


def _replace_factor(
    sections: dict[str, dict[str, Node]], found: tuple[str, str], wanted: str, node: Node
) -> str:
    section, name = found
    old = sections[section][name]
    if isinstance(old.value, dict) and not isinstance(node.value, dict):
        node = node.holding(dict(_labelled(old, each) for each in node.listed()))
    if wanted in SECTIONS and wanted != section:
        del sections[section][name]
        sections[wanted][name] = node
        return f"The override moves {name} from {section} to {wanted}."
    sections[section][name] = node
    return (
        f"The override replaces the values of {name} under {section}: "
        f"{_listing(node)} in place of {_listing(old)}."
    )


def _labelled(factor: Node, wanted: Node) -> tuple[str, Node]:
    for label, level in factor.value.items():
        if parse.word(label) == parse.word(wanted.value):
            return label, level
    fix = parse.suggestion(wanted.value, factor.value)
    raise InputError(f"{factor.path} has no label {parse.shown(wanted.value)}. {fix}")


def _listing(node: Node) -> str:
    items = node.value if isinstance(node.value, dict) else [n.plain() for n in node.listed()]
    return ", ".join(map(str, items))


def override_run_keys(
    top: dict[str, Node], overrides: dict[str, Node], errors: ErrorCollector
) -> None:
    """Moves overrides of run keys to the top level. `games` counts matches if the file does."""
    known = (*RUN_KEYS, *COUNTS)
    given = {parse.word(k): overrides.pop(k) for k in [*overrides] if parse.word(k) in known}
    if "matches" in given:
        top.pop("games", None)
    elif "games" in given and "matches" in top:
        given["matches"] = given.pop("games")
    top |= given
    for typed in [*overrides]:
        head, _, rest = typed.partition(".")
        part, _, rest = rest.partition(".")
        if (key := parse.word(head)) in RUN_KEYS and parse.key(part) in RUN_KEYS[key].parts:
            top[key] = _with_part(top.get(key), [part, *filter(None, [rest])], overrides.pop(typed))


def _with_part(whole: Node | None, path: list[str], value: Node) -> Node:
    """The mapping with the value at this path set."""
    if not path:
        return value
    parts = dict(whole.value) if whole and isinstance(whole.value, dict) else {}
    name = next((each for each in parts if parse.key(each) == parse.key(path[0])), path[0])
    return (whole or value).holding(parts | {name: _with_part(parts.get(name), path[1:], value)})


def refuse_overridden(sets: Assignments, factors: Sequence[Factor], errors: ErrorCollector) -> None:
    """A factor would undo an override of one of its keys, and its labels would lie if it lost."""
    for key, node in sets.items():
        for factor in factors:
            if node.is_override and factor.sets(key):
                label = factor.levels[0].label
                errors.add(
                    replace(node, path=str(key)),
                    f"{factor.node.path} sets this key. Choose among its values instead, "
                    f"as in --set {factor.name}={label}, or edit the file.",
                )
