"""Stopping when the intervals are narrow enough, and saying how many games a question needs."""

from dataclasses import replace

import numpy as np
import pytest
from results.aggregate import made_up
from scipy import stats

from uno_sim.experiment import seating
from uno_sim.results.aggregate.precision import FIRST_LOOK, is_precise, looks
from uno_sim.results.aggregate.sums import merge, sum_games
from uno_sim.results.aggregate.tables import build_tables
from uno_sim.results.stats.intervals import games_for_width, games_to_tell


def until_precise(experiment, seed=0, **model):
    (setting,) = experiment.settings
    rng, sums = np.random.default_rng(seed), {}
    for look in looks(experiment, setting):
        blocks, played = range(sums.get("blocks", 0), look), []
        for variant in setting.variants:
            schedule = seating.schedule(experiment, setting, variant, blocks)
            played.append((schedule, made_up.play(experiment, variant, schedule, rng, **model)))
        sums = merge(sums, sum_games(experiment, setting, played))
        if is_precise(experiment, setting, sums):
            break
    return build_tables(experiment, [sums], {})


def test_the_looks_do_not_depend_on_the_most_that_may_be_played():
    few, many = (made_up.experiment(blocks=blocks) for blocks in (1000, 10**6))
    short, long = (list(looks(each, each.settings[0])) for each in (few, many))
    assert short == [*long[: len(short) - 1], 1000]
    assert short[0] == FIRST_LOOK
    assert max(np.divide(long[1:], long[:-1])) < 1.2


def test_every_difference_from_the_baseline_ends_narrow_enough_and_little_more():
    wanted = {"turns": 0.5, "win_rate": 0.01}
    tables = until_precise(made_up.experiment(blocks=10**5, factors=(3,), precision=wanted))
    differences = tables.effects[tables.effects.seat.isna()]
    widest = (differences.high - differences.estimate).groupby(differences.figure).max()
    assert widest["turns"] <= 0.5
    assert 0.009 < widest["win_rate"] <= 0.01
    assert tables.precision.met.all()
    assert list(tables.precision.half_width) == pytest.approx(list(widest[list(wanted)]))


def test_a_run_that_reaches_its_most_first_says_how_many_would_do():
    experiment = made_up.experiment(blocks=1000, precision={"turns": 0.2})
    (row,) = until_precise(experiment).precision.to_dict("records")
    assert (row["met"], row["games"]) == (False, 4000)
    played = until_precise(replace(experiment, count=10**6)).summary.games.item()
    assert row["games_needed"] == pytest.approx(played, rel=0.3)


def test_an_interval_of_no_width_does_not_stop_a_run_at_once():
    experiment = made_up.experiment(blocks=10**5, factors=(2,), precision={"win_rate": 0.001})
    tables = until_precise(experiment, odds=lambda schedule: schedule.seating == 0)
    assert tables.precision.half_width.item() == 0
    assert 10_000 <= tables.summary.games[0] < 12_000


@pytest.mark.parametrize("factors", [(), (2,)])
def test_95_in_100_intervals_cover_the_truth_where_the_run_stopped(factors):
    names, held, stops = ["turns", "cards_played", "cards_drawn"], [], set()
    for seed in range(seeds := 120):
        wanted = dict.fromkeys(names, 1.15)
        experiment = made_up.experiment(1, 2, 10**4, factors, precision=wanted, seed=seed)
        tables = until_precise(experiment, seed, longer=sum)
        stops.add(tables.summary.games[0])
        if factors:
            rows = tables.effects[tables.effects.figure.isin(names)]
            held += list((rows.low < 1) & (rows.high > 1))
        else:  # the means share the luck of the deals, so one stands for all
            held.append(tables.summary.turns_low[0] < made_up.MEAN < tables.summary.turns_high[0])
    assert len(stops) > 1
    assert len(held) >= seeds
    assert np.mean(held) == pytest.approx(0.95, abs=3.5 * np.sqrt(0.95 * 0.05 / len(held)))


@pytest.mark.parametrize(("estimate", "smallest"), [(0.05, 0.01), (-0.05, 0), (0.001, 0.05)])
@pytest.mark.parametrize("comparisons", [1, 20])
def test_the_games_that_would_tell_find_the_effect_four_times_in_five(
    estimate, smallest, comparisons
):
    games = games_to_tell(estimate, 1 / 20, 400, smallest, comparisons)
    power = stats.norm.sf(stats.norm.isf(0.025 / comparisons) - 0.05 * games**0.5)
    assert 0.8 <= power < 0.82


def test_games_needed_are_rounded_up_and_unknown_without_an_interval():
    assert games_for_width(2, 1234, 1) == 5000
    assert games_for_width(np.nan, 4, 1) is None
    assert games_to_tell(0, 0, 1000, 0.1) is None
    assert games_to_tell(0, 1, 1000, 0) is None
