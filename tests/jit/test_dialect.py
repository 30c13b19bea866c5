"""Compiled, the dialect gives what it gives as plain Python."""

from typing import ClassVar

import pytest

from uno_sim.jit.cache import compiler_is_off, entry_point
from uno_sim.jit.intrinsics import (
    bit,
    call,
    count_bits,
    has_bit,
    lowest_bit,
    nth_of,
    select,
    without_lowest,
    wrap,
)
from uno_sim.jit.known import ONE_WORD
from uno_sim.jit.structs import Handle

pytestmark = pytest.mark.skipif(compiler_is_off(), reason="nothing is compiled")


def of_a_set(first, second):
    bits = bit(first) | bit(second) | bit(5)
    rest = select(has_bit(bits, 40), bits & ~bit(40), without_lowest(bits))
    return 10_000 * count_bits(rest) + 128 * lowest_bit(nth_of(bits, 1)) + lowest_bit(rest)


@pytest.mark.parametrize(("one_word", "places"), [(1, (0, 40, 62)), (0, (0, 40, 62, 64, 70, 127))])
def test_sets_of_either_width(one_word, places):
    compiled = entry_point(of_a_set, "a test", {ONE_WORD: one_word})
    pairs = [(first, second) for first in places for second in places if first != second]
    assert [call(compiled, *pair) for pair in pairs] == [of_a_set(*pair) for pair in pairs]


def test_arithmetic_that_overflows_wraps():
    """LLVM takes this to be always true if it is told that a sum cannot overflow."""
    compiled = entry_point(lambda number, _: int(number + 1 > number), "a test")
    assert [call(compiled, number, 0) for number in (1, 2**63 - 1)] == [1, 0]
    assert wrap(2**63) == -(2**63)


class Inner(Handle):
    parts: ClassVar = {"size": int}

    def __len__(self):
        return self.size


class Outer(Handle):
    parts: ClassVar = {"size": int}

    def inner(self):
        return Inner(self.size + 1)


def test_a_class_that_is_first_met_within_a_method_has_its_operators():
    assert call(entry_point(lambda size, _: len(Outer(size).inner()), "a test"), 4, 0) == 5
