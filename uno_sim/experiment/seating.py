"""Who sits where in each block, and the numbers that name games.

A block is one deal, played once for each rotation of the players round the table.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from uno_sim.errors import InputError
from uno_sim.experiment.lineups import lineups, shuffles
from uno_sim.experiment.model import Plan, SettingPlan, VariantPlan
from uno_sim.players.simulator.schedule import Games, Schedule

GAMES_PER_MATCH = 1000  # the most that a match can have


class GameLocation(NamedTuple):
    """Where a game stands in its experiment."""

    setting: int
    variant: int  # within the setting
    block: int
    rotation: int
    number: int  # within the match


def block_size(plan: Plan, setting: SettingPlan) -> int:
    """The games or matches that a block has in each variant."""
    return 1 if plan.seating == "fixed" and not plan.tournament else setting.seats


def block_count(plan: Plan, setting: SettingPlan) -> int:
    return -(-plan.count // block_size(plan, setting))


def seats_held(setting: SettingPlan, variant: VariantPlan) -> list[int]:
    """For each player of an experiment, how many seats it holds: the last fills those left."""
    others = len(variant.names) - 1
    return [1] * others + [setting.seats - others]


def fair_share(setting: SettingPlan, variant: VariantPlan) -> float:
    """The share of games that each of equal seats would win. Both partners count as winners."""
    return 1 / len(set(variant.sides(setting.seats)))


def winning_seats(setting: SettingPlan, variant: VariantPlan, player: str) -> tuple[int, int]:
    """The fewest and the most of a player's seats that can win one finished game."""
    index = variant.names.index(player)
    held = _roster(setting, variant) == index
    by_side = np.bincount(variant.sides(setting.seats), held)
    return int(by_side.min()), int(by_side.max())


def schedule(plan: Plan, setting: SettingPlan, variant: VariantPlan, blocks: range) -> Schedule:
    """The episodes of some blocks. In rotation r, everyone has moved r seats clockwise."""
    size, numbers = block_size(plan, setting), np.arange(blocks.start, blocks.stop)
    positions = (np.arange(setting.seats) - np.arange(size)[:, None]) % setting.seats
    circles = _circles(plan, setting, variant, numbers).astype(np.int16)
    seating = circles.take(positions, axis=1)
    if len(seating) != len(numbers):
        seating = np.tile(seating, (len(numbers), 1, 1))
    return Schedule(
        seed=plan.seed,
        block=numbers.repeat(size),
        rotation=np.tile(np.arange(size), len(numbers)),
        seating=seating.reshape(-1, setting.seats),
        matches=plan.matches,
    )


def _circles(
    plan: Plan, setting: SettingPlan, variant: VariantPlan, blocks: NDArray[np.int64]
) -> NDArray[np.int64]:
    """[block, position]: the players in clockwise order; one row if that never changes."""
    players = len(variant.names)
    if plan.tournament:
        listed = lineups(players, setting.seats, plan.seed)
        return listed[blocks % len(listed)]
    roster = _roster(setting, variant)
    if plan.seating != "rotate" or players <= 2:
        return roster[None]
    # The first player stays put, as the rotations move everyone anyway.
    order = np.pad(1 + shuffles(plan.seed, blocks, setting.seats - 1), ((0, 0), (1, 0)))
    return roster[_keeping_pairs(order) if variant.partners else order]


def _roster(setting: SettingPlan, variant: VariantPlan) -> NDArray[np.int64]:
    """The player in each seat under `seating: fixed`."""
    return np.arange(len(variant.names)).repeat(seats_held(setting, variant))


def _keeping_pairs(order: NDArray[np.int64]) -> NDArray[np.int64]:
    """From shuffled seats: the first of each pair keeps its order, and the other sits opposite."""
    seats = order.shape[1]
    partner, position = (order + seats // 2) % seats, order.argsort(axis=1)
    comes_first = np.arange(seats) < np.take_along_axis(position, partner, axis=1)
    return np.hstack([each[comes_first].reshape(-1, seats // 2) for each in (order, partner)])


def game_numbers(
    plan: Plan, setting: int, variant: int, schedule: Schedule, games: Games
) -> NDArray[np.int64]:
    """Each game's number, which is unique in the experiment and does not depend on its count."""
    first = schedule.block * block_size(plan, plan.settings[setting])
    numbers = _episode_numbers(plan, setting, variant, first + schedule.rotation)
    if not plan.matches:
        return numbers
    return numbers[games.episode] * GAMES_PER_MATCH + games.number


def game_number(plan: Plan, where: GameLocation) -> int:
    """One of `game_numbers`."""
    size = block_size(plan, plan.settings[where.setting])
    number = _episode_numbers(plan, *where[:2], where.block * size + where.rotation)
    return int(number * GAMES_PER_MATCH + where.number if plan.matches else number)


def _episode_numbers(plan: Plan, setting: int, variant: int, episode: Any) -> Any:
    each = len(plan.settings[0].variants)  # every setting has as many
    return (episode * len(plan.settings) + setting) * each + variant


def locate(plan: Plan, game: int) -> GameLocation:
    """The inverse of `game_numbers`. Raises InputError for a number beyond the run."""
    setting, variant, episode, number = split_numbers(plan, game)
    block, rotation = divmod(episode, block_size(plan, plan.settings[setting]))
    if not 0 <= block < block_count(plan, plan.settings[setting]):
        raise InputError(f"This run has no game {game}.")
    return GameLocation(setting, variant, block, rotation, number)


def split_numbers(plan: Plan, games: Any) -> tuple[Any, Any, Any, Any]:
    """The setting, variant, episode and number in its match, of one game or an array of them."""
    match, number = divmod(games, GAMES_PER_MATCH if plan.matches else 1)
    rest, variant = divmod(match, len(plan.settings[0].variants))
    episode, setting = divmod(rest, len(plan.settings))
    return setting, variant, episode, number
