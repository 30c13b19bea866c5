"""Who sits where in each block, and the numbers that name games.

A block is one deal, played once for each rotation of the players round the table.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from uno_sim.errors import InputError
from uno_sim.experiment.lineups import lineups, shuffles
from uno_sim.experiment.model import Experiment, Setting, Variant
from uno_sim.simulator.schedule import Games, Schedule

GAMES_PER_MATCH = 1000  # the most that a match can have


class Place(NamedTuple):
    """Where a game stands in its experiment."""

    setting: int
    variant: int  # within the setting
    block: int
    rotation: int
    number: int  # within the match


def block_size(experiment: Experiment, setting: Setting) -> int:
    """The games or matches that a block has in each variant."""
    return 1 if experiment.seating == "fixed" and not experiment.tournament else setting.seats


def block_count(experiment: Experiment, setting: Setting) -> int:
    return -(-experiment.count // block_size(experiment, setting))


def seats_held(setting: Setting, variant: Variant) -> list[int]:
    """For each player of an experiment, how many seats it holds: the last fills those left."""
    others = len(variant.players) - 1
    return [1] * others + [setting.seats - others]


def schedule(experiment: Experiment, setting: Setting, variant: Variant, blocks: range) -> Schedule:
    """The episodes of some blocks. In rotation r, everyone has moved r seats clockwise."""
    size, numbers = block_size(experiment, setting), np.arange(blocks.start, blocks.stop)
    places = (np.arange(setting.seats) - np.arange(size)[:, None]) % setting.seats
    seating = _circles(experiment, setting, variant, numbers).astype(np.int16).take(places, axis=1)
    if len(seating) != len(numbers):
        seating = np.tile(seating, (len(numbers), 1, 1))
    return Schedule(
        seed=experiment.seed,
        block=numbers.repeat(size),
        rotation=np.tile(np.arange(size), len(numbers)),
        seating=seating.reshape(-1, setting.seats),
        matches=experiment.matches,
    )


def _circles(
    experiment: Experiment, setting: Setting, variant: Variant, blocks: NDArray[np.int64]
) -> NDArray[np.int64]:
    """[block, place]: the players in clockwise order; one row if that never changes."""
    players = len(variant.players)
    if experiment.tournament:
        listed = lineups(players, setting.seats, experiment.seed)
        return listed[blocks % len(listed)]
    roster = np.arange(players).repeat(seats_held(setting, variant))
    if experiment.seating != "rotate" or players <= 2:
        return roster[None]
    # The first player stays put, as the rotations move everyone anyway.
    others = roster[1:][shuffles(experiment.seed, blocks, setting.seats - 1)]
    return np.pad(others, ((0, 0), (1, 0)))


def game_numbers(
    experiment: Experiment, setting: int, variant: int, schedule: Schedule, games: Games
) -> NDArray[np.int64]:
    """Each game's number, which is unique in the experiment and does not depend on its count."""
    first = schedule.block * block_size(experiment, experiment.settings[setting])
    numbers = _episode_numbers(experiment, setting, variant, first + schedule.rotation)
    if not experiment.matches:
        return numbers
    return numbers[games.episode] * GAMES_PER_MATCH + games.number


def game_number(experiment: Experiment, place: Place) -> int:
    """One of `game_numbers`."""
    size = block_size(experiment, experiment.settings[place.setting])
    number = _episode_numbers(experiment, *place[:2], place.block * size + place.rotation)
    return int(number * GAMES_PER_MATCH + place.number if experiment.matches else number)


def _episode_numbers(experiment: Experiment, setting: int, variant: int, episode: Any) -> Any:
    variants = _variants(experiment)
    return episode * len(variants) + variants.index((setting, variant))


def locate(experiment: Experiment, game: int) -> Place:
    """The inverse of `game_numbers`."""
    variants = _variants(experiment)
    match, number = divmod(game, GAMES_PER_MATCH if experiment.matches else 1)
    episode, index = divmod(match, len(variants))
    setting, variant = variants[index]
    block, rotation = divmod(episode, block_size(experiment, experiment.settings[setting]))
    if not 0 <= block < block_count(experiment, experiment.settings[setting]):
        raise InputError(f"This run has no game {game}.")
    return Place(setting, variant, block, rotation, number)


def _variants(experiment: Experiment) -> list[tuple[int, int]]:
    return [(s, v) for s, each in enumerate(experiment.settings) for v in range(len(each.variants))]
