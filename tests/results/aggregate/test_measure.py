"""Figures of one's own, with and without groups."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from results.aggregate import made_up

from uno_sim.errors import InputError
from uno_sim.results.aggregate.measure import measure, rows_by_variant

EXPERIMENT = made_up.experiment(blocks=200, factors=(2,), matches=True)


@pytest.fixture(scope="module")
def played():
    return made_up.run(EXPERIMENT)


def in_pieces(rows, figure, by=None):
    read = made_up.reader(rows, blocks=70)
    return measure(EXPERIMENT, lambda at: ((p, p.block.to_numpy()) for p in read(at)), figure, by)


def test_a_column_gives_the_effect_and_a_missing_value_leaves_a_game_out(played):
    tables, rows = played
    turns = in_pieces(rows, "turns")
    assert list(turns)[:5] == ["f0", "games", "mean", "low", "high"]
    assert list(turns)[5:] == ["difference", "difference_low", "difference_high", "p", "p_holm"]
    effect = tables.effects.query("figure == 'turns'").iloc[0]
    ours = turns.loc[1, ["difference", "difference_low", "p"]].tolist()
    assert ours == pytest.approx([effect.estimate, effect.low, effect.p])
    own = in_pieces(rows, lambda games: games.turns.where(games.winner == 0))
    kept = rows.query("f0 == 1 and winner == 0")
    assert own.loc[1, ["games", "mean"]].tolist() == pytest.approx([len(kept), kept.turns.mean()])


def test_groups_agree_with_a_regression_clustered_by_block(played):
    rows = played[1].assign(late=lambda games: games.winner > 1)
    found = in_pieces(rows, "turns", "late").set_index(["f0", "late"])
    options = {"groups": rows.block, "use_correction": False}
    fit = smf.ols("turns ~ f0 * late", rows).fit(cov_type="cluster", cov_kwds=options)
    terms = {
        "f0": ((1, False), "difference"),
        "late[T.True]": ((0, True), "group_difference"),
        "f0:late[T.True]": ((1, True), "interaction"),
    }
    for term, (row, column) in terms.items():
        value, high = found.loc[row, [column, f"{column}_high"]]
        assert value == pytest.approx(fit.params[term])
        assert high - value == pytest.approx(1.972 * fit.bse[term] * (200 / 199) ** 0.5, rel=1e-3)
    assert found.loc[(0, False), "difference":].isna().all()


def test_rows_of_ones_own_gain_no_precision_from_being_repeated(played):
    rows = played[1][["game", "turns", "winner"]]
    thrice = pd.concat([rows] * 3).sample(frac=1, random_state=0)
    found = measure(EXPERIMENT, rows_by_variant(EXPERIMENT, thrice), "turns", "winner")
    expected = in_pieces(played[1], "turns", "winner")
    pd.testing.assert_frame_equal(found, expected.assign(games=3 * expected.games))


def test_bands_keep_their_order_and_rows_without_a_group_are_left_out(played):
    def length(games):
        return pd.cut(games.turns, [0, 20, 30, 40], labels=["short", "middling", "long"])

    found = in_pieces(played[1], "stacks", length)
    assert list(found.group) == ["short", "middling", "long"] * 2
    assert found.games.sum() == (played[1].turns <= 40).sum()


def test_a_group_that_is_rare_or_never_wins_is_not_precisely_known(played):
    found = in_pieces(played[1], lambda games: games.winner < 0, lambda games: games.block == 3)
    assert found.query("group")[["low", "high", "group_p"]].isna().all(axis=None)
    assert (found.query("not group").high > 0).all()


def test_95_in_100_intervals_cover_the_truth():
    """Seats are the rows. A deal decides both who is behind and, in part, who wins."""
    experiment, seeds, held = made_up.experiment(1, 2, 300, (2,)), 150, []
    game = np.arange(1200).repeat(2)
    variant, block = game % 2, game // 4
    for seed in range(seeds):
        rng = np.random.default_rng(seed)
        deal = 2 * block + np.tile([0, 1], 1200)
        behind, luck = rng.random(600)[deal] < 0.25, rng.uniform(-0.2, 0.2, 600)[deal]
        won = rng.random(2400) < 0.5 - behind * (0.2 - 0.1 * variant) + luck
        rows = pd.DataFrame({"game": game, "behind": behind, "won": won})
        row = measure(experiment, rows_by_variant(experiment, rows), "won", "behind").iloc[-1]
        truth = {"": 0.4, "difference_": 0.1, "group_difference_": -0.1, "interaction_": 0.1}
        held += [row[f"{key}low"] < value < row[f"{key}high"] for key, value in truth.items()]
    # The four intervals of a run are correlated, but worth at least one and a half.
    assert np.mean(held) == pytest.approx(0.95, abs=3.5 * np.sqrt(0.95 * 0.05 / (1.5 * seeds)))


@pytest.mark.parametrize(
    ("figure", "by", "message"),
    [
        ("trns", None, "no column 'trns'. Did you mean 'turns'"),
        ("won", None, "no column 'won'.*seat_facts"),
        ("turns", "winer", "no column 'winer'.*'winner'"),
        (lambda games: games.turns.mean(), None, "one number for each"),
        ("player_0", None, "must give numbers"),
        ("turns", ["winner"], "a column's name or a function"),
        ("turns", "game", "over 1,000 groups"),
        ("turns", lambda games: pd.qcut(games.game, 2), "give the bands' edges"),
    ],
)
def test_unclear_questions_are_refused(played, figure, by, message):
    with pytest.raises(InputError, match=message):
        in_pieces(played[1], figure, by)


@pytest.mark.parametrize("games", [None, [0.5], [-1], [10**12]])
def test_rows_must_name_games_of_the_run(games):
    with pytest.raises(InputError, match="game"):
        rows_by_variant(EXPERIMENT, pd.DataFrame({"game": games} if games else {"turns": [1]}))
