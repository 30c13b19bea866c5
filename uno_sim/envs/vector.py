"""Thousands of games a call, as a Gymnasium vector environment."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from uno_sim.envs import spaces
from uno_sim.envs.episodes import Episodes, Flags, read_set_up
from uno_sim.envs.observations import Observation


class UnoVectorEnv(VectorEnv[Observation, Any, Any]):
    """`num_envs` games as `UnoEnv` plays them, with the same arguments.

    The step after an episode's last ignores that game's action, and starts another.

    With `opponents=None` the agent holds every seat: `info["seat"]` says whose each observation
    is, and the rewards have a column for each seat.
    """

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int,
        opponents: Any = "heuristic",
        *,
        seats: int | None = None,
        seat: int | None = None,
        rules: Any = None,
        traits: Mapping[str, Any] | None = None,
        matches: bool = False,
    ) -> None:
        set_up = read_set_up(opponents, seats, seat, rules, traits, matches)
        self._episodes = Episodes(set_up, num_envs)
        self.num_envs = self._episodes.count
        # The last row, of zeros, is for a winner of -1.
        self._rewards_by_winner = np.eye(set_up.seats + 1, set_up.seats, dtype=np.float32)
        self.single_observation_space = spaces.observation_space()
        self.single_action_space = spaces.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._episodes.reset(self.np_random)
        return self._episodes.observe(), self._info(seat=self._episodes.seats)

    def step(self, actions: Any) -> tuple[Observation, Any, Flags, Flags, dict[str, Any]]:
        episodes = self._episodes
        outcome, seats = episodes.step(actions), episodes.seats
        if episodes.set_up.self_play:
            rewards = self._rewards_by_winner.take(outcome.winner, axis=0)
        else:
            rewards = (outcome.winner == seats).astype(np.float32)
        ends, info = (outcome.terminated, outcome.truncated), {"illegal": outcome.illegal}
        return episodes.observe(), rewards, *ends, self._info(seat=seats, **info)

    def _info(self, **columns: Any) -> dict[str, Any]:
        """Gymnasium marks under `_NAME` which games have each entry."""
        return columns | {f"_{name}": np.ones(self.num_envs, np.bool_) for name in columns}
