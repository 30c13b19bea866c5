"""The search alone, on made-up figures whose best is known."""

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from uno_sim.optimise.designing.design import read_task
from uno_sim.optimise.designing.objective import Measured
from uno_sim.optimise.designing.search import RuleSearch
from uno_sim.optimise.designing.surrogate import Surrogate

KEYS = ("hand_size", "uno_penalty", "max_turns", "target", *(f"penalties.p{n}" for n in range(3)))
BEST = np.array([1, 6, 3, 7, 0, 4, 5])


def figures(candidates):
    """A win rate that peaks at BEST; and turns, which rule out a second value above 4."""
    levels = np.array(candidates)
    rate = 0.3 - 0.004 * abs(levels - BEST).sum(axis=1) + 0.01 * (levels[:, :2] > 0).all(axis=1)
    return np.stack([rate, 36 + 2 * levels[:, 1]], axis=1)[:, None]


def test_it_comes_near_the_best_of_two_million_combinations():
    task = read_task(
        {
            "players": [{"strategy": "random", "name": "me"}, "random"],
            "goal": {"maximise": "me.win_rate", "at_most": {"turns": 45}},
            "vary": {key: list(range(2, 10)) for key in KEYS},
            "games": 4_000_000,
        }
    )
    rng, spent = np.random.default_rng(0), []

    def play(candidates, count):
        spent.append(count * len(candidates))
        truth = figures(candidates)
        se = np.broadcast_to(np.array([0.45, 20]) / count**0.5, truth.shape)
        return Measured(rng.normal(truth, se), se)

    with threadpool_limits(1):
        first, *_ = RuleSearch(task.space, task.objective, task.budget, rng).finalists(
            task.sample, play
        )
    assert task.space.size == 8**7
    assert sum(spent) <= 3_000_000
    ((rate, turns),), ((most, _),) = figures([first, [1, 4, *BEST[2:]]])
    assert turns <= 45
    # Within two standard errors of what the race's last round could tell apart.
    assert rate == pytest.approx(most, abs=2 * 0.45 * (2 / (spent[-1] / 16)) ** 0.5)


def test_an_untried_candidate_is_expected_to_lack_a_player_whom_its_line_up_lacks():
    vary = {"players": [["high_first", "random"], ["hold_wilds", "random"]]}
    vary |= {key: list(range(2, 10)) for key in KEYS[:2]}
    task = read_task({"seats": 4, "goal": {"minimise": "turns"}, "vary": vary})
    tried, untried = task.sample[:40], task.sample[40:]
    rates = np.array([[[np.nan if each[0] else 0.2 + each[1] / 100]] for each in tried])
    measured = Measured(rates, np.full_like(rates, 0.01))
    surrogate = Surrogate(task.space.factors, tried, measured, np.array([False]))
    for candidates in (tried, untried):
        lacking = np.isnan(surrogate.predict(candidates).value).ravel()
        assert list(lacking) == [each[0] == 1 for each in candidates]
