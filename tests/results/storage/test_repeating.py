"""`run` given a results folder or its manifest."""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from runner.helpers import EXPERIMENT, files_in, run, tables_in

import uno_sim
from uno_sim.cli import cli
from uno_sim.results.storage.identity import differences
from uno_sim.results.storage.manifest import new_manifest, read_manifest
from uno_sim.results.storage.reload import read_to_run

RELEASED = Path(__file__).parents[2] / "formats/1/project"
SMALL = EXPERIMENT | {"games": 30, "reflex": 0.8, "rules": {"hand_size": 5}}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    return run(tmp_path_factory.mktemp("first"), SMALL).folder


def test_a_folder_is_repeated_and_left_as_it_was(first):
    before = files_in(first)
    done = CliRunner().invoke(cli, ["run", str(first), "--no-report", "--jobs", "1"])
    assert done.exit_code == 0, done.output
    assert tables_in(Path("results/small")) == tables_in(first)
    assert files_in(first) == before


def test_a_manifest_is_enough_under_any_name(first):
    shutil.copy(first / "manifest.json", "sent to me.json")
    assert tables_in(run("again", "sent to me.json").folder) == tables_in(first)
    assert uno_sim.load("again/manifest.json").folder == Path("again")


def test_an_experiment_file_may_be_called_manifest():
    Path("manifest.json").write_text(json.dumps(SMALL))
    assert read_to_run("manifest.json", {}).count == 30


@pytest.mark.parametrize("overrides", [{"preset": "official"}, {"reflex": 0.1}, {"games": 60}])
def test_an_override_does_what_it_does_to_the_file(first, overrides):
    assert read_to_run(first, overrides).resolved == read_to_run(SMALL, overrides).resolved


@pytest.mark.parametrize("name", ["varied", "matches", "tournament", "own_file", "policy"])
def test_a_released_folder_gives_its_experiment(name):
    folder = shutil.copytree(RELEASED, "moved") / Path("results", name)
    again = read_to_run(folder, {})
    assert differences(read_manifest(folder), new_manifest(again, {})) == []
    assert not [each for each in again.warnings if "Since" in each]


def test_an_edited_strategy_gets_a_warning():
    shutil.copytree(RELEASED, "moved")
    Path("moved/bots/bonus.txt").write_text("8")
    assert "of mine has changed" in read_to_run("moved/results/own_file", {}).warnings[0]


def test_another_folder_is_refused():
    with pytest.raises(uno_sim.InputError, match="is not a results folder"):
        uno_sim.run(".")


def test_a_comparison_is_repeated_as_far_as_it_went():
    found = uno_sim.compare("random", "high_first", margin=0.2, out="out", jobs=1, report=False)
    assert read_to_run("out", {}).count == found.games < 100_000
