import numpy as np
import pytest
from matplotlib.figure import Figure
from report.runs import odd, shipped

from uno_sim import InputError, plots


def axes():
    return Figure().subplots()


@pytest.mark.parametrize("name", plots.__all__)
def test_each_plot_draws_on_the_axes_it_is_given(name):
    ax = axes()
    results = odd("tournament" if name in ("ratings", "head_to_head") else "ten games")
    assert getattr(plots, name)(results, ax=ax) is ax
    assert ax.has_data()
    assert ax.get_xlabel()
    assert ax.get_title("left")


def test_a_numeric_factor_is_a_curve_of_the_effects_and_their_intervals():
    results = shipped("stacking", 1000)
    where = {"decks": 4, "stacking": "none", "jump_ins": "with"}
    ax = plots.effects(results, "cards_played", where=where, ax=axes())
    rows = results.effects.query(
        "decks == 4 and stacking == 'none' and jump_ins == 'with' and figure == 'cards_played'"
    )
    bars, curve = ax.lines[:2]
    per_cent = 100 * rows[["estimate", "low", "high"]].to_numpy() / rows[["baseline"]].to_numpy()
    assert list(curve.get_xdata()) == [2, 3, 4, 6, 10]
    np.testing.assert_allclose(curve.get_ydata(), per_cent[:, 0])
    np.testing.assert_allclose(np.reshape(bars.get_ydata(), (-1, 3))[:, :2], per_cent[:, 1:])
    assert "%" in ax.get_ylabel()


def test_many_named_changes_are_rows():
    ax = plots.effects(shipped("house_rules", 20), ax=axes())
    assert "seven-zero" in [label.get_text() for label in ax.get_yticklabels()]


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda r: plots.effects(r, "joy"), "no figure 'joy'"),
        (lambda r: plots.effects(r, "win_rate", player="me"), "no player 'me'"),
        (lambda r: plots.effects(r, where={"stacking": "none"}), "no effects"),
        (lambda r: plots.lengths(r, where={"seats": 4}), "no factor 'seats'"),
        (lambda r: plots.seats(r, where={"stacking": "up"}), "never 'up'"),
        (plots.ratings, "only a tournament"),
    ],
)
def test_what_cannot_be_drawn_is_named(draw, message):
    with pytest.raises(InputError, match=message):
        draw(odd("ten games"))
