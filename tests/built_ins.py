"""Every built-in, as the parameters of a test."""

import pytest

from uno_sim.workers.loading.installed import built_in_names

# The first plays slowly, and the second takes as long to compile as `champion`, whose code it has.
_SLOW = ("search", "champion_1")

EVERY_BUILT_IN = [
    pytest.param(name, marks=[pytest.mark.slow] * (name in _SLOW))
    for name in sorted(built_in_names())
]
