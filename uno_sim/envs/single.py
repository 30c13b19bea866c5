"""One seat against strategies, as a Gymnasium environment."""

from collections.abc import Mapping
from typing import Any

import gymnasium

from uno_sim import parse
from uno_sim.envs import rendering
from uno_sim.envs.episodes import Episodes, first_of
from uno_sim.envs.live_games import Flags
from uno_sim.envs.observations import Observation
from uno_sim.envs.set_up import read_set_up
from uno_sim.errors import InputError


class UnoEnv(gymnasium.Env[Observation, Any]):
    """The agent holds one seat. It gets a reward of 1 if its side wins, and otherwise 0.

    In a lone game under `play_on`, the places get from 1 down to 0. `action_names` names the
    actions with this deck's cards. The environment can be deep-copied and pickled at any step.

    Args:
        opponents: a player as in an experiment, or a list of them. They sit clockwise from the
            agent, and the last fills the seats that are left.
        seats: by default, one more than the opponents.
        seat: the agent's. By default it is drawn for each episode.
        rules: a preset's name, or rule keys.
        traits: for every seat, such as `{"reflex": 0.5}`. An opponent's own override them.
        matches: an episode is a whole match, not a lone game.
        render_mode: "ansi" for text, "human" to print it, or "rgb_array" for a picture.
        observation_version: by default 1, which is smaller, or 2 where the rules need that, as
            other decks and partners do. The attribute of this name says which it is.

    Raises:
        InputError: if an argument is wrong.
    """

    metadata = {"render_modes": rendering.RENDER_MODES, "render_fps": 1}  # noqa: RUF012

    @parse.arguments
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
        observation_version: int | None = None,
    ) -> None:
        if opponents is None:
            raise InputError(
                "UnoEnv needs opponents. For self-play, use UnoAECEnv or UnoVectorEnv."
            )
        set_up = read_set_up(opponents, seats, seat, rules, traits, matches, observation_version)
        self._episodes = Episodes(set_up, 1)
        self.render_mode = rendering.read_render_mode(render_mode)
        self.action_names, self.observation_version = set_up.encoder.action_names, set_up.version
        self.observation_space, self.action_space = set_up.encoder.spaces()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Starts an episode, and plays on to the agent's first choice."""
        super().reset(seed=parse.unboxed(seed))
        rows = self._episodes.reset(self.np_random)
        return self._shown(rows), {"seat": self._episodes.first_seat}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Takes the action, and plays on to the agent's next choice or the episode's end."""
        outcome, seat = self._episodes.step(action), self._episodes.first_seat
        info: dict[str, Any] = {"seat": seat, "illegal": outcome.illegal.item()}
        ends = outcome.terminated.item(), outcome.truncated.item()
        reward = outcome.rewards.item()
        info |= self._episodes.first_info(outcome)
        return self._shown(outcome.observation), reward, *ends, info

    def action_masks(self) -> Flags:
        """The legal actions, under the name that Stable-Baselines3's MaskablePPO calls."""
        return self._episodes.observe_first()["action_mask"].astype(bool)

    def render(self) -> Any:
        """The agent's view, as `render_mode` says."""
        return self.render_mode and rendering.render(self._episodes.view(0), self.render_mode)

    def _shown(self, rows: Observation) -> Observation:
        if self.render_mode == "human":
            self.render()
        return first_of(rows)
