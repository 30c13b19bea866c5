"""`champion` at the table."""

import json
from random import Random

import numpy as np
import pytest
from engine.tables import DECKS, random_table, schedule

import uno_sim
from uno_sim import Position
from uno_sim.engine.rulebook import decisions_under, known_to_views, write_rulebook
from uno_sim.players.simulator.compiled import compiled
from uno_sim.players.simulator.play import play
from uno_sim.players.simulator.schedule import Player
from uno_sim.rules.options import read_rules
from uno_sim.strategies.champion import Champion
from uno_sim.workers.loading.find import instance_of

UNSEEN_DECK = {
    "cards": {
        "draw_three": {"copies": 1, "points": 30, "draw": 3},
        "leapfrog": {"wild": True, "copies": 2, "points": 40, "skip": 2},
    }
}


@pytest.mark.parametrize("seed", range(12))
def test_plain_python_plays_the_same_games_at_any_table(seed):
    """Python checks every index, which compiled code does not."""
    fixed = {"max_turns": 40, "target": 60} | ({"scoring": "own_hand"} if seed % 3 == 0 else {})
    rules, seated = random_table(Random(seed), DECKS[seed % 4], handicaps=False, **fixed)
    episodes = schedule([0] * len(seated), 2, seed, matches=seed % 3 == 0)
    fast, plain = (
        play(rules, [Player("it", instance_of("champion"), compiled=how)], episodes)
        for how in (True, False)
    )
    assert np.array_equal(fast.points, plain.points)
    assert np.array_equal(fast.figures["turns"], plain.figures["turns"])


def test_one_compilation_serves_every_decision_that_is_not_overridden():
    class Stubborn(Champion):
        def double(self, view, card):
            return False

    rules = read_rules({"seven_zero": True})
    code = compiled(instance_of("champion"))
    known = known_to_views(write_rulebook(rules, 4))
    assert len({code.entry(each, rules.deck, known) for each in decisions_under(rules)}) == 1
    assert [each.name for each in compiled(Stubborn()).program.bodies] == ["DOUBLE"]


def scores_in(position):
    scores = []

    class Watched(Champion):
        compiled = False

        def appraise(self, *given):
            scores.append(super().appraise(*given))
            return scores[-1]

    position.choice_of(Watched())
    return scores


@pytest.mark.parametrize("keys", [{}, {"totals": [40, 250, 90]}, {"rules": "no_mercy"}])
def test_hidden_cards_change_no_score(keys):
    mine = "R5 RS G7 B7 B2"
    first, second = (
        scores_in(Position([mine, *others], "R7", **keys))
        for others in (["R+2 R1", "G1 G2 G3"], ["Y4 Y9", "B+2 BS R9"])
    )
    assert len(set(first)) > 1
    assert first == second


def test_it_keeps_a_wild_in_a_lone_game_and_sheds_it_before_losing_a_match():
    table = ["W R1 G2 B3 Y4 G6", 1, 5, 5], "R7"
    assert str(Position(["W R1 G2 B3 Y4 G6", 7, 7, 7], "R7").choice_of("champion")) == "red 1"
    assert str(Position(*table, totals=[100, 110, 120, 130]).choice_of("champion")) == "wild"


@pytest.mark.parametrize(
    ("opponent", "seats", "table", "to_beat"),
    [
        ("learned", 2, {"matches": 2000}, 0.54),
        ("learned", 4, {"matches": 3000}, 0.36),
        ("match_player", 4, {"matches": 3000}, 0.28),
        ("tuned", 2, {"games": 8000}, 0.52),
        ("random", 2, {"games": 4000, "rules": "no_mercy"}, 0.75),
        ("random", 4, {"games": 4000, "rules": "no_mercy"}, 0.52),
        ("heuristic", 4, {"games": 8000, "rules": {"partners": True}}, 0.5),
        ("heuristic", 4, {"games": 8000, "rules": {"play_on": True}}, 0.25),
        ("heuristic", 2, {"games": 4000, "rules": UNSEEN_DECK}, 0.5),
    ],
)
def test_its_strength(opponent, seats, table, to_beat):
    results = uno_sim.simulate(["champion", opponent], seats=seats, jobs=1, **table)
    assert results.players.low[0] > to_beat


def test_its_file_is_small_and_names_the_tables_that_are_shipped():
    from uno_sim.optimise.training.train import configure, read_experiments

    path = Champion.data_path("champion.npz")
    assert path.stat().st_size < 2_000_000
    about = json.loads(np.load(path, allow_pickle=False)["about"].item())
    names = ("two_seats", "last_games", "other_games", "last_matches", "other_matches")
    files = [path.with_name("_champion") / f"{name}.yaml" for name in names]
    config = configure(read_experiments(files, None, {}), about["self_play"], None, 2)
    assert (about["trained_on"], len(about["tables"])) == (config.games, len(config.tables))
