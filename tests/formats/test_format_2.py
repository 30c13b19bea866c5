"""A whole project that the second release wrote in another place opens, replays and goes on."""

import json
import runpy
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from formats import seeded
from formats.tables import assert_tables_as_in

import uno_sim
from uno_sim.envs import export_decisions
from uno_sim.results.storage.upgrade import upgraded

RELEASED = Path(__file__).parent / "2"
RESULTS = RELEASED / "project/results"
EVENTS = json.loads((RELEASED / "events.json").read_bytes())
QUIETLY = {"quiet": True, "report": False, "jobs": 1}
RUNS = sorted(folder.name for folder in (RELEASED / "doubled").iterdir())
# Their seeds now give other games: see CHANGELOG.md.
CORRECTED = ["barred", "extra_wilds", "house_rule"]
UNCHANGED = [name for name in RUNS if name not in CORRECTED]


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    copy = shutil.copytree(RELEASED / "project", tmp_path / "moved")
    monkeypatch.chdir(copy)
    return copy


@pytest.mark.parametrize("name", [*RUNS, "classes", "short", "adapted"])
def test_it_opens_whole(name):
    results = uno_sim.load(Path("results", name))
    assert results.complete
    assert_tables_as_in(RESULTS / name, results)
    if list((RESULTS / name).glob("games/*")):
        stored = pd.read_parquet(RESULTS / name / "games").sort_values("game")
        games = results.games.sort_values("game")
        assert set(stored) <= set(games)
        assert games.turns.tolist() == stored.turns.tolist()
    assert results.manifest["experiment"]["name"] in repr(results)


@pytest.mark.parametrize("name", [*RUNS, "classes", "short", "adapted"])
def test_its_tables_can_be_worked_out_again_from_its_chunks(name):
    for table in ("summary", "players", "effects"):
        Path("results", name, f"{table}.csv").write_text("saved over by a spreadsheet")
    assert_tables_as_in(RESULTS / name, uno_sim.load(Path("results", name)))


@pytest.mark.parametrize("name", [name for name in EVENTS if name not in CORRECTED])
@pytest.mark.filterwarnings("error")
def test_it_replays_as_the_same_games(name):
    assert seeded.digest_of_events(uno_sim.load(Path("results", name))) == EVENTS[name]


@pytest.mark.parametrize("name", UNCHANGED)
def test_it_goes_on_to_the_tables_that_the_release_reached(name):
    folder = Path("results", name)
    chunks = {file: file.stat().st_mtime_ns for file in folder.glob("chunks/*")}
    # Their files now mean another deck, and another player.
    source = folder if name in ("printed_name", "champion") else f"{name}.yaml"
    results = uno_sim.run(source, **seeded.more_of(name), **QUIETLY)
    assert results.folder == folder
    assert {file: file.stat().st_mtime_ns for file in chunks} == chunks
    assert_tables_as_in(RELEASED / "doubled" / name, results)
    assert_tables_as_in(RELEASED / "doubled" / name, uno_sim.load(folder))


@pytest.mark.parametrize("name", CORRECTED)
@pytest.mark.parametrize("has_rows", [True, False])
def test_one_that_a_correction_changed_shows_no_other_games_and_does_not_go_on(name, has_rows):
    folder = Path("results", name)
    games = uno_sim.load(folder).games.game.tolist()
    before = {file: file.read_bytes() for file in folder.rglob("*.*")}
    for keys in ({}, seeded.more_of(name)):
        with pytest.raises(uno_sim.InputError, match=r"in uno-sim 0\.1\.0.*cannot go on"):
            uno_sim.run(f"{name}.yaml", **keys, **QUIETLY)
    assert {file: file.read_bytes() for file in before} == before
    if not has_rows:
        shutil.rmtree(folder / "games")
    results = uno_sim.load(folder)
    with pytest.raises(uno_sim.InputError, match="cannot be shown again"):
        results.events(games)
    with pytest.raises(uno_sim.InputError, match="cannot be shown again"):
        assert all(results.replay(game).same for game in games)


def name_champion_1():
    """The changelog's upgrade step."""
    file = Path("champion.yaml")
    old = "[{strategy: champion_1, name: champion},"
    file.write_text(file.read_text().replace("[champion,", old))


def test_todays_champion_never_adds_games_to_those_of_champion_1():
    with pytest.raises(uno_sim.InputError, match=r'"champion_1" and is now "champion"'):
        uno_sim.run("champion.yaml", games=24, out="results/champion", **QUIETLY)
    name_champion_1()
    results = uno_sim.run("champion.yaml", games=24, out="results/champion", **QUIETLY)
    assert_tables_as_in(RELEASED / "doubled/champion", results)


def test_a_parameter_that_named_champion_names_champion_1_under_its_old_label():
    manifest = json.loads(Path("results/champion/manifest.json").read_bytes())
    manifest["experiment"]["players"][1]["params"]["adviser"] = "champion"
    manifest["experiment"]["across"] = {"heuristic.adviser": ["champion", "random"]}
    for setting, label in zip(manifest["settings"], ("champion", "random"), strict=True):
        setting["variants"][0]["labels"] = {"heuristic.adviser": label}
    experiment = upgraded(manifest)["experiment"]
    assert experiment["players"][1]["params"]["adviser"] == "champion_1"
    assert experiment["across"]["heuristic.adviser"] == {
        "champion": {"heuristic.adviser": "champion_1"},
        "random": {"heuristic.adviser": "random"},
    }


def test_a_folder_of_a_notebooks_classes_goes_on():
    experiment = runpy.run_path("cells.py", run_name="cells")["experiment"]()
    results = uno_sim.run(experiment, games=24, **QUIETLY)
    assert results.folder == Path("results/classes")
    assert_tables_as_in(RELEASED / "classes_doubled", results)


def test_a_design_is_found_again_with_its_answer():
    found = uno_sim.design("short.yaml", **QUIETLY)
    assert found.results.folder == Path("results/short")
    assert found.best == {"hand_size": 4, "stacking": "same", "draw": "one"}
    then = pd.read_csv(RESULTS / "short/candidates.csv")
    assert found.candidates.objective.tolist() == pytest.approx(then.objective.tolist())
    assert_tables_as_in(RESULTS / "short", found.results)


def test_a_designs_best_rules_can_be_played():
    assert uno_sim.run("results/short/best.yaml", **QUIETLY).summary.games.tolist() == [186]


def test_an_adaptation_is_found_again_with_its_policies():
    made = uno_sim.adapt("adapted.yaml", training=600, **QUIETLY)
    assert made.results.folder == Path("results/adapted")
    then = pd.read_csv(RESULTS / "adapted/gains.csv")
    assert made.gains.gain.tolist() == pytest.approx(then.gain.tolist())
    assert_tables_as_in(RESULTS / "adapted", made.results)
    for policy in then.policy:
        stored = (RESULTS / "adapted" / policy).read_bytes()
        assert Path("results/adapted", policy).read_bytes() == stored


def test_a_training_goes_on_from_its_checkpoint():
    before = pd.read_csv("results/trained/curve.csv")
    keys = {"against": "random", "name": "trained", "features": 2, "seed": 17}
    training = uno_sim.train(**keys, games=700, **QUIETLY)
    assert training.policy.parent == Path("results/trained")
    so_far = training.curve.win_rate[: len(before)]
    assert so_far.tolist() == pytest.approx(before.win_rate.tolist())
    assert len(training.curve) > len(before)


@pytest.mark.parametrize(
    ("version", "experiment", "keys"),
    [(1, "champion.yaml", {"games": 2, "player": "champion"}), (2, "no_mercy.yaml", {"games": 3})],
)
def test_an_export_has_the_rows_that_are_exported_today(version, experiment, keys):
    then = np.load(f"decisions_{version}.npy")
    name_champion_1()
    now = export_decisions(experiment, "now.npy", observation_version=version, **keys)
    assert len(then) > 0
    for field in then.dtype.names:
        np.testing.assert_array_equal(now[field], then[field], err_msg=field)
