"""The intervals are honest on the engine's own games, whose blocks are truly correlated."""

import pandas as pd
import pytest
from runner.helpers import run, tables_in, write_strategy

import uno_sim

SEEDS = 120
SLACK = 3.5 * (0.95 * 0.05 / SEEDS) ** 0.5  # standard errors of a share of the seeds
FACTORS = {"stacking": ["none", "any"], "jump_in": ["none", "all"]}
EXPERIMENTS = {
    "games": ({"seats": 3, "vary": FACTORS}, 450, 300_000),
    "matches": ({"seats": 3, "rules": {"target": 100}, "vary": {"decks": [1, 4]}}, 240, 120_000),
}


def simulate(players, **keys):
    return uno_sim.simulate(players, keep_games=False, jobs=1, quiet=True, **keys)


def intervals(results):
    """A row for each interval in the tables, with the estimate that it stands round."""
    summary, effects = results.summary, results.effects
    figures = [name.removesuffix("_low") for name in summary if name.endswith("_low")]
    parts = {
        f"mean of {figure}": summary[[f"{figure}_{end}" for end in ("mean", "low", "high")]]
        for figure in figures
    }
    for name in ("players", "seats"):
        parts[f"win rate of {name}"] = getattr(results, name)[["win_rate", "low", "high"]]
    for (kind, figure), rows in effects.groupby(["kind", "figure"]):
        parts[f"{kind} in {figure}"] = rows[["estimate", "low", "high"]]
    columns = ["value", "low", "high"]
    return pd.concat({name: part.set_axis(columns, axis=1) for name, part in parts.items()})


@pytest.mark.slow
@pytest.mark.parametrize("unit", EXPERIMENTS)
def test_95_in_100_intervals_cover_the_truth(unit):
    players, (keys, few, many) = ["high_first", "random"], EXPERIMENTS[unit]
    truth = intervals(simulate(players, seed=SEEDS, **keys, **{unit: many}))
    covered = 0
    for seed in range(SEEDS):
        found = intervals(simulate(players, seed=seed, **keys, **{unit: few}))
        covered += truth.value.between(found.low, found.high)
    shares = covered[truth.low < truth.high] / SEEDS
    assert len(shares) > 30
    assert shares.groupby(level=0).mean().min() > 0.95 - SLACK
    # The rows of one run are correlated, but they are worth at least ten independent ones.
    assert shares.mean() == pytest.approx(0.95, abs=SLACK / 10**0.5)


def test_an_option_that_cannot_matter_shows_no_effect():
    vary = {"reflex": [1, 0.3], "target": [300, 100], "uno_penalty": [2, 6]}
    results = simulate(["high_first", "random"], seats=4, games=2000, rules="official", vary=vary)
    assert len(results.effects) > 100
    assert (results.effects[["estimate", "low", "high"]] == 0).all(axis=None)
    assert (results.effects.p_holm == 1).all()


def test_equal_players_are_seldom_said_to_gain_from_a_rule():
    claims = 0
    for seed in range(SEEDS):
        effects = simulate(["random"] * 2, games=400, seed=seed, vary={"decks": [1, 4]}).effects
        claims += effects.query("figure == 'win_rate' and player == 'random'").p.item() < 0.05
    assert 0 < claims / SEEDS < 0.05 + SLACK


@pytest.mark.parametrize("kind", ["players", "entrants"])
def test_one_worker_and_two_write_the_same_tables(tmp_path, kind):
    mine = write_strategy(tmp_path / "mine.py", "pass")  # a file always plays in workers
    keys = {"matches": 120, "rules": {"target": 80}, "forget_uno": 0.2, "fun_figures": True}
    experiment = {kind: [mine, "high_first", "random"], "vary": {"reflex": [1, 0.5]}, **keys}
    one, two = (run(tmp_path / str(jobs), experiment, jobs=jobs).folder for jobs in (1, 2))
    assert len(list(two.glob("chunks/*"))) > 2
    assert tables_in(one) == tables_in(two)


def test_the_new_outcomes_reach_every_table_and_come_back_from_the_folder(tmp_path):
    ways = {"plain": {}, "pairs": {"partners": True}, "to the last": {"play_on": True, "mercy": 9}}
    vary = {"last_rate": {"a": {"decks": 1}, "b": {"decks": 2}}, "way": ways}
    experiment = {"players": ["high_first", "random"], "games": 240, "across": {"seats": [4, 6]}}
    played = run(tmp_path, experiment | {"vary": vary}, jobs=1)
    results = uno_sim.load(played.folder)
    for name, table in played.frames().items():
        pd.testing.assert_frame_equal(getattr(results, name), table)
    games, seats = results.games, results.seats.set_index(["seats", "last_rate_label", "way"])
    by_variant = games.groupby(["seats", "last_rate", "way"], observed=True, sort=False)
    assert list(by_variant.knock_outs.mean()) == pytest.approx(
        list(results.summary.knock_outs_mean)
    )
    assert list(results.summary.knock_outs_mean > 0) == [False, False, True] * 4
    assert list(by_variant.won_3.mean()) == pytest.approx(list(seats.query("seat == 3").win_rate))
    places = list(by_variant.place_3.mean().astype(float))
    assert places == pytest.approx(list(seats.query("seat == 3").place_mean), nan_ok=True)
    winners = games.filter(like="won_").sum(axis=1)
    assert (winners == (games.way == "pairs") + 1).all()
    assert (games.won_5.isna() == (games.seats == 4)).all()
    assert "won_5" not in results.read_games(variant={"seats": 4})
    both = ({"seats": 6, "last_rate": "a", "way": way} for way in ("pairs", "plain"))
    effects = results.effects.query("seats == 6 and last_rate == 'a' and way == 'pairs'")
    assert list(results.contrast(*both).se) == pytest.approx(list(effects.se))
