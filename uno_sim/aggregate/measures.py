"""What is measured in a variant. Each measure is a ratio of two series with one total a block."""

from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

from uno_sim.experiment.model import Experiment, Setting, Variant
from uno_sim.experiment.seating import seats_held
from uno_sim.simulator.schedule import COUNTED

FUN = ("lead_changes", "comeback", "largest_draw", "longest_wait")
PER_MATCH = ("games", "turns", "cards_played")


class Series(NamedTuple):
    """Something counted in each block. An episode is a lone game or a whole match."""

    name: str
    owner: str | int | None = None  # a player's name or a seat


EPISODES = Series("episodes")  # the same in every block, so it is never stored


class Figure(NamedTuple):
    name: str
    player: str | None = None
    seat: int | None = None


class Ratio(NamedTuple):
    top: Series
    bottom: Series
    seats: int = 1  # a player's figures are for one of the seats it holds


def games_series(experiment: Experiment) -> Series:
    return Series("games") if experiment.matches else EPISODES


def per_game_figures(experiment: Experiment) -> tuple[str, ...]:
    return COUNTED + FUN if experiment.fun_figures else COUNTED


def measures(experiment: Experiment, setting: Setting, variant: Variant) -> dict[Figure, Ratio]:
    """The summary's figures, then each player's, then each seat's."""
    games = games_series(experiment)
    found = {Figure(name): Ratio(Series(name), games) for name in per_game_figures(experiment)}
    if experiment.fun_figures:
        found[Figure("choice_share")] = Ratio(Series("real_choices"), Series("turns"))
    if experiment.matches:
        found |= {Figure(f"{name}_per_match"): Ratio(Series(name), EPISODES) for name in PER_MATCH}
    for owner, episodes, games, seats in _owners(experiment, setting, variant):
        whose = (owner, None) if isinstance(owner, str) else (None, owner)
        found[Figure("win_rate", *whose)] = Ratio(Series("wins", owner), episodes, seats)
        found[Figure("points", *whose)] = Ratio(Series("points", owner), games, seats)
        if experiment.matches:
            found[Figure("game_win_rate", *whose)] = Ratio(Series("game_wins", owner), games, seats)
    return found


def _owners(
    experiment: Experiment, setting: Setting, variant: Variant
) -> Iterator[tuple[str | int, Series, Series, int]]:
    """Each player and seat, with the series that count its episodes and games, and its seats."""
    games = games_series(experiment)
    for player, seats in zip(variant.players, seats_held(setting, variant), strict=True):
        if experiment.tournament:
            yield player.name, Series("episodes", player.name), Series(games.name, player.name), 1
        else:
            yield player.name, EPISODES, games, seats
    for seat in range(setting.seats):
        yield seat, EPISODES, games, 1


def stored_series(own: dict[Figure, Ratio]) -> list[Series]:
    """The series whose totals a tally keeps for a variant, in its order."""
    used = dict.fromkeys(series for ratio in own.values() for series in ratio[:2])
    return [series for series in used if series != EPISODES]


def stored_products(a: dict[Figure, Ratio], b: dict[Figure, Ratio]) -> list[tuple[Series, Series]]:
    """The products that a tally keeps for a pair of variants, in its order."""
    shared = [(ratio[:2], b[figure][:2]) for figure, ratio in a.items() if figure in b]
    rivals = [
        ratio[:2] for figure, ratio in a.items() if figure.player and figure.name == "win_rate"
    ]
    if a is b and len(rivals) == 2:  # for the lead of one over the other
        shared += permutations(rivals, 2)
    pairs = dict.fromkeys((x, y) for left, right in shared for x in left for y in right)
    return [pair for pair in pairs if EPISODES not in pair]
