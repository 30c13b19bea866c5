"""Folders whose players dealt hidden cards, which are dealt otherwise today.

The second release (commit 8b57387) made them, by running the two experiments in `2/dealing`.
"""

import shutil
from pathlib import Path

import pytest
from formats.tables import assert_tables_as_in

import uno_sim

RELEASED = Path(__file__).parent / "2/dealing"


@pytest.mark.parametrize("name", ["search", "ahead"])
def test_it_opens_whole_but_shows_and_adds_no_other_games(name, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(RELEASED, tmp_path / "moved"))
    folder = Path("results", name)
    before = {file: file.read_bytes() for file in folder.rglob("*.*")}
    results = uno_sim.load(folder)
    assert results.complete
    assert_tables_as_in(RELEASED / folder, results)
    with pytest.raises(uno_sim.InputError, match=r"0\.1\.0.*hidden cards.*cannot go on"):
        uno_sim.run(f"{name}.yaml", games=8, quiet=True, report=False, jobs=1)
    with pytest.raises(uno_sim.InputError, match=r"hidden cards.*cannot be shown again"):
        results.events(results.games)
    assert {file: file.read_bytes() for file in before} == before
