"""`champion` at the table."""

import json
from random import Random

import numpy as np
import pytest
from engine.tables import DECKS, random_table, schedule

import uno_sim
from uno_sim import DRAW, Position
from uno_sim.engine.rulebook import decisions_under, known_to_views, write_rulebook
from uno_sim.optimise.training.train import configure, read_experiments
from uno_sim.players.simulator.compiled import compiled
from uno_sim.players.simulator.play import play
from uno_sim.players.simulator.schedule import Player
from uno_sim.rules.options import read_rules
from uno_sim.strategies._policy.files import policy_file
from uno_sim.strategies._policy.network import ONE, amount
from uno_sim.strategies._policy.patience import rival_holds_back
from uno_sim.strategies.champion import KINDS, Champion
from uno_sim.workers.loading.find import find, instance_of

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


@pytest.mark.parametrize(
    "keys", [{}, {"totals": [40, 250, 90]}, {"rules": "official"}, {"rules": "no_mercy"}]
)
def test_hidden_cards_change_no_score(keys):
    mine = "R5 RS G7 B7 B2"
    first, second = (
        list(Position([mine, *others], "R7", **keys).scores_of("champion"))
        for others in (["R+2 R1", "G1 G2 G3"], ["Y4 Y9", "B+2 BS R9"])
    )
    assert len(set(first)) > 1
    assert first == second


def counted(position):
    """The features that come from counting cards: of the situation, and of each move by name."""
    found = {}

    class Watched(Champion):
        compiled = False

        def describe_situation(self, view, decision, notes, situation):
            super().describe_situation(view, decision, notes, situation)
            found["situation"] = situation.counted

        def describe_move(self, view, decision, choice, notes, move):
            super().describe_move(view, decision, choice, notes, move)
            found[str(view._card(choice))] = move.counted

    position.choice_of(Watched())
    return found


def test_with_an_empty_pile_counting_gives_the_rivals_hand():
    seen = counted(Position(["R5 G7 RS", "R1 R2 B+2"], "R7", rules="official", pile=""))
    assert (seen["situation"].next.plain, seen["situation"].next.wild_draws) == (amount(2), 0)
    assert (seen["red 5"].follower_stuck, seen["green 7"].follower_stuck) == (0, ONE)


def test_it_sees_a_run_of_cards_that_goes_out():
    seen = counted(Position(["RS BS B+2 B8", 5], "R7", rules="official"))["red skip"]
    assert (seen.run, seen.runs_out) == (amount(2), ONE)
    assert counted(Position(["RS BS G+2 B8", 5], "R7", rules="official"))["red skip"].runs_out == 0


def test_in_flip_it_reads_the_backs_and_no_front_behind_them():
    """Behind a pink 3 is a red 1 or a red Draw One, so either is as likely to the seat."""

    def scores(front):
        hands = ["R5 G5 Y2 Rflip", front]
        return Position(hands, "B5", rules="flip", backs={1: "K3"}, pile_back="T9", discards="Y9")

    first, second = scores("R1"), scores("R+1")
    assert list(first.scores_of("champion")) == list(second.scores_of("champion"))
    seen = counted(first)
    assert seen["red 5"].follower_stuck < ONE // 4 < ONE == seen["green 5"].follower_stuck


def policy_with(patience, tmp_path):
    """It draws whenever it may."""
    weights = {key: np.zeros(shape, np.int16) for key, shape in Champion.shapes().items()}
    weights["move"][Champion.inputs()["move"].index("basics.declines"), 0] = 1024
    weights["hidden"][0, 0] = weights["score"][0, 0] = 1024
    path = tmp_path / f"{'-'.join(map(str, patience))}.npz"
    path.write_bytes(policy_file(Champion, weights | {"patience": np.int16(patience)}, ""))
    return str(path)


@pytest.mark.parametrize(
    ("rival", "renews", "ends"), [("itself", 1, False), ("itself", 0, True), ("heuristic", 1, True)]
)
def test_patience_runs_out_unless_a_rival_holds_back_too(tmp_path, rival, renews, ends):
    policy = policy_with([300, renews], tmp_path)
    players = [policy] if rival == "itself" else [policy, rival]
    rules = {"preset": "official", "max_turns": 3000}
    games = uno_sim.simulate(players, seats=2, rules=rules, games=200, jobs=1).games
    assert ((games.turns < 3000) == ends).all()


def test_in_flip_the_backs_show_who_holds_back():
    seen = set()
    for seed in range(30):
        position = Position(["Rflip R5 G1", 3], "R3", rules="flip", seed=seed).step("Rflip")
        while position.decision == "name_colour":
            position = position.step(position.choices[0])
        colour = position.view.colour
        holds_it = position.view.held(colour) > 0
        position = position.step(DRAW)
        if position.decision == "lay_drawn":
            continue
        assert rival_holds_back(position.view) == holds_it
        seen.add(holds_it)
    assert seen == {True, False}


def test_a_file_that_records_no_patience_keeps_the_rule_of_its_release():
    assert find("champion_1").load().policies()[0]["patience"].tolist() == [600, 0]
    assert [each["patience"].tolist() for each in Champion.policies()] == [[600, 1]] * len(KINDS)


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


def test_its_files_are_small_and_name_the_tables_that_are_shipped():
    paths = [Champion.data_path(name) for name in Champion.data_files]
    assert sum(path.stat().st_size for path in paths) < 2_000_000
    for path in paths:
        about = json.loads(np.load(path, allow_pickle=False)["about"].item())
        names = (f"{path.stem}{part}.yaml" for part in ("", "_lay", "_matches", "_more"))
        files = [file for name in names if (file := path.with_name(name)).exists()]
        config = configure(read_experiments(files, None, {}), about["self_play"], None, 2)
        assert about["league"] > 0
        assert about["tables"] == config.about(0)["tables"]
        assert about["trained_on"] == config.games
