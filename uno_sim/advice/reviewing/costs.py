"""What one move cost, by what its seat could know.

The better move is picked first: by the judge's strategy, and where there is time by a race. It is
then played against the move that was made, on new deals. So a move that was only lucky in the race
gains nothing from that, and the cost's interval is an honest one.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from uno_sim.advice.judge import Effort, Judge
from uno_sim.advice.moves import Move, move_made
from uno_sim.advice.ranking import lead
from uno_sim.advice.reviewing.reasons import kind_of, reason_against, stage_of
from uno_sim.advice.wording import cards_held, cards_in_words, top_in_words
from uno_sim.position.position import Position, _next_seed
from uno_sim.results.stats.intervals import Estimate

NOTHING = Estimate(0.0, 0.0, 1)
_MOST_GAMES, _FOR_A_CHANCE = 4096, 512
_TURNS_FOR_A_RACE = 150_000  # with fewer, it would pick worse than the strategy alone
_VAGUE = 0.02  # a standard error
_LUCK_OF_A_GAME = 0.6  # about the standard deviation of one move's lead over another


class Verdict(NamedTuple):
    turn: int
    seat: int
    is_choice: bool  # there was another move
    move: str
    best: str  # the one that it was held against
    cost: Estimate  # below 0 if the move made did better
    drawing: Estimate  # what a draw by choice would have gained on the best card
    chance: float  # after the move made; NaN if that was not played out
    kind: str
    stage: str
    reason: str
    hand: str
    top: str
    others: str
    is_vouched_for: bool  # a trained judge would have made this very move


def moves_made(decisions: Sequence[tuple[Position, int]]) -> Iterator[tuple[int, Move]]:
    """Joins one seat's decisions into moves. Each comes with the place of its first decision."""
    at = 0
    while at < len(decisions):
        codes = (decisions[later][1] for later in range(at, len(decisions)))
        move = move_made(decisions[at][0], codes)
        yield at, move
        at += len(move.choices)


def verdict_on(
    position: Position, made: Move, strategy: Any, turns: float, seed: int, closely: bool = False
) -> Verdict:
    """`turns` is about how many may be played out.

    `closely` is for a single game. Every move then gets its chance, and a cost that is large but
    vague is measured again. Over many games that would bias the sum.
    """
    judge = Judge(position, strategy, made)
    is_choice, is_thorough = len(judge.moves) > 1, turns >= _TURNS_FOR_A_RACE
    counted = [move for move in judge.moves if move == made or not move.draws_by_choice]
    favourites = pick, best = judge.favourite(judge.moves), judge.favourite(counted)
    if is_thorough and is_choice:
        pick, best = _raced(judge, counted, {made, *favourites}, turns / 3, _next_seed(seed, 0))
    moves = list(dict.fromkeys([made, best, pick]))
    cost, drawing, chance, bluffs = NOTHING, NOTHING, math.nan, 0.0
    if moves[1:] or closely:
        effort = Effort(_MOST_GAMES if moves[1:] else _FOR_A_CHANCE, turns)
        outcomes = judge.play_out(moves, effort, _next_seed(seed, 1)).outcomes
        cost = lead(outcomes[best].score, outcomes[made].score)
        if closely and _VAGUE < cost.se < cost.value:
            effort = effort._replace(turns=3 * turns)
            outcomes = judge.play_out(moves, effort, _next_seed(seed, 2)).outcomes
            cost = lead(outcomes[best].score, outcomes[made].score)
        drawing = lead(outcomes[pick].score, outcomes[best].score)
        chance, bluffs = outcomes[made].score.mean(), outcomes[made].bluffed.mean()
    view = position.view
    return Verdict(
        turn=view.turns,
        seat=judge.seat,
        is_choice=is_choice,
        move=made.name,
        best=best.name,
        cost=cost,
        drawing=drawing,
        chance=chance,
        kind=kind_of(position, made, best),
        stage=stage_of(view),
        reason=reason_against(judge, made, best, bluffs) if cost.value > 0 else "",
        hand=cards_in_words(cards_held(view)),
        top=top_in_words(position),
        others=", ".join(map(str, view.hand_sizes[1:])),
        is_vouched_for=judge.is_trained and made in favourites,
    )


def _raced(
    judge: Judge, counted: Sequence[Move], ahead: set[Move], turns: float, seed: int
) -> tuple[Move, Move]:
    """The best move, and the best of those `counted`."""
    played = judge.play_out(judge.moves, Effort(_MOST_GAMES // 2, turns, fewest=128), seed)

    def merit(move: Move) -> tuple[bool, float]:
        """Those `ahead` get a head start, as a small lead over them is mostly luck."""
        head_start = _LUCK_OF_A_GAME / math.sqrt(max(played.games.values())) * (move in ahead)
        return move in played.finalists, played.outcomes[move].score.mean() + head_start

    return max(judge.moves, key=merit), max(counted, key=merit)
