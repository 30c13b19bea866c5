"""Figures from a separate implementation of the rules."""

import json
import math
from pathlib import Path

import pytest
from engine.tables import schedule

import uno_sim
from uno_sim.engine.enums import NOBODY
from uno_sim.players.simulator.play import play
from uno_sim.players.simulator.schedule import Player
from uno_sim.rules.options import TRAITS, read_rules, read_traits
from uno_sim.workers.loading.find import find

FILES = [
    Path(__file__).parents[1] / name
    for name in ("expected.json", "new-expected.json", "flip-expected.json")
]
CASES = [case for file in FILES for case in json.loads(file.read_text())["cases"]]
GAMES, MATCHES = 200_000, 20_000
# Of some 450 figures, a right engine has one this far out for about one seed in 300.
STANDARD_ERRORS = 4.5


def player(entry):
    entry = {"strategy": entry} if isinstance(entry, str) else entry
    strategy = find(entry["strategy"]).load()(**entry.get("params", {}))
    person = read_traits({key: entry[key] for key in TRAITS if key in entry})
    return Player(entry["strategy"], strategy, person)


def samples(experiment):
    """For each figure, its value in every game or match."""
    players = [player(entry) for entry in experiment["players"]]
    seating = [min(seat, len(players) - 1) for seat in range(experiment.get("seats", len(players)))]
    matches = "matches" in experiment
    plan = schedule(seating, MATCHES if matches else GAMES, seed=1, matches=matches)
    games = play(read_rules(experiment["rules"]), players, plan)
    last_games = games.number[(games.number == 0).nonzero()[0] - 1]
    return {
        **games.figures,
        "unfinished": games.winner == NOBODY,
        "games_per_match": last_games + 1,
        **{f"win_{seat}": won for seat, won in enumerate(games.episode_won)},
        **{f"place_{seat}": place[place > 0] for seat, place in enumerate(games.place)},
        **{f"last_{s}": place[place > 0] == len(seating) for s, place in enumerate(games.place)},
        **{f"points_{seat}": points for seat, points in enumerate(games.points)},
    }


@pytest.mark.parametrize("case", CASES)
def test_every_figure_agrees_within_sampling_error(case):
    ours, astray = samples(case["experiment"]), {}
    for name, (mean, sd) in case["figures"].items():
        error = sd * math.sqrt(1 / case["n"] + 1 / len(ours[name]))
        if abs(ours[name].mean() - mean) > STANDARD_ERRORS * error:
            astray[name] = f"{ours[name].mean():.5f}, not {mean} ± {error:.5f}"
    assert not astray


@pytest.mark.parametrize(("seats", "published"), [(2, 28.6), (4, 85.3), (6, 123.7)])
def test_no_mercy_is_as_long_as_an_outside_study_found(seats, published):
    """It also counts a turn for taking a sum and for a roulette, each of which ends in `took`."""
    results = uno_sim.simulate(["random"], rules="no_mercy", seats=seats, games=12_000, jobs=1)

    def turns_as_it_counts(games):
        took = results.events(games).query("event == 'took'").game.value_counts()
        return games.turns + games.game.map(took).fillna(0)

    (found,) = results.measure(turns_as_it_counts).itertuples()
    error, rounding = (found.high - found.mean) / 1.96, 0.05
    assert abs(found.mean - published) < STANDARD_ERRORS * error + rounding
