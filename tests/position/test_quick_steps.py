"""A step in machine code gives the position that a step in plain Python does."""

import os
from dataclasses import asdict
from itertools import count
from random import Random

import pytest
from engine.tables import DECKS, random_table

from uno_sim import Position
from uno_sim.position import idle, quick_steps
from uno_sim.position import position as positions

pytestmark = pytest.mark.skipif("NUMBA_DISABLE_JIT" in os.environ, reason="it tests machine code")


@pytest.fixture(autouse=True)
def from_the_first_step(monkeypatch):
    monkeypatch.setattr(quick_steps, "STEPS_FOR_A_TABLE", 1)
    monkeypatch.setattr(quick_steps, "STEPS_FOR_A_COMPILE", 0)
    monkeypatch.setattr(idle, "_idle", {})


def assert_alike_to_the_end(position, rng, monkeypatch):
    while position.decision:
        choice = rng.choice(position.choices)
        with monkeypatch.context() as plain:
            plain.setattr(positions, "quickly_after", lambda *_: None)
            expected = position.step(choice)
        position = position.step(choice)
        assert position == expected
    assert idle._idle


@pytest.mark.parametrize("seed", range(40))
def test_at_any_table(seed, monkeypatch):
    rng = Random(seed)
    rules, seated = random_table(rng, (*DECKS, "flip")[seed % 5], max_turns=60)
    start = Position.deal(len(seated), rules=rules, traits=list(map(asdict, seated)), seed=seed)
    assert_alike_to_the_end(start, rng, monkeypatch)


def test_in_a_match(monkeypatch):
    for seed in range(5):
        start = Position(["R5 R7", 2], "R3", totals=[10, 20], seed=seed)
        assert_alike_to_the_end(start, Random(seed), monkeypatch)


def test_a_few_steps_wait_for_no_compiler(monkeypatch):
    monkeypatch.setattr(quick_steps, "STEPS_FOR_A_TABLE", 32)
    monkeypatch.setattr(quick_steps, "_steps_in_python", count(1))
    for _ in range(31):
        Position(["R5 R7", 2], "R3").step("R5")
    assert not idle._idle
