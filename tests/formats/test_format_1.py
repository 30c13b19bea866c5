"""Results folders that the first release wrote, which every later one must open.

Never write them again: a new format gets folders of its own. Each manifest holds its experiment.
"""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import uno_sim

FOLDERS = Path(__file__).parent / "1"


@pytest.fixture(params=["games", "matches", "tournament"])
def folder(request):
    return FOLDERS / request.param


def test_every_table_opens_as_it_was_written(folder):
    results = uno_sim.load(folder)
    assert (results.manifest["format"], results.complete) == (1, True)
    for file in folder.glob("*.csv"):
        written, table = pd.read_csv(file), getattr(results, file.stem)
        assert (list(table), len(table)) == (list(written), len(written))
        numbers = list(written.select_dtypes("number"))
        pd.testing.assert_frame_equal(table[numbers].astype(float), written[numbers].astype(float))
    assert folder.name in repr(results)


def test_the_games_add_up_to_the_tables(folder):
    results = uno_sim.load(folder)
    assert len(results.games) == results.summary.games.sum()
    means = results.measure("turns")["mean"]
    assert means.tolist() == pytest.approx(results.summary.turns_mean.tolist())


def test_an_unfinished_folder_opens_from_its_chunks(folder, tmp_path):
    shutil.copytree(folder / "chunks", tmp_path / "chunks")
    manifest = json.loads((folder / "manifest.json").read_bytes())
    (tmp_path / "manifest.json").write_text(json.dumps(manifest | {"complete": False}))
    with pytest.warns(UserWarning, match="unfinished"):
        so_far = uno_sim.load(tmp_path)
    written = uno_sim.load(folder)
    for name in ("summary", "players", "effects"):
        table = getattr(written, name)
        pd.testing.assert_frame_equal(getattr(so_far, name)[list(table)], table)


def test_the_report_can_be_written_from_one(tmp_path):
    copy = shutil.copytree(FOLDERS / "tournament", tmp_path / "copy")
    uno_sim.write_report(uno_sim.load(copy))
    assert "high_first" in (copy / "report.html").read_text(encoding="utf-8")
