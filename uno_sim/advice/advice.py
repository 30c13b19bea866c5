"""`advise`, and the hints of `play`."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from uno_sim import parse
from uno_sim.advice import wording
from uno_sim.advice.judge import JUDGE, Effort, Judge
from uno_sim.advice.ranking import GAME, MATCH, PLACE, best_first, compared
from uno_sim.errors import InputError
from uno_sim.position.position import Position, read_seed

MAX_GAMES = 1_000_000
_UNTIL_CLEAR = Effort(games=100_000, turns=1.5e6, fewest=2000)
_FOR_A_HINT = Effort(games=10_000, turns=7e5, fewest=500)
# A match takes many games, so only so many of a large number of roll-outs go on to its end.
_FEWEST_MATCHES, _GAMES_FOR_A_MATCH = 20_000, 5


@dataclass(frozen=True, repr=False)
class Advice:
    """What `advise` found. Print it, or leave it as the last line of a notebook's cell.

    Attributes:
        moves: a row for each move, best first: `move`, `win_rate`, `low`, `high`; how far it is
            `behind` the best, with `behind_low` and `behind_high`; whether it is clearly `worse`;
            the share of its `games` that were `unfinished`; and whether it is a `bluff`. A match
            adds `match_win_rate`, and `play_on` adds `place_mean`, by which the moves are then
            ranked. Each has the same columns after it, as `match_low`, `place_worse` and so on.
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
    position: Position, strategy: Any = JUDGE, games: int | None = None, *, seed: int = 0
) -> Advice:
    """Ranks the deciding seat's moves by its chance of winning the game.

    With `partners` that is its pair's chance. In a match it also gives the chance of winning that.
    Cards that were typed into the position count as known. The others that the seat cannot see are
    dealt anew for each game, and alike for every move.

    Args:
        strategy: the one that plays every seat as the moves are played out, or a list by seat.
        games: how many times each move is played out. By default, until the ranking is clear.
        seed: what all the deals and the luck follow from.

    Raises:
        InputError: if the game is over, or an argument is wrong.
    """
    if not isinstance(position, Position):
        raise InputError(f"advise takes a uno_sim.Position, not {parse.shown(position)}.")
    if not position.decision:
        raise InputError("the game is over.")
    effort = _UNTIL_CLEAR
    if games is not None:
        effort = Effort(parse.argument("games", parse.whole, games, 2, MAX_GAMES))
    weighing = _weigh(position, strategy, effort, read_seed(seed))
    lines = [*wording.described(position), "", *wording.advised(position, weighing)]
    bluffing = weighing.bluffing
    return Advice(weighing.moves, "\n".join(lines), bluffing.rate if bluffing else None)


def hint(position: Position, strategy: Any = JUDGE) -> list[str]:
    """The lines of quick advice, for somebody who has the position before them."""
    return wording.advised(position, _weigh(position, strategy, _FOR_A_HINT, seed=0))


def _weigh(position: Position, strategy: Any, effort: Effort, seed: int) -> wording.Weighing:
    judge, context = Judge(position, strategy), position._context
    played = judge.play_out(judge.moves, effort, seed)
    outcomes = [played.outcomes[move] for move in judge.moves]
    by_aim = {GAME: [each.won for each in outcomes]}
    if context.rules.play_on:
        by_aim[PLACE] = [each.place for each in outcomes]
    matches = {}
    if not context.why_no_match(position._game):
        most = min(effort.games, max(_FEWEST_MATCHES, effort.games // _GAMES_FOR_A_MATCH))
        on = judge.play_out(judge.moves, effort._replace(games=most), seed, whole_match=True)
        by_aim[MATCH], matches = [on.outcomes[move].won for move in judge.moves], on.games

    table = pd.concat([compared(*each) for each in by_aim.items()], axis=1)
    table.insert(0, "move", [move.name for move in judge.moves])
    unfinished = [each.unfinished.mean() for each in outcomes]
    table.insert(list(table).index("worse") + 1, "unfinished", unfinished)
    table["games"] = [played.games[move] for move in judge.moves]
    table["bluff"] = [move.is_bluff for move in judge.moves]
    aim = PLACE if PLACE in by_aim else GAME
    if aim is GAME:
        certain = [move in judge.lines and judge.lines[move].is_certain for move in judge.moves]
        table.loc[certain, "low"] = 1.0
    turns = sum(1 + each.turns.mean() for each in outcomes)  # of one deal
    bluffing = judge.break_even(max(2, int(min(effort.games, effort.turns / turns))), seed)
    return wording.Weighing(
        best_first(table, aim),
        aim,
        strategy,
        {move.name: move for move in judge.moves},
        judge.lines,
        list(matches.values()),
        bluffing,
        max(outcomes, key=lambda each: len(each.bluffed)).bluffed.mean(),
    )
