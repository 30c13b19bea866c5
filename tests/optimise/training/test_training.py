import json
import re

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from engine.tables import schedule

import uno_sim
from uno_sim import InputError
from uno_sim.cli import cli
from uno_sim.optimise.training import checkpoints
from uno_sim.optimise.training.config import FEATURES
from uno_sim.optimise.training.train import configure, read_experiments
from uno_sim.optimise.training.trajectories import Collector, joined, scores_in
from uno_sim.players.simulator.play import play
from uno_sim.players.simulator.schedule import Player
from uno_sim.rules.options import Rules
from uno_sim.strategies._policy.network import ONE
from uno_sim.strategies.champion import KINDS, Champion
from uno_sim.strategies.learned import Learned
from uno_sim.workers.loading.find import find

QUICK = {"jobs": 1, "quiet": True, "report": False}


def train(out, **keys):
    return uno_sim.train(**{"against": "random", "games": 200, "out": out} | QUICK | keys)


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.slow
def test_it_learns_and_its_file_plays_as_it_was_measured(tmp_path):
    made = train(tmp_path, games=60_000, seed=5, report=True)
    first, last = made.curve.iloc[0], made.curve.iloc[-1]
    assert (first.trained_on, last.trained_on, len(made.curve)) == (0, 60_000, 21)
    assert last.low > max(first.high, 0.6)
    again = uno_sim.simulate([made.policy, "random"], games=int(last.measured_on), seed=5, jobs=1)
    found = again.players.iloc[0]
    assert (found.win_rate, found.low) == pytest.approx((last.win_rate, last.low))
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "curve.csv"), made.curve)
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert not np.load(made.policy)["situation"][-5:].any(), "it never met a match"


@pytest.mark.slow
def test_the_buffer_holds_each_seats_decisions_with_their_chances():
    collector, rules = Collector(FEATURES[1]), Rules(seven_zero=True, draw_four="challenge")
    collector.play_by(Learned.policies()[0], explores=True)
    games = schedule([0] * 3, 2000)
    data = collector.record(lambda: play(rules, [Player("it", collector.strategy)], games))
    assert data.positions[:, 1:8].any(axis=0).all(), "it makes every kind of decision"
    assert (data.positions[:, 1:8].sum(axis=1) == ONE).all()
    assert 5900 < data.is_last.sum() <= 6000
    assert 1950 < data.reward[data.is_last].sum() <= 2000
    assert (data.reward[1:] == data.reward[:-1])[~data.is_last[:-1]].all()
    # Of two options, the likelier one is taken as often as its chance says.
    chance = data.chance[data.count == 2]
    likelier = np.maximum(chance, 1 - chance)[chance != 0.5]
    error = np.sqrt((likelier * (1 - likelier)).sum())
    assert abs((chance > 0.5).sum() - likelier.sum()) < 4 * error


@pytest.mark.slow
def test_after_an_interruption_it_comes_to_the_same_policy(tmp_path, monkeypatch):
    keys = {"against": None, "seats": [2, 3], "games": 400}
    whole, save = train(tmp_path / "whole", **keys), checkpoints.save

    def save_and_stop(folder, manifest, progress):
        save(folder, manifest, progress)
        if progress.games >= 300:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(checkpoints, "save", save_and_stop)
        patch.setattr("uno_sim.optimise.training.train.SECONDS_BETWEEN_SAVES", 0)
        with pytest.raises(KeyboardInterrupt, match="the same command goes on"):
            train(tmp_path / "parts", **keys)
    assert json.loads(np.load(tmp_path / "parts/policy.npz")["about"].item())["trained_on"] < 800
    parts = train(tmp_path / "parts", **keys)
    assert parts.policy.read_bytes() == whole.policy.read_bytes()
    pd.testing.assert_frame_equal(parts.curve, whole.curve)


@pytest.mark.slow
def test_a_finished_training_is_kept_and_a_larger_count_goes_on(tmp_path):
    before = train(tmp_path).curve
    written = files_in(tmp_path)
    train(tmp_path)
    assert files_in(tmp_path) == written
    longer = train(tmp_path, games=400).curve
    pd.testing.assert_frame_equal(longer[: len(before)], before)
    assert longer.trained_on.iloc[-1] == 400


@pytest.mark.parametrize(
    "other", [{"seats": 3}, {"self_play": True}, {"start": "learned"}, {"games": 100}]
)
@pytest.mark.slow
def test_another_training_never_changes_the_folder(tmp_path, other):
    train(tmp_path)
    written = files_in(tmp_path)
    with pytest.raises(InputError, match="holds another training"):
        train(tmp_path, **other)
    assert files_in(tmp_path) == written


@pytest.mark.slow
def test_overwriting_removes_only_what_training_wrote(tmp_path):
    train(tmp_path, name="old")
    (tmp_path / "mine.npz").write_text("mine")
    with pytest.raises(InputError, match=r"mine\.npz is no part of a training"):
        train(tmp_path, name="mine", overwrite=True)
    train(tmp_path, name="new", overwrite=True)
    assert {path.name for path in tmp_path.glob("*.npz")} == {"mine.npz", "new.npz"}
    assert (tmp_path / "mine.npz").read_text() == "mine"


@pytest.mark.slow
def test_a_damaged_checkpoint_is_named(tmp_path):
    train(tmp_path)
    (tmp_path / checkpoints.CHECKPOINT).write_bytes(b"PK")
    with pytest.raises(InputError, match="checkpoint that is damaged"):
        train(tmp_path)
    assert train(tmp_path, overwrite=True).policy.exists()


@pytest.mark.slow
def test_by_default_each_training_has_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folders = [train(None, seed=seed, games=20).policy.parent.name for seed in (1, 2, 1)]
    assert folders == ["policy", "policy-2", "policy"]


@pytest.mark.slow
def test_it_starts_from_a_policy(tmp_path):
    moves = np.load(train(tmp_path, start="learned").policy)["move"]
    assert not np.array_equal(moves, Learned.policies()[0]["move"])
    assert np.corrcoef(moves.ravel(), Learned.policies()[0]["move"].ravel())[0, 1] > 0.99


@pytest.mark.slow
def test_it_learns_whole_matches_against_plain_python_on_several_workers(tmp_path):
    against = ["random", {"strategy": "hold_wilds", "compiled": False}]
    made = train(tmp_path, against=against, games=None, matches=40, rules={"target": 50}, jobs=2)
    assert "80 matches" in repr(made)
    assert "against hold_wilds at 2 seats" in repr(made)
    assert np.load(made.policy)["situation"][-5:].any()


@pytest.mark.slow
def test_games_without_a_decision_teach_nothing_and_break_nothing(tmp_path):
    made = train(tmp_path, seats=10, games=20, rules={"max_turns": 1})
    assert made.curve.win_rate.tolist() == pytest.approx([0.1] * len(made.curve))
    assert "20 games went unfinished" in repr(made)


@pytest.mark.slow
def test_the_command_learns_every_variant_of_a_file(tmp_path):
    file = tmp_path / "home.yaml"
    file.write_text("players: [heuristic, random]\nvary: {stacking: [none, same]}\ngames: 100")
    flags = ["--out", str(tmp_path / "out"), "--jobs", "1", "--self-play", "--no-report"]
    result = CliRunner().invoke(cli, ["train", str(file), *flags])
    assert result.exit_code == 0
    assert "200 games of self-play" in result.stdout
    assert "against random at 2 seats, stacking none" in result.stdout
    assert result.stdout.endswith("home.npz\n")


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["random"], "Name an opponent with --against"),
        (["--against", "randum"], "--against: there is no strategy 'randum'. Did you mean"),
        (["--start", "heuristic"], "--start: this takes `champion`, `learned` or a policy file"),
        (
            ["--start", "learned", "--features", "2"],
            "--start: learned has the small set.* Use champion",
        ),
        (["--start", "learned", "--set", "sets=true"], "nothing of sets. Start from champion"),
        (["--features", "1", "--set", "preset=no_mercy"], "--features: .*nothing of mercy"),
        (["--features", "3"], "--features: this takes small .* or full"),
        (["--self-play-share", "2"], "--self-play-share"),
        (["--self-play", "--self-play-share", "0.5"], "only one"),
        (["--seats", "10", "--set", "learner.extra_cards=5"], "every seat"),
        (["--league", "-1"], "--league"),
        (["--league", "2", "--self-play-share", "0"], "in self-play"),
        (["--seats", "11"], "2 to 10"),
        (["--games", "0"], "games"),
        (["--jobs", "0"], "jobs"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(tmp_path, arguments, reason):
    result = CliRunner().invoke(cli, ["train", *arguments, "--out", str(tmp_path / "out")])
    assert result.exit_code == 2
    assert re.search(reason, result.stderr)
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_a_hung_opponent_is_named(tmp_path):
    class Hangs(uno_sim.Strategy):
        def score(self, view, card):
            while True:
                pass

    with pytest.raises(uno_sim.StrategyError, match=r"Hangs.*time_limit"):
        train(tmp_path, against=Hangs, time_limit=0.2)


@pytest.mark.slow
def test_a_policy_file_says_where_it_came_from(tmp_path):
    made = train(tmp_path, start="learned", seats=3, rules={"stacking": "none"}, games=20)
    about = json.loads(np.load(made.policy)["about"].item())
    assert about["start"] == {"name": "learned", "fingerprint": find("learned").fingerprint}
    opponent = {"name": "random", "fingerprint": find("random").fingerprint}
    table = {"seats": 3, "games": 20, "rules": {"stacking": "none"}, "opponents": [opponent]}
    assert about["tables"] == [table]


@pytest.mark.slow
def test_rules_beyond_version_1_are_learned_with_version_2(tmp_path):
    made = train(tmp_path, rules={"deflect": "any", "sets": True}, games=60_000, seed=3)
    first, last = made.curve.iloc[0], made.curve.iloc[-1]
    assert np.load(made.policy)["features"] == 2
    assert last.low > 0.57
    assert last.win_rate > first.win_rate
    table = {"rules": {"deflect": "any", "sets": True}, "seed": 3, "jobs": 1}
    again = uno_sim.simulate([made.policy, "random"], games=int(last.measured_on), **table)
    assert again.players.win_rate[0] == pytest.approx(last.win_rate)


@pytest.mark.slow
def test_one_policy_learns_games_and_matches_from_several_files(tmp_path):
    files = [tmp_path / "lone.yaml", tmp_path / "long.yaml"]
    # After far fewer, no weight of the policy has moved by the 1,024th that a file can show.
    files[0].write_text("players: [heuristic, random]\nseats: [2, 3]\ngames: 1200")
    files[1].write_text("players: [heuristic, random]\nrules: {target: 60}\nmatches: 400")
    keys = {"self_play_share": 0.5, "start": "champion", "out": tmp_path / "out"} | QUICK
    made = uno_sim.train(files, **keys)
    assert "2,800 episodes, partly of self-play" in repr(made)
    assert made.curve.experiment[:3].tolist() == ["lone", "lone", "long"]
    tables = json.loads(np.load(made.policy)["about"].item())["tables"]
    assert [each.get("matches") for each in tables] == [None, None, 400]
    before, after = Champion.policies()[0], np.load(made.policy)
    for name in ("move", "critic_0", "match_critic_0"):
        assert 0.95 < np.corrcoef(before[name].ravel(), after[name].ravel())[0, 1] < 1
    files[1].write_text("players: [heuristic, random]\nrules: {target: 70}\nmatches: 20")
    with pytest.raises(InputError, match="holds another training"):
        uno_sim.train(files, **keys)


@pytest.mark.parametrize(
    ("keys", "rewards"),
    [({"partners": True}, [0, 0, 1, 1]), ({"play_on": True}, [0, 1 / 3, 2 / 3, 1])],
)
@pytest.mark.slow
def test_rewards_go_by_side_and_by_place(keys, rewards):
    collector, rules = Collector(FEATURES[2]), Rules(hand_size=12, **keys)
    collector.play_by(Champion.policies()[0], explores=True)
    games = schedule([0] * 4, 20)
    data = collector.record(lambda: play(rules, [Player("it", collector.strategy)], games))
    by_game = data.reward[data.is_last].reshape(20, 4)
    assert np.sort(by_game) == pytest.approx(np.tile(rewards, (20, 1)))


@pytest.mark.slow
def test_a_checkpoint_goes_on_after_the_features_have_grown(tmp_path):
    """This one is made to lack `basics.owed`, as if that had been added since."""
    train(tmp_path, features="full", games=40)
    file, row = tmp_path / checkpoints.CHECKPOINT, FEATURES[2].position_inputs.index("basics.owed")
    arrays = dict(np.load(file))
    about, before = json.loads(arrays["about"].item()), arrays["policy.weights0"].copy()
    del about["inputs"]["situation"][row]
    for key in [key for key in arrays if key.startswith(("policy.", "critic.")) and key[-1] == "0"]:
        for axis in {"columns0": (), "rows0": (0, 1)}.get(key.partition(".")[2], (0,)):
            arrays[key] = np.delete(arrays[key], row, axis)
    with file.open("wb") as opened:
        np.savez(opened, **arrays | {"about": json.dumps(about).encode()})
    folder = checkpoints.TrainingFolder(about["manifest"], tmp_path, overwrite=False)
    before[row] = 0
    assert np.array_equal(folder.read(tmp_path)[1].model.policy["weights0"], before)
    assert train(tmp_path, features="full", games=80).curve.trained_on.is_monotonic_increasing


@pytest.mark.slow
def test_tables_that_are_recorded_in_turn_keep_each_decision_with_its_features():
    """The buffer has to grow meanwhile."""

    def recorded(collector, count):
        player = Player("it", collector.strategy)
        return collector.record(lambda: play(Rules(), [player], schedule([0] * 2, count)))

    def chosen(data):
        return np.hstack([data.positions[data.row], data.moves[data.first + data.chosen]])

    collector, apart = Collector(FEATURES[2]), []
    for count in (3, 40):
        collector.play_by(Champion.policies()[0], explores=True)
        apart.append(chosen(recorded(collector, count)))
    collector = Collector(FEATURES[2])
    collector.play_by(Champion.policies()[0], explores=True)
    whole = joined([recorded(collector, count) for count in (3, 40)])
    assert np.array_equal(chosen(whole), np.vstack(apart))


@pytest.mark.parametrize(
    ("keys", "seats", "share"), [({}, 2, 0.5), ({}, 4, 0.25), ({"partners": True}, 4, 0.5)]
)
def test_an_unfinished_game_counts_as_a_fair_share(keys, seats, share):
    player = Player("it", find("random").load()())
    games = play(Rules(max_turns=2, **keys), [player], schedule([0] * seats, 3))
    assert (scores_in(games) == share).all()


@pytest.mark.slow
def test_a_league_trains_attackers_and_goes_on_from_the_middle_of_one(tmp_path, monkeypatch):
    keys = {"league": 2, "games": 600, "rules": {"stacking": "none"}}
    whole, save = train(tmp_path / "whole", **keys), checkpoints.save
    assert whole.attacks.attacker.tolist() == [1, 2]
    assert whole.attacks.after.tolist() == [210, 420]
    assert "its attackers won" in repr(whole)
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "whole/attacks.csv"), whole.attacks)

    def save_and_stop(folder, manifest, progress):
        save(folder, manifest, progress)
        if progress.attackers and progress.attack:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(checkpoints, "save", save_and_stop)
        patch.setattr("uno_sim.optimise.training.train.SECONDS_BETWEEN_SAVES", 0)
        with pytest.raises(KeyboardInterrupt):
            train(tmp_path / "parts", **keys)
    assert train(tmp_path / "parts", **keys).policy.read_bytes() == whole.policy.read_bytes()
    alone = train(tmp_path / "alone", **keys | {"league": None, "self_play_share": 0.8})
    assert not np.array_equal(np.load(alone.policy)["move"], np.load(whole.policy)["move"])


@pytest.mark.parametrize(
    ("kind", "keys"),
    [
        ("baratov", {}),
        ("duel", {"rules": "official"}),
        ("official", {"rules": "official", "matches": 10}),
        ("official", {"rules": "official", "seats": 3}),
        ("no_mercy", {"rules": "no_mercy"}),
        ("flip_duel", {"rules": "flip"}),
        ("flip", {"rules": {"preset": "flip", "voluntary_draw": False}}),
    ],
)
def test_a_training_starts_from_the_network_that_champion_has_for_its_table(kind, keys):
    config = configure(read_experiments(None, None, {"seats": 2} | keys), 1, "champion", None)
    assert config.start.weights is Champion.policies()[KINDS.index(kind)]
