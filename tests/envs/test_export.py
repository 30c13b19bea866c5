"""Exported decisions are what an agent would have seen and done, in the experiment's own games."""

import numpy as np
import pytest
from envs.agents import LEAVING, PARTNERS, Fickle, Fickle2, by_every_feature

import uno_sim
from uno_sim import InputError, Strategy, StrategyError
from uno_sim.envs import ACTION_NAMES, FEATURES, export, export_decisions, iter_decisions

EXPERIMENT = {
    "players": ["high_first", "random"],
    "seats": 3,
    "games": 60,
    "seed": 5,
    "rules": {"seven_zero": True, "max_turns": 60},
    "vary": {"stacking": ["none", "same"]},
}


def all_of(experiment, **keys):
    return np.concatenate(list(iter_decisions(experiment, **keys)))


@pytest.mark.parametrize(
    ("policy", "rules", "count"),
    [
        (Fickle, {"seven_zero": True, "draw_four": "challenge", "target": 100}, {"matches": 8}),
        (Fickle2, LEAVING, {"games": 40}),
        (Fickle2, PARTNERS, {"games": 40}),
    ],
)
def test_a_policy_would_take_each_exported_action_on_that_observation(policy, rules, count):
    experiment = {"players": [policy, "random"], "seats": 4, "rules": rules, **count}
    rows = all_of(experiment, observation_version=policy.observation_version)
    own = rows["player"] == policy.__name__
    assert own.sum() > 100
    assert (by_every_feature(rows[own]) == rows["action"][own]).all()
    assert rows["action_mask"][np.arange(len(rows)), rows["action"]].all()
    assert (rows["action_mask"].sum(axis=1) > 1).all()

    games = uno_sim.simulate(**experiment, jobs=1).games.set_index("game").loc[rows["game"]]

    def by_seat(name):
        columns = games[[f"{name}_{seat}" for seat in range(4)]].astype(object).fillna(0)
        return columns.to_numpy()[np.arange(len(rows)), rows["seat"]]

    assert (by_seat("player") == rows["player"]).all()
    assert (rows["finished"] == games.winner.notna()).all()
    if rules is LEAVING:
        worth = np.array([0, 1, 2 / 3, 1 / 3, 0])[by_seat("place").astype(int)]
        assert rows["outcome"] == pytest.approx(worth)
    elif rules is PARTNERS:
        assert (rows["outcome"] == by_seat("won")).all()
        assert (rows["won"] == by_seat("won")).all()
    else:
        assert (rows["won"] == (games.winner == rows["seat"])).all()
        points = games[[f"points_{seat}" for seat in range(4)]]
        every_game = points[~points.index.duplicated()]
        totals = every_game.groupby(every_game.index // 1000).sum().loc[rows["game"] // 1000]
        assert (rows["outcome"] == (totals.to_numpy().argmin(axis=1) == rows["seat"])).all()


def test_the_rows_are_the_choices_of_the_stored_games(tmp_path):
    results = uno_sim.run(EXPERIMENT, out=tmp_path / "run", jobs=1, report=False, quiet=True)
    rows = export_decisions(tmp_path / "run", tmp_path / "new/rows.npy")
    assert set(rows["game"]) == set(results.games.game)
    assert 0 < rows["finished"].mean() < 1
    assert not rows["outcome"][~rows["finished"]].any()
    for game in results.games.game.iloc[[0, -1]]:
        own, events = rows[rows["game"] == game], results.events(int(game))
        assert (np.diff(own["observation"][:, FEATURES["turns"].start].astype(int)) >= 0).all()
        laid = iter(zip(events.seat, events.card.astype(str), strict=True))
        chosen = own[(own["action"] < 54) & ~own["observation"][:, 4].astype(bool)]  # no jump-in
        assert len(chosen) > 3
        assert all((row["seat"], ACTION_NAMES[row["action"]][4:]) in laid for row in chosen)


def test_a_tournaments_folder_is_exported_without_the_disqualified(tmp_path):
    source = (
        "from uno_sim import Strategy\nclass Bad(Strategy):\n  def lay(self, view): return 1 / 0"
    )
    (tmp_path / "bad.py").write_text(source)
    entrants = [str(tmp_path / "bad.py"), "random", "high_first"]
    keys = {"entrants": entrants, "games": 20, "on_error": "disqualify"}
    games = uno_sim.run(keys, out=tmp_path / "run", jobs=1, report=False, quiet=True).games
    rows = all_of(tmp_path / "run")
    assert set(rows["player"]) == {"random", "high_first"}
    winners = games.set_index("game").winner[rows["game"]]
    assert (rows["won"] == (winners == rows["seat"])).all()


def test_small_batches_give_the_same_rows(monkeypatch):
    whole = all_of(EXPERIMENT)
    for size in (400, 5):  # rows; the second is less than one game has
        monkeypatch.setattr(export, "_BATCH_BYTES", size * whole.itemsize)
        batches = list(iter_decisions(EXPERIMENT))
        assert max(map(len, batches)) <= 400 < len(whole) / 4
        assert (np.concatenate(batches) == whole).all()


def test_one_player_can_be_picked_and_keys_overridden():
    everyone, one = all_of(EXPERIMENT), all_of(EXPERIMENT, player="random", games=30)
    wanted = everyone[(everyone["player"] == "random") & (everyone["game"] < 60)]
    assert len(one) == len(wanted) > 0
    assert all((one[field] == wanted[field]).all() for field in one.dtype.names)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"player": "randon"}, "Did you mean 'random'"),
        ({"player": []}, "nobody is called"),
        ({"sets": True, "observation_version": 1}, "sets. That takes observation_version=2"),
        ({"precision": {"turns": 1}}, "precision"),
        ({"out": "rows.csv"}, "ends in .npy"),
        ({"out": "old.npy", "overwrite": "false"}, "exists already"),
    ],
)
def test_a_wrong_argument_is_refused_and_nothing_is_written(keys, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.npy").write_text("kept")
    with pytest.raises(InputError, match=message):
        export_decisions(EXPERIMENT, **{"out": "rows.npy"} | keys)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["kept"]


def test_a_strategy_that_fails_leaves_the_old_file(tmp_path):
    class Broken(Strategy):
        def lay(self, view):
            raise ValueError("no idea")

    (tmp_path / "old.npy").write_text("kept")
    with pytest.raises(StrategyError, match="no idea"):
        export_decisions({"players": [Broken, "random"]}, tmp_path / "old.npy", overwrite=True)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["kept"]


@pytest.mark.parametrize(("sets", "size"), [([False], 535), ([False, True], 2639)])
def test_the_version_is_the_first_that_can_express_every_variant(sets, size):
    rows = next(iter_decisions({"players": ["random"], "seats": 2, "vary": {"sets": sets}}))
    assert rows["observation"].shape[1] == size
