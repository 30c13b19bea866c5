"""Games a second through `uno_sim.simulate` on one core, as a share of `ceiling.c`."""

import random
import statistics
from functools import partial
from typing import Any, NamedTuple

import uno_sim
from benchmarks.measuring import HERE, ceiling_speed, chosen, rounds_or, seconds_of, times

CEILING_RULES = {"preset": "official", "opening": "number", "draw_four": "free"}
WITH_BOTH = CEILING_RULES | {"stacking": "same", "jump_in": "numbers", "doubles": True}
WITH_A_HOUSE_RULE = CEILING_RULES | {"house_rules": [str(HERE / "kind.py")]}
BARATOV = {"preset": "baratov"}
USERS = f"{HERE / 'high_first.py'}:"
RLCARD = "RLCard's bare game, four random seats"


class Work(NamedTuple):
    strategy: str
    rules: dict[str, Any]
    seats: int
    games: int
    fun_figures: bool = False

    def speed(self) -> float:
        return self.games / seconds_of(partial(self.play, self.games))

    def play(self, games: int) -> None:
        table = {"seats": self.seats, "rules": self.rules, "games": games}
        uno_sim.simulate([self.strategy], jobs=1, quiet=True, fun_figures=self.fun_figures, **table)


WORKS = {
    "four random seats": Work("random", CEILING_RULES, 4, 2_000_000),
    "two random seats": Work("random", CEILING_RULES, 2, 2_000_000),
    "four, with stacking and jump-ins": Work("random", WITH_BOTH, 4, 2_000_000),
    "two, with stacking and jump-ins": Work("random", WITH_BOTH, 2, 2_000_000),
    "four heuristic seats, Baratov": Work("heuristic", BARATOV, 4, 1_000_000),
    "four random seats, no_mercy": Work("random", {"preset": "no_mercy"}, 4, 500_000),
    "four, with a compiled house rule": Work("random", WITH_A_HOUSE_RULE, 4, 1_000_000),
    "four, with fun_figures": Work("random", CEILING_RULES, 4, 1_000_000, fun_figures=True),
    "a user's high_first, compiled": Work(f"{USERS}Compiled", CEILING_RULES, 4, 1_000_000),
    "the same as a NumPy batch": Work(f"{USERS}Batch", CEILING_RULES, 4, 500_000),
    "the same in plain Python": Work(f"{USERS}Plain", CEILING_RULES, 4, 50_000),
    "four learned seats": Work("learned", CEILING_RULES, 4, 50_000),
    "four learned seats, Baratov": Work("learned", BARATOV, 4, 50_000),
}


def rlcard_speed(games: int = 1000) -> float:
    """Its game alone, without the environment's observations."""
    from rlcard.games.uno.game import UnoGame

    def play() -> None:
        for _ in range(games):
            game.init_game()
            while not game.is_over():
                game.step(random.choice(game.get_legal_actions()))

    game = UnoGame(num_players=4)
    return games / seconds_of(play)


def main() -> None:
    """Each case runs straight after `ceiling.c`, as the machine's pace drifts within a round."""
    for work in chosen(WORKS).values():
        work.play(100)  # compiles
    cases = {name: (work.seats, work.speed) for name, work in WORKS.items()}
    cases[RLCARD] = 4, rlcard_speed
    cases = chosen(cases)
    rounds = [
        [(ceiling_speed(seats), speed()) for seats, speed in cases.values()]
        for _ in range(rounds_or(7))
    ]
    print(f"{'games a second':40}{'ceiling.c':>10}{'this':>10}  {'lowest to highest':18}  median")
    for name, pairs in zip(cases, zip(*rounds, strict=True), strict=True):
        ceiling, speed = map(statistics.median, zip(*pairs, strict=True))
        shares = [ours / theirs for theirs, ours in pairs]
        spread = f"{min(shares):.2g} to {max(shares):.2g}"
        share = times(statistics.median(shares))
        print(f"{name:40}{ceiling:10,.0f}{speed:10,.0f}  {spread:18}{share}")
