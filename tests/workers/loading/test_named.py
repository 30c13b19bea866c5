"""A parameter that names another strategy, as the `policy` of `search` does."""

import json
import pickle
import shutil
import time
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from workers.loading.submitted import Favours, submission, turns_of, utils_for, write

import uno_sim
from uno_sim import InputError, Position, Strategy, parameter
from uno_sim.cli import cli
from uno_sim.experiment.config.read import read_experiment
from uno_sim.experiment.model import specs_of
from uno_sim.optimise.tuning.tune import before_and_after
from uno_sim.strategies.search import Search
from uno_sim.workers.loading.find import instance_of

TRAINED = Path(__file__).parents[2] / "optimise/training/features_1.npz"
DEEPER = """
    from uno_sim.strategies.search import Search

    class Deeper(Search):
        policy = "{policy}"
"""
QUIET = {"jobs": 1, "report": False, "quiet": True}


class Copycat(Strategy):
    model: str = parameter("random", strategy=True)

    def lay(self, view):
        return Position.from_view(view).choice_of(self.model)


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def searching(policy):
    return {"strategy": "search", "params": {"policy": policy, "budget": 4}}


def spec_of(player):
    return specs_of(*read_experiment({"players": [player], "seats": 2}).settings)[0]


def test_a_file_a_class_and_an_instance_are_the_strategy_that_they_name(tmp_path):
    class Green(Favours):
        colour = 2

    file = submission(tmp_path / "green", 2)
    models = [file, f"{file}:Mine", Path("green/mine.py"), Green, Favours(colour=2)]
    red, *greens = (turns_of(Copycat(model=each), games=6) for each in (Favours, *models))
    assert all(green == greens[0] != red for green in greens)


def test_workers_play_the_same_games(tmp_path):
    experiment = {"players": [searching(submission(tmp_path, 1)), "random"], "games": 4}
    two = uno_sim.run(experiment, **QUIET | {"jobs": 2})
    assert two.games.equals(uno_sim.simulate(**experiment, jobs=1).games)


def test_a_path_starts_at_the_experiment_and_an_edit_makes_another_one(tmp_path):
    submission(tmp_path / "study", 0)
    text = json.dumps({"players": [searching("mine.py"), "random"], "games": 4})
    file = write(tmp_path, {"study/deep.yaml": text})
    first = uno_sim.run(file, **QUIET)
    assert uno_sim.run(file, **QUIET).folder == first.folder
    assert uno_sim.load(first.folder).replay(0)
    write(tmp_path, {"study/utils.py": utils_for(1)})
    with pytest.raises(InputError, match="the source or data of search has changed"):
        uno_sim.run(file, out=first.folder, games=8, **QUIET)
    second = uno_sim.run(file, **QUIET)
    assert second.folder != first.folder
    assert not second.games.equals(first.games)


def test_a_trained_policy_travels_and_a_new_training_is_noticed():
    shutil.copy(TRAINED, "mine.npz")
    before = spec_of(searching("mine.npz"))
    np.savez("mine.npz", **{**np.load(TRAINED), "score": np.ones((16, 1), np.int16)})
    assert spec_of(searching("mine.npz")).fingerprint != before.fingerprint
    Path("mine.npz").unlink()
    arrived = pickle.loads(pickle.dumps(before))
    policy = Search(**arrived.params).seated_policy
    assert np.array_equal(policy.policies()[0]["score"], np.load(TRAINED)["score"])


def test_a_default_lies_beside_its_class_however_deep_it_is_named(tmp_path):
    submission(tmp_path / "bot", 0)
    deeper = write(tmp_path, {"bot/deeper.py": DEEPER.format(policy="mine.py")})
    assert type(instance_of(deeper).seated_policy).__name__ == "Mine"
    players = [deeper, searching(deeper)]
    before = {spec_of(each).fingerprint for each in players}
    write(tmp_path, {"bot/utils.py": utils_for(1)})
    assert before.isdisjoint(spec_of(each).fingerprint for each in players)


def test_varied_files_are_labelled_as_entrants_are(tmp_path):
    files = [submission(tmp_path / name, 0) for name in ("old", "new")]
    varied = {"players": ["search"], "seats": 2, "vary": {"search.policy": ["random", *files]}}
    read = read_experiment(varied)
    for experiment in (read, read_experiment(json.loads(json.dumps(read.resolved)))):
        labels = [variant.labels["search.policy"] for variant in experiment.settings[0].variants]
        assert labels == ["random", "old", "new"]


def test_tuning_is_measured_with_the_policy_that_it_searched_with(tmp_path):
    task = read_experiment({"players": [searching(submission(tmp_path, 0)), "random"]})
    write(tmp_path, {"utils.py": utils_for(1)})
    final = before_and_after(task, {"budget": 5}, 2)
    assert specs_of(*final.settings)[0].fingerprint == specs_of(*task.settings)[0].fingerprint


def test_a_policy_is_compiled_before_the_clock_of_a_decision_starts(tmp_path):
    new_code = time.time_ns()  # which no cache holds
    player = searching(submission(tmp_path, new_code, compiled=True))
    uno_sim.simulate([searching("random"), "random"], games=2, jobs=1)
    assert uno_sim.simulate([player, "random"], games=2, jobs=1, time_limit=0.3).complete


@pytest.mark.parametrize(
    ("policy", "reason"),
    [
        ("heurstic", "Did you mean 'heuristic'"),
        ("lost.npz", "there is no file"),
        ("loop.py", "names itself"),
        (3, "a strategy is a name or a file"),
    ],
)
def test_a_wrong_one_is_a_mistake_in_the_experiment(tmp_path, policy, reason):
    write(tmp_path, {"loop.py": DEEPER.format(policy="loop.py")})
    with pytest.raises(InputError, match=rf"params\.policy: .*{reason}"):
        spec_of(searching(policy))


def test_advice_takes_a_trained_policy():
    flags = ["--hand", "R5 RS", "--top", "R3", "--others", "1", "--games", "50"]
    result = CliRunner().invoke(cli, ["advise", *flags, "--strategy", str(TRAINED)])
    assert "Best: lay red skip." in result.stdout
