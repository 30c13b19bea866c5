"""Every seat an agent, as a PettingZoo environment."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pettingzoo import AECEnv

from uno_sim import parse
from uno_sim.envs import rendering
from uno_sim.envs.episodes import Episodes
from uno_sim.envs.observations import Observation
from uno_sim.envs.set_up import read_set_up


class UnoAECEnv(AECEnv):
    """Seat N is the agent `player_N`. The arguments and the rewards are as for `UnoEnv`.

    The agent selected is whichever has a choice to make, in its turn or out of it. The engine makes
    forced moves itself, so the winner is often not the last agent to act: take each agent's reward
    from `last()` or `rewards`, and never give it to whoever acted last.
    """

    metadata = {  # noqa: RUF012
        "name": "uno_sim_v1",
        "render_modes": rendering.RENDER_MODES,
        "render_fps": 1,
        "is_parallelizable": False,
    }

    @parse.arguments
    def __init__(
        self,
        *,
        seats: int = 2,
        rules: Any = None,
        traits: Mapping[str, Any] | None = None,
        matches: bool = False,
        render_mode: str | None = None,
        observation_version: int | None = None,
    ) -> None:
        super().__init__()
        set_up = read_set_up(None, seats, None, rules, traits, matches, observation_version)
        self._episodes, self._rng = Episodes(set_up, 1), np.random.default_rng()
        self.metadata = self.metadata | {"name": f"uno_sim_v{set_up.version}"}
        self.render_mode = rendering.read_render_mode(render_mode)
        self.action_names, self.observation_version = set_up.encoder.action_names, set_up.version
        self.possible_agents = [f"player_{seat}" for seat in range(set_up.seats)]
        spaces = {agent: set_up.encoder.spaces() for agent in self.possible_agents}
        self.observation_spaces = {agent: own[0] for agent, own in spaces.items()}
        self.action_spaces = {agent: own[1] for agent, own in spaces.items()}

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._rng = np.random.default_rng(seed)
        self._episodes.reset(self._rng)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._select()

    def step(self, action: Any) -> None:
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        outcome = self._episodes.step(action)
        self.infos[agent] = {"illegal": bool(outcome.illegal[0])}
        if news := self._episodes.first_info(outcome):
            # Like a reward, a game's result waits for the agent's turn.
            for each, info in self.infos.items():
                self.infos[each] = info | news | {"games": info.get("games", ()) + news["games"]}
        if outcome.terminated[0]:
            self.terminations = dict.fromkeys(self.agents, True)
            self.rewards = dict(zip(self.agents, outcome.rewards[0].tolist(), strict=True))
            self._accumulate_rewards()
        elif outcome.truncated[0]:
            self.truncations = dict.fromkeys(self.agents, True)
        self._select()

    def observe(self, agent: str) -> Observation:
        return self._episodes.observe_first(self.possible_agents.index(agent))

    def render(self) -> Any:
        """The selected agent's view, as `render_mode` says."""
        return self.render_mode and rendering.render(self._episodes.view(0), self.render_mode)

    def close(self) -> None:
        """It holds nothing but memory."""

    def _select(self) -> None:
        self.agent_selection: str = self.possible_agents[self._episodes.seats[0]]
        if self.render_mode == "human":
            self.render()
