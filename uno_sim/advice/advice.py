"""`advise`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from uno_sim import parse
from uno_sim.advice import wording
from uno_sim.advice.moves import Move, moves_in
from uno_sim.advice.ranking import GAME, MATCH, PLACE, BreakEven, best_first, break_even, compared
from uno_sim.cards.deck import CHALLENGE_CODE
from uno_sim.engine.enums import NOBODY
from uno_sim.errors import InputError
from uno_sim.position.endings import Endings
from uno_sim.position.position import Position, read_seed

MAX_GAMES = 1_000_000
# A match takes many games, so only so many of a large number of roll-outs go on to its end.
_FEWEST_MATCHES, _GAMES_FOR_A_MATCH = 20_000, 5


@dataclass(frozen=True, repr=False)
class Advice:
    """What `advise` found. Print it, or leave it as the last line of a notebook's cell.

    Attributes:
        moves: a row for each move, best first: `move`, `win_rate`, `low`, `high`; how far it is
            `behind` the best, with `behind_low` and `behind_high`; whether it is clearly `worse`;
            and the share of its games that were `unfinished`. In a match `match_win_rate` follows,
            and under `play_on` `place_mean`, by which the moves are then ranked. Each has the same
            columns after it, as `match_low`, `place_worse` and so on.
        break_even: where the seat may challenge, the share of its chances to bluff that the rival
            must take for that to be the best move. Above 1, it never is. None elsewhere, and where
            the seat knows whether it is a bluff.
    """

    moves: pd.DataFrame
    _text: str
    break_even: float | None = None

    def __repr__(self) -> str:
        return self._text


@parse.arguments
def advise(
    position: Position, strategy: Any = "heuristic", games: int = 100_000, *, seed: int = 0
) -> Advice:
    """Ranks the deciding seat's moves by its chance of winning the game.

    With `partners` that is its pair's chance. In a match it also gives the chance of winning that.

    Args:
        strategy: the one that plays every seat as the moves are played out, or a list by seat.
        games: how many times each move is played out. What the seat cannot see is dealt anew for
            each game, and alike for every move.
        seed: what all the deals and the luck follow from.

    Raises:
        InputError: if the game is over, or an argument is wrong.
    """
    if not isinstance(position, Position):
        raise InputError(f"advise takes a uno_sim.Position, not {parse.shown(position)}.")
    if not position.decision:
        raise InputError("the game is over.")
    games = parse.argument("games", parse.whole, games, 2, MAX_GAMES)
    weighing = weigh(position, strategy, games, read_seed(seed))
    lines = [*wording.described(position), "", *wording.advised(position, weighing)]
    bluffing = weighing.bluffing
    return Advice(weighing.moves, "\n".join(lines), bluffing.rate if bluffing else None)


def weigh(position: Position, strategy: Any, games: int, seed: int) -> wording.Weighing:
    """All of `advise` but the reading of its arguments and the words."""
    moves, seat, context = moves_in(position), position.seat, position._context
    strategies = position._seated(strategy)

    def roll_out(move: Move, count: int, whole_match: bool) -> Endings:
        *first, last = move.choices
        played = position._resampled(strategies, count, first, [1 << last], seed, whole_match)
        return Endings._of(played, context.sides, by_choice=False)

    wins, places, unfinished, honest = [], [], [], None
    for move in moves:
        endings = roll_out(move, games, whole_match=False)
        wins.append(endings.won[:, seat])
        places.append(np.where(endings.winner == NOBODY, context.seats, endings.place[:, seat]))
        unfinished.append(np.mean(endings.winner == NOBODY))
        honest = endings._honest if move.choices == (CHALLENGE_CODE,) else honest
    outcomes = {GAME: np.array(wins, float)}
    if context.rules.play_on:
        outcomes[PLACE] = np.array(places, float)
    matches = 0 if context.why_no_match(position._game) else _matches_for(games)
    if matches:
        won = [roll_out(move, matches, whole_match=True).match_won[:, seat] for move in moves]
        outcomes[MATCH] = np.array(won, float)

    table = pd.concat([compared(*each) for each in outcomes.items()], axis=1)
    table.insert(0, "move", [move.name for move in moves])
    table.insert(list(table).index("worse") + 1, "unfinished", unfinished)
    aim = PLACE if PLACE in outcomes else GAME
    scores = outcomes[aim] if aim.is_chance else -outcomes[aim]
    bluffing = None if honest is None else _bluffing(moves, scores, honest)
    return wording.Weighing(best_first(table, aim), aim, strategy, games, matches, bluffing)


def _matches_for(games: int) -> int:
    return min(games, max(_FEWEST_MATCHES, games // _GAMES_FOR_A_MATCH))


def _bluffing(moves: Sequence[Move], scores: np.ndarray, honest: np.ndarray) -> BreakEven | None:
    challenge = [move.choices for move in moves].index((CHALLENGE_CODE,))
    return break_even(scores[challenge] - np.delete(scores, challenge, axis=0), honest)
