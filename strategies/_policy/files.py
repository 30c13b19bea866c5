"""The file that holds a policy's weights.

A file names the inputs that its first layer reads, and plays with a weight of 0 for any other. So
a set of features may grow without changing how a file plays. An input must never be removed or
renamed, or change its meaning.
"""

import io
import json
import zipfile
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uno_sim import InputError
from uno_sim.strategies._policy.network import NetworkPlayer, Weights
from uno_sim.strategies._policy.patience import FIRST_PATIENCE

FORMAT = 2  # 1 records no patience
_LARGEST = 2**24  # bytes, unpacked


def first_inputs(features: int) -> dict[str, list[str]]:
    """The inputs of a file that names none, as those of the first two releases do not."""
    return json.loads(Path(__file__).with_name("first_inputs.json").read_bytes())[str(features)]


def spread_rows(matrix: NDArray[Any], names: Sequence[str], wanted: Sequence[str]) -> NDArray[Any]:
    """A row for each of the wanted inputs, from a row for each of `names`. The others are 0."""
    spread = np.zeros((len(wanted), *matrix.shape[1:]), matrix.dtype)
    spread[[wanted.index(name) for name in names]] = matrix
    return spread


def policy_file(player: type[NetworkPlayer], weights: Weights, about: str) -> bytes:
    """`about` says how it was trained, and has no part in play."""
    header = {"format": FORMAT, "features": player.features, "about": about}
    inputs = {f"{key}_inputs": names for key, names in player.inputs().items()}
    arrays: dict[str, Any] = {**header, **inputs, **weights}
    file = io.BytesIO()
    np.savez_compressed(file, **arrays)
    return file.getvalue()


def read_weights(
    content: bytes, name: str, players: Sequence[type[NetworkPlayer]]
) -> tuple[type[NetworkPlayer], Weights]:
    """The player that has the file's set of features, and the weights for it.

    They include those of any critics that its training left for the next one.
    """
    arrays, by_features = _read_arrays(content, name), {each.features: each for each in players}
    _read_number(arrays, "format", [1, FORMAT], name)
    player = by_features[_read_number(arrays, "features", list(by_features), name)]
    inputs, weights = _read_inputs(arrays, player, name), {}
    for key, (rows, columns) in player.shapes().items():
        found, rows = arrays.get(key), len(inputs[key]) if key in inputs else rows
        if found is None or found.shape != (rows, columns) or found.dtype.str[1:] != "i2":
            raise InputError(f"{name} is damaged: {key} must be {rows} by {columns} int16.")
        weights[key] = found.astype(np.int16)
    for key, wanted in player.inputs().items():
        weights[key] = spread_rows(weights[key], inputs[key], wanted)
    patience = arrays.get("patience", FIRST_PATIENCE)
    if patience.shape != (2,) or patience.dtype.str[1:] != "i2" or patience.min() < 0:
        raise InputError(f"{name} is damaged: patience must be two int16, and not negative.")
    critics = _read_critics(arrays, inputs["situation"], player.inputs()["situation"])
    return player, weights | critics | {"patience": patience.astype(np.int16)}


@cache
def shipped_weights(player: type[NetworkPlayer], name: str) -> Weights:
    path = Path(__file__).parents[1] / name
    return read_weights(path.read_bytes(), str(path), [player])[1]


def _read_critics(
    arrays: Mapping[str, NDArray[Any]], stored: list[str], wanted: list[str]
) -> Weights:
    """The critic reads the situation first, so its rows for that are spread as the policy's are."""
    critics = {
        key: found.astype(np.int16)
        for key, found in arrays.items()
        if "critic" in key and found.dtype.kind == "i" and found.ndim == 2
    }
    if len(first := critics.get("critic_0", ())) > len(stored):
        situation, privileged = np.split(first, [len(stored)])
        critics["critic_0"] = np.vstack([spread_rows(situation, stored, wanted), privileged])
    return critics


def _read_number(arrays: Mapping[str, NDArray[Any]], key: str, known: list[int], name: str) -> int:
    found = arrays.get(key)
    if found is None or found.shape or found.dtype.kind not in "iu":
        raise InputError(f"{name} is not a policy from `uno-sim train`: it names no {key}.")
    if found not in known:
        raise InputError(
            f"{name} has {key} {found}, and this version of uno-sim reads only "
            f"{' and '.join(map(str, known))}. Upgrade uno-sim."
        )
    return int(found)


def _read_inputs(
    arrays: Mapping[str, NDArray[Any]], player: type[NetworkPlayer], name: str
) -> dict[str, list[str]]:
    inputs = first_inputs(player.features)
    for key, known in player.inputs().items():
        stored = arrays.get(f"{key}_inputs", inputs[key])
        names = inputs[key] = np.ravel(stored).astype(str).tolist()
        if len(set(names)) < len(names):
            raise InputError(f"{name} is damaged: it names an input of {key} twice.")
        if unknown := [each for each in names if each not in known]:
            raise InputError(
                f"{name} reads the input {unknown[0]!r}, which this version of uno-sim lacks."
                " Upgrade uno-sim."
            )
    return inputs


def _read_arrays(content: bytes, name: str) -> dict[str, NDArray[Any]]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > _LARGEST:
                raise ValueError("it is far too large")
            return {
                member.removesuffix(".npy"): np.lib.format.read_array(
                    io.BytesIO(archive.read(member)), allow_pickle=False
                )
                for member in archive.namelist()
            }
    except Exception as error:  # each decompressor has errors of its own
        reason = str(error).rstrip(".") or type(error).__name__
        raise InputError(f"{name} is damaged, or is not a policy file: {reason}.") from None
