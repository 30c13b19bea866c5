"""Who sits where in each block, and the numbers that name games.

A block is one deal, played once for each rotation of the players round the table.

A tournament's line-up is the entrants at one table, in clockwise order. Line-ups come in rounds:
one line-up, then the same with every entrant replaced by the next, and so on round the list. Each
round seats every entrant equally often, so a run is balanced wherever it stops. Block b plays
line-up b, starting again at the end of the list.
"""

import math
from functools import lru_cache
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from uno_sim.errors import InputError
from uno_sim.experiment.model import Plan, SettingPlan, VariantPlan
from uno_sim.players.simulator.schedule import Games, Schedule

GAMES_PER_MATCH = 1000  # the most that a match can have
FEW = 6144  # up to this many, every line-up is played
SAMPLE = 2048  # otherwise about this many
_FEWEST_ROUNDS, _CANDIDATES = 16, 16


_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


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


def are_few(entrants: int, seats: int) -> bool:
    """Whether the list holds every line-up, and not a sample."""
    return seats <= entrants and math.perm(entrants, seats) // seats <= FEW


@lru_cache(maxsize=32)
def lineups(entrants: int, seats: int, seed: int) -> NDArray[np.int64]:
    """[line-up, position]: an entrant. With more seats than entrants, some sit more than once."""
    choose = _every_lineup if are_few(entrants, seats) else _balanced_sample
    return choose(entrants, seats, seed)


def _every_lineup(entrants: int, seats: int, seed: int) -> NDArray[np.int64]:
    starts = [(0, *others) for others in permutations(range(1, entrants), seats - 1)]
    rounds = _rounds(np.array(starts)[shuffles(seed, [0], len(starts))[0]], entrants)
    from_lowest = (rounds.argmin(axis=1)[:, None] + np.arange(seats)) % seats
    circles = np.take_along_axis(rounds, from_lowest, axis=1)
    return circles[np.sort(np.unique(circles, axis=0, return_index=True)[1])]


def _balanced_sample(entrants: int, seats: int, seed: int) -> NDArray[np.int64]:
    """Each round is the one of a few random ones that best evens out how often pairs have met."""
    rounds = max(SAMPLE // entrants, _FEWEST_ROUNDS)
    drawn = shuffles(seed, np.arange(rounds * _CANDIDATES), max(entrants, seats))
    met, starts = np.zeros(entrants, np.int64), []
    for candidates in np.split(drawn[:, :seats] % entrants, rounds):
        after = met + _meetings(candidates, entrants)
        best = (after[:, 1:] ** 2).sum(axis=1).argmin()
        met = after[best]
        starts.append(candidates[best])
    return _rounds(np.array(starts), entrants)


def _meetings(starts: NDArray[np.int64], entrants: int) -> NDArray[np.int64]:
    """[start, d]: how often its round brings together any two entrants who are d apart."""
    gaps = (starts[:, :, None] - starts[:, None, :]) % entrants
    gaps += entrants * np.arange(len(starts))[:, None, None]
    return np.bincount(gaps.ravel(), minlength=len(starts) * entrants).reshape(-1, entrants)


def _rounds(starts: NDArray[np.int64], entrants: int) -> NDArray[np.int64]:
    shifted = (starts[:, None, :] + np.arange(entrants)[:, None]) % entrants
    return shifted.reshape(-1, starts.shape[1])


def shuffles(seed: int, keys: ArrayLike, length: int) -> NDArray[np.int64]:
    """[key, position]: for each key, 0 to `length` - 1 in a random order."""
    stream = _mix(~np.array([seed], np.uint64)) + np.asarray(keys).astype(np.uint64) * _GOLDEN
    lots = _mix(_mix(stream)[:, None] + np.arange(length, dtype=np.uint64) * _GOLDEN)
    return lots.argsort(axis=1, kind="stable")


def _mix(bits: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """SplitMix64's finaliser."""
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ bits >> np.uint64(31)
