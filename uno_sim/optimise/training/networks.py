"""Small networks in floating point, and their optimiser.

The optimiser is SOAP (Vyas and others, 2024): Adam, in the axes along which a layer's gradients
are uncorrelated. That suits features that overlap as heavily as these do.
"""

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import pairwise
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Floats = NDArray[np.float32]
# A network with its optimiser's state. Copies that have learned apart are joined by their mean.
State = dict[str, Floats]

LAYERS = 3
_BETA1, _BETA2 = 0.9, 0.99
_TINY = 1e-18  # averages that fade on would reach numbers that processors are slow at


class SharedInputs:
    """A matrix whose rows, in groups, share their first columns. Those are multiplied only once."""

    def __init__(self, shared: Floats, own: Floats, count: NDArray[np.int32]) -> None:
        self._shared, self._own, self._count = shared, own, count

    def __matmul__(self, weights: Floats) -> Floats:
        split = self._shared.shape[1]
        sums = self._own @ weights[split:]
        sums += (self._shared @ weights[:split]).repeat(self._count, axis=0)
        return sums

    def transposed_times(self, slopes: Floats) -> Floats:
        rows, edges = len(slopes), np.append(0, self._count.cumsum())
        ones, shape = np.ones(rows, np.float32), (len(self._count), rows)
        groups = csr_array((ones, np.arange(rows), edges), shape)
        return np.vstack([self._shared.T @ (groups @ slopes), self._own.T @ slopes])


class Minibatch(Protocol):
    inputs: Any  # [row, feature], as Floats or SharedInputs

    def slope(self, outputs: Floats, /) -> Floats:
        """How the objective rises with each row's output."""


def new_state(weights: Sequence[Floats]) -> State:
    state = {"steps": np.zeros((), np.float32)}
    for at, matrix in enumerate(weights):
        inputs, outputs = matrix.shape
        state[f"weights{at}"] = matrix.astype(np.float32)
        state[f"mean{at}"] = np.zeros((inputs, outputs), np.float32)
        state[f"square{at}"] = np.zeros((inputs, outputs), np.float32)
        state[f"rows{at}"] = np.zeros((inputs, inputs), np.float32)
        state[f"columns{at}"] = np.zeros((outputs, outputs), np.float32)
    return state


def random_weights(widths: Sequence[int], rng: np.random.Generator) -> list[Floats]:
    """The last layer starts small, so that at first every input gets much the same answer."""
    weights = [rng.normal(0, size[0] ** -0.5, size).astype(np.float32) for size in pairwise(widths)]
    weights[-1] *= 0.1
    return weights


def with_inputs(state: State, names: Sequence[str], wanted: Sequence[str]) -> State:
    """The same network, which reads the inputs `names`, as one that reads the `wanted` ones."""
    if not state:
        return state
    blank = new_state([np.zeros((len(wanted), state["weights0"].shape[1]), np.float32)])
    return widened(state, [wanted.index(name) for name in names], blank)


def inputs_met(state: State) -> NDArray[np.bool_]:
    return state["rows0"].diagonal() > 0


def narrowed(state: State, inputs: Any) -> State:
    """The same network, for data in which only these inputs are ever anything but 0."""
    return state | {
        "weights0": state["weights0"][inputs],
        "mean0": state["mean0"][inputs],
        "square0": state["square0"][-len(inputs) :],  # it goes by axes, the flattest first
        "rows0": state["rows0"][np.ix_(inputs, inputs)],
    }


def widened(state: State, inputs: Any, whole: State) -> State:
    """Undoes `narrowed`. The other inputs are as in `whole`."""
    wide = {key: whole[key].copy() for key in ("weights0", "mean0", "square0", "rows0")}
    wide["weights0"][inputs], wide["mean0"][inputs] = state["weights0"], state["mean0"]
    wide["square0"][-len(inputs) :] = state["square0"]
    wide["rows0"][np.ix_(inputs, inputs)] = state["rows0"]
    return state | wide


def weights_of(state: State) -> list[Floats]:
    return [state[f"weights{at}"] for at in range(LAYERS)]


def mean_state(states: Sequence[State]) -> State:
    return {key: np.mean([state[key] for state in states], axis=0) for key in states[0]}


class Network:
    """It learns in a copy of the state."""

    def __init__(self, state: State) -> None:
        self.state = {key: np.where(abs(value) > _TINY, value, 0) for key, value in state.items()}
        self._weights = weights_of(self.state)
        self._axes = [
            [np.linalg.eigh(state[f"{side}{at}"])[1] for side in ("rows", "columns")]
            for at in range(LAYERS)
        ]

    def __call__(self, inputs: Floats) -> Floats:
        return self._activations(inputs)[-1][:, 0]

    def gradients(self, minibatch: Minibatch) -> list[Floats]:
        *below, outputs = self._activations(minibatch.inputs)
        slopes, found = minibatch.slope(outputs[:, 0])[:, None], []
        for at in reversed(range(LAYERS)):
            inputs = below[at]
            is_shared = isinstance(inputs, SharedInputs)
            found.append(inputs.transposed_times(slopes) if is_shared else inputs.T @ slopes)
            if at:
                slopes = np.dot(slopes, self._weights[at].T)
                slopes *= below[at] > 0
        return found[::-1]

    def ascend(self, minibatches: Iterable[Minibatch], rate: float) -> None:
        """One step, up the sum of the minibatches' objectives."""
        gradients = [
            reduce(np.add, each) for each in zip(*map(self.gradients, minibatches), strict=True)
        ]
        state = self.state
        state["steps"] += 1
        steps = float(state["steps"])
        rate *= (1 - _BETA2**steps) ** 0.5 / (1 - _BETA1**steps)
        for at, (gradient, (left, right)) in enumerate(zip(gradients, self._axes, strict=True)):
            _blend(state[f"rows{at}"], gradient @ gradient.T, _BETA2)
            _blend(state[f"columns{at}"], gradient.T @ gradient, _BETA2)
            mean = _blend(state[f"mean{at}"], gradient, _BETA1)
            square = _blend(state[f"square{at}"], (left.T @ gradient @ right) ** 2, _BETA2)
            # The floor keeps rounding errors from being blown up along axes that no data takes.
            floor = 1e-6 * square.mean() + 1e-20
            step = (left.T @ mean @ right / np.sqrt(square + floor)).clip(-1, 1)
            self._weights[at] += rate * (left @ step @ right.T)

    def _activations(self, inputs: Any) -> list[Any]:
        found = [inputs]
        for matrix in self._weights[:-1]:
            sums = found[-1] @ matrix
            found.append(sums.clip(0, np.inf, out=sums))  # thrice as quick as `maximum`
        return [*found, found[-1] @ self._weights[-1]]


def _blend(average: Floats, latest: Floats, memory: float) -> Floats:
    average += (1 - memory) * (latest - average)
    return average
