"""Seats an agent that was trained in the environments wherever a strategy can sit."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from uno_sim.envs.actions import ACTION_NAMES, OFFSET_OF, read_actions
from uno_sim.envs.observations import OBSERVATION_VERSION, Observation, Observer, beyond_version_1
from uno_sim.errors import InputError
from uno_sim.rules import Rules
from uno_sim.strategy_api.batch import BatchStrategy, Views


class Policy(BatchStrategy):
    """Define `act`, which makes every kind of decision from the environments' own observations.

    Set `observation_version` to the one that it was trained on, so that another is refused.
    """

    observation_version: ClassVar[int] = OBSERVATION_VERSION

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if cls.observation_version != OBSERVATION_VERSION:
            raise InputError(
                f"{cls.__name__} takes version {cls.observation_version} of the observations,"
                f" and this uno-sim makes version {OBSERVATION_VERSION}."
            )

    def act(self, observations: Observation, luck: NDArray[np.float64]) -> ArrayLike:
        """A legal action for each row of `observations["observation"]` and `["action_mask"]`.

        To sample, use `luck`: for each row, a number from 0 up to 1 from its seat's own stream.
        """
        raise NotImplementedError("a Policy must define `act`")

    def cannot_play(self, rules: Rules) -> str | None:
        return beyond_version_1(rules)

    def _is_chosen(self, views: Views, choices: Any) -> NDArray[np.bool_]:
        """The contract gives a row for each choice, and `act` wants one for each game."""
        _, first, game_of = np.unique(views.slot, return_index=True, return_inverse=True)
        games = Views(views._book, views._games[first], lambda: views.slot[first])
        observations = Observer(games._book)(games._games)
        masks = observations["action_mask"].copy()
        actions = read_actions(self.act(observations, games.random()), len(games))
        if illegal := actions[masks[np.arange(len(games)), actions] == 0].tolist():
            raise ValueError(f"act chose to {ACTION_NAMES[illegal[0]]}, which a mask forbids")
        return actions[game_of] == np.asarray(choices) + OFFSET_OF[games[0]._game.decision]

    lay = answer_draw = lay_drawn = double = jump_in = _is_chosen  # type: ignore[assignment]
    score_colour = score_swap = _is_chosen  # type: ignore[assignment]
