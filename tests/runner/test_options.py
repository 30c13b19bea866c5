import inspect

import numpy as np
import pytest

import uno_sim
from uno_sim.runner.options import RunOptions


@pytest.mark.parametrize("jobs", [0, -1, 1.5, True, "two", np.int64(0)])
def test_a_wrong_number_of_jobs_is_refused(jobs):
    with pytest.raises(
        uno_sim.InputError, match=r"jobs: .*(at least 1|whole number|takes a number)"
    ):
        uno_sim.simulate(["random", "random"], jobs=jobs)


def test_numpy_integers_are_integers():
    keys = {"jobs": 1, "games": 12, "seats": 3, "seed": 5, "time_limit": 9}
    as_numpy = {name: np.int32(value) for name, value in keys.items()}
    games = [uno_sim.simulate(["random"], **each).games for each in (keys, as_numpy)]
    assert games[0].equals(games[1])


def test_a_flag_given_as_text_means_what_it_says():
    assert RunOptions(overwrite="false").overwrite is False
    assert RunOptions(overwrite="yes").overwrite is True
    with pytest.raises(uno_sim.InputError, match="overwrite: 'never' is neither"):
        RunOptions(overwrite="never")


def test_an_out_that_is_no_path_is_refused():
    with pytest.raises(uno_sim.InputError, match="out must be the path of a folder"):
        uno_sim.run({"players": ["random", "random"]}, out=True)


@pytest.mark.parametrize("name", ["tournament", "compare", "design", "tune", "train", "adapt"])
def test_a_function_that_plays_shows_the_options_of_run(name):
    _, *options, _ = inspect.signature(uno_sim.run).parameters.values()
    own = inspect.signature(getattr(uno_sim, name)).parameters
    assert [own[each.name] for each in options] == options


@pytest.mark.parametrize("path", [None, 3, ["results"]])
def test_load_refuses_what_is_no_path(path):
    with pytest.raises(uno_sim.InputError, match="load takes the path"):
        uno_sim.load(path)
