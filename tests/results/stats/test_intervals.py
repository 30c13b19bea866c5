import math

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from uno_sim.results.stats import exact
from uno_sim.results.stats.exact import quantile
from uno_sim.results.stats.intervals import (
    Estimate,
    confidence_sequence,
    estimate_from_blocks,
    holm,
    verdict,
)
from uno_sim.results.stats.ratings import cycles


def test_a_paired_difference_is_students_paired_test():
    a, b = np.random.default_rng(0).integers(0, 50, (2, 12))
    ours = estimate_from_blocks([(1, a, np.ones(12)), (-1, b, np.ones(12))])
    theirs = stats.ttest_rel(a, b)
    assert ours.p == pytest.approx(theirs.pvalue)
    assert ours.interval == pytest.approx(tuple(theirs.confidence_interval()))


@pytest.mark.parametrize("wins", [0, 3, 40, 100])
def test_a_rate_of_independent_trials_gets_wilsons_interval(wins):
    rate = wins / 100
    ours = Estimate(rate, math.sqrt(rate * (1 - rate) / 100), 10**9).rate_interval(100)
    assert ours == pytest.approx(proportion_confint(wins, 100, method="wilson"))


def test_correlated_trials_count_for_fewer():
    ours = Estimate(0.4, math.sqrt(0.4 * 0.6 / 25), 10**9).rate_interval(100)
    assert ours == pytest.approx(proportion_confint(10, 25, method="wilson"))


def test_blocks_that_all_agree_are_only_a_sign_test():
    assert Estimate(0, 0, 4).p == 1
    assert Estimate(2, 0, 4).p == pytest.approx(stats.binomtest(5, 5).pvalue)


def test_holm_agrees_with_statsmodels_and_skips_what_is_missing():
    p = np.random.default_rng(1).random(20) ** 4
    adjusted = holm([math.nan, *p])
    assert math.isnan(adjusted[0])
    assert adjusted[1:] == pytest.approx(multipletests(p, method="holm")[1])


@pytest.mark.parametrize("size", [1, 2, 7, 500])
@pytest.mark.parametrize("share", [0.5, 0.95])
def test_quantiles_from_a_histogram_are_numpys(size, share):
    values = np.random.default_rng(size).integers(0, 30, size)
    counts = {int(value): count for value, count in exact.histogram(values).items()}
    assert quantile(counts, share) == pytest.approx(np.quantile(values, share))


def test_sums_of_squares_stay_exact_past_64_bits():
    counts = [3, 10**10 + 1, 2**30]
    assert exact.sums_of_squares(np.outer(counts, [1] * 9)) == [9 * each**2 for each in counts]
    small, large = exact.widened(np.array([[2**30] * 3, [2**40] * 3]))
    assert small.dot(large) == large.dot(small) == 3 * 2**70


def test_the_sequence_survives_the_peeking_that_breaks_an_ordinary_interval():
    rng, looks, runs = np.random.default_rng(2), np.arange(100, 30_000, 100), 300
    fooled = {"sequence": 0, "ordinary": 0}
    for _ in range(runs):
        steps = rng.choice([-1, 1], looks[-1]).cumsum()[looks - 1] / looks
        seen = [
            Estimate(m, math.sqrt((1 - m**2) / n), n - 1) for m, n in zip(steps, looks, strict=True)
        ]
        fooled["sequence"] += any(math.prod(confidence_sequence(each)) > 0 for each in seen)
        fooled["ordinary"] += any(abs(each.value) > 1.96 * each.se for each in seen)
    assert fooled["sequence"] / runs <= 0.05
    assert fooled["ordinary"] / runs > 0.25


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (0.001, 0.5, "first"),
        (-0.5, -0.001, "second"),
        (-0.009, 0.009, "equal"),
        (-0.009, 0.011, "undecided"),
        (math.nan, math.nan, "undecided"),
    ],
)
def test_verdicts(low, high, expected):
    assert verdict(low, high, margin=0.01) == expected


def test_rings_are_found_once_whatever_their_length():
    assert cycles({0: [1, 2], 1: [2]}) == []
    beats = {0: [1, 3], 1: [2], 2: [0], 3: [4], 4: [5], 5: [6], 6: [3]}
    assert cycles(beats) == [(0, 1, 2), (3, 4, 5, 6)]
