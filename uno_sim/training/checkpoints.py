"""A training's folder: which one, whether it may be used, and the checkpoint to go on from."""

import glob
import io
import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from uno_sim.errors import InputError
from uno_sim.files import remove_files, write_files
from uno_sim.storage.checkpoint_folder import CheckpointFolder
from uno_sim.storage.manifest import Manifest
from uno_sim.strategies._policy.files import first_inputs, spread_rows
from uno_sim.training.features import FEATURES, Features
from uno_sim.training.networks import with_inputs
from uno_sim.training.ppo import ActorCritic
from uno_sim.training.rounds import TrainState

# Not .npz, which in a folder of entrants would be taken for a policy.
CHECKPOINT = "training.checkpoint"
CURVE_FILES = ("curve.csv", "curve.png", "curve.svg")


def policy_name(manifest: Manifest) -> str:
    return f"{manifest['plan']['name']}.npz"


class TrainingFolder(CheckpointFolder):
    work, saved, checkpoint = "training", "checkpoint", CHECKPOINT
    foreign = "is no part of a training there"

    def decode(self, content: bytes) -> tuple[Manifest, TrainState]:
        with np.load(io.BytesIO(content)) as arrays:
            about = json.loads(arrays["about"].item())
            model = ActorCritic(*(_owned_by(owner, arrays) for owner in ActorCritic._fields))
            pool = [_owned_by(str(at), arrays) for at in range(about["pool"])]
        state = TrainState(model, about["games"], about["decisions_a_game"], pool, about["curve"])
        inputs = about.get("inputs") or first_inputs(about["features"])
        return about["manifest"], _with_todays_inputs(state, inputs, FEATURES[about["features"]])

    def in_the_way(self, folder: Path) -> list[Path]:
        ours, names = self._written(folder), (policy_name(self.manifest), *CURVE_FILES)
        return [folder / name for name in names if name not in ours and (folder / name).exists()]

    def clear(self, folder: Path) -> None:
        remove_files(folder, map(glob.escape, self._written(folder)))

    def _written(self, folder: Path) -> list[str]:
        """The files of the training that is in the folder, with its checkpoint last."""
        if not self.is_begun(folder):
            return []
        try:
            policy = policy_name(self.read(folder)[0])
        except InputError:
            policy = policy_name(self.manifest)
        return [Path(policy).name, *CURVE_FILES, CHECKPOINT]


def save(folder: Path, manifest: Manifest, progress: TrainState) -> None:
    features = FEATURES[manifest["experiment"].get("features", 1)]
    about = {
        "features": features.number,
        "inputs": features.explorer.inputs(),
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


def _owned_by(owner: str, arrays: Mapping[str, Any]) -> dict[str, Any]:
    return {key.partition(".")[2]: arrays[key] for key in arrays if key.startswith(f"{owner}.")}


def _with_todays_inputs(
    progress: TrainState, stored: Mapping[str, list[str]], features: Features
) -> TrainState:
    """An input that the features have gained since the checkpoint starts with weights of 0."""
    now = features.explorer.inputs()
    privileged = features.position_inputs[features.situation :]

    def read_by_networks(inputs: Mapping[str, list[str]]) -> list[list[str]]:
        """In the order of `ActorCritic`."""
        position = inputs["situation"] + privileged
        moves = [f"move.{name}" for name in inputs["move"]]
        return [inputs["situation"] + moves, position, features.for_match_critic(position)]

    states = map(with_inputs, progress.model, read_by_networks(stored), read_by_networks(now))
    pool = [
        weights | {key: spread_rows(weights[key], stored[key], now[key]) for key in now}
        for weights in progress.pool
    ]
    return replace(progress, model=ActorCritic(*states), pool=pool)
