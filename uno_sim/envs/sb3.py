"""The batched environment as a Stable-Baselines3 `VecEnv`. It needs the `sb3` extra."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from uno_sim.envs.observations import Observation
from uno_sim.envs.vector import UnoVectorEnv
from uno_sim.errors import InputError

try:
    from stable_baselines3.common.vec_env import VecEnv
except ModuleNotFoundError as error:
    raise ImportError(f"{__name__} needs {error.name}: pip install 'uno-sim[sb3]'") from error


class UnoVecEnv(VecEnv):
    """`num_envs` games in one batch. The arguments are those of `UnoVectorEnv`, with opponents.

    It plays as `make_vec_env` does with the same seed, and much faster. Wrap it in `VecMonitor`
    to log the episodes' returns.
    """

    def __init__(self, num_envs: int, opponents: Any = "heuristic", **arguments: Any) -> None:
        if opponents is None:
            raise InputError("UnoVecEnv needs opponents: Stable-Baselines3 trains one seat.")
        if "autoreset_mode" in arguments:
            raise InputError("UnoVecEnv takes no autoreset_mode: Stable-Baselines3 has its own.")
        env = self._env = UnoVectorEnv(num_envs, opponents, **arguments)
        self._masks: Any = None
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)

    def reset(self) -> Any:
        observations, info = self._env.reset(seed=self._seeds)
        self._reset_seeds()
        self.reset_infos = self._by_game(info)
        return self._shown(observations)

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> Any:
        """Stable-Baselines3 wants the next episode to start in the step that ends the last."""
        observations, rewards, terminated, truncated, info = self._env.step(self._actions)
        over = terminated | truncated
        infos = self._by_game(info | {"TimeLimit.truncated": truncated & ~terminated})
        for game in over.nonzero()[0].tolist():
            last = {key: rows[game].copy() for key, rows in observations.items()}
            infos[game]["terminal_observation"] = last
        if over.any():
            observations, info = self._env.reset(options={"reset_mask": over})
            ended = {name: column[over] for name, column in info.items()}
            for game, own in zip(over.nonzero()[0].tolist(), self._by_game(ended), strict=True):
                self.reset_infos[game] = own
        return self._shown(observations), rewards, over, infos

    def action_masks(self) -> Any:
        """[game, action]: whether it is legal."""
        return self._env.action_masks() if self._masks is None else self._masks

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> Any:
        """The games share one environment, so only what it gives for each game can be asked."""
        if method_name not in ("action_masks", "render"):
            raise AttributeError(f"UnoVecEnv cannot call {method_name} for single games.")
        found = self.action_masks() if method_name == "action_masks" else self.get_images()
        return [found[game] for game in self._get_indices(indices)]

    def get_images(self) -> Sequence[Any]:
        return self._env.render() or [None] * self.num_envs

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self._env, attr_name)] * len(list(self._get_indices(indices)))

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        raise AttributeError("The games of a UnoVecEnv have no attributes of their own to set.")

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False] * len(list(self._get_indices(indices)))

    def close(self) -> None:
        self._env.close()

    def _shown(self, observations: Observation) -> Observation:
        self._masks = observations["action_mask"].astype(np.bool_)
        return observations

    def _by_game(self, info: dict[str, Any]) -> list[dict[str, Any]]:
        columns = {name: each for name, each in info.items() if not name.startswith("_")}
        rows = zip(*(list(c) if c.ndim > 1 else c.tolist() for c in columns.values()), strict=True)
        return [dict(zip(columns, row, strict=True)) for row in rows]
