import math
from collections import Counter
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from results.aggregate import made_up
from scipy import stats

from uno_sim.errors import InputError
from uno_sim.experiment import seating
from uno_sim.experiment.seating import lineups


def scheduled(experiment, blocks):
    setting = experiment.settings[0]
    return seating.schedule(experiment, setting, setting.variants[0], blocks)


@pytest.mark.parametrize("kind", ["rotate", "circle"])
@pytest.mark.parametrize("players", [1, 2, 3, 5])
def test_a_block_gives_every_player_every_seat(kind, players):
    blocks = scheduled(made_up.experiment(players, 5, seating=kind), range(20)).seating
    roster = np.minimum(np.arange(5), players - 1)
    assert (np.sort(blocks.reshape(20, 5, 5), axis=1) == roster[:, None]).all()


def test_rotate_makes_every_order_of_neighbours_equally_likely():
    first = scheduled(made_up.experiment(5, 5), range(12_000)).seating[::5]
    orders = Counter(map(tuple, first))
    assert len(orders) == 24
    assert stats.chisquare(list(orders.values())).pvalue > 0.001


def test_circle_keeps_the_listed_neighbours():
    rows = scheduled(made_up.experiment(5, 5, seating="circle"), range(9)).seating
    assert (np.roll(rows, -1, axis=1) == (rows + 1) % 5).all()


def test_fixed_seats_as_listed_and_rounds_nothing():
    experiment = made_up.experiment(3, 4, seating="fixed", count=7)
    assert seating.block_count(experiment, experiment.settings[0]) == 7
    assert scheduled(experiment, range(7)).seating.tolist() == [[0, 1, 2, 2]] * 7


@pytest.mark.parametrize("matches", [False, True])
def test_game_numbers_are_unique_and_lead_back_to_their_game(matches):
    experiment = made_up.experiment(blocks=6, factors=(3,), matches=matches)
    _, rows = made_up.run(experiment)
    assert rows["game"].is_unique
    for asked in (experiment, replace(experiment, count=10**9)):
        places = [seating.locate(asked, game) for game in rows["game"]]
        assert [(p.variant, p.block) for p in places] == list(zip(rows.f0, rows.block, strict=True))


@pytest.mark.parametrize("game", [-1, 24])
def test_a_game_outside_the_run_is_refused(game):
    with pytest.raises(InputError, match=f"no game {game}"):
        seating.locate(made_up.experiment(blocks=6), game)


@pytest.mark.parametrize(("entrants", "seats"), [(2, 2), (6, 2), (4, 4), (6, 3), (8, 4)])
def test_few_lineups_are_all_played_once_in_every_circular_order(entrants, seats):
    listed = lineups(entrants, seats, 0)
    tables = {tuple(np.roll(row, shift)) for row in listed for shift in range(seats)}
    assert len(tables) == len(listed) * seats == math.perm(entrants, seats)


@pytest.mark.parametrize(("entrants", "seats"), [(30, 4), (12, 10), (31, 6)])
def test_a_sample_is_balanced_in_every_round_and_between_pairs(entrants, seats):
    listed = lineups(entrants, seats, 0)
    assert all(len(set(row)) == seats for row in listed)
    assert (
        np.arange(entrants)[:, None] == np.sort(listed.reshape(-1, entrants, seats), axis=1).T
    ).all()
    met = Counter(pair for row in listed for pair in combinations(sorted(row), 2))
    assert len(met) == math.comb(entrants, 2)
    assert max(met.values()) <= 1.25 * min(met.values())


def test_entrants_share_a_larger_table_as_evenly_as_they_can():
    held = (lineups(2, 5, 0) == 0).sum(axis=1)
    assert set(held) == {2, 3}
    assert held.mean() == 2.5
