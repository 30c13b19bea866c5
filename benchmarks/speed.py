"""Games a second through `uno_sim.simulate` on one core, as a share of `ceiling.c`."""

import math
import random
import statistics
from functools import partial
from typing import Any, NamedTuple
from unittest.mock import patch

import uno_sim
from benchmarks.measuring import (
    HERE,
    ceiling_speed,
    header,
    rounded,
    rounds_or,
    row,
    seconds_of,
    spread,
)
from uno_sim.players.simulator import specialising

CEILING_RULES = {"preset": "official", "opening": "number", "draw_four": "free"}
WITH_BOTH = CEILING_RULES | {"stacking": "same", "jump_in": "numbers", "doubles": True}
WITH_A_HOUSE_RULE = CEILING_RULES | {"house_rules": [str(HERE / "kind.py")]}
BARATOV = {"preset": "baratov"}
USERS = f"{HERE / 'high_first.py'}:"


class Work(NamedTuple):
    strategy: str
    rules: dict[str, Any]
    seats: int
    games: int
    fun_figures: bool = False
    specialised: bool = False  # as it is during and after a long run with these rules

    def compile(self) -> None:
        with patch.object(specialising, "GAMES_TO_REPAY", 0 if self.specialised else math.inf):
            self.play(100)

    def speed(self) -> float:
        return self.games / seconds_of(partial(self.play, self.games))

    def play(self, games: int) -> None:
        """Unless it is `specialised`, it passes over such code, which the cache may have."""
        table: dict[str, Any] = {"seats": self.seats, "rules": self.rules, "games": games}
        table |= {"jobs": 1, "quiet": True, "fun_figures": self.fun_figures}
        fewest = specialising.FEWEST_EPISODES if self.specialised else math.inf
        with patch.object(specialising, "FEWEST_EPISODES", fewest):
            uno_sim.simulate([self.strategy], **table)


_MAIN = {
    "four `random`": Work("random", CEILING_RULES, 4, 1_000_000),
    "four `random`, with stacking and jump-ins": Work("random", WITH_BOTH, 4, 1_000_000),
    "four `heuristic`, Baratov": Work("heuristic", BARATOV, 4, 600_000),
}
CASES: dict[str, Work | None] = {
    **_MAIN,
    **{f"{name}, specialised": work._replace(specialised=True) for name, work in _MAIN.items()},
    "two `random`": Work("random", CEILING_RULES, 2, 1_000_000),
    "four `random`, `no_mercy`": Work("random", {"preset": "no_mercy"}, 4, 300_000),
    "four `random`, `flip`": Work("random", {"preset": "flip"}, 4, 400_000),
    "four `random`, with a compiled house rule": Work("random", WITH_A_HOUSE_RULE, 4, 400_000),
    "four `random`, with `fun_figures`": Work("random", CEILING_RULES, 4, 600_000, True),
    "four of a user's `high_first`, compiled": Work(f"{USERS}Compiled", CEILING_RULES, 4, 600_000),
    "four of it as a NumPy batch": Work(f"{USERS}Batch", CEILING_RULES, 4, 150_000),
    "four of it in plain Python": Work(f"{USERS}Plain", CEILING_RULES, 4, 15_000),
    "four `learned`, Baratov": Work("learned", BARATOV, 4, 30_000),
    "four `champion`, Baratov": Work("champion", BARATOV, 4, 20_000),
    "four random seats in RLCard, its game alone": None,
}


def rlcard_speed(games: int = 500) -> float:
    """Its game alone, without the environment's observations."""
    from rlcard.games.uno.game import UnoGame

    def play() -> None:
        for _ in range(games):
            game.init_game()
            while not game.is_over():
                game.step(random.choice(game.get_legal_actions()))

    game = UnoGame(num_players=4)
    return games / seconds_of(play)


def main(cases: dict[str, Work | None]) -> None:
    """Each case runs straight after `ceiling.c`, as the machine's pace drifts within a round."""
    for work in filter(None, cases.values()):
        work.compile()
    speeds = [(work.seats, work.speed) if work else (4, rlcard_speed) for work in cases.values()]
    rounds = [
        [(ceiling_speed(seats), speed()) for seats, speed in speeds] for _ in range(rounds_or(5))
    ]
    header("players", "games a second", "`ceiling.c`", "share", "lowest to highest")
    for name, pairs in zip(cases, zip(*rounds, strict=True), strict=True):
        ceiling, speed = map(statistics.median, zip(*pairs, strict=True))
        shares = [ours / theirs for theirs, ours in pairs]
        share = rounded(statistics.median(shares), 2)
        row(name, rounded(speed), rounded(ceiling), share, spread(shares))
