"""Learning from experience: a clipped policy gradient (PPO) against a critic's estimates (GAE).

A match is too long to learn from as a whole. So with the full set of features, a *match critic*
learns the chance of winning it from the totals, and each game is rewarded with the chance that it
leaves.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from uno_sim.jit.vectors import WEIGHT_BITS
from uno_sim.optimise.training.config import Features
from uno_sim.optimise.training.networks import (
    Floats,
    Network,
    SharedInputs,
    State,
    inputs_met,
    narrowed,
    new_state,
    random_weights,
    weights_of,
    widened,
)
from uno_sim.optimise.training.trajectories import Trajectories, softmax
from uno_sim.strategies._policy.network import ONE, Weights

GAE_LAMBDA = 0.6  # how far a move is judged by what came later, and not by the critic
CLIP = 0.3
CRITIC_SHARE = 0.5
_SURE = 4  # a choice that had a chance of 1 - x is learned from with the chance _SURE * x
_MATCH_LAYERS, _MATCH_BATCH = (32, 16), 512
_MAX_WEIGHT = 16  # so that a layer's sum stays far inside 32 bits


class ActorCritic(NamedTuple):
    policy: State  # scores a situation with a move
    critic: State  # the log odds of winning from a position, less those at the game's start
    match_critic: State  # the log odds of winning a match from its totals; may be empty


@dataclass(frozen=True)
class Hyperparameters:
    batch: int  # decisions to a step
    rate: float
    temperature: float  # the chance of winning that one nat of a choice's entropy is worth
    policy_share: float = 1  # of the rate


class _Columns(NamedTuple):
    """The features that the networks read. At any one table, half of the full set are always 0."""

    position: NDArray[np.int64]
    situation: NDArray[np.int64]
    move: NDArray[np.int64]
    policy: NDArray[np.int64]  # those two, as the policy numbers its inputs
    # Not for the small set: quicker ways round differently, which would change what a seed trains.
    saves_work: bool

    @property
    def block(self) -> int:
        """Rows at a time: enough to spread NumPy's overhead, yet few enough for the cache."""
        return 2048 if self.saves_work else 1024

    @classmethod
    def to_read(cls, features: Features, model: ActorCritic, data: Trajectories) -> "_Columns":
        saves_work, split = bool(features.match_columns), features.situation
        positions = np.bitwise_or.reduce(data.positions)[: features.position] != 0
        moves = np.bitwise_or.reduce(data.moves)[: features.move] != 0
        position = positions | inputs_met(model.critic) | (not saves_work)
        policy = np.append(positions[:split], moves) | inputs_met(model.policy) | (not saves_work)
        masks = position, policy[:split], policy[split:], policy
        position, situation, move, policy = map(np.flatnonzero, masks)
        return cls(position, situation, move, policy, saves_work)


def new_model(features: Features, start: Weights | None, rng: np.random.Generator) -> ActorCritic:
    """`start` may have the critics' weights too, as `critic_weights` gives them."""
    policy = random_weights(
        (features.situation + features.move, *features.shapes["hidden"], 1), rng
    )
    critics = {"critic": random_weights((features.position, *features.critic_layers, 1), rng)}
    if columns := len(features.match_columns):
        critics["match_critic"] = random_weights((columns, *_MATCH_LAYERS, 1), rng)
    if start:
        first = np.vstack([start["situation"], start["move"]])
        policy = [each / 2**WEIGHT_BITS for each in (first, start["hidden"], start["score"])]
        for name, layers in critics.items():
            for at, fresh in enumerate(layers):
                kept = start.get(f"{name}_{at}", fresh[:0])
                layers[at] = kept / 2**WEIGHT_BITS if kept.shape == fresh.shape else fresh
    states = {name: new_state(layers) for name, layers in critics.items()}
    return ActorCritic(new_state(policy), states["critic"], states.get("match_critic", {}))


def playing_weights(features: Features, model: ActorCritic) -> Weights:
    first, hidden, score = map(_in_whole_numbers, weights_of(model.policy))
    matrices = (*np.split(first, [features.situation]), hidden, score)
    return dict(zip(features.shapes, matrices, strict=True))


def critic_weights(model: ActorCritic) -> Weights:
    """A file of the full set has these, so that a training which starts from it need not wait."""
    critics = {"critic": model.critic, "match_critic": model.match_critic}
    return {
        f"{name}_{at}": _in_whole_numbers(matrix)
        for name, state in critics.items()
        if model.match_critic
        for at, matrix in enumerate(weights_of(state))
    }


def _in_whole_numbers(matrix: Floats) -> NDArray[np.int16]:
    return np.rint(matrix.clip(-_MAX_WEIGHT, _MAX_WEIGHT) * 2**WEIGHT_BITS).astype(np.int16)


def without_unmet_features(model: ActorCritic) -> ActorCritic:
    """A feature that never came up, as of a match in lone games, loses its random weights."""
    met = inputs_met(model.policy)[:, None]
    return model._replace(policy=model.policy | {"weights0": model.policy["weights0"] * met})


def learn(
    features: Features,
    model: ActorCritic,
    data: Trajectories,
    hyper: Hyperparameters,
    rng: np.random.Generator,
) -> ActorCritic:
    """One pass over the trajectories."""
    if not len(data):
        return model
    read = _Columns.to_read(features, model, data)
    policy = Network(narrowed(model.policy, read.policy))
    critic = Network(narrowed(model.critic, read.position))
    match_critic, at_start, reward = _judge_games(features, model.match_critic, data, hyper, rng)
    blocks = _blocks(data.row, read.block)
    log_odds = np.concatenate([critic(_inputs(data.positions, b, read.position)) for b in blocks])
    values = expit(at_start + log_odds)
    gains = advantages(values, reward, data.ends_game)
    targets = values + gains
    gains *= data.scale
    # A choice that was all but certain teaches little: most are left out, and the rest weigh more.
    kept = np.clip(_SURE * (1 - data.chance), 0.02, 1)
    weight = (rng.random(len(data), np.float32) < kept) / kept
    for batch in np.array_split(rng.permutation(len(data)), max(len(data) // hyper.batch, 1)):
        judged = _blocks(batch[: int(len(batch) * CRITIC_SHARE) + 1], read.block)
        critic.ascend(
            (
                _CriticMinibatch(
                    _inputs(data.positions, data.row[part], read.position),
                    targets[part],
                    at_start[part],
                    data.scale[part],
                )
                for part in judged
            ),
            hyper.rate,
        )
        if len(batch := batch[weight[batch] > 0]):
            minibatches = (
                _PolicyMinibatch(read, data, part, gains[part], weight[part], hyper.temperature)
                for part in _blocks(batch, read.block // 3)
            )
            policy.ascend(minibatches, hyper.rate * hyper.policy_share)
    return ActorCritic(
        widened(policy.state, read.policy, model.policy),
        widened(critic.state, read.position, model.critic),
        match_critic,
    )


def _judge_games(
    features: Features,
    state: State,
    data: Trajectories,
    hyper: Hyperparameters,
    rng: np.random.Generator,
) -> tuple[State, Floats, Floats]:
    """The match critic after learning; and for each decision, the log odds of winning the match
    as its game began, and the chance as it ended. A lone game has 0 and its own reward."""
    at_start, columns = np.zeros(len(data), np.float32), list(features.match_columns)
    if not state or not (in_match := data.positions[data.row, columns[0]] != 0).any():
        return state, at_start, data.reward
    ends = np.flatnonzero(data.ends_game & in_match)
    standings, network = _inputs(data.positions, data.row[ends], columns), Network(state)
    chances = expit(network(standings)).clip(1e-3, 1 - 1e-3)
    targets = chances + advantages(chances, data.reward[ends], data.is_last[ends])
    for batch in _blocks(rng.permutation(len(ends)), _MATCH_BATCH):
        network.ascend([_CriticMinibatch(standings[batch], targets[batch])], hyper.rate / 2)
    game, reward = np.searchsorted(ends, np.flatnonzero(in_match)), data.reward.copy()
    at_start[in_match] = logit(chances)[game]
    reward[in_match] = np.where(data.is_last[ends], reward[ends], np.roll(chances, -1))[game]
    return network.state, at_start, reward


def advantages(values: Floats, reward: Floats, is_last: NDArray[np.bool_]) -> Floats:
    """For each decision, the later TD errors in that episode, discounted by GAE_LAMBDA."""
    gains = np.where(is_last, reward, np.roll(values, -1)) - values
    fade, reach = np.float32(GAE_LAMBDA) * ~is_last, 1
    while fade.max() > 1e-4:
        gains[:-reach] += fade[:-reach] * gains[reach:]
        fade[:-reach] *= fade[reach:]
        reach *= 2
    return gains


def _inputs(records: NDArray[np.int16], rows: Any, columns: Any) -> Floats:
    inputs = records.take(rows, axis=0).take(columns, axis=1).astype(np.float32)
    inputs *= 1 / ONE
    return inputs


def _blocks(rows: NDArray[Any], size: int) -> list[NDArray[Any]]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]


class _CriticMinibatch:
    """The critic's minibatch: some positions, with a better estimate of the chance of winning."""

    def __init__(
        self, positions: Floats, targets: Floats, at_start: Any = 0, scale: Any = 1
    ) -> None:
        self.inputs, self._targets = positions, targets
        self._at_start, self._scale = at_start, scale

    def slope(self, log_odds: Floats) -> Floats:
        return self._scale * (self._targets - expit(self._at_start + log_odds))


class _PolicyMinibatch:
    """The policy's minibatch: some decisions, with a row of inputs for each of their options."""

    def __init__(
        self,
        read: _Columns,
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
        situations = _inputs(data.positions, data.row[batch], read.situation)
        moves = _inputs(data.moves, options, read.move)
        self.inputs: Floats | SharedInputs
        if read.saves_work:
            self.inputs = SharedInputs(situations, moves, count)
        else:
            self.inputs = np.hstack([situations.repeat(count, axis=0), moves])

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
