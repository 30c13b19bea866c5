"""The arithmetic of learning, each part against a slow and plain version."""

import numpy as np
import pytest

from uno_sim.training import ppo
from uno_sim.training.networks import Network, new_state, random_weights
from uno_sim.training.rounds import STAGES, stage_end
from uno_sim.training.trajectories import MOVE, POSITION, Trajectories, joined


def made_up_trajectories(rng, decisions=12):
    count = rng.integers(2, 5, decisions)
    return Trajectories(
        positions=rng.integers(0, 256, (decisions, POSITION), np.int16),
        is_last=np.arange(decisions) % 4 == 3,
        won=np.arange(decisions) < 4,
        first=np.cumsum(count) - count,
        count=count,
        chosen=rng.integers(count),
        chance=1 / count,
        moves=rng.integers(0, 256, (count.sum(), MOVE), np.int16),
    )


def test_advantages_are_fading_sums_that_stop_at_the_end_of_an_episode():
    rng = np.random.default_rng(1)
    lengths = [1, 3, 70, 2, 1]
    values = rng.random(sum(lengths), np.float32)
    won = np.repeat([True, False, True, False, True], lengths)
    is_last = np.isin(np.arange(len(won)), np.cumsum(lengths) - 1)
    expected = np.zeros(len(won))
    for at in reversed(range(len(won))):
        later = won[at] if is_last[at] else values[at + 1] + ppo.GAE_LAMBDA * expected[at + 1]
        expected[at] = later - values[at]
    assert ppo.advantages(values, won, is_last) == pytest.approx(expected, abs=1e-4)


def test_the_gradient_is_that_of_the_policys_objective():
    rng = np.random.default_rng(2)
    data, gain, weight = made_up_trajectories(rng), rng.normal(size=12), 1 + rng.random(12)
    minibatch = ppo._PolicyMinibatch(data, np.arange(12), gain, weight, temperature=0.3)
    state = {key: value.astype(float) for key, value in ppo.new_model(None, rng).policy.items()}

    def objective(state):
        total = 0
        for at, scores in enumerate(np.split(Network(state)(minibatch.inputs), data.first[1:])):
            chances = np.exp(scores) / np.exp(scores).sum()
            ratio = chances[data.chosen[at]] / data.chance[at]
            total += weight[at] * (gain[at] * ratio - 0.3 * chances @ np.log(chances))
        return total

    for at, gradient in enumerate(Network(state).gradients(minibatch)):
        nudge = 1e-7 * rng.normal(size=gradient.shape)
        nudged = state | {f"weights{at}": state[f"weights{at}"] + nudge}
        rise = objective(nudged) - objective(state)
        assert rise == pytest.approx((gradient * nudge).sum(), rel=1e-3)


def test_a_network_learns_what_no_straight_line_fits():
    rng = np.random.default_rng(3)

    class Minibatch:
        inputs = np.float32([[1, 0, 0], [1, 0, 1], [1, 1, 0], [1, 1, 1]])

        def slope(self, outputs):
            return np.float32([0, 1, 1, 0]) - outputs

    state = new_state(random_weights((3, 16, 8, 1), rng))
    for _ in range(20):
        network = Network(state)
        for _ in range(20):
            network.ascend([Minibatch()], 0.01)
        state = network.state
    assert network(Minibatch.inputs) == pytest.approx([0, 1, 1, 0], abs=0.1)


def test_joined_trajectories_keep_each_decision_with_its_moves():
    rng = np.random.default_rng(4)
    parts = [made_up_trajectories(rng, size) for size in (5, 0, 7)]
    whole = joined(parts)
    chosen = np.vstack([part.moves[part.first + part.chosen] for part in parts])
    assert np.array_equal(whole.moves[whole.first + whole.chosen], chosen)


@pytest.mark.parametrize("total", [1, 7, 20, 21, 1_000_003])
def test_the_stages_reach_the_total(total):
    ends = [0]
    while ends[-1] < total:
        ends.append(stage_end(ends[-1], total))
        assert ends[-1] > ends[-2]
    assert (ends[-1], len(ends) - 1) == (total, min(total, STAGES))
