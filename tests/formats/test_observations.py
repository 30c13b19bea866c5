"""Version 1 of the observations is as released, so a policy trained outside plays as it did."""

from pathlib import Path

import numpy as np
from formats import seeded


def test_the_same_seeds_and_actions_give_the_released_observations_masks_and_rewards():
    now = seeded.observations()
    with np.load(Path(__file__).parent / "1/observations.npz") as released:
        assert list(now) == list(released)
        for name, stream in now.items():
            np.testing.assert_array_equal(stream, released[name], err_msg=name)
