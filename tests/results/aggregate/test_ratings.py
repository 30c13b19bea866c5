import choix
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from results.aggregate import made_up
from scipy import stats

from uno_sim.experiment.seating import are_few, lineups
from uno_sim.results.stats.ratings import ELO


def tournament(entrants, seats, blocks, **changes):
    return made_up.experiment(entrants, seats, blocks, tournament=True, **changes)


def by_strength(entrants, first_seat=1.3):
    strength = np.exp(np.linspace(-0.5, 0.5, entrants))

    def odds(schedule):
        seats = np.arange(schedule.seating.shape[1])
        return strength[schedule.seating] * np.where(seats == 0, first_seat, 1)

    return odds


def in_order(ratings):
    return ratings.set_index(ratings.player.str[1:].astype(int)).sort_index()


def conditional_logit(rows, entrants, clusters):
    """Ratings and their errors by statsmodels: a Poisson model with a term for each game."""
    long = pd.wide_to_long(rows.query("winner >= 0"), "player", "game", "seat", sep="_")
    long = long.reset_index()
    who = np.eye(entrants)[long.player.str[1:].astype(int)]
    terms = [
        who[:, 1:] - who[:, :1],
        pd.get_dummies(long.seat).iloc[:, 1:],
        pd.get_dummies(long.game),
    ]
    model = sm.GLM((long.winner == long.seat) * 1.0, np.hstack(terms), sm.families.Poisson())
    options = {"groups": (long.block % clusters).to_numpy(), "use_correction": False}
    fit = model.fit(cov_type="cluster", cov_kwds=options)
    everyone = ELO * np.vstack([-np.ones(entrants - 1), np.eye(entrants - 1)])
    covariance = fit.cov_params().to_numpy()[: entrants - 1, : entrants - 1]
    values = everyone @ fit.params.to_numpy()[: entrants - 1]
    return values, np.sqrt(np.diag(everyone @ covariance @ everyone.T))


@pytest.mark.parametrize(("entrants", "seats"), [(4, 2), (5, 3), (2, 3)])
def test_ratings_and_their_errors_agree_with_statsmodels(entrants, seats):
    blocks = 100
    experiment = tournament(entrants, seats, blocks)
    tables, rows = made_up.run(experiment, odds=by_strength(entrants), unfinished=0.1)
    clusters = blocks if are_few(entrants, seats) else len(lineups(entrants, seats, 1))
    values, errors = conditional_logit(rows, entrants, clusters)
    ours, df = in_order(tables.ratings), blocks - (entrants - 1)
    assert list(ours.rating) == pytest.approx(values, abs=0.05)
    reach = stats.t.ppf(0.975, df) * errors * np.sqrt(blocks / df)
    assert list(ours.high - ours.rating) == pytest.approx(reach, rel=1e-3)


def test_a_sample_of_lineups_agrees_with_choix_where_seats_do_not_matter():
    tables, rows = made_up.run(tournament(20, 4, 5000), odds=by_strength(20, first_seat=1))
    seated = rows.filter(like="player_").map(lambda name: int(name[1:])).to_numpy().tolist()
    games = [(row.pop(winner), row) for row, winner in zip(seated, rows.winner, strict=True)]
    assert list(in_order(tables.ratings).rating) == pytest.approx(
        ELO * choix.ilsr_top1(20, games), abs=0.5
    )


@pytest.mark.parametrize(("entrants", "blocks"), [(6, 300), (30, 300), (30, 5000)])
def test_rating_intervals_hold_the_truth_95_times_in_100(entrants, blocks):
    truth, held = ELO * np.linspace(-0.5, 0.5, entrants), []
    for seed in range(600 // entrants):
        experiment = tournament(entrants, 4, blocks, seed=seed)
        ours = in_order(made_up.run(experiment, odds=by_strength(entrants))[0].ratings)
        held += list((ours.low < truth) & (truth < ours.high))
    assert np.mean(held) == pytest.approx(0.95, abs=3.5 * np.sqrt(0.95 * 0.05 / len(held)))


def test_a_winless_entrant_is_finite_and_not_precisely_known():
    def odds(schedule):
        return schedule.seating > 0

    ratings = made_up.run(tournament(4, 2, 600), odds=odds)[0].ratings
    last = ratings.iloc[-1]
    assert (last.player, last.win_rate) == ("p0", 0)
    assert ratings.rating.mean() == pytest.approx(0, abs=1e-6)
    assert -2000 < last.rating < last.high - 400
    assert ratings.clear_of_next.iloc[-2]


def test_entrants_who_never_sat_have_no_rating():
    ratings = made_up.run(tournament(30, 2, 3))[0].ratings
    assert list(ratings.rating.isna()) == list(ratings.games == 0)
    assert ratings.rating.isna().iloc[-1]


def test_a_cycle_shows_though_the_ratings_are_level():
    def rock_paper_scissors(schedule):
        return np.where((schedule.seating[:, ::-1] - schedule.seating) % 3 == 1, 2, 1)

    tables, _ = made_up.run(tournament(3, 2, 1500), odds=rock_paper_scissors)
    assert not tables.ratings.clear_of_next.any()
    assert list(tables.cycles.player + tables.cycles.beats) == ["p0p1", "p1p2", "p2p0"]
    assert list(tables.cycles.share) == pytest.approx([2 / 3] * 3, abs=0.05)


def test_head_to_head_counts_the_games_that_either_won():
    tables, rows = made_up.run(tournament(6, 3, 400), odds=by_strength(6), unfinished=0.1)
    seated = rows.filter(like="player_")
    both = rows[(seated == "p1").any(axis=1) & (seated == "p4").any(axis=1)]
    won = pd.Series([row[f"player_{row.winner}"] for _, row in both.iterrows() if row.winner >= 0])
    ours = tables.head_to_head.set_index(["player", "opponent"]).loc["p4", "p1"]
    assert ours.games == len(both)
    assert ours.share == (won == "p4").sum() / won.isin(["p1", "p4"]).sum()
    assert tables.cycles.empty


def test_the_ranking_is_followed_from_the_baseline():
    calls = iter([1, -1])

    def reversed_in_the_second_variant(schedule):
        return 2.0 ** (schedule.seating * next(calls))

    tables, _ = made_up.run(
        tournament(3, 2, 600, factors=(2,)), odds=reversed_in_the_second_variant
    )
    after = tables.ratings.query("f0 == 1")
    assert list(after.player) == ["p0", "p1", "p2"]
    assert list(after.rank_change) == [2, 0, -2]
    assert after.rating_change.iloc[0] == pytest.approx(2 * ELO * np.log(2), abs=40)
