"""The tables against the same figures worked out plainly from the game rows."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from results.aggregate import made_up
from scipy import stats
from statsmodels.stats.multitest import multipletests

from uno_sim.errors import InputError
from uno_sim.results.aggregate.effects import contrast
from uno_sim.results.aggregate.tables import build_tables
from uno_sim.rules.metrics import Seconds

KINDS = [{}, {"matches": True}, {"seating": "fixed"}, {"matches": True, "fun_figures": True}]


def clustered_mean(rows, values):
    fit = sm.OLS(np.asarray(values, float), np.ones(len(rows)))
    fit = fit.fit(cov_type="cluster", cov_kwds={"groups": rows["block"].to_numpy()}, use_t=True)
    return fit.params[0], *fit.conf_int()[0]


@pytest.mark.parametrize("kind", KINDS)
def test_the_summary(kind):
    tables, rows = made_up.run(made_up.experiment(**kind), unfinished=0.1)
    (summary,) = tables.summary.to_dict("records")
    assert (summary["games"], summary["unfinished"]) == (len(rows), (rows.winner < 0).sum())
    ours = [summary[f"turns_{part}"] for part in ("mean", "low", "high", "sd", "median", "p95")]
    spread = rows.turns.std(), rows.turns.median(), rows.turns.quantile(0.95)
    assert ours == pytest.approx([*clustered_mean(rows, rows.turns), *spread])
    assert tables.lengths.set_index("turns").games.to_dict() == rows.turns.value_counts().to_dict()


def test_figures_of_matches_and_the_share_of_choices():
    experiment = made_up.experiment(matches=True, fun_figures=True)
    tables, rows = made_up.run(experiment, unfinished=0.1)
    summary = tables.summary.iloc[0]
    matches = rows.groupby(["block", "match", "match_winner"], as_index=False).turns.sum()
    assert summary["matches"] == len(matches) == 200
    assert summary["unfinished_matches"] == (matches.match_winner < 0).sum()
    assert summary["games_per_match_mean"] == len(rows) / 200
    ours = [summary[f"turns_per_match_{part}"] for part in ("mean", "low", "high", "sd")]
    assert ours == pytest.approx([*clustered_mean(matches, matches.turns), matches.turns.std()])
    assert summary["choice_share_mean"] == rows.real_choices.sum() / rows.turns.sum()


@pytest.mark.parametrize("players", [1, 2, 3])
@pytest.mark.parametrize("kind", KINDS)
def test_players_and_seats_are_per_seat_held(kind, players):
    tables, rows = made_up.run(made_up.experiment(players, **kind), unfinished=0.1)
    long = pd.wide_to_long(rows, ["player", "points"], "game", "seat", sep="_").reset_index()
    long["won"] = long.winner == long.seat
    episodes = long.drop_duplicates(["match", "seat"]) if "match" in long else long
    episodes = episodes.assign(won=episodes.get("match_winner", episodes.winner) == episodes.seat)
    for key, table in (("player", tables.players), ("seat", tables.seats)):
        assert list(table.win_rate) == pytest.approx(list(episodes.groupby(key).won.mean()))
        assert list(table.points_mean) == pytest.approx(list(long.groupby(key).points.mean()))
        assert ((table.low < table.win_rate) & (table.win_rate < table.high)).all()
    edges = tables.skill.query("unit == 'game'").edge
    assert list(edges) == pytest.approx(list(long.groupby("player").won.mean() - 0.25))


def test_differences_and_interactions_are_paired_by_block():
    tables, rows = made_up.run(made_up.experiment(factors=(2, 3, 2)))
    means = rows.groupby(["f0", "f1", "f2", "block"]).turns.mean()
    effects = tables.effects.query("figure == 'turns'").set_index(["kind", "f0", "f1", "f2"])
    assert effects.index.get_level_values(0).value_counts().tolist() == [11, 5]
    expected = {
        ("difference", 1, 2, 1): means[1, 2, 1] - means[0, 0, 0],
        ("interaction", 0, 2, 1): means[0, 2, 1] - means[0, 2, 0] - means[0, 0, 1] + means[0, 0, 0],
    }
    for key, by_block in expected.items():
        test = stats.ttest_1samp(by_block, 0)
        ours = effects.loc[key, ["baseline", "estimate", "low", "high", "p"]].tolist()
        theirs = [means[0, 0, 0].mean(), by_block.mean(), *test.confidence_interval(), test.pvalue]
        assert ours == pytest.approx(theirs)
    for _, family in tables.effects.groupby("figure"):
        assert list(family.p_holm) == pytest.approx(multipletests(family.p, method="holm")[1])


@pytest.mark.parametrize("kind", [*KINDS, {"tournament": True}, {"seconds": Seconds()}])
def test_a_contrast_from_the_rows_is_the_effect_from_the_sums(kind):
    experiment = made_up.experiment(factors=(2,), **kind)
    tables, rows = made_up.run(experiment, unfinished=0.1)
    again = contrast(experiment, made_up.reader(rows), {"f0": 1}, {"f0": 0})
    pd.testing.assert_frame_equal(again, tables.effects.drop(columns="f0"))


def test_a_contrast_needs_labels_that_fit_one_variant():
    experiment = made_up.experiment(factors=(2, 2))
    with pytest.raises(InputError, match="fits 2 variants"):
        contrast(experiment, None, {"f0": 1}, {"f0": 0, "f1": 0})
    with pytest.raises(InputError, match="No variant fits"):
        contrast(experiment, None, {"f0": [1], "f1": 0}, {"f0": 0, "f1": 0})


@pytest.mark.parametrize(
    "kind", [*KINDS, {"tournament": True}, {"tournament": True, "players": 20}]
)
def test_neither_the_cuts_nor_the_order_change_a_byte(kind):
    def stored_backwards(sums):
        return json.loads(json.dumps(sums[::-1], sort_keys=True))

    experiment = made_up.experiment(**{"players": 4, "factors": (2, 3)} | kind)
    whole, _ = made_up.run(experiment, unfinished=0.1)
    cut, _ = made_up.run(experiment, chunk=7, shuffle=stored_backwards, unfinished=0.1)
    for name, table in whole.frames().items():
        assert table.to_csv() == getattr(cut, name).to_csv(), name


@pytest.mark.parametrize("tournament", [False, True])
def test_one_block_gives_no_intervals(tournament):
    tables, _ = made_up.run(made_up.experiment(blocks=1, factors=(2,), tournament=tournament))
    assert tables.summary.turns_mean.notna().all()
    for table in tables.frames().values():
        assert table.filter(regex="low$|high$|^se$|^p$|^p_").isna().all(axis=None)


def test_a_run_with_nothing_played_has_empty_tables():
    tables = build_tables(made_up.experiment(tournament=True), [{}], {})
    assert all(table.empty for table in tables.frames().values())
