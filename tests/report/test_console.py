import re
from html import unescape

import pytest
from report.runs import FAMILY, MARKUP, ODD, PLAYERS, odd, printed, shipped, verdict
from wcwidth import wcswidth

import uno_sim

CELL = re.compile(r"([+-]?[\d.]+) ?±([\d.]+)")


@pytest.fixture(autouse=True)
def wide_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "120")


def assert_fits(results, width=100):
    assert max(map(wcswidth, repr(results).splitlines())) <= width
    assert not re.search(r"\bnan\b", repr(results))
    assert 1 <= len(verdict(results)) <= 3


@pytest.mark.parametrize("name", ODD)
def test_an_odd_run_fits_a_terminal(name):
    assert_fits(odd(name))


@pytest.mark.parametrize("name", ["baratov", "family", "house_rules", "penalties", "reflexes"])
def test_a_study_is_shown_whole(name):
    results = shipped(name, 20)
    assert_fits(results)
    assert "not here" not in printed(results)


def test_a_narrow_terminal_folds_the_table_and_loses_no_cell(monkeypatch):
    wide = sorted(CELL.findall(repr(odd("family"))))
    monkeypatch.setenv("COLUMNS", "45")
    assert_fits(odd("family"), 45)
    assert sorted(CELL.findall(repr(odd("family")))) == wide


def test_wide_letters_keep_the_columns_in_line():
    players = [{"name": name, "strategy": "random"} for name in ("太郎さん", "Zoe\u0308")]
    table = repr(uno_sim.simulate(players, games=40, jobs=1)).split("\n\n")[2].splitlines()
    assert len({wcswidth(line.partition("±")[0]) for line in table[1:5]}) == 1


def test_the_main_experiment_gives_every_effect_at_every_table_size():
    results = shipped("stacking", 4000)
    assert_fits(results)
    rows = re.findall(r"^  (\d+) seats  (.*)$", repr(results), re.MULTILINE)
    figures = [("turns", ""), ("cards_played", "")]
    figures += [("win_rate", name) for name in ("heuristic", "hold_wilds")]
    assert len(rows) == 20
    differences = results.effects.query("kind == 'difference'")
    for at, (seats, cells) in enumerate(rows):
        figure, player = figures[at // 5]
        own = differences[(differences.figure == figure) & (differences.seats == int(seats))]
        own = own[own.player == player] if player else own
        # For each count of decks: stacking, jump-ins, both.
        own = own.sort_values(["decks", "jump_ins", "stacking"], ascending=[True, False, True])
        scale = 100 if figure == "win_rate" else 1
        expected = [scale * x for e in own.itertuples() for x in (e.estimate, e.high - e.estimate)]
        shown = [float(number) for cell in CELL.findall(cells) for number in cell]
        assert len(shown) == 12
        assert shown == pytest.approx(expected, abs=0.1)


def test_too_many_settings_keep_every_table_size():
    across = {"decks": [1, 2, 4], "seats": [2, 3, 4, 6, 8]}
    vary = {"stacking": ["none", "same"], "doubles": [False, True]}
    text = repr(uno_sim.simulate(PLAYERS, games=24, vary=vary, across=across, jobs=1))
    assert set(re.findall(r"^  1 deck, (\d) seats", text, re.MULTILINE)) == set("23468")
    assert "The page has the variants that are not here." in " ".join(text.split())


def test_a_cell_is_the_same_findings_as_text():
    html = odd("names")._repr_html_()
    assert "&lt;script&gt;alert(1)" in html
    assert MARKUP not in html
    assert "<table>" in html


def test_the_terminal_the_cell_and_the_page_open_alike(tmp_path):
    results = odd("family")
    points = repr(results).split("\n\n")[1].removeprefix("* ").split("\n* ")
    page = uno_sim.write_report(results, tmp_path).read_text(encoding="utf-8")
    for markup in (results._repr_html_(), page):
        listed = re.search(r'(?s)<ul class="verdict">(.*?)</ul>', markup)[1]
        sentences = [unescape(each) for each in re.findall("<li>(.*)</li>", listed)]
        assert sentences == [" ".join(each.split()) for each in points]


def test_a_long_sweep_is_thinned_and_keeps_its_end():
    results = uno_sim.simulate(PLAYERS, games=2, vary={"mercy": [0, *range(10, 80)]}, jobs=1)
    limits = re.findall(r"(?m)^(\d+) ", repr(results))
    assert 20 <= len(set(limits)) <= 31
    assert "79" in limits


@pytest.mark.parametrize("stacking", [["none", "same"], ["none", "draw_two", "same", "up", "any"]])
def test_the_main_table_has_every_player(stacking):
    keys = {"players": ODD["family"]["players"], "vary": {"stacking": stacking, "sets": [0, 1]}}
    text = repr(uno_sim.simulate(games=5, across={"decks": [1, 2, 3, 4, 5]}, jobs=1, **keys))
    assert all(f"{name} wins, %" in text for name in FAMILY)


def test_a_player_of_only_the_last_setting_is_in_the_table():
    tables = {
        f"table {n}": {"players": [{"name": f"P{n}", "strategy": "random"}]} for n in range(9)
    }
    for table in tables.values():
        table["players"].append("random")
    keys = {"across": {"table": tables}, "vary": {"sets": [False, True]}}
    text = repr(uno_sim.simulate(games=2, seats=2, jobs=1, **keys))
    assert re.search(r'P8 wins, %\n  table "table 8" ', text)
