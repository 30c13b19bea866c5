"""Stable-Baselines3 itself. `make sb3` installs it, and runs these."""

import numpy as np
import pytest
from envs.agents import PARTNERS, by_every_feature
from manual.pages import DOCS, blocks_of
from manual.reader import Reader

import uno_sim
from uno_sim.envs import UnoEnv

pytestmark = pytest.mark.slow
pytest.importorskip("sb3_contrib", reason="`make sb3` runs these")


def test_the_how_to_trains_an_agent_that_beats_random(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Reader(shrink=False) as reader:
        for language, text in blocks_of(DOCS / "how-to/stable-baselines3.md"):
            reader.follow(language, text.replace("--games", "--jobs 1 --no-report --games"))
    print(reader.printed["tournament"])
    ratings = uno_sim.load("results/tournament").ratings.set_index("player")
    assert ratings.low["agent"] > ratings.high["random"]


@pytest.mark.filterwarnings("ignore:An illegal action")  # it samples without the mask
def test_its_checker_passes_the_environment():
    from stable_baselines3.common.env_checker import check_env

    check_env(UnoEnv("random", render_mode="rgb_array"), skip_render_check=False)


def test_the_adapter_plays_as_make_vec_env_does():
    from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
    from stable_baselines3.common.env_util import make_vec_env

    from uno_sim.envs.sb3 import UnoVecEnv

    for rules, matches in ((PARTNERS, True), ({"max_turns": 40}, False)):
        table = {"opponents": "random", "seats": 4, "rules": rules, "matches": matches}
        theirs = make_vec_env("uno_sim.envs:uno_sim/Uno-v2", 5, seed=3, env_kwargs=table)
        ours = UnoVecEnv(5, **table, observation_version=2, render_mode="rgb_array")
        ours.seed(3)
        observations, ends = ours.reset(), 0
        np.testing.assert_equal(observations, dict(theirs.reset()))
        assert is_masking_supported(ours)
        while ends < 30:
            np.testing.assert_equal(get_action_masks(ours), get_action_masks(theirs))
            actions = by_every_feature(observations)
            observations, rewards, over, infos = ours.step(actions)
            expected = theirs.step(actions)
            for info in expected[3]:
                info.pop("episode", None)  # from the Monitor
            np.testing.assert_equal(
                [observations, rewards, over], [dict(expected[0]), *expected[1:3]]
            )
            np.testing.assert_equal(infos, expected[3])
            assert ours.reset_infos == theirs.reset_infos
            ends += over.sum()
        assert (ours.render() == theirs.render()).all()
