"""A network's layer, in whole numbers, so that every processor and plain Python agree to the bit.

The twins are in `backend/vectors.py`. Compiled, what these return lives on the stack: the function
that calls them may pass it on, but must not return it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from uno_sim.jit.intrinsics import SomeStruct
from uno_sim.jit.structs import Struct

WEIGHT_BITS = 10  # after the binary point
LOWEST, HIGHEST = -(2**15), 2**15 - 1


def blank(record: type[SomeStruct]) -> SomeStruct:
    return record()


def layer(start: SomeStruct, inputs: Struct, weights: Any, floor: int) -> SomeStruct:
    """`start + inputs @ weights`, held between `floor` and HIGHEST.

    Both records are all 16-bit fields, and `weights` is a matrix of their sizes, put `in_pairs`.
    """
    pairs = np.frombuffer(bytes(inputs), np.int16).astype(np.int32).reshape(-1, 2)
    sums = np.einsum("ip,iop->o", pairs, np.reshape(weights, (len(pairs), -1, 2)))
    sums >>= WEIGHT_BITS
    outputs = np.maximum(np.minimum(sums + np.frombuffer(bytes(start), np.int16), HIGHEST), floor)
    return type(start).from_buffer(outputs.astype(np.int16))


def in_pairs(matrix: NDArray[np.int16]) -> NDArray[np.int16]:
    """[input, output] as [pair of inputs, output, 2], which processors multiply in one step."""
    return np.ascontiguousarray(matrix.reshape(-1, 2, matrix.shape[1]).swapaxes(1, 2))
