"""The libraries' own tests, and what they leave open."""

import runpy
import sys
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from pettingzoo.test import api_test, seed_test

from uno_sim import HouseRule, InputError, Strategy, StrategyError
from uno_sim.envs import ACTION_NAMES, UnoAECEnv, UnoEnv, UnoVectorEnv

NAME = "uno_sim.envs:uno_sim/Uno-v1"
EVERYTHING = {"jump_in": "all", "stacking": "any", "seven_zero": True, "draw_four": "challenge"}
TABLES = [
    {},
    {"seats": 4, "rules": "official"},
    {"seats": 10, "rules": EVERYTHING | {"decks": 8}, "traits": {"reflex": 0.5}},
    {"seats": 3, "rules": {"target": 60}, "matches": True},
    {"seats": 4, "rules": {"preset": "no_mercy", "partners": True}, "observation_version": 2},
    {"seats": 3, "rules": {"play_on": True, "sets": True}, "observation_version": 2},
    {"seats": 3, "rules": "flip"},
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("table", [*TABLES, {"rules": {"max_turns": 1}}])
def test_pettingzoo_passes_it(table):
    api_test(UnoAECEnv(**table), num_cycles=300)
    seed_test(lambda: UnoAECEnv(**table), num_cycles=100)


@pytest.mark.filterwarnings("ignore:An illegal action")  # it samples without the mask
@pytest.mark.filterwarnings("error:.*WARN")
@pytest.mark.parametrize("table", TABLES)
def test_gymnasium_passes_it(table):
    check_env(
        gymnasium.make(NAME, opponents="random", **table).unwrapped, skip_render_check=bool(table)
    )


@pytest.mark.filterwarnings("ignore:.*Using the latest versioned environment `uno_sim/Uno-v1`")
@pytest.mark.filterwarnings("error:.*out of date")
@pytest.mark.parametrize(("name", "actions"), [("Uno", 69), ("Uno-v1", 69), ("Uno-v2", 135)])
def test_under_classic_rules_only_the_second_name_gives_version_2(name, actions):
    name = f"uno_sim.envs:uno_sim/{name}"
    env = gymnasium.make(name)
    assert env.action_space.n == gymnasium.make(env.spec).action_space.n == actions
    for mode in (None, "sync"):
        assert gymnasium.make_vec(name, 2, mode).single_action_space.n == actions


def first_legal(observation):
    return observation["action_mask"].argmax(axis=-1)


def steps_of(env, seed):
    observations, _ = env.reset(seed=seed)
    steps = []
    for _ in range(60):
        steps.append(env.step(first_legal(observations)))
        observations = steps[-1][0]
    return steps


def test_a_seed_repeats_a_batch_whatever_was_played_before():
    env = gymnasium.make_vec(NAME, 70, opponents="random")
    first, other, again = (steps_of(env, seed) for seed in (1, 2, 1))
    assert isinstance(env, UnoVectorEnv)
    assert all(observations in env.observation_space for observations, *_ in first)
    assert data_equivalence(first, again, exact=True)
    assert not data_equivalence(first, other)


def test_a_batch_of_one_is_the_single_environment():
    one, batch = UnoEnv("random", seats=3), UnoVectorEnv(1, "random", seats=3)
    (observation, _), (rows, _) = one.reset(seed=5), batch.reset(seed=5)
    ends = 0
    while ends < 10:
        assert all((observation[key] == rows[key][0]).all() for key in rows)
        assert (one.action_masks() == observation["action_mask"]).all()
        observation, reward, over, _, _ = one.step(first_legal(observation))
        rows, rewards, terminated, _, _ = batch.step(first_legal(rows))
        assert (reward, over) == (rewards[0], terminated[0])
        if over:
            ends += 1
            observation, rows = one.reset()[0], batch.step([0])[0]


@pytest.mark.parametrize("table", [{"opponents": "random"}, {"opponents": None, "reward_seat": 1}])
def test_gymnasiums_own_wrapper_counts_the_episodes(table):
    env = gymnasium.wrappers.vector.RecordEpisodeStatistics(UnoVectorEnv(40, **table), 10**4)
    steps = steps_of(env, 1)
    assert len(env.return_queue) == sum(terminated.sum() for _, _, terminated, *_ in steps) > 20
    assert sum(env.return_queue) == sum(rewards.sum() for _, rewards, *_ in steps) > 0
    if "reward_seat" in table:
        assert all((rewards == info["rewards"][:, 1]).all() for _, rewards, *_, info in steps)


@pytest.mark.parametrize("mode", list(AutoresetMode))
def test_a_batch_limits_steps_and_resets_as_gymnasiums_own_does(mode):
    keys = {"opponents": "random", "rules": {"hand_size": 3}, "max_episode_steps": 4}
    ours = gymnasium.make_vec(NAME, 5, autoreset_mode=mode, **keys)
    theirs = gymnasium.make_vec(NAME, 5, "sync", {"autoreset_mode": mode}, **keys)
    assert ours.metadata["autoreset_mode"] is mode
    rows, _ = ours.reset(seed=list(range(5)))
    theirs.reset(seed=0)
    ends = np.zeros(2, int)
    for _ in range(40):
        (*found, info), (*wanted, told) = (env.step(first_legal(rows)) for env in (ours, theirs))
        np.testing.assert_equal(found, wanted)
        np.testing.assert_equal(info["seat"], told["seat"])
        rows, over = found[0], found[2] | found[3]
        ends += found[2].sum(), found[3].sum()
        if over.any() and mode is AutoresetMode.SAME_STEP:
            np.testing.assert_equal(list(info["final_obs"]), list(told["final_obs"]))
            for key in ("seat", "_seat"):
                np.testing.assert_equal(info["final_info"][key] * over, told["final_info"][key])
        if over.any() and mode is AutoresetMode.DISABLED:
            with pytest.raises(InputError, match="is over, and autoreset_mode is disabled"):
                ours.step(first_legal(rows))
            rows, _ = ours.reset(options={"reset_mask": over})
            theirs.reset(options={"reset_mask": over})
    assert ends.all()


@pytest.mark.parametrize("keys", [{"autoreset_mode": "soon"}, {"max_episode_steps": 0}])
def test_a_wrong_argument_of_make_vec_is_named(keys):
    with pytest.raises(InputError, match=next(iter(keys))):
        gymnasium.make_vec(NAME, 2, **keys)


def test_the_sb3_adapter_tells_of_each_new_episode(monkeypatch):
    """Without PyTorch: the stand-in has the little of its base class that is used."""

    class VecEnv:
        def __init__(self, num_envs, *_):
            self.num_envs, self._seeds, self._reset_seeds = num_envs, list(range(num_envs)), list

    stand_in = SimpleNamespace(VecEnv=VecEnv)
    monkeypatch.setitem(sys.modules, "stable_baselines3.common.vec_env", stand_in)
    env, seats = runpy.run_module("uno_sim.envs.sb3")["UnoVecEnv"](8, "random"), set()
    env.reset()
    for _ in range(100):
        told = [info["seat"] for info in env.reset_infos]
        env.step_async(env.action_masks().argmax(axis=1))
        assert [info["seat"] for info in env.step_wait()[3]] == told
        seats.add(tuple(told))
    assert len(seats) > 5


def test_the_second_name_makes_version_2():
    name = NAME.replace("v1", "v2")
    one = gymnasium.make(name, opponents="random", rules="no_mercy")
    batch = gymnasium.make_vec(name, 3, opponents="random", rules="no_mercy")
    assert one.action_space == batch.single_action_space == gymnasium.spaces.Discrete(135)
    assert batch.reset(seed=1)[0] in batch.observation_space


@pytest.mark.parametrize("make", [UnoEnv, UnoAECEnv, lambda **keys: UnoVectorEnv(1, **keys)])
@pytest.mark.parametrize(("typed", "meant"), [("false", False), ("No", False), ("true", True)])
def test_a_flag_given_as_text_is_read(make, typed, meant):
    assert make(matches=typed)._episodes.set_up.matches is meant


def test_a_picture_changes_with_the_game():
    """Stable-Baselines3 asks for this mode whenever it makes an environment by its name."""
    env = gymnasium.make(NAME, opponents="random", render_mode="rgb_array")
    observation, _ = env.reset(seed=np.int64(1))
    first = env.render()
    env.step(first_legal(observation))
    assert (first.shape, first.dtype) == ((400, 640, 3), np.uint8)
    assert (first != env.render()).any()
    batch = UnoVectorEnv(2, "random", render_mode="rgb_array")
    batch.reset(seed=[1, 2])
    assert [(frame == first).all() for frame in batch.render()] == [True, False]


def test_an_illegal_action_is_replaced_and_reported():
    env = UnoVectorEnv(2, "random", rules="official", seat=0)
    observations, _ = env.reset(seed=1)
    actions = [first_legal(observations)[0], ACTION_NAMES.index("swap with seat 9")]
    with pytest.warns(UserWarning, match="illegal action"):
        assert env.step(actions)[-1]["illegal"].tolist() == [False, True]


@pytest.mark.parametrize(
    ("action", "message"),
    [(69, "not 69"), (-1, "not -1"), (1.0, "whole"), (None, "whole"), ([1, 2], "1, not 2")],
)
def test_what_is_no_action_is_refused_and_changes_nothing(action, message):
    env = UnoEnv("random", render_mode="ansi")
    env.reset(seed=1)
    before = env.render()
    with pytest.raises(InputError, match=message):
        env.step(action)
    assert env.render() == before
    assert "hand:" in before


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: UnoEnv("randon"), "Did you mean 'random'"),
        (lambda: UnoEnv([]), "at least one opponent"),
        (lambda: UnoEnv(None), "self-play"),
        (lambda: UnoEnv(["random"] * 3, seats=3), "don't fit in 3 seats"),
        (lambda: UnoEnv(seats=[2, 3]), "one number of seats"),
        (lambda: UnoEnv(seat=2), "seat: .* from 0 to 1"),
        (lambda: UnoEnv(render_mode="video"), "render_mode"),
        (lambda: UnoEnv(matches="perhaps"), "matches: 'perhaps' is neither true nor false"),
        (lambda: UnoEnv(observation_version=3), "observation_version: .* from 1 to 2"),
        (lambda: UnoVectorEnv(2, reward_seat=0), "reward_seat is for opponents=None"),
        (lambda: UnoVectorEnv(2, None, reward_seat=2), "reward_seat: .* from 0 to 1"),
        (lambda: UnoEnv("random").step(0), "reset first"),
        (lambda: UnoVectorEnv(0), "num_envs"),
        (lambda: UnoAECEnv(rules={"stackng": "any"}), "Did you mean 'stacking'"),
        (lambda: UnoAECEnv(traits={"reflex": 50}), "0.5"),
        (lambda: UnoAECEnv(seats=10, rules={"hand_size": 30}), "can't be dealt"),
    ],
)
def test_a_wrong_argument_is_explained(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_an_opponent_that_fails_is_named_and_ends_the_episode():
    class Broken(Strategy):
        def lay(self, view):
            raise ValueError("no idea")

    env = UnoVectorEnv(50, Broken, rules="official")
    with pytest.raises(StrategyError, match="Broken raised ValueError: no idea"):
        env.reset(seed=1)
    with pytest.raises(InputError, match="reset first"):
        env.step(np.zeros(50, int))


def test_a_house_rule_that_fails_in_mid_step_is_named():
    class Late(HouseRule):
        def before_turn(self, table):
            assert table.turns < 9, "too late"

    env = UnoVectorEnv(130, None, rules={"house_rules": [Late]}, observation_version=2)
    with pytest.raises(StrategyError, match="house rule Late raised AssertionError: too late"):
        steps_of(env, 1)


def test_a_step_reports_every_game_however_many_end_in_it():
    """Most of these games offer no choice, and more end at once than the engine has rows for."""
    rules = {"hand_size": 2, "max_turns": 1, "target": 2000}
    env = UnoVectorEnv(130, "random", seats=6, rules=rules, matches=True)
    observations, _ = env.reset(seed=1)
    heard, playing, most = [[] for _ in range(130)], np.ones(130, bool), 0
    while playing.any():
        observations, _, terminated, _, info = env.step(first_legal(observations))
        most = max(most, sum(map(len, info["games"])))
        for slot in playing.nonzero()[0]:
            heard[slot] += info["games"][slot]
            if terminated[slot]:
                assert [game["number"] for game in heard[slot]] == list(range(len(heard[slot])))
                points = np.sum([game["points"] for game in heard[slot]], axis=0)
                assert points.tolist() == info["totals"][slot].tolist()
        playing &= ~terminated
    assert most > 9 * 130
