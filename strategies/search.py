import math
from typing import Any

from uno_sim import CHALLENGE, Card, Position, Strategy, View, parameter
from uno_sim.rules.options import Rules
from uno_sim.workers.loading.find import instance_of

VERSION = 1

# The policy's own move starts this many wins ahead, as a smaller lead over it is mostly luck.
HEAD_START = 4.5


class Search(Strategy):
    """Deals the hidden cards at random, plays each move out, and makes the one that wins most.

    `budget` is the games that it plays out for a decision, with `policy`, a strategy's name or
    file, in every seat. The moves share their deals and luck, and after each round the worse half
    is dropped. It plays for its side to win the game, or under `play_on` for its place. With
    `for_match` it plays each game of a match on to the match's end, and counts who wins that.
    Whether to challenge it leaves to the policy, as random hands would make most Wild Draw Fours
    look like bluffs.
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

    def best_choice(self, view: View) -> Any:
        position, policy = Position.from_view(view), self.seated_policy
        own = position.choice_of(policy)
        if own is CHALLENGE:
            return own
        choices = [choice for choice in position.choices if choice is not CHALLENGE]
        wins = [HEAD_START * (choice == own) for choice in choices]
        budget = self.budget
        for rounds_left in range(math.ceil(math.log2(len(choices))), 0, -1):
            games = budget // rounds_left // len(choices)
            if games:
                budget -= games * len(choices)
                more = _wins(self, view, position, choices, games)
                wins = [before + now for before, now in zip(wins, more, strict=True)]
            kept = sorted(range(len(wins)), key=lambda place: -wins[place])[: (len(wins) + 1) // 2]
            choices, wins = [choices[place] for place in kept], [wins[place] for place in kept]
        return choices[0]

    def lay(self, view: View) -> Card:
        return self.best_choice(view)

    def lay_drawn(self, view: View, card: Card) -> bool:
        return self.best_choice(view)

    def answer_draw(self, view: View) -> Card:
        return self.best_choice(view)

    def double(self, view: View, card: Card) -> bool:
        return self.best_choice(view)

    def extend_set(self, view: View) -> Card:
        return self.best_choice(view)

    def jump_in(self, view: View, card: Card) -> bool:
        return self.best_choice(view)

    def name_colour(self, view: View) -> int:
        return self.best_choice(view)

    def name_roulette(self, view: View) -> int:
        return self.best_choice(view)

    def swap(self, view: View) -> int:
        return self.best_choice(view)

    def name_target(self, view: View) -> int:
        return self.best_choice(view)


def _wins(search: Search, view: View, position: Position, choices: list[Any], games: int) -> Any:
    """For each choice. A place counts as the share of the other seats that it beats."""
    whole_match, seat = search.for_match and view.in_match, position.seat
    endings = position.roll_out(
        search.seated_policy,
        games,
        choices=choices,
        seed=view.below(2**62),
        whole_match=whole_match,
    )
    if view.rules.play_on and view.chairs > 2 and not whole_match:
        places = endings.place[..., seat]
        return ((places > 0) * (view.chairs - places)).sum(axis=1) / (view.chairs - 1)
    won = endings.match_won if whole_match else endings.won
    return [row.tobytes().count(True) for row in won[..., seat]]  # quicker than NumPy, for a few
