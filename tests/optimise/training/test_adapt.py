"""`adapt`: a policy for each variant, and then the experiment with them."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import uno_sim
from uno_sim import InputError
from uno_sim.cli import cli
from uno_sim.optimise.training import checkpoints

EXPERIMENT = {
    "name": "home",
    "games": 200,
    "vary": {"stacking": ["none", "same"]},
    "across": {
        "table": {"alone": {"players": ["champion"]}, "mixed": {"players": ["champion", "random"]}}
    },
    "seats": 2,
}
QUICK = {"training": 20_000, "jobs": 1, "quiet": True, "report": False}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    return uno_sim.adapt(EXPERIMENT, out=tmp_path_factory.mktemp("adapted") / "out", **QUICK)


@pytest.mark.slow
def test_each_variant_is_played_by_a_policy_trained_on_its_rules(made):
    folder, gains = made.results.folder, made.gains
    assert gains.policy.tolist() == [f"policies/{number}/policy.npz" for number in (1, 2, 1, 2)]
    for row in gains[gains.table == "mixed"].itertuples():
        about = json.loads(np.load(folder / row.policy)["about"].item())
        assert (about["start"]["name"], about["self_play"]) == ("champion", True)
        assert about["tables"][0]["rules"].get("stacking", "same") == row.stacking
        table = {"rules": {"stacking": row.stacking}, "games": 200, "jobs": 1}
        own, start = (
            uno_sim.simulate([each, "random"], **table).games.turns.tolist()
            for each in (folder / row.policy, "champion")
        )
        games = made.results.games
        assert (
            own == games[(games.table == "mixed") & (games.stacking == row.stacking)].turns.tolist()
        )
        assert own != start
        duel = uno_sim.simulate([folder / row.policy, "champion"], **table).players.iloc[0]
        assert (row.gain, row.low) == pytest.approx((duel.win_rate - 0.5, duel.low - 0.5))
    pd.testing.assert_frame_equal(pd.read_csv(folder / "gains.csv"), gains)
    assert "What adapting gained" in repr(made)
    assert "champion trained on under each variant's rules" in " ".join(repr(made).split())


@pytest.mark.slow
def test_its_folder_replays_and_repeats_wherever_it_is(made, tmp_path):
    moved = shutil.copytree(made.results.folder, tmp_path / "moved")
    hidden = made.results.folder.rename(made.results.folder.with_name("hidden"))
    try:
        again = uno_sim.run(moved, out=tmp_path / "again", jobs=1, quiet=True, report=False)
        pd.testing.assert_frame_equal(again.summary, made.results.summary)
        assert str(uno_sim.load(moved).replay(int(again.games.game.iloc[-1])))
        with pytest.raises(InputError, match="did not adapt to table alone, stacking any"):
            uno_sim.run(moved, out=tmp_path / "other", **{"vary.stacking": ["none", "any"]})
    finally:
        hidden.rename(made.results.folder)


@pytest.mark.slow
def test_it_goes_on_after_a_stop_to_the_same_results(made, tmp_path, monkeypatch):
    save = checkpoints.save

    def save_and_stop(folder, manifest, progress):
        save(folder, manifest, progress)
        if folder.name == "2" and progress.games >= 10_000:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(checkpoints, "save", save_and_stop)
        patch.setattr("uno_sim.optimise.training.train.SECONDS_BETWEEN_SAVES", 0)
        with pytest.raises(KeyboardInterrupt, match="the same command goes on") as stop:
            uno_sim.adapt(EXPERIMENT, out=tmp_path, **QUICK)
    assert str(stop.value).count("Nothing is lost") == 1
    again = uno_sim.adapt(EXPERIMENT, out=tmp_path, **QUICK)
    pd.testing.assert_frame_equal(again.gains, made.gains)
    pd.testing.assert_frame_equal(again.results.summary, made.results.summary)


@pytest.mark.slow
def test_another_adaptation_needs_overwrite_which_spares_other_files(made, tmp_path):
    folder = shutil.copytree(made.results.folder, tmp_path / "out")
    (folder / "policies/1/notes.txt").write_text("mine")
    other = {"players": ["champion", "random"], "rules": {"target": 50}, "matches": 10}
    with pytest.raises(InputError, match="holds another adaptation"):
        uno_sim.adapt(EXPERIMENT, out=folder, **QUICK | {"training": 3000})
    again = uno_sim.adapt(other, out=folder, overwrite=True, **QUICK | {"training": 20})
    assert len(again.gains) == 1
    assert (folder / "policies/1/notes.txt").exists()
    assert not (folder / "policies/2").exists()


@pytest.mark.parametrize(
    ("text", "flags", "reason"),
    [
        ("players: [heuristic, random]", [], "No player of this experiment can learn"),
        ("players: [learned, random]\nvary: {sets: [false, true]}", [], "nothing of sets"),
        ("players: [champion, random]", ["--training", "0"], "--training"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(tmp_path, text, flags, reason):
    (tmp_path / "home.yaml").write_text(text)
    arguments = ["adapt", str(tmp_path / "home.yaml"), *flags, "--out", str(tmp_path / "out")]
    result = CliRunner().invoke(cli, [*arguments, "--jobs", "1"])
    assert result.exit_code == 2
    assert reason in " ".join(result.stderr.split())
    assert not (tmp_path / "out").exists()


class NoRank(uno_sim.HouseRule):
    rank: int = 5

    def allows(self, table, card):
        return card.rank != self.rank or table.turns > 10


class OnlyRank(NoRank):
    def allows(self, table, card):
        return card.rank == self.rank or table.turns > 10


@pytest.mark.slow
def test_players_adapt_to_each_house_rule_whatever_it_and_its_factor_are_called(tmp_path):
    tried = {"a": (NoRank, 1), "b": (NoRank, 2), "c": (OnlyRank, 2)}
    levels = {
        label: {"house_rules": [{"rule": rule, "name": "ban", "params": {"rank": rank}}]}
        for label, (rule, rank) in tried.items()
    }
    experiment = {"players": ["champion"], "seats": 2, "vary": {"policy": levels}, "games": 4}
    gains = uno_sim.adapt(experiment, out=tmp_path, **QUICK | {"training": 4}).gains
    assert (gains.policy_label.tolist(), gains.policy.nunique()) == (list(tried), 3)
    for (_, rank), policy in zip(tried.values(), gains.policy, strict=True):
        (table,) = json.loads(np.load(tmp_path / policy)["about"].item())["tables"]
        (rule,) = table["rules"]["house_rules"]
        assert (rule["name"], rule["params"]) == ("ban", {"rank": rank})
