"""Some games of a batch can start again, and any environment can be copied in mid-game."""

import copy
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from envs.agents import LEAVING, EveryFifth, by_every_feature
from gymnasium.utils.env_checker import data_equivalence

from uno_sim import BatchStrategy, InputError, Strategy, memory
from uno_sim.envs import UnoAECEnv, UnoEnv, UnoVectorEnv
from uno_sim.players.simulator import snapshot


def play(env, observation, steps):
    """What the environment gives in so many steps, through as many episodes as it takes."""
    seen = []
    for _ in range(steps):
        if isinstance(env, UnoAECEnv):
            env.agents or env.reset()
            observation, _, terminated, truncated, _ = last = env.last()
            env.step(None if terminated or truncated else by_every_feature(observation))
        else:
            observation, _, terminated, truncated, _ = last = env.step(
                by_every_feature(observation)
            )
            if isinstance(env, UnoEnv) and (terminated or truncated):
                observation = env.reset()[0]
        seen.append(last)
    return observation, seen


def rows(observations, chosen):
    return {key: each[chosen] for key, each in observations.items()}


def test_a_reset_mask_starts_those_games_and_leaves_the_others():
    env, twin = (UnoVectorEnv(6, "random", rules="official") for _ in range(2))
    mask, seeds = np.array([1, 0, 0, 1, 0, 0], bool), list(range(6))
    before, _ = play(env, env.reset(seed=seeds)[0], 5)
    play(twin, twin.reset(seed=seeds)[0], 5)
    options = {"reset_mask": mask}
    after, _ = env.reset(seed=100, options=options)
    assert options == {"reset_mask": mask}  # Gymnasium's wrappers read it next
    for slot in (0, 3):
        alone = UnoEnv("random", rules="official").reset(seed=100 + slot)[0]
        assert data_equivalence(rows(after, slot), alone, exact=True)
    assert data_equivalence(rows(after, ~mask), rows(before, ~mask), exact=True)
    later, unreset = play(env, after, 80)[0], play(twin, before, 80)[0]
    assert data_equivalence(rows(later, ~mask), rows(unreset, ~mask), exact=True)


def test_a_game_that_is_reset_by_hand_is_not_started_again():
    env = gymnasium.wrappers.vector.RecordEpisodeStatistics(UnoVectorEnv(3, "random"))
    singles = gymnasium.vector.SyncVectorEnv([lambda: UnoEnv("random")] * 3)
    observations, ends = env.reset(seed=[7, 8, 9])[0], 0
    assert data_equivalence(observations, singles.reset(seed=[7, 8, 9])[0], exact=True)
    while ends < 12:
        actions = by_every_feature(observations)
        assert (env.unwrapped.action_masks() == observations["action_mask"]).all()
        observations, rewards, over, _, _ = env.step(actions)
        expected = singles.step(actions)
        assert data_equivalence(observations, expected[0], exact=True)
        assert (rewards.tolist(), over.tolist()) == (expected[1].tolist(), expected[2].tolist())
        ends += over.sum()
        if over.any() and ends % 2:
            observations, _ = env.reset(options={"reset_mask": over.copy()})
            singles.reset(options={"reset_mask": over.copy()})
    assert env.episode_count == ends


def test_one_seed_forgets_a_list_of_them():
    env = UnoVectorEnv(3, "random")
    first = env.reset(seed=1)[0]
    env.reset(seed=np.array([4, 5, 6]))
    assert data_equivalence(env.reset(seed=np.int64(1))[0], first, exact=True)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"options": {"reset_mask": [0, 1, 2]}}, "True or False for each of the 3"),
        ({"options": {"reset_mask": [True]}}, "True or False for each of the 3"),
        ({"options": {"reset_masks": [True] * 3}}, "Did you mean 'reset_mask'"),
        ({"seed": [1, 2]}, "3, not 2"),
        ({"seed": [1, -2, 3]}, "seed: .* at least 0"),
    ],
)
def test_a_wrong_reset_is_refused_and_changes_nothing(keys, message):
    env = UnoVectorEnv(3, "random", render_mode="ansi")
    env.reset(seed=1)
    before = env.render()
    with pytest.raises(InputError, match=message):
        env.reset(**keys)
    assert env.render() == before


def test_the_first_reset_is_of_all_the_games():
    with pytest.raises(InputError, match="reset first, for all"):
        UnoVectorEnv(2, "random").reset(options={"reset_mask": [True, False]})


class Counter(Strategy):
    """Its choices follow from how many it has made."""

    asked: int = memory(0)

    def score(self, view, card):
        self.asked += 1
        return self.asked * 7 % 5


class CompiledCounter(Counter):
    compiled = True


class Diarist(Strategy):
    cards = memory([])

    def score(self, view, card):
        self.cards.append(card)
        return len(self.cards) * 7 % 5


class BatchCounter(BatchStrategy):
    asked: int = memory(0)

    def score(self, views, cards):
        self.asked[views.slot] += 1
        return (self.asked[views.slot] * 7 + cards) % 5


REMEMBERING = [Counter, CompiledCounter, Diarist, BatchCounter]
RULES = {"house_rules": [EveryFifth], "target": 100}
ENVIRONMENTS = {
    "single": lambda: UnoEnv(REMEMBERING, rules=RULES, matches=True, observation_version=2),
    "batch": lambda: UnoVectorEnv(70, [CompiledCounter, BatchCounter], matches=True),
    "turns": lambda: UnoAECEnv(seats=3, rules=LEAVING | RULES, observation_version=2),
}


@pytest.mark.parametrize("make", ENVIRONMENTS.values(), ids=ENVIRONMENTS)
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_as_the_original_does_and_apart_from_it(make, clone):
    env = clone(make())
    start = env.reset(seed=1)
    observation, _ = play(env, start and start[0], 7)
    twin = clone(env)
    expected = play(env, observation, 120)[1]
    del env
    assert data_equivalence(play(twin, observation, 120)[1], expected, exact=True)
    assert any(np.any(terminated) for _, _, terminated, *_ in expected)


def test_a_pickle_goes_on_in_another_process_without_the_opponents_file(tmp_path):
    source = "from uno_sim import *\nclass Bot(Strategy):\n  n: int = memory(0)\n"
    source += "  def score(self, view, card):\n    self.n += 1\n    return self.n * 7 % 5\n"
    (tmp_path / "bot.py").write_text(source)
    env = UnoVectorEnv(3, tmp_path / "bot.py")
    play(env, env.reset(seed=1)[0], 4)
    pickled = pickle.dumps(env)
    (tmp_path / "bot.py").unlink()
    steps = "[env.step(env.action_masks().argmax(1))[0]['observation'].sum() for _ in range(50)]"
    script = f"import pickle, sys; env = pickle.load(sys.stdin.buffer); print({steps})"
    ran = subprocess.run([sys.executable, "-c", script], input=pickled, capture_output=True)
    assert ran.stdout.decode().strip() == str(eval(steps, {"env": env})), ran.stderr.decode()


def test_games_pickled_in_another_layout_are_dropped_with_a_warning(monkeypatch):
    env = UnoEnv("random")
    first = env.reset(seed=1)
    pickled = pickle.dumps(env)
    monkeypatch.setattr(snapshot, "_LAYOUT", "another")
    with pytest.warns(UserWarning, match="another version of uno-sim"):
        env = pickle.loads(pickled)
    with pytest.raises(InputError, match="reset first"):
        env.step(54)
    assert data_equivalence(env.reset(seed=1), first, exact=True)
