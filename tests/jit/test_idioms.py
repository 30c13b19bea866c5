"""Everyday Python gives the same values compiled as it does plain."""

import secrets

import pytest

from uno_sim import SKIP, WILDS, Card, Cards
from uno_sim.jit.cache import RAISED, compiler_is_off, entry_point
from uno_sim.jit.intrinsics import call

pytestmark = pytest.mark.skipif(compiler_is_off(), reason="nothing is compiled")

WORTH = {SKIP: 3, 7: 0.5}
BY_NAME = {"early": {"wild": 2, "other": 1}, "limit": 4}
BY_CARD = {Card("red 1"): WILDS, Card("red 2"): Cards("red 0")}
BY_PAIR = {(a, b > 0): 10 * a + b for a in range(25, 0, -2) for b in (0, 1)}
SQUARES = {n * n: n for n in range(40, -1, -1)}
ODD = {1, 3, 5}


def quantifiers(n, m):
    some, every = any(k == m for k in range(n)), all(k < m for k in range(n) if k % 2)
    listed = [k > m for k in range(n)]
    return some + 2 * every + 4 * any(listed) + 8 * all((n, m))


def stops_at_the_first(n, m):
    found = any(6 // (3 - k) > m for k in range(n))  # raises if it gets as far as 3
    return found + 2 * next((k for k in range(n) if k > m), -1)


def sums(n, m):
    nested = sum(sum(j * k + m for j in range(k)) for k in range(n))
    return nested + int(sum((0.5 * j for k in range(n) for j in range(k) if j != m), 2))


def extremes_keep_the_first_of_equals(n, m):
    highest = max(range(n), key=lambda k: (k % 3 == m, k % 2))  # raises if there is none
    lowest = min((k for k in range(n) if k > m), key=lambda k: k % 2, default=9)
    return highest + 10 * lowest + 100 * max(n, m, key=lambda k: -k) + min(k for k in (n, m))


def sorting_is_stable(n, m):
    row = sorted(range(5 * n), key=lambda k: (k + m) % 3, reverse=m > 1)
    row.sort(key=lambda k: k % 2)
    row += sorted(-k for k in range(n))
    return sum(place * k for place, k in enumerate(reversed(row)))


def closures_see_the_latest_values(n, m):
    def near(k):
        return abs(k - m)

    waiting = (near(k) for k in range(n))
    m += 1
    inner = [max(range(k + 1), key=lambda j: near(j)) for k in range(n)]
    return sum(waiting) + sum(waiting) + 100 * sum(inner)


def constant_dicts(n, m):
    local = {1: 2, 3: 0.5, SKIP: 4}
    total = WORTH.get(n + m, 1) + local.get(n, 0) + sum(local[k] for k in local if k > m)
    total += BY_NAME["early"]["wild" if n > m else "other"] * BY_NAME["limit"] + len(WORTH)
    total += (n in ODD) + 2 * (m in {0, 2}) + sum(k * worth for k, worth in WORTH.items())
    return int(2 * total) + len(BY_CARD[Card(1 + n % 2)]) + int(max(WORTH.values()))


def large_dicts(n, m):
    return BY_PAIR.get((n, m > 1), -1) + 1000 * SQUARES[n * m]  # raises unless that is a square


def a_dict_that_changes_is_no_constant(n, m):
    counts = {0: 1, 1: 1}
    counts[n % 2] += m
    return counts[0]


def cards_from_text_and_lists(n, m):
    chosen = Cards([Card(k) for k in range(n)]) | Cards(card for card in WILDS if m)
    return len(chosen - Card("red 1") - Cards("red 2, wild"))


@pytest.mark.parametrize(
    "function",
    [
        quantifiers,
        stops_at_the_first,
        sums,
        extremes_keep_the_first_of_equals,
        sorting_is_stable,
        closures_see_the_latest_values,
        constant_dicts,
        large_dicts,
        a_dict_that_changes_is_no_constant,
        cards_from_text_and_lists,
    ],
)
def test_it_gives_what_python_gives(function):
    def plain(*args):
        try:
            return function(*args)
        except (ZeroDivisionError, ValueError, KeyError):
            return RAISED

    address = entry_point(lambda n, m: function(n, m), "a test")
    cases = [(n, m) for n in range(8) for m in (0, 1, 2, 4, 7)]
    expected = [plain(*case) for case in cases]
    assert [call(address, *case) for case in cases] == expected
    assert len(set(expected)) > 2


def test_numba_compiles_what_it_can_alone_if_its_form_of_a_function_changes(monkeypatch):
    def changed(*args):
        tried.append(args)
        raise AttributeError

    tried, unique = [], secrets.randbits(48)  # so that it is in no cache
    monkeypatch.setattr("uno_sim.jit.backend.idioms._fold_constants", changed)
    address = entry_point(lambda n, m: sum([k * m for k in range(n)]) + unique, "a test")
    assert call(address, 4, 2) == 12 + unique
    assert tried
