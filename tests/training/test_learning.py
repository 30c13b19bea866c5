"""The arithmetic of learning, each part against a slow and plain version."""

import numpy as np
import pytest

from uno_sim.training import learning
from uno_sim.training.experience import MOVE, POSITION, Experience, joined
from uno_sim.training.networks import Network, new_state, random_weights
from uno_sim.training.rounds import STAGES, stage_end


def made_up_experience(luck, decisions=12):
    count = luck.integers(2, 5, decisions)
    return Experience(
        positions=luck.integers(0, 256, (decisions, POSITION), np.int16),
        is_last=np.arange(decisions) % 4 == 3,
        won=np.arange(decisions) < 4,
        first=np.cumsum(count) - count,
        count=count,
        chosen=luck.integers(count),
        chance=1 / count,
        moves=luck.integers(0, 256, (count.sum(), MOVE), np.int16),
    )


def test_advantages_are_fading_sums_that_stop_at_the_end_of_a_episode():
    luck = np.random.default_rng(1)
    lengths = [1, 3, 70, 2, 1]
    values = luck.random(sum(lengths), np.float32)
    won = np.repeat([True, False, True, False, True], lengths)
    is_last = np.isin(np.arange(len(won)), np.cumsum(lengths) - 1)
    expected = np.zeros(len(won))
    for at in reversed(range(len(won))):
        later = won[at] if is_last[at] else values[at + 1] + learning.TRACE * expected[at + 1]
        expected[at] = later - values[at]
    assert learning.advantages(values, won, is_last) == pytest.approx(expected, abs=1e-4)


def test_the_gradient_is_that_of_the_policys_objective():
    luck = np.random.default_rng(2)
    seen, gain, weight = made_up_experience(luck), luck.normal(size=12), 1 + luck.random(12)
    lesson = learning._Choices(seen, np.arange(12), gain, weight, temperature=0.3)
    state = {
        key: value.astype(float) for key, value in learning.new_mind(None, luck).policy.items()
    }

    def objective(state):
        total = 0
        for at, scores in enumerate(np.split(Network(state)(lesson.inputs), seen.first[1:])):
            chances = np.exp(scores) / np.exp(scores).sum()
            ratio = chances[seen.chosen[at]] / seen.chance[at]
            total += weight[at] * (gain[at] * ratio - 0.3 * chances @ np.log(chances))
        return total

    for at, gradient in enumerate(Network(state).gradients(lesson)):
        nudge = 1e-7 * luck.normal(size=gradient.shape)
        nudged = state | {f"weights{at}": state[f"weights{at}"] + nudge}
        rise = objective(nudged) - objective(state)
        assert rise == pytest.approx((gradient * nudge).sum(), rel=1e-3)


def test_a_network_learns_what_no_straight_line_fits():
    luck = np.random.default_rng(3)

    class Lesson:
        inputs = np.float32([[1, 0, 0], [1, 0, 1], [1, 1, 0], [1, 1, 1]])

        def slope(self, outputs):
            return np.float32([0, 1, 1, 0]) - outputs

    state = new_state(random_weights((3, 16, 8, 1), luck))
    for _ in range(20):
        network = Network(state)
        for _ in range(20):
            network.climb([Lesson()], 0.01)
        state = network.state
    assert network(Lesson.inputs) == pytest.approx([0, 1, 1, 0], abs=0.1)


def test_joined_experience_keeps_each_decision_with_its_moves():
    luck = np.random.default_rng(4)
    parts = [made_up_experience(luck, size) for size in (5, 0, 7)]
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
