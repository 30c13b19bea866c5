"""What users pickled with the first release loads as the same value."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from formats import seeded


@pytest.fixture(scope="module")
def values():
    return seeded.values()


def released(name):
    return pickle.loads((Path(__file__).parent / f"1/pickles/{name}.pickle").read_bytes())


@pytest.mark.parametrize("name", ["card", "draw", "cards", "rules", "traits", "choice", "event"])
def test_a_value_is_equal_to_one_made_today(values, name):
    old, new = released(name), values[name]
    assert (type(old), old, repr(old)) == (type(new), new, repr(new))


def test_an_error_keeps_its_class_and_message(values):
    assert repr(released("error")) == repr(values["error"])


def test_a_strategy_keeps_its_parameters(values):
    assert released("strategy").params == values["strategy"].params


def test_the_endings_of_roll_outs_are_those_of_today(values):
    old, new = released("endings"), values["endings"]
    np.testing.assert_array_equal(old.winner, new.winner)
    np.testing.assert_array_equal(old.points, new.points)
