import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from uno_sim import Card, Position, Strategy, View, parameter
from uno_sim.rules.options import Rules
from uno_sim.workers.loading.find import instance_of

VERSION = 1

# The standard errors by which a move must beat the policy's own: a one-sided test at 5%.
EVIDENCE = 1.645
# A move that is this far behind it after a round will hardly get there.
HOPELESS = -0.75
HORIZON = 400  # turns, as two good players can hold a game for ever


class Search(Strategy):
    """Plays each move out on deals that fit the play so far, and improves on its policy's move.

    `budget` is the most games that it plays out for a decision, with `policy`, a strategy's name or
    file, in every seat. The moves share their deals and luck, and after each round the worse half
    is dropped. The last one left is made if it has clearly beaten the policy's own. It plays for
    its side to win the game, or under `play_on` for its place. With `for_match` it plays each game
    of a match on to the match's end, and counts who wins that. A game that is still going after
    400 more turns is shared evenly.
    """

    budget: int = parameter(2000, low=1, high=10_000_000)
    policy: str = parameter("heuristic", strategy=True)
    for_match: bool = False

    def prepare(self) -> None:
        self.seated_policy = instance_of(self.policy)

    def cannot_play(self, rules: Rules) -> str | None:
        policy = self.seated_policy
        why = policy.cannot_play(rules) if policy._defines("cannot_play") else None
        return why and f"its policy {self.policy} cannot, as {why}"

    def _decide(self, view: View, card: Card | None = None) -> Any:
        position = Position.from_view(view, assume=self.seated_policy)
        return self.improve(view, position, position.choice_of(self.seated_policy))

    lay = lay_drawn = answer_draw = double = extend_set = jump_in = _decide
    name_colour = name_roulette = swap = name_target = _decide

    def improve(self, view: View, position: Position, own: Any) -> Any:
        """The policy's own choice, or one that is clearly better."""
        others = [_Tried(choice) for choice in position.choices if choice != own]
        budget, rounds_left = self.budget, len(others).bit_length() + 1
        while others and rounds_left:
            if games := budget // rounds_left // (1 + len(others)):
                budget -= games * (1 + len(others))
                choices = [own, *(each.choice for each in others)]
                usual, *scores = _scores(self, view, position, choices, games)
                for each, score in zip(others, scores, strict=True):
                    each.add(score - usual)
                others.sort(key=lambda each: -each.gain)
                better_half = others[: (len(others) + 1) // 2]
                others = [each for each in better_half if each.evidence > HOPELESS]
            rounds_left -= 1
        return others[0].choice if others and others[0].evidence > EVIDENCE else own


@dataclass
class _Tried:
    """A move, and how it has done against the policy's own, deal by deal."""

    choice: Any
    gain: float = 0
    squares: float = 0

    def add(self, gains: np.ndarray) -> None:
        self.gain += math.fsum(gains.tolist())
        self.squares += math.fsum((gains * gains).tolist())

    @property
    def evidence(self) -> float:
        """The gain in standard errors. A move that has never made a difference is given up."""
        return self.gain / math.sqrt(self.squares) if self.squares else -math.inf


def _scores(search: Search, view: View, position: Position, choices: list[Any], games: int) -> Any:
    """[choice, game]. A place counts as the share of the other seats that it beats."""
    whole_match, seat = search.for_match and view.in_match, position.seat
    endings = position.roll_out(
        search.seated_policy,
        games,
        choices=choices,
        seed=view.below(2**62),
        whole_match=whole_match,
        max_turns=HORIZON,
    )
    if whole_match:
        return endings.match_won[..., seat].astype(float)
    if view.rules.play_on and view.chairs > 2:
        places = endings.place[..., seat]
        return np.where(places > 0, (view.chairs - places) / (view.chairs - 1), 0.5)
    return endings.share[..., seat]
