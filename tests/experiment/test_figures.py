"""Which figures a run has, and the keys that name them."""

import pytest

from uno_sim.errors import InputError
from uno_sim.experiment.config.read import read_experiment
from uno_sim.experiment.figures import check_precision, check_seconds, scaled_variant

GRID = {"players": ["random"], "across": {"seats": [2, 4]}, "vary": {"doubles": [False, True]}}


def checked(**keys):
    experiment = read_experiment(GRID | keys)
    check_seconds(experiment)
    check_precision(experiment)
    return experiment


@pytest.mark.parametrize(
    ("labels", "variant"),
    [({}, (0, 0)), ({"seats": "4"}, (1, 0)), ({"doubles": "yes", "seats": 4}, (1, 1))],
)
def test_minutes_are_scaled_at_the_first_variant_with_the_labels_as_typed(labels, variant):
    experiment = checked(seconds={"scale_to_minutes": 12, "scale_at": labels})
    assert scaled_variant(experiment, experiment.seconds) == variant


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"seconds": {"scale_to_minutes": 12, "scale_at": {"seats": 3}}}, "No variant fits"),
        ({"precision": {"minutes": 1}}, "only with seconds"),
        ({"precision": {"minutes": 1}, "seconds": {"scale_to_minutes": 12}}, "precision in turns"),
    ],
)
def test_what_cannot_be_measured_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        checked(**keys)
