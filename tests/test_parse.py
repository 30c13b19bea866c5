import numpy as np
import pytest

from uno_sim import InputError, parse


@parse.arguments
def paint(seat, loud=False, *rest, colour_before=None, **keys):
    return seat, loud, rest, colour_before, keys


def test_public_arguments_are_read_as_a_files_values_are():
    found = paint(np.int64(3), "false", 5, color_before="red", my_color="no")
    assert found == (3, False, (5,), "red", {"my_color": "no"})
    assert type(found[0]) is int
    assert paint(0, loud="Yes")[1] is True
    with pytest.raises(InputError, match="loud: 'maybe' is neither true nor false"):
        paint(0, loud="maybe")
    with pytest.raises(InputError, match="two spellings"):
        paint(0, color_before=1, colour_before=2)


def test_a_fixed_value_may_be_spelt_the_american_way():
    assert parse.choice("Colored", ["any", "coloured"]) == "coloured"
    assert parse.key("Maximize") == "maximise"


def test_a_value_of_another_meaning_is_not_suggested():
    with pytest.raises(InputError, match="Choose from: draw_two, same"):
        parse.choice("draw_four", ["draw_two", "same"])
