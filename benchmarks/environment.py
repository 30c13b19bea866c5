"""Steps a second of the batched environment, beside RLCard's `env.step`.

In both, the agent holds both seats, picks uniformly among the legal actions, and gets an
observation and those actions with every step. Only `step` is timed, in CPU seconds of one core.
RLCard's steps include forced moves, and its deals are not timed. Ours leave out forced moves and
the steps that only start a game, and our deals are timed.
"""

import statistics
import time
from typing import Any, NamedTuple

import numpy as np

from benchmarks.measuring import header, rounded, rounds_or, row
from uno_sim.envs import UnoVectorEnv

CASES = {"the batched environment": None}
GAMES = 4096
RULES = {"stacking": "none", "jump_in": "none", "doubles": False}  # RLCard has none of these


class Speeds(NamedTuple):
    """Steps a second."""

    batched: float
    rlcard: float


def steps_a_second(rounds: int = 7, seconds: float = 0.3) -> Speeds:
    """The medians of interleaved rounds."""
    import rlcard

    ours, theirs = UnoVectorEnv(GAMES, None, rules=RULES), rlcard.make("uno", {"seed": 1})
    rng = np.random.default_rng(1)
    pairs = [(_batched(ours, rng, seconds), _rlcard(theirs, rng, seconds)) for _ in range(rounds)]
    return Speeds(*map(statistics.median, zip(*pairs, strict=True)))


def _batched(env: UnoVectorEnv, rng: np.random.Generator, seconds: float) -> float:
    observations, _ = env.reset(seed=int(rng.integers(2**32)))
    steps, spent, starting = 0, 0.0, 0
    while spent < seconds:
        masks = observations["action_mask"]
        actions = (masks * rng.uniform(1, 2, masks.shape)).argmax(axis=1)
        start = time.process_time()
        observations, _, terminated, truncated, _ = env.step(actions)
        spent += time.process_time() - start
        steps += GAMES - starting
        starting = int((terminated | truncated).sum())
    return steps / spent


def _rlcard(env: Any, rng: np.random.Generator, seconds: float) -> float:
    steps, spent, clock = 0, 0.0, _cost_of_the_clock()
    while spent < seconds:
        state, _ = env.reset()
        while not env.is_over():
            legal = list(state["legal_actions"])
            action = legal[rng.integers(len(legal))]
            start = time.process_time()
            state, _ = env.step(action)
            spent += time.process_time() - start - clock
            steps += 1
    return steps / spent


def _cost_of_the_clock() -> float:
    return statistics.fmean(-time.process_time() + time.process_time() for _ in range(1000))


def main(cases: dict[str, Any]) -> None:
    speeds = steps_a_second(rounds_or(7))
    header("environment", "steps a second", "times RLCard's")
    row(f"`UnoVectorEnv`, {GAMES:,} games", *map(rounded, (speeds[0], speeds[0] / speeds[1])))
    row("RLCard's `env.step`", rounded(speeds.rlcard), 1)
