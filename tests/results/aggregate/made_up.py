"""Experiments whose games are drawn from a known model, to check the statistics on their own."""

from functools import reduce
from itertools import product

import numpy as np
import pandas as pd

from uno_sim.experiment import seating
from uno_sim.experiment.figures import counters_of
from uno_sim.experiment.model import Experiment, PlayerSpec, Setting, Variant
from uno_sim.players.simulator.schedule import Games
from uno_sim.results.aggregate.sums import merge, sum_games
from uno_sim.results.aggregate.tables import build_tables
from uno_sim.results.storage.game_rows import game_rows
from uno_sim.rules.options import Rules, Traits

MEAN = 30


def experiment(players=3, seats=4, blocks=50, factors=(), rules=None, **changes):
    """`factors` gives the number of levels of each; they are called f0, f1, …

    `rules` has the options of each variant.
    """
    specs = tuple(PlayerSpec(f"p{i}", None, {}, Traits()) for i in range(players))
    vary = tuple(f"f{i}" for i in range(len(factors)))
    every = list(product(*map(range, factors)))
    variants = tuple(
        Variant(dict(zip(vary, levels, strict=True)), levels, Rules(**options), specs)
        for levels, options in zip(every, rules or [{}] * len(every), strict=True)
    )
    keys = {"name": "made_up", "seed": 1, "count": blocks * seats, "seating": "rotate"}
    keys |= {"matches": False, "keep_games": True, "fun_figures": False, "tournament": False}
    keys |= {
        "on_error": "fail",
        "time_limit": 1,
        "resolved": {},
        "disqualified": {},
        "warnings": (),
    }
    settings = (Setting({}, seats, variants),)
    return Experiment(**keys | changes, across=(), vary=vary, settings=settings)


def even(schedule):
    return np.ones(schedule.seating.shape)


def play(experiment, variant, schedule, rng, odds=even, unfinished=0.0, longer=lambda levels: 0):
    """Each seat wins in proportion to its `odds(schedule)`; a block's games share some luck.

    Every count has a mean of `MEAN` and what `longer` gives for the variant's levels.
    """
    episodes, seats = schedule.seating.shape
    lengths = rng.integers(1, 6, episodes) if schedule.matches else np.ones(episodes, int)
    episode = np.arange(episodes).repeat(lengths)
    last = lengths.cumsum() - 1
    number = np.arange(len(episode)) - (last - lengths + 1)[episode]
    pace = odds(schedule)[episode] / rng.exponential(size=(len(episode), seats))
    winner = pace.argmax(axis=1)
    winner[rng.random(len(winner)) < unfinished] = -1
    deals = np.random.default_rng([experiment.seed, 1]).geometric(0.1, schedule.block.max() + 1)
    luck = deals[schedule.block[episode]] + longer(variant.levels)
    names = counters_of(experiment)
    figures = {name: (luck + rng.integers(1, 40, len(luck))).astype(np.int32) for name in names}
    points = rng.integers(0, 90, (seats, len(episode)))
    whole = [each.astype(np.int32) for each in (episode, number, winner, points, winner[last])]
    places = None
    if variant.rules.play_on:
        places = ((1 + (-pace).argsort().argsort().T) * (winner >= 0)).astype(np.int32)
    return Games(*whole[:3], figures, *whole[3:], variant.rules.sides(seats), places)


def sums_of(experiment, chunk=10**9, **model):
    """Each chunk's sums."""
    return _sums(experiment, _played(experiment, **model), chunk)


def tables_of(experiment, **model):
    return build_tables(experiment, sums_of(experiment, **model), {})


def run(experiment, chunk=10**9, shuffle=list, **model):
    """The tables, and the game rows that they came from."""
    played = _played(experiment, **model)
    merged = reduce(merge, shuffle(_sums(experiment, played, chunk)), {})
    return build_tables(experiment, [merged], {}), _all_rows(experiment, played)


def rows_of(experiment, **model):
    return _all_rows(experiment, _played(experiment, **model))


def _played(experiment, **model):
    (setting,) = experiment.settings
    rng, blocks = np.random.default_rng(experiment.seed), seating.block_count(experiment, setting)
    pairs = [(v, seating.schedule(experiment, setting, v, range(blocks))) for v in setting.variants]
    return [(schedule, play(experiment, v, schedule, rng, **model)) for v, schedule in pairs]


def _sums(experiment, played, chunk):
    (setting,) = experiment.settings
    blocks, sums = seating.block_count(experiment, setting), []
    for first in range(0, blocks, chunk):
        part = range(first, min(first + chunk, blocks))
        schedules = [seating.schedule(experiment, setting, v, part) for v in setting.variants]
        pieces = [_cut(*pair, part) for pair in played]
        sums.append(sum_games(experiment, setting, zip(schedules, pieces, strict=True)))
    return sums


def _all_rows(experiment, played):
    rows = [_rows(experiment, variant, *pair) for variant, pair in enumerate(played)]
    return pd.concat(rows, ignore_index=True)


def reader(rows, blocks=7):
    """Gives a variant's rows as a run does, in pieces of a few blocks."""
    factors = list(rows.columns[: rows.columns.get_loc("game")])
    variant = rows.groupby(factors, sort=False).ngroup() if factors else np.zeros(len(rows))

    def read(index):
        own = rows[variant == index[1]]
        return (piece for _, piece in own.groupby(own.block // blocks))

    return read


def _cut(schedule, games, blocks):
    kept = (schedule.block >= blocks.start) & (schedule.block < blocks.stop)
    own = kept[games.episode]
    return Games(
        games.episode[own] - np.int32(kept.argmax()),
        games.number[own],
        games.winner[own],
        {name: values[own] for name, values in games.figures.items()},
        games.points[:, own],
        games.episode_winner[kept],
        games.sides,
        games.place[:, own],
    )


def _rows(experiment, variant, schedule, games):
    """With -1 for no winner, and plain text for names."""
    rows = game_rows(experiment, 0, variant, schedule, games).to_pandas()
    winners = rows.filter(like="winner").fillna(-1).astype(int)
    return rows.assign(**winners, **rows.filter(like="player_").astype(str))
