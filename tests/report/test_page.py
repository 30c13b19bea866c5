"""The page as files, and as Chromium shows it."""

from xml.etree import ElementTree

import pytest
from click.testing import CliRunner
from report.chromium import launched, watched
from report.runs import MARKUP, MATHS, ODD, odd, shipped

import uno_sim
from uno_sim.cli import cli

BASIC = {"lengths", "length-tail", "seats"}
EFFECTS = {"effect-turns", "effect-cards-played", "effect-win-rate"}
PLOTS = {
    "stacking": BASIC | EFFECTS | {"players"},
    "one variant": BASIC | {"players"},
    "one game": BASIC,
    "ten games": BASIC | EFFECTS | {"players"},
    "100 variants": BASIC | EFFECTS | {"players"},
    "unfinished": BASIC | {"players", "mean-turns", "unfinished"},
    "names": BASIC
    | {"players", "skill", "effect-turns", "effect-turns-per-match", "effect-win-rate"},
    "tournament": BASIC | {"ratings", "head-to-head"},
}


@pytest.fixture(scope="module")
def browser():
    with launched() as chromium:
        yield chromium


@pytest.fixture(scope="module", params=PLOTS)
def report(request, tmp_path_factory):
    results = odd(request.param) if request.param in ODD else shipped("stacking", 4000)
    return request.param, uno_sim.write_report(results, tmp_path_factory.mktemp("report"))


def test_the_figures_suit_the_experiment(report):
    name, page = report
    for kind in ("png", "svg"):
        assert {path.stem for path in page.parent.glob(f"plots/*.{kind}")} == PLOTS[name]
    if figure := {"names": "players", "tournament": "ratings"}.get(name):
        drawing = ElementTree.parse(page.parent / "plots" / f"{figure}.svg")
        assert {MARKUP, MATHS} <= {each.text for each in drawing.iterfind(".//{*}text")}


def test_the_page_works_wide_and_narrow_with_no_network(browser, report):
    name, path = report
    trouble = watched(page := browser.new_page())
    page.goto(path.as_uri())
    page.eval_on_selector_all("details", "all => all.forEach(each => each.open = true)")
    for width in (1280, 360):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    drawn = "all => all.map(image => image.naturalWidth > 0 && image.alt && image.id)"
    assert set(page.eval_on_selector_all("img", drawn)) == PLOTS[name]
    assert page.locator("script").count() == 0
    assert 1 <= page.locator(".verdict li").count() <= 3
    if name == "names":
        assert page.locator(".question").inner_text() == ODD[name]["description"]
    links = page.locator("#watch a")
    assert links.all_inner_texts() == ["A typical game", "The longest game"]
    links.last.click()
    assert page.locator("#turn").inner_text().startswith("Turn 0 of")
    assert trouble == []
    page.close()


def test_the_command_writes_the_same_page_whose_experiment_repeats_the_run(tmp_path):
    first = uno_sim.run(ODD["ten games"], out=tmp_path / "first", jobs=1)
    page = (first.folder / "report.html").read_text(encoding="utf-8")
    (first.folder / "report.html").unlink()
    assert CliRunner().invoke(cli, ["report", str(first.folder)]).exit_code == 0
    assert (first.folder / "report.html").read_text(encoding="utf-8") == page

    listed = page[page.index('<pre id="experiment">') :].partition("</pre>")[0] + "</pre>"
    (tmp_path / "again.yaml").write_text(ElementTree.fromstring(listed).text, encoding="utf-8")
    again = uno_sim.run(tmp_path / "again.yaml", out=tmp_path / "again", jobs=1, report=False)
    assert again.games.equals(first.games)


def test_results_in_memory_need_a_folder():
    with pytest.raises(uno_sim.InputError, match="give a folder"):
        uno_sim.write_report(odd("one game"))
