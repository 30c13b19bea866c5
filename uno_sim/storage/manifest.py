"""`manifest.json`: what a folder holds, and what makes two runs the same experiment."""

import hashlib
import json
import platform
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import numpy as np

import uno_sim
from uno_sim import engine
from uno_sim.errors import InputError
from uno_sim.experiment.model import Experiment, PlayerSpec, Setting, Variant, disqualify, specs_of
from uno_sim.rules import Rules, Traits
from uno_sim.storage.atomic import write_whole

FORMAT = 1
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
_PLAN = (
    "name",
    "seed",
    "count",
    "matches",
    "seating",
    "keep_games",
    "fun_figures",
    "tournament",
    "across",
    "vary",
)
_COUNTS = ("games", "matches")
_LARGEST_FILE = 200_000_000


def new_manifest(entered: Experiment, disqualified: Mapping[str, str]) -> Manifest:
    """The manifest of a run that has not finished."""
    from importlib.metadata import version

    playing = disqualify(entered, disqualified)
    manifest = {
        "format": FORMAT,
        "complete": False,
        "experiment": entered.resolved,
        "versions": {
            "uno_sim": uno_sim.__version__,
            "engine": engine.ENGINE_VERSION,
            "python": platform.python_version(),
            "numpy": np.__version__,
            "numba": version("numba"),
        },
        "hashes": _hashes(entered),
        "disqualified": playing.unloadable,
        "plan": {key: getattr(playing, key) for key in _PLAN},
        "settings": [_setting_outline(setting) for setting in playing.settings],
    }
    manifest = json.loads(json.dumps(manifest))
    what_plays = json.dumps([_identity(manifest), sorted(playing.unloadable)])
    return manifest | {"key": hashlib.sha256(what_plays.encode()).hexdigest()}


def write_manifest(folder: Path, manifest: Manifest) -> None:
    text = json.dumps(manifest, indent=2, ensure_ascii=False) + "\n"
    write_whole(folder / FILE, text.encode(errors="backslashreplace"), durably=True)


def read_manifest(folder: Path) -> Manifest:
    path = folder / FILE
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
            return manifest
    raise InputError(f"{path} is damaged, or was not written by uno-sim.")


def differences(old: Manifest, new: Manifest, *, any_count: bool = False) -> list[str]:
    """Why `new` cannot go on from `old`. There is no reason if they are the same experiment."""
    (old_file, old_engine, old_hashes), (file, engine, hashes) = _identity(old), _identity(new)
    found = list(_changes("", old_file, file))
    if not any_count and (count := new["plan"]["count"]) < (before := old["plan"].get("count", 0)):
        found.append(f"the count was {before:,} and is now smaller, {count:,}")
    if old_engine != engine:
        found.append(f"the engine version was {old_engine} and is now {engine}")
    edited = [name for name in hashes if old_hashes.get(name, hashes[name]) != hashes[name]]
    found += [f"the source or data of {name} has changed" for name in edited]
    if not found and hashes.keys() != old_hashes.keys():
        found.append(f"{', '.join(sorted(hashes.keys() ^ old_hashes.keys()))} loads in only one")
    return found


def outline(manifest: Manifest) -> Experiment:
    """The experiment without its strategies: enough to build tables, and it runs nobody's code."""
    plan = {key: manifest["plan"][key] for key in _PLAN}
    plan["across"], plan["vary"] = tuple(plan["across"]), tuple(plan["vary"])
    return Experiment(
        **plan,
        on_error="fail",
        time_limit=0,
        settings=tuple(_setting_from(setting) for setting in manifest["settings"]),
        resolved=manifest["experiment"],
        unloadable=manifest["disqualified"],
        warnings=(),
    )


def reload(manifest: Manifest) -> Experiment:
    """The experiment as it was played, with its strategies read again. This runs their code."""
    from uno_sim.experiment.config.read import read_experiment

    entered = read_experiment(manifest["experiment"], tournament=manifest["plan"]["tournament"])
    playing = disqualify(entered, manifest["disqualified"])
    if lost := [name for name in playing.unloadable if name not in manifest["disqualified"]]:
        raise InputError(f"{lost[0]} no longer loads: {playing.unloadable[lost[0]]}")
    pairs = zip(playing.settings, manifest["settings"], strict=True)
    return replace(playing, settings=tuple(replace(s, seats=old["seats"]) for s, old in pairs))


def _hashes(experiment: Experiment) -> dict[str, list[str]]:
    """For each player's name, its strategy's hash: several if variants give it several."""
    found: dict[str, dict[str, None]] = {}
    for spec in specs_of(*experiment.settings):
        found.setdefault(spec.name, {})[spec.fingerprint] = None
    return {name: list(hashes) for name, hashes in found.items()}


def _identity(manifest: Manifest) -> tuple[dict[str, Any], Any, dict[str, Any]]:
    file = {key: value for key, value in manifest["experiment"].items() if key not in _COUNTS}
    file["what is counted"] = "matches" if manifest["plan"].get("matches") else "games"
    return file, manifest["versions"].get("engine"), manifest["hashes"]


def _changes(path: str, old: Any, new: Any) -> Iterator[str]:
    """The order of keys counts, as the first of a factor's labels is its baseline."""
    if json.dumps(old) == json.dumps(new):
        return
    if path in ("players", "entrants") and old and new and _names(old) != _names(new):
        yield f"the {path} were {_names(old)} and are now {_names(new)}"
        return
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        old, new = dict(enumerate(old, 1)), dict(enumerate(new, 1))
    if not (isinstance(old, dict) and isinstance(new, dict)):
        yield f"{path} was {_brief(old)} and is now {_brief(new)}"
        return
    keys = {key: f"{path}.{key}" if path else key for key in old | new}
    inner = [each for key in keys for each in _changes(keys[key], old.get(key), new.get(key))]
    yield from inner or [f"{path or 'the file'} is in another order"]


def _names(players: list[dict[str, Any]]) -> str:
    return _short(f"[{', '.join(player['name'] for player in players)}]")


def _brief(value: Any) -> str:
    return _short("not set" if value is None else json.dumps(value, ensure_ascii=False))


def _short(text: str) -> str:
    return text if len(text) <= 60 else f"{text[:59]}…"


def _setting_outline(setting: Setting) -> dict[str, Any]:
    variants = [
        {
            "labels": dict(variant.labels),
            "levels": variant.levels,
            "players": [player.name for player in variant.players],
        }
        for variant in setting.variants
    ]
    return {"labels": dict(setting.labels), "seats": setting.seats, "variants": variants}


def _setting_from(stored: dict[str, Any]) -> Setting:
    def variant(labels: dict[str, Any], levels: list[int], players: list[str]) -> Variant:
        specs = (PlayerSpec(name, cast(Any, None), {}, Traits()) for name in players)
        return Variant(labels, tuple(levels), Rules(), tuple(specs))

    variants = tuple(variant(**each) for each in stored["variants"])
    return Setting(stored["labels"], stored["seats"], variants)
