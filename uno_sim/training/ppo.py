"""Learning from experience: a clipped policy gradient (PPO) against a critic's estimates (GAE)."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from uno_sim.jit.vectors import WEIGHT_BITS
from uno_sim.strategies._policy.network import SHAPES, Weights
from uno_sim.strategies._policy.situation_v1 import ONE
from uno_sim.training.networks import (
    Floats,
    Network,
    State,
    new_state,
    random_weights,
    weights_of,
)
from uno_sim.training.trajectories import MOVE, POSITION, SITUATION, Trajectories, softmax

GAE_LAMBDA = 0.6  # how far a move is judged by what came later, and not by the critic
CLIP = 0.3
CRITIC_SHARE = 0.5
_SURE = 4  # a choice that had a chance of 1 - x is learned from with the chance _SURE * x
_BLOCK = 1024  # rows that stay in the processor's cache
_MAX_WEIGHT = 16  # so that a layer's sum stays far inside 32 bits


class ActorCritic(NamedTuple):
    policy: State  # scores a situation with a move
    critic: State  # the log odds of winning from a position


@dataclass(frozen=True)
class Hyperparameters:
    batch: int  # decisions to a step
    rate: float
    temperature: float  # the chance of winning that one nat of a choice's entropy is worth
    policy_share: float = 1  # of the rate


def new_model(start: Weights | None, rng: np.random.Generator) -> ActorCritic:
    widths = (*SHAPES["hidden"], 1)
    policy = random_weights((SITUATION + MOVE, *widths), rng)
    if start:
        first = np.vstack([start["situation"], start["move"]])
        policy = [each / 2**WEIGHT_BITS for each in (first, start["hidden"], start["score"])]
    return ActorCritic(new_state(policy), new_state(random_weights((POSITION, *widths), rng)))


def playing_weights(model: ActorCritic) -> Weights:
    first, hidden, score = (
        np.rint(matrix.clip(-_MAX_WEIGHT, _MAX_WEIGHT) * 2**WEIGHT_BITS).astype(np.int16)
        for matrix in weights_of(model.policy)
    )
    return dict(zip(SHAPES, (first[:SITUATION], first[SITUATION:], hidden, score), strict=True))


def without_unmet_features(model: ActorCritic) -> ActorCritic:
    """A feature that never came up, as of a match in lone games, loses its random weights."""
    met = model.policy["rows0"].diagonal()[:, None] > 0
    return model._replace(policy=model.policy | {"weights0": model.policy["weights0"] * met})


def learn(
    model: ActorCritic, data: Trajectories, hyper: Hyperparameters, rng: np.random.Generator
) -> ActorCritic:
    """One pass over the trajectories."""
    if not len(data):
        return model
    policy, critic = Network(model.policy), Network(model.critic)
    values = expit(np.concatenate([critic(_scaled(block)) for block in _blocks(data.positions)]))
    gains = advantages(values, data.won, data.is_last)
    targets = values + gains
    # A choice that was all but certain teaches little: most are left out, and the rest weigh more.
    kept = np.clip(_SURE * (1 - data.chance), 0.02, 1)
    weight = (rng.random(len(data), np.float32) < kept) / kept
    for batch in np.array_split(rng.permutation(len(data)), max(len(data) // hyper.batch, 1)):
        judged = _blocks(batch[: int(len(batch) * CRITIC_SHARE) + 1])
        critic.ascend((_CriticMinibatch(data, part, targets[part]) for part in judged), hyper.rate)
        if len(batch := batch[weight[batch] > 0]):
            minibatches = (
                _PolicyMinibatch(data, part, gains[part], weight[part], hyper.temperature)
                for part in _blocks(batch, _BLOCK // 3)
            )
            policy.ascend(minibatches, hyper.rate * hyper.policy_share)
    return ActorCritic(policy.state, critic.state)


def advantages(values: Floats, won: NDArray[np.bool_], is_last: NDArray[np.bool_]) -> Floats:
    """For each decision, the later TD errors in that episode, discounted by GAE_LAMBDA."""
    gains = np.where(is_last, won, np.roll(values, -1)) - values
    fade, reach = np.float32(GAE_LAMBDA) * ~is_last, 1
    while fade.max() > 1e-4:
        gains[:-reach] += fade[:-reach] * gains[reach:]
        fade[:-reach] *= fade[reach:]
        reach *= 2
    return gains


def _scaled(features: NDArray[np.int16]) -> Floats:
    return features * np.float32(1 / ONE)


def _blocks(rows: NDArray[Any], size: int = _BLOCK) -> list[NDArray[Any]]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]


class _CriticMinibatch:
    """The critic's minibatch: some positions, with a better estimate of the chance of winning."""

    def __init__(self, data: Trajectories, batch: NDArray[Any], targets: Floats) -> None:
        self.inputs, self._targets = _scaled(data.positions.take(batch, axis=0)), targets

    def slope(self, log_odds: Floats) -> Floats:
        return self._targets - expit(log_odds)


class _PolicyMinibatch:
    """The policy's minibatch: some decisions, with a row of inputs for each of their options."""

    def __init__(
        self,
        data: Trajectories,
        batch: NDArray[Any],
        gain: Floats,
        weight: Floats,
        temperature: float,
    ) -> None:
        count = self._count = data.count[batch]
        self._first = np.cumsum(count) - count
        self._chosen, self._chance = self._first + data.chosen[batch], data.chance[batch]
        self._gain, self._weight, self._temperature = gain, weight, temperature
        options = np.arange(count.sum()) + (data.first[batch] - self._first).repeat(count)
        situations = data.positions[batch, :SITUATION].repeat(count, axis=0)
        self.inputs = _scaled(np.hstack([situations, data.moves.take(options, axis=0)]))

    def slope(self, scores: Floats) -> Floats:
        first, count, gain = self._first, self._count, self._gain
        chances = softmax(scores, first, count)
        ratio = chances[self._chosen] / self._chance
        pull = np.where((ratio - 1) * np.sign(gain) < CLIP, gain * ratio.clip(max=2), 0)
        surprise = -np.log(chances + 1e-12)
        entropy = np.add.reduceat(chances * surprise, first).repeat(count)
        slopes = chances * (self._temperature * (surprise - entropy) - pull.repeat(count))
        slopes[self._chosen] += pull
        return slopes * self._weight.repeat(count)
