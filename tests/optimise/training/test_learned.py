"""`learned` and policy files at the table."""

from pathlib import Path

import numpy as np
import pytest
from engine.tables import schedule

import uno_sim
from uno_sim.engine.rulebook import decisions_under, known_to_views, write_rulebook
from uno_sim.players.simulator.compiled import compiled
from uno_sim.players.simulator.play import play
from uno_sim.players.simulator.schedule import Player
from uno_sim.rules.options import Rules, read_rules
from uno_sim.workers.loading.find import instance_of

KEPT = Path(__file__).with_name("features_1.npz")
CEILING = {"preset": "official", "opening": "number", "draw_four": "free", "voluntary_draw": False}
EVERY_DECISION = {"seven_zero": True, "draw_four": "challenge", "voluntary_draw": True}


@pytest.mark.parametrize("strategy", ["learned", KEPT], ids=["learned", "file"])
@pytest.mark.parametrize("matches", [False, True])
def test_plain_python_plays_the_same_games(strategy, matches):
    rules = read_rules(EVERY_DECISION | {"target": 60, "max_turns": 120})
    episodes = schedule([0] * 4, 6 if matches else 12, matches=matches)
    fast, plain = (
        play(rules, [Player("it", instance_of(strategy), compiled=how)], episodes)
        for how in (True, False)
    )
    assert np.array_equal(fast.points, plain.points)
    assert np.array_equal(fast.figures["turns"], plain.figures["turns"])


def test_all_policies_share_one_compilation():
    known = known_to_views(write_rulebook(Rules(), 4))
    decisions = decisions_under(read_rules(EVERY_DECISION))
    codes = [compiled(instance_of(strategy)) for strategy in ("learned", KEPT)]
    deck = Rules().deck
    assert len({code.entry(each, deck, known) for code in codes for each in decisions}) == 1


def win_rate_at_least(opponent, seats, rules):
    games = 60_000
    results = uno_sim.simulate(["learned", opponent], seats=seats, rules=rules, games=games, jobs=1)
    return results.players.low[0]


@pytest.mark.parametrize(("seats", "published"), [(2, 0.688), (6, 0.242)])
def test_it_beats_the_published_figures(seats, published):
    assert win_rate_at_least("random", seats, CEILING) > published


@pytest.mark.parametrize("preset", ["baratov", "official"])
def test_it_beats_tuned(preset):
    assert win_rate_at_least("tuned", 2, preset) > 0.5


def test_a_policy_that_would_always_draw_still_ends_its_games(tmp_path):
    arrays = {key: np.zeros_like(value) for key, value in np.load(KEPT).items()}
    arrays["move"][6, 0] = arrays["hidden"][0, 0] = arrays["score"][0, 0] = 1024  # declining
    np.savez(tmp_path / "shy.npz", **arrays | {"format": 1, "features": 1})
    results = uno_sim.simulate([tmp_path / "shy.npz"], seats=2, rules="official", games=20, jobs=1)
    assert results.games.turns.min() > 600
    assert results.summary.unfinished[0] == 0
