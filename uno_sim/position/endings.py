"""How roll-outs ended."""

import re
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from uno_sim.engine.enums import NOBODY
from uno_sim.errors import InputError
from uno_sim.position.raw import bits_in
from uno_sim.position.rollout import RolledOut


class _WinnerAndPoints(NamedTuple):
    winner: NDArray[np.int32]
    points: NDArray[np.int32]


class Endings(_WinnerAndPoints):
    """How roll-outs ended. Where choices were compared, each array has a row for each.

    It unpacks as `winner, points`. `won_0`, `place_0` and so on are one seat's column of `won` and
    `place`, as in a run's game rows.

    Attributes:
        winner: [game]: the seat that went out first or was left; -1 if the game was unfinished.
        points: [game, seat]: left in each hand.
    """

    _sides: tuple[int, ...] = ()
    _places: NDArray[np.int32] | None = None
    _match_winner: NDArray[np.int32] | None = None
    _honest: NDArray[np.bool_]  # [game]: how a challenge in the position would be judged
    _in_game: int  # see `RolledOut`

    @classmethod
    def _of(cls, played: RolledOut, sides: tuple[int, ...], by_choice: bool) -> Self:
        winner, points, places, match_winner = (
            each if each is None else each.swapaxes(0, 1) if by_choice else each[:, 0]
            for each in played[:4]
        )
        endings = cls(winner, points)  # type: ignore[arg-type]
        endings._sides, endings._places, endings._match_winner = sides, places, match_winner
        endings._honest, endings._in_game = played.honest, played.in_game
        return endings

    @property
    def won(self) -> NDArray[np.bool_]:
        """[game, seat]: whether the seat won, or with `partners` its pair."""
        return self._on_the_side_of(self.winner)

    @property
    def share(self) -> NDArray[np.float64]:
        """[game, seat]: `won` as 1 or 0, but the sides split an unfinished game evenly."""
        playing = {self._sides[seat] for seat in bits_in(self._in_game)}
        fair = [(side in playing) / len(playing) for side in self._sides]
        return np.where((self.winner == NOBODY)[..., None], fair, self.won)

    @property
    def place(self) -> NDArray[np.int32]:
        """[game, seat]: from 1, or 0 if the game was unfinished. Without `play_on`, 1 or 2."""
        if self._places is not None:
            return self._places
        return (2 - self.won.astype(np.int32)) * (self.winner != NOBODY)[..., None]

    @property
    def match_won(self) -> NDArray[np.bool_]:
        """[game, seat]: whether the seat or its pair went on to win the match.

        Raises:
            InputError: unless they were rolled out with `whole_match`.
        """
        if self._match_winner is None:
            raise InputError("only the game was played out. Roll out with whole_match=True.")
        return self._on_the_side_of(self._match_winner)

    def _on_the_side_of(self, winner: NDArray[np.int32]) -> NDArray[np.bool_]:
        return _winners_by_winner(self._sides or tuple(range(self.points.shape[-1])))[winner]

    def __getattr__(self, name: str) -> Any:
        column = re.fullmatch(r"(won|place)_([0-9])", name)
        if not column or int(column[2]) >= self.points.shape[-1]:
            raise AttributeError(f"Endings has no {name!r}.")
        return getattr(self, column[1])[..., int(column[2])]


@cache
def _winners_by_winner(sides: tuple[int, ...]) -> NDArray[np.bool_]:
    """[winner, seat], with a last row for NOBODY."""
    return np.array([*sides, NOBODY])[:, None] == sides
