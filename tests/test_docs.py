"""The manual's examples, as they are written.

A Python block that starts with `# NAME.py` is a file to save. The others share one namespace.
"""

import re
import shlex
import sys
from pathlib import Path

import matplotlib
import pytest
from click.testing import CliRunner

from uno_sim import View
from uno_sim.cli import cli
from uno_sim.loading.installed import built_in_names

DOCS = Path(__file__).resolve().parent.parent / "docs"
PAGES = [DOCS.parent / "README.md", *sorted(DOCS.rglob("*.md"))]


def blocks_of(page):
    text = (DOCS / page).read_text(encoding="utf-8")
    return re.findall(r"^```(\w+)\n(.*?)^```", text, re.M | re.S)


def run_python(code, page, scope):
    if file := re.match(r"# (\w+\.py)\n", code):
        Path(file[1]).write_text(code, encoding="utf-8")
    else:
        exec(compile(code, page, "exec"), scope)


def run_commands(text):
    for program, *arguments in map(shlex.split, re.findall(r"^\$ (.*)", text, re.M)):
        assert program == "uno-sim"
        ran = CliRunner().invoke(cli, arguments)
        assert ran.exit_code == 0, ran.output
        yield arguments[0], ran.stdout


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    matplotlib.use("Agg")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("careful", None)


def test_the_tutorial():
    scope, printed = {"__name__": "a_cell"}, {}
    for language, text in blocks_of("tutorial/first-strategy.md"):
        if language == "python":
            run_python(text, "tutorial/first-strategy.md", scope)
        elif language == "console":
            printed.update(run_commands(text))
    assert printed["check"].startswith("careful passes")
    assert Path("results/tournament/report.html").exists()
    assert printed["compare"].startswith("sharper is stronger than careful")
    assert "scarce: " in printed["tune"]
    assert scope["results"].ratings["player"].iloc[-1] == "random"


@pytest.mark.parametrize(
    "page", ["reference/strategies.md", "how-to/tournaments.md", "how-to/tuning.md"]
)
def test_the_python_of_a_page(page):
    scope = {"__name__": "a_cell"}
    codes = [text for language, text in blocks_of(page) if language == "python"]
    assert codes
    for code in codes:
        run_python(code, page, scope)


def test_the_reference_has_every_built_in_and_all_of_the_view():
    page = (DOCS / "reference/strategies.md").read_text(encoding="utf-8")
    members = [name for name in vars(View) if name[0] != "_" and name != "parts"]
    missing = [n for n in (*built_in_names(), *members) if not re.search(rf"`(view\.)?{n}\b", page)]
    assert not missing


def test_the_starter_that_init_copies_passes_the_check():
    printed = dict(
        run_commands("$ uno-sim init .\n$ uno-sim check experiments/starter.py --games 24")
    )
    assert printed["check"].startswith("starter passes")


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)


def links_of(page):
    """Each link that stays in the project, as a file and the heading in it."""
    for target in re.findall(r"\]\(([^)\s]+)\)", prose_of(page)):
        if "://" not in target:
            file, _, heading = target.partition("#")
            yield (page.parent / file).resolve() if file else page, heading


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_heading():
    broken = [
        f"{page.name}: {file.name}#{heading}"
        for page in PAGES
        for file, heading in links_of(page)
        if not file.exists() or (heading and heading not in anchors_of(file))
    ]
    assert not broken


def test_the_index_has_every_page():
    index = DOCS / "README.md"
    assert set(PAGES) - {file for file, _ in links_of(index)} == {index}
