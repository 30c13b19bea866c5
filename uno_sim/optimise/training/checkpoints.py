"""A training's folder: the policy, its curve, and the checkpoint to go on from."""

import glob
import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from uno_sim.errors import InputError
from uno_sim.files import remove_files, write_files
from uno_sim.optimise.training.config import FEATURES, Features, TrainConfig
from uno_sim.optimise.training.networks import with_inputs
from uno_sim.optimise.training.ppo import (
    ActorCritic,
    critic_weights,
    without_unmet_features,
)
from uno_sim.optimise.training.result import curve_table
from uno_sim.optimise.training.rounds import TrainState, weights_now
from uno_sim.results.storage.checkpoints import CheckpointFolder
from uno_sim.results.storage.manifest import Manifest
from uno_sim.results.storage.table_files import to_csv
from uno_sim.strategies._policy.files import first_inputs, policy_file, read_weights, spread_rows
from uno_sim.strategies._policy.network import NetworkPlayer, Weights
from uno_sim.strategies._policy.patience import FIRST_PATIENCE

# Not .npz, which in a folder of entrants would be taken for a policy.
CHECKPOINT = "training.checkpoint"
ATTACKS = "attacks.csv"
CURVE_FILES = ("curve.csv", "curve.png", "curve.svg")


def policy_name(manifest: Manifest) -> str:
    return f"{manifest['plan']['name']}.npz"


class TrainingFolder(CheckpointFolder):
    work, saved, checkpoint = "training", "checkpoint", CHECKPOINT
    foreign = "is no part of a training there"
    afresh = "To keep what it has learned, give its policy to `train --start`, with another --out."

    def decode(self, content: bytes) -> tuple[Manifest, TrainState]:
        with np.load(io.BytesIO(content)) as arrays:
            about = json.loads(arrays["about"].item())
            state = _read_state(about, arrays)
        inputs = about.get("inputs") or first_inputs(about["features"])
        return about["manifest"], _with_todays_inputs(state, inputs, FEATURES[about["features"]])

    def in_the_way(self, folder: Path) -> list[Path]:
        ours, names = self._written(folder), (policy_name(self.manifest), *CURVE_FILES, ATTACKS)
        return [folder / name for name in names if name not in ours and (folder / name).exists()]

    def clear(self, folder: Path) -> None:
        remove_files(folder, map(glob.escape, self._written(folder)))

    def write_policy(self, config: TrainConfig, progress: TrainState) -> Path:
        """The policy as it stands, and its curve."""
        model = progress.model if config.start else without_unmet_features(progress.model)
        weights = weights_now(config, replace(progress, model=model)) | critic_weights(model)
        path, player = self.path / policy_name(self.manifest), config.features.explorer
        files = {CURVE_FILES[0]: to_csv(curve_table(config, progress.curve))}
        if progress.attacks:
            files[ATTACKS] = to_csv(curve_table(config, progress.attacks))
        # Another version would write it with another hash, and runs with it could not go on.
        if not _holds(path, player, weights):
            about = json.dumps(config.about(progress.games))
            files[path.name] = policy_file(player, weights, about)
        write_files(self.path, files)
        return path

    def write_pictures(self, pictures: Sequence[bytes] | None) -> None:
        """Of the curve. With None it removes those of a shorter training, which would mislead."""
        if pictures:
            write_files(self.path, dict(zip(CURVE_FILES[1:], pictures, strict=True)))
        else:
            remove_files(self.path, CURVE_FILES[1:])

    def _written(self, folder: Path) -> list[str]:
        """The files of the training that is in the folder, with its checkpoint last."""
        if not self.is_begun(folder):
            return []
        try:
            policy = policy_name(self.read(folder)[0])
        except InputError:
            policy = policy_name(self.manifest)
        return [Path(policy).name, *CURVE_FILES, ATTACKS, CHECKPOINT]


def save(folder: Path, manifest: Manifest, progress: TrainState) -> None:
    features = FEATURES[manifest["experiment"].get("features", 1)]
    about, arrays = _written_state(progress)
    about |= {"features": features.number, "inputs": features.explorer.inputs()}
    file = io.BytesIO()
    np.savez(file, about=json.dumps(about | {"manifest": manifest}).encode(), **arrays)
    write_files(folder, {CHECKPOINT: file.getvalue()}, durably=True)


def _written_state(progress: TrainState) -> tuple[dict[str, Any], dict[str, Any]]:
    """What goes into JSON, and the arrays."""
    owners: dict[str, Mapping[str, Any]] = progress.model._asdict()
    owners |= {str(at): each for at, each in enumerate(progress.pool)}
    owners |= {f"attacker{at}": each for at, each in enumerate(progress.attackers)}
    about = {
        "pool": len(progress.pool),
        "games": progress.games,
        "decisions_a_game": progress.decisions_per_game,
        "curve": progress.curve,
        "patience": progress.patience.tolist(),
        "attackers": len(progress.attackers),
        "attacks": progress.attacks,
    }
    if progress.attack:
        about["attack"], owners["attack"] = _written_state(progress.attack)
    return about, {f"{name}.{key}": each for name in owners for key, each in owners[name].items()}


def _read_state(about: Mapping[str, Any], arrays: Mapping[str, Any]) -> TrainState:
    patience = np.array(about.get("patience", FIRST_PATIENCE), np.int16)
    attack = about.get("attack")
    return TrainState(
        model=ActorCritic(*(_owned_by(owner, arrays) for owner in ActorCritic._fields)),
        games=about["games"],
        decisions_per_game=about["decisions_a_game"],
        pool=[{"patience": patience} | _owned_by(str(at), arrays) for at in range(about["pool"])],
        curve=about["curve"],
        patience=patience,
        attackers=[_owned_by(f"attacker{at}", arrays) for at in range(about.get("attackers", 0))],
        attacks=about.get("attacks", []),
        attack=attack and _read_state(attack, _owned_by("attack", arrays)),
    )


def _holds(file: Path, player: type[NetworkPlayer], weights: Weights) -> bool:
    try:
        _, stored = read_weights(file.read_bytes(), file.name, [player])
    except (OSError, InputError):
        return False
    return all(np.array_equal(stored.get(key, ()), each) for key, each in weights.items())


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

    def spread(weights: Weights) -> Weights:
        return weights | {key: spread_rows(weights[key], stored[key], now[key]) for key in now}

    states = map(with_inputs, progress.model, read_by_networks(stored), read_by_networks(now))
    return replace(
        progress,
        model=ActorCritic(*states),
        pool=list(map(spread, progress.pool)),
        attackers=list(map(spread, progress.attackers)),
        attack=progress.attack and _with_todays_inputs(progress.attack, stored, features),
    )
