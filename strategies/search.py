import math
from typing import Any

import numpy as np

from uno_sim import CHALLENGE, Card, Position, Strategy, View, parameter
from uno_sim.loading.find import instance_of

VERSION = 1

# The policy's own move starts this many wins ahead, as a smaller lead over it is mostly luck.
HEAD_START = 4.5


class Search(Strategy):
    """Deals the hidden cards at random, plays each move out, and makes the one that wins most.

    `budget` is the games that it plays out for a decision, with `policy`, a strategy's name or
    file, in every seat. The moves share their deals and luck, and after each round the worse half
    is dropped. It plays to win the game, in a match too. Whether to challenge it leaves to the
    policy, as random hands would make most Wild Draw Fours look like bluffs.
    """

    budget: int = parameter(2000, low=1, high=10_000_000)
    policy: str = parameter("heuristic", strategy=True)

    def prepare(self) -> None:
        self.seated_policy = instance_of(self.policy)

    def best_choice(self, view: View) -> Any:
        position, policy = Position.from_view(view), self.seated_policy
        own = position.choice_of(policy)
        if own == CHALLENGE:
            return own
        choices = [choice for choice in position.choices if choice != CHALLENGE]
        wins = np.array([HEAD_START * (choice == own) for choice in choices])
        budget = self.budget
        for rounds_left in range(math.ceil(math.log2(len(choices))), 0, -1):
            games = budget // rounds_left // len(choices)
            if games:
                budget -= games * len(choices)
                endings = position.roll_out(policy, games, choices=choices, seed=view.below(2**62))
                wins += (endings.winner == position.seat).sum(axis=1)
            kept = np.argsort(-wins, kind="stable")[: (len(choices) + 1) // 2]
            choices, wins = [choices[place] for place in kept], wins[kept]
        return choices[0]

    def lay(self, view: View) -> Card:
        return self.best_choice(view)

    def lay_drawn(self, view: View, card: Card) -> bool:
        return self.best_choice(view)

    def answer_draw(self, view: View) -> Card:
        return self.best_choice(view)

    def double(self, view: View, card: Card) -> bool:
        return self.best_choice(view)

    def jump_in(self, view: View, card: Card) -> bool:
        return self.best_choice(view)

    def name_colour(self, view: View) -> int:
        return self.best_choice(view)

    def swap(self, view: View) -> int:
        return self.best_choice(view)
