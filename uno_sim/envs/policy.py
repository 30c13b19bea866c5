"""Seats an agent that was trained in the environments wherever a strategy can sit."""

from functools import lru_cache
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from uno_sim.engine.rulebook import RuleSource
from uno_sim.envs.layouts import LAYOUTS
from uno_sim.envs.observations import Encoder, Observation
from uno_sim.errors import InputError
from uno_sim.players.api.batch import BatchStrategy, Views
from uno_sim.rules.options import Rules


class Policy(BatchStrategy):
    """Define `act`, which makes every kind of decision from the environments' own observations.

    Set `observation_version` to the one that it was trained on. Rules which that version cannot
    express are refused.
    """

    observation_version: ClassVar[int] = 1

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if cls.observation_version not in LAYOUTS:
            raise InputError(
                f"{cls.__name__} takes version {cls.observation_version!r} of the observations,"
                f" and this uno-sim makes versions {' and '.join(map(str, LAYOUTS))}."
            )

    def act(self, observations: Observation, luck: NDArray[np.float64]) -> ArrayLike:
        """A legal action for each row of `observations["observation"]` and `["action_mask"]`.

        Under Flip there is also `observations["flip"]`.

        To sample, use `luck`: for each row, a number from 0 up to 1 from its seat's own stream.
        """
        raise NotImplementedError("a Policy must define `act`")

    def cannot_play(self, rules: Rules) -> str | None:
        return LAYOUTS[self.observation_version].refusal(rules)

    def _is_chosen(self, views: Views, choices: Any) -> NDArray[np.bool_]:
        """A batch strategy gets a row for each choice, and `act` wants one for each game."""
        _, first, game_of = np.unique(views.slot, return_index=True, return_inverse=True)
        book = views._book
        games = Views(book, views._games[first], lambda: views.slot[first])
        encoder = _encoder(self.observation_version, book.source, book.seats, book.matches)
        observations = encoder.observe(book, games._games)
        masks = observations["action_mask"].copy()
        actions = encoder.read_actions(self.act(observations, games.random()), len(games))
        if illegal := actions[masks[np.arange(len(games)), actions] == 0].tolist():
            name = encoder.action_names[illegal[0]]
            raise ValueError(f"act chose to {name}, which a mask forbids")
        return actions[game_of] == encoder.actions_for(games[0]._game.decision, np.asarray(choices))

    lay = answer_draw = lay_drawn = double = jump_in = extend_set = _is_chosen  # type: ignore[assignment]
    score_colour = score_roulette = score_swap = _is_chosen  # type: ignore[assignment]


@lru_cache(maxsize=16)
def _encoder(version: int, source: RuleSource, seats: int, matches: bool) -> Encoder:
    return Encoder(LAYOUTS[version], source.rules, seats, matches)
