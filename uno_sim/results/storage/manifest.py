"""`manifest.json`: what a results folder holds, and what was played to make it."""

import hashlib
import json
import platform
import re
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

import uno_sim
from uno_sim import engine
from uno_sim.errors import InputError
from uno_sim.experiment.figures import figures_of
from uno_sim.experiment.model import (
    Experiment,
    code_of,
    disqualify,
    house_rules_of,
    specs_of,
)
from uno_sim.experiment.resolved import entries_in, path_from
from uno_sim.files import write_files
from uno_sim.players.api.parameters import FILE as FILE_REFERENCE
from uno_sim.results.storage.upgrade import upgraded
from uno_sim.workers.loading.house_rules import hash_key
from uno_sim.workers.loading.references import named_in

FORMAT = 2
FILE = "manifest.json"

Manifest = dict[str, Any]

_KEYS = {
    "complete": bool,
    "experiment": dict,
    "versions": dict,
    "hashes": dict,
    "disqualified": dict,
    "key": str,
    "plan": dict,
    "settings": list,
}
_START = re.compile(rb'\s*\{\s*"format":\s*\d+,\s*"complete":')
_LARGEST_FILE = 200_000_000


def new_manifest(
    entered: Experiment, disqualified: Mapping[str, str], folder: Path = Path()
) -> Manifest:
    """The manifest of a run into `folder` that has not finished."""
    playing = disqualify(entered, disqualified)
    figures = tuple(metric.key for metric in figures_of(playing))
    manifest = {
        "format": FORMAT,
        "complete": False,
        "versions": versions(),
        "hashes": _hashes(entered),
        "files": {file: path_from(folder, file) for file in _files(entered)},
        **replace(playing, figures=figures).as_json(),
    }
    rules = {rule.name: rule.source for rule in house_rules_of(*entered.settings)}
    if rules:
        manifest["house_rules"] = {name: each.summary.description for name, each in rules.items()}
    # Each chunk's checksum covers the key. A run that goes on from a folder keeps the folder's.
    played = [entered.resolved, manifest["hashes"], sorted(playing.disqualified)]
    return as_json(manifest | {"key": hashlib.sha256(json.dumps(played).encode()).hexdigest()})


def as_json(value: Any) -> Any:
    """A copy of it as it would be read back from a file."""
    return json.loads(json.dumps(value))


def write_manifest(folder: Path, manifest: Manifest) -> None:
    text = json.dumps(manifest, indent=2, ensure_ascii=False) + "\n"
    write_files(folder, {FILE: text.encode(errors="backslashreplace")}, durably=True)


def is_manifest(file: Path) -> bool:
    """By its content, as an experiment file may have the same name and a copy another."""
    with suppress(OSError), file.open("rb") as content:
        return bool(_START.match(content.read(200)))
    return False


def read_manifest(place: Path) -> Manifest:
    """From a results folder, or from the file itself. Raises `InputError` if there is none."""
    folder, path = (place.parent, place) if is_manifest(place) else (place, place / FILE)
    if not path.is_file():
        raise InputError(f"{folder} is not a results folder: it has no {FILE}.")
    try:
        manifest = json.loads(path.read_bytes()) if path.stat().st_size < _LARGEST_FILE else None
    except (ValueError, RecursionError):
        manifest = None
    if isinstance(manifest, dict) and isinstance(given := manifest.get("format"), int):
        if given > FORMAT:
            raise InputError(f"{folder} has results format {given}. Upgrade uno-sim to open it.")
        if all(isinstance(manifest.get(key), kind) for key, kind in _KEYS.items()):
            with suppress(LookupError, TypeError):
                return upgraded(manifest)
    raise InputError(f"{path} is damaged, or was not written by uno-sim.")


def with_figures_of(manifest: Manifest, experiment: Experiment) -> Experiment:
    """The experiment without any figure that came after its folder was begun."""
    return replace(experiment, figures=tuple(manifest["figures"]))


def _hashes(experiment: Experiment) -> dict[str, list[str]]:
    """For each player and house rule, its hash: several if variants give it several."""
    found: dict[str, dict[str, None]] = {}
    for spec in specs_of(*experiment.settings):
        found.setdefault(spec.name, {})[spec.fingerprint] = None
    for rule in house_rules_of(*experiment.settings):
        found.setdefault(hash_key(rule.name), {})[rule.fingerprint] = None
    return {name: list(hashes) for name, hashes in found.items()}


def _files(experiment: Experiment) -> list[str]:
    """The files that its strategies come from, and those of entrants that failed to load."""
    specs = code_of(*experiment.settings)
    references = [each.reference for s in specs for each in (s.source, *named_in(s.params))]
    references += [entry["strategy"] for entry in entries_in(experiment.resolved)]
    return list(
        dict.fromkeys(file[1] for file in map(FILE_REFERENCE.fullmatch, references) if file)
    )


def versions() -> dict[str, str | int]:
    """Of uno-sim, its engine, Python, NumPy and Numba, and uno-sim's commit where it is known."""
    commit = _commit()
    return {
        "uno_sim": uno_sim.__version__,
        **({"commit": commit} if commit else {}),
        "engine": engine.ENGINE_VERSION,
        "python": platform.python_version(),
        "numpy": np.__version__,
        "numba": _numba_version(),
    }


@cache
def _numba_version() -> str:
    return metadata.version("numba")


@cache
def _commit() -> str | None:
    return commit_of_checkout(Path(uno_sim.__file__).parents[1]) or _commit_installed()


def commit_of_checkout(root: Path) -> str | None:
    """It ends in `-dirty` if the package has been edited since."""
    if not ((root / ".git").exists() and (root / "pyproject.toml").exists()):
        return None
    status = ["status", "--porcelain=v2", "--branch", "--", "uno_sim", "strategies"]
    with suppress(OSError, subprocess.SubprocessError, ValueError):
        done = subprocess.run(
            ["git", "--no-optional-locks", *status],
            cwd=root,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=5,
            check=True,
        )
        first, *lines = done.stdout.decode(errors="replace").splitlines()
        commit = first.removeprefix("# branch.oid ")
        if commit.isalnum():  # a repository with no commit says "(initial)"
            is_clean = all(line.startswith("#") for line in lines)
            return commit if is_clean else f"{commit}-dirty"
    return None


def _commit_installed() -> str | None:
    """pip records it when it installs from a repository's address."""
    with suppress(metadata.PackageNotFoundError, ValueError, LookupError):
        origin = json.loads(metadata.distribution("uno-sim").read_text("direct_url.json") or "{}")
        return str(origin["vcs_info"]["commit_id"])
    return None
