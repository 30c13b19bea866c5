"""Looks into `Plan.resolved`, the experiment's file with every default filled in, and writes it."""

import io
import os
import re
from collections.abc import Collection, Iterator, Mapping
from copy import deepcopy
from itertools import takewhile
from pathlib import Path
from typing import Any

from uno_sim.players.api.parameters import FILE

SECTIONS = ("across", "vary")

_DEEPEST = 3  # steps in the path of a file that a portable experiment names


def is_entry(value: Any) -> bool:
    """Whether it is the mapping of a player or a house rule."""
    return isinstance(value, dict) and isinstance(value.get("strategy"), str) and "params" in value


def entries_in(value: Any) -> Iterator[dict[str, Any]]:
    """The mapping of every player and house rule, wherever it is listed."""
    if is_entry(value):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from entries_in(each)


def factor_values(resolved: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Each key that a factor sets, with each value that it gives it."""
    for section in SECTIONS:
        for name, levels in resolved.get(section, {}).items():
            if isinstance(levels, list):
                yield from ((name, value) for value in levels)
            else:
                yield from (pair for level in levels.values() for pair in level.items())


def varied_keys(resolved: Mapping[str, Any]) -> set[str]:
    """The keys that factors set, whole or in part."""
    return {key.partition(".")[0] for key, _ in factor_values(resolved)}


def with_labels(manifest: Mapping[str, Any]) -> dict[str, Any]:
    """Its experiment, in which each factor that lists strategies' files has the labels it got.

    They came from how each was typed: `bot.py` is labelled bot, but is stored as `bot.py:Mine`.
    """
    resolved = deepcopy(manifest["experiment"])
    for factors in (resolved.get(section, {}) for section in SECTIONS):
        for name, values in factors.items():
            if isinstance(values, list) and any(_names_a_class(each) for each in values):
                factors[name] = labelled_levels(manifest, name, values)
    return resolved


def labelled_levels(manifest: Mapping[str, Any], factor: str, values: list[Any]) -> Any:
    """A factor that lists these values, as one that gives each the label that it got."""
    variants = (v for setting in manifest["settings"] for v in setting["variants"])
    labels = dict.fromkeys(variant["labels"].get(factor) for variant in variants)
    if None in labels:  # a search's variants lack the factors that it searches
        return values
    return {label: {factor: value} for label, value in zip(labels, values, strict=True)}


def _names_a_class(value: Any) -> bool:
    return isinstance(value, str) and bool((file := FILE.fullmatch(value)) and file[2])


def files_in(value: Any) -> list[str]:
    """Every text that reads as the path of a strategy's file, without the class's name."""
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return [file for each in parts for file in files_in(each)]
    return [file[1]] if isinstance(value, str) and (file := FILE.fullmatch(value)) else []


def with_files_at(value: Any, places: Mapping[str, str]) -> Any:
    """A copy that names each of these files by its new place."""
    if isinstance(value, dict):
        return {key: with_files_at(each, places) for key, each in value.items()}
    if isinstance(value, list):
        return [with_files_at(each, places) for each in value]
    if isinstance(value, str) and (file := FILE.fullmatch(value)) and file[1] in places:
        return places[file[1]] + value.removeprefix(file[1])
    return value


def path_from(folder: Path, file: str) -> str:
    """Empty if the file is on another drive."""
    try:
        return Path(os.path.relpath(file, folder)).as_posix()
    except ValueError:
        return ""


def portable_names(files: Collection[str]) -> dict[str, str]:
    """Short paths that tell these files apart, and hold nothing of the machine that they are on.

    They lead from the folder that the files share. Files that lie far apart go by their names, with
    as many folders as it takes.
    """
    steps = {file: re.split(r"[/\\]+", file) for file in files}
    folders = zip(*(own[:-1] for own in steps.values()), strict=False)
    shared = len(list(takewhile(lambda same: len(set(same)) == 1, folders)))
    names = {file: own[shared:] for file, own in steps.items()}
    if shared < 2 or any(len(own) > _DEEPEST for own in names.values()):
        for kept in range(1, max(map(len, steps.values()), default=0) + 1):
            names = {file: own[-kept:] for file, own in steps.items()}
            if len(set(map(tuple, names.values()))) == len(names):
                break
    return {file: "/".join(filter(None, own)) for file, own in names.items()}


def as_yaml(keys: Mapping[str, Any]) -> str:
    from ruamel.yaml import YAML

    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.default_flow_style = False
    yaml.dump(keys, text)
    return text.getvalue()
