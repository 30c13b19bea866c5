"""Games a second through `uno_sim.simulate` on one core, as a share of `ceiling.c`."""

import random
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import uno_sim
from benchmarks.measuring import HERE, against, ceiling_speed, medians, seconds_of

CEILING_RULES = {"preset": "official", "opening": "number", "draw_four": "free"}
WITH_BOTH = CEILING_RULES | {"stacking": "same", "jump_in": "numbers", "doubles": True}
BARATOV = {"preset": "baratov"}
USERS = f"{HERE / 'high_first.py'}:"
RLCARD = "RLCard's bare game, four random seats"


class Work(NamedTuple):
    strategy: str
    rules: dict[str, Any]
    seats: int
    games: int
    aim: float | None = None

    def speed(self) -> float:
        return self.games / seconds_of(partial(self.play, self.games))

    def play(self, games: int) -> None:
        table = {"seats": self.seats, "rules": self.rules, "games": games}
        uno_sim.simulate([self.strategy], jobs=1, quiet=True, **table)


WORKS = {
    "four random seats": Work("random", CEILING_RULES, 4, 2_000_000, 0.6),
    "two random seats": Work("random", CEILING_RULES, 2, 2_000_000, 0.6),
    "four, with stacking and jump-ins": Work("random", WITH_BOTH, 4, 2_000_000, 0.5),
    "two, with stacking and jump-ins": Work("random", WITH_BOTH, 2, 2_000_000, 0.5),
    "four heuristic seats, Baratov": Work("heuristic", BARATOV, 4, 1_000_000, 0.3),
    "a user's high_first, compiled": Work(f"{USERS}Compiled", CEILING_RULES, 4, 1_000_000, 0.35),
    "the same as a NumPy batch": Work(f"{USERS}Batch", CEILING_RULES, 4, 500_000, 0.12),
    "the same in plain Python": Work(f"{USERS}Plain", CEILING_RULES, 4, 50_000, 0.015),
    "four learned seats": Work("learned", CEILING_RULES, 4, 50_000, 0.03),
    "four learned seats, Baratov": Work("learned", BARATOV, 4, 50_000, 0.03),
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
    for work in WORKS.values():
        work.play(100)  # compiles
    ceilings = {seats: f"ceiling.c, {seats} seats" for seats in (4, 2)}
    cases: dict[str, Callable[[], float]]
    cases = {name: partial(ceiling_speed, seats) for seats, name in ceilings.items()}
    cases |= {name: work.speed for name, work in WORKS.items()} | {RLCARD: rlcard_speed}
    speeds = medians(cases, rounds=5)
    print(f"{'':40}{'games a second':>15}  of ceiling.c")
    for name, speed in speeds.items():
        seats, aim = (WORKS[name].seats, WORKS[name].aim) if name in WORKS else (4, None)
        share = against(speed / speeds[ceilings[seats]], at_least=aim)
        print(f"{name:40}{speed:15,.0f}  {'' if name in ceilings.values() else share}")
