"""How many games fit the minute that `coach` may take.

The count follows from the table alone, so that a seed gives the same tips on any machine. Only a
player that is far slower than its kind makes the clock count.
"""

import time
from dataclasses import replace

from uno_sim.advice.coaching.search import Entry, wins_by_block
from uno_sim.experiment import seating
from uno_sim.experiment.model import Experiment, PlayerSpec
from uno_sim.log import say
from uno_sim.runner.play import play_variant, with_stand_ins
from uno_sim.runner.players import is_declared_compiled
from uno_sim.workers.loading.files import is_policy

_CARDS = 14_000_000  # laid or drawn in each variant's games, among compiled players
_FEWEST, _MOST = 40, 200_000
# How many times as long a table takes if all its seats, or a house rule, are of this kind.
_NETWORK, _PLAIN, _PLAIN_NETWORK = 10, 80, 6000
_PLAYED_IN_ALL = 45  # times the count
_LONGEST_SECONDS, _SECONDS_TIMED = 240, 0.25
_BLOCKS_MEASURED = 64


def fitting_count(experiment: Experiment, place: int, pupil: PlayerSpec) -> int:
    """`place` is the coached player's index in the first variant, where it has its habits."""
    count = min(_CARDS / _cards_an_episode(experiment), _MOST) / _slowness(experiment, place, pupil)
    count = max(_FEWEST, int(float(f"{count:.2g}")))
    seconds = _PLAYED_IN_ALL * _seconds_an_episode(experiment, place, count)
    if count * seconds <= _LONGEST_SECONDS:
        return count
    while count > _FEWEST and count * seconds > _LONGEST_SECONDS / 2:
        count = max(_FEWEST, count // 2)
    say(f"This table is slow, so each tip is measured in only {count:,} {experiment.unit}.")
    return count


def _cards_an_episode(experiment: Experiment) -> float:
    """Among stand-ins and without house rules, either of which might take any time."""
    setting = experiment.settings[0]
    variant = setting.variants[0]
    variant = replace(variant, rules=replace(variant.rules, house_rules=()))
    schedule = seating.schedule(experiment, setting, variant, range(_BLOCKS_MEASURED))
    players = with_stand_ins(experiment, variant, range(len(variant.players)))
    figures = play_variant(experiment, variant, schedule, players=players).games.figures
    return float(figures["cards_played"].sum() + figures["cards_drawn"].sum()) / len(schedule.block)


def _slowness(experiment: Experiment, place: int, pupil: PlayerSpec) -> float:
    setting = experiment.settings[0]
    variant = setting.variants[0]
    by_player = [
        (_NETWORK if is_policy(each.source) else 1) if is_declared_compiled(each) else _PLAIN
        for each in variant.players
    ]
    if is_policy(pupil.source):  # with habits, a network runs as plain Python
        by_player[place] = _PLAIN_NETWORK
    elif by_player[place] == _PLAIN:  # the habits take as long again
        by_player[place] *= 2
    held = seating.seats_held(setting, variant)
    players = sum(own * seats for own, seats in zip(by_player, held, strict=True)) / setting.seats
    return players + _PLAIN * sum(not is_declared_compiled(r) for r in variant.rules.house_rules)


def _seconds_an_episode(experiment: Experiment, place: int, count: int) -> float:
    """In ever more games, until the time to set them up no longer counts."""
    size, blocks, seconds = seating.block_size(experiment, experiment.settings[0]), 1, 0.0
    wins_by_block(experiment, place, Entry((), experiment.seed, 1))  # which may load and compile
    while seconds < _SECONDS_TIMED and blocks * size < count / 8:
        blocks, start = 4 * blocks, time.perf_counter()
        wins_by_block(experiment, place, Entry((), experiment.seed, blocks))
        seconds = time.perf_counter() - start
    return seconds / (blocks * size)
