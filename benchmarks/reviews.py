"""How far reviews can be trusted, for docs/how-to/review.md.

`python -m benchmarks.reviews blunders|champion|luck [SIZE]`. The tests run small forms of these.
"""

import sys
from collections.abc import Iterator
from itertools import count, cycle, islice
from typing import Any

import numpy as np
import pandas as pd

import uno_sim
from uno_sim import Position
from uno_sim.advice.judge import JUDGE, Effort, Judge
from uno_sim.advice.moves import Move
from uno_sim.advice.reviewing.costs import verdict_on
from uno_sim.advice.reviewing.luck import rate_without_luck
from uno_sim.advice.reviewing.review import TURNS_FOR_A_GAME, TURNS_FOR_A_RUN
from uno_sim.advice.reviewing.stored import games_of
from uno_sim.advice.reviewing.tables import is_mistake
from uno_sim.advice.reviewing.tasks import Table, luck_in
from uno_sim.results.stats.intervals import estimate_from_blocks

TABLES = [("baratov", 2), ("baratov", 4), ("official", 4), ("no_mercy", 4)]
BLUNDER = 0.1


def blunders(games: int = 100, tables: list[tuple[str, int]] = TABLES) -> dict[str, int]:
    """Plants one in each of so many games of `champion`'s, and counts those called mistakes.

    Each gets its share of the work of reviewing that game alone, or a run of 100 such games.
    """
    found = dict.fromkeys(["planted", "in a game", "in a run"], 0)
    for position, move, choices in islice(_planted(tables), games):
        found["planted"] += 1
        for where, turns in (("in a game", TURNS_FOR_A_GAME), ("in a run", TURNS_FOR_A_RUN / 100)):
            verdict = verdict_on(
                position, move, JUDGE, turns / choices, found["planted"], where == "in a game"
            )
            found[where] += is_mistake(verdict, family=choices)
    return found


def _planted(tables: list[tuple[str, int]]) -> Iterator[tuple[Position, Move, int]]:
    """The cheapest blunder at seat 0's last choice that has one, and that game's choices."""
    for seed, (rules, seats) in zip(count(), cycle(tables)):
        position, own = Position.deal(seats, rules=rules, seed=seed), []
        while position.decision:
            if position.seat == 0 and position.choices[1:]:
                own.append(position)
            position = position.step(position.choice_of(JUDGE))
        for position in reversed(own[-4:]):
            if move := _blunder_in(Judge(position, JUDGE)):
                yield position, move, len(own)
                break


def _blunder_in(judge: Judge) -> Move | None:
    """Another move than the game had. A few games say whether to look closer, and 4,000 new ones
    what each move costs."""
    moves = [move for move in judge.moves if not move.draws_by_choice] or judge.moves
    played = judge.favourite(judge.moves)
    dear = {}
    for games, seed in ((200, 1_000_001), (4000, 1_000_002)):
        outcomes = judge.play_out(moves, Effort(games), seed).outcomes
        means = {move: own.score.mean() for move, own in outcomes.items()}
        best = max(moves, key=means.__getitem__)
        dear = {move: mean for move, mean in means.items() if means[best] - mean > BLUNDER}
        dear.pop(played, None)
        if not dear:
            return None
        moves = [best, max(dear, key=dear.__getitem__)]
    return moves[1]


def champion(games: int = 8, tables: list[tuple[str, int]] = TABLES) -> dict[str, int]:
    """Its own games at each table. Up to 12 get the work of a game that is reviewed alone."""
    players = [{"strategy": JUDGE, "name": "reviewed"}, JUDGE]
    runs = (uno_sim.simulate(players, rules=r, seats=n, games=games, jobs=1) for r, n in tables)
    rows = pd.concat(uno_sim.review(run, jobs=1, quiet=True).decisions for run in runs)
    return {"choices": len(rows), "mistakes": int(rows.mistake.sum())}


def luck(
    parts: int = 100, games: int = 50, rival: str = "heuristic", for_the_truth: int = 2_000_000
) -> dict[str, float]:
    """Splits one run of `hold_wilds` into parts, and holds each part's interval to the truth."""
    players = ["hold_wilds", rival]
    long = uno_sim.simulate(players, seats=2, games=for_the_truth, seed=1, keep_games=False, jobs=1)
    truth = long.players.win_rate[0]
    run = uno_sim.simulate(players, seats=2, games=parts * games, seed=2, jobs=1)
    table = Table.of(run.experiment.settings[0].variants[0], matches=False, player=0)
    by_game = [
        (game.won[game.players.index(0)], luck_in(table, 0, game), 1)
        for game in games_of(run._archive, 0, 0, table.player, parts * games)
    ]
    by_block = np.reshape(by_game, (parts, games // 2, 2, 3)).sum(axis=2)
    rates = [rate_without_luck(*part.T) for part in by_block]
    plain = [estimate_from_blocks([(1, part[:, 0], part[:, 2])]) for part in by_block]
    return {
        "truth": float(truth),
        "mean": float(np.mean([each.value for each in rates])),
        "covered": sum(bool(abs(each.value - truth) <= each.half_width) for each in rates),
        "times fewer games": sum(each.se**2 for each in plain) / sum(each.se**2 for each in rates),
    }


if __name__ == "__main__":
    name, *sizes = sys.argv[1:]
    measures: dict[str, Any] = {"blunders": blunders, "champion": champion, "luck": luck}
    print(measures[name](*map(int, sizes)))
