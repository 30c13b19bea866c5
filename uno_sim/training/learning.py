"""Learning from experience: a clipped policy gradient (PPO) against a critic's estimates (GAE)."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from uno_sim.jit.vectors import WEIGHT_BITS
from uno_sim.strategies._policy.network import SHAPES, Weights
from uno_sim.strategies._policy.situation_v1 import ONE
from uno_sim.training.experience import MOVE, POSITION, SITUATION, Experience, softmax
from uno_sim.training.networks import (
    Floats,
    Network,
    State,
    new_state,
    random_weights,
    weights_of,
)

TRACE = 0.6  # GAE's lambda: how far a move is judged by what came later, and not by the critic
CLIP = 0.3
CRITIC_SHARE = 0.5
_SURE = 4  # a choice that had a chance of 1 - x is learned from with the chance _SURE * x
_BLOCK = 1024  # rows that stay in the processor's cache
_HEAVIEST = 16  # so that a layer's sum stays far inside 32 bits


class Mind(NamedTuple):
    policy: State  # scores a situation with a move
    critic: State  # the log odds of winning from a position


@dataclass(frozen=True)
class Pace:
    batch: int  # decisions to a step
    rate: float
    temperature: float  # the chance of winning that one nat of a choice's entropy is worth
    policy_share: float = 1  # of the rate


def new_mind(start: Weights | None, luck: np.random.Generator) -> Mind:
    widths = (*SHAPES["hidden"], 1)
    policy = random_weights((SITUATION + MOVE, *widths), luck)
    if start:
        first = np.vstack([start["situation"], start["move"]])
        policy = [each / 2**WEIGHT_BITS for each in (first, start["hidden"], start["score"])]
    return Mind(new_state(policy), new_state(random_weights((POSITION, *widths), luck)))


def playing_weights(mind: Mind) -> Weights:
    first, hidden, score = (
        np.rint(matrix.clip(-_HEAVIEST, _HEAVIEST) * 2**WEIGHT_BITS).astype(np.int16)
        for matrix in weights_of(mind.policy)
    )
    return dict(zip(SHAPES, (first[:SITUATION], first[SITUATION:], hidden, score), strict=True))


def without_unmet_features(mind: Mind) -> Mind:
    """A feature that never came up, as of a match in lone games, loses its random weights."""
    met = mind.policy["rows0"].diagonal()[:, None] > 0
    return mind._replace(policy=mind.policy | {"weights0": mind.policy["weights0"] * met})


def learn(mind: Mind, seen: Experience, pace: Pace, luck: np.random.Generator) -> Mind:
    """One pass over the experience."""
    if not len(seen):
        return mind
    policy, critic = Network(mind.policy), Network(mind.critic)
    values = expit(np.concatenate([critic(_scaled(block)) for block in _blocks(seen.positions)]))
    gains = advantages(values, seen.won, seen.is_last)
    targets = values + gains
    # A choice that was all but certain teaches little: most are left out, and the rest weigh more.
    kept = np.clip(_SURE * (1 - seen.chance), 0.02, 1)
    weight = (luck.random(len(seen), np.float32) < kept) / kept
    for batch in np.array_split(luck.permutation(len(seen)), max(len(seen) // pace.batch, 1)):
        judged = _blocks(batch[: int(len(batch) * CRITIC_SHARE) + 1])
        critic.climb((_Verdicts(seen, part, targets[part]) for part in judged), pace.rate)
        if len(batch := batch[weight[batch] > 0]):
            lessons = (
                _Choices(seen, part, gains[part], weight[part], pace.temperature)
                for part in _blocks(batch, _BLOCK // 3)
            )
            policy.climb(lessons, pace.rate * pace.policy_share)
    return Mind(policy.state, critic.state)


def advantages(values: Floats, won: NDArray[np.bool_], is_last: NDArray[np.bool_]) -> Floats:
    """For each decision, the critic's later surprises in that episode, fading by TRACE."""
    gains = np.where(is_last, won, np.roll(values, -1)) - values
    fade, reach = np.float32(TRACE) * ~is_last, 1
    while fade.max() > 1e-4:
        gains[:-reach] += fade[:-reach] * gains[reach:]
        fade[:-reach] *= fade[reach:]
        reach *= 2
    return gains


def _scaled(features: NDArray[np.int16]) -> Floats:
    return features * np.float32(1 / ONE)


def _blocks(rows: NDArray[Any], size: int = _BLOCK) -> list[NDArray[Any]]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]


class _Verdicts:
    """The critic's lesson: some positions, with a better estimate of the chance of winning."""

    def __init__(self, seen: Experience, batch: NDArray[Any], targets: Floats) -> None:
        self.inputs, self._targets = _scaled(seen.positions.take(batch, axis=0)), targets

    def slope(self, log_odds: Floats) -> Floats:
        return self._targets - expit(log_odds)


class _Choices:
    """The policy's lesson: some decisions, with a row of inputs for each of their options."""

    def __init__(
        self,
        seen: Experience,
        batch: NDArray[Any],
        gain: Floats,
        weight: Floats,
        temperature: float,
    ) -> None:
        count = self._count = seen.count[batch]
        self._first = np.cumsum(count) - count
        self._chosen, self._chance = self._first + seen.chosen[batch], seen.chance[batch]
        self._gain, self._weight, self._temperature = gain, weight, temperature
        options = np.arange(count.sum()) + (seen.first[batch] - self._first).repeat(count)
        situations = seen.positions[batch, :SITUATION].repeat(count, axis=0)
        self.inputs = _scaled(np.hstack([situations, seen.moves.take(options, axis=0)]))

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
