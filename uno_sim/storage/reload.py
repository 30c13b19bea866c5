"""A stored experiment with its strategies read again, even if the project has moved since.

A manifest names each strategy's file by its whole path, and since format 2 also by its path from
the results folder. Either may be the one that still holds: the project may have moved, or the
results folder alone. Where both lead to a file, the hashes decide.
"""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from uno_sim.errors import InputError
from uno_sim.experiment import adapted
from uno_sim.experiment.config.read import read_experiment
from uno_sim.experiment.model import Experiment, disqualify
from uno_sim.experiment.seating import block_size
from uno_sim.rules import PRESETS, TRAITS
from uno_sim.storage.identity import factor_values, source_changes
from uno_sim.storage.manifest import (
    Manifest,
    as_json,
    entries_in,
    is_manifest,
    new_manifest,
    outline,
    read_manifest,
)
from uno_sim.strategy_api.parameters import FILE

_ABSOLUTE = re.compile(r"(?:[A-Za-z]:)?[/\\]")  # on any system
_LEVELS_UP = 3  # how far above a results folder its project is looked for


def read_to_run(source: Any, overrides: Mapping[str, Any]) -> Experiment:
    """An experiment or a tournament from a file or a mapping, or from the run that it repeats.

    That run is given as its results folder or its manifest.
    """
    place = Path(os.path.expanduser(source)) if isinstance(source, str | os.PathLike) else None  # noqa: PTH111
    if not place or not (os.path.isdir(place) or is_manifest(place)):  # noqa: PTH112
        return read_experiment(source, overrides, tournament=None)
    manifest = read_manifest(place)
    as_typed = manifest | {"experiment": _as_typed(manifest)}
    experiment = _reread(as_typed, place if place.is_dir() else place.parent, overrides)
    changes = source_changes(manifest, new_manifest(experiment, {}))
    warnings = [f"Since that run, {each}, so the games may differ." for each in changes]
    return replace(experiment, warnings=(*experiment.warnings, *warnings))


def _as_typed(manifest: Manifest) -> dict[str, Any]:
    """Without the values that a preset or a trait for everyone filled in.

    They would win over an override such as `preset=official`, which would then change nothing.
    """
    experiment = as_json(manifest["experiment"])
    varied = {key.partition(".")[0] for key, _ in factor_values(experiment)}
    rules = experiment.get("rules", {})
    if "preset" not in varied and rules.get("preset") in PRESETS:
        preset = as_json(vars(PRESETS[rules["preset"]]))
        experiment["rules"] = {k: v for k, v in rules.items() if k not in preset or v != preset[k]}
    for entry in entries_in(experiment):
        for trait in (TRAITS.keys() & entry.keys()) - varied:
            if entry[trait] == experiment.get(trait):
                del entry[trait]
    return experiment | _count_played(manifest)


def _count_played(manifest: Manifest) -> dict[str, int]:
    """`compare` stops short of its count once it has its verdict, which a run would not."""
    played = outline(manifest)
    if not manifest["complete"] or "precision" in played.resolved or len(played.settings) > 1:
        return {}
    count = manifest["blocks"][0] * block_size(played, played.settings[0])
    return {"matches" if played.matches else "games": min(count, played.count)}


def reload(manifest: Manifest, folder: Path | None) -> Experiment:
    """The experiment as it was played, without those who were disqualified. It runs their code."""
    entered = _reread(manifest, folder)
    playing = disqualify(entered, manifest["disqualified"])
    if lost := [name for name in playing.unloadable if name not in manifest["disqualified"]]:
        raise InputError(f"{lost[0]} no longer loads: {playing.unloadable[lost[0]]}")
    pairs = zip(playing.settings, manifest["settings"], strict=True)
    return replace(playing, settings=tuple(replace(s, seats=old["seats"]) for s, old in pairs))


def _reread(
    manifest: Manifest, folder: Path | None, overrides: Mapping[str, Any] | None = None
) -> Experiment:
    """The experiment as it was entered: with the stored strategies, or failing that edited ones."""
    read: list[Experiment] = []
    failures: list[InputError] = []
    for places in _guesses(manifest, folder):
        moved = _with_places(manifest["experiment"], places)
        policies = moved.pop(adapted.KEY, None)
        try:
            experiment = read_experiment(
                moved, overrides, tournament=manifest["plan"]["tournament"]
            )
            experiment = adapted.with_policies(experiment, policies) if policies else experiment
        except InputError as error:
            failures.append(error)
            continue
        if not source_changes(manifest, new_manifest(experiment, {})):
            return experiment
        read.append(experiment)
    if not read:
        raise failures[0]
    return read[0]


def _guesses(manifest: Manifest, folder: Path | None) -> list[dict[str, str]]:
    """Where each file may be now: all at their likeliest places, then all at their other ones."""
    files = manifest.get("files") or dict.fromkeys(_files_in(manifest["experiment"]), "")
    found = {file: _places(file, files[file], folder) if folder else [file] for file in files}
    first, last = ({file: places[at] for file, places in found.items()} for at in (0, -1))
    return [first] if first == last else [first, last]


def _places(file: str, relative: str, folder: Path) -> list[str]:
    folder = Path(os.path.abspath(folder))  # noqa: PTH100 (it also removes `..`)
    if relative:
        places = [os.path.normpath(folder / relative), file]
    else:
        places = [file, next(_lookalikes(file, folder), file)]
    return [each for each in places if os.path.isfile(each)] or [file]  # noqa: PTH113 (never raises)


def _lookalikes(file: str, folder: Path) -> Iterator[str]:
    """Files near the results folder whose paths end as this one's does, the longest match first."""
    parts = re.split(r"[/\\]+", file)[1:]
    roots = [folder, *folder.parents[:_LEVELS_UP], Path.cwd()]
    places = (str(root.joinpath(*parts[at:])) for at in range(len(parts)) for root in roots)
    return (each for each in places if each != file and os.path.isfile(each))  # noqa: PTH113


def _files_in(value: Any) -> Iterator[str]:
    """For format 1, which kept no list of them."""
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _files_in(each)
    elif isinstance(value, str) and _ABSOLUTE.match(value) and (file := FILE.fullmatch(value)):
        yield file[1]


def _with_places(value: Any, places: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {key: _with_places(each, places) for key, each in value.items()}
    if isinstance(value, list):
        return [_with_places(each, places) for each in value]
    if isinstance(value, str) and (file := FILE.fullmatch(value)) and file[1] in places:
        return places[file[1]] + value.removeprefix(file[1])
    return value
