"""The shape of a policy's network, and the file that holds its weights."""

import io
import zipfile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uno_sim import InputError
from uno_sim.jit.intrinsics import size_of
from uno_sim.jit.structs import Array, Struct, array, i16
from uno_sim.jit.vectors import in_pairs
from uno_sim.strategies._policy.moves_v1 import Move
from uno_sim.strategies._policy.situation_v1 import Situation

FORMAT = 1
# A file keeps playing as it did. So other features, or another shape, take the next number, and
# the code for this one stays.
FEATURES = 1
_LARGEST = 2**24  # bytes, unpacked

Weights = dict[str, NDArray[np.int16]]


class Wide(Struct):
    units: Array[int] = array(i16, 48)


class Narrow(Struct):
    units: Array[int] = array(i16, 16)


class Score(Struct):
    value: int = i16
    _spare = array(i16, 7)  # a whole vector is quicker than a lone number


def width_of(record: type[Struct]) -> int:
    return size_of(record) // size_of(i16)


SHAPES = {
    "situation": (width_of(Situation), width_of(Wide)),
    "move": (width_of(Move), width_of(Wide)),
    "hidden": (width_of(Wide), width_of(Narrow)),
    "score": (width_of(Narrow), 1),
}


def for_playing(weights: Weights) -> Weights:
    """The weights as `layer` takes them."""
    score = np.pad(weights["score"], ((0, 0), (0, width_of(Score) - 1)))
    return {name: in_pairs(matrix) for name, matrix in (weights | {"score": score}).items()}


def policy_file(weights: Weights, about: str) -> bytes:
    """`about` says how it was trained, and has no part in play."""
    arrays: dict[str, Any] = {"format": FORMAT, "features": FEATURES, "about": about, **weights}
    file = io.BytesIO()
    np.savez_compressed(file, **arrays)
    return file.getvalue()


def read_weights(content: bytes, name: str) -> Weights:
    arrays = _read_arrays(content, name)
    for key, known in (("format", FORMAT), ("features", FEATURES)):
        found = arrays.get(key)
        if found is None or found.shape or found.dtype.kind not in "iu":
            raise InputError(f"{name} is not a policy from `uno-sim train`: it names no {key}.")
        if found != known:
            raise InputError(
                f"{name} has {key} {found}, and this version of uno-sim reads only {known}. "
                "Upgrade uno-sim."
            )
    for key, shape in SHAPES.items():
        found = arrays.get(key)
        if found is None or found.shape != shape or found.dtype.str[1:] != "i2":
            raise InputError(f"{name} is damaged: {key} must be {shape[0]} by {shape[1]} int16.")
    return {key: arrays[key].astype(np.int16) for key in SHAPES}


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
