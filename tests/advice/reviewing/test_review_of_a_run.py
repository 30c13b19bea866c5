"""`review` of a run, and small forms of the measurements in `benchmarks/reviews.py`."""

import random
import runpy
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import uno_sim
from uno_sim import HouseRule, InputError, Strategy, memory
from uno_sim.advice.reviewing import review as reviewing
from uno_sim.advice.reviewing.luck import rate_without_luck
from uno_sim.cli import cli

MEASURE = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks/reviews.py"))
QUICKLY = {"strategy": "heuristic", "jobs": 1, "quiet": True}


@pytest.fixture(autouse=True)
def less_work(monkeypatch):
    monkeypatch.setattr(reviewing, "TURNS_FOR_A_GAME", 100_000)


class Spendthrift(Strategy):
    def score(self, view, card):
        return card in uno_sim.WILDS


def test_it_finds_the_kind_of_decision_in_which_a_bot_loses():
    results = uno_sim.simulate([Spendthrift, "heuristic"], seats=2, games=40, jobs=1)
    found = uno_sim.review(results, player="spendthrift", **QUICKLY)
    dearest = found.costs[found.costs.stage == "all"].iloc[0]
    assert dearest.kind == "spending a wild" and dearest.low > 0
    assert found.costs.cost.iloc[-1] == pytest.approx(found.decisions.net_cost.sum() / 40)
    assert "it spends a wild" in " ".join(repr(found).split())
    played = results.players.iloc[0]
    assert found.low < found.win_rate < found.high
    assert found.high - found.low < played.high - played.low
    # Each row is a move that the bot made on that turn.
    events = results.events(range(40))
    laid = events[events.event.isin(["laid", "laid_drawn"])].set_index(["game", "turn"]).card
    for row in found.decisions[found.decisions.kind == "spending a wild"].itertuples():
        assert row.move.startswith(f"lay {laid[row.game, row.turn]}")


def test_an_agent_is_never_asked_again():
    asked = []

    class Agent(Strategy):
        compiled = False

        def lay(self, view):
            asked.append(1)
            return random.choice(list(view.playable))

    players = [{"strategy": Agent, "name": name} for name in ("a", "b")]
    results = uno_sim.simulate(players, seats=2, games=4, jobs=1)
    before = len(asked)
    found = uno_sim.review(results, "b", **QUICKLY)
    assert len(asked) == before > 0 and len(found.decisions) > 4


@pytest.mark.parametrize(
    "keys",
    [
        {"rules": "flip", "games": 2},
        {"rules": "no_mercy", "games": 3, "seats": 3},
        {"rules": {"sets": True, "partners": True}, "games": 4, "seats": 4},
        {"rules": {"play_on": True, "edition": "shuffle_hands"}, "games": 3, "seats": 3},
        {"rules": {"target": 40}, "matches": 2},
    ],
)
def test_it_reviews_any_table(keys):
    results = uno_sim.simulate(["casual", "heuristic"], **{"seats": 2, "jobs": 1} | keys)
    found = uno_sim.review(results, **QUICKLY)
    rows = found.decisions
    assert len(rows) and set(rows.game) <= set(results.games.game)
    assert ((rows.low <= rows.cost) & (rows.cost <= rows.high)).all()
    assert ((rows.move == rows.best) == (rows.cost == 0)).all()
    assert 0 < found.win_rate < 1


def test_in_a_tournament_it_takes_the_games_that_the_entrant_sat_in():
    entrants = ["random", "hold_wilds", "high_first"]
    results = uno_sim.tournament(entrants, seats=2, games=24, jobs=1, report=False, quiet=True)
    found = uno_sim.review(results, "high_first", games=4, **QUICKLY)
    seats = results.seat_facts(set(found.decisions.game)).set_index(["game", "seat"]).player
    assert {seats[row.game, row.seat] for row in found.decisions.itertuples()} == {"high_first"}
    assert "in 4 games" in repr(found)


def test_under_a_house_rule_with_a_memory_the_luck_stays_in():
    class Once(HouseRule):
        done = memory(False)

        def after_lay(self, table, card):
            table.draw(0, int(not self.done))
            self.done = True

    rules = {"house_rules": [Once]}
    results = uno_sim.simulate(["random", "heuristic"], rules=rules, seats=2, games=2, jobs=1)
    found = uno_sim.review(results, **QUICKLY)
    assert found.win_rate == results.players.win_rate[0]
    assert "cannot be taken out" in " ".join(repr(found).split())


@pytest.mark.parametrize(("player", "rate"), [("random", 0), ("heuristic", 1)])
def test_its_roll_outs_know_whom_a_house_rule_names(player, rate):
    class Cursed(HouseRule):
        """One player may never go out, so no choice matters."""

        compiled = True

        def allows(self, table, card):
            return not table.is_player(0, "random") or table.hand_sizes[0] > 1

    rules = {"house_rules": [Cursed], "doubles": False}
    results = uno_sim.simulate(["random", "heuristic"], rules=rules, seats=2, games=4, jobs=1)
    found = uno_sim.review(results, player=player, **QUICKLY)
    assert found.win_rate == pytest.approx(rate)
    assert len(found.decisions) and (found.decisions.net_cost == 0).all()
    assert "luck taken out" in " ".join(repr(found).split())


def test_the_command_reviews_a_folder_and_one_of_its_variants(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    keys = {"players": ["random", "heuristic"], "games": 6, "across": {"seats": [2, 3]}}
    results = uno_sim.run(keys, out="run", jobs=1, report=False, quiet=True)
    typed = "review run --player Heuristic --variant seats=3 --strategy heuristic --jobs 1"
    said = CliRunner().invoke(cli, typed.split(), catch_exceptions=False).stdout
    assert said == f"{uno_sim.review(results, 'heuristic', variant={'seats': 3}, **QUICKLY)}\n"
    assert "with seats = 3" in said
    assert "--variant takes KEY=VALUE" in CliRunner().invoke(cli, "review run --variant x").output
    with pytest.raises(InputError, match="Did you mean 'random'"):
        uno_sim.review("run", "randm")


def test_luck_that_says_nothing_about_the_wins_neither_biases_nor_widens():
    rng, games = np.random.default_rng(0), np.ones(40)
    wins, luck = rng.random((4000, 40)) < 0.3, rng.exponential(1, (4000, 40)) - 1
    rates = [rate_without_luck(1.0 * a, b, games).value for a, b in zip(wins, luck, strict=True)]
    assert np.mean(rates) == pytest.approx(0.3, abs=0.004)
    assert np.std(rates) < 1.1 * wins.mean(axis=1).std()


@pytest.mark.parametrize("rival", ["heuristic", pytest.param("champion", marks=pytest.mark.slow)])
def test_the_win_rate_without_luck_covers_the_truth_and_needs_fewer_games(rival):
    """`champion` has a memory, so a poorer model stands in for it."""
    found = MEASURE["luck"](parts=10, games=20, rival=rival, for_the_truth=100_000)
    assert found["covered"] >= 8
    assert found["mean"] == pytest.approx(found["truth"], abs=0.07)
    assert found["times fewer games"] > (2.5 if rival == "heuristic" else 0.8)


@pytest.mark.slow
def test_planted_blunders_are_found():
    assert MEASURE["blunders"](6, [("baratov", 2)])["in a game"] >= 5


def test_champions_own_choices_are_seldom_called_mistakes(monkeypatch):
    monkeypatch.setattr(reviewing, "TURNS_FOR_A_GAME", 2e6)
    found = MEASURE["champion"](2, [("baratov", 2)])
    assert found["choices"] > 5 and found["mistakes"] <= 1
