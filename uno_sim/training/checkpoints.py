"""A training's folder: which one, whether it may be used, and the checkpoint to go on from."""

import io
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path
from typing import Any

import numpy as np

from uno_sim.errors import InputError
from uno_sim.runner.progress import say
from uno_sim.storage.atomic import DRAFT_SUFFIX, write_whole
from uno_sim.storage.folder import RESULTS, is_empty, listed, locked, siblings
from uno_sim.storage.manifest import Manifest, differences
from uno_sim.strategies._policy.network import FEATURES, SHAPES
from uno_sim.training.ppo import ActorCritic
from uno_sim.training.rounds import TrainState

# Not .npz, which in a folder of entrants would be taken for a policy.
CHECKPOINT = "training.checkpoint"
CURVE_FILES = ("curve.csv", "curve.png", "curve.svg")


def policy_name(manifest: Manifest) -> str:
    return f"{manifest['plan']['name']}.npz"


def choose_folder(manifest: Manifest, overwrite: bool) -> Path:
    """The matching or first free of results/NAME, NAME-2, …"""
    first = RESULTS / manifest["plan"]["name"]
    used = (each for each in siblings(first) if (each / CHECKPOINT).exists())
    matching = (each for each in used if not _obstacle(each, manifest))
    later = (first.with_name(f"{first.name}-{number}") for number in count(2))
    free = (each for each in chain([first], later) if overwrite or is_empty(each))
    chosen = next(chain(matching, free))
    if chosen != first and (obstacle := _obstacle(first, manifest)):
        say(f"{first} {obstacle}, so this training uses {chosen}.")
    return chosen


@contextmanager
def claimed(folder: Path, manifest: Manifest, overwrite: bool) -> Iterator[TrainState | None]:
    """Holds the folder, and yields the progress that is there if the training goes on from it."""
    _check(folder, manifest, overwrite)  # before the lock too, which would leave a file
    with locked(folder):
        _check(folder, manifest, overwrite)
        if overwrite:
            _clear(folder, manifest)
        yield _read(folder)[1] if (folder / CHECKPOINT).exists() else None


def save(folder: Path, manifest: Manifest, progress: TrainState) -> None:
    about = {
        "features": FEATURES,
        "manifest": manifest,
        "pool": len(progress.pool),
        "games": progress.games,
        "decisions_a_game": progress.decisions_per_game,
        "curve": progress.curve,
    }
    arrays: dict[str, Any] = {"about": json.dumps(about).encode()}
    for owner, state in (*progress.model._asdict().items(), *enumerate(progress.pool)):
        arrays |= {f"{owner}.{key}": array for key, array in state.items()}
    file = io.BytesIO()
    np.savez(file, **arrays)
    write_whole(folder / CHECKPOINT, file.getvalue(), durably=True)


def _read(folder: Path) -> tuple[Manifest, TrainState]:
    try:
        with np.load(io.BytesIO((folder / CHECKPOINT).read_bytes())) as arrays:
            about = json.loads(arrays["about"].item())
            model = ActorCritic(*(_owned_by(owner, arrays) for owner in ActorCritic._fields))
            pool = [{key: arrays[f"{at}.{key}"] for key in SHAPES} for at in range(about["pool"])]
        if about["features"] != FEATURES:
            raise ValueError("other features")
        progress = TrainState(
            model, about["games"], about["decisions_a_game"], pool, about["curve"]
        )
        return about["manifest"], progress
    except Exception:  # each decompressor has errors of its own
        raise InputError("holds a checkpoint that is damaged, or from another version") from None


def _owned_by(owner: str, arrays: Mapping[str, Any]) -> dict[str, Any]:
    return {key.partition(".")[2]: arrays[key] for key in arrays if key.startswith(f"{owner}.")}


def _obstacle(folder: Path, manifest: Manifest) -> str:
    """Why a training cannot use this folder as it is, in words that follow the folder's name."""
    if not (folder / CHECKPOINT).exists():
        draft = [f".{CHECKPOINT}{DRAFT_SUFFIX}"]
        cut_short = [path.name for path in folder.glob(f"*{DRAFT_SUFFIX}")] == draft
        return "" if is_empty(folder) or cut_short else "holds other files"
    try:
        found = differences(_read(folder)[0], manifest)
    except InputError as error:
        return str(error)
    return f"holds another training ({listed(found)})" if found else ""


def _check(folder: Path, manifest: Manifest, overwrite: bool) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. A training needs a folder.")
    if not overwrite and (obstacle := _obstacle(folder, manifest)):
        raise InputError(
            f"{folder} {obstacle}. Choose another --out, or add --overwrite to replace what"
            " `uno-sim train` wrote there."
        )
    ours = _written(folder, manifest)
    for name in (policy_name(manifest), *CURVE_FILES):
        if (folder / name).exists() and name not in ours:
            raise InputError(
                f"{folder / name} is no part of a training there, so it is not replaced."
                " Move it, or choose another --out."
            )


def _written(folder: Path, manifest: Manifest) -> list[str]:
    """The files of the training that is in the folder, with its checkpoint last."""
    if not (folder / CHECKPOINT).exists():
        return []
    try:
        policy = policy_name(_read(folder)[0])
    except InputError:
        policy = policy_name(manifest)
    return [Path(policy).name, *CURVE_FILES, CHECKPOINT]


def _clear(folder: Path, manifest: Manifest) -> None:
    for name in _written(folder, manifest):
        (folder / name).unlink(missing_ok=True)
