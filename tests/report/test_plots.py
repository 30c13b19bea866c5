import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from matplotlib.text import Annotation
from report.runs import odd, shipped

from uno_sim import InputError, plots


def axes():
    return Figure().subplots()


@pytest.mark.parametrize("name", plots.__all__)
def test_each_plot_draws_on_the_axes_it_is_given(name):
    ax = axes()
    runs = {"ratings": "tournament", "head_to_head": "tournament", "main_effects": "grid"}
    results = odd(runs.get(name, "ten games"))
    results = results.measure("turns") if name == "measure" else results
    assert getattr(plots, name)(results, ax=ax) is ax
    assert ax.has_data()
    assert ax.get_xlabel()
    assert ax.get_title("left")
    bare = getattr(plots, name)(results, ax=axes(), title=False)
    assert not bare.get_title("left")
    assert not any(isinstance(each, Annotation) for each in bare.texts)  # the subtitle


def test_a_variant_keeps_its_colour_in_every_plot():
    def colours(ax):
        key = ax.get_legend()
        pairs = zip(key.get_texts(), key.get_lines(), strict=True)
        return {text.get_text(): line.get_color() for text, line in pairs}

    results = shipped("stacking", 4000)
    four = {"seats": 4, "decks": 1}
    every = colours(plots.lengths(results, where=four, ax=axes()))
    assert len(set(every.values())) == 4
    assert colours(plots.seats(results, where=four, ax=axes())) == every
    some = colours(plots.effects(results, where={"jump_ins": "with"}, ax=axes()))
    assert {
        name: some[name] for name in ("jump-ins", "stacking and jump-ins")
    }.items() <= every.items()
    rows = plots.means(results, where=four, ax=axes())
    assert list(dict.fromkeys(line.get_color() for line in rows.lines)) == list(every.values())


def test_a_variant_keeps_its_colour_in_a_measure_that_lacks_the_baseline():
    results = odd("ten games")
    (_, stacking) = plots.lengths(results, ax=axes()).lines
    bar, mark, *_ = plots.measure(results.measure("turns"), "difference", ax=axes()).lines
    assert bar.get_color() == mark.get_color() == stacking.get_color()


def test_a_numeric_factor_is_a_curve_of_the_effects_and_their_intervals():
    results = shipped("stacking", 4000)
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


def test_main_effects_are_a_row_for_each_level():
    results = odd("grid")
    ax = plots.main_effects(results, ax=axes())
    rows = results.main_effects.query("figure == 'turns'")
    marks = [line for line in ax.lines if line.get_zorder() == 3]
    np.testing.assert_allclose(
        [line.get_xdata()[0] for line in marks], 100 * rows.estimate / rows.baseline
    )
    assert ax.get_yticklabels()[3].get_text() == "drawing until a card fits"
    assert "drawing until a card fits" in " ".join(ax.get_title("left").split())


def test_seats_get_a_panel_for_each_size_of_table():
    panels = plots.seats(shipped("stacking", 4000), ax=axes()).child_axes
    assert [each.get_title("left") for each in panels] == [f"{n} seats" for n in (2, 3, 4, 6, 10)]
    assert [len(each.lines[1].get_xdata()) for each in panels] == [2, 3, 4, 6, 10]


def test_a_grid_of_long_names_is_neither_tall_nor_cut():
    ax = plots.effects(odd("grid"))
    assert ax.figure.get_figheight() < 10
    assert not any("..." in label.get_text() for label in ax.get_yticklabels())
    pyplot.close(ax.figure)


@pytest.mark.parametrize(
    ("column", "start"),
    [("mean", ""), ("difference", "difference_"), ("group_difference", "group_difference_")],
)
def test_a_measure_is_drawn_with_its_intervals(column, start):
    table = odd("family").measure(lambda games: games.turns > 40, by="winner")
    ax = plots.measure(table, column, name="long games", ax=axes())
    low, high = start + "low", start + "high"
    lines = [line for each in (ax, *ax.child_axes) for line in each.lines]
    bars = [line.get_ydata() for line in lines if np.isnan(line.get_ydata()).any()]
    drawn = np.concatenate(bars).reshape(-1, 3)[:, :2]
    assert sorted(map(tuple, drawn)) == sorted(map(tuple, table[[low, high]].dropna().to_numpy()))
    assert "long games" in ax.get_ylabel()


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda r: plots.effects(r, "joy"), "no figure 'joy'"),
        (lambda r: plots.effects(r, "win_rate", player="me"), "no player 'me'"),
        (lambda r: plots.effects(r, where={"stacking": "none"}), "no effects"),
        (lambda r: plots.lengths(r, where={"seats": 4}), "no factor 'seats'"),
        (lambda r: plots.seats(r, where={"stacking": "up"}), "never 'up'"),
        (plots.main_effects, "two or more `vary` factors"),
        (plots.measure, "results.measure"),
        (plots.ratings, "only a tournament"),
    ],
)
def test_what_cannot_be_drawn_is_named(draw, message):
    with pytest.raises(InputError, match=message):
        draw(odd("ten games"))
