"""The observations are as released, so a policy trained outside plays as it did."""

from pathlib import Path

import numpy as np
import pytest
from formats import seeded


@pytest.mark.parametrize("version", [1, 2])
def test_the_same_seeds_and_actions_give_the_released_observations_masks_and_rewards(version):
    now = seeded.observations() if version == 1 else seeded.later_observations()
    with np.load(Path(__file__).parent / f"{version}/observations.npz") as released:
        assert list(now) == list(released)
        for name, stream in now.items():
            np.testing.assert_array_equal(stream, released[name], err_msg=name)
