import re
from html import unescape

import pytest
from report.runs import FAMILY, MARKUP, ODD, PLAYERS, odd, shipped

import uno_sim
from uno_sim.report.formatting import columns_taken
from uno_sim.report.model import ReportData
from uno_sim.report.tables.overview import _selection, overview

CELL = re.compile(r"([+-]?[\d.]+) ?±([\d.]+)")


def assert_fits(results, height=42):
    lines = repr(results).splitlines()
    assert len(lines) <= height
    assert max(map(columns_taken, lines)) <= 100
    assert not re.search(r"\bnan\b", repr(results))


@pytest.mark.parametrize("name", ODD)
def test_an_odd_run_fits_a_screen(name):
    assert_fits(odd(name))


@pytest.mark.parametrize("name", ["baratov", "family", "house_rules", "penalties", "reflexes"])
def test_a_study_fits_a_screen_whole(name):
    results = shipped(name, 20)
    assert_fits(results, 43)  # with the note that it is too short
    assert "the tables have" not in " ".join(repr(results).split())


def test_the_main_experiment_gives_every_effect_at_every_table_size():
    results = shipped("stacking", 1000)
    assert_fits(results, 41)
    rows = re.findall(r"^  (\d+) seats  (.*)$", repr(results), re.MULTILINE)
    figures = [name for name in ("turns", "cards_played", "win_rate") for _ in range(5)]
    differences = results.effects.query("kind == 'difference'")
    for figure, (seats, cells) in zip(figures, rows, strict=True):
        own = differences[(differences.figure == figure) & (differences.seats == int(seats))]
        own = own[own.player == "heuristic"] if figure == "win_rate" else own
        # For each count of decks: stacking, jump-ins, both.
        own = own.sort_values(["decks", "jump_ins", "stacking"], ascending=[True, False, True])
        scale = 100 if figure == "win_rate" else 1
        expected = [scale * x for e in own.itertuples() for x in (e.estimate, e.high - e.estimate)]
        printed = [float(number) for cell in CELL.findall(cells) for number in cell]
        assert len(printed) == 12
        assert printed == pytest.approx(expected, abs=0.1)


def test_too_many_settings_keep_every_table_size():
    across = {"decks": [1, 2, 4], "seats": [2, 3, 4, 6, 8]}
    vary = {"stacking": ["none", "same"], "doubles": [False, True]}
    text = repr(uno_sim.simulate(PLAYERS, games=24, vary=vary, across=across, jobs=1))
    assert set(re.findall(r"^(?:1 deck,| ) (\d) seats", text, re.MULTILINE)) == set("23468")
    assert "This shows 1 deck;" in " ".join(text.split())


def test_a_cell_is_the_same_findings_as_text():
    html = odd("names")._repr_html_()
    assert "&lt;script&gt;alert(1)" in html
    assert MARKUP not in html
    assert "<table>" in html


def test_the_terminal_the_cell_and_the_page_open_alike(tmp_path):
    results = odd("family")
    printed = repr(results).split("\n\n")[1].removeprefix("* ").split("\n* ")
    page = uno_sim.write_report(results, tmp_path).read_text(encoding="utf-8")
    for markup in (results._repr_html_(), page):
        listed = re.search(r'(?s)<ul class="findings">(.*?)</ul>', markup)[1]
        sentences = [unescape(each) for each in re.findall("<li>(.*)</li>", listed)]
        assert sentences == [" ".join(each.split()) for each in printed]


def test_a_selection_shows_the_same_changes_at_every_table_size():
    vary = {"hand_size": [7, 5, 9], "stacking": ["none", "same", "any"], "doubles": [False, True]}
    results = uno_sim.simulate(PLAYERS, games=300, vary=vary, seats=[2, 3], jobs=1)
    data = ReportData(results).pooled
    rows = [row[0] for row in _selection(data, 11, 100).rows]
    assert rows[0] == "2 seats"
    assert rows[1 : rows.index("3 seats")] == rows[rows.index("3 seats") + 1 :]
    assert len(rows) == 10


def test_a_grid_too_wide_for_three_figures_gives_every_change_in_two():
    vary = {"hand_size": [7, 5, 9], "finish_on": ["any", "coloured"], "reflex": [1, 0.5, 0.2, 0]}
    results = uno_sim.simulate(PLAYERS, games=12, vary=vary, seats=[2, 3, 4, 5, 6], jobs=1)
    (table,) = overview(ReportData(results), 20)
    assert len(table.rows) == 8  # the baseline, six changes and the margins
    assert "the tables have" not in table.note


def test_a_table_has_every_player_or_says_that_it_has_not():
    keys = {"players": ODD["family"]["players"], "vary": {"stacking": ["none", "same"]}}
    for decks, whole in ([1, 2], True), ([1, 2, 3, 4, 5], False):
        results = uno_sim.simulate(games=10, across={"decks": decks}, jobs=1, **keys)
        (table,) = overview(ReportData(results), 20)
        assert all(f"{name} wins" in " ".join(table.lines()) for name in FAMILY) == whole
        assert ("Not every player" in table.note) != whole
