from itertools import pairwise

from runner.helpers import EXPERIMENT

from uno_sim.experiment.config.read import read_experiment
from uno_sim.results.aggregate.sums import Chunk, episodes_in
from uno_sim.runner.chunking import missing_chunks


def plan(games, stored=(), **keys):
    experiment = read_experiment(EXPERIMENT | {"across": None, "seats": 4, "games": games} | keys)
    return experiment, list(missing_chunks(experiment, stored))


def test_boundaries_do_not_depend_on_the_count():
    (_, few), (_, many) = plan(300_001), plan(5_000_000)
    assert few[:-1] == many[: len(few) - 1]
    assert few[-1].stop == 75_001
    assert all(a.stop == b.start for a, b in pairwise(many))


def test_a_billion_games_make_a_few_thousand_chunks_of_bounded_size():
    experiment, chunks = plan(500_000_000)
    sizes = [episodes_in(experiment, chunk) for chunk in chunks]
    assert sum(sizes) == 1_000_000_000
    assert len(chunks) < 4000
    assert max(sizes) <= 2**18


def test_missing_and_stored_chunks_cover_each_block_once():
    stored = [Chunk(0, 0, 5), Chunk(0, 9, 300), Chunk(0, 600, 601)]
    _, missing = plan(4000, stored)
    blocks = [block for chunk in sorted(stored + missing) for block in chunk.blocks]
    assert blocks == list(range(1000))


def test_a_sweep_sets_up_each_variant_only_a_few_times():
    vary = {"hand_size": list(range(3, 13)), "max_turns": list(range(400, 420))}
    experiment, chunks = plan(10_000, vary=vary)
    assert len(chunks) == 4
    assert max(episodes_in(experiment, chunk) for chunk in chunks) <= 2**19
