"""A stored experiment with its strategies read again, even if the project has moved since.

A manifest names each strategy's file by its whole path, and since format 2 also by its path from
the results folder. Either may be the one that still holds: the project may have moved, or the
results folder alone. Where both lead to a file, the hashes decide.
"""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from uno_sim.errors import InputError, InternalError
from uno_sim.experiment import adapted
from uno_sim.experiment.config.read import read_experiment
from uno_sim.experiment.model import Experiment, Plan, disqualify
from uno_sim.experiment.resolved import (
    as_yaml,
    entries_in,
    files_in,
    portable_names,
    varied_keys,
    with_files_at,
    with_labels,
)
from uno_sim.experiment.seating import block_size
from uno_sim.players.api.batch import BatchStrategy
from uno_sim.players.api.parameters import Parameter
from uno_sim.results.storage.identity import source_changes
from uno_sim.results.storage.manifest import (
    Manifest,
    as_json,
    is_manifest,
    new_manifest,
    read_manifest,
)
from uno_sim.rules.options import PRESETS, TRAITS, reading_stored_rules
from uno_sim.workers.loading.installed import built_in_names
from uno_sim.workers.loading.source import Source, StrategyClass, Summary, summarise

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


class Recipe(NamedTuple):
    """How somebody else can repeat a run."""

    command: str  # of uno-sim, which takes the file
    text: str  # an experiment file, with every default filled in
    files: list[str]  # those that it names, by their paths from where it is saved


def recipe(manifest: Manifest) -> Recipe:
    """The run's experiment as a file that holds no path of this machine."""
    keys = with_labels(manifest) | _count_played(manifest)
    command = "tournament" if manifest["plan"]["tournament"] else "run"
    if keys.pop(adapted.KEY, None):  # its policies are in the folder, and no file can seat them
        command = "adapt"
    places = portable_names([file for file in files_in(keys) if file in manifest["files"]])
    return Recipe(command, as_yaml(with_files_at(keys, places)), list(places.values()))


def _as_typed(manifest: Manifest) -> dict[str, Any]:
    """Without the values that a preset or a trait for everyone filled in.

    They would win over an override such as `preset=official`, which would then change nothing.
    """
    experiment = with_labels(manifest)
    varied = varied_keys(experiment)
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
    played = Plan.from_json(manifest)
    if not manifest["complete"] or "precision" in played.resolved or len(played.settings) > 1:
        return {}
    count = manifest["blocks"][0] * block_size(played, played.settings[0])
    return {played.unit: min(count, played.count)}


def reload(manifest: Manifest, folder: Path | None) -> Experiment:
    """The experiment as it was played, without those who were disqualified. It runs their code."""
    entered = _reread(manifest, folder)
    playing = disqualify(entered, manifest["disqualified"])
    if lost := [name for name in playing.disqualified if name not in manifest["disqualified"]]:
        raise InputError(f"{lost[0]} no longer loads: {playing.disqualified[lost[0]]}")
    pairs = zip(playing.settings, manifest["settings"], strict=True)
    return replace(playing, settings=tuple(replace(s, seats=old["seats"]) for s, old in pairs))


@reading_stored_rules()
def _reread(
    manifest: Manifest, folder: Path | None, overrides: Mapping[str, Any] | None = None
) -> Experiment:
    """The experiment as it was entered: with the stored strategies, or failing that edited ones."""
    read: list[Experiment] = []
    failures: list[InputError] = []
    for places in _guesses(manifest, folder):
        moved = with_files_at(with_labels(manifest), places)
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
    files = manifest["files"]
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


@dataclass(frozen=True, kw_only=True)
class _LeftOut(Source):
    """Has a strategy's name, hash and parameters, and none of its code."""

    parameters: Mapping[str, Parameter] = field(hash=False)

    def load(self) -> StrategyClass:
        raise InternalError(f"{self.name} was to be played from its stored choices.")

    @property
    def summary(self) -> Summary:
        # As a batch strategy, it is neither compiled nor tried.
        return replace(summarise(BatchStrategy), parameters=self.parameters)


def with_code_of_only(manifest: Manifest, names: Collection[str]) -> Manifest:
    """For `reload`, which then loads the built-ins, the house rules and just these players.

    The others are to be played from their stored choices.
    """
    experiment = as_json(manifest["experiment"])
    players = [entry for entry in entries_in(experiment) if "slips" in entry]  # rules have none
    for entry in players:
        name, reference = entry["name"], entry["strategy"]
        if name not in names and reference not in built_in_names():
            entry["strategy"] = _LeftOut(
                name=name,
                reference=reference,
                fingerprint=manifest["hashes"].get(name, [""])[0],
                parameters={k: Parameter(v, type=type(v)) for k, v in entry["params"].items()},
            )
    return manifest | {"experiment": experiment}
