"""Main effects against the same worked out from the game rows, and against a known truth."""

from dataclasses import replace

import numpy as np
import pytest
from results.aggregate import made_up
from scipy import stats

from uno_sim.experiment import seating
from uno_sim.results.aggregate.sums import merge, sum_games
from uno_sim.results.aggregate.tables import build_tables
from uno_sim.results.stats.intervals import estimate_from_blocks

GRIDS = [(2, 2), (2, 3, 2)]


def longer(levels):
    """The first factor adds 4, and 2 more where the second is changed too."""
    return 4 * levels[0] + 2 * (levels[0] and levels[1] > 0)


@pytest.mark.parametrize("factors", GRIDS)
def test_a_level_is_paired_with_the_first_by_block(factors):
    tables, rows = made_up.run(made_up.experiment(factors=factors), longer=longer)
    table = tables.main_effects
    assert list(table) == ["factor", "level", *tables.effects.loc[:, "figure":]]
    assert len(table.query("figure == 'turns'")) == sum(factors) - len(factors)
    held = rows.filter(like="player_").to_numpy() == "p2"
    rows["win_rate"] = held[np.arange(len(rows)), rows.winner] / 2
    asked = table.query("figure == 'turns' or (figure == 'win_rate' and player == 'p2')")
    for row in asked.itertuples():
        means = rows.groupby([row.factor, "block"])[row.figure].mean()
        by_block = means[int(row.level)] - means[0]
        test = stats.ttest_1samp(by_block, 0)
        expected = [means[0].mean(), by_block.mean(), *test.confidence_interval(), test.pvalue]
        assert [row.baseline, row.estimate, row.low, row.high, row.p] == pytest.approx(expected)


@pytest.mark.parametrize("factors", GRIDS)
def test_every_variant_counts_equally_however_many_games_its_matches_had(factors):
    tables, rows = made_up.run(made_up.experiment(factors=factors, matches=True), longer=longer)
    row = tables.main_effects.query("figure == 'turns' and factor == 'f0'").iloc[0]
    means = tables.summary.groupby("f0").turns_mean.mean()
    assert [row.baseline, row.estimate] == pytest.approx([means[0], means[1] - means[0]])
    terms = [
        (2 * levels[0] - 1, own.groupby("block").turns.sum(), own.groupby("block").size())
        for levels, own in rows.groupby([f"f{i}" for i in range(len(factors))])
    ]
    assert row.se == pytest.approx(estimate_from_blocks(terms).se * 2 / len(terms))


def test_a_player_is_compared_only_where_it_sits_in_every_variant_and_per_seat_held():
    experiment = made_up.experiment(factors=(3, 2))
    (setting,) = experiment.settings
    p0, _, p2 = setting.variants[0].players
    variants = [replace(v, players=(p0, p2)) if v.levels[0] == 2 else v for v in setting.variants]
    setting = replace(setting, variants=tuple(variants))
    tables = made_up.tables_of(replace(experiment, settings=(setting,)))
    wins = tables.main_effects.query("figure == 'win_rate'")
    assert wins.query("player == 'p1'")[["factor", "level"]].to_numpy().tolist() == [["f0", "1"]]
    rates = tables.players.query("player == 'p2'").groupby("f0").win_rate.mean()
    row = wins.query("player == 'p2' and level == '2'")
    assert row.estimate.item() == pytest.approx(rates[2] - rates[0])


@pytest.mark.parametrize("matches", [False, True])
def test_95_in_100_intervals_cover_the_truth(matches):
    truth = {("f0", "1"): 4 + 2 * 2 / 3, ("f1", "1"): 1, ("f1", "2"): 1}
    held, seeds = [], 60
    for seed in range(seeds):
        experiment = made_up.experiment(1, 2, 150, (2, 3), matches=matches, seed=seed)
        table = made_up.tables_of(experiment, longer=longer).main_effects
        counts = table[table.figure.isin(["turns", "cards_drawn", "jump_ins", "stacks"])]
        held += [r.low < truth[r.factor, r.level] < r.high for r in counts.itertuples()]
    # A run's four counts are drawn independently, and its three levels are worth at least two.
    assert np.mean(held) == pytest.approx(0.95, abs=3.5 * np.sqrt(0.95 * 0.05 / (8 * seeds)))


@pytest.mark.parametrize("matches", [False, True])
def test_a_factor_that_changes_no_game_has_no_effect_at_all(matches):
    experiment = made_up.experiment(factors=(3, 2), matches=matches)
    (setting,) = experiment.settings
    played = []
    for variant in setting.variants:
        schedule = seating.schedule(experiment, setting, variant, range(50))
        rng = np.random.default_rng(variant.levels[0])
        played.append((schedule, made_up.play(experiment, variant, schedule, rng)))
    table = build_tables(experiment, [sum_games(experiment, setting, played)], {}).main_effects
    idle = table.query("factor == 'f1'")
    assert (idle[["estimate", "low", "high"]] == 0).all(axis=None)
    assert (idle.p == 1).all()
    assert (table.query("factor == 'f0'").se > 0).all()


def test_there_are_none_with_one_factor_or_with_blocks_that_were_summed_without_them():
    assert "main_effects" not in made_up.tables_of(made_up.experiment(factors=(3,))).frames()
    experiment = made_up.experiment(factors=(3, 2))
    early, late = made_up.sums_of(experiment, chunk=25)
    del early["levels"]
    assert "main_effects" not in build_tables(experiment, [merge(early, late)], {}).frames()
