"""Thousands of games a call, as a Gymnasium vector environment."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from uno_sim import parse
from uno_sim.envs import rendering
from uno_sim.envs.episodes import Episodes
from uno_sim.envs.live_games import Flags, StepResult
from uno_sim.envs.observations import Observation
from uno_sim.envs.set_up import read_set_up
from uno_sim.errors import InputError
from uno_sim.players.api.gathering import Words

Info = dict[str, Any]

_RENDER_MODES = ["ansi", "rgb_array"]


class UnoVectorEnv(VectorEnv[Observation, Any, Any]):
    """`num_envs` games as `UnoEnv` plays them, with the same arguments.

    By default, the step after an episode's last ignores that game's action, and starts another.
    `autoreset_mode` takes Gymnasium's other ways too. `max_episode_steps` truncates an episode
    after so many steps, as its `TimeLimit` does.

    With `opponents=None` the agent holds every seat: `info["seat"]` says whose each observation
    is, and the rewards have a column for each seat. Gymnasium's wrappers need one reward a game:
    with `reward_seat` they get that seat's, and the columns are in `info["rewards"]`.
    """

    metadata = {  # noqa: RUF012
        "autoreset_mode": AutoresetMode.NEXT_STEP,
        "render_modes": _RENDER_MODES,
        "render_fps": 1,
    }

    @parse.arguments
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
        render_mode: str | None = None,
        observation_version: int | None = None,
        reward_seat: int | None = None,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    ) -> None:
        self.autoreset_mode = _read_autoreset_mode(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        set_up = read_set_up(
            opponents, seats, seat, rules, traits, matches, observation_version, num_envs
        )
        if reward_seat is not None:
            if not set_up.self_play:
                raise InputError("reward_seat is for opponents=None. Here the agent has one seat.")
            reward_seat = parse.argument(
                "reward_seat", parse.whole, reward_seat, 0, set_up.seats - 1
            )
        self._episodes, self._reward_seat = (
            Episodes(set_up, num_envs, max_episode_steps),
            reward_seat,
        )
        self.num_envs = self._episodes.count
        self._every_game = np.ones(self.num_envs, np.bool_)
        self.render_mode = rendering.read_render_mode(render_mode, _RENDER_MODES)
        self.action_names, self.observation_version = set_up.encoder.action_names, set_up.version
        self.single_observation_space, self.single_action_space = set_up.encoder.spaces()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observation, Info]:
        """Starts new episodes, and returns the observations of all the games.

        Args:
            seed: one for the batch, or a list with one for each game. A game that has its own plays
                the episodes of a `UnoEnv` with that seed.
            options: `{"reset_mask": bools}` starts only those games, and leaves the others as they
                are. One seed then gives game N the seed `seed + N`.
        """
        slots = self._slots_to_reset(options or {})
        if seed is not None and not np.ndim(seed) and slots is None:  # type: ignore[arg-type]
            super().reset(seed=_read_seed(seed))
            rows = self._episodes.reset(self.np_random)
        else:
            rows = self._episodes.reset(self.np_random, self._generators(seed, slots), slots)
        return rows, self._marked(seat=self._episodes.seats)

    def step(self, actions: Any) -> tuple[Observation, Any, Flags, Flags, Info]:
        """Takes an action for each game, and plays each on to its next choice or its end."""
        episodes, mode = self._episodes, self.autoreset_mode
        if mode is AutoresetMode.DISABLED and episodes.ended.any():
            raise InputError(
                f"Game {episodes.ended.argmax()} is over, and autoreset_mode is disabled. Start it"
                ' again with reset(options={"reset_mask": bools}).'
            )
        outcome, seats = episodes.step(actions), episodes.seats
        rewards, info = outcome.rewards, self._marked(seat=seats, illegal=outcome.illegal)
        if self._reward_seat is not None:
            rewards, info = (
                rewards[:, self._reward_seat].copy(),
                info | self._marked(rewards=rewards),
            )
        info |= self._games_info(outcome)
        rows = outcome.observation
        if mode is AutoresetMode.SAME_STEP and episodes.ended.any():
            rows, info = self._restart_ended(rows, info)
        return rows, rewards, outcome.terminated, outcome.truncated, info

    def action_masks(self) -> Flags:
        """[game, action]: whether it is legal."""
        return self._episodes.observe()["action_mask"].view(np.bool_)

    def render(self) -> tuple[Any, ...] | None:
        """Each game's view, as `render_mode` says."""
        views = map(self._episodes.view, range(self.num_envs))
        mode = self.render_mode
        return tuple(rendering.render(view, mode) for view in views) if mode else None

    def _restart_ended(self, last: Observation, info: Info) -> tuple[Observation, Info]:
        """The step's last observations and its info go under `final_obs` and `final_info`."""
        over, final = self._episodes.ended.copy(), np.full(self.num_envs, None)
        for slot in over.nonzero()[0].tolist():
            final[slot] = {name: rows[slot] for name, rows in last.items()}
        rows, new = self.reset(options={"reset_mask": over})
        ending = {"final_obs": final, "final_info": _only_for(over, info)}
        marks = {f"_{name}": over.copy() for name in ending}
        return rows, _only_for(~over, info) | new | ending | marks

    def _slots_to_reset(self, options: Mapping[str, Any]) -> Words | None:
        """None for all of them."""
        for key in options.keys() - {"reset_mask"}:
            if parse.misspelt(key, ["reset_mask"]):
                raise InputError(f"options: there is no {key!r}. Did you mean 'reset_mask'?")
        if options.get("reset_mask") is None:
            return None
        mask = np.asarray(options["reset_mask"])
        if mask.dtype != np.bool_ or mask.shape != (self.num_envs,):
            raise InputError(
                f"reset_mask: give True or False for each of the {self.num_envs} games, not an"
                f" array of {mask.dtype} with the shape {mask.shape}."
            )
        return None if mask.all() else mask.nonzero()[0]

    def _generators(self, seed: Any, slots: Words | None) -> dict[int, np.random.Generator]:
        """For the games that this reset gives a seed of their own."""
        chosen = range(self.num_envs) if slots is None else slots.tolist()
        if seed is None:
            return {}
        if not np.ndim(seed):
            return {slot: np.random.default_rng(_read_seed(seed) + slot) for slot in chosen}
        if len(seed) != self.num_envs:
            raise InputError(f"seed: give one for each game: {self.num_envs}, not {len(seed)}.")
        seeded = (slot for slot in chosen if seed[slot] is not None)
        return {slot: np.random.default_rng(_read_seed(seed[slot])) for slot in seeded}

    def _games_info(self, outcome: StepResult) -> Info:
        if not self._episodes.set_up.reports_games:
            return {}
        games, has_any = np.empty(self.num_envs, object), np.zeros(self.num_envs, np.bool_)
        games.fill(())
        for slot, results in outcome.games.items():
            games[slot], has_any[slot] = results, True
        totals = self._marked(totals=self._episodes.totals) if self._episodes.set_up.matches else {}
        return {"games": games, "_games": has_any} | totals

    def _marked(self, **columns: Any) -> Info:
        """Gymnasium marks under `_NAME` which games have each entry."""
        return columns | {f"_{name}": self._every_game.copy() for name in columns}


def _only_for(games: Flags, info: Info) -> Info:
    return {name: each & games if name.startswith("_") else each for name, each in info.items()}


def _read_autoreset_mode(given: Any) -> AutoresetMode:
    try:
        return AutoresetMode(given)
    except ValueError:
        modes = ", ".join(mode.value for mode in AutoresetMode)
        raise InputError(f"autoreset_mode is one of {modes}, not {parse.shown(given)}.") from None


def _read_seed(seed: Any) -> int:
    return parse.argument("seed", parse.whole, seed, 0)
