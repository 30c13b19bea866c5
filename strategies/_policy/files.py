"""The file that holds a policy's weights."""

import io
import zipfile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uno_sim import InputError
from uno_sim.strategies._policy import network, network_v2
from uno_sim.strategies._policy.network import Weights

FORMAT = 1
# By the version of the features. A file keeps playing as it did: so other features, or another
# shape, take the next number, and the code for the earlier ones stays.
SHAPES_OF = {1: network.SHAPES, 2: network_v2.SHAPES}
_LARGEST = 2**24  # bytes, unpacked


def features_of(weights: Weights) -> int:
    """The version of the features that these weights read."""
    shape = weights["situation"].shape
    return next(version for version, shapes in SHAPES_OF.items() if shapes["situation"] == shape)


def policy_file(weights: Weights, about: str) -> bytes:
    """`about` says how it was trained, and has no part in play."""
    header = {"format": FORMAT, "features": features_of(weights), "about": about}
    arrays: dict[str, Any] = {**header, **weights}
    file = io.BytesIO()
    np.savez_compressed(file, **arrays)
    return file.getvalue()


def read_weights(content: bytes, name: str) -> Weights:
    """Those of the policy, and of any critics that its training left for the next one."""
    arrays = _read_arrays(content, name)
    for key, known in (("format", [FORMAT]), ("features", list(SHAPES_OF))):
        found = arrays.get(key)
        if found is None or found.shape or found.dtype.kind not in "iu":
            raise InputError(f"{name} is not a policy from `uno-sim train`: it names no {key}.")
        if found not in known:
            raise InputError(
                f"{name} has {key} {found}, and this version of uno-sim reads only "
                f"{' and '.join(map(str, known))}. Upgrade uno-sim."
            )
    shapes = SHAPES_OF[int(arrays["features"])]
    for key, shape in shapes.items():
        found = arrays.get(key)
        if found is None or found.shape != shape or found.dtype.str[1:] != "i2":
            raise InputError(f"{name} is damaged: {key} must be {shape[0]} by {shape[1]} int16.")
    critics = [key for key, found in arrays.items() if "critic" in key and found.dtype.kind == "i"]
    return {key: arrays[key].astype(np.int16) for key in (*shapes, *critics)}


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
