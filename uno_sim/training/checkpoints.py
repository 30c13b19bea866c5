"""A training's folder: which one, whether it may be used, and the checkpoint to go on from."""

import glob
import io
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from uno_sim.errors import InputError
from uno_sim.files import remove_files, write_files
from uno_sim.runner.options import PathLike
from uno_sim.storage.identity import differences, listed
from uno_sim.storage.manifest import Manifest
from uno_sim.storage.output import OutputFolder
from uno_sim.training.features import FEATURES
from uno_sim.training.ppo import ActorCritic
from uno_sim.training.rounds import TrainState

# Not .npz, which in a folder of entrants would be taken for a policy.
CHECKPOINT = "training.checkpoint"
CURVE_FILES = ("curve.csv", "curve.png", "curve.svg")


def policy_name(manifest: Manifest) -> str:
    return f"{manifest['plan']['name']}.npz"


class TrainingFolder(OutputFolder):
    work, saved, foreign = "training", "checkpoint", "is no part of a training there"

    def __init__(self, manifest: Manifest, out: PathLike | None, overwrite: bool) -> None:
        super().__init__(manifest["plan"]["name"], out, overwrite)
        self._manifest = manifest

    def obstacle(self, folder: Path) -> str:
        if not (folder / CHECKPOINT).exists():
            return "holds other files"
        try:
            found = differences(_read(folder)[0], self._manifest)
        except InputError as error:
            return str(error)
        return f"holds another training ({listed(found)})" if found else ""

    def in_the_way(self, folder: Path) -> list[Path]:
        ours = _written(folder, self._manifest)
        names = (policy_name(self._manifest), *CURVE_FILES)
        return [folder / name for name in names if name not in ours and (folder / name).exists()]

    def clear(self, folder: Path) -> None:
        remove_files(folder, map(glob.escape, _written(folder, self._manifest)))

    def progress(self) -> TrainState | None:
        """That of the training which this one goes on from, once the folder is claimed."""
        is_begun = (self.path / CHECKPOINT).exists() and not self.overwrite
        return _read(self.path)[1] if is_begun else None


def save(folder: Path, manifest: Manifest, progress: TrainState) -> None:
    about = {
        "features": manifest["experiment"].get("features", 1),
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
    write_files(folder, {CHECKPOINT: file.getvalue()}, durably=True)


def _read(folder: Path) -> tuple[Manifest, TrainState]:
    try:
        with np.load(io.BytesIO((folder / CHECKPOINT).read_bytes())) as arrays:
            about = json.loads(arrays["about"].item())
            model = ActorCritic(*(_owned_by(owner, arrays) for owner in ActorCritic._fields))
            pool = [_owned_by(str(at), arrays) for at in range(about["pool"])]
        if about["features"] not in FEATURES:
            raise ValueError("other features")
        progress = TrainState(
            model, about["games"], about["decisions_a_game"], pool, about["curve"]
        )
        return about["manifest"], progress
    except Exception:  # each decompressor has errors of its own
        raise InputError("holds a checkpoint that is damaged, or from another version") from None


def _owned_by(owner: str, arrays: Mapping[str, Any]) -> dict[str, Any]:
    return {key.partition(".")[2]: arrays[key] for key in arrays if key.startswith(f"{owner}.")}


def _written(folder: Path, manifest: Manifest) -> list[str]:
    """The files of the training that is in the folder, with its checkpoint last."""
    if not (folder / CHECKPOINT).exists():
        return []
    try:
        policy = policy_name(_read(folder)[0])
    except InputError:
        policy = policy_name(manifest)
    return [Path(policy).name, *CURVE_FILES, CHECKPOINT]
