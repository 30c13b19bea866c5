"""A whole project that the first release wrote in another place opens, replays and goes on."""

import importlib.util
import json
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest
from formats.tables import assert_tables_as_in

import uno_sim

RELEASED = Path(__file__).parent / "1"
QUIETLY = {"quiet": True, "report": False, "jobs": 1}
FINISHED = ["varied", "matches", "tournament", "own_file", "policy", "classes"]


@pytest.fixture
def project(tmp_path, monkeypatch):
    copy = shutil.copytree(RELEASED / "project", tmp_path / "moved")
    monkeypatch.chdir(copy)
    return copy


@pytest.fixture
def experiment(name, project, monkeypatch):
    if name != "classes":
        return project / f"{name}.yaml"
    spec = importlib.util.spec_from_file_location("cells", project / "notebook.py")
    monkeypatch.setitem(sys.modules, "cells", cells := importlib.util.module_from_spec(spec))
    spec.loader.exec_module(cells)
    return cells.experiment()


@pytest.mark.parametrize("name", FINISHED)
def test_it_opens_whole(project, name):
    results = uno_sim.load(Path("results", name))
    assert_tables_as_in(RELEASED / "project/results" / name, results)
    assert len(results.games) == results.summary.games.sum()


@pytest.mark.parametrize("name", [name for name in FINISHED if name != "classes"])
def test_it_is_found_from_its_file(experiment, name):
    assert uno_sim.load(experiment).folder == Path("results", name)


@pytest.mark.parametrize("name", [name for name in FINISHED if name != "classes"])
@pytest.mark.filterwarnings("error")
def test_it_replays_as_the_same_games(project, name, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    results = uno_sim.load(project / "results" / name)
    games = results.games.iloc[[0, -1]]
    assert results.events(games).groupby("game").turn.max().tolist() == games.turns.tolist()
    told = str(results.replay(games.game.iloc[-1]))
    assert "wins" in told
    assert "changed" not in told


@pytest.mark.parametrize("name", [*FINISHED, "unfinished"])
def test_it_goes_on_to_the_tables_that_the_release_reached(experiment, name):
    folder = Path("results", name)
    plan = json.loads((folder / "manifest.json").read_bytes())["plan"]
    chunks = {file: file.stat().st_mtime_ns for file in folder.glob("chunks/*")}
    more = {"matches" if plan["matches"] else "games": 2 * plan["count"]}
    results = uno_sim.run(experiment, **more, **QUIETLY)
    assert results.folder == folder
    assert {file: file.stat().st_mtime_ns for file in chunks} == chunks
    assert_tables_as_in(RELEASED / "doubled" / name, results)
    assert_tables_as_in(RELEASED / "doubled" / name, again := uno_sim.load(folder))
    if plan["keep_games"]:
        assert len(again.games) == again.summary.games.sum()


def test_the_unfinished_run_opens_with_the_games_so_far(project):
    with pytest.warns(UserWarning, match="unfinished"):
        assert uno_sim.load("results/unfinished").summary.games.tolist() == [1024, 1024]


@pytest.mark.slow
def test_a_training_goes_on_from_its_checkpoint(project):
    before = pd.read_csv("results/trained/curve.csv")
    training = uno_sim.train(against="random", name="trained", games=2500, seed=17, **QUIETLY)
    assert training.policy.parent == Path("results/trained")
    assert training.curve.win_rate[: len(before)].tolist() == pytest.approx(
        before.win_rate.tolist()
    )
    assert len(training.curve) > len(before)


@pytest.mark.parametrize("name", ["classes"])
def test_a_class_that_was_edited_since_does_not_go_on(experiment):
    """The release's hashes of classes cannot be compared, so only their games can show it."""
    experiment["players"][1].lay = lambda self, view: min(view.playable)
    with pytest.raises(uno_sim.InputError, match=r"LowFirst.* plays differently"):
        uno_sim.run(experiment, out="results/classes", **QUIETLY)


def test_a_higher_time_limit_starts_the_tournament_again(project):
    results = uno_sim.run("tournament.yaml", time_limit=60, **QUIETLY)
    assert results.folder == Path("results/tournament")
    assert results.disqualified.player.tolist() == ["broken"]
    assert "slow" in results.ratings.player.tolist()
    assert len(results.games) == results.summary.games.sum()


def test_a_users_file_with_the_name_of_a_later_table_is_not_replaced(project):
    (theirs := Path("results/varied/main_effects.csv")).write_text("mine")
    with pytest.raises(uno_sim.InputError, match=r"main_effects\.csv was not written by uno-sim"):
        uno_sim.run("varied.yaml", games=48, **QUIETLY)
    assert theirs.read_text() == "mine"
