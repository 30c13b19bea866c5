"""One seat against strategies, as a Gymnasium environment."""

from collections.abc import Mapping
from typing import Any

import gymnasium

from uno_sim.envs import spaces
from uno_sim.envs.episodes import Episodes, Flags, read_set_up
from uno_sim.envs.observations import Observation
from uno_sim.errors import InputError


class UnoEnv(gymnasium.Env[Observation, Any]):
    """The agent holds one seat. It gets a reward of 1 for a win, and otherwise 0.

    Args:
        opponents: a player as in an experiment, or a list of them. They sit clockwise from the
            agent, and the last fills the seats that are left.
        seats: by default, one more than the opponents.
        seat: the agent's. By default it is drawn for each episode.
        rules: a preset's name, or rule keys.
        traits: for every seat, such as `{"reflex": 0.5}`. An opponent's own override them.
        matches: an episode is a whole match, not a lone game.
    """

    metadata = {"render_modes": spaces.RENDER_MODES, "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        opponents: Any = "heuristic",
        *,
        seats: int | None = None,
        seat: int | None = None,
        rules: Any = None,
        traits: Mapping[str, Any] | None = None,
        matches: bool = False,
        render_mode: str | None = None,
    ) -> None:
        if opponents is None:
            raise InputError(
                "UnoEnv needs opponents. For self-play, use UnoAECEnv or UnoVectorEnv."
            )
        self._episodes = Episodes(read_set_up(opponents, seats, seat, rules, traits, matches), 1)
        self.render_mode = spaces.read_render_mode(render_mode)
        self.observation_space = spaces.observation_space()
        self.action_space = spaces.action_space()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._episodes.reset(self.np_random)
        return self._shown(), {"seat": int(self._episodes.seats[0])}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        outcome, seat = self._episodes.step(action), int(self._episodes.seats[0])
        reward, info = float(outcome.winner[0] == seat), {"illegal": bool(outcome.illegal[0])}
        ends = bool(outcome.terminated[0]), bool(outcome.truncated[0])
        return self._shown(), reward, *ends, {"seat": seat} | info

    def action_masks(self) -> Flags:
        """The legal actions, under the name that Stable-Baselines3's MaskablePPO calls."""
        return self._episodes.observe_first()["action_mask"].astype(bool)

    def render(self) -> Any:
        return spaces.render(self._episodes, self.render_mode)

    def _shown(self) -> Observation:
        if self.render_mode == "human":
            self.render()
        return self._episodes.observe_first()
