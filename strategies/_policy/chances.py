"""Chances in whole numbers, where certainty is ONE."""

from math import exp, log

from uno_sim.jit.structs import ConstTable
from uno_sim.strategies._policy.network import ONE

_DECAY = ConstTable(round(ONE * exp(-steps / 32)) for steps in range(256))
_STEPS_FOR = ConstTable(round(-128 * log(1 - min(part, ONE - 1) / ONE)) for part in range(ONE + 1))


def decay(steps: int) -> int:
    """ONE at 0, falling by a factor of e in each 32 steps."""
    return _DECAY[min(steps, 255)]


def none_among(cards: int, chance: int) -> int:
    """The chance that none of so many cards is of a sort that each is with this chance."""
    return decay(cards * _STEPS_FOR[min(chance, ONE)] >> 2)


def within(value: int, limit: int) -> int:
    return max(-limit * ONE, min(value, limit * ONE))
