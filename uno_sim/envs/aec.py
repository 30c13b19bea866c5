"""Every seat an agent, as a PettingZoo environment."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pettingzoo import AECEnv

from uno_sim.envs import spaces
from uno_sim.envs.episodes import Episodes, read_set_up
from uno_sim.envs.observations import OBSERVATION_VERSION, Observation


class UnoAECEnv(AECEnv):
    """Seat N is the agent `player_N`. The winner gets a reward of 1, and the others 0.

    The agent selected is whichever has a choice to make, in its turn or out of it. The arguments
    are as for `UnoEnv`.
    """

    metadata = {  # noqa: RUF012
        "name": f"uno_sim_v{OBSERVATION_VERSION}",
        "render_modes": spaces.RENDER_MODES,
        "is_parallelizable": False,
    }

    def __init__(
        self,
        *,
        seats: int = 2,
        rules: Any = None,
        traits: Mapping[str, Any] | None = None,
        matches: bool = False,
        render_mode: str | None = None,
    ) -> None:
        super().__init__()
        set_up = read_set_up(None, seats, None, rules, traits, matches)
        self._episodes, self._luck = Episodes(set_up, 1), np.random.default_rng()
        self.render_mode = spaces.read_render_mode(render_mode)
        agents = self.possible_agents = [f"player_{seat}" for seat in range(set_up.seats)]
        self.observation_spaces = {agent: spaces.observation_space() for agent in agents}
        self.action_spaces = {agent: spaces.action_space() for agent in agents}

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._luck = np.random.default_rng(seed)
        self._episodes.reset(self._luck)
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
        if outcome.terminated[0]:
            self.terminations = dict.fromkeys(self.agents, True)
            self.rewards[self.possible_agents[outcome.winner[0]]] = 1.0
            self._accumulate_rewards()
        elif outcome.truncated[0]:
            self.truncations = dict.fromkeys(self.agents, True)
        self._select()

    def observe(self, agent: str) -> Observation:
        return self._episodes.observe_first(self.possible_agents.index(agent))

    def render(self) -> str | None:
        return spaces.render(self._episodes, self.render_mode)

    def close(self) -> None:
        """It holds nothing but memory."""

    def _select(self) -> None:
        self.agent_selection: str = self.possible_agents[self._episodes.seats[0]]
        if self.render_mode == "human":
            self.render()
