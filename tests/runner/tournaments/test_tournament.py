import math
import time
from importlib.resources import files

import choix
import numpy as np
import pytest
from click.testing import CliRunner
from scipy import stats

import uno_sim
from uno_sim.cli import cli
from uno_sim.experiment.config.read import read_experiment
from uno_sim.jit import cache
from uno_sim.workers.loading.installed import built_in_names

FIELD = ["heuristic", "hold_wilds", "high_first", "random"]
HERE = {"jobs": 1, "quiet": True}


def test_ratings_agree_with_choix_on_the_same_games():
    results = uno_sim.tournament(FIELD, seats=3, games=12_000, seed=1, **HERE)
    games = results.games
    seated = games.filter(like="player_").astype(str).map(FIELD.index).to_numpy().tolist()
    outcomes = [(row.pop(seat), row) for row, seat in zip(seated, games["winner"], strict=True)]
    theirs = choix.ilsr_top1(len(FIELD), outcomes) * 400 / math.log(10)
    ours = results.ratings.set_index("player").loc[FIELD]
    # choix has no seat terms, which hardly matter where everyone takes every seat.
    assert list(ours["rating"]) == pytest.approx(theirs, abs=0.5)
    assert ours["rating"].idxmax() == "heuristic"
    assert np.ptp(theirs) > 50


def test_twins_are_seldom_told_apart():
    seeds, alarms = 40, 0
    for seed in range(seeds):
        ratings = uno_sim.tournament(["random", "random"], games=500, seed=seed, **HERE).ratings
        alarms += bool(ratings["clear_of_next"].iloc[0])
    assert alarms <= stats.binom.ppf(0.995, seeds, 0.05)


def test_vary_gives_a_ranking_for_each_variant_on_the_same_deals():
    vary = {"uno_penalty": [2, 5], "stacking": ["none", "same"]}
    ratings = uno_sim.tournament(FIELD[1:], games=600, vary=vary, **HERE).ratings
    changes = ratings.groupby(list(vary), observed=True)["rating_change"].apply(
        lambda each: each.abs().sum()
    )
    assert changes[5, "none"] == 0  # nobody forgets to call
    assert changes[2, "same"] == changes[5, "same"] > 0


def test_the_shipped_file_has_every_quick_built_in_of_today():
    file = files("uno_sim.shipped_experiments") / "tournament.yaml"
    experiment = read_experiment(str(file), tournament=True)
    (setting,) = experiment.settings
    entrants = {player.name for player in setting.variants[0].players}
    assert entrants == set(built_in_names()) - {"search", "champion_1"}
    rules = {(each.rules.stacking, each.rules.jump_in) for each in setting.variants}
    assert len(rules) == 4


def test_a_tournament_of_matches_from_the_command_line(tmp_path):
    flags = ["--matches=60", "--seats=2", "--jobs=1", "--no-report", "--out", str(tmp_path)]
    ran = CliRunner().invoke(cli, ["tournament", *FIELD[1:], *flags])
    assert ran.exit_code == 0, ran.output
    assert all(name in ran.stdout for name in FIELD[1:])
    results = uno_sim.load(tmp_path)
    assert list(results.ratings["games"]) == [40, 40, 40]
    assert len(results.head_to_head) == 6


def test_timings_leave_the_compiler_out(monkeypatch):
    def slow_load(*_):
        late.append(3600)
        return 1

    class Compiles(uno_sim.Strategy):
        def lay(self, view):
            if not late:
                with monkeypatch.context() as patch:
                    patch.setattr(cache, "_load", slow_load)
                    cache.entry_point(lambda first, second: 20_240_229, "a helper")
            return view.playable

    late, clock = [], time.perf_counter
    monkeypatch.setattr(time, "perf_counter", lambda: clock() + sum(late))
    timings = uno_sim.tournament([Compiles, "random"], games=20, **HERE).timings
    assert late
    assert (timings.decisions * timings.microseconds).max() < 3600e6 / 2
