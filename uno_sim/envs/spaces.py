"""Gymnasium's spaces for a version of the observations and actions."""

from typing import Any

import numpy as np
from gymnasium import spaces

from uno_sim.envs.encoding import LARGEST, Version


def action_space(version: Version) -> Any:
    return spaces.Discrete(len(version.action_names))


def observation_space(version: Version) -> Any:
    features = spaces.Box(0, LARGEST, (version.size,), np.uint8)
    mask = spaces.Box(0, 1, (len(version.action_names),), np.int8)
    return spaces.Dict({"observation": features, "action_mask": mask})
