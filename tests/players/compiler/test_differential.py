"""Random programs play alike as plain Python, insisting on machine code, and by our choice."""

from collections import Counter

import pytest
from players.compiler.differential import outcome_of

from uno_sim.jit.cache import compiler_is_off
from uno_sim.players.compiler import numbers

pytestmark = pytest.mark.skipif(compiler_is_off(), reason="nothing is compiled")


def test_random_programs_play_alike_in_all_three_ways():
    outcomes = {seed: outcome_of(seed) for seed in range(20)}
    assert [seed for seed, outcome in outcomes.items() if outcome == "differing"] == []
    assert Counter(outcomes.values())["compiled"] >= 12


def test_it_notices_a_compiler_that_takes_a_bool_for_an_int(monkeypatch):
    result_of = numbers.result_of
    wrong = {numbers.INT: numbers.BOOL}
    monkeypatch.setattr(numbers, "result_of", lambda *a: wrong.get(kind := result_of(*a), kind))
    assert "differing" in map(outcome_of, range(20))
