"""What the environments share of Gymnasium's."""

from typing import Any

import numpy as np
from gymnasium import spaces

from uno_sim.envs.actions import ACTION_COUNT
from uno_sim.envs.episodes import Episodes
from uno_sim.envs.observations import FEATURE_COUNT, LARGEST
from uno_sim.errors import InputError

RENDER_MODES = ["ansi", "human"]


def action_space() -> Any:
    return spaces.Discrete(ACTION_COUNT)


def observation_space() -> Any:
    features = spaces.Box(0, LARGEST, (FEATURE_COUNT,), np.uint8)
    mask = spaces.Box(0, 1, (ACTION_COUNT,), np.int8)
    return spaces.Dict({"observation": features, "action_mask": mask})


def read_render_mode(mode: str | None) -> str | None:
    if mode not in (None, *RENDER_MODES):
        raise InputError(f"render_mode is None, 'ansi' or 'human', not {mode!r}.")
    return mode


def render(episodes: Episodes, mode: str | None) -> str | None:
    if mode == "human":
        print(episodes.describe_first())
    return episodes.describe_first() if mode == "ansi" else None
