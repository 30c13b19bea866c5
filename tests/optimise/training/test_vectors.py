"""The layer in plain Python, and as machine code for this processor and for any."""

import os
import subprocess
import sys

import numpy as np
import pytest

from uno_sim.jit.cache import entry_point
from uno_sim.jit.intrinsics import address_of, at, call
from uno_sim.jit.structs import Struct, array, i16, inline, ndarray_like
from uno_sim.jit.vectors import HIGHEST, LOWEST, WEIGHT_BITS, in_pairs, layer

INPUTS, OUTPUTS = 50, 16


class Inputs(Struct):
    units = array(i16, INPUTS)


class Outputs(Struct):
    units = array(i16, OUTPUTS)


class Sum(Struct):
    inputs = inline(Inputs)
    outputs = inline(Outputs)
    weights = ndarray_like(in_pairs(np.zeros((INPUTS, OUTPUTS), np.int16)), writable=False)


def apply_layer(address, floor):
    task = at(Sum, address)
    outputs = layer(task.outputs, task.inputs, task.weights, floor)
    for unit in range(OUTPUTS):
        task.outputs.units[unit] = outputs.units[unit]
    return 0


def apply_compiled(address, floor):
    return call(entry_point(apply_layer, "a layer"), address, floor)


@pytest.mark.parametrize("apply", [apply_layer, apply_compiled])
@pytest.mark.parametrize("floor", [0, LOWEST])
def test_a_layer_is_a_matrix_product_held_within_limits(apply, floor):
    rng = np.random.default_rng(0)
    inputs, start = rng.integers(-4000, 4000, INPUTS), rng.integers(-9000, 9000, OUTPUTS)
    matrix = rng.integers(-2000, 2000, (INPUTS, OUTPUTS))
    matrix[:, :2] = np.outer(np.sign(inputs), [2000, -2000])  # past both limits
    task = Sum.from_buffer(np.hstack([inputs, start, in_pairs(matrix).ravel()]).astype(np.int16))
    apply(address_of(task), floor)
    expected = (start + (inputs @ matrix >> WEIGHT_BITS)).clip(floor, HIGHEST)
    assert {floor, HIGHEST} < set(expected)
    assert list(task.outputs.units) == list(expected)


def test_a_processor_without_wide_vectors_agrees():
    generic = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    command = [sys.executable, "-m", "pytest", __file__, "-k", "apply_compiled"]
    done = subprocess.run(command, env=os.environ | generic, capture_output=True, text=True)
    assert "2 passed" in done.stdout, done.stdout
