"""The arithmetic of learning, each part against a slow and plain version."""

import numpy as np
import pytest

from uno_sim.optimise.training import ppo
from uno_sim.optimise.training.config import FEATURES
from uno_sim.optimise.training.networks import Network, new_state, random_weights
from uno_sim.optimise.training.rounds import STAGES, stage_end
from uno_sim.optimise.training.trajectories import Trajectories


def made_up_trajectories(rng, decisions=12, features=FEATURES[1]):
    count = rng.integers(2, 5, decisions)
    return Trajectories(
        positions=rng.integers(0, 256, (decisions, features.position), np.int16),
        row=np.arange(decisions),
        is_last=np.arange(decisions) % 4 == 3,
        ends_game=np.arange(decisions) % 2 == 1,
        reward=np.float32(np.arange(decisions) < 4),
        scale=np.ones(decisions, np.float32),
        first=np.cumsum(count) - count,
        count=count,
        chosen=rng.integers(count),
        chance=1 / count,
        moves=rng.integers(0, 256, (count.sum(), features.move), np.int16),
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


def test_a_game_of_a_match_is_rewarded_with_the_chance_that_it_leaves():
    """Of two games each, the first is won by whoever has the lead in the second."""
    rng, features = np.random.default_rng(5), FEATURES[2]
    in_match, lead = features.match_columns[0], features.match_columns[6]
    data = made_up_trajectories(rng, 4000, features)
    second, won = np.arange(4000) % 4 >= 2, (rng.random(1000) < 0.5).repeat(4)
    data.positions[:] = 0
    data.positions[:, in_match], data.positions[:, lead] = 256, second * np.where(won, 256, -256)
    data.positions[-4:] = 0  # lone games
    data.reward[:] = won
    state, hyper = ppo.new_model(features, None, rng).match_critic, ppo.Hyperparameters(1, 0.02, 0)
    for _ in range(40):
        state, at_start, reward = ppo._judge_games(features, state, data, hyper, rng)
    assert reward[:-4] == pytest.approx(data.reward[:-4], abs=0.05)
    assert at_start[:-4][~second[:-4]] == pytest.approx(0, abs=0.3)
    assert (at_start[-4:] == 0).all()
    assert (reward[-4:] == won[-4:]).all()


@pytest.mark.parametrize("features", FEATURES.values(), ids=FEATURES)
def test_the_gradient_is_that_of_the_policys_objective(features):
    rng = np.random.default_rng(2)
    data = made_up_trajectories(rng, features=features)
    gain, weight = rng.normal(size=12), 1 + rng.random(12)
    model = ppo.new_model(features, None, rng)
    policy, read = model.policy, ppo._Columns.to_read(features, model, data)
    minibatch = ppo._PolicyMinibatch(read, data, np.arange(12), gain, weight, temperature=0.3)
    state = {key: value.astype(float) for key, value in policy.items()}
    situations = data.positions[:, : features.situation].repeat(data.count, axis=0)
    inputs = np.hstack([situations, data.moves]) / 256

    def objective(state):
        total = 0
        for at, scores in enumerate(np.split(Network(state)(inputs), data.first[1:])):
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


def test_leaving_out_the_inputs_that_are_always_0_changes_nothing_that_is_learned(monkeypatch):
    rng, features = np.random.default_rng(4), FEATURES[2]
    data = made_up_trajectories(rng, 600, features)
    data.positions[:, 20:], data.moves[:, 10:] = 0, 0
    start, hyper = ppo.new_model(features, None, rng), ppo.Hyperparameters(200, 0.01, 0.01)
    start = ppo.learn(features, start, data, hyper, rng)  # so that its axes are settled

    def learned():
        return ppo.learn(features, start, data, hyper, np.random.default_rng(0)).policy["weights0"]

    narrow = learned()
    monkeypatch.setattr(ppo, "inputs_met", lambda state: np.ones(len(state["rows0"]), bool))
    moved = abs(narrow - start.policy["weights0"])
    assert np.flatnonzero(moved.any(axis=1)).size == 30
    assert abs(narrow - learned()).mean() < 0.1 * moved.mean()


@pytest.mark.parametrize("total", [1, 7, 20, 21, 1_000_003])
def test_the_stages_reach_the_total(total):
    ends = [0]
    while ends[-1] < total:
        ends.append(stage_end(ends[-1], total))
        assert ends[-1] > ends[-2]
    assert (ends[-1], len(ends) - 1) == (total, min(total, STAGES))
