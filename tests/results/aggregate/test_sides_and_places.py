"""Partners and places in the tables, against the same worked out plainly from the game rows."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from results.aggregate import made_up
from results.aggregate.test_ratings import in_order
from results.aggregate.test_tables import clustered_mean
from scipy import stats

from uno_sim.experiment import seating
from uno_sim.experiment.seating import are_few, lineups
from uno_sim.results.aggregate.effects import contrast
from uno_sim.results.stats.ratings import ELO

PARTNERS, PLAY_ON = {"partners": True}, {"play_on": True}


def by_seat(rows):
    names = [name for name in ("player", "won", "place") if f"{name}_0" in rows]
    return pd.wide_to_long(rows, names, "game", "seat", sep="_").reset_index()


def covers(held, runs):
    return np.mean(held) == pytest.approx(0.95, abs=3.5 * np.sqrt(0.95 * 0.05 / runs))


@pytest.mark.parametrize("kind", ["rotate", "circle", "fixed"])
def test_seating_keeps_the_pairs_and_leaves_other_variants_as_they_were(kind):
    experiment = made_up.experiment(6, 6, factors=(2,), rules=[{}, PARTNERS], seating=kind)
    plain, (setting,) = made_up.experiment(6, 6, seating=kind), experiment.settings
    alone, paired = (
        seating.schedule(experiment, setting, v, range(4000)) for v in setting.variants
    )
    before = seating.schedule(plain, plain.settings[0], plain.settings[0].variants[0], range(4000))
    assert (alone.seating == before.seating).all()
    assert (np.abs(paired.seating[:, :3] - paired.seating[:, 3:]) == 3).all()
    orders = Counter(map(tuple, paired.seating[paired.rotation == 0].tolist()))
    assert len(orders) == (8 if kind == "rotate" else 1)
    assert kind != "rotate" or stats.chisquare(list(orders.values())).pvalue > 0.001


@pytest.mark.parametrize("players", [1, 2, 3, 4])
@pytest.mark.parametrize("matches", [False, True])
def test_both_partners_win_and_a_fair_share_is_twice_as_large(players, matches):
    experiment = made_up.experiment(players, factors=(2,), rules=[{}, PARTNERS], matches=matches)
    tables, rows = made_up.run(experiment, unfinished=0.1)
    long = by_seat(rows)
    sides = np.where(long.f0 == 1, 2, 4)
    assert (long.won == (long.winner >= 0) & (long.winner % sides == long.seat % sides)).all()
    by_game = tables.skill.query("unit == 'game'")
    assert list(by_game.win_rate) == pytest.approx(list(long.groupby(["f0", "player"]).won.mean()))
    assert list(by_game.fair_share) == [0.25] * players + [0.5] * players
    again = contrast(experiment, made_up.reader(rows), {"f0": 1}, {"f0": 0})
    pd.testing.assert_frame_equal(again, tables.effects.drop(columns="f0"))


def test_a_player_in_every_seat_has_exactly_its_fair_share():
    (row,) = made_up.tables_of(made_up.experiment(1, rules=[PARTNERS])).players.itertuples()
    assert (row.low, row.win_rate, row.high) == (0.5, 0.5, 0.5)


@pytest.mark.parametrize(("seats", "weak"), [(4, 1), (4, 0.02), (6, 1)])
def test_intervals_cover_the_rate_of_a_player_who_holds_both_seats_of_a_pair(seats, weak):
    def odds(schedule):
        on_its_side = np.tile((schedule.seating == 0).reshape(-1, 2, seats // 2).any(axis=1), 2)
        return np.where(on_its_side, weak, 1)

    first = weak / (weak + seats // 2 - 1)
    truth, held, seeds = (2 - first) / (seats - 1), [], 150
    for seed in range(seeds):
        experiment = made_up.experiment(2, seats, 40, rules=[PARTNERS], seed=seed)
        row = made_up.tables_of(experiment, odds=odds).players.iloc[1]
        held.append(row.low < truth < row.high)
        assert 1 / (seats - 1) <= row.low < row.high <= 2 / (seats - 1)
    assert covers(held, seeds)


@pytest.mark.parametrize("kind", [{}, {"matches": True}, {"tournament": True, "players": 5}])
def test_places_are_over_the_finished_games(kind):
    experiment = made_up.experiment(factors=(3,), rules=[PLAY_ON, {}, PLAY_ON], **kind)
    tables, rows = made_up.run(experiment, unfinished=0.2)
    assert (rows.place_0.isna() == (rows.winner < 0) | (rows.f0 == 1)).all()
    long = by_seat(rows).dropna(subset="place").assign(last=lambda each: each.place == 4)
    for key, table in (("player", tables.players), ("seat", tables.seats)):
        assert table.query("f0 == 1").loc[:, "place_mean":].isna().all(axis=None)
        ours, groups = table.query("f0 != 1"), long.groupby(["f0", key])
        theirs = [clustered_mean(own, own.place) for _, own in groups]
        places = ours[["place_mean", "place_low", "place_high"]].to_numpy()
        assert places == pytest.approx(np.array(theirs), abs=0.01)
        assert list(ours.last_rate) == pytest.approx(list(groups["last"].mean()))
        assert ours.last_rate.between(ours.last_rate_low, ours.last_rate_high, "neither").all()
    assert set(tables.effects.query("figure in ('place', 'last_rate')").f0) == {2}
    again = contrast(experiment, made_up.reader(rows), {"f0": 2}, {"f0": 0})
    effects = tables.effects.query("f0 == 2").drop(columns=["f0", "p_holm"]).reset_index(drop=True)
    pd.testing.assert_frame_equal(again.drop(columns="p_holm"), effects)


def test_places_are_covered_and_equal_variants_seldom_differ_in_them():
    held, quiet, seeds = [], [], 100
    for seed in range(seeds):
        experiment = made_up.experiment(blocks=60, factors=(2,), rules=[PLAY_ON] * 2, seed=seed)
        tables = made_up.tables_of(experiment, unfinished=0.2)
        for row in tables.players.itertuples():
            held += [row.place_low < 2.5 < row.place_high]
            held += [row.last_rate_low < 0.25 < row.last_rate_high]
        quiet += list(tables.effects.query("figure in ('place', 'last_rate')").p > 0.05)
    # The rows of a run are correlated, but worth at least four independent ones.
    assert covers(held, 4 * seeds)
    assert covers(quiet, 4 * seeds)


def by_mean_strength(entrants):
    strength = np.linspace(-1, 1, entrants)

    def odds(schedule):
        own = strength[schedule.seating] + 0.4 * (np.arange(schedule.seating.shape[1]) == 0)
        return np.exp((own + np.roll(own, own.shape[1] // 2, axis=1)) / 2)

    return odds


def pairs_tournament(entrants, seats, blocks, **changes):
    return made_up.experiment(entrants, seats, blocks, tournament=True, rules=[PARTNERS], **changes)


@pytest.mark.parametrize(("entrants", "seats"), [(5, 4), (6, 6), (3, 4)])
def test_ratings_by_side_agree_with_statsmodels(entrants, seats):
    blocks = 60
    experiment = pairs_tournament(entrants, seats, blocks)
    tables, rows = made_up.run(experiment, odds=by_mean_strength(entrants), unfinished=0.1)
    long = by_seat(rows.query("winner >= 0")).sort_values(["seat", "game"])
    who = np.eye(entrants)[long.player.str[1:].astype(int)].reshape(2, -1, entrants).mean(axis=0)
    sides = long[long.seat < seats // 2]
    terms = [who[:, 1:] - who[:, :1], pd.get_dummies(sides.seat).iloc[:, 1:]]
    terms = np.hstack([*terms, pd.get_dummies(sides.game)])
    clusters = blocks if are_few(entrants, seats) else len(lineups(entrants, seats, 1))
    options = {"groups": (sides.block % clusters).to_numpy(), "use_correction": False}
    model = sm.GLM(sides.won.to_numpy(float), terms, sm.families.Poisson())
    fit = model.fit(cov_type="cluster", cov_kwds=options)
    everyone = ELO * np.vstack([-np.ones(entrants - 1), np.eye(entrants - 1)])
    covariance = everyone @ fit.cov_params()[: entrants - 1, : entrants - 1] @ everyone.T
    ours, df = in_order(tables.ratings), blocks - (entrants - 1)
    assert list(ours.rating) == pytest.approx(everyone @ fit.params[: entrants - 1], abs=0.2)
    reach = stats.t.ppf(0.975, df) * np.sqrt(np.diag(covariance) * blocks / df)
    assert list(ours.high - ours.rating) == pytest.approx(reach, rel=5e-3)


@pytest.mark.parametrize("entrants", [6, 20])
def test_rating_intervals_by_side_cover_the_truth(entrants):
    truth, held = ELO * np.linspace(-1, 1, entrants), []
    for seed in range(300 // entrants):
        experiment = pairs_tournament(entrants, 4, 400, seed=seed)
        ours = in_order(made_up.tables_of(experiment, odds=by_mean_strength(entrants)).ratings)
        held += list((ours.low < truth) & (truth < ours.high))
    assert covers(held, len(held))


@pytest.mark.parametrize(("entrants", "seats"), [(5, 4), (6, 6), (3, 4)])
def test_head_to_head_counts_only_opponents(entrants, seats):
    experiment = pairs_tournament(entrants, seats, 120)
    tables, rows = made_up.run(experiment, odds=by_mean_strength(entrants), unfinished=0.1)
    long = by_seat(rows).assign(side=lambda each: each.seat % (seats // 2))
    both = long.query("player == 'p2'").merge(long.query("player == 'p0'"), on="game")
    opposed = both.query("side_x != side_y")
    assert 0 < len(opposed) < len(both)  # they were partners too
    ours = tables.head_to_head.set_index(["player", "opponent"]).loc["p2", "p0"]
    assert ours.games == opposed.game.nunique()
    scores = opposed.groupby("block_x")[["won_x", "won_y"]].sum().astype(float)
    decided = scores.sum(axis=1)
    assert ours.share == pytest.approx(scores.won_x.sum() / decided.sum())
    se = np.sqrt(((scores.won_x - ours.share * decided) ** 2).sum()) / decided.sum()
    assert ours.high - ours.low == pytest.approx(2 * 1.98 * se, rel=0.03)
