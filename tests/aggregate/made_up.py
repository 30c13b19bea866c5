"""Experiments whose games are drawn from a known model, to check the statistics on their own."""

from functools import reduce
from itertools import product

import numpy as np
import pandas as pd

from uno_sim.aggregate.measures import FUN
from uno_sim.aggregate.sums import merge, tally
from uno_sim.aggregate.tables import build_tables
from uno_sim.experiment import seating
from uno_sim.experiment.model import Experiment, PlayerSpec, Setting, Variant
from uno_sim.rules import Rules, Traits
from uno_sim.simulator.schedule import COUNTED, Games


def experiment(players=3, seats=4, blocks=50, factors=(), **changes):
    """`factors` gives the number of levels of each; they are called f0, f1, …"""
    specs = tuple(PlayerSpec(f"p{i}", None, {}, Traits()) for i in range(players))
    vary = tuple(f"f{i}" for i in range(len(factors)))
    variants = tuple(
        Variant(dict(zip(vary, levels, strict=True)), levels, Rules(), specs)
        for levels in product(*map(range, factors))
    )
    keys = {"name": "made_up", "seed": 1, "count": blocks * seats, "seating": "rotate"}
    keys |= {"matches": False, "keep_games": True, "fun_figures": False, "tournament": False}
    keys |= {"on_error": "fail", "time_limit": 1, "resolved": {}, "unloadable": {}, "warnings": ()}
    settings = (Setting({}, seats, variants),)
    return Experiment(**keys | changes, across=(), vary=vary, settings=settings)


def even(schedule):
    return np.ones(schedule.seating.shape)


def play(schedule, rng, odds=even, unfinished=0.0):
    """Each seat wins in proportion to its `odds(schedule)`; a block's games share some luck."""
    episodes, seats = schedule.seating.shape
    lengths = rng.integers(1, 6, episodes) if schedule.matches else np.ones(episodes, int)
    episode = np.arange(episodes).repeat(lengths)
    last = lengths.cumsum() - 1
    number = np.arange(len(episode)) - (last - lengths + 1)[episode]
    winner = (odds(schedule)[episode] / rng.exponential(size=(len(episode), seats))).argmax(axis=1)
    winner[rng.random(len(winner)) < unfinished] = -1
    luck = schedule.block[episode] * 7919 % 23
    names = (*COUNTED, *FUN, "real_choices")
    figures = {name: (luck + rng.integers(1, 40, len(luck))).astype(np.int32) for name in names}
    points = rng.integers(0, 90, (seats, len(episode)))
    whole = [each.astype(np.int32) for each in (episode, number, winner, points, winner[last])]
    return Games(*whole[:3], figures, *whole[3:])


def run(experiment, chunk=10**9, shuffle=None, **model):
    """The tables, and the game rows that they came from."""
    (setting,) = experiment.settings
    rng, blocks = np.random.default_rng(experiment.seed), seating.block_count(experiment, setting)
    whole = [seating.schedule(experiment, setting, v, range(blocks)) for v in setting.variants]
    played = [play(schedule, rng, **model) for schedule in whole]
    tallies = []
    for first in range(0, blocks, chunk):
        part = range(first, min(first + chunk, blocks))
        schedules = [seating.schedule(experiment, setting, v, part) for v in setting.variants]
        pieces = [_cut(*pair, part) for pair in zip(whole, played, strict=True)]
        tallies.append(tally(experiment, setting, zip(schedules, pieces, strict=True)))
    merged = reduce(merge, shuffle(tallies) if shuffle else tallies, {})
    rows = [_rows(experiment, v, *pair) for v, pair in enumerate(zip(whole, played, strict=True))]
    return build_tables(experiment, [merged], {"experiment": {}}), pd.concat(rows)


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
    )


def _rows(experiment, variant, schedule, games):
    rows = dict(experiment.settings[0].variants[variant].labels)
    rows["game"] = seating.game_numbers(experiment, 0, variant, schedule, games)
    rows |= {"block": schedule.block[games.episode], "winner": games.winner, **games.figures}
    if experiment.matches:
        rows["match"] = rows["game"] // seating.GAMES_PER_MATCH
        rows["match_winner"] = games.episode_winner[games.episode]
    for seat, points in enumerate(games.points):
        rows[f"player_{seat}"] = np.char.add("p", schedule.seating[games.episode, seat].astype(str))
        rows[f"points_{seat}"] = points
    return pd.DataFrame(rows)
