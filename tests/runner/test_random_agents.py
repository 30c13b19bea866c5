"""Agents that use `random` or live outside: their stored choices, and what a folder asks again."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
from runner.helpers import files_in, run, tables_in

import uno_sim
from uno_sim import BatchStrategy, HouseRule, InputError, Strategy
from uno_sim.envs import iter_decisions

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

AGENT = """
import pathlib, random
from uno_sim import Strategy

class Agent(Strategy):
    whim: float = 1.0

    def lay(self, view):
        with open({calls!r}, "a") as calls:
            calls.write(".")
        cards = sorted(view.playable)
        if random.random() < self.whim:
            return random.choice(cards)
        return cards[int(pathlib.Path({taste!r}).read_text())]
"""


@pytest.fixture(autouse=True)
def agent(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {name: str(tmp_path / name) for name in ("calls", "taste")}
    Path("agent.py").write_text(AGENT.format(**files))
    Path("calls").touch()
    Path("taste").write_text("0")


def calls():
    """Since it was last asked."""
    count = len(Path("calls").read_text())
    Path("calls").write_text("")
    return count


def with_whim(whim, name="agent"):
    return {"strategy": "agent.py", "name": name, "params": {"whim": whim}}


def found_random():
    return json.loads(Path("out/manifest.json").read_text()).get("random", [])


def assert_real_games(results):
    games = results.games.set_index("game")
    ends = results.events(games.index).query("event == 'ended'").set_index("game")
    assert (ends.turn == games.turns.sort_index()).all()
    assert (ends.seat.fillna(-1) == games.winner.sort_index().fillna(-1)).all()


class Dice(Strategy):
    def score(self, view, card):
        return random.random() + view.random()

    def jump_in(self, view, card):
        return random.random() < 0.5


class ManyDice(BatchStrategy):
    def score(self, views, cards):
        return [random.random() for _ in cards]


@pytest.mark.parametrize(
    "keys",
    [
        {"games": 150, "vary": {"jump_in": ["none", "all"]}, "across": {"seats": [3, 5]}},
        {"matches": 3, "rules": {"preset": "official", "seven_zero": True}},
        {"games": 60, "rules": {"preset": "no_mercy", "sets": True}},
    ],
)
def test_events_are_those_of_the_games_that_were_played(keys):
    assert_real_games(uno_sim.simulate([Dice, ManyDice, "heuristic"], jobs=1, **keys))


def test_a_folder_shows_its_games_without_the_agent_or_its_file():
    run("out", {"players": ["agent.py", "random"], "vary": {"agent.whim": [1, 0.5]}}, games=80)
    assert calls()
    Path("agent.py").unlink()
    results = uno_sim.load("out")
    assert_real_games(results)
    assert results.replay("longest").same
    assert not calls()


@pytest.mark.parametrize("count", [{"games": 150}, {"matches": 2}])
def test_an_export_of_a_folder_has_the_agents_real_decisions(count):
    games = run("out", {"players": ["agent.py", "random"]} | count).games
    calls()
    rows = np.concatenate(list(iter_decisions("out")))
    assert not calls()
    winners = games.set_index("game").winner[rows["game"]].to_numpy()
    assert (rows["won"] == (rows["seat"] == winners)).all()
    assert np.array_equal(rows, np.concatenate(list(iter_decisions("out"))))


def test_a_debugger_asks_the_agent_and_still_shows_the_real_game():
    run("out", {"players": ["agent.py", "random"]}, games=10)
    results = uno_sim.load("out")
    calls()
    assert str(results.replay("longest", debug=True)) == str(results.replay("longest"))
    assert calls()


@pytest.mark.parametrize(
    "keys",
    [{"players": [], "rules": {"preset": "no_mercy"}}, {"entrants": [], "keep_games": False}],
)
def test_a_random_agent_is_found_out_once_and_its_run_goes_on(keys):
    keys = {key: ["agent.py", "random"] if value == [] else value for key, value in keys.items()}
    run("out", keys, games=200)
    playing, tables = calls(), tables_in(Path("out"))
    run("out", keys, games=200)
    assert 0 < calls() < playing / 10
    assert found_random() == ["agent"]
    run("out", keys, games=200)
    assert (calls(), tables_in(Path("out"))) == (0, tables)
    assert run("out", keys, games=300).summary.games[0] == 300
    assert found_random() == ["agent"]


def test_an_agent_that_is_seldom_random_is_not_taken_for_changed():
    keys = {"players": [with_whim(0.02), "random"], "games": 300}
    run("out", keys)
    run("out", keys)
    assert found_random() == ["agent"]


def test_a_changed_player_is_noticed_beside_a_random_one_even_in_a_finished_folder():
    keys = {"players": ["agent.py", with_whim(0, "steady")], "games": 60}
    run("out", keys)
    run("out", keys)
    assert found_random() == ["agent"]
    before = files_in(Path("out"))
    Path("taste").write_text("-1")
    with pytest.raises(InputError, match="come out differently"):
        run("out", keys)
    assert files_in(Path("out")) == before


def test_without_rows_only_the_first_games_of_a_random_agent_can_be_shown():
    results = uno_sim.simulate([Dice, "random"], games=3000, keep_games=False, jobs=1)
    assert str(results.replay(70)) == str(results.replay(70))
    with pytest.raises(InputError, match="comes out differently"):
        results.replay(2999)


class Whimsical(HouseRule):
    def after_lay(self, table, card):
        table.draw(1, random.random() < 0.2)


def test_a_random_house_rule_goes_on_and_its_games_are_not_made_up():
    keys = {"players": [with_whim(0), "random"], "rules": {"house_rules": [Whimsical]}}
    run("out", keys, games=40)
    results = run("out", keys, games=80)
    assert found_random() == ["the house rule Whimsical"]
    with pytest.raises(InputError, match="comes out differently"):
        results.events(results.games)


def test_a_folder_without_choices_goes_on_with_a_random_agent():
    keys = {"players": ["agent.py", "random"], "games": 40}
    folder = run("first", keys).folder
    store = uno_sim.load(folder)._store
    for played in list(store.sound_chunks(check_rows=False)):
        played.choices = []
        store.add(played)
    folder.rename("out")
    run("out", keys, games=80)
    assert found_random() == ["agent"]
