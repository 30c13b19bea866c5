"""Every example of the README and the manual, run as `reader.py` describes."""

import re
import shutil
from pathlib import Path

import pytest
from manual.pages import DOCS, PAGES, PROJECT, blocks_of
from manual.reader import Reader

TUTORIAL = DOCS / "tutorial/first-strategy.md"
RUN_BY_MAKE_SB3 = DOCS / "how-to/stable-baselines3.md"
# What takes many seconds however few the games are. `.ci/run` runs such pages, with `-m slow`.
SLOW = re.compile(
    r"\b(dask|train|adapt|coach|champion|design|learned|tuned|policy\.npz|stacking_strong)\b"
)

pytestmark = pytest.mark.usefixtures("empty_folder")


def cases():
    for page in PAGES:
        if page not in (TUTORIAL, RUN_BY_MAKE_SB3) and (blocks := blocks_of(page)):
            slow = any(SLOW.search(text) for language, text in blocks if language != "text")
            name = page.relative_to(PROJECT).as_posix()
            lacks_node = "js" in dict(blocks) and not shutil.which("node")
            marks = [pytest.mark.skipif(lacks_node, reason="it needs Node.js")]
            yield pytest.param(page, id=name, marks=marks + [pytest.mark.slow] * slow)


@pytest.mark.parametrize("page", list(cases()))
def test_the_examples_of(page):
    with Reader() as reader:
        for block in blocks_of(page):
            reader.follow(*block)


@pytest.mark.slow
def test_the_tutorial_at_full_size_finds_what_it_says():
    with Reader(shrink=False) as reader:
        for block in blocks_of(TUTORIAL):
            reader.follow(*block)
    assert reader.printed["check"].startswith("careful passes")
    assert Path("results/tournament/report.html").exists()
    assert reader.printed["compare"].startswith("sharper is stronger than careful")
    assert "scarce: " in reader.printed["tune"]
    assert reader.scope["results"].ratings["player"].iloc[-1] == "random"


def test_the_starter_that_init_copies_passes_the_check():
    with Reader() as reader:
        reader.follow("sh", "uno-sim check experiments/starter.py --games 24")
    assert reader.printed["check"].startswith("starter passes")


@pytest.mark.parametrize(
    ("language", "text", "message"),
    [
        ("console", "$ uno-sim run --gaems 5", "No such option"),
        ("console", "$ curl home", "Nothing runs `curl`"),
        ("yaml", "rules: {stackin: same}\n", "stackin"),
        ("python", "# uno_sim/cards/card.py\nJOKER = 1\n", "no longer says"),
        ("", "uno-sim rules", "Nothing runs a block"),
    ],
)
def test_a_wrong_example_fails(language, text, message):
    with Reader() as reader, pytest.raises(AssertionError, match=message):
        reader.follow(language, text)
