"""An interval that may be looked at again and again while the games come in."""

import math

from uno_sim.stats.intervals import ALPHA, Estimate

TIGHTEST_AT = 10_000  # blocks
FEWEST_BLOCKS = 100  # the guarantee is asymptotic, so the first few blocks decide nothing


def confidence_sequence(estimate: Estimate) -> tuple[float, float]:
    """Bounds that hold the truth at every look at once, 95 times in 100.

    This is the Gaussian-mixture asymptotic confidence sequence of Waudby-Smith, Arbour, Sinha,
    Kennedy and Ramdas, "Time-uniform central limit theory and asymptotic confidence sequences".
    """
    blocks = estimate.df + 1
    if blocks < FEWEST_BLOCKS:
        return math.nan, math.nan
    surprise = -2 * math.log(ALPHA)
    time = blocks * (surprise + math.log(surprise + 1)) / TIGHTEST_AT
    reach = estimate.se * math.sqrt((1 + 1 / time) * (math.log(time + 1) + surprise))
    return estimate.value - reach, estimate.value + reach


def verdict(low: float, high: float, margin: float) -> str:
    """What bounds on the first's lead over the second settle."""
    if low > 0:
        return "first"
    if high < 0:
        return "second"
    return "equal" if -margin < low and high < margin else "undecided"
