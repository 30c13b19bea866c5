"""The one judge of a position's moves, for advice, hints and reviews.

Moves are played out in rounds, all on the same deals. In a race, a move drops out once it is
clearly behind, and the race ends when those left are as good as equal. Work is counted in turns
played, and not in seconds, so that a seed gives the same answer on any machine.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from uno_sim.advice.lines import Line, follow, forced_lines
from uno_sim.advice.moves import Move, moves_in
from uno_sim.advice.ranking import BreakEven, Sample, break_even, lead
from uno_sim.cards.deck import CHALLENGE_CODE
from uno_sim.engine.enums import NOBODY
from uno_sim.engine.state import Game
from uno_sim.position.choices import code_chosen, legal_codes
from uno_sim.position.endings import Endings
from uno_sim.position.position import Position, _next_seed
from uno_sim.position.raw import read_as
from uno_sim.position.rollout import EPISODES, RolledOut
from uno_sim.strategies._policy.network import NetworkPlayer

JUDGE = "champion"
CUT_OFF = 1000  # further turns, as two good players can hold a game for ever
_FIRST_ROUND = 32
_CLEAR = 3.5  # standard errors: more than usual, as a race looks again after every round
_AS_GOOD_AS_EQUAL = 0.002  # a standard error
_GAMES_FOR_A_DEAL, _MOST_DEALS = 16, 1024  # of a forced line, which Python steps along
_GAMES_IN_A_MATCH, _A_TURN_OF_FLIP = 10, 2  # about how many times the work these are


class Effort(NamedTuple):
    games: int  # the most, for each move
    turns: float = math.inf  # about the most, for all moves together
    fewest: float = math.inf  # the games after which a move may drop out


class Outcomes(NamedTuple):
    """How one move fared, by deal."""

    score: Sample  # what it is ranked by: `won`, or under `play_on` the share of seats beaten
    won: Sample
    place: Sample
    unfinished: Sample
    bluffed: Sample  # the card that the seat faces
    turns: Sample

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class Played(NamedTuple):
    outcomes: dict[Move, Outcomes]
    games: dict[Move, int]
    finalists: list[Move]  # those that never dropped out


class Judge:
    """`strategy` plays every seat as the moves are played out, or is a list by seat."""

    def __init__(self, position: Position, strategy: Any, made: Move | None = None) -> None:
        self.position, self.seat = position._as_told(), position._game.asked
        self.moves = moves_in(self.position)
        if made and made not in self.moves:
            # It is a set in another order, or a record stops halfway through it. A half move
            # replaces the moves that begin so, and the strategy finishes it in each roll-out.
            size = len(made.choices)
            self.moves = [move for move in self.moves if move.choices[:size] != made.choices]
            self.moves.append(made)
        self.lines = forced_lines(self.position, self.moves)
        self._strategies = position._seated(strategy)

    @property
    def is_trained(self) -> bool:
        return isinstance(self._strategies[self.seat], NetworkPlayer)

    def favourite(self, moves: Sequence[Move]) -> Move:
        """Of these, one that goes out, or else the one that the seat's strategy would make."""
        if ways_out := [move for move in moves if move in self.lines and self.lines[move].goes_out]:
            return max(ways_out, key=lambda move: self.lines[move].is_certain)
        position, depth = self.position, 0
        while len(moves) > 1:
            game = read_as(Game, position._viewed)
            game.legal = sum({1 << move.choices[depth] for move in moves})
            code = code_chosen(self._strategies[self.seat], position._context, game)
            moves = [move for move in moves if move.choices[depth] == code]
            position, depth = position._after(code), depth + 1
        return moves[0]

    def play_out(
        self, moves: Sequence[Move], effort: Effort, seed: int, whole_match: bool = False
    ) -> Played:
        """With `whole_match`, it is the match that is `won`."""
        outcomes: dict[Move, Outcomes] = {}
        games, left = dict.fromkeys(moves, 0), list(moves)
        weight = _GAMES_IN_A_MATCH if whole_match else 1
        weight *= _A_TURN_OF_FLIP if self.position.rules.is_flip else 1
        played, size = 0, min(_FIRST_ROUND, effort.games)
        while size:
            for move, new in self._round(left, size, _next_seed(seed, played), whole_match, played):
                outcomes[move] = Outcomes.joined([outcomes[move], new]) if played else new
            played += size
            games |= dict.fromkeys(left, played)
            if played >= effort.fewest:
                left, is_settled = _race({move: outcomes[move].score for move in left})
                if is_settled:
                    break
            cost = {move: weight * (1 + outcomes[move].turns.mean()) for move in moves}
            turns = sum(cost[move] * games[move] for move in moves)
            affordable = (effort.turns - turns) / sum(cost[move] for move in left)
            # Up to EPISODES games at once, moves get the same deals however they are grouped.
            size = int(min(3 * played, effort.games - played, EPISODES // len(left), affordable))
            size = size if size >= min(_FIRST_ROUND, effort.games - played) else 0
        return Played(outcomes, games, left)

    def break_even(self, games: int, seed: int) -> BreakEven | None:
        """The hands are dealt by the rules alone, so that the rival bluffs whenever it can."""
        position, codes = self.position, legal_codes(self.position._game)
        if CHALLENGE_CODE not in codes:
            return None
        how = self._strategies, games, [1 << code for code in codes], seed, False, CUT_OFF
        played = position._play(position._wiped, position._hidden, *how)
        scores = dict(zip(codes, (each.score for each in self._read(played)), strict=True))
        challenged = scores.pop(CHALLENGE_CODE)
        return break_even(challenged - np.array(list(scores.values())), played.honest)

    def _round(
        self, moves: Sequence[Move], games: int, seed: int, whole_match: bool, before: int
    ) -> Iterable[tuple[Move, Outcomes]]:
        by_start = defaultdict(list)
        for move in moves:
            if move in self.lines:
                yield move, self._along(self.lines[move], games, seed, whole_match, before)
            else:
                by_start[move.choices[:-1]].append(move)
        for first, own in by_start.items():
            openings = [1 << move.choices[-1] for move in own]
            how = self._strategies, games, first, openings, seed, whole_match, CUT_OFF
            yield from zip(own, self._read(self.position._resampled(*how)), strict=True)

    def _along(self, line: Line, games: int, seed: int, whole_match: bool, before: int) -> Outcomes:
        """Stepping is slow, so each deal is played out several times, and counts once."""
        if line.is_certain and not whole_match and not self.position.rules.play_on:
            return Outcomes(*np.array([1.0, 1, 1, 0, 0, 0])[:, None].repeat(games, axis=1))
        deals = min(games // _GAMES_FOR_A_DEAL, _MOST_DEALS - before // _GAMES_FOR_A_DEAL)
        means = []
        for deal in range(deals if before else max(2, deals)):
            own_seed = _next_seed(seed, deal)
            dealt = self.position.resample(own_seed, assume=self._strategies)
            end, choices = follow(dealt, line, self._strategies)
            how = self._strategies, _GAMES_FOR_A_DEAL, [choices], own_seed, whole_match, CUT_OFF
            means.append(np.mean(self._read(end._play(end._whole, None, *how))[0], axis=1))
        return Outcomes(*np.reshape(means, (-1, len(Outcomes._fields))).T)

    def _read(self, played: RolledOut) -> list[Outcomes]:
        """For each opening."""
        context, seat = self.position._context, self.seat
        endings = Endings._of(played, context.sides, by_choice=True)
        unfinished = endings.winner == NOBODY
        place = np.where(unfinished, context.seats, endings.place[..., seat])
        score = won = endings.share[..., seat]
        if played.match_winner is not None:
            is_open = played.match_winner.T == NOBODY
            score = won = np.where(is_open, 1 / len({*context.sides}), endings.match_won[..., seat])
        elif context.rules.play_on:
            score = (context.seats - place) / (context.seats - 1)
        bluffed = np.broadcast_to(~played.honest, won.shape)
        by_opening = np.stack([score, won, place, unfinished, bluffed, played.turns.T], axis=1)
        return [Outcomes(*each) for each in by_opening]


def _race(scores: dict[Move, Sample]) -> tuple[list[Move], bool]:
    """The moves that stay in, and whether more games would tell nothing that matters.

    Moves are held against the best one that is no draw by choice, so the best card is found too.
    """
    mark = max(scores, key=lambda move: (not move.draws_by_choice, scores[move].mean()))
    gaps = {move: lead(scores[mark], own) for move, own in scores.items()}
    gaps = {move: gap for move, gap in gaps.items() if gap.value <= _CLEAR * gap.se}
    still_open = [gap for gap in gaps.values() if -gap.value <= _CLEAR * gap.se]
    return list(gaps), all(gap.se <= _AS_GOOD_AS_EQUAL for gap in still_open)
