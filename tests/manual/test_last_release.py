"""The examples of the last release's manual still work, exactly as they were written.

The pages come from Git, so this needs the project's history. At a release, move `RELEASE` on.
"""

import subprocess
from pathlib import PurePosixPath

import pytest
from manual.pages import PROJECT, blocks_in
from manual.reader import Reader

RELEASE = "8b57387"
# Those for whoever changes uno-sim promise nothing, and `make sb3` alone has Stable-Baselines3.
LEFT_OUT = ("architecture.md", "dialect.md", "stable-baselines3.md")
# The changelog has the upgrade step.
WITHDRAWN = "experiments/habits.yaml"

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("empty_folder")]


def git(*arguments):
    return subprocess.check_output(["git", *arguments], cwd=PROJECT, encoding="utf-8")


def pytest_generate_tests(metafunc):
    if metafunc.config.getoption("markexpr") == "not slow":  # `make test` needs no Git
        metafunc.parametrize("page", [])
        return
    files = git("ls-tree", "-r", "--name-only", RELEASE, "README.md", "docs").splitlines()
    pages = [PurePosixPath(file) for file in files if file.endswith(".md")]
    metafunc.parametrize("page", [str(page) for page in pages if page.name not in LEFT_OUT])


def test_the_released_examples_of(page):
    with Reader() as reader:
        for language, text in blocks_in(git("show", f"{RELEASE}:{page}")):
            is_quotation = text.startswith("# uno_sim/")  # of that release's source
            if not is_quotation and WITHDRAWN not in text:
                reader.follow(language, text)
