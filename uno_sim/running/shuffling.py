"""Shuffles that follow from a seed and a key alone, in any version of NumPy."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def shuffles(seed: int, keys: ArrayLike, length: int) -> NDArray[np.int64]:
    """[key, place]: for each key, 0 to `length` - 1 in a random order."""
    stream = _mix(~np.array([seed], np.uint64)) + np.asarray(keys).astype(np.uint64) * _GOLDEN
    lots = _mix(_mix(stream)[:, None] + np.arange(length, dtype=np.uint64) * _GOLDEN)
    return lots.argsort(axis=1, kind="stable")


def _mix(bits: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """SplitMix64's finaliser."""
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ bits >> np.uint64(31)
